//! The control-flow graph: order, predecessors and dominators.

use super::{BlockId, Function};

/// Describes the blocks that the entry reaches.
pub struct Graph {
    /// Reverse postorder, with a branch's first edge before its second.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`, or `u32::MAX`.
    pub rank: Vec<u32>,
    /// One entry for each edge.
    pub predecessors: Vec<Vec<BlockId>>,
    /// The immediate dominator; the entry is its own.
    pub parent: Vec<BlockId>,
    /// Each block's subtree of the dominator tree, as a start and a size in preorder.
    subtree: Vec<(u32, u32)>,
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let successors = |block: &super::Block| block.terminator.edges().iter().map(|edge| edge.to).collect();
        Self::from_successors(&function.blocks.iter().map(successors).collect::<Vec<_>>())
    }

    /// Node 0 is the entry.
    pub fn from_successors(successors: &[Vec<BlockId>]) -> Self {
        let count = successors.len();
        let order = reverse_postorder(successors);
        let mut rank = vec![u32::MAX; count];
        let mut predecessors = vec![Vec::new(); count];
        for (place, &block) in order.iter().enumerate() {
            rank[block.index()] = place as u32;
            successors[block.index()].iter().for_each(|to| predecessors[to.index()].push(block));
        }
        let (parent, subtree) = (vec![Function::ENTRY; count], vec![(0, 0); count]);
        let mut graph = Self { order, rank, predecessors, parent, subtree };
        graph.find_dominators();
        graph.number_subtrees();
        graph
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.rank[block.index()] != u32::MAX
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, size) = self.subtree[above.index()];
        (start..start + size).contains(&self.subtree[below.index()].0)
    }

    /// The dominator tree, with each block before those that it dominates and no gaps between them.
    pub fn preorder(&self) -> Vec<BlockId> {
        let mut order = self.order.clone();
        self.order.iter().for_each(|&block| order[self.subtree[block.index()].0 as usize] = block);
        order
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        if self.dominates(a, b) {
            return a;
        }
        while a != b {
            if self.rank[a.index()] > self.rank[b.index()] {
                a = self.parent[a.index()];
            } else {
                b = self.parent[b.index()];
            }
        }
        a
    }

    /// Cooper, Harvey and Kennedy's iteration.
    fn find_dominators(&mut self) {
        let mut first = true;
        loop {
            let mut changed = first;
            for place in 1..self.order.len() {
                let block = self.order[place].index();
                let known = |from: &BlockId| !first || self.rank[from.index()] < place as u32;
                let from = self.predecessors[block].iter().rev().copied().filter(known);
                let parent = from.reduce(|a, b| self.common_dominator(a, b)).unwrap_or(Function::ENTRY);
                changed |= std::mem::replace(&mut self.parent[block], parent) != parent;
            }
            if !changed {
                return;
            }
            first = false;
        }
    }

    fn number_subtrees(&mut self) {
        for block in self.order.iter().rev() {
            self.subtree[block.index()].1 += 1;
            if *block != Function::ENTRY {
                self.subtree[self.parent[block.index()].index()].1 += self.subtree[block.index()].1;
            }
        }
        let mut next = vec![1; self.subtree.len()];
        for block in &self.order[1..] {
            let (block, parent) = (block.index(), self.parent[block.index()].index());
            self.subtree[block].0 = next[parent];
            next[block] = next[parent] + 1;
            next[parent] += self.subtree[block].1;
        }
    }
}

fn reverse_postorder(successors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut seen = vec![false; successors.len()];
    let mut stack = vec![(Function::ENTRY, successors[0].iter())];
    let mut order = Vec::new();
    seen[0] = true;
    while let Some((block, rest)) = stack.last_mut() {
        match rest.next_back() {
            Some(&next) if !std::mem::replace(&mut seen[next.index()], true) => {
                stack.push((next, successors[next.index()].iter()));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
