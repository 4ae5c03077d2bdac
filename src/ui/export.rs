//! The Export dialog. Pictures are made by `public/export.js`, and the other files by `sim_core::report`.

use super::format::grouped;
use super::screen::Screen;
use crate::figures::Figure;
use crate::lab::Lab;
use leptos::html::Dialog;
use leptos::prelude::*;
use sim_core::report::{Profile, Setup, chrome_trace, instructions_csv, results_json, totals_csv};
use std::ops::Range;
use wasm_bindgen::prelude::*;

/// A busy SM's trace takes up to a kilobyte and a half for each cycle.
const TRACE_CYCLES: u32 = 20_000;

#[wasm_bindgen(js_namespace = warpscopeExport)]
extern "C" {
    #[wasm_bindgen(js_name = shownFigures)]
    fn shown_figures() -> Vec<String>;
    #[wasm_bindgen(js_name = hasCharts)]
    fn has_charts(figure: &str) -> bool;
    #[wasm_bindgen(js_name = savePicture)]
    fn save_picture(file: &str, figure: &str, on_failure: JsValue);
    #[wasm_bindgen(js_name = saveCharts)]
    fn save_charts(file: &str, figure: &str);
    #[wasm_bindgen(js_name = saveText)]
    fn save_text(file: &str, text: &str);
}

fn file_name(lab: Lab, ending: &str) -> String {
    let setup = lab.run.setup.read_untracked();
    let kernel = setup.as_ref().map_or("warpscope", |setup| &setup.kernel);
    let stem = kernel.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    format!("{stem}-{}-{ending}", lab.device.get_untracked().id)
}

fn button(label: String, text: &'static str, can: Signal<bool>, act: Box<dyn Fn()>) -> AnyView {
    view! { <button aria-label=label disabled=move || !can.get() on:click=move |_| untrack(&act)>{text}</button> }.into_any()
}

fn row(name: AnyView, buttons: Vec<AnyView>) -> AnyView {
    view! { <li><span>{name}</span>{buttons}</li> }.into_any()
}

pub fn export_button(lab: Lab) -> AnyView {
    let (dialog, figures) = (NodeRef::<Dialog>::new(), RwSignal::new(Vec::new()));
    let (problem, exporting) = (RwSignal::new(""), expect_context::<Screen>().exporting);
    on_cleanup(move || exporting.set(false));
    let show = move |_| {
        figures.set(shown_figures());
        problem.set("");
        exporting.set(true);
        dialog.get().map(|dialog| dialog.show_modal());
    };
    let pictures =
        move || figures.get().into_iter().map(|name| picture_row(lab, name, problem)).collect_view();
    view! {
        <button on:click=show>"Export"</button>
        <dialog class="export" node_ref=dialog aria-label="Export" on:close=move |_: web_sys::Event| exporting.set(false)>
            <h2>"Export"</h2>
            <ul>{pictures}</ul>
            <ul hidden=move || !lab.simulates()>{result_rows(lab)}{trace_row(lab, problem)}</ul>
            <form method="dialog"><p role="status">{problem}</p><button>"Close"</button></form>
        </dialog>
    }
    .into_any()
}

fn picture_row(lab: Lab, name: String, problem: RwSignal<&'static str>) -> AnyView {
    let title = Figure::find(&name).map_or(&*name, |figure| figure.title).to_owned();
    let (charted, always) = (name.clone(), Signal::stored(true));
    let svg = has_charts(&name).then(|| {
        let save = move || save_charts(&file_name(lab, &format!("{charted}.svg")), &charted);
        button(format!("SVG of {title}"), "SVG", always, Box::new(save))
    });
    let save = move || {
        let failed =
            Closure::once_into_js(move || _ = problem.try_set("This browser would not make the picture."));
        save_picture(&file_name(lab, &format!("{name}.png")), &name, failed);
    };
    let png = button(format!("PNG of {title}"), "PNG", always, Box::new(save));
    row(format!("A picture of {title}").into_any(), svg.into_iter().chain([png]).collect())
}

fn result_rows(lab: Lab) -> AnyView {
    let has_results = Signal::derive(move || lab.run.profile.read().is_some());
    let file = |label: &str, text, ending: &'static str, write: fn(&Setup, &Profile, &str) -> String| {
        let save = move || {
            if let (Some(setup), Some(profile)) =
                (lab.run.setup.read().as_ref(), lab.run.profile.read().as_ref())
            {
                save_text(&file_name(lab, ending), &write(setup, profile, lab.job.read().source()));
            }
        };
        button(label.into(), text, has_results, Box::new(save))
    };
    let estimated = move || lab.run.profile.read().as_ref()?.estimate.map(|_| ", estimated so far");
    let json =
        file("Results as JSON", "JSON", "results.json", |setup, profile, _| results_json(setup, profile));
    let csv = file("Results as CSV", "CSV", "results.csv", |setup, profile, _| totals_csv(setup, profile));
    let costs = file("Instructions as CSV", "CSV", "instructions.csv", instructions_csv);
    let rows = [("The results", vec![json, csv]), ("The cost of each instruction", vec![costs])];
    rows.map(|(name, buttons)| row((name, estimated).into_any(), buttons))
        .into_iter()
        .collect_view()
        .into_any()
}

/// The whole launch, or where that is too long, the part around the playhead.
fn traced_cycles(lab: Lab) -> Range<u32> {
    let end = lab.run.profile.read().as_ref().map_or(u64::MAX, |profile| profile.kernel_cycles);
    let latest = end.saturating_sub(TRACE_CYCLES.into()).min(u32::MAX.into()) as u32;
    let from = lab.player.told_cycle.get().saturating_sub(TRACE_CYCLES / 2).min(latest);
    from..from.saturating_add(TRACE_CYCLES)
}

fn trace_row(lab: Lab, problem: RwSignal<&'static str>) -> AnyView {
    let tracing = RwSignal::new(false);
    Effect::new(move || {
        if !tracing.get() {
            return;
        }
        let (sm, cycles) = untrack(|| (lab.focus.get().sm, traced_cycles(lab)));
        let trouble = lab.survey(sm, cycles.clone(), move |timeline| {
            if !timeline.last && timeline.to < cycles.end {
                return Some(cycles.clone());
            }
            tracing.set(false);
            let trace = chrome_trace(timeline, &lab.run.setup.read().as_ref()?.listing, lab.schedulers());
            save_text(&file_name(lab, "trace.json"), &trace);
            None
        });
        Effect::new(move || {
            if trouble.read().is_some() {
                problem.set("The run stopped before the end of the trace.");
                tracing.set(false);
            }
        });
    });
    let name = move || {
        let cycles = traced_cycles(lab);
        let is_whole = lab
            .run
            .profile
            .read()
            .as_ref()
            .is_some_and(|profile| profile.kernel_cycles <= TRACE_CYCLES.into());
        let part =
            (!is_whole).then(|| format!(", from cycle {} to {}", grouped(cycles.start), grouped(cycles.end)));
        let state = if tracing.get() { ": simulating…" } else { "" };
        format!("A Perfetto trace of SM {}{}{state}", lab.focus.get().sm, part.unwrap_or_default())
    };
    let can = Signal::derive(move || lab.run.setup.read().is_some() && !tracing.get());
    row(
        name.into_any(),
        vec![button("Trace as JSON".into(), "JSON", can, Box::new(move || tracing.set(true)))],
    )
}
