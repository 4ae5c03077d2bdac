//! The parser's place in the tokens, and what it knows about names.

use super::Parsed;
use crate::compile::limits;
use crate::compile::preprocess::{Kind, Name, Token};
use crate::source::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub const TYPE: u8 = 1;
pub const TEMPLATE: u8 = 2;
pub const VALUE: u8 = 4;

/// What each name has been declared as, in any scope: enough to tell `(T)-x` from `(a)-x`.
pub type Vocabulary = FxHashMap<Name, u8>;

pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub at: usize,
    end: Token,
    own: &'a mut Vocabulary,
    inherited: Option<&'a Vocabulary>,
    /// Names in scope that hide the vocabulary's, and whether each is a type.
    pub locals: Vec<(Name, bool)>,
    pub depth: usize,
    pub expression_depth: usize,
    pub operators: usize,
    /// `>` ends a list rather than compares.
    pub in_angles: bool,
    pub in_function: bool,
    /// `case` and `default` labels met in the innermost `switch`.
    pub cases: usize,
}

impl<'a> Parser<'a> {
    pub fn new(
        tokens: &'a [Token],
        range: Range<usize>,
        own: &'a mut Vocabulary,
        inherited: Option<&'a Vocabulary>,
    ) -> Self {
        let tokens = &tokens[..range.end];
        Self {
            tokens,
            at: range.start,
            end: Token::new(Kind::End, "", tokens.last().map(|token| token.span).unwrap_or_default()),
            own,
            inherited,
            locals: Vec::new(),
            depth: 0,
            expression_depth: 0,
            operators: 0,
            in_angles: false,
            in_function: false,
            cases: 0,
        }
    }

    pub fn token(&self, index: usize) -> &Token {
        self.tokens.get(index).unwrap_or(&self.end)
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    pub fn peek(&self) -> &'a str {
        self.text(self.at)
    }

    pub fn peek_second(&self) -> &'a str {
        self.text(self.at + 1)
    }

    pub fn span(&self) -> Span {
        self.token(self.at).span
    }

    /// From `start` to the last token read.
    pub fn span_from(&self, start: Span) -> Span {
        start.through(self.token(self.at.saturating_sub(1)).span)
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn is_identifier(&self, index: usize) -> bool {
        self.token(index).kind == Kind::Word && !super::lookahead::is_keyword(self.text(index))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        let (previous, next) = (self.token(self.at.saturating_sub(1)), self.token(self.at));
        if next.kind != Kind::Invalid && (next.starts_line || next.kind == Kind::End) {
            return Err(Diagnostic::new(
                previous.span,
                format!("expected `{text}` after `{}`", previous.text),
            ));
        }
        Err(self.expected(&format!("`{text}`")))
    }

    pub fn identifier(&mut self) -> Parsed<Name> {
        self.optional_identifier().ok_or_else(|| self.expected("a name"))
    }

    pub fn optional_identifier(&mut self) -> Option<Name> {
        let name = self.is_identifier(self.at).then(|| self.token(self.at).text.clone())?;
        self.at += 1;
        Some(name)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = self.token(self.at);
        let message = match token.kind {
            Kind::Invalid => token.text.to_string(),
            Kind::End => format!("expected {what}, but the code ends here"),
            _ if token.is("...") => {
                "`...` stands for code that was left out, or for a variadic template, which is not supported"
                    .into()
            }
            _ => format!("expected {what}, found `{}`", token.text),
        };
        Diagnostic::new(token.span, message)
    }

    pub fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::unsupported(self.span(), what)
    }

    pub fn meaning(&self, name: &str) -> u8 {
        match self.locals.iter().rev().take(256).find(|(local, _)| &**local == name) {
            Some((_, true)) => TYPE,
            Some((_, false)) => VALUE,
            None => self.meaning_anywhere(name),
        }
    }

    pub fn meaning_anywhere(&self, name: &str) -> u8 {
        *self.own.get(name).or_else(|| self.inherited?.get(name)).unwrap_or(&0)
    }

    pub fn declare(&mut self, name: &Name, meaning: u8) {
        if self.in_function {
            self.locals.push((name.clone(), meaning & TYPE != 0));
        } else {
            *self.own.entry(name.clone()).or_default() |= meaning;
        }
    }

    pub fn enter(&mut self) -> Parsed<()> {
        if self.depth >= limits::NESTING {
            let message = format!("the code nests past the limit of {} levels", limits::NESTING);
            return Err(Diagnostic::new(self.span(), message));
        }
        self.depth += 1;
        Ok(())
    }

    /// Runs a rule, and puts the parser back where it was if the rule fails.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let saved = (self.at, self.depth, self.expression_depth, self.in_angles, self.in_function);
        let locals = self.locals.len();
        let result = rule(self);
        if result.is_err() {
            (self.at, self.depth, self.expression_depth, self.in_angles, self.in_function) = saved;
            self.locals.truncate(locals);
        }
        result
    }

    /// Moves past the bracket here and its partner, if there is a bracket here.
    pub fn skip_brackets(&mut self) {
        if matches!(self.peek(), "(" | "[" | "{") {
            self.at = self.after_brackets(self.at).0;
        }
    }

    /// Moves past a statement or declaration that does not parse.
    pub fn recover(&mut self) {
        let start = self.at;
        while !self.at_end() {
            let fresh_start = self.token(self.at).starts_line
                && matches!(
                    self.peek(),
                    "__global__" | "__device__" | "__constant__" | "template" | "typedef" | "struct"
                )
                && self.text(start) != "template";
            match self.peek() {
                _ if fresh_start && self.at > start => return,
                "}" if self.at > start => return,
                "..." if self.at == start => return self.at += 1,
                ";" | "}" => return self.at += 1,
                "(" if self.at > 0 && self.text(self.at - 1) == "for" => self.skip_brackets(),
                "{" => {
                    self.skip_brackets();
                    if !matches!(self.peek(), ";" | "," | ")" | "else" | "catch") {
                        return;
                    }
                }
                _ => self.at += 1,
            }
        }
    }
}
