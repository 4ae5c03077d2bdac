//! Issuing one instruction, and working out when the warp will be ready for its next.

use super::accounting::account_ready;
use super::load_store::Passage;
use super::warp::{Pending, Warp};
use super::{Context, MAX_PARTITIONS, Partition, Sm};
use crate::execute::{Block, Fault, Flow, Step};
use crate::report::{Issue, Journey, MemoryTrip, WarpState};
use crate::timing::plan::{INSTRUCTIONS_PER_LINE, Kind, Planned, Unit};
use crate::timing::server::{Cycle, Server, TICKS_PER_CYCLE};

impl Warp {
    /// Moves to the path that runs next.
    #[inline(always)]
    pub fn follow_path(&mut self, block: &Block) {
        let warp = self.in_block.into();
        (self.pc, self.lanes) = (block.pc(warp), block.lanes(warp));
    }

    fn jump(&mut self, block: &Block, stall: u8, refetch: &mut Server, now: Cycle, context: &mut Context) {
        let (core, lanes) = (&context.timing.core, self.lanes);
        self.follow_path(block);
        let stalled = now + core.branch_stall.min(stall.into());
        // Turning to other lanes means looking for them first.
        let switches = self.lanes & lanes == 0;
        let resolved = stalled + core.branch_resolve + if switches { core.convergence_latency } else { 0 };
        let fetched = refetch.serve(resolved, core.refetch_interval * TICKS_PER_CYCLE) + core.branch_refetch;
        self.hold(WarpState::Wait, stalled, context);
        self.hold(WarpState::BranchResolving, resolved, context);
        self.hold(WarpState::NoInstruction, fetched, context);
    }
}

impl Sm {
    #[inline(always)]
    pub(super) fn issue(
        &mut self,
        index: usize,
        rank: usize,
        now: Cycle,
        context: &mut Context,
    ) -> Result<(), Box<Fault>> {
        let partition = &mut self.partitions[index];
        let number = partition.scheduler.warp(rank);
        let warp = &mut self.warps[number];
        let (pc, slot) = (warp.pc, usize::from(warp.slot));
        let planned = &context.plan.instructions[pc as usize];
        self.issued += 1;
        let counted = &mut context.counters.instructions[pc as usize];
        counted.issued += 1;
        counted.lanes += u64::from(warp.lanes.count_ones());
        counted.cycles += u64::from(now + 1 - std::mem::replace(&mut warp.charged, now + 1));
        warp.select(now, context);
        if let Kind::Routine(length) = planned.cost.kind {
            warp.routine_progress = (warp.routine_progress + 1) % length;
            if warp.routine_progress != 0 {
                partition.pipes.occupy(&planned.cost, now);
                warp.hold(WarpState::Wait, now + Cycle::from(planned.cost.latency), context);
                partition.scheduler.sleep(rank, warp.accounted, planned.cost.unit);
                return Ok(());
            }
        }

        partition.scheduler.issued(rank, planned.cost.unit);
        let block = &mut self.residents[slot].block;
        let step = context.machine.step(block, warp.in_block.into(), now)?;
        let is_fixed = matches!(planned.cost.kind, Kind::Fixed | Kind::Routine(_));
        if is_fixed {
            partition.pipes.occupy(&planned.cost, now);
        }
        // Most instructions leave the warp nothing to wait for but their stall count.
        if let Some(unit) = planned.runs_into
            && step.flow == Flow::Next
            && !context.watched
        {
            warp.follow_path(block);
            context.counters.states[WarpState::Wait as usize] += u64::from(planned.stall - 1);
            partition.scheduler.sleep(rank, now + Cycle::from(planned.stall), unit);
        } else {
            if !is_fixed {
                self.dispatch(number, planned, step.lanes != 0, now, context);
            }
            self.move_on(number, rank, planned, step, now, context);
        }
        if planned.dispatch_halves != 0 {
            self.hold_dispatch(index, planned.dispatch_halves, context);
        }
        Ok(())
    }

