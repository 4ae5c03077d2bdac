//! Finds barriers that only some of a block's threads reach.

use super::flow::reaches;
use super::{Checker, Finding, FindingKind};
use crate::execute::block::Block;
use crate::execute::lanes::{each, first};
use crate::execute::machine::{Issue, Machine};
use crate::execute::memory::verb;
use crate::isa::Op;

/// A thread at its barrier, or at the access that it made instead.
struct Thread {
    issue: Issue,
    lane: usize,
}

impl Machine {
    /// Every thread of the block is now waiting at a barrier, or has returned.
    #[inline(never)]
    pub(in crate::execute) fn check_barrier(&mut self, block: &Block, cycle: u32) {
        let Some(mut checker) = self.checker.take() else { return };
        let slot = block.checker_slot.unwrap_or(0);
        let waiting = || waiting_threads(block, cycle);
        if !checker.residents[slot].is_broken
            && let Some(waiter) = waiting().min_by_key(|it| it.issue.pc)
        {
            let span = |it: &Thread| self.program.instructions[it.issue.pc as usize].span;
            let elsewhere = waiting().find(|it| span(it) != span(&waiter));
            if let Some(stray) = elsewhere.or_else(|| self.bypasser(&mut checker, block, waiter.issue.pc)) {
                checker.residents[slot].is_broken = true;
                let pcs = [waiter.issue.pc, stray.issue.pc];
                if checker.settled.insert((FindingKind::DivergentBarrier, pcs[0], pcs[1])) {
                    let finding = self.describe_barrier(block, &waiter, &stray);
                    self.report(&checker, finding, pcs);
                }
            }
        }
        checker.residents[slot].order.pass_barrier(cycle);
        self.checker = Some(checker);
    }

    /// A thread that has returned, and whose last access came after it had turned away from the barrier.
    fn bypasser(&self, checker: &mut Checker, block: &Block, barrier: u32) -> Option<Thread> {
        let code = &self.program.instructions;
        for (warp, order) in checker.residents[block.checker_slot.unwrap_or(0)].order.warps.iter().enumerate()
        {
            for lane in each(order.accessed & !block.warps[warp].paths.live) {
                let pc = order.last_pc[lane];
                let bypasses = || {
                    !reaches(code, pc, barrier, None) || (pc > barrier && reaches(code, 0, pc, Some(barrier)))
                };
                if *checker.bypasses.entry((barrier, pc)).or_insert_with(bypasses) {
                    return Some(Thread {
                        issue: Issue { warp, pc, lanes: 1 << lane, cycle: order.last_cycle[lane] },
                        lane,
                    });
                }
            }
        }
        None
    }

    fn describe_barrier(&self, block: &Block, waiter: &Thread, stray: &Thread) -> Finding {
        let (place, other) =
            (self.place(block, waiter.issue, waiter.lane), self.place(block, stray.issue, stray.lane));
        let instead = match self.code[stray.issue.pc as usize].op {
            Op::Bar => "waits at another".into(),
            op => format!("{} memory", verb(op)),
        };
        let message = format!(
            "{} waits at this barrier, but {} goes past it and {instead} on line {}. Every thread of a block must \
             reach the same __syncthreads(): move it out of the branch, or give all threads the same trips round the loop",
            self.shape.name(&place),
            self.shape.name(&other),
            other.span.line
        );
        Finding::new(FindingKind::DivergentBarrier, place, Some(other), message)
    }
}

/// One for a warp that waits whole, and otherwise one for each lane.
fn waiting_threads(block: &Block, cycle: u32) -> impl Iterator<Item = Thread> {
    block.warps.iter().enumerate().flat_map(move |(warp, state)| {
        let paths = &state.paths;
        let is_whole = paths.active != 0;
        each(if is_whole { 1 << first(paths.active) } else { paths.at_barrier }).map(move |lane| {
            let pc = if is_whole { paths.pc } else { paths.parked[lane] } - 1;
            Thread { issue: Issue { warp, pc, lanes: 1 << lane, cycle }, lane }
        })
    })
}
