//! One launch, and the step that runs one instruction of one warp.

use super::arithmetic::Alu;
use super::bind::bind;
use super::block::{Block, Warp, write_rows};
use super::check::{Checker, Finding};
use super::decode::{Decoded, decode};
use super::fault::{Fault, FaultKind, LaunchError, Place, Shape, coordinates};
use super::lanes::{ALL_LANES, Line, Row, ZERO, each, first, row};
use super::loop_skipper::LoopSkipper;
use super::memory::{GlobalMemory, LaneAccess};
use crate::isa::{LaneMask, Op, Program, Special, WARP_SIZE};
use crate::launch::Launch;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Those that were active and passed the guard.
    pub lanes: LaneMask,
    pub flow: Flow,
    /// Every warp of the block that waits at a barrier may go on.
    pub releases_barrier: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// The warp does not go on to the following instruction.
    Jumped,
    /// The whole warp waits for its block, unless this very step releases the barrier.
    AtBarrier,
    /// The whole warp has finished.
    Exited,
}

/// The instruction being run: by which lanes, and when.
#[derive(Clone, Copy)]
pub(super) struct Issue {
    pub warp: usize,
    pub pc: u32,
    pub lanes: LaneMask,
    pub cycle: u32,
}

#[derive(Clone)]
pub struct Machine {
    pub(super) program: Arc<Program>,
    pub(super) code: Arc<[Decoded]>,
    pub(super) shape: Shape,
    rows_per_warp: usize,
    pub(super) shared_bytes: u32,
    /// For each warp of a block, `threadIdx` along each axis.
    thread_indices: Arc<[[Row; 3]]>,
    pub(super) fixed: Vec<Line>,
    /// An instruction's result, before it is written to the lanes that ran it.
    pub(super) out: [Line; 4],
    pub(super) constant_bank: Vec<u32>,
    pub(super) memory: GlobalMemory,
    pub(super) access: LaneAccess,
    pub(super) printed: String,
    pub(super) checker: Option<Box<Checker>>,
    /// Set for an estimate, which needs no right values.
    pub loop_skipper: Option<Box<LoopSkipper>>,
    pub(super) findings: Vec<Finding>,
    /// Whether a bad access is left out and the run goes on, as it does when checked.
    pub(super) skips_bad_accesses: bool,
}

impl Machine {
    pub fn new(program: Arc<Program>, launch: &Launch, check: bool) -> Result<Self, LaunchError> {
        let (constant_bank, memory) = bind(&program, launch)?;
        let code = decode(&program, &constant_bank);
        let warps = 0..u64::from(launch.threads_per_block().div_ceil(WARP_SIZE as u32));
        let indices = |warp: u64, axis: usize| {
            std::array::from_fn(|lane| coordinates(warp * WARP_SIZE as u64 + lane as u64, launch.block)[axis])
        };
        Ok(Self {
            code: code.instructions.into(),
            shape: Shape { grid: launch.grid, block: launch.block },
            rows_per_warp: code.rows_per_warp,
            shared_bytes: program.static_shared_bytes.saturating_add(launch.dynamic_shared_bytes),
            thread_indices: warps.map(|warp| [0, 1, 2].map(|axis| indices(warp, axis))).collect(),
            fixed: code.fixed,
            out: [Line(ZERO); 4],
            checker: check.then(|| Box::new(Checker::new(&program, launch, &memory))),
            loop_skipper: None,
            findings: Vec::new(),
            skips_bad_accesses: check,
            constant_bank,
            memory,
            access: LaneAccess::NONE,
            printed: String::new(),
            program,
        })
    }

    /// The addresses of the last memory instruction.
    #[inline]
    pub fn access(&self) -> &LaneAccess {
        &self.access
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// What a warp now holds in the registers that `instruction` writes, word by word.
    pub fn result<'a>(
        &self,
        block: &'a Block,
        warp: usize,
        instruction: u32,
    ) -> impl Iterator<Item = &'a [u32; WARP_SIZE]> + use<'a> {
        let decoded = &self.code[instruction as usize];
        block.rows(warp)[decoded.result as usize..][..decoded.result_words.into()].iter().map(|line| &line.0)
    }

    pub fn printed(&self) -> &str {
        &self.printed
    }

