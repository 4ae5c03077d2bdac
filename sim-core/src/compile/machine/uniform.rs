//! Moves to the uniform datapath what is the same in every lane, as far as its users can read it there.

use super::constants::{Slot, slot};
use super::{Class, Code, Flag, Inst, Operand, Reg, Source};
use crate::isa::{Op, Special};

/// Without `arithmetic`, only loads of constants are uniform.
pub fn classify(code: &mut Code, arithmetic: bool) {
    code.classes
        .iter_mut()
        .filter(|class| **class == Class::Vector)
        .for_each(|class| *class = Class::Uniform);
    let Code { blocks, classes, wholes, .. } = code;
    let mut writes = vec![0u32; classes.len()];
    blocks
        .iter()
        .flat_map(|block| &block.insts)
        .flat_map(Inst::writes)
        .for_each(|unit| writes[unit as usize] += 1);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, inst) in blocks.iter().flat_map(|block| block.insts.iter().map(move |inst| (block, inst)))
        {
            let is_uniform = |classes: &[Class], reg: Reg| classes[reg.first as usize] == Class::Uniform;
            let mut demote = |classes: &mut [Class], reg: Reg| {
                changed |= is_uniform(classes, reg);
                wholes[reg.first as usize].units().for_each(|unit| classes[unit as usize] = Class::Vector);
            };
            if let Some(result) = inst.result {
                let loads_once = matches!(inst.sources[0].source, Source::Constant { .. })
                    && inst.op == Op::Mov
                    && writes[result.first as usize] == 1;
                let mut sources = inst.sources.iter().filter_map(|operand| operand.source.reg());
                let computes = arithmetic
                    && block.convergent
                    && has_uniform_form(inst)
                    && sources.all(|reg| is_uniform(classes, reg));
                if is_uniform(classes, result) && (loads_once || computes) {
                    continue;
                }
                demote(classes, result);
            }
            let mut taken = (0..4)
                .any(|index| slot(inst, index) == Slot::Shared && inst.sources[index].source.is_fixed());
            for index in [1, 2, 0, 3] {
                let Some(reg) = inst.sources[index].source.reg().filter(|&reg| is_uniform(classes, reg))
                else {
                    continue;
                };
                let is_address = slot(inst, index) == Slot::Uniform && index < 2;
                let shares = slot(inst, index) == Slot::Shared || is_address;
                if slot(inst, index) == Slot::VectorOnly || shares && std::mem::replace(&mut taken, true) {
                    demote(classes, reg);
                }
            }
        }
    }
}

fn has_uniform_form(inst: &Inst) -> bool {
    let has_no_flags = inst.guard == Flag::TRUE && inst.flag_result == 0 && inst.flags == [Flag::TRUE; 3];
    let reads_bank = inst.sources.iter().any(|operand| matches!(operand.source, Source::Constant { .. }));
    has_no_flags
        && match inst.op {
            Op::Mov | Op::S2r(Special::BlockIdx(_) | Special::ClusterRank) => true,
            Op::Iadd3 { .. }
            | Op::Imad { .. }
            | Op::ImadWide { .. }
            | Op::Lea { .. }
            | Op::LeaHigh { .. } => !reads_bank,
            Op::Lop3 { .. } | Op::Shf { .. } | Op::Popc | Op::Flo | Op::Brev | Op::Prmt => !reads_bank,
            _ => false,
        }
}

/// An access adds two registers only if one is uniform, so the others need an addition first.
pub fn add_vector_bases(code: &mut Code) {
    for index in 0..code.blocks.len() {
        let mut sums: Vec<([Operand; 2], Reg)> = Vec::new();
        for mut inst in std::mem::take(&mut code.blocks[index].insts) {
            let terms = [inst.sources[0], inst.sources[1]];
            let is_vector =
                |term: &Operand| term.source.reg().is_some_and(|reg| code.class(reg.first) == Class::Vector);
            if inst.memory.is_some() && terms.iter().all(is_vector) {
                let sum =
                    sums.iter().rev().take(16).find(|it| it.0 == terms).map(|it| it.1).unwrap_or_else(|| {
                        let sum = code.add_reg(Class::Vector, 1);
                        code.blocks[index].insts.push(Inst::new(
                            Op::Iadd3 { carry_in: false },
                            Some(sum),
                            &terms,
                            inst.span,
                        ));
                        sums.push((terms, sum));
                        sum
                    });
                (inst.sources[0], inst.sources[1]) = (sum.into(), Operand::default());
            }
            code.blocks[index].insts.push(inst);
        }
    }
}
