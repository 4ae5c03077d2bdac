//! Play, pause, step, speed and the scrubber, with the sentence beside them.

use super::format::grouped;
use super::run_to::{missed, run_to_menu};
use super::sentence::{sentence, trouble};
use super::tip::term;
use crate::lab::Lab;
use crate::lab::player::SPEEDS;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

const RESTART: &str = "M3 3h2v10H3zM13 3v10L6 8z";
const BACK: &str = "M10.3 3l1.2 1.2L7.7 8l3.8 3.8-1.2 1.2-5-5z";
const PLAY: &str = "M4.5 2.5v11L13.5 8z";
const PAUSE: &str = "M4 3h3v10H4zM9 3h3v10H9z";
const FORWARD: &str = "M5.7 3L4.5 4.2 8.3 8l-3.8 3.8L5.7 13l5-5z";
const NEXT_EVENT: &str = "M2 3.5v9L8 8zM8.5 3.5v9l6-4.5z";

/// The speed slider's steps within each power of ten.
const SPEED_STEPS: [u32; 4] = [1, 2, 4, 7];

pub fn transport(lab: Lab) -> AnyView {
    let playing = lab.player.playing;
    let fixed = |label, icon| Signal::stored((label, icon));
    let play = Signal::derive(move || if playing.get() { ("Pause", PAUSE) } else { ("Play", PLAY) });
    view! {
        <div class="transport">
            <div class="buttons" role="group" aria-label="Playback">
                {button(fixed("Back to the start", RESTART), "0", lab, |lab| lab.player.seek(0))}
                {button(fixed("Back one cycle", BACK), ",", lab, |lab| lab.step(-1))}
                {button(play, "K", lab, Lab::toggle_play)}
                {button(fixed("Forward one cycle", FORWARD), ".", lab, |lab| lab.step(1))}
                {button(fixed("Next event", NEXT_EVENT), "N", lab, Lab::next_event)}
            </div>
            {run_to_menu(lab)}
            {speed(lab)}
            {scrubber(lab)}
            <div class="story">{trouble(lab)}{missed(lab)}{sentence(lab)}</div>
        </div>
    }
    .into_any()
}

/// The buttons' keys, except where the reader is typing or choosing.
pub fn shortcut(lab: Lab, event: &KeyboardEvent) {
    let within =
        |selector| event_target::<Element>(event).closest(selector).is_ok_and(|found| found.is_some());
    let typing = within("input:not([type=range]), textarea, select, dialog, [contenteditable]");
    if typing || event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    match event.key().as_str() {
        " " if !within("button, a, summary") => lab.toggle_play(),
        "k" | "K" => lab.toggle_play(),
        "0" => lab.player.seek(0),
        "," => lab.step(-1),
        "." => lab.step(1),
        "n" | "N" => lab.next_event(),
        _ => return,
    }
    event.prevent_default();
}

fn button(face: Signal<(&'static str, &'static str)>, key: &'static str, lab: Lab, act: fn(&Lab)) -> AnyView {
    view! {
        <button
            aria-label=move || face.get().0
            aria-keyshortcuts=key
            title=move || format!("{} ( {key} )", face.get().0)
            on:click=move |_| act(&lab)
        >
            <svg viewBox="0 0 16 16" aria-hidden="true"><path d=move || face.get().1 /></svg>
        </button>
    }
    .into_any()
}

fn speed(lab: Lab) -> AnyView {
    let speed = lab.player.speed;
    let at =
        |step: usize| SPEED_STEPS[step % SPEED_STEPS.len()] * 10u32.pow((step / SPEED_STEPS.len()) as u32);
    let step_of = move |speed: u32| (0..).take_while(|&step| at(step) < speed).count();
    let text = move || format!("{} cycles/s", grouped(speed.get()));
    let shown = move || if lab.player.hurrying.get() { "hurrying on".into() } else { text() };
    view! {
        <div class="speed">
            <p><span class="name">"Speed "</span><b>{shown}</b></p>
            <input
                type="range"
                aria-label="Speed"
                aria-valuetext=text
                max=step_of(*SPEEDS.end())
                prop:value=move || step_of(speed.get())
                on:input=move |event| _ = event_target_value(&event).parse().map(|step| speed.set(at(step)))
            />
        </div>
    }
    .into_any()
}

fn scrubber(lab: Lab) -> AnyView {
    let cycle = Memo::new(move |_| lab.player.cycle.get() as u32);
    let total = Memo::new(move |_| {
        let total = |profile: &sim_core::report::Profile| (profile.kernel_cycles, profile.estimate.is_some());
        lab.run.profile.read().as_ref().map(total)
    });
    let of_total = move || match total.get() {
        Some((cycles, true)) => format!(" of about {}", grouped(cycles)),
        Some((cycles, false)) => format!(" of {}", grouped(cycles)),
        None => String::new(),
    };
    let end = Memo::new(move |_| total.get().map_or(0, |total| total.0).max(cycle.get().into()));
    let position = move || {
        // A value above the old maximum would be cut down, so it is set again with each new one.
        end.track();
        cycle.get()
    };
    view! {
        <div class="scrubber">
            <p>{term("cycle", "Cycle")} " " <b class="cycle">{move || grouped(cycle.get())}</b><span class="total">{of_total}</span></p>
            <input
                type="range"
                aria-label="Cycle"
                max=end
                prop:value=position
                on:input=move |event| _ = event_target_value(&event).parse().map(|cycle| lab.player.pause_at(cycle))
            />
        </div>
    }
    .into_any()
}
