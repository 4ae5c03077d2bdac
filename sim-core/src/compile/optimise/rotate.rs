//! Moves a loop's test from its top to its bottom, leaving a copy as a guard.

use super::cells::{Cells, copy_region};
use super::simplify;
use crate::compile::ir::*;

/// A longer test is not worth copying.
const LONGEST_TEST: usize = 32;

pub fn rotate(function: &mut Function) {
    let loops = Loops::new(&Graph::new(function));
    let new_header = |(id, found): (usize, &Loop)| {
        let header = &function[found.header];
        let Terminator::Branch(_, edges) = &header.terminator else { return None };
        let inside = edges.each_ref().map(|edge| loops.contains(id, edge.to));
        let tests_last = function[found.latches[0]].terminator.condition().is_some();
        let rotates = inside[0] != inside[1] && !tests_last && header.body.len() <= LONGEST_TEST;
        rotates.then(|| (id, edges[usize::from(inside[1])].to))
    };
    let rotations: Vec<_> = loops.all.iter().enumerate().filter_map(new_header).collect();
    if rotations.is_empty() {
        return;
    }
    let headers: Vec<_> = rotations.iter().map(|&(id, _)| &loops.all[id].blocks[..1]).collect();
    let cells = Cells::for_escaping_values(function, &headers);
    for (id, body) in rotations {
        let Loop { header, preheader, .. } = loops.all[id];
        function[body].unroll = std::mem::take(&mut function[header].unroll);
        let guard = copy_region(function, &[header])[0];
        function[preheader].terminator.edges_mut()[0].to = guard;
    }
    cells.resolve(function);
    simplify(function);
}
