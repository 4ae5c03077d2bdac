//! When things happen. Values come from [`execute`](crate::execute), which is called as each instruction issues.
//!
//! Time moves in epochs. In each, the distributor sends its blocks and then every SM that has anything to do runs
//! on its own. Every request is answered as it is made, so an SM can miss only the arrival of a block.

mod counters;
mod distributor;
mod job;
mod memory;
mod plan;
mod recorder;
mod server;
mod sm;
#[cfg(test)]
mod tests;
mod utilisation;
mod watch;

pub use distributor::Blocks;
pub use job::{Job, Placement};
pub use memory::{BANKS, Coalescer, LINE_BYTES, MemoryShare, SECTOR_BYTES, SharedBuffer, lane_passes};
pub use server::Cycle;
pub use sm::Policy;

use crate::device::{Device, Timing};
use crate::execute::Fault;
use crate::report::{Profile, Progress};
use counters::Tally;
use job::SmShape;
use memory::L2;
use recorder::Recorder;
use server::NEVER;
use sm::{Context, Sm};

pub const EPOCH: Cycle = 128;
/// An SM that expects no block goes on for up to this long while its state is in the host's cache.
const RUN_AHEAD: Cycle = 8 * EPOCH;
/// It stops sooner after asking this many sectors of L2, which it would book ahead of other SMs.
const RUN_AHEAD_SECTORS: u64 = 256;

#[derive(Clone)]
pub struct Gpu {
    device: Device,
    timing: Timing,
    jobs: Vec<Job>,
    /// One for the whole chip, or one for each part of a partitioned one.
    memories: Vec<L2>,
    /// By number, each with its job's index. An SM is built when its first block comes.
    sms: Vec<Option<(usize, Sm)>>,
    next_events: Vec<Cycle>,
    now: Cycle,
    recorder: Option<Recorder>,
    /// The earliest so far, which waits for the other SMs to catch up with it.
    fault: Option<Box<Fault>>,
}

impl Gpu {
    /// `memory_shares` divides L2 and DRAM into separate systems, which placements name by index.
    pub fn new(
        device: &Device,
        timing: Timing,
        policy: Policy,
        placements: Vec<Placement>,
        memory_shares: Vec<MemoryShare>,
    ) -> Self {
        Self {
            jobs: placements
                .into_iter()
                .map(|placement| Job::new(placement, device, &timing, policy))
                .collect(),
            memories: memory_shares.into_iter().map(|share| L2::new(device, &timing, share)).collect(),
            sms: (0..device.sms()).map(|_| None).collect(),
            next_events: vec![NEVER; device.sms() as usize],
            now: 0,
            recorder: None,
            fault: None,
            device: device.clone(),
            timing,
        }
    }

    /// Everything before this cycle has been simulated.
    pub fn now(&self) -> Cycle {
        self.now
    }

    pub fn job(&self, index: usize) -> &Job {
        &self.jobs[index]
    }

    pub fn progress(&self, job: usize) -> Progress {
        self.jobs[job].progress(self.now)
    }

    pub fn profile(&self, job: usize) -> Profile {
        let profile = self.jobs[job].profile(self.now, &self.device, &self.timing);
        Profile { utilisation: self.utilisation(job, profile.kernel_cycles), ..profile }
    }

    pub fn is_finished(&self) -> bool {
        self.jobs.iter().all(Job::is_finished)
    }

    pub fn warp_instructions(&self) -> u64 {
        self.jobs.iter().map(|job| job.counters.warp_instructions).sum()
    }

    /// Roughly what a copy costs, in bytes, counting global memory as far as it has been written.
    pub fn footprint(&self) -> u64 {
        let sms = self.sms.iter().flatten().map(|(_, sm)| sm.footprint());
        let written =
            self.jobs.iter().map(|job| job.counters.global_store_sectors * u64::from(memory::SECTOR_BYTES));
        sms.chain(self.memories.iter().map(L2::footprint)).map(|bytes| bytes as u64).chain(written).sum()
    }

    /// Simulates the next epoch in which anything happens, or else moves on to `limit`, a multiple of [`EPOCH`].
    pub fn advance(&mut self, limit: Cycle) -> Result<(), Box<Fault>> {
        let dispatches = self.jobs.iter().map(|job| job.distributor.next_dispatch());
        let next = self.next_events.iter().copied().fold(dispatches.fold(NEVER, Cycle::min), Cycle::min);
        let next = self.fault.as_ref().map_or(next, |fault| next.min(fault.place.cycle));
        if next >= limit {
            self.now = limit;
            return Ok(());
        }
        let start = next - next % EPOCH;
        self.now = start + EPOCH;
        for job in 0..self.jobs.len() {
            self.dispatch_blocks(job);
        }
        // The SM that books the memory system first changes from epoch to epoch.
        let count = self.sms.len();
        let first = memory::scramble_below(start, count as u32) as usize;
        for number in (first..count).chain(0..first) {
            if self.next_events[number] < self.now
                && let Some(Err(fault)) = self.with_sm(number, |sm, context| run_ahead(sm, start, context))
            {
                self.next_events[number] = NEVER;
                self.fault =
                    self.fault.take().into_iter().chain([fault]).min_by_key(|fault| fault.place.cycle);
            }
        }
        self.fault.clone().filter(|fault| fault.place.cycle < self.now).map_or(Ok(()), Err)
    }

    fn dispatch_blocks(&mut self, job: usize) {
        while let Some((block, vacancy)) = self.jobs[job].distributor.dispatch_before(self.now) {
            let build =
                || (job, Sm::new(vacancy.sm, self.device.gpc_of(vacancy.sm), &self.jobs[job], &self.timing));
            self.sms[vacancy.sm as usize].get_or_insert_with(build);
            self.with_sm(vacancy.sm as usize, |sm, context| sm.admit(block, vacancy, context));
        }
    }

    #[inline]
    fn with_sm<T>(&mut self, number: usize, act: impl FnOnce(&mut Sm, &mut Context) -> T) -> Option<T> {
        let (job, sm) = self.sms[number].as_mut()?;
        let job = &mut self.jobs[*job];
        let mut context = Context {
            machine: &mut job.machine,
            plan: &job.plan,
            timing: &self.timing,
            l2: &mut self.memories[job.memory],
            distributor: &mut job.distributor,
            counters: &mut job.counters,
            watched: self.recorder.as_ref().is_some_and(|recorder| recorder.sm as usize == number),
            recorder: self.recorder.as_mut(),
        };
        let result = act(sm, &mut context);
        self.next_events[number] = sm.next_event();
        Some(result)
    }
}

/// Runs the epoch from `start`, and as many after it as the SM can without hearing from the rest of the chip.
fn run_ahead(sm: &mut Sm, start: Cycle, context: &mut Context) -> Result<(), Box<Fault>> {
    let enough = context.counters.l2.asked + RUN_AHEAD_SECTORS;
    let mut from = start;
    loop {
        let before = Tally::of(context.counters);
        context.l2.now = from;
        sm.run_until(from + EPOCH, context)?;
        if let Some(recorder) = &mut context.recorder {
            recorder.activity(sm.number(), from, Tally::of(context.counters).since(before));
        }
        from = sm.next_event() / EPOCH * EPOCH;
        if from >= start + RUN_AHEAD
            || context.counters.l2.asked >= enough
            || from + EPOCH > sm.next_block(context)
        {
            return Ok(());
        }
    }
}
