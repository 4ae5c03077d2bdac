//! The lab's tabs. A view opens in place of the overview, and the source, sliders and transport stay beside it.

use crate::lab::Lab;
use crate::workbench::{form, output};
use leptos::prelude::*;

pub struct View {
    /// As in `view=`.
    pub name: &'static str,
    pub label: &'static str,
    /// Whether the timeline stays under it.
    pub keeps_timeline: bool,
    /// Built when the tab is opened, and dropped when it is left.
    pub view: fn(Lab) -> AnyView,
}

/// The first is the default.
pub const VIEWS: &[View] = &[
    View { name: "overview", label: "Overview", keeps_timeline: true, view: super::lab::overview },
    View { name: "listing", label: "Instructions", keeps_timeline: true, view: super::listing::view },
    View { name: "lanes", label: "Lanes", keeps_timeline: true, view: super::lanes::view },
    View { name: "memory", label: "Memory", keeps_timeline: true, view: super::memory::view },
    View { name: "coalescing", label: "Coalescing", keeps_timeline: true, view: super::access::coalescing },
    View { name: "banks", label: "Banks", keeps_timeline: true, view: super::access::banks },
    View { name: form::VIEW, label: "Launch", keeps_timeline: true, view: form::view },
    View { name: "output", label: "Output", keeps_timeline: false, view: output::view },
    View { name: "profile", label: "Profile", keeps_timeline: false, view: super::insight::profile::tab },
    View { name: "roofline", label: "Roofline", keeps_timeline: false, view: super::insight::roofline::view },
    View { name: "sweep", label: "Sweep", keeps_timeline: false, view: super::insight::sweep::view },
    View { name: "compare", label: "Compare", keeps_timeline: false, view: super::insight::compare::view },
];

/// Apart from the views themselves, so that a lean build can read a link without their code.
pub static VIEW_NAMES: [&str; VIEWS.len()] = {
    let (mut names, mut at) = ([""; VIEWS.len()], 0);
    while at < names.len() {
        names[at] = VIEWS[at].name;
        at += 1;
    }
    names
};

pub fn open_view(lab: Lab) -> &'static View {
    VIEWS.iter().find(|view| Some(view.name) == lab.focus.get().view).unwrap_or(&VIEWS[0])
}

pub fn tabs(lab: Lab) -> AnyView {
    let tab = |view: &'static View| {
        let name = Some(view.name).filter(|&name| name != VIEWS[0].name);
        view! {
            <button
                aria-pressed=move || if open_view(lab).name == view.name { "true" } else { "false" }
                on:click=move |_| lab.focus.update(|focus| focus.view = name)
            >
                {view.label}
            </button>
        }
    };
    view! {
        <div class="tabs" role="group" aria-label="Views" hidden={VIEWS.len() < 2}>
            {VIEWS.iter().map(tab).collect_view()}
        </div>
    }
    .into_any()
}
