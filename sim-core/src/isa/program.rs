//! A compiled kernel, and where its data lives.

use super::{Instruction, Space};
use crate::launch::Element;
use serde::{Deserialize, Serialize};

/// Byte offsets in the constant bank, as on sm_90.
pub const BLOCK_DIM_OFFSET: u32 = 0;
pub const GRID_DIM_OFFSET: u32 = 0xc;
pub const PARAMETER_OFFSET: u32 = 0x210;
/// `__constant__` variables start here.
pub const CONSTANT_DATA_OFFSET: u32 = 0x2000;

/// A generic address is a 32-bit shared, local or constant address with one of these as its high word.
pub const SHARED_WINDOW: u32 = 0x7f00;
pub const LOCAL_WINDOW: u32 = 0x7e00;
pub const CONSTANT_WINDOW: u32 = 0x7d00;
/// The global address of the first `__device__` variable.
pub const DEVICE_DATA_ADDRESS: u64 = 0x7c00 << 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub name: String,
    pub instructions: Vec<Instruction>,
    pub parameters: Vec<Parameter>,
    pub variables: Vec<Variable>,
    pub locals: Vec<Local>,
    pub strings: Vec<String>,
    /// For each thread, as ptxas counts them.
    pub registers: u32,
    pub uniform_registers: u32,
    /// Dynamic shared memory starts here.
    pub static_shared_bytes: u32,
    /// For each thread: arrays in local memory, then spills.
    pub local_bytes: u32,
    pub spill_bytes: u32,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// As C++ spells it, such as `const float*`.
    pub type_name: String,
    /// In the constant bank.
    pub offset: u32,
    pub bytes: u32,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    Scalar(Element),
    /// `element` is the first scalar of what is pointed at, which takes `stride` bytes.
    Pointer {
        element: Element,
        stride: u32,
        read_only: bool,
    },
    /// A struct passed by value: its scalars and pointers in order, named like `m.width`.
    Fields(Vec<Parameter>),
}

/// A number that each thread keeps under a name of the source. Only views read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Local {
    pub name: String,
    pub element: Element,
}

/// A `__shared__`, `__constant__` or `__device__` variable, or an array in local memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub space: Space,
    /// Within its space; from [`DEVICE_DATA_ADDRESS`] for a global one.
    pub offset: u32,
    /// 0 for `extern __shared__`.
    pub bytes: u32,
    pub element: Element,
    /// The first bytes of a constant or global variable; the rest are zero.
    pub initial: Vec<u8>,
}
