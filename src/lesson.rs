//! Brings a lesson to life. `course/` wrote its text, and a box with a link in it for each figure.

use crate::draw::Rect;
use crate::figures::insight::what_if::altered_mark;
use crate::glossary;
use crate::link::Link;
use crate::ui::notice::link_notice;
use crate::ui::screen::{Screen, watch_visibility};
use crate::ui::tip::{Tip, Tips};
use crate::ui::transport::shortcut;
use leptos::ev;
use leptos::mount::mount_to;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};

pub fn view() -> AnyView {
    let (screen, tips) = (Screen::new(), Tips::default());
    provide_context(screen);
    provide_context(tips);
    screen.set_theme(None);
    for place in (1..).map_while(|number| document().get_element_by_id(&format!("figure-{number}"))) {
        place.set_text_content(None);
        mount_to(place.clone().unchecked_into(), move || once_seen(place, screen)).forget();
    }
    explain_terms(tips);
    tips.view()
}

/// Builds the figure when it first comes into view, and afresh whenever `public/learn.js` gives it another link.
fn once_seen(place: Element, screen: Screen) -> AnyView {
    let read = |place: &Element| place.get_attribute("data-link").unwrap_or_default();
    let link = RwSignal::new(read(&place));
    let place = Signal::stored_local(Some(place));
    window_event_listener_untyped("relink", move |event| {
        let target = event_target::<Element>(&event);
        if place.read_untracked().as_ref() == Some(&target) {
            link.set(read(&target));
        }
    });
    let visible = watch_visibility(place);
    let in_view = Signal::derive(move || visible.get() && !screen.hidden.get());
    let seen = Memo::new(move |before: Option<&bool>| before == Some(&true) || visible.get());
    (move || seen.get().then(|| link.get()).map(|link| untrack(|| figure(&link, in_view)))).into_any()
}

fn figure(link: &str, in_view: Signal<bool>) -> AnyView {
    let (link, problems) = Link::read(link);
    let figure = link.figure;
    let lab = link.open(in_view);
    let address = move || Link::of(figure, lab).address_in_lab();
    view! {
        {link_notice(problems)}
        <div class="stage" on:keydown=move |event| _ = figure.animated.then(|| shortcut(lab, &event))>
            {(figure.alone)(lab)}
        </div>
        <footer class="credit">
            {altered_mark(lab)}
            <a href=address>{if lab.simulates() { "Open in the lab" } else { "Open on its own" }}</a>
        </footer>
    }
    .into_any()
}

/// The prose's links to the glossary explain themselves, as the terms in a figure do.
fn explain_terms(tips: Tips) {
    let term_of = |event: &Event| {
        let element: Element = event.target()?.dyn_into().ok()?;
        Some((glossary::entry(&element.get_attribute("data-term")?), element.get_bounding_client_rect()))
    };
    let show = move |event: &Event| {
        if let Some((entry, at)) = term_of(event) {
            tips.show(Some(Tip::of(entry)), Rect::new(at.x(), at.y(), at.width(), at.height()));
        }
    };
    let hide = move |event: &Event| _ = term_of(event).map(|_| tips.hide());
    window_event_listener(ev::mouseover, move |event| show(&event));
    window_event_listener(ev::focusin, move |event| show(&event));
    window_event_listener(ev::mouseout, move |event| hide(&event));
    window_event_listener(ev::focusout, move |event| hide(&event));
}
