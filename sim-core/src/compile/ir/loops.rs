//! The natural loops of a graph.

use super::{BlockId, Graph};

pub struct Loop {
    pub header: BlockId,
    /// The header's dominator. In a tidy function it does nothing but enter the loop.
    pub preheader: BlockId,
    /// Where back edges come from. A tidy function has one.
    pub latches: Vec<BlockId>,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<BlockId>,
    pub parent: Option<usize>,
    pub innermost: bool,
}

pub struct Loops {
    /// Outer loops come before those inside them.
    pub all: Vec<Loop>,
    /// The innermost loop of each block.
    pub of: Vec<Option<usize>>,
    /// False if a jump enters a cycle in its middle.
    pub reducible: bool,
}

impl Loops {
    pub fn new(graph: &Graph) -> Self {
        let mut loops = Self { all: Vec::new(), of: vec![None; graph.rank.len()], reducible: true };
        for &header in &graph.order {
            let is_back = |from: &BlockId| graph.rank[from.index()] >= graph.rank[header.index()];
            let back = graph.predecessors[header.index()].iter().copied().filter(is_back);
            let (latches, strays): (Vec<_>, Vec<_>) = back.partition(|&from| graph.dominates(header, from));
            loops.reducible &= strays.is_empty();
            if !latches.is_empty() {
                loops.add(graph, header, latches);
            }
        }
        loops
    }

    fn add(&mut self, graph: &Graph, header: BlockId, latches: Vec<BlockId>) {
        let id = Some(self.all.len());
        let parent = std::mem::replace(&mut self.of[header.index()], id);
        let (mut blocks, mut pending) = (vec![header], latches.clone());
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.of[block.index()], id) != id {
                blocks.push(block);
                pending.extend(&graph.predecessors[block.index()]);
            }
        }
        blocks.sort_unstable_by_key(|block| graph.rank[block.index()]);
        if let Some(parent) = parent {
            self.all[parent].innermost = false;
        }
        let preheader = graph.parent[header.index()];
        self.all.push(Loop { header, preheader, latches, blocks, parent, innermost: true });
    }

    /// The loops round a block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.of[block.index()], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: usize, block: BlockId) -> bool {
        self.around(block).any(|around| around == id)
    }

    pub fn headed_by(&self, block: BlockId) -> Option<usize> {
        self.of[block.index()].filter(|&id| self.all[id].header == block)
    }

    /// The order that lets the lowest index run first: a join comes after all that flows into it, and a
    /// loop's blocks lie together, before its exits.
    pub fn layout(&self, graph: &Graph) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(graph.order.len());
        let mut stack = vec![(None, graph.order.iter())];
        while let Some((current, rest)) = stack.last_mut() {
            match rest.next() {
                Some(&block) if self.of[block.index()] == *current => order.push(block),
                Some(&block) => {
                    let inner = self.headed_by(block).filter(|&id| self.all[id].parent == *current);
                    stack.extend(inner.map(|id| (Some(id), self.all[id].blocks.iter())));
                }
                None => drop(stack.pop()),
            }
        }
        order
    }
}
