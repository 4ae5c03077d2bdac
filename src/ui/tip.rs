//! Explanations on hover, focus or tap. The page shows one at a time.

use crate::draw::Rect;
use crate::glossary::{self, Entry};
use leptos::ev;
use leptos::prelude::*;
use web_sys::{Element, Event};

/// As in the style sheet.
const WIDTH: f64 = 264.0;
const TALLEST: f64 = 130.0;
const MARGIN: f64 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Tip {
    pub title: String,
    pub text: String,
}

impl Tip {
    pub fn of(entry: &Entry) -> Self {
        Self { title: entry.name.clone(), text: entry.text.clone() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tips(RwSignal<Option<(Tip, Rect)>>);

impl Tips {
    /// `beside` is in the viewport's coordinates.
    pub fn show(&self, tip: Option<Tip>, beside: Rect) {
        let shown = tip.map(|tip| (tip, beside));
        if *self.0.read_untracked() != shown {
            self.0.set(shown);
        }
    }

    pub fn hide(&self) {
        self.show(None, Rect::default());
    }

    pub fn view(self) -> AnyView {
        window_event_listener(ev::scroll, move |_| self.hide());
        window_event_listener(ev::keydown, move |event| _ = (event.key() == "Escape").then(|| self.hide()));
        let part = move |part: fn(&(Tip, Rect)) -> String| move || self.0.read().as_ref().map(part);
        view! {
            <div id="tip" role="tooltip" hidden=move || self.0.read().is_none() style=part(|shown| place(shown.1))>
                <strong>{part(|shown| shown.0.title.clone())}</strong>
                {part(|shown| shown.0.text.clone())}
            </div>
        }
        .into_any()
    }
}

fn place(beside: Rect) -> String {
    let viewport = document().document_element();
    let (w, h): (f64, f64) =
        viewport.map_or((0.0, 0.0), |root| (root.client_width().into(), root.client_height().into()));
    let left = (beside.centre().0 - WIDTH / 2.0).min(w - WIDTH - MARGIN).max(MARGIN) as i32;
    if beside.bottom() + TALLEST < h {
        format!("left:{left}px;top:{}px", (beside.bottom() + MARGIN) as i32)
    } else {
        format!("left:{left}px;bottom:{}px", (h - beside.y + MARGIN) as i32)
    }
}

/// `label`, explained by the glossary's entry `id`.
pub fn term(id: &str, label: impl Into<String>) -> AnyView {
    explained(glossary::entry(id), label.into())
}

/// Running text in which each of the glossary's terms explains itself.
pub fn glossed(text: &str) -> AnyView {
    let piece = |(text, entry): (&str, Option<&'static Entry>)| match entry {
        Some(entry) => explained(entry, text.into()),
        None => text.to_owned().into_any(),
    };
    glossary::find_terms(text).into_iter().map(piece).collect_view().into_any()
}

fn explained(entry: &'static Entry, label: String) -> AnyView {
    let tips = expect_context::<Tips>();
    let showing = StoredValue::new(false);
    let show = move |event: &Event| {
        let at = event_target::<Element>(event).get_bounding_client_rect();
        showing.set_value(true);
        tips.show(Some(Tip::of(entry)), Rect::new(at.x(), at.y(), at.width(), at.height()));
    };
    let hide = move || {
        if showing.try_update_value(std::mem::take) == Some(true) {
            tips.hide();
        }
    };
    on_cleanup(hide);
    view! {
        <span
            class="term"
            tabindex="0"
            aria-describedby="tip"
            on:mouseenter=move |event| show(&event)
            on:focus=move |event| show(&event)
            on:mouseleave=move |_| hide()
            on:blur=move |_| hide()
        >
            {label}
        </span>
    }
    .into_any()
}
