//! Declaring, initialising and looking up names.

use super::outline::Global;
use super::types::{Layout, Type, type_of};
use super::{Base, Contents, Frame, Host, Input, Local, Meaning, Number, Place, Side, UNKNOWN, Value};
use crate::compile::parse::ast::*;
use crate::launch::Element;
use crate::launch::discover::HOST_PREFIX;
use crate::launch::discover::guess::{self, Role};
use crate::launch::text::parse_scalar;
use std::rc::Rc;

/// Arrays longer than this are not constructed element by element.
const MOST_CONSTRUCTED: u64 = 256;

impl Host<'_> {
    pub(super) fn bind(&mut self, name: &Name, meaning: Meaning) {
        self.locals.push(Local {
            name: name.clone(),
            meaning,
            ty: None,
            set_at: self.span,
            stamp: self.work,
        });
    }

    /// Declares a scalar, or a copy of a struct.
    pub(super) fn bind_value(&mut self, name: &Name, ty: Type, value: Value) {
        let ty = if matches!(ty, Type::Unknown) { type_of(&Meaning::Value(value.clone())) } else { ty };
        if ty.is_aggregate() {
            let place = self.variable(ty);
            self.store(&place, value);
            return self.bind(name, Meaning::Place(place));
        }
        let value = self.convert(value, &ty);
        self.bind(name, UNKNOWN);
        let index = self.locals.len() - 1;
        self.locals[index].ty = Some(ty);
        self.store_local(index as u32, value);
    }

    pub(super) fn local_type(&self, place: &Place) -> Option<Type> {
        let Base::Local(index) = place.base else { return None };
        self.locals.get(index as usize)?.ty.clone()
    }

    pub(super) fn local_value(&self, index: u32) -> Value {
        match self.locals.get(index as usize) {
            Some(Local { meaning: Meaning::Value(value), .. }) => value.clone(),
            _ => Value::Unknown,
        }
    }

    /// An unknown integer with a name like `rows` is assumed when it is first needed.
    pub(super) fn load_local(&mut self, index: u32) -> Value {
        let value = self.local_value(index);
        let (Value::Unknown, Some(Local { name, ty: Some(ty), .. })) =
            (&value, self.locals.get(index as usize))
        else {
            return value;
        };
        let is_integer = ty.element().is_some_and(|element| !element.is_float());
        if is_integer && !matches!(guess::role(name), Role::Unclear | Role::Selector) {
            self.store_local(index, Value::Input);
        }
        self.local_value(index)
    }

    pub(super) fn store_local(&mut self, index: u32, value: Value) {
        let Some(Local { name, ty: Some(ty), .. }) = self.locals.get(index as usize) else { return };
        let value = match value {
            Value::Input => self.assume(&name.clone(), &ty.clone()),
            value => value,
        };
        let local = &mut self.locals[index as usize];
        (local.meaning, local.set_at, local.stamp) = (Meaning::Value(value), self.span, self.work);
    }

    /// A value for an input: the reader's, or else a guess.
    pub(super) fn assume(&mut self, name: &str, ty: &Type) -> Value {
        let element = ty.element().unwrap_or(Element::I64);
        let given =
            self.given(&format!("{HOST_PREFIX}{name}"), element).or_else(|| self.given(name, element));
        let guessed =
            || Number::from_bits(guess::scalar(name, element, self.setting.size).0, element).doubted(true);
        self.note_input(name, given.unwrap_or_else(guessed))
    }

    fn given(&self, key: &str, element: Element) -> Option<Number> {
        Some(Number::from_bits(parse_scalar(self.setting.given.get(key)?, element).ok()?, element))
    }

    fn note_input(&mut self, name: &str, value: Number) -> Value {
        if !self.found.inputs.iter().any(|input| *input.name == *name) {
            self.found.inputs.push(Input { name: name.into(), value });
        }
        Value::Number(value)
    }

    /// What the reader has put in place of a variable's first value.
    fn replacement(&mut self, name: &str, ty: &Type) -> Option<Value> {
        let key = self.setting.given.keys().find(|key| key.strip_prefix(HOST_PREFIX) == Some(name))?;
        let value = self.given(key, ty.element()?)?;
        Some(self.note_input(name, value))
    }

    pub(super) fn declare(&mut self, declaration: &Declaration) {
        let (name, ty) = match declaration {
            Declaration::Variable(variable) => return self.declare_variable(variable),
            Declaration::Enum(list) => return self.declare_enumerators(list),
            Declaration::Record(record) => (&record.name.name, self.lay_out(record, "", &[])),
            Declaration::Alias(alias) => (&alias.name, self.resolve(&alias.ty)),
            _ => return,
        };
        self.bind(name, Meaning::Type(ty));
    }

    fn declare_enumerators(&mut self, list: &Enum) {
        self.bind(&list.name, Meaning::Type(Type::of(Element::I32)));
        let mut next = Some(0);
        for (name, value) in &list.enumerators {
            self.work += 1;
            next = value.as_ref().map_or(next, |value| self.number(value).map(Number::as_i64));
            self.bind(name, Meaning::Value(next.map_or(Value::Unknown, Value::integer)));
            next = next.map(|value| value.wrapping_add(1));
        }
    }

    fn declare_variable(&mut self, variable: &Variable) {
        let (name, mut ty) = (&variable.name, self.resolve(&variable.ty));
        let items = variable.initializer.as_ref().map(Initializer::items);
        let lone = match &variable.initializer {
            Some(Initializer::Value(value)) if !matches!(value.kind, ExprKind::List(_)) => Some(value),
            _ => None,
        };
        if let (Type::Array(_, len @ 0), Some(items)) = (&mut ty, items) {
            *len = items.len() as u64;
        }
        if let Some(lone) = lone.filter(|_| !matches!(ty, Type::Array(..))) {
            let meaning = self.evaluate(lone);
            if matches!((&variable.ty.kind, &meaning), (TypeKind::Reference { .. }, Meaning::Place(_))) {
                return self.bind(name, meaning);
            }
            let is_auto_size = matches!(variable.ty.kind, TypeKind::Auto) && guess::role(name) == Role::Size;
            let value = self.value_of(meaning);
            if is_auto_size && matches!(value, Value::Unknown) {
                ty = Type::of(Element::I64);
            }
            let ty = if matches!(ty, Type::Unknown) { type_of(&Meaning::Value(value.clone())) } else { ty };
            let value = self.replacement(name, &ty).unwrap_or(value);
            self.bind_value(name, ty, value);
        } else if ty.is_aggregate() {
            let place = self.variable(ty);
            self.initialise(&place, items);
            self.bind(name, Meaning::Place(place));
        } else {
            let is_braced = matches!(variable.initializer, Some(Initializer::Value(_)));
            let value =
                self.replacement(name, &ty).unwrap_or_else(|| self.scalar_from(&ty, items, is_braced));
            self.bind_value(name, ty, value);
        }
    }

    fn scalar_from(&mut self, ty: &Type, items: Option<&[Expr]>, is_braced: bool) -> Value {
        match (ty, items) {
            (Type::Vector(..), Some(items @ [_, ..])) if is_braced => {
                let vector = self.construct(ty, vec![Meaning::Value(Value::integer(items.len() as i64))]);
                if let Some(first) = vector.target() {
                    self.initialise_elements(first, items);
                }
                vector
            }
            (Type::Vector(..) | Type::Distribution(_), _) | (_, Some(_)) => {
                let arguments = self.arguments(items.unwrap_or_default());
                self.construct(ty, arguments)
            }
            _ => Value::Unknown,
        }
    }

    /// From a list in brackets, or with `None` as a declaration without an initialiser does.
    pub(super) fn initialise(&mut self, place: &Place, items: Option<&[Expr]>) {
        self.nested((), |host| match (&place.ty, items) {
            (Type::Array(element, len), _) => {
                let first = place.at(0, Type::clone(element));
                if items.is_some() {
                    host.fill(place, &[0], place.ty.room());
                }
                let items = items.unwrap_or_default();
                host.initialise_elements(&first, items);
                for index in
                    (items.len() as u64..*len).filter(|_| element.is_aggregate() && *len <= MOST_CONSTRUCTED)
                {
                    host.initialise(&first.at((index * element.room()) as i64, first.ty.clone()), None);
                }
            }
            (Type::Struct(layout), _) if host.has_constructor(layout) => {
                let arguments = host.arguments(items.unwrap_or_default());
                host.run_constructor(place, layout, arguments);
            }
            (Type::Struct(layout), _) => {
                if items.is_some() {
                    host.fill(place, &[0], place.ty.room());
                }
                host.initialise_defaults(place, layout);
                for (field, item) in layout.fields.iter().zip(items.unwrap_or_default()) {
                    host.initialise_from(&place.at(field.offset as i64, field.ty.clone()), item);
                }
            }
            (ty, _) => {
                let value = host.scalar_from(ty, items, false);
                if items.is_some() || !matches!(value, Value::Unknown) || host.is_unset_field(place) {
                    host.store(place, value);
                }
            }
        });
    }

    /// The gaps between the fields of a struct read as zero, unless they are marked as unknown.
    fn is_unset_field(&mut self, place: &Place) -> bool {
        self.allocation(place).is_some_and(|whole| whole.is_single)
            && matches!(self.load(place), Value::Unknown)
    }

    pub(super) fn initialise_defaults(&mut self, place: &Place, layout: &Layout) {
        for field in &layout.fields {
            let items = field.variable.initializer.as_ref().map(Initializer::items);
            self.initialise(&place.at(field.offset as i64, field.ty.clone()), items);
        }
    }

    fn initialise_elements(&mut self, first: &Place, items: &[Expr]) {
        // The braces of inner arrays may be left out.
        if let (Type::Array(inner, _), Some(item)) = (&first.ty, items.first())
            && !matches!(item.kind, ExprKind::List(_))
        {
            return self.initialise_elements(&first.at(0, Type::clone(inner)), items);
        }
        for (index, item) in (0u64..).zip(items) {
            self.initialise_from(
                &first.at(index.wrapping_mul(first.ty.room()) as i64, first.ty.clone()),
                item,
            );
        }
    }

    pub(super) fn initialise_from(&mut self, place: &Place, item: &Expr) {
        match &item.kind {
            ExprKind::List(items) if matches!(place.ty, Type::Vector(..)) => {
                let vector = self.scalar_from(&place.ty, Some(items), true);
                self.store(place, vector);
            }
            ExprKind::List(items) => self.initialise(place, Some(items)),
            _ => {
                let value = self.value(item);
                self.store(place, value);
            }
        }
    }

    pub(super) fn look_up(&mut self, path: &Path) -> Meaning {
        let name = &path.last.name;
        let local = match path.qualifiers.last() {
            None if !path.global => self.local(name).or_else(|| self.own_member(name)),
            Some(owner) => match self.local(&owner.name).unwrap_or_else(|| self.global(owner)) {
                Meaning::Type(Type::Struct(layout)) => self.static_member(&layout, name),
                _ => None,
            },
            None => None,
        };
        local.unwrap_or_else(|| self.global(&path.last))
    }

    fn local(&mut self, name: &Name) -> Option<Meaning> {
        let own = self.frame.first_local..self.locals.len() as u32;
        let mut visible = own.rev().chain(self.frame.captured.clone().rev());
        let index =
            visible.find(|&index| self.locals.get(index as usize).is_some_and(|local| local.name == *name));
        self.work += (self.locals.len() as u64 - u64::from(index.unwrap_or(self.frame.first_local))) / 32;
        let local = &self.locals[index? as usize];
        let base = Base::Local(index?);
        Some(
            local
                .ty
                .clone()
                .map_or_else(|| local.meaning.clone(), |ty| Meaning::Place(Place { base, offset: 0, ty })),
        )
    }

    fn own_member(&mut self, name: &Name) -> Option<Meaning> {
        let class = self.frame.class.clone()?;
        match (class.field(name), &self.frame.this) {
            (Some((offset, ty)), Some(this)) => Some(Meaning::Place(this.at(offset as i64, ty.clone()))),
            _ => self.static_member(&class, name),
        }
    }

    /// Worked out afresh each time, as it is nearly always a constant or a type.
    fn static_member(&mut self, class: &Rc<Layout>, name: &Name) -> Option<Meaning> {
        let member = class.members().iter().find(|member| match member {
            Declaration::Variable(variable) => variable.specifiers.is_static && variable.name == *name,
            Declaration::Alias(alias) => alias.name == *name,
            Declaration::Enum(list) => list.enumerators.iter().any(|(own, _)| own == name),
            _ => false,
        })?;
        self.in_frame(Frame { class: Some(class.clone()), ..Frame::default() }, |host| {
            host.bind_template(class.record.template.as_deref().unwrap_or_default(), &class.arguments);
            host.declare(member);
            host.local(name).map(|meaning| host.lasting(meaning))
        })
    }

    /// Moves a local, which is about to end, into an allocation.
    fn lasting(&mut self, meaning: Meaning) -> Meaning {
        let Meaning::Place(Place { base: Base::Local(index), ty, .. }) = meaning else { return meaning };
        let (place, value) = (self.variable(ty), self.local_value(index));
        if !matches!(value, Value::Unknown) {
            self.store(&place, value);
        }
        Meaning::Place(place)
    }

    fn global(&mut self, segment: &Segment) -> Meaning {
        let name = &segment.name;
        if let Some(known) = self.globals.get(name).filter(|_| segment.arguments.is_none()) {
            return known.clone();
        }
        let arguments: Vec<_> =
            segment.arguments.iter().flatten().map(|argument| self.template_argument(argument)).collect();
        let is_own = self.outline.own.contains(name);
        if let Some(ty) = self.known_type(name, &arguments).filter(|_| !is_own) {
            return Meaning::Type(ty);
        }
        // A global belongs to no branch and no loop, wherever it is first used.
        let outer = (std::mem::take(&mut self.in_doubt), self.budget.take());
        let meaning = match self.outline.globals.get(name) {
            None => {
                super::library::constant(name).map_or(UNKNOWN, |number| Meaning::Value(Value::Number(number)))
            }
            Some(Global::Functions(_)) => Meaning::Value(Value::Function(Rc::new((name.clone(), arguments)))),
            Some(Global::Variable(variable)) => self.global_variable(variable, &arguments),
            Some(Global::Enumerator(list)) => self.in_frame(Frame::default(), |host| {
                host.declare_enumerators(list);
                host.local(name).unwrap_or(UNKNOWN)
            }),
            Some(global) => Meaning::Type(self.global_type(global, &arguments)),
        };
        (self.in_doubt, self.budget) = outer;
        if segment.arguments.is_none() && self.laying_out.is_empty() | matches!(meaning, Meaning::Place(_)) {
            self.globals.insert(name.clone(), meaning.clone());
        }
        meaning
    }

    fn global_variable(&mut self, variable: &Variable, arguments: &[Meaning]) -> Meaning {
        let meaning = self.in_frame(Frame::default(), |host| {
            host.move_to(variable.span);
            host.bind_template(&variable.template, arguments);
            host.declare_variable(variable);
            let meaning = host.local(&variable.name).unwrap_or(UNKNOWN);
            host.lasting(meaning)
        });
        if let Meaning::Place(place) = &meaning
            && let Some(allocation) = self.allocation(place)
        {
            let specifiers = &variable.specifiers;
            if specifiers.is_constant || specifiers.is_device {
                (allocation.side, allocation.symbol, allocation.stamp) =
                    (Side::Both, Some(variable.name.clone()), 0);
                allocation.is_single = false;
            }
            if allocation.contents.is_unwritten()
                && !specifiers.is_extern
                && matches!(place.ty, Type::Array(..))
            {
                allocation.contents = Contents::repeating(&[0]);
            }
        }
        meaning
    }
}
