//! Finds the space and the object that each generic pointer points into, and gives accesses to shared,
//! local and constant memory 32-bit addresses.

use super::rewrite::{Rewriter, rewrite};
use crate::compile::ir::*;
use crate::isa::{self, ParameterKind, Space};
use rustc_hash::FxHashMap;

/// Address arithmetic deeper than this is done in 64 bits.
const NARROWING_DEPTH: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Nothing flows here yet.
    Unset,
    /// A number, or a pointer that came from memory.
    Opaque,
    Into(Space, Object),
    Mixed,
}

impl Origin {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, either) | (either, Self::Unset) => either,
            _ if self == other => self,
            (Self::Into(a, _), Self::Into(b, _)) if a == b => Self::Into(a, Object::Unknown),
            _ => Self::Mixed,
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, _) | (_, Self::Unset) => Self::Unset,
            (Self::Opaque, either) | (either, Self::Opaque) => either,
            _ => Self::Mixed,
        }
    }
}

pub fn infer(function: &mut Function) {
    let origins = origins(function);
    let origin = |node: &Node| match (node.op.memory()?.space, origins[node.args[0].index()]) {
        (Space::Generic, Origin::Into(space, object)) => Some((space, object)),
        _ => None,
    };
    let found: Vec<_> = function.nodes.iter().map(origin).collect();
    if found.iter().all(Option::is_none) {
        return;
    }
    let mut narrowed = FxHashMap::default();
    rewrite(function, &mut |rewriter, old, mut node| {
        if let (
            Some((space, object)),
            Op::Load { memory, .. } | Op::Store { memory } | Op::Atomic { memory, .. },
        ) = (found[old.index()], &mut node.op)
        {
            *memory = Memory { space, object, ..*memory };
            if space != Space::Global {
                narrowed.clear();
                node.args[0] = narrow(rewriter, node.args[0], NARROWING_DEPTH, &mut narrowed);
            }
        }
        rewriter.keep(node)
    });
}

fn narrow(rewriter: &mut Rewriter, value: Value, depth: u32, done: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&low) = done.get(&value) {
        return low;
    }
    let Node { op, mut args, .. } = rewriter[value];
    let (op, first) = match op {
        Op::Integer(op) if let Some(op) = op.on_low_words().filter(|_| depth > 0) => (Op::Integer(op), 0),
        Op::Select if depth > 0 => (op, 1),
        _ => return rewriter.word(value, 0),
    };
    args[first..].iter_mut().for_each(|arg| *arg = narrow(rewriter, *arg, depth - 1, done));
    let low = rewriter.emit(op, &args, Type::B32);
    done.insert(value, low);
    low
}

fn origins(function: &Function) -> Vec<Origin> {
    let mut origins: Vec<_> = function.nodes.iter().map(|node| first_origin(function, node)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut lower = |origins: &mut [Origin], value: Value, origin: Origin| {
            let met = origins[value.index()].meet(origin);
            changed |= std::mem::replace(&mut origins[value.index()], met) != met;
        };
        for block in &function.blocks {
            for &value in block.body.iter().filter(|&&value| passes_origin(function, &function[value])) {
                let of = |arg: usize| origins[function[value].args[arg].index()];
                let origin =
                    if function[value].op == Op::Select { of(1).meet(of(2)) } else { of(0).plus(of(1)) };
                lower(&mut origins, value, origin);
            }
            for edge in block.terminator.edges() {
                for (&parameter, arg) in function[edge.to].parameters.iter().zip(&edge.args) {
                    let origin = origins[arg.index()];
                    lower(&mut origins, parameter, origin);
                }
            }
        }
    }
    origins
}

fn passes_origin(function: &Function, node: &Node) -> bool {
    match node.op {
        _ if node.ty != Type::B64 => false,
        Op::Select | Op::Integer(Integer::Add { .. }) => true,
        // The difference of two pointers points nowhere.
        Op::Integer(Integer::Sub { .. }) => {
            matches!(function[node.args[1]].op, Op::Extend { .. } | Op::Integer(Integer::Mul { .. }))
        }
        _ => false,
    }
}

fn first_origin(function: &Function, node: &Node) -> Origin {
    match node.op {
        Op::Slot(slot) => Origin::Into(Space::Local, Object::Slot(slot)),
        Op::Variable(id) => {
            let variable = &function.variables[id.index()].variable;
            // Every `extern __shared__` array is the same memory.
            Origin::Into(
                variable.space,
                if variable.bytes == 0 { Object::Unknown } else { Object::Variable(id) },
            )
        }
        Op::Constant(bits) if bits >> 32 == u64::from(isa::CONSTANT_WINDOW) => {
            Origin::Into(Space::Constant, Object::Unknown)
        }
        Op::Bank(offset) if holds_pointer(&function.parameters, offset) => Origin::Into(
            Space::Global,
            Object::Buffer { offset, restricted: function.restricted.contains(&offset) },
        ),
        Op::Parameter => Origin::Unset,
        _ if passes_origin(function, node) => Origin::Unset,
        _ => Origin::Opaque,
    }
}

fn holds_pointer(parameters: &[isa::Parameter], offset: u32) -> bool {
    parameters.iter().any(|parameter| match &parameter.kind {
        ParameterKind::Pointer { .. } => parameter.offset == offset,
        ParameterKind::Fields(fields) => holds_pointer(fields, offset),
        ParameterKind::Scalar(_) => false,
    })
}
