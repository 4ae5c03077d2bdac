//! Machine code before it has real registers, and the passes that shape it.

mod coalesce;
mod code;
mod constants;
mod emit;
mod liveness;
mod pipes;
mod predicate;
mod uniform;

pub use code::*;
pub use emit::emit;
pub use liveness::{Lifetime, Liveness};

use super::Options;

/// Takes selected instructions to the point where they can be scheduled.
pub fn prepare(code: &mut Code, options: &Options) {
    code.drop_dead();
    constants::materialise(code, options);
    if options.compute_capability >= 75 {
        uniform::classify(code, options.optimise);
    }
    uniform::add_vector_bases(code);
    constants::pair_loads(code);
    coalesce::coalesce(code);
    if options.optimise {
        predicate::predicate(code);
    }
}
