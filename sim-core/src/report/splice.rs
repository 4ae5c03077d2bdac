//! A timeline as a window that moves along a run: stretches join at one end and fall away at the other.

use super::{Timeline, WarpTrack};

impl Timeline {
    /// Appends the stretch that starts where this one ends.
    pub fn extend(&mut self, next: Timeline) {
        // A block that the next stretch does not mention finished just between the two.
        self.visits.iter_mut().for_each(|visit| _ = visit.retired.get_or_insert(next.from));
        for visit in next.visits {
            match self.visits.binary_search_by_key(&visit.block, |known| known.block) {
                Ok(at) => self.visits[at] = visit,
                Err(at) => self.visits.insert(at, visit),
            }
        }
        for track in next.warps {
            let same = |known: &&mut WarpTrack| {
                (known.block, known.warp_in_block) == (track.block, track.warp_in_block)
            };
            match self.warps.iter_mut().rfind(same) {
                Some(known) => {
                    known
                        .effects
                        .extend(track.effects.iter().filter(|effect| effect.cycle >= next.from).cloned());
                    known.extend(track);
                }
                None => self.warps.push(track),
            }
        }
        self.trips.extend(next.trips.into_iter().filter(|trip| trip.issue.cycle >= next.from));
        let known = self.activity.last().map_or(0, |activity| activity.to);
        self.activity.extend(next.activity.into_iter().filter(|activity| activity.from >= known));
        (self.to, self.last) = (next.to, next.last);
    }

    /// Effects are most of its size, and few figures read them.
    pub fn drop_effects(&mut self) {
        self.has_effects = false;
        self.warps.iter_mut().for_each(|track| track.effects = Vec::new());
    }

    pub fn forget_before(&mut self, cycle: u32) {
        let from = cycle.min(self.to).max(self.from);
        let sent = self.visits.iter().take_while(|visit| visit.dispatched < from).last();
        self.blocks_dispatched_before =
            sent.map_or(0, |visit| visit.block + 1).max(self.blocks_dispatched_before);
        self.from = from;
        self.visits.retain(|visit| visit.retired.is_none_or(|end| end > from));
        self.warps.retain_mut(|track| {
            track.spells.retain(|spell| spell.to > from);
            track.forget_effects_before(from);
            !track.spells.is_empty()
        });
        self.trips.retain(|trip| trip.done > from);
        self.activity.retain(|activity| activity.to > from);
    }
}

impl WarpTrack {
    /// Where both hold a cycle, the later stretch knows better.
    fn extend(&mut self, next: WarpTrack) {
        let Some(first) = next.spells.first() else { return };
        self.spells.truncate(self.spells.partition_point(|spell| spell.from < first.from));
        let mut rest = &next.spells[..];
        if let Some(last) = self.spells.last_mut() {
            last.to = first.from;
            if (last.state, last.instruction, last.awaited) == (first.state, first.instruction, first.awaited)
            {
                (last.to, rest) = (first.to, &rest[1..]);
            }
        }
        self.spells.extend_from_slice(rest);
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::two_warps;

    #[test]
    fn two_halves_join_into_the_whole() {
        let whole = two_warps();
        let (mut early, mut late) = (whole.clone(), whole.clone());
        (early.to, early.last, early.visits[0].retired) = (50, false, None);
        early.warps[0].spells.truncate(2);
        early.warps[0].spells[1].to = 50;
        late.forget_before(50);
        late.warps[0].spells[0].from = 50;
        early.extend(late);
        assert_eq!(early, whole);
    }

    #[test]
    fn forgetting_the_past_leaves_the_present() {
        let (whole, mut late) = (two_warps(), two_warps());
        late.forget_before(50);
        assert_eq!((late.visits.len(), late.warps.len()), (1, 1));
        let (before, after) = (whole.frame(60, 4), late.frame(60, 4));
        assert_eq!((after.blocks_dispatched, &after.running), (before.blocks_dispatched, &before.running));
        assert_eq!(after.warps[0].awaited, before.warps[0].awaited);
    }
}
