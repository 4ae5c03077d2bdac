//! Settles C++'s ambiguities by looking ahead, so that no expression is parsed twice.

use super::cursor::{Parser, TEMPLATE, TYPE, VALUE};
use crate::compile::preprocess::Kind;

/// No list of template arguments is longer than this.
const HORIZON: usize = 400;

pub fn is_primitive(word: &str) -> bool {
    matches!(
        word,
        "void" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned" | "float" | "double"
    )
}

pub fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "__restrict__" | "__restrict")
}

/// Specifiers that change nothing here.
#[rustfmt::skip]
pub fn is_ignored_specifier(word: &str) -> bool {
    matches!(word, "inline" | "__inline__" | "__inline" | "__forceinline__" | "__forceinline" | "__noinline__"
        | "__host__" | "register" | "__grid_constant__" | "thread_local" | "typename" | "__extension__")
}

#[rustfmt::skip]
fn starts_declaration(word: &str) -> bool {
    is_primitive(word) || is_qualifier(word) || is_ignored_specifier(word)
        || matches!(word, "auto" | "decltype" | "struct" | "class" | "union" | "enum" | "static" | "extern"
            | "constexpr" | "typedef" | "using" | "namespace" | "static_assert" | "template" | "friend" | "virtual"
            | "explicit" | "mutable" | "alignas" | "__align__" | "__attribute__" | "__global__" | "__device__"
            | "__shared__" | "__constant__" | "__managed__" | "__launch_bounds__")
}

#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    starts_declaration(word)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
            | "continue" | "return" | "goto" | "operator" | "sizeof" | "new" | "delete" | "this" | "true" | "false"
            | "nullptr" | "throw" | "try" | "and" | "or" | "not" | "xor" | "static_cast" | "reinterpret_cast"
            | "const_cast")
}

