//! Blocks arriving on an SM, meeting at barriers, and leaving.

use super::warp::Warp;
use super::{Context, Sm};
use crate::execute::Block;
use crate::report::{BlockVisit, WarpState, WarpTrack};
use crate::timing::distributor::Vacancy;
use crate::timing::server::{Cycle, NEVER, ticks};
use std::ops::Range;

#[derive(Clone)]
pub struct Resident {
    pub block: Block,
    pub visit: BlockVisit,
    unfinished_warps: u32,
    /// When its last warp so far left, or will.
    end: Cycle,
    /// When the latest arrival at the present barrier is known to all.
    pub barrier_opens: Cycle,
}

impl Sm {
    fn warps_of(&self, slot: usize) -> Range<usize> {
        slot * self.shape.warps_per_block..(slot + 1) * self.shape.warps_per_block
    }

    pub fn admit(&mut self, block: u64, vacancy: Vacancy, context: &mut Context) {
        let (slot, launch) = (vacancy.slot as usize, &context.timing.launch);
        let (started, interval) = (vacancy.from + launch.block_latency, ticks(launch.warp_interval));
        let visit = BlockVisit {
            block,
            sm: self.number,
            slot: vacancy.slot,
            dispatched: vacancy.from,
            started,
            retired: None,
        };
        let unfinished_warps = self.shape.warps_per_block as u32;
        if let Some(resident) = self.residents.get_mut(slot) {
            (resident.visit, resident.unfinished_warps) = (visit, unfinished_warps);
        } else {
            let block = context.machine.new_block();
            self.residents.push(Resident { block, visit, unfinished_warps, end: 0, barrier_opens: 0 });
            self.warps.resize(self.warps_of(slot).end, Warp::default());
            self.scoreboards.resize(self.warps.len() * context.plan.scoreboard_entries, Default::default());
        }
        context.machine.start_block(&mut self.residents[slot].block, block);
        if let Some(recorder) = &mut context.recorder {
            recorder.arrive(visit);
        }
        let mut partitions_entered = 0;
        for (in_block, warp) in self.warps_of(slot).enumerate() {
            let (partition, seat) = self.take_seat();
            let accounted = self.warp_starter.serve(started, interval);
            self.warps[warp] = Warp {
                accounted,
                charged: accounted,
                lanes: self.residents[slot].block.lanes(in_block),
                number: warp as u8,
                slot: slot as u8,
                in_block: in_block as u8,
                partition: partition as u8,
                seat,
                ..Warp::default()
            };
            if let (true, Some(recorder)) = (context.watched, &mut context.recorder) {
                recorder.start_track(warp, self.track(warp));
            }
            let core = &context.timing.core;
            self.warps[warp].hold(
                WarpState::NoInstruction,
                accounted + core.branch_stall + core.branch_refetch,
                context,
            );
            let rank =
                self.partitions[partition].scheduler.add(warp, partitions_entered & 1 << partition == 0);
            partitions_entered |= 1 << partition;
            self.resume(warp, rank, context);
        }
    }

    /// Warps go round the partitions, passing over any that is fuller than another.
    fn take_seat(&mut self) -> (usize, u8) {
        let count = self.shape.schedulers;
        let in_turn = (self.next_partition..count).chain(0..self.next_partition);
        let partition =
            in_turn.min_by_key(|&index| self.partitions[index].seats.count_ones()).unwrap_or_default();
        self.next_partition = if partition + 1 == count { 0 } else { partition + 1 };
        let seat = self.partitions[partition].seats.trailing_ones();
        self.partitions[partition].seats |= 1 << seat;
        (partition, seat as u8)
    }

    /// Lets a warp that was not in its scheduler's hands wait for its next instruction.
    fn resume(&mut self, warp: usize, rank: usize, context: &mut Context) {
        let unit = self.prepare(warp, true, context);
        let Warp { partition, accounted, .. } = self.warps[warp];
        self.partitions[usize::from(partition)].scheduler.sleep(rank, accounted, unit);
        let chance = &mut self.next_chances[usize::from(partition)];
        *chance = accounted.min(*chance);
    }

