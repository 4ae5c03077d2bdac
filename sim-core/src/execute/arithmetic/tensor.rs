//! The tensor core's matrix product.
//!
//! Lane `4 × group + pair` holds columns `2 × pair` and `2 × pair + 1` of row `group` of an 8 × 8 piece in
//! each word. The words of A are its pieces down, then across; those of B are its transposed pieces.

use super::Alu;
use crate::execute::lanes::{Row, row};
use crate::isa::WARP_SIZE;
use crate::launch::Element;
use crate::number::{Half, canonical_f32};
use std::array::from_fn;

/// The even columns of a piece and the odd ones, each in the order of the lanes.
type Piece = [[f32; WARP_SIZE]; 2];

fn unpack(element: Element, words: &Row) -> Piece {
    let half = if element == Element::Bf16 { Half::Brain } else { Half::Ieee };
    [half.widen(words), half.widen(&row(|lane| words[lane] >> 16))]
}

pub fn multiply_add(alu: &mut Alu, input: Element, accumulator: Element) {
    let left: [Piece; 4] = from_fn(|word| unpack(input, alu.word(0, word)));
    let transposed: [Piece; 2] = from_fn(|word| unpack(input, alu.word(1, word)));
    // Each row of B, split like a row of the result.
    let right: [[[f32; 4]; 2]; 16] = from_fn(|k| {
        from_fn(|odd| from_fn(|pair| transposed[k / 8][k % 2][4 * (2 * pair + odd) + k % 8 / 2]))
    });
    let mut sums: [Piece; 2] = from_fn(|down| match accumulator {
        Element::F32 => from_fn(|odd| alu.word(2, 2 * down + odd).map(f32::from_bits)),
        _ => unpack(accumulator, alu.word(2, down)),
    });
    for (down, [even, odd]) in sums.iter_mut().enumerate() {
        for (group, (even, odd)) in
            even.as_chunks_mut::<4>().0.iter_mut().zip(odd.as_chunks_mut::<4>().0).enumerate()
        {
            let mut total = [*even, *odd];
            for (k, right) in right.iter().enumerate() {
                // The product of two 16-bit numbers is exact in FP32.
                let factor = left[down + k / 8 * 2][k % 2][4 * group + k % 8 / 2];
                total = from_fn(|odd| from_fn(|pair| total[odd][pair] + factor * right[odd][pair]));
            }
            [*even, *odd] = total;
        }
    }
    for (down, piece) in sums.into_iter().enumerate() {
        if accumulator == Element::F32 {
            alu.put_word(2 * down, piece[0].map(canonical_f32));
            alu.put_word(2 * down + 1, piece[1].map(canonical_f32));
        } else {
            let [even, odd] = piece.map(|columns| Half::Ieee.narrow(&columns.map(f64::from)));
            alu.put_word(down, row(|lane| even[lane] | odd[lane] << 16));
        }
    }
}
