//! Lowers the number of registers in use. Constants are made again at each use; other vector registers go
//! to local memory, and predicates and uniform registers to vector registers.

use super::{evict, slots};
use crate::compile::machine::*;
use crate::compile::schedule::Counts;
use crate::isa::{Combine, Compare, Op};
use crate::source::Span;
use rustc_hash::FxHashMap;

/// Left free when spilling to memory, so that reloads can start before they are needed.
const RELOAD_ROOM: i32 = 3;

/// Where a register is kept between its uses.
#[derive(Clone, Copy)]
enum Home {
    Remade,
    Local(u32),
    Vector(Reg),
}

/// For each unit that only ever holds one constant, that constant.
fn constants(code: &Code) -> Vec<Option<Source>> {
    let (mut constants, mut written) = (vec![None; code.classes.len()], vec![false; code.classes.len()]);
    for inst in code.insts() {
        let source = inst.sources[0].source;
        for (word, unit) in (0..).zip(inst.writes()) {
            let is_first = !std::mem::replace(&mut written[unit as usize], true);
            constants[unit as usize] =
                (is_first && inst.op == Op::Mov && source.reg().is_none()).then(|| source.word(word));
        }
    }
    constants
}

/// How many of these units are live at each position.
fn pressure<'a>(lifetimes: impl Iterator<Item = &'a Lifetime>) -> Vec<i32> {
    let mut counts = vec![0];
    for range in lifetimes.flat_map(|lifetime| &lifetime.0) {
        counts.resize(counts.len().max(range.end as usize + 1), 0);
        counts[range.start as usize] += 1;
        counts[range.end as usize] -= 1;
    }
    (1..counts.len()).for_each(|at| counts[at] += counts[at - 1]);
    counts
}

/// The vector registers that the code needs in its present order, if every constant is made again.
pub fn least_registers(code: &Code, liveness: &Liveness) -> u32 {
    let (lifetimes, constants) = (liveness.lifetimes(code), constants(code));
    let kept =
        (0..lifetimes.len()).filter(|&unit| code.classes[unit] == Class::Vector && constants[unit].is_none());
    pressure(kept.map(|unit| &lifetimes[unit])).into_iter().max().unwrap_or(0) as u32
}

/// Brings each class within its limit, and keeps `liveness` true. Unless it may `use_memory`, vector
/// registers get only as far as making constants again takes them.
pub fn relieve(code: &mut Code, liveness: &mut Liveness, limits: Counts, use_memory: bool) {
    let (mut lifetimes, local_bytes) = (None, code.local_bytes);
    for class in [Class::Predicate, Class::Uniform, Class::Vector] {
        let known = lifetimes.get_or_insert_with(|| liveness.lifetimes(code));
        if relieve_class(code, known, class, limits[class as usize], use_memory || class != Class::Vector) {
            (lifetimes, *liveness) = (None, Liveness::new(code));
        }
    }
    if code.local_bytes > local_bytes {
        evict::keep_reloads(code, liveness, limits[0]);
    }
}

/// Says whether there was anything to do.
fn relieve_class(
    code: &mut Code,
    lifetimes: &[Lifetime],
    class: Class,
    mut limit: i32,
    may_spill: bool,
) -> bool {
    let of_class = |unit: &usize| code.classes[*unit] == class && !lifetimes[*unit].0.is_empty();
    let mut pressure = pressure((1..lifetimes.len()).filter(of_class).map(|unit| &lifetimes[unit]));
    if pressure.iter().all(|&count| count <= limit) {
        return false;
    }
    let constants = constants(code);
    let mut costs = vec![0.0f32; lifetimes.len()];
    for block in &code.blocks {
        let touched =
            block.insts.iter().flat_map(|inst| inst.reads().chain(inst.writes())).chain(block.exit.reads());
        touched.for_each(|unit| costs[unit as usize] += (1 << (3 * block.depth.min(8))) as f32);
    }
    let mut wholes: Vec<_> = (1..lifetimes.len()).filter(of_class).map(|unit| code.wholes[unit]).collect();
    wholes.dedup();
    let describe = |whole: Reg| {
        let units = whole.units().map(|unit| unit as usize);
        let is_constant = units.clone().all(|unit| constants[unit].is_some());
        let (cost, length) =
            units.fold((0.0, 0), |sum, unit| (sum.0 + costs[unit], sum.1 + lifetimes[unit].length()));
        // The bits of positive floats sort as their values do.
        (u32::from(!is_constant), (cost / length as f32).to_bits(), whole.first)
    };
    let mut candidates: Vec<_> =
        wholes.into_iter().map(describe).filter(|it| may_spill || it.0 == 0).collect();
    candidates.sort_unstable();
    let (mut homes, mut has_room) = (FxHashMap::default(), class != Class::Vector);
    let mut to_memory = Vec::new();
    for (rank, _, first) in candidates {
        let spills = rank > 0;
        let whole = code.wholes[first as usize];
        // A spilled value still needs a register just after it is written and just before it is read.
        let ranges =
            lifetimes[first as usize..][..whole.words.into()].iter().flat_map(|lifetime| &lifetime.0);
        let inner = ranges
            .map(|range| range.start as usize + 2..range.end as usize - 1)
            .filter(|range| !range.is_empty());
        if !inner.clone().any(|range| pressure[range].iter().any(|&count| count > limit)) {
            continue;
        }
        inner.for_each(|range| pressure[range].iter_mut().for_each(|count| *count -= 1));
        if spills && !std::mem::replace(&mut has_room, true) {
            limit -= RELOAD_ROOM;
        }
        let home = match class {
            _ if !spills => Home::Remade,
            Class::Vector => {
                to_memory.push(whole);
                continue;
            }
            _ => Home::Vector(code.add_reg(Class::Vector, whole.words)),
        };
        homes.insert(first, home);
    }
    homes.extend(
        slots::place(code, lifetimes, &to_memory)
            .into_iter()
            .map(|(reg, offset)| (reg.first, Home::Local(offset))),
    );
    Spiller { code, class, homes, constants, insts: Vec::new() }.rewrite();
    true
}