    pub(super) fn release_barrier(&mut self, slot: usize, now: Cycle, context: &mut Context) {
        let opens = self.residents[slot].barrier_opens.max(now + context.timing.l1.barrier_latency);
        for warp in self.warps_of(slot) {
            if std::mem::take(&mut self.warps[warp].at_barrier) {
                self.warps[warp].hold(WarpState::Barrier, opens, context);
                self.warps[warp].follow_path(&self.residents[slot].block);
                let rank = self.partitions[usize::from(self.warps[warp].partition)].scheduler.rank_of(warp);
                self.resume(warp, rank, context);
            }
        }
    }

    /// A block keeps all that it was given until its last warp has left.
    pub(super) fn finish_warp(&mut self, warp: usize, rank: usize, context: &mut Context) {
        let core = &context.timing.core;
        let checked = self.warps[warp].accounted + core.convergence_latency;
        let left = checked.max(self.warps[warp].drained) + core.drain_latency;
        self.warps[warp].hold(WarpState::BranchResolving, checked, context);
        self.warps[warp].hold(WarpState::Drain, left, context);
        self.warps[warp].finished = true;
        let Warp { pc, charged, accounted, .. } = self.warps[warp];
        context.counters.instructions[pc as usize].cycles += u64::from(accounted - charged);
        let Warp { slot, partition, written, .. } = self.warps[warp];
        self.partitions[usize::from(partition)].scheduler.remove(rank, self.shape.policy);
        context.distributor.end = context.distributor.end.max(written);
        let resident = &mut self.residents[usize::from(slot)];
        resident.end = resident.end.max(left);
        resident.unfinished_warps -= 1;
        if resident.unfinished_warps == 0 {
            self.retire(slot.into(), context);
        }
    }

    fn retire(&mut self, slot: usize, context: &mut Context) {
        let end = self.residents[slot].end;
        let since = self.visits(end).map(|visit| visit.started).filter(|_| self.active_until < end).min();
        let since = since.unwrap_or(end).max(self.active_until);
        context.counters.sm_active_cycles += u64::from(end.saturating_sub(since));
        self.active_until = self.active_until.max(end);
        self.residents[slot].visit.retired = Some(end);
        for warp in self.warps_of(slot) {
            let Warp { partition, seat, .. } = self.warps[warp];
            self.partitions[usize::from(partition)].seats &= !(1 << seat);
        }
        context.distributor.retire(self.number, slot as u32, end);
        if let Some(recorder) = &mut context.recorder {
            recorder.retire(self.residents[slot].visit.block, end);
        }
    }

    /// No new block starts here before this cycle.
    pub fn next_block(&self, context: &Context) -> Cycle {
        let launch = &context.timing.launch;
        if context.distributor.dispatched == context.distributor.blocks {
            return NEVER;
        }
        if self.residents.len() < self.shape.blocks {
            return 0;
        }
        let first_to_leave = self.residents.iter().filter_map(|resident| resident.visit.retired).min();
        // One that retires during the next epoch is replaced no sooner than the end of that epoch.
        first_to_leave.map_or(NEVER, |end| end + launch.retire_latency + launch.block_latency)
    }

    /// The blocks that have not left by `now`.
    pub fn visits(&self, now: Cycle) -> impl Iterator<Item = BlockVisit> {
        self.residents
            .iter()
            .map(|resident| resident.visit)
            .filter(move |visit| visit.retired.is_none_or(|end| end > now))
    }

    /// With no spells yet.
    pub fn track(&self, warp: usize) -> WarpTrack {
        let Warp { slot, in_block, partition, seat, .. } = self.warps[warp];
        let block = self.residents[usize::from(slot)].visit.block;
        WarpTrack {
            block,
            warp_in_block: in_block.into(),
            scheduler: partition.into(),
            slot: seat.into(),
            spells: Vec::new(),
            effects: Vec::new(),
        }
    }
}
