//! Text to tokens.

use crate::source::Span;
use logos::{Lexer, Logos};
use std::rc::Rc;

pub const UNCLOSED_COMMENT: &str = "this comment is never closed: add `*/`";

pub type Name = Rc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    String,
    /// `>` always stands alone, since it may close a template; the parser joins `>>` and `>>=`.
    Punctuation,
    /// The text says what is wrong. It matters only if the kernel reaches it.
    Invalid,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// Names a macro within that macro's own expansion, so it never expands.
    pub frozen: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, after_space: true, frozen: false }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }
}

#[derive(Logos, Clone, Copy, PartialEq)]
enum Lexeme {
    #[regex(r"[ \t\x0b\x0c]+")]
    #[regex(r"[\u{a0}\u{2000}-\u{200d}\u{202f}\u{2060}\u{3000}\u{feff}]")]
    #[token("\\", line_splice)]
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Space,
    #[regex(r"\r\n|\n|\r")]
    Newline,
    #[regex(r"[a-zA-Z_$\u{c0}-\u{d6}\u{d8}-\u{f6}\u{f8}-\u{1fff}\u{3040}-\u{d7ff}]", word)]
    Word,
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[token("'", |lexer| quoted(lexer, '\''))]
    Character,
    #[token("\"", |lexer| quoted(lexer, '"'))]
    #[token("R\"", raw_string)]
    String,
    #[regex(r"[-+*/%^&|~!=<>?:;,.#(){}\[\]]|[-+*/%^&|!=<>]=")]
    #[regex(r"\+\+|--|&&|\|\||<<|<<=|<<<|->|::|##|\.\.\.")]
    Punctuation,
}

fn take(lexer: &mut Lexer<Lexeme>, mut keep: impl FnMut(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !keep(c)).unwrap_or(rest.len()));
}

fn word(lexer: &mut Lexer<Lexeme>) {
    take(lexer, |c| c.is_ascii_alphanumeric() || c == '_' || c == '$' || is_foreign_letter(c));
}

fn is_foreign_letter(c: char) -> bool {
    matches!(c, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='\u{1fff}' | '\u{3040}'..='\u{d7ff}')
}

fn number(lexer: &mut Lexer<Lexeme>) {
    let mut previous = '0';
    take(lexer, |c| {
        let in_exponent = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E' | 'p' | 'P');
        previous = c;
        c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '\'') || in_exponent
    });
}

fn line_splice(lexer: &mut Lexer<Lexeme>) -> bool {
    let rest = lexer.remainder();
    let ending = rest.trim_start_matches([' ', '\t', '\u{a0}']);
    let after = ending.strip_prefix("\r\n").or_else(|| ending.strip_prefix(['\n', '\r']));
    after.map(|after| lexer.bump(rest.len() - after.len())).is_some()
}

fn line_comment(lexer: &mut Lexer<Lexeme>) {
    loop {
        take(lexer, |c| c != '\n' && c != '\r');
        if !lexer.slice().ends_with('\\') || !line_splice(lexer) {
            return;
        }
    }
}

fn block_comment(lexer: &mut Lexer<Lexeme>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

fn quoted(lexer: &mut Lexer<Lexeme>, quote: char) -> bool {
    let mut escaped = false;
    take(lexer, |c| {
        let inside = escaped || (c != quote && c != '\n' && c != '\r');
        escaped = if escaped { c == '\r' } else { c == '\\' };
        inside
    });
    let closed = lexer.remainder().starts_with(quote);
    lexer.bump(usize::from(closed));
    closed
}

fn raw_string(lexer: &mut Lexer<Lexeme>) -> bool {
    let rest = lexer.remainder();
    let ending = rest.split_once('(').map(|(delimiter, _)| format!("){delimiter}\""));
    let end = ending.and_then(|ending| Some(rest.find(&ending)? + ending.len()));
    lexer.bump(end.unwrap_or(rest.len()));
    end.is_some()
}

fn complaint(text: &str) -> String {
    match text.chars().next() {
        Some('/') => UNCLOSED_COMMENT.into(),
        Some('"' | '\'' | 'R') => "this quotation is never closed".into(),
        Some('“' | '”' | '‘' | '’') => format!("`{text}` is a curly quote: type a straight one"),
        Some('–' | '—' | '−') => format!("`{text}` is a typographic dash: type `-`"),
        _ => format!("the character `{text}` means nothing in CUDA C++"),
    }
}

pub fn tokenize(text: &str, file: u16) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut line, mut column) = (1, 1usize);
    let (mut starts_line, mut after_space) = (true, true);
    let text = text.trim_start_matches('\u{feff}');
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        let slice = text.get(range).unwrap_or_default();
        let (first_line, first_column) = (line, column);
        let mut previous = ' ';
        for c in slice.chars() {
            match c {
                '\n' if previous == '\r' => {}
                '\n' | '\r' => (line, column) = (line + 1, 1),
                _ => column += 1,
            }
            previous = c;
        }
        let kind = match lexeme {
            Ok(Lexeme::Space | Lexeme::Newline) => {
                starts_line |= lexeme == Ok(Lexeme::Newline);
                after_space = true;
                continue;
            }
            Ok(Lexeme::Word) => Kind::Word,
            Ok(Lexeme::Number) => Kind::Number,
            Ok(Lexeme::Character) => Kind::Character,
            Ok(Lexeme::String) => Kind::String,
            Ok(Lexeme::Punctuation) => Kind::Punctuation,
            Err(()) => Kind::Invalid,
        };
        let narrow = |count: usize| u16::try_from(count).unwrap_or(u16::MAX);
        let length = if line == first_line { column - first_column } else { 1 };
        let span = Span { file, line: first_line, column: narrow(first_column), length: narrow(length) };
        let text = if kind == Kind::Invalid { complaint(slice).into() } else { slice.into() };
        tokens.push(Token { kind, text, span, starts_line, after_space, frozen: false });
        (starts_line, after_space) = (false, false);
    }
    tokens
}

/// The tokens as they were written, with one space wherever there was any.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
