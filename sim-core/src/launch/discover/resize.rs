//! The block sizes that leave a launch's job as it is, once the grid is made to cover the same threads.

use crate::device::MAX_THREADS_PER_BLOCK;
use crate::isa::{Op, Predicate, Program, WARP_SIZE};
use crate::launch::{Argument, Launch};
use crate::source::Source;
use std::collections::{BTreeMap, BTreeSet};

const FLAT: [[u32; 3]; 6] = [[8, 4, 1], [8, 8, 1], [16, 8, 1], [16, 16, 1], [32, 16, 1], [32, 32, 1]];
const SOLID: [[u32; 3]; 6] = [[4, 4, 2], [4, 4, 4], [8, 4, 4], [8, 8, 4], [8, 8, 8], [16, 8, 8]];

/// Smallest first, and always with the launch's own.
pub fn blocks(source: &Source, program: &Program, launch: &Launch) -> Vec<[u32; 3]> {
    // Threads that work together depend on how they are grouped.
    let cooperates = program.static_shared_bytes > 0
        || launch.dynamic_shared_bytes > 0
        || program.instructions.iter().any(|instruction| instruction.op == Op::Bar);
    let axes = globally_indexed_axes(source, program);
    let others = match axes {
        _ if cooperates || launch.block[axes..].iter().any(|&side| side != 1) => Vec::new(),
        0 => Vec::new(),
        1 => (1..=MAX_THREADS_PER_BLOCK / WARP_SIZE as u32)
            .map(|warps| [warps * WARP_SIZE as u32, 1, 1])
            .collect(),
        2 => FLAT.into(),
        _ => SOLID.into(),
    };
    // Only a kernel that tests its index against a size can be given threads past the edge.
    let is_guarded = program.instructions.iter().any(|instruction| instruction.guard != Predicate::TRUE)
        && launch
            .args
            .iter()
            .any(|argument| matches!(argument, Argument::Scalar { element, .. } if !element.is_float()));
    let threads = |block: &[u32; 3]| block.iter().copied().fold(1, u32::saturating_mul);
    let suits = |block: &[u32; 3]| {
        let divides =
            |axis: usize| launch.grid[axis].saturating_mul(launch.block[axis]).is_multiple_of(block[axis]);
        (is_guarded || (0..3).all(divides)) && program.max_threads.is_none_or(|most| threads(block) <= most)
    };
    let mut by_threads = BTreeMap::new();
    for block in others.into_iter().filter(suits).chain([launch.block]) {
        by_threads.insert(threads(&block), block);
    }
    by_threads.into_values().collect()
}

/// The number of axes, from x, along which the kernel's own lines multiply `blockIdx` by `blockDim`.
fn globally_indexed_axes(source: &Source, program: &Program) -> usize {
    let mut used = BTreeSet::new();
    used.extend(
        program.instructions.iter().map(|instruction| (instruction.span.file, instruction.span.line)),
    );
    let mut code = String::new();
    for (file, text) in (0..).zip(&source.files).map(|(index, file)| (index, &file.text)) {
        let lines = (1..).zip(text.lines()).filter(|(line, _)| used.contains(&(file, *line)));
        code.extend(lines.flat_map(|(_, line)| line.split_whitespace()));
    }
    let is_indexed = |axis: &char| {
        code.contains(&format!("blockIdx.{axis}*blockDim.{axis}"))
            || code.contains(&format!("blockDim.{axis}*blockIdx.{axis}"))
    };
    "xyz".chars().take_while(is_indexed).count()
}
