//! The atomics that are not one instruction: shared memory has no floating-point or 64-bit adder, and one
//! lane adds for its whole warp where all add to the same counter.

use super::choose;
use crate::compile::Options;
use crate::compile::ir::*;
use crate::isa::{self, Atomic, Compare, Float, Shuffle, Space, Special, Vote};
use crate::launch::Element;

pub fn expand(b: &mut Builder, node: Node, is_used: bool, options: &Options) -> Option<Value> {
    let Op::Atomic { memory, operation, element } = node.op else { return None };
    let (is_integer, adds) = (!element.is_float() && memory.bytes == 4, operation == Atomic::Add);
    let is_fixed = |value: Value| is_same_in_block(&b.function, value, 6);
    match (memory.space, element) {
        (Space::Shared, Element::F32 | Element::F64 | Element::I64 | Element::U64) if adds => {
            Some(swap_until_unchanged(b, memory, element, &node.args))
        }
        (Space::Global, _) if is_integer && is_fixed(node.args[0]) => {
            let reduces = matches!(
                operation,
                Atomic::Add | Atomic::Min | Atomic::Max | Atomic::And | Atomic::Or | Atomic::Xor
            );
            if adds && is_fixed(node.args[1]) {
                Some(add_for_warp(b, node, is_used))
            } else if reduces && !is_used && options.compute_capability >= 80 {
                let active = active_lanes(b);
                let redux = isa::Op::Redux { operation, signed: element.is_signed() };
                let total = b.native(redux, &[node.args[1], active], Type::B32);
                Some(in_last_lane(b, node, active, total).0)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_same_in_block(function: &Function, value: Value, depth: u32) -> bool {
    match function[value] {
        Node { op: Op::Native(isa::Op::S2r(special)), .. } => matches!(special, Special::BlockIdx(_)),
        Node { op, args, .. } => {
            op.is_pure() && depth > 0 && args.iter().all(|&arg| is_same_in_block(function, arg, depth - 1))
        }
    }
}

fn swap_until_unchanged(b: &mut Builder, memory: Memory, element: Element, args: &[Value]) -> Value {
    let (again, done, ty) = (b.new_block(), b.new_block(), b.ty(args[1]));
    b.jump(again);
    b.switch_to(again);
    let old = b.load(Memory { volatile: true, ..memory }, false, args[0]);
    let new = match element {
        Element::F32 => b.float(Arithmetic::Add, Float::F32, &[old, args[1]]),
        Element::F64 => b.float(Arithmetic::Add, Float::F64, &[old, args[1]]),
        _ => b.integer(Integer::ADD, old, args[1]),
    };
    let element = if ty == Type::B64 { Element::U64 } else { Element::U32 };
    let found =
        b.emit(Op::Atomic { memory, operation: Atomic::CompareAndSwap, element }, &[args[0], new, old], ty);
    let lost = b.compare(Compare::Ne, false, found, old);
    b.branch(lost, again, done);
    b.switch_to(done);
    old
}

fn active_lanes(b: &mut Builder) -> Value {
    let args = [b.constant(Type::Bool, 1), b.constant(Type::B32, 0)];
    b.native(isa::Op::Vote(Vote::Any), &args, Type::B32)
}

/// Gives the old value, which only that lane has, then that lane's number and each lane's own.
fn in_last_lane(b: &mut Builder, node: Node, active: Value, total: Value) -> (Value, Value, Value) {
    let last = b.native(isa::Op::Flo, &[active], Type::B32);
    let lane = b.native(isa::Op::S2r(Special::Lane), &[], Type::B32);
    let is_last = b.compare(Compare::Eq, false, lane, last);
    (choose(b, is_last, [&|b| b.emit(node.op, &[node.args[0], total], node.ty), &|_| total]), last, lane)
}

fn add_for_warp(b: &mut Builder, node: Node, is_used: bool) -> Value {
    let share = |b: &mut Builder, lanes: Value| {
        let count = b.native(isa::Op::Popc, &[lanes], Type::B32);
        if b.function.bits(node.args[1]) == Some(1) {
            count
        } else {
            b.integer(Integer::MUL, count, node.args[1])
        }
    };
    let active = active_lanes(b);
    let total = share(b, active);
    let (old, last, lane) = in_last_lane(b, node, active, total);
    if !is_used {
        return old;
    }
    let [width, ones] = [32, u64::MAX].map(|bits| b.constant(Type::B32, bits));
    let start = b.native(isa::Op::Shfl(Shuffle::Index), &[old, last, width, active], Type::B32);
    let from_here = b.integer(Integer::Shl { exact: false }, ones, lane);
    let below = b.integer(Integer::Xor, from_here, ones);
    let before = b.integer(Integer::And, active, below);
    let taken = share(b, before);
    b.integer(Integer::ADD, start, taken)
}
