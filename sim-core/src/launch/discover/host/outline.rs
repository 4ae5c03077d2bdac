//! What a file declares, and which of its functions lead to a launch. Namespaces are flattened.

use crate::compile::parse::Unit;
use crate::compile::parse::ast::*;
use crate::source::{Diagnostic, Span};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub const LAUNCH_FUNCTIONS: [&str; 2] = ["cudaLaunchKernel", "cudaLaunchCooperativeKernel"];

pub struct Kernel {
    /// With its namespaces.
    pub name: String,
    pub span: Span,
    /// The reason, where it does not parse.
    pub function: Result<Rc<Function>, Diagnostic>,
}

pub enum Global {
    Variable(Rc<Variable>),
    /// With its namespaces.
    Record(Rc<Record>, String),
    Alias(Rc<Alias>),
    Enum,
    Enumerator(Rc<Enum>),
    /// Overloads, and methods defined outside their class.
    Functions(Vec<Rc<Function>>),
}

#[derive(Default)]
pub struct Outline {
    pub kernels: Vec<Kernel>,
    pub(super) globals: BTreeMap<Name, Global>,
    /// The names that the reader's files declare.
    pub(super) own: BTreeSet<Name>,
    /// `main`, then the other functions that launch, callers first.
    pub(super) entries: Vec<Rc<Function>>,
    pub(super) launch_expressions: usize,
    launchers: BTreeSet<Name>,
    functions: Vec<Rc<Function>>,
}

impl Outline {
    pub fn new(unit: &Unit) -> Self {
        let mut outline = Self::default();
        outline.collect(&unit.library, "");
        outline.own.clear();
        outline.functions.clear();
        outline.collect(&unit.declarations, "");
        outline.find_launchers(unit);
        outline
    }

