//! The `__builtin_*` operations that the built-in headers are written over.

use super::template::Argument;
use super::types::{Number, Type};
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::ir::{self, Arithmetic, Integer, Memory, Op, Value};
use crate::compile::parse::ast::*;
use crate::isa::{self, Approximation, Atomic, Compare, Rounding, Shuffle, Special, Vote};
use ir::Type::{B32, B64, Bool, Void};

const UNSIGNED: Number = Number::Unsigned;

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn combination(name: &str) -> Option<Atomic> {
    use Atomic::*;
    let table = [
        ("add", Add),
        ("min", Min),
        ("max", Max),
        ("inc", Inc),
        ("dec", Dec),
        ("and", And),
        ("or", Or),
        ("xor", Xor),
        ("exchange", Exchange),
        ("cas", CompareAndSwap),
    ];
    lookup(&table, name)
}

fn approximation(name: &str) -> Option<Approximation> {
    use Approximation::*;
    let table = [
        ("rcp", Rcp),
        ("rsq", Rsq),
        ("sqrt_approx", Sqrt),
        ("ex2", Ex2),
        ("lg2", Lg2),
        ("sin", Sin),
        ("cos", Cos),
        ("tanh", Tanh),
    ];
    lookup(&table, name)
}

impl Lowering<'_> {
    /// `None` if the name is no intrinsic's.
    #[inline(never)]
    pub fn intrinsic(&mut self, path: &Path, written: &[Expr]) -> Lowered<Option<Operand>> {
        let name = match (&*path.last.name, written) {
            ("assert", [condition, Expr { kind: ExprKind::String(text), .. }]) => {
                return self.assertion(condition, text).map(Some);
            }
            ("printf", _) => {
                return self.expressions(written).and_then(|arguments| self.printf(&arguments)).map(Some);
            }
            (name, _) => name.strip_prefix("__builtin_"),
        };
        let Some(name) = name else { return Ok(None) };
        let arguments = self.expressions(written)?;
        let types = self.template_arguments(path.last.arguments.as_deref())?;
        let types: Vec<_> = types.iter().map(|(Argument::Type(ty) | Argument::Value(ty, _))| *ty).collect();
        let result = match self.numeric_intrinsic(name, &arguments)? {
            None => self.warp_intrinsic(name, &arguments)?,
            found => found,
        };
        match result {
            None => self.other_intrinsic(name, &types, &arguments),
            found => Ok(found),
        }
    }

    fn converted(&mut self, arguments: &[Operand], number: Number) -> Lowered<Vec<Value>> {
        arguments.iter().map(|&argument| self.convert(argument, number.into(), true)).collect()
    }

    /// Those whose arguments and result have the type of the first argument.
    fn numeric_intrinsic(&mut self, name: &str, arguments: &[Operand]) -> Lowered<Option<Operand>> {
        let Some(number) = arguments.first().and_then(|first| first.ty.number()).map(Number::promoted) else {
            return Ok(None);
        };
        let (signed, is_word) = (number.is_signed(), number.is_integer() && number.bytes() == 4);
        let op = match (name, arguments.len(), number.format()) {
            ("min", 2, Some(format)) => Op::Float(Arithmetic::Min, format),
            ("max", 2, Some(format)) => Op::Float(Arithmetic::Max, format),
            ("abs", 1, Some(format)) => Op::Float(Arithmetic::Abs, format),
            ("fma", 3, Some(format)) => Op::Float(Arithmetic::Fma, format),
            ("sqrt", 1, Some(format)) if number >= Number::Float => Op::Float(Arithmetic::Sqrt, format),
            ("add_rn", 2, Some(format)) => Op::Native(isa::Op::Add(format)),
            ("mul_rn", 2, Some(format)) => Op::Native(isa::Op::Mul(format)),
            ("min", 2, None) => Op::Integer(Integer::Min { signed }),
            ("max", 2, None) => Op::Integer(Integer::Max { signed }),
            ("mul_high", 2, None) => Op::Integer(Integer::MulHigh { signed }),
            ("abs", 1, None) => {
                let value = self.convert(arguments[0], number.into(), true)?;
                let magnitude = self.magnitude(value, number);
                return Ok(Some(self.rvalue(number.into(), magnitude)));
            }
            ("popc", 1, _) if is_word => Op::Native(isa::Op::Popc),
            ("flo", 1, _) if is_word => Op::Native(isa::Op::Flo),
            ("brev", 1, _) if is_word => Op::Native(isa::Op::Brev),
            ("prmt", 3, _) if is_word => Op::Native(isa::Op::Prmt),
            ("dp4a", 3, _) if is_word => Op::Native(isa::Op::Idp4a { signed }),
            (_, 1, _)
                if number == Number::Float
                    && let Some(function) = approximation(name) =>
            {
                Op::Native(isa::Op::Mufu(function))
            }
            _ => return Ok(None),
        };
        let mut values = self.converted(arguments, number)?;
        if name == "prmt" {
            values.swap(1, 2);
        }
        let value = self.emit(op, &values, number.width());
        Ok(Some(self.rvalue(number.into(), value)))
    }

    fn magnitude(&mut self, value: Value, number: Number) -> Value {
        if !number.is_signed() {
            return value;
        } else if number.bytes() == 4 && self.bits(value).is_none() {
            return self.native(isa::Op::Iabs, &[value], B32);
        }
        let (negated, zero) = (self.negate_integer(value, false), self.builder.constant(number.width(), 0));
        let is_negative = self.compare(Compare::Lt, number, value, zero);
        self.emit(Op::Select, &[is_negative, negated, value], number.width())
    }

    /// Those whose first argument is a member mask.
    fn warp_intrinsic(&mut self, name: &str, arguments: &[Operand]) -> Lowered<Option<Operand>> {
        let Some((&mask, rest)) = arguments.split_first() else { return Ok(None) };
        let shuffles = [
            ("shfl_index", Shuffle::Index),
            ("shfl_up", Shuffle::Up),
            ("shfl_down", Shuffle::Down),
            ("shfl_butterfly", Shuffle::Butterfly),
            ("shfl_transpose", Shuffle::Transpose),
        ];
        let (op, inputs, result): (_, _, Option<Number>) = match (name, rest) {
            (_, &[value, lane, width]) if let Some(kind) = lookup(&shuffles, name) => {
                let control = self.converted(&[lane, width, mask], UNSIGNED)?;
                return self.shuffle(kind, value, &control).map(Some);
            }
            ("ballot", [_]) => {
                (isa::Op::Vote(Vote::Any), self.converted(rest, Number::Bool)?, Some(UNSIGNED))
            }
            ("any", [_]) => {
                (isa::Op::Vote(Vote::Any), self.converted(rest, Number::Bool)?, Some(Number::Bool))
            }
            ("all", [_]) => {
                (isa::Op::Vote(Vote::All), self.converted(rest, Number::Bool)?, Some(Number::Bool))
            }
            ("match", [value]) if let Some(number) = value.ty.number() => {
                (isa::Op::Match, self.converted(rest, number.promoted())?, Some(UNSIGNED))
            }
            ("warp_sync", []) => (isa::Op::WarpSync, Vec::new(), None),
            (_, [value]) if let Some(operation) = name.strip_prefix("redux_").and_then(combination) => {
                let signed = value.ty.number().is_some_and(|number| number.promoted().is_signed());
                let number = if signed { Number::Int } else { UNSIGNED };
                (isa::Op::Redux { operation, signed }, self.converted(rest, number)?, Some(number))
            }
            _ => return Ok(None),
        };
        let inputs = [inputs, self.converted(&[mask], UNSIGNED)?].concat();
        Ok(Some(self.machine(op, &inputs, result)))
    }

    fn machine(&mut self, op: isa::Op, inputs: &[Value], result: Option<Number>) -> Operand {
        let value = self.native(op, inputs, result.map_or(Void, Number::width));
        result.map_or(self.void(), |number| self.rvalue(number.into(), value))
    }

    /// Moves a value of any type, a word at a time.
    fn shuffle(&mut self, kind: Shuffle, operand: Operand, control: &[Value]) -> Lowered<Operand> {
        let exchange = |lowering: &mut Self, word| {
            lowering.native(isa::Op::Shfl(kind), &[word, control[0], control[1], control[2]], B32)
        };
        if operand.ty.record().is_some() {
            let (result, (bytes, align)) = (self.temporary(operand.ty)?, self.size(operand.ty)?);
            let piece =
                [Number::UnsignedChar, Number::UnsignedShort, UNSIGNED][align.ilog2().min(2) as usize];
            for offset in (0..bytes).step_by(piece.bytes() as usize) {
                self.step()?;
                let word = self.part(operand, piece.into(), offset).and_then(|part| self.scalar(part))?.1;
                let (target, word) = (self.part(result, piece.into(), offset)?, exchange(self, word));
                self.store(target, word)?;
            }
            return Ok(result);
        }
        let (ty, value) = self.scalar(operand)?;
        let moved = match self.builder.ty(value) {
            B64 => {
                let words = [0, 1].map(|index| {
                    let word = self.emit(Op::Word(index), &[value], B32);
                    exchange(self, word)
                });
                self.emit(Op::Pack, &words, B64)
            }
            Bool => {
                let word = self.convert_number(value, Number::Bool, UNSIGNED);
                let word = exchange(self, word);
                self.convert_number(word, UNSIGNED, Number::Bool)
            }
            _ => exchange(self, value),
        };
        Ok(self.rvalue(ty, moved))
    }

    fn other_intrinsic(
        &mut self,
        name: &str,
        types: &[Type],
        arguments: &[Operand],
    ) -> Lowered<Option<Operand>> {
        let text = arguments.last().and_then(|&last| self.text(last)).unwrap_or_default();
        Ok(Some(match (name, types, arguments) {
            ("bit_cast", &[to], &[from]) => self.bit_cast(from, to)?,
            ("convert", &[to], &[from, _])
                if let (Some(own), Some(wanted)) = (from.ty.number(), to.number()) =>
            {
                let modes = [("rz", Rounding::Zero), ("rd", Rounding::Down), ("ru", Rounding::Up)];
                let value = self.scalar(from)?.1;
                let value = match own == Number::Bool || (own.is_integer() && wanted.is_integer()) {
                    true => self.convert_number(value, own, wanted),
                    false => self.convert_float(
                        value,
                        own,
                        wanted,
                        lookup(&modes, &text).unwrap_or(Rounding::Nearest),
                    ),
                };
                self.rvalue(to, value)
            }
            ("call", [], [name, values @ ..])
                if let Some(routine) = self.text(*name).and_then(|name| isa::Routine::named(&name)) =>
            {
                let double = values.first().is_some_and(|first| first.ty.number() == Some(Number::Double));
                let number = if double { Number::Double } else { Number::Float };
                let inputs = self.converted(&values[..values.len().min(2)], number)?;
                self.machine(isa::Op::Call { routine, double }, &inputs, Some(number))
            }
            ("is_same", [a, b], []) => self.integer(Number::Bool.into(), (a == b).into()),
            ("constant", [], [value]) => {
                let is_known = matches!(value.form, Form::Value(value) if self.bits(value).is_some());
                self.integer(Number::Bool.into(), is_known.into())
            }
            ("load_volatile", [], &[pointer]) => {
                let mut source = self.apply_unary(UnaryOp::Dereference, pointer)?;
                source.ty.is_volatile = true;
                let copy = source.ty.is_aggregate().then(|| self.temporary(source.ty)).transpose()?;
                copy.map_or(Ok(()), |copy| self.copy(copy, source))?;
                self.settled(copy.unwrap_or(source))?
            }
            ("fence_block" | "fence_device", [], []) => {
                self.machine(isa::Op::Fence { device_wide: name == "fence_device" }, &[], None)
            }
            ("barrier", [], []) => self.machine(isa::Op::Bar, &[], None),
            ("barrier_count", [], [_]) => {
                let predicate = self.converted(arguments, Number::Bool)?;
                self.machine(isa::Op::Bar, &predicate, Some(Number::Int))
            }
            ("lane", [], []) => self.machine(isa::Op::S2r(Special::Lane), &[], Some(UNSIGNED)),
            ("clock", [], []) => self.machine(isa::Op::S2r(Special::Clock), &[], Some(UNSIGNED)),
            ("clock64", [], []) => self.machine(isa::Op::S2r(Special::Clock), &[], Some(Number::LongLong)),
            ("mma", &[input, accumulator], &[d, a, b, c]) => {
                self.matrix_product(input, accumulator, d, [a, b, c])?
            }
            ("trap", [], [_]) => {
                self.trap(&text);
                self.void()
            }
            ("unsupported", [], [_]) => return Err(self.unsupported(&text)),
            (_, [], [pointer, values @ ..])
                if let Some(operation) = name.strip_prefix("atomic_").and_then(combination) =>
            {
                return self.atomic(operation, *pointer, values);
            }
            _ => return Ok(None),
        }))
    }

    fn bit_cast(&mut self, from: Operand, to: Type) -> Lowered<Operand> {
        if self.size(from.ty)?.0 != self.size(to)?.0 {
            return Err(self.type_error("{} and {} differ in size", &[from.ty, to]));
        }
        match (from.ty.scalar(), to.scalar()) {
            (Some(own), Some(wanted)) if own.width() == wanted.width() => {
                let mut value = self.scalar(from)?.1;
                if wanted.is_integer() && wanted.bytes() < 4 && wanted != Number::Bool {
                    value = self.convert_number(value, UNSIGNED, wanted);
                }
                Ok(self.rvalue(to, value))
            }
            _ => {
                let align = self.size(from.ty)?.1;
                let result = self.allocate("temporary", to.unqualified(), align)?;
                let view = self.part(result, from.ty.unqualified(), 0)?;
                match from.ty.is_aggregate() {
                    true => self.copy(view, from),
                    false => self.scalar(from).and_then(|(_, value)| self.store(view, value)),
                }?;
                self.settled(result)
            }
        }
    }

    fn atomic(
        &mut self,
        operation: Atomic,
        pointer: Operand,
        values: &[Operand],
    ) -> Lowered<Option<Operand>> {
        let (pointer, address) = self.scalar(pointer)?;
        let number = self.types.pointee(pointer).and_then(Type::number).filter(|number| number.bytes() > 1);
        let Some(number) =
            number.filter(|_| values.len() == 1 + usize::from(operation == Atomic::CompareAndSwap))
        else {
            return Ok(None);
        };
        let mut inputs = self.converted(values, number)?;
        inputs.push(address);
        inputs.reverse();
        let element = number.format().map_or(number.element(), |format| format.element());
        let op = Op::Atomic { memory: Memory::new(number.bytes() as u8), operation, element };
        let old = self.emit(op, &inputs, number.width());
        Ok(Some(self.rvalue(number.into(), old)))
    }

    fn matrix_product(
        &mut self,
        input: Type,
        accumulator: Type,
        result: Operand,
        factors: [Operand; 3],
    ) -> Lowered<Operand> {
        let (input, accumulator) = (self.first_element(input), self.first_element(accumulator));
        let sum_words = if accumulator.bytes() == 2 { 2 } else { 4 };
        let words_at = |lowering: &mut Self, pointer, count: u32| {
            let address = lowering.convert(pointer, Number::UnsignedLong.into(), true)?;
            let first = lowering.pointed_at(UNSIGNED.into(), address)?;
            (0..count).map(|index| lowering.part(first, first.ty, 4 * index)).collect::<Lowered<Vec<_>>>()
        };
        let mut inputs = Vec::new();
        for (pointer, count) in factors.into_iter().zip([4, 2, sum_words]) {
            let words = words_at(self, pointer, count)?;
            let words = self.converted(&words, UNSIGNED)?;
            inputs.push(self.emit(Op::Pack, &words, ir::Type::of_bytes(4 * count as u8)));
        }
        let sum = self.native(isa::Op::Hmma { input, accumulator }, &inputs, self.builder.ty(inputs[2]));
        for (index, target) in (0..).zip(words_at(self, result, sum_words)?) {
            let word = self.emit(Op::Word(index), &[sum], B32);
            self.store(target, word)?;
        }
        Ok(self.void())
    }
}
