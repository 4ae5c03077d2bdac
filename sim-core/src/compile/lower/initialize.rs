//! Giving a new variable its first value: lists, constructors and copies.

use super::layout::Field;
use super::overload::{Call, Callee};
use super::resolve::{Meaning, callees};
use super::scope::ScopeId;
use super::types::{Number, RecordId, Shape, Type};
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::parse::ast::*;
use std::rc::Rc;

/// A lowered initialiser.
#[derive(Clone, Copy)]
pub enum Start {
    Nothing,
    /// `= value`, or a list in braces.
    Value(Operand),
    /// `(a, b)`: an index into [`Lowering::lists`].
    Arguments(u32),
}

impl Lowering<'_> {
    pub fn start(&mut self, initializer: Option<&Initializer>) -> Lowered<Start> {
        Ok(match initializer {
            None => Start::Nothing,
            Some(Initializer::Value(value)) => Start::Value(self.expression(value)?),
            Some(Initializer::Arguments(arguments)) => {
                let arguments = self.expressions(arguments)?;
                Start::Arguments(self.keep_list(&arguments))
            }
        })
    }

    pub fn keep_list(&mut self, items: &[Operand]) -> u32 {
        self.lists.push(items.into());
        self.lists.len() as u32 - 1
    }

    pub fn list(&self, index: u32) -> Rc<[Operand]> {
        self.lists[index as usize].clone()
    }

    pub fn sole_value(&self, start: Start) -> Option<Operand> {
        match start {
            Start::Value(Operand { form: Form::List(index), .. }) | Start::Arguments(index) => {
                match (&*self.list(index), start) {
                    ([only], Start::Arguments(_)) => Some(*only),
                    (_, Start::Value(list)) => Some(list),
                    _ => None,
                }
            }
            Start::Value(value) => Some(value),
            Start::Nothing => None,
        }
    }

    /// The length of an array declared with `[]`, or 0.
    pub fn implied_length(&mut self, element: Type, start: Start) -> Lowered<u32> {
        Ok(match self.sole_value(start).map(|value| value.form) {
            Some(Form::String(index)) => self.strings[index as usize].len() as u32 + 1,
            Some(Form::List(index)) => {
                let items = self.list(index);
                match items.first() {
                    Some(&first) if self.elides_braces(element, first)? => {
                        let scalar_bytes = self.first_element(element).bytes();
                        (items.len() as u32).div_ceil((self.size(element)?.0 / scalar_bytes).max(1))
                    }
                    _ => items.len() as u32,
                }
            }
            _ => 0,
        })
    }

    /// A new value of a type, as `T(a, b)` makes.
    pub fn make(&mut self, ty: Type, start: Start) -> Lowered<Operand> {
        let temporary = self.temporary(ty)?;
        self.initialize(temporary, start)?;
        Ok(temporary)
    }

    pub fn initialize(&mut self, target: Operand, start: Start) -> Lowered<()> {
        let ty = self.types.requalified(target.ty, false, target.ty.is_volatile);
        let target = Operand { ty, span: self.builder.span, ..target };
        self.nested(self.scope, |lowering| match (ty.shape, start) {
            (_, Start::Nothing) => lowering.default_initialize(target),
            (Shape::Record(id), _) => lowering.initialize_record(target, id, start),
            (Shape::Array(..), _) => lowering.initialize_array(target, start),
            _ => lowering.initialize_scalar(target, start),
        })
    }

    fn initialize_scalar(&mut self, target: Operand, start: Start) -> Lowered<()> {
        let value = match start {
            Start::Arguments(index) if self.list(index).len() != 1 => {
                self.operand(Type::VOID, Form::List(index))
            }
            _ => self.sole_value(start).unwrap_or(self.void()),
        };
        let value = if target.ty.is_reference() {
            let referent = self.bind_reference(value, target.ty)?;
            self.place(referent)?.address
        } else {
            self.convert(value, target.ty, matches!(start, Start::Arguments(_)))?
        };
        self.store(target, value)
    }

    fn initialize_array(&mut self, target: Operand, start: Start) -> Lowered<()> {
        let items = match start {
            Start::Value(Operand { form: Form::List(index), .. }) | Start::Arguments(index) => {
                self.list(index)
            }
            Start::Value(Operand { form: Form::String(index), .. }) => {
                let text = self.strings[index as usize].clone();
                text.bytes().map(|byte| self.integer(Number::Char.into(), byte.into())).collect()
            }
            _ => return self.fail("an array takes its values from a list in braces"),
        };
        self.fill_whole(target, &items)
    }

    fn initialize_record(&mut self, target: Operand, id: RecordId, start: Start) -> Lowered<()> {
        let (arguments, is_explicit, is_list) = match start {
            Start::Value(Operand { form: Form::List(index), .. }) => (self.list(index), true, true),
            Start::Arguments(index) => (self.list(index), true, false),
            _ => (self.sole_value(start).into_iter().collect(), false, false),
        };
        let has_constructor = self.layout(id)?.has_constructor;
        let source = match arguments[..] {
            [only] if only.ty.record().is_some_and(|from| self.lineage(from).contains(&id)) => {
                Some(self.as_base(only, id)?)
            }
            _ => None,
        };
        if matches!(source, Some(Operand { form: Form::Place(place), .. }) if place.is_temporary) {
            return self.copy(target, source.unwrap_or(target));
        }
        if arguments.is_empty() && has_constructor {
            self.zero(target, 0)?;
        }
        let constructors = if has_constructor { self.constructors(id, is_explicit)? } else { Vec::new() };
        let call = Call {
            object: Some(target),
            user_conversions: is_explicit && source.is_none(),
            ..Call::new(&arguments)
        };
        let failure = match self.choose(&constructors, &call) {
            Ok(choice) => return self.invoke(choice, &constructors, &call).map(drop),
            Err(failure) => failure,
        };
        match (source, &arguments[..]) {
            (Some(source), _) => self.copy(target, source),
            (_, &[only]) if let Some(converted) = self.apply_conversion(only, target.ty, is_explicit)? => {
                self.copy(target, converted)
            }
            _ if !has_constructor && (is_list || arguments.is_empty()) => self.fill_whole(target, &arguments),
            (_, &[only]) => Err(self.type_error("cannot convert {} to {}", &[only.ty, target.ty])),
            _ if has_constructor => Err(self.no_match(&self.types.name(target.ty), &call, failure)),
            _ => Err(self.type_error("{} has no constructor: list its values in braces", &[target.ty])),
        }
    }

    pub fn constructors(&mut self, id: RecordId, with_explicit: bool) -> Lowered<Vec<Callee>> {
        let members = self.members(id)?;
        let mut constructors = callees(self.lookup_inside(members, CONSTRUCTOR));
        constructors.retain(|callee| {
            callee.home == members && (with_explicit || !callee.function.specifiers.is_explicit)
        });
        Ok(constructors)
    }

    fn fill_whole(&mut self, target: Operand, mut items: &[Operand]) -> Lowered<()> {
        self.fill(target, &mut items)?;
        let Some(extra) = items.first() else { return Ok(()) };
        self.point_at(extra.span);
        Err(self.type_error("this list has too many values for a {}", &[target.ty]))
    }

    /// Whether `item` is only the first scalar of a `ty`, whose own braces are left out.
    fn elides_braces(&mut self, ty: Type, item: Operand) -> Lowered<bool> {
        Ok(match (ty.shape, item.form) {
            (_, Form::List(_)) => false,
            (Shape::Array(element, _), Form::String(_)) => self.types[element].number().is_none(),
            (Shape::Array(..), _) => true,
            (Shape::Record(id), _) => {
                !self.layout(id)?.has_constructor && self.conversion_cost(item, ty, true).is_none()
            }
            _ => false,
        })
    }

    /// Takes as many items as the array or struct has room for, and clears the rest of it.
    fn fill(&mut self, target: Operand, items: &mut &[Operand]) -> Lowered<()> {
        if let Shape::Array(element, length) = target.ty.shape {
            let element = self.types[element];
            let (stride, is_trivial) = (self.size(element)?.0, self.is_trivial(element)?);
            for index in 0..length {
                if items.is_empty() && is_trivial {
                    return self.zero(target, index * stride);
                }
                let part = self.part(target, element, index * stride)?;
                self.fill_part(part, items)?;
            }
        } else if let Some(id) = target.ty.record() {
            let (layout, members) = (self.layout(id)?, self.members(id)?);
            if layout.is_union {
                self.zero(target, 0)?;
            }
            for field in layout.fields.iter().take(if layout.is_union { 1 } else { usize::MAX }) {
                let part = self.part(target, field.ty, field.offset)?;
                match default_of(field).filter(|_| items.is_empty()) {
                    Some(default) => self.initialize_with_default(target, members, part, default)?,
                    None => self.fill_part(part, items)?,
                }
            }
        }
        Ok(())
    }

    fn fill_part(&mut self, part: Operand, items: &mut &[Operand]) -> Lowered<()> {
        match items.first() {
            Some(&item) if self.elides_braces(part.ty, item)? => {
                self.nested(self.scope, |lowering| lowering.fill(part, items))
            }
            Some(&item) => {
                *items = &items[1..];
                self.initialize(part, Start::Value(item))
            }
            None => {
                let empty = Form::List(self.keep_list(&[]));
                self.initialize(part, Start::Value(self.operand(Type::VOID, empty)))
            }
        }
    }

    fn is_trivial(&mut self, ty: Type) -> Lowered<bool> {
        self.innermost(ty).record().map_or(Ok(true), |id| Ok(self.layout(id)?.is_trivial))
    }

    fn default_initialize(&mut self, target: Operand) -> Lowered<()> {
        match target.ty.shape {
            _ if self.is_trivial(target.ty)? => Ok(()),
            Shape::Array(element, length) => {
                let stride = self.size(self.types[element])?.0;
                (0..length).try_for_each(|index| {
                    let part = self.part(target, self.types[element], index * stride)?;
                    self.initialize(part, Start::Nothing)
                })
            }
            Shape::Record(id) if self.layout(id)?.has_constructor => {
                let (constructors, call) =
                    (self.constructors(id, true)?, Call { object: Some(target), ..Call::new(&[]) });
                self.call(&self.types.name(target.ty), &constructors, &call).map(drop)
            }
            _ => self.initialize_fields(target, &[]),
        }
    }

    fn initialize_with_default(
        &mut self,
        object: Operand,
        members: ScopeId,
        part: Operand,
        default: &Initializer,
    ) -> Lowered<()> {
        let scope = self.new_scope(members);
        self.bind_this(scope, object)?;
        let start = self.nested(scope, |lowering| lowering.start(Some(default)))?;
        self.initialize(part, start)
    }

    /// What a constructor does before its body.
    pub fn initialize_fields(&mut self, object: Operand, written: &[(Path, Initializer)]) -> Lowered<()> {
        let Some(id) = object.ty.record() else { return Ok(()) };
        let (layout, members) = (self.layout(id)?, self.members(id)?);
        // Bases, the struct itself when delegating, and members of anonymous unions come first.
        let mut started = Vec::new();
        for (path, initializer) in written {
            if layout.fields.iter().any(|field| field.name == path.last.name) {
                continue;
            }
            let part = match self.field(object, &path.last.name)? {
                Some(part) => part,
                None => match self.resolve(path)? {
                    Meaning::Type(Type { shape: Shape::Record(base), .. }) => self.as_base(object, base)?,
                    _ => {
                        return self
                            .fail(&format!("`{}` is not a field or a base of this struct", path.last.name));
                    }
                },
            };
            let start = self.start(Some(initializer))?;
            self.initialize(part, start)?;
            started.push(part.ty.shape);
        }
        for field in layout.fields.iter().filter(|_| !started.contains(&object.ty.shape)) {
            let part = self.part(object, field.ty, field.offset)?;
            let given = written
                .iter()
                .find(|(path, _)| path.last.name == field.name)
                .map(|(_, initializer)| initializer);
            match (given, default_of(field)) {
                (None, _) if field.name.is_empty() && started.contains(&field.ty.shape) => {}
                (None, _) if layout.is_union && !written.is_empty() => {}
                (None, Some(default)) => self.initialize_with_default(object, members, part, default)?,
                _ => {
                    let start = self.start(given)?;
                    self.initialize(part, start)?;
                }
            }
        }
        Ok(())
    }
}

fn default_of(field: &Field) -> Option<&Initializer> {
    field.declaration.as_ref()?.initializer.as_ref()
}
