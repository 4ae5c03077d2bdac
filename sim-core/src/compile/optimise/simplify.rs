//! Algebra. Results are canonical: constants on the right, only "equal" and "less" among integer
//! comparisons, constant left shifts as products, and differences of floats as sums.

use super::rewrite::Rewriter;
use crate::compile::ir::Integer::*;
use crate::compile::ir::*;
use crate::isa::{self, Compare, Float, Space};
use crate::number;

impl Rewriter<'_> {
    pub fn integer(&mut self, op: Integer, a: Value, b: Value) -> Value {
        self.emit(Op::Integer(op), &[a, b], self[a].ty)
    }

    pub fn word(&mut self, value: Value, index: u8) -> Value {
        self.emit(Op::Word(index), &[value], Type::B32)
    }

    fn immediate(&mut self, op: Integer, a: Value, bits: u64) -> Value {
        let b = self.constant(if matches!(op, Shr { .. }) { Type::B32 } else { self[a].ty }, bits);
        self.integer(op, a, b)
    }

    fn not(&mut self, condition: Value) -> Value {
        self.immediate(Xor, condition, 1)
    }

    fn truth(&mut self, holds: bool) -> Value {
        self.constant(Type::Bool, holds.into())
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.function.bits(value)
    }

    fn is_natural(&self, value: Value) -> bool {
        self.bound(value) <= self[value].ty.mask() >> 1
    }

    /// An integer operation with a constant right side.
    fn with_constant(&self, value: Value) -> Option<(Integer, Value, u64)> {
        let Node { op: Op::Integer(op), args, .. } = self[value] else { return None };
        Some((op, args[0], self.bits(args[1])?))
    }

    /// Something simpler than this operation, or `None` if it is canonical.
    pub(super) fn simplified(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        if args.iter().all(|&arg| self.bits(arg).is_some()) {
            let known: Vec<_> =
                args.iter().filter_map(|&arg| Some((self.bits(arg)?, self[arg].ty))).collect();
            if let Some(bits) = fold(op, &known, ty) {
                return Some(self.constant(ty, bits));
            }
        }
        match (op, args) {
            (Op::Integer(op), &[a, b]) => self.simple_integer(op, a, b, ty),
            (Op::Compare { compare, signed }, &[a, b]) => self.simple_compare(compare, signed, a, b),
            (Op::Float(op, format), _) => self.simple_float(op, format, args, ty),
            (Op::Select, &[condition, a, b]) => self.simple_select(condition, a, b, ty),
            (Op::Extend { bits, signed }, &[a]) => self.simple_extend(bits, signed, a, ty),
            (Op::Word(index), &[whole]) => self.simple_word(index, whole),
            (Op::Pack, _) => self.simple_pack(args, ty),
            (Op::Load { memory, signed }, &[address]) => self.read_bank(memory, signed, address, ty),
            _ => None,
        }
    }

    fn simple_integer(&mut self, op: Integer, a: Value, b: Value, ty: Type) -> Option<Value> {
        let commutes = !matches!(op, Sub { .. } | Div { .. } | Rem { .. } | Shl { .. } | Shr { .. });
        if commutes && (self.bits(a).is_some(), a) > (self.bits(b).is_some(), b) {
            return Some(self.integer(op, b, a));
        }
        if let Some(simpler) = self.bits(b).and_then(|bits| self.simple_immediate(op, a, bits, ty)) {
            return Some(simpler);
        }
        let natural = self.is_natural(a) && self.is_natural(b);
        let ((base_a, offset_a), (base_b, offset_b)) =
            (self.function.split_offset(a), self.function.split_offset(b));
        Some(match (op, self[a].op, self[b].op) {
            (Sub { .. }, ..) if base_a == base_b => self.constant(ty, offset_a.wrapping_sub(offset_b) as u64),
            (Sub { .. }, Op::Integer(Add { .. }), _) if self[a].args.contains(&b) => {
                self[a].args[usize::from(self[a].args[0] == b)]
            }
            (Add { .. }, _, Op::Integer(Sub { .. })) if self[b].args[1] == a => self[b].args[0],
            (Xor, ..) if a == b => self.constant(ty, 0),
            (And | Or | Min { .. } | Max { .. }, ..) if a == b => a,
            (Min { signed }, ..) => {
                if self.known_less(signed, a, b)? {
                    a
                } else {
                    b
                }
            }
            (Max { signed }, ..) => {
                if self.known_less(signed, a, b)? {
                    b
                } else {
                    a
                }
            }
            (Div { signed: true }, ..) if natural => self.integer(Div { signed: false }, a, b),
            (Rem { signed: true }, ..) if natural => self.integer(Rem { signed: false }, a, b),
            (Shr { signed: true }, ..) if self.is_natural(a) => self.integer(Shr { signed: false }, a, b),
            _ => return None,
        })
    }

    fn simple_immediate(&mut self, op: Integer, a: Value, bits: u64, ty: Type) -> Option<Value> {
        let ones = ty.mask();
        let merge = |op: Integer, first: u64| fold(Op::Integer(op), &[(first, ty), (bits, ty)], ty);
        // Merged constants keep the promise not to wrap only if they are too small to wrap themselves.
        let small = |first: u64| [first, bits].iter().all(|&it| i16::try_from(ty.sign_extend(it)).is_ok());
        Some(match (op, self.with_constant(a)) {
            (Add { .. } | Or | Xor | Shr { .. }, _) if bits == 0 => a,
            (Mul { .. } | Div { .. }, _) if bits == 1 => a,
            (And, _) if self.bound(a) <= bits & !bits.wrapping_add(1) => a,
            (Mul { .. } | And, _) if bits == 0 => self.constant(ty, 0),
            (Or, _) if bits == ones => self.constant(ty, ones),
            (Sub { exact }, _) => {
                self.immediate(Add { exact: exact && bits != (ones >> 1) + 1 }, a, bits.wrapping_neg())
            }
            (Shl { .. }, _) if bits >= ty.bits().into() => self.constant(ty, 0),
            (Shl { exact }, _) => self.immediate(Mul { exact: exact && bits < 31 }, a, 1 << bits),
            (Shr { signed: false }, _) if self.bound(a).checked_shr(bits as u32).unwrap_or(0) == 0 => {
                self.constant(ty, 0)
            }
            (Div { signed: false }, _) if bits.is_power_of_two() => {
                self.immediate(Shr { signed: false }, a, bits.ilog2().into())
            }
            (Rem { signed: false }, _) if bits.is_power_of_two() => self.immediate(And, a, bits - 1),
            (Rem { signed: false }, _) if self.bound(a) < bits => a,
            (Add { exact }, Some((Add { exact: both }, inner, first))) => {
                self.immediate(Add { exact: exact && both && small(first) }, inner, merge(op, first)?)
            }
            (Mul { exact }, Some((Mul { exact: both }, inner, first))) => {
                self.immediate(Mul { exact: exact && both && small(first) }, inner, merge(op, first)?)
            }
            (And | Or | Xor, Some((same, inner, first))) if same == op => {
                self.immediate(op, inner, merge(op, first)?)
            }
            (Shr { .. }, Some((same, inner, first))) if same == op => {
                self.immediate(op, inner, (first + bits).min(64))
            }
            _ => return None,
        })
    }

    fn known_less(&self, signed: bool, a: Value, b: Value) -> Option<bool> {
        let exact = |value: Value| match self.with_constant(value) {
            Some((Add { exact: true }, base, bits)) if signed => (base, self[value].ty.sign_extend(bits)),
            _ => (value, 0),
        };
        let ((base_a, offset_a), (base_b, offset_b)) = (exact(a), exact(b));
        let comparable = !signed || self.is_natural(a) && self.is_natural(b);
        match (self.bits(a), self.bits(b)) {
            _ if base_a == base_b => Some(offset_a < offset_b),
            (_, Some(0)) if comparable => Some(false),
            (_, Some(limit)) if comparable && self.bound(a) < limit => Some(true),
            _ => None,
        }
    }

    fn compare(&mut self, compare: Compare, signed: bool, a: Value, b: Value) -> Value {
        self.emit(Op::Compare { compare, signed }, &[a, b], Type::Bool)
    }

    fn simple_compare(&mut self, compare: Compare, signed: bool, a: Value, b: Value) -> Option<Value> {
        let ty = self[a].ty;
        let opposite = match (compare, self.bits(a), self.bits(b)) {
            (Compare::Gt | Compare::Le, ..) => return Some(self.compare(compare.swapped(), signed, b, a)),
            (Compare::Ne | Compare::Ge, ..) => self.compare(compare.inverse(), signed, a, b),
            (Compare::Eq, left, _) if signed || left.is_some() => {
                let (a, b) = if left.is_some() { (b, a) } else { (a, b) };
                return Some(self.compare(compare, false, a, b));
            }
            (Compare::Lt, Some(bits), _) if bits == ty.mask() >> u8::from(signed) => self.truth(true),
            (Compare::Lt, Some(bits), _) => {
                let next = self.constant(ty, bits.wrapping_add(1));
                self.compare(compare, signed, b, next)
            }
            _ => return self.simple_canonical_compare(compare, signed, a, b),
        };
        Some(self.not(opposite))
    }

    fn simple_canonical_compare(
        &mut self,
        compare: Compare,
        signed: bool,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let (left, right) = (self[a], self[b]);
        let known = match compare {
            Compare::Lt => self.known_less(signed, a, b),
            _ if self.bits(b).is_some_and(|bits| bits > self.bound(a)) => Some(false),
            _ => (a == b).then_some(true),
        };
        if let Some(holds) = known {
            return Some(self.truth(holds));
        }
        Some(match (left.op, self.bits(b)) {
            (_, Some(1)) if compare == Compare::Lt && !signed => {
                let zero = self.constant(left.ty, 0);
                self.compare(Compare::Eq, false, a, zero)
            }
            (Op::Select, Some(_)) if left.args[1..].iter().all(|&arm| self.bits(arm).is_some()) => {
                let [yes, no] = [1, 2].map(|arm| self.compare(compare, signed, left.args[arm], b));
                self.emit(Op::Select, &[left.args[0], yes, no], Type::Bool)
            }
            (Op::Extend { bits: 32, signed: extended }, bits) => {
                let fits = bits.is_some_and(|bits| bits <= i32::MAX as u64);
                let narrow = (fits || right.op == left.op).then(|| self.word(b, 0))?;
                self.compare(compare, signed && extended, left.args[0], narrow)
            }
            _ => return None,
        })
    }

    fn simple_float(&mut self, op: Arithmetic, format: Float, args: &[Value], ty: Type) -> Option<Value> {
        let scalar = matches!(format, Float::F32 | Float::F64);
        let number = |value: &Value| {
            self.bits(*value).filter(|_| scalar).map(|it| number::to_f64(it, format.element()))
        };
        let (left, right) = (number(&args[0]), args.get(1).and_then(number));
        Some(match (op, right) {
            (Arithmetic::Add | Arithmetic::Mul, None) if left.is_some() => {
                self.emit(Op::Float(op, format), &[args[1], args[0]], ty)
            }
            (Arithmetic::Sub, _) => {
                let negated = self.emit(Op::Float(Arithmetic::Neg, format), &args[1..], ty);
                self.emit(Op::Float(Arithmetic::Add, format), &[args[0], negated], ty)
            }
            (Arithmetic::Neg, _) if self[args[0]].op == Op::Float(op, format) => self[args[0]].args[0],
            (Arithmetic::Mul | Arithmetic::Div, Some(1.0)) => args[0],
            // A power of two of modest size has an exact reciprocal.
            (Arithmetic::Div, Some(by)) if by.to_bits() << 12 == 0 && (1e-30..1e30).contains(&by.abs()) => {
                let reciprocal = self.constant(ty, number::from_f64(1.0 / by, format.element()));
                self.emit(Op::Float(Arithmetic::Mul, format), &[args[0], reciprocal], ty)
            }
            _ => return None,
        })
    }

    fn simple_select(&mut self, condition: Value, a: Value, b: Value, ty: Type) -> Option<Value> {
        let (test, yes, no) = (self[condition], self[a], self[b]);
        if let (inner, true) = self.function.split_not(condition) {
            return Some(self.emit(Op::Select, &[inner, b, a], ty));
        }
        let constants = |pair: [Value; 2]| pair.iter().all(|&value| self.bits(value).is_some());
        let is_arithmetic = matches!(yes.op, Op::Float(Arithmetic::Add | Arithmetic::Mul, _));
        Some(match test.op {
            _ if a == b => a,
            Op::Constant(holds) => [b, a][holds as usize],
            _ if ty == Type::Bool => {
                let otherwise = self.not(condition);
                let (op, picks) = match (self.bits(a), self.bits(b)) {
                    (Some(1), _) => (Or, [condition, b]),
                    (_, Some(1)) => (Or, [otherwise, a]),
                    _ => (Or, [self.integer(And, condition, a), self.integer(And, otherwise, b)]),
                };
                self.integer(op, picks[0], picks[1])
            }
            Op::Compare { compare: Compare::Lt, signed } if ty == Type::B32 && test.args[..] == [a, b] => {
                self.integer(Min { signed }, a, b)
            }
            Op::Compare { compare: Compare::Lt, signed } if ty == Type::B32 && test.args[..] == [b, a] => {
                self.integer(Max { signed }, a, b)
            }
            _ if is_arithmetic
                && yes.op == no.op
                && yes.args[0] == no.args[0]
                && constants([yes.args[1], no.args[1]]) =>
            {
                let picked = self.emit(Op::Select, &[condition, yes.args[1], no.args[1]], ty);
                self.emit(yes.op, &[yes.args[0], picked], ty)
            }
            _ => return None,
        })
    }

    fn simple_extend(&mut self, bits: u8, signed: bool, a: Value, ty: Type) -> Option<Value> {
        let mask = u64::MAX >> (64 - bits);
        Some(match self[a].op {
            _ if bits == 32 => (ty == Type::B32).then_some(a)?,
            _ if ty == Type::B64 => {
                let word = self.emit(Op::Extend { bits, signed }, &[a], Type::B32);
                self.emit(Op::Extend { bits: 32, signed }, &[word], ty)
            }
            _ if !signed => self.immediate(And, a, mask),
            _ if self.bound(a) <= mask >> 1 => a,
            Op::Extend { bits: inner, .. } if inner <= bits => a,
            Op::Load { memory, signed: true } if 8 * memory.bytes <= bits => a,
            Op::Integer(And) if self.bits(self[a].args[1]) == Some(mask) => {
                self.emit(Op::Extend { bits, signed }, &[self[a].args[0]], ty)
            }
            _ => return None,
        })
    }

    fn simple_word(&mut self, index: u8, whole: Value) -> Option<Value> {
        let Node { op, args, .. } = self[whole];
        let is_narrow = |arg: &Value| matches!(self[*arg].op, Op::Constant(_) | Op::Extend { .. });
        Some(match (op, index) {
            (Op::Pack, _) => args[usize::from(index)],
            (Op::Bank(offset), _) => self.leaf(Op::Bank(offset + 4 * u32::from(index)), Type::B32),
            (Op::Variable(id), 0) if self.function.variables[id.index()].variable.space != Space::Shared => {
                self.constant(Type::B32, self.function.variables[id.index()].variable.offset.into())
            }
            (Op::Variable(_) | Op::Slot(_), 0) => self.leaf(op, Type::B32),
            (Op::Extend { .. }, 0) => args[0],
            (_, 1) if self[whole].ty == Type::B64 && self.bound(whole) <= Type::B32.mask() => {
                self.constant(Type::B32, 0)
            }
            (Op::Integer(Shr { .. }), 0) if self.bits(args[1]) == Some(32) => self.word(args[0], 1),
            (Op::Integer(op), 0) if args.iter().all(is_narrow) => {
                let op = op.on_low_words()?;
                let [a, b] = [args[0], args[1]].map(|arg| self.word(arg, 0));
                self.integer(op, a, b)
            }
            _ => return None,
        })
    }

    fn simple_pack(&mut self, words: &[Value], ty: Type) -> Option<Value> {
        let first = self[words[0]];
        match first.op {
            Op::Word(0) if self[first.args[0]].ty == ty => {
                let is_word = |(index, &word): (u8, &Value)| {
                    self[word].op == Op::Word(index) && self[word].args == first.args
                };
                (0..).zip(words).all(is_word).then_some(first.args[0])
            }
            Op::Bank(offset)
                if ty == Type::B64 && offset % 8 == 0 && self[words[1]].op == Op::Bank(offset + 4) =>
            {
                Some(self.leaf(first.op, ty))
            }
            _ => None,
        }
    }

    /// A load from a fixed place in the constant bank is an operand.
    fn read_bank(&mut self, memory: Memory, signed: bool, address: Value, ty: Type) -> Option<Value> {
        let address = self.bits(address)?;
        let in_bank = memory.space == Space::Constant || address >> 32 == u64::from(isa::CONSTANT_WINDOW);
        let offset = address as u32;
        if !in_bank || !offset.is_multiple_of(memory.bytes.into()) || offset > i32::MAX as u32 {
            return None;
        }
        Some(match memory.bytes {
            4 | 8 => self.leaf(Op::Bank(offset), ty),
            16 => {
                let words = [0, 4, 8, 12].map(|word| self.leaf(Op::Bank(offset + word), Type::B32));
                self.emit(Op::Pack, &words, ty)
            }
            bytes => {
                let word = self.leaf(Op::Bank(offset & !3), ty);
                let shifted = self.immediate(Shr { signed: false }, word, (offset % 4 * 8).into());
                self.emit(Op::Extend { bits: 8 * bytes, signed }, &[shifted], ty)
            }
        })
    }
}
