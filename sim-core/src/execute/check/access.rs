//! Takes one memory instruction to each cell that it touches.

use super::cell::{Suspicion, Visit};
use super::shadow::Record;
use super::sites::Role;
use super::{Checker, FindingKind};
use crate::execute::block::Block;
use crate::execute::decode::Rows;
use crate::execute::lanes::{blend, each, first};
use crate::execute::machine::{Issue, Machine};
use crate::execute::memory::Region;
use crate::isa::{Atomic, Op, Space, WARP_SIZE};
use crate::launch::Fill;

impl Machine {
    /// Comes before the access itself, so that a store can be compared with what it replaces.
    #[inline(never)]
    pub(in crate::execute) fn check_access(&mut self, block: &Block, issue: Issue, region: Region) {
        let Some(mut checker) = self.checker.take() else { return };
        checker.assumed.note_read(issue.pc, region, &self.memory);
        let suspicions = match region.space {
            Space::Local => self.visit_local(&mut checker, block, issue),
            Space::Constant => Vec::new(),
            _ => self.visit(&mut checker, block, issue, region),
        };
        for suspicion in suspicions {
            let (kind, other) = match suspicion.earlier {
                Some(earlier) => (FindingKind::Race, earlier.pc()),
                None => (FindingKind::Uninitialized, issue.pc),
            };
            if checker.settled.insert((kind, issue.pc, other)) {
                let finding = self.describe_suspicion(block, issue, region, suspicion);
                self.report(&checker, finding, [issue.pc, other]);
            }
        }
        self.checker = Some(checker);
    }

    fn visit(&self, checker: &mut Checker, block: &Block, issue: Issue, region: Region) -> Vec<Suspicion> {
        let (decoded, role) = (&self.code[issue.pc as usize], checker.sites.roles[issue.pc as usize]);
        let resident = &mut checker.residents[block.checker_slot.unwrap_or(0)];
        let (order, is_load) = (&mut resident.order, matches!(decoded.op, Op::Load { .. }));
        let warp = &mut order.warps[issue.warp];
        warp.accessed |= issue.lanes;
        blend(&mut warp.last_pc, &[issue.pc; WARP_SIZE], issue.lanes);
        blend(&mut warp.last_cycle, &[issue.cycle; WARP_SIZE], issue.lanes);
        let is_strong = !matches!(role, Role::Plain | Role::Peek);
        if is_strong && decoded.result_words > 0 {
            order.acquire(issue, &checker.releases);
        }
        let is_signal = is_strong && !is_load && order.signal(issue.cycle, &mut checker.releases);
        if !is_load {
            order.note_store(issue);
        }

        // Shared memory's shadow was paid for whole when the block started.
        let mut paid = usize::MAX;
        let (shadow, budget, needs_write) = match (region.buffer, &mut resident.shared) {
            _ if resident.is_broken => return Vec::new(),
            (None, None) => return Vec::new(),
            (None, Some(shadow)) => (shadow, &mut paid, true),
            (Some(index), _) => {
                let contents = &self.memory.buffers[index].contents;
                let needs_write = contents.fill == Fill::Unwritten;
                if is_load && !needs_write && index > 0 && checker.sites.read_only[contents.position as usize]
                {
                    return Vec::new();
                }
                (&mut checker.global[index], &mut checker.global_budget, needs_write)
            }
        };
        let shift = shadow.cell_shift;
        let replaces =
            matches!(decoded.op, Op::Store { .. } | Op::Atomic { operation: Atomic::Exchange, .. });
        let mut visit = Visit {
            order,
            releases: &checker.releases,
            roles: &checker.sites.roles,
            role,
            lockstep: checker.lockstep,
            is_shared: region.buffer.is_none(),
            needs_write: needs_write && !replaces,
            needed_words: checker.sites.needed_words[issue.pc as usize],
            shadow,
            budget,
            is_complete: &mut checker.is_complete,
            suspicions: Vec::new(),
        };
        let record = Record::new(order.id, issue.warp, issue.pc, issue.cycle, is_signal);
        if region.origin != 0 {
            *visit.is_complete = false;
        } else if !is_load {
            self.visit_writing(&mut visit, block, issue, region, record);
        } else if region.buffer.is_some() || checker.sites.beside_shared_writes[issue.pc as usize] {
            self.each_cell(issue, shift, 2, |lane, offset, cell| {
                visit.read(cell, record.of_lane(lane), offset)
            });
        } else {
            self.each_cell(issue, shift, 1, |lane, offset, cell| visit.read_alone(cell, lane, offset));
        }
        visit.suspicions
    }

    /// Gives each lane, offset within its access, and cell. Of neighbouring lanes with one address, the first
    /// `most_alike` stand for the rest.
    #[inline(always)]
    fn each_cell(&self, issue: Issue, shift: u32, most_alike: u32, mut visit: impl FnMut(usize, u32, usize)) {
        let cells = (u32::from(self.access.bytes) >> shift).max(1);
        let (mut previous, mut alike) = (0, 0);
        for lane in each(issue.lanes) {
            let address = self.access.low[lane];
            alike = if address == previous { alike + 1 } else { 1 };
            previous = address;
            if alike <= most_alike {
                (0..cells).for_each(|cell| visit(lane, cell << shift, ((address >> shift) + cell) as usize));
            }
        }
    }

    fn visit_writing(&self, visit: &mut Visit, block: &Block, issue: Issue, region: Region, record: Record) {
        let shift = visit.shadow.cell_shift;
        let (rows, data) =
            (Rows::new(block.rows(issue.warp), &self.fixed), self.code[issue.pc as usize].sources[2]);
        let cell_of = |word: u32, byte: u32| word >> (byte % 4 * 8) & u32::MAX >> (32 - (8 << shift));
        let stored = |lane: usize, offset: u32| cell_of(rows.word(data, offset as usize / 4)[lane], offset);
        self.each_cell(issue, shift, u32::MAX, |lane, offset, cell| {
            if visit.role == Role::Atomic {
                return visit.update(cell, record.of_lane(lane), offset);
            }
            visit.write(cell, record.of_lane(lane), offset, |last| {
                let at = self.access.low[lane] + offset;
                // Memory does not yet hold what the lanes before this one store.
                let held =
                    match (last.block, last.warp(), last.cycle) == (record.block, issue.warp, issue.cycle) {
                        true => stored(last.lane(), offset),
                        false => cell_of(self.word_at(block, issue.warp, lane, region, at.into()), at),
                    };
                held == stored(lane, offset)
            });
        });
    }

    /// Local memory is a thread's own, so it can only be read too early.
    fn visit_local(&self, checker: &mut Checker, block: &Block, issue: Issue) -> Vec<Suspicion> {
        let written = &mut checker.residents[block.checker_slot.unwrap_or(0)].local;
        let words = written.len() / block.warps();
        let written = &mut written[issue.warp * words..][..words];
        let is_load = matches!(self.code[issue.pc as usize].op, Op::Load { .. });
        // A spilled register may hold a variable that has no value yet.
        if self.access.low[first(issue.lanes)]
            >= self.program.local_bytes - self.program.spill_bytes.min(self.program.local_bytes)
        {
            return Vec::new();
        }
        for lane in each(issue.lanes) {
            let words = &mut written[self.access.low[lane] as usize / 4..]
                [..usize::from(self.access.bytes).div_ceil(4)];
            if !is_load {
                words.iter_mut().for_each(|lanes| *lanes |= 1 << lane);
            } else if words.iter().all(|lanes| lanes >> lane & 1 == 0) {
                return vec![Suspicion { lane, offset: 0, earlier: None }];
            }
        }
        Vec::new()
    }
}
