//! Gives each register a number: the lowest that is aligned and free for its whole life.

use crate::compile::machine::{Class, Code, Inst, Lifetime, Reg, Unit};
use crate::compile::schedule::Counts;
use crate::isa::{Float, Op};

const UNPLACED: u16 = u16::MAX;
/// The driver keeps the first four.
const FIRST_UNIFORM: usize = 4;
/// Queued instructions read their operands late, so reusing one at once would have to wait. Where there is room,
/// ptxas leaves a freed register alone for a while. These lengths, in half instructions, give counts like its own.
const REST_AFTER_LATE_READS: u32 = 16;
const REST_IN_LOOPS: u32 = 4;

/// Which of the free registers is taken. Each way wastes fewer than the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// The lowest that has had its rest.
    Roomy,
    Lowest,
    /// The one that is needed again soonest.
    Tight,
}

/// Each unit's number and how many numbers each class reaches, or the class that ran out.
pub fn assign(
    code: &Code,
    lifetimes: &[Lifetime],
    sizes: Counts,
    fit: Fit,
) -> Result<(Vec<u16>, [u32; 3]), Class> {
    let accumulators = accumulators(code);
    let roomy = fit == Fit::Roomy;
    let rests = if roomy { rests(code) } else { Vec::new() };
    let start = |reg: &Reg| {
        reg.units().filter_map(|unit| lifetimes[unit as usize].0.first()).map(|it| it.start).min()
    };
    let wholes = code.wholes.iter().enumerate().filter(|(unit, reg)| reg.first as usize == *unit);
    // The hardest to place go first: wide registers, and in a tight fit those that are needed more than once.
    let ease = |reg: &Reg| {
        8 - 2 * u32::from(reg.words)
            + u32::from(fit == Fit::Tight && lifetimes[reg.first as usize].0.len() == 1)
    };
    let mut regs: Vec<_> = wholes.filter_map(|(_, reg)| Some((ease(reg), start(reg)?, reg.first))).collect();
    regs.sort_unstable();
    let partners = bank_partners(code);
    let mut files = [sizes[0] as usize + 1, sizes[1] as usize + FIRST_UNIFORM, sizes[2] as usize]
        .map(|size| vec![Lifetime::default(); size]);
    let mut resting = files[0].clone();
    let (mut places, mut reached) = (vec![UNPLACED; code.classes.len()], [0; 3]);
    for (_, start, first) in regs {
        let (reg, class) = (code.wholes[first as usize], code.class(first));
        let (file, words) = (&mut files[class as usize], usize::from(reg.words));
        let lives = &lifetimes[first as usize..][..words];
        let is_free = |&number: &usize| {
            let is_reserved = match class {
                Class::Vector => (number..number + words).contains(&1),
                Class::Uniform => number < FIRST_UNIFORM,
                Class::Predicate => false,
            };
            !is_reserved && lives.iter().zip(&file[number..]).all(|(life, taken)| !life.overlaps(taken))
        };
        let has_rested = |number: &usize| {
            let rested = |(life, resting): (&Lifetime, &Lifetime)| !life.overlaps(resting);
            class != Class::Vector || lives.iter().zip(&resting[*number..]).all(rested)
        };
        let inherited = accumulators[first as usize].map(|unit| usize::from(places[unit as usize]));
        let inherited =
            inherited.filter(|&number| number < file.len() && number.is_multiple_of(words)).filter(is_free);
        let mut free = (0..=file.len() - words).step_by(words).filter(is_free).filter(has_rested);
        let number = match inherited {
            _ if fit == Fit::Tight => free.min_by_key(|&number| file[number].next_start(start)),
            None => free.next().map(|lowest| {
                let is_crowded = words == 1 && crowding(&partners[first as usize], &places, lowest) > 0;
                let near = (reached[0] as usize).max(lowest + 2);
                free.take_while(|&other| is_crowded && other < near)
                    .find(|other| other % 2 != lowest % 2)
                    .unwrap_or(lowest)
            }),
            _ => inherited,
        };
        let number = number.ok_or(class)?;
        for (word, life) in lives.iter().enumerate() {
            file[number + word].absorb(life);
            for end in life.0.iter().map(|range| range.end).filter(|_| class == Class::Vector && roomy) {
                let rest = end + 1..end + 1 + rests[(end as usize - 1) / 2];
                if !rest.is_empty() && !resting[number + word].meets(&rest) {
                    resting[number + word].absorb(&Lifetime(vec![rest]));
                }
            }
            places[first as usize + word] = (number + word) as u16;
        }
        reached[class as usize] = reached[class as usize].max((number + words) as u32);
    }
    Ok((places, reached))
}

/// For each instruction and each block's exit, how long the registers that it frees are left alone.
fn rests(code: &Code) -> Vec<u32> {
    let mut rests = Vec::new();
    for block in &code.blocks {
        let reads_late = |inst: &Inst| {
            inst.memory.is_some() || matches!(inst.op, Op::Mufu(_) | Op::Convert { .. } | Op::Shfl(_))
        };
        let usual = if block.depth > 0 { REST_IN_LOOPS } else { 0 };
        rests.extend(
            block
                .insts
                .iter()
                .map(|inst| if reads_late(inst) { REST_AFTER_LATE_READS } else { usual })
                .chain([0]),
        );
    }
    rests
}

/// For each result of a sum, what was added to. Updating in place keeps a loop's accumulators where they start.
fn accumulators(code: &Code) -> Vec<Option<Unit>> {
    let mut accumulators = vec![None; code.classes.len()];
    for inst in code.insts() {
        let addend = match inst.op {
            Op::Fma(_) | Op::Hmma { .. } | Op::Imad { .. } | Op::Idp4a { .. } => inst.sources[2],
            Op::Add(_) | Op::Iadd3 { .. } | Op::MinMax { .. } => inst.sources[0],
            _ => continue,
        };
        if let (Some(result), Some(addend)) = (inst.result, addend.source.reg())
            && code.class(result.first) == code.class(addend.first)
            && code.wholes[result.first as usize] == result
        {
            accumulators[result.first as usize] = Some(addend.first);
        }
    }
    accumulators
}

/// For each unit, the other two sources of each instruction that reads it and two more. The two banks,
/// odd and even, each deliver two operands a cycle, so three from one bank cost a cycle.
fn bank_partners(code: &Code) -> Vec<Vec<[Unit; 2]>> {
    let mut partners = vec![Vec::new(); code.classes.len()];
    for inst in
        code.insts().filter(|inst| matches!(inst.op, Op::Fma(Float::F32 | Float::F16x2 | Float::Bf16x2)))
    {
        let is_vector = |reg: &Reg| code.class(reg.first) == Class::Vector;
        if let [Some(a), Some(b), Some(c)] =
            [0, 1, 2].map(|at| inst.sources[at].source.reg().filter(is_vector).map(|reg| reg.first))
        {
            for (unit, others) in [(a, [b, c]), (b, [a, c]), (c, [a, b])] {
                partners[unit as usize].push(others);
            }
        }
    }
    partners
}

/// How much worse this number's bank is than the other.
fn crowding(partners: &[[Unit; 2]], places: &[u16], number: usize) -> i32 {
    let side = |unit: Unit| -> i32 {
        match places[unit as usize] {
            UNPLACED => 0,
            place if usize::from(place) % 2 == number % 2 => 1,
            _ => -1,
        }
    };
    partners.iter().map(|&[a, b]| (side(a) + side(b)) * (side(a) + side(b)).abs()).sum()
}
