//! Fuses products into the sums that use them, as nvcc does by default.

use crate::compile::ir::*;

pub fn contract(function: &mut Function) {
    let homes = function.homes();
    // A product is fused only if that does away with it, so only if nothing but sums use it.
    let mut other_uses = function.use_counts();
    let is = |function: &Function, value: Value, kind: Arithmetic| matches!(function[value].op, Op::Float(op, _) if op == kind);
    for &value in function.blocks.iter().flat_map(|block| &block.body) {
        if is(function, value, Arithmetic::Add) || is(function, value, Arithmetic::Neg) {
            function[value].args.iter().for_each(|arg| other_uses[arg.index()] -= 1);
        }
    }
    for id in function.block_ids() {
        let body = std::mem::take(&mut function[id].body);
        Builder::edit(function, id, |b| {
            for value in body {
                if let Node { op: Op::Float(Arithmetic::Add, format), args, span, .. } = b.function[value] {
                    let fusable = |side: usize| {
                        let negated = b.function[args[side]].op == Op::Float(Arithmetic::Neg, format);
                        let product = if negated { b.function[args[side]].args[0] } else { args[side] };
                        let is_product = b.function[product].op == Op::Float(Arithmetic::Mul, format);
                        (is_product && other_uses[product.index()] == 0 && homes[product.index()] == id)
                            .then(|| (b.function[product].args, negated, args[1 - side]))
                    };
                    if let Some((factors, negated, addend)) = (0..2).find_map(fusable) {
                        b.span = span;
                        let first = if negated {
                            b.float(Arithmetic::Neg, format, &factors[..1])
                        } else {
                            factors[0]
                        };
                        b.function[value].op = Op::Float(Arithmetic::Fma, format);
                        b.function[value].args = Arguments::new(&[first, factors[1], addend]);
                    }
                }
                b.append(value);
            }
        });
    }
}
