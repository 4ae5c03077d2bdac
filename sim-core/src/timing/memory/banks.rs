//! The 32 banks of shared memory and L1. A bank gives one word in each pass, to any number of lanes.

use crate::execute::{LaneAccess, Pattern};
use crate::isa::{LaneMask, WARP_SIZE};
use crate::report::Banking;

pub const BANKS: u32 = 32;

#[inline]
pub fn shared_passes(access: &LaneAccess, banking: Banking) -> u32 {
    match banking {
        Banking::Atomic => atomic_passes(access),
        _ => bank_passes(access, banking == Banking::Merging),
    }
}

/// The passes that a load or store takes. `merges` lets neighbouring lanes share a wide word, as shared loads do.
#[inline]
pub fn bank_passes(access: &LaneAccess, merges: bool) -> u32 {
    match (access.pattern, u32::from(access.bytes / 4)) {
        (_, 0 | 1) if access.spread < 4 * BANKS => 1,
        (Pattern::Consecutive, words @ 1..) => words,
        (Pattern::Same, words) if access.lanes == LaneMask::MAX => words >> u32::from(merges),
        _ => scattered_passes(access, merges),
    }
}

#[inline(never)]
fn scattered_passes(access: &LaneAccess, merges: bool) -> u32 {
    let (items, words) = items(access);
    if words == 1 {
        // Idle lanes repeat a busy one, so they need no masking.
        return deepest_bank(&items, LaneMask::MAX, BANKS);
    }
    let groups = groups(access, &items, words, merges);
    if deepest_bank(&items, LaneMask::MAX, BANKS / words) == 1 {
        return groups.filter(|&lanes| lanes != 0).count() as u32;
    }
    groups.map(|lanes| deepest_bank(&items, lanes, BANKS / words)).sum()
}

/// The pass that serves each lane, from 0, where a bank takes its lanes in order.
pub fn lane_passes(access: &LaneAccess, banking: Banking) -> [u32; WARP_SIZE] {
    let (items, words) = items(access);
    let those =
        |holds: &dyn Fn(usize) -> bool| (0..WARP_SIZE).map(|lane| u32::from(holds(lane)) << lane).sum();
    let rivals = |lane: usize| -> LaneMask {
        those(&|other| other <= lane && (items[other] ^ items[lane]).is_multiple_of(BANKS / words))
    };
    if banking == Banking::Atomic {
        let queue = |lane| LaneAccess { lanes: access.lanes & rivals(lane), ..access.clone() };
        return std::array::from_fn(|lane| atomic_passes(&queue(lane)).saturating_sub(1));
    }
    let (mut passes, mut earlier) = ([0; WARP_SIZE], 0);
    for group in groups(access, &items, words, banking == Banking::Merging) {
        for lane in (0..WARP_SIZE).filter(|lane| group >> lane & 1 == 1) {
            let first = (group & those(&|other| items[other] == items[lane])).trailing_zeros();
            passes[lane] = earlier + deepest_bank(&items, group & rivals(first as usize), BANKS / words) - 1;
        }
        earlier += deepest_bank(&items, group, BANKS / words);
    }
    passes
}

/// What each lane asks for, counted in pieces of so many words.
#[inline(always)]
fn items(access: &LaneAccess) -> ([u32; WARP_SIZE], u32) {
    let words = u32::from(access.bytes / 4).max(1);
    let shift = 2 + words.trailing_zeros();
    (access.low.map(|address| address >> shift), words)
}

/// The lanes that go together: a wide access goes by half or quarter warps.
#[inline(always)]
fn groups(
    access: &LaneAccess,
    items: &[u32; WARP_SIZE],
    words: u32,
    merges: bool,
) -> impl Iterator<Item = LaneMask> {
    let pairs_up = |apart: usize| {
        let both_active = |lane: usize| access.lanes >> lane & access.lanes >> (lane ^ apart) & 1 == 1;
        match access.lanes {
            LaneMask::MAX => {
                items
                    .chunks_exact(4)
                    .fold(0, |bits, four| bits | (four[0] ^ four[apart]) | (four[3] ^ four[3 - apart]))
                    == 0
            }
            _ => (0..WARP_SIZE).all(|lane| items[lane] == items[lane ^ apart] || !both_active(lane)),
        }
    };
    let groups = if merges && words > 1 && (pairs_up(1) || pairs_up(2)) { words / 2 } else { words };
    let size = WARP_SIZE as u32 / groups;
    (0..groups)
        .map(move |index| access.lanes & (LaneMask::MAX >> (WARP_SIZE as u32 - size)) << (index * size))
}

