//! Static shared memory, barriers, the carve-out and the opt-in.

use crate::lab::Lab;
use crate::lab::calculator::Calculator;
use crate::ui::format::bytes;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::device::{DEFAULT_SHARED_BYTES_PER_BLOCK, KB};
use web_sys::HtmlInputElement;

pub fn view(lab: Lab) -> AnyView {
    let static_shared =
        number(lab, "Static shared memory", |it| it.static_shared, |it, to| it.static_shared = to);
    let barriers = number(lab, "Barriers", |it| it.barriers, |it, to| it.barriers = to);
    let most = move || lab.device.get().shared.max_per_block;
    let has_opt_in = move || most() > DEFAULT_SHARED_BYTES_PER_BLOCK;
    view! {
        <div class="settings">
            <p>{term("static-shared", "Static shared memory")} <small>"bytes"</small> {static_shared}</p>
            <p>{term("named-barriers", "Barriers")} <small>"per block"</small> {barriers}</p>
            <p>{term("carve-out", "Carve-out")} {move || carve_outs(lab)}</p>
            <p>
                {term("opt-in", "Opt in")}
                <small>{move || if has_opt_in() { format!("to {} a block", bytes(most())) } else { "not on this GPU".into() }}</small>
                <input
                    type="checkbox"
                    aria-label="Opt in to more than 48 KB"
                    disabled=move || !has_opt_in()
                    prop:checked=move || has_opt_in() && lab.job.read().calculator.opt_in
                    on:change=move |event| lab.change(|job| job.calculator.opt_in = event_target_checked(&event))
                />
            </p>
        </div>
    }
    .into_any()
}

fn number(
    lab: Lab,
    label: &'static str,
    get: fn(&Calculator) -> u32,
    set: fn(&mut Calculator, u32),
) -> AnyView {
    let shown = move || get(&lab.job.read().calculator).to_string();
    let change = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        if let Ok(typed) = input.value().parse() {
            lab.change(|job| set(&mut job.calculator, typed));
        }
        input.set_value(&untrack(shown));
    };
    view! { <input type="number" min="0" aria-label=label prop:value=shown on:change=change /> }.into_any()
}

fn carve_outs(lab: Lab) -> AnyView {
    let shared = lab.device.get().shared;
    let chosen =
        move || lab.job.read().calculator.carve_out.map(|percent| shared.preferred_carve_out(percent));
    let option = |size: Option<u32>| {
        let percent = size.map(|kb| shared.percent_for(kb).to_string()).unwrap_or_default();
        let text = size.map_or("No preference".into(), |kb| format!("{kb} KB ({percent}%)"));
        view! { <option value=percent prop:selected=move || chosen() == size.map(|kb| kb * KB)>{text}</option> }
    };
    let sizes = [None].into_iter().chain(shared.carve_outs_kb.iter().copied().map(Some));
    let choose =
        move |event| lab.change(|job| job.calculator.carve_out = event_target_value(&event).parse().ok());
    view! { <select aria-label="Carve-out" on:change=choose>{sizes.map(option).collect_view()}</select> }
        .into_any()
}
