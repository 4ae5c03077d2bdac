//! Chooses machine instructions for the SSA form.
//!
//! Every value gets its instruction, and users that can fold an operand into their own simply do so:
//! what is left unread is removed afterwards.

mod divergence;
mod flags;
mod float;
mod integer;
mod memory;
mod wide;

pub use divergence::joins;

use super::Options;
use super::ir::*;
use super::machine::{self, Class, Code, Exit, Flag, Inst, Operand, Reg, Source};
use crate::isa::{self, Space};
use crate::source::Span;
use divergence::Divergence;

struct Selector<'a> {
    function: &'a Function,
    options: &'a Options,
    code: Code,
    uses: Vec<u32>,
    homes: Vec<BlockId>,
    /// Where each value is: a `Bool` in `flags`, and the others in `sources`.
    sources: Vec<Source>,
    flags: Vec<Flag>,
    block: BlockId,
    insts: Vec<Inst>,
    span: Span,
}

/// The function must be tidy, and its slots and variables placed.
pub fn select(function: &Function, options: &Options) -> Code {
    let graph = Graph::new(function);
    let loops = Loops::new(&graph);
    let divergence = Divergence::new(function, &graph, &loops);
    let order = loops.layout(&graph);
    let mut selector = Selector::new(function, options);
    // A branch's edges that carry arguments get blocks of their own, just after it.
    let has_copies = |edge: &&Edge| !edge.args.is_empty();
    let (mut places, mut count) = (vec![Function::ENTRY; function.blocks.len()], 0);
    for &id in &order {
        places[id.index()] = BlockId(count);
        let terminator = &function[id].terminator;
        count += 1 + terminator
            .condition()
            .map_or(0, |_| terminator.edges().iter().filter(has_copies).count() as u32);
        for &parameter in &function[id].parameters {
            selector.define(parameter);
        }
    }
    for id in order {
        selector.block = id;
        function[id].body.iter().for_each(|&value| selector.named(value, |selector| selector.value(value)));
        let span = function[id].span;
        selector.span = span;
        let (convergent, splits) = (!divergence.partial[id.index()], divergence.splits[id.index()]);
        let depth = loops.around(id).count() as u32;
        let mut block =
            machine::Block { insts: Vec::new(), exit: Exit::End, span, depth, convergent, splits };
        let mut edge_blocks = Vec::new();
        match &function[id].terminator {
            Terminator::Exit => {}
            Terminator::Jump(edge) => {
                selector.pass(edge);
                block.exit = Exit::Goto(places[edge.to.index()]);
            }
            Terminator::Branch(condition, edges) => {
                let body = std::mem::take(&mut selector.insts);
                let mut targets = edges.each_ref().map(|edge| places[edge.to.index()]);
                let first = usize::from(targets[1] < targets[0] && targets[1] <= places[id.index()]);
                for side in [first, 1 - first].into_iter().filter(|&side| has_copies(&&edges[side])) {
                    selector.pass(&edges[side]);
                    let (insts, exit) = (std::mem::take(&mut selector.insts), Exit::Goto(targets[side]));
                    let depth = depth.min(loops.around(edges[side].to).count() as u32);
                    edge_blocks.push(machine::Block {
                        insts,
                        exit,
                        span,
                        depth,
                        convergent: convergent && !splits,
                        splits: false,
                    });
                    targets[side] = BlockId(places[id.index()].0 + edge_blocks.len() as u32);
                }
                selector.insts = body;
                block.exit = Exit::Branch(selector.flag(*condition), targets);
            }
        }
        block.insts = std::mem::take(&mut selector.insts);
        selector.code.blocks.extend([block].into_iter().chain(edge_blocks));
    }
    selector.code
}

fn leaf_source(function: &Function, node: &Node) -> Source {
    let variable = match node.op {
        Op::Constant(bits) => return Source::immediate(bits, node.ty.words()),
        Op::Bank(offset) => return Source::Constant { offset, words: node.ty.words() },
        Op::Slot(id) => &function.slots[id.index()].variable,
        Op::Variable(id) => &function.variables[id.index()].variable,
        _ => return Source::Zero,
    };
    let window = match variable.space {
        Space::Shared => u64::from(isa::SHARED_WINDOW) << 32,
        Space::Local => u64::from(isa::LOCAL_WINDOW) << 32,
        Space::Constant => u64::from(isa::CONSTANT_WINDOW) << 32,
        Space::Global | Space::Generic => isa::DEVICE_DATA_ADDRESS,
    };
    Source::immediate((window + u64::from(variable.offset)) & node.ty.mask(), node.ty.words())
}

