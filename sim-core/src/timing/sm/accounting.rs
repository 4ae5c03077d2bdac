//! Puts every cycle of every resident warp into exactly one state.

use super::scheduler::Ranks;
use super::{Context, Sm};
use crate::report::{Spell, WarpState};
use crate::timing::plan::Unit;
use crate::timing::server::Cycle;
use std::ops::Range;

fn throttle(unit: Unit) -> WarpState {
    match unit {
        Unit::LgQueue => WarpState::LgThrottle,
        Unit::MioQueue | Unit::SfuQueue => WarpState::MioThrottle,
        _ => WarpState::MathPipeThrottle,
    }
}

impl Sm {
    /// Keeps the warp in `state` until `end`, if it is not accounted for that far already.
    #[inline(always)]
    pub(super) fn hold(&mut self, warp: usize, state: WarpState, end: Cycle, context: &mut Context) {
        self.hold_for(warp, state, end, None, context);
    }

    /// The same, while it waits for the result of the instruction `producer`.
    #[inline(always)]
    pub(super) fn hold_for(
        &mut self,
        warp: usize,
        state: WarpState,
        end: Cycle,
        producer: Option<u32>,
        context: &mut Context,
    ) {
        let held = &mut self.warps[warp];
        let from = held.accounted;
        if end > from {
            context.counters.states[state as usize] += u64::from(end - from);
            context.counters.instructions[producer.unwrap_or(held.pc) as usize].cycles +=
                u64::from(end - from);
            (held.accounted, held.state) = (end, Some(state));
            if context.watched {
                self.record(warp, state, from..end, producer, context);
            }
        }
    }

    /// Counts the partition's ready warps: those `passed_over` could have issued, and the others' units are full.
    #[inline]
    pub(super) fn account_ready(
        &self,
        partition: usize,
        passed_over: Ranks,
        cycles: Range<Cycle>,
        context: &mut Context,
    ) {
        let scheduler = &self.partitions[partition].scheduler;
        let mut charge = |ranks: Ranks, state: WarpState| {
            context.counters.states[state as usize] +=
                u64::from(ranks.count_ones()) * u64::from(cycles.end - cycles.start);
            if context.watched {
                for rank in (0..Ranks::BITS as usize).filter(|rank| ranks >> rank & 1 == 1) {
                    self.record(scheduler.warp(rank), state, cycles.clone(), None, context);
                }
            }
        };
        charge(passed_over, WarpState::NotSelected);
        let blocked = scheduler.ready() & !passed_over;
        if blocked != 0 {
            let lg = blocked & scheduler.ready_for(Unit::LgQueue);
            let mio = blocked & (scheduler.ready_for(Unit::MioQueue) | scheduler.ready_for(Unit::SfuQueue));
            charge(lg, throttle(Unit::LgQueue));
            charge(mio, throttle(Unit::MioQueue));
            charge(blocked & !lg & !mio, throttle(Unit::Alu));
        }
    }

    fn spell(&self, warp: usize, state: WarpState, cycles: Range<Cycle>) -> Spell {
        let warp = &self.warps[warp];
        Spell {
            from: cycles.start,
            to: cycles.end,
            state,
            instruction: warp.pc,
            lanes: warp.lanes,
            awaited: None,
        }
    }

    #[cold]
    pub(super) fn record(
        &self,
        warp: usize,
        state: WarpState,
        cycles: Range<Cycle>,
        producer: Option<u32>,
        context: &mut Context,
    ) {
        if let Some(recorder) = &mut context.recorder {
            recorder.spell(warp, self.spell(warp, state, cycles), producer);
        }
    }

    /// Each unfinished warp's state at `now` as far as it is not yet counted, or else the last that is.
    pub fn present_spells(&self, now: Cycle, plan: &crate::timing::plan::Plan) -> Vec<(usize, Spell)> {
        let present = |(index, warp): (usize, &super::Warp)| {
            let (state, end) = match warp.state? {
                state if warp.accounted > now => (state, warp.accounted),
                _ if warp.finished => return None,
                _ if warp.at_barrier => (WarpState::Barrier, now),
                _ => (throttle(plan.instructions[warp.pc as usize].cost.unit), now),
            };
            Some((index, self.spell(index, state, now..end)))
        };
        self.warps.iter().enumerate().filter_map(present).collect()
    }
}
