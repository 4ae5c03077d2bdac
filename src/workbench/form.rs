//! The launch as a form: what was found and where, what was assumed and why, and what is still needed.

use super::Workbench;
use super::report::{line_link, link};
use crate::lab::Lab;
use crate::lab::job::Job;
use crate::ui::format::grouped;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::launch::discover::{
    BLOCK_KEY, Candidate, Choices, Field, GRID_KEY, HOST_PREFIX, Origin, Proposal, SHARED_KEY,
};
use sim_core::launch::text::{FILLS, format_sides};
use sim_core::session::MAX_CYCLE_LIMIT;

pub const VIEW: &str = "launch";

pub fn view(lab: Lab) -> AnyView {
    let bench = expect_context::<Workbench>();
    lab.shows_launch.set(true);
    on_cleanup(move || _ = lab.shows_launch.try_set(false));
    // The last form stays while the next is worked out, so that the reader can move from field to field.
    let proposal = Memo::new(move |last: Option<&Option<Proposal>>| {
        let job = lab.job.read();
        let is_awaited = job.answer.is_none() && !job.source().trim().is_empty();
        if is_awaited { last?.clone() } else { job.proposal().cloned() }
    });
    let body = move || proposal.read().as_ref().map_or_else(invitation, |proposal| form(bench, proposal));
    let is_current = move || lab.job.read().answer.is_some();
    view! { <section class="launch-form" aria-label="Launch" data-ready=is_current>{body}</section> }
        .into_any()
}

fn invitation() -> AnyView {
    view! {
        <div class="invitation">
            <h2>"Paste a whole .cu file, host code and all"</h2>
            <p>
                "Its kernel, grid, block and arguments are found in the host code and shown here. "
                "A kernel alone will do too: what is missing is assumed, and you can change it."
            </p>
            <p>"Every run is checked for races and bad accesses. Your code never leaves this browser."</p>
        </div>
    }
    .into_any()
}

fn form(bench: Workbench, proposal: &Proposal) -> AnyView {
    let Proposal { draft, .. } = proposal;
    let option = |(index, Candidate { id, span, launched }): (usize, &Candidate)| {
        let text = format!("{id} ({} on line {})", if *launched { "launched" } else { "defined" }, span.line);
        view! { <option value=id.clone() prop:selected=index == draft.chosen>{text}</option> }
    };
    let choose = move |event| {
        let choices = Choices { kernel: Some(event_target_value(&event)), ..Choices::default() };
        bench.change(&|job| (job.choices, job.threads, job.registers) = (choices.clone(), None, None));
    };
    let count = |is: fn(&Origin) -> bool| draft.fields.iter().filter(|field| is(&field.origin)).count();
    let summary = match (count(|it| *it == Origin::Unknown), count(|it| matches!(it, Origin::Assumed(_)))) {
        (1.., _) => "Please fill in what the file does not say.",
        _ if draft.fields.is_empty() => "Its values appear once it compiles.",
        (_, 1..) => "Some values are not in the file, and were assumed.",
        _ => "Change any value, and it runs again.",
    };
    let resized = move || {
        let job = bench.lab.job.read();
        let launch =
            job.launch().filter(|launch| Some(launch.block) != job.launch_with(None).map(|own| own.block))?;
        let (grid, block) = (format_sides(launch.grid), format_sides(launch.block));
        Some(
            view! { <p class="aside">{format!("The threads slider has made this {grid} blocks of {block} threads.")}</p> },
        )
    };
    view! {
        <header>
            <select aria-label="Kernel" on:change=choose>{draft.candidates.iter().enumerate().map(option).collect_view()}</select>
            <p class="status">{summary}</p>
        </header>
        {resized}
        <div class="fields">{draft.fields.iter().map(|field| given_field(bench, proposal, field)).collect_view()}{cycle_limit(bench)}</div>
        <p class="aside">
            "Contents can be " {FILLS} ". Index counts 0, 1, 2 and so on; uniform is random, from 0 to 1; "
            "below:K is random whole numbers."
        </p>
    }
    .into_any()
}

