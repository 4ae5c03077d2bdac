//! L2: slices in one or two partitions, written back to DRAM. Data that belongs to the far partition is
//! copied into the near one when read or written.

use super::cache::Cache;
use super::dram::{Dram, whole_bursts};
use super::{
    LINE_BYTES, Line, MemoryShare, Reply, Request, SECTOR_BYTES, Sectors, SharedBuffer, interleave,
    scramble_below,
};
use crate::device::{Device, L2Timing, Timing};
use crate::report::Level;
use crate::timing::counters::Counters;
use crate::timing::server::{Calendar, Cycle, TICKS_PER_CYCLE, Ticks, ticks};

/// Consecutive lines that share a slice.
const LINES_PER_CHUNK: u32 = 4;
/// The bit of a slice's number that says which partition it is in.
const PARTITION_BIT: u32 = 8;
const RECENT_READS: usize = 1024;

/// A line with sectors that are only partly written, and so cannot go to DRAM as they are.
#[derive(Clone, Copy, Debug, Default)]
struct PartlyWritten {
    line: Line,
    bytes: u128,
}

#[derive(Clone, Copy)]
struct Place {
    slice: u32,
    /// Within the slice.
    set: u32,
}

#[derive(Clone, Debug)]
pub struct L2 {
    cache: Cache,
    sets_per_slice: u32,
    /// One of each for each slice. An atomic unit holds the line that it last worked on.
    ports: Vec<Calendar>,
    atomic_units: Vec<(Calendar, Line)>,
    shared_buffers: Vec<SharedBuffer>,
    /// For each GPC, reads that its other SMs can share, and when they were sent.
    recent_reads: Vec<(Request, Cycle)>,
    /// Two for each set, the older first. Empty until a kernel needs it.
    partly_written: Vec<[PartlyWritten; 2]>,
    dram: Dram,
    timing: L2Timing,
    dram_latency: Cycle,
    read: Ticks,
    write: Ticks,
    atomic_slowdown: f64,
    /// The start of the stretch being simulated.
    pub now: Cycle,
    pub dram_bytes_per_cycle: f64,
}

impl L2 {
    pub fn new(device: &Device, timing: &Timing, memory: MemoryShare) -> Self {
        // Atomics crowd into a few slices however many there are, so a sample has a share of each slice's unit.
        let (share, atomic_units, atomic_slowdown, shared_buffers) = match memory {
            MemoryShare::Partition(share) => {
                (share, (f64::from(timing.l2.slices) * share) as usize, 1.0, Vec::new())
            }
            MemoryShare::Sample { share, shared_buffers } => {
                (share, timing.l2.slices as usize, 1.0 / share, shared_buffers)
            }
        };
        let (mut l2, mut dram) = (timing.l2, timing.dram);
        let group = if l2.far_latency > 0 { 2 * PARTITION_BIT } else { 1 };
        l2.slices = ((f64::from(l2.slices) * share) as u32).div_ceil(group).max(1) * group;
        dram.channels = ((f64::from(dram.channels) * share) as u32).max(1);
        // Whole slices may be more than the share, and are slowed to make up for it.
        let slowdown = f64::from(l2.slices) / (f64::from(timing.l2.slices) * share);
        let sets_per_slice =
            Cache::sets_for((f64::from(device.l2_bytes / LINE_BYTES) * share) as u32 / l2.slices);
        Self {
            cache: Cache::new(sets_per_slice * l2.slices),
            sets_per_slice,
            ports: vec![Calendar::default(); l2.slices as usize],
            atomic_units: vec![Default::default(); atomic_units.max(1)],
            shared_buffers,
            recent_reads: vec![Default::default(); device.full_die.gpcs as usize * RECENT_READS],
            atomic_slowdown,
            partly_written: Vec::new(),
            dram: Dram::new(dram, device.dram_bytes_per_cycle() * share),
            timing: l2,
            dram_latency: dram.latency,
            read: ticks(l2.read_interval * slowdown),
            write: ticks(l2.write_interval * slowdown),
            now: 0,
            dram_bytes_per_cycle: device.dram_bytes_per_cycle() * share,
        }
    }

