//! Turns slots into SSA values, field by field, where every access is at a known offset.

use super::cells::Cells;
use crate::compile::ir::*;
use rustc_hash::FxHashMap;

/// A slot, an offset in it and a size in bytes.
type Piece = (u32, u32, u8);

pub fn promote(function: &mut Function) -> bool {
    let pieces = promotable_accesses(function);
    let mut shapes: Vec<Piece> = pieces.iter().flatten().copied().collect();
    if shapes.is_empty() {
        return false;
    }
    shapes.sort_unstable();
    shapes.dedup();
    let mut promoter = Promoter { shapes, cells: Cells::default(), known: FxHashMap::default() };
    for id in function.block_ids() {
        let body = std::mem::take(&mut function[id].body);
        Builder::edit(function, id, |b| {
            for value in body {
                let node = b.function[value];
                b.span = node.span;
                match (pieces[value.index()], node.op) {
                    (Some(piece), Op::Load { signed, .. }) => {
                        let (op, args) = promoter.read(b, piece, signed);
                        b.function[value] = Node { op, args, ..node };
                        b.append(value);
                    }
                    (Some(piece), _) => promoter.write(b, piece, node.args[1]),
                    (None, _) => b.append(value),
                }
            }
        });
    }
    promoter.cells.resolve(function);
    true
}

/// The piece that each load and store touches, for the slots whose address goes nowhere else.
fn promotable_accesses(function: &Function) -> Vec<Option<Piece>> {
    let place = |node: &Node| if let Op::Slot(slot) = node.op { Some((slot.0, 0)) } else { None };
    let mut places: Vec<Option<(u32, i64)>> = function.nodes.iter().map(place).collect();
    let mut pieces = vec![None; function.nodes.len()];
    let mut escapes = vec![false; function.slots.len()];
    for block in &function.blocks {
        for &value in &block.body {
            let node = &function[value];
            let mut others = &node.args[..];
            if let Some((slot, offset)) = others.first().and_then(|first| places[first.index()]) {
                let size = i64::from(function.slots[slot as usize].variable.bytes);
                let fits = |bytes: i64| offset % bytes == 0 && (0..=size - bytes).contains(&offset);
                match node.op {
                    Op::Integer(Integer::Add { .. }) if let Some(more) = function.signed(node.args[1]) => {
                        places[value.index()] = Some((slot, offset.wrapping_add(more)));
                    }
                    Op::Load { memory, .. } | Op::Store { memory }
                        if !memory.volatile && fits(memory.bytes.into()) =>
                    {
                        pieces[value.index()] = Some((slot, offset as u32, memory.bytes));
                    }
                    _ => escapes[slot as usize] = true,
                }
                others = &others[1..];
            }
            others
                .iter()
                .filter_map(|arg| places[arg.index()])
                .for_each(|(slot, _)| escapes[slot as usize] = true);
        }
        let passed = block.terminator.uses().filter_map(|arg| places[arg.index()]);
        passed.for_each(|(slot, _)| escapes[slot as usize] = true);
    }
    pieces.into_iter().map(|piece| piece.filter(|(slot, ..)| !escapes[*slot as usize])).collect()
}

/// The source's variable, if the piece is the whole of one.
fn local_of(function: &Function, (slot, _, bytes): Piece) -> Option<u8> {
    let is_whole = function.slots[slot as usize].variable.bytes == u32::from(bytes);
    function.slot_locals.get(&SlotId(slot)).copied().filter(|_| is_whole)
}

struct Promoter {
    /// Every piece that is accessed, sorted.
    shapes: Vec<Piece>,
    cells: Cells,
    known: FxHashMap<Piece, u32>,
}

impl Promoter {
    /// A piece is one cell, zero-extended, unless something narrower is accessed within it.
    fn halves(&self, (slot, offset, bytes): Piece) -> Option<[Piece; 2]> {
        let from = &self.shapes[self.shapes.partition_point(|&shape| shape < (slot, offset, 0))..];
        let mut within = from.iter().take_while(|shape| shape.0 == slot && shape.1 - offset < bytes.into());
        let half = bytes / 2;
        (bytes == 16 || within.any(|shape| shape.2 < bytes))
            .then_some([(slot, offset, half), (slot, offset + u32::from(half), half)])
    }

    fn cell(&mut self, b: &Builder, piece: Piece) -> u32 {
        *self
            .known
            .entry(piece)
            .or_insert_with(|| self.cells.add(Type::of_bytes(piece.2), local_of(&b.function, piece)))
    }

    /// The operation that gives the piece's value.
    fn read(&mut self, b: &mut Builder, piece: Piece, signed: bool) -> (Op, Arguments) {
        let bytes = piece.2;
        if signed {
            return (Op::Extend { bits: 8 * bytes, signed }, Arguments::new(&[self.value(b, piece)]));
        }
        let Some(halves) = self.halves(piece) else {
            return (Op::Get(self.cell(b, piece)), Arguments::default());
        };
        let [low, high] = halves.map(|half| self.value(b, half));
        match bytes {
            16 => (
                Op::Pack,
                Arguments::new(&[b.word(low, 0), b.word(low, 1), b.word(high, 0), b.word(high, 1)]),
            ),
            8 => (Op::Pack, Arguments::new(&[low, high])),
            _ => {
                let high = b.immediate(Integer::Shl { exact: false }, high, 4 * u64::from(bytes));
                (Op::Integer(Integer::Or), Arguments::new(&[low, high]))
            }
        }
    }

    fn value(&mut self, b: &mut Builder, piece: Piece) -> Value {
        let (op, args) = self.read(b, piece, false);
        b.emit(op, &args, Type::of_bytes(piece.2))
    }

    fn write(&mut self, b: &mut Builder, piece: Piece, value: Value) {
        let bytes = piece.2;
        let Some(halves) = self.halves(piece) else {
            let value = if bytes < 4 { b.extend(value, 8 * bytes, false, Type::B32) } else { value };
            b.function.name(value, local_of(&b.function, piece));
            let cell = self.cell(b, piece);
            b.emit(Op::Set(cell), &[value], Type::Void);
            return;
        };
        for (index, half) in (0..).zip(halves) {
            let part = match bytes {
                16 => {
                    let words = [b.word(value, 2 * index), b.word(value, 2 * index + 1)];
                    b.pack(&words)
                }
                8 => b.word(value, index),
                _ => b.immediate(Integer::Shr { signed: false }, value, (index * 4 * bytes).into()),
            };
            self.write(b, half, part);
        }
    }
}
