//! Global memory: buffers made of pages that exist only once written or often read, and are shared between clones.

use super::fill::{Contents, uniform};
use crate::execute::{LaunchError, MAX_TOUCHED_BYTES};
use crate::isa::{DEVICE_DATA_ADDRESS, Space, Variable};
use crate::launch::{Buffer, Element, Fill};
use crate::number::to_f64;
use std::rc::Rc;

pub const PAGE_BYTES: u32 = 4096;
const PAGE_WORDS: usize = PAGE_BYTES as usize / 4;
const PAGES_PER_TABLE: usize = 256;
const TABLE_BYTES: u64 = PAGE_BYTES as u64 * PAGES_PER_TABLE as u64;

/// Buffers lie this many address bits apart, so that no 32-bit index leads from one into another.
const SPACING: u32 = 38;
/// The slots from 1 hold the arguments' buffers, up to the one with the `__device__` variables.
const VARIABLES_SLOT: u64 = DEVICE_DATA_ADDRESS >> SPACING;

type Page = [u32; PAGE_WORDS];
type Table = [Option<Rc<Page>>; PAGES_PER_TABLE];

/// The memory behind one pointer argument.
#[derive(Clone, Debug)]
pub struct DeviceBuffer {
    /// The parameter's.
    pub name: String,
    pub element: Element,
    pub len: u64,
    pub address: u64,
    pub(in crate::execute) contents: Contents,
    tables: Vec<Option<Rc<Table>>>,
    /// For each table, what reads of pages that are not stored have cost.
    computed_bytes: Vec<u32>,
}

impl DeviceBuffer {
    fn new(name: &str, address: u64, contents: Contents) -> Self {
        let (element, len) = (contents.element, contents.len);
        let tables = (len * u64::from(element.bytes())).div_ceil(TABLE_BYTES) as usize;
        Self {
            name: name.into(),
            element,
            len,
            address,
            contents,
            tables: vec![None; tables],
            computed_bytes: vec![0; tables],
        }
    }

    pub fn bytes(&self) -> u64 {
        self.len * u64::from(self.element.bytes())
    }

    /// Element `index`, which is below [`len`](Self::len), in the low bits.
    pub fn bits(&self, index: u64) -> u64 {
        let size = self.element.bytes();
        let offset = index * u64::from(size);
        let mut words = [0; 2];
        self.read(offset & !7, &mut words);
        (bytemuck::cast::<_, u64>(words) >> (offset % 8 * 8)) & (u64::MAX >> (64 - 8 * size))
    }

    pub fn value(&self, index: u64) -> f64 {
        to_f64(self.bits(index), self.element)
    }

    /// The sum of the elements, each weighted by a hash of its index, as the measurements of real GPUs give it.
    pub fn checksum(&self) -> f64 {
        self.sum(|value, index| value * f64::from(2.0 * uniform(index, 255) - 1.0))
    }

    /// The Euclidean norm.
    pub fn norm(&self) -> f64 {
        self.sum(|value, _| value * value).sqrt()
    }

    fn sum(&self, term: impl Fn(f64, u32) -> f64) -> f64 {
        let size = self.element.bytes() as usize;
        let per_page = PAGE_BYTES as usize / size;
        let (mut words, mut values) = ([0; PAGE_WORDS], vec![0.0; per_page]);
        // Several running sums, which a vector unit can keep side by side.
        let mut sums = [0.0; 8];
        for page in 0..self.len.div_ceil(per_page as u64) {
            if self.stored(page as usize).is_none()
                && matches!(self.contents.fill, Fill::Zero | Fill::Unwritten)
            {
                continue;
            }
            self.read(page * u64::from(PAGE_BYTES), &mut words);
            widen(self.element, &words, &mut values);
            let start = page * per_page as u64;
            values[(self.len - start).min(per_page as u64) as usize..].fill(0.0);
            for (step, value) in values.iter_mut().enumerate() {
                *value = term(*value, (start as u32).wrapping_add(step as u32));
            }
            for terms in values.as_chunks::<8>().0 {
                sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
            }
        }
        sums.iter().sum()
    }

    /// Reads within one page, from a multiple of 8 bytes, without storing anything.
    pub(in crate::execute) fn read(&self, offset: u64, words: &mut [u32]) {
        match self.stored((offset / u64::from(PAGE_BYTES)) as usize) {
            Some(page) => words.copy_from_slice(&page[offset as usize / 4 % PAGE_WORDS..][..words.len()]),
            None => self.contents.write(offset, words),
        }
    }

    #[inline(always)]
    fn stored(&self, page: usize) -> Option<&Page> {
        self.tables[page / PAGES_PER_TABLE].as_ref()?[page % PAGES_PER_TABLE].as_deref()
    }

    fn page_mut(&mut self, page: usize) -> &mut Page {
        let table = self.tables[page / PAGES_PER_TABLE].get_or_insert_with(|| Rc::new([const { None }; _]));
        let stored = Rc::make_mut(table)[page % PAGES_PER_TABLE].get_or_insert_with(|| {
            let mut words = Rc::new([0; PAGE_WORDS]);
            self.contents.write(page as u64 * u64::from(PAGE_BYTES), &mut Rc::make_mut(&mut words)[..]);
            words
        });
        Rc::make_mut(stored)
    }

