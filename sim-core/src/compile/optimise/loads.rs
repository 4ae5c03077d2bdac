//! Reuses what was loaded or stored before, and hoists loads that a loop cannot change.

use super::rewrite::{Rewriter, rewrite};
use crate::compile::ir::*;
use crate::isa::Space;

/// How many recent accesses are remembered.
const REMEMBERED: usize = 160;

struct Known {
    address: Value,
    memory: Memory,
    value: Value,
    block: BlockId,
}

/// What an operation may change.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    To(Memory),
    /// Whatever other threads can write.
    Visible,
}

impl Write {
    fn of(op: Op) -> Option<Self> {
        match op {
            Op::Store { memory } | Op::Atomic { memory, .. } => {
                Some(Self::To(Memory { bytes: 0, align: 0, ..memory }))
            }
            _ => op.orders_memory().then_some(Self::Visible),
        }
    }

    fn changes(self, memory: Memory) -> bool {
        match self {
            Self::To(written) => written.may_alias(memory),
            Self::Visible => !matches!(memory.space, Space::Constant | Space::Local),
        }
    }
}

pub fn reuse(function: &mut Function) {
    let writes = writes_in_loops(function);
    let mut known: Vec<Known> = Vec::new();
    let mut entered = vec![false; writes.len()];
    rewrite(function, &mut |rewriter, _, node| {
        if node.op.is_pure() {
            return rewriter.keep(node);
        }
        // Blocks come in an order in which only back edges bring writes that have not been seen.
        known.retain(|it| rewriter.loops.reducible || it.block == rewriter.block);
        for id in rewriter.loops.around(rewriter.block) {
            if !std::mem::replace(&mut entered[id], true) {
                known.retain(|it| !writes[id].iter().any(|write| write.changes(it.memory)));
            }
        }
        if let Some(write) = Write::of(node.op) {
            known.retain(|it| {
                !write.changes(it.memory) || is_beside(rewriter.function, node, it.address, it.memory)
            });
        }
        let block = rewriter.block;
        let (memory, value, result) = match node.op {
            Op::Load { memory, signed } if !memory.volatile => {
                let same = |it: &&Known| {
                    it.address == node.args[0]
                        && it.memory.bytes == memory.bytes
                        && it.memory.space == memory.space
                };
                let earlier = known.iter().filter(same).find(|it| rewriter.graph.dominates(it.block, block));
                match earlier {
                    Some(it) if memory.bytes >= 4 || rewriter[it.value].op == node.op => return it.value,
                    Some(it) => {
                        return rewriter.emit(
                            Op::Extend { bits: 8 * memory.bytes, signed },
                            &[it.value],
                            node.ty,
                        );
                    }
                    None => hoist(rewriter, &writes, memory, node.args[0]),
                }
                let value = rewriter.keep(node);
                (memory, value, value)
            }
            Op::Store { memory } if !memory.volatile => (memory, node.args[1], rewriter.keep(node)),
            _ => return rewriter.keep(node),
        };
        if known.len() == REMEMBERED {
            known.drain(..REMEMBERED / 4);
        }
        known.push(Known { address: node.args[0], memory, value, block: rewriter.block });
        rewriter.block = block;
        result
    });
}

/// Moves to the preheader for a load that every trip starts with.
fn hoist(rewriter: &mut Rewriter, writes: &[Vec<Write>], memory: Memory, address: Value) {
    while let Some(id) = rewriter.loops.headed_by(rewriter.block) {
        if !rewriter.is_invariant(id, &[address]) || writes[id].iter().any(|write| write.changes(memory)) {
            return;
        }
        rewriter.block = rewriter.loops.all[id].preheader;
    }
}

/// Whether an operation is an access to other bytes from the same base.
pub fn is_beside(function: &Function, node: Node, address: Value, memory: Memory) -> bool {
    let Some(own) = node.op.memory() else { return false };
    let [(base, start), (other_base, other)] = [node.args[0], address].map(|it| function.split_offset(it));
    base == other_base
        && !(1 - i64::from(memory.bytes)..own.bytes.into()).contains(&other.wrapping_sub(start))
}

fn writes_in_loops(function: &Function) -> Vec<Vec<Write>> {
    let writes_of = |found: &Loop| {
        let mut writes = Vec::new();
        let values = found.blocks.iter().flat_map(|&block| &function[block].body);
        for write in values.filter_map(|&value| Write::of(function[value].op)) {
            if !writes.contains(&write) {
                writes.push(write);
            }
        }
        writes
    };
    Loops::new(&Graph::new(function)).all.iter().map(writes_of).collect()
}
