//! DRAM channels, each with a data bus, a limit on how fast it opens rows, and pauses for refresh.

use super::{LINE_BYTES, Line, SECTOR_BYTES, Sectors, interleave, scramble, scramble_below};
use crate::device::DramTiming;
use crate::timing::server::{Calendar, Cycle, Ticks, ticks};

/// Every access moves a pair of sectors.
const BURST_BYTES: u32 = 2 * SECTOR_BYTES;
const BANKS: usize = 16;

#[derive(Clone, Debug, Default)]
struct Channel {
    bus: Calendar,
    activations: Calendar,
    open_rows: [u32; BANKS],
    /// Channels take turns to refresh.
    refresh_phase: Cycle,
    was_reading: bool,
}

#[derive(Clone, Debug)]
pub struct Dram {
    channels: Vec<Channel>,
    timing: DramTiming,
    read: Ticks,
    write: Ticks,
    activation: Ticks,
    turnaround: Ticks,
}

/// The sectors that move when `sectors` are asked for.
#[inline]
pub fn whole_bursts(sectors: Sectors) -> Sectors {
    sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1
}

impl Dram {
    pub fn new(timing: DramTiming, bytes_per_cycle: f64) -> Self {
        let burst = f64::from(BURST_BYTES * timing.channels) / bytes_per_cycle;
        let channel = |index| Channel {
            refresh_phase: scramble_below(index, timing.refresh_period - timing.refresh_time),
            open_rows: [u32::MAX; BANKS],
            ..Channel::default()
        };
        Self {
            channels: (0..timing.channels).map(channel).collect(),
            timing,
            read: ticks(burst),
            turnaround: ticks(burst * timing.turnaround),
            write: ticks(burst * timing.write_cost),
            activation: ticks(burst * timing.activation_interval),
        }
    }

    /// How long the access waits for its channel.
    #[inline]
    pub fn access(&mut self, line: Line, sectors: Sectors, writes: bool, arrival: Cycle) -> Cycle {
        let row = line >> (self.timing.row_bytes / LINE_BYTES).ilog2();
        let channel = &mut self.channels[interleave(row, self.timing.channels).0 as usize];
        // The channel's own clock stands still during a refresh.
        let DramTiming { refresh_period: period, refresh_time: pause, .. } = self.timing;
        let (shifted, working) = (arrival + channel.refresh_phase, period - pause);
        let mut at = shifted / period * working + (shifted % period).min(working);
        let mut turning = 0;
        if std::mem::replace(&mut channel.open_rows[(scramble(row) >> 28) as usize], row) != row {
            at = channel.activations.serve(at, self.activation);
            // Writes go to the bus a row at a time, and it must turn round for them and back.
            turning = if std::mem::replace(&mut channel.was_reading, !writes) && writes {
                self.turnaround
            } else {
                0
            };
        }
        let bursts = whole_bursts(sectors).count_ones() / 2;
        at = channel.bus.serve(at, turning + bursts * if writes { self.write } else { self.read });
        at + at / working * pause - shifted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One channel on which a burst takes 8 cycles, and opening a row 24.
    fn one_channel() -> Dram {
        let timing = DramTiming {
            channels: 1,
            row_bytes: 512,
            turnaround: 0.0,
            latency: 0,
            activation_interval: 3.0,
            write_cost: 2.0,
            refresh_period: 1000,
            refresh_time: 100,
        };
        Dram::new(timing, 8.0)
    }

    #[test]
    fn accesses_to_one_row_queue_for_the_bus() {
        let mut dram = one_channel();
        assert_eq!(dram.access(0, 0b1111, false, 0), 0);
        assert_eq!(dram.access(1, 0b0001, true, 0), 16);
        assert_eq!(dram.access(2, 0b0001, false, 0), 32);
    }

    #[test]
    fn scattered_accesses_wait_for_rows_to_open() {
        let mut dram = one_channel();
        assert_eq!([0, 4, 8].map(|line| dram.access(line, 0b0001, false, 0)), [0, 24, 48]);
    }

    #[test]
    fn an_access_during_a_refresh_waits_for_its_end() {
        assert_eq!(one_channel().access(0, 1, false, 899), 0);
        assert_eq!(one_channel().access(0, 1, false, 930), 70);
    }
}
