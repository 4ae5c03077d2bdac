//! The Occupancy page: the occupancy figure with every setting, a compiler's log, advice and the arithmetic.

mod advice;
mod arithmetic;
mod devices;
mod log;
mod settings;

use super::{dials, is_ready, resources, verdict};
use crate::lab::Lab;
use crate::lab::job::Job;
use crate::ui::menus::device_menu;
use leptos::prelude::*;
use sim_core::device::{Demand, Device};

pub fn view(lab: Lab) -> AnyView {
    view! {
        <style>{include_str!("../../../../style/calculator.css")}</style>
        <article class="calculator" data-figure="calculator" data-ready=move || is_ready(lab)>
            <header>
                <h2>"CUDA occupancy calculator"</h2>
                <p>"How many blocks of a kernel fit on one SM, by NVIDIA’s own rules. Nothing here is simulated."</p>
            </header>
            <div class="occupancy">
                <div class="inputs">
                    <div class="menus">{device_menu(lab)}</div>
                    {log::view(lab)}
                    {dials::view(lab)}
                    {settings::view(lab)}
                </div>
                <div class="outputs">{verdict::view(lab)}{resources::view(lab)}{worked_out(lab, advice::view)}</div>
            </div>
            {worked_out(lab, arithmetic::view)}
            {devices::view(lab)}
        </article>
    }
    .into_any()
}

/// A part that is made again for each device and demand.
fn worked_out(lab: Lab, part: fn(Lab, &'static Device, Demand) -> AnyView) -> AnyView {
    (move || lab.demand.get().map(|demand| part(lab, lab.device.get(), demand))).into_any()
}

fn adopt(job: &mut Job, demand: Demand) {
    (job.threads, job.registers) = (Some(demand.threads), Some(demand.registers));
    (job.shared, job.calculator.static_shared) = (demand.dynamic_shared_bytes, demand.static_shared_bytes);
    job.calculator.barriers = demand.barriers;
    (job.calculator.opt_in, job.calculator.carve_out) = (demand.opt_in, demand.carve_out_percent);
}

fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at_checked(1).unwrap_or(("", words));
    first.to_ascii_uppercase() + rest
}
