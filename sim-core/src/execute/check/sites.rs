//! What the checker learns from the program before it runs.

use super::flow::{reachable, spread};
use crate::isa::{
    Access, Atomic, Instruction, Op, Parameter, ParameterKind, Predicate, Program, Register, Space, Value,
};
use crate::launch::{Argument, Launch};
use crate::source::Span;

/// How an instruction uses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Volatile,
    /// A volatile load of one address, over and over, as in waiting for a flag.
    Poll,
    /// A load that an atomic on the same address checks afterwards, as a compare-and-swap loop starts.
    Peek,
    Atomic,
}

pub struct Sites {
    /// For each instruction.
    pub roles: Vec<Role>,
    /// For each instruction, whether shared memory may be written between the barriers on either side of it.
    pub beside_shared_writes: Vec<bool>,
    /// For each instruction, a bit for each word of its result that must have been written.
    pub needed_words: Vec<u8>,
    pub has_atomics: bool,
    /// The narrowest write in each space, in bytes, so that no two threads' data share a cell.
    pub shared_cell: u32,
    pub global_cell: u32,
    /// For each argument, whether the kernel never writes its buffer, whose reads then need no record.
    pub read_only: Vec<bool>,
}

impl Sites {
    pub fn new(program: &Program, launch: &Launch) -> Self {
        let code = &program.instructions;
        let polls = polling_spans(code);
        let role = |(pc, instruction): (usize, &Instruction)| match instruction.op {
            Op::Atomic { .. } => Role::Atomic,
            Op::Load { access, .. } if access.volatile && polls.contains(&instruction.span) => Role::Poll,
            Op::Load { access, .. } | Op::Store { access } if access.volatile => Role::Volatile,
            Op::Load { access, .. } if is_peek(instruction, access, &code[pc + 1..]) => Role::Peek,
            _ => Role::Plain,
        };
        let cell = |space: Space| code.iter().filter_map(|it| written_bytes(it, space)).fold(4, u32::min);
        let parameters = launch.parameters(program);
        let only_reads: Vec<bool> =
            parameters.iter().map(|parameter| is_only_read(code, parameter)).collect();
        let mut read_only = only_reads.clone();
        for (position, argument) in launch.args.iter().enumerate() {
            if let Argument::Inside { argument: owner, .. } = *argument {
                read_only[owner as usize] &= only_reads[position];
            }
        }
        let roles: Vec<Role> = code.iter().enumerate().map(role).collect();
        Self {
            has_atomics: roles.contains(&Role::Atomic),
            roles,
            needed_words: (0..code.len()).map(|pc| needed_words(&code[pc], &code[pc + 1..])).collect(),
            beside_shared_writes: beside_shared_writes(code),
            shared_cell: cell(Space::Shared),
            global_cell: cell(Space::Global),
            read_only,
        }
    }
}

/// The bytes that each lane writes, if the instruction may write to this space.
fn written_bytes(instruction: &Instruction, space: Space) -> Option<u32> {
    let (Op::Store { access } | Op::Atomic { access, .. }) = instruction.op else { return None };
    [space, Space::Generic].contains(&access.space).then_some(access.bytes.into())
}

/// Whether a pointer is `const`, or no address that is written to is computed from it.
fn is_only_read(code: &[Instruction], parameter: &Parameter) -> bool {
    let ParameterKind::Pointer { read_only: false, .. } = parameter.kind else { return true };
    let is_source = |pc: usize| {
        let names_it = |value| matches!(value, Value::Constant(at) if at.abs_diff(parameter.offset + 2) == 2);
        matches!(code[pc].op, Op::Load { access, .. } if access.space == Space::Constant)
            || code[pc].sources.iter().any(|source| names_it(source.value))
    };
    let taints = spread(code, &is_source);
    let writes_through_it = |(pc, instruction)| {
        written_bytes(instruction, Space::Global).is_some()
            && (is_source(pc) || taints[pc].feeds(instruction, 2))
    };
    !code.iter().enumerate().any(writes_through_it)
}

fn beside_shared_writes(code: &[Instruction]) -> Vec<bool> {
    /// Each barrier takes a pass over the program.
    const MOST_BARRIERS: usize = 256;
    let starts = (0..code.len()).filter(|&pc| pc == 0 || code[pc - 1].op == Op::Bar);
    let mut beside = vec![starts.clone().count() > MOST_BARRIERS; code.len()];
    for start in starts.take(MOST_BARRIERS) {
        let stretch =
            reachable(code, start, &|pc| code[pc].op == Op::Bar && code[pc].guard == Predicate::TRUE);
        if code.iter().zip(&stretch).any(|(it, &within)| within && written_bytes(it, Space::Shared).is_some())
        {
            beside.iter_mut().zip(stretch).for_each(|(beside, within)| *beside |= within);
        }
    }
    beside
}

/// A wide load may bring a struct's padding or a vector's unused part along. So beyond its first word, only
/// those count that are soon computed with, and not merely stored again.
fn needed_words(load: &Instruction, following: &[Instruction]) -> u8 {
    const REACH: usize = 128;
    let (Op::Load { .. }, Some(result)) = (load.op, load.result) else { return 1 };
    let is_needed = |word: &u8| {
        let index = result.index + u16::from(*word);
        let holds = |it: Register| {
            it.uniform == result.uniform && (it.index..it.index + u16::from(it.words)).contains(&index)
        };
        let fate = following.iter().take(REACH).find_map(|it| {
            let computes = !matches!(it.op, Op::Store { .. } | Op::Mov) && it.source_registers().any(holds);
            (computes || it.result.is_some_and(holds)).then_some(computes)
        });
        fate == Some(true)
    };
    (1..result.words).filter(is_needed).fold(1, |words, word| words | 1 << word)
}

/// Found by span, since the compiler may copy a loop's test to before the loop.
fn polling_spans(code: &[Instruction]) -> Vec<Span> {
    /// A loop that waits is short.
    const LONGEST: usize = 64;
    let loops = code.iter().enumerate().filter_map(|(pc, instruction)| match instruction.op {
        Op::Bra { target } => code.get(target as usize..pc).filter(|body| body.len() <= LONGEST),
        _ => None,
    });
    let mut spans = Vec::new();
    for body in loops.filter(|body| !body.iter().any(|it| matches!(it.op, Op::Store { .. } | Op::Bar))) {
        let changes = |value: Value| {
            let Value::Register(read) = value else { return false };
            let mut results = body.iter().filter_map(|it| it.result);
            results.any(|result| result.uniform == read.uniform && result.index == read.index)
        };
        let is_poll = |it: &&Instruction| {
            matches!(it.op, Op::Load { .. }) && !changes(it.sources[0].value) && !changes(it.sources[1].value)
        };
        spans.extend(body.iter().filter(is_poll).map(|it| it.span));
    }
    spans
}

fn is_peek(load: &Instruction, loaded: Access, following: &[Instruction]) -> bool {
    const REACH: usize = 32;
    let mut nearby = following.iter().take(REACH).take_while(|it| it.op != Op::Bar);
    nearby.any(|it| match it.op {
        Op::Atomic { access, operation, .. } if access.space == loaded.space => {
            operation == Atomic::CompareAndSwap
                || (access.offset == loaded.offset && it.sources[..2] == load.sources[..2])
        }
        _ => false,
    })
}
