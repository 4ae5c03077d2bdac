//! Unrolls loops. The thresholds are those seen in nvcc 13's output, in operations of the loop's body.

use super::cells::{Cells, copy_region};
use super::trips::{Rotated, Test, counters};
use crate::compile::ir::*;
use crate::isa::{self, Compare, Space};

/// The most that a loop with a known count may grow to unasked; more if that could free an array from local memory.
const AUTOMATIC_SIZE: u32 = 800;
const LOCAL_ARRAY_SIZE: u32 = 3200;
/// No loop grows past this many operations, and no kernel past the next, whatever a pragma asks.
const LARGEST_LOOP: u32 = 32_768;
const LARGEST_KERNEL: u32 = 100_000;
/// What a block counts for against those limits, as register allocation works on every value live in each.
const BRANCH_SIZE: u32 = 16;
/// A loop with an unknown count is unrolled four times up to the first size, and twice up to the second.
const FOURFOLD_SIZE: u32 = 56;
const TWOFOLD_SIZE: u32 = 90;
/// ptxas then unrolls a straight loop four times more if it has this little work, apart from addresses and
/// counting, or somewhat more work and a few loads from global memory to overlap.
const LITTLE_WORK: u32 = 16;
const WORK_WITH_LOADS: u32 = 56;
const FEW_LOADS: u32 = 12;

/// Unrolls the innermost loops that can be unrolled completely.
pub fn fully(function: &mut Function) -> bool {
    let loops = Loops::new(&Graph::new(function));
    let mut room = room(function);
    let mut waits = vec![false; loops.all.len()];
    let mut plans = Vec::new();
    for (id, shape) in loops.all.iter().enumerate().rev() {
        let Some(rotated) = Rotated::new(function, shape).filter(|_| !waits[id]) else { continue };
        if let Some(trips) = full_count(&rotated, &mut room) {
            loops.around(shape.header).for_each(|around| waits[around] = true);
            plans.push((shape, rotated.back, trips));
        }
    }
    if plans.is_empty() {
        return false;
    }
    let cells = Cells::for_escaping_values(
        function,
        &plans.iter().map(|plan| &plan.0.blocks[..]).collect::<Vec<_>>(),
    );
    for (shape, back, trips) in plans {
        let (first, last) = chain(function, shape, back, trips);
        function[shape.preheader].terminator.edges_mut()[0].to = first;
        function[last].terminator = Terminator::Jump(function[last].terminator.edges()[1 - back].clone());
    }
    cells.resolve(function);
    true
}

fn room(function: &Function) -> u32 {
    LARGEST_KERNEL
        .saturating_sub(function.blocks.iter().map(|block| block.body.len() as u32 + BRANCH_SIZE).sum())
}

/// Takes room for that many copies of the loop, if there is enough.
fn reserve(rotated: &Rotated, copies: u32, room: &mut u32) -> Option<()> {
    let size = (rotated.body().count() as u32 + 1 + BRANCH_SIZE * (rotated.shape.blocks.len() as u32 - 1))
        .saturating_mul(copies);
    *room = room.checked_sub(size).filter(|_| size <= LARGEST_LOOP)?;
    Some(())
}

/// Scaling an index is part of the access that uses it.
fn is_scaling(function: &Function, node: &Node) -> bool {
    matches!(node.op, Op::Integer(Integer::Mul { .. }))
        && node.ty == Type::B64
        && function.bits(node.args[1]).is_some()
}

/// nvcc inlines the library's slow paths, which make a loop too large to unroll.
fn calls(rotated: &Rotated) -> u32 {
    let size = |value: Value| match rotated.function[value].op {
        Op::Native(isa::Op::Call { routine, double }) => routine.instructions(double),
        _ => 0,
    };
    rotated.body().map(size).sum()
}

fn involves(function: &Function, value: Value, is_sought: &dyn Fn(Value) -> bool, depth: u32) -> bool {
    is_sought(value)
        || depth > 0 && function[value].args.iter().any(|&arg| involves(function, arg, is_sought, depth - 1))
}

