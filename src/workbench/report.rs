//! What is wrong with the run, each thing with the way to its line and its moment.

use super::Workbench;
use crate::lab::Lab;
use crate::lab::run::Trouble;
use crate::ui::format::{counted, grouped};
use crate::ui::sentence::remedy;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::execute::{Finding, FindingKind, Place};
use sim_core::report::Checked;
use sim_core::session::Failure;
use sim_core::source::{Diagnostic, Span};

/// In warp instructions: a run that has come this far is worth a progress line and a way to stop it.
const LONG_RUN: u64 = 2_000_000;

pub struct Problem {
    pub title: &'static str,
    pub message: String,
    /// For a problem that has a line but no moment.
    span: Span,
    moments: Vec<Place>,
}

impl Problem {
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.moments.iter().map(|place| place.span).chain([self.span]).filter(|span| span.line > 0)
    }

    fn of_finding(finding: &Finding) -> Self {
        let title = match finding.kind {
            FindingKind::OutOfBounds => "Out of bounds",
            FindingKind::Misaligned => "Misaligned access",
            FindingKind::Race => "Race",
            FindingKind::DivergentBarrier => "Divergent barrier",
            FindingKind::Uninitialized => "Never written",
        };
        let moments = [finding.place].into_iter().chain(finding.other).collect();
        Self { title, message: format!("{}.", finding.message), span: Span::default(), moments }
    }
}

/// What stopped the run, then the checker's findings.
pub fn problems(lab: Lab) -> Vec<Problem> {
    let mut problems = Vec::new();
    if let Some(trouble) = lab.run.trouble.read().as_ref() {
        let (title, moment) = match trouble {
            Trouble::Job(Failure::Compile(_)) => ("Error", None),
            Trouble::Job(Failure::Launch(_)) => ("Launch refused", None),
            Trouble::Job(Failure::Fault(fault)) => ("Fault", Some(fault.place)),
            _ => ("Not finished", None),
        };
        for Diagnostic { span, message } in trouble.diagnostics(&lab.job.read()) {
            let span = if moment.is_some() { Span::default() } else { span };
            problems.push(Problem {
                title,
                message: message + ".",
                span,
                moments: moment.into_iter().collect(),
            });
        }
    }
    problems
        .extend(lab.run.outcome.read().iter().flat_map(|outcome| &outcome.findings).map(Problem::of_finding));
    problems
}

/// A clean bill needs an exact run that the checker followed to its end.
pub fn verdict(bench: Workbench) -> AnyView {
    let lab = bench.lab;
    let state = Memo::new(move |_| {
        let outcome = lab.run.outcome.read();
        match outcome.as_ref().map(|outcome| (outcome.findings.len() as u32, outcome.checked)) {
            Some((count @ 1.., _)) => ("findings", counted(count, "finding")),
            Some((_, Checked::Everything)) => ("clean", "No findings".into()),
            Some((_, Checked::SomeMemory)) => ("partly", "Partly checked".into()),
            _ if lab.job.read().source().trim().is_empty() => ("none", String::new()),
            _ if lab.run.trouble.read().is_some() => ("unchecked", "Not checked".into()),
            _ => ("checking", "Checking…".into()),
        }
    });
    let words = move || match state.get() {
        ("findings", text) if !bench.editing.get() => {
            view! { <button on:click=move |_| bench.set_editing(true)>{text}</button> }.into_any()
        }
        ("partly", text) => term("partly-checked", text),
        (_, text) => term("checker", text),
    };
    view! { <p class="checked" role="status" data-checked=move || state.read().0>{words}</p> }.into_any()
}

pub fn view(bench: Workbench) -> AnyView {
    let lab = bench.lab;
    let sought = RwSignal::new(None::<Place>);
    watch_its_sm(lab, sought);
    let item = move |problem: Problem| {
        let (span, moments) = (problem.span, problem.moments.into_iter());
        let moment = move |place: Place| {
            let label = format!("Watch line {} at cycle {}", place.span.line, grouped(place.cycle));
            let watch = move || {
                bench.reveal(place.span);
                go_to(lab, place);
                sought.set(Some(place));
            };
            link(label, Box::new(watch))
        };
        view! {
            <li>
                <p><strong>{problem.title}": "</strong>{problem.message}</p>
                {(span.line > 0).then(|| line_link(bench, span))}
                {moments.map(moment).collect_view()}
            </li>
        }
    };
    let list = move || {
        let items: Vec<_> = problems(lab).into_iter().map(item).collect();
        (!items.is_empty()).then(
            || view! { <ul class="problems" aria-label="Problems" tabindex="0">{items}</ul> {remedy(lab)} },
        )
    };
    view! {
        {move || bench.warning.get().map(|text| view! { <p class="warning" role="alert">{text}</p> })}
        {progress(lab)}
        {move || bench.editing.get().then_some(list)}
    }
    .into_any()
}

pub fn line_link(bench: Workbench, span: Span) -> AnyView {
    link(format!("line {}", span.line), Box::new(move || bench.reveal(span)))
}

pub fn link(label: String, act: Box<dyn Fn()>) -> AnyView {
    view! { <button class="link" on:click=move |_| act()>{label}</button> }.into_any()
}

fn go_to(lab: Lab, place: Place) {
    let [width, height, _] = lab.shape.get_untracked().map_or([1; 3], |shape| shape.block);
    let [x, y, z] = place.thread;
    let thread = (z * height + y) * width + x;
    lab.focus
        .update(|focus| (focus.block, focus.thread, focus.view) = (Some(place.block_index), thread, None));
    lab.player.pause_at(place.cycle);
}

/// Which SM a block is on is known once the timeline has reached its moment.
fn watch_its_sm(lab: Lab, sought: RwSignal<Option<Place>>) {
    Effect::new(move || {
        let Some(place) = sought.get() else { return };
        if lab.focus.read().block != Some(place.block_index) {
            return sought.set(None);
        }
        let sm = lab.run.timeline.with(|held| {
            held.as_ref()?.visits.iter().find(|visit| visit.block == place.block_index).map(|visit| visit.sm)
        });
        if let Some(sm) = sm {
            sought.set(None);
            lab.focus.update(|focus| focus.sm = sm);
        }
    });
}

fn progress(lab: Lab) -> AnyView {
    let text = Memo::new(move |_| {
        let progress = lab.run.progress.get().filter(|_| lab.run.trouble.read().is_none())?;
        (!progress.finished && progress.warp_instructions > LONG_RUN).then(|| {
            format!(
                "{} of {} done, at cycle {}. The limit is {}.",
                grouped(progress.blocks_finished),
                counted(progress.blocks, "block"),
                grouped(progress.cycle),
                grouped(lab.job.read().cycle_limit)
            )
        })
    });
    view! {
        <div class="long-run" hidden=move || text.read().is_none()>
            <p>{text}</p>
            <button on:click=move |_| lab.run.halt()>"Stop"</button>
        </div>
    }
    .into_any()
}
