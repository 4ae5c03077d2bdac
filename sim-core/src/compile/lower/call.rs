//! Calls, each of which is inlined.

use super::emit::Label;
use super::initialize::Start;
use super::overload::{Call, Callee, Choice, add_new};
use super::resolve::{Meaning, callees};
use super::scope::{Entity, ScopeId};
use super::template::{Argument, mentions_auto};
use super::types::{Shape, Type};
use super::{Form, Frame, Lowered, Lowering, Mode, Operand, report};
use crate::compile::ir::Value;
use crate::compile::library;
use crate::compile::parse::ast::*;
use std::rc::Rc;

/// What a call expression turns out to be, once its arguments are lowered.
struct Prepared {
    name: Name,
    candidates: Vec<Callee>,
    explicit: Vec<Argument>,
    object: Option<Operand>,
    arguments: Vec<Operand>,
}

enum Target {
    Function(Box<Prepared>),
    Done(Operand),
}

impl Lowering<'_> {
    pub fn call_expression(&mut self, callee: &Expr, arguments: &[Expr]) -> Lowered<Operand> {
        match self.call_target(callee, arguments)? {
            Target::Done(result) => Ok(result),
            Target::Function(prepared) => {
                let Prepared { name, candidates, explicit, object, arguments } = &*prepared;
                self.call(name, candidates, &Call { explicit, object: *object, ..Call::new(arguments) })
            }
        }
    }

    #[inline(never)]
    fn call_target(&mut self, callee: &Expr, written: &[Expr]) -> Lowered<Target> {
        let (object, mut candidates, segment) = match &callee.kind {
            ExprKind::Name(path) => {
                let found = self.find(path)?;
                if found.is_empty()
                    && let Some(result) = self.intrinsic(path, written)?
                {
                    return Ok(Target::Done(result));
                }
                let functions = match found.is_empty() {
                    true => Vec::new(),
                    false => match self.meaning(found, &path.last)? {
                        Meaning::Functions(functions) => functions,
                        Meaning::Type(ty) => return self.construct(ty, written).map(Target::Done),
                        Meaning::Value(value) => return self.call_operator(value, written),
                        Meaning::Namespace(_) => {
                            return self.fail(&format!("`{}` is a namespace", path.last.name));
                        }
                    },
                };
                let is_method = functions.iter().any(|callee| self.is_method(callee));
                (if is_method { self.this()? } else { None }, functions, path)
            }
            ExprKind::Member(object, path) => {
                let object = self.expression(object)?;
                match self.member_meaning(object, path)? {
                    Meaning::Functions(functions) => (Some(object), functions, path),
                    Meaning::Value(value) => return self.call_operator(value, written),
                    _ => return self.fail(&format!("`{}` is not a method", path.last.name)),
                }
            }
            _ => return self.expression(callee).and_then(|value| self.call_operator(value, written)),
        };
        let (name, arguments) = (segment.last.name.clone(), self.expressions(written)?);
        if object.is_none() && segment.qualifiers.is_empty() {
            add_new(&mut candidates, self.associated_functions(&name, &arguments));
        }
        if candidates.is_empty() {
            self.point_at(callee.span);
            return Err(self.undeclared(&name, None));
        }
        let explicit = self.template_arguments(segment.last.arguments.as_deref())?;
        Ok(Target::Function(Box::new(Prepared { name, candidates, explicit, object, arguments })))
    }

    fn call_operator(&mut self, object: Operand, written: &[Expr]) -> Lowered<Target> {
        let candidates = self.methods(object, "operator()")?;
        if candidates.is_empty() {
            return Err(self.type_error("a {} cannot be called", &[object.ty]));
        }
        let (name, arguments) = ("operator()".into(), self.expressions(written)?);
        Ok(Target::Function(Box::new(Prepared {
            name,
            candidates,
            explicit: Vec::new(),
            object: Some(object),
            arguments,
        })))
    }

    pub fn methods(&mut self, object: Operand, name: &str) -> Lowered<Vec<Callee>> {
        let Some(id) = object.ty.record() else { return Ok(Vec::new()) };
        let members = self.members(id)?;
        let mut methods = callees(self.follow_synonyms(self.lookup_inside(members, name))?);
        methods.retain(|callee| !callee.function.specifiers.is_friend);
        Ok(methods)
    }

    /// `T(a, b)`.
    fn construct(&mut self, ty: Type, written: &[Expr]) -> Lowered<Operand> {
        let arguments = self.expressions(written)?;
        let list = self.keep_list(&arguments);
        match arguments[..] {
            [only] => self.cast(only, ty),
            _ if ty.is_aggregate() => self.make(ty, Start::Arguments(list)),
            _ => self.cast(self.operand(Type::VOID, Form::List(list)), ty),
        }
    }

    pub fn bind_this(&mut self, scope: ScopeId, object: Operand) -> Lowered<()> {
        let place = self.place(object)?;
        self.bind(scope, &"this".into(), Entity::Value(self.lvalue(object.ty, place.address, place.align)));
        Ok(())
    }

    /// `*this`, inside a method.
    pub fn this(&mut self) -> Lowered<Option<Operand>> {
        Ok(match self.lookup(self.scope, "this").pop() {
            Some((Entity::Value(object), _)) => Some(object),
            _ => None,
        })
    }

    pub fn invoke(&mut self, chosen: Choice, candidates: &[Callee], call: &Call) -> Lowered<Operand> {
        let (choice, arguments) = self.complete_call(chosen, candidates, call)?;
        let function = &choice.callee.function;
        let result = self.nested(choice.instance, |lowering| lowering.result_type(function))?;
        let runs = self.reachable && self.mode != Mode::Inspect;
        if let (Some(ty), false) = (result, runs) {
            return self.returned(ty, None, None);
        }
        let mut inline = |lowering: &mut Self| lowering.inline(&choice, result, call.object, &arguments);
        if !runs {
            return self.in_mode(Mode::Inspect, &mut inline);
        }
        let is_known =
            |argument: &Operand| matches!(argument.form, Form::Value(value) if self.bits(value).is_some());
        let may_fold =
            function.specifiers.is_constexpr && call.object.is_none() && arguments.iter().all(is_known);
        if self.mode == Mode::Emit
            && may_fold
            && result.is_none_or(|ty| ty.number().is_some())
            && let Ok(constant @ Operand { form: Form::Value(_), .. }) =
                self.in_mode(Mode::Evaluate, &mut inline)
        {
            return Ok(constant);
        }
        inline(self)
    }

    /// Adds the default arguments, and finds the function's definition.
    #[inline(never)]
    fn complete_call(
        &mut self,
        chosen: Choice,
        candidates: &[Callee],
        call: &Call,
    ) -> Lowered<(Box<Choice>, Vec<Operand>)> {
        let declared = chosen.callee.function.clone();
        let mut arguments = call.arguments.to_vec();
        for parameter in &declared.parameters[arguments.len()..] {
            let start =
                self.nested(chosen.instance, |lowering| lowering.start(parameter.initializer.as_ref()))?;
            arguments.extend(self.sole_value(start));
        }
        let declared_for_device =
            candidates.iter().any(|other| other.function.body.is_none() && other.runs_on_device());
        let (on_device, name) = (chosen.callee.runs_on_device(), declared.name());
        let choice = self.definition(&chosen, candidates).unwrap_or(chosen);
        let is_defaulted = &**name == CONSTRUCTOR && declared.body.as_ref().is_some_and(Body::is_defaulted);
        if declared.specifiers.is_kernel {
            self.fail(&format!(
                "`{name}` is a kernel, and a kernel cannot call one: make it a `__device__` function"
            ))
        } else if self.mode == Mode::Inspect {
            Ok((choice.into(), arguments))
        } else if !(on_device || choice.callee.runs_on_device() || declared_for_device || is_defaulted) {
            self.fail(&format!("`{name}` is a host function, which the GPU cannot run: mark it `__device__`"))
        } else if choice.callee.function.body.is_none() {
            Err(self.broken.get(name).cloned().map_or_else(
                || self.error(&format!("`{name}` is declared, but its body is missing")),
                Box::new,
            ))
        } else {
            Ok((choice.into(), arguments))
        }
    }

    fn inline(
        &mut self,
        choice: &Choice,
        result: Option<Type>,
        object: Option<Operand>,
        arguments: &[Operand],
    ) -> Lowered<Operand> {
        let function = &choice.callee.function;
        let (scope, object) = self.pass_arguments(choice, object, arguments)?;
        let errors = self.diagnostics.len();
        self.enter_function(function, choice.instance, result)?;
        let lowered = self.nested(scope, |lowering| {
            if let Some(object) = object.filter(|_| &**function.name() == CONSTRUCTOR) {
                lowering.initialize_fields(object, &function.field_initializers)?;
            }
            let unit = lowering.unit;
            lowering.statements(function.body.as_ref().map_or(&[], |body| unit.body(body)))
        });
        self.leave_function(lowered, errors)
    }

    #[inline(never)]
    fn pass_arguments(
        &mut self,
        choice: &Choice,
        object: Option<Operand>,
        arguments: &[Operand],
    ) -> Lowered<(ScopeId, Option<Operand>)> {
        let Callee { function, home } = &choice.callee;
        let scope = self.new_scope(choice.instance);
        let object = match (object, self.scope(*home).owner) {
            (Some(object), Some(owner)) if self.is_method(&choice.callee) => {
                let mut object = self.as_base(object, owner)?;
                object.ty.is_const = function.is_const;
                self.bind_this(scope, object)?;
                Some(object)
            }
            _ => None,
        };
        for ((parameter, &ty), &argument) in function.parameters.iter().zip(&choice.parameters).zip(arguments)
        {
            let local = self.define(&parameter.name, ty, 1, Start::Value(argument))?;
            self.bind(scope, &parameter.name, Entity::Value(local));
        }
        Ok((scope, object))
    }

    #[inline(never)]
    pub fn enter_function(
        &mut self,
        function: &Rc<Function>,
        instance: ScopeId,
        result: Option<Type>,
    ) -> Lowered<()> {
        let is_open = |frame: &Frame| Rc::ptr_eq(&frame.function, function) && frame.instance == instance;
        if self.mode == Mode::Emit && self.frames.iter().any(is_open) {
            return Err(self.unsupported(&format!("`{}` calls itself, and recursion", function.name())));
        }
        let (returns, breaks, continues) = (Label::default(), Vec::new(), Vec::new());
        self.frames.push(Frame {
            function: function.clone(),
            instance,
            result,
            storage: None,
            returns,
            breaks,
            continues,
        });
        Ok(())
    }

    #[inline(never)]
    fn leave_function(&mut self, lowered: Lowered<()>, earlier_errors: usize) -> Lowered<Operand> {
        let Some(frame) = self.frames.pop() else { return Err(report::already_reported()) };
        let value = self.arrive(frame.returns);
        if let Err(mut error) = lowered {
            let entered_library =
                self.frames.last().is_some_and(|caller| caller.function.path.span.file < library::FIRST_FILE);
            if frame.function.path.span.file >= library::FIRST_FILE
                && entered_library
                && !error.message.is_empty()
            {
                error.message += &format!(" (in the built-in `{}`)", frame.function.name());
            }
            return Err(error);
        }
        if frame.result.is_none() && self.diagnostics.len() > earlier_errors {
            return Err(report::already_reported());
        }
        let ty = frame.result.unwrap_or(Type::VOID);
        let value = value.or_else(|| Some(self.builder.constant(ty.scalar()?.width(), 0)));
        self.returned(ty, value, frame.storage)
    }

    /// A call's result. What is not given is made up, for code that does not run.
    fn returned(&mut self, ty: Type, value: Option<Value>, storage: Option<Operand>) -> Lowered<Operand> {
        let Some(number) = ty.scalar() else {
            return match storage {
                _ if ty.shape == Shape::Void => Ok(self.void()),
                Some(storage) => Ok(storage),
                None => self.temporary(ty),
            };
        };
        let value = value.unwrap_or_else(|| self.placeholder(number.width()));
        if ty.is_reference() {
            self.pointed_at(self.types.referent(ty), value)
        } else {
            Ok(self.rvalue(ty, value))
        }
    }

    pub fn return_statement(&mut self, written: Option<&Expr>) -> Lowered<()> {
        let operand = match written {
            Some(expression)
                if self.frames.last().is_some_and(|frame| frame.result.is_some_and(Type::is_reference)) =>
            {
                self.place_expression(expression)?
            }
            Some(expression) => self.expression(expression)?,
            None => self.void(),
        };
        self.return_value(operand)
    }

    #[inline(never)]
    fn return_value(&mut self, operand: Operand) -> Lowered<()> {
        let Some(Frame { function, result, storage, .. }) = self.frames.last() else { return Ok(()) };
        let (function, mut storage) = (function.clone(), *storage);
        let ty = match *result {
            Some(ty) => ty,
            None if mentions_auto(&function.result) => self.deduce_auto(&function.result, operand)?,
            None => self.resolve_type(&function.result)?,
        };
        let mut value = None;
        if (ty.shape == Shape::Void) != matches!(operand.form, Form::Void) {
            return Err(self.type_error(
                &format!("`{}` is declared to return {{}}, which this `return` does not", function.name()),
                &[ty],
            ));
        } else if ty.is_reference() {
            let referent = self.bind_reference(operand, ty)?;
            value = Some(self.place(referent)?.address);
        } else if ty.is_aggregate() {
            let target = storage.map_or_else(|| self.temporary(ty), Ok)?;
            self.initialize(target, Start::Value(operand))?;
            storage = Some(target);
        } else if ty.shape != Shape::Void {
            value = Some(self.convert(operand, ty, false)?);
        }
        if function.specifiers.is_kernel && self.is_emitting() {
            self.builder.exit();
            self.reachable = false;
        }
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        (frame.result, frame.storage) = (Some(ty), storage);
        self.leave(&mut frame.returns, value);
        self.frames.push(frame);
        Ok(())
    }
}
