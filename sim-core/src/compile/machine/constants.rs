//! Moves into registers the immediates and constant-bank values that instructions cannot encode.

use super::{Class, Code, Inst, Reg, Source};
use crate::compile::Options;
use crate::compile::ir::{BlockId, Graph, Loops};
use crate::isa::{self, Atomic, Float, Op, Space};
use rustc_hash::FxHashMap;

/// What an operand may be, other than a vector register.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    VectorOnly,
    /// An immediate, a constant or a uniform register, but only in one such slot of the instruction.
    Shared,
    /// An immediate or a uniform register, whatever the others are.
    Free,
    /// A uniform register.
    Uniform,
}

pub fn slot(inst: &Inst, index: usize) -> Slot {
    let is_short = |access: isa::Access| !matches!(access.space, Space::Global | Space::Generic);
    let shared = match (inst.op, index) {
        (Op::Load { .. } | Op::Store { .. }, 3) => return Slot::Uniform,
        (Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. }, 0 | 1)
            if is_short(access) =>
        {
            return Slot::Uniform;
        }
        // This is `ATOMS.POPC.INC`.
        (Op::Atomic { access, operation: Atomic::Add, .. }, 2) if access.space == Space::Shared => {
            let is_one = inst.sources[2].source == Source::immediate(1, 1);
            return if is_one { Slot::Free } else { Slot::VectorOnly };
        }
        (op, 1..) if op.takes_member_mask() => return Slot::Free,
        (Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::Hmma { .. } | Op::Call { .. }, _) => {
            false
        }
        (Op::Lea { .. } | Op::LeaHigh { .. }, _) => index == 1,
        (Op::Shf { .. }, _) => index > 0,
        (op, _) => !op.has_effect(),
    };
    if shared { Slot::Shared } else { Slot::VectorOnly }
}

/// An instruction holds 32 bits: of a double, the high ones.
fn is_encodable(op: Op, source: Source, options: &Options) -> bool {
    let is_double = matches!(
        op,
        Op::Add(Float::F64) | Op::Mul(Float::F64) | Op::Fma(Float::F64) | Op::Setp { .. } | Op::MinMax { .. }
    );
    match source {
        Source::Immediate { bits, words: 2 } => is_double && bits as u32 == 0,
        // nvcc no longer reads the bank from arithmetic on sm_90.
        Source::Constant { .. } => options.compute_capability < 90 || op == Op::Mov,
        _ => true,
    }
}

pub fn materialise(code: &mut Code, options: &Options) {
    let graph = code.graph();
    let loops = Loops::new(&graph);
    // An immediate is made again wherever it is needed, and a constant is loaded once for all its uses.
    let mut shared: FxHashMap<(Source, Option<BlockId>), usize> = FxHashMap::default();
    let mut made: Vec<(Source, Reg, BlockId)> = Vec::new();
    for &id in &graph.order {
        let mut insts = std::mem::take(&mut code.blocks[id.index()].insts);
        for inst in &mut insts {
            let is_immediate =
                |index: &usize| matches!(inst.sources[*index].source, Source::Immediate { .. });
            let fits = |index: &usize| {
                let source = inst.sources[*index].source;
                source.is_fixed()
                    && slot(inst, *index) == Slot::Shared
                    && is_encodable(inst.op, source, options)
            };
            let kept = (0..4).filter(fits).max_by_key(is_immediate);
            let is_free = |index: &usize| slot(inst, *index) == Slot::Free && is_immediate(index);
            let moved: Vec<_> = (0..4)
                .filter(|index| {
                    inst.sources[*index].source.is_fixed() && Some(*index) != kept && !is_free(index)
                })
                .collect();
            let originals = inst.sources.map(|operand| operand.source);
            for operand in moved {
                // Neighbours that one instruction reads come as a pair.
                let (whole, word) = match originals[operand] {
                    Source::Constant { offset: offset @ isa::PARAMETER_OFFSET.., words: 1 }
                        if originals.contains(&Source::Constant { offset: offset ^ 4, words: 1 }) =>
                    {
                        (Source::Constant { offset: offset & !4, words: 2 }, Some(u8::from(offset & 4 != 0)))
                    }
                    source => (source, None),
                };
                let home = outside_loops(&loops, id);
                let (words, key) = match whole {
                    Source::Constant { words, .. } => (words, None),
                    Source::Immediate { words, .. } => (words, Some(home)),
                    _ => continue,
                };
                let index = *shared.entry((whole, key)).or_insert(made.len());
                if index == made.len() {
                    made.push((whole, code.add_reg(Class::Vector, words), home));
                }
                made[index].2 = outside_loops(&loops, graph.common_dominator(made[index].2, home));
                inst.sources[operand].source =
                    Source::Reg(word.map_or(made[index].1, |word| made[index].1.word(word)));
            }
        }
        code.blocks[id.index()].insts = insts;
    }
    insert(code, &graph, made);
}

