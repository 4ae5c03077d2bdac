//! Tokens to a syntax tree. It never gives up: what does not parse is kept, with the reason, as a
//! [`Declaration::Broken`] or [`StmtKind::Unknown`], and matters only if the kernel reaches it.

pub mod ast;
mod cursor;
mod declaration;
mod expression;
mod function;
mod literal;
mod lookahead;
mod record;
mod statement;
mod types;

use super::preprocess::{Kind, Token, preprocess};
use crate::source::{Diagnostic, Source, Span};
use ast::*;
use cursor::{Parser, Vocabulary};

type Parsed<T> = Result<T, Diagnostic>;

pub struct Unit {
    /// From the built-in headers.
    pub library: Vec<Declaration>,
    pub declarations: Vec<Declaration>,
    pub missing_includes: Vec<String>,
    tokens: Vec<Token>,
    vocabulary: Vocabulary,
}

/// `architecture` is a compute capability such as 90, or `None` to see the file as the host compiler does.
pub fn parse(source: &Source, architecture: Option<u32>) -> Parsed<Unit> {
    let preprocessed = preprocess(source, architecture)?;
    let mut tokens = preprocessed.library;
    let library_end = tokens.len();
    tokens.extend(preprocessed.tokens);
    let mut vocabulary = Vocabulary::default();
    let mut file = |range| Parser::new(&tokens, range, &mut vocabulary, None).file();
    let (library, declarations) = (file(0..library_end), file(library_end..tokens.len()));
    Ok(Unit { library, declarations, missing_includes: preprocessed.missing_includes, tokens, vocabulary })
}

impl Unit {
    pub fn body<'a>(&self, body: &'a Body) -> &'a [Stmt] {
        body.parsed.get_or_init(|| {
            let mut own = Vocabulary::default();
            let mut parser = Parser::new(&self.tokens, body.tokens.clone(), &mut own, Some(&self.vocabulary));
            parser.locals = body.locals.clone();
            parser.function_body()
        })
    }

    /// Parses text such as `scale<float, 4>` with the file's types and templates in mind.
    pub fn expression(&self, text: &str) -> Parsed<Expr> {
        let mut tokens = super::preprocess::tokenize(text, 0);
        tokens.iter_mut().for_each(|token| token.span = Span::default());
        whole_expression(&tokens, Some(&self.vocabulary))
    }
}

pub fn parse_expression(mut tokens: Vec<Token>, span: Span) -> Parsed<Expr> {
    if tokens.is_empty() {
        tokens.push(Token::new(Kind::Invalid, "expected an expression after this", span));
    }
    whole_expression(&tokens, None)
}

fn whole_expression(tokens: &[Token], vocabulary: Option<&Vocabulary>) -> Parsed<Expr> {
    let mut own = Vocabulary::default();
    let mut parser = Parser::new(tokens, 0..tokens.len(), &mut own, vocabulary);
    let expression = parser.expression()?;
    if parser.at_end() { Ok(expression) } else { Err(parser.expected("the end of the expression")) }
}
