//! One Markdown file, as HTML.

use crate::glossary::Entry;
use crate::{escaped, figure, in_project, numbers, read};
use anyhow::{Context, Result, anyhow, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};
use std::fs;

#[derive(Default)]
pub struct Lesson {
    pub slug: String,
    pub title: String,
    /// The first paragraph, which the contents page repeats. It is plain text.
    pub summary: String,
    pub html: String,
    /// The glossary's entries that it links to.
    pub terms: Vec<String>,
    /// Numbers that have left their ranges.
    pub doubts: Vec<String>,
    figures: usize,
}

/// In the order of their files' names.
pub fn read_all(glossary: &[Entry]) -> Result<Vec<Lesson>> {
    let mut names = Vec::new();
    for file in fs::read_dir(in_project("lessons"))? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".md").map(String::from));
    }
    names.sort();
    let lesson = |name: &String| {
        let slug = name.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start_matches('-');
        let file = format!("lessons/{name}.md");
        Lesson::new(slug, &file, &read(&in_project(&file))?, glossary)
    };
    names.iter().map(lesson).collect()
}

impl Lesson {
    fn new(slug: &str, file: &str, text: &str, glossary: &[Entry]) -> Result<Self> {
        let mut lesson = Self { slug: slug.into(), ..Self::default() };
        let mut filled = String::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let place = format!("{file}:{number}");
            filled += &lesson.fill(line, &place).context(place)?;
            filled.push('\n');
        }
        let mut paragraphs = filled.split("\n\n");
        let title = paragraphs.next().and_then(|first| first.strip_prefix("# "));
        let opening = title.zip(paragraphs.next());
        let (title, summary) =
            opening.with_context(|| format!("{file}: begin with “# Title” and a summary"))?;
        (lesson.title, lesson.summary) = (title.into(), summary.replace('\n', " "));

        let options = Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION;
        let mut parser = Parser::new_ext(&filled, options).into_offset_iter();
        let mut events = Vec::new();
        while let Some((event, span)) = parser.next() {
            let own = lesson.extension(&event, &mut parser.by_ref().map(|(event, _)| event), glossary);
            let line = || filled[..span.start].matches('\n').count() + 1;
            let own = own.with_context(|| format!("{file}:{}", line()))?;
            events.push(own.map_or(event, |html| Event::InlineHtml(html.into())));
        }
        html::push_html(&mut lesson.html, events.into_iter());
        Ok(lesson)
    }

    /// From the site's root.
    pub fn address(&self) -> String {
        format!("learn/{}/", self.slug)
    }

    fn fill(&mut self, line: &str, place: &str) -> Result<String> {
        let mut pieces = line.split("{{");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (placeholder, rest) = piece.split_once("}}").context("“{{” is not closed on its line")?;
            let number = numbers::evaluate(placeholder)?;
            self.doubts.extend(number.doubt.map(|doubt| format!("{place}: {doubt}")));
            filled.extend([&number.text, rest]);
        }
        Ok(filled)
    }

    /// The HTML of an element that is not plain Markdown. Its contents are taken from `rest`.
    fn extension<'a>(
        &mut self,
        event: &Event,
        rest: &mut impl Iterator<Item = Event<'a>>,
        glossary: &[Entry],
    ) -> Result<Option<String>> {
        let mut text_until = |end: TagEnd| -> Result<String> {
            let text = |event| match event {
                Event::Text(text) => Ok(text.into_string()),
                Event::SoftBreak => Ok(" ".into()),
                _ => Err(anyhow!("a term or a mark holds only plain text")),
            };
            rest.by_ref().take_while(|event| *event != Event::End(end)).map(text).collect()
        };
        Ok(match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                match info.split_once(' ').unwrap_or((info, "")) {
                    ("figure", options) => {
                        self.figures += 1;
                        Some(figure::live(self.figures, options, &text_until(TagEnd::CodeBlock)?)?)
                    }
                    ("kernel", _) => Some(figure::source(text_until(TagEnd::CodeBlock)?.trim())?),
                    _ => None,
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) => match dest_url.split_once(':') {
                Some(("term", id)) => {
                    ensure!(glossary.iter().any(|entry| entry.id == id), "the glossary has no “{id}”");
                    self.terms.push(id.into());
                    let text = escaped(&text_until(TagEnd::Link)?);
                    Some(format!(r#"<a href="learn/glossary/#{id}" data-term="{id}">{text}</a>"#))
                }
                Some(("mark", mark)) => {
                    let (mark, text) = (escaped(mark), escaped(&text_until(TagEnd::Link)?));
                    Some(format!(r#"<span class="pointer"><i class="mark {mark}"></i>{text}</span>"#))
                }
                _ => None,
            },
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glossary;

    fn lesson(body: &str) -> Result<Lesson> {
        Lesson::new("a", "a.md", &format!("# A\n\nAbout a.\n\n{body}"), &glossary::read()?)
    }

    #[test]
    fn every_number_in_the_course_bears_out_its_prose() {
        let lessons = read_all(&glossary::read().unwrap()).unwrap();
        let doubts: Vec<_> = lessons.iter().flat_map(|lesson| &lesson.doubts).collect();
        assert!(!lessons.is_empty() && doubts.is_empty(), "{doubts:#?}");
    }

    #[test]
    fn a_figure_opens_on_its_first_preset() {
        let html = lesson("```figure\r\nfigure=sm\r\n<Few>: threads=32\r\n> A & B\r\n```").unwrap().html;
        for expected in [r#"data-link="figure=sm&amp;threads=32""#, "&lt;Few&gt;", "A &amp; B"] {
            assert!(html.contains(expected), "{html}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (body, cause) in [
            ("[a](term:wrap)", "wrap"),
            ("{{blocks square", "not closed"),
            ("```figure\nfigure=sm\n```", "caption"),
            ("```kernel\nnope\n```", "nope.json"),
        ] {
            let message = format!("{:#}", lesson(body).err().unwrap());
            assert!(message.starts_with("a.md:5") && message.contains(cause), "{message}");
        }
    }
}