    /// Takes the warp past the instruction that it has issued.
    #[inline(always)]
    fn move_on(
        &mut self,
        number: usize,
        rank: usize,
        planned: &Planned,
        step: Step,
        now: Cycle,
        context: &mut Context,
    ) {
        if context.watched {
            self.record_effects(number, step.lanes, now, context);
        }
        let warp = &mut self.warps[number];
        let (index, slot) = (usize::from(warp.partition) % MAX_PARTITIONS, usize::from(warp.slot));
        let (block, stalled) = (&self.residents[slot].block, now + Cycle::from(planned.stall));
        match step.flow {
            Flow::Next => {
                warp.follow_path(block);
                warp.hold(WarpState::Wait, stalled, context);
            }
            Flow::Jumped => {
                warp.jump(block, planned.stall, &mut self.partitions[index].pipes.refetch, now, context)
            }
            Flow::AtBarrier => {
                warp.hold(WarpState::Wait, stalled, context);
                warp.at_barrier = true;
            }
            Flow::Exited => {
                warp.hold(WarpState::Wait, now + context.timing.core.branch_stall, context);
                self.finish_warp(number, rank, context);
            }
        }
        if matches!(step.flow, Flow::Next | Flow::Jumped) {
            let unit = self.prepare(number, step.flow == Flow::Jumped, context);
            self.partitions[index].scheduler.sleep(rank, self.warps[number].accounted, unit);
        }
        if step.releases_barrier {
            self.release_barrier(slot, now, context);
        }
    }

    /// Nothing issues while the register ports are a whole cycle behind.
    #[inline(never)]
    fn hold_dispatch(&mut self, index: usize, halves: u8, context: &mut Context) {
        let Partition { scheduler, pipes, dispatch_debt, accounted, .. } = &mut self.partitions[index];
        *dispatch_debt += halves;
        while *dispatch_debt >= 2 {
            scheduler.wake(*accounted);
            let held_up =
                (scheduler.ready() & !pipes.blocked(scheduler, *accounted), WarpState::DispatchStall);
            account_ready(scheduler, &self.warps, held_up, *accounted..*accounted + 1, context);
            (*dispatch_debt, *accounted) = (*dispatch_debt - 2, *accounted + 1);
        }
    }

    /// Holds the warp until its next instruction is fetched and has its operands. Gives the unit that it needs.
    #[inline(always)]
    pub(super) fn prepare(&mut self, number: usize, jumped: bool, context: &mut Context) -> Unit {
        let (plan, core, warp) = (context.plan, &context.timing.core, &mut self.warps[number]);
        let next = &plan.instructions[warp.pc as usize];
        if jumped | warp.pc.is_multiple_of(INSTRUCTIONS_PER_LINE) {
            warp.hold(
                WarpState::NoInstruction,
                self.instructions.fetch(warp.pc, warp.accounted, core),
                context,
            );
        }
        if let Some(line) = next.constant_line {
            warp.hold(
                WarpState::ImcMiss,
                self.load_store.constants.fetch(line.into(), warp.accounted, core),
                context,
            );
        }
        let mut last = Pending { arrives: warp.accounted, producer: 0 };
        for &entry in plan.awaited(next) {
            let pending = self.scoreboards[number * plan.scoreboard_entries + usize::from(entry)];
            last = if pending.arrives > last.arrives { pending } else { last };
        }
        if last.arrives > warp.accounted {
            let from_memory = plan.instructions[last.producer as usize].cost.unit == Unit::LgQueue;
            let state = if from_memory { WarpState::LongScoreboard } else { WarpState::ShortScoreboard };
            // The wait is the producer's cost, and not that of the instruction which happens to need its result.
            let wait = last.arrives - warp.accounted;
            context.counters.instructions[last.producer as usize].cycles += u64::from(wait);
            warp.charged += wait;
            warp.hold_for(state, last.arrives, Some(last.producer), context);
        }
        next.cost.unit
    }

