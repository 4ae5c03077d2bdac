//! C++ types.

use super::record::RecordType;
use super::scope::ScopeId;
use crate::compile::ir;
use crate::compile::parse::ast::{Name, Primitive};
use crate::isa::Float;
use crate::launch::Element;
use rustc_hash::FxHashMap;

/// In the order of the usual arithmetic conversions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    PackedHalf,
    PackedBfloat16,
    Half,
    Bfloat16,
    Float,
    Double,
}

impl Number {
    const TABLE: [(&'static str, Element); 18] = [
        ("bool", Element::U8),
        ("char", Element::I8),
        ("signed char", Element::I8),
        ("unsigned char", Element::U8),
        ("short", Element::I16),
        ("unsigned short", Element::U16),
        ("int", Element::I32),
        ("unsigned int", Element::U32),
        ("long", Element::I64),
        ("unsigned long", Element::U64),
        ("long long", Element::I64),
        ("unsigned long long", Element::U64),
        ("__packed_half", Element::U32),
        ("__packed_bfloat16", Element::U32),
        ("__half", Element::F16),
        ("__nv_bfloat16", Element::Bf16),
        ("float", Element::F32),
        ("double", Element::F64),
    ];

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].0
    }

    pub fn element(self) -> Element {
        Self::TABLE[self as usize].1
    }

    pub fn bytes(self) -> u32 {
        self.element().bytes()
    }

    pub fn is_integer(self) -> bool {
        self <= Self::UnsignedLongLong
    }

    pub fn is_signed(self) -> bool {
        self.is_integer() && self.element().is_signed()
    }

    pub fn is_packed(self) -> bool {
        matches!(self, Self::PackedHalf | Self::PackedBfloat16)
    }

    pub fn format(self) -> Option<Float> {
        match self {
            Self::Half | Self::PackedHalf => Some(Float::F16x2),
            Self::Bfloat16 | Self::PackedBfloat16 => Some(Float::Bf16x2),
            Self::Float => Some(Float::F32),
            Self::Double => Some(Float::F64),
            _ => None,
        }
    }

    pub fn width(self) -> ir::Type {
        if self == Self::Bool { ir::Type::Bool } else { ir::Type::of_bytes(self.bytes() as u8) }
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The type in which arithmetic on the two is done.
    pub fn common(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::UnsignedLong, Self::LongLong) => Self::UnsignedLongLong,
            (Self::Half, Self::Bfloat16) => Self::Float,
            (_, wider) => wider.promoted(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Null,
    Number(Number),
    /// An index into [`Types::enums`], and the type beneath.
    Enum(u32, Number),
    Pointer(TypeId),
    /// To what, and whether it is `&&`.
    Reference(TypeId, bool),
    /// A length of 0 is unknown. The elements carry any qualifiers.
    Array(TypeId, u32),
    Record(RecordId),
    /// A function, or a pointer to one.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub shape: Shape,
    pub is_const: bool,
    pub is_volatile: bool,
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        Self { shape, is_const: false, is_volatile: false }
    }
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Shape::Number(number).into()
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Self::from(match primitive {
            Primitive::Void => return Self::VOID,
            Primitive::Bool => Number::Bool,
            Primitive::Char => Number::Char,
            Primitive::SignedChar => Number::SignedChar,
            Primitive::UnsignedChar => Number::UnsignedChar,
            Primitive::Short => Number::Short,
            Primitive::UnsignedShort => Number::UnsignedShort,
            Primitive::Int => Number::Int,
            Primitive::Unsigned => Number::Unsigned,
            Primitive::Long => Number::Long,
            Primitive::UnsignedLong => Number::UnsignedLong,
            Primitive::LongLong => Number::LongLong,
            Primitive::UnsignedLongLong => Number::UnsignedLongLong,
            Primitive::Float => Number::Float,
            Primitive::Double => Number::Double,
        })
    }
}

impl Type {
    pub const VOID: Self = Self { shape: Shape::Void, is_const: false, is_volatile: false };

    pub fn unqualified(self) -> Self {
        self.shape.into()
    }

    /// The number that an arithmetic or enum type is held as.
    pub fn number(self) -> Option<Number> {
        match self.shape {
            Shape::Number(number) | Shape::Enum(_, number) => Some(number),
            _ => None,
        }
    }

    /// As [`Self::number`], with a pointer taken as its address.
    pub fn scalar(self) -> Option<Number> {
        match self.shape {
            Shape::Pointer(_) | Shape::Reference(..) | Shape::Null => Some(Number::UnsignedLong),
            _ => self.number(),
        }
    }

    pub fn record(self) -> Option<RecordId> {
        if let Shape::Record(record) = self.shape { Some(record) } else { None }
    }

    pub fn is_array(self) -> bool {
        matches!(self.shape, Shape::Array(..))
    }

