//! The reader's files, places in them, and messages about those places.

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
}
