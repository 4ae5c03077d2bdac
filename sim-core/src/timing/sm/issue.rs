//! Issuing one instruction, and working out when the warp will be ready for its next.

use super::fetch::INSTRUCTIONS_PER_LINE;
use super::load_store::Passage;
use super::warp::{Pending, Warp};
use super::{Context, Sm};
use crate::execute::{Fault, Flow};
use crate::report::{Issue, Journey, MemoryTrip, WarpState};
use crate::timing::plan::{Kind, Planned, Unit};
use crate::timing::server::{Cycle, ticks};

impl Sm {
    #[inline]
    pub(super) fn issue(
        &mut self,
        partition: usize,
        rank: usize,
        now: Cycle,
        context: &mut Context,
    ) -> Result<(), Box<Fault>> {
        let warp = self.partitions[partition].scheduler.warp(rank);
        let Warp { pc, slot, in_block, lanes, .. } = self.warps[warp];
        let planned = &context.plan.instructions[pc as usize];
        context.counters.warp_instructions += 1;
        let counted = &mut context.counters.instructions[pc as usize];
        counted.issued += 1;
        counted.lanes += u64::from(lanes.count_ones());
        counted.cycles += u64::from(now - std::mem::replace(&mut self.warps[warp].accounted, now));
        self.hold(warp, WarpState::Selected, now + 1, context);
        if let Kind::Routine(length) = planned.cost.kind {
            let progress = &mut self.warps[warp].routine_progress;
            *progress = (*progress + 1) % length;
            if *progress != 0 {
                self.partitions[partition].pipes.occupy(&planned.cost, now);
                self.hold(warp, WarpState::Wait, now + Cycle::from(planned.cost.latency), context);
                self.partitions[partition].scheduler.sleep(
                    rank,
                    self.warps[warp].accounted,
                    planned.cost.unit,
                );
                return Ok(());
            }
        }

        let step =
            context.machine.step(&mut self.residents[usize::from(slot)].block, in_block.into(), now)?;
        if context.watched {
            self.record_effects(warp, step.lanes, now, context);
        }
        let stalled = now + Cycle::from(planned.stall);
        if planned.cost.kind == Kind::Fixed {
            self.partitions[partition].pipes.occupy(&planned.cost, now);
        } else {
            self.dispatch(warp, planned, step.lanes != 0, now, context);
        }
        match step.flow {
            Flow::Next => {
                self.follow_path(warp);
                self.hold(warp, WarpState::Wait, stalled, context);
            }
            Flow::Jumped => self.jump(warp, planned, now, context),
            Flow::AtBarrier => {
                self.hold(warp, WarpState::Wait, stalled, context);
                self.warps[warp].at_barrier = true;
            }
            Flow::Exited => {
                self.hold(warp, WarpState::Wait, now + context.timing.core.branch_stall, context);
                self.finish_warp(warp, rank, context);
            }
        }
        if matches!(step.flow, Flow::Next | Flow::Jumped) {
            let new_line = step.flow == Flow::Jumped || (pc + 1) % INSTRUCTIONS_PER_LINE == 0;
            let unit = self.prepare(warp, new_line, context);
            let (scheduler, ready) = (&mut self.partitions[partition].scheduler, self.warps[warp].accounted);
            if ready == now + 1 {
                scheduler.make_ready(rank, unit);
            } else {
                scheduler.sleep(rank, ready, unit);
            }
        }
        if step.releases_barrier {
            self.release_barrier(slot.into(), now, context);
        }
        Ok(())
    }

    /// Moves the warp to the path that runs next.
    #[inline]
    pub(super) fn follow_path(&mut self, warp: usize) {
        let warp = &mut self.warps[warp];
        let block = &self.residents[usize::from(warp.slot)].block;
        (warp.pc, warp.lanes) = (block.pc(warp.in_block.into()), block.lanes(warp.in_block.into()));
    }

    #[inline]
    fn jump(&mut self, warp: usize, planned: &Planned, now: Cycle, context: &mut Context) {
        let core = &context.timing.core;
        let Warp { lanes, partition, pc, .. } = self.warps[warp];
        self.follow_path(warp);
        let stalled = now + core.branch_stall.min(planned.stall.into());
        // Lanes that join in passing cost nothing; turning to other lanes means looking for them.
        if self.warps[warp].pc == pc + 1 {
            return self.hold(warp, WarpState::Wait, now + Cycle::from(planned.stall), context);
        }
        let switches = self.warps[warp].lanes & lanes == 0;
        let resolved = stalled + core.branch_resolve + if switches { core.convergence_latency } else { 0 };
        let refetch = &mut self.partitions[usize::from(partition)].pipes.refetch;
        let fetched = refetch.serve(resolved, ticks(core.refetch_interval)) + core.branch_refetch;
        self.hold(warp, WarpState::Wait, stalled, context);
        self.hold(warp, WarpState::BranchResolving, resolved, context);
        self.hold(warp, WarpState::NoInstruction, fetched, context);
    }

