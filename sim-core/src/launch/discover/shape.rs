//! A block and a grid for a kernel that nothing launches.

use super::guess::USUAL_THREADS;
use super::probe::{Probe, Until, Usage};
use crate::isa::{Op, Parameter, ParameterKind, Program, Space, Special};
use crate::launch::Launch;
use std::sync::Arc;

/// Warp instructions for a block to show what it touches.
const GLANCE: u32 = 20_000;
/// Along each axis, a block so far out that any guard turns it away.
const FAR: [u32; 3] = [1 << 20, 65_534, 65_534];

/// The number of axes, from x, along which the kernel tells one `special` from another.
pub fn axes(program: &Program, special: fn(u8) -> Special) -> usize {
    let reads = |axis: &u8| program.instructions.iter().any(|it| it.op == Op::S2r(special(*axis)));
    (0..3).rfind(reads).map_or(0, |axis| usize::from(axis) + 1)
}

fn prints(program: &Program) -> bool {
    program.instructions.iter().any(|it| matches!(it.op, Op::Printf { .. }))
}

/// Blocks worth trying, the likeliest first. `tile` is the one number that the kernel's template takes.
pub fn blocks(program: &Program, tile: Option<u32>) -> Vec<[u32; 3]> {
    let tile = tile.filter(|tile| (8..=1024).contains(tile));
    let mut blocks: Vec<[u32; 3]> = match axes(program, Special::ThreadIdx) {
        0 => vec![[1, 1, 1]],
        1 => {
            // A small tile under a two-dimensional grid is a square, taken row by row.
            let is_square = axes(program, Special::BlockIdx) > 1;
            let of_tile = tile.map(|tile| if is_square && tile <= 32 { tile * tile } else { tile });
            let shared = program.variables.iter().filter(|variable| variable.space == Space::Shared);
            let of_array = shared
                .map(|array| array.bytes / array.element.bytes())
                .find(|len| (64..=1024).contains(len) && len % 32 == 0);
            let few = prints(program).then_some(32);
            let hints = [program.max_threads, of_tile, few, of_array.filter(|&len| len < USUAL_THREADS)];
            hints
                .into_iter()
                .flatten()
                .chain([USUAL_THREADS, 1024, 512, 128, 64, 32])
                .map(|x| [x, 1, 1])
                .collect()
        }
        2 => {
            let usual = [[16, 16, 1], [32, 32, 1], [32, 8, 1], [32, 4, 1], [8, 8, 1]];
            tile.map(|tile| [tile, tile, 1]).into_iter().chain(usual).collect()
        }
        _ => vec![[8, 8, 4], [8, 8, 8], [4, 4, 4]],
    };
    let mut seen = Vec::new();
    blocks.retain(|block| {
        let is_new = !seen.contains(block);
        seen.push(*block);
        is_new && block.iter().product::<u32>() <= program.max_threads.unwrap_or(1024).min(1024)
    });
    if blocks.is_empty() { vec![[program.max_threads.unwrap_or(1).clamp(1, 1024), 1, 1]] } else { blocks }
}

pub struct Job<'a> {
    pub program: &'a Arc<Program>,
    pub parameters: &'a [Parameter],
    /// The length of a side of the data.
    pub size: u32,
    /// Whether the kernel is told that length.
    pub has_size: bool,
}

/// A grid that covers the job once. `work` counts the warp instructions run to find it.
pub fn grid(job: &Job, launch: &Launch, work: &mut u32) -> [u32; 3] {
    let (mut launch, used) = (launch.clone(), axes(job.program, Special::BlockIdx));
    std::array::from_fn(|axis| {
        if axis >= used {
            return 1;
        }
        launch.grid = [1; 3];
        launch.grid[axis] = FAR[axis] + 1;
        let guarded = busy_blocks(job, &launch, FAR[axis], work);
        launch.grid[axis] = 2;
        guarded.unwrap_or_else(|| match job.has_size {
            true => job.size.div_ceil(tile(job, &launch, work).unwrap_or(launch.block[axis])).min(FAR[axis]),
            false if prints(job.program) => 2,
            false => (job.size / if used == 1 { 1024 } else { 32 }).clamp(2, 64),
        })
    })
}

/// Where a guard leaves later blocks with nothing to do, how many come before them.
fn busy_blocks(job: &Job, launch: &Launch, far: u32, work: &mut u32) -> Option<u32> {
    let mut probe = Probe::new(job.program, launch, false)?;
    let mut is_idle = |index: u32| {
        probe.instructions = 0;
        let is_idle = probe.run_block(index.into(), GLANCE, Until::FirstAccess);
        *work += probe.instructions;
        is_idle
    };
    if !is_idle(far) || is_idle(0) {
        return None;
    }
    let (mut busy, mut idle) = (0, far);
    while idle - busy > 1 {
        let middle = busy.midpoint(idle);
        *(if is_idle(middle) { &mut idle } else { &mut busy }) = middle;
    }
    Some(idle)
}

/// How much of a side one block covers, from how far the second block's data is from the first's.
fn tile(job: &Job, launch: &Launch, work: &mut u32) -> Option<u32> {
    let mut usage = |index| {
        let mut probe = Probe::new(job.program, launch, false)?;
        probe.run_block(index, GLANCE, Until::Finished);
        *work += probe.instructions;
        Some(probe.usage)
    };
    let (first, second) = (usage(0)?, usage(1)?);
    let distance = |lowest: fn(&Usage) -> Option<u64>| {
        let each =
            job.parameters.iter().zip(&first).zip(&second).filter_map(|((parameter, first), second)| {
                let ParameterKind::Pointer { stride, .. } = parameter.kind else { return None };
                Some(lowest(second)?.abs_diff(lowest(first)?) / u64::from(stride.max(1)))
            });
        each.max().filter(|&distance| distance > 0)
    };
    // A reduction stores one value for each block, so there the loads tell.
    let stored = distance(|usage| usage.lowest_store);
    let mut distance =
        stored.filter(|&distance| distance > 1).or(distance(|usage| usage.lowest_load)).or(stored)?;
    // A step of whole rows or planes.
    let size = u64::from(job.size.max(2));
    while distance >= size && distance % size == 0 {
        distance /= size;
    }
    distance.try_into().ok()
}
