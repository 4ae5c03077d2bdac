//! Takes one memory instruction to each cell that it touches.

use super::cell::{Suspicion, Visit};
use super::shadow::Record;
use super::sites::Role;
use super::{Checker, FindingKind};
use crate::execute::block::Block;
use crate::execute::decode::Rows;
use crate::execute::lanes::{Row, blend, each, first};
use crate::execute::machine::{Issue, Machine};
use crate::execute::memory::Region;
use crate::isa::{Atomic, Op, Space, WARP_SIZE};
use crate::launch::Fill;

impl Machine {
    /// Comes before the access itself, so that a store can be compared with what it replaces.
    #[inline(never)]
    pub(in crate::execute) fn check_access(&mut self, block: &Block, issue: Issue, region: Region) {
        let Some(mut checker) = self.checker.take() else { return };
        let address = &self.access.low.clone();
        checker.assumed.note_read(issue.pc, region, &self.memory);
        let suspicions = match region.space {
            Space::Local => self.visit_local(&mut checker, block, issue, address),
            Space::Constant => Vec::new(),
            _ => self.visit(&mut checker, block, issue, region, address),
        };
        for suspicion in suspicions {
            let (kind, other) = match suspicion.earlier {
                Some(earlier) => (FindingKind::Race, earlier.pc()),
                None => (FindingKind::Uninitialized, issue.pc),
            };
            if checker.settled.insert((kind, issue.pc, other)) {
                let finding = self.describe_suspicion(block, issue, region, address, suspicion);
                self.report(&checker, finding, [issue.pc, other]);
            }
        }
        self.checker = Some(checker);
    }

    fn visit(
        &self,
        checker: &mut Checker,
        block: &Block,
        issue: Issue,
        region: Region,
        address: &Row,
    ) -> Vec<Suspicion> {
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
        let (bytes, shift) = (u32::from(self.access.bytes), shadow.cell_shift);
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
            shadow,
            budget,
            is_complete: &mut checker.is_complete,
            suspicions: Vec::new(),
        };
        let rows = Rows::new(block.rows(issue.warp), &self.fixed);
        let cell_of = |word: u32, byte: u32| word >> (byte % 4 * 8) & u32::MAX >> (32 - (8 << shift));
        let stored = |lane: usize, offset: u32| {
            cell_of(rows.word(decoded.sources[2], offset as usize / 4)[lane], offset)
        };
        let warp_record = Record::new(order.id, issue.warp, issue.pc, issue.cycle, is_signal);
        let mut recent = [None; 2];
        for lane in each(issue.lanes) {
            // Two readers of an address stand for the rest of a broadcast.
            if is_load && recent == [Some(address[lane]); 2] {
                continue;
            }
            recent = [Some(address[lane]), recent[0]];
            let (now, start) = (warp_record.of_lane(lane), region.origin as u64 + u64::from(address[lane]));
            for offset in (0..bytes).step_by(1 << shift) {
                let at = start + u64::from(offset);
                let Ok(cell) = u32::try_from(at >> shift) else {
                    *visit.is_complete = false;
                    continue;
                };
                if is_load {
                    visit.read(cell as usize, now, offset);
                    continue;
                }
                if role == Role::Atomic {
                    visit.update(cell as usize, now, offset);
                    continue;
                }
                let repeats = |last: Record| {
                    let is_this_store =
                        (last.block, last.warp(), last.cycle) == (now.block, now.warp(), now.cycle);
                    let held = match is_this_store && last.pc() == issue.pc {
                        true => stored(last.lane(), offset),
                        false => cell_of(self.word_at(block, issue.warp, lane, region, at), at as u32),
                    };
                    held == stored(lane, offset)
                };
                visit.write(cell as usize, now, offset, repeats);
            }
        }
        visit.suspicions
    }

    /// Local memory is a thread's own, so it can only be read too early.
    fn visit_local(
        &self,
        checker: &mut Checker,
        block: &Block,
        issue: Issue,
        address: &Row,
    ) -> Vec<Suspicion> {
        let written = &mut checker.residents[block.checker_slot.unwrap_or(0)].local;
        let words = written.len() / block.warps();
        let written = &mut written[issue.warp * words..][..words];
        let is_load = matches!(self.code[issue.pc as usize].op, Op::Load { .. });
        // A spilled register may hold a variable that has no value yet.
        if address[first(issue.lanes)]
            >= self.program.local_bytes - self.program.spill_bytes.min(self.program.local_bytes)
        {
            return Vec::new();
        }
        for lane in each(issue.lanes) {
            let words =
                &mut written[address[lane] as usize / 4..][..usize::from(self.access.bytes).div_ceil(4)];
            if !is_load {
                words.iter_mut().for_each(|lanes| *lanes |= 1 << lane);
            } else if words.iter().all(|lanes| lanes >> lane & 1 == 0) {
                return vec![Suspicion { lane, offset: 0, earlier: None }];
            }
        }
        Vec::new()
    }
}
