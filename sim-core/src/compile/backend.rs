//! From the SSA form to a program: the stages in order, and where the data goes.

use super::ir::{Function, Op, Storage};
use super::{Options, allocate, expand, machine, optimise, select};
use crate::isa::{self, Program, Space};
use crate::source::{Diagnostic, Span};

const MOST_REGISTERS: u32 = 255;
/// Fermi's limit, and that of the first Kepler chips.
const MOST_EARLY_REGISTERS: u32 = 63;
/// ptxas ignores a lower cap.
const LEAST_REGISTER_CAP: u32 = 24;
const REGISTERS_PER_SM: u32 = 65_536;
const MOST_PARAMETER_BYTES: u32 = 4096;
const MOST_LOCAL_BYTES: u32 = 512 << 10;

pub fn generate(mut function: Function, options: &Options) -> Result<Program, Diagnostic> {
    debug_assert_eq!(function.verify(), Ok(()));
    let first =
        function.blocks[0].body.first().map_or(function.blocks[0].span, |&value| function[value].span);
    let refuse = |message: String| Diagnostic { span: Span { length: 0, ..first }, message };
    let static_shared_bytes = place_variables(&mut function).map_err(refuse)?;
    if options.optimise {
        optimise::optimise(&mut function, options);
    } else {
        expand::before_simplifying(&mut function, options);
    }
    expand::with_branches(&mut function, options);
    optimise::tidy(&mut function);
    debug_assert_eq!(function.verify(), Ok(()));
    let (slots, array_bytes) = place_slots(&mut function).map_err(refuse)?;

    let mut code = select::select(&function, options);
    machine::prepare(&mut code, options);
    let allocation = allocate::allocate(code, register_cap(&function, options), array_bytes);
    let program = Program {
        instructions: machine::emit(&allocation, first),
        registers: allocation.registers,
        uniform_registers: allocation.uniform_registers,
        local_bytes: allocation.code.local_bytes,
        spill_bytes: allocation.code.local_bytes - array_bytes,
        static_shared_bytes,
        variables: function.variables.into_iter().map(|storage| storage.variable).chain(slots).collect(),
        max_threads: function.launch_bounds.map(|bounds| bounds.max_threads),
        name: function.name,
        parameters: function.parameters,
        locals: function.locals,
        strings: function.strings,
    };
    debug_assert_eq!(program.verify(), Ok(()));
    Ok(program)
}

fn register_cap(function: &Function, options: &Options) -> u32 {
    let most = if options.compute_capability < 32 { MOST_EARLY_REGISTERS } else { MOST_REGISTERS };
    let bounded = function.launch_bounds.map(|bounds| {
        let warps = bounds.max_threads.div_ceil(32).saturating_mul(bounds.min_blocks.unwrap_or(1)).max(1);
        // Each quarter of the SM has its own file, which it hands out eight registers a thread at a time.
        REGISTERS_PER_SM / 4 / 32 / warps.div_ceil(4) / 8 * 8
    });
    [bounded, options.max_registers].into_iter().flatten().fold(most, u32::min).max(LEAST_REGISTER_CAP)
}

/// Puts a variable after `end`, and moves `end` past it.
fn place(storage: &mut Storage, align: u32, end: &mut u64) {
    let offset = end.next_multiple_of(align.max(1).into());
    storage.variable.offset = offset as u32;
    *end = offset + u64::from(storage.variable.bytes);
}

fn check_size(what: &str, bytes: u64, most: u32) -> Result<u32, String> {
    let fitting = u32::try_from(bytes).ok().filter(|&bytes| bytes <= most);
    fitting.ok_or_else(|| {
        format!("this kernel's {what} take {bytes} bytes, and the most that they may take is {most}")
    })
}

/// Gives the size of static shared memory, where dynamic shared memory starts.
fn place_variables(function: &mut Function) -> Result<u32, String> {
    let parameter_end = function.parameters.last().map_or(0, |last| last.offset.saturating_add(last.bytes));
    check_size(
        "parameters",
        parameter_end.saturating_sub(isa::PARAMETER_OFFSET).into(),
        MOST_PARAMETER_BYTES,
    )?;
    let mut shared_bytes = 0;
    for (space, what, start, most) in [
        (Space::Shared, "__shared__ variables", 0, 48 << 10),
        (Space::Constant, "__constant__ variables", isa::CONSTANT_DATA_OFFSET, 64 << 10),
        (Space::Global, "__device__ variables", 0, 1 << 30),
    ] {
        let mut end = u64::from(start);
        for dynamic in [false, true] {
            let belongs =
                |it: &&mut Storage| it.variable.space == space && (it.variable.bytes == 0) == dynamic;
            for storage in function.variables.iter_mut().filter(belongs) {
                place(storage, if dynamic { 16 } else { storage.align }, &mut end);
            }
        }
        let bytes = check_size(what, end - u64::from(start), most)?;
        shared_bytes += if space == Space::Shared { bytes } else { 0 };
    }
    Ok(shared_bytes)
}

/// Gives the slots that remain in local memory, and their size.
fn place_slots(function: &mut Function) -> Result<(Vec<isa::Variable>, u32), String> {
    let used = function.nodes.iter().zip(function.use_counts()).filter(|(_, uses)| *uses > 0);
    let mut remains = vec![false; function.slots.len()];
    for (node, _) in used {
        if let Op::Slot(slot) = node.op {
            remains[slot.index()] = true;
        }
    }
    let (mut end, mut variables) = (0, Vec::new());
    for (storage, _) in function.slots.iter_mut().zip(remains).filter(|(_, remains)| *remains) {
        place(storage, storage.slot_align(), &mut end);
        variables.push(storage.variable.clone());
    }
    Ok((variables, check_size("local arrays", end.next_multiple_of(4), MOST_LOCAL_BYTES)?))
}
