//! One warp's memory access, from a kernel or from a pattern: `coalescing` for global memory, `banks` for shared.

mod banks;
mod choice;
mod pattern;
mod sectors;

use super::panel::{Panel, key, keyed, reading};
use super::strip::step_lane;
use crate::draw::{Painter, canvas};
use crate::lab::Lab;
use crate::ui::tip::term;
use choice::Shown;
use leptos::prelude::*;

pub use pattern::{OFFSETS, PADDINGS, STRIDES, WIDTHS};

struct Subject {
    name: &'static str,
    title: &'static str,
    shared: bool,
    /// Each mark of the key, with its label.
    key: &'static [(&'static str, &'static str)],
    tell: fn(&Shown) -> String,
    draw: fn(&mut Painter, Lab, &Shown),
}

pub fn coalescing(lab: Lab) -> AnyView {
    let key = &[("asked", "asked for"), ("wasted", "moved, and not used"), ("waiting", "left alone")];
    let (tell, draw) = (sectors::tell, sectors::draw);
    view(lab, Subject { name: "coalescing", title: "Coalescing", shared: false, key, tell, draw })
}

pub fn banks(lab: Lab) -> AnyView {
    let key = &[("asked", "served"), ("conflict", "served late, by a conflict")];
    view(
        lab,
        Subject { name: "banks", title: "Banks", shared: true, key, tell: banks::tell, draw: banks::draw },
    )
}

fn view(lab: Lab, Subject { name, title, shared, key: marks, tell, draw }: Subject) -> AnyView {
    let pattern = Memo::new(move |_| choice::pattern(lab, shared));
    let shown = choice::shown(lab, shared, pattern);
    let told = move || shown.read().as_ref().map(tell).unwrap_or_default();
    let picture = canvas(
        move || format!("{} Arrow keys pick a lane.", told()),
        move |painter| shown.read().iter().for_each(|shown| draw(painter, lab, shown)),
        move |(across, down)| step_lane(lab, across + down),
    );
    let is_pattern = Memo::new(move |_| pattern.read().is_some());
    let body = view! {
        {reading(move || choice::origin(lab, shared, pattern.get(), shown.read().as_ref()))}
        {reading(told)}
        {picture}
        {move || is_pattern.get().then(|| untrack(|| pattern::controls(lab)))}
    };
    let marks = marks.iter().map(|&(mark, label)| keyed(mark, label.into_any())).collect();
    let status = (key(marks), choice::tools(lab, shared, is_pattern)).into_any();
    Panel { name, lab, title: term(name, title), status, body: body.into_any() }.view()
}
