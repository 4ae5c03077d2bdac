//! Turns a program into a form in which every operand is a row, ready to be read.

use super::arithmetic::{Operation, operation};
use super::lanes::{Line, Row, ZERO, join, row};
use crate::isa::{Instruction, Op, Operand, Predicate, Program, Register, Value, WARP_SIZE};
use crate::launch::Element;
use std::collections::BTreeMap;

/// A row of a warp's registers, or with [`Self::FIXED`] set, one of the launch's own rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    const FIXED: u32 = 1 << 31;
    /// The launch's rows start with two for each source, which hold it negated or made absolute.
    const SCRATCH_ROWS: u32 = 8;
    pub const ZERO: Self = Self(Self::FIXED | Self::SCRATCH_ROWS);

    /// Whether it is the same in every lane, as an immediate or a constant is.
    pub fn is_constant(self) -> bool {
        self.0 >= Self::ZERO.0
    }

    fn scratch(source: usize) -> Self {
        Self(Self::FIXED | (2 * source as u32))
    }
}

/// The rows that one warp's instructions can read.
#[derive(Clone, Copy)]
pub struct Rows<'a>([&'a [Line]; 2]);

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn new(registers: &'a [Line], fixed: &'a [Line]) -> Self {
        Self([registers, fixed])
    }

    #[inline(always)]
    pub fn row(&self, slot: Slot) -> &'a Row {
        self.word(slot, 0)
    }

    #[inline(always)]
    pub fn word(&self, slot: Slot, word: usize) -> &'a Row {
        &self.0[(slot.0 >> 31) as usize][(slot.0 & !Slot::FIXED) as usize + word].0
    }
}

/// Negation and absolute value, as `((word & keep) ^ flip) + add` on the word that has the sign.
#[derive(Clone, Copy, Debug)]
struct Modifier {
    keep: u32,
    flip: u32,
    add: u32,
    sign_word: usize,
}

impl Modifier {
    fn of(op: Op, operand: &Operand) -> Option<Self> {
        let element = match op {
            _ if !operand.negate && !operand.absolute => return None,
            Op::Add(format) | Op::Mul(format) | Op::Fma(format) => format.element(),
            Op::MinMax { format, .. } | Op::Setp { format, .. } => format.element(),
            Op::Convert { from, .. } => from,
            Op::Call { double: true, .. } => Element::F64,
            Op::Mufu(_) | Op::Call { .. } => Element::F32,
            _ => Element::I32,
        };
        if !element.is_float() {
            // The one that completes a negation is `Decoded::carry` here, so that it reaches the carry out.
            let add = u32::from(!matches!(op, Op::Iadd3 { .. }));
            return operand.negate.then_some(Self { keep: !0, flip: !0, add, sign_word: 0 });
        }
        let signs = if element.bytes() == 2 { 0x8000_8000 } else { 0x8000_0000 };
        Some(Self {
            keep: if operand.absolute { !signs } else { !0 },
            flip: if operand.negate { signs } else { 0 },
            add: 0,
            sign_word: usize::from(element == Element::F64),
        })
    }

    #[inline(always)]
    fn apply(&self, word: u32) -> u32 {
        ((word & self.keep) ^ self.flip).wrapping_add(self.add)
    }
}

/// A register operand that goes through a scratch row.
#[derive(Clone, Copy, Debug)]
pub struct Modified {
    source: usize,
    register: usize,
    modifier: Modifier,
}

impl Modified {
    #[inline]
    pub fn prepare(&self, registers: &[Line], fixed: &mut [Line]) {
        let (modifier, scratch) = (self.modifier, 2 * self.source);
        if modifier.sign_word == 1 {
            fixed[scratch] = registers[self.register];
        }
        let signed = &registers[self.register + modifier.sign_word].0;
        fixed[scratch + modifier.sign_word].0 = row(|lane| modifier.apply(signed[lane]));
    }
}

