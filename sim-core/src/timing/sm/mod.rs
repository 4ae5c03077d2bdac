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
use super::plan::Plan;
use super::recorder::Recorder;
use super::server::{Cycle, NEVER, Server};
use super::{Job, SmShape};
use crate::device::Timing;
use crate::execute::{Fault, Machine};
use crate::isa::WARP_SIZE;
use crate::report::{Part, WarpState};
use accounting::account_ready;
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
    /// Half cycles by which the register ports are behind.
    dispatch_debt: u8,
    /// The last cycle in which it went on to a second instruction.
    paired_at: Cycle,
}

#[derive(Clone)]
pub struct Sm {
    number: u32,
    shape: SmShape,
    partitions: [Partition; MAX_PARTITIONS],
    /// For each partition, the next cycle in which it may issue. It costs nothing until then.
    next_chances: [Cycle; MAX_PARTITIONS],
    residents: Vec<Resident>,
    warps: Vec<Warp>,
    /// The warps' scoreboards, one after another.
    scoreboards: Vec<Pending>,
    instructions: InstructionCache,
    load_store: LoadStore,
    warp_starter: Server,
    barrier_unit: Server,
    next_partition: usize,
    /// The cycles before this are counted as active where they were.
    active_until: Cycle,
    issued: u64,
}

impl Sm {
    pub fn new(number: u32, gpc: u32, job: &Job, timing: &Timing) -> Self {
        let partition = Partition {
            scheduler: Scheduler::default(),
            pipes: Pipes::new(timing),
            seats: 0,
            accounted: 0,
            dispatch_debt: 0,
            paired_at: 0,
        };
        Self {
            number,
            shape: job.shape,
            partitions: std::array::from_fn(|_| partition.clone()),
            next_chances: [NEVER; MAX_PARTITIONS],
            residents: Vec::new(),
            warps: Vec::new(),
            scoreboards: Vec::new(),
            instructions: InstructionCache::new(&timing.core, job.plan.instructions.len()),
            load_store: LoadStore::new(job.shape.l1_bytes, timing, gpc),
            warp_starter: Server::default(),
            barrier_unit: Server::default(),
            next_partition: 0,
            active_until: 0,
            issued: 0,
        }
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Roughly what a copy of it costs, in bytes.
    pub fn footprint(&self) -> usize {
        const ROW: usize = size_of::<[u32; WARP_SIZE]>();
        self.load_store.l1.footprint()
            + self.scoreboards.len() * ROW
            + self.residents.len() * self.shape.private_bytes
    }

    /// The work that a part which its partitions share has done.
    pub fn busy_ticks(&self, part: Part) -> u64 {
        match part {
            Part::LoadStore => self.load_store.pipeline.busy_ticks,
            Part::ConstantCache => self.load_store.constant_port.busy_ticks,
            Part::Ports => self.load_store.l1.port.busy_ticks,
            _ => 0,
        }
    }

    /// The next cycle in which anything can happen here, and in which partition.
    #[inline]
    fn next_chance(&self) -> (Cycle, usize) {
        let [a, b, c, d] = self.next_chances;
        let (left, right) = (if b < a { (b, 1) } else { (a, 0) }, if d < c { (d, 3) } else { (c, 2) });
        if right.0 < left.0 { right } else { left }
    }

    #[inline]
    pub fn next_event(&self) -> Cycle {
        self.next_chance().0
    }

    #[inline(never)]
    pub fn run_until(&mut self, horizon: Cycle, context: &mut Context) -> Result<(), Box<Fault>> {
        let issued_before = self.issued;
        while let (now, partition) = self.next_chance()
            && now < horizon
        {
            self.schedule(partition % MAX_PARTITIONS, now, context)?;
        }
        context.counters.warp_instructions += self.issued - issued_before;
        context.counters.states[WarpState::Selected as usize] += self.issued - issued_before;
        Ok(())
    }

    /// One cycle of one partition, and the cycles before it in which nothing changed.
    #[inline(always)]
    fn schedule(&mut self, index: usize, now: Cycle, context: &mut Context) -> Result<(), Box<Fault>> {
        let partition = &mut self.partitions[index];
        let since = std::mem::replace(&mut partition.accounted, now + 1);
        if since < now && partition.scheduler.ready() != 0 {
            account_ready(
                &partition.scheduler,
                &self.warps,
                (0, WarpState::NotSelected),
                since..now,
                context,
            );
        }
        let Partition { scheduler, pipes, .. } = partition;
        scheduler.wake(now);
        let eligible = scheduler.ready() & !pipes.blocked(scheduler, now);
        if eligible == 0 {
            partition.accounted = now;
            self.next_chances[index] = pipes.next_opening(scheduler).min(scheduler.next_wake());
            return Ok(());
        }
        let rank = scheduler.select(eligible, self.shape.policy);
        if scheduler.ready() != 0 {
            // A scheduler that issues two comes back to this cycle, and counts the other warps then.
            if self.shape.issue_width > 1 && std::mem::replace(&mut partition.paired_at, now) != now {
                partition.accounted = now;
            } else {
                account_ready(
                    scheduler,
                    &self.warps,
                    (eligible & !(1 << rank), WarpState::NotSelected),
                    now..now + 1,
                    context,
                );
            }
        }
        self.issue(index, rank, now, context)?;
        let Partition { scheduler, accounted, .. } = &self.partitions[index];
        self.next_chances[index] = if scheduler.ready() == 0 { scheduler.next_wake() } else { *accounted };
        Ok(())
    }
}
