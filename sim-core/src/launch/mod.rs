//! A kernel launch: its shape and its arguments.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// The kernel's name, with any template arguments.
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// nvcc's `-maxrregcount`.
    pub max_registers: Option<u32>,
    pub args: Vec<Argument>,
}

impl Launch {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&side| u64::from(side)).fold(1, u64::saturating_mul)
    }

    pub fn threads_per_block(&self) -> u32 {
        self.block.iter().copied().fold(1, u32::saturating_mul)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    /// A value passed as it is, little-endian.
    Scalar {
        element: Element,
        bits: u64,
    },
    Buffer(Buffer),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub element: Element,
    pub len: u64,
    pub fill: Fill,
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
}
