//! A slider whose track is a chart of the occupancy that each of its values would give.

use super::steps::step_chart;
use crate::lab::Lab;
use crate::lab::job::Job;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::device::Demand;
use web_sys::{Event, HtmlInputElement};

#[derive(Clone, Copy)]
pub struct Dial {
    pub term: &'static str,
    pub name: &'static str,
    pub unit: &'static str,
    pub format: fn(u32) -> String,
    pub value: fn(Lab, Demand) -> u32,
    /// The values that dragging and the arrow keys stop at, ascending. Others can be typed.
    pub stops: fn(Lab, Demand) -> Vec<u32>,
    pub demand_at: fn(Lab, Demand, u32) -> Demand,
    pub set: fn(&mut Job, u32),
    pub note: fn(Lab, Demand) -> String,
}

pub fn slider(lab: Lab, dial: Dial) -> AnyView {
    let value = Memo::new(move |_| lab.demand.get().map(|demand| (dial.value)(lab, demand)));
    let stops = Memo::new(move |_| lab.demand.get().map_or(vec![0], |demand| (dial.stops)(lab, demand)));
    let ends = Memo::new(move |_| stops.with(|stops| (stops[0], stops[stops.len() - 1])));
    let points = Memo::new(move |_| {
        let (device, Some(demand)) = (lab.device.get(), lab.demand.get()) else { return Vec::new() };
        let point = |&stop: &u32| (stop, device.occupancy(&(dial.demand_at)(lab, demand, stop)).percent);
        stops.read().iter().map(point).collect()
    });
    let point = move || {
        let ((least, most), value) = (ends.get(), value.get()?);
        let across = f64::from(value.clamp(least, most) - least) / f64::from(most - least).max(1.0);
        let up = lab.occupancy.read().as_ref()?.percent;
        Some(format!("--across:{};--up:{}", (across * 1000.0) as u32, (up * 10.0) as u32))
    };
    let shown = move || {
        // A value beyond the old ends would be cut to fit them, so it is set again with each new pair.
        ends.track();
        value.get().map(|value| value.to_string()).unwrap_or_default()
    };
    let dragging = StoredValue::new(false);
    let apply = move |event: Event, adjust: &dyn Fn(u32) -> u32| {
        let input = event_target::<HtmlInputElement>(&event);
        if let Ok(asked) = input.value().parse() {
            let chosen = adjust(asked);
            lab.change(|job| (dial.set)(job, chosen));
        }
        input.set_value(&untrack(shown));
    };
    let slide = move |event| {
        apply(event, &|asked| settle(asked, value.get().unwrap_or(0), &stops.read(), dragging.get_value()));
    };
    let label = format!("{} {}", dial.name, dial.unit.trim_start_matches("bytes "));
    view! {
        <div class="dial">
            <p>
                <span>{term(dial.term, dial.name)} " " <small>{dial.unit}</small></span>
                <span class="note">{move || lab.demand.get().map(|demand| (dial.note)(lab, demand))}</span>
                <input type="number" min="0" aria-label=format!("{label}, typed") prop:value=shown on:change=move |event| apply(event, &|typed| typed) />
            </p>
            <div class="steps" aria-hidden="true" style=point>
                <div inner_html=move || step_chart(&points.read()) />
                <i />
                <span>"100% occupancy"</span>
            </div>
            <input
                type="range"
                aria-label=label
                min=move || ends.get().0
                max=move || ends.get().1
                disabled=move || ends.get().0 == ends.get().1
                prop:value=shown
                on:pointerdown=move |_| dragging.set_value(true)
                on:keydown=move |_| dragging.set_value(false)
                on:change=move |_| dragging.set_value(false)
                on:input=slide
            />
            <p class="ends" aria-hidden="true">
                <span>{move || (dial.format)(ends.get().0)}</span>
                <span>{move || (dial.format)(ends.get().1)}</span>
            </p>
        </div>
    }
    .into_any()
}

/// A drag snaps to the nearest stop, and a nudge of one (a key, a screen reader) goes on to the next.
fn settle(asked: u32, current: u32, stops: &[u32], dragging: bool) -> u32 {
    let mut stops = stops.iter().copied();
    let stop = match asked.abs_diff(current) {
        _ if dragging => stops.min_by_key(|stop| stop.abs_diff(asked)),
        1 if asked > current => stops.find(|&stop| stop >= asked),
        1 => stops.rfind(|&stop| stop <= asked),
        _ => None,
    };
    stop.unwrap_or(asked)
}

#[cfg(test)]
mod tests {
    use super::settle;

    #[test]
    fn drags_snap_and_nudges_move_on() {
        let stops = [32, 64, 128];
        assert_eq!([65, 100].map(|asked| settle(asked, 64, &stops, true)), [64, 128]);
        assert_eq!([65, 63, 100].map(|asked| settle(asked, 64, &stops, false)), [128, 32, 100]);
    }
}
