//! Declarations, in a file, a struct or a block.

use super::Parsed;
use super::ast::*;
use super::cursor::{Parser, TEMPLATE, TYPE, VALUE};
use crate::compile::preprocess::Kind;
use crate::source::Diagnostic;
use std::rc::Rc;

/// What precedes a declared name.
pub struct Head {
    pub specifiers: Specifiers,
    pub templates: Vec<Vec<TemplateParameter>>,
}

impl Head {
    pub fn template(&self) -> Vec<TemplateParameter> {
        self.templates.last().cloned().unwrap_or_default()
    }

    pub fn meaning(&self, plain: u8) -> u8 {
        if self.templates.is_empty() { plain } else { plain & TYPE | TEMPLATE }
    }
}

impl Parser<'_> {
    pub fn file(&mut self) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        while !self.at_end() {
            self.declarations(None, &mut declarations);
            self.at += 1;
        }
        declarations
    }

    /// Up to a `}`. `class` names the struct that they are members of.
    pub fn declarations(&mut self, class: Option<&Name>, output: &mut Vec<Declaration>) {
        while !self.at_end() && self.peek() != "}" {
            let (start, count) = (self.at, output.len());
            let Err(reason) = self.attempt(|parser| parser.declaration(class, output)) else { continue };
            output.truncate(count);
            if class.is_none() && !self.at_declaration() {
                let statement = self.attempt(Self::loose_statement);
                if let Ok(statement) = statement {
                    output.push(Declaration::Statement(statement));
                    continue;
                }
            }
            self.recover();
            output.push(self.broken(start, reason));
        }
    }

    fn broken(&self, start: usize, reason: Diagnostic) -> Declaration {
        let mut names = Vec::new();
        let mut depth = 0;
        for index in start..self.at {
            match self.text(index) {
                "{" | "(" => depth += 1,
                "}" | ")" => depth -= 1,
                _ if depth <= 0 && self.is_identifier(index) => names.push(self.token(index).text.clone()),
                _ => {}
            }
        }
        let is_kernel = (start..self.at).any(|index| self.text(index) == "__global__");
        let head = (start..self.at).map(|index| self.text(index));
        let is_function = head.take_while(|&text| text != "=").any(|text| text == "(" || text == "operator");
        Declaration::Broken { names, is_kernel, is_function, reason }
    }

    pub fn declaration(&mut self, class: Option<&Name>, output: &mut Vec<Declaration>) -> Parsed<()> {
        self.enter()?;
        let locals = self.locals.len();
        let mut head = Head { specifiers: Specifiers::default(), templates: Vec::new() };
        self.skip_unknown_macro();
        self.specifiers(&mut head.specifiers)?;
        while self.peek() == "template" && self.peek_second() == "<" {
            self.at += 1;
            head.templates.push(self.template_parameters()?);
            self.specifiers(&mut head.specifiers)?;
        }
        match (self.peek(), self.peek_second()) {
            (";", _) => self.at += 1,
            ("public" | "private" | "protected", ":") => self.at += 2,
            // An explicit instantiation, or a friend class.
            ("template", _) => self.recover(),
            ("class" | "struct", _) if head.specifiers.is_friend => self.recover(),
            ("{", _) if self.at > 0 && self.text(self.at - 1) == "\"C\"" => {
                self.braced_declarations(output)?
            }
            ("namespace", _) => self.namespace(output)?,
            ("using", _) => output.push(self.using(&head)?),
            ("static_assert", _) => output.push(self.static_assertion()?),
            _ => self.declarators(head, class, output)?,
        }
        if !self.in_function {
            self.locals.truncate(locals);
        }
        self.depth -= 1;
        Ok(())
    }

    /// Passes over the `API` of `API __global__ void f()`, a macro from a header that we do not have.
    fn skip_unknown_macro(&mut self) {
        let unknown = self.is_identifier(self.at) && self.meaning(self.peek()) == 0;
        if unknown && matches!(self.peek_second(), "__global__" | "template" | "void" | "static" | "inline") {
            self.at += 1;
        }
    }

    fn braced_declarations(&mut self, output: &mut Vec<Declaration>) -> Parsed<()> {
        self.expect("{")?;
        self.declarations(None, output);
        self.eat("}");
        Ok(())
    }

    fn namespace(&mut self, output: &mut Vec<Declaration>) -> Parsed<()> {
        let is_inline = self.at > 0 && self.text(self.at - 1) == "inline";
        self.at += 1;
        if self.peek() == "{" {
            return self.braced_declarations(output);
        }
        let path = self.path(true)?;
        if self.eat("=") {
            output.push(Declaration::NamespaceAlias(path.last.name, self.path(true)?.into()));
            return self.expect(";");
        }
        let (mut members, depth) = (Vec::new(), self.depth);
        path.qualifiers.iter().try_for_each(|_| self.enter())?;
        self.braced_declarations(&mut members)?;
        self.depth = depth;
        for segment in path.qualifiers.into_iter().chain([path.last]).rev().filter(|_| !is_inline) {
            members = vec![Declaration::Namespace(segment.name, members)];
        }
        output.extend(members);
        Ok(())
    }

    fn using(&mut self, head: &Head) -> Parsed<Declaration> {
        self.at += 1;
        let declaration = if self.eat("namespace") {
            Declaration::UsingNamespace(self.path(true)?.into())
        } else if self.peek_second() == "=" {
            let name = self.identifier()?;
            self.at += 1;
            self.declare(&name, head.meaning(TYPE));
            Declaration::Alias(Rc::new(Alias { name, template: head.template(), ty: self.type_name()? }))
        } else {
            self.eat("typename");
            Declaration::Using(self.path(true)?.into())
        };
        self.expect(";")?;
        Ok(declaration)
    }

    fn static_assertion(&mut self) -> Parsed<Declaration> {
        self.at += 1;
        self.expect("(")?;
        let condition = self.assignment()?;
        let message = (self.eat(",") && self.token(self.at).kind == Kind::String).then(|| self.string());
        self.expect(")")?;
        self.expect(";")?;
        Ok(Declaration::StaticAssert(condition, message))
    }

    fn declarators(
        &mut self,
        mut head: Head,
        class: Option<&Name>,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        if let Some((path, result)) = self.special_member(class)? {
            return self.function(head, path, result, output);
        }
        let is_const =
            self.peek() == "const" && matches!(self.peek_second(), "struct" | "union") && self.eat("const");
        let defined = self.type_definition(&mut head, output)?;
        if defined.is_some() && self.token(self.at).starts_line && self.at_declaration() {
            self.expect(";")?;
        }
        let mut base = self.specified_type(&mut head.specifiers, defined)?;
        base.is_const |= is_const;
        if self.peek() == ";"
            && matches!(
                output.last(),
                Some(Declaration::Record(_) | Declaration::Enum(_) | Declaration::Variable(_))
            )
        {
            return self.expect(";");
        }
        loop {
            let mut ty = self.pointers(base.clone())?;
            self.specifiers(&mut head.specifiers)?;
            if self.peek() == "[" {
                return Err(self.unsupported("a structured binding"));
            }
            let (mut span, mut is_member) = (self.span(), false);
            let name;
            if self.opens_nested_declarator(self.at) {
                (ty, name) = self.declarator(ty, true)?;
            } else {
                let path = self.path(true)?;
                if self.peek() == "("
                    && (class.is_some() || head.specifiers.is_kernel || self.at_parameters())
                {
                    return self.function(head, path, ty, output);
                }
                (span, name, is_member) = (path.span, path.last.name, !path.qualifiers.is_empty());
                ty = self.array_bounds(ty)?;
            }
            let mut specifiers = head.specifiers.clone();
            self.specifiers(&mut specifiers)?;
            if specifiers.is_typedef {
                self.declare(&name, TYPE);
                output.push(Declaration::Alias(Rc::new(Alias { name, template: Vec::new(), ty })));
            } else {
                if class.is_some() && self.peek() == ":" {
                    return Err(self.unsupported("a bit-field"));
                }
                self.declare(&name, head.meaning(VALUE));
                let (template, initializer) = (head.template(), self.initializer()?);
                let variable = Variable { name, span, ty, specifiers, template, initializer };
                // `int S::count = 0;` declares nothing new.
                output.extend((!is_member).then(|| Declaration::Variable(variable.into())));
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    pub fn initializer(&mut self) -> Parsed<Option<Initializer>> {
        Ok(match self.peek() {
            "(" => Some(Initializer::Arguments(self.arguments()?)),
            "{" => Some(Initializer::Value(self.list()?)),
            _ if self.eat("=") => Some(Initializer::Value(self.assignment()?)),
            _ => None,
        })
    }

    /// One variable with no `;`: a parameter, or what a condition or a range `for` declares.
    pub fn lone_variable(&mut self) -> Parsed<Variable> {
        let (mut specifiers, start) = (Specifiers::default(), self.span());
        let base = self.specified_type(&mut specifiers, None)?;
        let (ty, name) = self.declarator(base, true)?;
        self.specifiers(&mut specifiers)?;
        self.locals.push((name.clone(), false));
        let span = self.span_from(start);
        let initializer = if self.eat("=") { Some(Initializer::Value(self.assignment()?)) } else { None };
        Ok(Variable { name, span, ty, specifiers, template: Vec::new(), initializer })
    }
}
