//! The kernel's source, with the line that the followed warp has reached and that of the picked instruction.

use crate::draw::Ink;
use crate::lab::Lab;
use leptos::html::Div;
use leptos::prelude::*;

/// As in the style sheet.
const LINE_HEIGHT: i32 = 17;

const KEYWORDS: &str = "bool break char const constexpr continue do double else extern float for if int long return \
                        short static struct template typename unsigned void volatile while";
const BUILT_IN: [&str; 5] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"];

#[derive(Clone, Copy, PartialEq)]
struct Running {
    line: u32,
    ink: Ink,
}

pub fn view(lab: Lab) -> AnyView {
    let text = Memo::new(move |_| lab.job.read().source().to_owned());
    let running = Memo::new(move |_| running(lab));
    let line = Memo::new(move |_| running.get().map(|running| running.line));
    let picked = Memo::new(move |_| line_of(lab, lab.focus.get().instruction?));
    let node = NodeRef::<Div>::new();
    Effect::new(move || {
        let shown = picked.get().or_else(|| line.get());
        node.get().zip(shown).into_iter().for_each(|(panel, line)| keep_in_sight(&panel, line))
    });
    let marker = move || {
        running.get().map(|Running { line, ink }| {
            format!("translate:0 {}px;--ink:var(--{})", top_of(line), ink.variable())
        })
    };
    view! {
        <div class="source" node_ref=node tabindex="0" role="region" aria-label="Source">
            <div class="running" hidden=move || line.get().is_none() data-line=line style=marker />
            <div class="picked" hidden=move || picked.get().is_none() data-line=picked style=move || picked.get().map(|line| format!("translate:0 {}px", top_of(line))) />
            <pre>{move || text.read().lines().map(coloured).collect_view()}</pre>
        </div>
    }
    .into_any()
}

pub fn running_line(lab: Lab) -> Option<u32> {
    running(lab).map(|running| running.line)
}

fn running(lab: Lab) -> Option<Running> {
    let focus = lab.focus.get();
    lab.with_frame(|frame| {
        let warp = focus.followed(frame?)?;
        Some(Running {
            line: line_of(lab, warp.spell.instruction)?,
            ink: Ink::of_stance(warp.spell.state.stance()),
        })
    })
}

pub fn line_of(lab: Lab, instruction: u32) -> Option<u32> {
    let line = lab.run.setup.read().as_ref()?.listing.get(instruction as usize)?.span.line;
    (line > 0).then_some(line)
}

fn top_of(line: u32) -> i32 {
    (line as i32 - 1) * LINE_HEIGHT
}

/// Scrolls the panel and never the page, and leaves it alone while the reader is in it.
fn keep_in_sight(panel: &web_sys::Element, line: u32) {
    let (top, height) = (top_of(line), panel.client_height());
    let in_sight = (0..height - 2 * LINE_HEIGHT).contains(&(top - panel.scroll_top()));
    if !in_sight && panel.matches(":hover, :focus-within") == Ok(false) {
        panel.set_scroll_top(top - height / 2);
    }
}

pub fn coloured(line: &str) -> AnyView {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'#';
    let words = code.as_bytes().chunk_by(|&a, &b| in_word(a) == in_word(b)).flat_map(str::from_utf8);
    let mut runs: Vec<(&str, String)> = Vec::new();
    for (class, text) in words.map(|word| (class_of(word), word)).chain([("comment", comment)]) {
        match runs.last_mut() {
            Some((last, run)) if *last == class => run.push_str(text),
            _ => runs.push((class, text.into())),
        }
    }
    let spans = runs.into_iter().map(|(class, text)| view! { <span class=class>{text}</span> });
    view! { <code>{spans.collect_view()}</code> }.into_any()
}

fn class_of(word: &str) -> &'static str {
    if word.starts_with("__") || BUILT_IN.contains(&word) {
        "cuda"
    } else if word.starts_with('#') || KEYWORDS.split(' ').any(|keyword| keyword == word) {
        "keyword"
    } else {
        "plain"
    }
}
