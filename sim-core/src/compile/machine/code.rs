//! Machine instructions on as many registers as they like.
//!
//! A unit is one word, or one predicate. Wide registers are runs of units, which live and die separately.

use crate::compile::ir::{self, BlockId, Graph};
use crate::isa::{Assigned, Op};
use crate::source::Span;
use std::ops::Range;

pub type Unit = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Vector,
    Uniform,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub first: Unit,
    pub words: u8,
}

impl Reg {
    pub fn units(self) -> Range<Unit> {
        self.first..self.first + Unit::from(self.words)
    }

    pub fn word(self, index: u8) -> Self {
        Self { first: self.first + Unit::from(index), words: 1 }
    }
}

/// A predicate or its negation. Unit 0 is always true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flag {
    pub unit: Unit,
    pub negated: bool,
}

impl Flag {
    pub const TRUE: Self = Self::of(0);

    pub const fn of(unit: Unit) -> Self {
        Self { unit, negated: false }
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self { negated: self.negated != negate, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    Zero,
    Reg(Reg),
    Immediate {
        bits: u64,
        words: u8,
    },
    Constant {
        offset: u32,
        words: u8,
    },
}

impl Source {
    pub fn immediate(bits: u64, words: u8) -> Self {
        if bits == 0 { Self::Zero } else { Self::Immediate { bits, words } }
    }

    pub fn word(self, index: u8) -> Self {
        match self {
            Self::Zero => self,
            Self::Reg(reg) => Self::Reg(reg.word(index)),
            Self::Immediate { bits, .. } => Self::immediate(u64::from((bits >> (32 * index)) as u32), 1),
            Self::Constant { offset, .. } => {
                Self::Constant { offset: offset + 4 * u32::from(index), words: 1 }
            }
        }
    }

    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// Whether it is encoded in the instruction, which has room for one such operand.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Immediate { .. } | Self::Constant { .. })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand {
    pub source: Source,
    pub negate: bool,
    pub absolute: bool,
}

impl From<Source> for Operand {
    fn from(source: Source) -> Self {
        Self { source, ..Self::default() }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Source::Reg(reg).into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub guard: Flag,
    pub result: Option<Reg>,
    /// The predicate result, or 0.
    pub flag_result: Unit,
    pub sources: [Operand; 4],
    /// The predicate source, then the other two of a `PLOP3`.
    pub flags: [Flag; 3],
    /// A bit for each of [`Inst::writes`] whose old value matters in lanes that the guard leaves out.
    pub merges: u8,
    /// What an access touches, and a name for its address without the offset.
    pub memory: Option<(ir::Memory, ir::Value)>,
    pub span: Span,
    pub assigns: Option<Assigned>,
}

impl Inst {
    pub fn new(op: Op, result: Option<Reg>, operands: &[Operand], span: Span) -> Self {
        let mut sources = [Operand::default(); 4];
        sources[..operands.len()].copy_from_slice(operands);
        let (guard, flags) = (Flag::TRUE, [Flag::TRUE; 3]);
        Self {
            op,
            guard,
            result,
            flag_result: 0,
            sources,
            flags,
            merges: 0,
            memory: None,
            span,
            assigns: None,
        }
    }

    pub fn copy(to: Reg, from: Source, span: Span) -> Self {
        Self::new(Op::Mov, Some(to), &[from.into()], span)
    }

    pub fn copy_flag(to: Unit, from: Flag, span: Span) -> Self {
        let op = Op::Plop3 { table: 0xf0, others: [crate::isa::Predicate::TRUE; 2] };
        Self { flag_result: to, flags: [from, Flag::TRUE, Flag::TRUE], ..Self::new(op, None, &[], span) }
    }

    /// The unit written and the unit read, if this is a plain copy of one.
    pub fn as_copy(&self) -> Option<(Unit, Unit)> {
        match self.op {
            Op::Mov => Some((self.result?.first, self.sources[0].source.reg()?.first)),
            Op::Plop3 { table: 0xf0, .. } if !self.flags[0].negated && self.flags[0].unit != 0 => {
                Some((self.flag_result, self.flags[0].unit))
            }
            _ => None,
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = Unit> + use<> {
        self.result.map_or(0..0, Reg::units).chain(Some(self.flag_result).filter(|&unit| unit != 0))
    }

    pub fn reads(&self) -> impl Iterator<Item = Unit> {
        let sources = self.sources.iter().filter_map(|operand| operand.source.reg()).flat_map(Reg::units);
        let flags = self.flags.iter().chain([&self.guard]).map(|flag| flag.unit).filter(|&unit| unit != 0);
        let merged =
            self.writes().enumerate().filter(|(at, _)| self.merges >> at & 1 != 0).map(|(_, unit)| unit);
        sources.chain(flags).chain(merged)
    }

    /// Visits the first unit of each register, and each predicate.
    pub fn rename(&mut self, rename: &mut dyn FnMut(Unit) -> Unit) {
        let sources = self.sources.iter_mut().filter_map(|operand| match &mut operand.source {
            Source::Reg(reg) => Some(reg),
            _ => None,
        });
        let regs = sources.chain(&mut self.result).map(|reg| &mut reg.first);
        let flags = self.flags.iter_mut().chain([&mut self.guard]).map(|flag| &mut flag.unit);
        regs.chain(flags).chain([&mut self.flag_result]).for_each(|unit| *unit = rename(*unit));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    End,
    Goto(BlockId),
    /// The first if the flag holds.
    Branch(Flag, [BlockId; 2]),
}

impl Exit {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::End => &[],
            Self::Goto(to) => std::slice::from_ref(to),
            Self::Branch(_, targets) => targets,
        }
    }

    pub fn reads(self) -> Option<Unit> {
        if let Self::Branch(flag, _) = self { Some(flag.unit).filter(|&unit| unit != 0) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub span: Span,
    /// How many loops are round it.
    pub depth: u32,
    /// Whether every lane of the warp that has not returned runs it together.
    pub convergent: bool,
    /// Whether lanes may leave it by different ways.
    pub splits: bool,
}

impl Block {
    pub fn only_exits(&self) -> bool {
        self.insts.is_empty() && self.exit == Exit::End
    }
}

#[derive(Clone, Debug)]
pub struct Code {
    /// In the order that they are laid out.
    pub blocks: Vec<Block>,
    /// For each unit: its class, and the whole register that it is part of.
    pub classes: Vec<Class>,
    pub wholes: Vec<Reg>,
    pub local_bytes: u32,
}

impl Default for Code {
    fn default() -> Self {
        let wholes = vec![Reg { first: 0, words: 1 }];
        Self { blocks: Vec::new(), classes: vec![Class::Predicate], wholes, local_bytes: 0 }
    }
}

impl Code {
    pub fn add_reg(&mut self, class: Class, words: u8) -> Reg {
        let reg = Reg { first: self.classes.len() as Unit, words };
        self.classes.extend(reg.units().map(|_| class));
        self.wholes.extend(reg.units().map(|_| reg));
        reg
    }

    pub fn class(&self, unit: Unit) -> Class {
        self.classes[unit as usize]
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn graph(&self) -> Graph {
        Graph::from_successors(
            &self.blocks.iter().map(|block| block.exit.targets().to_vec()).collect::<Vec<_>>(),
        )
    }

    /// Removes what no effect or branch depends on, and results that nothing reads.
    pub fn drop_dead(&mut self) {
        let mut needed = vec![false; self.classes.len()];
        self.blocks
            .iter()
            .filter_map(|block| block.exit.reads())
            .for_each(|unit| needed[unit as usize] = true);
        let matters = |inst: &Inst, needed: &[bool]| {
            inst.op.has_effect() || inst.writes().any(|unit| needed[unit as usize])
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for inst in self.blocks.iter().rev().flat_map(|block| block.insts.iter().rev()) {
                if matters(inst, &needed) {
                    inst.reads()
                        .for_each(|unit| changed |= !std::mem::replace(&mut needed[unit as usize], true));
                }
            }
        }
        for block in &mut self.blocks {
            block.insts.retain(|inst| matters(inst, &needed));
            for inst in &mut block.insts {
                inst.flag_result *= Unit::from(needed[inst.flag_result as usize]);
                if matches!(inst.op, Op::Atomic { .. } | Op::Lop3 { .. } | Op::Bar) {
                    inst.result = inst.result.filter(|reg| reg.units().any(|unit| needed[unit as usize]));
                }
            }
        }
    }
}
