//! Keeps a reloaded value in its register until its last use in the block. Like ptxas, it makes room by
//! sending to memory whatever is needed furthest ahead, so spills come as pairs of a store and a load.

use super::slots::{access, spilled_at};
use crate::compile::machine::{Class, Code, Inst, Liveness, Reg, Unit};
use crate::isa::Op;
use rustc_hash::FxHashMap;

/// A value that is needed within this many instructions is not worth a store.
const SOON: usize = 32;

/// What lies ahead of a value.
#[derive(Clone, Copy)]
struct Future {
    /// The index of its next reader, which is the block's length if that is a later block.
    next: usize,
    /// Whether it must come back to the same register.
    pinned: bool,
}

struct Held {
    unit: Unit,
    future: Future,
    /// Where it is now, unless that is only in memory.
    register: Option<Unit>,
    /// A spill slot that has the same value.
    slot: Option<u32>,
}

/// Every reload must be just before its one use, and the code must fit `limit` that way.
pub fn keep_reloads(code: &mut Code, liveness: &Liveness, limit: i32) {
    let mut slots = Slots::default();
    for index in 0..code.blocks.len() {
        let mut insts = std::mem::take(&mut code.blocks[index].insts);
        let kept = forward(&mut insts);
        if !kept.is_empty() {
            let live = [&liveness.live_in[index][..], &liveness.live_out[index]];
            insts = slots.evict(code, insts, live, &kept, limit);
        }
        code.blocks[index].insts = insts;
    }
}

/// Drops the reloads of words that a register already has, and gives those registers with their slots.
fn forward(insts: &mut Vec<Inst>) -> FxHashMap<Unit, u32> {
    let (mut holders, mut renamed, mut kept) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    insts.retain_mut(|inst| {
        inst.rename(&mut |unit| *renamed.get(&unit).unwrap_or(&unit));
        let Some((offset, reg)) = spilled_at(inst) else { return true };
        let is_plain = reg.words == 1 && inst.guard.unit == 0;
        if let (Op::Load { .. }, true, Some(&holder)) = (inst.op, is_plain, holders.get(&offset)) {
            renamed.insert(reg.first, holder);
            kept.insert(holder, offset);
            return false;
        }
        (0..u32::from(reg.words)).for_each(|word| _ = holders.remove(&(offset + 4 * word)));
        holders.extend(is_plain.then_some((offset, reg.first)));
        true
    });
    kept
}

/// The vector units that an instruction touches, with their futures if they stay live.
type Touched = Vec<(Unit, Option<Future>)>;

/// For each instruction, and for what is live when the block starts.
fn futures(code: &Code, insts: &[Inst], live_out: &[Unit]) -> (Vec<Touched>, FxHashMap<Unit, Future>) {
    let mut ahead: FxHashMap<_, _> =
        live_out.iter().map(|&unit| (unit, Future { next: insts.len(), pinned: true })).collect();
    let mut futures = vec![Vec::new(); insts.len()];
    for (index, inst) in insts.iter().enumerate().rev() {
        let touched = inst.reads().chain(inst.writes()).filter(|&unit| code.class(unit) == Class::Vector);
        futures[index] = touched.map(|unit| (unit, ahead.get(&unit).copied())).collect();
        inst.writes().for_each(|unit| _ = ahead.remove(&unit));
        for unit in inst.reads() {
            let pinned = inst.merges != 0 || ahead.get(&unit).is_some_and(|future| future.pinned);
            ahead.insert(unit, Future { next: index, pinned });
        }
    }
    (futures, ahead)
}

/// Slots for values that leave their register within a block.
#[derive(Default)]
struct Slots {
    free: Vec<u32>,
}

impl Slots {
    fn evict(
        &mut self,
        code: &mut Code,
        insts: Vec<Inst>,
        live: [&[Unit]; 2],
        kept: &FxHashMap<Unit, u32>,
        limit: i32,
    ) -> Vec<Inst> {
        let (futures, at_entry) = futures(code, &insts, live[1]);
        let first_read =
            |unit: Unit| Held { unit, future: at_entry[&unit], register: Some(unit), slot: None };
        let entering = live[0].iter().copied().filter(|&unit| code.class(unit) == Class::Vector);
        let mut held: Vec<Held> = entering.map(first_read).collect();
        let (mut out, end) = (Vec::with_capacity(insts.len()), insts.len());
        for ((index, mut inst), touched) in insts.into_iter().enumerate().zip(futures) {
            let word = |first: Unit| Reg { first, words: 1 };
            loop {
                let is_present = |it: &&Held| it.register.is_some() || it.future.next == index;
                let present = held.iter().filter(is_present).count() as i32
                    + inst.result.map_or(0, |it| it.words.into());
                // The more values come from memory, the more room is left for fetching the next ones early.
                let early = held.iter().filter(is_present).filter(|it| kept.contains_key(&it.unit)).count()
                    as i32
                    / 2;
                let may_leave = |it: &&mut Held| {
                    let is_idle = it.register.is_some() && it.future.next > index && it.future.next < end;
                    let is_far = present + early > limit && it.future.next > index + SOON;
                    let is_worth_it = is_far || it.slot.is_some() && present > limit;
                    is_idle && is_worth_it && code.wholes[it.unit as usize].words == 1
                };
                let Some(leaving) = held.iter_mut().filter(may_leave).max_by_key(|it| it.future.next) else {
                    break;
                };
                if let (Some(register), None) = (leaving.register.take(), leaving.slot) {
                    let slot = *leaving.slot.insert(self.take(code));
                    out.push(access(slot, word(register), true, inst.span));
                }
            }
            for it in held.iter_mut().filter(|it| it.future.next == index && it.register.is_none()) {
                let register = if it.future.pinned { it.unit } else { code.add_reg(Class::Vector, 1).first };
                it.register = Some(register);
                out.extend(it.slot.map(|slot| access(slot, word(register), false, inst.span)));
                if !kept.contains_key(&it.unit) {
                    self.free.extend(it.slot.take());
                }
            }
            let result = inst.result;
            inst.rename(&mut |unit| {
                held.iter().find(|it| it.unit == unit).and_then(|it| it.register).unwrap_or(unit)
            });
            inst.result = result;
            for (unit, future) in touched {
                let old = held.iter().position(|it| it.unit == unit).map(|at| held.swap_remove(at));
                let fresh = Held {
                    unit,
                    future: Future { next: end, pinned: true },
                    register: Some(unit),
                    slot: None,
                };
                let mut now = old.filter(|_| !inst.writes().any(|it| it == unit)).unwrap_or(fresh);
                if spilled_at(&inst).is_some() {
                    now.slot = kept.get(&unit).copied();
                }
                held.extend(future.map(|future| Held { future, ..now }));
            }
            out.push(inst);
        }
        out
    }

    fn take(&mut self, code: &mut Code) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            code.local_bytes += 4;
            code.local_bytes - 4
        })
    }
}
