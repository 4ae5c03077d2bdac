//! Dependences between instructions: stall counts for fixed latencies, scoreboard waits for the rest.

use super::{Cost, Entry, Kind, Unit};
use crate::device::CoreTiming;
use crate::isa::{Instruction, Op, Predicate, Program, Register, Value};
use crate::timing::server::TICKS_PER_CYCLE;
use std::ops::Range;

/// Where a program's registers are in the scoreboard.
#[derive(Clone, Copy)]
pub struct Layout {
    first_register: Entry,
    end: Entry,
}

impl Layout {
    const FIRST_UNIFORM: Entry = Predicate::COUNT as Entry;

    pub fn of(program: &Program) -> Self {
        let first_register = Self::FIRST_UNIFORM + program.uniform_registers as Entry;
        Self { first_register, end: first_register + program.registers as Entry }
    }

    pub fn entries(self) -> usize {
        self.end.into()
    }

    fn register(self, register: Register) -> Range<Entry> {
        let first = register.index + if register.uniform { Self::FIRST_UNIFORM } else { self.first_register };
        first..first + Entry::from(register.words)
    }

    /// The register result, or else the predicate one.
    pub fn results(self, instruction: &Instruction) -> Range<Entry> {
        instruction.result.map_or(predicate(instruction.predicate_result), |result| self.register(result))
    }

    /// The address and the data of a write to memory, which stay in their registers until the unit takes it.
    pub fn read_late(self, instruction: &Instruction) -> [Range<Entry>; 2] {
        [0, 2].map(|source| match (instruction.op, instruction.sources[source].value) {
            (Op::Store { .. } | Op::Atomic { .. }, Value::Register(register)) if !register.uniform => {
                self.register(register)
            }
            _ => 0..0,
        })
    }

    /// Apart from the guard.
    fn sources(self, instruction: &Instruction) -> impl Iterator<Item = Entry> {
        let others = match instruction.op {
            Op::Plop3 { others, .. } => others,
            _ => [Predicate::TRUE; 2],
        };
        let predicates = others.into_iter().chain([instruction.predicate_source]).flat_map(predicate);
        instruction.source_registers().flat_map(move |register| self.register(register)).chain(predicates)
    }
}

fn predicate(predicate: Predicate) -> Range<Entry> {
    let entry = Entry::from(predicate.index);
    entry..entry + Entry::from(predicate.index != Predicate::TRUE.index)
}

/// For each instruction, the cycles until the next may issue. A taken branch outlasts what is still in the pipes.
pub fn stall_counts(code: &[Instruction], costs: &[Cost], layout: Layout, core: &CoreTiming) -> Vec<u8> {
    let mut stalls = vec![0; code.len()];
    let mut written: Vec<Option<(u32, Cost)>> = vec![None; layout.entries()];
    let mut now = 0;
    for (index, (instruction, cost)) in code.iter().zip(costs).enumerate() {
        if let Some(previous) = index.checked_sub(1) {
            let produced = |entry: Entry| written[usize::from(entry)];
            let operands =
                layout.sources(instruction).filter_map(produced).map(|(at, by)| at + latency(&by, cost));
            let votes = matches!(instruction.op, Op::Vote(_)).then_some(instruction.predicate_source);
            let guard = votes
                .into_iter()
                .chain([instruction.guard])
                .flat_map(predicate)
                .filter_map(produced)
                .map(|(at, _)| at + core.predicate_latency);
            // What is in a pipe when a branch leaves must be out before its target starts.
            let leaves = matches!(instruction.op, Op::Bra { .. });
            let jump = core.branch_stall + core.branch_resolve + core.branch_refetch;
            let in_flight = written.iter().take(if leaves { usize::MAX } else { 0 }).flatten();
            let settled = in_flight.map(|(at, by)| (at + u32::from(by.latency)).saturating_sub(jump));
            let earliest = now + least_stall(&code[previous], &costs[previous], cost, core);
            let issue = operands.chain(guard).chain(settled).fold(earliest, u32::max);
            stalls[previous] = (issue - now).min(u8::MAX.into()) as u8;
            now = issue;
        }
        for entry in layout.results(instruction).chain(predicate(instruction.predicate_result)) {
            written[usize::from(entry)] = (!cost.is_variable()).then_some((now, *cost));
        }
    }
    if let Some(last) = stalls.last_mut() {
        *last = core.branch_stall as u8;
    }
    stalls
}

