//! What instructions do to the lanes of the watched SM's warps.

use super::warp::Warp;
use super::{Context, Sm};
use crate::execute::{Block, Machine};
use crate::isa::{Assigned, ControlFlow, LaneMask, Op, WARP_SIZE};
use crate::report::{Change, Effect};
use crate::timing::server::Cycle;
use std::collections::BTreeMap;

/// The new value of each word of the variable that the instruction at `pc` assigns.
fn assignments(machine: &Machine, block: &Block, warp: usize, pc: u32) -> impl Iterator<Item = Change> {
    let assigned = machine.program().instructions[pc as usize].assigns;
    machine.result(block, warp, pc).zip(0..).filter_map(move |(values, more)| {
        assigned.map(|Assigned { local, word }| Change::Assign {
            local,
            word: word + more,
            values: Box::new(*values),
        })
    })
}

impl Sm {
    /// Of the instruction that the warp has just run in `lanes`.
    #[cold]
    pub(super) fn record_effects(&self, warp: usize, lanes: LaneMask, cycle: Cycle, context: &mut Context) {
        let Warp { pc, slot, in_block, lanes: path, .. } = self.warps[warp];
        let Some(recorder) = &mut context.recorder else { return };
        let control = match context.machine.program().instructions[pc as usize].op {
            Op::Exit => (lanes != 0).then_some(Change::Exit),
            Op::Bra { .. } => None,
            _ => (lanes != path).then_some(Change::Guard),
        };
        let block = &self.residents[usize::from(slot)].block;
        for change in control.into_iter().chain(assignments(context.machine, block, in_block.into(), pc)) {
            recorder.effect(warp, Effect { cycle, lanes, change });
        }
    }
}

/// Recovers from the registers what happened before anyone watched, as a debugger would.
pub struct EarlierEffects<'a> {
    machine: &'a Machine,
    flow: ControlFlow<'a>,
    variables: Vec<Assigned>,
    /// For each place that a lane is at, the instructions whose results are still variables' values.
    holders: BTreeMap<u32, Vec<u32>>,
}

impl<'a> EarlierEffects<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let mut variables = Vec::new();
        for assigned in machine.program().instructions.iter().filter_map(|instruction| instruction.assigns) {
            variables.extend((!variables.contains(&assigned)).then_some(assigned));
        }
        Self { machine, flow: ControlFlow::new(machine.program()), variables, holders: BTreeMap::new() }
    }

    pub fn of(&mut self, sm: &Sm, warp: usize, cycle: Cycle) -> Vec<Effect> {
        let Warp { slot, in_block, .. } = sm.warps[warp];
        let (block, warp) = (&sm.residents[usize::from(slot)].block, usize::from(in_block));
        let mut paths = BTreeMap::<Option<u32>, LaneMask>::new();
        (0..WARP_SIZE).for_each(|lane| *paths.entry(block.lane_pc(warp, lane)).or_default() |= 1 << lane);
        let mut effects = Vec::new();
        for (pc, lanes) in paths {
            let Some(pc) = pc else {
                effects.push(Effect { cycle, lanes, change: Change::Exit });
                continue;
            };
            let find =
                || self.variables.iter().filter_map(|&variable| self.flow.holder(pc, variable)).collect();
            let holders = self.holders.entry(pc).or_insert_with(find).iter();
            let changes = holders.flat_map(|&holder| assignments(self.machine, block, warp, holder));
            effects.extend(changes.map(|change| Effect { cycle, lanes, change }));
        }
        effects
    }
}
