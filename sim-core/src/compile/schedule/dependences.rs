//! What each instruction of a block must wait for, and which values it makes and reads.

use super::Counts;
use crate::compile::machine::{Block, Class, Code, Inst, Source, Unit};
use crate::isa::{Float, Op, Space};
use rustc_hash::FxHashMap;

/// From a comparison to the instruction or branch that it guards.
const GUARD_LATENCY: u32 = 13;
const MEMORY_LATENCY: u32 = 300;

/// What a unit holds between one write and the next.
pub struct Held {
    pub class: Class,
    /// In order. A reader past the block's end stands for later blocks.
    pub readers: Vec<usize>,
    writer: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Task {
    /// Later instructions, and how many cycles after this one each may issue.
    pub followers: Vec<(usize, u32)>,
    pub waits_for: u32,
    /// The cycles from its issue to the end of the block, at the least.
    pub height: u32,
    /// Whether it is a trip to global memory, and how many such trips it must wait for, one after another.
    pub travels: bool,
    pub wave: u32,
    /// Indices of what it reads, without repeats, and of what it writes.
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
}

pub struct Dependences {
    pub tasks: Vec<Task>,
    pub held: Vec<Held>,
    /// How many registers of each class are in use when the block starts.
    pub at_entry: Counts,
}

/// The cycles that a result usually takes. These guide the order only; timing has its own.
fn latency(inst: &Inst) -> u32 {
    match inst.op {
        Op::Load { access, .. } | Op::Atomic { access, .. } => match access.space {
            Space::Global | Space::Generic => MEMORY_LATENCY,
            Space::Shared | Space::Constant | Space::Local => 32,
        },
        Op::Mov if matches!(inst.sources[0].source, Source::Constant { .. }) => 24,
        Op::S2r(_) | Op::Shfl(_) | Op::Match | Op::Redux { .. } | Op::Hmma { .. } | Op::Call { .. } => 28,
        Op::Mufu(_) | Op::Fchk | Op::Convert { .. } | Op::Popc | Op::Flo | Op::Brev => 18,
        Op::Add(Float::F64) | Op::Mul(Float::F64) | Op::Fma(Float::F64) => 8,
        _ => 4,
    }
}

fn must_keep_order(earlier: &Inst, later: &Inst) -> bool {
    let access = |inst: &Inst| match inst.op {
        Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } => {
            inst.memory.map(|it| (access, it))
        }
        _ => None,
    };
    let is_clock = |inst: &Inst| matches!(inst.op, Op::S2r(_)) && inst.op.has_effect();
    match (access(earlier), access(later)) {
        _ if is_clock(earlier) || is_clock(later) => true,
        (Some((a, (first, base))), Some((b, (second, other_base)))) => {
            let apart = base == other_base
                && !(1 - i64::from(b.bytes)..a.bytes.into())
                    .contains(&(i64::from(b.offset) - i64::from(a.offset)));
            let writes = [earlier, later].map(|inst| !matches!(inst.op, Op::Load { .. }));
            let is_atomic = [earlier, later].iter().any(|inst| matches!(inst.op, Op::Atomic { .. }));
            // Stores stay in order, so that the first to fault is the first in the source.
            a.volatile && b.volatile
                || writes == [true; 2] && (a.space == b.space || is_atomic)
                || writes != [false; 2] && !apart && first.may_alias(second)
        }
        (Some((access, _)), None) | (None, Some((access, _))) => [earlier, later].iter().any(|inst| {
            let exchanges = inst.op.takes_member_mask() && (access.space == Space::Shared || access.volatile);
            inst.op.orders_memory() && access.space != Space::Constant || exchanges
        }),
        (None, None) => {
            [earlier, later].iter().all(|inst| inst.op.has_effect() && !matches!(inst.op, Op::Hmma { .. }))
        }
    }
}

