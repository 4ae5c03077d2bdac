//! What the reader has picked. Every figure lights the same things.

use sim_core::isa::WARP_SIZE;
use sim_core::report::{Frame, Pattern, WarpView};
use std::ops::{Range, RangeInclusive};

pub const SPANS: RangeInclusive<u32> = 32..=8192;
const WARP: u32 = WARP_SIZE as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Focus {
    pub sm: u32,
    /// The slot to follow: warps come and go, and the slot stays.
    pub warp: u32,
    /// A pinned block. Without one, the block is that of the followed warp.
    pub block: Option<u64>,
    /// Within the pinned block.
    pub thread: u32,
    /// Within the followed warp, where no block is pinned.
    pub lane: Option<u32>,
    /// Its place in the listing.
    pub instruction: Option<u32>,
    /// What `coalescing` and `banks` show in place of an access of the kernel.
    pub pattern: Option<Pattern>,
    /// The cycles that the timeline shows at once.
    pub span: u32,
    /// Whether it shows the whole launch instead.
    pub whole: bool,
    pub all_schedulers: bool,
    /// The lab's open tab, where it is not the first.
    pub view: Option<&'static str>,
    /// Whether the editor is open.
    pub editing: bool,
    pub against: Axis,
}

/// What the sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Threads,
    Registers,
    Shared,
    Device,
}

impl Axis {
    pub const ALL: [Self; 4] = [Self::Threads, Self::Registers, Self::Shared, Self::Device];

    pub fn id(self) -> &'static str {
        ["threads", "registers", "shared", "device"][self as usize]
    }
}

impl Default for Focus {
    fn default() -> Self {
        Self {
            sm: 0,
            warp: 0,
            block: None,
            thread: 0,
            lane: None,
            instruction: None,
            pattern: None,
            span: 2048,
            whole: false,
            all_schedulers: false,
            view: None,
            editing: false,
            against: Axis::Threads,
        }
    }
}

impl Focus {
    /// The number of the slot to follow: that of the pinned thread's warp, while it is on the watched SM.
    pub fn slot(&self, frame: &Frame) -> u32 {
        let pinned = |warp: &&WarpView| {
            (Some(warp.track.block), warp.track.warp_in_block) == (self.block, self.thread / WARP)
        };
        frame.warps.iter().find(pinned).map_or(self.warp, |warp| warp.number)
    }

    pub fn followed<'f, 'a>(&self, frame: &'f Frame<'a>) -> Option<&'f WarpView<'a>> {
        frame.followed(self.slot(frame))
    }

    /// The block and the thread in it that the figures light.
    pub fn thread(&self, frame: Option<&Frame>) -> (u64, u32) {
        let of_followed = |frame| {
            self.followed(frame)
                .map(|warp| (warp.track.block, warp.track.warp_in_block * WARP + self.lane.unwrap_or(0)))
        };
        self.block.map(|block| (block, self.thread)).or_else(|| of_followed(frame?)).unwrap_or_default()
    }

    pub fn lane(&self) -> Option<usize> {
        self.block.map(|_| self.thread % WARP).or(self.lane).map(|lane| lane as usize)
    }

    pub fn pick_lane(&mut self, lane: usize) {
        (self.block, self.thread, self.lane) = (None, 0, Some(lane as u32));
    }

    pub fn follow(&mut self, warp: u32) {
        (self.warp, self.block, self.thread) = (warp, None, 0);
    }

    pub fn watch(&mut self, sm: u32) {
        (self.sm, self.block, self.thread) = (sm, None, 0);
    }

    /// One step out or in. Past the widest span comes the whole launch.
    pub fn zoomed(self, out: bool) -> Self {
        match (self.whole, out) {
            (true, _) => Self { whole: out, ..self },
            (_, true) => {
                Self { whole: self.span == *SPANS.end(), span: (self.span * 2).min(*SPANS.end()), ..self }
            }
            _ => Self { span: (self.span / 2).max(*SPANS.start()), ..self },
        }
    }

    /// The timeline's cycles. The playhead crosses the first part of them, and then they scroll.
    pub fn window(&self, cycle: f64) -> Range<f64> {
        let span = f64::from(self.span);
        let start = (cycle - 0.6 * span).max(0.0);
        start..start + span
    }
}
