//! The reader's files, places in them, and messages about those places.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// The main file first, then the files that it includes, named as the `#include` spells them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub files: Vec<SourceFile>,
}

impl Source {
    pub fn single(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { files: vec![SourceFile { name: name.into(), text: text.into() }] }
    }
}

/// A run of characters on one line. Code from a macro or a built-in header has the span of its use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    /// An index into [`Source::files`].
    pub file: u16,
    /// From 1; 0 where there is no place to point at.
    pub line: u32,
    /// From 1, in characters.
    pub column: u16,
    pub length: u16,
}

impl Span {
    /// From the start of this span to the end of `last`, if that lies later on the same line.
    pub fn through(self, last: Self) -> Self {
        let end = last.column.saturating_add(last.length);
        let follows = (last.file, last.line) == (self.file, self.line) && end > self.column;
        if follows { Self { length: self.length.max(end - self.column), ..self } } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    pub(crate) fn unsupported(span: Span, what: &str) -> Self {
        Self::new(span, format!("{what} is not supported"))
    }

    /// The message over the line that it is about, as plain text for a terminal.
    pub fn render(&self, source: &Source) -> String {
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.message));
        let file = source.files.get(usize::from(self.span.file)).filter(|_| self.span.line > 0);
        if let Some(file) = file
            && let Some(line) =
                file.text.trim_start_matches('\u{feff}').lines().nth(self.span.line as usize - 1)
        {
            let offset = |characters| line.char_indices().nth(characters).map_or(line.len(), |(at, _)| at);
            let first = usize::from(self.span.column.saturating_sub(1));
            let marked =
                AnnotationKind::Primary.span(offset(first)..offset(first + usize::from(self.span.length)));
            let snippet = Snippet::source(line).path(&file.name).line_start(self.span.line as usize);
            report = report.element(snippet.annotation(marked));
        }
        Renderer::plain().render(&[report])
    }
}
