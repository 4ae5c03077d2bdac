//! A pinned run beside the present one.

use super::what_if::{alterations, controls};
use super::{button, is_exact, lede, sheet, time_of, waiting};
use crate::draw::Ink;
use crate::lab::Lab;
use crate::ui::format::{grouped, large_bytes, percent, three_figures};
use crate::ui::tip::glossed;
use leptos::prelude::*;
use sim_core::diagnosis::Diagnosis;
use sim_core::launch::text::format_sides;
use sim_core::report::{Profile, Setup, Stance};
use std::collections::BTreeSet;

const MOST_CHANGED_LINES: usize = 6;

struct Counter {
    name: &'static str,
    read: fn(&Setup, &Profile) -> f64,
    format: fn(f64) -> String,
}

const COUNT: fn(f64) -> String = |value| grouped(value as u64);
const BYTES: fn(f64) -> String = |value| large_bytes(value as u64);
const COUNTERS: [Counter; 11] = [
    Counter { name: "Theoretical occupancy", read: |setup, _| setup.occupancy.percent, format: percent },
    Counter {
        name: "Achieved occupancy",
        read: |_, profile| profile.achieved_occupancy_percent.round(),
        format: percent,
    },
    Counter { name: "Registers", read: |setup, _| setup.registers.into(), format: COUNT },
    Counter { name: "Spilled", read: |setup, _| setup.spill_bytes.into(), format: BYTES },
    Counter {
        name: "Shared memory",
        read: |setup, _| (setup.static_shared_bytes + setup.dynamic_shared_bytes).into(),
        format: BYTES,
    },
    Counter { name: "Warp instructions", read: |_, profile| profile.warp_instructions as f64, format: COUNT },
    Counter { name: "Sectors loaded", read: |_, profile| profile.global_load_sectors as f64, format: COUNT },
    Counter { name: "Sectors stored", read: |_, profile| profile.global_store_sectors as f64, format: COUNT },
    Counter {
        name: "Local sectors loaded",
        read: |_, profile| profile.local_load_sectors as f64,
        format: COUNT,
    },
    Counter {
        name: "Passes through banks",
        read: |_, profile| profile.shared_load_wavefronts as f64 + profile.shared_store_wavefronts as f64,
        format: COUNT,
    },
    Counter {
        name: "DRAM traffic",
        read: |_, profile| profile.dram_read_bytes as f64 + profile.dram_write_bytes as f64,
        format: BYTES,
    },
];

pub fn view(lab: Lab) -> AnyView {
    if lab.pinned.read_untracked().is_none() {
        lab.pin();
    }
    let (ready, settled, limit) = (RwSignal::new(false), RwSignal::new(false), lab.diagnosis());
    let sides = move || {
        let pinned = lab.open_pinned()?;
        let (labs, limits) = ([pinned, lab], [pinned.diagnosis(), limit]);
        Effect::new(move || {
            ready.set(labs.iter().all(|lab| lab.run.profile.read().is_some()));
            settled.set(labs.into_iter().all(is_exact) && limits.iter().all(|limit| limit.read().is_some()));
        });
        Some((move || verdict(labs), move || table(labs, limits)))
    };
    let swap = move |()| {
        let Some(job) = lab.pinned.get_untracked() else { return };
        lab.pin();
        lab.change(|now| *now = job);
    };
    let body = view! {
        <div class="compare">
            {sides}
            <p class="doings">{button("Pin this run", Callback::new(move |()| lab.pin()))}{button("Swap", Callback::new(swap))}</p>
            {controls(lab)}
        </div>
    };
    sheet("compare", ready.into(), settled.into(), vec![body.into_any()])
}

fn verdict([pinned, lab]: [Lab; 2]) -> AnyView {
    if pinned.job.read().is_same_run(&lab.job.read()) {
        return lede(
            "This run is pinned".into(),
            "Now change the code, the launch or the GPU, and see what it does.".into_any(),
        );
    }
    let (Some(before), Some(now)) = (pinned.run.profile.get(), lab.run.profile.get()) else {
        return waiting(if pinned.run.trouble.read().is_some() { pinned } else { lab }, "Simulating…");
    };
    let speedup = before.kernel_microseconds / now.kernel_microseconds;
    let headline = match speedup {
        1.02.. => format!("{} times as fast as the pinned run", three_figures(speedup)),
        ..0.98 => format!("{} times as long as the pinned run", three_figures(1.0 / speedup)),
        _ => "As fast as the pinned run".into(),
    };
    let text = match before.estimate.or(now.estimate) {
        Some(_) => "This is an estimate. It leaves out the fixed cost of a launch.",
        None => "Both were simulated to the end. The fixed cost of a launch is left out.",
    };
    lede(headline, glossed(text))
}

fn row(name: &str, [before, now]: [AnyView; 2], change: String, same: bool) -> AnyView {
    view! { <tr class:same=same><th scope="row">{name.to_owned()}</th><td>{before}</td><td>{now}</td><td>{change}</td></tr> }.into_any()
}

