//! Calls of the file's own functions, methods, lambdas and constructors.

use super::outline::Global;
use super::statement::Flow;
use super::types::{Layout, Type, type_of};
use super::{Contents, Frame, Host, Meaning, Number, Place, Side, UNKNOWN, Value};
use crate::compile::parse::ast::*;
use crate::launch::discover::guess::{self, Role};
use std::rc::Rc;

impl Host<'_> {
    pub(super) fn call(&mut self, callee: &Expr, expressions: &[Expr]) -> Option<Value> {
        if let ExprKind::Member(owner, method) = &callee.kind {
            let (owner, arguments) = (self.evaluate(owner), self.arguments(expressions));
            return match self.value_of(owner.clone()) {
                Value::Struct(this) => self.call_method(&this, &method.last.name, arguments),
                _ => self.library_method(&owner, &method.last.name, arguments),
            };
        }
        let (meaning, arguments) = (self.evaluate(callee), self.arguments(expressions));
        let path = if let ExprKind::Name(path) = &callee.kind { Some(&**path) } else { None };
        if let Meaning::Type(ty) = &meaning {
            return Some(self.construct(ty, arguments));
        }
        if let (Some(path), Some(this), Some(class)) =
            (path, self.frame.this.clone(), self.frame.class.clone())
            && !self.methods(&class, &path.last.name).is_empty()
        {
            return self.call_method(&this, &path.last.name, arguments);
        }
        let value = self.value_of(meaning);
        let is_own = matches!(&value, Value::Function(function) if self.outline.own.contains(&function.0));
        if let Some(path) = path.filter(|_| !is_own && matches!(value, Value::Function(_) | Value::Unknown))
            && let Some(result) = self.library_call(path, expressions, &arguments)
        {
            return Some(result);
        }
        match value {
            Value::Function(function) => {
                let chosen = self.overload(self.overloads(&function.0), &arguments)?;
                Some(self.invoke(&chosen, &function.1, arguments, Frame::default()))
            }
            Value::Lambda(lambda, captured) => {
                Some(self.invoke(&lambda.function, &[], arguments, Frame { captured, ..self.frame.clone() }))
            }
            Value::Struct(this) => self.call_method(&this, "operator()", arguments),
            Value::Distribution(bounds) => self.draw(*bounds),
            _ => self.unknown_call(arguments),
        }
    }

    pub(super) fn unknown_call(&mut self, arguments: Vec<Meaning>) -> Option<Value> {
        for argument in arguments {
            if let Some(target) = self.value_of(argument).target() {
                self.expose(target, "it is passed to a function that was not followed");
            }
        }
        None
    }

    pub(super) fn overloads(&self, name: &str) -> Vec<Rc<Function>> {
        match self.outline.globals.get(name) {
            Some(Global::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        }
    }

    fn methods(&self, class: &Layout, name: &str) -> Vec<Rc<Function>> {
        let mut methods = self.overloads(name);
        methods.retain(|method| {
            method.path.qualifiers.last().is_some_and(|owner| owner.name == class.record.name.name)
        });
        methods.extend(class.members().iter().filter_map(|member| match member {
            Declaration::Function(method) if **method.name() == *name && method.body.is_some() => {
                Some(method.clone())
            }
            _ => None,
        }));
        methods
    }

    fn call_method(&mut self, this: &Place, name: &str, arguments: Vec<Meaning>) -> Option<Value> {
        let Type::Struct(class) = &this.ty else { return None };
        let Some(method) = self.overload(self.methods(class, name), &arguments) else {
            return self.unknown_call(arguments);
        };
        let frame = Frame { class: Some(class.clone()), this: Some(this.clone()), ..Frame::default() };
        Some(self.invoke(&method, &[], arguments, frame))
    }

    /// The function whose parameters best match the types of the arguments.
    pub(super) fn overload(
        &mut self,
        mut functions: Vec<Rc<Function>>,
        arguments: &[Meaning],
    ) -> Option<Rc<Function>> {
        self.work += functions.len() as u64;
        functions.retain(|function| {
            function.parameters.len() >= arguments.len() && function.path.last.arguments.is_none()
        });
        if functions.len() < 2 {
            return functions.pop();
        }
        let misfit = |function: &Rc<Function>| -> u32 {
            let misfits = function.parameters.iter().enumerate().map(|(index, parameter)| {
                let Some(argument) = arguments.get(index) else {
                    return 4 * u32::from(parameter.initializer.is_none());
                };
                let (wanted, given) = (self.resolve(&parameter.ty), type_of(argument));
                let differs = |ty: &Type| std::mem::discriminant(ty) != std::mem::discriminant(&given);
                u32::from(wanted.spelling() != given.spelling()) + 2 * u32::from(differs(&wanted))
            });
            misfits.sum()
        };
        functions.into_iter().min_by_key(misfit)
    }

    fn invoke(
        &mut self,
        function: &Function,
        template: &[Meaning],
        arguments: Vec<Meaning>,
        frame: Frame,
    ) -> Value {
        // Recursion gets a loop's share of work.
        let is_recursive = self.running.contains(&function.path.span);
        let owns_budget = is_recursive && self.budget.is_none();
        if owns_budget {
            self.open_budget();
        } else if is_recursive && self.is_over_budget() {
            return Value::Unknown;
        }
        self.entered.insert(function.name().clone());
        self.running.push(function.path.span);
        let result = self.in_frame(frame, |host| {
            if let Some(class) = host.frame.class.clone() {
                host.bind_template(class.record.template.as_deref().unwrap_or_default(), &class.arguments);
            }
            if function.path.qualifiers.last().is_none_or(|owner| owner.arguments.is_none()) {
                host.deduce(function, template, &arguments);
            }
            host.bind_parameters(function, arguments);
            host.run_body(function)
        });
        self.running.pop();
        if owns_budget {
            self.budget = None;
        }
        result
    }

    fn run_body(&mut self, function: &Function) -> Value {
        for (field, initializer) in &function.field_initializers {
            if let (Some(this), Some(class)) = (self.frame.this.clone(), self.frame.class.clone())
                && let Some((offset, ty)) = class.field(&field.last.name)
            {
                self.initialise(&this.at(offset as i64, ty.clone()), Some(initializer.items()));
            }
        }
        let Some(Flow::Return(value)) = function.body.as_ref().map(|body| self.block(self.unit.body(body)))
        else {
            return Value::Unknown;
        };
        let result = self.resolve(&function.result);
        self.convert(value, &result)
    }

    /// Binds the template's parameters, working out those not given from the arguments' types.
    pub(super) fn deduce(
        &mut self,
        function: &Function,
        given: &[Meaning],
        arguments: &[Meaning],
    ) -> Vec<Meaning> {
        let mut all = given.to_vec();
        for parameter in function.template().iter().skip(given.len()) {
            let mut pairs = function.parameters.iter().zip(arguments);
            let found = pairs
                .find_map(|(variable, argument)| matching(&variable.ty, type_of(argument), &parameter.name));
            all.push(found.map_or(UNKNOWN, Meaning::Type));
        }
        self.bind_template(function.template(), &all)
    }

    pub(super) fn bind_parameters(&mut self, function: &Function, arguments: Vec<Meaning>) {
        let mut arguments = arguments.into_iter();
        for parameter in &function.parameters {
            let default = parameter.initializer.as_ref().and_then(|default| default.items().first());
            let argument = arguments.next().or_else(|| default.map(|default| self.evaluate(default)));
            self.bind_parameter(parameter, argument.unwrap_or(UNKNOWN));
        }
    }

    pub(super) fn bind_parameter(&mut self, parameter: &Variable, argument: Meaning) {
        let ty = match self.resolve(&parameter.ty) {
            Type::Array(element, _) => Type::Pointer(element),
            ty => ty,
        };
        let is_reference = matches!(parameter.ty.kind, TypeKind::Reference { .. });
        if let Meaning::Place(place) = &argument
            && is_reference
            && (matches!(ty, Type::Unknown) || ty.is_aggregate() == place.ty.is_aggregate())
        {
            return self.bind(&parameter.name, argument);
        }
        let (span, set_at) = (self.span, self.origin(&argument));
        let value = self.value_of(argument);
        self.span = set_at.unwrap_or(span);
        self.bind_value(&parameter.name, ty, value);
        self.span = span;
    }

    /// Runs a function whose caller is not in the file.
    pub(super) fn enter_from_outside(&mut self, function: &Rc<Function>) {
        self.entered.insert(function.name().clone());
        self.move_to(function.path.span);
        self.in_frame(Frame::default(), |host| {
            for parameter in function.template() {
                let meaning = match (&parameter.default, &parameter.value_type) {
                    (Some(default), _) => host.template_argument(default),
                    (None, None) => Meaning::Type(Type::Primitive(Primitive::Float)),
                    (None, Some(_)) => UNKNOWN,
                };
                host.bind(&parameter.name, meaning);
            }
            for parameter in &function.parameters {
                let argument = host.outside_argument(function, parameter);
                host.bind_parameter(parameter, argument);
            }
            host.run_body(function);
        });
    }

    fn outside_argument(&mut self, function: &Function, parameter: &Variable) -> Meaning {
        if let Some([default]) = parameter.initializer.as_ref().map(Initializer::items) {
            return self.evaluate(default);
        }
        Meaning::Value(match self.resolve(&parameter.ty) {
            Type::Primitive(_) if &**function.name() == "main" => Value::integer(1).assumed(),
            _ if guess::role(&parameter.name) == Role::Selector => Value::Unknown,
            ty @ (Type::Primitive(_) | Type::Half(_)) => self.assume(&parameter.name, &ty),
            Type::Pointer(target) | Type::Array(target, _) => {
                let place = self.allocate(None, Side::Both, Type::clone(&target));
                self.change(&place, |contents| {
                    *contents = Contents::unknown("it comes from a caller that is not here")
                });
                Value::Pointer(place)
            }
            _ => Value::Unknown,
        })
    }

    pub(super) fn has_constructor(&self, class: &Layout) -> bool {
        !self.methods(class, CONSTRUCTOR).is_empty()
    }

    pub(super) fn run_constructor(&mut self, place: &Place, class: &Rc<Layout>, arguments: Vec<Meaning>) {
        if let [only] = &arguments[..]
            && let Value::Struct(source) = self.value_of(only.clone())
            && source.ty.spelling() == place.ty.spelling()
        {
            return self.copy(place, &source, place.ty.room());
        }
        self.initialise_defaults(place, class);
        self.call_method(place, CONSTRUCTOR, arguments);
    }

    /// `T(arguments)`.
    pub(super) fn construct(&mut self, ty: &Type, arguments: Vec<Meaning>) -> Value {
        self.nested(Value::Unknown, |host| match ty {
            Type::Struct(class) => {
                let place = host.variable(ty.clone());
                host.run_constructor(&place, class, arguments);
                Value::Struct(place)
            }
            Type::Vector(element, side) => host.new_vector(element, *side, arguments),
            Type::Distribution(element) => {
                let mut bounds = arguments.into_iter().map(|bound| host.settled(bound).number());
                let bounds = [0, 1]
                    .map(|default| Some(bounds.next().unwrap_or(Some(Number::int(default)))?.to(*element)));
                bounds[0]
                    .zip(bounds[1])
                    .map_or(Value::Unknown, |(low, high)| Value::Distribution([low, high].into()))
            }
            _ => match arguments.into_iter().next() {
                None if matches!(ty, Type::Unknown) => Value::Unknown,
                None => host.convert(Value::integer(0), ty),
                Some(first) if matches!(ty, Type::Unknown) => {
                    host.unknown_call(vec![first]).unwrap_or(Value::Unknown)
                }
                Some(first) => {
                    let value = host.value_of(first);
                    host.convert(value, ty)
                }
            },
        })
    }
}

/// What `name` stands for where `pattern` is `ty`.
fn matching(pattern: &TypeName, ty: Type, name: &Name) -> Option<Type> {
    match (&pattern.kind, ty) {
        (_, Type::Unknown) => None,
        (TypeKind::Reference { to, .. }, ty) => matching(to, ty, name),
        (TypeKind::Pointer(inner) | TypeKind::Array(inner, _), Type::Pointer(ty) | Type::Array(ty, _)) => {
            matching(inner, Type::clone(&ty), name)
        }
        (TypeKind::Named(path), ty) if path.as_plain() == Some(name) => Some(ty),
        (TypeKind::Named(path), ty) => {
            let inner = match ty {
                Type::Vector(element, _) => Type::clone(&element),
                Type::Struct(layout) => layout.arguments.first()?.clone().into_type(),
                _ => return None,
            };
            let TypeOrValue::Type(pattern) = path.last.arguments.as_ref()?.first()? else { return None };
            matching(pattern, inner, name)
        }
        _ => None,
    }
}