struct Spiller<'a> {
    code: &'a mut Code,
    class: Class,
    /// By the first unit of each whole register.
    homes: FxHashMap<Unit, Home>,
    constants: Vec<Option<Source>>,
    insts: Vec<Inst>,
}

impl Spiller<'_> {
    /// Where this part of a register is kept, if it is spilled.
    fn home(&self, part: Reg) -> Option<Home> {
        let first = self.code.wholes[part.first as usize].first;
        let word = part.first - first;
        Some(match *self.homes.get(&first)? {
            Home::Remade => Home::Remade,
            Home::Local(offset) => Home::Local(offset + 4 * word),
            Home::Vector(reg) => Home::Vector(Reg { first: reg.first + word, ..part }),
        })
    }

    fn rewrite(mut self) {
        for index in 0..self.code.blocks.len() {
            for inst in std::mem::take(&mut self.code.blocks[index].insts) {
                self.instruction(inst);
            }
            let Block { exit, span, .. } = self.code.blocks[index];
            if let Exit::Branch(flag, targets) = exit {
                let unit = self.fetch(Reg { first: flag.unit, words: 1 }, span).first;
                self.code.blocks[index].exit = Exit::Branch(Flag { unit, ..flag }, targets);
            }
            self.code.blocks[index].insts = std::mem::take(&mut self.insts);
        }
    }

    fn instruction(&mut self, mut inst: Inst) {
        let span = inst.span;
        if inst.result.is_some_and(|result| matches!(self.home(result), Some(Home::Remade))) {
            return;
        }
        let originals = inst.sources;
        for at in 0..4 {
            let Some(reg) = originals[at].source.reg() else { continue };
            let same = originals[..at].iter().position(|earlier| earlier.source == originals[at].source);
            inst.sources[at].source =
                same.map_or_else(|| Source::Reg(self.fetch(reg, span)), |same| inst.sources[same].source);
        }
        for flag in inst.flags.iter_mut().chain([&mut inst.guard]) {
            flag.unit = self.fetch(Reg { first: flag.unit, words: 1 }, span).first;
        }
        let is_flag = self.class == Class::Predicate;
        let written = if is_flag { Some(Reg { first: inst.flag_result, words: 1 }) } else { inst.result };
        let Some((written, home)) = written.and_then(|reg| Some((reg, self.home(reg)?))) else {
            return self.insts.push(inst);
        };
        let fresh = self.code.add_reg(self.class, written.words);
        // The store below has the same guard, so other lanes keep their old value without a reload.
        let result_words = inst.result.map_or(0, |result| result.words);
        let (own, others) = match is_flag {
            true => (inst.merges >> result_words, inst.merges & !(1 << result_words)),
            false => (inst.merges & !(1 << result_words), inst.merges & 1 << result_words),
        };
        inst.merges = others;
        if is_flag {
            inst.flag_result = fresh.first
        } else {
            inst.result = Some(fresh)
        }
        self.insts.push(inst);
        let stores: Vec<_> = match home {
            Home::Local(offset) => vec![slots::access(offset, fresh, true, span)],
            Home::Vector(reg) if is_flag => {
                let mut choice = Inst::new(Op::Sel, Some(reg), &[Source::immediate(1, 1).into()], span);
                choice.flags[0] = Flag::of(fresh.first);
                vec![choice]
            }
            Home::Vector(reg) => (0..written.words)
                .map(|word| Inst::copy(reg.word(word), Source::Reg(fresh.word(word)), span))
                .collect(),
            Home::Remade => Vec::new(),
        };
        self.insts.extend(stores.into_iter().map(|store| Inst {
            guard: inst.guard,
            merges: u8::from(own != 0 && store.result.is_some()),
            ..store
        }));
    }

    /// A register that holds this part, for the next instruction.
    fn fetch(&mut self, part: Reg, span: Span) -> Reg {
        let Some(home) = self.home(part) else { return part };
        let fresh = self.code.add_reg(self.class, part.words);
        let remade = |word: u8| self.constants[part.word(word).first as usize].unwrap_or_default();
        match home {
            Home::Local(offset) => self.insts.push(slots::access(offset, fresh, false, span)),
            Home::Vector(reg) if self.class == Class::Predicate => {
                let test = Op::Isetp { compare: Compare::Ne, signed: true, combine: Combine::And };
                self.insts
                    .push(Inst { flag_result: fresh.first, ..Inst::new(test, None, &[reg.into()], span) });
            }
            Home::Remade
                if let Source::Constant { offset, .. } = remade(0)
                    && part.words == 2
                    && remade(1) == (Source::Constant { offset: offset + 4, words: 1 }) =>
            {
                self.insts.push(Inst::copy(fresh, Source::Constant { offset, words: 2 }, span));
            }
            _ => {
                let source = |word| {
                    if let Home::Vector(reg) = home { Source::Reg(reg.word(word)) } else { remade(word) }
                };
                self.insts
                    .extend((0..part.words).map(|word| Inst::copy(fresh.word(word), source(word), span)));
            }
        }
        fresh
    }
}
