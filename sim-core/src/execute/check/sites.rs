//! What the checker learns from the program before it runs.

use crate::isa::{Access, Atomic, Instruction, Op, ParameterKind, Program, Space, Value};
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
    pub has_atomics: bool,
    /// The narrowest write in each space, in bytes, so that no two threads' data share a cell.
    pub shared_cell: u32,
    pub global_cell: u32,
    /// For each argument, whether the kernel promises not to write its buffer, whose reads then need no record.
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
        let cell = |space: Space| {
            let widths = code.iter().filter_map(|instruction| match instruction.op {
                Op::Store { access } | Op::Atomic { access, .. } => {
                    [space, Space::Generic].contains(&access.space).then_some(access.bytes.into())
                }
                _ => None,
            });
            widths.fold(4, u32::min)
        };
        let parameters = launch.parameters(program);
        let is_const = |position: usize| {
            matches!(parameters[position].kind, ParameterKind::Pointer { read_only: true, .. })
        };
        let mut read_only: Vec<bool> = (0..parameters.len()).map(is_const).collect();
        for (position, argument) in launch.args.iter().enumerate() {
            if let Argument::Inside { argument: owner, .. } = *argument {
                read_only[owner as usize] &= is_const(position);
            }
        }
        let roles: Vec<Role> = code.iter().enumerate().map(role).collect();
        Self {
            has_atomics: roles.contains(&Role::Atomic),
            roles,
            shared_cell: cell(Space::Shared),
            global_cell: cell(Space::Global),
            read_only,
        }
    }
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
