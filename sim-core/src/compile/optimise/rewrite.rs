//! Makes every value anew, in one walk that simplifies, shares equal values, hoists them out of loops,
//! folds branches and drops dead code. Other passes ride along as visitors.

use super::{bounds, tidy};
use crate::compile::ir::*;
use crate::isa;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::mem::take;
use std::ops::Index;

pub struct Rewriter<'a> {
    pub function: &'a mut Function,
    pub graph: Graph,
    pub loops: Loops,
    /// Where new values go.
    pub block: BlockId,
    span: Span,
    /// For each new value: its block, and the most that it can be as an unsigned number.
    facts: Vec<(BlockId, u64)>,
    known: FxHashMap<(Op, Arguments, Type), Value>,
    old: Vec<Node>,
    replacements: Vec<Value>,
    /// For each condition, the blocks that only one of its outcomes enters.
    outcomes: FxHashMap<Value, [Option<BlockId>; 2]>,
}

/// Given an old value, and its node with new arguments, gives what replaces it.
pub type Visitor<'a> = &'a mut dyn FnMut(&mut Rewriter, Value, Node) -> Value;

pub fn simplify(function: &mut Function) {
    tidy(function);
    rewrite(function, &mut |rewriter, _, node| rewriter.keep(node));
}

/// Drops what only earlier passes needed, so that more values are equal.
pub fn finish(function: &mut Function) {
    rewrite(function, &mut |rewriter, _, node| {
        let op = match node.op {
            Op::Native(isa::Op::Mov) => return node.args[0],
            Op::Integer(Integer::Add { .. }) => Op::Integer(Integer::ADD),
            Op::Integer(Integer::Sub { .. }) => Op::Integer(Integer::SUB),
            Op::Integer(Integer::Mul { .. }) => Op::Integer(Integer::MUL),
            op => op,
        };
        rewriter.keep(Node { op, ..node })
    });
}

/// The function is tidy before and after.
pub fn rewrite(function: &mut Function, visit: Visitor) {
    let graph = Graph::new(function);
    let loops = Loops::new(&graph);
    let order = loops.layout(&graph);
    let old = function.take_nodes();
    let mut visited = vec![false; function.blocks.len()];
    let mut rewriter = Rewriter {
        function,
        graph,
        loops,
        block: Function::ENTRY,
        span: Span::default(),
        facts: Vec::with_capacity(old.len()),
        known: FxHashMap::default(),
        replacements: vec![Value(u32::MAX); old.len()],
        old,
        outcomes: FxHashMap::default(),
    };
    for block in order {
        rewriter.block = block;
        visited[block.index()] = rewriter.enter(&visited);
        if visited[block.index()] {
            rewriter.visit_block(visit);
        } else {
            rewriter.function[block] = Block::default();
        }
    }
    let facts = rewriter.facts;
    for value in live_values(function) {
        function[facts[value.index()].0].body.push(value);
    }
    tidy(function);
    debug_assert_eq!(function.verify(), Ok(()));
}

impl Index<Value> for Rewriter<'_> {
    type Output = Node;
    fn index(&self, value: Value) -> &Node {
        &self.function[value]
    }
}

