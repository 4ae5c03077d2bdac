//! Merges neighbouring loads or stores into one of 8 or 16 bytes, where the address is known to be aligned.

use crate::compile::ir::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How many runs are followed at once.
const OPEN_RUNS: usize = 32;
const LONGEST_RUN: usize = 256;

#[derive(Clone, Copy)]
struct Member {
    offset: i64,
    memory: Memory,
    value: Value,
    position: usize,
}

impl Member {
    fn bytes(&self) -> Range<i64> {
        self.offset..self.offset.saturating_add(self.memory.bytes.into())
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.bytes().start < other.bytes().end && other.bytes().start < self.bytes().end
    }
}

/// Accesses from one base. Loads may all move up to the first, and stores down to the last.
struct Run {
    base: Value,
    stores: bool,
    members: Vec<Member>,
    /// Stores from the same base since a run of loads began.
    crossed: Vec<Member>,
}

pub fn widen(function: &mut Function) {
    let zeros = trailing_zeros(function);
    for id in function.block_ids() {
        let runs = find_runs(function, id);
        let mut merges = FxHashMap::default();
        for mut run in runs {
            run.members.sort_by_key(|member| member.offset);
            let mut rest = &run.members[..];
            while !rest.is_empty() {
                let count = [16, 8]
                    .into_iter()
                    .find_map(|bytes| fill(rest, bytes, zeros[run.base.index()]))
                    .unwrap_or(1);
                let group;
                (group, rest) = rest.split_at(count);
                let positions = group.iter().map(|member| member.position);
                let at = if run.stores { positions.max() } else { positions.min() };
                for member in group.iter().filter(|_| count > 1) {
                    merges.insert(
                        member.value,
                        (Some(member.position) == at).then(|| (run.base, group.to_vec())),
                    );
                }
            }
        }
        let body = std::mem::take(&mut function[id].body);
        Builder::edit(function, id, |b| {
            for value in body {
                match merges.get(&value) {
                    Some(Some((base, group))) => merge(b, *base, group),
                    Some(None) => {}
                    None => b.append(value),
                }
            }
        });
    }
}

/// How many of the first members make an aligned access of this size.
fn fill(members: &[Member], bytes: u8, base_zeros: u8) -> Option<usize> {
    let first = members[0];
    let aligned = first.memory.align >= bytes
        || u32::from(base_zeros) >= bytes.ilog2() && first.offset % i64::from(bytes) == 0;
    let group =
        members.get(..usize::from(bytes / first.memory.bytes)).filter(|group| aligned && group.len() > 1)?;
    let follows = |pair: &[Member]| {
        pair[0].bytes().end == pair[1].offset && pair[0].memory.bytes == pair[1].memory.bytes
    };
    group.windows(2).all(follows).then_some(group.len())
}

fn merge(b: &mut Builder, base: Value, group: &[Member]) {
    let first = b.function[group[0].value];
    let bytes = group[0].memory.bytes * group.len() as u8;
    let (memory, words) = (Memory { bytes, align: bytes, ..group[0].memory }, group[0].memory.bytes / 4);
    b.span = first.span;
    let address = b.immediate(Integer::ADD, base, group[0].offset as u64);
    if let Op::Store { .. } = first.op {
        let mut parts = Vec::new();
        for member in group {
            let stored = b.function[member.value].args[1];
            parts.extend((0..words).map(|word| if words == 1 { stored } else { b.word(stored, word) }));
        }
        let whole = b.pack(&parts);
        return b.store(memory, address, whole);
    }
    let whole = b.load(memory, false, address);
    for (index, member) in (0..).zip(group) {
        let (op, args) = match words {
            1 => (Op::Word(index), Arguments::new(&[whole])),
            _ => (Op::Pack, Arguments::new(&[b.word(whole, 2 * index), b.word(whole, 2 * index + 1)])),
        };
        b.function[member.value] = Node { op, args, local: b.function[member.value].local, ..first };
        b.append(member.value);
    }
}

fn find_runs(function: &Function, id: BlockId) -> Vec<Run> {
    let (mut open, mut closed): (Vec<Run>, Vec<Run>) = Default::default();
    for (position, &value) in function[id].body.iter().enumerate() {
        let node = &function[value];
        let Some(memory) = node.op.memory().filter(|memory| !memory.volatile) else {
            if node.op.has_effect() {
                closed.append(&mut open);
            }
            continue;
        };
        let (base, offset) = function.split_offset(node.args[0]);
        let (member, writes) = (Member { offset, memory, value, position }, node.op.has_effect());
        closed.extend(open.extract_if(.., |run| {
            let conflicts = (writes || run.stores) && run.members[0].memory.may_alias(memory);
            if conflicts && run.base == base && !run.stores {
                run.crossed.push(member);
                return run.crossed.len() > LONGEST_RUN;
            }
            conflicts && (run.base != base || run.members.iter().any(|it| it.overlaps(&member)))
                || run.members.len() > LONGEST_RUN
        }));
        if memory.bytes < 4 || matches!(node.op, Op::Atomic { .. }) {
            continue;
        }
        let joins = |run: &&mut Run| {
            (run.base, run.stores, run.members[0].memory.space) == (base, writes, memory.space)
                && !run.crossed.iter().any(|it| it.overlaps(&member))
        };
        match open.iter_mut().find(joins) {
            Some(run) => run.members.push(member),
            None => open.push(Run { base, stores: writes, members: vec![member], crossed: Vec::new() }),
        }
        if open.len() > OPEN_RUNS {
            closed.push(open.remove(0));
        }
    }
    closed.extend(open);
    closed
}

/// How many low bits of each 32-bit value are zero, up to 4.
fn trailing_zeros(function: &Function) -> Vec<u8> {
    let of_leaf = |node: &Node| match node.op {
        _ if node.ty != Type::B32 => 0,
        Op::Constant(bits) => bits.trailing_zeros(),
        Op::Variable(id) => function.variables[id.index()].variable.offset.trailing_zeros(),
        Op::Slot(id) => function.slots[id.index()].slot_align().ilog2(),
        Op::Parameter => 4,
        _ => 0,
    };
    let mut zeros: Vec<u8> = function.nodes.iter().map(|node| of_leaf(node).min(4) as u8).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in &function.blocks {
            for &value in block.body.iter().filter(|&&value| function[value].ty == Type::B32) {
                let of = |arg: usize| zeros[function[value].args[arg].index()];
                zeros[value.index()] = match function[value].op {
                    Op::Integer(Integer::Add { .. } | Integer::Sub { .. } | Integer::Or | Integer::Xor) => {
                        of(0).min(of(1))
                    }
                    Op::Integer(Integer::Mul { .. }) => (of(0) + of(1)).min(4),
                    Op::Integer(Integer::And) => of(0).max(of(1)),
                    Op::Select => of(1).min(of(2)),
                    _ => 0,
                };
            }
            for edge in block.terminator.edges() {
                for (parameter, arg) in function[edge.to].parameters.iter().zip(&edge.args) {
                    changed |= zeros[arg.index()] < zeros[parameter.index()];
                    zeros[parameter.index()] = zeros[parameter.index()].min(zeros[arg.index()]);
                }
            }
        }
    }
    zeros
}
