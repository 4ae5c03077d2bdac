//! How long things take on each device, in SM cycles. `docs/model.md` gives the source of every figure.

use super::{Device, KB, Units};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub launch: LaunchTiming,
    pub core: CoreTiming,
    pub l1: L1Timing,
    pub l2: L2Timing,
    pub dram: DramTiming,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaunchTiming {
    /// What any launch costs before its first block and after its last.
    pub fixed_cost: u32,
    /// Between blocks leaving the distributor.
    pub block_interval: f64,
    /// From a block leaving the distributor to its first warp fetching.
    pub block_latency: u32,
    /// From a block's end to the distributor knowing of it.
    pub retire_latency: u32,
    /// Between warps starting on one SM.
    pub warp_interval: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoreTiming {
    /// From one arithmetic instruction to a dependent one in the same pipe.
    pub arithmetic_latency: u32,
    /// From a comparison to an instruction that it guards.
    pub predicate_latency: u32,
    pub fp64_latency: u32,
    pub sfu_latency: u32,
    pub tensor_latency: u32,
    /// Between one warp's memory instructions, back to back.
    pub memory_issue_interval: u32,
    /// What a control instruction holds its warp for, taken or not.
    pub branch_stall: u32,
    /// Finding the target of a taken branch, then fetching from it.
    pub branch_resolve: u32,
    pub branch_refetch: u32,
    /// Between one partition's fetches from new targets.
    pub refetch_interval: u32,
    /// Checking whether a warp's lanes have all arrived, at a join or an exit.
    pub convergence_latency: u32,
    /// Freeing a finished warp's slot.
    pub drain_latency: u32,
    pub instruction_cache_bytes: u32,
    /// An SM's first instructions come from DRAM.
    pub first_fetch_latency: u32,
    /// The first of a run of instruction-cache misses, and each line after it.
    pub instruction_miss_latency: u32,
    pub instruction_line_interval: u32,
    pub constant_latency: u32,
    pub constant_miss_latency: u32,
    /// For each distinct word of a constant load.
    pub constant_interval: u32,
}

/// The load/store unit, with the array that holds L1 and shared memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L1Timing {
    pub shared_latency: u32,
    /// From a store leaving the banks to a barrier being able to count on it.
    pub shared_store_latency: u32,
    pub hit_latency: u32,
    /// For each pass through the banks.
    pub pass_interval: f64,
    pub tags_per_pass: u32,
    pub special_register_latency: u32,
    pub special_register_interval: f64,
    pub barrier_latency: u32,
    /// For each warp that arrives.
    pub barrier_interval: f64,
    /// Instructions that a partition can have waiting: shared-memory ones and their like, and local or global ones.
    pub mio_queue: usize,
    pub lg_queue: usize,
    /// On the SM's port to the crossbar: for each read request, and for each sector written.
    pub request_interval: f64,
    /// Requests that can wait for the port before the load/store unit stops.
    pub port_queue: usize,
    /// From a write reaching the unit to its registers being free again.
    pub operand_read_latency: u32,
    /// Writes and atomics that L2 has not yet taken.
    pub writes_in_flight: usize,
    pub ideal: Ideal,
}

/// Costs to leave out, as no real device does, in order to see what they come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ideal {
    /// Scattered global loads and stores are timed as if their lanes were neighbours.
    pub coalesced: bool,
    /// Shared loads and stores are timed as if no two lanes met in a bank.
    pub conflict_free: bool,
}