/// A result is forwarded soonest within its own pipe, and latest to the queues.
fn latency(producer: &Cost, consumer: &Cost) -> u32 {
    let pipe = |cost: &Cost| if cost.unit == Unit::Fp32 { Unit::FmaHeavy } else { cost.unit };
    let detour = match consumer.unit {
        _ if producer.unit == Unit::Uniform || pipe(producer) == pipe(consumer) => 0,
        Unit::Sfu | Unit::MioQueue => 2,
        _ => 1,
    };
    u32::from(producer.latency) + detour
}

fn least_stall(instruction: &Instruction, cost: &Cost, next: &Cost, core: &CoreTiming) -> u32 {
    match (instruction.op, cost.unit) {
        (Op::Bra { .. } | Op::Exit | Op::Bsync | Op::WarpSync | Op::Bar, _) => core.branch_stall,
        (_, Unit::Alu | Unit::FmaHeavy | Unit::Fp64 | Unit::Uniform) if next.unit == cost.unit => {
            (cost.interval / TICKS_PER_CYCLE).clamp(1, 4)
        }
        (_, Unit::MioQueue | Unit::LgQueue) if cost.kind.is_access() && next.kind.is_access() => {
            core.memory_issue_interval
        }
        // The scoreboard takes a cycle to show that an entry is busy.
        _ if cost.kind == Kind::Sfu => 2,
        _ => 1,
    }
}

/// A 64-bit product takes two cycles to write, and an address a cycle for each word. The two register banks give two operands a cycle, so a third costs
/// half a cycle unless the instruction before has left one in the reuse cache. Like ptxas, it takes them to be balanced.
pub fn dispatch_halves(code: &[Instruction], costs: &[Cost], index: usize) -> u8 {
    let instruction = &code[index];
    let is_reused =
        |register: &Register| index > 0 && code[index - 1].source_registers().any(|other| other == *register);
    let mut read: Vec<_> = instruction
        .source_registers()
        .filter(|register| !register.uniform && !is_reused(register))
        .map(|register| register.index)
        .collect();
    read.sort_unstable();
    read.dedup();
    match instruction.op {
        Op::ImadWide { .. } | Op::ImadHigh { .. } if !instruction.uniform => 2,
        _ if costs[index].kind.is_access() => match instruction.sources[0].value {
            Value::Register(address) if !address.uniform => 2 * address.words,
            _ => 0,
        },
        _ => u8::from(costs[index].unit == Unit::Fp32 && read.len() > 2),
    }
}

/// Why an entry may be busy: its result has not come, or a write to memory has not yet read it.
const ARRIVING: u8 = 1;
const UNREAD: u8 = 2;

/// For each instruction, the entries that it uses and that an earlier one may have left busy on some path to it.
pub fn scoreboard_waits(code: &[Instruction], costs: &[Cost], layout: Layout) -> Vec<Vec<Entry>> {
    let mut waits = vec![Vec::new(); code.len()];
    let mut at_target: Vec<Option<Vec<u8>>> = vec![None; code.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut busy = vec![0; layout.entries()];
        for (index, instruction) in code.iter().enumerate() {
            if let Some(arriving) = &at_target[index] {
                merge(&mut busy, arriving);
            }
            let reads = layout
                .sources(instruction)
                .chain(predicate(instruction.guard))
                .map(|entry| (entry, ARRIVING));
            // The load/store unit works in order, so a load may overwrite what a store before it has yet to read.
            let in_order = matches!(costs[index].kind, Kind::Load { .. });
            let writes = layout
                .results(instruction)
                .map(|entry| (entry, if in_order { ARRIVING } else { ARRIVING | UNREAD }));
            waits[index].clear();
            for (entry, reasons) in reads.chain(writes) {
                waits[index].extend((busy[usize::from(entry)] & reasons != 0).then_some(entry));
                busy[usize::from(entry)] &= !reasons;
            }
            if costs[index].is_variable() {
                layout
                    .read_late(instruction)
                    .into_iter()
                    .flatten()
                    .for_each(|entry| busy[usize::from(entry)] |= UNREAD);
                layout.results(instruction).for_each(|entry| busy[usize::from(entry)] = ARRIVING);
            }
            if let Op::Bra { target } = instruction.op {
                let arriving = at_target[target as usize].get_or_insert_with(|| vec![0; layout.entries()]);
                changed |= merge(arriving, &busy) && target as usize <= index;
            }
        }
    }
    waits
}

/// Whether anything was added.
fn merge(into: &mut [u8], from: &[u8]) -> bool {
    into.iter_mut()
        .zip(from)
        .fold(false, |grew, (into, &from)| grew | (from & !std::mem::replace(into, *into | from) != 0))
}
