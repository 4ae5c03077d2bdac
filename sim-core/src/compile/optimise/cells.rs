//! Cells are variables that [`Op::Get`] reads and [`Op::Set`] writes. With them a pass can copy blocks or
//! promote memory freely, and leave it to [`Cells::resolve`] to make SSA values again.

use crate::compile::ir::*;
use rustc_hash::FxHashMap;
use std::mem::take;

#[derive(Default)]
pub struct Cells {
    types: Vec<Type>,
    locals: Vec<Option<u8>>,
    /// The cells made by [`Cells::for_escaping_values`].
    pub holding: FxHashMap<Value, u32>,
}

impl Cells {
    pub fn add(&mut self, ty: Type, local: Option<u8>) -> u32 {
        self.locals.push(local);
        self.types.push(ty);
        self.types.len() as u32 - 1
    }

    /// Passes through a cell each value that is defined in one of these disjoint regions and used outside it.
    pub fn for_escaping_values(function: &mut Function, regions: &[&[BlockId]]) -> Self {
        let mut region_of = vec![None; function.blocks.len()];
        for (region, blocks) in regions.iter().enumerate() {
            blocks.iter().for_each(|block| region_of[block.index()] = Some(region));
        }
        let homes = function.homes();
        let (mut cells, mut escaping) = (Self::default(), Vec::new());
        for id in function.block_ids() {
            let mut fetch = |function: &mut Function, value: Value| {
                let home = region_of[homes[value.index()].index()];
                if home.is_none() || home == region_of[id.index()] {
                    return value;
                }
                let Node { ty, span, local, .. } = function[value];
                if !cells.holding.contains_key(&value) {
                    let cell = cells.add(ty, local);
                    cells.holding.insert(value, cell);
                    escaping.push(value);
                }
                let got = function.add(Op::Get(cells.holding[&value]), &[], ty, span);
                function[id].body.push(got);
                got
            };
            for value in take(&mut function[id].body) {
                let mut args = function[value].args;
                args.iter_mut().for_each(|arg| *arg = fetch(function, *arg));
                function[value].args = args;
                function[id].body.push(value);
            }
            let mut terminator = take(&mut function[id].terminator);
            terminator.map_uses(&mut |value| fetch(function, value));
            function[id].terminator = terminator;
        }
        for value in escaping {
            let set =
                function.add(Op::Set(cells.holding[&value]), &[value], Type::Void, function[value].span);
            function[homes[value.index()]].body.push(set);
        }
        cells
    }

    /// A cell that nothing has set holds zero.
    pub fn resolve(self, function: &mut Function) {
        let graph = Graph::new(function);
        let joined = self.add_parameters(function, &graph);
        let mut current: Vec<_> = self.types.iter().map(|&ty| function.constant(ty, 0)).collect();
        let mut replacements: Vec<_> = (0..function.nodes.len() as u32).map(Value).collect();
        let mut undo: Vec<(BlockId, u32, Value)> = Vec::new();
        for id in graph.preorder() {
            while let Some((_, cell, value)) = undo.pop_if(|(block, ..)| !graph.dominates(*block, id)) {
                current[cell as usize] = value;
            }
            let mut set = |current: &mut [Value], cell: u32, value: Value| {
                undo.push((id, cell, std::mem::replace(&mut current[cell as usize], value)));
            };
            joined[id.index()].iter().for_each(|&(cell, parameter)| set(&mut current, cell, parameter));
            let mut body = take(&mut function[id].body);
            body.retain(|&value| {
                let node = &mut function[value];
                node.args.iter_mut().for_each(|arg| *arg = replacements[arg.index()]);
                match node.op {
                    Op::Get(cell) => replacements[value.index()] = current[cell as usize],
                    Op::Set(cell) => set(&mut current, cell, node.args[0]),
                    _ => return true,
                }
                false
            });
            let block = &mut function[id];
            block.body = body;
            block.terminator.map_uses(&mut |value| replacements[value.index()]);
            for edge in block.terminator.edges_mut() {
                edge.args.extend(joined[edge.to.index()].iter().map(|&(cell, _)| current[cell as usize]));
            }
        }
    }

    /// Gives each block a parameter for each cell whose values meet there, by iterated dominance frontiers.
    fn add_parameters(&self, function: &mut Function, graph: &Graph) -> Vec<Vec<(u32, Value)>> {
        let mut frontiers = vec![Vec::new(); function.blocks.len()];
        let mut setters = vec![Vec::new(); self.types.len()];
        let mut crosses_blocks = vec![false; self.types.len()];
        for &id in &graph.order {
            for mut runner in graph.predecessors[id.index()].iter().copied() {
                while runner != graph.parent[id.index()] && frontiers[runner.index()].last() != Some(&id) {
                    frontiers[runner.index()].push(id);
                    runner = graph.parent[runner.index()];
                }
            }
            for &value in &function[id].body {
                match function[value].op {
                    Op::Get(cell) => {
                        crosses_blocks[cell as usize] |= setters[cell as usize].last() != Some(&id)
                    }
                    Op::Set(cell) => setters[cell as usize].push(id),
                    _ => {}
                }
            }
        }
        let mut joined: Vec<Vec<(u32, Value)>> = vec![Vec::new(); function.blocks.len()];
        for (cell, mut pending) in (0..).zip(setters).filter(|(cell, _)| crosses_blocks[*cell as usize]) {
            pending.dedup();
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block.index()] {
                    if joined[join.index()].last().is_none_or(|&(last, _)| last != cell) {
                        let parameter = function.add_parameter(join, self.types[cell as usize]);
                        function.name(parameter, self.locals[cell as usize]);
                        joined[join.index()].push((cell, parameter));
                        pending.push(join);
                    }
                }
            }
        }
        joined
    }
}

/// Copies a region whose values do not escape. Its blocks are in reverse postorder, and so are the copies.
/// Edges back to its first block still lead to the original.
pub fn copy_region(function: &mut Function, blocks: &[BlockId]) -> Vec<BlockId> {
    let copies: Vec<_> = blocks.iter().map(|_| function.add_block()).collect();
    let targets: FxHashMap<_, _> = blocks.iter().zip(&copies).skip(1).collect();
    let mut values = FxHashMap::<Value, Value>::default();
    for (&original, &copy) in blocks.iter().zip(&copies) {
        let mut block = function[original].clone();
        for value in block.parameters.iter_mut().chain(&mut block.body) {
            let mut node = function[*value];
            node.args.iter_mut().for_each(|arg| *arg = *values.get(arg).unwrap_or(arg));
            let copy = function.add(node.op, &node.args, node.ty, node.span);
            function.name(copy, node.local);
            values.insert(std::mem::replace(value, copy), copy);
        }
        block.terminator.map_uses(&mut |value| *values.get(&value).unwrap_or(&value));
        for edge in block.terminator.edges_mut() {
            edge.to = targets.get(&edge.to).map_or(edge.to, |&&to| to);
        }
        function[copy] = block;
    }
    copies
}
