//! The Share and Embed buttons, and the text that each offers to copy.

use super::menus::menu;
use crate::figures::{FIGURES, Figure};
use crate::link::Link;
use leptos::html::{Dialog, Textarea};
use leptos::prelude::*;
use web_sys::HtmlTextAreaElement;

/// `current` gives the state as it is at that moment.
pub fn share_buttons(current: Callback<(), Link>) -> AnyView {
    let link = RwSignal::new(current.run(()));
    let open = Callback::new(move |()| link.set(current.run(())));
    let options = FIGURES.iter().map(|figure| (figure.name, figure.title.into())).collect();
    let choose =
        move |name: String| link.update(|link| link.figure = Figure::find(&name).unwrap_or(link.figure));
    let figures =
        menu("Figure", options, Signal::derive(move || link.read().figure.name), Callback::new(choose));
    let shared = Signal::derive(move || address("index.html", &link.read()));
    let embedded = Signal::derive(move || iframe(&link.read()));
    view! {
        {dialog("Share", "This link opens the same run at the same cycle.", ().into_any(), shared, open)}
        {dialog("Embed", "Paste this line into your page. It shows", figures, embedded, open)}
    }
    .into_any()
}

fn address(page: &str, link: &Link) -> String {
    let location = window().location();
    let path = location.pathname().unwrap_or_default();
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    format!("{}{folder}/{page}#{}", location.origin().unwrap_or_default(), link.write())
}

fn iframe(link: &Link) -> String {
    let Figure { title, height, .. } = link.figure;
    let source = address("embed.html", link).replace('&', "&amp;");
    format!(
        r#"<iframe src="{source}" title="Warpscope: {title}" loading="lazy" style="width: 100%; height: {height}px; border: 0"></iframe>"#
    )
}

fn dialog(
    name: &'static str,
    help: &'static str,
    options: AnyView,
    text: Signal<String>,
    open: Callback<()>,
) -> AnyView {
    let (dialog, field) = (NodeRef::<Dialog>::new(), NodeRef::<Textarea>::new());
    let copied = RwSignal::new(None::<String>);
    let show = move |_| {
        open.run(());
        dialog.get().map(|dialog| dialog.show_modal());
    };
    let copy = move |_| {
        field.get().inspect(HtmlTextAreaElement::select);
        // Elsewhere there is no clipboard, and the selected text is left for the reader to copy.
        if window().is_secure_context() {
            _ = window().navigator().clipboard().write_text(&text.get());
            copied.set(Some(text.get()));
        }
    };
    view! {
        <button on:click=show>{name}</button>
        <dialog node_ref=dialog aria-label=name>
            <h2>{name}</h2>
            <p>{help} " " {options}</p>
            <textarea node_ref=field readonly rows="5" aria-label="Text to copy" prop:value=text />
            <form method="dialog">
                <button>"Close"</button>
                <button type="button" class="primary" on:click=copy>
                    {move || if copied.get() == Some(text.get()) { "Copied" } else { "Copy" }}
                </button>
            </form>
        </dialog>
    }
    .into_any()
}
