//! The page: the lab, or one figure in an iframe. It simulates nothing itself; the worker does.

mod app;
mod draw;
mod examples;
mod figures;
mod glossary;
mod lab;
mod link;
mod ui;
mod workbench;

use leptos::prelude::*;
use wasm_bindgen::JsCast;

fn main() {
    let Some(root) = document().get_element_by_id("app") else { return };
    let embedded = root.has_attribute("data-embedded");
    // The page's own words stand in until now, and stay where WebAssembly cannot run.
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), move || app::app(embedded)).forget();
}