fn full_count(rotated: &Rotated, room: &mut u32) -> Option<u32> {
    let function = rotated.function;
    let constants = rotated.constants();
    let is_local = |node: &Node| node.op.memory().is_some_and(|memory| memory.space == Space::Local);
    let remains = |value: &Value| {
        let node = &function[*value];
        let is_offset = matches!(node.op, Op::Integer(Integer::Add { .. }))
            && node.args.iter().any(|arg| constants.contains(arg));
        let is_free =
            matches!(node.op, Op::Extend { .. } | Op::Word(_) | Op::Pack) || is_scaling(function, node);
        !(constants.contains(value) || is_offset || is_free || is_local(node))
    };
    let size = (rotated.body().filter(remains).count() as u32 + calls(rotated)).max(1);
    let is_counting = |value: Value| function.bits(value).is_none() && constants.contains(&value);
    let indexes_array = |value: Value| {
        is_local(&function[value]) && involves(function, function[value].args[0], &is_counting, 6)
    };
    let most = match function[rotated.shape.header].unroll {
        Unroll::Full => LARGEST_LOOP,
        Unroll::By(factor) => factor.clamp(1, LARGEST_LOOP),
        Unroll::Automatic if rotated.body().any(indexes_array) => LOCAL_ARRAY_SIZE / size,
        Unroll::Automatic => AUTOMATIC_SIZE / size,
    };
    let trips = rotated.count(&constants, most.min(LARGEST_LOOP / rotated.body().count().max(1) as u32))?;
    reserve(rotated, trips, room).map(|()| trips)
}

/// Makes copies of a loop that run one after another, and gives the first header and the last latch.
fn chain(function: &mut Function, shape: &Loop, back: usize, copies: u32) -> (BlockId, BlockId) {
    let latch = shape.blocks.iter().position(|&block| block == shape.latches[0]).unwrap_or(0);
    let copy = |function: &mut Function| {
        let blocks = copy_region(function, &shape.blocks);
        function[blocks[0]].unroll = Unroll::Automatic;
        (blocks[0], blocks[latch])
    };
    let (first, mut last) = copy(function);
    for _ in 1..copies {
        let (header, latch) = copy(function);
        function[last].terminator =
            Terminator::Jump(Edge::new(header, &function[last].terminator.edges()[back].args));
        last = latch;
    }
    (first, last)
}

/// Turns each innermost counted loop into a run of loops that take many trips at a time, then fewer, then one.
pub fn partly(function: &mut Function) -> bool {
    let loops = Loops::new(&Graph::new(function));
    let homes = function.homes();
    let mut room = room(function);
    let mut plans = Vec::new();
    for (id, shape) in loops.all.iter().enumerate().filter(|(_, shape)| shape.innermost) {
        let is_invariant = |value: Value| !loops.contains(id, homes[value.index()]);
        let edges = shape.blocks.iter().flat_map(|&block| function[block].terminator.edges());
        if edges.filter(|edge| !loops.contains(id, edge.to)).count() == 1
            && let Some(rotated) = Rotated::new(function, shape)
            && let Some(test) = rotated.test(&is_invariant)
            && let Some(factors) = factors(&rotated, &is_invariant)
            && reserve(&rotated, factors.iter().sum(), &mut room).is_some()
        {
            plans.push((shape, rotated.back, test, factors));
        }
    }
    if plans.is_empty() {
        return false;
    }
    // The count is worked out first, and the exit gets a block of its own, so that their operands use cells.
    let counts: Vec<_> =
        plans.iter().map(|(shape, back, test, _)| prepare(function, shape, *back, test)).collect();
    let cells = Cells::for_escaping_values(
        function,
        &plans.iter().map(|plan| &plan.0.blocks[..]).collect::<Vec<_>>(),
    );
    for ((shape, back, _, factors), trips) in plans.into_iter().zip(counts) {
        cascade(function, shape, back, &factors, trips, &cells);
    }
    cells.resolve(function);
    true
}

