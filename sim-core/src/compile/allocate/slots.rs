//! The part of local memory that spills go to.

use crate::compile::ir::{self, Memory, Object, SlotId};
use crate::compile::machine::{Code, Inst, Lifetime, Operand, Reg};
use crate::isa::{Access, Op, Space};
use crate::source::Span;

/// An object and an address that no array has.
const AREA: Object = Object::Slot(SlotId(u32::MAX));
const BASE: ir::Value = ir::Value(u32::MAX);

/// An offset for each of these registers. Those that are never live together share one.
pub fn place(code: &mut Code, lifetimes: &[Lifetime], regs: &[Reg]) -> Vec<(Reg, u32)> {
    let extent = |reg: &Reg| {
        let ranges = reg.units().flat_map(|unit| &lifetimes[unit as usize].0);
        let (start, end) =
            ranges.fold((u32::MAX, 0), |(start, end), it| (start.min(it.start), end.max(it.end)));
        (start, end, reg.first)
    };
    let mut extents: Vec<_> = regs.iter().map(extent).collect();
    extents.sort_unstable();
    // Each slot's size and offset, and where its last value dies.
    let mut slots: Vec<(u32, u32, u32)> = Vec::new();
    let place = |(start, end, first): (u32, u32, u32)| {
        let reg = code.wholes[first as usize];
        let bytes = 4 * u32::from(reg.words);
        let at =
            slots.iter().position(|&(size, _, busy)| size == bytes && busy <= start).unwrap_or_else(|| {
                code.local_bytes = code.local_bytes.next_multiple_of(bytes) + bytes;
                slots.push((bytes, code.local_bytes - bytes, 0));
                slots.len() - 1
            });
        slots[at].2 = end;
        (reg, slots[at].1)
    };
    extents.into_iter().map(place).collect()
}

/// A spill or a reload.
pub fn access(offset: u32, reg: Reg, stores: bool, span: Span) -> Inst {
    let access = Access { space: Space::Local, bytes: 4 * reg.words, offset: offset as i32, volatile: false };
    let inst = match stores {
        true => {
            Inst::new(Op::Store { access }, None, &[Operand::default(), Operand::default(), reg.into()], span)
        }
        false => Inst::new(Op::Load { access, signed: false }, Some(reg), &[], span),
    };
    Inst {
        memory: Some((Memory { space: Space::Local, object: AREA, ..Memory::new(access.bytes) }, BASE)),
        ..inst
    }
}

/// The offset and the register, if this is a spill or a reload.
pub fn spilled_at(inst: &Inst) -> Option<(u32, Reg)> {
    match inst.op {
        Op::Load { access, .. } | Op::Store { access } if inst.memory?.0.object == AREA => {
            Some((access.offset as u32, inst.result.or(inst.sources[2].source.reg())?))
        }
        _ => None,
    }
}
