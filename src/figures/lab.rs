//! The first screen: every figure of one run, linked.

use super::insight::what_if::altered_mark;
use super::views::{open_view, tabs};
use super::{chip, grid, occupancy, sm, source, timeline};
use crate::lab::Lab;
use crate::ui::menus::{device_menu, example_hint, example_menu};
use crate::ui::transport::transport;
use crate::workbench;
use leptos::prelude::*;

pub fn view(lab: Lab) -> AnyView {
    let name = Memo::new(move |_| open_view(lab).name);
    let with_timeline = Memo::new(move |_| open_view(lab).keeps_timeline);
    let opened = move || {
        name.track();
        untrack(|| (open_view(lab).view)(lab))
    };
    view! {
        <div class="lab" data-figure="lab" data-ready=lab.ready>
            <div class="side">
                <div class="choice">
                    <div class="menus">{example_menu(lab)}{device_menu(lab)}</div>
                    {altered_mark(lab)}
                    {example_hint(lab)}
                </div>
                {workbench::source(lab, source::view)}
                {occupancy::controls(lab)}
            </div>
            <div class="views">
                {tabs(lab)}
                <div class="view" data-view=name>{opened}</div>
                {move || with_timeline.get().then(|| untrack(|| timeline::view(lab)))}
            </div>
            {transport(lab)}
        </div>
    }
    .into_any()
}

pub fn overview(lab: Lab) -> AnyView {
    view! {
        <div class="row launch">{grid::view(lab)}{chip::view(lab)}</div>
        <div class="row inside">{sm::view(lab)}{occupancy::resources::view(lab)}</div>
    }
    .into_any()
}