fn outside_loops(loops: &Loops, mut block: BlockId) -> BlockId {
    while let Some(outermost) = loops.around(block).last() {
        block = loops.all[outermost].preheader;
    }
    block
}

/// Puts each just before its first use in its block, or else at the block's end.
fn insert(code: &mut Code, graph: &Graph, made: Vec<(Source, Reg, BlockId)>) {
    let mut by_block = vec![Vec::new(); code.blocks.len()];
    made.iter().for_each(|&(_, reg, block)| by_block[block.index()].push(reg));
    let mut waiting: FxHashMap<_, _> =
        made.into_iter().map(|(source, reg, block)| ((reg, block), source)).collect();
    for &id in &graph.order {
        let block = &mut code.blocks[id.index()];
        let mut fill = |insts: &mut Vec<Inst>, reg: Reg, span| match waiting.remove(&(reg, id)) {
            Some(source @ Source::Constant { .. }) => insts.push(Inst::copy(reg, source, span)),
            Some(source) => {
                insts.extend((0..reg.words).map(|word| Inst::copy(reg.word(word), source.word(word), span)))
            }
            None => {}
        };
        for inst in std::mem::take(&mut block.insts) {
            inst.sources
                .iter()
                .filter_map(|it| it.source.reg())
                .for_each(|reg| fill(&mut block.insts, code.wholes[reg.first as usize], inst.span));
            block.insts.push(inst);
        }
        by_block[id.index()].iter().for_each(|&reg| fill(&mut block.insts, reg, block.span));
    }
}

/// Loads two neighbouring parameters or constants with one instruction.
pub fn pair_loads(code: &mut Code) {
    for index in 0..code.blocks.len() {
        let mut insts = std::mem::take(&mut code.blocks[index].insts);
        let mut seen = FxHashMap::default();
        let mut pairs = FxHashMap::default();
        for at in 0..insts.len() {
            let Inst { op: Op::Mov, result: Some(result), sources, merges: 0, .. } = insts[at] else {
                continue;
            };
            let Source::Constant { offset: offset @ isa::PARAMETER_OFFSET.., words: 1 } = sources[0].source
            else {
                continue;
            };
            let class = code.class(result.first);
            match seen.remove(&(offset ^ 4, class as u8)) {
                Some(first) => {
                    let pair = code.add_reg(class, 2);
                    pairs.insert(first, (pair, Source::Constant { offset: offset & !4, words: 2 }));
                    for (at, offset) in [(first, offset ^ 4), (at, offset)] {
                        insts[at].sources[0] = pair.word(u8::from(offset & 4 != 0)).into();
                    }
                }
                None => drop(seen.insert((offset, class as u8), at)),
            }
        }
        for (at, inst) in insts.into_iter().enumerate() {
            let load = pairs.get(&at).map(|&(pair, source)| Inst::copy(pair, source, inst.span));
            code.blocks[index].insts.extend(load.into_iter().chain([inst]));
        }
    }
}
