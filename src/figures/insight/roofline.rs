//! The run under its device's two limits: DRAM's bandwidth and the rate of arithmetic.

use super::chart::{Chart, chart};
use super::{is_exact, lede, sheet, waiting};
use crate::draw::{Align, Ink, Point, Rect};
use crate::lab::Lab;
use crate::ui::format::{percent, three_figures};
use crate::ui::tip::glossed;
use leptos::prelude::*;
use sim_core::report::{Part, Precision, Roofline, RooflinePoint};

/// The ends of the intensity axis, in operations for each byte.
const INTENSITIES: [f64; 2] = [0.02, 3000.0];

pub fn view(lab: Lab) -> AnyView {
    let show = move || {
        let pinned = lab.open_pinned();
        let words = Memo::new(move |_| words(lab));
        let told = move || match words.get() {
            Some((headline, text)) => lede(headline, glossed(&text)),
            None => waiting(lab, "Simulating…"),
        };
        let description = Signal::derive(move || words.get().map(|words| words.0).unwrap_or_default());
        (told, chart(description, Box::new(move |chart| draw(chart, lab, pinned))))
    };
    let ready = Signal::derive(move || lab.run.profile.read().is_some());
    sheet("roofline", ready, Signal::derive(move || is_exact(lab)), vec![show.into_any()])
}

fn roofline(lab: Lab) -> Roofline {
    lab.job.with(|job| Roofline::new(job.device, &job.what_if))
}

fn point(lab: Lab) -> Option<RooflinePoint> {
    roofline(lab).place(lab.run.profile.read().as_ref()?)
}

fn rate(per_second: f64, unit: &str) -> String {
    match per_second {
        1e12.. => format!("{} T{unit}/s", three_figures(per_second / 1e12)),
        _ => format!("{} G{unit}/s", three_figures(per_second / 1e9)),
    }
}

fn words(lab: Lab) -> Option<(String, String)> {
    let (roofline, profile) = (roofline(lab), lab.run.profile.get()?);
    let Some(RooflinePoint { precision, intensity, operations_per_second }) = roofline.place(&profile) else {
        let dram = percent((100.0 * profile.utilisation.get(&Part::Dram)?).round());
        let text = format!(
            "A roofline weighs arithmetic against bytes, so this kernel has no place on it. It uses {dram} of DRAM’s bandwidth."
        );
        return Some(("No floating-point arithmetic".into(), text));
    };
    let (ridge, name) = (roofline.ridge(precision), precision.name());
    let reached = 100.0 * operations_per_second / roofline.roof(precision, intensity);
    let headline = format!(
        "{}{}, {} of the {} roof",
        if profile.estimate.is_some() { "An estimated " } else { "" },
        rate(operations_per_second, "FLOP"),
        if reached < 1.0 { "under 1%".into() } else { percent(reached.round()) },
        if intensity < ridge { "DRAM" } else { name },
    );
    let place = if intensity.is_finite() {
        format!(
            "Its arithmetic intensity is {} {name} operations for each byte that DRAM moves.",
            three_figures(intensity)
        )
    } else {
        "No byte reaches DRAM during the kernel, so its arithmetic intensity is off the scale.".into()
    };
    let (ridge, gap) = (
        three_figures(ridge),
        if reached < 60.0 { " This far under the roof, something else is the limit." } else { "" },
    );
    Some((
        headline,
        format!("{place} Below an intensity of {ridge}, DRAM cannot keep the {name} units busy.{gap}"),
    ))
}

/// Both axes are logarithmic.
struct Axes {
    plot: Rect,
    rates: [f64; 2],
}

impl Axes {
    /// What lies beyond an end is drawn at it.
    fn at(&self, intensity: f64, rate: f64) -> Point {
        let along =
            |value: f64, [low, high]: [f64; 2]| ((value / low).ln() / (high / low).ln()).clamp(0.0, 1.0);
        (
            self.plot.x + self.plot.w * along(intensity, INTENSITIES),
            self.plot.bottom() - self.plot.h * along(rate, self.rates),
        )
    }

    fn draw(&self, chart: &mut Chart) {
        let (plot, decades) = (self.plot, |[low, high]: [f64; 2]| {
            std::iter::successors(Some(0.1), |value| Some(value * 10.0))
                .skip_while(move |&value| value < low)
                .take_while(move |&value| value <= high)
        });
        for intensity in decades(INTENSITIES) {
            let x = self.at(intensity, 1.0).0;
            chart.line(&[(x, plot.y), (x, plot.bottom())], "rule", Ink::Line);
            chart.text(&three_figures(intensity), (x, plot.bottom() + 12.0), Align::Centre, Ink::Muted);
        }
        for rate in decades(self.rates) {
            let y = self.at(1.0, rate).1;
            chart.line(&[(plot.x, y), (plot.right(), y)], "rule", Ink::Line);
            chart.text(&three_figures(rate / 1e12), (plot.x - 6.0, y), Align::Right, Ink::Muted);
        }
        chart.text(
            "operations for each byte of DRAM traffic",
            (plot.centre().0, plot.bottom() + 30.0),
            Align::Centre,
            Ink::Muted,
        );
        chart.turned_text("TFLOP/s", (7.0, plot.centre().1), -90.0, Align::Centre, Ink::Muted);
    }
}

