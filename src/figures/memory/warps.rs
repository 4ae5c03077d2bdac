//! The watched SM's warps, from which one that waits for memory can be picked.

use crate::draw::{Ink, Painter, Rect};
use crate::figures::sm::{describe_spell, draw_warp};
use crate::figures::strip::caption;
use crate::lab::Lab;
use leptos::prelude::*;
use sim_core::report::Issue;

const CAPTION: f64 = 24.0;
const CELL: f64 = 23.0;

fn grid(lab: Lab, width: f64) -> [u32; 2] {
    let columns = if width >= 32.0 * CELL { 32 } else { 16 };
    [columns, lab.device.get().residency.warps.div_ceil(columns)]
}

pub fn height(lab: Lab, width: f64) -> f64 {
    CAPTION + CELL * f64::from(grid(lab, width)[1])
}

pub fn pick(lab: Lab, number: u32, awaited: Option<Issue>) {
    lab.focus.update(|focus| {
        focus.follow(number);
        focus.instruction = awaited.map(|issue| issue.instruction);
    });
    lab.step_to(lab.player.now());
}

pub fn draw(painter: &mut Painter, lab: Lab, area: Rect) {
    let (area, focus, now) = (area.split_down(CAPTION, 0.0).1, lab.focus.get(), lab.player.cycle.get());
    let cell = |number| area.cell(number, grid(lab, area.w), 0.0);
    caption(painter, &format!("The warps of SM {}. Pick an amber one to follow its load.", focus.sm), area);
    (0..lab.device.get().residency.warps)
        .for_each(|number| painter.disc(cell(number).centre(), 1.5, Ink::Line));
    lab.with_frame(|frame| {
        let followed = frame.and_then(|frame| focus.followed(frame)).map(|warp| warp.number);
        for warp in frame.iter().flat_map(|frame| &frame.warps) {
            let (number, awaited, centre) = (warp.number, warp.spell.awaited, cell(warp.number).centre());
            let glow = f64::from(warp.last_issue == Some(warp.spell));
            draw_warp(painter, warp, centre, 9.0, now, glow);
            if Some(number) == followed {
                painter.ring(centre, 11.0, 1.0, 1.5, Ink::Text);
            }
            painter.spot(cell(number), || {
                describe_spell(lab, warp.track, warp.spell).on_pick(move || pick(lab, number, awaited))
            });
        }
    });
}
