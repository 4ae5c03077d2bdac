//! The 32 lanes in a row, and wires from them. The lit lane is the one pointed at, or else the one picked.

use crate::draw::{Align, Ink, Painter, Point, Rect, Spot, Type, ease, mix};
use crate::lab::Lab;
use leptos::prelude::*;
use sim_core::isa::{LaneMask, WARP_SIZE};

/// Narrower cells are too small for a number each.
const NUMBERED_WIDTH: f64 = 15.0;

#[derive(Clone, Copy)]
pub struct Strip(pub Rect);

impl Strip {
    pub const HEIGHT: f64 = 20.0;

    pub fn cell(self, lane: usize) -> Rect {
        self.0.cell(lane as u32, [WARP_SIZE as u32, 1], if self.has_room() { 2.0 } else { 1.0 })
    }

    pub fn has_room(self) -> bool {
        self.0.w >= NUMBERED_WIDTH * WARP_SIZE as f64
    }

    pub fn lit(self, painter: &Painter, lab: Lab) -> LaneMask {
        let is_under =
            |&lane: &usize| painter.pointer.is_some_and(|at| self.cell(lane).inset(-1.0, 0.0).contains(at));
        (0..WARP_SIZE).find(is_under).or(lab.focus.get().lane()).map_or(0, |lane| 1 << lane)
    }

    /// `describe` gives a lane's tip.
    pub fn draw(
        self,
        painter: &mut Painter,
        lab: Lab,
        [active, lit]: [LaneMask; 2],
        describe: &dyn Fn(usize) -> String,
    ) {
        for lane in 0..WARP_SIZE {
            let cell = self.cell(lane);
            let (back, ink) = match (has(lit, lane), has(active, lane)) {
                (true, _) => (Ink::Text, Ink::Paper),
                (_, true) => (Ink::Well, Ink::Text),
                _ => (Ink::Paper, Ink::Muted),
            };
            painter.rounded(cell, 3.0, back);
            if back == Ink::Paper {
                painter.outline(cell, 3.0, 1.0, Ink::Well);
            }
            if self.has_room() || lane % 4 == 0 {
                painter.text(&lane.to_string(), cell.centre(), Align::Centre, Type::Small, ink);
            }
            painter.spot(cell.inset(-1.0, 0.0), || spot(lab, lane, describe(lane)));
        }
    }

    pub fn wire(self, painter: &mut Painter, lane: usize, to: Point, ink: Ink, is_lit: bool) {
        let from = (self.cell(lane).centre().0, self.0.bottom());
        let at = |step: u32| f64::from(step) / 20.0;
        // A cubic Bézier curve that leaves and arrives upright.
        let down = |share: f64| share * (1.5 - share * (1.5 - share));
        let curve =
            (0..=20).map(|step| (mix(from.0, to.0, ease(at(step))), mix(from.1, to.1, down(at(step)))));
        match is_lit {
            true => painter.line(curve, 1.5, Ink::Text),
            false => painter.faded(0.55, |painter| painter.line(curve, 1.0, ink)),
        }
    }
}

pub fn has(mask: LaneMask, lane: usize) -> bool {
    mask >> lane & 1 == 1
}

/// A place that picks a lane.
pub fn spot(lab: Lab, lane: usize, text: String) -> Spot {
    Spot::new(format!("Lane {lane}"), text).on_pick(move || lab.focus.update(|focus| focus.pick_lane(lane)))
}

pub fn step_lane(lab: Lab, by: i32) {
    lab.focus.update(|focus| {
        focus.pick_lane(
            focus.lane().map_or(0, |lane| (lane as i32 + by).rem_euclid(WARP_SIZE as i32) as usize),
        )
    });
}

/// A small heading over a part of a picture.
pub fn caption(painter: &mut Painter, text: &str, over: Rect) {
    painter.text(text, (over.x, over.y - 10.0), Align::Left, Type::Label, Ink::Muted);
}
