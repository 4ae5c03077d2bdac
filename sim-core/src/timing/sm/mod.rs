//! A streaming multiprocessor: resident blocks, and partitions that each issue from their own warps.

mod accounting;
mod effects;
mod fetch;
mod issue;
mod load_store;
mod pipes;
mod residents;
mod scheduler;
mod warp;

pub use effects::EarlierEffects;
pub use scheduler::Policy;

use super::counters::Counters;
use super::distributor::Distributor;
use super::memory::L2;
use super::plan::{Plan, Unit};
use super::recorder::Recorder;
use super::server::{Cycle, NEVER, Server, TICKS_PER_CYCLE};
use super::{Job, SmShape};
use crate::device::Timing;
use crate::execute::{Fault, Machine};
use crate::isa::WARP_SIZE;
use crate::report::Part;
use fetch::InstructionCache;
use load_store::LoadStore;
use pipes::Pipes;
use residents::Resident;
use scheduler::Scheduler;
use warp::{Pending, Warp};

const MAX_PARTITIONS: usize = 4;

/// Everything outside the SM that it works with.
pub struct Context<'a> {
    pub machine: &'a mut Machine,
    pub plan: &'a Plan,
    pub timing: &'a Timing,
    pub l2: &'a mut L2,
    pub distributor: &'a mut Distributor,
    pub counters: &'a mut Counters,
    /// Present while a timeline is being kept; `watched` if it is this SM's.
    pub recorder: Option<&'a mut Recorder>,
    pub watched: bool,
}

#[derive(Clone, Debug)]
struct Partition {
    scheduler: Scheduler,
    pipes: Pipes,
    /// A bit for each warp slot in use.
    seats: u32,
    /// The cycle up to which its ready warps' states are counted.
    accounted: Cycle,
}

#[derive(Clone)]
pub struct Sm {
    number: u32,
    shape: SmShape,
    partitions: Vec<Partition>,
    /// For each partition, the next cycle in which it may issue. It costs nothing until then.
    next_chances: [Cycle; MAX_PARTITIONS],
    residents: Vec<Resident>,
    warps: Vec<Warp>,
    /// The warps' scoreboards, one after another.
    scoreboards: Vec<Pending>,
    instructions: InstructionCache,
    load_store: LoadStore,
    warp_starter: Server,
    next_partition: usize,
    /// The cycles before this are counted as active where they were.
    active_until: Cycle,
    pub issued: u64,
}

impl Sm {
    pub fn new(number: u32, gpc: u32, job: &Job, timing: &Timing) -> Self {
        let partition =
            Partition { scheduler: Scheduler::default(), pipes: Pipes::new(timing), seats: 0, accounted: 0 };
        Self {
            number,
            shape: job.shape,
            partitions: vec![partition; job.shape.schedulers],
            next_chances: [NEVER; MAX_PARTITIONS],
            residents: Vec::new(),
            warps: Vec::new(),
            scoreboards: Vec::new(),
            instructions: InstructionCache::new(&timing.core, job.plan.instructions.len()),
            load_store: LoadStore::new(job.shape.l1_bytes, timing, gpc),
            warp_starter: Server::default(),
            next_partition: 0,
            active_until: 0,
            issued: 0,
        }
    }

    /// Roughly what a copy of it costs, in bytes.
    pub fn footprint(&self) -> usize {
        const ROW: usize = size_of::<[u32; WARP_SIZE]>();
        self.load_store.l1.footprint()
            + self.scoreboards.len() * ROW
            + self.residents.len() * self.shape.private_bytes
    }

    /// The work that its parts have done, each summed over the partitions that have one.
    pub fn busy_ticks(&self, part: Part) -> u64 {
        let pipe = |unit: Unit| {
            self.partitions.iter().map(|partition| partition.pipes.busy_ticks(unit)).sum::<u64>()
        };
        match part {
            Part::Fma => pipe(Unit::Fp32) + pipe(Unit::FmaHeavy),
            Part::Alu => pipe(Unit::Alu),
            Part::Fp64 => pipe(Unit::Fp64),
            Part::Sfu => pipe(Unit::SfuQueue),
            Part::Tensor => pipe(Unit::Tensor),
            Part::LoadStore => self.load_store.pipeline.busy_ticks,
            Part::ConstantCache => self.load_store.constant_port.busy_ticks,
            Part::Ports => self.load_store.l1.port.busy_ticks,
            Part::Schedulers => self.issued * u64::from(TICKS_PER_CYCLE),
            Part::Distributor | Part::L2 | Part::Atomics | Part::Dram => 0,
        }
    }

    /// The next cycle in which anything can happen here.
    #[inline]
    pub fn next_event(&self) -> Cycle {
        self.next_chances.into_iter().fold(NEVER, Cycle::min)
    }

    pub fn run_until(&mut self, horizon: Cycle, context: &mut Context) -> Result<(), Box<Fault>> {
        let issued_before = context.counters.warp_instructions;
        loop {
            let now = self.next_event();
            if now >= horizon {
                self.issued += context.counters.warp_instructions - issued_before;
                return Ok(());
            }
            // Partitions take turns to be first at the units that they share.
            for turn in 0..MAX_PARTITIONS {
                let partition = (turn + now as usize) % MAX_PARTITIONS;
                if self.next_chances[partition] == now {
                    self.schedule(partition, now, context)?;
                }
            }
        }
    }

    /// One cycle of one partition, and the cycles after it in which nothing changes.
    #[inline]
    fn schedule(&mut self, index: usize, now: Cycle, context: &mut Context) -> Result<(), Box<Fault>> {
        let Partition { scheduler, accounted, .. } = &mut self.partitions[index];
        let skipped = std::mem::replace(accounted, now + 1)..now;
        if scheduler.ready() != 0 && !skipped.is_empty() {
            self.account_ready(index, 0, skipped, context);
        }
        let Partition { scheduler, pipes, .. } = &mut self.partitions[index];
        scheduler.wake(now);
        let mut eligible = scheduler.eligible(&pipes.opens, now);
        let mut chosen = [0; 2];
        let width = self.shape.issue_width.min(eligible.count_ones() as usize);
        for warp in &mut chosen[..width] {
            *warp = scheduler.select(eligible, self.shape.policy);
            eligible &= !(1 << *warp);
        }
        if scheduler.ready() != 0 {
            self.account_ready(index, eligible, now..now + 1, context);
        }
        // The younger goes first, so that its leaving does not change the other's rank.
        if width == 2 {
            self.issue(index, chosen[0].max(chosen[1]), now, context)?;
            chosen[0] = chosen[0].min(chosen[1]);
        }
        if width > 0 {
            self.issue(index, chosen[0], now, context)?;
        }
        let Partition { scheduler, pipes, .. } = &self.partitions[index];
        self.next_chances[index] = if scheduler.ready() == 0 {
            scheduler.next_wake()
        } else {
            scheduler.next_chance(&pipes.opens, now)
        };
        Ok(())
    }
}
