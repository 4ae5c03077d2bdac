//! The page: the lab, a lesson's figures, or one figure in an iframe. It simulates nothing itself; the worker does.

mod app;
mod draw;
mod figures;
mod glossary;
mod lab;
mod lesson;
mod link;
mod ui;
mod workbench;

use leptos::prelude::*;
use warpscope_common::examples;
use wasm_bindgen::JsCast;

fn main() {
    if cfg!(feature = "lab") && document().get_element_by_id("lesson").is_some() {
        return leptos::mount::mount_to_body(lesson::view);
    }
    let Some(root) = document().get_element_by_id("app") else { return };
    let embedded = root.has_attribute("data-embedded");
    // The page's own words stand in until now, and stay where WebAssembly cannot run.
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), move || app::app(embedded)).forget();
}
