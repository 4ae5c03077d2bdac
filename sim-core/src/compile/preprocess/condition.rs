//! The expression of an `#if`.

use super::macros::Macros;
use super::token::{Kind, Token};
use crate::compile::parse::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::compile::parse::parse_expression;
use crate::source::{Diagnostic, Span};

pub fn holds(line: &[Token], macros: &mut Macros, span: Span) -> Result<bool, Diagnostic> {
    let mut expanded = Vec::new();
    macros.expand(replace_defined(line, macros), &mut expanded)?;
    let tokens = replace_words(&replace_defined(&expanded, macros));
    let value = evaluate(&parse_expression(tokens, span)?, 0);
    value
        .map(|value| value != 0)
        .ok_or_else(|| Diagnostic::new(span, "this `#if` needs a whole number to test"))
}

fn truth(value: bool, span: Span) -> Token {
    Token::new(Kind::Number, if value { "1" } else { "0" }, span)
}

fn replace_defined(mut line: &[Token], macros: &Macros) -> Vec<Token> {
    let mut tokens = Vec::new();
    loop {
        let (token, rest) = match line {
            [word, open, name, _, rest @ ..] if word.is("defined") && open.is("(") => {
                (truth(macros.is_defined(&name.text), word.span), rest)
            }
            [word, name, rest @ ..] if word.is("defined") => {
                (truth(macros.is_defined(&name.text), word.span), rest)
            }
            [token, rest @ ..] => (token.clone(), rest),
            [] => return tokens,
        };
        tokens.push(token);
        line = rest;
    }
}

/// An unknown word is zero, and so is a query such as `__has_include(<x>)`.
fn replace_words(line: &[Token]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut line = line.iter().peekable();
    while let Some(token) = line.next() {
        if token.kind != Kind::Word || matches!(&*token.text, "and" | "or" | "not") {
            tokens.push(token.clone());
            continue;
        }
        tokens.push(truth(token.is("true"), token.span));
        let mut depth = i32::from(line.next_if(|next| next.is("(")).is_some());
        while let Some(skipped) = line.next_if(|_| depth > 0) {
            depth += i32::from(skipped.is("(")) - i32::from(skipped.is(")"));
        }
    }
    tokens
}

fn evaluate(expression: &Expr, depth: usize) -> Option<i64> {
    let value = |operand| if depth < 512 { evaluate(operand, depth + 1) } else { None };
    Some(match &expression.kind {
        ExprKind::Integer(bits, _) => *bits as i64,
        ExprKind::Unary(UnaryOp::Not, operand) => i64::from(value(operand)? == 0),
        ExprKind::Unary(UnaryOp::Negate, operand) => value(operand)?.wrapping_neg(),
        ExprKind::Unary(UnaryOp::Complement, operand) => !value(operand)?,
        ExprKind::Unary(UnaryOp::Plus, operand) => value(operand)?,
        ExprKind::Conditional(test, yes, no) => value(if value(test)? != 0 { yes } else { no })?,
        ExprKind::Binary(BinaryOp::LogicalAnd, left, right) => {
            i64::from(value(left)? != 0 && value(right)? != 0)
        }
        ExprKind::Binary(BinaryOp::LogicalOr, left, right) => {
            i64::from(value(left)? != 0 || value(right)? != 0)
        }
        ExprKind::Binary(op, left, right) => op.on_integers(value(left)?, value(right)?)?,
        _ => return None,
    })
}
