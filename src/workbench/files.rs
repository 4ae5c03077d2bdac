//! Source that arrives whole: a file that is opened or dropped, or a kernel pasted anywhere on the page.

use super::{TOO_LARGE, Workbench};
use crate::link::LARGEST_SOURCE;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{DragEvent, Element, File};

pub fn accept_anywhere(bench: Workbench) {
    let carries_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            _ = carries_files(&event).then(|| event.prevent_default())
        }),
        window_event_listener(ev::drop, move |event| {
            if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
                event.prevent_default();
                open(bench, &file);
            }
        }),
        window_event_listener(ev::paste, move |event| {
            let in_field =
                event_target::<Element>(&event).closest("input, textarea").is_ok_and(|field| field.is_some());
            let text =
                event.clipboard_data().and_then(|data| data.get_data("text/plain").ok()).unwrap_or_default();
            // The editor takes what is pasted into it.
            if !in_field && !event.default_prevented() && text.contains("__global__") {
                take(bench, &text);
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
}

pub fn open(bench: Workbench, file: &File) {
    if file.size() > LARGEST_SOURCE as f64 {
        return bench.warning.set(Some(TOO_LARGE));
    }
    let read = Closure::once(move |text: JsValue| match text.as_string() {
        _ if bench.warning.is_disposed() => {}
        Some(text) if !text.contains('\0') => take(bench, &text),
        _ => bench.warning.set(Some("That file cannot be read as UTF-8 text. Choose a .cu file.")),
    });
    _ = file.text().then2(&read, &read);
    read.forget();
}

fn take(bench: Workbench, text: &str) {
    bench.set_source(text);
    bench.show_launch();
}
