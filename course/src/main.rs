//! Builds `lessons/*.md` into `learn/`, in the site that Trunk is staging.

mod figure;
mod glossary;
mod lesson;
mod numbers;
mod pages;
mod runs;

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<()> {
    let site = env::var_os("TRUNK_STAGING_DIR").context("set TRUNK_STAGING_DIR to the built site")?;
    let glossary = glossary::read()?;
    let lessons = lesson::read_all(&glossary)?;
    lessons.iter().flat_map(|lesson| &lesson.doubts).for_each(|doubt| eprintln!("warning: {doubt}"));
    pages::write(Path::new(&site), &lessons, &glossary)
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// For text and for quoted attributes.
fn escaped(text: &str) -> String {
    let mut html = String::new();
    pulldown_cmark_escape::escape_html(&mut html, text).expect("a string takes any text");
    html
}
