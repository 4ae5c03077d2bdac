//! The row under the source: the ways to bring code in, and the checker's word on the run.

use super::drafts::{self, DRAFTS, Draft};
use super::report::verdict;
use super::{Workbench, files};
use crate::examples::Example;
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{HtmlInputElement, HtmlSelectElement};

pub fn view(bench: Workbench) -> AnyView {
    let Workbench { lab, editing, .. } = bench;
    let reading = move || !editing.get();
    let begin = move |_| {
        bench.set_source("");
        bench.show_launch();
    };
    let back_to_example =
        move || lab.change(|job| *job = job.with_example(job.example.unwrap_or(Example::first())));
    let done = move |_| {
        if lab.job.read().source().trim().is_empty() {
            back_to_example();
        }
        bench.set_editing(false);
    };
    let picker = NodeRef::<Input>::new();
    let picked = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        input.files().and_then(|files| files.get(0)).inspect(|file| files::open(bench, file));
        // So that the same file can be opened again once it has changed.
        input.set_value("");
    };
    let is_draft = move || DRAFTS.read().iter().any(|draft| *draft.source == *lab.job.read().source());
    let discard = move |_| {
        if window().confirm_with_message("Delete this draft from this browser?") == Ok(true) {
            drafts::discard(lab.job.read().source());
            back_to_example();
        }
    };
    view! {
        <div class="toolbar">
            <button class="invite" hidden=editing on:click=begin>"Paste your own CUDA"</button>
            <button hidden=editing on:click=move |_| bench.set_editing(true)>"Edit"</button>
            <button class="primary" hidden=reading on:click=done>"Done"</button>
            <button hidden=reading on:click=move |_| _ = picker.get().map(|picker| picker.click())>"Open a file"</button>
            <input node_ref=picker type="file" hidden on:change=picked />
            {drafts_menu(bench)}
            <button hidden=move || reading() || !is_draft() on:click=discard>"Delete"</button>
            {verdict(bench)}
        </div>
    }
    .into_any()
}

fn drafts_menu(bench: Workbench) -> AnyView {
    let option = |draft: &Draft| view! { <option>{draft.title()}</option> };
    let open = move |event| {
        let menu = event_target::<HtmlSelectElement>(&event);
        let job = DRAFTS.read().get((menu.selected_index() - 1) as usize).map(Draft::job);
        menu.set_selected_index(0);
        if let Some(job) = job {
            bench.lab.change(|old| *old = job);
            bench.set_editing(true);
        }
    };
    view! {
        <select aria-label="Your drafts" hidden=move || DRAFTS.read().is_empty() on:change=open>
            <option hidden>"Drafts"</option>
            {move || DRAFTS.read().iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}