fn given_field(bench: Workbench, proposal: &Proposal, field: &Field) -> AnyView {
    let Field { key, kind, text, origin, error } = field.clone();
    let (choices, id) =
        (proposal.choices.clone(), proposal.draft.candidates[proposal.draft.chosen].id.clone());
    let is_own = choices.values.contains_key(&key);
    let label = match (key.as_str(), key.rsplit_once('.')) {
        (GRID_KEY, _) => named(term("grid", "Grid"), "blocks"),
        (BLOCK_KEY, _) => named(term("block", "Block"), "threads"),
        (SHARED_KEY, _) => named(term("shared", "Shared memory"), "dynamic bytes"),
        (_, Some((name, "len"))) => named(code(name), "elements"),
        (_, Some((name, "fill"))) => named(code(name), &format!("contents, {kind}")),
        _ => named(code(key.trim_start_matches(HOST_PREFIX)), &kind),
    };
    let name = key.clone();
    let set = move |text: String| bench.change(&|job| give(job, &choices, &id, &key, text.trim()));
    let reset = set.clone();
    let (class, note) = match (error, origin) {
        (error, _) if is_own => {
            let class = if error.is_some() { "wrong" } else { "given" };
            let reset = link("reset".into(), Box::new(move || reset(String::new())));
            (class, (error.unwrap_or("yours".into()) + " · ", reset).into_any())
        }
        (_, Origin::Found(span)) => ("found", ("found on ", line_link(bench, span)).into_any()),
        (_, Origin::Assumed(why)) => ("assumed", format!("assumed: {why}").into_any()),
        (_, Origin::Unknown) => ("wrong", "needed".into_any()),
        (_, Origin::Given) => ("found", "came with the code".into_any()),
    };
    row(Row { name, label, text, class, note }, Box::new(set))
}

/// Empty text takes the reader's value away.
fn give(job: &mut Job, used: &Choices, candidate: &str, key: &str, text: &str) {
    if job.choices.kernel.is_some() && used.kernel.is_none() && job.answer.is_some() {
        job.choices = Choices::default();
    }
    // Naming the kernel lets the values go when it does. Its template arguments stay the file's to change.
    job.choices.kernel.get_or_insert_with(|| candidate.split('<').next().unwrap_or_default().into());
    if text.is_empty() {
        job.choices.values.remove(key);
    } else {
        job.choices.values.insert(key.into(), text.into());
    }
    job.threads = None;
}

fn cycle_limit(bench: Workbench) -> AnyView {
    let (lab, is_refused) = (bench.lab, RwSignal::new(false));
    let set = move |text: String| {
        let limit =
            text.replace([',', ' '], "").parse().ok().filter(|limit| (1..=MAX_CYCLE_LIMIT).contains(limit));
        is_refused.set(limit.is_none());
        limit.inspect(|&limit| bench.change(&|job| job.cycle_limit = limit));
    };
    let limit = Memo::new(move |_| lab.job.read().cycle_limit);
    let view = move || {
        let (class, note) =
            if is_refused.get() { ("wrong", "give a whole number") } else { ("found", "the run stops here") };
        let note = format!("{note}; at most {}", grouped(MAX_CYCLE_LIMIT)).into_any();
        let label = named("Limit".into_any(), "cycles");
        row(Row { name: "Cycle limit".into(), label, text: grouped(limit.get()), class, note }, Box::new(set))
    };
    view.into_any()
}

struct Row {
    /// For a screen reader, and as messages spell it.
    name: String,
    label: AnyView,
    text: String,
    class: &'static str,
    note: AnyView,
}

fn row(Row { name, label, text, class, note }: Row, set: Box<dyn Fn(String)>) -> AnyView {
    view! {
        <div class=class data-field=name.clone()>
            {label}
            <input
                type="text"
                spellcheck="false"
                autocomplete="off"
                aria-label=name.clone()
                aria-invalid=(class == "wrong").then_some("true")
                prop:value=text
                on:change=move |event| set(event_target_value(&event))
            />
            <p class="origin">{note}</p>
        </div>
    }
    .into_any()
}

fn named(name: AnyView, unit: &str) -> AnyView {
    view! { <p>{name} " " <small>{unit.to_owned()}</small></p> }.into_any()
}

fn code(name: &str) -> AnyView {
    view! { <code>{name.to_owned()}</code> }.into_any()
}