fn factors(rotated: &Rotated, is_invariant: &dyn Fn(Value) -> bool) -> Option<Vec<u32>> {
    let function = rotated.function;
    if let Unroll::By(factor) = function[rotated.shape.header].unroll {
        return (2..=LARGEST_LOOP).contains(&factor).then(|| vec![factor, 1]);
    }
    let count = |counts: &dyn Fn(Value, &Node) -> bool| {
        rotated.body().filter(|&it| counts(it, &function[it])).count() as u32
    };
    let synchronises =
        count(&|_, node| matches!(node.op, Op::Native(op) if op == isa::Op::Bar || op.takes_member_mask()))
            > 0;
    let is_logic = |node: &Node| node.ty == Type::Bool && matches!(node.op, Op::Integer(_));
    let first = match count(&|_, node| !is_scaling(function, node) && !is_logic(node)) + calls(rotated) {
        _ if synchronises => 1,
        ..=FOURFOLD_SIZE => 4,
        size => 1 + u32::from(size <= TWOFOLD_SIZE),
    };
    let counting =
        rotated.derived(counters(function, rotated.shape).iter().map(|it| it.parameter), is_invariant);
    let work = first
        * count(&|value, node| {
            let folds = matches!(
                node.op,
                Op::Extend { .. } | Op::Word(_) | Op::Pack | Op::Float(Arithmetic::Mul | Arithmetic::Neg, _)
            );
            !(folds
                || is_scaling(function, node)
                || counting.contains(&value)
                || node.ty == Type::B64 && node.op == Op::Integer(Integer::ADD))
        });
    let loads =
        first * count(&|_, node| matches!(node.op, Op::Load { memory, .. } if memory.space == Space::Global));
    let divides = count(&|_, node| node.op.is_long()) > 0;
    let is_short = work <= LITTLE_WORK || work <= WORK_WITH_LOADS && (1..=FEW_LOADS).contains(&loads);
    let mut factors = if is_short && !divides && rotated.shape.blocks.len() == 1 {
        vec![4 * first, 2 * first]
    } else {
        Vec::new()
    };
    factors.extend([first, 1]);
    factors.dedup();
    (factors.len() > 1).then_some(factors)
}

fn prepare(function: &mut Function, shape: &Loop, back: usize, test: &Test) -> Value {
    let (latch, exit) = (shape.latches[0], function.add_block());
    let leaving =
        std::mem::replace(&mut function[latch].terminator.edges_mut()[1 - back], Edge::new(exit, &[]));
    function[exit] =
        Block { terminator: Terminator::Jump(leaving), span: function[latch].span, ..Block::default() };
    let span = function[latch].span;
    Builder::edit(function, shape.preheader, |b| {
        b.span = span;
        test.trips(b)
    })
}

/// For each factor: `if left >= factor { do { that many trips; left -= factor } while left >= factor }`.
fn cascade(function: &mut Function, shape: &Loop, back: usize, factors: &[u32], trips: Value, cells: &Cells) {
    let latch = shape.latches[0];
    let (exit, nexts) =
        (function[latch].terminator.edges()[1 - back].to, function.passed(latch, shape.header).to_vec());
    let types: Vec<_> = nexts.iter().chain([&trips]).map(|&value| function[value].ty).collect();
    let checks: Vec<_> = factors.iter().map(|_| function.add_block()).collect();
    let entry = &mut function[shape.preheader].terminator.edges_mut()[0];
    entry.to = checks[0];
    entry.args.push(trips);
    let may_unroll_fully = function[shape.header].unroll != Unroll::By(factors[0]);
    for (stage, &factor) in factors.iter().enumerate() {
        let (first, last) = chain(function, shape, back, factor);
        function[first].unroll =
            if may_unroll_fully || factor == 1 { Unroll::Automatic } else { Unroll::By(1) };
        function[checks[stage]].span = function[latch].span;
        let state: Vec<_> = types.iter().map(|&ty| function.add_parameter(checks[stage], ty)).collect();
        let left = function.add_parameter(first, function[trips].ty);
        let decide = |b: &mut Builder, state: &[Value]| {
            let enough = b.constant(b.ty(trips), factor.into());
            let enough = b.compare(Compare::Ge, false, state[state.len() - 1], enough);
            let onward = checks.get(stage + 1).map_or(Edge::new(exit, &[]), |&next| Edge::new(next, state));
            b.end(Terminator::Branch(enough, [Edge::new(first, state), onward]));
        };
        Builder::edit(function, checks[stage], |b| {
            // What the next trip would start with is also what the last one left, so it needs no second register.
            for (next, &value) in nexts.iter().zip(&state) {
                cells.holding.get(next).map(|&cell| b.emit(Op::Set(cell), &[value], Type::Void));
            }
            decide(b, &state);
        });
        let mut state = function[last].terminator.edges()[back].args.clone();
        Builder::edit(function, last, |b| {
            state.push(b.immediate(Integer::SUB, left, factor.into()));
            decide(b, &state);
        });
    }
}