fn immediate(bits: u64) -> Operand {
    Source::immediate(bits & Type::B32.mask(), 1).into()
}

const ZERO: Operand = Operand { source: Source::Zero, negate: false, absolute: false };

impl<'a> Selector<'a> {
    fn new(function: &'a Function, options: &'a Options) -> Self {
        Self {
            function,
            options,
            code: Code::default(),
            uses: function.use_counts(),
            homes: function.homes(),
            sources: function.nodes.iter().map(|node| leaf_source(function, node)).collect(),
            flags: function
                .nodes
                .iter()
                .map(|node| Flag::TRUE.negated_if(node.op == Op::Constant(0)))
                .collect(),
            block: Function::ENTRY,
            insts: Vec::new(),
            span: Span::default(),
        }
    }

    fn source(&self, value: Value) -> Source {
        self.sources[value.index()]
    }

    fn operand(&self, value: Value) -> Operand {
        self.source(value).into()
    }

    fn flag(&self, value: Value) -> Flag {
        self.flags[value.index()]
    }

    /// Whether folding a value into its user keeps no register busy for longer than this block.
    fn is_near(&self, value: Value) -> bool {
        self.homes[value.index()] == self.block
    }

    /// Whether folding a value into its user does away with it.
    fn is_private(&self, value: Value) -> bool {
        self.is_near(value) && self.uses[value.index()] == 1
    }

    /// Gives a value a register, or a predicate, of its own.
    fn define(&mut self, value: Value) -> Reg {
        let ty = self.function[value].ty;
        if ty == Type::Bool {
            let reg = self.code.add_reg(Class::Predicate, 1);
            self.flags[value.index()] = Flag::of(reg.first);
            return reg;
        }
        let reg = self.code.add_reg(Class::Vector, ty.words());
        self.sources[value.index()] = Source::Reg(reg);
        reg
    }

    fn new_flag(&mut self) -> Flag {
        Flag::of(self.code.add_reg(Class::Predicate, 1).first)
    }

    fn push(&mut self, op: isa::Op, result: Option<Reg>, operands: &[Operand]) -> &mut Inst {
        self.insts.push_mut(Inst::new(op, result, operands, self.span))
    }

    /// An instruction whose result, or predicate result, is this value.
    fn compute(&mut self, value: Value, op: isa::Op, operands: &[Operand]) -> &mut Inst {
        match self.function[value].ty {
            Type::Void => self.push(op, None, operands),
            Type::Bool => {
                let flag_result = self.define(value).first;
                self.insts.push_mut(Inst { flag_result, ..Inst::new(op, None, operands, self.span) })
            }
            _ => {
                let result = self.define(value);
                self.push(op, Some(result), operands)
            }
        }
    }

    fn temporary(&mut self, op: isa::Op, words: u8, operands: &[Operand]) -> Reg {
        let result = self.code.add_reg(Class::Vector, words);
        self.push(op, Some(result), operands);
        result
    }

    fn copy(&mut self, to: Reg, from: Source) {
        match from {
            Source::Constant { .. } => self.insts.push(Inst::copy(to, from, self.span)),
            _ => self
                .insts
                .extend((0..to.words).map(|word| Inst::copy(to.word(word), from.word(word), self.span))),
        }
    }

    /// Copies an edge's arguments to its block's parameters, as if all at once.
    fn pass(&mut self, edge: &Edge) {
        let parameters = &self.function[edge.to].parameters;
        let first_unit = |this: &Self, value: Value| {
            this.source(value).reg().map_or(this.flag(value).unit, |reg| reg.first)
        };
        // A block's parameters have consecutive units.
        let ends =
            [parameters.first(), parameters.last()].map(|end| end.map_or(0, |&end| first_unit(self, end)));
        let overwritten = ends[0]..self.code.wholes[ends[1] as usize].units().end;
        let mut moves = Vec::new();
        for (&parameter, &arg) in
            parameters.iter().zip(&edge.args).filter(|(parameter, arg)| parameter != arg)
        {
            let (mut source, mut flag) = (self.source(arg), self.flag(arg));
            if overwritten.contains(&first_unit(self, arg)) {
                if let Source::Reg(reg) = source {
                    let saved = self.code.add_reg(Class::Vector, reg.words);
                    self.copy(saved, std::mem::replace(&mut source, Source::Reg(saved)));
                } else {
                    let saved = self.new_flag();
                    self.insts.push(Inst::copy_flag(
                        saved.unit,
                        std::mem::replace(&mut flag, saved),
                        self.span,
                    ));
                }
            }
            moves.push((parameter, source, flag));
        }
        for (parameter, source, flag) in moves {
            match self.source(parameter) {
                Source::Reg(reg) => self.named(parameter, |selector| selector.copy(reg, source)),
                _ => self.insts.push(Inst::copy_flag(self.flag(parameter).unit, flag, self.span)),
            }
        }
    }

