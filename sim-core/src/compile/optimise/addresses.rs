//! Computes each address as cheaply as it can: at a constant offset or one multiply-add from an earlier
//! one, or as a pointer that its loop steps. Constants end up outermost, where accesses absorb them.

use super::linear::{Monomial, SIGN_EXTEND, Sum, Sums, arithmetic};
use super::trips::{Counter, counters};
use crate::compile::ir::*;
use rustc_hash::FxHashMap;

/// How many earlier addresses are tried.
const RECENT: usize = 24;
/// More pointers than this in one loop cost more in registers than they save.
const MOST_POINTERS: usize = 8;
const DEPTH: u32 = 10;

/// An address, or one near it, that is already computed.
struct Anchor {
    sum: Sum,
    value: Value,
    block: BlockId,
    /// The loop that steps it.
    stepped_by: Option<usize>,
}

struct Sharer {
    graph: Graph,
    loops: Loops,
    homes: Vec<BlockId>,
    counters: Vec<Vec<Counter>>,
    pointers: Vec<usize>,
    sums: Sums,
    anchors: Vec<Anchor>,
}

pub fn share(function: &mut Function) {
    let graph = Graph::new(function);
    let loops = Loops::new(&graph);
    let order = loops.layout(&graph);
    let counters = loops.all.iter().map(|shape| counters(function, shape)).collect();
    let (homes, pointers) = (function.homes(), vec![0; loops.all.len()]);
    let mut sharer =
        Sharer { graph, loops, homes, counters, pointers, sums: Sums::default(), anchors: Vec::new() };
    let mut steps = Vec::new();
    let mut replaced = Vec::new();
    for id in order {
        let body = std::mem::take(&mut function[id].body);
        Builder::edit(function, id, |b| {
            for value in body {
                let node = b.function[value];
                b.span = node.span;
                if node.op.memory().is_some() {
                    replaced.push((value, sharer.address(b, id, node.args[0], &mut steps)));
                }
                b.append(value);
            }
        });
    }
    replaced.into_iter().for_each(|(access, address)| function[access].args[0] = address);
    for Step { id, pointer, by } in steps {
        let Loop { header, ref latches, .. } = sharer.loops.all[id];
        let next = Builder::edit(function, latches[0], |b| add_sum(b, pointer, &by));
        let edges = function[latches[0]].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.to == header).for_each(|edge| edge.args.push(next));
    }
}

/// What a loop's latch must add to a new pointer.
struct Step {
    id: usize,
    pointer: Value,
    by: Sum,
}

fn fits(offset: i64) -> bool {
    offset.unsigned_abs() < 1 << 23
}

fn add_sum(b: &mut Builder, mut total: Value, sum: &Sum) -> Value {
    for (monomial, scale) in &sum.terms {
        let mut term = monomial[1..]
            .iter()
            .fold(monomial[0], |product, &factor| b.integer(Integer::MUL, product, factor));
        if b.ty(term) != b.ty(total) {
            term = b.extend(term, 32, true, Type::B64);
        }
        let scaled = b.immediate(Integer::MUL, term, *scale as u64);
        total = b.integer(Integer::ADD, total, scaled);
    }
    b.immediate(Integer::ADD, total, sum.constant as u64)
}

impl Sharer {
    fn address(&mut self, b: &mut Builder, block: BlockId, address: Value, steps: &mut Vec<Step>) -> Value {
        let sum = self.sums.of(&b.function, address);
        if sum.terms.is_empty() || !fits(sum.constant) {
            return address;
        }
        let around = self.loops.of[block.index()];
        let mut stepped_by = None;
        let (value, constant) =
            if let Some((anchor, difference)) = self.nearest(&b.function, block, address, &sum) {
                if difference.terms.is_empty() {
                    return add_sum(b, anchor, &difference);
                }
                (add_sum(b, anchor, &Sum { constant: 0, ..difference.clone() }), difference.constant)
            } else if let Some(id) = around.filter(|&id| self.pointers[id] < MOST_POINTERS)
                && let Some(by) = self.step(&b.function, id, &sum)
                && let Some(pointer) = self.add_pointer(b, id, address)
            {
                b.switch_to(block);
                steps.push(Step { id, pointer, by });
                stepped_by = around;
                (pointer, 0)
            } else {
                let address = self.share_index(b, block, address).unwrap_or(address);
                Some(strip(b, address, false, DEPTH)).filter(|it| fits(it.1)).unwrap_or((address, 0))
            };
        self.remember(Anchor {
            sum: Sum { constant: sum.constant - constant, ..sum },
            value,
            block,
            stepped_by,
        });
        b.immediate(Integer::ADD, value, constant as u64)
    }

