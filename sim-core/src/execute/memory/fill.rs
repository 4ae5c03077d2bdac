//! What a buffer holds before the launch, computed a stretch at a time.

use crate::isa::Rounding;
use crate::launch::{Buffer, Element, Fill};
use crate::number::{Half, canonical_f32, convert, from_f64};

/// The hash that the measurements of real GPUs fill their buffers with. `position` is the argument's.
#[inline(always)]
pub fn mixed(index: u32, position: u32) -> u32 {
    let x = index.wrapping_add(0x9e37_79b9u32.wrapping_mul(position + 1));
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

/// From 0 up to 1, with 24 bits.
#[inline(always)]
pub fn uniform(index: u32, position: u32) -> f32 {
    (mixed(index, position) >> 8) as i32 as f32 / (1 << 24) as f32
}

#[derive(Clone, Debug)]
pub struct Contents {
    pub fill: Fill,
    pub element: Element,
    pub len: u64,
    pub position: u32,
}

impl Contents {
    pub fn new(buffer: &Buffer, position: usize) -> Self {
        Self {
            fill: buffer.fill.clone(),
            element: buffer.element,
            len: buffer.len,
            position: position as u32,
        }
    }

    /// The first bytes, up to `limit` of them.
    pub fn prefix(&self, limit: u32) -> Vec<u8> {
        let bytes = self.len.saturating_mul(self.element.bytes().into()).min(limit.into()) as usize;
        let mut words = vec![0; 2 * bytes.div_ceil(8)];
        self.write(0, &mut words);
        bytemuck::cast_slice(&words)[..bytes].to_vec()
    }

    /// Fills `words` with what the buffer holds from the byte `offset`, a multiple of 8.
    pub fn write(&self, offset: u64, words: &mut [u32]) {
        let (element, position) = (self.element, self.position);
        let start = offset / u64::from(element.bytes());
        match self.fill {
            Fill::Zero | Fill::Unwritten => words.fill(0),
            Fill::Between { low, high } => self.real_numbers(start, words, |index| {
                low + (high - low) * f64::from(uniform(index as u32, position))
            }),
            Fill::Ramp { start: first, step } => {
                self.real_numbers(start, words, |index| first + step * index as i64 as f64)
            }
            Fill::Data(ref data) => {
                let (before, after) =
                    data.split_at(offset.checked_rem(data.len() as u64).unwrap_or(0) as usize);
                let repeated = after.iter().chain(before).cycle();
                bytemuck::cast_slice_mut::<_, u8>(words)
                    .iter_mut()
                    .zip(repeated)
                    .for_each(|(byte, &value)| *byte = value);
            }
            Fill::Uniform if element == Element::F16 => {
                for (first, words) in (start..).step_by(32).zip(words.chunks_mut(16)) {
                    let values =
                        std::array::from_fn(|step| uniform((first + step as u64) as u32, position).into());
                    let halves: [u32; 32] = Half::Ieee.narrow(&values);
                    words
                        .iter_mut()
                        .zip(halves.as_chunks().0)
                        .for_each(|(word, [low, high])| *word = low | high << 16);
                }
            }
            Fill::Uniform if element == Element::F32 => {
                for (step, word) in words.iter_mut().enumerate() {
                    *word = uniform((start as u32).wrapping_add(step as u32), position).to_bits();
                }
            }
            Fill::Uniform => self.real_numbers(start, words, |index| uniform(index as u32, position).into()),
            Fill::Index => self.whole_numbers(start, words, |index| index),
            Fill::Ring(step) => {
                let len = self.len.max(1);
                let step = step % len;
                self.whole_numbers(start, words, |index| {
                    if index + step < len { index + step } else { index + step - len }
                });
            }
            Fill::Below(limit) if limit.is_power_of_two() => {
                self.whole_numbers(start, words, |index| {
                    (mixed(index as u32, position) & (limit - 1)).into()
                });
            }
            Fill::Below(limit) => {
                self.whole_numbers(start, words, |index| {
                    (mixed(index as u32, position) % limit.max(1)).into()
                });
            }
        }
    }

    #[inline(always)]
    fn whole_numbers(&self, start: u64, words: &mut [u32], number: impl Fn(u64) -> u64) {
        match self.element {
            Element::I32 | Element::U32 => {
                for (step, word) in words.iter_mut().enumerate() {
                    *word = number(start + step as u64) as u32;
                }
            }
            Element::F32 => self.each(start, words, |index| (number(index) as i64 as f32).to_bits().into()),
            element => self
                .each(start, words, |index| convert(number(index), Element::U64, element, Rounding::Nearest)),
        }
    }

    fn real_numbers(&self, start: u64, words: &mut [u32], number: impl Fn(u64) -> f64) {
        if self.element == Element::F32 {
            (start..).zip(words).for_each(|(index, word)| *word = canonical_f32(number(index) as f32));
        } else {
            self.each(start, words, |index| from_f64(number(index), self.element));
        }
    }

    fn each(&self, start: u64, words: &mut [u32], bits: impl Fn(u64) -> u64) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
        for (index, element) in (start..).zip(bytes.chunks_exact_mut(self.element.bytes() as usize)) {
            for (byte, value) in element.iter_mut().zip(bits(index).to_le_bytes()) {
                *byte = value;
            }
        }
    }
}
