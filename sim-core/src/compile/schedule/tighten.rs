//! Finds an order that needs fewer registers than the source's, where that needs many.

use super::dependences::Dependences;
use crate::compile::machine::{Code, Liveness};

/// Any two accesses may change places, so the work is quadratic in the length of a block.
const LONGEST_BLOCK: usize = 3000;

/// `plenty` vector registers are not worth saving.
pub fn tighten(code: &mut Code, liveness: &Liveness, plenty: i32) {
    for index in 0..code.blocks.len() {
        let (block, live) = (&code.blocks[index], [&liveness.live_in[index][..], &liveness.live_out[index]]);
        let written: usize = block.insts.iter().map(|inst| inst.writes().count()).sum();
        if block.insts.len() > LONGEST_BLOCK || (live[0].len() + written) as i32 <= plenty {
            continue;
        }
        let graph = Dependences::new(code, block, live, LONGEST_BLOCK);
        let peak = |order: &[usize]| {
            graph.pressure(order.iter().copied()).iter().map(|live| live[0]).max().unwrap_or(0)
        };
        let present = peak(&(0..block.insts.len()).collect::<Vec<_>>());
        if present > plenty {
            let order = on_demand(&graph);
            if peak(&order) < present {
                code.blocks[index].insts = order.into_iter().map(|at| block.insts[at]).collect();
            }
        }
    }
}

/// Finishes one result at a time, and computes nothing until that needs it.
fn on_demand(graph: &Dependences) -> Vec<usize> {
    let count = graph.tasks.len();
    let mut needs = vec![Vec::new(); count];
    for (index, task) in graph.tasks.iter().enumerate() {
        task.followers.iter().for_each(|&(follower, _)| needs[follower].push(index));
    }
    // The longest chain goes first, while the others hold no registers yet.
    let mut depths = vec![0; count];
    for index in 0..count {
        depths[index] = needs[index].iter().map(|&need| depths[need] + 1).max().unwrap_or(0);
        needs[index].sort_by_key(|&need| (depths[need], std::cmp::Reverse(need)));
    }
    let is_result = |index: &usize| {
        graph.tasks[*index].writes.iter().any(|&held| graph.held[held].readers.last() == Some(&count))
    };
    let (mut order, mut seen) = (Vec::with_capacity(count), vec![false; count]);
    for goal in (0..count)
        .filter(is_result)
        .chain((0..count).filter(|&index| graph.tasks[index].followers.is_empty()))
    {
        let mut stack = vec![goal];
        while let Some(&index) = stack.last() {
            match needs[index].pop() {
                Some(need) => stack.extend((!seen[need]).then_some(need)),
                None => order.extend(stack.pop().filter(|&index| !std::mem::replace(&mut seen[index], true))),
            }
        }
    }
    order
}
