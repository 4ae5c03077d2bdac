//! Writes a [`Function`], one operation at a time.

use super::*;
use crate::isa::{self, Compare, Float, Space};
use crate::launch::Element;
use crate::source::Span;

/// Copies and fills of more pieces than this become loops.
const STRAIGHT_PIECES: u32 = 256;

/// Appends to the current block. Keep variables in slots, and let the optimiser make SSA values of them:
/// a value may be used only where its definition dominates. Constants and addresses go anywhere.
///
/// After `jump`, `branch` or `exit`, code goes to a block that nothing reaches until the next `switch_to`.
/// A block that is never ended exits.
///
/// ```
/// use sim_core::compile::ir::{Builder, Memory, Type};
/// use sim_core::isa::{Compare, Op, Special};
/// use sim_core::launch::Element;
///
/// // int x; if (threadIdx.x < 4) x = 1;
/// let mut b = Builder::new("kernel");
/// let x = b.slot("x", Element::I32, 4, 4);
/// let thread = b.native(Op::S2r(Special::ThreadIdx(0)), &[], Type::B32);
/// let (one, four) = (b.constant(Type::B32, 1), b.constant(Type::B32, 4));
/// let below = b.compare(Compare::Lt, false, thread, four);
/// let (then, after) = (b.new_block(), b.new_block());
/// b.branch(below, then, after);
/// b.switch_to(then);
/// b.store(Memory::new(4), x, one);
/// b.jump(after);
/// assert_eq!(b.finish().verify(), Ok(()));
/// ```
pub struct Builder {
    /// Set `launch_bounds` here.
    pub function: Function,
    /// Given to everything emitted from now on.
    pub span: Span,
    current: Option<BlockId>,
    parameter_end: u32,
}

impl Builder {
    pub fn new(name: &str) -> Self {
        let mut function = Function::default();
        function.name = name.into();
        let current = Some(function.add_block());
        Self { function, span: Span::default(), current, parameter_end: isa::PARAMETER_OFFSET }
    }

    /// Adds to a finished function, starting at the end of `block`.
    pub fn edit<T>(function: &mut Function, block: BlockId, write: impl FnOnce(&mut Self) -> T) -> T {
        let (span, current) = (function[block].span, Some(block));
        let mut builder = Self { function: std::mem::take(function), span, current, parameter_end: 0 };
        let result = write(&mut builder);
        *function = builder.function;
        result
    }

    pub fn finish(self) -> Function {
        self.function
    }

    /// Declares the next kernel parameter, and gives the read-only address of its value.
    /// Its `offset`, and those of its fields, are given as if it started at 0.
    pub fn parameter(&mut self, mut parameter: isa::Parameter, align: u32, restrict: bool) -> Value {
        fn shift(parameter: &mut isa::Parameter, by: u32) {
            parameter.offset += by;
            if let isa::ParameterKind::Fields(fields) = &mut parameter.kind {
                fields.iter_mut().for_each(|field| shift(field, by));
            }
        }
        let offset = self.parameter_end.next_multiple_of(align.max(1));
        shift(&mut parameter, offset);
        self.parameter_end = offset.saturating_add(parameter.bytes);
        self.function.parameters.push(parameter);
        self.function.restricted.extend(restrict.then_some(offset));
        self.bank_address(offset)
    }

    /// The generic address of a byte of the constant bank, such as [`isa::BLOCK_DIM_OFFSET`].
    pub fn bank_address(&mut self, offset: u32) -> Value {
        self.constant(Type::B64, u64::from(isa::CONSTANT_WINDOW) << 32 | u64::from(offset))
    }

    /// Declares a shared, constant or global variable, whose `offset` is ignored, and gives its address.
    pub fn variable(&mut self, variable: isa::Variable, align: u32) -> Value {
        self.function.variables.push(Storage { variable, align });
        let id = VariableId(self.function.variables.len() as u32 - 1);
        self.function.leaf(Op::Variable(id), Type::B64)
    }

    /// Declares a local variable or a temporary, and gives its address.
    pub fn slot(&mut self, name: &str, element: Element, bytes: u32, align: u32) -> Value {
        let (name, initial) = (name.into(), Vec::new());
        let variable = isa::Variable { name, space: Space::Local, offset: 0, bytes, element, initial };
        self.function.slots.push(Storage { variable, align });
        let id = SlotId(self.function.slots.len() as u32 - 1);
        self.function.leaf(Op::Slot(id), Type::B64)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.add_block()
    }

