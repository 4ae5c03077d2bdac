//! Keeps the graph small and regular: no unreachable or needless blocks, one exit that does nothing, and
//! one preheader and one latch for each loop.

use crate::compile::ir::*;
use std::mem::take;

pub fn tidy(function: &mut Function) {
    drop_unreachable(function);
    skip_empty_blocks(function);
    join_straight_lines(function);
    shape_loops(function);
    drop_unreachable(function);
}

/// Renumbers the rest in reverse postorder.
fn drop_unreachable(function: &mut Function) {
    let graph = Graph::new(function);
    let mut old = take(&mut function.blocks);
    function.blocks = graph.order.iter().map(|block| take(&mut old[block.index()])).collect();
    for edge in function.blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        edge.to = BlockId(graph.rank[edge.to.index()]);
    }
}

fn skip_empty_blocks(function: &mut Function) {
    let graph = Graph::new(function);
    let loops = Loops::new(&graph);
    let uses = function.use_counts();
    let mut skippable = vec![false; function.blocks.len()];
    let mut exit = None;
    for &id in graph.order.iter().rev() {
        let mut terminator = take(&mut function[id].terminator);
        for edge in terminator.edges_mut() {
            let target = &function[edge.to];
            if edge.to == id {
                continue;
            } else if target.only_exits() {
                *edge = Edge::new(*exit.get_or_insert_with(|| function.add_block()), &[]);
            } else if let (true, Terminator::Jump(onward)) = (skippable[edge.to.index()], &target.terminator)
            {
                let position = |arg: Value| target.parameters.iter().position(|&parameter| parameter == arg);
                let args = onward.args.iter().map(|&arg| position(arg).map_or(arg, |at| edge.args[at]));
                *edge = Edge { to: onward.to, args: args.collect() };
            }
        }
        match &terminator {
            Terminator::Branch(_, [yes, no]) if yes == no => terminator = Terminator::Jump(yes.clone()),
            _ => {}
        }
        if let Terminator::Jump(edge) = &terminator {
            let passes = |parameter: &Value| edge.args.iter().filter(|arg| *arg == parameter).count() as u32;
            let self_contained = || function[id].parameters.iter().all(|it| uses[it.index()] == passes(it));
            let is_header = |block: BlockId| Some(block) != exit && loops.headed_by(block).is_some();
            // Lanes that leave an inner loop must meet below it before they go round the outer one.
            let is_lone_latch = matches!(graph.predecessors[id.index()][..], [only] if loops.of[only.index()] == loops.of[id.index()])
                && loops.of[id.index()].is_some_and(|around| loops.all[around].header == edge.to);
            skippable[id.index()] = function[id].body.is_empty()
                && !is_header(id)
                && (!is_header(edge.to) || is_lone_latch)
                && self_contained();
        }
        function[id].terminator = terminator;
    }
}

fn join_straight_lines(function: &mut Function) {
    let graph = Graph::new(function);
    for &id in &graph.order {
        while let Terminator::Jump(Edge { to, args }) = &function[id].terminator {
            let to = *to;
            if !args.is_empty() || graph.predecessors[to.index()].len() > 1 {
                break;
            }
            let next = take(&mut function[to]);
            let block = &mut function[id];
            block.body.extend(next.body);
            block.terminator = next.terminator;
            block.span = if next.span.line == 0 { block.span } else { next.span };
        }
    }
}

fn shape_loops(function: &mut Function) {
    let graph = Graph::new(function);
    let loops = Loops::new(&graph);
    for &Loop { header, ref latches, .. } in &loops.all {
        let mut entries = graph.predecessors[header.index()].clone();
        entries.retain(|&from| !graph.dominates(header, from));
        if !matches!(entries[..], [only] if function[only].terminator.condition().is_none()) {
            funnel(function, &entries, header);
        }
        if latches.len() > 1 || loops.of[latches[0].index()] != loops.of[header.index()] {
            funnel(function, latches, header);
        }
    }
}

/// Sends the edges from `sources` to `target` through one new block.
fn funnel(function: &mut Function, sources: &[BlockId], target: BlockId) {
    let block = function.add_block();
    function[block].span = function[target].span;
    let parameters = function[target].parameters.clone();
    let args = parameters.into_iter().map(|like| function.add_parameter(block, function[like].ty)).collect();
    function[block].terminator = Terminator::Jump(Edge { to: target, args });
    for &source in sources {
        let edges = function[source].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.to == target).for_each(|edge| edge.to = block);
    }
}
