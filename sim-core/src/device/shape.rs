//! The limits on a launch's grid and block.

use super::{Device, MAX_THREADS_PER_BLOCK};

const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];

impl Device {
    pub fn max_grid(&self) -> [u32; 3] {
        [if self.compute_capability < 30 { 65_535 } else { i32::MAX as u32 }, 65_535, 65_535]
    }

    /// Refuses what the driver refuses as an invalid configuration, naming the limit.
    pub fn check_shape(&self, grid: [u32; 3], block: [u32; 3]) -> Result<(), String> {
        check_sides("block", "threads", block, MAX_BLOCK)?;
        let [x, y, z] = block;
        if x * y * z > MAX_THREADS_PER_BLOCK {
            return Err(format!(
                "a block of {x} × {y} × {z} has {} threads, and the limit is {MAX_THREADS_PER_BLOCK}",
                x * y * z
            ));
        }
        check_sides("grid", "blocks", grid, self.max_grid())
    }
}

fn check_sides(whole: &str, parts: &str, sides: [u32; 3], limits: [u32; 3]) -> Result<(), String> {
    for ((side, limit), axis) in sides.into_iter().zip(limits).zip(['x', 'y', 'z']) {
        if side == 0 {
            return Err(format!(
                "the {whole} has 0 {parts} along {axis}, and needs at least 1; \
                 if that comes from a division, round it up: (n + size - 1) / size"
            ));
        }
        if side > limit {
            return Err(format!("the {whole} has {side} {parts} along {axis}, and the limit is {limit}"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_limit_that_is_broken() {
        let check = |id, grid, block| Device::find(id).unwrap().check_shape(grid, block);
        assert_eq!(check("h100", [65_536, 65_535, 1], [16, 1, 64]), Ok(()));
        for (id, grid, block, expected) in [
            ("h100", [0, 1, 1], [32, 1, 1], "grid has 0 blocks along x"),
            ("h100", [1, 65_536, 1], [32, 1, 1], "along y, and the limit is 65535"),
            ("gtx480", [65_536, 1, 1], [32, 1, 1], "along x, and the limit is 65535"),
            ("h100", [1, 1, 1], [1, 1, 65], "along z, and the limit is 64"),
            ("h100", [1, 1, 1], [64, 32, 1], "2048 threads, and the limit is 1024"),
        ] {
            let message = check(id, grid, block).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