impl Ideal {
    pub const NONE: Self = Self { coalesced: false, conflict_free: false };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2Timing {
    pub slices: u32,
    /// A load's whole wait on an idle chip, from the SM's own partition.
    pub hit_latency: u32,
    /// Slices lie nearer or further: a hit takes up to this much less or more.
    pub latency_spread: u32,
    /// Added where the address belongs to the other partition. Zero where L2 is in one piece.
    pub far_latency: u32,
    /// Reads of one line from one GPC this close together share a reply. Zero where that was not measured.
    pub coalescing_window: u32,
    /// In one slice: for each 64 bytes read, each sector written, and each sector's round of atomics.
    pub read_interval: f64,
    pub write_interval: f64,
    pub atomic_interval: f64,
    /// For each partly written line that a slice completes from DRAM.
    pub merge_interval: f64,
    /// Between floating-point atomics on one address.
    pub float_atomic_latency: f64,
    /// Making an SM's writes visible to the whole chip.
    pub fence_latency: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DramTiming {
    pub channels: u32,
    /// Consecutive bytes that share a row of one channel.
    pub row_bytes: u32,
    /// What a miss adds to an L2 hit, in an idle channel.
    pub latency: u32,
    /// Between row activations in a channel, and what a write holds the bus for, both in 64-byte reads.
    pub activation_interval: f64,
    pub write_cost: f64,
    /// Turning the bus from reading to writing and back, in the same unit.
    pub turnaround: f64,
    /// A channel stops for `refresh_time` in every `refresh_period`.
    pub refresh_period: u32,
    pub refresh_time: u32,
}

const H100: Timing = Timing {
    launch: LaunchTiming {
        fixed_cost: 3620,
        block_interval: 1.197,
        block_latency: 125,
        retire_latency: 128,
        warp_interval: 2.0,
    },
    core: CoreTiming {
        arithmetic_latency: 4,
        predicate_latency: 13,
        fp64_latency: 8,
        sfu_latency: 17,
        tensor_latency: 33,
        memory_issue_interval: 4,
        branch_stall: 5,
        branch_resolve: 3,
        branch_refetch: 2,
        refetch_interval: 5,
        convergence_latency: 8,
        drain_latency: 14,
        instruction_cache_bytes: 32 * KB,
        first_fetch_latency: 400,
        instruction_miss_latency: 130,
        instruction_line_interval: 21,
        constant_latency: 20,
        constant_miss_latency: 200,
        constant_interval: 2,
    },
    l1: L1Timing {
        shared_latency: 23,
        shared_store_latency: 10,
        hit_latency: 32,
        pass_interval: 1.0,
        tags_per_pass: 4,
        special_register_latency: 20,
        special_register_interval: 1.5,
        barrier_latency: 12,
        barrier_interval: 2.0,
        mio_queue: 16,
        lg_queue: 16,
        request_interval: 1.0,
        port_queue: 16,
        operand_read_latency: 10,
        writes_in_flight: 192,
        ideal: Ideal::NONE,
    },
    l2: L2Timing {
        slices: 80,
        hit_latency: 280,
        latency_spread: 40,
        far_latency: 250,
        coalescing_window: 256,
        read_interval: 1.2,
        write_interval: 1.27,
        atomic_interval: 1.45,
        merge_interval: 10.0,
        float_atomic_latency: 3.5,
        fence_latency: 580,
    },
    dram: DramTiming {
        channels: 160,
        row_bytes: KB,
        latency: 280,
        activation_interval: 1.5,
        write_cost: 1.07,
        turnaround: 2.0,
        refresh_period: 14_400,
        refresh_time: 600,
    },
};

const H200: Timing = Timing {
    launch: LaunchTiming { fixed_cost: 2520, ..H100.launch },
    l2: L2Timing { slices: 96, ..H100.l2 },
    dram: DramTiming { channels: 192, latency: 257, activation_interval: 1.6, ..H100.dram },
    ..H100
};

/// The published figures of a device that was not measured. For the rest it borrows the H100's.
struct Published {
    arithmetic: u32,
    /// Each the whole wait for one load.
    shared: u32,
    l1: u32,
    l2: u32,
    far_l2: Option<u32>,
    dram: u32,
    shared_bytes_per_cycle: u32,
    l2_bytes_per_cycle: u32,
    channels: u32,
}

#[rustfmt::skip]
const PUBLISHED: [(&str, Published); 13] = {
    const fn row(latencies: [u32; 5], far_l2: Option<u32>, widths: [u32; 3]) -> Published {
        let ([arithmetic, shared, l1, l2, dram], [shared_bytes_per_cycle, l2_bytes_per_cycle, channels]) = (latencies, widths);
        Published { arithmetic, shared, l1, l2, far_l2, dram, shared_bytes_per_cycle, l2_bytes_per_cycle, channels }
    }
    [
        ("teaching",  row([ 4, 24, 30, 200, 400], None,      [128,  256,   4])),
        ("gtx480",    row([22, 50, 50, 250, 600], None,      [ 64,  384,  12])),
        ("k40",       row([11, 42, 42, 190, 600], None,      [128,  768,  12])),
        ("gtx980",    row([ 6, 24, 80, 238, 400], None,      [128,  512,   8])),
        ("p100",      row([ 6, 24, 80, 238, 450], None,      [128, 1024,  64])),
        ("v100",      row([ 4, 19, 28, 193, 375], None,      [128, 2048,  64])),
        ("t4",        row([ 4, 19, 32, 188, 296], None,      [ 64, 1024,  16])),
        ("a100",      row([ 4, 29, 33, 208, 566], Some(357), [128, 5120, 160])),
        ("rtx3090",   row([ 4, 24, 33, 250, 556], None,      [128, 1536,  48])),
        ("rtx4070ti", row([ 4, 30, 34, 274, 625], None,      [128, 1024,  24])),
        ("rtx4090",   row([ 4, 30, 34, 274, 625], None,      [128, 2048,  48])),
        ("b200",      row([ 4, 29, 32, 280, 685], Some(490), [128, 8192, 512])),
        ("rtx5090",   row([ 4, 30, 34, 358, 877], None,      [128, 3072,  64])),
    ]
};

impl Published {
    fn timing(&self, device: &Device) -> Timing {
        let far_latency = self.far_l2.map_or(0, |far| far - self.l2);
        let cycles = |h100: u32| h100 * device.clock_mhz / 1980;
        Timing {
            launch: LaunchTiming { fixed_cost: cycles(H100.launch.fixed_cost), ..H100.launch },
            core: CoreTiming {
                arithmetic_latency: self.arithmetic,
                predicate_latency: H100.core.predicate_latency.max(self.arithmetic),
                fp64_latency: 2 * self.arithmetic,
                sfu_latency: H100.core.sfu_latency.max(2 * self.arithmetic),
                ..H100.core
            },
            l1: L1Timing {
                shared_latency: self.shared,
                hit_latency: self.l1,
                pass_interval: 128.0 / f64::from(self.shared_bytes_per_cycle),
                ..H100.l1
            },
            l2: L2Timing {
                slices: self.l2_bytes_per_cycle / 64,
                hit_latency: self.l2,
                latency_spread: if device.id == "teaching" { 0 } else { self.l2 / 8 },
                far_latency,
                coalescing_window: 0,
                read_interval: 1.0,
                write_interval: 1.0,
                ..H100.l2
            },
            dram: DramTiming {
                channels: self.channels,
                latency: self.dram - self.l2 - far_latency / 2,
                refresh_period: cycles(H100.dram.refresh_period),
                refresh_time: cycles(H100.dram.refresh_time),
                ..H100.dram
            },
        }
    }
}

impl Timing {
    /// The least that a kernel takes: starting a block, fetching its code and arguments, and one write.
    pub fn cold_start(&self) -> u32 {
        self.launch.block_latency
            + self.core.first_fetch_latency
            + self.core.constant_miss_latency
            + self.l2.hit_latency
    }
}

impl Units {
    /// Whether the FMA pipe has two halves, of which one also multiplies integers.
    pub fn has_split_fma_pipe(&self) -> bool {
        self.fp32 == 2 * self.int32
    }
}

impl Device {
    pub fn timing(&self) -> Timing {
        match PUBLISHED.iter().find(|(id, _)| *id == self.id) {
            Some((_, published)) => published.timing(self),
            None if self.id == "h200" => H200,
            None => H100,
        }
    }

    pub fn dram_bytes_per_cycle(&self) -> f64 {
        self.dram.gigabytes_per_second * 1000.0 / f64::from(self.clock_mhz)
    }
}
