//! Replaces branches round a few instructions by guards on them.

use super::{Block, Class, Code, Exit, Flag, Inst, Liveness, Unit};
use crate::compile::ir::BlockId;
use crate::isa::Op;
use std::mem::take;

/// The longest arm that costs less guarded than jumped over.
const LONGEST_ARM: usize = 8;
/// A branch that cannot split the warp is cheaper.
const LONGEST_UNIFORM_ARM: usize = 6;
const MOST_SHARED: usize = 160;

pub fn predicate(code: &mut Code) {
    let live_in = Liveness::new(code).live_in;
    let mut entries = vec![0; code.blocks.len()];
    code.blocks.iter().flat_map(|block| block.exit.targets()).for_each(|to| entries[to.index()] += 1);
    let mut guarder = Guarder { code, live_in, entries };
    for index in 0..guarder.code.blocks.len() {
        guarder.share_constants(index);
        guarder.skip_empty_arms(index);
        while guarder.absorb_arms(index) || guarder.absorb_next(index) {
            guarder.share_constants(index);
            guarder.skip_empty_arms(index);
        }
    }
}

struct Guarder<'a> {
    code: &'a mut Code,
    live_in: Vec<Vec<Unit>>,
    entries: Vec<u32>,
}

impl Guarder<'_> {
    /// Where a block that only this branch enters goes next. The latch after an inner loop does not count,
    /// as lanes must meet there before they go round again.
    fn private_target(&self, branch: usize, id: BlockId) -> Option<BlockId> {
        let Block { exit: Exit::Goto(next), depth, .. } = self.code.blocks[id.index()] else { return None };
        let gathers = next <= id && depth < self.code.blocks[branch].depth;
        (self.entries[id.index()] == 1 && !gathers).then_some(next)
    }

    /// Moves up the constants that both ways start by setting.
    fn share_constants(&mut self, index: usize) {
        let Exit::Branch(_, targets) = self.code.blocks[index].exit else { return };
        let [first, second] = targets.map(BlockId::index);
        if targets.iter().any(|&id| self.private_target(index, id).is_none()) {
            return;
        }
        let is_alone = |unit: Unit, insts: &[Inst]| {
            insts.iter().flat_map(|it| it.reads().chain(it.writes())).filter(|&it| it == unit).count() == 1
        };
        let arms = [first, second].map(|arm| &self.code.blocks[arm].insts);
        let is_shared = |inst: &&Inst| {
            let is_twin = |other: &Inst| {
                (other.op, other.result, other.sources) == (Op::Mov, inst.result, inst.sources)
            };
            let is_constant = inst.op == Op::Mov && inst.reads().next().is_none();
            is_constant
                && arms[1].iter().any(is_twin)
                && inst.writes().all(|unit| arms.iter().all(|arm| is_alone(unit, arm)))
        };
        let shared: Vec<Inst> = arms[0]
            .iter()
            .filter(|_| arms.iter().all(|arm| arm.len() <= MOST_SHARED))
            .filter(is_shared)
            .copied()
            .collect();
        for arm in [first, second] {
            self.code.blocks[arm].insts.retain(|inst| shared.iter().all(|it| it.result != inst.result));
        }
        self.code.blocks[index].insts.extend(shared);
    }

    fn skip_empty_arms(&mut self, index: usize) {
        let Exit::Branch(flag, mut targets) = self.code.blocks[index].exit else { return };
        for target in &mut targets {
            while let Some(next) = self
                .private_target(index, *target)
                .filter(|_| self.code.blocks[target.index()].insts.is_empty())
            {
                self.code.blocks[target.index()] = Block::default();
                *target = next;
            }
        }
        self.code.blocks[index].exit = Exit::Branch(flag, targets);
    }

    fn arm_target(&self, branch: usize, id: BlockId, flag: Flag) -> Option<BlockId> {
        let insts = &self.code.blocks[id.index()].insts;
        let can_guard = |inst: &Inst| {
            let is_access = matches!(inst.op, Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. });
            let is_plain = is_access || !inst.op.has_effect() && !matches!(inst.op, Op::Call { .. });
            is_plain && inst.guard == Flag::TRUE && inst.flag_result != flag.unit
        };
        let longest = if self.code.blocks[branch].splits { LONGEST_ARM } else { LONGEST_UNIFORM_ARM };
        self.private_target(branch, id).filter(|_| insts.len() <= longest && insts.iter().all(can_guard))
    }

    fn absorb_arms(&mut self, index: usize) -> bool {
        let Exit::Branch(flag, mut targets) = self.code.blocks[index].exit else { return false };
        if flag.unit == 0 || targets.iter().any(|to| self.code.blocks[to.index()].only_exits()) {
            return false;
        }
        let onward = targets.map(|id| self.arm_target(index, id, flag));
        let mut changed = false;
        for side in 0..2 {
            let Some(next) = onward[side] else { continue };
            let rejoins = targets[1 - side] == next || onward[1 - side] == Some(next);
            let arm = &self.code.blocks[targets[side].index()].insts;
            let only_copies = arm.iter().all(|inst| matches!(inst.op, Op::Mov | Op::Plop3 { .. }));
            let is_live = |unit: Unit| self.live_in[targets[1 - side].index()].binary_search(&unit).is_ok();
            let is_uniform = |unit: Unit| self.code.class(unit) == Class::Uniform;
            // A uniform instruction has no lanes to leave out.
            if !(rejoins || only_copies)
                || arm.iter().flat_map(Inst::writes).any(|unit| is_uniform(unit) && is_live(unit))
            {
                continue;
            }
            let guarded = arm.iter().map(|&inst| match inst.writes().any(is_uniform) {
                true => inst,
                false => {
                    let merges =
                        inst.writes().enumerate().map(|(at, unit)| u8::from(is_live(unit)) << at).sum();
                    Inst { guard: flag.negated_if(side == 1), merges, ..inst }
                }
            });
            let guarded: Vec<_> = guarded.collect();
            self.code.blocks[index].insts.extend(guarded);
            self.code.blocks[targets[side].index()] = Block::default();
            targets[side] = next;
            changed = true;
        }
        let joined = targets[0] == targets[1];
        self.entries[targets[0].index()] -= u32::from(joined);
        self.code.blocks[index].exit =
            if joined { Exit::Goto(targets[0]) } else { Exit::Branch(flag, targets) };
        changed || joined
    }

    fn absorb_next(&mut self, index: usize) -> bool {
        let Exit::Goto(next) = self.code.blocks[index].exit else { return false };
        // A latch must stay below the rest of its loop.
        let stays = |to: &BlockId| to.index() <= next.index();
        let mut between = self.code.blocks.get(index + 1..next.index()).into_iter().flatten();
        let is_latch = self.code.blocks[next.index()].exit.targets().iter().any(stays);
        if self.entries[next.index()] != 1
            || next.index() <= index
            || is_latch && !between.all(Block::only_exits)
        {
            return false;
        }
        let Block { insts, exit, span, splits, .. } = take(&mut self.code.blocks[next.index()]);
        let block = &mut self.code.blocks[index];
        block.insts.extend(insts);
        (block.exit, block.span, block.splits) = (exit, span, splits);
        true
    }
}
