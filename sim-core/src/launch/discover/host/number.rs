//! Arithmetic as C++ does it, remembering whether a result rests on an assumption.

use crate::compile::parse::ast::BinaryOp;
use crate::launch::Element;
use crate::number::{from_f64, to_f64};

#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub element: Element,
    /// An integer extended to 64 bits, or any float as an `f64`.
    wide: u64,
    pub assumed: bool,
}

impl Number {
    pub fn whole(value: i64, element: Element) -> Self {
        Self { element: Element::I64, wide: value as u64, assumed: false }.to(element)
    }

    pub fn int(value: i64) -> Self {
        Self::whole(value, Element::I32)
    }

    pub fn size(value: u64) -> Self {
        Self::whole(value as i64, Element::U64)
    }

    pub fn real(value: f64, element: Element) -> Self {
        Self { element: Element::F64, wide: value.to_bits(), assumed: false }.to(element)
    }

    pub fn from_bits(bits: u64, element: Element) -> Self {
        if element.is_float() {
            Self::real(to_f64(bits, element), element)
        } else {
            Self::whole(bits as i64, element)
        }
    }

    pub fn bits(self) -> u64 {
        match self.element {
            Element::F32 => (self.as_f64() as f32).to_bits().into(),
            element if element.is_float() => from_f64(self.as_f64(), element),
            element => self.wide & u64::MAX >> (64 - 8 * element.bytes()),
        }
    }

    pub fn as_f64(self) -> f64 {
        match self.element {
            element if element.is_float() => f64::from_bits(self.wide),
            Element::U64 => self.wide as f64,
            _ => self.wide as i64 as f64,
        }
    }

    pub fn as_i64(self) -> i64 {
        if self.element.is_float() { self.as_f64() as i64 } else { self.wide as i64 }
    }

    pub fn is_true(self) -> bool {
        self.as_f64() != 0.0
    }

    pub fn doubted(self, assumed: bool) -> Self {
        Self { assumed: self.assumed || assumed, ..self }
    }

    pub fn to(self, element: Element) -> Self {
        let unused = 64 - 8 * element.bytes();
        let wide = match element {
            _ if element == self.element => self.wide,
            Element::F64 => self.as_f64().to_bits(),
            Element::F32 => f64::from(self.as_f64() as f32).to_bits(),
            Element::F16 | Element::Bf16 => to_f64(from_f64(self.as_f64(), element), element).to_bits(),
            _ if element.is_signed() => (self.as_i64() << unused >> unused) as u64,
            _ => (self.as_i64() as u64) << unused >> unused,
        };
        Self { element, wide, ..self }
    }

    pub fn promoted(self) -> Self {
        match self.element {
            Element::F16 | Element::Bf16 => self.to(Element::F32),
            element if element.bytes() < 4 => self.to(Element::I32),
            _ => self,
        }
    }

    /// The type that the usual arithmetic conversions give.
    pub fn common(self, other: Self) -> Element {
        let (a, b) = (self.promoted().element, other.promoted().element);
        // The elements are declared in order of rank.
        if a as u8 > b as u8 { a } else { b }
    }

    /// `None` for a division by zero, and for an operator that floats lack.
    pub fn binary(self, op: BinaryOp, other: Self) -> Option<Self> {
        use BinaryOp::*;
        let element =
            if matches!(op, ShiftLeft | ShiftRight) { self.promoted().element } else { self.common(other) };
        let (a, b) = (self.to(element), other.to(element));
        let order = || match element {
            Element::F32 | Element::F64 => a.as_f64().partial_cmp(&b.as_f64()),
            Element::U64 => Some(a.wide.cmp(&b.wide)),
            _ => Some(a.as_i64().cmp(&b.as_i64())),
        };
        let result = match op {
            Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual => Self::int(
                order().map_or(Some((op == NotEqual).into()), |order| op.on_integers(order as i64, 0))?,
            ),
            Add if element.is_float() => Self::real(a.as_f64() + b.as_f64(), element),
            Subtract if element.is_float() => Self::real(a.as_f64() - b.as_f64(), element),
            Multiply if element.is_float() => Self::real(a.as_f64() * b.as_f64(), element),
            Divide if element.is_float() => Self::real(a.as_f64() / b.as_f64(), element),
            _ if element.is_float() => return None,
            Divide if element == Element::U64 => Self::whole(a.wide.checked_div(b.wide)? as i64, element),
            Remainder if element == Element::U64 => Self::whole(a.wide.checked_rem(b.wide)? as i64, element),
            ShiftRight if element == Element::U64 => {
                Self::whole(a.wide.wrapping_shr(b.wide as u32) as i64, element)
            }
            _ => Self::whole(op.on_integers(a.as_i64(), b.as_i64())?, element),
        };
        Some(result.doubted(self.assumed || other.assumed))
    }
}
