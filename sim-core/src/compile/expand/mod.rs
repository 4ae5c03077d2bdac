//! Replaces the operations that the machine lacks by the sequences that nvcc uses for them.

mod atomics;
mod float;
mod integer;

use super::Options;
use super::ir::*;
use crate::isa::{self, Float, Space, Special};

/// The straight-line sequences, whose parts can then be shared and hoisted.
pub fn before_simplifying(function: &mut Function, options: &Options) {
    replace(function, &mut |b, _, mut node| match node.op {
        Op::Integer(op) if let Some(value) = integer::straight(b, op, node.args[0], node.args[1]) => {
            Some(value)
        }
        _ if options.compute_capability >= 90
            && node.args.iter().any(|&arg| shared_offset(b, arg).is_some()) =>
        {
            node.args
                .iter_mut()
                .for_each(|arg| *arg = shared_offset(b, *arg).map_or(*arg, |it| in_cluster(b, it)));
            Some(b.emit(node.op, &node.args, node.ty))
        }
        _ => None,
    });
}

/// The sequences that branch.
pub fn with_branches(function: &mut Function, options: &Options) {
    let uses = function.use_counts();
    replace(function, &mut |b, value, node| match node.op {
        Op::Float(Arithmetic::Div, Float::F32) => Some(float::divide(b, node.args[0], node.args[1])),
        Op::Float(Arithmetic::Sqrt, Float::F32) => Some(float::square_root(b, node.args[0])),
        Op::Integer(op @ (Integer::Div { .. } | Integer::Rem { .. })) => {
            Some(integer::divide_wide(b, op, &node.args))
        }
        // The optimiser may have made new ones.
        Op::Integer(op) => integer::straight(b, op, node.args[0], node.args[1]),
        Op::Atomic { .. } => atomics::expand(b, node, uses[value.index()] > 0, options),
        _ => None,
    });
}

fn shared_offset(b: &Builder, value: Value) -> Option<u32> {
    let Node { op: Op::Variable(id), ty: Type::B32, .. } = b.function[value] else { return None };
    Some(&b.function.variables[id.index()].variable)
        .filter(|it| it.space == Space::Shared)
        .map(|it| it.offset)
}

/// From sm_90 a shared address starts with the block's place in its cluster.
fn in_cluster(b: &mut Builder, offset: u32) -> Value {
    let rank = b.native(isa::Op::S2r(Special::ClusterRank), &[], Type::B32);
    let offset = b.constant(Type::B32, offset.into());
    b.native(isa::Op::Lea { shift: 24 }, &[rank, offset], Type::B32)
}

/// Offers each operation to `expand`, which may write others in its place and even start new blocks.
fn replace(function: &mut Function, expand: &mut dyn FnMut(&mut Builder, Value, Node) -> Option<Value>) {
    let mut replacements: Vec<_> = (0..function.nodes.len() as u32).map(Value).collect();
    for id in Graph::new(function).order {
        let (body, span) = (std::mem::take(&mut function[id].body), function[id].span);
        let mut terminator = std::mem::take(&mut function[id].terminator);
        Builder::edit(function, id, |b| {
            for value in body {
                b.function[value].args.iter_mut().for_each(|arg| *arg = replacements[arg.index()]);
                b.span = b.function[value].span;
                match expand(b, value, b.function[value]) {
                    Some(replacement) => {
                        b.function.name(replacement, b.function[value].local);
                        replacements[value.index()] = replacement;
                    }
                    None => b.append(value),
                }
            }
            terminator.map_uses(&mut |value| replacements[value.index()]);
            b.span = span;
            b.end(terminator);
        });
    }
}

/// `if condition { yes } else { no }`.
fn choose(b: &mut Builder, condition: Value, arms: [&dyn Fn(&mut Builder) -> Value; 2]) -> Value {
    let [yes, no, join] = [(); 3].map(|()| b.new_block());
    b.branch(condition, yes, no);
    let mut ty = Type::Void;
    for (block, arm) in [yes, no].into_iter().zip(arms) {
        b.switch_to(block);
        let value = arm(b);
        ty = b.ty(value);
        b.end(Terminator::Jump(Edge::new(join, &[value])));
    }
    b.switch_to(join);
    b.function[join].span = b.span;
    b.function.add_parameter(join, ty)
}
