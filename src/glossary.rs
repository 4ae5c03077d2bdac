//! The one source of the explanations that appear on hover: `public/glossary.json`.

use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Entry {
    pub id: String,
    pub name: String,
    /// The spellings that are recognised in running text.
    words: Vec<String>,
    pub text: String,
}

static GLOSSARY: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../public/glossary.json")).expect("the glossary is tested")
});

pub fn entry(id: &str) -> &'static Entry {
    GLOSSARY.iter().find(|entry| entry.id == id).unwrap_or_else(|| panic!("the glossary has no {id}"))
}

/// Cuts `text` into pieces, so that the first use of each term is a piece of its own.
pub fn find_terms(text: &str) -> Vec<(&str, Option<&'static Entry>)> {
    let mut pieces: Vec<(&str, Option<&Entry>)> = Vec::new();
    let mut taken = 0;
    for (at, _) in text.char_indices() {
        if at < taken || text[..at].ends_with(char::is_alphanumeric) {
            continue;
        }
        let Some((length, entry)) = term_at(&text[at..]) else { continue };
        if !pieces.iter().any(|&(_, seen)| seen == Some(entry)) {
            pieces.extend([(&text[taken..at], None), (&text[at..at + length], Some(entry))]);
            taken = at + length;
        }
    }
    pieces.push((&text[taken..], None));
    pieces
}

/// The longest term that `text` starts with.
fn term_at(text: &str) -> Option<(usize, &'static Entry)> {
    let starts = |word: &str| {
        text.split_at_checked(word.len()).is_some_and(|(head, rest)| {
            head.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric)
        })
    };
    let words = GLOSSARY.iter().flat_map(|entry| entry.words.iter().map(move |word| (word, entry)));
    words
        .filter(|(word, _)| starts(word))
        .map(|(word, entry)| (word.len(), entry))
        .max_by_key(|found| found.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_the_longest_whole_term_once() {
        let pieces = find_terms("Warps don’t warp small warp slots");
        let terms: Vec<_> = pieces.iter().filter_map(|(text, entry)| Some((*text, &*(*entry)?.id))).collect();
        assert_eq!(terms, [("Warps", "warp"), ("warp slots", "warp-slots")]);
        assert_eq!(
            pieces.iter().map(|piece| piece.0).collect::<String>(),
            "Warps don’t warp small warp slots"
        );
    }
}
