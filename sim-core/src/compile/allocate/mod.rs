//! Chooses how many registers the kernel gets, and fits it into them.

mod assign;
mod evict;
mod slots;
mod spill;

use super::machine::{Class, Code, Liveness};
use super::schedule::{Counts, schedule, tighten};
use assign::Fit;

/// R1 is the stack pointer, and ptxas counts two more registers than a kernel names.
const RESERVED: u32 = 3;
const UNIFORM_REGISTERS: i32 = 59;
const PREDICATES: i32 = 7;
/// Each guarded load in flight holds a predicate, so some are kept free for them.
const SPARE: Counts = [0, 0, 2];
/// The most registers at each level of occupancy. ptxas takes the lowest level that needs no spills, and
/// spends what is left of it on starting loads early.
const LEVELS: [u32; 11] = [32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255];
/// Alignment leaves gaps. If they cost more registers than this, the next level is tried.
const MOST_SLACK: i32 = 4;

pub struct Allocation {
    pub code: Code,
    /// The number of each unit's register.
    pub places: Vec<u16>,
    pub registers: u32,
    pub uniform_registers: u32,
}

pub fn allocate(mut code: Code, cap: u32, array_bytes: u32) -> Allocation {
    code.local_bytes = array_bytes;
    // Reordering within blocks leaves this true.
    let liveness = Liveness::new(&code);
    tighten(&mut code, &liveness, (LEVELS[0].min(cap) - RESERVED) as i32);
    let need = spill::least_registers(&code, &liveness) + RESERVED;
    let mut levels = LEVELS.into_iter().filter(|&level| level >= need && level < cap);
    let mut level = levels.next().unwrap_or(cap);
    let mut slack: Counts = [0; 3];
    loop {
        let sizes = [(level - RESERVED) as i32, UNIFORM_REGISTERS, PREDICATES];
        let limits = [0, 1, 2].map(|class| sizes[class] - slack[class]);
        let (mut attempt, mut liveness) = (code.clone(), liveness.clone());
        // Starting fewer loads early is cheaper than spilling, so that gives way first.
        let kept = [0, 1, 2].map(|class| sizes[class] - SPARE[class] - slack[class] / 2);
        spill::relieve(&mut attempt, &mut liveness, kept, level == cap);
        schedule(&mut attempt, &liveness, limits);
        let lifetimes = liveness.lifetimes(&attempt);
        let assign = |fit| assign::assign(&attempt, &lifetimes, sizes, fit);
        match assign(Fit::Roomy).or_else(|_| assign(Fit::Lowest)).or_else(|_| assign(Fit::Tight)) {
            Ok((places, [vector, uniform, _])) => {
                let registers = vector.max(2) + RESERVED - 1;
                return Allocation { code: attempt, places, registers, uniform_registers: uniform };
            }
            Err(Class::Vector) if level < cap && slack[0] >= MOST_SLACK => {
                (level, slack[0]) = (levels.next().unwrap_or(cap), 0);
            }
            Err(class) => slack[class as usize] += slack[class as usize].max(1),
        }
    }
}
