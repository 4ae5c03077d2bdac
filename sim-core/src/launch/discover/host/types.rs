//! The types of host code, and the layout of its structs.

use super::outline::Global;
use super::{Frame, Host, Meaning, Side, UNKNOWN, Value};
use crate::compile::parse::ast::*;
use crate::launch::Element;
use std::rc::Rc;

#[derive(Clone)]
pub enum Type {
    /// Also `auto`.
    Unknown,
    Primitive(Primitive),
    /// `F16` or `Bf16`.
    Half(Element),
    Pointer(Rc<Type>),
    Array(Rc<Type>, u64),
    Struct(Rc<Layout>),
    Vector(Rc<Type>, Side),
    Distribution(Element),
}

#[derive(Clone)]
pub struct Layout {
    /// As the kernel's template can be given it: with its namespaces, or by its `typedef`.
    name: String,
    pub record: Rc<Record>,
    pub arguments: Vec<Meaning>,
    pub fields: Vec<Member>,
    /// `None` where the size of a field is unknown.
    size: Option<u64>,
    /// Room for the fields, whether or not their offsets are the real ones.
    room: u64,
    alignment: u64,
}

#[derive(Clone)]
pub struct Member {
    pub variable: Rc<Variable>,
    pub offset: u64,
    pub ty: Type,
}

/// Of each [`Primitive`], in order.
const PRIMITIVES: [(&str, Element); 15] = [
    ("void", Element::U8),
    ("bool", Element::U8),
    ("char", Element::I8),
    ("signed char", Element::I8),
    ("unsigned char", Element::U8),
    ("short", Element::I16),
    ("unsigned short", Element::U16),
    ("int", Element::I32),
    ("unsigned", Element::U32),
    ("long", Element::I64),
    ("unsigned long", Element::U64),
    ("long long", Element::I64),
    ("unsigned long long", Element::U64),
    ("float", Element::F32),
    ("double", Element::F64),
];

impl Type {
    pub const VOID: Self = Self::Primitive(Primitive::Void);

    pub fn of(element: Element) -> Self {
        Self::Primitive(match element {
            Element::F16 | Element::Bf16 => return Self::Half(element),
            Element::I8 => Primitive::Char,
            Element::U8 => Primitive::UnsignedChar,
            Element::I16 => Primitive::Short,
            Element::U16 => Primitive::UnsignedShort,
            Element::I32 => Primitive::Int,
            Element::U32 => Primitive::Unsigned,
            Element::I64 => Primitive::Long,
            Element::U64 => Primitive::UnsignedLong,
            Element::F32 => Primitive::Float,
            Element::F64 => Primitive::Double,
        })
    }

