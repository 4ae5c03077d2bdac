//! One SM over a whole launch, in as few bins as a picture can show.

use super::{Stance, Timeline};
use std::ops::Range;

const MOST_BINS: usize = 400;

/// What one scheduler's warps did in a bin's cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Warp cycles, in the order of [`Stance::ALL`].
    pub stances: [u64; Stance::ALL.len()],
    /// Cycles in which it had warps, and those of them in which it issued nothing.
    pub occupied: u64,
    pub idle: u64,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            stances: std::array::from_fn(|at| a.stances[at] + b.stances[at]),
            occupied: a.occupied + b.occupied,
            idle: a.idle + b.idle,
        })
    }
}

/// The cycles before `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overview {
    pub to: u32,
    /// Whether the launch ends there.
    pub last: bool,
    cycles_per_bin: u32,
    /// Each with a tally for each scheduler.
    bins: Vec<Vec<Tally>>,
    schedulers: usize,
}

impl Overview {
    pub fn new(schedulers: u32) -> Self {
        Self { to: 0, last: false, cycles_per_bin: 1, bins: Vec::new(), schedulers: schedulers as usize }
    }

    /// Takes in the rest of a timeline that holds the cycle `to`.
    pub fn extend(&mut self, timeline: &Timeline) {
        while timeline.to.div_ceil(self.cycles_per_bin) as usize > MOST_BINS {
            let merge = |pair: &[Vec<Tally>]| {
                (0..self.schedulers).map(|at| pair.iter().map(|bin| bin[at]).sum()).collect()
            };
            (self.bins, self.cycles_per_bin) =
                (self.bins.chunks(2).map(merge).collect(), 2 * self.cycles_per_bin);
        }
        let (new, width) = (self.to..timeline.to.max(self.to), self.cycles_per_bin);
        self.bins.resize(new.end.div_ceil(width) as usize, vec![Tally::default(); self.schedulers]);
        for track in &timeline.warps {
            for spell in track.spells_in(new.clone()) {
                let (from, to) = (spell.from.max(new.start), spell.to.min(new.end));
                for bin in from / width..to.div_ceil(width) {
                    let cycles = to.min((bin + 1) * width) - from.max(bin * width);
                    let tally = &mut self.bins[bin as usize][track.scheduler as usize];
                    tally.stances[spell.state.stance() as usize] += u64::from(cycles);
                }
            }
        }
        for scheduler in 0..self.schedulers {
            for (cycle, issued) in new.clone().zip(timeline.issues(scheduler as u32, new.clone())) {
                let tally = &mut self.bins[(cycle / width) as usize][scheduler];
                tally.occupied += u64::from(issued.is_some());
                tally.idle += u64::from(issued == Some(false));
            }
        }
        (self.to, self.last) = (new.end, timeline.last);
    }

    /// Each bin's cycles, and its sum over some of the schedulers.
    pub fn bins(&self, schedulers: Range<u32>) -> Vec<(Range<u32>, Tally)> {
        let summed = |(index, bin): (u32, &Vec<Tally>)| {
            let from = index * self.cycles_per_bin;
            let tallies = bin.iter().take(schedulers.end as usize).skip(schedulers.start as usize);
            (from..self.to.min(from + self.cycles_per_bin), tallies.copied().sum())
        };
        (0..).zip(&self.bins).map(summed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::two_warps;
    use super::*;

    #[test]
    fn every_cycle_is_counted_once_however_the_bins_merge() {
        let mut overview = Overview::new(4);
        for to in [50, 120, 5000] {
            overview.extend(&Timeline { to, ..two_warps() });
        }
        let bins = overview.bins(0..4);
        assert_eq!((bins.len(), &bins[312].0), (313, &(4992..5000)));
        let total: Tally = bins.into_iter().map(|bin| bin.1).sum();
        assert_eq!(total, Tally { stances: [3, 0, 1, 99, 0], occupied: 101, idle: 98 });
    }
}
