//! Orders each block so that long waits start early and independent work fills them.
//!
//! The order of the source is the fallback. An instruction goes ahead of its turn only if the rest of the
//! block, in that order, would still fit the registers allowed, so scheduling never causes a spill.

mod dependences;
mod tighten;

pub use tighten::tighten;

use super::machine::{Code, Liveness};
use dependences::Dependences;

/// How far ahead of its turn an instruction may go.
const WINDOW: usize = 128;
/// Paths whose lengths differ by less than this many cycles are equally urgent.
const URGENCY_STEP: u32 = 16;

/// A number for each class of register.
pub type Counts = [i32; 3];

pub fn schedule(code: &mut Code, liveness: &Liveness, limits: Counts) {
    for index in 0..code.blocks.len() {
        let block = &code.blocks[index];
        let live = [&liveness.live_in[index][..], &liveness.live_out[index]];
        let dependences = Dependences::new(code, block, live, WINDOW);
        let order = Scheduler::new(dependences, limits).run();
        code.blocks[index].insts = order.into_iter().map(|at| block.insts[at]).collect();
    }
}

struct Scheduler {
    graph: Dependences,
    limits: Counts,
    /// The registers in use now, and after each waiting instruction if the rest keep their order.
    now: Counts,
    after: Vec<Counts>,
    done: Vec<bool>,
    ready_at: Vec<u32>,
    cycle: u32,
}

impl Scheduler {
    fn new(graph: Dependences, limits: Counts) -> Self {
        let after = graph.pressure(0..graph.tasks.len());
        let (done, ready_at) = (vec![false; after.len()], vec![0; after.len()]);
        Self { now: graph.at_entry, graph, limits, after, done, ready_at, cycle: 0 }
    }

    fn run(mut self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.done.len());
        for head in 0..self.done.len() {
            while !self.done[head] {
                let next = self.pick(head);
                self.issue(head, next);
                order.push(next);
            }
        }
        order
    }

    /// How many more registers are in use once this has issued, if it issues now.
    fn growth(&self, index: usize) -> Counts {
        let (task, mut growth) = (&self.graph.tasks[index], [0; 3]);
        for held in task.reads.iter().map(|&held| &self.graph.held[held]) {
            growth[held.class as usize] -= i32::from(held.readers.len() == 1);
        }
        for held in task.writes.iter().map(|&held| &self.graph.held[held]) {
            growth[held.class as usize] += i32::from(!held.readers.is_empty());
        }
        growth
    }

    /// What can issue soonest; among those, the most urgent; among those, the first.
    fn pick(&self, head: usize) -> usize {
        let rank = |index: usize| {
            (
                self.ready_at[index].max(self.cycle),
                std::cmp::Reverse(self.graph.tasks[index].height / URGENCY_STEP),
            )
        };
        let (mut best, mut peak) = (head, self.now);
        // A load leaves room for the earlier loads of its wave, which would otherwise miss the trip.
        let mut promised = (u32::MAX, 0);
        for index in (head..self.done.len().min(head + WINDOW)).filter(|&index| !self.done[index]) {
            let task = &self.graph.tasks[index];
            if task.travels && task.wave < promised.0 {
                promised = (task.wave, 0);
            }
            let shares_trip = task.travels && task.wave == promised.0;
            if task.waits_for == 0 && rank(index) < rank(best) {
                let mut growth = self.growth(index);
                growth[0] += if shares_trip { promised.1 } else { 0 };
                if (0..3).all(|class| growth[class] <= 0 || peak[class] + growth[class] <= self.limits[class])
                {
                    best = index;
                }
            }
            promised.1 += if shares_trip { task.writes.len() as i32 } else { 0 };
            peak = [0, 1, 2].map(|class| peak[class].max(self.after[index][class]));
        }
        best
    }

    fn issue(&mut self, head: usize, index: usize) {
        let growth = self.growth(index);
        self.now = [0, 1, 2].map(|class| self.now[class] + growth[class]);
        let task = std::mem::take(&mut self.graph.tasks[index]);
        for held in
            task.writes.iter().map(|&held| &self.graph.held[held]).filter(|held| !held.readers.is_empty())
        {
            self.after[head..index].iter_mut().for_each(|after| after[held.class as usize] += 1);
        }
        for &held in &task.reads {
            let held = &mut self.graph.held[held];
            held.readers.retain(|&reader| reader != index);
            let freed = held.readers.last().map_or(head, |&last| last.min(index));
            self.after[freed..index].iter_mut().for_each(|after| after[held.class as usize] -= 1);
        }
        self.cycle = self.cycle.max(self.ready_at[index]);
        for (follower, cycles) in task.followers {
            self.ready_at[follower] = self.ready_at[follower].max(self.cycle + cycles);
            self.graph.tasks[follower].waits_for -= 1;
        }
        self.cycle += 1;
        self.done[index] = true;
    }
}
