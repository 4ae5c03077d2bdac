//! What names are declared as, and where. A declaration is not looked into until it is used.

use super::types::{Number, RecordId, Type};
use super::{Lowering, Operand};
use crate::compile::parse::ast::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

impl ScopeId {
    pub const LIBRARY: Self = Self(0);
    /// Lies inside the library's, so that the reader's declarations come first.
    pub const GLOBAL: Self = Self(1);
}

#[derive(Clone)]
pub enum Entity {
    Namespace(ScopeId),
    Type(Type),
    Value(Operand),
    Field(RecordId),
    Record(Rc<Record>),
    Alias(Rc<Alias>),
    Enum(Rc<Enum>),
    Enumerator(Rc<Enum>),
    Function(Rc<Function>),
    /// A variable that no call owns.
    Static(Rc<Variable>),
    /// `using a::b`, or a namespace's other name.
    Synonym(Rc<Path>),
    /// `threadIdx` or one of its kin: an index into [`COORDINATES`].
    Coordinates(usize),
    /// Its declaration had an error, which has been reported.
    Failed,
}

pub const COORDINATES: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];

/// An entity and the scope that holds it.
pub type Found = (Entity, ScopeId);

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<Name, Vec<Entity>>,
    /// Base classes, or namespaces that it uses.
    pub includes: Vec<ScopeId>,
    /// The struct whose members it holds.
    pub owner: Option<RecordId>,
    pub is_namespace: bool,
}

impl Lowering<'_> {
    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.0 as usize]
    }

    pub fn all_scopes(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len() as u32).map(ScopeId)
    }

    pub fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |&scope| self.scope(scope).parent)
    }

    pub fn bind(&mut self, scope: ScopeId, name: &Name, entity: Entity) {
        self.scope_mut(scope).names.entry(name.clone()).or_default().push(entity);
    }

    pub fn declare_unit(&mut self) {
        self.scopes.push(Scope { is_namespace: true, ..Scope::default() });
        self.new_scope(ScopeId::LIBRARY);
        self.scope_mut(ScopeId::GLOBAL).is_namespace = true;
        for number in [Number::Half, Number::Bfloat16, Number::PackedHalf, Number::PackedBfloat16] {
            self.bind(ScopeId::LIBRARY, &number.name().into(), Entity::Type(number.into()));
        }
        for (index, name) in COORDINATES.into_iter().enumerate() {
            self.bind(ScopeId::LIBRARY, &name.into(), Entity::Coordinates(index));
        }
        let unit = self.unit;
        unit.library.iter().for_each(|declaration| self.declare(ScopeId::LIBRARY, declaration));
        unit.declarations.iter().for_each(|declaration| self.declare(ScopeId::GLOBAL, declaration));
    }

    pub fn declare(&mut self, scope: ScopeId, declaration: &Declaration) {
        match declaration {
            // A snippet's `dim3 blockDim(16, 16);` belongs to the host code around it.
            Declaration::Variable(variable) if COORDINATES.contains(&&*variable.name) => {}
            Declaration::Variable(variable) => {
                self.bind(scope, &variable.name, Entity::Static(variable.clone()))
            }
            Declaration::Function(function) => self.declare_function(scope, function),
            Declaration::Record(record) => {
                self.bind(scope, &record.name.name, Entity::Record(record.clone()))
            }
            Declaration::Alias(alias) => self.bind(scope, &alias.name, Entity::Alias(alias.clone())),
            Declaration::Enum(definition) => {
                self.bind(scope, &definition.name, Entity::Enum(definition.clone()));
                for (name, _) in definition.enumerators.iter().filter(|_| !definition.is_scoped) {
                    self.bind(scope, name, Entity::Enumerator(definition.clone()));
                }
            }
            Declaration::Namespace(name, members) => {
                let inner = self.open_namespace(scope, name);
                members.iter().for_each(|member| self.declare(inner, member));
            }
            Declaration::NamespaceAlias(name, path) => self.bind(scope, name, Entity::Synonym(path.clone())),
            Declaration::Using(path) => self.bind(scope, &path.last.name, Entity::Synonym(path.clone())),
            Declaration::UsingNamespace(path) => {
                // One that we do not know, such as `torch`, matters only if the kernel needs something from it.
                if let Ok(used) = self.nested(scope, |lowering| lowering.namespace(path))
                    && !self.scope(scope).includes.contains(&used)
                {
                    self.scope_mut(scope).includes.push(used);
                }
            }
            Declaration::Broken { names, reason, .. } => {
                for name in names {
                    self.broken.entry(name.clone()).or_insert_with(|| reason.clone());
                }
            }
            Declaration::StaticAssert(..) | Declaration::Statement(_) => {}
        }
    }

    fn declare_function(&mut self, scope: ScopeId, function: &Rc<Function>) {
        let home = match function.path.qualifiers.last() {
            None => Some(scope),
            Some(qualifier) => match self.lookup(scope, &qualifier.name).first() {
                Some(&(Entity::Namespace(namespace), _)) => Some(namespace),
                _ => None,
            },
        };
        match home {
            Some(home) => self.bind(home, function.name(), Entity::Function(function.clone())),
            None => self.outside_methods.push(function.clone()),
        }
    }

    fn open_namespace(&mut self, scope: ScopeId, name: &Name) -> ScopeId {
        let existing = |scope| match self.scope(scope).names.get(name)?.first()? {
            Entity::Namespace(inner) => Some(*inner),
            _ => None,
        };
        if let Some(inner) = existing(scope) {
            return inner;
        }
        let built_in = existing(ScopeId::LIBRARY).filter(|_| scope == ScopeId::GLOBAL);
        let inner = self.new_scope(scope);
        self.scope_mut(inner).is_namespace = true;
        self.scope_mut(inner).includes.extend(built_in);
        self.bind(scope, name, Entity::Namespace(inner));
        inner
    }

    /// A scope and all that it includes, nearest first.
    pub fn with_included(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut scopes = vec![scope];
        let mut next = 0;
        while let Some(&scope) = scopes.get(next) {
            for included in &self.scope(scope).includes {
                if !scopes.contains(included) {
                    scopes.push(*included);
                }
            }
            next += 1;
        }
        scopes
    }

    /// `scope::name`.
    pub fn lookup_inside(&self, scope: ScopeId, name: &str) -> Vec<Found> {
        let own = |scope| {
            self.scope(scope).names.get(name).into_iter().flatten().map(move |entity| (entity.clone(), scope))
        };
        if self.scope(scope).includes.is_empty() {
            return own(scope).collect();
        }
        let mut found = Vec::new();
        for included in self.with_included(scope) {
            found.extend(own(included));
            // A struct's members hide those of its bases.
            if !found.is_empty() && self.scope(scope).owner.is_some() {
                break;
            }
        }
        found
    }

    pub fn lookup(&self, from: ScopeId, name: &str) -> Vec<Found> {
        for scope in self.outwards(from) {
            let mut found = self.lookup_inside(scope, name);
            // What `using` brings in overloads the built-in functions, as the reader's global functions do.
            let overloads = |(entity, home): &Found| match entity {
                Entity::Function(_) => {
                    scope == ScopeId::GLOBAL || (*home != scope && self.scope(*home).is_namespace)
                }
                Entity::Synonym(_) => scope == ScopeId::GLOBAL,
                _ => false,
            };
            if scope != ScopeId::LIBRARY && found.first().is_some_and(overloads) {
                let outer = if scope == ScopeId::GLOBAL { ScopeId::LIBRARY } else { ScopeId::GLOBAL };
                found.extend(self.lookup(outer, name));
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}
