//! A warp lane by lane: which lanes each instruction served, and what their variables hold.

use super::{Timeline, WarpState, WarpTrack};
use crate::isa::{LaneMask, WARP_SIZE};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What an instruction that issued in `cycle` did in `lanes`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub cycle: u32,
    pub lanes: LaneMask,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// Its guard left out the rest of the path.
    Guard,
    Exit,
    /// One word of one of [`Setup::locals`](super::Setup::locals).
    Assign {
        local: u8,
        word: u8,
        values: Box<[u32; WARP_SIZE]>,
    },
}

/// Instructions that a warp issues one after another for the same lanes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stint {
    /// The cycle and the instruction of each issue.
    pub issues: Vec<(u32, u32)>,
    pub lanes: LaneMask,
    /// With the lanes that are on the same path, and that a guard leaves out.
    pub path: LaneMask,
    /// The lanes that had returned before it.
    pub returned: LaneMask,
}

/// One variable across a warp.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaneValues {
    pub bits: [u64; WARP_SIZE],
    /// The lanes in which each of its two possible words is known.
    pub known: [LaneMask; 2],
    /// The cycle and the lanes of its latest assignment.
    pub latest: (u32, LaneMask),
}

impl Timeline {
    /// The warp that left slot `number` last before `cycle`, or else the next to come.
    pub fn nearest_warp(&self, cycle: u32, number: u32, schedulers: u32) -> Option<&WarpTrack> {
        let tracks = self.warps.iter().filter(|track| track.number(schedulers) == number);
        let starts = tracks.filter_map(|track| Some((track, track.spells.first()?.from)));
        starts.min_by_key(|&(_, start)| (start > cycle, start.abs_diff(cycle))).map(|(track, _)| track)
    }
}

impl WarpTrack {
    fn effects_in(&self, cycles: Range<u32>) -> &[Effect] {
        let before = |cycle| self.effects.partition_point(|effect| effect.cycle < cycle);
        &self.effects[before(cycles.start)..before(cycles.end)]
    }

    /// The effects of `cycles`, after the earlier returns and the earlier values that nothing has replaced.
    pub(crate) fn effects_seen_in(&self, cycles: Range<u32>) -> Vec<Effect> {
        let (mut seen, mut replaced) = (Vec::new(), [[0; 2]; 1 << u8::BITS]);
        for effect in self.effects_in(0..cycles.start).iter().rev() {
            let still_shows = match effect.change {
                Change::Guard => false,
                Change::Exit => true,
                Change::Assign { local, word, .. } => {
                    let later: &mut LaneMask = &mut replaced[usize::from(local)][usize::from(word % 2)];
                    effect.lanes & !std::mem::replace(later, *later | effect.lanes) != 0
                }
            };
            seen.extend(still_shows.then(|| effect.clone()));
        }
        seen.reverse();
        seen.extend_from_slice(self.effects_in(cycles));
        seen
    }

    pub(crate) fn forget_effects_before(&mut self, cycle: u32) {
        if !self.effects.is_empty() {
            self.effects = self.effects_seen_in(cycle..u32::MAX);
        }
    }

    /// The lanes that have a thread, in a block of so many.
    pub fn present(&self, threads: u32) -> LaneMask {
        !LaneMask::MAX.unbounded_shl(threads.saturating_sub(self.warp_in_block * WARP_SIZE as u32))
    }

    /// Of all that the track holds. If that has no issue, the one that the warp is waiting to make stands in.
    pub fn stints(&self) -> Vec<Stint> {
        let (mut stints, mut returned, mut since) = (Vec::<Stint>::new(), 0, 0);
        for spell in self.spells.iter().filter(|spell| spell.state == WarpState::Selected) {
            let exits =
                self.effects_in(since..spell.from).iter().filter(|effect| effect.change == Change::Exit);
            (returned, since) = (exits.fold(returned, |lanes, exit| lanes | exit.lanes), spell.from);
            let guard =
                self.effects_in(spell.from..spell.to).iter().find(|effect| effect.change == Change::Guard);
            let (lanes, path) = (guard.map_or(spell.lanes, |guard| guard.lanes), spell.lanes);
            let issue = (spell.from, spell.instruction);
            match stints.last_mut() {
                // An instruction that is switched off in every lane does nothing to show.
                _ if lanes == 0 => {}
                Some(last) if (last.lanes, last.path) == (lanes, path) => last.issues.push(issue),
                _ => stints.push(Stint { issues: vec![issue], lanes, path, returned }),
            }
        }
        if let ([], Some(next)) = (&stints[..], self.spells.last()) {
            let exits = self.effects.iter().filter(|effect| effect.change == Change::Exit);
            let (issues, returned) =
                (vec![(next.to, next.instruction)], exits.fold(0, |lanes, exit| lanes | exit.lanes));
            stints.push(Stint { issues, lanes: next.lanes, path: next.lanes, returned });
        }
        stints
    }

    /// Each of so many variables, once the instruction of `cycle` has run.
    pub fn values(&self, cycle: u32, locals: usize) -> Vec<LaneValues> {
        let mut all = vec![LaneValues::default(); locals];
        for effect in self.effects_in(0..cycle.saturating_add(1)) {
            let Change::Assign { local, word, values } = &effect.change else { continue };
            let Some(variable) = all.get_mut(usize::from(*local)).filter(|_| effect.lanes != 0) else {
                continue;
            };
            let shift = 32 * u32::from(word % 2);
            for lane in super::lanes_in(effect.lanes) {
                let kept = variable.bits[lane] & !(u64::from(u32::MAX) << shift);
                variable.bits[lane] = kept | u64::from(values[lane]) << shift;
            }
            variable.known[usize::from(word % 2)] |= effect.lanes;
            variable.latest = (effect.cycle, effect.lanes);
        }
        all
    }
}
