//! Runs a file's host code far enough to see what it launches. Whatever it does not understand
//! becomes [`Value::Unknown`], and it carries on.

mod call;
mod contents;
mod expression;
mod launches;
mod library;
mod memory;
mod number;
mod outline;
mod runtime;
mod statement;
mod types;
mod variables;

pub use contents::Contents;
pub use launches::{MOST_STORED_POINTERS, Passed, Site, Traced};
pub use memory::{Allocation, Side};
pub use number::Number;
pub use outline::{Kernel, Outline};

use crate::compile::parse::Unit;
use crate::compile::parse::ast::{Function, Lambda, Name};
use crate::device::Device;
use crate::source::Span;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use types::{Layout, Type};

/// Work is counted in steps, of about one expression each. A loop past its share is left unfinished.
const LOOP_WORK: u64 = 1_500_000;
/// A loop's share once `GENEROUS_WORK` is spent, or every launch in the file has been seen.
const SHORT_LOOP_WORK: u64 = 20_000;
const GENEROUS_WORK: u64 = 6_000_000;
/// Past this, nothing more is run.
const MOST_WORK: u64 = 10_000_000;
/// Expressions, statements, types and calls within each other.
const MOST_DEPTH: u32 = 160;

#[derive(Clone)]
enum Value {
    Unknown,
    /// A whole number from outside, such as `atoi(argv[1])` or a tensor's size, for which we may assume one.
    Input,
    Number(Number),
    Null,
    Pointer(Place),
    Struct(Place),
    /// A `std::vector` or one of Thrust's, by its first element.
    Vector(Place),
    /// A function's name, with any template arguments.
    Function(Rc<(Name, Vec<Meaning>)>),
    /// With the locals that it can see.
    Lambda(Rc<Lambda>, Range<u32>),
    /// One of `<random>`'s, by its bounds.
    Distribution(Rc<[Number; 2]>),
}

#[derive(Clone)]
struct Place {
    base: Base,
    offset: i64,
    ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Local(u32),
    Allocation(u32),
}

/// What a name or an expression stands for.
#[derive(Clone)]
enum Meaning {
    Value(Value),
    Place(Place),
    Type(Type),
}

const UNKNOWN: Meaning = Meaning::Value(Value::Unknown);

/// A scalar variable holds its value here; arrays and structs are allocations.
struct Local {
    name: Name,
    meaning: Meaning,
    /// `None` for what cannot be assigned to through this entry.
    ty: Option<Type>,
    set_at: Span,
    /// The work done when it was last set.
    stamp: u64,
}

/// What the running function can see.
#[derive(Clone, Default)]
struct Frame {
    first_local: u32,
    captured: Range<u32>,
    class: Option<Rc<Layout>>,
    this: Option<Place>,
    calls: u32,
}

/// A number that the host code gets from outside, or that the reader has replaced.
pub struct Input {
    pub name: Name,
    pub value: Number,
}

pub struct Findings {
    pub sites: Vec<Site>,
    pub inputs: Vec<Input>,
}

/// What host code cannot tell us.
pub struct Setting<'a> {
    pub device: &'a Device,
    /// What to assume for a size.
    pub size: u32,
    pub given: &'a BTreeMap<String, String>,
}

struct Host<'a> {
    unit: &'a Unit,
    outline: &'a Outline,
    setting: &'a Setting<'a>,
    locals: Vec<Local>,
    globals: BTreeMap<Name, Meaning>,
    allocations: Vec<Allocation>,
    frame: Frame,
    /// The reader's statement that is running.
    span: Span,
    depth: u32,
    work: u64,
    /// Of the outermost running loop that launches nothing: when it started, and when it must stop.
    budget: Option<Range<u64>>,
    /// The allocations written under that budget.
    touched: Vec<u32>,
    /// Whether we are in a branch that may not really be taken.
    in_doubt: bool,
    /// Whether a statement was passed over, which may have written anything.
    missed_something: bool,
    random_state: u64,
    laying_out: Vec<Name>,
    entered: BTreeSet<Name>,
    /// The functions that have not returned yet, by where they are declared.
    running: Vec<Span>,
    /// Whether each statement asked about may launch a kernel, by its address.
    launching: BTreeMap<usize, bool>,
    launches_seen: BTreeSet<usize>,
    found: Findings,
}

/// Runs `main`, and then, on assumed arguments, each launching function that it did not reach.
pub fn run(unit: &Unit, outline: &Outline, setting: &Setting) -> Findings {
    let mut host = Host {
        unit,
        outline,
        setting,
        locals: Vec::new(),
        globals: BTreeMap::new(),
        allocations: Vec::new(),
        frame: Frame::default(),
        span: Span::default(),
        depth: 0,
        work: 0,
        budget: None,
        touched: Vec::new(),
        in_doubt: false,
        missed_something: false,
        random_state: 1,
        laying_out: Vec::new(),
        entered: BTreeSet::new(),
        running: Vec::new(),
        launching: BTreeMap::new(),
        launches_seen: BTreeSet::new(),
        found: Findings { sites: Vec::new(), inputs: Vec::new() },
    };
    host.run_snippets();
    for function in &outline.entries {
        host.run_entry(function);
    }
    host.found
}

impl Host<'_> {
    fn run_entry(&mut self, function: &Rc<Function>) {
        if !self.entered.contains(function.name()) {
            // Its callers are not here, and may have set up anything.
            self.missed_something |= &**function.name() != "main";
            self.enter_from_outside(function);
        }
    }

    /// Counts a step and a level of nesting, and gives `otherwise` past either limit.
    fn nested<T>(&mut self, otherwise: T, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MOST_DEPTH || self.work >= MOST_WORK {
            self.missed_something = true;
            return otherwise;
        }
        self.work += 1;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Runs `body` in a frame of its own, and forgets its locals afterwards.
    fn in_frame<T>(&mut self, frame: Frame, body: impl FnOnce(&mut Self) -> T) -> T {
        let frame = Frame { first_local: self.locals.len() as u32, calls: self.frame.calls + 1, ..frame };
        let (outer, span) = (std::mem::replace(&mut self.frame, frame), self.span);
        let result = body(self);
        self.locals.truncate(self.frame.first_local as usize);
        (self.frame, self.span) = (outer, span);
        result
    }
}

impl Value {
    fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    fn integer(value: i64) -> Self {
        Self::Number(Number::int(value))
    }

    fn assumed(self) -> Self {
        self.number().map_or(self, |number| Self::Number(number.doubted(true)))
    }

    fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Input | Self::Struct(_) => None,
            Self::Number(number) => Some(number.is_true()),
            Self::Null => Some(false),
            _ => Some(true),
        }
    }

    /// What a pointer or a vector points at.
    fn target(&self) -> Option<&Place> {
        if let Self::Pointer(place) | Self::Vector(place) = self { Some(place) } else { None }
    }
}

impl Place {
    fn at(&self, offset: i64, ty: Type) -> Self {
        Self { base: self.base, offset: self.offset.wrapping_add(offset), ty }
    }

    /// `None` where the size of an element is unknown.
    fn element(&self, index: i64) -> Option<Self> {
        Some(self.at(index.wrapping_mul(self.ty.size()? as i64), self.ty.clone()))
    }
}
