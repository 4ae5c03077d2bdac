//! The `<cuda-editor>` element of `editor/`, whose script is fetched when it is first shown.

use super::Workbench;
use super::report::problems;
use crate::figures::source::running_line;
use leptos::prelude::*;
use sim_core::source::Span;
use warpscope_worker::BUILD;
use web_sys::Event;

pub fn view(bench: Workbench) -> AnyView {
    let lab = bench.lab;
    let text = Memo::new(move |_| lab.job.read().source().to_owned());
    let running = Memo::new(move |_| running_line(lab).map(|line| line.to_string()));
    let marks = move || {
        let mut marks = Vec::new();
        for problem in problems(lab) {
            for Span { line, column, length, .. } in problem.spans() {
                marks.push((line, column, length, format!("{}: {}", problem.title, problem.message)));
            }
        }
        serde_json::to_string(&marks).unwrap_or_default()
    };
    let cursor = move || {
        let (span, count) = bench.cursor.get();
        format!("[{},{},{count}]", span.line, span.column)
    };
    on_cleanup(move || _ = bench.cursor.try_set(Default::default()));
    let failed =
        move |_| bench.warning.set(Some("The editor could not be loaded. Reload the page to try again."));
    view! {
        <cuda-editor
            text=text
            marks=marks
            running=running
            cursor=cursor
            on:edit=move |event: Event| bench.set_source(&event_target_value(&event))
        />
        <script type="module" src=format!("editor.js?{BUILD}") on:error=failed />
    }
    .into_any()
}
