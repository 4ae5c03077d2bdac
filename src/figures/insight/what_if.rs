//! Controls that alter the device, and the mark that says so.

use super::button;
use crate::lab::Lab;
use crate::lab::job::Job;
use crate::ui::format::{counted, grouped, listed};
use crate::ui::menus::policy_menu;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::device::Ideal;
use sim_core::session::WhatIf;

/// Even steps of a ratio, with the real device in the middle.
const PERCENTS: [u32; 9] = [25, 35, 50, 70, 100, 140, 200, 280, 400];

/// Such as "200% latency and 66 SMs". `None` for the real device.
pub fn alterations(job: &Job) -> Option<String> {
    let WhatIf { latency_percent, bandwidth_percent, sms, ideal } = job.what_if;
    let changes = [
        (latency_percent != 100).then(|| format!("{latency_percent}% latency")),
        (bandwidth_percent != 100).then(|| format!("{bandwidth_percent}% bandwidth")),
        sms.map(|sms| counted(sms, "SM")),
        ideal.coalesced.then(|| "perfect coalescing".into()),
        ideal.conflict_free.then(|| "no bank conflicts".into()),
    ];
    let changes: Vec<_> = changes.iter().flatten().map(String::as_str).collect();
    job.what_if.is_altered().then(|| listed(&changes))
}

pub fn altered_mark(lab: Lab) -> AnyView {
    let changes = Memo::new(move |_| alterations(&lab.job.read()));
    let restore = Callback::new(move |()| lab.change(|job| job.what_if = WhatIf::default()));
    let mark = move |changes| view! { <p class="altered"><span><b>"Altered GPU: "</b>{changes}</span>{button("Restore", restore)}</p> };
    (move || changes.get().map(mark)).into_any()
}

struct Knob {
    term: &'static str,
    label: &'static str,
    /// The slider's last place and its present one, counted from 1, and what that means.
    read: fn(&Job) -> (u32, u32, String),
    set: fn(&mut Job, u32),
}

fn place_of(percent: u32) -> u32 {
    PERCENTS.partition_point(|&stop| stop < percent) as u32 + 1
}

const KNOBS: [Knob; 3] = [
    Knob {
        term: "latency",
        label: "L2 and DRAM latency",
        read: |job| {
            (
                PERCENTS.len() as u32,
                place_of(job.what_if.latency_percent),
                format!("{}%", job.what_if.latency_percent),
            )
        },
        set: |job, place| job.what_if.latency_percent = PERCENTS[place as usize - 1],
    },
    Knob {
        term: "bandwidth",
        label: "DRAM bandwidth",
        read: |job| {
            let rate = grouped(job.what_if.dram_gigabytes_per_second(job.device).round() as u32);
            (PERCENTS.len() as u32, place_of(job.what_if.bandwidth_percent), rate + " GB/s")
        },
        set: |job, place| job.what_if.bandwidth_percent = PERCENTS[place as usize - 1],
    },
    Knob {
        term: "sm",
        label: "SMs switched on",
        read: |job| {
            let (on, all) = (job.what_if.sms_of(job.device), job.device.sms());
            (all, on, format!("{on} of {all}"))
        },
        set: |job, sms| job.what_if.sms = (sms < job.device.sms()).then_some(sms),
    },
];

pub fn controls(lab: Lab) -> AnyView {
    let knob = |knob: Knob| {
        let state = Memo::new(move |_| (knob.read)(&lab.job.read()));
        let slide = move |event| {
            _ = event_target_value(&event).parse().map(|place| lab.change(|job| (knob.set)(job, place)))
        };
        let text = move || state.get().2;
        view! {
            <div>
                <p>{term(knob.term, knob.label)}<b>{text}</b></p>
                <input type="range" aria-label=knob.label aria-valuetext=text min="1" max=move || state.read().0 prop:value=move || state.read().1 on:input=slide />
            </div>
        }
    };
    let switch = |label: &'static str, flag: fn(&mut Ideal) -> &mut bool| {
        let on = move || *flag(&mut { lab.job.read().what_if.ideal });
        let flip =
            move |event| lab.change(|job| *flag(&mut job.what_if.ideal) = event_target_checked(&event));
        view! { <label><input type="checkbox" prop:checked=on on:change=flip />{label}</label> }
    };
    view! {
        <section class="what-if">
            <h3>"What if the GPU were different?"</h3>
            {KNOBS.map(knob)}
            <div><p>{term("policy", "Scheduling policy")}</p>{policy_menu(lab)}</div>
            <div>
                {switch("Every access is coalesced", |ideal| &mut ideal.coalesced)}
                {switch("Banks never conflict", |ideal| &mut ideal.conflict_free)}
            </div>
        </section>
    }
    .into_any()
}
