//! A row for each warp and a column for each cycle, and under them the cycles in which nothing could issue.

mod cause;
mod whole;

use super::panel::{Panel, key, stance_keys, status};
use super::sm::describe_spell;
use crate::draw::{Align, Arrow, Ink, Painter, Rect, Spot, Type, canvas};
use crate::lab::Lab;
use crate::ui::format::{grouped, percent};
use crate::ui::menus::menu;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::report::{MemoryTrip, Overview, Spell, Stance, Timeline, WarpTrack};
use std::ops::Range;

const GUTTER: f64 = 62.0;
const AXIS: f64 = 15.0;
const TALLEST_ROW: f64 = 56.0;

/// Cycles across the plot.
struct Scale {
    plot: Rect,
    window: Range<f64>,
}

pub fn view(lab: Lab) -> AnyView {
    let overview = whole::overview(lab);
    let summary = move || summary(lab, overview.read().as_ref());
    let picture = canvas(
        move || format!("{}. Arrow keys step through cycles and warps.", summary()),
        move |painter| draw(painter, lab, overview.read().as_ref()),
        move |arrow| step(lab, arrow),
    );
    let zoom = move |label: &'static str, sign: &'static str, out: bool| {
        let changed = move || lab.focus.get().zoomed(out);
        view! { <button aria-label=label title=label disabled=move || changed() == lab.focus.get() on:click=move |_| lab.focus.set(changed())>{sign}</button> }
    };
    let options = vec![("one", "one scheduler".into()), ("all", "all schedulers".into())];
    let chosen = Signal::derive(move || if lab.focus.get().all_schedulers { "all" } else { "one" });
    let choose =
        Callback::new(move |value: String| lab.focus.update(|focus| focus.all_schedulers = value == "all"));
    let tools = view! {
        <div class="tools">
            {menu("Rows", options, chosen, choose)}
            {zoom("Zoom out", "−", true)}
            {zoom("Zoom in", "+", false)}
        </div>
    };
    Panel {
        name: "timeline",
        lab,
        title: term("timeline", "Timeline"),
        status: (status(summary), tools).into_any(),
        body: (picture, key(stance_keys())).into_any(),
    }
    .view()
}

fn shown_schedulers(lab: Lab, slot: u32) -> Range<u32> {
    let own = slot % lab.schedulers();
    if lab.focus.get().all_schedulers { 0..lab.schedulers() } else { own..own + 1 }
}

fn whole_cycles(window: &Range<f64>, timeline: &Timeline) -> Range<u32> {
    let from = (window.start as u32).max(timeline.from);
    from..(window.end.ceil() as u32).min(timeline.to).max(from)
}

fn summary(lab: Lab, overview: Option<&Overview>) -> String {
    let focus = lab.focus.get();
    let schedulers = shown_schedulers(
        lab,
        lab.with_told_frame(|frame| frame.map_or(focus.warp, |frame| focus.slot(frame))),
    );
    let (who, has) = match schedulers.len() {
        1 => (format!("Scheduler {} of SM {}", schedulers.start, focus.sm), "has"),
        _ => (format!("The schedulers of SM {}", focus.sm), "have"),
    };
    let timeline = lab.run.timeline.read();
    let (tally, when) = match (overview, timeline.as_ref()) {
        (Some(overview), _) => (
            whole::idle_cycles(overview, schedulers),
            if overview.last { "the whole launch" } else { "the launch so far" },
        ),
        (None, Some(timeline)) => {
            let cycles = whole_cycles(&focus.window(lab.player.told_cycle.get().into()), timeline);
            let issues =
                schedulers.flat_map(|scheduler| timeline.issues(scheduler, cycles.clone())).flatten();
            (issues.fold((0, 0), |(idle, all), issued| (idle + u64::from(!issued), all + 1)), "these cycles")
        }
        (None, None) => return who,
    };
    match tally {
        (_, 0) => format!("{who} {has} no warps in {when}"),
        (idle, all) => {
            let share = percent((100.0 * idle as f64 / all as f64).round());
            format!("{who} {has} nothing to issue in {share} of {when}")
        }
    }
}

fn step(lab: Lab, (across, down): Arrow) {
    let (schedulers, warps) = (lab.schedulers() as i32, lab.device.get().residency.warps as i32);
    match across {
        0 => lab
            .focus
            .update(|focus| focus.follow((focus.warp as i32 + down * schedulers).rem_euclid(warps) as u32)),
        cycles => lab.step(cycles),
    }
}

impl Scale {
    fn x(&self, cycle: f64) -> f64 {
        let share = (cycle - self.window.start) / (self.window.end - self.window.start);
        self.plot.x + self.plot.w * share.clamp(0.0, 1.0)
    }

    fn cycle(&self, x: f64) -> u32 {
        (self.window.start + (x - self.plot.x) / self.plot.w * (self.window.end - self.window.start)) as u32
    }

