//! What the checker remembers of each cell of memory.

use crate::isa::WARP_SIZE;
use std::rc::Rc;

/// One thread's access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// From 1, so that 0 is no record.
    pub block: u32,
    pub cycle: u32,
    /// The instruction's index, two flags, and the thread.
    packed: u32,
}

impl Record {
    pub const NONE: Self = Self { block: 0, cycle: 0, packed: 0 };
    const THREAD: u32 = (1 << 10) - 1;
    /// An atomic or a volatile store that follows a fence.
    const SIGNAL: u32 = 1 << 10;
    /// A write of the value that another thread was writing too.
    const AGREED: u32 = 1 << 11;
    const PC_SHIFT: u32 = 12;

    /// For lane 0 of the warp.
    pub fn new(block: u32, warp: usize, pc: u32, cycle: u32, is_signal: bool) -> Self {
        let flags = if is_signal { Self::SIGNAL } else { 0 };
        Self { block, cycle, packed: pc << Self::PC_SHIFT | flags | (warp * WARP_SIZE) as u32 }
    }

    pub fn of_lane(self, lane: usize) -> Self {
        Self { packed: self.packed | lane as u32, ..self }
    }

    pub fn agreed(self) -> Self {
        Self { packed: self.packed | Self::AGREED, ..self }
    }

    pub fn pc(self) -> u32 {
        self.packed >> Self::PC_SHIFT
    }

    pub fn thread(self) -> u32 {
        self.packed & Self::THREAD
    }

    pub fn warp(self) -> usize {
        self.thread() as usize / WARP_SIZE
    }

    pub fn lane(self) -> usize {
        self.thread() as usize % WARP_SIZE
    }

    pub fn is_signal(self) -> bool {
        self.packed & Self::SIGNAL != 0
    }

    pub fn is_agreed(self) -> bool {
        self.packed & Self::AGREED != 0
    }

    /// Grows from the same thread, through the same warp and the same block, to another block.
    pub fn distance(self, other: Self) -> u32 {
        if self.block == other.block { self.thread() ^ other.thread() } else { u32::MAX }
    }
}

const PAGE_CELLS: usize = 512;

/// Pages exist once they are written to, and are shared between clones.
#[derive(Clone)]
pub struct Plane<T> {
    pages: Vec<Option<Rc<[T; PAGE_CELLS]>>>,
    empty: T,
}

impl<T: Copy> Plane<T> {
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Option<&T> {
        Some(&self.pages.get(cell / PAGE_CELLS)?.as_ref()?[cell % PAGE_CELLS])
    }

    /// Fails where a new page is needed and `budget`, in bytes, cannot pay for it.
    #[inline(always)]
    pub fn set(&mut self, cell: usize, value: T, budget: &mut usize) -> bool {
        let page = match self.pages.get_mut(cell / PAGE_CELLS) {
            Some(Some(page)) => Some(page),
            _ => self.add_page(cell / PAGE_CELLS, budget),
        };
        page.map(|page| Rc::make_mut(page)[cell % PAGE_CELLS] = value).is_some()
    }

    #[cold]
    fn add_page(&mut self, page: usize, budget: &mut usize) -> Option<&mut Rc<[T; PAGE_CELLS]>> {
        let entries = self.pages.len().max(page + 1);
        // Counted as on a 64-bit target, so that every target follows the same memory.
        let cost = size_of::<[T; PAGE_CELLS]>() + 8 * (entries - self.pages.len());
        *budget = budget.checked_sub(cost)?;
        self.pages.resize(entries, None);
        Some(self.pages[page].insert(Rc::new([self.empty; PAGE_CELLS])))
    }
}

#[derive(Clone)]
pub struct Shadow {
    /// A cell has two to this power of bytes.
    pub cell_shift: u32,
    pub writes: Plane<Record>,
    /// The latest read, and of the earlier reads not ordered before it, the one by the most distant thread.
    pub reads: Plane<[Record; 2]>,
    /// The same for atomics, which would otherwise hide the write that they race with.
    pub updates: Plane<[Record; 2]>,
    /// Whether every write so far is recorded.
    pub is_whole: bool,
}

impl Shadow {
    pub fn new(cell_bytes: u32) -> Self {
        Self {
            cell_shift: cell_bytes.ilog2(),
            writes: Plane { pages: Vec::new(), empty: Record::NONE },
            reads: Plane { pages: Vec::new(), empty: [Record::NONE; 2] },
            updates: Plane { pages: Vec::new(), empty: [Record::NONE; 2] },
            is_whole: true,
        }
    }

    /// What it takes to follow all of a memory of this size.
    pub fn most_bytes(memory_bytes: u32, cell_bytes: u32, has_atomics: bool) -> usize {
        let records = if has_atomics { 5 } else { 3 };
        ((memory_bytes / cell_bytes) as usize).next_multiple_of(PAGE_CELLS) * records * size_of::<Record>()
    }
}
