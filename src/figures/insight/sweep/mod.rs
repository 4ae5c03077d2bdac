//! Time and occupancy together, as one setting goes through its range.

mod series;

use super::chart::{Chart, chart};
use super::{lede, sheet, time_of, waiting};
use crate::draw::{Align, Ink, Rect};
use crate::figures::panel::{key, keyed};
use crate::lab::Lab;
use crate::lab::focus::Axis;
use crate::lab::job::Job;
use crate::ui::format::{percent, three_figures};
use crate::ui::tip::{glossed, term};
use leptos::prelude::*;
use series::{Outcome, Series, Step};

/// The height of the chart's headings, as in the style sheet.
const HEAD: f64 = 24.0;
/// Times this close count as the same.
const AS_FAST: f64 = 1.05;
const SLOWER: f64 = 1.2;

pub fn view(lab: Lab) -> AnyView {
    let axis = Memo::new(move |_| lab.focus.get().against);
    let series = Series::new(lab, axis);
    let choice = |choice: Axis| {
        let pressed = move || if axis.get() == choice { "true" } else { "false" };
        let label = ["Block size", "Registers", "Shared memory", "GPU"][choice as usize];
        view! { <button aria-pressed=pressed on:click=move |_| lab.focus.update(|focus| focus.against = choice)>{label}</button> }
    };
    let choices =
        view! { <div class="choices" role="group" aria-label="What to vary">{Axis::ALL.map(choice)}</div> };
    let words = Memo::new(move |_| words(series, axis.get()));
    let told = move || match words.get() {
        Some((headline, text)) => lede(headline, glossed(&text)),
        None => waiting(lab, "Simulating…"),
    };
    let picture = chart(
        Signal::derive(move || words.get().map(|words| words.0).unwrap_or_default()),
        Box::new(move |chart| draw(chart, series, axis.get())),
    );
    let rows = move || {
        series
            .steps
            .get()
            .into_iter()
            .enumerate()
            .map(|(at, step)| picker(lab, series, at, step))
            .collect_view()
    };
    let count = move || format!("--rows:{}", series.steps.read().len());
    let body = view! { <div class="sweep" style=count><div class="pickers">{rows}</div>{picture}</div> };
    let keys = key(vec![
        keyed("fastest", "within 5% of the fastest".into_any()),
        keyed("estimated", term("estimate", "≈ estimate")),
        keyed("block", term("achieved", "achieved occupancy")),
        keyed("theoretical", term("occupancy", "theoretical")),
    ]);
    let ready = Signal::derive(move || words.read().is_some());
    let settled = Signal::derive(move || ready.get() && series.next.get().is_none());
    sheet("sweep", ready, settled, vec![choices.into_any(), told.into_any(), body.into_any(), keys])
}

/// A button under a row of the chart, which makes that step the lab's job.
fn picker(lab: Lab, series: Series, at: usize, Step { label, job }: Step) -> AnyView {
    let job = StoredValue::new(job);
    let current = move || {
        let setting = |job: &Job| (job.device.id, job.demand(lab.run.needs.get()));
        (setting(&job.read_value()) == setting(&lab.job.read())).then_some("true")
    };
    let name = move || match series.outcomes.read().get(at) {
        Some(Outcome::Measured { profile, occupancy_percent, .. }) => {
            format!("{label}: {}, {} occupancy", time_of(profile), percent(*occupancy_percent))
        }
        Some(Outcome::Refused) => format!("{label}: cannot run"),
        _ => label.clone(),
    };
    view! { <button aria-label=name aria-current=current on:click=move |_| lab.change(|now| *now = job.get_value()) /> }.into_any()
}

struct Reading {
    setting: String,
    time: f64,
    occupancy: f64,
    spills: bool,
}

