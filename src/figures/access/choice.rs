//! Which access is shown: the reader's pattern, or the picked instruction's nearest run.

use super::pattern::formula;
use crate::figures::panel::action;
use crate::lab::Lab;
use crate::ui::format::grouped;
use crate::ui::sentence::{data_of, quote};
use leptos::prelude::*;
use sim_core::execute::LaneAccess;
use sim_core::isa::Space;
use sim_core::report::{Banking, Goal, Issue, Listed, MemoryTrip, Pattern, Setup};

#[derive(Clone, PartialEq)]
pub struct Shown {
    pub access: LaneAccess,
    pub banking: Banking,
    /// The warp's slot and the issue, for an access of a kernel.
    origin: Option<(u32, Issue)>,
}

fn is_access(listed: &Listed, shared: bool) -> bool {
    listed.space.is_some_and(|space| space.may_be(shared))
}

/// Unrolled copies of one access in the source count as the same, and so do a line's spills.
fn is_same(a: &Listed, b: &Listed) -> bool {
    (a.space, a.writes, a.spills, a.span.line) == (b.space, b.writes, b.spills, b.span.line)
        && (a.spills || a.span == b.span)
}

fn lacks_accesses(lab: Lab, shared: bool) -> bool {
    lab.run.setup.read().as_ref().is_some_and(|setup| !Goal::Access { shared }.is_possible(setup))
}

pub fn pattern(lab: Lab, shared: bool) -> Option<Pattern> {
    let has_no_choice = !lab.simulates() || lacks_accesses(lab, shared);
    lab.focus.get().pattern.or(has_no_choice.then(Pattern::default))
}

fn picked(lab: Lab, setup: &Setup, shared: bool) -> Option<u32> {
    let fits = |&at: &u32| setup.listing.get(at as usize).is_some_and(|listed| is_access(listed, shared));
    lab.focus.get().instruction.filter(fits)
}

/// An access stays on show until there is another to take its place.
pub fn shown(lab: Lab, shared: bool, pattern: Memo<Option<Pattern>>) -> Memo<Option<Shown>> {
    Memo::new(move |before: Option<&Option<Shown>>| {
        if let Some(pattern) = pattern.get() {
            let access = pattern.access(if shared { Space::Shared } else { Space::Global });
            return Some(Shown { access, banking: Banking::Merging, origin: None });
        }
        let (setup, timeline) = (lab.run.setup.read(), lab.run.timeline.read());
        let (setup, timeline) = (setup.as_ref()?, timeline.as_ref()?);
        let (picked, listed) = (picked(lab, setup, shared), |at: u32| &setup.listing[at as usize]);
        let is_wanted = |issue: Issue| picked.is_none_or(|at| is_same(listed(at), listed(issue.instruction)));
        let fits = |trip: &MemoryTrip| trip.space.may_be(shared) && is_wanted(trip.issue);
        let found = lab.with_told_frame(|frame| {
            let warp = lab.focus.get().followed(frame?).map(|warp| warp.track);
            let trip = timeline.nearest_trip(warp, frame?.cycle, &fits)?;
            let number = timeline.warps.iter().find(|track| trip.is_of(track))?.number(lab.schedulers());
            Some(Shown { access: trip.access(), banking: trip.banking, origin: Some((number, trip.issue)) })
        });
        let lingers = |shown: &Shown| {
            let is_listed = |issue: Issue| (issue.instruction as usize) < setup.listing.len();
            lab.player.playing.get()
                && shown.origin.is_some_and(|(_, issue)| is_listed(issue) && is_wanted(issue))
        };
        found.or_else(|| before?.clone().filter(lingers))
    })
}

pub fn origin(lab: Lab, shared: bool, pattern: Option<Pattern>, shown: Option<&Shown>) -> String {
    let memory = if shared { "shared" } else { "global" };
    if let Some(pattern) = pattern {
        let lack = lacks_accesses(lab, shared).then(|| format!("This kernel uses no {memory} memory. "));
        return format!("{}From a formula: {}.", lack.unwrap_or_default(), formula(pattern));
    }
    match (lab.run.setup.read().as_ref(), shown.and_then(|shown| shown.origin)) {
        (Some(setup), Some((warp, Issue { instruction, cycle }))) => {
            let verb = if setup.listing[instruction as usize].writes { "writes" } else { "reads" };
            let data = data_of(setup, lab.job.read().source(), instruction);
            format!("At cycle {}, warp {warp} {verb} {data}.", grouped(cycle))
        }
        _ if lab.ready.get() => {
            format!(
                "SM {} makes no such access near this cycle. “Next access” runs to one.",
                lab.focus.get().sm
            )
        }
        _ => String::new(),
    }
}

/// The first instruction of each access in the source, with its entry in the menu.
fn entries(setup: &Setup, source: &str, shared: bool) -> Vec<(u32, String)> {
    let mut entries: Vec<(u32, String)> = Vec::new();
    let listed = |at: u32| &setup.listing[at as usize];
    for (at, access) in (0..).zip(&setup.listing).filter(|(_, access)| is_access(access, shared)) {
        if !entries.iter().any(|entry| is_same(listed(entry.0), access)) {
            let what = if access.spills { "a spill" } else { quote(setup, source, at).source };
            let text =
                format!("Line {}: {} {what}", access.span.line, if access.writes { "write" } else { "read" });
            entries.insert(
                entries.partition_point(|entry| listed(entry.0).span.line <= access.span.line),
                (at, text),
            );
        }
    }
    entries
}

pub fn tools(lab: Lab, shared: bool, is_pattern: Memo<bool>) -> AnyView {
    let goal = move || {
        let picked = lab.run.setup.read().as_ref().and_then(|setup| picked(lab, setup, shared));
        picked.map_or(Goal::Access { shared }, Goal::Instruction)
    };
    let choose = move |event| {
        let value = event_target_value(&event);
        let (instruction, pattern) = (value.parse().ok(), (value == "pattern").then(Pattern::default));
        lab.focus.update(|focus| (focus.instruction, focus.pattern) = (instruction, pattern));
        instruction.into_iter().for_each(|at| lab.run_to(Goal::Instruction(at)));
    };
    let options = move || {
        let option = |value: String, text: String, selected: bool| {
            view! { <option value=value prop:selected=selected>{text}</option> }
        };
        let (setup, is_pattern) = (lab.run.setup.read(), is_pattern.get());
        let mut options = vec![option("latest".into(), "The warp’s latest access".into(), !is_pattern)];
        if let Some(setup) = setup.as_ref() {
            let picked =
                picked(lab, setup, shared).filter(|_| !is_pattern).map(|at| &setup.listing[at as usize]);
            for (at, text) in entries(setup, lab.job.read().source(), shared) {
                let selected = picked.is_some_and(|picked| is_same(picked, &setup.listing[at as usize]));
                options.push(option(at.to_string(), text, selected));
            }
        }
        options.push(option("pattern".into(), "A pattern of your own".into(), is_pattern));
        options
    };
    view! {
        <div class="tools" hidden=move || !lab.simulates() || lacks_accesses(lab, shared)>
            {action("Next access", move || !is_pattern.get(), move || lab.run_to(goal()))}
            <select aria-label="Access" on:change=choose>{options}</select>
        </div>
    }
    .into_any()
}
