//! Chooses how many registers the kernel gets, and fits it into them.

mod assign;
mod spill;

use super::machine::{Class, Code, Liveness};
use super::schedule::{Counts, schedule, tighten};

/// R1 is the stack pointer, and ptxas counts two more registers than a kernel names.
const RESERVED: u32 = 3;
const UNIFORM_REGISTERS: i32 = 59;
const PREDICATES: i32 = 7;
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
    tighten(&mut code, (LEVELS[0].min(cap) - RESERVED) as i32);
    let need = spill::least_registers(&code) + RESERVED;
    let mut levels = LEVELS.into_iter().filter(|&level| level >= need && level < cap);
    let mut level = levels.next().unwrap_or(cap);
    let mut slack: Counts = [0; 3];
    loop {
        let sizes = [(level - RESERVED) as i32, UNIFORM_REGISTERS, PREDICATES];
        let limits = [0, 1, 2].map(|class| sizes[class] - slack[class]);
        let mut attempt = code.clone();
        spill::relieve(&mut attempt, limits, level == cap);
        schedule(&mut attempt, limits);
        let lifetimes = Liveness::new(&attempt).lifetimes(&attempt);
        let assign = |roomy| assign::assign(&attempt, &lifetimes, sizes, roomy);
        match assign(true).or_else(|_| assign(false)) {
            Ok((places, [vector, uniform, _])) => {
                let registers = vector.max(2) + RESERVED - 1;
                return Allocation { code: attempt, places, registers, uniform_registers: uniform };
            }
            Err(Class::Vector) if level < cap && slack[0] >= MOST_SLACK => {
                (level, slack[0]) = (levels.next().unwrap_or(cap), 0);
            }
            Err(class) => slack[class as usize] += 1 + slack[class as usize] / 2,
        }
    }
}