    pub fn current_block(&self) -> Option<BlockId> {
        self.current
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = Some(block);
    }

    /// `header` is the block that each trip starts at: the test of a `for` or `while`, the body of a `do`.
    pub fn unroll(&mut self, header: BlockId, unroll: Unroll) {
        self.function[header].unroll = unroll;
    }

    pub fn jump(&mut self, to: BlockId) {
        self.end(Terminator::Jump(Edge { to, args: Vec::new() }));
    }

    pub fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) {
        self.end(Terminator::Branch(condition, [then, otherwise].map(|to| Edge { to, args: Vec::new() })));
    }

    pub fn exit(&mut self) {
        self.end(Terminator::Exit);
    }

    pub fn end(&mut self, terminator: Terminator) {
        if let Some(block) = self.current.take() {
            self.function[block].terminator = terminator;
            self.function[block].span = self.span;
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// Any operation. The methods below are shorthands.
    pub fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let value = self.function.add(op, args, ty, self.span);
        self.append(value);
        value
    }

    /// Puts a value that is in no block at the end of the current one.
    pub fn append(&mut self, value: Value) {
        let block = *self.current.get_or_insert_with(|| self.function.add_block());
        self.function[block].body.push(value);
    }

    /// [`integer`](Self::integer) with a constant.
    pub fn immediate(&mut self, op: Integer, a: Value, bits: u64) -> Value {
        let is_shift = matches!(op, Integer::Shl { .. } | Integer::Shr { .. });
        let b = self.constant(if is_shift { Type::B32 } else { self.ty(a) }, bits);
        self.integer(op, a, b)
    }

    /// Floating-point constants are given by their bits.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// Negation is `0 - x`, and both kinds of "not" are `Xor` with all ones.
    pub fn integer(&mut self, op: Integer, a: Value, b: Value) -> Value {
        self.emit(Op::Integer(op), &[a, b], self.ty(a))
    }

    /// On `B32` or `B64` values.
    pub fn compare(&mut self, compare: Compare, signed: bool, a: Value, b: Value) -> Value {
        self.emit(Op::Compare { compare, signed }, &[a, b], Type::Bool)
    }

    pub fn float(&mut self, op: Arithmetic, format: Float, args: &[Value]) -> Value {
        self.emit(Op::Float(op, format), args, self.ty(args[0]))
    }

    /// With C's treatment of NaN.
    pub fn float_compare(&mut self, compare: Compare, format: Float, a: Value, b: Value) -> Value {
        let unordered = compare == Compare::Ne;
        self.emit(Op::FloatCompare { format, compare, unordered }, &[a, b], Type::Bool)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Op::Select, &[condition, then, otherwise], self.ty(then))
    }

    /// Extends the low `bits` of a `B32` to `ty`. To narrow a `B64`, take its [`word`](Self::word) 0.
    pub fn extend(&mut self, value: Value, bits: u8, signed: bool, ty: Type) -> Value {
        self.emit(Op::Extend { bits, signed }, &[value], ty)
    }

    pub fn word(&mut self, value: Value, index: u8) -> Value {
        self.emit(Op::Word(index), &[value], Type::B32)
    }

    pub fn pack(&mut self, words: &[Value]) -> Value {
        self.emit(Op::Pack, words, Type::of_bytes(4 * words.len() as u8))
    }

    /// To or from floating point: see [`isa::Op::Convert`].
    pub fn convert(&mut self, value: Value, from: Element, to: Element, rounding: isa::Rounding) -> Value {
        let wide = matches!(to, Element::I64 | Element::U64 | Element::F64);
        self.native(
            isa::Op::Convert { from, to, rounding },
            &[value],
            if wide { Type::B64 } else { Type::B32 },
        )
    }

    /// A machine operation other than a load, store, atomic or jump. Nothing is fused into it.
    ///
    /// A `Bool` argument is its `p`. The others are `a`, `b` and `c` in order, except that the last is
    /// `d` where the operation takes a member mask. A `Bool` result is its `q`.
    pub fn native(&mut self, op: isa::Op, args: &[Value], ty: Type) -> Value {
        self.emit(Op::Native(op), args, ty)
    }

    /// `signed` says how a value of one or two bytes is extended. A `bool` is stored as one byte.
    pub fn load(&mut self, memory: Memory, signed: bool, address: Value) -> Value {
        let signed = signed && memory.bytes < 4;
        self.emit(Op::Load { memory, signed }, &[address], Type::of_bytes(memory.bytes))
    }

    pub fn store(&mut self, memory: Memory, address: Value, value: Value) {
        self.emit(Op::Store { memory }, &[address, value], Type::Void);
    }

    /// `args` are the address, the value and, for compare-and-swap, the value compared.
    pub fn atomic(&mut self, operation: isa::Atomic, element: Element, args: &[Value]) -> Value {
        let bytes = element.bytes() as u8;
        self.emit(Op::Atomic { memory: Memory::new(bytes), operation, element }, args, Type::of_bytes(bytes))
    }

    pub fn offset(&mut self, address: Value, bytes: u32) -> Value {
        let bytes = self.constant(Type::B64, bytes.into());
        self.integer(Integer::ADD, address, bytes)
    }

    /// Copies an aggregate, in pieces as wide as its alignment allows.
    pub fn copy(&mut self, to: Value, from: Value, bytes: u32, align: u32, volatile: bool) {
        self.transfer(to, Some(from), bytes, align, volatile);
    }

    pub fn zero(&mut self, to: Value, bytes: u32, align: u32) {
        self.transfer(to, None, bytes, align, false);
    }

    fn transfer(&mut self, to: Value, from: Option<Value>, bytes: u32, align: u32, volatile: bool) {
        let piece = 1 << (bytes | align.max(1) | 16).trailing_zeros();
        let memory = Memory { volatile, ..Memory::new(piece as u8) };
        if bytes / piece <= STRAIGHT_PIECES {
            let offsets = (0..bytes / piece).map(|i| self.constant(Type::B64, u64::from(i * piece)));
            let offsets: Vec<_> = offsets.collect();
            return offsets.chunks(16).for_each(|offsets| self.transfer_pieces(to, from, offsets, memory));
        }
        let [zero, end] = [0, bytes].map(|bits| self.constant(Type::B64, bits.into()));
        let (body, after) = (self.new_block(), self.new_block());
        let offset = self.function.add_parameter(body, Type::B64);
        self.end(Terminator::Jump(Edge { to: body, args: vec![zero] }));
        self.switch_to(body);
        self.transfer_pieces(to, from, &[offset], memory);
        let next = self.offset(offset, piece);
        let more = self.compare(Compare::Ne, false, next, end);
        let edges = [Edge { to: body, args: vec![next] }, Edge { to: after, args: Vec::new() }];
        self.end(Terminator::Branch(more, edges));
        self.switch_to(after);
    }

    /// Loads come before stores, so that their waits overlap.
    fn transfer_pieces(&mut self, to: Value, from: Option<Value>, offsets: &[Value], memory: Memory) {
        let fetch = |&offset: &Value| match from {
            Some(from) => {
                let address = self.integer(Integer::ADD, from, offset);
                self.load(memory, false, address)
            }
            None => self.constant(Type::of_bytes(memory.bytes), 0),
        };
        let values: Vec<_> = offsets.iter().map(fetch).collect();
        for (&offset, value) in offsets.iter().zip(values) {
            let address = self.integer(Integer::ADD, to, offset);
            self.store(memory, address, value);
        }
    }

    /// The index of a text, for [`isa::Op::Printf`] and [`isa::Op::Trap`].
    pub fn string(&mut self, text: &str) -> u32 {
        let strings = &mut self.function.strings;
        strings.iter().position(|known| known == text).unwrap_or_else(|| {
            strings.push(text.into());
            strings.len() - 1
        }) as u32
    }

    /// Every argument is a `B64`: an extended integer, a pointer or a double.
    pub fn printf(&mut self, format: &str, args: &[Value]) {
        let buffer = self.slot("printf arguments", Element::U64, 8 * args.len().max(1) as u32, 8);
        for (i, &arg) in args.iter().enumerate() {
            let address = self.offset(buffer, 8 * i as u32);
            self.store(Memory::new(8), address, arg);
        }
        let (format, local) = (self.string(format), self.word(buffer, 0));
        self.native(isa::Op::Printf { format }, &[local], Type::Void);
    }

    /// Stops the launch, and ends the block.
    pub fn trap(&mut self, message: &str) {
        let message = self.string(message);
        self.native(isa::Op::Trap { message }, &[], Type::Void);
        self.exit();
    }
}
