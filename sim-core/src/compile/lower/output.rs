//! `printf`, `assert` and traps.

use super::emit::Label;
use super::types::Number;
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::ir::Type::B64;
use crate::compile::parse::ast::{Expr, Name};

impl Lowering<'_> {
    pub fn assertion(&mut self, condition: &Expr, text: &str) -> Lowered<Operand> {
        let [mut holds, mut fails]: [Label; 2] = Default::default();
        self.test(condition, &mut holds, &mut fails)?;
        self.arrive(fails);
        self.trap(&format!("assertion `{text}` failed"));
        self.arrive(holds);
        Ok(self.void())
    }

    pub fn trap(&mut self, message: &str) {
        if self.allows_effect() {
            self.builder.trap(message);
        }
        self.reachable = false;
    }

    pub fn text(&self, operand: Operand) -> Option<Name> {
        if let Form::String(index) = operand.form { Some(self.strings[index as usize].clone()) } else { None }
    }

    pub fn printf(&mut self, arguments: &[Operand]) -> Lowered<Operand> {
        let format = arguments.first().and_then(|&format| self.text(format));
        let format =
            format.ok_or_else(|| self.unsupported("a `printf` format that is not a string literal"))?;
        let mut values = Vec::new();
        for &argument in &arguments[1..] {
            if let Some(text) = self.text(argument) {
                let index = self.builder.string(&text);
                values.push(self.builder.constant(B64, index.into()));
                continue;
            }
            let (ty, value) = self.scalar(argument)?;
            let number = ty.scalar().unwrap_or(Number::Unsigned);
            let value = self.convert_number(
                value,
                number,
                if number.is_integer() { Number::Long } else { Number::Double },
            );
            values.push(if self.is_emitting() { self.at_run_time(value) } else { value });
        }
        if self.allows_effect() {
            self.builder.printf(&format, &values);
        }
        Ok(self.integer(Number::Int.into(), values.len() as i64))
    }
}
