//! Removes branches: short arms become selects, short-circuit tests become one test, and edges that
//! decide a later branch go straight to its outcome.

use crate::compile::ir::*;

use rustc_hash::FxHashMap;
use std::mem::take;

/// The most work that may be done by threads that do not need it, in simple operations.
const SPECULATION: u32 = 6;

pub fn flatten(function: &mut Function) -> bool {
    let graph = Graph::new(function);
    let uses = function.use_counts();
    let loops = Loops::new(&graph);
    let mut changed = false;
    for &id in graph.order.iter().filter(|&&id| loops.headed_by(id).is_none()) {
        changed |= thread(function, &graph, &uses, id);
    }
    if changed {
        return true;
    }
    let mut flattener = Flattener { entries: graph.predecessors.iter().map(Vec::len).collect() };
    for &id in graph.order.iter().rev() {
        while flattener.merge_tests(function, id) {
            changed = true;
        }
        changed |= flattener.select(function, id);
    }
    changed
}

/// Sends edges past a block that only tests their arguments, where those are constant.
fn thread(function: &mut Function, graph: &Graph, uses: &[u32], id: BlockId) -> bool {
    let block = &function[id];
    let Terminator::Branch(condition, onward) = &block.terminator else { return false };
    if block.parameters.is_empty()
        || block.body.len() > 8
        || !block.body.iter().all(|&it| function[it].op.is_pure())
    {
        return false;
    }
    let args = block.body.iter().flat_map(|&value| function[value].args.iter().copied());
    let inside: Vec<_> = args.chain(block.terminator.uses()).collect();
    let stays = |value: &Value| inside.iter().filter(|it| *it == value).count() as u32 == uses[value.index()];
    let passes_results = onward.iter().flat_map(|edge| &edge.args).any(|arg| block.body.contains(arg));
    if passes_results || !block.parameters.iter().chain(&block.body).all(stays) {
        return false;
    }
    let shortcut = |edge: &Edge| {
        let mut given: FxHashMap<_, _> =
            block.parameters.iter().zip(edge.args.iter().map(|&arg| function.bits(arg))).collect();
        for value in &block.body {
            let Node { op, args, ty, .. } = function[*value];
            let known = |arg: &Value| {
                Some((given.get(arg).copied().unwrap_or(function.bits(*arg))?, function[*arg].ty))
            };
            let bits =
                args.iter().map(known).collect::<Option<Vec<_>>>().and_then(|args| fold(op, &args, ty));
            given.insert(value, bits);
        }
        let taken = &onward[usize::from((*given.get(condition)?)? == 0)];
        let substitute =
            |arg: &Value| block.parameters.iter().position(|it| it == arg).map_or(*arg, |at| edge.args[at]);
        Some(Edge { to: taken.to, args: taken.args.iter().map(substitute).collect() })
    };
    let mut shortcuts = Vec::new();
    for &from in &graph.predecessors[id.index()] {
        for (at, edge) in
            function[from].terminator.edges().iter().enumerate().filter(|(_, edge)| edge.to == id)
        {
            shortcuts.extend(shortcut(edge).map(|edge| (from, at, edge)));
        }
    }
    let changed = !shortcuts.is_empty();
    shortcuts.into_iter().for_each(|(from, at, edge)| function[from].terminator.edges_mut()[at] = edge);
    changed
}

fn cost(node: &Node) -> u32 {
    match node.op {
        op if op.is_long() => 20,
        Op::Integer(_) if node.ty == Type::Bool => 0,
        Op::Word(_) | Op::Pack | Op::Extend { .. } | Op::Float(Arithmetic::Neg | Arithmetic::Abs, _) => 0,
        Op::Load { .. } | Op::Store { .. } => 0,
        _ => 1,
    }
}

struct Flattener {
    /// How many edges enter each block, or more.
    entries: Vec<usize>,
}

impl Flattener {
    fn is_private(&self, function: &Function, edge: &Edge) -> bool {
        self.entries[edge.to.index()] == 1 && function[edge.to].parameters.is_empty()
    }

