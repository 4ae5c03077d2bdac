//! Choosing which of a name's functions a call means.

use super::resolve::callees;
use super::scope::{Entity, ScopeId};
use super::template::{Argument, Deduction, mentions_auto};
use super::types::Type;
use super::{InstanceKey, Lowered, Lowering, Operand};
use crate::compile::library;
use crate::compile::parse::ast::*;
use crate::source::Diagnostic;
use std::cmp::Reverse;
use std::rc::Rc;

#[derive(Clone)]
pub struct Callee {
    pub function: Rc<Function>,
    pub home: ScopeId,
}

impl Callee {
    /// A method defined outside its struct repeats the struct's template parameters first.
    pub fn template(&self) -> &[TemplateParameter] {
        let outer = self.function.path.qualifiers.iter().filter(|owner| owner.arguments.is_some()).count();
        if self.function.templates.len() > outer { self.function.template() } else { &[] }
    }

    pub fn is_specialisation(&self) -> bool {
        self.function.path.qualifiers.is_empty() && self.function.templates.last().is_some_and(Vec::is_empty)
    }

    pub fn runs_on_device(&self) -> bool {
        let Function { specifiers, path, .. } = &*self.function;
        specifiers.is_device || specifiers.is_constexpr || path.span.file >= library::FIRST_FILE
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub explicit: &'a [Argument],
    pub object: Option<Operand>,
    pub arguments: &'a [Operand],
    pub user_conversions: bool,
}

impl<'a> Call<'a> {
    pub fn new(arguments: &'a [Operand]) -> Self {
        Self { explicit: &[], object: None, arguments, user_conversions: true }
    }
}

/// A function with its template arguments settled.
pub struct Choice {
    pub callee: Callee,
    pub instance: ScopeId,
    pub template_arguments: Vec<Argument>,
    pub parameters: Vec<Type>,
    /// Least is best: host-only, conversions, a template, how general, only declared.
    pub rank: (bool, u32, bool, Reverse<u32>, bool),
}

/// Why nothing fits, if there was only one function to try.
pub type Mismatch = Option<Box<Diagnostic>>;

impl Lowering<'_> {
    pub fn call(&mut self, name: &str, candidates: &[Callee], call: &Call) -> Lowered<Operand> {
        match self.choose(candidates, call) {
            Ok(choice) => self.invoke(choice, candidates, call),
            Err(mismatch) => Err(self.no_match(name, call, mismatch)),
        }
    }

    pub fn no_match(&self, name: &str, call: &Call, mismatch: Mismatch) -> Box<Diagnostic> {
        mismatch.or_else(|| self.broken.get(name).cloned().map(Box::new)).unwrap_or_else(|| {
            let types: Vec<_> = call.arguments.iter().map(|argument| self.types.name(argument.ty)).collect();
            let lacks_address = name.starts_with("atomic")
                && call.arguments.first().is_some_and(|first| first.ty.number().is_some());
            let advice = if lacks_address { ": the first must be an address, as in `&total`" } else { "" };
            self.error(&format!("no version of `{name}` takes the arguments ({}){advice}", types.join(", ")))
        })
    }

    pub fn choose(&mut self, candidates: &[Callee], call: &Call) -> Result<Choice, Mismatch> {
        let (mut best, mut mismatch): (Option<Choice>, _) = (None, None);
        for callee in candidates.iter().filter(|callee| !callee.is_specialisation()) {
            match self.consider(callee, call, candidates.len() == 1) {
                Ok(Some(choice)) if best.as_ref().is_none_or(|best| choice.rank < best.rank) => {
                    best = Some(choice)
                }
                Err(error) if candidates.len() == 1 => mismatch = Some(error),
                _ => {}
            }
        }
        best.ok_or(mismatch)
    }

    /// A misfit is an error only if it is to be `explained`, since most are thrown away.
    fn consider(&mut self, callee: &Callee, call: &Call, explained: bool) -> Lowered<Option<Choice>> {
        let function = &callee.function;
        let name = match self.scope(callee.home).owner {
            Some(owner) if &**function.name() == CONSTRUCTOR => self.types[owner].name.clone(),
            _ => function.name().to_string(),
        };
        let (most, given) = (function.parameters.len(), call.arguments.len());
        if given > most
            || function.parameters[given..].iter().any(|parameter| parameter.initializer.is_none())
        {
            let plural = if most == 1 { "" } else { "s" };
            return if explained {
                self.fail(&format!("`{name}` takes {most} argument{plural}, not {given}"))
            } else {
                Ok(None)
            };
        }
        let mut deduction = Deduction::new(callee.template(), call.explicit);
        for (parameter, &argument) in
            function.parameters.iter().zip(call.arguments).filter(|_| !callee.template().is_empty())
        {
            if !self.deduce_from_call(&mut deduction, &parameter.ty, argument) {
                return self.fail(&format!(
                    "these arguments give a template parameter of `{name}` two different types"
                ));
            }
        }
        let mut choice = self.instantiate(callee, deduction.arguments, call.arguments)?;
        let mut cost = 0;
        if let Some(object) =
            call.object.filter(|_| self.is_method(callee) && &**function.name() != CONSTRUCTOR)
        {
            if object.ty.is_const && !function.is_const {
                return self.fail(&format!("`{name}` is not a `const` method, but this object is `const`"));
            }
            cost += u32::from(object.ty.is_const != function.is_const);
        }
        for (position, (&argument, &parameter)) in call.arguments.iter().zip(&choice.parameters).enumerate() {
            match self.conversion_cost(argument, parameter, call.user_conversions) {
                Some(more) => cost = cost.saturating_add(more),
                None if !explained => return Ok(None),
                None => {
                    let message =
                        format!("argument {} of `{name}` is a {{}}, but must be a {{}}", position + 1);
                    return Err(self.type_error(&message, &[argument.ty, parameter]));
                }
            }
        }
        let is_template = !callee.template().is_empty();
        choice.rank =
            (!callee.runs_on_device(), cost, is_template, Reverse(deduction.detail), function.body.is_none());
        Ok(Some(choice))
    }

