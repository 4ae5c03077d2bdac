//! The glossary's page, from the file that the tips are read from.

use crate::lesson::Lesson;
use crate::{escaped, in_project};
use anyhow::Result;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Entry {
    pub id: String,
    name: String,
    text: String,
}

pub fn read() -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = serde_json::from_str(&crate::read(&in_project("public/glossary.json"))?)?;
    entries.sort_by_key(|entry| entry.name.to_lowercase());
    Ok(entries)
}

pub fn html(entries: &[Entry], lessons: &[Lesson]) -> String {
    let item = |Entry { id, name, text }: &Entry| {
        let teacher = lessons.iter().find(|lesson| lesson.terms.contains(id));
        let see = teacher.map_or(String::new(), |lesson| {
            format!(r#"<a href="{}">{}</a>"#, lesson.address(), escaped(&lesson.title))
        });
        let (name, text) = (escaped(name), escaped(text));
        format!(
            r#"<div id="{id}"><dt><a href="learn/glossary/#{id}">{name}</a></dt><dd><p>{text}</p>{see}</dd></div>"#
        )
    };
    format!(
        r#"<h1>Glossary</h1>
<p>The explanations that appear when you point at a term, anywhere on this site.</p>
<search hidden><input type="search" aria-label="Search the glossary" placeholder="Search" /><output></output></search>
<dl class="glossary">{}</dl>"#,
        entries.iter().map(item).collect::<String>()
    )
}
