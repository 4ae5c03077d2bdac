//! The pages of `learn/`. Each has a `<base>`, so every address in it starts from the site's root.

use crate::glossary::{self, Entry};
use crate::lesson::Lesson;
use crate::{escaped, in_project, read};
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

const CONTENTS: &str = "learn/";
const ABOUT: &str = "A course for programmers who have never used a GPU. Its figures run real CUDA on a simulated \
                     chip, in your browser, so you can stop time, change something and see what follows.";

struct Page<'a> {
    address: &'a str,
    title: &'a str,
    description: &'a str,
    /// The `id` of its `<main>`.
    kind: &'a str,
    body: String,
}

pub fn write(site: &Path, lessons: &[Lesson], entries: &[Entry]) -> Result<()> {
    let lab = read(&site.join("index.html"))?;
    let styles: String = between(&lab, "<link rel=\"stylesheet\"", ">").collect();
    let mut scripts = between(&lab, "<script type=\"module\">", "</script>");
    let figures =
        scripts.find(|script| script.contains(".wasm")).context("index.html starts no WebAssembly")?;
    let frame = read(&in_project("course/page.html"))?
        .replace(
            "<!-- styles -->",
            &format!("{styles}<style>{}</style>", read(&in_project("style/learn.css"))?),
        )
        .replace("<!-- navigation -->", &navigation()?);
    let write = |Page { address, title, description, kind, body }: Page| -> Result<()> {
        let html = frame
            .replace("$ROOT", &"../".repeat(address.matches('/').count()))
            .replace("$TITLE", &escaped(title))
            .replace("$DESCRIPTION", &escaped(description))
            .replace("$KIND", kind)
            .replace("<!-- figures -->", if kind == "lesson" { figures } else { "" })
            .replace("<!-- body -->", &body);
        fs::create_dir_all(site.join(address))?;
        Ok(fs::write(site.join(address).join("index.html"), html)?)
    };
    for (at, lesson) in lessons.iter().enumerate() {
        let (address, body) = (&lesson.address(), article(lessons, at));
        write(Page { address, title: &lesson.title, description: &lesson.summary, kind: "lesson", body })?;
    }
    let (title, body) = ("How a GPU works", contents(lessons));
    write(Page { address: CONTENTS, title, description: ABOUT, kind: "contents", body })?;
    let (description, body) = ("The words of GPU programming, in short.", glossary::html(entries, lessons));
    write(Page { address: "learn/glossary/", title: "Glossary", description, kind: "terms", body })
}

/// Each stretch from a `start` to the next `end`, with both.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(start).filter_map(move |(at, _)| text[at..].split_inclusive(end).next())
}

/// The same pages as the lab lists.
fn navigation() -> Result<String> {
    let app = read(&in_project("src/app.rs"))?;
    let pages = between(&app, "const PAGES", ";").next().context("src/app.rs has no PAGES")?;
    let strings: Vec<_> = pages.split('"').skip(1).step_by(2).collect();
    let link = |&[title, address]: &[&str; 2]| {
        let file = if address.starts_with('#') { "index.html" } else { "" };
        let here = if address == CONTENTS { r#" aria-current="true""# } else { "" };
        format!(r#"<a href="{file}{address}"{here}>{title}</a>"#)
    };
    Ok(strings.as_chunks().0.iter().map(link).collect())
}

fn article(lessons: &[Lesson], at: usize) -> String {
    let neighbour = |index: Option<usize>, rel: &str, word: &str| {
        index.and_then(|index| lessons.get(index)).map_or(String::new(), |lesson| {
            let (address, title) = (lesson.address(), escaped(&lesson.title));
            format!(r#"<a rel="{rel}" href="{address}"><small>{word}</small>{title}</a>"#)
        })
    };
    format!(
        r#"<p class="eyebrow"><a href="{CONTENTS}">How a GPU works</a> · Lesson {} of {}</p>
{}<nav class="onward" aria-label="Lessons" data-finishes="{}">{}{}</nav>"#,
        at + 1,
        lessons.len(),
        lessons[at].html,
        escaped(&lessons[at].slug),
        neighbour(at.checked_sub(1), "prev", "Previous"),
        neighbour(Some(at + 1), "next", "Next"),
    )
}

fn contents(lessons: &[Lesson]) -> String {
    let item = |lesson: &Lesson| {
        let [slug, title, summary] = [&lesson.slug, &lesson.title, &lesson.summary].map(|text| escaped(text));
        format!(
            r#"<li data-lesson="{slug}"><a href="{}">{title}</a><small hidden>✓ Read</small><p>{summary}</p></li>"#,
            lesson.address()
        )
    };
    let items: String = lessons.iter().map(item).collect();
    format!("<h1>How a GPU works</h1>\n<p>{ABOUT}</p>\n<ol class=\"lessons\">{items}</ol>")
}