    fn collect(&mut self, declarations: &[Declaration], prefix: &str) {
        for declaration in declarations {
            match declaration {
                Declaration::Namespace(name, members) => self.collect(members, &format!("{prefix}{name}::")),
                Declaration::Variable(variable)
                    if variable.initializer.is_some() || !self.own.contains(&variable.name) =>
                {
                    self.add(&variable.name, Global::Variable(variable.clone()));
                }
                Declaration::Record(record) if record.name.arguments.is_none() => {
                    self.add_record(record, prefix)
                }
                // `typedef struct S S` adds nothing.
                Declaration::Alias(alias)
                    if alias.ty.as_path().is_none_or(|path| path.last.name != alias.name) =>
                {
                    self.add(&alias.name, Global::Alias(alias.clone()));
                }
                Declaration::Enum(list) => {
                    self.add(&list.name, Global::Enum);
                    list.enumerators
                        .iter()
                        .for_each(|(name, _)| self.add(name, Global::Enumerator(list.clone())));
                }
                Declaration::Function(function) if function.body.is_some() => {
                    self.add_function(function, prefix)
                }
                Declaration::Broken { names, is_kernel: true, reason, .. } => self.kernels.push(Kernel {
                    name: format!("{prefix}{}", names.last().map_or("", |name| name)),
                    span: reason.span,
                    function: Err(reason.clone()),
                }),
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &Name, global: Global) {
        self.own.insert(name.clone());
        self.globals.insert(name.clone(), global);
    }

    fn add_record(&mut self, record: &Rc<Record>, prefix: &str) {
        let Some(members) = &record.members else { return };
        self.add(&record.name.name, Global::Record(record.clone(), prefix.into()));
        for member in members {
            if let Declaration::Function(method) = member {
                self.functions.push(method.clone());
            }
        }
    }

    fn add_function(&mut self, function: &Rc<Function>, prefix: &str) {
        let (name, span) = (function.name(), function.path.span);
        if !function.specifiers.is_kernel {
            self.functions.push(function.clone());
        } else if function.path.last.arguments.is_none() {
            self.kernels.push(Kernel {
                name: format!("{prefix}{name}"),
                span,
                function: Ok(function.clone()),
            });
        }
        match self.globals.get_mut(name) {
            Some(Global::Functions(overloads)) if self.own.contains(name) => overloads.push(function.clone()),
            _ => self.add(name, Global::Functions(vec![function.clone()])),
        }
    }

    fn find_launchers(&mut self, unit: &Unit) {
        let mut callers = BTreeMap::<Name, Vec<Name>>::new();
        let mut waiting: Vec<Name> = LAUNCH_FUNCTIONS.map(Name::from).into();
        let host_functions = || self.functions.iter().filter(|function| !function.specifiers.is_device);
        for function in host_functions() {
            let uses = Uses::of(unit, function.body.as_ref().map_or(&[], |body| unit.body(body)));
            self.launch_expressions += uses.launches;
            waiting.extend((uses.launches > 0).then(|| function.name().clone()));
            for name in uses.names.into_iter().filter(|name| name != function.name()) {
                callers.entry(name).or_default().push(function.name().clone());
            }
        }
        while let Some(name) = waiting.pop() {
            if self.launchers.insert(name.clone()) {
                waiting.extend(callers.get(&name).into_iter().flatten().cloned());
            }
        }
        for rank in 0..3 {
            let is_next = |name: &Name| {
                rank == if &**name == "main" { 0 } else { 1 + u32::from(callers.contains_key(name)) }
            };
            let next = host_functions()
                .filter(|function| self.launchers.contains(function.name()) && is_next(function.name()));
            self.entries.extend(next.cloned());
        }
    }

    pub(super) fn may_launch(&self, unit: &Unit, statement: &Stmt) -> bool {
        let uses = Uses::of(unit, std::slice::from_ref(statement));
        uses.launches > 0 || !uses.names.is_disjoint(&self.launchers)
    }
}

impl Kernel {
    /// Whether its body mentions no `y`, as in `blockIdx.y`.
    pub fn looks_flat(&self, unit: &Unit) -> bool {
        let body = self.function.as_ref().ok().and_then(|function| function.body.as_ref());
        !Uses::of(unit, body.map_or(&[], |body| unit.body(body))).names.contains("y")
    }
}

/// What some statements mention.
#[derive(Default)]
struct Uses {
    launches: usize,
    names: BTreeSet<Name>,
}

impl Uses {
    fn of(unit: &Unit, body: &[Stmt]) -> Self {
        let mut uses = Self::default();
        let (mut statements, mut expressions) = (Vec::from_iter(body), Vec::new());
        while let Some(statement) = statements.pop() {
            open_statement(statement, &mut statements, &mut expressions);
            while let Some(expression) = expressions.pop() {
                match &expression.kind {
                    ExprKind::Launch(_) => uses.launches += 1,
                    ExprKind::Name(path) | ExprKind::Member(_, path) => {
                        uses.names.extend([path.last.name.clone()])
                    }
                    ExprKind::Lambda(lambda) => {
                        statements.extend(lambda.function.body.iter().flat_map(|body| unit.body(body)))
                    }
                    _ => {}
                }
                open_expression(expression, &mut expressions);
            }
        }
        uses
    }
}

fn open_statement<'a>(statement: &'a Stmt, statements: &mut Vec<&'a Stmt>, expressions: &mut Vec<&'a Expr>) {
    match &statement.kind {
        StmtKind::Block(body) | StmtKind::Switch { body, .. } => statements.extend(body),
        StmtKind::Expr(expression) | StmtKind::Return(Some(expression)) => expressions.push(expression),
        StmtKind::If { condition, then, otherwise, .. } => {
            expressions.push(condition);
            statements.push(then);
            statements.extend(otherwise.as_deref());
        }
        StmtKind::Loop(repeated) => statements.push(&repeated.body),
        StmtKind::RangeFor { body, .. } => statements.push(body),
        StmtKind::Declare(declarations) => {
            for declaration in declarations {
                if let Declaration::Variable(variable) = declaration {
                    expressions.extend(variable.initializer.iter().flat_map(Initializer::items));
                }
            }
        }
        _ => {}
    }
}

fn open_expression<'a>(expression: &'a Expr, expressions: &mut Vec<&'a Expr>) {
    match &expression.kind {
        ExprKind::Unary(_, inner) | ExprKind::Cast(_, inner) | ExprKind::Member(inner, _) => {
            expressions.push(inner)
        }
        ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b) | ExprKind::Conditional(_, a, b) => {
            expressions.extend([&**a, &**b]);
        }
        ExprKind::Call(callee, arguments) => expressions.extend(arguments.iter().chain([&**callee])),
        _ => {}
    }
}

impl Initializer {
    /// What is between its brackets, or else its one value.
    pub(super) fn items(&self) -> &[Expr] {
        match self {
            Self::Arguments(items) | Self::Value(Expr { kind: ExprKind::List(items), .. }) => items,
            Self::Value(value) => std::slice::from_ref(value),
        }
    }
}