    /// Draws runs of cycles in order, joining those that no pixel would tell apart.
    fn bars(
        &self,
        painter: &mut Painter,
        band: Rect,
        ink: Ink,
        least: f64,
        runs: impl Iterator<Item = Range<u32>>,
    ) {
        let band = painter.sharp(band);
        let mut paint =
            |(left, right): (f64, f64)| painter.fill_moving(Rect { x: left, w: right - left, ..band }, ink);
        let mut open: Option<(f64, f64)> = None;
        for run in runs {
            let left = self.x(run.start.into());
            let right = self.x(run.end.into()).max(left + least);
            match &mut open {
                Some((_, end)) if left - *end < 0.1 => *end = right,
                _ => open.replace((left, right)).into_iter().for_each(&mut paint),
            }
        }
        open.into_iter().for_each(paint);
    }
}

fn draw(painter: &mut Painter, lab: Lab, overview: Option<&Overview>) {
    let (focus, now) = (lab.focus.get(), lab.player.cycle.get());
    let plot = Rect::new(GUTTER, 2.0, painter.area.w - GUTTER, painter.area.h - AXIS - 2.0);
    if let Some(overview) = overview {
        let slot = lab.with_frame(|frame| frame.map_or(focus.warp, |frame| focus.slot(frame)));
        return whole::draw(painter, lab, plot, overview, shown_schedulers(lab, slot));
    }
    let scale = Scale { plot, window: focus.window(now) };
    draw_axis(painter, &scale, focus.span);
    let timeline = lab.run.timeline.read();
    let Some(timeline) = timeline.as_ref() else { return };
    let lit_block = lab.with_frame(|frame| focus.thread(frame).0);
    let (slot, followed) = lab.with_frame(|frame| {
        frame.map_or((focus.warp, None), |frame| {
            (focus.slot(frame), focus.followed(frame).map(|warp| warp.number))
        })
    });
    let schedulers = shown_schedulers(lab, slot);
    let (count, rows) = (schedulers.len() as u32, rows_needed(lab, timeline));
    // The stall under the pointer, or while paused the followed warp's.
    let (mut pointed, mut present) = (None, None);
    for (index, scheduler) in (0..).zip(schedulers) {
        let area = plot.cell(index, [1, count], 4.0);
        let strip = (area.h / 8.0).clamp(3.0, 10.0);
        let (warps, idle) = area.split_down(area.h - strip * 1.4, strip * 0.4);
        let height = (warps.h / f64::from(rows)).min(TALLEST_ROW);
        let row =
            |slot: u32| Rect { y: warps.bottom() - height * f64::from(rows - slot), h: height, ..warps };
        for slot in 0..rows {
            let number = slot * lab.schedulers() + scheduler;
            draw_row_label(
                painter,
                row(slot),
                number,
                Some(number) == followed,
                slot.abs_diff(followed.unwrap_or(0) / lab.schedulers()),
            );
        }
        for track in timeline.warps.iter().filter(|track| track.scheduler == scheduler) {
            let (row, spells) = (row(track.slot), track.spells_in(whole_cycles(&scale.window, timeline)));
            if track.block == lit_block {
                let stay = spells
                    .first()
                    .zip(spells.last())
                    .map(|(first, last)| first.from..last.to.min(timeline.to));
                painter.faded(0.6, |painter| scale.bars(painter, row, Ink::BlockTint, 0.0, stay.into_iter()));
            }
            draw_track(painter, lab, &scale, row, track, whole_cycles(&scale.window, timeline));
            let stall_at =
                |cycle: u32| Some((row, cycle, track.spells_in(cycle..cycle + 1).first()?.awaited?));
            pointed =
                pointed.or_else(|| stall_at(scale.cycle(painter.pointer.filter(|&at| row.contains(at))?.0)));
            if Some(track.number(lab.schedulers())) == followed && !lab.player.playing.get() {
                present = present.or(stall_at(now as u32));
            }
            if row.h >= 26.0 {
                spells.iter().for_each(|spell| {
                    name_wait(
                        painter,
                        &scale,
                        row,
                        spell,
                        spell.awaited.and_then(|issue| timeline.trip(track, issue)),
                    )
                });
            }
        }
        draw_idle(painter, &scale, idle, timeline, scheduler);
    }
    let x = scale.x(now);
    painter.faded(0.55, |painter| painter.fill_moving(plot.split_across(x - plot.x, 0.0).1, Ink::Paper));
    painter.fill_moving(Rect { x: x - 0.75, w: 1.5, ..plot }, Ink::Text);
    if let Some((row, cycle, awaited)) = pointed.or(present) {
        cause::draw(painter, lab, &scale, row, cycle.into(), awaited);
    }
}

/// The slots of a scheduler that this launch can fill.
fn rows_needed(lab: Lab, timeline: &Timeline) -> u32 {
    let blocks = lab
        .shape
        .get()
        .map_or(1, |shape| shape.blocks())
        .min(lab.wave())
        .div_ceil(lab.device.get().sms().into());
    let warps =
        blocks as u32 * lab.occupancy.read().as_ref().map_or(1, |occupancy| occupancy.warps_per_block);
    timeline.warps.iter().map(|track| track.slot + 1).fold(warps.div_ceil(lab.schedulers()).max(1), u32::max)
}