    pub fn memory(&self) -> &GlobalMemory {
        &self.memory
    }

    /// Storage for one resident block, to be used by one block after another.
    pub fn new_block(&self) -> Block {
        Block::new(self.thread_indices.len(), self.rows_per_warp, self.shared_bytes, self.program.local_bytes)
    }

    pub fn start_block(&mut self, block: &mut Block, index: u64) {
        block.index = index;
        block.coordinates = coordinates(index, self.shape.grid);
        (block.live_warps, block.warps_at_barrier, block.barrier_count) = (block.warps() as u32, 0, None);
        let mut threads: u32 = self.shape.block.iter().product();
        for warp in &mut block.warps {
            let lanes = threads.min(WARP_SIZE as u32);
            warp.paths.start(ALL_LANES >> (WARP_SIZE as u32 - lanes));
            threads -= lanes;
        }
        if let Some(checker) = &mut self.checker {
            checker.start_block(block, self.shared_bytes);
        }
    }

    /// Runs the next instruction of a warp that [can run](Block::can_run).
    #[inline]
    pub fn step(&mut self, block: &mut Block, warp: usize, cycle: u32) -> Result<Step, Box<Fault>> {
        let Warp { paths, predicates } = &mut block.warps[warp];
        let pc = paths.pc;
        let decoded = &self.code[pc as usize];
        let lanes = paths.active & predicates.read(decoded.guard);
        let Some(operation) = decoded.operation else {
            return self.step_with_effect(block, Issue { warp, pc, lanes, cycle });
        };
        if lanes != 0 {
            let registers = &mut block.registers[warp * block.rows_per_warp..];
            for operand in &decoded.modified {
                operand.prepare(registers, &mut self.fixed);
            }
            let words = usize::from(decoded.result_words);
            let direct_words = if lanes == ALL_LANES { words } else { 0 };
            let (fixed, out) = (&self.fixed, &mut self.out);
            operation(&mut Alu { decoded, registers, fixed, predicates, lanes, direct_words, out });
            if direct_words != words {
                write_rows(&mut registers[decoded.result as usize..][..words], &self.out, lanes);
            }
        }
        Ok(Step::moving(lanes, paths.advance(pc + 1)))
    }