    fn remember(&mut self, anchor: Anchor) {
        let around = self.loops.of[anchor.block.index()];
        if self.anchors.len() >= 2 * RECENT {
            let mut age = 0..;
            self.anchors.retain(|it| {
                age.next() >= Some(RECENT) || it.stepped_by.is_some() && it.stepped_by == around
            });
        }
        self.anchors.push(anchor);
    }

    /// An index that may wrap cannot be taken out of its extension, but it can still follow from an earlier one.
    fn share_index(&mut self, b: &mut Builder, block: BlockId, address: Value) -> Option<Value> {
        let mut path = Vec::new();
        let mut index = address;
        while b.ty(index) == Type::B64 && path.len() < 3 {
            let node = b.function[index];
            let side = match node.op {
                Op::Integer(Integer::Add { .. }) => usize::from(!matches!(
                    b.function[node.args[0]].op,
                    Op::Integer(Integer::Mul { .. }) | Op::Extend { .. }
                )),
                Op::Integer(Integer::Mul { .. }) | Op::Extend { bits: 32, .. } => 0,
                _ => return None,
            };
            path.push((node, side));
            index = node.args[side];
        }
        let may_wrap = path.last()?.0.op != SIGN_EXTEND || arithmetic(&b.function[index], true).is_none();
        if b.ty(index) != Type::B32 || !may_wrap || arithmetic(&b.function[index], false).is_none() {
            return None;
        }
        let sum = self.sums.of(&b.function, index);
        let found = self.nearest(&b.function, block, index, &sum).filter(|_| sum.terms.len() > 2);
        let value = found.map_or(index, |(anchor, difference)| add_sum(b, anchor, &difference));
        self.remember(Anchor { sum, value, block, stepped_by: None });
        Some(path.into_iter().rev().fold(value, |inner, (mut node, side)| {
            node.args[side] = inner;
            b.emit(node.op, &node.args, node.ty)
        }))
    }

    /// The latest anchor that differs by a constant, or failing that by one term.
    fn nearest(
        &self,
        function: &Function,
        block: BlockId,
        address: Value,
        sum: &Sum,
    ) -> Option<(Value, Sum)> {
        let (ty, around) = (function[address].ty, self.loops.of[block.index()]);
        let mut best = None;
        for anchor in self.anchors.iter().rev().filter(|anchor| function[anchor.value].ty == ty) {
            let source = self.loops.of[anchor.block.index()];
            let is_left = source.is_some_and(|id| !self.loops.contains(id, block));
            let is_stepped = anchor.stepped_by.is_some() && anchor.stepped_by == around;
            if !is_stepped && (is_left || !self.graph.dominates(anchor.block, block)) {
                continue;
            }
            let difference = sum.clone().plus(&anchor.sum, -1);
            // A pointer from another block would hold two registers all the way here.
            let is_near = anchor.block == block || is_stepped || ty == Type::B32;
            match difference.terms[..] {
                [] => return Some((anchor.value, difference)),
                [(monomial, scale)] if is_near && best.is_none() && i32::try_from(scale).is_ok() => {
                    let is_index = function[monomial[0]].ty == Type::B32
                        && !matches!(function[monomial[0]].op, Op::Slot(_) | Op::Variable(_));
                    // Taking a term away would only remake what the anchor was built from.
                    let remains = sum.terms.iter().any(|term| term.0 == monomial);
                    best = (is_index && remains).then_some((anchor.value, difference));
                }
                _ => {}
            }
        }
        best
    }

    /// How much an address moves on each trip, if that is the same every time and worth a pointer.
    fn step(&self, function: &Function, id: usize, sum: &Sum) -> Option<Sum> {
        let mut by = Sum::default();
        for (monomial, scale) in &sum.terms {
            let (varying, fixed): (Vec<Value>, Vec<Value>) =
                monomial.iter().partition(|&&it| self.varies(id, it));
            match varying[..] {
                [] => {}
                [value] => {
                    let counter = self.counters[id].iter().find(|counter| counter.parameter == value)?;
                    let is_index = function[value].ty == Type::B32;
                    if !counter.exact && is_index || monomial.len() == 1 && *scale == 1 && !is_index {
                        return None;
                    }
                    by.add_term(Monomial::new(&fixed), scale.wrapping_mul(counter.step));
                }
                _ => return None,
            }
        }
        (by.terms.len() + usize::from(by.constant != 0) == 1).then_some(by)
    }

