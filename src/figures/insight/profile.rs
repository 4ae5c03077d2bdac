//! What a profiler shows, under a diagnosis.

use super::{button, is_exact, lede, sheet, time_of, waiting};
use crate::draw::Ink;
use crate::figures::source::line_of;
use crate::lab::Lab;
use crate::ui::format::{grouped, percent};
use crate::ui::tip::{glossed, term};
use leptos::prelude::*;
use sim_core::diagnosis::{Change, Diagnosis};
use sim_core::report::{Profile, Setup};

/// Smaller shares are left out.
const LEAST_SHARE: f64 = 0.01;
const MOST_LINES: usize = 8;

pub fn view(lab: Lab) -> AnyView {
    figure(lab, false)
}

/// With buttons that lead to the lab's other views.
pub fn tab(lab: Lab) -> AnyView {
    figure(lab, true)
}

fn figure(lab: Lab, in_lab: bool) -> AnyView {
    let diagnosis = lab.diagnosis();
    // The other figures then show the access or the line that is to blame.
    Effect::new(move || {
        let blamed = diagnosis.read().as_ref().and_then(|diagnosis| diagnosis.instruction);
        if blamed.is_some() && lab.focus.read_untracked().instruction.is_none() {
            lab.focus.update(|focus| focus.instruction = blamed);
        }
    });
    let told = move || match diagnosis.get() {
        Some(diagnosis) => tell(lab, diagnosis, in_lab),
        None => waiting(lab, "Finding the limit…"),
    };
    let counters = move || {
        let (profile, setup) = (lab.run.profile.read(), lab.run.setup.read());
        let (profile, setup) = profile.as_ref().zip(setup.as_ref())?;
        let columns = [
            column("stall", "What warps were doing", stalls(profile)),
            column("utilisation", "How busy each part was", parts(profile)),
            column("line-cost", "Where warps spent their time", lines(lab, profile, setup)),
        ];
        Some(view! { <dl class="totals">{totals(profile, setup)}</dl><div class="shares">{columns}</div> })
    };
    let ready = Signal::derive(move || diagnosis.read().is_some());
    let settled = Signal::derive(move || ready.get() && is_exact(lab) || lab.run.trouble.read().is_some());
    sheet("profile", ready, settled, vec![told.into_any(), counters.into_any()])
}

fn tell(lab: Lab, diagnosis: Diagnosis, in_lab: bool) -> AnyView {
    let text = diagnosis.sentences.join(" ");
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => glossed(piece),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    let words = text.split('`').enumerate().map(piece).collect_view().into_any();
    let mut actions = Vec::new();
    if let Some(instruction) = diagnosis.instruction {
        let show = move |()| {
            lab.focus.update(|focus| (focus.instruction, focus.view) = (Some(instruction), Some("listing")))
        };
        actions.push(button("Show the instruction", Callback::new(show)));
    }
    if let Some(trial) = diagnosis.trial {
        actions.push(button("Try the simulated change", Callback::new(move |()| try_out(lab, trial.change))));
    }
    let is_pinned =
        move || lab.pinned.read().as_ref().is_some_and(|pinned| pinned.is_same_run(&lab.job.read()));
    let pin = view! {
        <button disabled=is_pinned on:click=move |_| lab.pin()>
            {move || if is_pinned() { "Pinned for Compare" } else { "Pin this run" }}
        </button>
    };
    let actions = in_lab.then(|| view! { <p class="doings">{actions}{pin}</p> });
    view! { <div class="diagnosis" role="status">{lede(diagnosis.headline, words)}{actions}</div> }.into_any()
}

fn try_out(lab: Lab, change: Change) {
    let Some(mut overrides) = lab.job.read_untracked().scenario().map(|scenario| scenario.overrides) else {
        return;
    };
    change.apply(&mut overrides);
    lab.pin();
    lab.change(|job| {
        (job.what_if, job.registers, job.shared) =
            (overrides.what_if, overrides.reserved_registers, overrides.extra_shared_bytes);
    });
    lab.focus.update(|focus| focus.view = Some("compare"));
}

