//! Instructions as text, in the style of NVIDIA's disassembler. Branch targets are instruction indices.

use super::*;
use crate::launch::Element;
use crate::number;
use std::fmt::{self, Display, Formatter};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut lines = self.instructions.iter().enumerate();
        lines.try_for_each(|(index, instruction)| writeln!(out, "{index:4}  {instruction}"))
    }
}

impl Display for Register {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}R{}", when(self.uniform, "U"), self.index)
    }
}

impl Display for Predicate {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(when(self.negated, "!"))?;
        match self.index {
            0..7 => write!(out, "P{}", self.index),
            7 => out.write_str("PT"),
            _ => write!(out, "UP{}", self.index - 8),
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.guard != Predicate::TRUE {
            write!(out, "@{} ", self.guard)?;
        }
        let operands = self.operands().join(", ");
        write!(out, "{}{}{operands}", self.mnemonic(), when(!operands.is_empty(), " "))
    }
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn pick<'a>(condition: bool, yes: &'a str, no: &'a str) -> &'a str {
    if condition { yes } else { no }
}

fn element_name(element: Element) -> &'static str {
    [".S8", ".U8", ".S16", ".U16", ".S32", ".U32", ".S64", ".U64", ".F16", ".BF16", ".F32", ".F64"]
        [element as usize]
}

fn compare_name(compare: Compare) -> &'static str {
    [".EQ", ".NE", ".LT", ".LE", ".GT", ".GE"][compare as usize]
}

fn atomic_name(operation: Atomic) -> &'static str {
    [".ADD", ".MIN", ".MAX", ".INC", ".DEC", ".AND", ".OR", ".XOR", ".EXCH", ".CAS"][operation as usize]
}

fn float_name(format: Float, name: &str) -> String {
    let (prefix, suffix) = [("F", ""), ("D", ""), ("H", "2"), ("H", "2.BF16")][format as usize];
    [prefix, name, suffix].concat()
}

fn access_name(name: &str, access: Access, signed: bool) -> String {
    let space = ["G.E", "S", "L", "C", ".E"][access.space as usize];
    let width = match access.bytes {
        1 => pick(signed, ".S8", ".U8"),
        2 => pick(signed, ".S16", ".U16"),
        8 => ".64",
        16 => ".128",
        _ => "",
    };
    [name, space, width, when(access.volatile && access.space == Space::Global, ".STRONG.SYS")].concat()
}

