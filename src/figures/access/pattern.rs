//! The sliders that make an access from a formula.

use crate::lab::Lab;
use crate::ui::format::counted;
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::report::Pattern;
use std::ops::RangeInclusive;

pub const STRIDES: RangeInclusive<u32> = 0..=64;
pub const OFFSETS: RangeInclusive<u32> = 0..=32;
pub const PADDINGS: RangeInclusive<u32> = 0..=8;
/// By the power of two of an element's bytes: those bytes, and a type of that size.
pub const WIDTHS: [(&str, &str); 5] =
    [("1", "char"), ("2", "half"), ("4", "float"), ("8", "double"), ("16", "float4")];

fn type_name(pattern: Pattern) -> &'static str {
    WIDTHS[pattern.width.trailing_zeros() as usize].1
}

pub fn formula(pattern: Pattern) -> String {
    let Pattern { stride, offset, padding, .. } = pattern;
    let index = match (stride, offset) {
        (0, _) => offset.to_string(),
        (1, _) => "lane".into(),
        _ => format!("{stride} * lane"),
    } + &if stride > 0 && offset > 0 { format!(" + {offset}") } else { String::new() };
    let (name, row) = (type_name(pattern), Pattern::ROW);
    match padding {
        0 => format!("each lane reads the `{name}` at `a[{index}]`"),
        _ => format!(
            "each lane reads element `{index}` of `{name} a[][{row} + {padding}]`, not counting the padding"
        ),
    }
}

struct Dial {
    term: &'static str,
    name: &'static str,
    range: RangeInclusive<u32>,
    get: fn(Pattern) -> u32,
    set: fn(&mut Pattern, u32),
    text: fn(Pattern) -> String,
}

pub fn controls(lab: Lab) -> AnyView {
    let dials = [
        Dial {
            term: "stride",
            name: "Stride",
            range: STRIDES,
            get: |pattern| pattern.stride,
            set: |pattern, stride| pattern.stride = stride,
            text: |pattern| counted(pattern.stride, "element"),
        },
        Dial {
            term: "offset",
            name: "Offset",
            range: OFFSETS,
            get: |pattern| pattern.offset,
            set: |pattern, offset| pattern.offset = offset,
            text: |pattern| counted(pattern.offset, "element"),
        },
        Dial {
            term: "width",
            name: "Width",
            range: 0..=WIDTHS.len() as u32 - 1,
            get: |pattern| pattern.width.trailing_zeros(),
            set: |pattern, power| pattern.width = 1 << power,
            text: |pattern| counted(pattern.width, "byte"),
        },
        Dial {
            term: "padding",
            name: "Padding",
            range: PADDINGS,
            get: |pattern| pattern.padding,
            set: |pattern, padding| pattern.padding = padding,
            text: |pattern| format!("{} a row", pattern.padding),
        },
    ];
    let pattern = move || lab.focus.get().pattern.unwrap_or_default();
    let slider = |Dial { term: id, name, range, get, set, text }| {
        let slide = move |event| {
            let Ok(value) = event_target_value(&event).parse() else { return };
            lab.focus.update(|focus| set(focus.pattern.get_or_insert_default(), value));
        };
        // Past a row and one, a slider only makes the telling values harder to hit.
        let most = (Pattern::ROW + 1).min(*range.end()).max(untrack(|| get(pattern())));
        view! {
            <div>
                <p>{term(id, name)}<b>{move || text(pattern())}</b></p>
                <input type="range" aria-label=name aria-valuetext=move || text(pattern()) max=most prop:value=move || get(pattern()) on:input=slide />
            </div>
        }
    };
    view! { <div class="pattern">{dials.into_iter().map(slider).collect_view()}</div> }.into_any()
}
