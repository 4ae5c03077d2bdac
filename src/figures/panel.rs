//! What every figure has around its picture: a heading, a line of status and a key.

use crate::draw::Ink;
use crate::lab::Lab;
use crate::ui::tip::{glossed, term};
use leptos::prelude::*;
use sim_core::report::Stance;

pub struct Panel {
    pub name: &'static str,
    pub lab: Lab,
    pub title: AnyView,
    pub status: AnyView,
    pub body: AnyView,
}

impl Panel {
    pub fn view(self) -> AnyView {
        view! {
            <section class="figure" data-figure=self.name data-ready=self.lab.ready aria-busy=move || self.lab.busy.get().then_some("true")>
                <header><h2>{self.title}</h2>{self.status}</header>
                {self.body}
            </section>
        }
        .into_any()
    }
}

/// Text that is touched only when it changes, although it is worked out for every frame.
pub fn status(text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    let text = Memo::new(move |_| text());
    view! { <p class="status">{text}</p> }.into_any()
}

/// A sentence on what the picture shows. What stands between backticks is set as code.
pub fn reading(text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    let text = Memo::new(move |_| text());
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => glossed(piece),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    view! { <p class="reading">{move || text.read().split('`').enumerate().map(piece).collect_view()}</p> }
        .into_any()
}

/// A button among a figure's tools.
pub fn action(
    label: &'static str,
    can: impl Fn() -> bool + Send + Sync + 'static,
    act: impl Fn() + 'static,
) -> AnyView {
    button(label, Signal::derive(can), Box::new(act))
}

fn button(label: &'static str, can: Signal<bool>, act: Box<dyn Fn()>) -> AnyView {
    view! { <button class="action" disabled=move || !can.get() on:click=move |_| untrack(&act)>{label}</button> }.into_any()
}

/// One entry of a key. `mark` is the style sheet's name for its shape and colour.
pub fn keyed(mark: &'static str, label: AnyView) -> AnyView {
    view! { <li><i class=format!("mark {mark}") />{label}</li> }.into_any()
}

pub fn key(entries: Vec<AnyView>) -> AnyView {
    view! { <ul class="key">{entries}</ul> }.into_any()
}

pub fn stance_keys() -> Vec<AnyView> {
    let entry = |stance| {
        let (id, label) = match stance {
            Stance::Issuing => ("issuing", "issuing"),
            Stance::Ready => ("ready", "ready"),
            Stance::ShortWait => ("short-wait", "short wait"),
            Stance::Memory => ("memory-wait", "waiting for memory"),
            Stance::Barrier => ("barrier", "at a barrier"),
        };
        keyed(Ink::of_stance(stance).variable(), term(id, label))
    };
    Stance::ALL.map(entry).into()
}