impl Instruction {
    /// The operation with its modifiers, such as `IMAD.WIDE.U32`.
    pub fn mnemonic(&self) -> String {
        let unsigned = |signed: bool| when(!signed, ".U32");
        let join = |combine| pick(combine == Combine::And, ".AND", ".OR");
        let wide = when(self.result.is_some_and(|result| result.words == 2), ".64");
        let (a, b) = (self.sources[0].value, self.sources[1].value);
        let name = match self.op {
            Op::Mov if matches!(a, Value::Constant(_)) => ["LDC", wide].concat(),
            Op::Mov => ["MOV", wide].concat(),
            Op::Iadd3 { carry_in } => ["IADD3", when(carry_in, ".X")].concat(),
            Op::Imad { carry_in: true } => "IMAD.X".into(),
            Op::Imad { .. } => {
                let shifts = matches!(b, Value::Immediate(bits) if bits.is_power_of_two());
                let form = match b {
                    Value::Zero => ".MOV",
                    Value::Immediate(1) => ".IADD",
                    _ => when(shifts && self.sources[2].value == Value::Zero, ".SHL"),
                };
                ["IMAD", form].concat()
            }
            Op::ImadWide { signed } => ["IMAD.WIDE", unsigned(signed)].concat(),
            Op::ImadHigh { signed } => ["IMAD.HI", unsigned(signed)].concat(),
            Op::Lea { .. } => "LEA".into(),
            Op::LeaHigh { carry_in, .. } => ["LEA.HI", when(carry_in, ".X")].concat(),
            Op::Lop3 { .. } => "LOP3.LUT".into(),
            Op::Shf { left, high, signed, wide } => {
                let kind = [pick(signed, ".S", ".U"), pick(wide, "64", "32")].concat();
                ["SHF", pick(left, ".L", ".R"), &kind, when(high, ".HI")].concat()
            }
            Op::Isetp { compare, signed, combine } => {
                ["ISETP", compare_name(compare), unsigned(signed), join(combine)].concat()
            }
            Op::IsetpHigh { compare, signed } => {
                ["ISETP", compare_name(compare), unsigned(signed), ".EX"].concat()
            }
            Op::Plop3 { .. } => "PLOP3.LUT".into(),
            Op::Sel => "SEL".into(),
            Op::Imnmx { max, signed } => ["IMNMX", pick(max, ".MAX", ".MIN"), unsigned(signed)].concat(),
            Op::Iabs => "IABS".into(),
            Op::Popc => "POPC".into(),
            Op::Flo => "FLO.U32".into(),
            Op::Brev => "BREV".into(),
            Op::Prmt => "PRMT".into(),
            Op::Idp4a { signed } => ["IDP.4A", pick(signed, ".S8.S8", ".U8.U8")].concat(),
            Op::Add(format) => float_name(format, "ADD"),
            Op::Mul(format) => float_name(format, "MUL"),
            Op::Fma(format) => float_name(format, "FMA"),
            Op::MinMax { format, max } => float_name(format, "MNMX") + pick(max, ".MAX", ".MIN"),
            Op::Setp { format, compare, unordered, combine } => {
                [&float_name(format, "SETP"), compare_name(compare), when(unordered, "U"), join(combine)]
                    .concat()
            }
            Op::Mufu(kind) => {
                ["MUFU.", ["RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH"][kind as usize]].concat()
            }
            Op::Fchk => "FCHK".into(),
            Op::Convert { from, to, rounding } => {
                let rounding = ["", ".TRUNC", ".FLOOR", ".CEIL"][rounding as usize];
                let [source, result] = [from, to].map(|element| pick(element.is_float(), "F", "I"));
                match from == to {
                    true => ["FRND", element_name(to), rounding].concat(),
                    false => [source, "2", result, element_name(to), element_name(from), rounding].concat(),
                }
            }
            Op::Call { .. } => "CALL".into(),
            Op::Hmma { input, accumulator } => {
                ["HMMA.16816", element_name(accumulator), when(input == Element::Bf16, ".BF16")].concat()
            }
            Op::S2r(Special::Clock) => "CS2R".into(),
            Op::S2r(_) => return pick(self.uniform, "S2UR", "S2R").into(),
            Op::Load { access, signed } => access_name("LD", access, signed),
            Op::Store { access } => access_name("ST", access, false),
            Op::Atomic { access, operation, element } => {
                let name = pick(self.result.is_none() && access.space == Space::Global, "RED", "ATOM");
                let name = access_name(name, Access { bytes: 4, volatile: false, ..access }, false);
                [&name, atomic_name(operation), element_name(element)].concat()
            }
            Op::Fence { device_wide } => ["MEMBAR.SC", pick(device_wide, ".GPU", ".CTA")].concat(),
            Op::Shfl(super::Shuffle::Transpose) => "MOVM.16.MT88".into(),
            Op::Shfl(mode) => ["SHFL.", ["IDX", "UP", "DOWN", "BFLY"][mode as usize]].concat(),
            Op::Vote(mode) => ["VOTE.", ["ALL", "ANY"][mode as usize]].concat(),
            Op::Match => "MATCH.ANY".into(),
            Op::Redux { operation, signed } => {
                ["REDUX", atomic_name(operation), when(signed, ".S32")].concat()
            }
            Op::WarpSync => "WARPSYNC".into(),
            Op::Bar => pick(self.result.is_some(), "BAR.RED.POPC", "BAR.SYNC").into(),
            Op::Bra { .. } => "BRA".into(),
            Op::Bssy { .. } => "BSSY".into(),
            Op::Bsync => "BSYNC".into(),
            Op::Exit => "EXIT".into(),
            Op::Nop => "NOP".into(),
            Op::Printf { .. } => "CALL".into(),
            Op::Trap { .. } => "BPT.TRAP".into(),
        };
        [when(self.uniform, "U"), &name].concat()
    }

