//! The menu that runs to a stall, a barrier, a block's arrival or a source line.

use crate::lab::Lab;
use crate::lab::search::Search;
use leptos::html::Details;
use leptos::prelude::*;
use sim_core::report::Goal;
use std::collections::BTreeSet;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

pub fn run_to_menu(lab: Lab) -> AnyView {
    let (node, open) = (NodeRef::<Details>::new(), RwSignal::new(false));
    let close = move || {
        let Some(menu) = node.get() else { return };
        menu.set_open(false);
        let summary = menu.first_element_child().map(JsCast::unchecked_into::<HtmlElement>);
        _ = summary.map(|summary| summary.focus());
    };
    let clicks = window_event_listener(leptos::ev::click, move |event| {
        let is_outside = event_target::<Element>(&event).closest(".run-to").is_ok_and(|menu| menu.is_none());
        node.get().filter(|_| is_outside).inspect(|menu| menu.set_open(false));
    });
    on_cleanup(move || clicks.remove());
    let entry = move |goal: Goal, text: String, label: String| {
        let is_possible = lab.run.setup.read().as_ref().is_some_and(|setup| goal.is_possible(setup));
        let go = move |_| {
            close();
            lab.run_to(goal);
        };
        view! { <button aria-label=label disabled=!is_possible on:click=go>{text}</button> }
    };
    let entries = move || {
        let kinds = [
            (Goal::Stall, "A wait for memory"),
            (Goal::Barrier, "A barrier"),
            (Goal::Arrival, "A block’s arrival"),
        ];
        let setup = lab.run.setup.read();
        let lines: BTreeSet<u32> =
            setup.iter().flat_map(|setup| &setup.listing).map(|listed| listed.span.line).collect();
        let line = |line| entry(Goal::Line(line), line.to_string(), format!("Line {line}"));
        view! {
            <div class="choices">
                {kinds.map(|(goal, text)| entry(goal, text.into(), text.into())).into_iter().collect_view()}
                <p>"Line" {lines.into_iter().map(line).collect_view()}</p>
            </div>
        }
    };
    view! {
        <details
            class="run-to"
            node_ref=node
            on:toggle=move |_| open.set(node.get().is_some_and(|menu| menu.open()))
            on:keydown=move |event| _ = (event.key() == "Escape").then(close)
        >
            <summary>"Run to"</summary>
            {move || open.get().then(entries)}
        </details>
    }
    .into_any()
}

pub fn missed(lab: Lab) -> AnyView {
    let text = move || {
        let sm = lab.focus.get().sm;
        matches!(lab.search.get(), Search::Missed(_)).then(
            || view! { <p class="missed" role="status">"That never happens on SM " {sm} " in this run."</p> },
        )
    };
    text.into_any()
}