fn words(series: Series, axis: Axis) -> Option<(String, String)> {
    let (steps, outcomes) = (series.steps.read(), series.outcomes.read());
    let read = |(step, outcome): (&Step, &Outcome)| {
        let Outcome::Measured { profile, occupancy_percent, spill_bytes } = outcome else { return None };
        let [before, after] = [
            ["with", " threads a block"],
            ["with", " registers"],
            ["with", " of shared memory"],
            ["on the", ""],
        ][axis as usize];
        let setting = format!(
            "{before} {}{after}",
            step.label.replace("+ 0 B", "no extra bytes").replace("+ ", "an extra ")
        );
        Some(Reading {
            setting,
            time: profile.kernel_microseconds,
            occupancy: *occupancy_percent,
            spills: *spill_bytes > 0,
        })
    };
    let readings: Vec<_> = steps.iter().zip(outcomes.iter()).filter_map(read).collect();
    let all = || readings.iter();
    let best = all().reduce(|best, other| if other.time < best.time { other } else { best });
    let Some(best) = best else {
        let refused = !outcomes.is_empty() && series.next.get().is_none();
        return refused.then(|| ("None of these can run".into(), String::new()));
    };
    if steps.len() == 1 {
        return Some((
            format!("This kernel runs only {}", best.setting),
            "Its code is written for that block. Vary something else.".into(),
        ));
    }
    let worst = all().reduce(|worst, other| if other.time > worst.time { other } else { worst })?;
    let sure = outcomes.iter().all(|outcome| *outcome != Outcome::Pending);
    let headline = match sure {
        true if worst.time < best.time * AS_FAST => "The time hardly changes".into(),
        true => format!("Fastest {}", best.setting),
        false => format!("Fastest so far {}", best.setting),
    };
    let slower = |reading: &Reading| {
        format!("{} it takes {} times as long", reading.setting, three_figures(reading.time / best.time))
    };
    let enough = all()
        .filter(|reading| reading.time < best.time * AS_FAST)
        .map(|reading| reading.occupancy)
        .fold(100.0, f64::min);
    let harm = all().find(|reading| reading.occupancy > best.occupancy && reading.time > best.time * SLOWER);
    let lesson = match harm {
        _ if axis == Axis::Device => "The fixed cost of a launch is left out, as it depends on the host. Only the H100 and H200 were checked against hardware.".into(),
        Some(harm) => format!("More occupancy hurts here: {}{}.", slower(harm), if harm.spills { ", because values spill" } else { "" }),
        None if all().any(|reading| reading.occupancy > enough) => format!("Occupancy of {} is enough: more gains less than 5%.", percent(enough)),
        None if worst.time > best.time * SLOWER => format!("At worst, {}.", slower(worst)),
        None => String::new(),
    };
    Some((headline, format!("{lesson} Each row is a simulation of its own; pick one to run it.")))
}

fn draw(chart: &mut Chart, series: Series, axis: Axis) {
    let (steps, outcomes) = (series.steps.read(), series.outcomes.read());
    let times = || outcomes.iter().filter_map(Outcome::profile).map(|profile| profile.kernel_microseconds);
    let (shortest, longest) = (times().fold(f64::MAX, f64::min), times().fold(0.0, f64::max));
    let (labels, rest) = chart.area.split_across(if axis == Axis::Device { 86.0 } else { 66.0 }, 12.0);
    let (time, occupancy) = rest.split_across(rest.w * 0.62, 0.0);
    chart.text(
        ["threads", "registers", "per block", "GPU"][axis as usize],
        (labels.right(), 10.0),
        Align::Right,
        Ink::Muted,
    );
    chart.text("kernel time", (time.x, 10.0), Align::Left, Ink::Muted);
    chart.text("occupancy", (occupancy.x, 10.0), Align::Left, Ink::Muted);
    let pitch = (chart.area.h - HEAD) / steps.len() as f64;
    for (at, (step, outcome)) in steps.iter().zip(outcomes.iter()).enumerate() {
        let (y, height) = (HEAD + pitch * (at as f64 + 0.5), (pitch * 0.5).round());
        let bar = |column: Rect, length: f64| Rect::new(column.x, y - height / 2.0, length.max(1.0), height);
        chart.text(&step.label, (labels.right(), y), Align::Right, Ink::Text);
        let Outcome::Measured { profile, occupancy_percent, spill_bytes } = outcome else {
            chart.text(
                if *outcome == Outcome::Refused { "cannot run" } else { "…" },
                (time.x, y),
                Align::Left,
                Ink::Muted,
            );
            continue;
        };
        let note = if *spill_bytes > 0 { ", spills" } else { "" };
        let room = time.w - if axis == Axis::Registers { 104.0 } else { 72.0 };
        let taken = bar(time, room * profile.kernel_microseconds / longest);
        let ink = match profile.estimate {
            Some(_) => Ink::Well,
            None if profile.kernel_microseconds < shortest * AS_FAST => Ink::Text,
            None => Ink::ShortWait,
        };
        chart.fill(taken, ink);
        chart.text(&(time_of(profile) + note), (taken.right() + 6.0, y), Align::Left, Ink::Text);
        let [allowed, achieved] = [*occupancy_percent, profile.achieved_occupancy_percent]
            .map(|share| bar(occupancy, (occupancy.w - 46.0) * share / 100.0));
        chart.fill(allowed, Ink::BlockTint);
        chart.fill(achieved, Ink::Block);
        chart.text(&percent(occupancy_percent.round()), (allowed.right() + 6.0, y), Align::Left, Ink::Text);
    }
}
