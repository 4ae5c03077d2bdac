//! A sentence that says what one warp is doing in a frame, and what that means for its scheduler.

use super::{Frame, Level, MemoryTrip, Stance, WarpState, WarpView};
use crate::isa::{Space, WARP_SIZE};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phrase {
    Words(String),
    Code(String),
}

/// How to speak of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quote<'a> {
    /// Such as `LDG`.
    pub opcode: &'a str,
    pub line: u32,
    /// The source that it was compiled from, such as `a[i]`.
    pub source: &'a str,
}

const LONGEST_QUOTE: usize = 28;

struct Sentence<'a> {
    phrases: Vec<Phrase>,
    quote: &'a dyn Fn(u32) -> Quote<'a>,
}

/// Tells of the warp that [`Frame::followed`] finds for `number`.
pub fn narrate<'a>(frame: &Frame, number: u32, quote: &'a dyn Fn(u32) -> Quote<'a>) -> Vec<Phrase> {
    let mut sentence = Sentence { phrases: Vec::new(), quote };
    match frame.followed(number).or(frame.warps.first()) {
        Some(warp) => sentence.warp(frame, warp),
        None => sentence.say(&without_warps(frame)),
    }
    sentence.phrases
}

fn without_warps(frame: &Frame) -> String {
    let sm = frame.watched_sm;
    match frame.running.iter().find(|visit| visit.sm == sm) {
        _ if frame.ended => format!("Every block has finished. The kernel took {} cycles.", frame.cycle),
        Some(visit) if visit.started > frame.cycle => {
            format!("The GigaThread engine hands out blocks. Block {} is on its way to SM {sm}.", visit.block)
        }
        Some(visit) => format!("Block {} has finished, and is leaving SM {sm}.", visit.block),
        None if frame.running.is_empty() => "No block is running, and the last stores are draining.".into(),
        None => format!("SM {sm} has no block to run. Pick a busy SM on the chip to watch its warps."),
    }
}

impl Sentence<'_> {
    fn say(&mut self, words: &str) {
        match self.phrases.last_mut() {
            Some(Phrase::Words(before)) => before.push_str(words),
            _ => self.phrases.push(Phrase::Words(words.into())),
        }
    }

    fn warp(&mut self, frame: &Frame, warp: &WarpView) {
        self.say(&format!("Warp {} ", warp.number));
        self.doing(frame, warp);
        let stance = warp.spell.state.stance();
        match (stance, frame.issuing(warp.track.scheduler)) {
            (Stance::Issuing, _) => self.say("."),
            (Stance::Ready, Some(other)) => self.say(&format!(", but it is warp {}’s turn.", other.number)),
            (_, Some(other)) => self.say(&format!(", so warp {} runs.", other.number)),
            (_, None) if frame.warps_of(warp.track.scheduler).count() == 1 => {
                self.say(". Its scheduler has no other warp, so it sits idle.")
            }
            (_, None) => self.say(". No other warp is ready, so its scheduler sits idle."),
        }
    }

    fn doing(&mut self, frame: &Frame, warp: &WarpView) {
        let spell = warp.spell;
        match (spell.state, warp.awaited, spell.awaited) {
            (WarpState::Selected, ..) => self.issues(frame, warp),
            (WarpState::NotSelected, ..) => self.say("is ready"),
            (WarpState::ImcMiss, ..) => {
                self.say("waits while the SM fetches the kernel’s arguments or constants")
            }
            (WarpState::NoInstruction, ..) => self.say("waits while its next instructions are fetched"),
            (WarpState::Barrier, ..) => self.say("waits at a barrier for the rest of its block"),
            (_, Some(trip), _) => {
                self.say("waits for ");
                self.data(trip);
                self.say(&format!(" from {}", trip.level.name()));
            }
            (WarpState::Wait | WarpState::ShortScoreboard, None, Some(issue)) => {
                self.say("waits for the result of its ");
                self.opcode(issue.instruction);
            }
            (state, ..) => self.say(&format!("is {}", state.plain_name())),
        }
    }

    fn issues(&mut self, frame: &Frame, warp: &WarpView) {
        match frame.trips.iter().find(|trip| trip.issue.cycle == frame.cycle && trip.is_of(warp.track)) {
            Some(trip) => {
                self.say(if trip.writes { "stores " } else { "asks for " });
                self.data(trip);
                self.say(if trip.writes { "" } else { ", and can go on until it needs the reply" });
            }
            None => {
                self.say("issues ");
                self.opcode(warp.spell.instruction);
                match warp.spell.lanes.count_ones() as usize {
                    WARP_SIZE => self.say(" for all 32 of its threads at once"),
                    lanes => self.say(&format!(" for only {lanes} of its 32 lanes")),
                }
            }
        }
    }

    fn opcode(&mut self, instruction: u32) {
        self.phrases.push(Phrase::Code((self.quote)(instruction).opcode.into()));
    }

    fn data(&mut self, trip: &MemoryTrip) {
        let quote = (self.quote)(trip.issue.instruction);
        // An access through a name has a subscript, a star or an arrow; a spill has only the span of its use.
        let names_memory =
            quote.source.ends_with(']') || quote.source.starts_with('*') || quote.source.contains("->");
        if trip.space == Space::Local {
            self.say("a value kept in local memory");
        } else if names_memory && quote.source.chars().count() <= LONGEST_QUOTE {
            self.phrases.push(Phrase::Code(quote.source.into()));
        } else {
            self.say(&format!("the data of line {}", quote.line));
        }
    }
}