    fn varies(&self, id: usize, value: Value) -> bool {
        self.homes.get(value.index()).is_some_and(|&home| self.loops.contains(id, home))
    }

    /// A new parameter of the loop, which starts as the address on the first trip.
    fn add_pointer(&mut self, b: &mut Builder, id: usize, address: Value) -> Option<Value> {
        let Loop { header, preheader, .. } = self.loops.all[id];
        let mut firsts = self.counters[id].iter().map(|counter| (counter.parameter, counter.first)).collect();
        let mut made = Vec::new();
        let first = self.on_first_trip(&mut b.function, id, address, 2 * DEPTH, &mut firsts, &mut made)?;
        self.pointers[id] += 1;
        b.function[preheader].body.extend(made);
        b.function[preheader].terminator.edges_mut()[0].args.push(first);
        Some(b.function.add_parameter(header, b.function[address].ty))
    }

    fn on_first_trip(
        &self,
        function: &mut Function,
        id: usize,
        value: Value,
        depth: u32,
        firsts: &mut FxHashMap<Value, Value>,
        made: &mut Vec<Value>,
    ) -> Option<Value> {
        if !self.varies(id, value) || firsts.contains_key(&value) {
            return Some(*firsts.get(&value).unwrap_or(&value));
        }
        let mut node = Some(function[value]).filter(|node| node.op.is_pure())?;
        for arg in node.args.iter_mut() {
            *arg = self.on_first_trip(function, id, *arg, depth.checked_sub(1)?, firsts, made)?;
        }
        let first = function.add(node.op, &node.args, node.ty, node.span);
        made.push(first);
        firsts.insert(value, first);
        Some(first)
    }
}

/// A value as what is left without its constant terms, and their total.
fn strip(b: &mut Builder, value: Value, extended: bool, depth: u32) -> (Value, i64) {
    let node = b.function[value];
    let whole = (value, 0);
    if let Some(constant) = b.function.signed(value) {
        return (b.constant(node.ty, 0), constant);
    }
    if depth == 0 {
        return whole;
    }
    if node.op == SIGN_EXTEND {
        let (rest, constant) = strip(b, node.args[0], true, depth - 1);
        return if rest == node.args[0] { whole } else { (b.emit(node.op, &[rest], node.ty), constant) };
    }
    let Some(op) = arithmetic(&node, extended) else { return whole };
    let scale = match (op, b.function.signed(node.args[1])) {
        (Integer::Mul { .. }, None) => return whole,
        (Integer::Mul { .. }, scale) => scale,
        _ => None,
    };
    if let Some(masked) =
        scale.filter(|_| !extended).and_then(|scale| scale_inside_mask(b, node.args[0], scale))
    {
        return (masked, 0);
    }
    let (left, first) = strip(b, node.args[0], extended, depth - 1);
    let (right, constant) = match (scale, op) {
        (Some(scale), _) => (node.args[1], first.wrapping_mul(scale)),
        (None, op) => {
            let (right, second) = strip(b, node.args[1], extended, depth - 1);
            (
                right,
                if matches!(op, Integer::Add { .. }) {
                    first.wrapping_add(second)
                } else {
                    first.wrapping_sub(second)
                },
            )
        }
    };
    if node.args[..] == [left, right] { whole } else { (b.integer(op, left, right), constant) }
}

/// `((x + c) & m) * 2^k` is `(x * 2^k + c * 2^k) & (m * 2^k)`, in which neighbours share the product.
fn scale_inside_mask(b: &mut Builder, masked: Value, scale: i64) -> Option<Value> {
    let Node { op: Op::Integer(Integer::And), args, ty: Type::B32, .. } = b.function[masked] else {
        return None;
    };
    let mask = b.function.bits(args[1]).filter(|_| scale > 0 && scale.count_ones() == 1)?;
    let (rest, constant) = strip(b, args[0], false, 3);
    let scaled = b.immediate(Integer::MUL, rest, scale as u64);
    let moved = b.immediate(Integer::ADD, scaled, constant.wrapping_mul(scale) as u64);
    Some(b.immediate(Integer::And, moved, mask.wrapping_mul(scale as u64)))
}
