//! Finding the kernel, and its parameters.

use super::initialize::Start;
use super::overload::{Callee, Choice};
use super::resolve::callees;
use super::scope::{Entity, ScopeId};
use super::types::{Shape, Type};
use super::{Lowered, Lowering, report};
use crate::compile::ir::LaunchBounds;
use crate::compile::limits;
use crate::compile::parse::ast::*;
use crate::isa::{Parameter, ParameterKind};
use crate::source::{Diagnostic, Span};

impl Lowering<'_> {
    /// Gives the register cap that `__maxnreg__` sets, if any.
    pub fn kernel(&mut self, spelling: &str) -> Lowered<Option<u32>> {
        let choice = self.find_kernel(spelling)?;
        let function = &choice.callee.function;
        self.point_at(function.path.span);
        let name = function.name();
        let body = function.body.as_ref().ok_or_else(|| {
            let missing = || self.error(&format!("the kernel `{name}` is declared, but its body is missing"));
            self.broken.get(name).cloned().map_or_else(missing, Box::new)
        })?;
        self.scope = self.new_scope(choice.instance);
        if self.result_type(function)?.is_some_and(|ty| ty.shape != Shape::Void) {
            return self.fail("a kernel must return `void`: write results through a pointer");
        }
        let Specifiers { launch_bounds, max_registers, .. } = &function.specifiers;
        let mut count = |written: Option<&Expr>| -> Lowered<Option<u32>> {
            let value = written.map(|written| self.constant_integer(written)).transpose()?;
            Ok(value.and_then(|value| u32::try_from(value).ok()).filter(|&value| value > 0))
        };
        let (threads, min_blocks) = (count(launch_bounds.first())?, count(launch_bounds.get(1))?);
        let max_registers = count(max_registers.as_deref())?;
        self.builder.function.launch_bounds =
            threads.map(|max_threads| LaunchBounds { max_threads, min_blocks });
        self.kernel_parameters(&choice)?;
        self.enter_function(function, choice.instance, Some(Type::VOID))?;
        let unit = self.unit;
        self.statements(unit.body(body))?;
        if self.reachable {
            self.point_at(body.end);
            self.builder.exit();
        }
        Ok(max_registers)
    }

    fn find_kernel(&mut self, spelling: &str) -> Lowered<Choice> {
        let Ok(Expr { kind: ExprKind::Name(path), .. }) = self.unit.expression(spelling) else {
            return Err(self.no_such_kernel(spelling));
        };
        let is_kernel = |callee: &Callee| callee.function.specifiers.is_kernel;
        let mut candidates =
            callees(self.find(&path).and_then(|found| self.follow_synonyms(found)).unwrap_or_default());
        if !candidates.iter().any(is_kernel) {
            candidates = self
                .kernels()
                .into_iter()
                .filter(|callee| *callee.function.name() == path.last.name)
                .collect();
        }
        candidates.retain(is_kernel);
        let is_defined = |callee: &Callee| callee.function.body.is_some() && !callee.is_specialisation();
        let home = candidates.first().ok_or_else(|| self.no_such_kernel(&path.last.name))?.home;
        self.point_at(candidates[0].function.path.span);
        let span = self.builder.span;
        let place = |mut error: Box<Diagnostic>| {
            error.span = if error.span.line == 0 { span } else { error.span };
            error
        };
        let given = self
            .nested(home, |lowering| lowering.template_arguments(path.last.arguments.as_deref()))
            .map_err(place)?;
        let mut outcome = Err(self.no_such_kernel(spelling));
        for callee in candidates.iter().filter(|callee| !callee.is_specialisation()) {
            outcome = self.instantiate(callee, given.iter().copied().map(Some).collect(), &[]);
            if let Ok(choice) = &outcome {
                match self.definition(choice, &candidates) {
                    Some(definition) => return Ok(definition),
                    None if is_defined(callee) => break,
                    None => {}
                }
            }
        }
        outcome.map_err(place)
    }

    /// In the order of the source.
    fn kernels(&self) -> Vec<Callee> {
        let mut kernels = Vec::new();
        for home in self.all_scopes().filter(|&scope| scope != ScopeId::LIBRARY) {
            for entity in self.scope(home).names.values().flatten() {
                if let Entity::Function(function) = entity
                    && function.specifiers.is_kernel
                {
                    kernels.push(Callee { function: function.clone(), home });
                }
            }
        }
        kernels.sort_by_cached_key(|callee| (callee.function.path.span, callee.function.name().clone()));
        kernels
    }

    fn no_such_kernel(&self, name: &str) -> Box<Diagnostic> {
        if let Some(reason) = self.broken.get(name) {
            return reason.clone().into();
        }
        if let Some(callee) = callees(self.lookup_inside(ScopeId::GLOBAL, name)).first() {
            return Diagnostic::new(
                callee.function.path.span,
                format!("`{name}` is not a kernel: mark it `__global__`"),
            )
            .into();
        }
        let kernels = self.kernels();
        let mut names: Vec<&str> = kernels.iter().map(|callee| &**callee.function.name()).collect();
        names.dedup();
        let advice = match report::nearest(name, &mut names.iter().copied()) {
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None if names.is_empty() => "The source has no `__global__` function".into(),
            None => format!("The source has `{}`", names.join("`, `")),
        };
        Diagnostic::new(Span::default(), format!("there is no kernel called `{name}`. {advice}")).into()
    }

    fn kernel_parameters(&mut self, choice: &Choice) -> Lowered<()> {
        let mut total = 0u32;
        for (written, &ty) in choice.callee.function.parameters.iter().zip(&choice.parameters) {
            self.point_at(written.span);
            let (bytes, align) = self.size(ty)?;
            total = total.next_multiple_of(align) + bytes;
            if total > limits::PARAMETER_BYTES {
                return Err(self.stop(
                    "the kernel's parameters are",
                    limits::PARAMETER_BYTES as usize,
                    "bytes",
                ));
            }
            let described = self.describe(written.name.to_string(), ty, 0)?;
            let address = self.builder.parameter(described, align, written.ty.is_restrict);
            let passed = self.follow_reference(self.lvalue(ty, address, align))?;
            let local = match ty.record() {
                Some(_) if ty.is_const => passed,
                Some(_) => {
                    let copy = self.allocate(&written.name, ty, align)?;
                    self.copy(copy, passed).map(|()| copy)?
                }
                None => self.define(&written.name, ty, align, Start::Value(passed))?,
            };
            self.keep_name(written, local);
            self.bind(self.scope, &written.name, Entity::Value(local));
        }
        Ok(())
    }

    fn describe(&mut self, name: String, ty: Type, offset: u32) -> Lowered<Parameter> {
        let kind = match ty.shape {
            Shape::Pointer(to) | Shape::Reference(to, _) => {
                let to = self.types[to];
                let stride = self.size(to).map_or(1, |(bytes, _)| bytes);
                ParameterKind::Pointer { element: self.first_element(to), stride, read_only: to.is_const }
            }
            Shape::Record(_) | Shape::Array(..) => {
                let mut fields = Vec::new();
                self.describe_fields(&name, ty, offset, &mut fields)?;
                ParameterKind::Fields(fields)
            }
            _ => ParameterKind::Scalar(self.first_element(ty)),
        };
        Ok(Parameter {
            name,
            type_name: self.types.name(ty.unqualified()),
            offset,
            bytes: self.size(ty)?.0,
            kind,
        })
    }

    fn describe_fields(
        &mut self,
        name: &str,
        ty: Type,
        offset: u32,
        fields: &mut Vec<Parameter>,
    ) -> Lowered<()> {
        self.step()?;
        match ty.shape {
            Shape::Array(element, length) => {
                let stride = self.size(self.types[element])?.0;
                for index in 0..length {
                    self.describe_fields(
                        &format!("{name}[{index}]"),
                        self.types[element],
                        offset + index * stride,
                        fields,
                    )?;
                }
            }
            Shape::Record(id) => {
                let layout = self.layout(id)?;
                for field in layout.fields.iter().take(if layout.is_union { 1 } else { usize::MAX }) {
                    let name =
                        if field.name.is_empty() { name.into() } else { format!("{name}.{}", field.name) };
                    self.describe_fields(&name, field.ty, offset + field.offset, fields)?;
                }
            }
            _ => fields.push(self.describe(name.into(), ty, offset)?),
        }
        Ok(())
    }
}