impl Rewriter<'_> {
    pub fn home(&self, value: Value) -> BlockId {
        self.facts[value.index()].0
    }

    pub fn bound(&self, value: Value) -> u64 {
        self.facts[value.index()].1
    }

    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        let value = self.function.leaf(op, ty);
        if value.index() == self.facts.len() {
            self.facts.push((Function::ENTRY, bounds::bound(self, value)));
        }
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Op::Constant(bits & ty.mask()), ty)
    }

    pub fn keep(&mut self, node: Node) -> Value {
        self.emit(node.op, &node.args, node.ty)
    }

    pub fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        if let Some(simpler) = self.simplified(op, args, ty) {
            return simpler;
        }
        let mut home = self.block;
        if op.is_pure() {
            while let Some(id) = self.loops.of[home.index()].filter(|&id| self.is_invariant(id, args)) {
                home = self.graph.parent[self.loops.all[id].header.index()];
            }
            let next = Value(self.facts.len() as u32);
            let value = *self.known.entry((op, Arguments::new(args), ty)).or_insert(next);
            if value != next {
                self.facts[value.index()].0 = self.graph.common_dominator(self.home(value), home);
                return value;
            }
        }
        let value = self.function.add(op, args, ty, self.span);
        self.facts.push((home, bounds::bound(self, value)));
        value
    }

    pub fn is_invariant(&self, id: usize, values: &[Value]) -> bool {
        values.iter().all(|&value| !self.loops.contains(id, self.home(value)))
    }

    fn replacement(&mut self, old: Value) -> Value {
        let Node { op, ty, .. } = self.old[old.index()];
        if op.is_leaf() { self.leaf(op, ty) } else { self.replacements[old.index()] }
    }

    /// Replaces the current block's parameters, or says that nothing reaches it any more.
    fn enter(&mut self, visited: &[bool]) -> bool {
        let block = self.block;
        let (mut ahead, mut back) = (Vec::new(), Vec::new());
        for &from in &self.graph.predecessors[block.index()] {
            let is_back = self.graph.rank[from.index()] >= self.graph.rank[block.index()];
            for edge in self.function[from].terminator.edges().iter().filter(|edge| edge.to == block) {
                if is_back {
                    back.push(edge.args.clone());
                } else if visited[from.index()] {
                    ahead.push((from, edge.args.clone()));
                }
            }
        }
        // Folded branches give a block a nearer dominator, which values must not be hoisted above.
        if self.loops.reducible && block != Function::ENTRY {
            let sources = ahead.iter().map(|(from, _)| *from);
            let Some(parent) = sources.reduce(|a, b| self.graph.common_dominator(a, b)) else { return false };
            self.graph.parent[block.index()] = parent;
        }
        for (at, old) in take(&mut self.function[block].parameters).into_iter().enumerate() {
            let Node { ty, local, .. } = self.old[old.index()];
            let parameter = self.function.add_parameter(block, ty);
            self.function.name(parameter, local);
            let entering = ahead.iter().map(|(_, args)| args[at]);
            let mut bound = entering.clone().map(|arg| self.bound(arg)).max().unwrap_or(0);
            let mut only = entering.clone().next().filter(|&first| entering.clone().all(|arg| arg == first));
            for next in back.iter().map(|args| args[at]).filter(|&next| next != old) {
                only = None;
                bound = bounds::round_loop(&self.old, old, next, bound);
            }
            self.facts.push((block, bound));
            self.replacements[old.index()] = only.unwrap_or(parameter);
        }
        true
    }

    fn visit_block(&mut self, visit: Visitor) {
        let block = self.block;
        for old in take(&mut self.function[block].body) {
            let mut node = self.old[old.index()];
            node.args.iter_mut().for_each(|arg| *arg = self.replacement(*arg));
            self.span = node.span;
            let new = visit(self, old, node);
            self.function.name(new, node.local);
            self.replacements[old.index()] = new;
        }
        let mut terminator = take(&mut self.function[block].terminator);
        terminator.map_uses(&mut |value| self.replacement(value));
        if let (Terminator::Branch(condition, edges), true) = (&terminator, self.loops.reducible) {
            let (condition, negated) = self.function.split_not(*condition);
            if let Some(holds) = self.outcome(condition) {
                terminator = Terminator::Jump(edges[usize::from(holds == negated)].clone());
            } else {
                let alone =
                    |edge: &Edge| (self.graph.predecessors[edge.to.index()].len() == 1).then_some(edge.to);
                let entered = [!negated, negated].map(|second| alone(&edges[usize::from(second)]));
                self.outcomes.insert(condition, entered);
            }
        }
        self.function[block].terminator = terminator;
    }

    fn outcome(&self, condition: Value) -> Option<bool> {
        let within =
            |entered: &Option<BlockId>| entered.is_some_and(|it| self.graph.dominates(it, self.block));
        let tested = || Some(self.outcomes.get(&condition)?.iter().position(within)? == 1);
        self.function.bits(condition).map(|bits| bits != 0).or_else(tested)
    }
}

/// Removes dead parameters, and gives the operations that matter, in the order that they were made.
fn live_values(function: &mut Function) -> Vec<Value> {
    let all = || (0..function.nodes.len() as u32).map(Value);
    let mut sources = FxHashMap::<Value, Vec<Value>>::default();
    let mut pending: Vec<_> = all().filter(|&value| function[value].op.has_effect()).collect();
    for block in &function.blocks {
        pending.extend(block.terminator.condition());
        for edge in block.terminator.edges() {
            let pairs = function[edge.to].parameters.iter().zip(&edge.args);
            pairs.for_each(|(&parameter, &arg)| sources.entry(parameter).or_default().push(arg));
        }
    }
    let mut live = vec![false; function.nodes.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.extend(function[value].args.iter().chain(sources.get(&value).into_iter().flatten()));
        }
    }
    let is_operation = |op: Op| !op.is_leaf() && op != Op::Parameter;
    let values = all().filter(|&value| live[value.index()] && is_operation(function[value].op)).collect();
    for id in function.block_ids() {
        let mut terminator = take(&mut function[id].terminator);
        for edge in terminator.edges_mut() {
            let mut parameters = function[edge.to].parameters.iter();
            edge.args.retain(|_| parameters.next().is_some_and(|parameter| live[parameter.index()]));
        }
        function[id].terminator = terminator;
    }
    function.blocks.iter_mut().for_each(|block| block.parameters.retain(|parameter| live[parameter.index()]));
    values
}
