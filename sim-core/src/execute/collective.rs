//! Shuffles, votes and the other operations in which lanes wait for each other and exchange values.

use super::block::Block;
use super::decode::{Decoded, Rows};
use super::fault::{Fault, FaultKind};
use super::lanes::{ALL_LANES, Line, Row, ZERO, blend, each, first, has, mask_where, row, union};
use super::machine::{Issue, Machine};
use super::memory::combine;
use crate::isa::{LaneMask, Op, Shuffle, Vote, WARP_SIZE};
use crate::launch::Element;

/// What the lanes that meet bring with them. They need not all be at the same instruction.
struct Meeting {
    lanes: LaneMask,
    values: [Row; 2],
    votes: LaneMask,
}

impl Machine {
    /// Runs the operation if all its members are here. Otherwise it parks the path, and gives false.
    #[inline(never)]
    pub(super) fn collective(&mut self, block: &mut Block, issue: Issue) -> bool {
        let members = self.members(block, issue.warp, issue.pc);
        let absent = block.warps[issue.warp].paths.live & !block.lanes(issue.warp);
        if absent != 0 && absent & union(|lane| if has(issue.lanes, lane) { members[lane] } else { 0 }) != 0 {
            let paths = &mut block.warps[issue.warp].paths;
            paths.at_collective |= issue.lanes;
            paths.leave(issue.lanes, issue.pc);
            return false;
        }
        let mut meeting = Meeting { lanes: 0, values: [ZERO; 2], votes: 0 };
        self.bring(block, issue, &mut meeting);
        self.take(block, issue, &meeting);
        true
    }

    /// Completes the operations of waiting lanes whose members have all arrived or returned.
    pub(super) fn complete_collectives(&mut self, block: &mut Block, issue: Issue) {
        let paths = block.warps[issue.warp].paths.clone();
        let absent = paths.live & !paths.at_collective;
        let complete =
            |&lane: &usize| self.members(block, issue.warp, paths.parked[lane])[lane] & absent == 0;
        let ready = each(paths.at_collective).filter(complete).fold(0, |lanes, lane| lanes | 1 << lane);
        let groups = each(ready).filter_map(|lane| {
            let pc = paths.parked[lane];
            let lanes = paths.parked_at(pc) & ready;
            (first(lanes) == lane).then_some(Issue { pc, lanes, ..issue })
        });
        let mut meeting = Meeting { lanes: 0, values: [ZERO; 2], votes: 0 };
        for group in groups.clone() {
            self.bring(block, group, &mut meeting);
        }
        for group in groups {
            self.take(block, group, &meeting);
            block.warps[issue.warp].paths.park(group.lanes, group.pc + 1);
        }
        block.warps[issue.warp].paths.at_collective &= !ready;
    }

    pub(super) fn deadlock(&self, block: &Block, issue: Issue) -> Box<Fault> {
        let paths = &block.warps[issue.warp].paths;
        let lane = first(paths.at_collective);
        let pc = paths.parked[lane];
        let absent = first(self.members(block, issue.warp, pc)[lane] & paths.at_barrier);
        let barrier = self.program.instructions[paths.parked[absent] as usize - 1].span.line;
        let place = self.place(block, Issue { pc, ..issue }, lane);
        let message = format!(
            "{} waits for ever: its mask names lane {absent} of its warp, which is waiting at the barrier on line \
             {barrier}. Let every lane in the mask make this call, or leave the others out of the mask",
            self.shape.name(&place)
        );
        Box::new(Fault { kind: FaultKind::Deadlock, place, message, overrun: None })
    }

    fn members<'a>(&'a self, block: &'a Block, warp: usize, pc: u32) -> &'a Row {
        Rows::new(block.rows(warp), &self.fixed).row(self.code[pc as usize].sources[3])
    }