    /// `arguments` settle any `auto` parameters.
    pub fn instantiate(
        &mut self,
        callee: &Callee,
        given: Vec<Option<Argument>>,
        arguments: &[Operand],
    ) -> Lowered<Choice> {
        let function = &callee.function;
        let (scope, template_arguments) =
            self.bind_template(function.name(), callee.template(), given, callee.home)?;
        let instance = self
            .instance_scope((Rc::as_ptr(function).addr(), callee.home, template_arguments.clone()), scope);
        let parameters = self.nested(instance, |lowering| {
            // `enable_if` in the result type can rule a template out.
            if !template_arguments.is_empty() {
                lowering.result_type(function)?;
            }
            let mut parameters = Vec::new();
            for (position, parameter) in function.parameters.iter().enumerate() {
                let ty = match arguments.get(position) {
                    Some(&argument) if mentions_auto(&parameter.ty) => {
                        lowering.deduce_auto(&parameter.ty, argument)?
                    }
                    _ => lowering.resolve_type(&parameter.ty)?,
                };
                parameters.push(lowering.types.adjusted(ty));
            }
            Ok(parameters)
        })?;
        Ok(Choice {
            callee: callee.clone(),
            instance,
            template_arguments,
            parameters,
            rank: Default::default(),
        })
    }

    /// The scope that first bound these template arguments.
    pub fn instance_scope(&mut self, key: InstanceKey, fresh: ScopeId) -> ScopeId {
        if key.2.is_empty() {
            return fresh;
        }
        match self.instances.entry(key).or_insert(Entity::Namespace(fresh)) {
            Entity::Namespace(first) => *first,
            _ => fresh,
        }
    }

    /// `None` if the body decides it.
    pub fn result_type(&mut self, function: &Function) -> Lowered<Option<Type>> {
        let from_body = mentions_auto(&function.result)
            || matches!(function.result.kind, TypeKind::Decltype(_)) && function.body.is_some();
        if from_body { Ok(None) } else { self.resolve_type(&function.result).map(Some) }
    }

    pub fn is_method(&self, callee: &Callee) -> bool {
        let Specifiers { is_static, is_friend, .. } = callee.function.specifiers;
        self.scope(callee.home).owner.is_some() && !is_static && !is_friend
    }

    /// The explicit specialisation or the definition that goes with a chosen declaration.
    pub fn definition(&mut self, chosen: &Choice, candidates: &[Callee]) -> Option<Choice> {
        let declared = &chosen.callee.function;
        let mut plain = None;
        for other in candidates
            .iter()
            .filter(|other| other.function.body.is_some() && other.function.is_const == declared.is_const)
        {
            let is_specialisation = other.is_specialisation();
            if is_specialisation && chosen.template_arguments.is_empty()
                || !is_specialisation && declared.body.is_some()
            {
                continue;
            }
            let given =
                chosen.template_arguments.iter().copied().map(Some).filter(|_| !is_specialisation).collect();
            let Ok(choice) = self.instantiate(other, given, &[]) else { continue };
            let shapes = |choice: &Choice| choice.parameters.iter().map(|ty| ty.shape).collect::<Vec<_>>();
            if shapes(&choice) != shapes(chosen) {
                continue;
            }
            let patterns = other.function.path.last.arguments.as_deref().unwrap_or_default();
            if !is_specialisation {
                plain = Some(choice);
            } else if self
                .match_specialisation(&[], patterns, &chosen.template_arguments, other.home)
                .is_some()
            {
                return Some(choice);
            }
        }
        plain
    }

    /// Functions found through the arguments' types: friends, and those of the types' namespaces.
    pub fn associated_functions(&mut self, name: &str, arguments: &[Operand]) -> Vec<Callee> {
        let mut found = Vec::new();
        for argument in arguments {
            let ty = self.types.pointee(argument.ty).unwrap_or(argument.ty);
            for id in ty.record().map(|id| self.lineage(id)).unwrap_or_default() {
                if let Ok(members) = self.members(id) {
                    let friends = callees(self.lookup_inside(members, name)).into_iter();
                    found.extend(friends.filter(|callee| callee.function.specifiers.is_friend));
                }
                let namespace =
                    self.outwards(self.types[id].home).find(|&scope| self.scope(scope).is_namespace);
                found.extend(
                    namespace.map(|scope| callees(self.lookup_inside(scope, name))).unwrap_or_default(),
                );
            }
        }
        found
    }
}

pub fn add_new(candidates: &mut Vec<Callee>, more: Vec<Callee>) {
    for callee in more {
        if !candidates
            .iter()
            .any(|known| Rc::ptr_eq(&known.function, &callee.function) && known.home == callee.home)
        {
            candidates.push(callee);
        }
    }
}
