//! How many trips a loop makes: a number, or a formula to work out before it starts.

use crate::compile::ir::*;
use crate::isa::Compare;
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop that is tested at its latch.
pub struct Rotated<'a> {
    pub function: &'a Function,
    pub shape: &'a Loop,
    pub latch: BlockId,
    condition: Value,
    /// Which of the latch's edges goes round again.
    pub back: usize,
}

/// A parameter that moves by a constant on each trip.
#[derive(Clone, Copy)]
pub struct Counter {
    pub parameter: Value,
    pub first: Value,
    pub step: i64,
    pub exact: bool,
}

pub fn counters(function: &Function, shape: &Loop) -> Vec<Counter> {
    let firsts = function.passed(shape.preheader, shape.header);
    let nexts = function.passed(shape.latches[0], shape.header);
    let counter = |((&parameter, &first), &next): ((&Value, &Value), &Value)| {
        let (base, step) = function.split_offset(next);
        let exact = function[next].op == Op::Integer(Integer::Add { exact: true });
        (base == parameter && step != 0).then_some(Counter { parameter, first, step, exact })
    };
    function[shape.header].parameters.iter().zip(firsts).zip(nexts).filter_map(counter).collect()
}

/// The loop goes on while `counter + offset` compares so with `limit`.
pub struct Test {
    counter: Counter,
    offset: i64,
    compare: Compare,
    signed: bool,
    limit: Value,
}

impl<'a> Rotated<'a> {
    pub fn new(function: &'a Function, shape: &'a Loop) -> Option<Self> {
        let latch = shape.latches[0];
        let Terminator::Branch(condition, edges) = &function[latch].terminator else { return None };
        let back = usize::from(edges[1].to == shape.header);
        let leaves = !shape.blocks.contains(&edges[1 - back].to);
        leaves.then_some(Self { function, shape, latch, condition: *condition, back })
    }

    pub fn body(&self) -> impl Iterator<Item = Value> + Clone {
        self.shape.blocks.iter().flat_map(|&block| self.function[block].body.iter().copied())
    }

    fn carried(&self) -> impl Iterator<Item = (Value, Value, Value)> {
        let (function, header) = (self.function, self.shape.header);
        let edges =
            function.passed(self.shape.preheader, header).iter().zip(function.passed(self.latch, header));
        function[header]
            .parameters
            .iter()
            .zip(edges)
            .map(|(&parameter, (&first, &next))| (parameter, first, next))
    }

    /// The `sources`, and what the body computes from them and from given values alone.
    pub fn derived(
        &self,
        sources: impl Iterator<Item = Value>,
        is_given: &dyn Fn(Value) -> bool,
    ) -> FxHashSet<Value> {
        let mut derived: FxHashSet<_> = sources.collect();
        for value in self.body() {
            let node = &self.function[value];
            if node.op.is_pure() && node.args.iter().all(|arg| derived.contains(arg) || is_given(*arg)) {
                derived.insert(value);
            }
        }
        derived
    }

    /// The values that would be constants in every copy of the body.
    pub fn constants(&self) -> FxHashSet<Value> {
        let is_constant = |value: Value| self.function.bits(value).is_some();
        let mut sources: Vec<_> = self.carried().filter(|&(_, first, _)| is_constant(first)).collect();
        loop {
            let constants = self.derived(sources.iter().map(|source| source.0), &is_constant);
            let count = sources.len();
            sources.retain(|(_, _, next)| constants.contains(next) || is_constant(*next));
            if sources.len() == count {
                return constants;
            }
        }
    }

    /// Runs the loop's constants, for up to `most` trips.
    pub fn count(&self, constants: &FxHashSet<Value>, most: u32) -> Option<u32> {
        let function = self.function;
        let steps: Vec<_> = self.body().filter(|value| constants.contains(value)).collect();
        let carried: Vec<_> =
            self.carried().filter(|(parameter, ..)| constants.contains(parameter)).collect();
        let mut known: FxHashMap<_, _> =
            carried.iter().map(|&(it, first, _)| (it, function.bits(first))).collect();
        let read = |known: &FxHashMap<Value, Option<u64>>, value| {
            function.bits(value).or(*known.get(&value).unwrap_or(&None))
        };
        for trips in 1..=most {
            for &value in &steps {
                let Node { op, args, ty, .. } = function[value];
                let args: Option<Vec<_>> =
                    args.iter().map(|&arg| Some((read(&known, arg)?, function[arg].ty))).collect();
                known.insert(value, args.and_then(|args| fold(op, &args, ty)));
            }
            if usize::from(read(&known, self.condition)? == 0) != self.back {
                return Some(trips);
            }
            let nexts: Vec<_> =
                carried.iter().map(|&(parameter, _, next)| (parameter, read(&known, next))).collect();
            known.extend(nexts);
        }
        None
    }

    /// The latch's test, if it is of a counter that cannot wrap past its limit.
    pub fn test(&self, is_invariant: &dyn Fn(Value) -> bool) -> Option<Test> {
        let function = self.function;
        let (comparison, negated) = function.split_not(self.condition);
        let Node { op: Op::Compare { mut compare, signed }, args, .. } = function[comparison] else {
            return None;
        };
        let side = usize::from(is_invariant(args[0]));
        let (limit, (base, offset)) = (args[1 - side], function.split_offset(args[side]));
        let counter = counters(function, self.shape).into_iter().find(|counter| counter.parameter == base)?;
        if negated != (self.back == 1) {
            compare = compare.inverse();
        }
        if side == 1 {
            compare = compare.swapped();
        }
        let (single, safe) = (counter.step.unsigned_abs() == 1, signed && counter.exact);
        let ends = match compare {
            Compare::Ne => single,
            Compare::Lt | Compare::Gt => (counter.step > 0) == (compare == Compare::Lt) && (single || safe),
            Compare::Le | Compare::Ge => (counter.step > 0) == (compare == Compare::Le) && safe,
            Compare::Eq => false,
        };
        (ends && is_invariant(limit)).then_some(Test { counter, offset, compare, signed, limit })
    }
}

impl Test {
    /// Works out the number of trips, which is at least one.
    pub fn trips(&self, b: &mut Builder) -> Value {
        let Self { counter: Counter { first, step, exact, .. }, signed, .. } = *self;
        let tested = b.immediate(Integer::Add { exact }, first, self.offset as u64);
        let limit = match self.compare {
            Compare::Le | Compare::Ge => {
                b.immediate(Integer::Add { exact }, self.limit, step.signum() as u64)
            }
            _ => self.limit,
        };
        let end = match self.compare {
            Compare::Ne => limit,
            _ => b.integer(
                if step > 0 { Integer::Max { signed } } else { Integer::Min { signed } },
                limit,
                tested,
            ),
        };
        let distance = if step > 0 {
            b.integer(Integer::SUB, end, tested)
        } else {
            b.integer(Integer::SUB, tested, end)
        };
        let rounded = b.immediate(Integer::ADD, distance, step.unsigned_abs() - 1);
        let more = b.immediate(Integer::Div { signed: false }, rounded, step.unsigned_abs());
        b.immediate(Integer::ADD, more, 1)
    }
}
