//! Jumps over the middle of long counted loops, to count a block's instructions without running them all.
//! Registers that change by the same step in each trip are moved on; other values are left wrong.

use super::lanes::{Row, each};
use super::{Block, Machine};
use crate::execute::decode::Rows;
use crate::isa::{Instruction, Op, Predicate};
use std::collections::BTreeMap;

/// Trips that are left to run as they are, at the end.
const LAST_TRIPS: u32 = 2;

/// A warp's state at the bottom of a loop.
struct Trip {
    /// Its registers, then how far the two sides of the loop's test are apart.
    rows: Vec<Row>,
    instructions: u64,
}

pub struct LoopSkipper {
    /// For each comparison that alone decides whether a loop goes round, the loop's branch.
    branch_of_test: BTreeMap<u32, u32>,
    /// By warp and branch: the latest gap, and the latest trips.
    loops: BTreeMap<(usize, u32), (Row, Vec<Trip>)>,
}

fn test_of(code: &[Instruction], branch: usize) -> Option<usize> {
    let Op::Bra { target } = code[branch].op else { return None };
    let body = target as usize..branch;
    let leaves = |instruction: &Instruction| match instruction.op {
        Op::Bra { target } => !(body.start..=branch).contains(&(target as usize)),
        op => op == Op::Exit,
    };
    let writer = |predicate: Predicate, before: usize| {
        (body.start..before).rfind(|&index| {
            predicate.index != Predicate::TRUE.index && code[index].predicate_result.index == predicate.index
        })
    };
    let mut test = writer(code[branch].guard, branch)?;
    if matches!(code[test].op, Op::IsetpHigh { .. }) {
        test = writer(code[test].predicate_source, test)?;
    }
    let alone =
        code[test].predicate_source.index == Predicate::TRUE.index && !code[body.clone()].iter().any(leaves);
    (alone && matches!(code[test].op, Op::Isetp { .. })).then_some(test)
}

fn difference(later: &Row, earlier: &Row) -> Row {
    std::array::from_fn(|lane| later[lane].wrapping_sub(earlier[lane]))
}

impl LoopSkipper {
    pub fn new(machine: &Machine) -> Self {
        let code = &machine.program.instructions;
        let tests = (0..code.len()).filter_map(|branch| Some((test_of(code, branch)? as u32, branch as u32)));
        Self { branch_of_test: tests.collect(), loops: BTreeMap::new() }
    }

    /// Call before each step, with the instructions that the warp has run or skipped. Gives how many more it skips.
    pub fn before_step(
        &mut self,
        machine: &Machine,
        block: &mut Block,
        warp: usize,
        instructions: u64,
    ) -> u64 {
        let (pc, lanes) = (block.pc(warp), block.lanes(warp));
        let decoded = &machine.code[pc as usize];
        if let Some(&branch) = self.branch_of_test.get(&pc) {
            let rows = Rows::new(block.rows(warp), &machine.fixed);
            self.loops.entry((warp, branch)).or_default().0 =
                difference(rows.row(decoded.sources[0]), rows.row(decoded.sources[1]));
        }
        let Some((gap, trips)) = self.loops.get_mut(&(warp, pc)) else { return 0 };
        if block.warps[warp].predicates.read(decoded.guard) & lanes != lanes {
            trips.clear();
            return 0;
        }
        let registers = &mut block.registers[warp * block.rows_per_warp..][..block.rows_per_warp];
        trips.push(Trip { rows: registers.iter().map(|line| line.0).chain([*gap]).collect(), instructions });
        let [first, second, third] = trips.as_slice() else { return 0 };
        let steady_step = |row: usize| {
            let step = difference(&third.rows[row], &second.rows[row]);
            (step == difference(&second.rows[row], &first.rows[row])).then_some(step)
        };
        let trips_left = |step: Row| {
            let left = |lane: usize| {
                (gap[lane] as i32)
                    .checked_div((step[lane] as i32).wrapping_neg())
                    .map_or(0, |left| left.max(0) as u32)
            };
            each(lanes).map(left).min()
        };
        let skipped =
            steady_step(registers.len()).and_then(trips_left).unwrap_or(0).saturating_sub(LAST_TRIPS);
        for (row, register) in registers.iter_mut().enumerate() {
            if let Some(step) = steady_step(row) {
                each(lanes).for_each(|lane| {
                    register.0[lane] = register.0[lane].wrapping_add(step[lane].wrapping_mul(skipped))
                });
            }
        }
        let per_trip = (third.instructions - first.instructions) / 2;
        trips.clear();
        per_trip.saturating_mul(skipped.into())
    }
}
