//! Moves words between lanes and a stretch of memory whose bounds have been checked.

use crate::execute::lanes::{ALL_LANES, Row, each, fill, join, union};
use crate::isa::{Atomic, LaneMask, WARP_SIZE};
use crate::launch::Element;
use crate::number::{canonical_f32, from_f64, to_f64};

/// Where the lanes' data lies in a slice of words.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub lanes: LaneMask,
    pub bytes: u32,
    /// The index of each lane's first word.
    pub index: &'a Row,
    /// From one word of a lane to its next.
    pub stride: usize,
    /// Each lane's byte address, which places a narrow value in its word.
    pub address: &'a Row,
}

impl Layout<'_> {
    pub fn only(self, lanes: LaneMask) -> Self {
        Self { lanes, ..self }
    }

    fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// Whether the whole warp accesses one word after another.
    #[inline(always)]
    fn is_consecutive(&self) -> bool {
        self.lanes == ALL_LANES
            && union(|lane| self.index[lane].wrapping_sub(lane as u32) ^ self.index[0]) == 0
    }

    fn read(&self, memory: &[u32], lane: usize) -> u64 {
        let at = self.index[lane] as usize;
        match self.bytes {
            8 => join(memory[at], memory[at + self.stride]),
            bytes => (memory[at] >> (self.address[lane] % 4 * 8) & u32::MAX >> (32 - 8 * bytes)).into(),
        }
    }

    fn write(&self, memory: &mut [u32], lane: usize, value: u64) {
        let at = self.index[lane] as usize;
        if self.bytes == 8 {
            (memory[at], memory[at + self.stride]) = (value as u32, (value >> 32) as u32);
        } else {
            let shift = self.address[lane] % 4 * 8;
            memory[at] ^=
                (memory[at] ^ (value as u32) << shift) & (u32::MAX >> (32 - 8 * self.bytes)) << shift;
        }
    }

    /// Narrow values come out extended by zeros.
    #[inline(always)]
    pub fn load(&self, memory: &[u32], out: &mut [Row; 4]) {
        if self.bytes < 4 {
            return each(self.lanes).for_each(|lane| out[0][lane] = self.read(memory, lane) as u32);
        }
        let consecutive = self.is_consecutive();
        for (word, out) in out.iter_mut().enumerate().take(self.words()) {
            let memory = &memory[word * self.stride..];
            if consecutive {
                out.copy_from_slice(&memory[self.index[0] as usize..][..WARP_SIZE]);
            } else if self.lanes == ALL_LANES {
                fill(out, |lane| memory[self.index[lane] as usize]);
            } else {
                each(self.lanes).for_each(|lane| out[lane] = memory[self.index[lane] as usize]);
            }
        }
    }

    #[inline(always)]
    pub fn store(&self, memory: &mut [u32], data: &[&Row; 4]) {
        if self.bytes < 4 {
            return each(self.lanes).for_each(|lane| self.write(memory, lane, data[0][lane].into()));
        }
        let consecutive = self.is_consecutive();
        for (word, &data) in data.iter().enumerate().take(self.words()) {
            let memory = &mut memory[word * self.stride..];
            if consecutive {
                memory[self.index[0] as usize..][..WARP_SIZE].copy_from_slice(data);
            } else {
                each(self.lanes).for_each(|lane| memory[self.index[lane] as usize] = data[lane]);
            }
        }
    }

    /// Lane after lane. `data` holds the two words of the operand, then the two of the value compared.
    pub fn update(
        &self,
        memory: &mut [u32],
        operation: Atomic,
        element: Element,
        data: &[&Row; 4],
        out: &mut [Row; 4],
    ) {
        for lane in each(self.lanes) {
            let old = self.read(memory, lane);
            let (value, compared) = (join(data[0][lane], data[1][lane]), join(data[2][lane], data[3][lane]));
            let mut new = combine(operation, element, old, value, compared);
            if (element.bytes(), self.bytes) == (2, 4) {
                new =
                    new & 0xffff | combine(operation, element, old >> 16, value >> 16, compared >> 16) << 16;
            }
            self.write(memory, lane, new);
            (out[0][lane], out[1][lane]) = (old as u32, (old >> 32) as u32);
        }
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
        Atomic::Add if element == Element::F32 => {
            canonical_f32(f32::from_bits(old as u32) + f32::from_bits(value as u32)).into()
        }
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
