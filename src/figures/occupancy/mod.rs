//! Occupancy: three sliders, the SM's resources filling with whole blocks, and the time that results.

pub mod calculator;
mod dials;
pub mod resources;
mod slider;
mod steps;
mod verdict;

use crate::lab::Lab;
use crate::ui::menus::{device_menu, example_menu};
use crate::ui::sentence::trouble;
use leptos::prelude::*;

/// The whole figure. With no example it is a plain calculator.
pub fn view(lab: Lab) -> AnyView {
    let simulates = lab.job.read_untracked().example.is_some();
    view! {
        <section class="occupancy" data-figure="occupancy" data-ready=move || is_ready(lab)>
            <div class="inputs">
                <div class="menus">{simulates.then(|| example_menu(lab))}{device_menu(lab)}</div>
                {dials::view(lab)}
            </div>
            <div class="outputs">{verdict::view(lab)}{trouble(lab)}{resources::view(lab)}</div>
        </section>
    }
    .into_any()
}

/// The sliders and their result, for a layout that puts the resources elsewhere.
pub fn controls(lab: Lab) -> AnyView {
    view! {
        <section class="controls" data-figure="occupancy" data-ready=move || is_ready(lab)>
            {dials::view(lab)}
            {verdict::view(lab)}
        </section>
    }
    .into_any()
}

fn is_ready(lab: Lab) -> bool {
    lab.occupancy.read().is_some()
}
