//! Where the parts of the SM figure go.

use crate::draw::{Point, Rect};
use sim_core::device::Device;
use sim_core::report::Level;

pub struct Layout {
    pub sm: Rect,
    /// L1, L2 and DRAM.
    pub stations: [Rect; 3],
    pub schedulers: u32,
    pub slots: u32,
    /// Of a warp.
    pub radius: f64,
    rows: Rect,
    /// The columns and lines of each scheduler's slots.
    wrap: [u32; 2],
}

const SCHEDULER_WIDTH: f64 = 72.0;
const LEGIBLE_PITCH: f64 = 22.0;
const LARGEST_RADIUS: f64 = 16.0;

impl Layout {
    pub fn new(device: &Device, area: Rect) -> Self {
        let narrow = area.w < 520.0;
        let (station, outside) = if narrow { (20.0, 66.0) } else { (34.0, area.w * 0.2) };
        let (sm, beyond) = area.split_across(area.w - outside, 0.0);
        let inner = sm.inset(6.0, 5.0);
        let (rows, l1) = inner.split_across(inner.w - station - 8.0, 8.0);
        let dram = Rect { x: area.right() - station - 14.0, w: station + 14.0, ..beyond };
        let l2 = Rect {
            x: (sm.right() + dram.x - station) / 2.0 - if narrow { 0.0 } else { 8.0 },
            w: station,
            ..beyond
        };
        let schedulers = device.units.schedulers;
        let slots = device.residency.warps / schedulers;
        let pitch = |lines: u32| {
            let across = (rows.w - SCHEDULER_WIDTH) / f64::from(slots.div_ceil(lines));
            across.min(rows.h / f64::from(schedulers * lines))
        };
        let roomiest = || (1..=4).max_by(|&a, &b| pitch(a).total_cmp(&pitch(b)));
        let lines = (1..=4).find(|&lines| pitch(lines) >= LEGIBLE_PITCH).or_else(roomiest).unwrap_or(1);
        let radius = (pitch(lines) / 2.0 - 2.0).min(LARGEST_RADIUS);
        Self {
            sm,
            stations: [l1, l2, dram],
            schedulers,
            slots,
            radius,
            rows,
            wrap: [slots.div_ceil(lines), lines],
        }
    }

    pub fn row(&self, scheduler: u32) -> Rect {
        self.rows.cell(scheduler, [1, self.schedulers], 3.0)
    }

    pub fn scheduler(&self, scheduler: u32) -> Rect {
        self.row(scheduler).split_across(SCHEDULER_WIDTH, 0.0).0
    }

    pub fn warp(&self, number: u32) -> Rect {
        let slots = self.row(number % self.schedulers).split_across(SCHEDULER_WIDTH, 0.0).1;
        slots.cell(number / self.schedulers, self.wrap, 0.0)
    }

    /// Each warp's requests travel at a height of their own, level with its row.
    pub fn stop(&self, number: u32, level: Level) -> Point {
        let row = self.row(number % self.schedulers);
        let station = match level {
            Level::Shared | Level::Constant | Level::L1 => self.stations[0],
            Level::L2 => self.stations[1],
            Level::Dram => self.stations[2],
        };
        let lane = (f64::from(number / self.schedulers) + 0.5) / f64::from(self.slots);
        (station.centre().0, row.y + row.h * (0.2 + 0.6 * lane))
    }
}
