//! What is known of a run before it starts.

use crate::device::Occupancy;
use crate::isa::{ControlFlow, Instruction, Local, Op, Program, Space, Value};
use crate::source::Span;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub kernel: String,
    pub device: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub listing: Vec<Listed>,
    pub locals: Vec<Local>,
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub text: String,
    pub span: Span,
    /// Where it loads, stores or does an atomic.
    pub space: Option<Space>,
    pub writes: bool,
    /// Whether it moves a register to or from local memory, for want of room.
    pub spills: bool,
    /// A thread's registers that hold something still needed, once it has run.
    pub live_registers: u32,
    /// The variable that it assigns.
    pub local: Option<u8>,
}

impl Listed {
    pub(crate) fn all(program: &Program) -> Vec<Self> {
        let first_spill = i64::from(program.local_bytes - program.spill_bytes);
        let listed = |(instruction, live_registers): (&Instruction, u32)| {
            let access = match instruction.op {
                Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } => Some(access),
                _ => None,
            };
            let is_direct = instruction.sources[..2].iter().all(|operand| operand.value == Value::Zero);
            Self {
                text: instruction.to_string(),
                span: instruction.span,
                space: access.map(|access| access.space),
                writes: matches!(instruction.op, Op::Store { .. } | Op::Atomic { .. }),
                spills: access.is_some_and(|it| {
                    it.space == Space::Local && is_direct && first_spill <= it.offset.into()
                }),
                live_registers,
                local: instruction.assigns.map(|assigned| assigned.local),
            }
        };
        program.instructions.iter().zip(ControlFlow::new(program).live_registers()).map(listed).collect()
    }
}
