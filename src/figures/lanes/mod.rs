//! The followed warp's 32 lanes: which of them run each stretch of the kernel, and what their variables hold.

mod paths;
mod values;

use super::panel::{Panel, action, key, keyed, reading};
use super::strip::{Strip, has, step_lane};
use crate::draw::{Align, Arrow, Ink, Painter, Rect, Type, canvas};
use crate::lab::Lab;
use crate::ui::format::counted;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::isa::{LaneMask, WARP_SIZE};
use sim_core::report::{Frame, Goal, Setup, Stint, WarpView};

/// A warp's course, as far as the timeline holds it.
struct Course<'a> {
    warp: &'a WarpView<'a>,
    setup: &'a Setup,
    stints: Vec<Stint>,
    /// The stint of the latest issue, or the first.
    current: usize,
    cycle: u32,
    /// The lanes that have a thread.
    present: LaneMask,
}

fn with_course<T>(lab: Lab, frame: Option<&Frame>, look: impl FnOnce(&Course) -> T) -> Option<T> {
    let (frame, setup) = (frame?, lab.run.setup.read());
    let has_effects = lab.run.timeline.read().as_ref()?.has_effects;
    let (warp, setup) = (lab.focus.get().followed(frame).filter(|_| has_effects)?, setup.as_ref()?);
    let stints = warp.track.stints();
    let current = stints.partition_point(|stint| stint.issues[0].0 <= frame.cycle).saturating_sub(1);
    let present = warp.track.present(setup.block.iter().product());
    Some(look(&Course { warp, setup, stints, current, cycle: frame.cycle, present }))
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

    fn tell(&self) -> String {
        let Stint { lanes, path, returned, .. } = self.stints[self.current];
        let (number, line, count) = (self.warp.number, self.line_now(), lanes.count_ones());
        let running = match lanes {
            LaneMask::MAX => return format!("All 32 lanes of warp {number} run line {line} together."),
            _ => format!("Line {line} runs in {} of warp {number}.", counted(count, "lane")),
        };
        let others = [
            (self.present & !path & !returned, "On another path, waiting"),
            (path & !lanes, "Switched off by a predicate"),
            (returned & self.present, "Returned"),
            (!self.present, "Without a thread"),
        ];
        let told = others.iter().filter(|(lanes, _)| *lanes != 0);
        told.fold(running, |text, (lanes, why)| format!("{text} {why}: {}.", lanes.count_ones()))
    }
}

pub fn view(lab: Lab) -> AnyView {
    lab.want_effects();
    let told = move || {
        let told = lab.with_told_frame(|frame| with_course(lab, frame, |course| course.tell()));
        let is_settled = lab.ready.get() && !lab.busy.get();
        told.or(is_settled
            .then(|| format!("No warp is running here in this cycle, on SM {}.", lab.focus.get().sm)))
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
    let first_thread = course.warp.track.warp_in_block as usize * WARP_SIZE;
    let describe = |lane| match has(course.present, lane) {
        true => format!("Thread {} of block {}.", first_thread + lane, course.warp.track.block),
        false => "The block has no thread left for it.".into(),
    };
    strip.draw(painter, lab, [course.stints[course.current].lanes, lit], &describe);
}
