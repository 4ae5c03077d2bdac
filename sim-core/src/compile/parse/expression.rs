//! Expressions.

use super::ast::*;
use super::cursor::Parser;
use super::lookahead::is_primitive;
use super::{Parsed, literal};
use crate::compile::limits;
use crate::compile::preprocess::{Kind, spell};
use crate::source::{Diagnostic, Span};
use std::rc::Rc;

impl<'a> Parser<'a> {
    fn node(&mut self, kind: ExprKind, start: Span) -> Parsed<Expr> {
        self.operators += 1;
        if self.operators > limits::OPERATORS_IN_EXPRESSION {
            let limit = limits::OPERATORS_IN_EXPRESSION;
            return Err(Diagnostic::new(
                start,
                format!("this expression is past the limit of {limit} operators"),
            ));
        }
        Ok(Expr { kind, span: self.span_from(start) })
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            let (start, operators) = (left.span, self.operators);
            let right = self.assignment()?;
            self.operators = self.operators.max(operators);
            left = self.node(ExprKind::Binary(BinaryOp::Comma, left.into(), right.into()), start)?;
        }
        Ok(left)
    }

    /// The operator here and how many tokens spell it.
    pub fn operator(&self) -> (&'a str, usize) {
        let joined = !self.token(self.at + 1).after_space;
        match (self.peek(), self.peek_second()) {
            (">", _) if self.in_angles => ("", 0),
            (">", ">") if joined => (">>", 2),
            (">", ">=") if joined => (">>=", 2),
            ("and", _) => ("&&", 1),
            ("or", _) => ("||", 1),
            ("xor", _) => ("^", 1),
            (text, _) => (text, 1),
        }
    }

    pub fn assignment(&mut self) -> Parsed<Expr> {
        if self.peek() == "{" {
            return self.list();
        }
        self.enter()?;
        if self.expression_depth == 0 {
            self.operators = 0;
        }
        self.expression_depth += 1;
        let left = self.binary(1)?;
        let expression = self.assignment_tail(left)?;
        self.expression_depth -= 1;
        self.depth -= 1;
        Ok(expression)
    }

    fn assignment_tail(&mut self, left: Expr) -> Parsed<Expr> {
        let start = left.span;
        if self.eat("?") {
            let yes = self.expression()?;
            self.expect(":")?;
            let no = self.assignment()?;
            return self.node(ExprKind::Conditional(left.into(), yes.into(), no.into()), start);
        }
        let (operator, tokens) = self.operator();
        let Some(stem) = operator.strip_suffix('=') else { return Ok(left) };
        let op = BinaryOp::TABLE.iter().find(|entry| entry.1 == stem).map(|entry| entry.0);
        self.at += tokens;
        let right = self.assignment()?;
        self.node(ExprKind::Assign(op, left.into(), right.into()), start)
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        loop {
            let (operator, tokens) = self.operator();
            let entry = BinaryOp::TABLE.iter().find(|entry| entry.1 == operator && entry.2 >= loosest);
            let Some(&(op, _, binding)) = entry else { return Ok(left) };
            self.at += tokens;
            self.enter()?;
            let (start, right) = (left.span, self.binary(binding + 1)?);
            self.depth -= 1;
            left = self.node(ExprKind::Binary(op, left.into(), right.into()), start)?;
        }
    }

    fn operand(&mut self) -> Parsed<Box<Expr>> {
        self.enter()?;
        let operand = if self.peek() == "{" { self.list() } else { self.unary() }?;
        self.depth -= 1;
        Ok(operand.into())
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let op = match self.peek() {
            "+" => UnaryOp::Plus,
            "-" => UnaryOp::Negate,
            "!" | "not" => UnaryOp::Not,
            "~" => UnaryOp::Complement,
            "*" => UnaryOp::Dereference,
            "&" => UnaryOp::AddressOf,
            "++" | "--" | "sizeof" | "alignof" | "__alignof__" | "__alignof" | "new" | "delete" => {
                let kind = self.prefixed()?;
                return self.node(kind, start);
            }
            "(" if self.at_cast() => return self.cast(),
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        self.at += 1;
        let operand = self.operand()?;
        self.node(ExprKind::Unary(op, operand), start)
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let start = self.span();
        self.at += 1;
        let ty = self.type_name()?;
        self.expect(")")?;
        let operand = self.operand()?;
        self.node(ExprKind::Cast(ty.into(), operand), start)
    }

    fn prefixed(&mut self) -> Parsed<ExprKind> {
        let prefix = self.peek();
        self.at += 1;
        Ok(match prefix {
            "++" | "--" => ExprKind::Step { op: step(prefix), postfix: false, target: self.operand()? },
            "new" => {
                let ty = self.type_name()?;
                self.skip_brackets();
                ExprKind::New(ty.into())
            }
            "delete" => {
                self.at += if self.peek() == "[" { 2 } else { 0 };
                ExprKind::Delete(self.operand()?)
            }
            "sizeof" if self.peek() != "(" => ExprKind::SizeOf(TypeOrValue::Value(*self.operand()?).into()),
            "sizeof" => ExprKind::SizeOf(self.bracketed_type_or_value()?),
            _ => ExprKind::AlignOf(self.bracketed_type_or_value()?),
        })
    }

    fn postfix(&mut self, mut left: Expr) -> Parsed<Expr> {
        loop {
            let (start, text) = (left.span, self.peek());
            let kind = match text {
                "(" => ExprKind::Call(left.into(), self.arguments()?),
                "[" => ExprKind::Index(left.into(), self.bracketed("[", "]")?.into()),
                "." | "->" => {
                    self.at += 1;
                    if text == "->" {
                        left = self.node(ExprKind::Unary(UnaryOp::Dereference, left.into()), start)?;
                    }
                    ExprKind::Member(left.into(), self.path(false)?.into())
                }
                "++" | "--" => {
                    self.at += 1;
                    ExprKind::Step { op: step(text), postfix: true, target: left.into() }
                }
                "<<<" => self.launch(left)?,
                // Some editors reformat `<<<` as `<< <`.
                "<<" if self.peek_second() == "<" => self.launch(left)?,
                _ => return Ok(left),
            };
            left = self.node(kind, start)?;
        }
    }

    fn launch(&mut self, kernel: Expr) -> Parsed<ExprKind> {
        self.at += if self.peek() == "<<" { 2 } else { 1 };
        let closes = |index: &usize| (0..3).all(|ahead| self.text(index + ahead) == ">");
        let end = (self.at..self.tokens.len()).take_while(|&index| self.text(index) != ";").find(closes);
        let end = end.ok_or_else(|| self.expected("a launch that ends in `>>>`"))?;
        let all = self.tokens;
        self.tokens = &all[..end];
        let configuration = self.sequence("");
        self.tokens = all;
        let configuration = configuration?;
        self.at = end + 3;
        Ok(ExprKind::Launch(Rc::new(Launch { kernel, configuration, arguments: self.arguments()? })))
    }

    pub fn bracketed(&mut self, open: &str, close: &str) -> Parsed<Expr> {
        self.expect(open)?;
        let in_angles = std::mem::take(&mut self.in_angles);
        let inner = self.expression()?;
        self.in_angles = in_angles;
        self.expect(close)?;
        Ok(inner)
    }

    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        self.sequence(")")
    }

    fn sequence(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let in_angles = std::mem::take(&mut self.in_angles);
        let mut items = Vec::new();
        while self.peek() != close {
            if self.peek() == "." {
                return Err(self.unsupported("a designated initialiser"));
            }
            items.push(self.assignment()?);
            if !self.eat(",") {
                break;
            }
        }
        self.in_angles = in_angles;
        self.expect(close)?;
        Ok(items)
    }

    pub fn list(&mut self) -> Parsed<Expr> {
        let start = self.span();
        self.enter()?;
        self.expect("{")?;
        let items = self.sequence("}")?;
        self.depth -= 1;
        Ok(Expr { kind: ExprKind::List(items), span: self.span_from(start) })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            "(" => self.bracketed("(", ")")?.kind,
            "[" => ExprKind::Lambda(self.lambda()?),
            "assert" if self.peek_second() == "(" => self.assertion()?,
            "static_cast" | "reinterpret_cast" | "const_cast" => self.named_cast()?,
            text if is_primitive(text) || text == "typename" || text == "decltype" => {
                self.functional_cast()?
            }
            text if self.is_identifier(self.at) || text == "::" || text == "operator" => self.named()?,
            _ => self.literal()?,
        };
        Ok(Expr { kind, span: self.span_from(start) })
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let path = Rc::new(self.path(false)?);
        if self.peek() != "{" {
            return Ok(ExprKind::Name(path));
        }
        Ok(ExprKind::Cast(Rc::new(TypeKind::Named(path).into()), self.list()?.into()))
    }

    fn named_cast(&mut self) -> Parsed<ExprKind> {
        self.at += 1;
        self.expect("<")?;
        let ty = self.type_name()?;
        self.expect(">")?;
        Ok(ExprKind::Cast(ty.into(), self.bracketed("(", ")")?.into()))
    }

    fn functional_cast(&mut self) -> Parsed<ExprKind> {
        let (ty, span) = (self.base_type()?, self.span());
        let mut items = if self.eat("{") { self.sequence("}") } else { self.arguments() }?;
        let only = if items.len() == 1 { items.pop() } else { None };
        Ok(ExprKind::Cast(ty.into(), only.unwrap_or(Expr { kind: ExprKind::List(items), span }).into()))
    }

    /// `assert(x)` gains the text of `x` as a second argument.
    fn assertion(&mut self) -> Parsed<ExprKind> {
        let span = self.span();
        let callee = Expr { kind: ExprKind::Name(Path::plain(self.identifier()?, span).into()), span };
        let first = self.at + 1;
        let condition = self.bracketed("(", ")")?;
        let text = ExprKind::String(spell(&self.tokens[first..self.at - 1]).into());
        Ok(ExprKind::Call(callee.into(), vec![condition, Expr { kind: text, span }]))
    }

    fn literal(&mut self) -> Parsed<ExprKind> {
        let text = self.peek();
        let kind = match (self.token(self.at).kind, text) {
            (Kind::Number, _) => literal::number(text).ok_or_else(|| {
                Diagnostic::new(self.span(), format!("`{text}` is not a number that C++ can read"))
            })?,
            (Kind::Character, _) => {
                ExprKind::Integer(literal::unquote(text).chars().next().map_or(0, u64::from), Primitive::Char)
            }
            (Kind::String, _) => return Ok(ExprKind::String(self.string())),
            (_, "true" | "false") => ExprKind::Integer((text == "true").into(), Primitive::Bool),
            (_, "nullptr") => ExprKind::Null,
            (_, "this") => ExprKind::This,
            (_, "throw") => return Err(self.unsupported("`throw`")),
            _ => return Err(self.expected("an expression")),
        };
        self.at += 1;
        Ok(kind)
    }

    /// Joins the string literals here.
    pub fn string(&mut self) -> Name {
        let mut text = String::new();
        while self.token(self.at).kind == Kind::String {
            text += &literal::unquote(self.peek());
            self.at += 1;
        }
        text.into()
    }
}

fn step(operator: &str) -> BinaryOp {
    if operator == "++" { BinaryOp::Add } else { BinaryOp::Subtract }
}