    pub fn element(&self) -> Option<Element> {
        match *self {
            Self::Primitive(primitive) => Some(PRIMITIVES[primitive as usize].1),
            Self::Half(element) => Some(element),
            _ => None,
        }
    }

    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Unknown | Self::Vector(..) | Self::Distribution(_) => None,
            Self::Primitive(_) | Self::Half(_) => Some(self.element()?.bytes().into()),
            Self::Pointer(_) => Some(8),
            Self::Array(element, len) => element.size()?.checked_mul(*len),
            Self::Struct(layout) => layout.size,
        }
    }

    /// The size, or else a stand-in that keeps neighbours apart.
    pub fn room(&self) -> u64 {
        match self {
            Self::Array(element, len) => element.room().saturating_mul(*len),
            Self::Struct(layout) => layout.room,
            _ => self.size().unwrap_or(8),
        }
    }

    fn alignment(&self) -> u64 {
        match self {
            Self::Array(element, _) => element.alignment(),
            Self::Struct(layout) => layout.alignment,
            _ => self.room(),
        }
    }

    /// Of its first scalar; `U64` for a pointer.
    pub fn first_element(&self) -> Element {
        match self {
            Self::Array(element, _) => element.first_element(),
            Self::Struct(layout) => {
                layout.fields.first().map_or(Element::U8, |field| field.ty.first_element())
            }
            _ => self.element().unwrap_or(Element::U64),
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// As a template argument.
    pub fn spelling(&self) -> Option<String> {
        Some(match self {
            Self::Primitive(primitive) => PRIMITIVES[*primitive as usize].0.into(),
            Self::Half(Element::F16) => "__half".into(),
            Self::Half(_) => "__nv_bfloat16".into(),
            Self::Pointer(target) => format!("{}*", target.spelling()?),
            Self::Struct(layout) if layout.arguments.is_empty() => layout.name.clone(),
            Self::Struct(layout) => {
                let arguments: Option<Vec<_>> = layout.arguments.iter().map(Meaning::spelling).collect();
                format!("{}<{}>", layout.name, arguments?.join(", "))
            }
            _ => return None,
        })
    }
}

impl Meaning {
    pub fn spelling(&self) -> Option<String> {
        match self {
            Self::Type(ty) => ty.spelling(),
            Self::Value(Value::Number(number)) => Some(number.as_i64().to_string()),
            Self::Value(Value::Function(function)) if function.1.is_empty() => Some(function.0.to_string()),
            _ => None,
        }
    }

    pub fn into_type(self) -> Type {
        if let Self::Type(ty) = self { ty } else { Type::Unknown }
    }
}

impl Layout {
    /// Looks inside anonymous unions too.
    pub fn field(&self, name: &str) -> Option<(u64, &Type)> {
        self.fields.iter().find_map(|field| match &field.ty {
            ty if *field.variable.name == *name => Some((field.offset, ty)),
            Type::Struct(inner) if field.variable.name.is_empty() => {
                inner.field(name).map(|(offset, ty)| (field.offset + offset, ty))
            }
            _ => None,
        })
    }

    pub fn members(&self) -> &[Declaration] {
        self.record.members.as_deref().unwrap_or_default()
    }
}

impl Host<'_> {
    /// A reference resolves to what it refers to.
    pub(super) fn resolve(&mut self, name: &TypeName) -> Type {
        self.nested(Type::Unknown, |host| match &name.kind {
            TypeKind::Primitive(primitive) => Type::Primitive(*primitive),
            TypeKind::Named(path) => host.look_up(path).into_type(),
            TypeKind::Auto | TypeKind::Function(_) => Type::Unknown,
            TypeKind::Decltype(expression) => {
                let meaning = host.evaluate(expression);
                type_of(&meaning)
            }
            TypeKind::Pointer(target) => Type::Pointer(host.pointee(target).into()),
            TypeKind::Reference { to, .. } => host.resolve(to),
            TypeKind::Array(element, len) => {
                let len = len.as_ref().and_then(|len| host.number(len));
                Type::Array(host.resolve(element).into(), len.map_or(0, |len| len.as_i64().max(0) as u64))
            }
        })
    }

    /// A struct that points at its own kind would otherwise be laid out for ever.
    fn pointee(&mut self, name: &TypeName) -> Type {
        let is_being_laid_out = |path: &Path| self.laying_out.contains(&path.last.name);
        match &name.kind {
            TypeKind::Named(path) if is_being_laid_out(path) => Type::Unknown,
            _ => self.resolve(name),
        }
    }

    pub(super) fn template_argument(&mut self, argument: &TypeOrValue) -> Meaning {
        match self.type_or_value(argument) {
            Meaning::Type(ty) => Meaning::Type(ty),
            other => Meaning::Value(self.settled(other)),
        }
    }

    pub(super) fn type_or_value(&mut self, either: &TypeOrValue) -> Meaning {
        match either {
            TypeOrValue::Value(expression) => self.evaluate(expression),
            TypeOrValue::Type(name) => match name.as_path() {
                Some(path) => self.look_up(path),
                None => Meaning::Type(self.resolve(name)),
            },
        }
    }

    /// Names the parameters in the current frame, and gives every argument, defaults included.
    pub(super) fn bind_template(
        &mut self,
        parameters: &[TemplateParameter],
        given: &[Meaning],
    ) -> Vec<Meaning> {
        let mut arguments = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let argument = match (given.get(index), &parameter.default) {
                (Some(Meaning::Value(Value::Unknown)) | None, Some(default)) => {
                    self.template_argument(default)
                }
                (given, _) => given.cloned().unwrap_or(UNKNOWN),
            };
            self.bind(&parameter.name, argument.clone());
            arguments.push(argument);
        }
        arguments
    }

    pub(super) fn lay_out(&mut self, record: &Rc<Record>, namespaces: &str, arguments: &[Meaning]) -> Type {
        if self.laying_out.contains(&record.name.name) {
            return Type::Unknown;
        }
        self.laying_out.push(record.name.name.clone());
        let layout = self.in_frame(Frame::default(), |host| host.fields(record, namespaces, arguments));
        self.laying_out.pop();
        Type::Struct(layout.into())
    }

    fn fields(&mut self, record: &Rc<Record>, namespaces: &str, arguments: &[Meaning]) -> Layout {
        let arguments = self.bind_template(record.template.as_deref().unwrap_or_default(), arguments);
        let alignment =
            record.alignment.as_ref().and_then(|alignment| match self.template_argument(alignment) {
                Meaning::Type(ty) => Some(ty.alignment()),
                other => Some(self.settled(other).number()?.as_i64().clamp(1, 4096) as u64),
            });
        let (mut fields, mut room, mut alignment, mut is_exact) =
            (Vec::new(), 0, alignment.unwrap_or(1), true);
        let mut add = |variable: &Rc<Variable>, ty: Type| {
            let offset = if record.is_union { 0 } else { u64::next_multiple_of(room, ty.alignment()) };
            room = room.max(offset.saturating_add(ty.room())).min(1 << 48);
            alignment = alignment.max(ty.alignment());
            is_exact &= ty.size().is_some();
            fields.push(Member { variable: variable.clone(), offset, ty });
        };
        for base in &record.bases {
            if let Type::Struct(base) = self.resolve(base) {
                self.work += base.fields.len() as u64;
                base.fields.iter().for_each(|field| add(&field.variable, field.ty.clone()));
            }
        }
        for member in record.members.iter().flatten() {
            match member {
                Declaration::Variable(field) if !field.specifiers.is_static => {
                    add(field, self.resolve(&field.ty))
                }
                Declaration::Function(_) => {}
                other => self.declare(other),
            }
        }
        let room = room.max(1).next_multiple_of(alignment);
        let name = format!("{namespaces}{}", record.name.name);
        Layout {
            name,
            record: record.clone(),
            arguments,
            fields,
            size: is_exact.then_some(room),
            room,
            alignment,
        }
    }

    /// Types of the standard library, Thrust and CUDA that are not followed into their headers.
    pub(super) fn known_type(&mut self, name: &str, arguments: &[Meaning]) -> Option<Type> {
        let first = || arguments.first().cloned().map(Meaning::into_type);
        let element = match name {
            "half" | "__half" => Element::F16,
            "nv_bfloat16" | "__nv_bfloat16" => Element::Bf16,
            "cudaError_t" => Element::I32,
            // Another allocator is there to give memory that the device can reach.
            "vector" | "host_vector" if arguments.len() > 1 => {
                return Some(Type::Vector(first()?.into(), Side::Both));
            }
            "vector" | "host_vector" => return Some(Type::Vector(first()?.into(), Side::Host)),
            "device_vector" => return Some(Type::Vector(first()?.into(), Side::Device)),
            "universal_vector" => return Some(Type::Vector(first()?.into(), Side::Both)),
            "array" => {
                let len = self.settled(arguments.get(1)?.clone()).number()?;
                return Some(Type::Array(first()?.into(), len.as_i64().max(0) as u64));
            }
            "unique_ptr" | "shared_ptr" | "device_ptr" => {
                return Some(Type::Pointer(match first()? {
                    Type::Array(element, _) => element,
                    other => other.into(),
                }));
            }
            "uniform_real_distribution" => return Some(Type::Distribution(Element::F64)),
            "uniform_int_distribution" => return Some(Type::Distribution(Element::I64)),
            _ => return None,
        };
        Some(Type::of(element))
    }

    pub(super) fn global_type(&mut self, global: &Global, arguments: &[Meaning]) -> Type {
        match global {
            Global::Record(record, namespaces) => self.lay_out(record, namespaces, arguments),
            Global::Alias(alias) => self.in_frame(Frame::default(), |host| {
                host.bind_template(&alias.template, arguments);
                match host.resolve(&alias.ty) {
                    Type::Struct(unnamed) if unnamed.name.ends_with(')') => {
                        let name = unnamed.name.replace(&*unnamed.record.name.name, &alias.name);
                        Type::Struct(Layout { name, ..Layout::clone(&unnamed) }.into())
                    }
                    ty => ty,
                }
            }),
            _ => Type::Primitive(Primitive::Int),
        }
    }
}

pub fn type_of(meaning: &Meaning) -> Type {
    match meaning {
        Meaning::Type(ty) | Meaning::Place(super::Place { ty, .. }) => ty.clone(),
        Meaning::Value(Value::Number(number)) => Type::of(number.element),
        Meaning::Value(Value::Input) => Type::Primitive(Primitive::Long),
        Meaning::Value(Value::Pointer(target)) => Type::Pointer(target.ty.clone().into()),
        Meaning::Value(Value::Struct(place)) => place.ty.clone(),
        Meaning::Value(_) => Type::Unknown,
    }
}