impl Dependences {
    /// Instructions more than `window` apart get no links for the sake of memory.
    pub fn new(code: &Code, block: &Block, [live_in, live_out]: [&[Unit]; 2], window: usize) -> Self {
        let insts = &block.insts;
        let mut this = Self { tasks: vec![Task::default(); insts.len()], held: Vec::new(), at_entry: [0; 3] };
        live_in.iter().for_each(|&unit| this.at_entry[code.class(unit) as usize] += 1);
        let mut current = FxHashMap::<Unit, usize>::default();
        let mut ordered: Vec<usize> = Vec::new();
        let hold = |held: &mut Vec<Held>, unit: Unit, writer| {
            held.push(Held { class: code.class(unit), readers: Vec::new(), writer });
            held.len() - 1
        };
        for (index, inst) in insts.iter().enumerate() {
            for unit in inst.reads() {
                let held = *current.entry(unit).or_insert_with(|| hold(&mut this.held, unit, None));
                if !this.tasks[index].reads.contains(&held) {
                    this.tasks[index].reads.push(held);
                    this.held[held].readers.push(index);
                    let least = if unit == inst.guard.unit { GUARD_LATENCY } else { 0 };
                    this.held[held]
                        .writer
                        .into_iter()
                        .for_each(|from| this.link(from, index, latency(&insts[from]).max(least)));
                }
            }
            for unit in inst.writes() {
                let held = hold(&mut this.held, unit, Some(index));
                this.tasks[index].writes.push(held);
                if let Some(old) = current.insert(unit, held) {
                    let earlier: Vec<_> =
                        this.held[old].readers.iter().copied().chain(this.held[old].writer).collect();
                    earlier
                        .into_iter()
                        .filter(|&from| from != index)
                        .for_each(|from| this.link(from, index, 1));
                }
            }
            this.tasks[index].travels = latency(inst) == MEMORY_LATENCY;
            let is_clock = matches!(inst.op, Op::S2r(_)) && inst.op.has_effect();
            let takes_part = inst.memory.is_some() || inst.op.has_effect();
            let recent = index.saturating_sub(window);
            if is_clock {
                (recent..index).for_each(|from| this.link(from, index, 1));
            }
            for &from in ordered.iter().rev().take_while(|&&from| from >= recent) {
                if (takes_part || matches!(insts[from].op, Op::S2r(_))) && must_keep_order(&insts[from], inst)
                {
                    this.link(from, index, 1);
                    // What is older comes before that barrier anyway.
                    if insts[from].op.orders_memory() && inst.memory.is_some() {
                        break;
                    }
                }
            }
            ordered.extend(takes_part.then_some(index));
        }
        for unit in live_out.iter().chain(&block.exit.reads()) {
            let Some(&held) = current.get(unit) else { continue };
            this.held[held].readers.push(insts.len());
            if let Some(writer) = this.held[held].writer {
                let least = if Some(*unit) == block.exit.reads() { GUARD_LATENCY + 4 } else { 0 };
                this.tasks[writer].height = latency(&insts[writer]).max(least);
            }
        }
        for index in (0..insts.len()).rev() {
            let heights =
                this.tasks[index].followers.iter().map(|&(to, cycles)| this.tasks[to].height + cycles);
            this.tasks[index].height = heights.fold(this.tasks[index].height, u32::max);
        }
        this
    }

    /// The registers in use after each instruction, if they run in this order.
    pub fn pressure(&self, order: impl Iterator<Item = usize>) -> Vec<Counts> {
        let mut unread: Vec<_> = self.held.iter().map(|held| held.readers.len()).collect();
        let mut live = self.at_entry;
        let step = |index: usize| {
            for &held in &self.tasks[index].reads {
                unread[held] -= 1;
                live[self.held[held].class as usize] -= i32::from(unread[held] == 0);
            }
            for &held in &self.tasks[index].writes {
                live[self.held[held].class as usize] += i32::from(unread[held] > 0);
            }
            live
        };
        order.map(step).collect()
    }

    fn link(&mut self, from: usize, to: usize, cycles: u32) {
        self.tasks[from].followers.push((to, cycles));
        self.tasks[to].waits_for += 1;
        self.tasks[to].wave =
            self.tasks[to].wave.max(self.tasks[from].wave + u32::from(cycles == MEMORY_LATENCY));
    }
}
