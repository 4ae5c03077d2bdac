//! A launch's values and where each came from, as text and as JSON.

use crate::job::Job;
use serde::Serialize;
use sim_core::launch::discover::{Field, Origin};
use sim_core::source::{Source, Span};

#[derive(Serialize)]
pub struct Described<'a> {
    key: &'a str,
    value: &'a str,
    origin: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

pub fn described(field: &Field) -> Described<'_> {
    let (origin, line, reason) = match &field.origin {
        Origin::Given => ("given", None, None),
        Origin::Found(span) => ("found", Some(span.line), None),
        Origin::Assumed(reason) => ("assumed", None, Some(&**reason)),
        Origin::Unknown => ("unknown", None, None),
    };
    Described { key: &field.key, value: &field.text, origin, line, reason }
}

pub fn file_name(source: &Source, span: Span) -> &str {
    source.files.get(usize::from(span.file)).map_or("", |file| &file.name)
}

/// Such as `line 12`, with the file's name if it is not the main one.
pub fn place(source: &Source, span: Span) -> String {
    if span.file == 0 {
        format!("line {}", span.line)
    } else {
        format!("{} line {}", file_name(source, span), span.line)
    }
}

/// The launch's name, then a row for each of its values.
pub fn table(job: &Job, source: &Source) -> String {
    const WIDEST_VALUE: usize = 24;
    let width = |text: fn(&Field) -> &str| {
        job.fields.iter().map(|field| text(field).chars().count()).max().unwrap_or(0)
    };
    let (keys, values) = (width(|field| &field.key), width(|field| &field.text).min(WIDEST_VALUE));
    let mut rows =
        vec![format!("{}{}", job.id, if job.is_launched { "" } else { ", for which no launch was found" })];
    for field in &job.fields {
        let origin = match &field.origin {
            Origin::Found(span) => place(source, *span),
            Origin::Assumed(reason) => format!("assumed: {reason}"),
            _ => described(field).origin.into(),
        };
        rows.push(format!("  {:keys$}  {:values$}  {origin}", field.key, field.text));
    }
    rows.join("\n")
}

pub fn others(job: &Job) -> Option<String> {
    let ids: Vec<_> = job.others.iter().map(|other| &*other.id).collect();
    (!ids.is_empty()).then(|| format!("Also here, for --kernel: {}", ids.join(", ")))
}
