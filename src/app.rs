//! The frame around a figure, and the two-way tie between its state and the address bar.

use crate::figures::Figure;
use crate::figures::insight::what_if::altered_mark;
use crate::lab::Lab;
use crate::link::Link;
use crate::ui::export::export_button;
use crate::ui::notice::link_notice;
use crate::ui::screen::{Screen, watch_visibility};
use crate::ui::share::share_buttons;
use crate::ui::tip::Tips;
use crate::ui::transport::shortcut;
use leptos::ev;
use leptos::html::Main;
use leptos::prelude::*;
use std::time::Duration;
use wasm_bindgen::JsValue;

/// The navigation: each page's title and address.
const PAGES: &[(&str, &str)] = &[
    ("Learn", "learn/"),
    ("Lab", "#figure=lab"),
    ("Occupancy", "#figure=calculator"),
    ("Accuracy", "accuracy.html"),
];

/// Browsers limit how often the address may change.
const ADDRESS_DELAY: Duration = Duration::from_millis(150);

pub fn app(embedded: bool) -> AnyView {
    let (screen, tips) = (Screen::new(), Tips::default());
    provide_context(screen);
    provide_context(tips);
    let opened = Trigger::new();
    window_event_listener(ev::hashchange, move |_| opened.notify());
    let page = move || {
        opened.track();
        let (link, problems) = Link::read(&window().location().hash().unwrap_or_default());
        screen.set_theme(link.theme);
        untrack(|| page(link, problems, embedded))
    };
    (page, tips.view()).into_any()
}

fn page(link: Link, problems: Vec<String>, embedded: bool) -> AnyView {
    let (screen, node) = (expect_context::<Screen>(), NodeRef::<Main>::new());
    let visible = watch_visibility(Signal::derive_local(move || node.get().map(Into::into)));
    let Link { figure, theme, .. } = link;
    let lab = link.open(Signal::derive(move || visible.get() && !screen.hidden.get()));
    let keys =
        window_event_listener(ev::keydown, move |event| _ = figure.animated.then(|| shortcut(lab, &event)));
    on_cleanup(move || keys.remove());

    let settled = Memo::new(move |_| Link { theme, ..Link::of(figure, lab) });
    let current = Callback::new(move |()| match (settled.get_untracked(), lab.player.now()) {
        (link @ Link { cycle: None, .. }, cycle @ 1..) => {
            Link { cycle: Some(cycle), play: Some(true), ..link }
        }
        (link, _) => link,
    });
    keep_address(settled);
    view! {
        {(cfg!(feature = "lab") && !embedded).then(|| header(figure, lab, current))}
        {link_notice(problems)}
        {(cfg!(feature = "simulation") && figure.name != "lab").then(|| altered_mark(lab))}
        <main node_ref=node class=format!("stage stage-{}", figure.name)>{(figure.alone)(lab)}</main>
        {embedded.then(|| footer(settled))}
    }
    .into_any()
}

fn keep_address(link: Memo<Link>) {
    Effect::new(move |first: Option<()>| {
        link.track();
        // The address is left as it came until the reader changes something.
        if first.is_some() {
            let write = move || {
                let address = format!("#{}", link.read_untracked().write());
                _ = window()
                    .history()
                    .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
            };
            if let Ok(timer) = set_timeout_with_handle(write, ADDRESS_DELAY) {
                on_cleanup(move || timer.clear());
            }
        }
    });
}

fn header(figure: &'static Figure, lab: Lab, current: Callback<(), Link>) -> AnyView {
    let item = |&(title, address): &(&'static str, &'static str)| {
        let here = (address.strip_prefix("#figure=") == Some(figure.name)).then_some("page");
        view! { <a href=address aria-current=here>{title}</a> }
    };
    view! {
        <header class="masthead">
            <h1><img src="icon.svg" alt="" width="20" height="20" />"Warpscope"</h1>
            <nav aria-label="Pages">{PAGES.iter().map(item).collect_view()}</nav>
            <div class="actions">{export_button(lab)}{share_buttons(current)}</div>
        </header>
    }
    .into_any()
}

fn footer(link: Memo<Link>) -> AnyView {
    let in_lab = move || link.get().address_in_lab();
    view! {
        <footer class="credit">
            <a href=in_lab target="_blank" rel="noopener">"Open in Warpscope"</a>
        </footer>
    }
    .into_any()
}
