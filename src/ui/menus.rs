//! The menus that choose what runs, and where.

use super::tip::glossed;
use crate::examples::{EXAMPLES, Example};
use crate::lab::Lab;
use leptos::prelude::*;
use sim_core::device::{DEVICES, Device, Standing};
use sim_core::session::Policy;

/// The value of an option that a menu can show but does not offer.
const OWN_CODE: &str = "own-code";

/// Each option is a value and its text.
pub fn menu(
    label: &'static str,
    options: Vec<(&'static str, String)>,
    chosen: Signal<&'static str>,
    choose: Callback<String>,
) -> AnyView {
    grouped_menu(label, vec![("", options)], chosen, choose)
}

/// A group with an empty heading is not marked as one.
fn grouped_menu(
    label: &'static str,
    groups: Vec<(&'static str, Vec<(&'static str, String)>)>,
    chosen: Signal<&'static str>,
    choose: Callback<String>,
) -> AnyView {
    let option = |(value, text)| view! { <option value=value hidden={value == OWN_CODE} prop:selected=move || chosen.get() == value>{text}</option> };
    let group = |(heading, options): (&'static str, Vec<_>)| {
        let options = options.into_iter().map(option).collect_view().into_any();
        if heading.is_empty() {
            options
        } else {
            view! { <optgroup label=heading>{options}</optgroup> }.into_any()
        }
    };
    view! {
        <select aria-label=label on:change=move |event| choose.run(event_target_value(&event))>
            {groups.into_iter().map(group).collect_view()}
        </select>
    }
    .into_any()
}

pub fn example_menu(lab: Lab) -> AnyView {
    let example = unedited_example(lab);
    let option = |example: &Example| (example.id, example.about.title.clone());
    let groups = EXAMPLES.chunk_by(|a, b| a.about.group == b.about.group);
    let groups = groups.map(|group| (&*group[0].about.group, group.iter().map(option).collect()));
    let choose = move |id: String| {
        lab.change(|job| *job = job.with_example(Example::find(&id).unwrap_or(Example::first())));
    };
    let chosen = Signal::derive(move || example.get().map_or(OWN_CODE, |example| example.id));
    let own = ("", vec![(OWN_CODE, "Your code".into())]);
    grouped_menu("Example", [own].into_iter().chain(groups).collect(), chosen, Callback::new(choose))
}

fn unedited_example(lab: Lab) -> Memo<Option<&'static Example>> {
    Memo::new(move |_| lab.job.with(|job| job.example.filter(|_| job.edited_source.is_none())))
}

/// What to watch for, while the source is still the example's own.
pub fn example_hint(lab: Lab) -> AnyView {
    let unedited = unedited_example(lab);
    (move || unedited.get().map(|example| view! { <p class="hint">{glossed(&example.about.watch)}</p> }))
        .into_any()
}

pub fn device_menu(lab: Lab) -> AnyView {
    let text = |device: &Device| match device.standing {
        Standing::MadeUp => device.name.into(),
        _ => format!("{} ({})", device.name.trim_start_matches("GeForce "), device.year),
    };
    let group = |standing: Standing| {
        let devices = DEVICES.iter().filter(|device| device.standing == standing);
        (standing.description(), devices.map(|device| (device.id, text(device))).collect())
    };
    let groups = [Standing::CheckedAgainstHardware, Standing::PublishedFigures, Standing::MadeUp].map(group);
    let choose = move |id: String| lab.change(|job| job.device = Device::find(&id).unwrap_or(job.device));
    grouped_menu("GPU", groups.into(), Signal::derive(move || lab.device.get().id), Callback::new(choose))
}

pub fn policy_menu(lab: Lab) -> AnyView {
    let options = Policy::ALL
        .map(|policy| (policy.id(), policy.id().replace("-then-", ", then ").replace("-block", " block")))
        .into();
    let choose = move |id: String| {
        lab.change(|job| {
            job.policy = Policy::ALL.into_iter().find(|policy| policy.id() == id).unwrap_or_default()
        });
    };
    menu(
        "Scheduling policy",
        options,
        Signal::derive(move || lab.job.read().policy.id()),
        Callback::new(choose),
    )
}
