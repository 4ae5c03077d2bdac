//! The figures that explain a whole run, and what would make it faster.

mod chart;
pub mod compare;
pub mod profile;
pub mod roofline;
pub mod sweep;
pub mod what_if;

use crate::lab::Lab;
use crate::ui::format::duration;
use crate::ui::menus::{device_menu, example_menu};
use crate::ui::sentence::trouble;
use leptos::prelude::*;
use sim_core::report::Profile;

/// A figure with the menus that it needs outside the lab.
pub fn alone(lab: Lab, figure: fn(Lab) -> AnyView) -> AnyView {
    let menus = view! { <div class="menus narrow">{example_menu(lab)}{device_menu(lab)}</div> };
    (menus, trouble(lab), figure(lab)).into_any()
}

/// A figure's root. It is busy until it has `settled`.
fn sheet(name: &'static str, ready: Signal<bool>, settled: Signal<bool>, parts: Vec<AnyView>) -> AnyView {
    let busy = move || (!settled.get()).then_some("true");
    view! { <section class="sheet" data-figure=name data-ready=ready aria-busy=busy>{parts}</section> }
        .into_any()
}

/// One sentence in large type, and more under it.
fn lede(headline: String, text: AnyView) -> AnyView {
    view! { <div class="lede"><h2>{headline}</h2><p>{text}</p></div> }.into_any()
}

/// In place of a figure whose run has not got far enough.
fn waiting(lab: Lab, doing: &str) -> AnyView {
    let text =
        if lab.run.trouble.read().is_some() { "This needs a run that reaches its end." } else { doing };
    view! { <div class="lede pending"><h2>{text.to_owned()}</h2></div> }.into_any()
}

fn button(label: &'static str, pressed: Callback<()>) -> AnyView {
    view! { <button on:click=move |_| pressed.run(())>{label}</button> }.into_any()
}

/// Marked where it is an estimate.
fn time_of(profile: &Profile) -> String {
    let mark = match profile.estimate {
        None => "",
        Some([_, u64::MAX]) => "> ",
        Some(_) => "≈ ",
    };
    format!("{mark}{}", duration(profile.kernel_microseconds))
}

fn is_exact(lab: Lab) -> bool {
    lab.run.profile.read().as_ref().is_some_and(|profile| profile.estimate.is_none())
}
