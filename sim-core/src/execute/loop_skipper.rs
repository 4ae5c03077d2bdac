//! Jumps over the middle of long counted loops, so that an estimate need not run every trip.
//! Registers that change by the same step in each trip are moved on; other values are left wrong.

use super::Block;
use super::decode::{Decoded, Rows};
use super::lanes::{Line, Row, each};
use crate::isa::{Instruction, Op, Predicate, Program};
use std::collections::BTreeMap;

/// Trips that are left to run as they are, at the least.
const LAST_TRIPS: u32 = 2;

/// A warp's registers at the bottom of a loop, and then how far apart the two sides of its test were.
type Trip = Vec<Row>;

#[derive(Clone)]
pub struct LoopSkipper {
    /// For each loop's branch, the comparison that alone decides whether it goes round.
    tests: BTreeMap<u32, usize>,
    /// The share of a loop's trips that still run.
    kept: f64,
    /// By block, warp and branch. `None` once the loop has been shortened.
    loops: BTreeMap<(u64, usize, u32), Option<Vec<Trip>>>,
    /// Those that the latest jump left out.
    pub skipped_trips: u32,
}

fn test_of(code: &[Instruction], branch: usize) -> Option<usize> {
    let Op::Bra { target } = code[branch].op else { return None };
    let body = target as usize..branch;
    let leaves = |instruction: &Instruction| match instruction.op {
        Op::Bra { target } => !(body.start..=branch).contains(&(target as usize)),
        op => op == Op::Exit,
    };
    let writer = |predicate: Predicate, before: usize| {
        (body.start..before).rfind(|&index| {
            predicate.index != Predicate::TRUE.index && code[index].predicate_result.index == predicate.index
        })
    };
    let mut test = writer(code[branch].guard, branch)?;
    if matches!(code[test].op, Op::IsetpHigh { .. }) {
        test = writer(code[test].predicate_source, test)?;
    }
    let alone =
        code[test].predicate_source.index == Predicate::TRUE.index && !code[body.clone()].iter().any(leaves);
    (alone && matches!(code[test].op, Op::Isetp { .. })).then_some(test)
}

fn difference(later: &Row, earlier: &Row) -> Row {
    std::array::from_fn(|lane| later[lane].wrapping_sub(earlier[lane]))
}

impl LoopSkipper {
    /// Leaves out nearly every trip of every counted loop.
    pub fn all(program: &Program) -> Self {
        let code = &program.instructions;
        let tests = (0..code.len()).filter_map(|branch| Some((branch as u32, test_of(code, branch)?)));
        Self { tests: tests.collect(), kept: 0.0, loops: BTreeMap::new(), skipped_trips: 0 }
    }

    /// Keeps a share of the trips of one loop, and all those of the others.
    pub fn one(program: &Program, branch: u32, kept: f64) -> Self {
        let mut skipper = Self { kept, ..Self::all(program) };
        skipper.tests.retain(|&other, _| other == branch);
        skipper
    }

    /// The warp is at a branch, which all its active lanes take if `goes_round`.
    #[cold]
    pub(super) fn at_branch(
        &mut self,
        code: &[Decoded],
        fixed: &[Line],
        block: &mut Block,
        warp: usize,
        goes_round: bool,
    ) {
        let (branch, lanes) = (block.pc(warp), block.lanes(warp));
        let Some(test) = self.tests.get(&branch).map(|&test| &code[test]) else { return };
        if !goes_round {
            self.loops.remove(&(block.index, warp, branch));
            return;
        }
        let state = self.loops.entry((block.index, warp, branch)).or_insert(Some(Vec::new()));
        let Some(trips) = state else { return };
        let registers = &mut block.registers[warp * block.rows_per_warp..][..block.rows_per_warp];
        let rows = Rows::new(registers, fixed);
        let gap = difference(rows.word(test.sources[0], 0), rows.word(test.sources[1], 0));
        trips.push(registers.iter().map(|line| line.0).chain([gap]).collect());
        let [first, second, third] = trips.as_slice() else { return };
        let steady_step = |row: usize| {
            let step = difference(&third[row], &second[row]);
            (step == difference(&second[row], &first[row])).then_some(step)
        };
        let trips_left = |step: Row| {
            let left = |lane: usize| {
                (gap[lane] as i32)
                    .checked_div((step[lane] as i32).wrapping_neg())
                    .map_or(0, |left| left.max(0) as u32)
            };
            each(lanes).map(left).min()
        };
        let left = steady_step(registers.len()).and_then(trips_left).unwrap_or(0);
        let skipped = left.saturating_sub(LAST_TRIPS.max((f64::from(left) * self.kept) as u32));
        for (row, register) in registers.iter_mut().enumerate() {
            if let Some(step) = steady_step(row) {
                each(lanes).for_each(|lane| {
                    register.0[lane] = register.0[lane].wrapping_add(step[lane].wrapping_mul(skipped))
                });
            }
        }
        *state = None;
        self.skipped_trips = skipped;
    }
}