fn totals(profile: &Profile, setup: &Setup) -> Vec<AnyView> {
    let total = |id, name: &str, value: String, detail: String| {
        view! { <div data-total=id><dt>{term(id, name)}</dt><dd><b>{value}</b><small>{detail}</small></dd></div> }.into_any()
    };
    let (id, name) = if profile.estimate.is_some() {
        ("estimate", "Estimated time")
    } else {
        ("kernel-time", "Kernel time")
    };
    let lanes =
        (profile.thread_instructions + profile.warp_instructions / 2) / profile.warp_instructions.max(1);
    let [l1, l2] = [profile.l1_hit_percent, profile.l2_hit_percent].map(|share| percent(share.round()));
    vec![
        total(id, name, time_of(profile), format!("{} cycles", grouped(profile.kernel_cycles))),
        total(
            "achieved",
            "Achieved occupancy",
            percent(profile.achieved_occupancy_percent.round()),
            format!("of {} theoretical", percent(setup.occupancy.percent)),
        ),
        total(
            "warp-instructions",
            "Warp instructions",
            grouped(profile.warp_instructions),
            format!("{lanes} of 32 lanes active"),
        ),
        total("hit-rate", "L1 hit rate", l1, format!("and {l2} in L2")),
    ]
}

fn column(id: &'static str, title: &str, rows: Vec<AnyView>) -> AnyView {
    view! { <section data-shares=id><h3>{term(id, title)}</h3><ul>{rows}</ul></section> }.into_any()
}

fn row(label: AnyView, detail: String, share: f64, ink: Ink) -> AnyView {
    let style = format!("--share:{};--ink:var(--{})", (share * 1000.0) as u32, ink.variable());
    view! { <li style=style><span>{label}" "<small>{detail}</small></span><b>{percent((share * 100.0).round())}</b></li> }.into_any()
}

/// The shares that are worth showing, largest first.
fn ranked(shares: &mut dyn Iterator<Item = f64>) -> Vec<(usize, f64)> {
    let mut ranked: Vec<(usize, f64)> = Vec::new();
    for (index, share) in shares.enumerate().filter(|&(_, share)| share >= LEAST_SHARE) {
        ranked.insert(ranked.partition_point(|other| other.1 >= share), (index, share));
    }
    ranked
}

fn stalls(profile: &Profile) -> Vec<AnyView> {
    let states: Vec<_> = profile.stalls.keys().collect();
    let show = |(index, share): (usize, f64)| {
        let state = states[index];
        row(state.plain_name().into_any(), state.nsight_name().into(), share, Ink::of_stance(state.stance()))
    };
    ranked(&mut profile.stalls.values().copied()).into_iter().map(show).collect()
}

fn parts(profile: &Profile) -> Vec<AnyView> {
    let parts: Vec<_> = profile.utilisation.keys().collect();
    let show = |(index, share): (usize, f64)| {
        row(glossed(parts[index].plain_name()), parts[index].nsight_name().into(), share, Ink::Muted)
    };
    ranked(&mut profile.utilisation.values().copied()).into_iter().map(show).collect()
}

/// The costliest lines, in the source's order. Picking one picks its costliest instruction.
fn lines(lab: Lab, profile: &Profile, setup: &Setup) -> Vec<AnyView> {
    let (costs, job) = (profile.cost_by_line(setup), lab.job.read_untracked());
    let worst = ranked(&mut costs.iter().map(|cost| cost.share));
    let least = worst.get(MOST_LINES - 1).map_or(LEAST_SHARE, |&(_, share)| share);
    let rows = costs.iter().filter(|cost| cost.share >= least).map(|cost| {
        let (line, instruction) = (cost.line, cost.costliest);
        let code = job.source().lines().nth(line as usize - 1).unwrap_or("").trim().to_owned();
        let picked = move || (line_of(lab, lab.focus.get().instruction?)? == line).then_some("true");
        let pick = move |_| lab.focus.update(|focus| focus.instruction = Some(instruction));
        let label =
            view! { <button aria-current=picked on:click=pick><i>{line}</i><code>{code}</code></button> };
        row(label.into_any(), String::new(), cost.share, Ink::Muted)
    });
    rows.collect()
}
