//! An arrow from a stall back to the instruction whose result it waits for.

use super::Scale;
use crate::draw::{Align, Ink, Painter, Rect, Type, mix};
use crate::lab::Lab;
use crate::ui::sentence::quote;
use leptos::prelude::*;
use sim_core::report::Issue;
use std::f64::consts::PI;

const RISE: f64 = 13.0;

/// `cycle` is within the stall, and `row` is its warp's.
pub fn draw(painter: &mut Painter, lab: Lab, scale: &Scale, row: Rect, cycle: f64, awaited: Issue) {
    let setup = lab.run.setup.read();
    let Some(setup) = setup.as_ref() else { return };
    let (from, to, y) = (scale.x(cycle), scale.x(f64::from(awaited.cycle) + 0.5), row.centre().1);
    // It bows upwards, unless there is no room above the row.
    let side = if y - scale.plot.y > RISE + 16.0 { -1.0 } else { 1.0 };
    let edge = y + side * (row.h / 2.0).min(12.0);
    let point = |step: u32| {
        let angle = PI * f64::from(step) / 16.0;
        (mix(to, from, (1.0 + angle.cos()) / 2.0), edge + side * (4.0 + (RISE - 4.0) * angle.sin().sqrt()))
    };
    painter.line(
        [(from, y)].into_iter().chain((0..16).map(point)).chain([(to, edge + side * 4.0)]),
        1.0,
        Ink::Text,
    );
    painter.polygon([(to, edge), (to - 3.0, edge + side * 5.0), (to + 3.0, edge + side * 5.0)], Ink::Text);
    let quote = quote(setup, "", awaited.instruction);
    let text = format!("waits for {} on line {}", quote.opcode, quote.line);
    let width = 5.4 * text.len() as f64 + 8.0;
    let label =
        Rect::new((from + 5.0).min(scale.plot.right() - width), edge + side * RISE - 7.0, width, 14.0);
    painter.rounded(label, 7.0, Ink::Text);
    painter.text(&text, label.centre(), Align::Centre, Type::Small, Ink::Paper);
}
