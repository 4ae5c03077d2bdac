//! Reading and writing places, in the kernel's memory or in the compiler's.

use super::types::{Number, Shape, Type};
use super::{Form, Lowered, Lowering, Mode, Operand, Place};
use crate::compile::ir::{self, Integer, Memory, Op, Value};
use crate::compile::limits;
use crate::isa::{self, Space};
use crate::launch::Element;
use rustc_hash::FxHashMap;

/// Variables that live in the compiler: constants, and the locals of a function under evaluation.
#[derive(Default)]
pub struct Objects {
    all: Vec<Object>,
    /// The object and offset that each placeholder for an address stands for.
    addresses: FxHashMap<Value, (usize, u32)>,
    bytes_held: usize,
}

struct Object {
    variable: isa::Variable,
    align: u32,
    /// Its address in constant memory, once the kernel needs it there.
    emitted: Option<Value>,
}

/// Constant structs up to this size are copied as immediate values.
const SMALL_OBJECT: u32 = 256;

fn align_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros()
}

impl Lowering<'_> {
    pub fn lvalue(&self, ty: Type, address: Value, align: u32) -> Operand {
        self.operand(ty, Form::Place(Place { address, align, is_temporary: false }))
    }

    /// Room for a variable of the function being lowered.
    pub fn allocate(&mut self, name: &str, ty: Type, least_align: u32) -> Lowered<Operand> {
        let (bytes, align) = self.size(ty)?;
        let (align, element) = (align.max(least_align), self.first_element(ty));
        let address = match self.mode {
            Mode::Emit if bytes > limits::LOCAL_BYTES => {
                let limit = limits::LOCAL_BYTES;
                return self.fail(&format!(
                    "`{name}` takes {bytes} bytes, past CUDA's limit of {limit} for a thread"
                ));
            }
            Mode::Emit => self.builder.slot(name, element, bytes, align),
            Mode::Evaluate => self.new_object(name, element, bytes, align),
            Mode::Inspect => self.placeholder(ir::Type::B64),
        };
        Ok(self.lvalue(ty, address, align))
    }

    /// Whether it is a whole local variable.
    pub fn is_in_slot(&self, operand: Operand) -> bool {
        matches!(operand.form, Form::Place(place) if matches!(self.builder.function[place.address].op, Op::Slot(_)))
    }

    pub fn temporary(&mut self, ty: Type) -> Lowered<Operand> {
        let mut operand = self.allocate("temporary", ty.unqualified(), 1)?;
        if let Form::Place(place) = &mut operand.form {
            place.is_temporary = true;
        }
        Ok(operand)
    }

    fn new_object(&mut self, name: &str, element: Element, bytes: u32, align: u32) -> Value {
        let variable = isa::Variable {
            name: name.into(),
            space: Space::Constant,
            offset: 0,
            bytes,
            element,
            initial: Vec::new(),
        };
        self.objects.all.push(Object { variable, align, emitted: None });
        self.object_address(self.objects.all.len() - 1, 0)
    }

    fn object_address(&mut self, object: usize, offset: u32) -> Value {
        let address = self.placeholder(ir::Type::B64);
        self.objects.addresses.insert(address, (object, offset));
        address
    }

    /// The bytes written so far to a variable that lives in the compiler.
    pub fn object_bytes(&mut self, object: Operand) -> Lowered<Vec<u8>> {
        let address = self.place(object)?.address;
        let found = self.objects.addresses.get(&address);
        Ok(found.map(|&(object, _)| self.objects.all[object].variable.initial.clone()).unwrap_or_default())
    }

    /// The value itself, unless it is the address of something in the compiler, which then moves to constant memory.
    pub fn at_run_time(&mut self, value: Value) -> Value {
        let Some(&(object, offset)) = self.objects.addresses.get(&value) else { return value };
        let Object { variable, align, emitted } = &mut self.objects.all[object];
        let start = *emitted.get_or_insert_with(|| self.builder.variable(variable.clone(), *align));
        self.builder.offset(start, offset)
    }

    /// An operand's place. A plain value is put in a temporary.
    pub fn place(&mut self, operand: Operand) -> Lowered<Place> {
        if let Form::Place(place) = operand.form {
            return Ok(place);
        }
        let (ty, value) = self.scalar(operand)?;
        let temporary = self.temporary(ty)?;
        self.store(temporary, value)?;
        self.place(temporary)
    }

    pub fn advance(&mut self, address: Value, bytes: Value) -> Value {
        match (self.bits(bytes), self.objects.addresses.get(&address)) {
            (Some(0), _) => address,
            (Some(bytes), Some(&(object, offset))) => {
                self.object_address(object, offset.wrapping_add(bytes as u32))
            }
            _ => self.emit_integer(Integer::Add { exact: false }, address, bytes),
        }
    }

    /// What lies `offset` bytes into a struct or array.
    pub fn part(&mut self, whole: Operand, ty: Type, offset: u32) -> Lowered<Operand> {
        let place = self.place(whole)?;
        let bytes = self.builder.constant(ir::Type::B64, offset.into());
        let address = self.advance(place.address, bytes);
        Ok(self.operand(
            ty,
            Form::Place(Place { address, align: align_at(place.align, offset.into()), ..place }),
        ))
    }

    /// What a pointer to `ty`, or a reference, leads to.
    pub fn pointed_at(&mut self, ty: Type, address: Value) -> Lowered<Operand> {
        let align = self.size(ty)?.1;
        Ok(self.lvalue(ty, address, align))
    }

    /// What a reference held in memory refers to; anything else as it is.
    pub fn follow_reference(&mut self, operand: Operand) -> Lowered<Operand> {
        if !operand.ty.is_reference() {
            return Ok(operand);
        }
        let address = self.scalar(operand)?.1;
        self.pointed_at(self.types.referent(operand.ty), address)
    }

    /// An operand's value as built-in operators see it: read from memory, with an array taken as a pointer.
    pub fn scalar(&mut self, operand: Operand) -> Lowered<(Type, Value)> {
        let ty = self.types.adjusted(operand.ty).unqualified();
        match (operand.form, operand.ty.shape) {
            (Form::Value(value), _) => Ok((ty, value)),
            (Form::Place(place), Shape::Array(..)) => Ok((ty, place.address)),
            (Form::Place(_), Shape::Record(_)) => self.record_as_scalar(operand),
            (Form::Place(place), _) if ty.scalar().is_some() => {
                let outer = std::mem::replace(&mut self.builder.span, operand.span);
                let value = self.load(place, operand.ty);
                self.builder.span = outer;
                Ok((ty, value))
            }
            (Form::String(index), _) => Ok((ty, self.string_address(index))),
            (Form::List(_), _) => self.fail("a list in braces can only initialise something"),
            _ => self.fail("this has no value: its type is `void`"),
        }
    }

    fn string_address(&mut self, index: u32) -> Value {
        let text = self.strings[index as usize].clone();
        let address = self.new_object("string", Element::I8, text.len() as u32 + 1, 1);
        if let Some(object) = self.objects.all.last_mut() {
            object.variable.initial = text.bytes().collect();
        }
        address
    }

    fn access(place: Place, ty: Type) -> (Number, Memory) {
        let number = ty.scalar().unwrap_or(Number::Int);
        let (bytes, align) = (number.bytes() as u8, place.align.clamp(number.bytes(), 16) as u8);
        (number, Memory { align, volatile: ty.is_volatile, ..Memory::new(bytes) })
    }

    /// Where in which object an access falls, if it lies wholly inside one.
    fn within_object(&self, address: Value, bytes: u32) -> Option<(usize, usize)> {
        let &(object, offset) = self.objects.addresses.get(&address)?;
        (offset.checked_add(bytes)? <= self.objects.all[object].variable.bytes)
            .then_some((object, offset as usize))
    }

    fn load(&mut self, place: Place, ty: Type) -> Value {
        let (number, memory) = Self::access(place, ty);
        if let Some((object, offset)) = self.within_object(place.address, number.bytes()) {
            let mut bytes = [0; 8];
            let held =
                self.objects.all[object].variable.initial.iter().skip(offset).take(memory.bytes.into());
            bytes.iter_mut().zip(held).for_each(|(byte, held)| *byte = *held);
            if let Form::Value(value) = self.integer(number.into(), i64::from_le_bytes(bytes)).form {
                return value;
            }
        }
        let signed = number.is_signed() && memory.bytes < 4;
        let value =
            self.emit(Op::Load { memory, signed }, &[place.address], ir::Type::of_bytes(memory.bytes));
        if number == Number::Bool { self.convert_number(value, Number::UnsignedChar, number) } else { value }
    }

    pub fn store(&mut self, target: Operand, mut value: Value) -> Lowered<()> {
        let place = self.place(target)?;
        let (number, memory) = Self::access(place, target.ty);
        if number == Number::Bool {
            value = self.convert_number(value, number, Number::UnsignedChar);
        }
        let object =
            self.within_object(place.address, number.bytes()).filter(|_| self.mode == Mode::Evaluate);
        if let (Some((object, offset)), Some(bits), true) = (object, self.bits(value), self.reachable) {
            return self.write_object(object, offset, &bits.to_le_bytes()[..memory.bytes.into()]);
        }
        let outer = std::mem::replace(&mut self.builder.span, target.span);
        self.emit(Op::Store { memory }, &[place.address, value], ir::Type::Void);
        self.builder.span = outer;
        Ok(())
    }

    fn write_object(&mut self, object: usize, offset: usize, bytes: &[u8]) -> Lowered<()> {
        let end = offset + bytes.len();
        self.objects.bytes_held += end.saturating_sub(self.objects.all[object].variable.initial.len());
        if self.objects.bytes_held > limits::CONSTANT_BYTES {
            return Err(self.stop("the constants are", limits::CONSTANT_BYTES, "bytes"));
        }
        let held = &mut self.objects.all[object].variable.initial;
        held.resize(held.len().max(end), 0);
        held[offset..end].copy_from_slice(bytes);
        Ok(())
    }

    /// Copies the bytes of a struct or array.
    pub fn copy(&mut self, target: Operand, source: Operand) -> Lowered<()> {
        let (to, from, (bytes, _)) = (self.place(target)?, self.place(source)?, self.size(target.ty)?);
        let align = to.align.min(from.align);
        if !self.holds_data(target.ty) {
            return Ok(());
        }
        let is_known = self.within_object(from.address, bytes).is_some();
        if is_known && (self.mode == Mode::Evaluate || bytes <= SMALL_OBJECT) {
            let piece =
                if align_at(align, bytes.into()) >= 4 { Number::Unsigned } else { Number::UnsignedChar };
            for offset in (0..bytes).step_by(piece.bytes() as usize) {
                self.step()?;
                let (to, from) =
                    (self.part(target, piece.into(), offset)?, self.part(source, piece.into(), offset)?);
                let value = self.scalar(from)?.1;
                self.store(to, value)?;
            }
        } else if self.allows_effect() {
            let (to, from) = (self.at_run_time(to.address), self.at_run_time(from.address));
            let first = self.builder.function.nodes.len();
            self.builder.copy(to, from, bytes, align, target.ty.is_volatile || source.ty.is_volatile);
            for node in &mut self.builder.function.nodes[first..] {
                match node.op {
                    Op::Load { .. } => node.span = source.span,
                    Op::Store { .. } => node.span = target.span,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Clears a new struct or array, from `start` bytes in.
    pub fn zero(&mut self, target: Operand, start: u32) -> Lowered<()> {
        let bytes = self.size(target.ty)?.0.saturating_sub(start);
        // What lives in the compiler starts as zeros.
        if bytes > 0 && self.holds_data(target.ty) && self.is_emitting() {
            let rest = self.part(target, target.ty, start)?;
            let place = self.place(rest)?;
            let address = self.at_run_time(place.address);
            self.builder.zero(address, bytes, place.align);
        }
        Ok(())
    }

    /// `base[index]`, for an array or a pointer.
    pub fn element(&mut self, base: Operand, index: Operand) -> Lowered<Operand> {
        let (pointer, address) = self.scalar(base)?;
        let ty = self
            .types
            .pointee(pointer)
            .ok_or_else(|| self.type_error("a {} is not an array or a pointer", &[base.ty]))?;
        let (stride, natural) = self.size(ty)?;
        let bytes = self.scaled_index(index, stride)?;
        let align = match base.form {
            Form::Place(place) if base.ty.is_array() => {
                align_at(place.align, self.bits(bytes).unwrap_or(stride.into()))
            }
            _ => natural,
        };
        let address = self.advance(address, bytes);
        Ok(self.lvalue(ty, address, align))
    }

    pub fn scaled_index(&mut self, index: Operand, stride: u32) -> Lowered<Value> {
        let (ty, value) = self.scalar(index)?;
        let number = ty.number().filter(|number| number.is_integer());
        let number =
            number.ok_or_else(|| self.type_error("an index must be a whole number, not a {}", &[ty]))?;
        let (wide, stride) = (
            self.convert_number(value, number, Number::Long),
            self.builder.constant(ir::Type::B64, stride.into()),
        );
        Ok(self.emit_integer(Integer::Mul { exact: false }, wide, stride))
    }
}
