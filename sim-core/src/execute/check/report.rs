//! Words for what was found, and the list of findings.

use super::cell::Suspicion;
use super::shadow::Record;
use super::{Checker, Finding, FindingKind, MAX_FINDINGS};
use crate::execute::block::Block;
use crate::execute::fault::{Fault, FaultKind, Place};
use crate::execute::machine::{Issue, Machine};
use crate::execute::memory::{Region, verb};
use crate::isa::{Op, Space};

impl Machine {
    /// Reports an access out of bounds or misaligned, which `describe` is asked for only the first time.
    pub(in crate::execute) fn report_bad_access(
        &mut self,
        pc: u32,
        kind: FaultKind,
        describe: impl Fn(&Self) -> Fault,
    ) {
        let Some(mut checker) = self.checker.take() else { return };
        let kind =
            if kind == FaultKind::Misaligned { FindingKind::Misaligned } else { FindingKind::OutOfBounds };
        if checker.settled.insert((kind, pc, pc)) {
            let fault = describe(self);
            let finding =
                Finding { overrun: fault.overrun, ..Finding::new(kind, fault.place, None, fault.message) };
            self.report(&checker, finding, [pc; 2]);
        }
        self.checker = Some(checker);
    }

    /// Keeps one finding for each kind and pair of lines.
    pub(super) fn report(&mut self, checker: &Checker, mut finding: Finding, pcs: [u32; 2]) {
        // A read that races with the first write finds nothing there or something, as the warps happen to run.
        let explains = |race: &Finding, read: &Finding| {
            (race.kind, read.kind) == (FindingKind::Race, FindingKind::Uninitialized)
                && race.lines().contains(&read.lines()[0])
        };
        let repeats = |known: &Finding| (known.kind, known.lines()) == (finding.kind, finding.lines());
        if self.findings.iter().any(|known| repeats(known) || explains(known, &finding)) {
            return;
        }
        self.findings.retain(|known| !explains(&finding, known));
        if self.findings.len() == MAX_FINDINGS {
            return;
        }
        let caveat = if checker.assumed.decide(&self.program.instructions, pcs) {
            ". This depends on data that was assumed, and may not happen with yours"
        } else if checker.assumed.sizes {
            ". This may depend on sizes that were assumed: check the launch"
        } else {
            ""
        };
        finding.assumed = !caveat.is_empty();
        finding.message.push_str(caveat);
        let position = self
            .findings
            .partition_point(|known| (known.lines(), known.kind) < (finding.lines(), finding.kind));
        self.findings.insert(position, finding);
    }

    pub(super) fn describe_suspicion(
        &self,
        block: &Block,
        issue: Issue,
        region: Region,
        suspicion: Suspicion,
    ) -> Finding {
        let now = (self.place(block, issue, suspicion.lane), self.code[issue.pc as usize].op);
        let location = self.locate(region, self.access.low[suspicion.lane] + suspicion.offset);
        let what = location.map_or_else(|| "memory".into(), |location| location.spelled());
        match suspicion.earlier {
            Some(earlier) => self.describe_race(now, self.recall(earlier), &what),
            None => {
                let advice = match region.space {
                    Space::Shared => {
                        "Shared memory does not start at zero: write it first, then call __syncthreads()"
                    }
                    Space::Local => {
                        "A thread's arrays do not start at zero: give this one values first, as with = {0}"
                    }
                    _ => {
                        "cudaMalloc does not clear memory: fill it with cudaMemset or cudaMemcpy before the launch"
                    }
                };
                let (thread, verb) = (self.shape.name(&now.0), verb(now.1));
                let message = format!("{thread} {verb} {what}, which nothing has written. {advice}");
                Finding::new(FindingKind::Uninitialized, now.0, None, message)
            }
        }
    }

    fn recall(&self, record: Record) -> (Place, Op) {
        let instruction = &self.program.instructions[record.pc() as usize];
        (
            self.shape.place(instruction.span, record.cycle, u64::from(record.block) - 1, record.thread()),
            instruction.op,
        )
    }

    fn describe_race(&self, later: (Place, Op), earlier: (Place, Op), what: &str) -> Finding {
        // The write leads, so that the finding reads the same whichever came first.
        let rank = |(place, op): (Place, Op)| {
            (!matches!(op, Op::Store { .. }), matches!(op, Op::Load { .. }), place.span)
        };
        let ((place, op), (other, other_op)) =
            if rank(earlier) < rank(later) { (earlier, later) } else { (later, earlier) };
        let same_line = (place.span.file, place.span.line) == (other.span.file, other.span.line);
        let advice = if place.block_index != other.block_index {
            "Blocks run in any order and cannot wait for each other: update it with an atomic such as atomicAdd, \
             give each block its own output, or split the work into two launches"
        } else if same_line && matches!(other_op, Op::Store { .. }) {
            "Give each thread an element of its own, or update it with an atomic such as atomicAdd"
        } else if same_line {
            "To accumulate, use an atomic such as atomicAdd; otherwise read into a variable, call __syncthreads() \
             (within one warp, __syncwarp()), and then write"
        } else if place.warp == other.warp && self.shape.block.iter().product::<u32>() <= 32 {
            "The lanes of a warp need not run in step: put __syncwarp() between the two"
        } else {
            "Put __syncthreads() between the two, and in a loop also before the next trip overwrites it \
             (within one warp, __syncwarp() is enough)"
        };
        let line = if same_line { "the same line".into() } else { format!("line {}", other.span.line) };
        let message = format!(
            "{} {} {what}, and {} {} it on {line}, with nothing to say which comes first. {advice}",
            self.shape.name(&place),
            verb(op),
            self.shape.name(&other),
            verb(other_op)
        );
        Finding::new(FindingKind::Race, place, Some(other), message)
    }
}
