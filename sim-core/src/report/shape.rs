//! How a launch's blocks and threads are numbered, and which element a thread's usual index names.

use crate::isa::WARP_SIZE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadPlace {
    pub block_index: [u32; 3],
    pub thread_index: [u32; 3],
    /// `blockIdx * blockDim + threadIdx` along each axis.
    pub element: [u64; 3],
    pub warp: u32,
    pub lane: u32,
}

/// Numbers run along x, then y, then z.
pub fn coordinates(number: u64, sides: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sides.map(u64::from);
    [number % x, number / x % y, number / (x * y)].map(|along| along as u32)
}

impl Shape {
    /// The smallest grid that gives each element of `size` a thread.
    pub fn covering(size: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid: [0, 1, 2].map(|axis| size[axis].div_ceil(block[axis])), block }
    }

    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&side| u64::from(side)).product()
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    /// The lanes of a block's last warp that have no thread.
    pub fn idle_lanes(&self) -> u32 {
        self.threads().next_multiple_of(WARP_SIZE as u32) - self.threads()
    }

    pub fn dimensions(&self) -> usize {
        (1..3).rfind(|&axis| self.grid[axis] > 1 || self.block[axis] > 1).map_or(1, |axis| axis + 1)
    }

    pub fn place(&self, block: u64, thread: u32) -> ThreadPlace {
        let (block_index, thread_index) =
            (coordinates(block, self.grid), coordinates(thread.into(), self.block));
        let along = |axis: usize| {
            u64::from(block_index[axis]) * u64::from(self.block[axis]) + u64::from(thread_index[axis])
        };
        let (warp, lane) = (thread / WARP_SIZE as u32, thread % WARP_SIZE as u32);
        ThreadPlace { block_index, thread_index, element: [0, 1, 2].map(along), warp, lane }
    }
}

impl ThreadPlace {
    pub fn is_inside(&self, size: [u32; 3]) -> bool {
        self.element.iter().zip(size).all(|(&along, side)| along < side.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_a_thread_on_the_ragged_edge() {
        let shape = Shape::covering([14, 7, 6], [5, 4, 2]);
        assert_eq!(
            (shape.grid, shape.blocks(), shape.dimensions(), shape.idle_lanes()),
            ([3, 2, 3], 18, 3, 24)
        );
        let place = shape.place(17, 39);
        assert_eq!(
            (place.block_index, place.thread_index, place.element),
            ([2, 1, 2], [4, 3, 1], [14, 7, 5])
        );
        assert_eq!((place.warp, place.lane), (1, 7));
        assert!(!place.is_inside([14, 7, 6]) && shape.place(17, 0).is_inside([14, 7, 6]));
    }
}
