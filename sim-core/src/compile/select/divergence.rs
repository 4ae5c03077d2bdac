//! Which branches can split a warp, and where its lanes meet again.

use crate::compile::ir::*;
use crate::isa::{self, Space, Special};

/// For each block that branches, the first block that both ways must reach, if there is one. Lanes that go
/// to a block that `leaves` are not waited for, so a branch to one splits nothing, unless it ends a loop.
pub fn joins(
    mut successors: Vec<Vec<BlockId>>,
    graph: &Graph,
    leaves: &dyn Fn(BlockId) -> bool,
) -> Vec<Option<Option<BlockId>>> {
    // The graph backwards, from an exit numbered 0.
    let mut reversed = vec![Vec::new(); successors.len() + 1];
    for &id in &graph.order {
        let targets = &mut successors[id.index()];
        let goes_back = targets.iter().any(|to| graph.rank[to.index()] <= graph.rank[id.index()]);
        let staying: Vec<_> = targets.iter().copied().filter(|&to| !leaves(to)).collect();
        if staying.is_empty() || goes_back && staying.len() < targets.len() {
            reversed[0].push(BlockId(id.0 + 1));
        }
        staying.iter().for_each(|to| reversed[to.index() + 1].push(BlockId(id.0 + 1)));
        *targets = staying;
    }
    let after = Graph::from_successors(&reversed);
    let join = |(index, targets): (usize, &Vec<BlockId>)| {
        (graph.reaches(BlockId(index as u32)) && targets.len() > 1)
            .then(|| after.parent[index + 1].0.checked_sub(1).map(BlockId))
    };
    successors.iter().enumerate().map(join).collect()
}

pub struct Divergence {
    /// For each block: whether only some of the warp may be running it.
    pub partial: Vec<bool>,
    /// For each block: whether its branch may split the warp.
    pub splits: Vec<bool>,
}

impl Divergence {
    pub fn new(function: &Function, graph: &Graph, loops: &Loops) -> Self {
        let targets = |block: &Block| block.terminator.edges().iter().map(|edge| edge.to).collect();
        let is_trap = |value: &Value| matches!(function[*value].op, Op::Native(isa::Op::Trap { .. }));
        let leaves = |id: BlockId| function[id].only_exits() || function[id].body.last().is_some_and(is_trap);
        let joins = joins(function.blocks.iter().map(targets).collect(), graph, &leaves);
        let mut this = Self { partial: vec![false; joins.len()], splits: vec![false; joins.len()] };
        let mut varies = vec![false; function.nodes.len()];
        let mut explored = vec![None; joins.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &id in &graph.order {
                for &value in &function[id].body {
                    let node = &function[value];
                    varies[value.index()] =
                        differs_by_lane(node.op) || node.args.iter().any(|arg| varies[arg.index()]);
                }
                let mut vary = |varies: &mut [bool], value: &Value| {
                    changed |= !std::mem::replace(&mut varies[value.index()], true)
                };
                for edge in function[id].terminator.edges() {
                    for (parameter, arg) in function[edge.to].parameters.iter().zip(&edge.args) {
                        if varies[arg.index()] {
                            vary(&mut varies, parameter);
                        }
                    }
                }
                let splits =
                    function[id].terminator.condition().is_some_and(|condition| varies[condition.index()]);
                let Some(join) = joins[id.index()].filter(|_| splits && !this.splits[id.index()]) else {
                    continue;
                };
                this.splits[id.index()] = true;
                let mut pending = vec![id];
                while let Some(from) = pending.pop() {
                    for Edge { to, .. } in function[from].terminator.edges() {
                        // The lanes that enter a loop together still count its trips together.
                        if loops.headed_by(*to).is_none_or(|inner| loops.contains(inner, id)) {
                            function[*to]
                                .parameters
                                .iter()
                                .for_each(|parameter| vary(&mut varies, parameter));
                        }
                        if Some(*to) != join && explored[to.index()].replace(join) != Some(join) {
                            this.partial[to.index()] = true;
                            pending.push(*to);
                        }
                    }
                }
            }
        }
        this
    }
}

fn differs_by_lane(op: Op) -> bool {
    match op {
        Op::Native(isa::Op::S2r(special)) => matches!(special, Special::ThreadIdx(_) | Special::Lane),
        Op::Native(isa::Op::Shfl(_) | isa::Op::Match | isa::Op::Hmma { .. }) | Op::Atomic { .. } => true,
        Op::Load { memory, .. } => matches!(memory.space, Space::Local | Space::Generic),
        _ => false,
    }
}
