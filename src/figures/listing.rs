//! The source beside the instructions that it became. Picking either lights the other.

use super::panel::{Panel, action, reading};
use super::source::coloured;
use crate::draw::Ink;
use crate::lab::Lab;
use crate::ui::format::counted;
use crate::ui::sentence::quote;
use crate::ui::tip::term;
use leptos::html::Div;
use leptos::prelude::*;
use sim_core::report::{Goal, Listed, Setup};
use std::ops::RangeInclusive;
use web_sys::{Element, KeyboardEvent, MouseEvent};

/// As in the style sheet.
const ROW_HEIGHT: i32 = 18;
/// Lines shown before the first that has instructions, and after the last.
const CONTEXT: u32 = 3;

/// Where the followed warp is: its instruction, the colour of its state, and the instruction that it waits for.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    instruction: u32,
    ink: Ink,
    awaited: Option<u32>,
}

/// One side. Its rows are numbered from 0.
struct Pane {
    label: &'static str,
    rows: fn(Lab, &Setup) -> Vec<AnyView>,
    row_of: fn(&Setup, u32) -> u32,
    /// The instruction that a row stands for, if any does.
    instruction_at: fn(&Setup, u32) -> Option<u32>,
}

fn line_of(setup: &Setup, instruction: u32) -> u32 {
    setup.listing[instruction as usize].span.line
}

fn shown_lines(setup: &Setup) -> RangeInclusive<u32> {
    let lines = || setup.listing.iter().map(|listed| listed.span.line);
    lines().min().unwrap_or(0).saturating_sub(CONTEXT).max(1)..=lines().max().unwrap_or(0) + CONTEXT
}

fn with_setup<T>(lab: Lab, look: impl FnOnce(&Setup) -> Option<T>) -> Option<T> {
    lab.run.setup.read().as_ref().and_then(look)
}

pub fn view(lab: Lab) -> AnyView {
    let picked = Memo::new(move |_| {
        with_setup(lab, |setup| lab.focus.get().instruction.filter(|&at| (at as usize) < setup.listing.len()))
    });
    let place = Memo::new(move |_| {
        let spell = lab.with_frame(|frame| Some(*lab.focus.get().followed(frame?)?.spell))?;
        let awaited = spell.awaited.map(|issue| issue.instruction);
        Some(Place { instruction: spell.instruction, ink: Ink::of_stance(spell.state.stance()), awaited })
    });
    let source = Pane {
        label: "Source lines",
        rows: source_rows,
        row_of: |setup, at| line_of(setup, at).saturating_sub(*shown_lines(setup).start()),
        instruction_at: |setup, row| {
            let line = shown_lines(setup).start() + row;
            setup.listing.iter().position(|listed| listed.span.line == line).map(|at| at as u32)
        },
    };
    let instructions = Pane {
        label: "Instructions",
        rows: instruction_rows,
        row_of: |_, at| at,
        instruction_at: |setup, row| ((row as usize) < setup.listing.len()).then_some(row),
    };
    let next_spill = move || {
        with_setup(lab, |setup| {
            let spills = || (0..).zip(&setup.listing).filter(|(_, listed)| listed.spills).map(|(at, _)| at);
            spills().find(|&at| Some(at) > picked.get()).or(spills().next())
        })
    };
    let run_to_line = move || {
        with_setup(lab, |setup| Some(line_of(setup, picked.get()?)))
            .into_iter()
            .for_each(|line| lab.run_to(Goal::Line(line)))
    };
    let status = view! {
        <div class="tools">
            {action("Next spill", move || next_spill().is_some(), move || pick(lab, next_spill()))}
            {action("Run to this line", move || picked.get().is_some(), run_to_line)}
        </div>
    };
    let body = view! {
        {reading(move || with_setup(lab, |setup| Some(tell(lab, setup, picked.get()))).unwrap_or_default())}
        <div class="listing">
            <p><span>"Source"</span><span>"instructions"</span></p>
            {pane(lab, source, picked, place)}
            <p><span>"Instructions"</span><span>{term("live-registers", "live registers")}</span></p>
            {pane(lab, instructions, picked, place)}
        </div>
    };
    Panel {
        name: "listing",
        lab,
        title: term("instruction", "Instructions"),
        status: status.into_any(),
        body: body.into_any(),
    }
    .view()
}

fn pick(lab: Lab, instruction: Option<u32>) {
    if instruction.is_some() {
        lab.focus.update(|focus| focus.instruction = instruction);
    }
}

fn tell(lab: Lab, setup: &Setup, picked: Option<u32>) -> String {
    let count =
        |holds: &dyn Fn(&Listed) -> bool| setup.listing.iter().filter(|listed| holds(listed)).count() as u32;
    let most = setup.listing.iter().map(|listed| listed.live_registers).max().unwrap_or(0);
    let spills = match [true, false].map(|writes| count(&|listed| listed.spills && listed.writes == writes)) {
        [0, 0] => "nothing spills".into(),
        [stores, loads] => format!("spills add {} and {}", counted(stores, "store"), counted(loads, "load")),
    };
    let detail = picked.map_or("Pick a line or an instruction.".into(), |at| {
        let job = lab.job.read();
        let quote = quote(setup, job.source(), at);
        let all = counted(count(&|listed| listed.span.line == quote.line), "instruction");
        format!("Line {} became {all}, among them this `{}`.", quote.line, quote.opcode)
    });
    let (all, registers) = (counted(count(&|_| true), "instruction"), setup.compiled_registers);
    format!(
        "The kernel has {all}. At most {most} of its {registers} registers are live, and {spills}. {detail}"
    )
}