    fn bring(&self, block: &Block, group: Issue, meeting: &mut Meeting) {
        let decoded = &self.code[group.pc as usize];
        let rows = Rows::new(block.rows(group.warp), &self.fixed);
        // The first to arrive brings every lane's register, since a shuffle may read from a lane that is absent.
        let lanes = if meeting.lanes == 0 { ALL_LANES } else { group.lanes };
        for word in 0..=usize::from(decoded.is_wide(0)) {
            blend(&mut meeting.values[word], rows.word(decoded.sources[0], word), lanes);
        }
        meeting.lanes |= group.lanes;
        meeting.votes |= block.warps[group.warp].predicates.read(decoded.predicate_source) & group.lanes;
    }

    fn take(&mut self, block: &mut Block, group: Issue, meeting: &Meeting) {
        let decoded = &self.code[group.pc as usize];
        let rows = Rows::new(block.rows(group.warp), &self.fixed);
        let verdict = exchange(decoded, rows, meeting, &mut self.out);
        if let Some(checker) = &mut self.checker {
            checker.meet(block, group, meeting.lanes, rows.row(decoded.sources[3]));
        }
        block.warps[group.warp].predicates.write(decoded.predicate_result, verdict, group.lanes);
        block.write_result(group.warp, decoded, &self.out, group.lanes);
    }
}

fn exchange(decoded: &Decoded, rows: Rows, meeting: &Meeting, out: &mut [Line; 4]) -> LaneMask {
    let [_, b, c, d] = decoded.sources.map(|slot| rows.row(slot));
    let [low, high] = &meeting.values;
    // An empty mask stands for whichever lanes are here.
    let members = |lane: usize| meeting.lanes & if d[lane] == 0 { ALL_LANES } else { d[lane] };
    match decoded.op {
        Op::Shfl(Shuffle::Transpose) => {
            out[0].0 = row(|lane| {
                let (line, pair) = (lane / 4, lane % 4);
                let from_line = |source: usize| low[4 * source + line / 2] >> (line % 2 * 16) & 0xffff;
                from_line(2 * pair) | from_line(2 * pair + 1) << 16
            })
        }
        Op::Shfl(shuffle) => {
            let sources = shuffle_sources(shuffle, b, c);
            for (out, values) in out.iter_mut().zip(&meeting.values).take(decoded.result_words.into()) {
                out.0 = row(|lane| values[sources[lane] as usize % WARP_SIZE]);
            }
        }
        Op::Vote(vote) => {
            out[0].0 = row(|lane| meeting.votes & members(lane));
            return match vote {
                Vote::All => mask_where(|lane| out[0].0[lane] == members(lane)),
                Vote::Any => mask_where(|lane| out[0].0[lane] != 0),
            };
        }
        Op::Match => {
            out[0].0 = row(|lane| {
                members(lane) & mask_where(|other| (low[other] == low[lane]) & (high[other] == high[lane]))
            })
        }
        Op::Redux { operation, signed } => {
            let element = if signed { Element::I32 } else { Element::U32 };
            let mut remaining = meeting.lanes;
            while remaining != 0 {
                let group = members(first(remaining));
                let values = each(group).map(|lane| u64::from(low[lane]));
                let total = values.reduce(|total, value| combine(operation, element, total, value, 0));
                let alike = remaining & mask_where(|lane| members(lane) == group);
                blend(&mut out[0].0, &[total.unwrap_or(0) as u32; WARP_SIZE], alike);
                remaining &= !alike;
            }
        }
        _ => {}
    }
    0
}

/// The lane that each lane reads: its own, where the one asked for is outside its segment.
#[inline(never)]
fn shuffle_sources(shuffle: Shuffle, operand: &Row, width: &Row) -> Row {
    // Each kind as a mask, so that the loop has no branches.
    let [index, up, down, butterfly] = [Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Butterfly]
        .map(|kind| -i32::from(kind == shuffle));
    row(|lane| {
        let (own, operand, within) =
            (lane as i32, operand[lane] as i32 & 31, width[lane].wrapping_sub(1) as i32 & 31);
        let source = (own ^ (operand & butterfly) ^ ((own ^ operand) & within & index)) + (operand & down)
            - (operand & up);
        let outside = (source > (own | within)) | (source < (own & !within & up));
        (if outside { own } else { source }) as u32
    })
}
