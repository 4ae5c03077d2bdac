//! Functions, methods and lambdas. A body is only delimited here, and parsed when it is needed.

use super::Parsed;
use super::ast::*;
use super::cursor::Parser;
use super::declaration::Head;
use crate::source::Diagnostic;
use std::cell::OnceCell;
use std::rc::Rc;

impl Parser<'_> {
    /// Reads the name of a constructor, destructor or conversion, if one is here, and gives its result type.
    pub fn special_member(&mut self, class: Option<&Name>) -> Parsed<Option<(Path, TypeName)>> {
        let (start, span) = (self.at, self.span());
        let mut qualifiers = Vec::new();
        let mut is_constructor = false;
        if !self.in_function && self.is_identifier(self.at) {
            let path = self.path(true)?;
            let owner = path.qualifiers.last().map(|segment| &segment.name).or(class);
            is_constructor = owner == Some(&path.last.name) && self.peek() == "(";
            qualifiers = path.qualifiers;
            if !is_constructor && !self.eat("::") {
                self.at = start;
                return Ok(None);
            }
            qualifiers.extend((!is_constructor).then_some(path.last));
        }
        let mut result = TypeKind::Primitive(Primitive::Void).into();
        let name = if is_constructor {
            CONSTRUCTOR
        } else if self.eat("~") {
            self.identifier()?;
            DESTRUCTOR
        } else if self.names_conversion(self.at) {
            self.at += 1;
            let base = self.base_type()?;
            result = self.pointers(base)?;
            CONVERSION
        } else {
            self.at = start;
            return Ok(None);
        };
        Ok(Some((Path { qualifiers, ..Path::plain(name.into(), span) }, result)))
    }

    /// From the `(` of the parameters.
    pub fn function(
        &mut self,
        head: Head,
        path: Path,
        result: TypeName,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        self.declare(&path.last.name, head.meaning(0));
        let locals = self.locals.len();
        let mut function = self.signature(head, path, result)?;
        if self.eat("=") {
            // What is defaulted is the same as what is not declared, but for the default constructor.
            let is_constructor = &**function.name() == CONSTRUCTOR && function.parameters.is_empty();
            if self.peek() == "default" && is_constructor {
                let (parsed, end) = (OnceCell::from(Vec::new()), self.span());
                function.body = Some(Body { tokens: 0..0, locals: Vec::new(), parsed, end });
            }
            self.at += 1;
            self.expect(";")?;
            output.extend(
                (function.body.is_some() || function.specifiers.is_virtual)
                    .then(|| Declaration::Function(function.into())),
            );
        } else {
            while self.eat(if function.field_initializers.is_empty() { ":" } else { "," }) {
                let field = self.path(true)?;
                function
                    .field_initializers
                    .push((field, self.initializer()?.ok_or_else(|| self.expected("`(`"))?));
            }
            if !self.eat(";") {
                function.body = Some(self.body()?);
            }
            output.push(Declaration::Function(function.into()));
        }
        self.locals.truncate(locals);
        Ok(())
    }

    fn signature(&mut self, head: Head, path: Path, mut result: TypeName) -> Parsed<Function> {
        let Head { mut specifiers, templates } = head;
        let parameters = if self.eat("(") { self.parameters()? } else { Vec::new() };
        let mut is_const = false;
        loop {
            self.specifiers(&mut specifiers)?;
            match self.peek() {
                "const" => is_const = true,
                "volatile" | "&" | "&&" | "override" | "final" | "noexcept" | "throw" => {}
                _ => break,
            }
            self.at += 1;
            if self.peek() == "(" {
                self.skip_brackets();
            }
        }
        if self.eat("->") {
            result = self.type_name()?;
        }
        let field_initializers = Vec::new();
        Ok(Function {
            path,
            specifiers,
            templates,
            result,
            parameters,
            is_const,
            field_initializers,
            body: None,
        })
    }

    fn parameters(&mut self) -> Parsed<Vec<Rc<Variable>>> {
        let mut parameters = Vec::new();
        self.at += usize::from(self.peek() == "void" && self.peek_second() == ")");
        while self.peek() != ")" {
            parameters.push(self.lone_variable()?.into());
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")")?;
        Ok(parameters)
    }

    fn body(&mut self) -> Parsed<Body> {
        if self.peek() != "{" {
            return Err(self.expected("`{` or `;`"));
        }
        let start = self.at;
        self.skip_brackets();
        let (locals, end) =
            (self.locals[self.locals.len().saturating_sub(256)..].to_vec(), self.token(self.at - 1).span);
        Ok(Body { tokens: start..self.at, locals, parsed: OnceCell::new(), end })
    }

    pub fn function_body(&mut self) -> Vec<Stmt> {
        self.in_function = true;
        let span = self.span();
        self.at += 1;
        let mut statements = self.statements();
        if !self.eat("}") {
            let unclosed = Diagnostic::new(span, "a `}` is missing: this `{` is never closed");
            statements.insert(0, Stmt { kind: StmtKind::Unknown(unclosed), span });
        }
        statements
    }

    pub fn lambda(&mut self) -> Parsed<Rc<Lambda>> {
        let (span, locals) = (self.span(), self.locals.len());
        let (mut copies_all, mut copied, mut referenced) = (false, Vec::new(), Vec::new());
        self.at += 1;
        while !self.eat("]") {
            let span = self.span();
            if self.eat("=") {
                copies_all = true;
            } else if self.eat("&") {
                referenced.extend(self.optional_identifier());
            } else if !(self.eat("this") || self.eat(",") || self.eat("*")) {
                let name = self.identifier()?;
                let itself = Expr { kind: ExprKind::Name(Path::plain(name.clone(), span).into()), span };
                copied.push((name, if self.eat("=") { self.assignment()? } else { itself }));
            }
        }
        let mut head = Head { specifiers: Specifiers::default(), templates: Vec::new() };
        self.specifiers(&mut head.specifiers)?;
        head.specifiers.is_device = true;
        let mut function =
            self.signature(head, Path::plain("operator()".into(), span), TypeKind::Auto.into())?;
        function.is_const = !function.specifiers.is_mutable;
        let body = self.body()?;
        let words = body.tokens.clone().filter(|&index| copies_all && self.is_identifier(index));
        let mentioned = words.map(|index| self.token(index).text.clone()).collect();
        function.body = Some(body);
        self.locals.truncate(locals);
        Ok(Rc::new(Lambda { copies_all, copied, referenced, mentioned, function: function.into() }))
    }
}
