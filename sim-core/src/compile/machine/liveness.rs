//! Where each unit holds a value that will be read.

use super::{Code, Unit};
use std::ops::Range;

#[derive(Clone)]
pub struct Liveness {
    /// For each block, sorted.
    pub live_in: Vec<Vec<Unit>>,
    pub live_out: Vec<Vec<Unit>>,
}

/// Sorted, disjoint stretches of the code. Instruction `i` reads at `2 * i` and writes at `2 * i + 1`, and
/// each block's exit counts as an instruction.
#[derive(Clone, Debug, Default)]
pub struct Lifetime(pub Vec<Range<u32>>);

impl Lifetime {
    pub fn overlaps(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (&self.0, other) } else { (&other.0, self) };
        few.iter().any(|range| many.meets(range))
    }

    pub fn meets(&self, range: &Range<u32>) -> bool {
        self.0.get(self.0.partition_point(|it| it.end <= range.start)).is_some_and(|it| it.start < range.end)
    }

    /// Where the first stretch after this position starts.
    pub fn next_start(&self, after: u32) -> u32 {
        self.0.get(self.0.partition_point(|it| it.start <= after)).map_or(u32::MAX, |it| it.start)
    }

    /// The two must not overlap.
    pub fn absorb(&mut self, other: &Self) {
        for range in &other.0 {
            let at = self.0.partition_point(|it| it.start < range.start);
            match at.checked_sub(1).map(|before| &mut self.0[before]) {
                Some(before) if before.end == range.start => before.end = range.end,
                _ => self.0.insert(at, range.clone()),
            }
        }
    }

    pub fn length(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }
}

impl Liveness {
    /// Walks back from each read, so the cost follows the size of the answer.
    pub fn new(code: &Code) -> Self {
        const NOWHERE: u32 = u32::MAX;
        let mut predecessors = vec![Vec::new(); code.blocks.len()];
        // A unit, a block, and whether the block reads the unit before writing it; otherwise it writes it.
        let mut events: Vec<(Unit, u32, bool)> = Vec::new();
        let mut last = vec![[NOWHERE; 2]; code.classes.len()];
        for (index, block) in (0..).zip(&code.blocks) {
            block.exit.targets().iter().for_each(|to| predecessors[to.index()].push(index));
            let mut note = |unit: Unit, reads: bool| {
                let last = &mut last[unit as usize];
                if last[0] != index && std::mem::replace(&mut last[usize::from(reads)], index) != index {
                    events.push((unit, index, reads));
                }
            };
            for inst in &block.insts {
                inst.reads().for_each(|unit| note(unit, true));
                inst.writes().for_each(|unit| note(unit, false));
            }
            block.exit.reads().into_iter().for_each(|unit| note(unit, true));
        }
        events.sort_unstable();
        let empty = vec![Vec::new(); code.blocks.len()];
        let mut liveness = Self { live_in: empty.clone(), live_out: empty };
        let (mut writer, mut pending) = (vec![NOWHERE; code.blocks.len()], Vec::new());
        let add =
            |units: &mut Vec<Unit>, unit| (units.last() != Some(&unit)).then(|| units.push(unit)).is_some();
        for events in events.chunk_by(|a, b| a.0 == b.0) {
            let unit = events[0].0;
            for &(_, block, reads) in events {
                if reads { pending.push(block) } else { writer[block as usize] = unit }
            }
            while let Some(block) = pending.pop() {
                if add(&mut liveness.live_in[block as usize], unit) {
                    for &from in &predecessors[block as usize] {
                        if add(&mut liveness.live_out[from as usize], unit) && writer[from as usize] != unit {
                            pending.push(from);
                        }
                    }
                }
            }
        }
        liveness
    }

    /// For each unit.
    pub fn lifetimes(&self, code: &Code) -> Vec<Lifetime> {
        let mut lifetimes = vec![Lifetime::default(); code.classes.len()];
        let mut end = code.blocks.iter().map(|block| 2 * block.insts.len() as u32 + 2).sum::<u32>();
        // Built backwards, so a unit's last range is its earliest.
        let extend = |lifetime: &mut Lifetime, range: Range<u32>| match lifetime.0.last_mut() {
            Some(later) if later.start <= range.end => later.start = later.start.min(range.start),
            _ => lifetime.0.push(range),
        };
        for (block, live_out) in code.blocks.iter().zip(&self.live_out).rev() {
            let start = end - 2 * block.insts.len() as u32 - 2;
            for &unit in live_out.iter().chain(&block.exit.reads()) {
                extend(&mut lifetimes[unit as usize], start..end);
            }
            for (index, inst) in block.insts.iter().enumerate().rev() {
                let written = start + 2 * index as u32 + 1;
                for unit in inst.writes() {
                    let lifetime = &mut lifetimes[unit as usize];
                    match lifetime.0.last_mut() {
                        Some(open) if open.start == start => open.start = written,
                        _ => lifetime.0.push(written..written + 1),
                    }
                }
                inst.reads().for_each(|unit| extend(&mut lifetimes[unit as usize], start..written));
            }
            end = start;
        }
        lifetimes.iter_mut().for_each(|lifetime| lifetime.0.reverse());
        lifetimes
    }
}
