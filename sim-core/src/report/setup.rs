//! What is known of a run before it starts.

use crate::device::Occupancy;
use crate::source::Span;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub kernel: String,
    pub device: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub listing: Vec<Listed>,
    /// For each thread: what it is given, what the compiled code uses, and what it would use under no override.
    pub registers: u32,
    pub compiled_registers: u32,
    pub needed_registers: u32,
    pub spill_bytes: u32,
    pub local_bytes: u32,
    pub static_shared_bytes: u32,
    /// With any bytes that an override adds.
    pub dynamic_shared_bytes: u32,
    pub barriers: u32,
    pub occupancy: Occupancy,
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub text: String,
    pub span: Span,
}