    /// `if a { if b { x } else { y } } else { y }` is `if a & b { x } else { y }`.
    fn merge_tests(&mut self, function: &mut Function, id: BlockId) -> bool {
        let Terminator::Branch(first, edges) = function[id].terminator.clone() else { return false };
        let mergeable = |side: usize| {
            let next = &function[edges[side].to];
            let Terminator::Branch(second, onward) = &next.terminator else { return None };
            let common = onward.iter().position(|edge| *edge == edges[1 - side])?;
            let nodes = next.body.iter().map(|&value| &function[value]);
            let cheap =
                nodes.clone().all(|node| node.op.is_pure()) && nodes.map(cost).sum::<u32>() <= SPECULATION;
            (cheap && self.is_private(function, &edges[side]))
                .then(|| (side, *second, onward.clone(), common))
        };
        let Some((side, second, onward, common)) = (0..2).find_map(mergeable) else { return false };
        self.entries[onward[common].to.index()] -= 1;
        let body = take(&mut function[edges[side].to]).body;
        Builder::edit(function, id, |b| {
            body.into_iter().for_each(|value| b.append(value));
            let first = b.immediate(Integer::Xor, first, (side == common).into());
            let both = b.integer(if common == 1 { Integer::And } else { Integer::Or }, first, second);
            b.end(Terminator::Branch(both, onward));
        });
        true
    }

    /// Runs both arms, if they are short and make the same accesses.
    fn select(&mut self, function: &mut Function, id: BlockId) -> bool {
        let Terminator::Branch(condition, edges) = function[id].terminator.clone() else { return false };
        let [(yes_body, yes), (no_body, no)] =
            edges.clone().map(|edge| match &function[edge.to].terminator {
                Terminator::Jump(onward) if self.is_private(function, &edge) => {
                    (function[edge.to].body.clone(), onward.clone())
                }
                _ => (Vec::new(), edge),
            });
        let accesses = |body: &[Value]| -> Vec<_> {
            let nodes = body.iter().map(|&value| function[value]).filter(|node| !node.op.is_pure());
            nodes.map(|node| (node.op, node.args.first().copied())).collect()
        };
        let shared = accesses(&yes_body);
        let work: u32 = yes_body.iter().chain(&no_body).map(|&value| cost(&function[value])).sum();
        let is_plain = |(op, _): &(Op, _)| matches!(op, Op::Load { .. } | Op::Store { .. });
        if yes.to != no.to
            || work > SPECULATION
            || shared != accesses(&no_body)
            || !shared.iter().all(is_plain)
        {
            return false;
        }
        edges.iter().filter(|edge| edge.to != yes.to).for_each(|arm| function[arm.to] = Block::default());
        self.entries[yes.to.index()] -= 1;
        Builder::edit(function, id, |b| {
            interleave(b, condition, &yes_body, &no_body);
            let args: Vec<_> =
                yes.args.iter().zip(&no.args).map(|(&yes, &no)| b.select(condition, yes, no)).collect();
            // Every lane now runs both arms, and a variable takes only the value that is chosen.
            yes_body.iter().chain(&no_body).for_each(|&value| b.function[value].local = None);
            for (&chosen, parameter) in args.iter().zip(b.function[yes.to].parameters.clone()) {
                b.function.name(chosen, b.function[parameter].local);
            }
            b.end(Terminator::Jump(Edge { to: yes.to, args }));
        });
        true
    }
}

/// Appends two arms, with one of each pair of matching accesses.
fn interleave(b: &mut Builder, condition: Value, yes: &[Value], no: &[Value]) {
    let mut no = no.iter().copied();
    for &value in yes {
        let mut twin = None;
        while twin.is_none()
            && !b.function[value].op.is_pure()
            && let Some(other) = no.next()
        {
            if b.function[other].op.is_pure() { b.append(other) } else { twin = Some(other) }
        }
        match (twin, b.function[value]) {
            (Some(twin), Node { op: Op::Store { .. }, args, .. }) => {
                let stored = b.select(condition, args[1], b.function[twin].args[1]);
                b.function[value].args[1] = stored;
                b.append(value);
            }
            (Some(twin), load) => {
                b.function[twin] =
                    Node { op: Op::Select, args: Arguments::new(&[condition, value, value]), ..load };
                b.append(value);
                b.append(twin);
            }
            (None, _) => b.append(value),
        }
    }
    no.for_each(|value| b.append(value));
}
