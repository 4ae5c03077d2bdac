//! Statements.

use super::Parsed;
use super::ast::*;
use super::cursor::Parser;
use crate::compile::preprocess::UNROLL;
use crate::source::{Diagnostic, Span};
use std::rc::Rc;

impl Parser<'_> {
    /// Up to a `}`.
    pub fn statements(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        while !self.at_end() && self.peek() != "}" {
            statements.push(self.statement());
        }
        statements
    }

    fn statement(&mut self) -> Stmt {
        let span = self.span();
        self.attempt(Self::loose_statement).unwrap_or_else(|reason| {
            if self.peek() != "}" {
                self.recover();
            }
            Stmt { kind: StmtKind::Unknown(reason), span }
        })
    }

    pub fn loose_statement(&mut self) -> Parsed<Stmt> {
        self.enter()?;
        let in_function = std::mem::replace(&mut self.in_function, true);
        let unroll = self.unroll_pragma()?;
        let (span, locals) = (self.span(), self.locals.len());
        let kind = match self.peek() {
            "{" => StmtKind::Block(self.block()?),
            "if" => self.if_statement()?,
            "for" => self.for_statement(unroll)?,
            "while" | "do" => self.while_statement(unroll)?,
            "switch" => self.switch_statement()?,
            _ => self.simple_statement()?,
        };
        if !matches!(kind, StmtKind::Declare(_)) {
            self.locals.truncate(locals);
        }
        self.in_function = in_function;
        self.depth -= 1;
        Ok(Stmt { kind, span })
    }

    fn unroll_pragma(&mut self) -> Parsed<Option<Option<Expr>>> {
        let mut unroll = None;
        loop {
            if self.eat(UNROLL) {
                unroll = Some(self.arguments()?.pop());
            } else if self.peek() == "[" && self.peek_second() == "[" {
                self.skip_brackets();
            } else {
                return Ok(unroll);
            }
        }
    }

    fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect("{")?;
        let statements = self.statements();
        // A missing brace is reported once, for the whole function.
        self.eat("}");
        Ok(statements)
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let word = self.peek();
        let kind = match word {
            ";" => StmtKind::Block(Vec::new()),
            "asm" | "__asm__" | "__asm" => return Err(self.unsupported("inline PTX (`asm`)")),
            "goto" => return Err(self.unsupported("`goto`")),
            // Only host code has exceptions, and there none is taken to be thrown.
            "try" => {
                self.at += 1;
                let body = self.block()?;
                while self.eat("catch") {
                    self.skip_brackets();
                    self.block()?;
                }
                return Ok(StmtKind::Block(body));
            }
            "else" => return Err(Diagnostic::new(self.span(), "this `else` follows no `if`")),
            "case" | "default" => {
                self.at += 1;
                self.cases += 1;
                let value = if word == "case" { Some(self.assignment()?) } else { None };
                self.expect(":")?;
                return Ok(StmtKind::Case(value));
            }
            _ if self.eat("break") => StmtKind::Break,
            _ if self.eat("continue") => StmtKind::Continue,
            _ if self.eat("return") => StmtKind::Return(self.optional_expression(";")?),
            _ if self.is_identifier(self.at) && self.peek_second() == ":" => {
                self.at += 2;
                return Ok(StmtKind::Block(Vec::new()));
            }
            _ if self.at_declaration() => {
                let mut declarations = Vec::new();
                self.declaration(None, &mut declarations)?;
                return Ok(StmtKind::Declare(declarations));
            }
            _ => StmtKind::Expr(self.expression()?),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn optional_expression(&mut self, end: &str) -> Parsed<Option<Expr>> {
        if self.peek() == end { Ok(None) } else { self.expression().map(Some) }
    }

    /// Whether the bracket just opened holds a `;`.
    fn has_first_clause(&self) -> bool {
        let mut depth = 0;
        let inside = (self.at..self.tokens.len()).map(|index| self.text(index)).find(|&text| {
            depth += i32::from(matches!(text, "(" | "{")) - i32::from(matches!(text, ")" | "}"));
            depth < 0 || (depth == 0 && text == ";")
        });
        inside == Some(";")
    }

    /// Reads `(first; condition)`, adding what it declares to `before`.
    fn condition(&mut self, before: &mut Vec<Stmt>) -> Parsed<Expr> {
        self.expect("(")?;
        let span = self.span();
        if self.has_first_clause() && self.at_declaration() {
            before.push(Stmt { kind: self.simple_statement()?, span });
        }
        let condition = if self.at_declaration() {
            let variable = self.lone_variable()?;
            let kind = ExprKind::Name(Path::plain(variable.name.clone(), span).into());
            before.push(Stmt { kind: StmtKind::Declare(vec![Declaration::Variable(variable.into())]), span });
            Expr { kind, span }
        } else {
            self.expression()?
        };
        self.expect(")")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let (span, mut before) = (self.span(), Vec::new());
        self.at += 1;
        let is_constexpr = self.eat("constexpr");
        let condition = self.condition(&mut before)?;
        let then = self.statement().into();
        let otherwise = self.eat("else").then(|| self.statement().into());
        Ok(after(before, StmtKind::If { is_constexpr, condition, then, otherwise }, span))
    }

    fn switch_statement(&mut self) -> Parsed<StmtKind> {
        let (span, mut before) = (self.span(), Vec::new());
        self.at += 1;
        let value = self.condition(&mut before)?;
        let outer = std::mem::take(&mut self.cases);
        let body = self.block();
        let (met, body) = (std::mem::replace(&mut self.cases, outer), body?);
        if met != body.iter().filter(|statement| matches!(statement.kind, StmtKind::Case(_))).count() {
            return Err(Diagnostic::new(
                span,
                "each `case` of this `switch` must be a plain `case value:` directly inside its braces",
            ));
        }
        Ok(after(before, StmtKind::Switch { value, body }, span))
    }

    fn while_statement(&mut self, unroll: Option<Option<Expr>>) -> Parsed<StmtKind> {
        let first = self.eat("do").then(|| self.statement());
        self.expect("while")?;
        let condition = Some(self.bracketed("(", ")")?);
        let tests_first = first.is_none();
        if !tests_first {
            self.expect(";")?;
        }
        let body = first.unwrap_or_else(|| self.statement());
        Ok(StmtKind::Loop(Box::new(Loop { condition, step: None, body, tests_first, unroll })))
    }

    fn for_statement(&mut self, unroll: Option<Option<Expr>>) -> Parsed<StmtKind> {
        let span = self.span();
        self.at += 1;
        self.expect("(")?;
        if !self.has_first_clause() && self.at_declaration() {
            let variable = Rc::new(self.lone_variable()?);
            self.expect(if variable.initializer.is_some() { ";" } else { ":" })?;
            let range = self.assignment()?;
            self.expect(")")?;
            return Ok(StmtKind::RangeFor { variable, range, body: self.statement().into() });
        }
        let first = Stmt { span: self.span(), kind: self.simple_statement()? };
        let condition = self.optional_expression(";")?;
        self.expect(";")?;
        let step = self.optional_expression(")")?;
        self.expect(")")?;
        let repeated = Loop { condition, step, body: self.statement(), tests_first: true, unroll };
        Ok(after(vec![first], StmtKind::Loop(repeated.into()), span))
    }
}

fn after(mut before: Vec<Stmt>, kind: StmtKind, span: Span) -> StmtKind {
    if before.is_empty() {
        return kind;
    }
    before.push(Stmt { kind, span });
    StmtKind::Block(before)
}
