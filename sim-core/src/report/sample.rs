//! A small run written out by hand, for the tests of the views.

use super::{Banking, BlockVisit, Issue, Journey, Level, MemoryTrip, Spell, Timeline, WarpState, WarpTrack};
use crate::isa::Space;

/// Warp 0 issues a load at cycle 10 and wakes at 110. Warp 4, of the same scheduler, issues at 12 and leaves.
pub fn two_warps() -> Timeline {
    let load = Issue { instruction: 0, cycle: 10 };
    let spell = |from, to, state, instruction| Spell {
        from,
        to,
        state,
        instruction,
        lanes: u32::MAX,
        awaited: (state == WarpState::LongScoreboard).then_some(load),
    };
    let visit = |slot: u32, retired| BlockVisit {
        block: slot.into(),
        sm: 0,
        slot,
        dispatched: slot,
        started: 10 + slot,
        retired: Some(retired),
    };
    let track = |slot: u32, spells| WarpTrack {
        block: slot.into(),
        warp_in_block: 0,
        scheduler: 0,
        slot,
        spells,
        effects: Vec::new(),
    };
    Timeline {
        to: 120,
        last: true,
        visits: vec![visit(0, 111), visit(1, 13)],
        warps: vec![
            track(
                0,
                vec![
                    spell(10, 11, WarpState::Selected, 0),
                    spell(11, 110, WarpState::LongScoreboard, 1),
                    spell(110, 111, WarpState::Selected, 1),
                ],
            ),
            track(1, vec![spell(11, 12, WarpState::Wait, 1), spell(12, 13, WarpState::Selected, 1)]),
        ],
        trips: vec![MemoryTrip {
            block: 0,
            warp_in_block: 0,
            issue: load,
            space: Space::Global,
            writes: false,
            level: Level::Dram,
            done: 110,
            journey: Journey { l1: 10, l2: 30, dram: 60, ..Journey::default() },
            banking: Banking::Merging,
            pieces: 4,
            lanes: u32::MAX,
            bytes_per_lane: 4,
            addresses: [0; 32],
        }],
        ..Timeline::default()
    }
}