impl Parser<'_> {
    /// The index after the partner of the bracket at `open`, and whether it has one.
    pub fn after_brackets(&self, open: usize) -> (usize, bool) {
        let opener = self.text(open);
        let closer = match opener {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        let mut depth = 0;
        for index in open..self.tokens.len() {
            let text = self.text(index);
            // No kernel is declared inside brackets, so one marks the end of unbalanced ones.
            if text == "__global__" {
                let heading = (open + 1..index)
                    .rev()
                    .take_while(|&before| !matches!(self.text(before), ";" | "{" | "}"));
                return (
                    heading.filter(|&before| self.text(before) == "template").last().unwrap_or(index),
                    false,
                );
            }
            depth += i32::from(text == opener) - i32::from(text == closer);
            if depth == 0 {
                return (index + 1, true);
            }
        }
        (self.tokens.len(), false)
    }

    /// The index after the `>` that would close a `<` at `open`.
    fn after_angles(&self, open: usize, allow_logic: bool) -> Option<usize> {
        let (mut angles, mut brackets) = (0, 0);
        for index in open..open + HORIZON {
            match self.text(index) {
                "(" | "[" | "{" => brackets += 1,
                ")" | "]" | "}" if brackets > 0 => brackets -= 1,
                ")" | "]" | "}" | ";" | "" => return None,
                _ if brackets > 0 => {}
                "&&" | "||" | "?" if !allow_logic => return None,
                "<" if index == open
                    || self.meaning(self.text(index - 1)) != VALUE && self.is_identifier(index - 1) =>
                {
                    angles += 1;
                }
                ">" if angles == 1 => return Some(index + 1),
                ">" => angles -= 1,
                _ => {}
            }
        }
        None
    }

    /// Whether the `<` at `open`, in an expression, starts template arguments.
    pub fn opens_template_arguments(&self, open: usize) -> bool {
        let name = self.text(open - 1);
        let before = self.text(open.saturating_sub(2));
        let meaning = if matches!(before, "::" | "." | "->") {
            self.meaning_anywhere(name)
        } else {
            self.meaning(name)
        };
        let certain = before == "template" || meaning & (TEMPLATE | VALUE) == TEMPLATE;
        if self.text(open) != "<" || (meaning == VALUE && !certain) {
            return false;
        }
        self.after_angles(open, certain)
            .is_some_and(|after| certain || matches!(self.text(after), "(" | "::" | "<<<" | "{"))
    }

    fn after_path(&self, mut index: usize) -> Option<usize> {
        index += usize::from(self.text(index) == "::");
        loop {
            index += usize::from(self.text(index) == "template");
            if !self.is_identifier(index) {
                return None;
            }
            index += 1;
            if self.text(index) == "<" {
                index = self.after_angles(index, self.meaning(self.text(index - 1)) & TEMPLATE != 0)?;
            }
            if self.text(index) != "::" {
                return Some(index);
            }
            index += 1;
        }
    }

    fn after_pointers(&self, mut index: usize) -> usize {
        while matches!(self.text(index), "*" | "&" | "&&") || is_qualifier(self.text(index)) {
            index += 1;
        }
        index
    }

    fn names_type(&self, start: usize, after: usize) -> bool {
        match after - start {
            1 => self.meaning(self.text(start)) & TYPE != 0,
            _ => self.text(after - 1) == ">" || self.meaning_anywhere(self.text(after - 1)) & TYPE != 0,
        }
    }

    /// Whether `(*` at `index` begins a declarator such as `(*rows)[4]`.
    pub fn opens_nested_declarator(&self, index: usize) -> bool {
        let mut inner = self.after_pointers(index + 1);
        let has_pointer = inner > index + 1;
        inner += usize::from(self.is_identifier(inner));
        if self.text(inner) == "[" {
            inner = self.after_brackets(inner).0;
        }
        self.text(index) == "("
            && has_pointer
            && self.text(inner) == ")"
            && matches!(self.text(inner + 1), "[" | "(")
    }

    /// Whether a type, or a lone path that may be one, runs from `start` to the end of an argument.
    pub fn is_type_argument(&self, start: usize) -> bool {
        if starts_declaration(self.text(start)) {
            return !self.is_functional_cast(start);
        }
        let Some(after) = self.after_path(start) else { return false };
        let end = self.after_pointers(after);
        matches!(self.text(end), ")" | "," | ">")
            || (self.names_type(start, after) && (self.text(end) == "[" || self.opens_nested_declarator(end)))
    }

    fn is_functional_cast(&self, start: usize) -> bool {
        is_primitive(self.text(start))
            && matches!(self.text(start + 1), "(" | "{")
            && !self.opens_nested_declarator(start + 1)
    }

    /// Whether the `(` here opens a cast.
    pub fn at_cast(&self) -> bool {
        let start = self.at + 1;
        if !self.is_type_argument(start) {
            return false;
        }
        let Some(after) = self.after_path(start) else { return true };
        if self.text(after) != ")" {
            return !matches!(self.text(after), "," | ">");
        }
        match self.text(after + 1) {
            "(" | "{" | "-" | "+" | "*" | "&" | "++" | "--" => self.names_type(start, after),
            "!" | "~" => true,
            "and" | "or" | "xor" => false,
            _ => !matches!(self.token(after + 1).kind, Kind::Punctuation | Kind::End),
        }
    }

    /// Whether a declaration starts here, rather than an expression.
    pub fn at_declaration(&self) -> bool {
        if starts_declaration(self.peek()) {
            return !self.is_functional_cast(self.at);
        }
        let Some(after) = self.after_path(self.at) else { return false };
        if self.is_identifier(after) || starts_declaration(self.text(after)) {
            return self.text(after - 1) != ">" || self.meaning(self.peek()) != VALUE;
        }
        let name = self.after_pointers(after);
        if self.opens_nested_declarator(name) {
            return self.names_type(self.at, after);
        }
        name > after
            && self.is_identifier(name)
            && self.meaning(self.peek()) != VALUE
            && matches!(self.text(name + 1), "=" | ";" | "," | "[" | "(" | "{" | ":")
    }

    /// Whether the `(` here, after a declared name, opens parameters rather than a constructor's arguments.
    pub fn at_parameters(&self) -> bool {
        let start = self.at + 1;
        if matches!(self.text(start), ")" | "..." | "[") || starts_declaration(self.text(start)) {
            return !self.is_functional_cast(start);
        }
        let Some(after) = self.after_path(start) else { return false };
        if self.in_function || self.meaning(self.text(start)) == VALUE {
            return false;
        }
        self.text(self.after_brackets(self.at).0) != ";"
            || self.is_identifier(after)
            || (self.names_type(start, after) && self.text(after) != "(")
            || matches!(self.text(after), "*" | "&" | "const")
    }
}
