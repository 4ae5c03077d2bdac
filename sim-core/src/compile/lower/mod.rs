//! Checks a kernel and lowers it to the IR in one pass, inlining every call.
//!
//! Names are resolved, and templates instantiated, only when the kernel reaches them. The same pass works
//! out constant expressions, in a [`Mode`] where operations must fold and variables live in the compiler.

mod arithmetic;
mod call;
mod callable;
mod condition;
mod convert;
mod emit;
mod expression;
mod initialize;
mod intrinsic;
mod kernel;
mod layout;
mod memory;
mod operator;
mod output;
mod overload;
mod record;
mod report;
mod resolve;
mod scope;
mod statement;
mod template;
mod types;
mod variable;

use super::ir::{self, Builder, Value};
use super::parse::Unit;
use super::parse::ast::{Function, Name};
use super::{library, limits};
use crate::source::{Diagnostic, Span};
use emit::Label;
use rustc_hash::FxHashMap;
use scope::{Entity, Scope, ScopeId};
use std::rc::Rc;
use template::Argument;
use types::{Type, Types};

/// Boxed to keep the frames of the recursion small. An empty message has been reported already.
type Lowered<T> = Result<T, Box<Diagnostic>>;

/// What an expression stands for.
#[derive(Clone, Copy)]
struct Operand {
    ty: Type,
    form: Form,
    span: Span,
}

#[derive(Clone, Copy)]
enum Form {
    Void,
    Value(Value),
    /// Structs and arrays are always places.
    Place(Place),
    /// `{a, b}`: an index into [`Lowering::lists`].
    List(u32),
    /// An index into [`Lowering::strings`].
    String(u32),
}

#[derive(Clone, Copy)]
struct Place {
    address: Value,
    /// What the address is known to be a multiple of.
    align: u32,
    is_temporary: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Emit,
    /// Working out a constant.
    Evaluate,
    /// Only finding a type, as for `sizeof`.
    Inspect,
}

/// A function whose body is being lowered.
struct Frame {
    function: Rc<Function>,
    /// Binds its template parameters, and so tells its instantiations apart.
    instance: ScopeId,
    /// `None` for `auto`, until the first `return`.
    result: Option<Type>,
    /// Where a struct is returned.
    storage: Option<Operand>,
    returns: Label,
    breaks: Vec<Label>,
    continues: Vec<Label>,
}

/// A declaration by its address, where it was found, and its template arguments.
type InstanceKey = (usize, ScopeId, Vec<Argument>);

struct Lowering<'a> {
    unit: &'a Unit,
    builder: Builder,
    types: Types,
    scopes: Vec<Scope>,
    scope: ScopeId,
    instances: FxHashMap<InstanceKey, Entity>,
    /// Methods defined outside their struct.
    outside_methods: Vec<Rc<Function>>,
    /// Why a name may be missing: it appears in a declaration that does not parse.
    broken: FxHashMap<Name, Diagnostic>,
    frames: Vec<Frame>,
    lists: Vec<Rc<[Operand]>>,
    strings: Vec<Name>,
    objects: memory::Objects,
    mode: Mode,
    reachable: bool,
    /// Where an evaluation first met something that is known only at run time.
    not_constant: Option<Span>,
    depth: usize,
    steps: usize,
    diagnostics: Vec<Diagnostic>,
    /// A limit has been passed, so nothing more is lowered.
    stopped: bool,
    /// A statement did not parse, so an unknown name may be one that it declared.
    has_lost_declarations: bool,
}

pub fn lower(unit: &Unit, kernel: &str) -> Result<Kernel, Vec<Diagnostic>> {
    let mut lowering = Lowering {
        unit,
        builder: Builder::new(kernel),
        types: Types::default(),
        scopes: Vec::new(),
        scope: ScopeId::GLOBAL,
        instances: FxHashMap::default(),
        outside_methods: Vec::new(),
        broken: FxHashMap::default(),
        frames: Vec::new(),
        lists: Vec::new(),
        strings: Vec::new(),
        objects: memory::Objects::default(),
        mode: Mode::Emit,
        reachable: true,
        not_constant: None,
        depth: 0,
        steps: 0,
        diagnostics: Vec::new(),
        stopped: false,
        has_lost_declarations: false,
    };
    lowering.declare_unit();
    let max_registers = lowering.kernel(kernel).unwrap_or_else(|error| {
        lowering.report(*error);
        None
    });
    if !lowering.diagnostics.is_empty() {
        return Err(lowering.diagnostics);
    }
    Ok(Kernel { function: lowering.builder.finish(), max_registers })
}

pub struct Kernel {
    pub function: ir::Function,
    /// From `__maxnreg__`.
    pub max_registers: Option<u32>,
}

impl Lowering<'_> {
    /// Code from a built-in header keeps the span of the reader's call.
    fn point_at(&mut self, span: Span) {
        if span.file < library::FIRST_FILE {
            self.builder.span = span;
        }
    }

    /// Runs one level of the recursion, and puts back the scope and the span.
    fn nested<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.step()?;
        let outer = (self.scope, self.builder.span);
        self.scope = scope;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        (self.scope, self.builder.span) = outer;
        result
    }

    fn step(&mut self) -> Lowered<()> {
        self.steps += 1;
        if self.stopped {
            Err(report::already_reported())
        } else if self.depth >= limits::DEPTH {
            Err(self.stop("calls, templates and expressions nest", limits::DEPTH, "levels"))
        } else if self.steps > limits::STEPS {
            Err(self.stop("inlining calls and working out constants goes", limits::STEPS, "steps"))
        } else if self.builder.function.nodes.len() > limits::OPERATIONS {
            Err(self.stop("with its calls inlined, the kernel is", limits::OPERATIONS, "operations"))
        } else {
            Ok(())
        }
    }

    fn operand(&self, ty: Type, form: Form) -> Operand {
        Operand { ty, form, span: self.builder.span }
    }

    fn rvalue(&self, ty: Type, value: Value) -> Operand {
        self.operand(ty.unqualified(), Form::Value(value))
    }

    fn void(&self) -> Operand {
        self.operand(Type::VOID, Form::Void)
    }
}
