//! One SM's L1, written through, and its port to the crossbar.

use super::cache::Cache;
use super::{Coalescer, L2, LINE_BYTES, Line, Reply, Request, Sectors, interleave};
use crate::device::L1Timing;
use crate::report::Level;
use crate::timing::counters::Counters;
use crate::timing::server::{Cycle, Places, Server, Ticks, ticks};

const RECENT_WRITES: usize = 16;

#[derive(Clone, Debug)]
pub struct L1 {
    cache: Cache,
    pub port: Server,
    /// A miss holds a line until its data is back, so the cache's size limits the misses in flight.
    misses: Places,
    writes: Places,
    /// Requests on their way to the port.
    outgoing: Places,
    /// The latest writes, and when each leaves: until then, later writes to its sectors join it.
    recent_lines: [Line; RECENT_WRITES],
    recent_writes: [(Sectors, Cycle); RECENT_WRITES],
    writes_sent: usize,
    hit_latency: Cycle,
    request: Ticks,
    gpc: u32,
}

impl L1 {
    pub fn new(bytes: u32, timing: &L1Timing, gpc: u32) -> Self {
        let lines = bytes / LINE_BYTES;
        Self {
            cache: Cache::new(Cache::sets_for(lines)),
            port: Server::default(),
            misses: Places::new(lines as usize),
            writes: Places::new(timing.writes_in_flight),
            outgoing: Places::new(timing.port_queue),
            recent_lines: [Line::MAX; RECENT_WRITES],
            recent_writes: Default::default(),
            writes_sent: 0,
            hit_latency: timing.hit_latency,
            request: ticks(timing.request_interval),
            gpc,
        }
    }

    pub fn footprint(&self) -> usize {
        self.cache.footprint()
    }

    /// When there is room for another request, until which the load/store unit stands still.
    #[inline]
    pub fn accepts(&self) -> Cycle {
        self.outgoing.free()
    }

    pub fn invalidate(&mut self) {
        self.cache.clear();
    }

    #[inline]
    fn set(&self, line: Line) -> u32 {
        interleave(line, self.cache.sets()).0
    }

    /// Tags are looked up at `start`, and a hit's last pass through the banks is at `last_pass`.
    #[inline]
    pub fn load(
        &mut self,
        lines: &Coalescer,
        bypass: bool,
        [start, last_pass]: [Cycle; 2],
        l2: &mut L2,
        counters: &mut Counters,
    ) -> Reply {
        let mut reply = Reply { done: last_pass + self.hit_latency, level: Level::L1, queued: 0 };
        for &request in lines.requests() {
            let (held, _) = self.cache.touch(self.set(request.line), request.line);
            let missing = if bypass { request.sectors } else { request.sectors & !held.valid };
            counters.l1.count(request.sectors, missing);
            if missing != 0 {
                let sent = self.port.serve(start.max(self.misses.free()), self.request);
                let fetched = l2.read(Request { sectors: missing, ..request }, self.gpc, sent, counters);
                self.misses.take_until(fetched.done);
                self.outgoing.take_until(sent);
                held.valid |= missing;
                held.filled = held.filled.max(fetched.done);
                reply = reply.and(Reply { queued: fetched.queued + sent - start, ..fetched });
            } else if held.filled > reply.done {
                reply = reply.and(Reply { done: held.filled, level: Level::L2, queued: 0 });
            }
        }
        reply
    }

    #[inline]
    pub fn store(&mut self, lines: &Coalescer, start: Cycle, l2: &mut L2, counters: &mut Counters) -> Reply {
        let mut reply = Reply { done: start, level: Level::L2, queued: 0 };
        lines.each_write(|request, bytes| {
            let (held, _) = self.cache.touch(self.set(request.line), request.line);
            counters.l1.count(request.sectors, request.sectors & !held.valid);
            held.valid |= request.sectors;
            let queued_at = start.max(self.outgoing.free());
            let joins = |(&line, &(sectors, leaves)): (&Line, &(Sectors, Cycle))| {
                line == request.line && request.sectors & !sectors == 0 && leaves > queued_at
            };
            if self.recent_lines.contains(&request.line)
                && self.recent_lines.iter().zip(&self.recent_writes).any(joins)
            {
                return l2.absorb(request, bytes, queued_at, counters);
            }
            let sent = self.send_write(request.sectors.count_ones(), start);
            let place = self.writes_sent % RECENT_WRITES;
            (self.recent_lines[place], self.recent_writes[place]) = (request.line, (request.sectors, sent));
            self.writes_sent = self.writes_sent.wrapping_add(1);
            let written = l2.write(request, bytes, self.gpc, sent, counters);
            self.writes.take_until(written.done);
            reply = reply.and(Reply { queued: written.queued + sent - start, ..written });
        });
        reply
    }

    pub fn atomic(
        &mut self,
        lines: &Coalescer,
        float: bool,
        start: Cycle,
        l2: &mut L2,
        counters: &mut Counters,
    ) -> Reply {
        let mut reply = Reply { done: start, level: Level::L2, queued: 0 };
        lines.each_atomic(|request, rounds| {
            if let Some(held) = self.cache.find(self.set(request.line), request.line) {
                held.valid &= !request.sectors;
            }
            counters.l1.count(request.sectors, request.sectors);
            // Each round is a packet of its own.
            let packets = rounds.into_iter().max().unwrap_or(1);
            let sent = self.send_write(request.sectors.count_ones(), start);
            let done = l2.atomic(request, rounds, float, self.gpc, sent, counters);
            self.writes.take_until(done.done);
            for _ in 1..packets {
                self.send_write(1, start);
                self.writes.take_until(done.done);
            }
            reply = reply.and(Reply { queued: done.queued + sent - start, ..done });
        });
        reply
    }

    /// A packet carries a header beside its data, so even one sector takes two turns.
    #[inline]
    fn send_write(&mut self, sectors: u32, start: Cycle) -> Cycle {
        let sent = self.port.serve(start.max(self.writes.free()), sectors.max(2) * self.request);
        self.outgoing.take_until(sent);
        sent
    }
}