    pub fn footprint(&self) -> usize {
        self.cache.footprint() + size_of_val(self.partly_written.as_slice())
    }

    /// The ticks of work of the average slice, and of the busiest atomic unit.
    pub fn busy_ticks(&self) -> (u64, u64) {
        let ports: u64 = self.ports.iter().map(|port| port.busy_ticks).sum();
        (
            ports / self.ports.len() as u64,
            self.atomic_units.iter().map(|(unit, _)| unit.busy_ticks).max().unwrap_or(0),
        )
    }

    #[inline]
    fn home(&self, line: Line) -> Place {
        let (slice, round) = interleave(line / LINES_PER_CHUNK, self.timing.slices);
        Place {
            slice,
            set: interleave(round * LINES_PER_CHUNK + line % LINES_PER_CHUNK, self.sets_per_slice).0,
        }
    }

    #[inline]
    fn set(&self, place: Place) -> u32 {
        place.slice * self.sets_per_slice + place.set
    }

    #[inline]
    fn is_far(&self, gpc: u32, home: Place) -> bool {
        self.timing.far_latency > 0 && (home.slice & PARTITION_BIT != 0) != (gpc % 2 == 1)
    }

    /// There and back, on an idle chip.
    #[inline]
    fn hit_latency(&self, gpc: u32, home: Place) -> Cycle {
        let spread = self.timing.latency_spread;
        self.timing.hit_latency - spread
            + scramble_below(1 + (home.slice | PARTITION_BIT) + (gpc << 16), 2 * spread + 1)
    }

    /// When to book a request. One that its SM holds back for very long is booked early, to stay within the calendars.
    #[inline]
    fn booking(&self, sent: Cycle) -> Cycle {
        sent.min(self.now + Calendar::REACH / 4)
    }

    #[inline]
    fn wait_for_port(&mut self, place: Place, arrival: Cycle, cost: Ticks) -> Cycle {
        self.ports[place.slice as usize].serve(arrival, cost) - arrival
    }

    #[inline]
    pub fn read(&mut self, request: Request, gpc: u32, sent: Cycle, counters: &mut Counters) -> Reply {
        let (home, at) = (self.home(request.line), self.booking(sent));
        let place = gpc as usize * RECENT_READS + scramble_below(request.line, RECENT_READS as u32) as usize;
        let (earlier, when) = self.recent_reads[place];
        let shares_a_reply = earlier == request && when.abs_diff(sent) < self.timing.coalescing_window;
        self.recent_reads[place] = (request, if shares_a_reply { when } else { sent });
        let far = self.is_far(gpc, home);
        let near = Place { slice: home.slice ^ if far { PARTITION_BIT } else { 0 }, ..home };
        let halves = if shares_a_reply { 0 } else { request.sectors.count_ones().div_ceil(2) };
        let queued = self.wait_for_port(near, at, halves * self.read);
        let found = self.look_up(request, near, far.then_some(home), at + queued, counters);
        counters.l2.count(request.sectors, if found.level == Level::Dram { request.sectors } else { 0 });
        let ready = found.done.max(sent);
        Reply {
            done: ready + self.hit_latency(gpc, home),
            queued: (queued + found.queued).saturating_sub(sent - at),
            ..found
        }
    }