    /// Holds the warp until its next instruction is fetched and has its operands. Gives the unit that it needs.
    #[inline(always)]
    pub(super) fn prepare(&mut self, warp: usize, new_line: bool, context: &mut Context) -> Unit {
        let (plan, core) = (context.plan, &context.timing.core);
        let Warp { pc, accounted, .. } = self.warps[warp];
        let next = &plan.instructions[pc as usize];
        if new_line {
            let fetched = self.instructions.fetch(pc, accounted, core);
            self.hold(warp, WarpState::NoInstruction, fetched, context);
        }
        if let Some(line) = next.constant_line {
            let fetched = self.load_store.constants.fetch(line.into(), self.warps[warp].accounted, core);
            self.hold(warp, WarpState::ImcMiss, fetched, context);
        }
        let mut last = Pending::default();
        for &entry in plan.awaited(next) {
            let pending = self.scoreboards[warp * plan.scoreboard_entries + usize::from(entry)];
            last = if pending.arrives > last.arrives { pending } else { last };
        }
        if last.arrives > self.warps[warp].accounted {
            let from_memory = plan.instructions[last.producer as usize].cost.unit == Unit::LgQueue;
            let state = if from_memory { WarpState::LongScoreboard } else { WarpState::ShortScoreboard };
            self.hold_for(warp, state, last.arrives, Some(last.producer), context);
        }
        next.cost.unit
    }

    /// Sends an instruction that is not of fixed latency on its way, and marks its results busy.
    #[inline]
    fn dispatch(
        &mut self,
        warp: usize,
        planned: &Planned,
        has_lanes: bool,
        now: Cycle,
        context: &mut Context,
    ) {
        let Warp { pc, partition, slot, written, .. } = self.warps[warp];
        let (cost, timing) = (&planned.cost, context.timing);
        let pipes = &mut self.partitions[usize::from(partition)].pipes;
        let (start, arrives) = match cost.kind {
            Kind::Fixed | Kind::Routine(_) => return pipes.occupy(cost, now),
            Kind::Join => {
                let stalled = now + timing.core.branch_stall;
                self.hold(warp, WarpState::Wait, stalled, context);
                return self.hold(
                    warp,
                    WarpState::BranchResolving,
                    stalled + timing.core.convergence_latency,
                    context,
                );
            }
            _ if !has_lanes => return,
            // The checker drops the lanes whose address is bad, which may be all of them.
            Kind::Load { .. } | Kind::Store | Kind::Atomic { .. } if context.machine.access().lanes == 0 => {
                return;
            }
            Kind::Sfu => pipes.special_function(cost, now),
            Kind::Exchange | Kind::Barrier => {
                let start = self.load_store.turn(cost, now);
                (start, start + Cycle::from(cost.latency))
            }
            Kind::Constant { line } => {
                let passage = self.load_store.constant(line.into(), 1, now, timing);
                (passage.start, passage.reply.done)
            }
            Kind::Fence { device_wide } => {
                let start = self.load_store.turn(cost, now);
                let mut end = start + timing.l1.hit_latency;
                if device_wide {
                    end = written.max(start + timing.l2.fence_latency);
                    self.load_store.l1.invalidate();
                }
                return self.hold(warp, WarpState::Membar, end, context);
            }
            Kind::Load { .. } | Kind::Store | Kind::Atomic { .. } => {
                let local_base =
                    (self.number * self.shape.max_warps + warp as u32).wrapping_mul(self.shape.local_lines);
                let passage = self.load_store.access(cost.kind, local_base, now, context);
                let (counted, access) =
                    (&mut context.counters.instructions[pc as usize], context.machine.access());
                counted.pieces += u64::from(passage.pieces);
                counted.bytes += u64::from(access.lanes.count_ones() * u32::from(access.bytes));
                let held = &mut self.warps[warp];
                held.drained = held.drained.max(passage.start);
                if !matches!(cost.kind, Kind::Load { .. }) {
                    held.written = held.written.max(passage.reply.done);
                }
                if context.watched {
                    self.record_trip(warp, cost.kind, &passage, now, context);
                }
                (passage.start, passage.reply.done)
            }
        };
        self.partitions[usize::from(partition)].pipes.enqueue(cost.unit, start);
        if cost.kind == Kind::Barrier {
            let opens = &mut self.residents[usize::from(slot)].barrier_opens;
            *opens = arrives.max(*opens);
        }
        let first = warp * context.plan.scoreboard_entries;
        for entry in planned.results.clone() {
            self.scoreboards[first + usize::from(entry)] = Pending { arrives, producer: pc };
        }
    }

    #[cold]
    fn record_trip(&self, warp: usize, kind: Kind, passage: &Passage, now: Cycle, context: &mut Context) {
        let (Warp { pc, slot, in_block, .. }, access) = (self.warps[warp], context.machine.access());
        if let Some(recorder) = &mut context.recorder {
            recorder.trip(MemoryTrip {
                block: self.residents[usize::from(slot)].visit.block,
                warp_in_block: in_block.into(),
                issue: Issue { instruction: pc, cycle: now },
                space: access.space,
                writes: !matches!(kind, Kind::Load { .. }),
                level: passage.reply.level,
                done: passage.reply.done,
                journey: Journey::divide(
                    passage.reply.level,
                    passage.reply.done - now,
                    [passage.start - now, passage.reply.queued],
                    context.timing,
                ),
                banking: kind.banking(),
                pieces: passage.pieces,
                lanes: access.lanes,
                bytes_per_lane: access.bytes,
                addresses: std::array::from_fn(|lane| access.address(lane)),
            });
        }
    }
}
