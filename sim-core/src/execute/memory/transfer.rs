//! Moves words between lanes and a stretch of memory whose bounds have been checked.

use super::Pattern;
use crate::execute::lanes::{ALL_LANES, Line, Row, each, join};
use crate::isa::{Atomic, LaneMask, WARP_SIZE};
use crate::launch::Element;
use crate::number::{canonical_f32, from_f64, to_f64};

/// Where the lanes' data lies in a slice of words.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub lanes: LaneMask,
    pub bytes: u32,
    pub pattern: Pattern,
    /// In bytes. Only the bits of `within` count.
    pub address: &'a Row,
    pub within: u32,
}

impl Layout<'_> {
    pub fn with(self, lanes: LaneMask, pattern: Pattern) -> Self {
        Self { lanes, pattern, ..self }
    }

    #[inline(always)]
    fn index(&self, lane: usize) -> usize {
        ((self.address[lane] & self.within) / 4) as usize
    }

    #[inline(always)]
    fn read(&self, memory: &[u32], lane: usize) -> u64 {
        let at = self.index(lane);
        match self.bytes {
            8 => join(memory[at], memory[at + 1]),
            bytes => (memory[at] >> (self.address[lane] % 4 * 8) & u32::MAX >> (32 - 8 * bytes)).into(),
        }
    }

    #[inline(always)]
    fn write(&self, memory: &mut [u32], lane: usize, value: u64) {
        let at = self.index(lane);
        if self.bytes == 8 {
            (memory[at], memory[at + 1]) = (value as u32, (value >> 32) as u32);
        } else {
            let shift = self.address[lane] % 4 * 8;
            memory[at] ^=
                (memory[at] ^ (value as u32) << shift) & (u32::MAX >> (32 - 8 * self.bytes)) << shift;
        }
    }

    /// Narrow values come out extended by zeros.
    #[inline(always)]
    pub fn load(&self, memory: &[u32], out: &mut [Line]) {
        match self.bytes {
            4 => self.load_words::<1>(memory, out),
            8 => self.load_words::<2>(memory, out),
            16 => self.load_words::<4>(memory, out),
            _ => each(self.lanes).for_each(|lane| out[0].0[lane] = self.read(memory, lane) as u32),
        }
    }

    #[inline(always)]
    fn load_words<const N: usize>(&self, memory: &[u32], out: &mut [Line]) {
        let (items, Some(out)) = (memory.as_chunks::<N>().0, out.first_chunk_mut::<N>()) else { return };
        if self.lanes != ALL_LANES {
            for lane in each(self.lanes) {
                out.iter_mut().zip(items[self.index(lane) / N]).for_each(|(out, word)| out.0[lane] = word);
            }
        } else if self.pattern == Pattern::Same {
            out.iter_mut().zip(items[self.index(0) / N]).for_each(|(out, word)| out.0 = [word; WARP_SIZE]);
        } else if let (Pattern::Consecutive, Some(items)) =
            (self.pattern, items[self.index(0) / N..].first_chunk())
        {
            deal(items, out);
        } else {
            gather(items, self.address, self.within, out);
        }
    }

    #[inline(always)]
    pub fn store(&self, memory: &mut [u32], data: &[&Row]) {
        match self.bytes {
            4 => self.store_words::<1>(memory, data),
            8 => self.store_words::<2>(memory, data),
            16 => self.store_words::<4>(memory, data),
            _ => each(self.lanes).for_each(|lane| self.write(memory, lane, data[0][lane].into())),
        }
    }

    #[inline(always)]
    fn store_words<const N: usize>(&self, memory: &mut [u32], data: &[&Row]) {
        let (items, Some(data)) = (memory.as_chunks_mut::<N>().0, data.first_chunk::<N>()) else { return };
        if self.pattern == Pattern::Consecutive
            && let Some(items) = items[self.index(0) / N..].first_chunk_mut()
        {
            collect(*data, items);
        } else {
            each(self.lanes).for_each(|lane| items[self.index(lane) / N] = data.map(|words| words[lane]));
        }
    }

    /// Lane after lane. `data` holds the two words of the operand, then the two of the value compared.
    pub fn update(
        &self,
        memory: &mut [u32],
        operation: Atomic,
        element: Element,
        data: &[&Row; 4],
        out: &mut [Line],
    ) {
        if (operation, element.bytes()) == (Atomic::Add, 4) {
            for lane in each(self.lanes) {
                let word = &mut memory[self.index(lane)];
                out[0].0[lane] = *word;
                *word = add_words(element, *word, data[0][lane]);
            }
            return;
        }
        for lane in each(self.lanes) {
            let old = self.read(memory, lane);
            let (value, compared) = (join(data[0][lane], data[1][lane]), join(data[2][lane], data[3][lane]));
            let mut new = combine(operation, element, old, value, compared);
            if (element.bytes(), self.bytes) == (2, 4) {
                new =
                    new & 0xffff | combine(operation, element, old >> 16, value >> 16, compared >> 16) << 16;
            }
            self.write(memory, lane, new);
            (out[0].0[lane], out[1].0[lane]) = (old as u32, (old >> 32) as u32);
        }
    }
}

#[inline(never)]
fn deal<const N: usize>(items: &[[u32; N]; WARP_SIZE], out: &mut [Line; N]) {
    for (word, out) in out.iter_mut().enumerate() {
        out.0.iter_mut().zip(items).for_each(|(out, item)| *out = item[word]);
    }
}

#[inline(never)]
fn gather<const N: usize>(items: &[[u32; N]], address: &Row, within: u32, out: &mut [Line; N]) {
    for (lane, address) in address.iter().enumerate() {
        let item = items[(address & within) as usize / (4 * N)];
        out.iter_mut().zip(item).for_each(|(out, word)| out.0[lane] = word);
    }
}

#[inline(never)]
fn collect<const N: usize>(data: [&Row; N], items: &mut [[u32; N]; WARP_SIZE]) {
    for (lane, item) in items.iter_mut().enumerate() {
        item.iter_mut().zip(data).for_each(|(word, words)| *word = words[lane]);
    }
}

/// What an atomic operation leaves in memory that held `old`.
#[inline]
pub fn combine(operation: Atomic, element: Element, old: u64, value: u64, compared: u64) -> u64 {
    let (old, value) = (element.extend(old), element.extend(value));
    let value_is_less = || match element {
        _ if element.is_float() => to_f64(value, element) < to_f64(old, element),
        _ if element.is_signed() => (value as i64) < old as i64,
        _ => value < old,
    };
    let pick = |first: bool, a: u64, b: u64| if first { a } else { b };
    match operation {
        Atomic::Add if element.is_float() => from_f64(to_f64(old, element) + to_f64(value, element), element),
        Atomic::Add => old.wrapping_add(value),
        Atomic::Min => pick(value_is_less(), value, old),
        Atomic::Max => pick(value_is_less(), old, value),
        Atomic::Inc => pick(old >= value, 0, old.wrapping_add(1)),
        Atomic::Dec => pick(old == 0 || old > value, value, old.wrapping_sub(1)),
        Atomic::And => old & value,
        Atomic::Or => old | value,
        Atomic::Xor => old ^ value,
        Atomic::Exchange => value,
        Atomic::CompareAndSwap => pick(old == element.extend(compared), value, old),
    }
}

/// Most atomics are this one, which [`combine`] would take several times as long over.
#[inline(always)]
fn add_words(element: Element, old: u32, value: u32) -> u32 {
    if element == Element::F32 {
        canonical_f32(f32::from_bits(old) + f32::from_bits(value))
    } else {
        old.wrapping_add(value)
    }
}