    fn operands(&self) -> Vec<String> {
        let mut operands: Vec<_> = self.result.iter().map(Register::to_string).collect();
        if self.predicate_result != Predicate::TRUE {
            operands.push(self.predicate_result.to_string());
        }
        let sources = match self.op {
            Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } => {
                operands.push(self.address(access));
                2..2 + usize::from(!matches!(self.op, Op::Load { .. }))
            }
            Op::Iadd3 { .. } | Op::Imad { .. } | Op::ImadWide { .. } | Op::ImadHigh { .. } => 0..3,
            Op::LeaHigh { .. } | Op::Lop3 { .. } | Op::Shf { .. } | Op::Prmt | Op::Idp4a { .. } => 0..3,
            Op::Fma(_) | Op::Hmma { .. } | Op::Shfl(_) => 0..3,
            Op::Lea { .. } | Op::Isetp { .. } | Op::IsetpHigh { .. } | Op::Sel | Op::Imnmx { .. } => 0..2,
            Op::Add(_) | Op::Mul(_) | Op::MinMax { .. } | Op::Setp { .. } | Op::Fchk => 0..2,
            Op::Call { .. } if self.sources[1].value != Value::Zero => 0..2,
            Op::Plop3 { .. } | Op::S2r(_) | Op::Fence { .. } | Op::Vote(_) | Op::WarpSync | Op::Bar => 0..0,
            Op::Bra { .. } | Op::Bssy { .. } | Op::Bsync | Op::Exit | Op::Nop | Op::Trap { .. } => 0..0,
            _ => 0..1,
        };
        let swaps = matches!(self.op, Op::Atomic { operation: Atomic::CompareAndSwap, .. });
        let last = (swaps || self.op.takes_member_mask()).then_some(3);
        operands.extend(sources.chain(last).map(|index| self.operand(self.sources[index])));
        if self.predicate_source != Predicate::TRUE || matches!(self.op, Op::Plop3 { .. } | Op::Vote(_)) {
            operands.push(self.predicate_source.to_string());
        }
        operands.extend(match self.op {
            Op::Lea { shift } | Op::LeaHigh { shift, .. } => Some(format!("{shift:#x}")),
            Op::Lop3 { table } => Some(format!("{table:#x}")),
            Op::Plop3 { table, others: [b, c] } => Some(format!("{b}, {c}, {table:#x}")),
            Op::Bra { target } | Op::Bssy { target } => Some(target.to_string()),
            Op::S2r(Special::ThreadIdx(axis)) => Some(format!("SR_TID.{}", char::from(b'X' + axis))),
            Op::S2r(Special::BlockIdx(axis)) => Some(format!("SR_CTAID.{}", char::from(b'X' + axis))),
            Op::S2r(Special::Lane) => Some("SR_LANEID".into()),
            Op::S2r(Special::ClusterRank) => Some("SR_CgaCtaId".into()),
            Op::S2r(Special::Clock) => Some("SR_CLOCKLO".into()),
            Op::Call { routine, double } => Some(format!("{routine:?}").to_lowercase() + when(!double, "f")),
            Op::Printf { .. } => Some("vprintf".into()),
            _ => None,
        });
        operands
    }

    fn address(&self, access: Access) -> String {
        let present = self.sources[..2].iter().filter(|operand| operand.value != Value::Zero);
        let wide = when(matches!(access.space, Space::Global | Space::Generic), ".64");
        let mut text = present.map(|&operand| self.operand(operand) + wide).collect::<Vec<_>>().join("+");
        if access.offset != 0 || text.is_empty() {
            let sign = pick(access.offset < 0, "-", when(!text.is_empty(), "+"));
            text = format!("{text}{sign}{:#x}", access.offset.unsigned_abs());
        }
        match (self.op, self.sources[3].value) {
            (Op::Load { .. } | Op::Store { .. }, Value::Register(descriptor)) => {
                format!("desc[{descriptor}][{text}]")
            }
            _ => format!("{}[{text}]", when(access.space == Space::Constant, "c[0x0]")),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        let format = match self.op {
            Op::Add(format) | Op::Mul(format) | Op::Fma(format) => Some(format),
            Op::MinMax { format, .. } | Op::Setp { format, .. } => Some(format),
            _ => None,
        };
        let text = match (operand.value, format) {
            (Value::Zero, _) => pick(self.uniform, "URZ", "RZ").into(),
            (Value::Register(register), _) => register.to_string(),
            (Value::Constant(offset), _) => format!("c[0x0][{offset:#x}]"),
            (Value::Immediate(bits), Some(Float::F32)) => format!("{:?}", f32::from_bits(bits as u32)),
            (Value::Immediate(bits), Some(Float::F64)) => format!("{:?}", number::to_f64(bits, Element::F64)),
            (Value::Immediate(bits @ 0xff80_0001..=0xffff_ffff), _)
                if !matches!(self.op, Op::Lop3 { .. }) && !self.op.takes_member_mask() =>
            {
                format!("-{:#x}", (bits as u32).wrapping_neg())
            }
            (Value::Immediate(bits), _) => format!("{bits:#x}"),
        };
        let sign = when(operand.negate, pick(self.op == Op::Iadd3 { carry_in: true }, "~", "-"));
        let bar = when(operand.absolute, "|");
        [sign, bar, &text, bar].concat()
    }
}
