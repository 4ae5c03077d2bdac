//! The memory hierarchy with the launch's traffic on it, and one load followed there and back.

mod hierarchy;
mod journey;
mod warps;

use super::panel::{Panel, action, key, keyed, reading};
use crate::draw::{Arrow, Painter, canvas};
use crate::lab::Lab;
use crate::ui::tip::term;
use hierarchy::Hierarchy;
use leptos::prelude::*;
use sim_core::report::{Goal, Level, MemoryTrip, Stance};

#[derive(Clone, PartialEq)]
struct Followed {
    warp: u32,
    trip: MemoryTrip,
}

/// The picked instruction's access; without one, the load that the followed warp waits for, or its nearest.
fn followed(lab: Lab) -> Option<Followed> {
    let (focus, timeline) = (lab.focus.get(), lab.run.timeline.read());
    let timeline = timeline.as_ref()?;
    lab.with_told_frame(|frame| {
        let (warp, cycle) = (focus.followed(frame?)?, frame?.cycle);
        let is_cached = |trip: &MemoryTrip| trip.level >= Level::L1 && trip.is_of(warp.track);
        let nearest = |fits: &dyn Fn(&MemoryTrip) -> bool| {
            timeline.nearest_trip(Some(warp.track), cycle, &|trip| is_cached(trip) && fits(trip))
        };
        let picked = nearest(&|trip| Some(trip.issue.instruction) == focus.instruction);
        let trip =
            picked.or(warp.awaited.filter(|trip| is_cached(trip))).or_else(|| nearest(&|trip| !trip.writes));
        Some(Followed { warp: warp.number, trip: trip.or_else(|| nearest(&|_| true))?.clone() })
    })
}

impl Followed {
    /// Picks it, so that it stays on show whatever else its warp has under way at `cycle`.
    fn go_to(&self, lab: Lab, cycle: u32) {
        lab.focus.update(|focus| {
            focus.follow(self.warp);
            focus.instruction = Some(self.trip.issue.instruction);
        });
        lab.step_to(cycle);
    }

    /// The next start of a leg, or the end, after `cycle` or before it.
    fn stop(&self, cycle: u32, forward: bool) -> Option<u32> {
        let stops: Vec<u32> =
            self.trip.legs().iter().map(|leg| leg.1.start).chain([self.trip.done]).collect();
        let mut stops = stops.into_iter();
        if forward { stops.find(|&stop| stop > cycle) } else { stops.rfind(|&stop| stop < cycle) }
    }
}

pub fn view(lab: Lab) -> AnyView {
    let followed = Memo::new(move |_| followed(lab));
    let told = move || match followed.read().as_ref() {
        Some(followed) => journey::tell(lab, followed),
        None if lab.ready.get() => "This warp has no load under way. “Next wait” runs to one.".into(),
        None => String::new(),
    };
    let picture = canvas(
        move || {
            format!(
                "{} {} Left and right step along the trip; up and down pick a waiting warp.",
                hierarchy::tell(lab),
                told()
            )
        },
        move |painter| draw(painter, lab, followed.read().as_ref()),
        move |arrow| step(lab, followed.get(), arrow),
    );
    let to_issue = move || followed.get().into_iter().for_each(|it| it.go_to(lab, it.trip.issue.cycle));
    let can_stall = move || lab.run.setup.read().as_ref().is_some_and(|setup| Goal::Stall.is_possible(setup));
    let has_more =
        move || followed.read().as_ref().is_some_and(|it| it.trip.done > lab.player.told_cycle.get());
    let next_wait = move || {
        lab.focus.update(|focus| focus.instruction = None);
        lab.run_to(Goal::Stall);
    };
    let status = view! {
        {key(vec![keyed("asked", "travelling".into_any()), keyed("conflict", term("queuing", "queuing"))])}
        <div class="tools">
            {action("Back to its issue", move || followed.read().is_some(), to_issue)}
            {action("Next leg", has_more, move || step(lab, followed.get(), (1, 0)))}
            {action("Next wait", can_stall, next_wait)}
        </div>
    };
    let body = (reading(told), picture).into_any();
    Panel { name: "memory", lab, title: term("hierarchy", "Memory"), status: status.into_any(), body }.view()
}

fn step(lab: Lab, followed: Option<Followed>, (across, down): Arrow) {
    if let Some(followed) = followed.filter(|_| across != 0) {
        return followed
            .stop(lab.player.now(), across > 0)
            .into_iter()
            .for_each(|cycle| followed.go_to(lab, cycle));
    }
    let next = lab.with_frame(|frame| {
        let slot = lab.focus.get().slot(frame?);
        let waiting = frame?.warps.iter().filter(|warp| warp.spell.state.stance() == Stance::Memory);
        let nearest = waiting.min_by_key(|warp| ((warp.number as i32 - slot as i32) * down - 1) as u32)?;
        Some((nearest.number, nearest.spell.awaited))
    });
    next.filter(|_| down != 0).into_iter().for_each(|(number, awaited)| warps::pick(lab, number, awaited));
}

fn draw(painter: &mut Painter, lab: Lab, followed: Option<&Followed>) {
    let area = painter.area.inset(1.0, 0.0);
    let (top, rest) = area.split_down(warps::height(lab, area.w), 0.0);
    let (middle, bottom) = rest.split_down((rest.h - journey::HEIGHT).min(250.0), 0.0);
    let hierarchy = Hierarchy::new(middle.inset(0.0, 10.0));
    warps::draw(painter, lab, top);
    hierarchy.draw(painter, lab);
    let now = lab.player.cycle.get();
    lab.with_frame(|frame| {
        let trips = frame.iter().flat_map(|frame| &frame.trips).filter(|trip| trip.level >= Level::L1);
        trips.for_each(|trip| hierarchy.draw_trip(painter, trip, now, false));
    });
    if let Some(followed) = followed {
        hierarchy.draw_trip(painter, &followed.trip, now, true);
        journey::draw(painter, lab, followed, bottom);
    }
}
