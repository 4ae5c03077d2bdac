//! Defining and expanding macros.

use super::token::{Kind, Name, Token, spell, tokenize};
use super::unroll_tokens;
use crate::compile::limits;
use crate::source::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

struct Macro {
    /// `None` for a macro without brackets.
    parameters: Option<Vec<Name>>,
    variadic: bool,
    body: Vec<Token>,
    expanding: Cell<bool>,
}

#[derive(Default)]
pub struct Macros {
    table: FxHashMap<Name, Rc<Macro>>,
    tokens_handled: usize,
    depth: usize,
}

/// Tokens still to be read, last first, and where in them each open expansion ends.
struct Input {
    reversed: Vec<Token>,
    open: Vec<(usize, Rc<Macro>)>,
}

impl Input {
    fn next(&mut self) -> Option<Token> {
        while let Some((_, finished)) = self.open.pop_if(|(end, _)| *end >= self.reversed.len()) {
            finished.expanding.set(false);
        }
        self.reversed.pop()
    }

    /// Reads from the opening bracket to its partner.
    fn arguments(&mut self, most: usize) -> Option<Vec<Vec<Token>>> {
        self.next();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let token = self.next()?;
            match &*token.text {
                ")" if depth == 0 => {
                    arguments.push(current);
                    return Some(arguments);
                }
                "," if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
    }
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.table.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.table.remove(name);
    }

    /// Takes the tokens after `#define`; `None` if they define nothing.
    pub fn define(&mut self, line: &[Token]) -> Option<()> {
        let (name, mut body) = line.split_first().filter(|(name, _)| name.kind == Kind::Word)?;
        let (mut parameters, mut variadic) = (None, false);
        if body.first().is_some_and(|token| token.is("(") && !token.after_space) {
            let close = body.iter().position(|token| token.is(")"))?;
            let mut names = Vec::new();
            for parameter in body[1..close].split(|token| token.is(",")) {
                variadic = parameter.last().is_some_and(|token| token.is("..."));
                match parameter.first() {
                    Some(token) if token.is("...") => names.push("__VA_ARGS__".into()),
                    Some(token) => names.push(token.text.clone()),
                    None => {}
                }
            }
            (parameters, body) = (Some(names), &body[close + 1..]);
        }
        let definition = Macro { parameters, variadic, body: body.to_vec(), expanding: Cell::new(false) };
        self.table.insert(name.text.clone(), Rc::new(definition));
        Some(())
    }

    pub fn count(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.tokens_handled += tokens + 1;
        if self.tokens_handled > limits::TOKENS {
            let message = format!("macros and includes expand past the limit of {} tokens", limits::TOKENS);
            return Err(Diagnostic::new(span, message));
        }
        Ok(())
    }