    pub fn is_reference(self) -> bool {
        matches!(self.shape, Shape::Reference(..))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.shape, Shape::Array(..) | Shape::Record(_))
    }

    /// Whether it has every qualifier that `other` has.
    pub fn covers(self, other: Self) -> bool {
        self.is_const >= other.is_const && self.is_volatile >= other.is_volatile
    }
}

pub struct EnumType {
    pub name: Name,
    pub is_scoped: bool,
    pub scope: ScopeId,
}

#[derive(Default)]
pub struct Types {
    /// Each with how many pointers and arrays deep it is.
    interned: Vec<(Type, usize)>,
    ids: FxHashMap<Type, TypeId>,
    pub records: Vec<RecordType>,
    pub enums: Vec<EnumType>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.interned[id.0 as usize].0
    }
}

impl std::ops::Index<RecordId> for Types {
    type Output = RecordType;
    fn index(&self, id: RecordId) -> &RecordType {
        &self.records[id.0 as usize]
    }
}

impl std::ops::IndexMut<RecordId> for Types {
    fn index_mut(&mut self, id: RecordId) -> &mut RecordType {
        &mut self.records[id.0 as usize]
    }
}

impl Types {
    fn id(&mut self, ty: Type) -> TypeId {
        let depth = self.depth(ty);
        *self.ids.entry(ty).or_insert_with(|| {
            self.interned.push((ty, depth));
            TypeId(self.interned.len() as u32 - 1)
        })
    }

    pub fn depth(&self, ty: Type) -> usize {
        match ty.shape {
            Shape::Pointer(inner) | Shape::Reference(inner, _) | Shape::Array(inner, _) => {
                self.interned[inner.0 as usize].1 + 1
            }
            _ => 0,
        }
    }

    pub fn pointer(&mut self, to: Type) -> Type {
        Shape::Pointer(self.id(self.referent(to))).into()
    }

    pub fn reference(&mut self, to: Type, rvalue: bool) -> Type {
        match to.shape {
            Shape::Reference(inner, inner_rvalue) => Shape::Reference(inner, rvalue && inner_rvalue).into(),
            _ => Shape::Reference(self.id(to), rvalue).into(),
        }
    }

    pub fn array(&mut self, element: Type, length: u32) -> Type {
        Type { shape: Shape::Array(self.id(element), length), ..element }
    }

    pub fn referent(&self, ty: Type) -> Type {
        if let Shape::Reference(to, _) = ty.shape { self[to] } else { ty }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let Shape::Pointer(to) = ty.shape { Some(self[to]) } else { None }
    }

    /// As a parameter: an array becomes a pointer.
    pub fn adjusted(&mut self, ty: Type) -> Type {
        if let Shape::Array(element, _) = ty.shape { Shape::Pointer(element).into() } else { ty }
    }

    pub fn qualified(&mut self, ty: Type, is_const: bool, is_volatile: bool) -> Type {
        self.requalified(ty, ty.is_const || is_const, ty.is_volatile || is_volatile)
    }

    pub fn requalified(&mut self, ty: Type, is_const: bool, is_volatile: bool) -> Type {
        match ty.shape {
            Shape::Array(element, length) => {
                let element = self.requalified(self[element], is_const, is_volatile);
                self.array(element, length)
            }
            Shape::Reference(..) => ty,
            shape => Type { shape, is_const, is_volatile },
        }
    }

    /// Whether they differ in no more than their own qualifiers.
    pub fn alike(&mut self, a: Type, b: Type) -> bool {
        self.requalified(a, false, false) == self.requalified(b, false, false)
    }

    pub fn name(&self, ty: Type) -> String {
        let qualifiers = ["", "const ", "volatile ", "const volatile "];
        let qualifiers = qualifiers[usize::from(ty.is_const) + 2 * usize::from(ty.is_volatile)];
        let base = match ty.shape {
            Shape::Void => "void",
            Shape::Null => "nullptr_t",
            Shape::Function => "function pointer",
            Shape::Number(number) => number.name(),
            Shape::Enum(id, _) => &self.enums[id as usize].name,
            Shape::Record(id) => &self[id].name,
            Shape::Pointer(to) => return format!("{}* {qualifiers}", self.name(self[to])).trim_end().into(),
            Shape::Reference(to, rvalue) => return self.name(self[to]) + if rvalue { "&&" } else { "&" },
            Shape::Array(..) => {
                let (mut inner, mut bounds) = (ty, String::new());
                while let Shape::Array(element, length) = inner.shape {
                    bounds += &if length == 0 { "[]".into() } else { format!("[{length}]") };
                    inner = self[element];
                }
                return self.name(inner) + &bounds;
            }
        };
        format!("{qualifiers}{base}")
    }
}