/// The most distinct items that `lanes` ask of any one of `banks`.
#[inline(never)]
fn deepest_bank(items: &[u32; WARP_SIZE], lanes: LaneMask, banks: u32) -> u32 {
    if lanes == 0 {
        return 0;
    }
    let first = items[lanes.trailing_zeros() as usize];
    let mut items = *items;
    if lanes != LaneMask::MAX {
        items = std::array::from_fn(|lane| if lanes & 1 << lane != 0 { items[lane] } else { first });
    }
    let (low, high) = items.iter().fold((first, first), |(low, high), &item| (low.min(item), high.max(item)));
    if high - low < banks {
        return 1;
    }
    if items.iter().fold(0, |strays, &item| strays | u32::from((item != low) & (item != high))) == 0 {
        return 1 + u32::from((high - low) & (banks - 1) == 0);
    }
    let mut last = [u32::MAX; BANKS as usize];
    let bank = |item: u32| (item & (banks - 1)) as usize % BANKS as usize;
    items.iter().for_each(|&item| last[bank(item)] = item);
    if items.iter().all(|&item| last[bank(item)] == item) {
        return 1;
    }
    let mut depths = [0u8; BANKS as usize];
    if items.iter().zip(&items[1..]).fold(true, |rising, (left, right)| rising & (left < right)) {
        items.iter().for_each(|&item| depths[bank(item)] += 1);
    } else {
        each_distinct(&items, |item| depths[bank(item)] += 1);
    }
    depths.into_iter().max().map_or(1, u32::from)
}

#[inline]
fn each_distinct(items: &[u32; WARP_SIZE], mut visit: impl FnMut(u32)) {
    let mut seen = [u32::MAX; 4 * WARP_SIZE];
    for &item in items {
        let mut place = (item.wrapping_mul(0x9e37_79b9) >> 25) as usize;
        while seen[place] != item && seen[place] != u32::MAX {
            place = (place + 1) % seen.len();
        }
        if std::mem::replace(&mut seen[place], item) != item {
            visit(item);
        }
    }
}

/// A bank does one atomic in each pass, even where lanes name the same word.
fn atomic_passes(access: &LaneAccess) -> u32 {
    let mut depths = [0; BANKS as usize];
    for lane in (0..WARP_SIZE).filter(|lane| access.lanes >> lane & 1 == 1) {
        depths[(access.low[lane] / 4) as usize % BANKS as usize] += 1;
    }
    depths.into_iter().max().unwrap_or(0)
}

/// The constant cache serves one address at a time.
pub fn distinct_addresses(access: &LaneAccess) -> u32 {
    if access.pattern == Pattern::Same { 1 } else { deepest_bank(&access.low, access.lanes, 1) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Space;

    fn access(bytes: u8, element: impl Fn(u64) -> u64) -> LaneAccess {
        let addresses = std::array::from_fn(|lane| element(lane as u64) * u64::from(bytes));
        LaneAccess::new(Space::Shared, LaneMask::MAX, bytes, addresses)
    }

    #[test]
    fn a_stride_conflicts_by_its_common_factor_with_32() {
        let passes =
            [0, 1, 2, 3, 8, 32, 33].map(|stride| bank_passes(&access(4, |lane| lane * stride), true));
        assert_eq!(passes, [1, 1, 2, 1, 8, 32, 1]);
    }

    #[test]
    fn wide_loads_go_by_half_or_quarter_warps_unless_neighbours_share() {
        assert_eq!(bank_passes(&access(16, |lane| lane), true), 4);
        assert_eq!(bank_passes(&access(16, |lane| lane % 8), true), 4);
        assert_eq!(bank_passes(&access(16, |lane| lane / 16), true), 2);
        assert_eq!(bank_passes(&access(16, |lane| lane / 16), false), 4);
        assert_eq!(bank_passes(&access(16, |lane| 2 * lane), true), 8);
        assert_eq!(bank_passes(&access(8, |lane| lane % 16), true), 2);
        assert_eq!(bank_passes(&access(8, |lane| lane / 2), true), 1);
    }

    #[test]
    fn lanes_fill_the_counted_passes_without_sharing_a_bank() {
        for seed in 0..600 {
            let random =
                |salt: u64, bound| u64::from(super::super::scramble_below(seed * 99 + salt as u32, bound));
            let bytes = 1 << random(40, 5);
            let banking = [Banking::Plain, Banking::Merging, Banking::Atomic][random(41, 3) as usize];
            let lanes = random(42, u32::MAX) as u32 | 1;
            let address = |lane| random(lane as u64 >> random(43, 3), 200) * u64::from(bytes);
            let access = LaneAccess::new(Space::Shared, lanes, bytes, std::array::from_fn(address));
            let (passes, (items, words)) = (lane_passes(&access, banking), items(&access));
            let active = crate::report::lanes_in(lanes);
            let last = active.clone().map(|lane| passes[lane] + 1).max();
            assert_eq!(last, Some(shared_passes(&access, banking)), "seed {seed}");
            for (a, b) in active.clone().flat_map(|a| active.clone().map(move |b| (a, b))) {
                let meet = passes[a] == passes[b] && (items[a] ^ items[b]) % (BANKS / words) == 0;
                assert!(!meet || items[a] == items[b], "seed {seed}");
            }
        }
    }

    #[test]
    fn idle_lanes_cause_no_conflict() {
        let addresses = std::array::from_fn(|lane| 128 * lane as u64);
        assert_eq!(bank_passes(&LaneAccess::new(Space::Shared, 0b1011, 4, addresses), true), 3);
    }

    #[test]
    fn atomics_and_constants_serialise() {
        assert_eq!(atomic_passes(&access(4, |lane| lane % 4)), 8);
        assert_eq!(distinct_addresses(&access(4, |lane| lane % 4)), 4);
        assert_eq!(distinct_addresses(&access(4, |_| 9)), 1);
    }
}
