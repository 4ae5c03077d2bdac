//! The followed warp's 32 lanes: which of them run each stretch of the kernel, and what their variables hold.

mod paths;
mod values;

use super::panel::{Panel, action, key, keyed, reading};
use super::strip::{Strip, has, step_lane};
use crate::draw::{Align, Arrow, Ink, Painter, Rect, Type, canvas};
use crate::lab::Lab;
use crate::ui::format::{counted, listed};
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::isa::{LaneMask, WARP_SIZE};
use sim_core::report::{Frame, Goal, Setup, Stint, WarpTrack};

/// A warp's course, as far as the timeline holds it.
struct Course<'a> {
    track: &'a WarpTrack,
    number: u32,
    /// A warp that is about to start, or has just finished, is shown too.
    is_resident: bool,
    setup: &'a Setup,
    stints: Vec<Stint>,
    /// The stint of the latest issue, or the first.
    current: usize,
    cycle: u32,
    /// The lanes that have a thread.
    present: LaneMask,
}

fn with_course<T>(lab: Lab, frame: Option<&Frame>, look: impl FnOnce(&Course) -> T) -> Option<T> {
    let (frame, setup, timeline) = (frame?, lab.run.setup.read(), lab.run.timeline.read());
    let (setup, timeline) = (setup.as_ref()?, timeline.as_ref().filter(|timeline| timeline.has_effects)?);
    let (focus, cycle) = (lab.focus.get(), frame.cycle);
    let followed = focus.followed(frame).map(|warp| warp.track);
    let track = followed.or_else(|| timeline.nearest_warp(cycle, focus.warp, lab.schedulers()))?;
    let (stints, present) = (track.stints(), track.present(setup.block.iter().product()));
    let current = stints.partition_point(|stint| stint.issues[0].0 <= cycle).saturating_sub(1);
    let (number, is_resident) = (track.number(lab.schedulers()), followed.is_some());
    Some(look(&Course { track, number, is_resident, setup, stints, current, cycle, present }))
}

impl Course<'_> {
    fn line(&self, instruction: u32) -> u32 {
        self.setup.listing[instruction as usize].span.line
    }

    /// The line that a stint has reached, while it is the current one.
    fn line_now(&self) -> u32 {
        let issues = &self.stints[self.current].issues;
        self.line(issues[issues.partition_point(|issue| issue.0 <= self.cycle).saturating_sub(1)].1)
    }

    /// The cycle of the latest issue.
    fn latest(&self) -> Option<u32> {
        self.stints[self.current].issues.iter().map(|issue| issue.0).rfind(|&cycle| cycle <= self.cycle)
    }

    fn tell(&self) -> String {
        let Stint { lanes, path, returned, .. } = self.stints[self.current];
        let (number, line) = (self.number, self.line_now());
        match self.latest() {
            None if !self.is_resident => return format!("Warp {number} has yet to start."),
            Some(_) if !self.is_resident => return format!("Warp {number} has finished."),
            _ if lanes == LaneMask::MAX => {
                return format!("All 32 lanes of warp {number} run line {line} together.");
            }
            _ => {}
        }
        let others = [
            (self.present & !path & !returned, "waiting on another path"),
            (path & !lanes, "switched off by a predicate"),
            (returned & self.present, "done"),
            (!self.present, "without a thread"),
        ];
        let told = others.iter().filter(|(lanes, _)| *lanes != 0);
        let told: Vec<String> = told.map(|(lanes, why)| format!("{} {why}", lanes.count_ones())).collect();
        let (running, rest) = (
            counted(lanes.count_ones(), "lane"),
            listed(&told.iter().map(String::as_str).collect::<Vec<_>>()),
        );
        format!("Line {line} runs in {running} of warp {number}, with {rest}.")
    }
}

pub fn view(lab: Lab) -> AnyView {
    lab.want_effects();
    let told = move || {
        let told = lab.with_told_frame(|frame| with_course(lab, frame, |course| course.tell()));
        let is_settled = lab.ready.get() && !lab.busy.get();
        told.or(is_settled.then(|| format!("SM {} has no warp to show near this cycle.", lab.focus.get().sm)))
            .unwrap_or_default()
    };
    let picture = canvas(
        move || format!("{} Left and right pick a lane; up and down go to where the lanes change.", told()),
        move |painter| {
            _ = lab.with_frame(|frame| with_course(lab, frame, |course| draw(painter, lab, course)))
        },
        move |arrow| step(lab, arrow),
    );
    let marks = vec![
        keyed("runs", "runs".into_any()),
        keyed("guarded", term("predicate", "switched off")),
        keyed("parked", term("divergence", "waits on another path")),
    ];
    let next = action("Next change", move || lab.ready.get(), move || lab.run_to(Goal::Regroup));
    Panel {
        name: "lanes",
        lab,
        title: term("lane", "Lanes"),
        status: view! { {key(marks)}<div class="tools">{next}</div> }.into_any(),
        body: (reading(told), picture).into_any(),
    }
    .view()
}

fn step(lab: Lab, (across, down): Arrow) {
    if across != 0 {
        return step_lane(lab, across);
    }
    let start = |course: &Course| {
        Some(course.stints.get(course.current.checked_add_signed(down as isize)?)?.issues[0].0)
    };
    let cycle = lab.with_frame(|frame| with_course(lab, frame, start)).flatten();
    cycle.into_iter().for_each(|cycle| lab.step_to(cycle));
}

fn draw(painter: &mut Painter, lab: Lab, course: &Course) {
    let gutter = if painter.area.w >= 760.0 { 230.0 } else { 76.0 };
    let area = painter.area.split_across(gutter, 0.0).1;
    let strip = Strip(Rect { y: 4.0, h: Strip::HEIGHT, ..area });
    let below = area.split_down(strip.0.bottom(), 4.0).1;
    let shown = values::shown(course, below.h / 2.0);
    let (upper, lower) = below.split_down(below.h - values::height(shown.len()), 0.0);
    let lit = strip.lit(painter, lab);
    if lit != 0 {
        let column = strip.cell(lit.trailing_zeros() as usize);
        painter.fill(Rect { y: below.y, h: below.h, ..column }, Ink::Panel);
    }
    paths::draw(painter, lab, course, strip, upper);
    values::draw(painter, lab, &shown, strip, lower, lit);
    painter.text("Lane", (gutter - 10.0, strip.0.centre().1), Align::Right, Type::Label, Ink::Muted);
    let first_thread = course.track.warp_in_block as usize * WARP_SIZE;
    let describe = |lane| match has(course.present, lane) {
        true => format!("Thread {} of block {}.", first_thread + lane, course.track.block),
        false => "The block has no thread left for it.".into(),
    };
    strip.draw(painter, lab, [course.stints[course.current].lanes, lit], &describe);
}