fn draw_axis(painter: &mut Painter, scale: &Scale, span: u32) {
    let least = (f64::from(span) * 80.0 / scale.plot.w.max(1.0)) as u32;
    let round = (0..9).map(|zeros| 10u32.pow(zeros)).flat_map(|power| [power, 2 * power, 5 * power]);
    let every = round.into_iter().find(|&every| every > least).unwrap_or(span);
    let y = scale.plot.bottom() + AXIS / 2.0 + 1.0;
    painter.text("cycle", (GUTTER - 12.0, y), Align::Right, Type::Small, Ink::Muted);
    for cycle in ((scale.window.start.ceil() as u32).next_multiple_of(every)..scale.window.end as u32)
        .step_by(every as usize)
    {
        let x = scale.x(cycle.into());
        painter
            .fill_moving(Rect { x: x - 0.5, w: 1.0, h: scale.plot.h + AXIS - 2.0, ..scale.plot }, Ink::Well);
        let label = grouped(cycle);
        let room = (scale.plot.right() - x) / 6.0 - label.len() as f64;
        painter
            .faded(room, |painter| painter.text(&label, (x + 4.0, y), Align::Left, Type::Small, Ink::Muted));
    }
}

fn draw_row_label(painter: &mut Painter, row: Rect, number: u32, followed: bool, from_followed: u32) {
    let (label, at) = (format!("warp {number}"), (GUTTER - 12.0, row.centre().1));
    if followed {
        painter.polygon(
            [(GUTTER - 8.0, at.1 - 3.5), (GUTTER - 2.0, at.1), (GUTTER - 8.0, at.1 + 3.5)],
            Ink::Text,
        );
    }
    if row.h >= 4.5 && from_followed.is_multiple_of((10.0 / row.h).ceil() as u32) {
        painter.text(&label, at, Align::Right, Type::Small, if followed { Ink::Text } else { Ink::Muted });
    }
}

/// Each state has a thickness as well as a colour.
fn draw_track(
    painter: &mut Painter,
    lab: Lab,
    scale: &Scale,
    row: Rect,
    track: &WarpTrack,
    cycles: Range<u32>,
) {
    let spells = track.spells_in(cycles.clone());
    for stance in Stance::ALL.into_iter().rev() {
        let (thickness, least) = match stance {
            Stance::Issuing => (0.92, 1.0),
            Stance::Ready => (0.6, 0.0),
            Stance::ShortWait => (0.15, 0.0),
            Stance::Memory => (0.3, 0.0),
            Stance::Barrier => (0.7, 0.0),
        };
        let band = Rect::around(row.centre(), row.w, (row.h.min(26.0) * thickness).round().max(1.0));
        let runs = spells.iter().filter(|spell| spell.state.stance() == stance);
        scale.bars(
            painter,
            band,
            Ink::of_stance(stance),
            least,
            runs.map(|spell| spell.from..spell.to.min(cycles.end)),
        );
    }
    let Some((x, _)) = painter.pointer.filter(|&pointer| row.contains(pointer)) else { return };
    let (cycle, number) = (scale.cycle(x), track.number(lab.schedulers()));
    if let [spell] = track.spells_in(cycle..cycle + 1) {
        let pick = move || {
            lab.focus.update(|focus| focus.follow(number));
            lab.player.pause_at(cycle);
        };
        painter.spot(row, || describe_spell(lab, track, spell).on_pick(pick));
    }
}

/// Writes over a long wait what it is for.
fn name_wait(painter: &mut Painter, scale: &Scale, row: Rect, spell: &Spell, trip: Option<&MemoryTrip>) {
    let (left, right) = (scale.x(spell.from.into()), scale.x(spell.to.into()));
    if right - left > 60.0 {
        let name =
            trip.map_or(spell.state.plain_name().into(), |trip| format!("waiting for {}", trip.level.name()));
        let at = ((left + right) / 2.0, row.centre().1 - 11.0);
        let room = (right - left) / 5.5 - name.len() as f64;
        painter.faded(room, |painter| painter.text(&name, at, Align::Centre, Type::Label, Ink::Muted));
    }
}

fn draw_idle(painter: &mut Painter, scale: &Scale, strip: Rect, timeline: &Timeline, scheduler: u32) {
    let cycles = whole_cycles(&scale.window, timeline);
    let idle =
        cycles.clone().zip(timeline.issues(scheduler, cycles)).filter(|(_, issued)| *issued == Some(false));
    painter.fill(strip, Ink::Panel);
    scale.bars(painter, strip, Ink::Idle, 0.0, idle.map(|(cycle, _)| cycle..cycle + 1));
    painter.text("idle", (GUTTER - 12.0, strip.centre().1), Align::Right, Type::Strong, Ink::Idle);
    painter.spot(Rect { x: 0.0, w: strip.right(), ..strip }, || Spot::term("idle"));
}