    pub fn expand(&mut self, mut tokens: Vec<Token>, output: &mut Vec<Token>) -> Result<(), Diagnostic> {
        tokens.reverse();
        let mut input = Input { reversed: tokens, open: Vec::new() };
        while let Some(mut token) = input.next() {
            if token.kind != Kind::Word || token.frozen {
                output.push(token);
                continue;
            }
            let called = input.reversed.last().is_some_and(|next| next.is("("));
            match self.table.get(&token.text).cloned() {
                Some(definition) if definition.expanding.get() => {
                    token.frozen = true;
                    output.push(token);
                }
                Some(definition) if called || definition.parameters.is_none() => {
                    let replacement = self.call(&definition, &token, &mut input)?;
                    definition.expanding.set(true);
                    input.open.push((input.reversed.len(), definition));
                    input.reversed.extend(replacement.into_iter().rev());
                }
                _ if token.is("_Pragma") && called => {
                    let argument = spell(&input.arguments(1).unwrap_or_default().concat());
                    let mut pragma = tokenize(argument.trim_matches('"'), 0);
                    pragma.iter_mut().for_each(|part| part.span = token.span);
                    input.reversed.extend(unroll_tokens(&pragma).into_iter().rev());
                }
                _ if token.is("__LINE__") => {
                    output.push(Token::new(Kind::Number, &token.span.line.to_string(), token.span));
                }
                _ => output.push(token),
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        definition: &Macro,
        name: &Token,
        input: &mut Input,
    ) -> Result<Vec<Token>, Diagnostic> {
        let mut arguments = Vec::new();
        if let Some(parameters) = &definition.parameters {
            let wanted = parameters.len();
            let most = if definition.variadic { wanted } else { usize::MAX };
            arguments = input.arguments(most).ok_or_else(|| {
                Diagnostic::new(name.span, format!("the `(` after the macro `{}` is never closed", name.text))
            })?;
            if wanted == 0 && arguments[0].is_empty() {
                arguments.pop();
            } else if definition.variadic && arguments.len() + 1 == wanted {
                arguments.push(Vec::new());
            }
            self.count(arguments.iter().map(Vec::len).sum(), name.span)?;
            if arguments.len() != wanted {
                let given = arguments.len();
                let message = format!("the macro `{}` takes {wanted} arguments, not {given}", name.text);
                return Ok(vec![Token::new(Kind::Invalid, &message, name.span)]);
            }
        }
        let mut replacement = self.substitute(definition, &arguments, name.span)?;
        if let Some(first) = replacement.first_mut() {
            (first.after_space, first.starts_line) = (name.after_space, name.starts_line);
        }
        Ok(replacement)
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        span: Span,
    ) -> Result<Vec<Token>, Diagnostic> {
        let position =
            |token: &Token| definition.parameters.as_ref()?.iter().position(|name| *name == token.text);
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        let (mut pasting, mut left_is_empty) = (false, true);
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.is("##") {
                pasting = true;
                continue;
            }
            let start = output.len();
            if let Some(index) = body.peek().filter(|_| token.is("#")).and_then(|next| position(next)) {
                body.next();
                let text = spell(&arguments[index]).replace('\\', "\\\\").replace('"', "\\\"");
                self.count(text.len(), span)?;
                output.push(Token::new(Kind::String, &format!("\"{text}\""), span));
            } else if let Some(index) = position(token) {
                let unexpanded = pasting || body.peek().is_some_and(|next| next.is("##"));
                output.extend_from_slice(match &mut expanded[index] {
                    _ if unexpanded => &arguments[index],
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand_argument(&arguments[index], span)?),
                });
                // In `, ## __VA_ARGS__` the comma goes if nothing follows it.
                if pasting && output[..start].last().is_some_and(|comma| comma.is(",")) {
                    output.truncate(output.len() - usize::from(arguments[index].is_empty()));
                    pasting = false;
                    continue;
                }
            } else {
                output.push(Token { span, ..token.clone() });
            }
            let added = output.len() - start;
            self.count(added, span)?;
            if added > 0 {
                output[start].after_space = token.after_space;
            }
            if pasting && !left_is_empty && added > 0 && start > 0 {
                let joined = format!("{}{}", output[start - 1].text, output[start].text);
                self.count(joined.len(), span)?;
                let pasted = tokenize(&joined, 0).into_iter();
                output.splice(
                    start - 1..=start,
                    pasted.map(|token| Token { span, starts_line: false, ..token }),
                );
            }
            left_is_empty = added == 0 && (left_is_empty || !pasting);
            pasting = false;
        }
        Ok(output)
    }

    fn expand_argument(&mut self, argument: &[Token], span: Span) -> Result<Vec<Token>, Diagnostic> {
        if self.depth == limits::MACRO_DEPTH {
            let message = format!("macro calls nest past the limit of {} levels", limits::MACRO_DEPTH);
            return Err(Diagnostic::new(span, message));
        }
        let mut output = Vec::new();
        self.depth += 1;
        self.expand(argument.to_vec(), &mut output)?;
        self.depth -= 1;
        Ok(output)
    }
}
