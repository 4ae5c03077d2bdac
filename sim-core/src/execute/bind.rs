//! Gives a kernel its arguments: fills the constant bank and lays out global memory.

use super::memory::{Contents, GlobalMemory};
use super::{LaunchError, MAX_BUFFER_BYTES, MAX_LOCAL_BYTES};
use crate::isa::{
    BLOCK_DIM_OFFSET, CONSTANT_DATA_OFFSET, GRID_DIM_OFFSET, ParameterKind, Program, Space, Variable,
};
use crate::launch::{Argument, Element, Holder, Launch, StoredPointer};
use crate::number::{from_f64, to_f64};

/// More threads than any device holds at once.
const MAX_RESIDENT_THREADS: u64 = 1 << 19;

/// The constant bank's words, and global memory.
pub fn bind(program: &Program, launch: &Launch) -> Result<(Vec<u32>, GlobalMemory), LaunchError> {
    check_limits(program, launch)?;
    let parameters = launch.parameters(program);
    if parameters.len() != launch.args.len() {
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let (kernel, takes, names, given) = (&program.name, names.len(), names.join(", "), launch.args.len());
        return Err(LaunchError(format!(
            "{kernel} takes {takes} arguments ({names}), but the launch gives {given}"
        )));
    }

    let mut bank = Bank(vec![0; CONSTANT_DATA_OFFSET as usize / 4]);
    bank.write(BLOCK_DIM_OFFSET, bytemuck::bytes_of(&launch.block));
    bank.write(GRID_DIM_OFFSET, bytemuck::bytes_of(&launch.grid));
    for variable in program.variables.iter().filter(|variable| variable.space == Space::Constant) {
        bank.write(variable.offset + variable.bytes, &[]);
        bank.write(variable.offset, &variable.initial);
    }
    let mut memory = GlobalMemory::new(&program.variables);
    for (position, symbol) in (launch.args.len()..).zip(&launch.symbols) {
        let Some(variable) = symbol_variable(program, &symbol.name) else { continue };
        let bytes = Contents::new(&symbol.data, position).prefix(variable.bytes);
        match variable.space {
            Space::Constant => bank.write(variable.offset, &bytes),
            _ => memory.buffers[0].write(variable.offset.into(), &bytes),
        }
    }
    for (position, (parameter, argument)) in parameters.iter().zip(&launch.args).enumerate() {
        if let Argument::Buffer(buffer) = argument {
            memory.allocate(&parameter.name, Contents::new(buffer, position))?;
        }
    }
    let passed = parameters.len() - launch.stored_pointers.len();
    for (position, (parameter, argument)) in parameters.iter().zip(&launch.args).enumerate() {
        let address = |position: usize| memory.buffer(position).map(|buffer| buffer.address);
        let mismatch = |given: &str| {
            let (name, type_name) = (&parameter.name, &parameter.type_name);
            LaunchError(format!(
                "the parameter {name} is of type {type_name}, but the launch gives it {given}"
            ))
        };
        let bits = match (&parameter.kind, argument) {
            (ParameterKind::Pointer { .. }, Argument::Null | Argument::Scalar { bits: 0, .. }) => 0,
            (ParameterKind::Pointer { .. }, Argument::Buffer(buffer)) => {
                address(position).unwrap_or(0).wrapping_add(buffer.offset_bytes)
            }
            (ParameterKind::Pointer { .. }, &Argument::Inside { argument, offset_bytes }) => {
                let start = address(argument as usize).ok_or_else(|| mismatch("a pointer into no buffer"))?;
                start.wrapping_add(offset_bytes)
            }
            (&ParameterKind::Scalar(to), &Argument::Scalar { element, bits }) => cast(bits, element, to),
            (_, Argument::Scalar { .. }) => return Err(mismatch("a number")),
            _ => return Err(mismatch("a pointer")),
        };
        match position.checked_sub(passed) {
            None => bank.write(parameter.offset, &bits.to_le_bytes()[..parameter.bytes.min(8) as usize]),
            Some(index) => store(&launch.stored_pointers[index], bits, program, &mut bank, &mut memory)?,
        }
    }
    Ok((bank.0, memory))
}

fn check_limits(program: &Program, launch: &Launch) -> Result<(), LaunchError> {
    if launch.blocks() == 0 || !(1..=1024).contains(&launch.threads_per_block()) {
        return Err(LaunchError("a grid needs at least 1 block, and a block from 1 to 1024 threads".into()));
    }
    let buffer_bytes = launch.args.iter().fold(0u64, |total, argument| match argument {
        Argument::Buffer(buffer) => {
            total.saturating_add(buffer.len.saturating_mul(buffer.element.bytes().into()))
        }
        _ => total,
    });
    if buffer_bytes > MAX_BUFFER_BYTES {
        let (needed, limit) = (buffer_bytes.div_ceil(1 << 30), MAX_BUFFER_BYTES >> 30);
        return Err(LaunchError(format!(
            "the buffers take {needed} GB, and the simulator's limit is {limit} GB"
        )));
    }
    let lanes_per_block = launch.threads_per_block().next_multiple_of(32);
    let threads = launch.blocks().saturating_mul(lanes_per_block.into()).min(MAX_RESIDENT_THREADS);
    if threads * u64::from(program.local_bytes) > MAX_LOCAL_BYTES {
        let (bytes, limit) = (program.local_bytes, MAX_LOCAL_BYTES >> 30);
        return Err(LaunchError(format!(
            "{threads} threads with {bytes} bytes of local memory each pass the simulator's limit of {limit} GB: \
             launch fewer threads, or make the kernel's arrays smaller"
        )));
    }
    Ok(())
}

/// Writes an address into the buffer or the variable that holds it.
fn store(
    stored: &StoredPointer,
    address: u64,
    program: &Program,
    bank: &mut Bank,
    memory: &mut GlobalMemory,
) -> Result<(), LaunchError> {
    let (buffer, start, bytes) = match &stored.holder {
        Holder::Argument(position) => {
            let index = memory
                .buffers()
                .iter()
                .position(|it| it.contents.position == *position)
                .map(|index| index + 1);
            (index, 0, index.map_or(0, |index| memory.buffers[index].bytes()))
        }
        Holder::Symbol(name) => {
            let Some(variable) = symbol_variable(program, name) else { return Ok(()) };
            ((variable.space == Space::Global).then_some(0), variable.offset, variable.bytes.into())
        }
    };
    match buffer {
        _ if stored.at_byte.saturating_add(8) > bytes => {
            return Err(LaunchError(format!(
                "a pointer is stored at byte {} of something {bytes} bytes long",
                stored.at_byte
            )));
        }
        Some(index) => memory.buffers[index].write(u64::from(start) + stored.at_byte, &address.to_le_bytes()),
        None => bank.write(start + stored.at_byte as u32, &address.to_le_bytes()),
    }
    Ok(())
}

fn symbol_variable<'a>(program: &'a Program, name: &str) -> Option<&'a Variable> {
    program.variables.iter().find(|it| it.name == name && matches!(it.space, Space::Constant | Space::Global))
}

/// Converts an argument to its parameter's type, as a call in C++ does.
fn cast(bits: u64, from: Element, to: Element) -> u64 {
    if from.is_float() || to.is_float() { from_f64(to_f64(bits, from), to) } else { from.extend(bits) }
}

struct Bank(Vec<u32>);

impl Bank {
    /// Grows to hold what is written.
    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let range = offset as usize..offset as usize + bytes.len();
        self.0.resize(self.0.len().max(range.end.div_ceil(4)), 0);
        bytemuck::cast_slice_mut(&mut self.0)[range].copy_from_slice(bytes);
    }
}
