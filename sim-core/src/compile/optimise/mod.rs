//! The passes over the SSA form, in the order that they run.

mod addresses;
mod bounds;
mod branches;
mod cells;
mod contract;
mod linear;
mod loads;
mod promote;
mod rewrite;
mod rotate;
mod simplify;
mod spaces;
mod stores;
mod tidy;
mod trips;
mod unroll;
mod widen;

use super::Options;
use super::expand;
use super::ir::Function;
use rewrite::simplify;
pub use tidy::tidy;

/// Passes that feed each other repeat until nothing changes, or this often.
const ROUNDS: usize = 12;

pub fn optimise(function: &mut Function, options: &Options) {
    tidy(function);
    if !repeat(function, promote::promote) {
        simplify(function);
    }
    spaces::infer(function);
    repeat(function, branches::flatten);
    rotate::rotate(function);
    loads::reuse(function);
    repeat(function, |function| unroll::fully(function) || promote::promote(function));
    spaces::infer(function);
    loads::reuse(function);
    repeat(function, branches::flatten);
    if stores::carry(function) {
        simplify(function);
    }
    if unroll::partly(function) {
        simplify(function);
        repeat(function, unroll::fully);
    }
    addresses::share(function);
    simplify(function);
    loads::reuse(function);
    stores::drop_overwritten(function);
    widen::widen(function);
    contract::contract(function);
    expand::before_simplifying(function, options);
    rewrite::finish(function);
}

/// Simplifies after each run of a pass that changed something, and says whether any did.
fn repeat(function: &mut Function, pass: fn(&mut Function) -> bool) -> bool {
    let mut rounds = 0;
    while rounds < ROUNDS && pass(function) {
        simplify(function);
        rounds += 1;
    }
    rounds > 0
}
