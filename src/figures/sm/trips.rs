//! Memory accesses on their way: a hollow request goes out from a warp, and a solid reply comes back.

use super::layout::Layout;
use crate::draw::{Align, Ink, Painter, Point, Rect, Spot, Type, ease, mix};
use crate::lab::Lab;
use leptos::prelude::*;
use sim_core::report::{Frame, Level, MemoryTrip};

/// The cycles of a long trip that are drawn between the warp and L1, each way.
const INSIDE_CYCLES: f64 = 24.0;

pub fn draw_stations(painter: &mut Painter, layout: &Layout) {
    for (rect, (name, term)) in
        layout.stations.into_iter().zip([("L1", "l1"), ("L2", "l2"), ("DRAM", "dram")])
    {
        painter.rounded(rect, 5.0, Ink::Well);
        painter.spot(rect, || Spot::term(term));
        painter.text(
            name,
            rect.centre(),
            Align::Centre,
            if rect.w < 8.5 * name.len() as f64 { Type::Small } else { Type::Strong },
            Ink::Text,
        );
    }
}

pub fn draw(painter: &mut Painter, lab: Lab, layout: &Layout, frame: &Frame) {
    let now = lab.player.cycle.get();
    let followed = lab.focus.get().followed(frame);
    // The followed warp's own go on top.
    let own = |trip: &MemoryTrip| followed.is_some_and(|warp| trip.is_of(warp.track));
    for &trip in
        frame.trips.iter().filter(|trip| !own(trip)).chain(frame.trips.iter().filter(|trip| own(trip)))
    {
        let Some(warp) = frame.warps.iter().find(|warp| trip.is_of(warp.track)) else { continue };
        let route = Route::new(layout, warp.number, trip);
        let (elapsed, total) = (now - f64::from(trip.issue.cycle), f64::from(trip.done - trip.issue.cycle));
        let returning = elapsed > total / 2.0 && !trip.writes;
        let from_home = if trip.writes { elapsed / 2.0 } else { elapsed.min(total - elapsed) };
        let at = route.at(from_home, total / 2.0);
        let is_followed = followed.is_some_and(|followed| followed.number == warp.number);
        let ink = if trip.level == Level::Shared { Ink::Muted } else { Ink::Memory };
        let radius = if is_followed { 4.0 } else { 2.25 };
        if is_followed {
            let path = (0..=16).map(|step| route.inside(f64::from(step) / 16.0)).chain([route.far]);
            painter.faded(0.35, |painter| painter.line(path, 1.0, Ink::Text));
            painter.disc(at, radius + 1.5, Ink::Text);
        }
        if is_followed && warp.awaited == Some(trip) && at.0 >= route.l1.0 {
            let name = if returning { "reply" } else { "request" };
            painter.rounded(Rect::around((at.0, at.1 + 14.0), 42.0, 14.0), 7.0, Ink::Text);
            painter.text(name, (at.0, at.1 + 13.5), Align::Centre, Type::Small, Ink::Paper);
        }
        match (trip.writes, returning) {
            (true, _) => painter.fill_moving(Rect::around(at, 1.6 * radius, 1.6 * radius), ink),
            (false, true) => painter.disc(at, radius, ink),
            (false, false) => {
                painter.disc(at, radius, ink);
                painter.disc(at, radius - 1.1, Ink::Paper);
            }
        }
    }
}

struct Route {
    home: Point,
    l1: Point,
    far: Point,
    /// The height of the gap above the warp's row, along which it leaves without crossing other warps.
    corridor: f64,
}

impl Route {
    fn new(layout: &Layout, number: u32, trip: &MemoryTrip) -> Self {
        let (cell, (x, y)) = (layout.warp(number), layout.warp(number).centre());
        Self {
            home: (x, y - layout.radius),
            l1: layout.stop(number, Level::L1),
            far: layout.stop(number, trip.level),
            corridor: cell.y - 1.5,
        }
    }

    fn inside(&self, share: f64) -> Point {
        let y = mix(mix(self.home.1, self.corridor, ease(share * 12.0)), self.l1.1, ease(share * 8.0 - 7.0));
        (mix(self.home.0, self.l1.0, share), y)
    }

    /// The place reached after `cycles` of a journey that takes `one_way`.
    fn at(&self, cycles: f64, one_way: f64) -> Point {
        let inside = if self.far == self.l1 { one_way } else { INSIDE_CYCLES.min(one_way / 2.0) };
        if cycles <= inside {
            self.inside(ease(cycles / inside))
        } else {
            (mix(self.l1.0, self.far.0, (cycles - inside) / (one_way - inside)), self.l1.1)
        }
    }
}
