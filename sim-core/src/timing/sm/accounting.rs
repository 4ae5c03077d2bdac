//! Puts every cycle of every resident warp into exactly one state.

use super::scheduler::{Ranks, Scheduler, each_rank};
use super::warp::Warp;
use super::{Context, Sm};
use crate::report::{Spell, WarpState};
use crate::timing::plan::{Plan, Unit};
use crate::timing::server::Cycle;
use std::ops::Range;

fn throttle(unit: Unit) -> WarpState {
    match unit {
        Unit::LgQueue => WarpState::LgThrottle,
        Unit::MioQueue | Unit::Sfu => WarpState::MioThrottle,
        _ => WarpState::MathPipeThrottle,
    }
}

impl Warp {
    /// Keeps the warp in `state` until `end`, if it is not accounted for that far already.
    #[inline(always)]
    pub fn hold(&mut self, state: WarpState, end: Cycle, context: &mut Context) {
        self.hold_for(state, end, None, context);
    }

    /// The same, while it waits for the result of the instruction `producer`.
    #[inline(always)]
    pub fn hold_for(&mut self, state: WarpState, end: Cycle, producer: Option<u32>, context: &mut Context) {
        if end > self.accounted {
            context.counters.states[state as usize] += u64::from(end - self.accounted);
            if context.watched {
                self.record(state, self.accounted..end, producer, context);
            }
            (self.accounted, self.state) = (end, state);
        }
    }

    /// The cycle in which it issues. Those cycles are counted with the instructions.
    #[inline(always)]
    pub fn select(&mut self, now: Cycle, context: &mut Context) {
        self.accounted = now + 1;
        if context.watched {
            self.state = WarpState::Selected;
            self.record(WarpState::Selected, now..now + 1, None, context);
        }
    }

    fn spell(&self, state: WarpState, cycles: Range<Cycle>) -> Spell {
        Spell {
            from: cycles.start,
            to: cycles.end,
            state,
            instruction: self.pc,
            lanes: self.lanes,
            awaited: None,
        }
    }

    #[cold]
    fn record(&self, state: WarpState, cycles: Range<Cycle>, producer: Option<u32>, context: &mut Context) {
        if let Some(recorder) = &mut context.recorder {
            recorder.spell(self.number.into(), self.spell(state, cycles), producer);
        }
    }
}

/// Counts a partition's ready warps: those `passed_over` could have issued but for `reason`, and the others' units are full.
#[inline(always)]
pub fn account_ready(
    scheduler: &Scheduler,
    warps: &[Warp],
    (passed_over, reason): (Ranks, WarpState),
    cycles: Range<Cycle>,
    context: &mut Context,
) {
    let mut charge = |ranks: Ranks, state: WarpState| {
        context.counters.states[state as usize] +=
            u64::from(ranks.count_ones()) * u64::from(cycles.end - cycles.start);
        if context.watched {
            each_rank(ranks)
                .for_each(|rank| warps[scheduler.warp(rank)].record(state, cycles.clone(), None, context));
        }
    };
    charge(passed_over, reason);
    let blocked = scheduler.ready() & !passed_over;
    if blocked != 0 {
        let needing = |unit: Unit| blocked & scheduler.needing(unit as usize);
        let (lg, mio) = (needing(Unit::LgQueue), needing(Unit::MioQueue) | needing(Unit::Sfu));
        charge(lg, throttle(Unit::LgQueue));
        charge(mio, throttle(Unit::MioQueue));
        charge(blocked & !lg & !mio, throttle(Unit::Alu));
    }
}

impl Sm {
    /// Each unfinished warp's state at `now` as far as it is not yet counted, or else the last that is.
    pub fn present_spells(&self, now: Cycle, plan: &Plan) -> Vec<(usize, Spell)> {
        let present = |(index, warp): (usize, &Warp)| {
            let (state, end) = match warp.state {
                state if warp.accounted > now => (state, warp.accounted),
                _ if warp.finished => return None,
                _ if warp.at_barrier => (WarpState::Barrier, now),
                _ => (throttle(plan.instructions[warp.pc as usize].cost.unit), now),
            };
            Some((index, warp.spell(state, now..end)))
        };
        self.warps.iter().enumerate().filter_map(present).collect()
    }
}
