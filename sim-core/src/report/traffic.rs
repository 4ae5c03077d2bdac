//! What a whole launch moves through the memory hierarchy.

use super::{Part, Profile, SECTOR_BYTES, Setup};
use crate::isa::Space;

/// The way into one level from the level nearer the registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// In both directions, in whole sectors.
    pub bytes: u64,
    /// The share of the launch for which its busiest part was busy.
    pub full: f64,
    /// The share of the sectors asked of a cache that it had.
    pub hits: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Traffic {
    /// Into L1, L2 and DRAM.
    pub links: [Link; 3],
    /// What lanes ask of shared memory, which is reached over the same link as L1.
    pub shared_bytes: u64,
}

impl Traffic {
    pub fn of(profile: &Profile, setup: &Setup) -> Self {
        let costs = || setup.listing.iter().map(|listed| listed.space).zip(&profile.instructions);
        let cached = costs().filter(|(space, _)| space.is_some_and(|space| space.may_be(false)));
        let l1_sectors: u64 = cached.map(|(_, cost)| cost.pieces).sum();
        let link = |bytes: u64, parts: &[Part], hit_percent: Option<f64>| Link {
            bytes,
            full: parts
                .iter()
                .filter_map(|part| profile.utilisation.get(part))
                .fold(0.0, |most, &share| share.max(most)),
            hits: hit_percent.filter(|_| bytes > 0).map(|percent| percent / 100.0),
        };
        let sector = u64::from(SECTOR_BYTES);
        Self {
            links: [
                link(l1_sectors * sector, &[Part::LoadStore], Some(profile.l1_hit_percent)),
                link(profile.l2_sectors * sector, &[Part::Ports, Part::L2], Some(profile.l2_hit_percent)),
                link(profile.dram_read_bytes + profile.dram_write_bytes, &[Part::Dram], None),
            ],
            shared_bytes: costs()
                .filter(|(space, _)| *space == Some(Space::Shared))
                .map(|(_, cost)| cost.bytes)
                .sum(),
        }
    }
}
