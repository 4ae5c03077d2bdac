//! The sentence that says what is happening, or what went wrong.

use super::format::{grouped, shortened};
use super::tip::glossed;
use crate::lab::Lab;
use crate::lab::run::Trouble;
use leptos::prelude::*;
use sim_core::report::{Phrase, Quote, narrate};
use sim_core::session::{Failure, MAX_CYCLE_LIMIT, Setup};
use sim_core::source::Diagnostic;

const LONGEST_QUOTE: usize = 40;

pub fn sentence(lab: Lab) -> AnyView {
    let phrases = Memo::new(move |_| {
        let (job, setup, focus) = (lab.job.read(), lab.run.setup.read(), lab.focus.get());
        lab.with_told_frame(|frame| match (frame, setup.as_ref()) {
            (Some(frame), Some(setup)) => {
                narrate(frame, focus.slot(frame), &|at| quote(setup, job.source(), at))
            }
            _ => Vec::new(),
        })
    });
    let phrase = |phrase: &Phrase| match phrase {
        Phrase::Words(words) => glossed(words),
        Phrase::Code(code) => view! { <code>{code.clone()}</code> }.into_any(),
    };
    // A screen reader hears each step, and is spared the running commentary.
    let live = move || if lab.player.playing.get() { "off" } else { "polite" };
    view! {
        <p class="sentence" aria-live=live>
            {move || phrases.read().iter().map(phrase).collect_view()}
        </p>
    }
    .into_any()
}

pub fn quote<'a>(setup: &'a Setup, source: &'a str, instruction: u32) -> Quote<'a> {
    let Some(listed) = setup.listing.get(instruction as usize) else { return Quote::default() };
    let span = listed.span;
    let line = source.lines().nth((span.line as usize).wrapping_sub(1)).unwrap_or("");
    let offset = |column: u16| {
        line.char_indices().nth(column.saturating_sub(1).into()).map_or(line.len(), |(at, _)| at)
    };
    let mnemonic = listed.text.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or("");
    Quote {
        opcode: mnemonic.split('.').next().unwrap_or(""),
        line: span.line,
        source: &line[offset(span.column)..offset(span.column.saturating_add(span.length))],
    }
}

/// What a memory instruction moves and where the source says so, with any code between backticks.
pub fn data_of(setup: &Setup, source: &str, instruction: u32) -> String {
    let (Quote { source, line, .. }, listed) =
        (quote(setup, source, instruction), setup.listing.get(instruction as usize));
    match source {
        _ if listed.is_some_and(|listed| listed.spills) => format!("a spilled register on line {line}"),
        "" => format!("the data of line {line}"),
        _ => format!("`{}` on line {line}", shortened(source, LONGEST_QUOTE)),
    }
}

fn with_line(Diagnostic { span, message }: &Diagnostic) -> String {
    match span.line {
        0 => format!("{message}."),
        line => format!("line {line}, column {}: {message}.", span.column),
    }
}

pub fn trouble(lab: Lab) -> AnyView {
    let show = move |trouble: Trouble| {
        let lead = match trouble {
            Trouble::Halted | Trouble::Job(Failure::Fault(_) | Failure::CycleLimit { .. }) => {
                "Not finished: "
            }
            _ => "This cannot run: ",
        };
        let text = trouble.diagnostics(&lab.job.read()).iter().map(with_line).collect::<Vec<_>>().join("\n");
        view! { <div class="trouble" role="alert"><p><strong>{lead}</strong>{text}</p>{remedy(lab)}</div> }
    };
    (move || lab.run.trouble.get().map(show)).into_any()
}

/// The button that gets past the trouble, where there is one.
pub fn remedy(lab: Lab) -> AnyView {
    let limit = lab.job.read().cycle_limit;
    let (label, limit) = match *lab.run.trouble.read() {
        Some(Trouble::Worker(_) | Trouble::Halted) => ("Run again".into(), limit),
        Some(Trouble::Job(Failure::CycleLimit { .. })) if limit < MAX_CYCLE_LIMIT => {
            let raised = limit.saturating_mul(10).min(MAX_CYCLE_LIMIT);
            (format!("Raise the limit to {}", grouped(raised)), raised)
        }
        _ => return ().into_any(),
    };
    let again = move |_| {
        lab.change(|job| job.cycle_limit = limit);
        lab.run_again();
    };
    view! { <button on:click=again>{label}</button> }.into_any()
}