    /// Marks those of the instructions that `select` adds which give a source variable this value.
    fn named(&mut self, value: Value, select: impl FnOnce(&mut Self)) {
        let first = self.insts.len();
        select(self);
        let Some((local, whole)) = self.function[value].local.zip(self.source(value).reg()) else { return };
        let mut words: Vec<_> = whole.units().zip(0..).collect();
        for inst in self.insts[first..].iter_mut().rev() {
            let word = words.iter().find(|(unit, _)| Some(*unit) == inst.result.map(|part| part.first));
            let Some(&(_, word)) = word else { continue };
            inst.assigns = Some(isa::Assigned { local, word });
            // A copy will probably be done away with, so what it copies is marked too.
            words.extend(inst.as_copy().map(|(_, from)| (from, word)));
        }
    }

    fn value(&mut self, value: Value) {
        let Node { op, args, ty, span, .. } = self.function[value];
        self.span = span;
        match op {
            Op::Integer(op) if ty == Type::Bool => self.logic_of_flags(value, op, args[0], args[1]),
            Op::Integer(op) if ty == Type::B64 => self.wide_integer(value, op, args[0], args[1]),
            Op::Integer(op) => self.integer(value, op, args[0], args[1]),
            Op::Compare { .. } | Op::FloatCompare { .. } => self.compare(value),
            Op::Float(op, format) => self.float(value, op, format, &args),
            Op::Select => self.choose(value, args[0], args[1], args[2]),
            Op::Extend { bits, signed } => self.extend(value, bits, signed, args[0]),
            Op::Word(index) => self.sources[value.index()] = self.word(args[0], index).source,
            Op::Pack => {
                let whole = self.define(value);
                (0..).zip(&*args).for_each(|(index, &word)| self.copy(whole.word(index), self.source(word)));
            }
            Op::Load { memory, .. } | Op::Store { memory } | Op::Atomic { memory, .. } => {
                self.access(value, memory)
            }
            Op::Native(op) => self.native(value, op, &args),
            Op::Constant(_)
            | Op::Bank(_)
            | Op::Slot(_)
            | Op::Variable(_)
            | Op::Parameter
            | Op::Get(_)
            | Op::Set(_) => {
                unreachable!("the verifier keeps these out of blocks")
            }
        }
    }

    fn native(&mut self, value: Value, op: isa::Op, args: &[Value]) {
        let (flags, numbers): (Vec<Value>, Vec<Value>) =
            args.iter().partition(|&&arg| self.function[arg].ty == Type::Bool);
        let format = match op {
            isa::Op::Add(format) | isa::Op::Mul(format) | isa::Op::Fma(format) => Some(format),
            isa::Op::Mufu(_) => Some(isa::Float::F32),
            _ => None,
        };
        let mut operands = [ZERO; 4];
        for (at, &arg) in numbers.iter().enumerate() {
            let is_mask = op.takes_member_mask() && at + 1 == numbers.len();
            operands[if is_mask { 3 } else { at }] =
                format.map_or(self.operand(arg), |format| self.float_operand(arg, format));
        }
        if let (isa::Op::Lea { .. }, Source::Zero | Source::Immediate { .. }) = (op, operands[1].source) {
            // ptxas makes the offset of a shared variable in a register.
            operands[1] = self.temporary(isa::Op::Mov, 1, &operands[1..2]).into();
        }
        if op == isa::Op::Mov {
            let result = self.define(value);
            return self.copy(result, operands[0].source);
        }
        let flag = flags.first().map_or(Flag::TRUE, |&flag| self.flag(flag));
        self.compute(value, op, &operands).flags[0] = flag;
    }
}
