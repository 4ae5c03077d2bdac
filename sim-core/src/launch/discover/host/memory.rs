//! Allocations, and loads, stores and copies.

use super::contents::MOST_BYTES;
use super::types::Type;
use super::{Base, Contents, Host, Meaning, Number, Place, Value};
use crate::compile::parse::ast::{Name, Primitive};
use crate::source::Span;

const BYTES_PER_STEP: u64 = 32;
const STEPS_PER_ALLOCATION: u64 = 32;

/// Who can reach the memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Host,
    Device,
    /// Managed or pinned.
    Both,
}

#[derive(Clone)]
pub struct Allocation {
    /// In bytes.
    pub size: Option<Number>,
    pub side: Side,
    /// Of a `__constant__` or `__device__` variable.
    pub symbol: Option<Name>,
    pub contents: Contents,
    pub made_at: Span,
    pub set_at: Span,
    /// The work done when it was last written; 0 if it never was.
    pub(super) stamp: u64,
    /// Whether it is one variable, as opposed to many elements.
    pub(super) is_single: bool,
}

impl Allocation {
    pub fn bytes(&self) -> Option<u64> {
        self.size.map(|size| size.as_i64() as u64)
    }
}

impl Host<'_> {
    pub(super) fn allocate(&mut self, size: Option<Number>, side: Side, ty: Type) -> Place {
        self.work += STEPS_PER_ALLOCATION;
        let (made_at, set_at) = (self.span, self.span);
        let contents = Contents::default();
        self.allocations.push(Allocation {
            size,
            side,
            symbol: None,
            contents,
            made_at,
            set_at,
            stamp: 0,
            is_single: false,
        });
        Place { base: Base::Allocation(self.allocations.len() as u32 - 1), offset: 0, ty }
    }

    /// Room on the host for one value.
    pub(super) fn variable(&mut self, ty: Type) -> Place {
        let (size, is_single) = (Number::size(ty.room()), !matches!(ty, Type::Array(..)));
        let place = self.allocate(Some(size), Side::Host, ty);
        self.allocations.last_mut().expect("one was just made").is_single = is_single;
        place
    }

    pub(super) fn allocation(&mut self, place: &Place) -> Option<&mut Allocation> {
        let Base::Allocation(index) = place.base else { return None };
        Some(&mut self.allocations[index as usize])
    }

    /// The offset of a place, and how many of `len` bytes from there lie inside its allocation.
    fn extent(&mut self, place: &Place, len: u64) -> Option<(u64, u64)> {
        let offset = u64::try_from(place.offset).ok()?;
        let size = self.allocation(place)?.bytes().unwrap_or(u64::MAX).min(1 << 48);
        Some((offset, len.min(size.checked_sub(offset)?)))
    }

    /// Every write to an allocation goes through here, to be dated and paid for.
    pub(super) fn change(&mut self, place: &Place, write: impl FnOnce(&mut Contents)) {
        let Base::Allocation(index) = place.base else { return };
        let allocation = &mut self.allocations[index as usize];
        if self.budget.as_ref().is_some_and(|budget| allocation.stamp <= budget.start) {
            self.touched.push(index);
        }
        let (kept, shared) = (allocation.contents.bytes_kept(), allocation.contents.bytes_shared());
        write(&mut allocation.contents);
        let grown = allocation.contents.bytes_kept().saturating_sub(kept);
        self.work += 1 + (shared + grown) / BYTES_PER_STEP;
        (allocation.stamp, allocation.set_at) = (self.work, self.span);
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        match (&place.ty, place.base) {
            (Type::Array(element, _), _) => Value::Pointer(place.at(0, Type::clone(element))),
            (Type::Struct(_), _) => Value::Struct(place.clone()),
            (_, Base::Local(index)) => self.load_local(index),
            (ty, Base::Allocation(index)) => match self.extent(place, 1) {
                Some((offset, 1)) => {
                    match self.allocations[index as usize].contents.read(offset, ty.element()) {
                        Value::Pointer(target) => self.convert(Value::Pointer(target), ty),
                        other => other,
                    }
                }
                _ => Value::Unknown,
            },
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) {
        let value = self.convert(value, &place.ty);
        let value = if self.in_doubt && place.base.is_allocation() { value.assumed() } else { value };
        match (place.base, value) {
            (Base::Local(index), value) => self.store_local(index, value),
            (_, Value::Struct(source)) if place.ty.is_aggregate() => {
                self.copy(place, &source, place.ty.room())
            }
            (Base::Allocation(index), value) => {
                let Some((offset, 1)) = self.extent(place, 1) else { return };
                let is_array = !self.allocations[index as usize].is_single;
                let value = match value {
                    // What may not run does not wipe out what is known.
                    Value::Unknown | Value::Input if self.in_doubt => self.load(place).assumed(),
                    Value::Input if !is_array => self.assume("size", &place.ty),
                    value => value,
                };
                self.change(place, |contents| contents.write(offset, value, is_array));
            }
        }
    }

    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Value {
        match (value, ty) {
            (Value::Number(number), Type::Primitive(Primitive::Bool)) => Value::Number(
                Number::whole(number.is_true().into(), crate::launch::Element::U8).doubted(number.assumed),
            ),
            (Value::Number(number), Type::Primitive(_) | Type::Half(_)) => {
                Value::Number(number.to(ty.element().unwrap_or(number.element)))
            }
            (Value::Number(number), Type::Pointer(_)) if !number.is_true() => Value::Null,
            (Value::Input, Type::Primitive(_)) if ty.element().is_some_and(|element| element.is_float()) => {
                let size = self.assume("size", &Type::Unknown);
                self.convert(size, ty)
            }
            // `(void**)&p` is written to only by an allocator, and `p` keeps its own type.
            (Value::Pointer(target @ Place { ty: Type::Pointer(_), .. }), Type::Pointer(to))
                if matches!(**to, Type::Pointer(_)) =>
            {
                Value::Pointer(target)
            }
            (Value::Pointer(target), Type::Pointer(to)) if !matches!(**to, Type::Unknown) => {
                Value::Pointer(target.at(0, Type::clone(to)))
            }
            (Value::Vector(source), Type::Vector(..)) => {
                self.construct(ty, vec![Meaning::Value(Value::Vector(source))])
            }
            (value @ (Value::Number(_) | Value::Input), Type::Struct(_)) => {
                self.construct(ty, vec![Meaning::Value(value)])
            }
            (value @ (Value::Pointer(_) | Value::Null), Type::Primitive(Primitive::Bool)) => {
                Value::integer(matches!(value, Value::Pointer(_)).into())
            }
            (
                Value::Pointer(_) | Value::Struct(_) | Value::Number(_),
                Type::Primitive(_) | Type::Vector(..),
            ) => Value::Unknown,
            (Value::Number(_), Type::Pointer(_)) => Value::Unknown,
            (value, _) => value,
        }
    }

    /// Whether `len` bytes from here are the whole of an allocation.
    fn is_whole(&mut self, place: &Place, len: u64) -> bool {
        place.offset == 0
            && self.allocation(place).is_some_and(|whole| whole.bytes().is_none_or(|size| len >= size))
    }

    pub(super) fn copy(&mut self, to: &Place, from: &Place, len: u64) {
        if !to.base.is_allocation() || !from.base.is_allocation() {
            let ty = self.local_type(to).or(self.local_type(from)).unwrap_or(Type::Unknown);
            let value = self.load(&from.at(0, ty.clone()));
            return self.store(&to.at(0, ty), value);
        }
        let (Some((offset, len)), Some((source_offset, _))) = (self.extent(to, len), self.extent(from, len))
        else {
            return;
        };
        let Some(source) = self.allocation(from).map(|source| source.contents.clone()) else { return };
        if source.is_unwritten() {
            self.expose(to, "it is copied from memory that the program never fills");
        } else if source_offset == 0 && self.is_whole(to, len) {
            // Shared and not copied, so it costs nothing.
            let work = self.work;
            self.change(to, |contents| *contents = source);
            self.work = work + 1;
        } else if len <= MOST_BYTES {
            self.work += len / BYTES_PER_STEP;
            self.change(to, |contents| contents.copy(offset, &source, source_offset, len));
        } else {
            self.change(to, |contents| *contents = Contents::unknown("it is copied in large pieces"));
        }
    }

    /// Repeats a pattern over `len` bytes.
    pub(super) fn fill(&mut self, to: &Place, pattern: &[u8], len: u64) {
        let Some((offset, len)) = self.extent(to, len) else { return };
        if self.is_whole(to, len) {
            self.change(to, |contents| *contents = Contents::repeating(pattern));
        } else {
            let bytes = pattern.repeat(len.min(MOST_BYTES) as usize / pattern.len());
            self.work += bytes.len() as u64 / BYTES_PER_STEP;
            self.change(to, |contents| {
                contents.write_bytes(offset, &bytes);
                if len > MOST_BYTES {
                    contents.leave_unfinished();
                }
            });
        }
    }

    /// Code that is not followed has had the chance to write here.
    pub(super) fn expose(&mut self, place: &Place, why: &'static str) {
        match place.base {
            Base::Allocation(_) => self.change(place, |contents| contents.expose(why)),
            Base::Local(index) => {
                let value = match self.local_value(index) {
                    Value::Number(number) if number.is_true() => Value::Number(number.doubted(true)),
                    Value::Vector(first) => return self.expose(&first, why),
                    _ => Value::Unknown,
                };
                self.store_local(index, value);
            }
        }
    }
}

impl Base {
    fn is_allocation(self) -> bool {
        matches!(self, Self::Allocation(_))
    }
}
