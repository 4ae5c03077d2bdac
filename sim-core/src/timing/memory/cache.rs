//! The tags of a sectored, set-associative cache that evicts the least recently used line.

use super::{Line, Sectors};
use crate::timing::server::Cycle;

const WAYS: usize = 16;
const NIBBLES: u64 = 0x1111_1111_1111_1111;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held {
    /// When the last sector asked for arrives.
    pub filled: Cycle,
    pub valid: Sectors,
    pub dirty: Sectors,
}

#[derive(Clone, Debug)]
struct Set {
    lines: [Line; WAYS],
    /// The ways, a nibble each, most recently used lowest.
    order: u64,
    held: [Held; WAYS],
}

#[derive(Clone, Debug)]
pub struct Cache {
    sets: Vec<Set>,
}

impl Cache {
    const EMPTY: Set = Set {
        lines: [Line::MAX; WAYS],
        order: 0xfedc_ba98_7654_3210,
        held: [Held { filled: 0, valid: 0, dirty: 0 }; WAYS],
    };

    pub fn sets_for(lines: u32) -> u32 {
        (lines / WAYS as u32).max(1)
    }

    pub fn new(sets: u32) -> Self {
        Self { sets: vec![Self::EMPTY; sets as usize] }
    }

    pub fn sets(&self) -> u32 {
        self.sets.len() as u32
    }

    pub fn clear(&mut self) {
        self.sets.fill(Self::EMPTY);
    }

    pub fn footprint(&self) -> usize {
        size_of_val(self.sets.as_slice())
    }

    /// Uses the line, making room for it if need be. Also gives any dirty line that had to leave.
    #[inline]
    pub fn touch(&mut self, set: u32, line: Line) -> (&mut Held, Option<(Line, Sectors)>) {
        let set = &mut self.sets[set as usize];
        let (way, evicted) = match set.way_of(line) {
            Some(way) => (way, None),
            None => {
                let way = (set.order >> 60) as usize;
                let (old, dirty) =
                    (std::mem::replace(&mut set.lines[way], line), std::mem::take(&mut set.held[way]).dirty);
                (way, (dirty != 0).then_some((old, dirty)))
            }
        };
        set.promote(way);
        (&mut set.held[way], evicted)
    }

    /// Looks without using.
    #[inline]
    pub fn find(&mut self, set: u32, line: Line) -> Option<&mut Held> {
        let set = &mut self.sets[set as usize];
        set.way_of(line).map(|way| &mut set.held[way])
    }
}

impl Set {
    #[inline]
    fn way_of(&self, line: Line) -> Option<usize> {
        // At most one way matches, so a sum finds it, and a sum vectorises.
        let found: u32 =
            self.lines.iter().zip(1..).map(|(&held, way)| if held == line { way } else { 0 }).sum();
        found.checked_sub(1).map(|way| way as usize % WAYS)
    }

    #[inline]
    fn promote(&mut self, way: usize) {
        let differences = self.order ^ (way as u64 * NIBBLES);
        let zero_nibbles = differences.wrapping_sub(NIBBLES) & !differences & (NIBBLES << 3);
        let newer = (1 << (zero_nibbles.trailing_zeros() - 3)) - 1;
        self.order = self.order & !(newer << 4 | 0xf) | (self.order & newer) << 4 | way as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_line_leaves() {
        let mut cache = Cache::new(1);
        for line in 0..16 {
            cache.touch(0, line).0.dirty = 1;
        }
        for line in [0, 7, 1] {
            assert_eq!(cache.touch(0, line).1, None);
        }
        let evicted: Vec<_> =
            (100..116).filter_map(|line| cache.touch(0, line).1).map(|(line, _)| line).collect();
        assert_eq!(evicted, [2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 0, 7, 1]);
    }
}