    pub(in crate::execute) fn write(&mut self, offset: u64, bytes: &[u8]) {
        for (at, &byte) in (offset..).zip(bytes) {
            let page = self.page_mut((at / u64::from(PAGE_BYTES)) as usize);
            bytemuck::cast_slice_mut(page)[(at % u64::from(PAGE_BYTES)) as usize] = byte;
        }
    }
}

fn widen(element: Element, words: &Page, values: &mut [f64]) {
    let pairs = values.iter_mut().zip(words);
    match element {
        Element::F32 => pairs.for_each(|(value, &word)| *value = f32::from_bits(word).into()),
        Element::I32 => pairs.for_each(|(value, &word)| *value = (word as i32).into()),
        Element::U32 => pairs.for_each(|(value, &word)| *value = word.into()),
        _ => {
            let elements = bytemuck::cast_slice::<_, u8>(words).chunks_exact(element.bytes() as usize);
            for (value, bytes) in values.iter_mut().zip(elements) {
                *value = to_f64(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), element);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct GlobalMemory {
    /// The `__device__` variables as one buffer of bytes, then the arguments' buffers.
    pub(in crate::execute) buffers: Vec<DeviceBuffer>,
    stored_pages: u64,
    /// Stands in for a page that is not stored.
    scratch: Box<Page>,
}

impl GlobalMemory {
    pub(in crate::execute) fn new(variables: &[Variable]) -> Self {
        let globals = variables.iter().filter(|variable| variable.space == Space::Global);
        let len = globals.clone().map(|it| u64::from(it.offset) + u64::from(it.bytes)).max().unwrap_or(0);
        let contents = Contents::new(&Buffer::new(Element::U8, len, Fill::Zero), 0);
        let mut data = DeviceBuffer::new("", DEVICE_DATA_ADDRESS, contents);
        for variable in globals {
            data.write(variable.offset.into(), &variable.initial);
        }
        Self { buffers: vec![data], stored_pages: 0, scratch: Box::new([0; PAGE_WORDS]) }
    }

    pub(in crate::execute) fn allocate(&mut self, name: &str, contents: Contents) -> Result<(), LaunchError> {
        let slot = self.buffers.len() as u64;
        if slot == VARIABLES_SLOT {
            return Err(LaunchError(format!("the simulator's limit is {} buffers in a launch", slot - 1)));
        }
        self.buffers.push(DeviceBuffer::new(name, slot << SPACING, contents));
        Ok(())
    }

    /// The buffer that is argument `position` of the launch.
    pub fn buffer(&self, position: usize) -> Option<&DeviceBuffer> {
        self.buffers().iter().find(|buffer| buffer.contents.position as usize == position)
    }

    /// The launch's buffers, in the order of its arguments.
    pub fn buffers(&self) -> &[DeviceBuffer] {
        &self.buffers[1..]
    }

    /// The index of the buffer that an address is in, or has strayed from.
    #[inline(always)]
    pub(in crate::execute) fn nearest(&self, address: u64) -> Option<usize> {
        match address.wrapping_add(1 << (SPACING - 1)) >> SPACING {
            VARIABLES_SLOT => Some(0),
            slot => (1..self.buffers.len() as u64).contains(&slot).then_some(slot as usize),
        }
    }

    /// A page to read, of which only the bytes within `spread`'s bits of the address `low` need be right.
    #[inline(always)]
    pub(super) fn page(&mut self, buffer: usize, page: usize, low: u32, spread: u32) -> &[u32] {
        if self.buffers[buffer].stored(page).is_none() {
            self.prepare_read(buffer, page, low, spread);
        }
        self.buffers[buffer].stored(page).unwrap_or(&self.scratch).as_slice()
    }

    /// Data that is read once is quicker to compute than to store, so a page is stored only once the reads
    /// around it have cost more than storing would.
    #[inline(never)]
    fn prepare_read(&mut self, index: usize, page: usize, low: u32, spread: u32) {
        const COST_OF_A_CALL: u32 = 64;
        let buffer = &mut self.buffers[index];
        let bytes = ((spread | 7) + 1).next_power_of_two();
        let worth = 2 * buffer.bytes().min(TABLE_BYTES);
        let computed = &mut buffer.computed_bytes[page / PAGES_PER_TABLE];
        *computed = computed.saturating_add(bytes + COST_OF_A_CALL);
        if u64::from(*computed) > worth {
            self.page_mut(index, page);
        } else {
            let start = (low % PAGE_BYTES) & !(bytes - 1);
            let words = &mut self.scratch[start as usize / 4..][..bytes as usize / 4];
            buffer.contents.write(page as u64 * u64::from(PAGE_BYTES) + u64::from(start), words);
        }
    }

    pub(super) fn page_mut(&mut self, buffer: usize, page: usize) -> &mut [u32] {
        let buffer = &mut self.buffers[buffer];
        self.stored_pages += u64::from(buffer.stored(page).is_none());
        buffer.page_mut(page)
    }

    #[inline(always)]
    pub(super) fn is_over_limit(&self) -> bool {
        self.stored_pages > MAX_TOUCHED_BYTES / u64::from(PAGE_BYTES)
    }
}