    /// An instruction that reaches beyond its own lanes' registers.
    #[inline(never)]
    fn step_with_effect(&mut self, block: &mut Block, issue: Issue) -> Result<Step, Box<Fault>> {
        let Issue { warp, pc, lanes, cycle } = issue;
        let decoded = &self.code[pc as usize];
        if let Some(skipper) = &mut self.loop_skipper
            && matches!(decoded.op, Op::Bra { .. })
        {
            skipper.at_branch(&self.code, &self.fixed, block, warp, lanes == block.lanes(warp));
        }
        match decoded.op {
            Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } => {
                self.access_memory(block, issue, access)?;
            }
            _ if lanes == 0 => {}
            Op::Fence { device_wide } => {
                if let Some(checker) = &mut self.checker {
                    checker.fence(block, issue, device_wide);
                }
            }
            Op::Bra { target } => {
                let paths = &mut block.warps[warp].paths;
                paths.branch(lanes, target);
                return Ok(Step::moving(lanes, paths.pc == pc + 1));
            }
            Op::Exit => return self.exit(block, issue),
            Op::Bar => return self.barrier(block, issue),
            Op::Shfl(_) | Op::Vote(_) | Op::Match | Op::Redux { .. } | Op::WarpSync => {
                if !self.collective(block, issue) {
                    return self.reschedule(block, issue);
                }
            }
            Op::S2r(special) => {
                match special {
                    Special::ThreadIdx(axis) => self.out[0].0 = self.thread_indices[warp][usize::from(axis)],
                    Special::BlockIdx(axis) => self.out[0].0.fill(block.coordinates[usize::from(axis)]),
                    Special::Lane => self.out[0].0 = row(|lane| lane as u32),
                    Special::ClusterRank => self.out[0].0 = ZERO,
                    Special::Clock => (self.out[0].0, self.out[1].0) = ([cycle; WARP_SIZE], ZERO),
                }
                block.write_result(warp, decoded, &self.out, lanes);
            }
            Op::Printf { format } => self.printf(block, issue, format),
            Op::Trap { message } => {
                let text = &self.program.strings[message as usize];
                let place = self.place(block, issue, first(lanes));
                let message = format!("{} stopped the kernel: {text}", self.shape.name(&place));
                return Err(Box::new(Fault { kind: FaultKind::Trap, place, message, overrun: None }));
            }
            _ => unreachable!("every other operation is arithmetic"),
        }
        Ok(Step::moving(lanes, block.warps[warp].paths.advance(pc + 1)))
    }

    pub(super) fn place(&self, block: &Block, issue: Issue, lane: usize) -> Place {
        let span = self.program.instructions[issue.pc as usize].span;
        self.shape.place(span, issue.cycle, block.index, (issue.warp * WARP_SIZE + lane) as u32)
    }

    #[inline(never)]
    fn exit(&mut self, block: &mut Block, issue: Issue) -> Result<Step, Box<Fault>> {
        let paths = &mut block.warps[issue.warp].paths;
        paths.live &= !issue.lanes;
        paths.park(paths.active & !issue.lanes, issue.pc + 1);
        self.reschedule(block, issue)
    }

    #[inline(never)]
    fn barrier(&mut self, block: &mut Block, issue: Issue) -> Result<Step, Box<Fault>> {
        let (decoded, warp) = (&self.code[issue.pc as usize], &mut block.warps[issue.warp]);
        warp.paths.at_barrier |= issue.lanes;
        if decoded.result_words > 0 {
            let votes = warp.predicates.read(decoded.predicate_source) & issue.lanes;
            *block.barrier_count.get_or_insert(0) += votes.count_ones();
        } else if issue.lanes == warp.paths.live {
            // The warp is whole, so it stays the running path.
            warp.paths.pc += 1;
            block.warps_at_barrier += 1;
            return Ok(self.stop(block, issue, Flow::AtBarrier));
        }
        warp.paths.leave(issue.lanes, issue.pc + 1);
        self.reschedule(block, issue)
    }

    /// Finds what the warp does next, now that all its lanes are parked.
    fn reschedule(&mut self, block: &mut Block, issue: Issue) -> Result<Step, Box<Fault>> {
        if block.warps[issue.warp].paths.at_collective != 0 {
            self.complete_collectives(block, issue);
        }
        let paths = &mut block.warps[issue.warp].paths;
        paths.choose();
        if paths.active != 0 {
            Ok(Step::moving(issue.lanes, paths.pc == issue.pc + 1))
        } else if paths.at_collective != 0 {
            Err(self.deadlock(block, issue))
        } else if paths.live != 0 {
            block.warps_at_barrier += 1;
            Ok(self.stop(block, issue, Flow::AtBarrier))
        } else {
            block.live_warps -= 1;
            Ok(self.stop(block, issue, Flow::Exited))
        }
    }

    /// The warp waits or has finished, which may be all that the barrier was waiting for.
    fn stop(&mut self, block: &mut Block, issue: Issue, flow: Flow) -> Step {
        let releases_barrier = block.warps_at_barrier == block.live_warps && block.live_warps > 0;
        if releases_barrier {
            if self.checker.is_some() {
                self.check_barrier(block, issue.cycle);
            }
            if let Some(count) = block.barrier_count.take() {
                self.deliver_barrier_count(block, count);
            }
            block.warps_at_barrier = 0;
            for warp in &mut block.warps {
                warp.paths.at_barrier = 0;
                if warp.paths.active == 0 {
                    warp.paths.choose();
                }
            }
        }
        Step { lanes: issue.lanes, flow, releases_barrier }
    }

    fn deliver_barrier_count(&self, block: &mut Block, count: u32) {
        for warp in 0..block.warps() {
            let paths = &block.warps[warp].paths;
            let (waiting, parked) = (paths.at_barrier & !paths.active, paths.parked);
            for lane in each(waiting) {
                block.write_result(
                    warp,
                    &self.code[parked[lane] as usize - 1],
                    &[Line([count; WARP_SIZE])],
                    1 << lane,
                );
            }
        }
    }
}

impl Step {
    #[inline(always)]
    fn moving(lanes: LaneMask, to_next: bool) -> Self {
        Self { lanes, flow: if to_next { Flow::Next } else { Flow::Jumped }, releases_barrier: false }
    }
}