    /// Sends an instruction that is not of fixed latency on its way, and marks its results busy.
    #[inline(never)]
    fn dispatch(
        &mut self,
        number: usize,
        planned: &Planned,
        has_lanes: bool,
        now: Cycle,
        context: &mut Context,
    ) {
        let (cost, timing, warp) = (&planned.cost, context.timing, &mut self.warps[number]);
        let (pc, pipes) = (warp.pc, &mut self.partitions[usize::from(warp.partition) % MAX_PARTITIONS].pipes);
        let first = number * context.plan.scoreboard_entries;
        let arrives = match cost.kind {
            Kind::Fixed | Kind::Routine(_) => return,
            Kind::Join => {
                let stalled = now + timing.core.branch_stall;
                warp.hold(WarpState::Wait, stalled, context);
                return warp.hold(
                    WarpState::BranchResolving,
                    stalled + timing.core.convergence_latency,
                    context,
                );
            }
            _ if !has_lanes => return,
            // The checker drops the lanes whose address is bad, which may be all of them.
            kind if kind.is_access() && context.machine.access().lanes == 0 => return,
            Kind::Sfu => {
                pipes.occupy(cost, now);
                now + Cycle::from(cost.latency)
            }
            Kind::Exchange => {
                let start = self.load_store.pipeline.serve(now, cost.interval);
                pipes.enqueue(cost.unit, start, now);
                start + Cycle::from(cost.latency)
            }
            Kind::Barrier => {
                // It counts only once the warp's earlier accesses have been through the load/store unit.
                let start = self
                    .barrier_unit
                    .serve(now.max(self.load_store.pipeline.free()).max(warp.shared_written), cost.interval);
                pipes.enqueue(cost.unit, start, now);
                let opens = &mut self.residents[usize::from(warp.slot)].barrier_opens;
                *opens = (start + Cycle::from(cost.latency)).max(*opens);
                *opens
            }
            Kind::Constant { line } => {
                let passage = self.load_store.constant(line.into(), cost.interval, now, timing);
                pipes.enqueue(cost.unit, passage.start, now);
                passage.reply.done
            }
            Kind::Fence { device_wide } => {
                let start = now.max(self.load_store.pipeline.free());
                let mut end = start + timing.l1.hit_latency;
                if device_wide {
                    end = warp.written.max(start + timing.l2.fence_latency);
                    self.load_store.l1.invalidate();
                }
                return warp.hold(WarpState::Membar, end, context);
            }
            Kind::Load { .. } | Kind::Store | Kind::Atomic { .. } => {
                let local_base =
                    (self.number * self.shape.max_warps + number as u32).wrapping_mul(self.shape.local_lines);
                let passage = self.load_store.access(cost.kind, local_base, now, context);
                pipes.enqueue(cost.unit, passage.start, now);
                let (counted, access) =
                    (&mut context.counters.instructions[pc as usize], context.machine.access());
                counted.pieces += u64::from(passage.pieces);
                counted.bytes += u64::from(access.lanes.count_ones() * u32::from(access.bytes));
                if !matches!(cost.kind, Kind::Load { .. }) {
                    warp.drained = self.load_store.pipeline.free();
                    let read =
                        Pending { arrives: passage.start + timing.l1.operand_read_latency, producer: pc };
                    for entries in planned.read_late.clone() {
                        self.scoreboards[first..][entries.start.into()..entries.end.into()].fill(read);
                    }
                    match cost.unit {
                        Unit::LgQueue => warp.written = warp.written.max(passage.reply.done),
                        _ => warp.shared_written = warp.drained + timing.l1.shared_store_latency,
                    }
                }
                if context.watched {
                    self.record_trip(number, cost.kind, &passage, now, context);
                }
                passage.reply.done
            }
        };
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
