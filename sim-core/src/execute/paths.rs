//! Where the lanes of a warp are in the program, and which of them run next.
//!
//! The lanes with the lowest instruction index run, so paths join again wherever they meet.

use super::lanes::{Row, ZERO, blend, each, mask_where};
use crate::isa::{LaneMask, WARP_SIZE};

/// Trips round a polling loop after which a path lets the others of its warp run, as it may be waiting for them.
const PATIENCE: u8 = 32;

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Paths {
    /// The index of each lane that is not active.
    pub parked: Row,
    /// Of the running path.
    pub pc: u32,
    pub active: LaneMask,
    /// The lowest index at which a parked path could run.
    rival: u32,
    /// Lanes that have not returned.
    pub live: LaneMask,
    /// Lanes that wait for the block, parked just after their barrier.
    pub at_barrier: LaneMask,
    /// Lanes that wait for other lanes, parked on their collective instruction.
    pub at_collective: LaneMask,
    /// Lanes that have given way, until nothing else can run.
    yielded: LaneMask,
    /// Whether the running path has read something that another thread may change, on this trip round a loop.
    pub polled: bool,
    spins: u8,
}

impl Paths {
    pub const FINISHED: Self = Self {
        pc: 0,
        active: 0,
        rival: u32::MAX,
        live: 0,
        at_barrier: 0,
        at_collective: 0,
        yielded: 0,
        polled: false,
        spins: 0,
        parked: ZERO,
    };

    pub fn start(&mut self, lanes: LaneMask) {
        (self.pc, self.active, self.live, self.rival) = (0, lanes, lanes, u32::MAX);
        (self.at_barrier, self.at_collective, self.yielded, self.polled, self.spins) = (0, 0, 0, false, 0);
    }

    pub fn runnable(&self) -> LaneMask {
        self.live & !self.at_barrier & !self.at_collective
    }

    /// Moves the running path, and says whether it is still the one to run.
    #[inline(always)]
    pub fn advance(&mut self, pc: u32) -> bool {
        self.pc = pc;
        pc < self.rival || self.reconsider()
    }

    #[inline(never)]
    fn reconsider(&mut self) -> bool {
        let pc = self.pc;
        self.park(self.active, pc);
        self.choose();
        self.pc == pc
    }

    pub fn branch(&mut self, taken: LaneMask, target: u32) {
        let looping = target <= self.pc && std::mem::take(&mut self.polled) && taken != self.runnable();
        self.spins += u8::from(looping);
        if self.spins >= PATIENCE {
            self.spins = 0;
            self.yielded |= taken;
        } else if taken == self.active {
            self.advance(target);
            return;
        }
        self.leave(taken, target);
        self.choose();
    }

    /// Parks the running path: `lanes` at `pc`, and the rest at the next instruction.
    pub fn leave(&mut self, lanes: LaneMask, pc: u32) {
        self.park(self.active & !lanes, self.pc + 1);
        self.park(lanes, pc);
    }

    pub fn park(&mut self, lanes: LaneMask, pc: u32) {
        if lanes != 0 {
            blend(&mut self.parked, &[pc; WARP_SIZE], lanes);
        }
    }

    pub fn parked_at(&self, pc: u32) -> LaneMask {
        mask_where(|lane| self.parked[lane] == pc)
    }

    /// Picks the path to run from among parked lanes. If there is none, no lane is active.
    pub fn choose(&mut self) {
        let runnable = self.runnable();
        if runnable & !self.yielded == 0 {
            self.yielded = 0;
        }
        if runnable == 0 {
            self.active = 0;
            return;
        }
        self.pc = self.lowest(runnable & !self.yielded);
        self.active = self.parked_at(self.pc) & runnable;
        self.yielded &= !self.active;
        self.rival = self.lowest(runnable & !self.yielded & !self.active);
    }

    fn lowest(&self, lanes: LaneMask) -> u32 {
        each(lanes).map(|lane| self.parked[lane]).min().unwrap_or(u32::MAX)
    }
}
