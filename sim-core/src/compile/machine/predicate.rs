//! Replaces branches round a few instructions by guards on them.

use super::{Block, Class, Code, Exit, Flag, Inst, Liveness, Unit};
use crate::compile::ir::BlockId;
use crate::isa::Op;
use std::mem::take;

/// The longest arm that costs less guarded than jumped over.
const LONGEST_ARM: usize = 8;

pub fn predicate(code: &mut Code) {
    let live_in = Liveness::new(code).live_in;
    let mut entries = vec![0; code.blocks.len()];
    code.blocks.iter().flat_map(|block| block.exit.targets()).for_each(|to| entries[to.index()] += 1);
    let mut guarder = Guarder { code, live_in, entries };
    for index in 0..guarder.code.blocks.len() {
        guarder.skip_empty_arms(index);
        while guarder.absorb_arms(index) || guarder.absorb_next(index) {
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
    /// Where a block that only one edge enters goes next.
    fn private_target(&self, id: BlockId) -> Option<BlockId> {
        let Exit::Goto(next) = self.code.blocks[id.index()].exit else { return None };
        (self.entries[id.index()] == 1).then_some(next)
    }

    fn skip_empty_arms(&mut self, index: usize) {
        let Exit::Branch(flag, mut targets) = self.code.blocks[index].exit else { return };
        for target in &mut targets {
            while let Some(next) =
                self.private_target(*target).filter(|_| self.code.blocks[target.index()].insts.is_empty())
            {
                self.code.blocks[target.index()] = Block::default();
                *target = next;
            }
        }
        self.code.blocks[index].exit = Exit::Branch(flag, targets);
    }

    fn arm_target(&self, id: BlockId, flag: Flag) -> Option<BlockId> {
        let insts = &self.code.blocks[id.index()].insts;
        let can_guard = |inst: &Inst| {
            let is_access = matches!(inst.op, Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. });
            let is_plain = is_access || !inst.op.has_effect() && !matches!(inst.op, Op::Call { .. });
            is_plain && inst.guard == Flag::TRUE && inst.flag_result != flag.unit
        };
        self.private_target(id).filter(|_| insts.len() <= LONGEST_ARM && insts.iter().all(can_guard))
    }

    fn absorb_arms(&mut self, index: usize) -> bool {
        let Exit::Branch(flag, mut targets) = self.code.blocks[index].exit else { return false };
        if flag.unit == 0 || targets.iter().any(|to| self.code.blocks[to.index()].only_exits()) {
            return false;
        }
        let onward = targets.map(|id| self.arm_target(id, flag));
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