fn text_row(name: &str, texts: [Option<String>; 2], change: String) -> AnyView {
    let same = texts[0] == texts[1];
    row(
        name,
        texts.map(|text| text.unwrap_or("…".into()).into_any()),
        if same { String::new() } else { change },
        same,
    )
}

fn change(values: [Option<f64>; 2]) -> String {
    let [Some(before), Some(now)] = values else { return String::new() };
    match now / before {
        _ if before == 0.0 || now == 0.0 || before == now => String::new(),
        ratio @ 2.0.. => format!("× {}", three_figures(ratio)),
        ratio @ ..=0.5 => format!("÷ {}", three_figures(1.0 / ratio)),
        ratio => format!("{} {}", if ratio < 1.0 { '−' } else { '+' }, percent(100.0 * (ratio - 1.0).abs())),
    }
}

fn table(labs: [Lab; 2], limits: [ReadSignal<Option<Diagnosis>>; 2]) -> AnyView {
    let (jobs, setups, profiles) = (
        labs.map(|lab| lab.job.get()),
        labs.map(|lab| lab.run.setup.get()),
        labs.map(|lab| lab.run.profile.get()),
    );
    let words =
        |name, read: &dyn Fn(usize) -> Option<String>| text_row(name, [read(0), read(1)], String::new());
    let profile = |side: usize| profiles[side].as_ref();
    let mut rows = vec![
        words("Kernel", &|side| match jobs[side].example.filter(|_| jobs[side].is_example()) {
            Some(example) => Some(example.about.title.clone()),
            None => Some(setups[side].as_ref()?.kernel.clone()),
        }),
        words("GPU", &|side| {
            let altered = alterations(&jobs[side]).map(|changes| format!(", altered: {changes}"));
            Some(jobs[side].device.name.to_owned() + &altered.unwrap_or_default())
        }),
        words("Launch", &|side| {
            setups[side]
                .as_ref()
                .map(|setup| format!("{} blocks of {}", format_sides(setup.grid), format_sides(setup.block)))
        }),
    ];
    if jobs[0].policy != jobs[1].policy {
        rows.push(words("Scheduling", &|side| Some(jobs[side].policy.id().into())));
    }
    if jobs[0].example == jobs[1].example && jobs[0].source() != jobs[1].source() {
        let own = |side: usize| lines_not_in(jobs[side].source(), jobs[1 - side].source());
        rows.push(row("Changed lines", [own(0), own(1)], String::new(), false));
    }
    let times = [0, 1].map(|side| profile(side).map(|profile| profile.kernel_microseconds));
    let longest = times.into_iter().flatten().fold(0.0, f64::max);
    let time = |side| profile(side).map_or("…".into_any(), |profile| time_bar(profile, longest));
    rows.extend([
        row("Kernel time", [time(0), time(1)], change(times), false),
        words("Limited by", &|side| match limits[side].get() {
            Some(limit) => Some(limit.headline.trim_start_matches("Limited by ").into()),
            None => labs[side].run.trouble.read().is_some().then(|| "cannot run".into()),
        }),
        row("Warps were", [0, 1].map(|side| profile(side).map(stances).into_any()), String::new(), false),
    ]);
    for Counter { name, read, format } in COUNTERS {
        let values = [0, 1].map(|side| Some(read(setups[side].as_ref()?, profile(side)?)));
        if values.iter().flatten().any(|&value| value > 0.0) {
            rows.push(text_row(name, values.map(|value| value.map(format)), change(values)));
        }
    }
    let heads = ["Pinned", "Now", "Change"].map(|head| view! { <th scope="col">{head}</th> });
    view! { <table><thead><tr><td />{heads}</tr></thead><tbody>{rows}</tbody></table> }.into_any()
}

fn lines_not_in(source: &str, other: &str) -> AnyView {
    let known: BTreeSet<_> = other.lines().map(str::trim).collect();
    let mut own = source.lines().map(str::trim).filter(|line| !line.is_empty() && !known.contains(line));
    let mut shown: Vec<_> = own.by_ref().take(MOST_CHANGED_LINES).collect();
    shown.extend(own.next().map(|_| "…"));
    view! { <pre>{shown.join("\n")}</pre> }.into_any()
}

fn time_bar(profile: &Profile, longest: f64) -> AnyView {
    let width = format!("width:{}%", (100.0 * profile.kernel_microseconds / longest).ceil() as u32);
    view! { <b>{time_of(profile)}</b><div class="taken" style=width /> }.into_any()
}

/// A bar of the warp cycles in each stance, over the name of the largest state.
fn stances(profile: &Profile) -> AnyView {
    let piece = |stance| {
        let share = profile.share_of(stance);
        view! { <i style=format!("flex:{} 0 0;background:var(--{})", (share * 1000.0) as u32, Ink::of_stance(stance).variable()) /> }
    };
    let most = profile.stalls.iter().reduce(|most, other| if other.1 > most.1 { other } else { most });
    let most =
        most.map(|(state, share)| format!("{} {}", percent((share * 100.0).round()), state.plain_name()));
    view! { <div class="stances">{Stance::ALL.map(piece)}</div><small>{most}</small> }.into_any()
}