fn source_rows(lab: Lab, setup: &Setup) -> Vec<AnyView> {
    let (job, lines) = (lab.job.read(), shown_lines(setup));
    let mut counts = vec![0u32; *lines.end() as usize + 1];
    setup.listing.iter().for_each(|listed| counts[listed.span.line as usize] += 1);
    let row = |(line, text): (u32, &str)| {
        let count = Some(counts[line as usize]).filter(|&count| count > 0);
        view! { <li data-line=line class:idle=count.is_none()><small>{line}</small>{coloured(text)}<span>{count}</span></li> }.into_any()
    };
    (1..).zip(job.source().lines()).filter(|(line, _)| lines.contains(line)).map(row).collect()
}

fn instruction_rows(_: Lab, setup: &Setup) -> Vec<AnyView> {
    let row = |(at, listed): (u32, &Listed)| {
        let name = listed.local.map(|local| setup.locals[usize::from(local)].name.as_str());
        let note = if listed.spills { Some(if listed.writes { "spill" } else { "reload" }) } else { name };
        let live = format!("--live:{}%", 100 * listed.live_registers / setup.compiled_registers.max(1));
        view! {
            <li data-line=listed.span.line class:spill=listed.spills>
                <small>{at}</small>
                <code>{listed.text.clone()}</code>
                <em>{note.map(String::from)}</em>
                <span class="live" style=live>{listed.live_registers}</span>
            </li>
        }
        .into_any()
    };
    (0..).zip(&setup.listing).map(row).collect()
}

fn pane(
    lab: Lab,
    Pane { label, rows, row_of, instruction_at }: Pane,
    picked: Memo<Option<u32>>,
    place: Memo<Option<Place>>,
) -> AnyView {
    let node = NodeRef::<Div>::new();
    let row = move |instruction: Option<u32>| with_setup(lab, |setup| Some(row_of(setup, instruction?)));
    let running = Memo::new(move |_| row(place.get().map(|place| place.instruction)));
    let awaited = Memo::new(move |_| row(place.get().and_then(|place| place.awaited)));
    // The reader's pick holds the view until the run is stepped; while it plays, the pick stays in sight.
    Effect::new(move |before: Option<Option<u32>>| {
        let (picked, running) = (row(picked.get()), running.get());
        let follows = picked.is_none() || before == Some(picked) && !lab.player.playing.get_untracked();
        node.get()
            .zip(if follows { running } else { picked })
            .into_iter()
            .for_each(|(pane, row)| keep_in_sight(&pane, row));
        picked
    });
    let mark = move |class: &'static str, row: Signal<Option<u32>>| {
        let style = move || row.get().map(|row| format!("translate:0 {}px", row as i32 * ROW_HEIGHT));
        view! { <div class=class hidden=move || row.get().is_none() data-row=row style=style /> }
    };
    let ink = move || place.get().map(|place| format!("--ink:var(--{})", place.ink.variable()));
    let line = Memo::new(move |_| with_setup(lab, |setup| Some(line_of(setup, picked.get()?))));
    let lit =
        move || line.get().map(|line| format!(".listing li[data-line='{line}']{{background:var(--lit)}}"));
    let click = move |event: MouseEvent| {
        let Some(pane) = node.get() else { return };
        let down = event.client_y() - pane.get_bounding_client_rect().y() as i32 + pane.scroll_top();
        pick(lab, with_setup(lab, |setup| instruction_at(setup, (down / ROW_HEIGHT) as u32)));
    };
    let key = move |event: KeyboardEvent| {
        let Some(down) = ["ArrowUp", "ArrowDown"].iter().position(|key| *key == event.key()) else { return };
        event.prevent_default();
        let next = |setup: &Setup| {
            let (now, last) = (
                row(picked.get()),
                (0..setup.listing.len() as u32).max_by_key(|&at| (line_of(setup, at), at))?,
            );
            let end = row_of(setup, last).max(setup.listing.len() as u32);
            match (now, down) {
                (Some(now), 0) => (0..now).rev().find_map(|row| instruction_at(setup, row)),
                _ => (now.map_or(0, |now| now + 1)..=end).find_map(|row| instruction_at(setup, row)),
            }
        };
        pick(lab, with_setup(lab, next));
    };
    view! {
        <div class="pane" node_ref=node tabindex="0" role="region" aria-label=label style=ink on:click=click on:keydown=key>
            <style>{lit}</style>
            <ol>{move || with_setup(lab, |setup| Some(rows(lab, setup)))}</ol>
            {mark("here", running.into())}
            {mark("awaited", awaited.into())}
            {mark("picked", Signal::derive(move || row(picked.get())))}
        </div>
    }
    .into_any()
}

/// Scrolls the pane and never the page.
fn keep_in_sight(pane: &Element, row: u32) {
    let (top, height) = (row as i32 * ROW_HEIGHT, pane.client_height());
    if !(0..=height - ROW_HEIGHT).contains(&(top - pane.scroll_top())) {
        pane.set_scroll_top(top - height / 3);
    }
}
