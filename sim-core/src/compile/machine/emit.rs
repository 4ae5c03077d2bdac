//! Writes allocated code as one list of instructions, with its jumps and the marks round divergent regions.

use super::{Class, Code, Exit, Flag, Inst, Reg, Source, pipes};
use crate::compile::allocate::Allocation;
use crate::compile::ir::{BlockId, Loops};
use crate::compile::select::joins;
use crate::isa::{self, Instruction, Op, Predicate, Register, Value};
use crate::source::Span;

/// Where the constant bank has the stack pointer, which every kernel loads into R1.
const STACK_POINTER: u32 = 0x28;

pub fn emit(allocation: &Allocation, start: Span) -> Vec<Instruction> {
    let code = &allocation.code;
    let (opens, closes) = regions(code);
    let bodies: Vec<Vec<Instruction>> =
        code.blocks.iter().map(|block| body(allocation, &block.insts)).collect();
    let graph = code.graph();
    // A block that only jumps on is left out, unless lanes must meet there before going round a loop.
    let mut destinations: Vec<Option<BlockId>> =
        (0..code.blocks.len() as u32).map(|index| Some(BlockId(index))).collect();
    for (index, block) in code.blocks.iter().enumerate().skip(1).rev() {
        let sources = &graph.predecessors[index];
        match block.exit {
            _ if !bodies[index].is_empty() || !opens[index].is_empty() || closes[index] => {}
            _ if sources.iter().any(|from| from.index() >= index) => {}
            Exit::End => destinations[index] = None,
            Exit::Goto(next)
                if next.index() > index
                    || matches!(sources[..], [only] if code.blocks[only.index()].depth <= block.depth) =>
            {
                destinations[index] = destinations[next.index()]
            }
            _ => {}
        }
    }
    let is_written = |id: &BlockId| graph.reaches(*id) && destinations[id.index()] == Some(*id);
    let written: Vec<_> = (0..code.blocks.len() as u32).map(BlockId).filter(is_written).collect();

    let mut stack = Instruction { span: start, ..Instruction::new(Op::Mov) };
    stack.result = Some(Register { index: 1, words: 1, uniform: false });
    stack.sources[0].value = Value::Constant(STACK_POINTER);
    let (mut out, mut starts) = (vec![stack], vec![0; code.blocks.len()]);
    for (at, id) in written.iter().enumerate() {
        let (index, next) = (id.index(), written.get(at + 1).copied());
        let block = &code.blocks[index];
        let span = [block.span, out[out.len() - 1].span][usize::from(block.span.line == 0)];
        let control = |op: Op, guard: Flag| Instruction {
            guard: predicate(allocation, guard),
            span,
            ..Instruction::new(op)
        };
        let jump = |to: Option<BlockId>, guard: Flag| {
            control(to.map_or(Op::Exit, |to| Op::Bra { target: to.0 }), guard)
        };
        starts[index] = out.len() as u32;
        let first = bodies[index].first().map_or(span, |first| first.span);
        out.extend(closes[index].then(|| Instruction { span: first, ..Instruction::new(Op::Bsync) }));
        // These go early, to fill the wait for the branch's condition.
        let (early, late) = bodies[index].split_at(bodies[index].len().saturating_sub(1));
        out.extend_from_slice(early);
        out.extend(opens[index].iter().map(|join| control(Op::Bssy { target: join.0 }, Flag::TRUE)));
        out.extend_from_slice(late);
        let last = match block.exit {
            Exit::End => None,
            Exit::Goto(to) => destinations[to.index()],
            Exit::Branch(flag, targets) => {
                let [yes, no] = targets.map(|to| destinations[to.index()]);
                let urgency = |to: Option<BlockId>| {
                    (to.is_none() || to != next, to.is_some_and(|to| to <= *id), to.is_none())
                };
                let swap = urgency(no) > urgency(yes);
                out.push(jump(if swap { no } else { yes }, flag.negated_if(swap)));
                if swap { yes } else { no }
            }
        };
        out.extend((last.is_none() || last != next).then(|| jump(last, Flag::TRUE)));
    }
    let mut span = start;
    for instruction in &mut out {
        if let Op::Bra { target } | Op::Bssy { target } = &mut instruction.op {
            *target = starts[*target as usize];
        }
        span = if instruction.span.line == 0 { span } else { instruction.span };
        instruction.span = span;
    }
    out
}

/// For each block, the joins of the regions that it opens, and whether it is a join.
fn regions(code: &Code) -> (Vec<Vec<BlockId>>, Vec<bool>) {
    let graph = code.graph();
    let loops = Loops::new(&graph);
    let leaves = |id: BlockId| {
        let block = &code.blocks[id.index()];
        block.only_exits() || block.insts.iter().any(|inst| matches!(inst.op, Op::Trap { .. }))
    };
    let successors = code.blocks.iter().map(|block| block.exit.targets().to_vec()).collect();
    let (mut opens, mut closes) = (vec![Vec::new(); code.blocks.len()], vec![false; code.blocks.len()]);
    for (index, join) in joins(successors, &graph, &leaves).into_iter().enumerate() {
        let Some(Some(join)) = join.filter(|_| code.blocks[index].splits) else { continue };
        if !leaves(join)
            && loops.headed_by(join).is_none()
            && !std::mem::replace(&mut closes[join.index()], true)
        {
            let mut opener = graph.parent[join.index()];
            while let Some(id) = loops.of[opener.index()].filter(|&id| !loops.contains(id, join)) {
                opener = loops.all[id].preheader;
            }
            opens[opener.index()].push(join);
        }
    }
    (opens, closes)
}

fn predicate(allocation: &Allocation, flag: Flag) -> Predicate {
    let index =
        if flag.unit == 0 { Predicate::TRUE.index } else { allocation.places[flag.unit as usize] as u8 };
    Predicate { index, negated: flag.negated }
}

fn body(allocation: &Allocation, insts: &[Inst]) -> Vec<Instruction> {
    let place = |unit: u32| (allocation.code.class(unit), allocation.places[unit as usize]);
    let register = |reg: Reg| Register {
        index: place(reg.first).1,
        words: reg.words,
        uniform: place(reg.first).0 == Class::Uniform,
    };
    let translate = |inst: &Inst| {
        let [source, second, third] = inst.flags.map(|flag| predicate(allocation, flag));
        let sources = inst.sources.map(|operand| {
            let value = match operand.source {
                Source::Zero => Value::Zero,
                Source::Reg(reg) => Value::Register(register(reg)),
                Source::Immediate { bits, .. } => Value::Immediate(bits),
                Source::Constant { offset, .. } => Value::Constant(offset),
            };
            isa::Operand { value, negate: operand.negate, absolute: operand.absolute }
        });
        let mut instruction = Instruction {
            op: if let Op::Plop3 { table, .. } = inst.op {
                Op::Plop3 { table, others: [second, third] }
            } else {
                inst.op
            },
            guard: predicate(allocation, inst.guard),
            result: inst.result.map(register),
            predicate_result: predicate(allocation, Flag::of(inst.flag_result)),
            sources,
            predicate_source: source,
            uniform: false,
            span: inst.span,
            assigns: inst.assigns,
        };
        instruction.uniform = instruction.result.is_some_and(|it| it.uniform)
            && instruction.source_registers().all(|it| it.uniform);
        instruction
    };
    let needed = insts.iter().filter(|inst| inst.as_copy().is_none_or(|(to, from)| place(to) != place(from)));
    let mut body: Vec<_> = needed.map(translate).collect();
    pipes::balance(&mut body);
    body
}