    /// When the slice at `place` has the sectors, fetching what it lacks from `behind` or else from DRAM.
    #[inline]
    fn look_up(
        &mut self,
        request: Request,
        place: Place,
        behind: Option<Place>,
        at: Cycle,
        counters: &mut Counters,
    ) -> Reply {
        if self.shared_buffers.iter().any(|buffer| buffer.supplies(request.line)) {
            return Reply { done: at, level: Level::L2, queued: 0 };
        }
        let set = self.set(place);
        let (held, evicted) = self.cache.touch(set, request.line);
        let missing = request.sectors & !held.valid;
        if missing == 0 {
            // A line that is still on its way from DRAM counts as coming from there.
            let level = if held.filled > at + self.timing.far_latency { Level::Dram } else { Level::L2 };
            // An SM that is further on in time may have asked first, but this request would not wait for that.
            let done = held.filled.clamp(at, at + 2 * self.dram_latency + self.timing.far_latency);
            return Reply { done, level, queued: 0 };
        }
        let (fetched, reply) = if let Some(home) = behind {
            let at = at + self.wait_for_port(home, at, missing.count_ones().div_ceil(2) * self.read);
            let reply = self.look_up(Request { sectors: missing, ..request }, home, None, at, counters);
            (missing, Reply { done: reply.done + self.timing.far_latency, ..reply })
        } else {
            let fetched = whole_bursts(missing);
            counters.dram_read_bytes += u64::from(fetched.count_ones() * SECTOR_BYTES);
            let queued = self.dram.access(request.line, fetched, false, at);
            (fetched, Reply { done: at + queued + self.dram_latency, level: Level::Dram, queued })
        };
        if let Some(held) = self.cache.find(set, request.line) {
            held.valid |= fetched;
            held.filled = held.filled.max(reply.done);
        }
        self.write_back(evicted, at, counters);
        reply
    }

    /// How long the line's room takes to become free.
    #[inline]
    fn write_back(&mut self, evicted: Option<(Line, Sectors)>, at: Cycle, counters: &mut Counters) -> Cycle {
        evicted.map_or(0, |(line, dirty)| {
            counters.dram_write_bytes += u64::from(dirty.count_ones() * SECTOR_BYTES);
            self.dram.access(line, dirty, true, at).saturating_sub(self.dram_latency)
        })
    }

    /// `bytes` has a bit for each byte written. Whole sectors are written without being fetched.
    #[inline]
    pub fn write(
        &mut self,
        request: Request,
        bytes: u128,
        gpc: u32,
        sent: Cycle,
        counters: &mut Counters,
    ) -> Reply {
        let (home, at) = (self.home(request.line), self.booking(sent));
        // A write with a byte mask takes a turn more.
        let turns = request.sectors.count_ones() + u32::from(whole_sectors(bytes) != request.sectors);
        let mut queued = self.wait_for_port(home, at, turns.max(2) * self.write);
        queued += self.put(request, bytes, home, at + queued, counters);
        if self.is_far(gpc, home) {
            let near = self.set(Place { slice: home.slice ^ PARTITION_BIT, ..home });
            let (copy, evicted) = self.cache.touch(near, request.line);
            copy.valid |= whole_sectors(bytes);
            queued += self.write_back(evicted, at + queued, counters);
        }
        counters.l2.count(request.sectors, 0);
        let queued = queued.saturating_sub(sent - at);
        Reply { done: sent + queued + self.hit_latency(gpc, home), level: Level::L2, queued }
    }

    /// Bytes that travel inside another write.
    pub fn absorb(&mut self, request: Request, bytes: u128, sent: Cycle, counters: &mut Counters) {
        self.put(request, bytes, self.home(request.line), self.booking(sent), counters);
    }

    /// How long the bytes wait for room.
    #[inline]
    fn put(
        &mut self,
        request: Request,
        bytes: u128,
        home: Place,
        at: Cycle,
        counters: &mut Counters,
    ) -> Cycle {
        let set = self.set(home);
        let (held, evicted) = self.cache.touch(set, request.line);
        held.valid |= whole_sectors(bytes);
        held.dirty |= request.sectors;
        let is_partial = request.sectors & !held.valid != 0;
        let waited = if is_partial { self.write_partly(request.line, bytes, set, at, counters) } else { 0 };
        waited + self.write_back(evicted, at + waited, counters)
    }

