//! Accesses as they would be timed if the data were laid out perfectly. Values still come from the real addresses.

use super::SECTOR_BYTES;
use crate::execute::LaneAccess;

/// The same lanes side by side, where `sectors` is over half as many again as they need. The new place follows
/// from the first lane's address, so data that was reused is still reused, and data that was not is not.
#[cold]
pub fn coalesced(access: &LaneAccess, sectors: u32) -> Option<LaneAccess> {
    let bytes = u64::from(access.bytes);
    let needed = (access.lanes.count_ones() * u32::from(access.bytes)).div_ceil(SECTOR_BYTES);
    let start = access.address(access.lanes.trailing_zeros() as usize).wrapping_mul(32);
    let rank =
        |lane: usize| (access.lanes & ((1 << lane) - 1)).count_ones().min(access.lanes.count_ones() - 1);
    let addresses = std::array::from_fn(|lane| start + u64::from(rank(lane)) * bytes);
    (2 * sectors > 3 * needed).then(|| LaneAccess::new(access.space, access.lanes, access.bytes, addresses))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Space;

    #[test]
    fn only_a_wasteful_access_is_packed() {
        let addresses = std::array::from_fn(|lane| 8 + 4096 * lane as u64);
        let access = LaneAccess::new(Space::Global, 0x5555_5555, 4, addresses);
        let packed = coalesced(&access, 16).unwrap().low;
        assert_eq!([packed[0], packed[2], packed[30]], [256, 260, 316]);
        assert!(coalesced(&access, 3).is_none());
    }
}