impl Level {
    /// Completes "from …".
    pub fn name(self) -> &'static str {
        match self {
            Self::Shared => "shared memory",
            Self::Constant => "the constant cache",
            Self::L1 => "L1",
            Self::L2 => "L2",
            Self::Dram => "DRAM",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Timeline, sample::two_warps};
    use super::*;

    fn told(timeline: &Timeline, cycle: u32, number: u32, source: &'static str) -> String {
        let quote = |instruction| Quote { opcode: ["LDG", "FADD"][instruction as usize], line: 3, source };
        let phrases = narrate(&timeline.frame(cycle, 4), number, &quote).into_iter();
        phrases
            .map(|phrase| match phrase {
                Phrase::Words(words) => words,
                Phrase::Code(code) => format!("`{code}`"),
            })
            .collect()
    }

    #[test]
    fn follows_a_warp_through_a_load() {
        for (cycle, expected) in [
            (0, "The GigaThread engine hands out blocks. Block 0 is on its way to SM 0."),
            (10, "Warp 0 asks for `a[i]`, and can go on until it needs the reply."),
            (11, "Warp 0 waits for `a[i]` from DRAM. No other warp is ready, so its scheduler sits idle."),
            (12, "Warp 0 waits for `a[i]` from DRAM, so warp 4 runs."),
            (50, "Warp 0 waits for `a[i]` from DRAM. Its scheduler has no other warp, so it sits idle."),
            (110, "Warp 0 issues `FADD` for all 32 of its threads at once."),
            (120, "Every block has finished. The kernel took 120 cycles."),
        ] {
            assert_eq!(told(&two_warps(), cycle, 0, "a[i]"), expected);
        }
    }

    #[test]
    fn counts_the_lanes_of_a_partial_warp() {
        let mut timeline = two_warps();
        timeline.warps[1].spells[1].lanes = 0b111;
        assert_eq!(told(&timeline, 12, 4, ""), "Warp 4 issues `FADD` for only 3 of its 32 lanes.");
    }

    #[test]
    fn names_the_line_where_the_source_is_no_help() {
        assert_eq!(
            told(&two_warps(), 12, 0, "+"),
            "Warp 0 waits for the data of line 3 from DRAM, so warp 4 runs."
        );
    }
}
