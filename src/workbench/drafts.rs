//! Everything that the reader has written. Only an edit stores a draft, so opening a link never does.
//!
//! Each is stored under a key of its own as a link's fragment, and so has that format's version.

use crate::lab::job::Job;
use crate::link::Link;
use leptos::prelude::*;
use leptos::web_sys::js_sys::Date;
use std::sync::{Arc, LazyLock};
use wasm_bindgen::JsValue;
use web_sys::Storage;

/// The time at which the draft was begun follows, in milliseconds.
const KEY_PREFIX: &str = "warpscope.draft.";

#[derive(Clone)]
pub struct Draft {
    pub begun: u64,
    pub source: Arc<str>,
    fragment: String,
}

/// The newest first. Where storage is blocked they last as long as the page.
pub static DRAFTS: LazyLock<ArcRwSignal<Vec<Draft>>> = LazyLock::new(|| {
    let mut drafts: Vec<Draft> = Vec::new();
    let Some(storage) = storage() else { return ArcRwSignal::default() };
    let read = |index| {
        let key = storage.key(index).ok()??;
        let (begun, fragment) = (key.strip_prefix(KEY_PREFIX)?.parse().ok()?, storage.get_item(&key).ok()??);
        Some(Draft { begun, source: Link::read(&fragment).0.job.edited_source?, fragment })
    };
    for draft in (0..storage.length().unwrap_or(0)).filter_map(read) {
        drafts.insert(drafts.partition_point(|other| other.begun > draft.begun), draft);
    }
    ArcRwSignal::new(drafts)
});

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

impl Draft {
    pub fn job(&self) -> Job {
        Link::read(&self.fragment).0.job
    }

    /// Its first kernel, and when it was begun.
    pub fn title(&self) -> String {
        let date = Date::new(&(self.begun as f64).into());
        let day = String::from(date.to_locale_date_string("default", &JsValue::UNDEFINED));
        format!("{}, {day} {:02}:{:02}", first_kernel(&self.source), date.get_hours(), date.get_minutes())
    }

    fn key(&self) -> String {
        format!("{KEY_PREFIX}{}", self.begun)
    }

    fn is_changed_by_another_tab(&self) -> bool {
        let stored = storage().and_then(|storage| storage.get_item(&self.key()).ok()?);
        stored.is_some_and(|stored| stored != self.fragment)
    }
}

/// Updates the draft that held `before`, or begins another. Returns false if it could not be stored.
pub fn keep(before: &str, job: &Job) -> bool {
    let Some(source) = job.edited_source.clone().filter(|source| !source.trim().is_empty()) else {
        return true;
    };
    let fragment = Link { job: job.clone(), ..Link::default() }.write();
    let mut drafts = DRAFTS.write();
    let holding = |text: &str| {
        drafts.iter().position(|draft| *draft.source == *text && !draft.is_changed_by_another_tab())
    };
    let earlier = holding(before).filter(|_| continues(before, &source)).or_else(|| holding(&source));
    let now = (Date::now() as u64).max(drafts.first().map_or(0, |newest| newest.begun + 1));
    let draft = Draft { begun: earlier.map_or(now, |at| drafts.remove(at).begun), source, fragment };
    let is_stored = storage().is_some_and(|storage| storage.set_item(&draft.key(), &draft.fragment).is_ok());
    drafts.insert(earlier.unwrap_or(0), draft);
    is_stored
}

pub fn discard(source: &str) {
    for draft in DRAFTS.write().extract_if(.., |draft| *draft.source == *source) {
        _ = storage().map(|storage| storage.remove_item(&draft.key()));
    }
}

/// Whether `after` is an edit of `before`, and not something else in its place.
pub fn continues(before: &str, after: &str) -> bool {
    let same = |(old, new): &(u8, u8)| old == new;
    let start = before.bytes().zip(after.bytes()).take_while(same).count();
    let end = before.bytes().rev().zip(after.bytes().rev()).take_while(same).count();
    2 * (start + end) >= before.len()
}

fn first_kernel(source: &str) -> &str {
    let after = source.split_once("__global__").map_or("", |(_, after)| after);
    let mut names = after.split('(').filter_map(|head| head.split_whitespace().next_back());
    names.find(|name| !name.starts_with("__")).unwrap_or("No kernel yet")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_most_of_a_draft_begins_another() {
        assert!(continues("a[i] = 1;", "a[i] = 2 * i + 1;") && continues("", "x"));
        assert!(!continues("a[i] = 1;", "int x;") && !continues("a[i] = 1;", ""));
    }

    #[test]
    fn a_draft_is_named_after_its_first_kernel() {
        assert_eq!(first_kernel("f(); __global__ void __launch_bounds__(64) scan (int* a)"), "scan");
        assert_eq!(first_kernel("int main() {}"), "No kernel yet");
    }
}
