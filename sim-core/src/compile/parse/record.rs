//! Definitions of structs, unions and enums.

use super::Parsed;
use super::ast::*;
use super::cursor::{Parser, TYPE, VALUE};
use super::declaration::Head;
use std::rc::Rc;

impl Parser<'_> {
    /// If a type is defined or announced here, outputs that and gives the way to refer to it.
    pub fn type_definition(
        &mut self,
        head: &mut Head,
        output: &mut Vec<Declaration>,
    ) -> Parsed<Option<TypeKind>> {
        let (start, keyword) = (self.at, self.peek());
        if !matches!(keyword, "struct" | "class" | "union" | "enum") {
            return Ok(None);
        }
        self.at += 1;
        let is_scoped = keyword == "enum" && (self.eat("class") || self.eat("struct"));
        let mut attributes = Specifiers::default();
        self.specifiers(&mut attributes)?;
        let span = self.span();
        let is_unnamed = !self.is_identifier(self.at);
        let name = match is_unnamed {
            true => Segment { name: format!("(unnamed {keyword} {start})").into(), arguments: None },
            false => self.path(true)?.last,
        };
        self.eat("final");
        if !matches!(self.peek(), "{" | ":" | ";") {
            self.at = start;
            return Ok(None);
        }
        self.declare(&name.name, head.meaning(TYPE));
        let reference = TypeKind::Named(Path::plain(name.name.clone(), span).into());
        if keyword == "enum" {
            let underlying = if self.eat(":") { Some(self.base_type()?) } else { None };
            let enumerators = self.enumerators()?;
            output.push(Declaration::Enum(Rc::new(Enum {
                name: name.name,
                is_scoped,
                underlying,
                enumerators,
                span,
            })));
            return Ok(Some(reference));
        }
        let bases = self.bases()?;
        let members = self.members(&name.name)?;
        if matches!(self.peek(), "__attribute__" | "__align__") {
            self.specifiers(&mut attributes)?;
        }
        let (is_union, template, alignment) =
            (keyword == "union", head.templates.pop(), attributes.alignment);
        output.push(Declaration::Record(Rc::new(Record {
            name,
            span,
            is_union,
            template,
            alignment,
            bases,
            members,
        })));
        if is_unnamed && self.peek() == ";" {
            let (ty, specifiers) = (reference.clone().into(), head.specifiers.clone());
            let anonymous = Variable {
                name: Name::default(),
                span,
                ty,
                specifiers,
                template: Vec::new(),
                initializer: None,
            };
            output.push(Declaration::Variable(anonymous.into()));
        }
        Ok(Some(reference))
    }

    fn bases(&mut self) -> Parsed<Vec<TypeName>> {
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            self.at += usize::from(matches!(self.peek(), "public" | "private" | "protected"));
            if self.peek() == "virtual" {
                return Err(self.unsupported("a virtual base class"));
            }
            bases.push(self.base_type()?);
        }
        Ok(bases)
    }

    fn members(&mut self, class: &Name) -> Parsed<Option<Vec<Declaration>>> {
        if !self.eat("{") {
            return Ok(None);
        }
        let mut members = Vec::new();
        let in_function = std::mem::take(&mut self.in_function);
        self.declarations(Some(class), &mut members);
        self.in_function = in_function;
        self.expect("}")?;
        Ok(Some(members))
    }

    fn enumerators(&mut self) -> Parsed<Vec<(Name, Option<Expr>)>> {
        let mut enumerators = Vec::new();
        if !self.eat("{") {
            return Ok(enumerators);
        }
        while self.peek() != "}" {
            let name = self.identifier()?;
            self.declare(&name, VALUE);
            enumerators.push((name, if self.eat("=") { Some(self.assignment()?) } else { None }));
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(enumerators)
    }
}
