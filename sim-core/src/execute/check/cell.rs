//! Checks one thread's access against what a cell remembers, and records it.

use super::order::{BlockOrder, Releases};
use super::shadow::{Plane, Record, Shadow};
use super::sites::Role;
use crate::isa::WARP_SIZE;

/// Something wrong at `offset` bytes into a lane's access.
#[derive(Clone, Copy)]
pub struct Suspicion {
    pub lane: usize,
    pub offset: u32,
    /// The access that it races with; none for a read of memory never written.
    pub earlier: Option<Record>,
}

/// One instruction's visit to the cells of one memory.
pub struct Visit<'a> {
    pub order: &'a BlockOrder,
    pub releases: &'a Releases,
    pub roles: &'a [Role],
    pub role: Role,
    pub lockstep: bool,
    pub is_shared: bool,
    /// Whether a cell with no write on record holds nothing.
    pub needs_write: bool,
    /// The words of the access to which that matters.
    pub needed_words: u8,
    pub shadow: &'a mut Shadow,
    pub budget: &'a mut usize,
    pub is_complete: &'a mut bool,
    /// The first for each other instruction.
    pub suspicions: Vec<Suspicion>,
}

impl Visit<'_> {
    #[inline(always)]
    pub fn read(&mut self, cell: usize, now: Record, offset: u32) {
        self.check_against_write(cell, now, offset);
        self.check_against(|shadow| &shadow.updates, cell, now, offset);
        let reads = self.with_farthest(&self.shadow.reads, cell, now);
        *self.is_complete &= self.shadow.reads.set(cell, reads, self.budget);
    }

    /// A read of shared memory while no thread can be writing any, which leaves nothing to remember.
    #[inline(always)]
    pub fn read_alone(&mut self, cell: usize, lane: usize, offset: u32) {
        if !self.shadow.writes.get(cell).is_some_and(|&write| self.counts(write)) {
            self.check_is_updated(cell, lane, offset);
        }
    }

    pub fn update(&mut self, cell: usize, now: Record, offset: u32) {
        self.check_against_write(cell, now, offset);
        self.check_against(|shadow| &shadow.reads, cell, now, offset);
        let updates = self.with_farthest(&self.shadow.updates, cell, now);
        self.shadow.is_whole &= self.shadow.updates.set(cell, updates, self.budget);
        *self.is_complete &= self.shadow.is_whole;
    }

    /// `repeats` says whether the value is the one that a given write left.
    #[inline(always)]
    pub fn write(&mut self, cell: usize, mut now: Record, offset: u32, repeats: impl Fn(Record) -> bool) {
        let last = self.shadow.writes.get(cell).copied().unwrap_or(Record::NONE);
        let is_concurrent = self.is_concurrent(last, now);
        let has_company =
            is_concurrent || (last.is_agreed() && self.counts(last) && !self.order.is_settled(last));
        if has_company && repeats(last) {
            now = now.agreed();
        } else {
            if is_concurrent {
                self.conflict(last, now, offset);
            }
            self.check_against(|shadow| &shadow.reads, cell, now, offset);
        }
        self.check_against(|shadow| &shadow.updates, cell, now, offset);
        self.shadow.is_whole &= self.shadow.writes.set(cell, now, self.budget);
        *self.is_complete &= self.shadow.is_whole;
    }

    /// Shared memory still has the records of the blocks that used it before.
    #[inline(always)]
    fn counts(&self, record: Record) -> bool {
        if self.is_shared { record.block == self.order.id } else { record.block != 0 }
    }

    #[inline(always)]
    fn is_concurrent(&self, earlier: Record, now: Record) -> bool {
        self.counts(earlier) && !self.order.is_before(earlier, now, self.releases)
    }

    #[inline(always)]
    fn check_against_write(&mut self, cell: usize, now: Record, offset: u32) {
        let write = self.shadow.writes.get(cell).copied().unwrap_or(Record::NONE);
        if self.is_concurrent(write, now) {
            let wrote_it_too =
                write.is_agreed() && self.role != Role::Atomic && self.order.has_run(now.warp(), write);
            if !wrote_it_too {
                self.conflict(write, now, offset);
            }
        } else if self.needs_write && !self.counts(write) {
            self.check_is_updated(cell, now.lane(), offset);
        }
    }

    /// No store has written the cell, so only an atomic can have.
    fn check_is_updated(&mut self, cell: usize, lane: usize, offset: u32) {
        if self.shadow.is_whole
            && self.needed_words >> (offset / 4) & 1 != 0
            && !self.shadow.updates.get(cell).is_some_and(|updates| self.counts(updates[0]))
        {
            self.suspect(Suspicion { lane, offset, earlier: None });
        }
    }

    #[inline(always)]
    fn check_against(
        &mut self,
        plane: impl Fn(&Shadow) -> &Plane<[Record; 2]>,
        cell: usize,
        now: Record,
        offset: u32,
    ) {
        let Some(&records) = plane(self.shadow).get(cell) else { return };
        for earlier in records {
            if self.is_concurrent(earlier, now) {
                self.conflict(earlier, now, offset);
            }
        }
    }

    /// `now`, and the more distant of the cell's two records that are not ordered before it. Whichever thread
    /// writes next, it races with one of these if it races with any.
    #[inline(always)]
    fn with_farthest(&self, plane: &Plane<[Record; 2]>, cell: usize, now: Record) -> [Record; 2] {
        let Some(&[latest, older]) = plane.get(cell) else { return [now, Record::NONE] };
        let reach = |record: Record| if self.is_concurrent(record, now) { record.distance(now) } else { 0 };
        match (reach(latest), reach(older)) {
            (0, 0) => [now, Record::NONE],
            (to_latest, to_older) => [now, if to_older > to_latest { older } else { latest }],
        }
    }

    /// Two accesses with nothing between them, of which one writes: a race, unless both are meant to meet.
    #[inline]
    fn conflict(&mut self, earlier: Record, now: Record, offset: u32) {
        use Role::{Atomic, Plain, Poll, Volatile};
        let in_step = self.lockstep && earlier.distance(now) < WARP_SIZE as u32 && earlier.cycle != now.cycle;
        let is_meant = match (self.roles[earlier.pc() as usize], self.role) {
            // The thread that takes the last ticket may read or reset the counter.
            (Atomic, Plain) => {
                !self.is_shared && earlier.block != now.block && self.order.has_acquired(earlier, now)
            }
            (Plain, _) | (_, Plain) => false,
            (Atomic, _) | (_, Atomic) | (Poll, _) | (_, Poll) => true,
            (Volatile, Volatile) => in_step || earlier.is_signal() || now.is_signal(),
            _ => false,
        };
        if !is_meant {
            self.suspect(Suspicion { lane: now.lane(), offset, earlier: Some(earlier) });
        }
    }

    #[cold]
    fn suspect(&mut self, suspicion: Suspicion) {
        let other = |suspicion: &Suspicion| suspicion.earlier.map(Record::pc);
        if !self.suspicions.iter().any(|known| other(known) == other(&suspicion)) {
            self.suspicions.push(suspicion);
        }
    }
}
