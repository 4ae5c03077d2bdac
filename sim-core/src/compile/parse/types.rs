//! Paths, specifiers, declarators and template parameters.

use super::Parsed;
use super::ast::*;
use super::cursor::Parser;
use super::lookahead::{is_ignored_specifier, is_primitive, is_qualifier};
use std::rc::Rc;

impl Parser<'_> {
    /// Where only a type can stand, every `<` opens template arguments.
    pub fn path(&mut self, is_type: bool) -> Parsed<Path> {
        let start = self.span();
        let global = self.eat("::");
        let mut qualifiers = Vec::new();
        loop {
            self.eat("template");
            let name = if self.peek() == "operator" { self.operator_name()? } else { self.identifier()? };
            let has_arguments =
                if is_type { self.peek() == "<" } else { self.opens_template_arguments(self.at) };
            let arguments = if has_arguments { Some(self.template_arguments()?) } else { None };
            let last = Segment { name, arguments };
            let continues = self.is_identifier(self.at + 1)
                || self.peek_second() == "template"
                || (self.peek_second() == "operator" && !self.names_conversion(self.at + 1));
            if !(continues && self.eat("::")) {
                return Ok(Path { global, qualifiers, last, span: self.span_from(start) });
            }
            qualifiers.push(last);
        }
    }

    pub fn names_conversion(&self, index: usize) -> bool {
        let next = self.text(index + 1);
        self.text(index) == "operator"
            && (self.is_identifier(index + 1) || is_primitive(next) || is_qualifier(next))
    }

    fn operator_name(&mut self) -> Parsed<Name> {
        self.at += 1;
        let (operator, tokens) = match self.peek() {
            "(" => ("()", 2),
            "[" => ("[]", 2),
            _ => self.operator(),
        };
        self.at += tokens;
        Ok(format!("operator{operator}").into())
    }

    pub fn template_arguments(&mut self) -> Parsed<Vec<TypeOrValue>> {
        self.enter()?;
        self.expect("<")?;
        let in_angles = std::mem::replace(&mut self.in_angles, true);
        let mut arguments = Vec::new();
        while self.peek() != ">" {
            arguments.push(self.type_or_value()?);
            if !self.eat(",") {
                break;
            }
        }
        self.in_angles = in_angles;
        self.expect(">")?;
        self.depth -= 1;
        Ok(arguments)
    }

    fn type_or_value(&mut self) -> Parsed<TypeOrValue> {
        Ok(match self.is_type_argument(self.at) {
            true => TypeOrValue::Type(self.type_name()?),
            false => TypeOrValue::Value(self.assignment()?),
        })
    }

    pub fn bracketed_type_or_value(&mut self) -> Parsed<Rc<TypeOrValue>> {
        self.expect("(")?;
        let in_angles = std::mem::take(&mut self.in_angles);
        let inner = self.type_or_value()?;
        self.in_angles = in_angles;
        self.expect(")")?;
        Ok(inner.into())
    }

    /// From the `<` after `template`. The parameters join the locals.
    pub fn template_parameters(&mut self) -> Parsed<Vec<TemplateParameter>> {
        self.expect("<")?;
        let in_angles = std::mem::replace(&mut self.in_angles, true);
        let mut parameters = Vec::new();
        while self.peek() != ">" {
            if self.peek() == "template" {
                return Err(self.unsupported("a template template parameter"));
            }
            let is_type =
                matches!(self.peek(), "typename" | "class") && !matches!(self.text(self.at + 2), "::" | "<");
            let value_type = if is_type {
                self.at += 1;
                None
            } else {
                let base = self.base_type()?;
                Some(self.pointers(base)?)
            };
            if self.peek() == "..." {
                return Err(self.unsupported("a variadic template"));
            }
            let name = self.optional_identifier().unwrap_or_default();
            let default = if self.eat("=") { Some(self.type_or_value()?) } else { None };
            self.locals.push((name.clone(), is_type));
            parameters.push(TemplateParameter { name, value_type, default });
            if !self.eat(",") {
                break;
            }
        }
        self.in_angles = in_angles;
        self.expect(">")?;
        Ok(parameters)
    }

    /// Reads any specifiers and attributes here.
    pub fn specifiers(&mut self, specifiers: &mut Specifiers) -> Parsed<()> {
        loop {
            let word = self.peek();
            self.at += 1;
            match word {
                "__global__" => specifiers.is_kernel = true,
                "__device__" | "__managed__" => specifiers.is_device = true,
                "__shared__" => specifiers.is_shared = true,
                "__constant__" => specifiers.is_constant = true,
                "extern" if self.eat("\"C\"") => {}
                "extern" => specifiers.is_extern = true,
                "static" => specifiers.is_static = true,
                "constexpr" => specifiers.is_constexpr = true,
                "explicit" => specifiers.is_explicit = true,
                "virtual" => specifiers.is_virtual = true,
                "friend" => specifiers.is_friend = true,
                "mutable" => specifiers.is_mutable = true,
                "typedef" => specifiers.is_typedef = true,
                "alignas" | "__align__" | "__builtin_align__" => {
                    specifiers.alignment = Some(self.bracketed_type_or_value()?);
                }
                "__launch_bounds__" => specifiers.launch_bounds = self.arguments()?,
                "__maxnreg__" => specifiers.max_registers = Some(self.bracketed("(", ")")?.into()),
                "__cluster_dims__" => return Err(self.unsupported("a thread block cluster")),
                "__attribute__" | "__declspec" => self.attribute(specifiers)?,
                "[" if self.peek() == "[" => self.at = self.after_brackets(self.at - 1).0,
                _ if is_ignored_specifier(word) => {}
                _ => {
                    self.at -= 1;
                    return Ok(());
                }
            }
        }
    }

    fn attribute(&mut self, specifiers: &mut Specifiers) -> Parsed<()> {
        let end = self.after_brackets(self.at).0;
        while self.at < end {
            let word = self.peek().trim_matches('_');
            if word == "packed" {
                return Err(self.unsupported("a packed struct"));
            }
            self.at += 1;
            if word == "aligned" && self.peek() == "(" {
                specifiers.alignment = Some(self.bracketed_type_or_value()?);
            }
        }
        Ok(())
    }

    pub fn base_type(&mut self) -> Parsed<TypeName> {
        self.specified_type(&mut Specifiers::default(), None)
    }

    /// The type that a declaration starts with, among its specifiers. `defined` is a struct or enum just read.
    pub fn specified_type(
        &mut self,
        specifiers: &mut Specifiers,
        mut defined: Option<TypeKind>,
    ) -> Parsed<TypeName> {
        self.enter()?;
        let mut qualified = TypeName::from(TypeKind::Auto);
        let mut words = Vec::new();
        loop {
            self.specifiers(specifiers)?;
            let (word, vacant) = (self.peek(), defined.is_none() && words.is_empty());
            match word {
                _ if is_qualifier(word) => qualify(&mut qualified, word),
                _ if is_primitive(word) && defined.is_none() => words.push(word),
                "auto" if vacant => defined = Some(TypeKind::Auto),
                "struct" | "class" | "union" | "enum" if vacant => {}
                "decltype" if vacant => {
                    self.at += 1;
                    defined = Some(TypeKind::Decltype(self.bracketed("(", ")")?.into()));
                    continue;
                }
                _ if vacant && (word == "::" || self.is_identifier(self.at)) => {
                    defined = Some(TypeKind::Named(self.path(true)?.into()));
                    continue;
                }
                _ if vacant => return Err(self.expected("a type")),
                _ => break,
            }
            self.at += 1;
        }
        self.depth -= 1;
        Ok(TypeName { kind: defined.unwrap_or_else(|| TypeKind::Primitive(primitive(&words))), ..qualified })
    }

    pub fn type_name(&mut self) -> Parsed<TypeName> {
        let base = self.base_type()?;
        Ok(self.declarator(base, false)?.0)
    }

    pub fn pointers(&mut self, mut ty: TypeName) -> Parsed<TypeName> {
        let depth = self.depth;
        loop {
            match self.peek() {
                "*" => ty = TypeKind::Pointer(ty.into()).into(),
                text @ ("&" | "&&") => {
                    ty = TypeKind::Reference { to: ty.into(), rvalue: text == "&&" }.into()
                }
                word if is_qualifier(word) => qualify(&mut ty, word),
                _ => break,
            }
            self.enter()?;
            self.at += 1;
        }
        self.depth = depth;
        Ok(ty)
    }

    /// The pointers, name and array bounds after a base type. The name is empty if there is none.
    pub fn declarator(&mut self, base: TypeName, named: bool) -> Parsed<(TypeName, Name)> {
        let ty = self.pointers(base)?;
        if !self.opens_nested_declarator(self.at) {
            let name = if named { self.optional_identifier() } else { None };
            return Ok((self.array_bounds(ty)?, name.unwrap_or_default()));
        }
        let inner = self.at + 1;
        self.skip_brackets();
        let target = if self.peek() == "(" {
            let function = TypeKind::Function(self.span());
            self.skip_brackets();
            function.into()
        } else {
            self.array_bounds(ty)?
        };
        let end = std::mem::replace(&mut self.at, inner);
        let declared = self.declarator(target, true)?;
        self.at = end;
        Ok(declared)
    }

    pub fn array_bounds(&mut self, element: TypeName) -> Parsed<TypeName> {
        if self.peek() != "[" || self.peek_second() == "[" {
            return Ok(element);
        }
        self.enter()?;
        let length = if self.peek_second() == "]" {
            self.at += 2;
            None
        } else {
            Some(self.bracketed("[", "]")?.into())
        };
        let row = self.array_bounds(element)?;
        self.depth -= 1;
        Ok(TypeKind::Array(row.into(), length).into())
    }
}

fn qualify(ty: &mut TypeName, word: &str) {
    match word {
        "const" => ty.is_const = true,
        "volatile" => ty.is_volatile = true,
        _ => ty.is_restrict = true,
    }
}

fn primitive(words: &[&str]) -> Primitive {
    let has = |word| words.contains(&word);
    let pick = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    match words.iter().filter(|&&word| word == "long").count() {
        _ if has("void") => Primitive::Void,
        _ if has("bool") => Primitive::Bool,
        _ if has("float") => Primitive::Float,
        _ if has("double") => Primitive::Double,
        _ if has("char") && has("signed") => Primitive::SignedChar,
        _ if has("char") => pick(Primitive::Char, Primitive::UnsignedChar),
        _ if has("short") => pick(Primitive::Short, Primitive::UnsignedShort),
        0 => pick(Primitive::Int, Primitive::Unsigned),
        1 => pick(Primitive::Long, Primitive::UnsignedLong),
        _ => pick(Primitive::LongLong, Primitive::UnsignedLongLong),
    }
}
