//! The first screen: every figure of one run, linked.

use super::{chip, grid, occupancy, sm, source, timeline};
use crate::lab::Lab;
use crate::ui::menus::{device_menu, example_hint, example_menu};
use crate::ui::transport::transport;
use leptos::prelude::*;

pub fn view(lab: Lab) -> AnyView {
    view! {
        <div class="lab" data-figure="lab" data-ready=lab.ready>
            <div class="side">
                <div class="choice">
                    <div class="menus">{example_menu(lab)}{device_menu(lab)}</div>
                    {example_hint(lab)}
                </div>
                {source::view(lab)}
                {occupancy::controls(lab)}
            </div>
            <div class="row launch">{grid::view(lab)}{chip::view(lab)}</div>
            <div class="row inside">{sm::view(lab)}{occupancy::resources::view(lab)}</div>
            <div class="row time">{timeline::view(lab)}</div>
            {transport(lab)}
        </div>
    }
    .into_any()
}
