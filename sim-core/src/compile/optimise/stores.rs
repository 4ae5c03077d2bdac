//! Saves trips to memory for a place that is updated again and again, such as `c[i] += ...` in a loop.

use super::cells::Cells;
use super::loads::is_beside;
use super::trips::Rotated;
use crate::compile::ir::*;

/// Every pair of accesses is compared, in a loop and in a stretch of a block.
const MOST_ACCESSES: usize = 64;

fn is_same_place(node: &Node, other: &Node) -> bool {
    let plain = |node: &Node| match node.op {
        Op::Load { memory, .. } | Op::Store { memory } if !memory.volatile => {
            Some((node.args[0], memory.bytes, memory.space))
        }
        _ => None,
    };
    plain(node).is_some() && plain(node) == plain(other)
}

/// Whether an operation could see or change what an access touches.
fn may_touch(function: &Function, node: &Node, access: &Node) -> bool {
    match (node.op.memory(), access.op.memory()) {
        (Some(own), Some(memory)) => {
            own.may_alias(memory) && !is_beside(function, *node, access.args[0], memory)
        }
        _ => node.op.orders_memory(),
    }
}

/// Keeps the place's value in a register: it is loaded before the loop and, if nothing else in the loop
/// could see it, stored only afterwards.
pub fn carry(function: &mut Function) -> bool {
    let loops = Loops::new(&Graph::new(function));
    let homes = function.homes();
    let (mut cells, mut changed) = (Cells::default(), false);
    for (id, shape) in loops.all.iter().enumerate().filter(|(_, shape)| shape.innermost) {
        let body = shape.blocks.iter().flat_map(|&block| function[block].body.iter().copied());
        let accesses: Vec<_> = body.filter(|&value| !function[value].op.is_pure()).collect();
        let edges = shape.blocks.iter().flat_map(|&block| function[block].terminator.edges());
        let leaves_once = edges.filter(|edge| !loops.contains(id, edge.to)).count() == 1;
        let exit = Rotated::new(function, shape).filter(|_| leaves_once).map(|rotated| 1 - rotated.back);
        for &first in
            accesses.iter().filter(|it| homes[it.index()] == shape.header && accesses.len() <= MOST_ACCESSES)
        {
            let load = function[first];
            let is_word = matches!(load.op, Op::Load { memory, .. } if memory.bytes >= 4);
            if !is_word || homes.get(load.args[0].index()).is_none_or(|&home| loops.contains(id, home)) {
                continue;
            }
            let (own, mut others): (Vec<Value>, Vec<Value>) =
                accesses.iter().partition(|&&it| is_same_place(&function[it], &load));
            others.retain(|&other| may_touch(function, &function[other], &load));
            let stores: Vec<_> = own.iter().copied().filter(|&it| function[it].op.has_effect()).collect();
            if stores.is_empty() || others.iter().any(|&other| function[other].op.has_effect()) {
                continue;
            }
            let always_stores =
                stores.iter().any(|it| [shape.header, shape.latches[0]].contains(&homes[it.index()]));
            hold(
                function,
                shape,
                cells.add(load.ty, None),
                load,
                &own,
                exit.filter(|_| others.is_empty() && always_stores),
            );
            changed = true;
        }
    }
    if changed {
        cells.resolve(function);
    }
    changed
}

/// With an `exit` edge of the latch, the stores move there.
fn hold(function: &mut Function, shape: &Loop, cell: u32, load: Node, own: &[Value], exit: Option<usize>) {
    Builder::edit(function, shape.preheader, |b| {
        b.span = load.span;
        let loaded = b.emit(load.op, &load.args, load.ty);
        b.emit(Op::Set(cell), &[loaded], Type::Void);
    });
    let mut store = load;
    for &block in &shape.blocks {
        for value in std::mem::take(&mut function[block].body) {
            let node = function[value];
            if own.contains(&value) && node.op.has_effect() {
                store = node;
                function[value] = Node { op: Op::Set(cell), args: Arguments::new(&node.args[1..]), ..node };
                if exit.is_none() {
                    let kept = function.add(node.op, &node.args, node.ty, node.span);
                    function[block].body.push(kept);
                }
            } else if own.contains(&value) {
                function[value] = Node { op: Op::Get(cell), args: Arguments::default(), ..node };
            }
            function[block].body.push(value);
        }
    }
    if let Some(side) = exit {
        let after = function.add_block();
        let onward = std::mem::replace(
            &mut function[shape.latches[0]].terminator.edges_mut()[side],
            Edge::new(after, &[]),
        );
        Builder::edit(function, after, |b| {
            b.span = store.span;
            let last = b.emit(Op::Get(cell), &[], load.ty);
            b.emit(store.op, &[store.args[0], last], Type::Void);
            b.end(Terminator::Jump(onward));
        });
    }
}

/// Drops each store that a later one in its block replaces before anything could read it.
pub fn drop_overwritten(function: &mut Function) {
    for id in function.block_ids() {
        let mut later: Vec<Node> = Vec::new();
        let mut body = std::mem::take(&mut function[id].body);
        body.reverse();
        body.retain(|&value| {
            let node = &function[value];
            if !matches!(node.op, Op::Store { .. }) {
                later.retain(|store| node.op.is_pure() || !may_touch(function, node, store));
                return true;
            }
            let is_needed = !later.iter().any(|store| is_same_place(store, node));
            later.extend((is_needed && later.len() < MOST_ACCESSES).then_some(*node));
            is_needed
        });
        body.reverse();
        function[id].body = body;
    }
}