#[derive(Clone, Debug)]
pub struct Decoded {
    pub op: Op,
    /// For what only reads and writes registers.
    pub operation: Option<Operation>,
    pub guard: Predicate,
    pub predicate_source: Predicate,
    pub predicate_result: Predicate,
    /// Ones to add for the negated operands of an [`Op::Iadd3`].
    pub carry: u8,
    /// A bit for each source that is a register of two words or more.
    wide_sources: u8,
    pub result_words: u8,
    pub result: u32,
    pub sources: [Slot; 4],
    pub modified: Box<[Modified]>,
}

impl Decoded {
    pub fn is_wide(&self, source: usize) -> bool {
        self.wide_sources >> source & 1 != 0
    }
}

pub struct Code {
    pub instructions: Vec<Decoded>,
    /// Scratch rows, then immediates and constants spread over the lanes.
    pub fixed: Vec<Line>,
    pub rows_per_warp: usize,
}

pub fn decode(program: &Program, constant_bank: &[u32]) -> Code {
    let rows_in = |uniform: bool| {
        let registers = program.instructions.iter().flat_map(|it| it.source_registers().chain(it.result));
        let ends =
            registers.filter(|it| it.uniform == uniform).map(|it| u32::from(it.index) + u32::from(it.words));
        ends.max().unwrap_or(0)
    };
    let mut decoder = Decoder {
        constant_bank,
        uniform_base: rows_in(false),
        // Zero is as wide as the widest operand.
        fixed: vec![Line(ZERO); Slot::SCRATCH_ROWS as usize + 4],
        slots: BTreeMap::from([(0, Slot::ZERO)]),
    };
    let instructions = program.instructions.iter().map(|it| decoder.instruction(it)).collect();
    Code {
        instructions,
        rows_per_warp: (decoder.uniform_base + rows_in(true)) as usize,
        fixed: decoder.fixed,
    }
}

struct Decoder<'a> {
    constant_bank: &'a [u32],
    uniform_base: u32,
    fixed: Vec<Line>,
    slots: BTreeMap<u64, Slot>,
}

impl Decoder<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Decoded {
        let op = instruction.op;
        let (mut sources, mut modified, mut wide_sources) = ([Slot::ZERO; 4], Vec::new(), 0);
        for (source, operand) in instruction.sources.iter().enumerate() {
            let modifier = Modifier::of(op, operand);
            let constant = |word: u32| self.constant_bank.get(word as usize).copied().unwrap_or(0);
            sources[source] = match operand.value {
                Value::Zero => self.spread([0, 0], modifier),
                Value::Immediate(bits) => self.spread([bits as u32, (bits >> 32) as u32], modifier),
                Value::Constant(at) => self.spread([constant(at / 4), constant(at / 4 + 1)], modifier),
                Value::Register(register) => {
                    wide_sources |= u8::from(register.words > 1) << source;
                    let row = self.row(register);
                    modified.extend(modifier.map(|modifier| Modified {
                        source,
                        register: row as usize,
                        modifier,
                    }));
                    if modifier.is_some() { Slot::scratch(source) } else { Slot(row) }
                }
            };
        }
        let negated = instruction.sources.iter().filter(|operand| operand.negate).count() as u8;
        Decoded {
            op,
            operation: operation(op),
            guard: instruction.guard,
            predicate_source: instruction.predicate_source,
            predicate_result: instruction.predicate_result,
            carry: if op == (Op::Iadd3 { carry_in: false }) { negated } else { 0 },
            wide_sources,
            result_words: instruction.result.map_or(0, |register| register.words),
            result: instruction.result.map_or(0, |register| self.row(register)),
            sources,
            modified: modified.into(),
        }
    }

    fn row(&self, register: Register) -> u32 {
        u32::from(register.index) + if register.uniform { self.uniform_base } else { 0 }
    }

    fn spread(&mut self, mut words: [u32; 2], modifier: Option<Modifier>) -> Slot {
        if let Some(modifier) = modifier {
            words[modifier.sign_word] = modifier.apply(words[modifier.sign_word]);
        }
        *self.slots.entry(join(words[0], words[1])).or_insert_with(|| {
            self.fixed.extend(words.map(|word| Line([word; WARP_SIZE])));
            Slot(Slot::FIXED | (self.fixed.len() as u32 - 2))
        })
    }
}
