//! Keeps the detail that a [`Timeline`] shows. It only listens, so watching changes nothing.

use super::counters::Tally;
use super::{Cycle, EPOCH};
use crate::isa::WARP_SIZE;
use crate::report::{Activity, BlockVisit, Effect, Issue, MemoryTrip, Spell, Timeline, WarpState, WarpTrack};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Recorder {
    pub sm: u32,
    /// Nothing is known of the cycles before this.
    pub since: Cycle,
    visits: BTreeMap<u64, BlockVisit>,
    /// By the warp's number in the SM; then those whose place another warp has taken.
    tracks: BTreeMap<usize, Track>,
    earlier_tracks: Vec<WarpTrack>,
    trips: Vec<MemoryTrip>,
    /// By the start of each epoch.
    activity: BTreeMap<Cycle, Activity>,
    sms: u32,
    peaks: Tally,
}

#[derive(Clone, Debug)]
struct Track {
    track: WarpTrack,
    /// When each instruction was last issued.
    issues: BTreeMap<u32, Cycle>,
}

fn append(spells: &mut Vec<Spell>, spell: Spell) {
    match spells.last_mut() {
        Some(last)
            if *last == (Spell { from: last.from, to: spell.from, ..spell })
                && spell.state != WarpState::Selected =>
        {
            last.to = spell.to;
        }
        _ => spells.push(spell),
    }
}

impl Recorder {
    pub fn new(sm: u32, since: Cycle, sms: u32, peaks: Tally) -> Self {
        Self { sm, since, sms, peaks, ..Self::default() }
    }

    pub fn arrive(&mut self, visit: BlockVisit) {
        self.visits.insert(visit.block, visit);
    }

    pub fn retire(&mut self, block: u64, cycle: Cycle) {
        self.visits.entry(block).and_modify(|visit| visit.retired = Some(cycle));
    }

    pub fn start_track(&mut self, warp: usize, track: WarpTrack) {
        let earlier = self.tracks.insert(warp, Track { track, issues: BTreeMap::new() });
        self.earlier_tracks.extend(earlier.map(|earlier| earlier.track));
    }

    pub fn spell(&mut self, warp: usize, spell: Spell, producer: Option<u32>) {
        let Some(Track { track, issues }) = self.tracks.get_mut(&warp) else { return };
        if spell.state == WarpState::Selected {
            issues.insert(spell.instruction, spell.from);
        }
        let awaited =
            producer.and_then(|instruction| Some(Issue { instruction, cycle: *issues.get(&instruction)? }));
        append(&mut track.spells, Spell { awaited, ..spell });
    }

    pub fn effect(&mut self, warp: usize, effect: Effect) {
        self.tracks.entry(warp).and_modify(|known| known.track.effects.push(effect));
    }

    pub fn trip(&mut self, trip: MemoryTrip) {
        self.trips.push(trip);
    }

    /// What one SM did in the epoch that starts at `from`.
    pub fn activity(&mut self, sm: u32, from: Cycle, done: Tally) {
        let idle = || Activity {
            from,
            to: from + EPOCH,
            issue_share: vec![0.0; self.sms as usize],
            ..Activity::default()
        };
        let activity = self.activity.entry(from).or_insert_with(idle);
        let add =
            |share: &mut f32, done: u64, peak: u64| *share = (*share + done as f32 / peak as f32).min(1.0);
        add(&mut activity.issue_share[sm as usize], done.issued, self.peaks.issued);
        add(&mut activity.l2_share, done.l2_sectors, self.peaks.l2_sectors);
        add(&mut activity.dram_share, done.dram_bytes, self.peaks.dram_bytes);
    }

    /// Roughly what it holds, in bytes.
    pub fn footprint(&self) -> usize {
        let of_track = |track: &WarpTrack| {
            size_of_val(&track.spells[..]) + track.effects.len() * (size_of::<Effect>() + 4 * WARP_SIZE)
        };
        let tracks = self.tracks.values().map(|track| &track.track).chain(&self.earlier_tracks);
        tracks.map(of_track).sum::<usize>()
            + size_of_val(&self.trips[..])
            + self.visits.len() * size_of::<BlockVisit>()
            + self.activity.len() * 4 * self.sms as usize
    }

    pub fn forget_before(&mut self, cycle: Cycle) {
        self.since = self.since.max(cycle);
        self.visits.retain(|_, visit| visit.retired.is_none_or(|end| end > cycle));
        for track in self.tracks.values_mut().map(|track| &mut track.track).chain(&mut self.earlier_tracks) {
            // A warp's last spell says where its next one starts.
            let over = track
                .spells
                .partition_point(|spell| spell.to <= cycle)
                .min(track.spells.len().saturating_sub(1));
            track.spells.drain(..over);
            track.forget_effects_before(cycle);
        }
        self.earlier_tracks.retain(|track| track.spells.last().is_some_and(|spell| spell.to > cycle));
        self.trips.retain(|trip| trip.done >= cycle);
        self.activity.retain(|_, activity| activity.to > cycle);
    }

    /// `present` is each unfinished warp's state at the end of what has been simulated.
    pub fn timeline(&self, cycles: Range<Cycle>, present: &[(usize, Spell)], dispatched: u64) -> Timeline {
        let Range { start: from, end: to } = cycles;
        let clip = |track: &WarpTrack, present: Option<&Spell>| {
            let mut spells = track.spells_in(from..to).to_vec();
            let known = track.spells.last().map_or(self.since, |spell| spell.to);
            if let Some(&present) = present.filter(|present| known < to.min(present.to)) {
                append(&mut spells, Spell { from: known, ..present });
            }
            (!spells.is_empty()).then(|| WarpTrack {
                spells,
                effects: track.effects_seen_in(from..to),
                ..*track
            })
        };
        let present_of =
            |warp: usize| present.iter().find(|(other, _)| *other == warp).map(|(_, spell)| spell);
        let mut warps: Vec<WarpTrack> = (self.earlier_tracks.iter().filter_map(|track| clip(track, None)))
            .chain(self.tracks.iter().filter_map(|(&warp, track)| clip(&track.track, present_of(warp))))
            .collect();
        warps.sort_by_key(|track| (track.block, track.warp_in_block));
        let overlaps =
            |visit: &&BlockVisit| visit.dispatched < to && visit.retired.is_none_or(|end| end > from);
        let not_yet_sent = self.visits.values().find(|visit| visit.dispatched >= from);
        Timeline {
            from,
            to,
            last: false,
            has_effects: true,
            watched_sm: self.sm,
            blocks_dispatched_before: not_yet_sent.map_or(dispatched, |visit| visit.block),
            visits: self.visits.values().filter(overlaps).copied().collect(),
            warps,
            trips: self
                .trips
                .iter()
                .filter(|trip| trip.issue.cycle < to && trip.done >= from)
                .cloned()
                .collect(),
            activity: self
                .activity
                .values()
                .filter(|activity| activity.from < to && activity.to > from)
                .cloned()
                .collect(),
        }
    }
}
