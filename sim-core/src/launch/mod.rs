//! A kernel launch: its shape and its arguments.

pub mod discover;
pub mod file;
pub mod text;

use crate::isa::{Parameter, ParameterKind, Program};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// The kernel's name, with any template arguments.
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// nvcc's `-maxrregcount`.
    pub max_registers: Option<u32>,
    /// One for each scalar or pointer, in order: a struct passed by value takes one for each of its fields.
    pub args: Vec<Argument>,
    pub symbols: Vec<Symbol>,
    /// The last arguments, one for each of these, are not passed: their pointers are put in memory.
    pub stored_pointers: Vec<StoredPointer>,
    /// Whether the grid, the block, a scalar or a buffer's length is our guess and not the reader's.
    pub assumed_sizes: bool,
}

impl Launch {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&side| u64::from(side)).fold(1, u64::saturating_mul)
    }

    pub fn threads_per_block(&self) -> u32 {
        self.block.iter().copied().fold(1, u32::saturating_mul)
    }

    /// What each argument is for: the kernel's scalars and pointers, then the stored pointers, named like `rows@8`.
    pub fn parameters(&self, program: &Program) -> Vec<Parameter> {
        let mut parameters: Vec<_> = program.parameters.iter().flat_map(leaves).cloned().collect();
        for StoredPointer { holder, at_byte } in &self.stored_pointers {
            let holder = match holder {
                Holder::Argument(position) => parameters.get(*position as usize).map_or("", |it| &it.name),
                Holder::Symbol(name) => name,
            };
            let element = match self.args.get(parameters.len()) {
                Some(Argument::Buffer(buffer)) => buffer.element,
                _ => Element::U8,
            };
            let (name, type_name) = (format!("{holder}@{at_byte}"), format!("{}*", element.name()));
            let kind = ParameterKind::Pointer { element, stride: element.bytes(), read_only: false };
            parameters.push(Parameter { name, type_name, offset: 0, bytes: 8, kind });
        }
        parameters
    }
}

fn leaves(parameter: &Parameter) -> Vec<&Parameter> {
    match &parameter.kind {
        ParameterKind::Fields(fields) => fields.iter().flat_map(leaves).collect(),
        _ => vec![parameter],
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredPointer {
    pub holder: Holder,
    pub at_byte: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holder {
    /// The buffer of the argument at this position.
    Argument(u32),
    /// A `__constant__` or `__device__` variable.
    Symbol(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    /// A value passed as it is, little-endian.
    Scalar {
        element: Element,
        bits: u64,
    },
    Buffer(Buffer),
    Null,
    /// A pointer into the buffer of another argument, earlier or later.
    Inside {
        argument: u32,
        offset_bytes: u64,
    },
}

/// What the host copies to the start of a `__constant__` or `__device__` variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub data: Buffer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub element: Element,
    pub len: u64,
    pub fill: Fill,
    /// Whether the contents are our guess and not the reader's.
    pub assumed: bool,
    /// How far into it the argument points, as in `data + RADIUS`.
    pub offset_bytes: u64,
}

impl Buffer {
    pub fn new(element: Element, len: u64, fill: Fill) -> Self {
        Self { element, len, fill, assumed: false, offset_bytes: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Element {
    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// As a launch file spells it.
    pub fn name(self) -> &'static str {
        ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64"][self as usize]
    }
}

/// What element `i` of a buffer holds before the launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    Zero,
    Index,
    /// `(i + step) % len`.
    Ring(u64),
    /// A hash of `i`, from 0 up to 1.
    Uniform,
    /// A hash of `i`, a whole number below this one.
    Below(u32),
    /// `low + (high - low) * u`, where `u` is what `Uniform` gives.
    Between {
        low: f64,
        high: f64,
    },
    /// `start + step * i`; a constant has a step of 0.
    Ramp {
        start: f64,
        step: f64,
    },
    /// Whole elements, little-endian, repeated to the end of the buffer. Never empty.
    Data(Arc<[u8]>),
    /// Allocated and never written: it reads as zero, and the checker reports the read.
    Unwritten,
}
