//! Registers, L1, L2 and DRAM in a row, joined by pipes that are as full as the launch keeps them.

use crate::draw::{Align, Ink, Painter, Point, Rect, Spot, Type, mix};
use crate::figures::strip::caption;
use crate::lab::Lab;
use crate::ui::format::{large_bytes, percent};
use leptos::prelude::*;
use sim_core::report::{Leg, Level, Link, MemoryTrip, Traffic};

/// Each place's name, and its term.
const PLACES: [(&str, &str); 4] = [("Registers", "registers"), ("L1", "l1"), ("L2", "l2"), ("DRAM", "dram")];
const PIPE: f64 = 22.0;

pub struct Hierarchy {
    area: Rect,
    places: [Rect; 4],
}

fn traffic(lab: Lab) -> Option<(Traffic, bool)> {
    let (setup, profile) = (lab.run.setup.read(), lab.run.profile.read());
    Some((Traffic::of(profile.as_ref()?, setup.as_ref()?), profile.as_ref()?.estimate.is_some()))
}

fn share(share: f64) -> String {
    percent((100.0 * share).round())
}

pub fn tell(lab: Lab) -> String {
    let Some((traffic, estimated)) = traffic(lab) else { return String::new() };
    let link = |(link, (name, _)): (&Link, &(&str, &str))| {
        let hits = link.hits.map(|hits| format!(", with {} hits", share(hits))).unwrap_or_default();
        format!(" {} to and from {name}, {} full{hits}.", large_bytes(link.bytes), share(link.full))
    };
    let links: String = traffic.links.iter().zip(&PLACES[1..]).map(link).collect();
    format!("Over the whole launch{}:{links}", if estimated { ", as estimated" } else { "" })
}

impl Hierarchy {
    pub fn new(area: Rect) -> Self {
        let (area, width) = (area.split_down(18.0, 0.0).1, (area.w / 8.0).max(54.0));
        let place = |index: usize| {
            let x = mix(area.x + width / 2.0, area.right() - width / 2.0, index as f64 / 3.0);
            Rect::around((x, area.centre().1), width, mix(area.h.min(88.0), area.h, index as f64 / 3.0))
        };
        Self { area, places: std::array::from_fn(place) }
    }

    fn pipe(&self, link: usize) -> Rect {
        let (from, to) = (self.places[link].right(), self.places[link + 1].x);
        Rect::new(from, self.area.centre().1 - PIPE / 2.0, to - from, PIPE)
    }

    pub fn draw(&self, painter: &mut Painter, lab: Lab) {
        let (traffic, device) = (traffic(lab), lab.device.get());
        let estimated = if matches!(traffic, Some((_, true))) { ", estimated" } else { "" };
        caption(painter, &format!("Traffic of the whole launch, on all SMs{estimated}"), self.area);
        let occupancy = lab.occupancy.read();
        let l1 = occupancy.as_ref().map(|occupancy| device.l1_bytes(occupancy).into());
        let sizes = [None, l1, Some(device.l2_bytes.into()), Some(u64::from(device.dram.megabytes) << 20)];
        for (index, ((name, term), place)) in PLACES.into_iter().zip(self.places).enumerate() {
            let link =
                traffic.as_ref().zip(index.checked_sub(1)).map(|(traffic, link)| traffic.0.links[link]);
            let hits = link.and_then(|link| link.hits).map(|hits| format!("{} hits", share(hits)));
            let (x, y) = place.centre();
            painter.rounded(place, 7.0, Ink::Well);
            painter.text(
                name,
                (x, if index == 0 { y } else { y - 33.0 }),
                Align::Centre,
                Type::Strong,
                Ink::Text,
            );
            painter.text(
                &sizes[index].map(large_bytes).unwrap_or_default(),
                (x, y - 20.0),
                Align::Centre,
                Type::Small,
                Ink::Muted,
            );
            painter.text(&hits.unwrap_or_default(), (x, y + 24.0), Align::Centre, Type::Label, Ink::Text);
            painter.spot(place, || Spot::term(term));
        }
        let now = lab.with_told_frame(|frame| {
            frame?.activity.map(|now| [None, Some(now.l2_share), Some(now.dram_share)])
        });
        for index in 0..3 {
            let pipe = self.pipe(index);
            painter.fill(pipe, Ink::Panel);
            let Some((traffic, _)) = &traffic else { continue };
            let (link, x) = (traffic.links[index], pipe.centre().0);
            painter.faded(0.5, |painter| {
                painter.fill(pipe.split_down(pipe.h * (1.0 - link.full), 0.0).1, Ink::Memory)
            });
            [pipe.y, pipe.bottom()]
                .into_iter()
                .for_each(|y| painter.fill(Rect { y, h: 1.0, ..pipe }, Ink::Line));
            painter.text(
                &large_bytes(link.bytes),
                (x, pipe.y - 10.0),
                Align::Centre,
                Type::Strong,
                Ink::Text,
            );
            painter.text(
                &format!("{} full", share(link.full)),
                (x, pipe.bottom() + 11.0),
                Align::Centre,
                Type::Label,
                Ink::Text,
            );
            let shared = (index == 0 && traffic.shared_bytes > 0)
                .then(|| format!("and {} of shared memory", large_bytes(traffic.shared_bytes)));
            let note = shared
                .filter(|_| pipe.w > 150.0)
                .or(now.and_then(|now| now[index]).map(|now| format!("{} now", share(now.into()))));
            painter.text(
                &note.unwrap_or_default(),
                (x, pipe.bottom() + 24.0),
                Align::Centre,
                Type::Small,
                Ink::Muted,
            );
            painter.spot(pipe.inset(0.0, -24.0), || Spot::term("link"));
        }
    }

    fn stop(&self, level: Level) -> usize {
        [Level::L2, Level::Dram].into_iter().filter(|&further| further <= level).count() + 1
    }

    /// Requests go out along the top of the pipes, and replies come back along the bottom.
    fn position(&self, trip: &MemoryTrip, now: f64) -> Option<(Point, Leg)> {
        let (leg, cycles) = trip
            .legs()
            .into_iter()
            .find(|(_, cycles)| (cycles.start.into()..cycles.end.into()).contains(&now))?;
        let gone = (now - f64::from(cycles.start)) / cycles.len() as f64;
        let x =
            |place: usize| if place == 0 { self.places[0].right() } else { self.places[place].centre().0 };
        let between = |level, share| mix(x(self.stop(level) - 1), x(self.stop(level)), share);
        let (across, down) = match leg {
            Leg::Queue(Level::L1) => (x(0), -1.0),
            Leg::Queue(level) => (between(level, 1.0), 2.0 * gone - 1.0),
            Leg::Out(level) => (between(level, gone), -1.0),
            Leg::Back(level) => (between(level, 1.0 - gone), 1.0),
        };
        Some(((across, self.area.centre().1 + down * PIPE / 4.0), leg))
    }

    /// Hollow while it carries no data, as in the picture of the SM.
    pub fn draw_trip(&self, painter: &mut Painter, trip: &MemoryTrip, now: f64, is_followed: bool) {
        let Some((at, leg)) = self.position(trip, now) else { return };
        let radius = if is_followed { 5.5 } else { 2.5 };
        if is_followed {
            painter.disc(at, radius + 2.0, Ink::Text);
        }
        painter.disc(at, radius, if matches!(leg, Leg::Queue(_)) { Ink::Idle } else { Ink::Memory });
        if matches!(leg, Leg::Back(_)) == trip.writes {
            painter.disc(at, radius * 0.5, Ink::Paper);
        }
    }
}
