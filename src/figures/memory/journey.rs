//! One access's cycles as a bar, leg by leg.

use super::Followed;
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::figures::strip::caption;
use crate::lab::Lab;
use crate::ui::format::{counted, grouped};
use crate::ui::sentence::data_of;
use leptos::prelude::*;
use sim_core::report::{Leg, Level};

pub const HEIGHT: f64 = 76.0;

/// Its label, and what completes "It is …".
fn names(leg: Leg) -> (&'static str, &'static str) {
    match leg {
        Leg::Queue(Level::Dram) => ("queue", "queuing for DRAM"),
        Leg::Queue(Level::L2) => ("queue", "queuing for L2"),
        Leg::Queue(_) => ("queue", "queuing in the SM"),
        Leg::Out(Level::Dram) => ("to DRAM", "on its way from L2 to DRAM"),
        Leg::Out(Level::L2) => ("to L2", "on its way from L1 to L2"),
        Leg::Out(_) => ("to L1", "on its way to L1"),
        Leg::Back(Level::Dram) => ("back to L2", "on its way back from DRAM"),
        Leg::Back(Level::L2) => ("back to L1", "on its way back from L2"),
        Leg::Back(_) => ("home", "on its way back from L1"),
    }
}

pub fn tell(lab: Lab, Followed { warp, trip }: &Followed) -> String {
    let setup = lab.run.setup.read();
    let Some(setup) = setup.as_ref() else { return String::new() };
    let now = lab.player.told_cycle.get();
    let state = match trip.legs().into_iter().find(|(_, cycles)| cycles.contains(&now)) {
        _ if now == trip.issue.cycle => "It issues in this cycle".into(),
        Some((leg, _)) => format!("It is {}", names(leg).1),
        None if now < trip.issue.cycle => format!("It will issue at cycle {}", grouped(trip.issue.cycle)),
        None => format!("It was done at cycle {}", grouped(trip.done)),
    };
    format!(
        "Warp {warp} {} {}. The trip to {} and back takes {}: {} travelling and {} queuing. {state}.",
        if trip.writes { "writes" } else { "reads" },
        data_of(setup, lab.job.read().source(), trip.issue.instruction),
        trip.level.name(),
        counted(trip.done - trip.issue.cycle, "cycle"),
        grouped(trip.journey.travelling()),
        grouped(trip.journey.queued()),
    )
}

pub fn draw(painter: &mut Painter, lab: Lab, followed: &Followed, area: Rect) {
    let (trip, bar) = (&followed.trip, Rect { y: area.y + 26.0, h: 24.0, ..area });
    let (from, to) = (f64::from(trip.issue.cycle), f64::from(trip.done));
    let x = |cycle: f64| bar.x + bar.w * ((cycle - from) / (to - from).max(1.0)).clamp(0.0, 1.0);
    let heading = format!(
        "The trip of warp {}, from cycle {} to {}",
        followed.warp,
        grouped(trip.issue.cycle),
        grouped(trip.done)
    );
    caption(painter, &heading, bar);
    for (leg, cycles) in trip.legs() {
        let (left, (label, doing)) = (x(cycles.start.into()), names(leg));
        let cell = Rect { x: left, w: (x(cycles.end.into()) - left - 1.5).max(1.0), ..bar };
        let (back, ink) =
            if matches!(leg, Leg::Queue(_)) { (Ink::Idle, Ink::Paper) } else { (Ink::Memory, Ink::OnMemory) };
        let count = grouped(cycles.len() as u32);
        painter.rounded(cell, 3.0, back);
        if cell.w > 7.0 * count.len() as f64 + 2.0 {
            painter.text(&count, cell.centre(), Align::Centre, Type::Strong, ink);
        }
        if cell.w > 4.6 * label.len() as f64 {
            painter.text(
                label,
                (cell.centre().0, bar.bottom() + 11.0),
                Align::Centre,
                Type::Small,
                Ink::Muted,
            );
        }
        painter.spot(cell.inset(-1.0, -4.0), || {
            let (followed, text) =
                (followed.clone(), format!("It is {doing}, from cycle {}.", grouped(cycles.start)));
            Spot::new(counted(cycles.len() as u32, "cycle"), text)
                .on_pick(move || followed.go_to(lab, cycles.start))
        });
    }
    let now = x(lab.player.cycle.get());
    painter.faded(0.45, |painter| painter.fill_moving(bar.split_across(now - bar.x, 0.0).1, Ink::Paper));
    painter.fill_moving(Rect { x: now - 0.75, w: 1.5, ..bar.inset(0.0, -3.0) }, Ink::Text);
}