fn draw(chart: &mut Chart, lab: Lab, pinned: Option<Lab>) {
    let (roofline, now) = (roofline(lab), point(lab));
    let before = pinned.filter(|pinned| !pinned.job.read().is_same_run(&lab.job.read())).and_then(point);
    let used = now.map_or(Precision::Fp32, |point| point.precision);
    let rates = || now.iter().chain(&before).map(|point| point.operations_per_second);
    let highest = rates().chain(roofline.peaks).fold(0.0, f64::max);
    let lowest =
        rates().map(|rate| (rate / 2.0).max(1e9)).fold(roofline.roof(used, INTENSITIES[0]), f64::min);
    let axes = Axes {
        plot: Rect::new(52.0, 4.0, chart.area.w - 56.0, chart.area.h - 44.0),
        rates: [lowest, 3.0 * highest],
    };
    let plot = axes.plot;

    let foot = axes.at(INTENSITIES[0], roofline.roof(used, INTENSITIES[0]));
    let corner = |precision| axes.at(roofline.ridge(precision), roofline.peak(precision));
    let ridge = corner(used);
    chart.polygon(&[foot, ridge, (ridge.0, plot.bottom()), (plot.x, plot.bottom())], Ink::MemoryTint);
    chart.fill(Rect::new(ridge.0, ridge.1, plot.right() - ridge.0, plot.bottom() - ridge.1), Ink::Panel);
    axes.draw(chart);
    let floor = plot.bottom() - 12.0;
    chart.text("memory-bound", (ridge.0 - 8.0, floor), Align::Right, Ink::Muted);
    if plot.right() - ridge.0 > 104.0 {
        chart.text("compute-bound", (ridge.0 + 8.0, floor), Align::Left, Ink::Muted);
    }
    let exists =
        |precision: Precision| precision != Precision::Fp16 && roofline.peaks[precision as usize] > 0.0;
    for precision in Precision::ALL.into_iter().filter(|&precision| precision == used || exists(precision)) {
        let (start, (class, ink)) = (
            corner(precision),
            if precision == used { ("roof", Ink::Issuing) } else { ("other", Ink::Muted) },
        );
        chart.line(&[start, ridge][..if start.1 < ridge.1 { 2 } else { 0 }], "other", Ink::Muted);
        chart.line(&[start, (plot.right(), start.1)], class, ink);
        let label = format!("{} {}", precision.name(), rate(roofline.peak(precision), "FLOP"));
        // Roofs can lie close together, so those under the one in use are named below their line.
        let y = start.1 + if start.1 > ridge.1 { 10.0 } else { -10.0 };
        chart.text(&label, (plot.right() - 16.0, y), Align::Right, ink);
    }
    chart.line(&[foot, ridge], "roof", Ink::Memory);
    let slope = (ridge.1 - foot.1).atan2(ridge.0 - foot.0).to_degrees();
    let middle = ((foot.0 + ridge.0) / 2.0 - 6.0, (foot.1 + ridge.1) / 2.0 - 11.0);
    chart.turned_text(
        &format!("DRAM {}", rate(roofline.bytes_per_second, "B")),
        middle,
        slope,
        Align::Centre,
        Ink::Text,
    );

    let place = |point: RooflinePoint| {
        axes.at(point.intensity.min(INTENSITIES[1] * 0.8), point.operations_per_second)
    };
    let name = |chart: &mut Chart, (x, y): Point, text, ink| {
        let (shift, align) =
            if x > plot.right() - 80.0 { (-11.0, Align::Right) } else { (11.0, Align::Left) };
        chart.text(text, (x + shift, (y + 9.0).min(plot.bottom() - 8.0)), align, ink);
    };
    if let Some(before) = before.map(place) {
        chart.line(&[before, now.map_or(before, place)], "move", Ink::Muted);
        chart.dot(before, Ink::Paper, Ink::Text);
        name(chart, (before.0, before.1 + 6.0), "pinned", Ink::Muted);
    }
    if let Some(point) = now {
        let at = place(point);
        chart.line(&[at, (at.0, axes.at(1.0, roofline.roof(used, point.intensity)).1)], "gap", Ink::Text);
        chart.dot(at, Ink::Text, Ink::Paper);
        name(chart, at, "this run", Ink::Text);
    }
}
