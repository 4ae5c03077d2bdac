//! The tensor core's matrix product.
//!
//! Lane `4 × group + pair` holds columns `2 × pair` and `2 × pair + 1` of row `group` of an 8 × 8 piece in
//! each word. The words of A are its pieces down, then across; those of B are its transposed pieces.

use super::float::{pack, unpack};
use crate::execute::decode::{Rows, Slot};
use crate::execute::lanes::{Row, fill};
use crate::isa::WARP_SIZE;
use crate::launch::Element;
use crate::number::canonical_f32;

/// An 8 × 8 piece of a matrix, by rows.
type Piece = [[f32; 8]; 8];

fn piece(pair: impl Fn(usize) -> [f32; 2]) -> Piece {
    let pairs: [[f32; 2]; WARP_SIZE] = std::array::from_fn(pair);
    bytemuck::cast(pairs)
}

fn packed_piece(element: Element, row: &Row) -> Piece {
    let brain = element == Element::Bf16;
    piece(|lane| [unpack(brain, row[lane]), unpack(brain, row[lane] >> 16)])
}

pub fn multiply_add(
    input: Element,
    accumulator: Element,
    rows: Rows,
    [a, b, c]: [Slot; 3],
    out: &mut [Row; 4],
) {
    let right = [0, 1].map(|word| {
        let transposed = packed_piece(input, rows.word(b, word));
        std::array::from_fn::<_, 8, _>(|k| transposed.map(|column| column[k]))
    });
    for half in 0..2 {
        let mut sums = if accumulator == Element::F32 {
            let (even, odd) = (rows.word(c, 2 * half), rows.word(c, 2 * half + 1));
            piece(|lane| [f32::from_bits(even[lane]), f32::from_bits(odd[lane])])
        } else {
            packed_piece(accumulator, rows.word(c, half))
        };
        for (across, right) in right.iter().enumerate() {
            let left = packed_piece(input, rows.word(a, half + 2 * across));
            for (sums, left) in sums.iter_mut().zip(&left) {
                for (factor, right) in left.iter().zip(right) {
                    // The product of two 16-bit numbers is exact in FP32.
                    *sums = std::array::from_fn(|column| sums[column] + factor * right[column]);
                }
            }
        }
        let pairs: [[f32; 2]; WARP_SIZE] = bytemuck::cast(sums);
        if accumulator == Element::F32 {
            fill(&mut out[2 * half], |lane| canonical_f32(pairs[lane][0]));
            fill(&mut out[2 * half + 1], |lane| canonical_f32(pairs[lane][1]));
        } else {
            fill(&mut out[half], |lane| {
                pack(false, pairs[lane][0].into()) | pack(false, pairs[lane][1].into()) << 16
            });
        }
    }
}