    /// Keeps the bytes until their sectors are whole. Making room costs a read and a write of DRAM.
    fn write_partly(
        &mut self,
        line: Line,
        bytes: u128,
        set: u32,
        at: Cycle,
        counters: &mut Counters,
    ) -> Cycle {
        if self.partly_written.is_empty() {
            self.partly_written = vec![Default::default(); self.cache.sets() as usize];
        }
        let entries = &mut self.partly_written[set as usize];
        let mut displaced = PartlyWritten::default();
        if entries[1].line != line {
            if entries[0].line == line || entries[1].bytes != 0 {
                entries.swap(0, 1);
            }
            if entries[1].line != line {
                displaced = std::mem::replace(&mut entries[1], PartlyWritten { line, bytes: 0 });
            }
        }
        entries[1].bytes |= bytes;
        if let Some(held) = self.cache.find(set, line) {
            held.valid |= whole_sectors(entries[1].bytes);
            if held.dirty & !held.valid == 0 {
                entries[1].bytes = 0;
            }
        }
        let Some(held) = self.cache.find(set, displaced.line).filter(|held| held.dirty & !held.valid != 0)
        else {
            return 0;
        };
        let fetched = held.dirty & !held.valid;
        held.valid |= fetched;
        let dirty = std::mem::take(&mut held.dirty);
        counters.dram_read_bytes += u64::from(fetched.count_ones() * SECTOR_BYTES);
        self.dram.access(displaced.line, fetched, false, at);
        let merging = self.read_modify_write(displaced.line, at, ticks(self.timing.merge_interval)) - at;
        merging.max(self.write_back(Some((displaced.line, dirty)), at, counters))
    }

    /// When the slice's atomic unit starts on the line. On another line than its last, a lone round takes half as long again.
    fn read_modify_write(&mut self, line: Line, at: Cycle, cost: Ticks) -> Cycle {
        let index = interleave(line / LINES_PER_CHUNK, self.atomic_units.len() as u32).0;
        let (unit, held) = &mut self.atomic_units[index as usize];
        let least =
            if std::mem::replace(held, line) == line { 0 } else { ticks(1.5 * self.timing.atomic_interval) };
        unit.serve(at, (f64::from(cost.max(least)) * self.atomic_slowdown) as Ticks)
    }

    /// `rounds` says for each sector how many lanes name the same word.
    pub fn atomic(
        &mut self,
        request: Request,
        rounds: [u8; 4],
        float: bool,
        gpc: u32,
        sent: Cycle,
        counters: &mut Counters,
    ) -> Reply {
        let (home, at) = (self.home(request.line), self.booking(sent));
        let entered = at + self.wait_for_port(home, at, request.sectors.count_ones().max(2) * self.write / 2);
        let found = self.look_up(request, home, None, entered, counters);
        if let Some(held) = self.cache.find(self.set(home), request.line) {
            held.dirty |= request.sectors;
        }
        counters.l2.count(request.sectors, if found.level == Level::Dram { request.sectors } else { 0 });
        let (all, deepest) =
            rounds.iter().fold((0, 0), |(all, deepest), &n| (all + u32::from(n), deepest.max(u32::from(n))));
        let chained = if float { (deepest - 1) * ticks(self.timing.float_atomic_latency) } else { 0 };
        let cost = (all * ticks(self.timing.atomic_interval)).max(chained);
        let start = self.read_modify_write(request.line, entered, cost);
        let crossing = if self.is_far(gpc, home) { self.timing.far_latency } else { 0 };
        let done =
            start.max(found.done).max(sent) + cost / TICKS_PER_CYCLE + self.hit_latency(gpc, home) + crossing;
        Reply { done, level: found.level, queued: start.saturating_sub(sent) }
    }
}

#[inline]
fn whole_sectors(bytes: u128) -> Sectors {
    (0..4).fold(0, |whole, sector| whole | u8::from((bytes >> (32 * sector)) as u32 == u32::MAX) << sector)
}
