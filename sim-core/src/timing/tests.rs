//! Each mechanism alone, on a few instructions whose cycles are worked out by hand.

use super::*;
use crate::device::{Demand, KB};
use crate::execute::Machine;
use crate::isa::*;
use crate::launch::{Argument, Buffer, Element, Fill, Launch};
use crate::report::{MemoryTrip, Timeline, WarpState};
use std::sync::Arc;

/// Until its first instruction a warp spends 7 cycles fetching; after EXIT, 5 + 8 + 14 leaving.
const START: u32 = 7;
const LEAVE: u32 = 27;
const L1_HIT: u32 = 30;
const L2_HIT: u32 = 200;
const DRAM: u32 = 300;

/// The teaching GPU with warm instruction and constant caches, round figures and no refresh.
fn timing() -> Timing {
    let mut timing = device().timing();
    (timing.launch.block_latency, timing.launch.warp_interval, timing.launch.block_interval) = (0, 0.0, 0.0);
    let core = &mut timing.core;
    core.first_fetch_latency = 0;
    (core.instruction_miss_latency, core.instruction_line_interval, core.constant_miss_latency) = (0, 0, 0);
    (timing.l1.shared_latency, timing.l1.hit_latency, timing.l1.special_register_interval) =
        (20, L1_HIT, 1.0);
    timing.dram.row_bytes = 512;
    (timing.l2.hit_latency, timing.dram.latency, timing.dram.refresh_time) = (L2_HIT, DRAM, 0);
    timing
}

fn device() -> &'static Device {
    Device::find("teaching").unwrap()
}

fn register(index: u16, words: u8) -> Register {
    Register { index, words, uniform: false }
}

fn r(index: u16) -> Value {
    Value::Register(register(index, 1))
}

fn instruction(op: Op, result: Option<Register>, sources: &[Value]) -> Instruction {
    let mut instruction = Instruction { result, ..Instruction::new(op) };
    instruction.sources.iter_mut().zip(sources).for_each(|(operand, &value)| operand.value = value);
    instruction
}

fn compute(op: Op, result: u16, sources: &[Value]) -> Instruction {
    instruction(op, Some(register(result, 1)), sources)
}

fn fadd(result: u16, source: u16) -> Instruction {
    compute(Op::Add(Float::F32), result, &[r(source), r(source)])
}

fn logic(result: u16, source: u16) -> Instruction {
    compute(Op::Lop3 { table: 0xf0 }, result, &[r(source)])
}

fn access(space: Space, offset: i32) -> Access {
    Access { space, bytes: 4, offset, volatile: false }
}

/// Leaves lane × `stride` in R1, and the buffer's address plus that in R2 and R3.
fn addressing(stride: u64) -> Vec<Instruction> {
    let wide = [r(0), Value::Immediate(stride), Value::Constant(PARAMETER_OFFSET)];
    vec![
        compute(Op::S2r(Special::Lane), 0, &[]),
        compute(Op::Imad { carry_in: false }, 1, &[r(0), Value::Immediate(stride)]),
        instruction(Op::ImadWide { signed: false }, Some(register(2, 2)), &wide),
    ]
}

fn address(space: Space) -> Value {
    if space == Space::Global { Value::Register(register(2, 2)) } else { r(1) }
}

fn load(space: Space, result: u16, offset: i32) -> Instruction {
    compute(Op::Load { access: access(space, offset), signed: false }, result, &[address(space)])
}

fn store(offset: i32) -> Instruction {
    instruction(
        Op::Store { access: access(Space::Global, offset) },
        None,
        &[address(Space::Global), Value::Zero, r(0)],
    )
}

fn program(parts: &[&[Instruction]]) -> Program {
    let kind = ParameterKind::Pointer { element: Element::U32, stride: 4, read_only: false };
    let parameter =
        Parameter { name: "data".into(), type_name: String::new(), offset: PARAMETER_OFFSET, bytes: 8, kind };
    let instructions = parts.concat().into_iter().chain([Instruction::new(Op::Exit)]).collect();
    Program { instructions, parameters: vec![parameter], registers: 32, ..Program::default() }
}

struct Run {
    timeline: Timeline,
    profile: Profile,
}

struct Bench {
    blocks: u32,
    threads: u32,
    shared_bytes: u32,
    timing: Timing,
}

fn one_warp() -> Bench {
    Bench { blocks: 1, threads: 32, shared_bytes: 4 * KB, timing: timing() }
}

impl Bench {
    fn placement<'a>(&self, program: &'a Program, occupancy: &'a crate::device::Occupancy) -> Placement<'a> {
        let args = vec![Argument::Buffer(Buffer::new(Element::U32, 1 << 20, Fill::Zero))];
        let (grid, block) = ([self.blocks, 1, 1], [self.threads, 1, 1]);
        let launch =
            Launch { grid, block, dynamic_shared_bytes: self.shared_bytes, args, ..Launch::default() };
        let machine = Machine::new(Arc::new(program.clone()), &launch, false).unwrap();
        Placement {
            program,
            machine,
            blocks: Blocks::all(self.blocks.into()),
            occupancy,
            sms: 0..4,
            memory: 0,
        }
    }

    fn run(&self, parts: &[&[Instruction]]) -> Run {
        let program = program(parts);
        let occupancy = device().occupancy(&Demand::new(self.threads, 32, self.shared_bytes));
        let (placement, memory) = (self.placement(&program, &occupancy), MemoryShare::Partition(1.0));
        let mut gpu =
            Gpu::new(device(), self.timing.clone(), Policy::GreedyThenOldest, vec![placement], vec![memory]);
        gpu.watch(0);
        while !gpu.is_finished() {
            gpu.advance(1 << 20).unwrap();
        }
        Run { timeline: gpu.timeline(0..1 << 20), profile: gpu.profile(0) }
    }
}

impl Run {
    /// The cycles in which a warp of SM 0 issued, from its first.
    fn issues(&self, warp: usize) -> Vec<u32> {
        let issuing =
            self.timeline.warps[warp].spells.iter().filter(|spell| spell.state == WarpState::Selected);
        issuing.map(|spell| spell.from - START).collect()
    }

    fn cycles_in(&self, warp: usize, state: WarpState) -> u32 {
        let spells = self.timeline.warps[warp].spells.iter().filter(|spell| spell.state == state);
        spells.map(|spell| spell.to - spell.from).sum()
    }

    fn trip_times(&self) -> Vec<u32> {
        self.timeline.trips.iter().map(|trip: &MemoryTrip| trip.done - trip.issue.cycle).collect()
    }
}

#[test]
fn an_empty_kernel_only_starts_and_leaves() {
    assert_eq!(one_warp().run(&[]).profile.kernel_cycles, u64::from(START + LEAVE));
}

#[test]
fn dependent_arithmetic_waits_four_cycles_and_one_more_across_pipes() {
    let run = one_warp().run(&[&[fadd(1, 0), fadd(2, 1), logic(3, 2), fadd(4, 0)]]);
    assert_eq!(run.issues(0), [0, 4, 9, 10, 11]);
}

#[test]
fn fp32_issues_every_cycle_and_sixteen_integer_lanes_every_other() {
    assert_eq!(one_warp().run(&[&[1, 2, 3, 4].map(|result| fadd(result, 0))]).issues(0), [0, 1, 2, 3, 4]);
    assert_eq!(one_warp().run(&[&[1, 2, 3, 4].map(|result| logic(result, 0))]).issues(0), [0, 2, 4, 6, 7]);
}

#[test]
fn warps_of_one_partition_share_its_pipes_and_fill_each_others_gaps() {
    // Warps 0 and 4 are on the first partition.
    let five_warps = Bench { threads: 160, ..one_warp() };
    let run = five_warps.run(&[&[logic(1, 0), logic(2, 1)]]);
    assert_eq!((run.issues(0), run.issues(4), run.issues(1)), (vec![0, 4, 5], vec![2, 6, 7], vec![0, 4, 5]));
    assert_eq!(
        (run.cycles_in(4, WarpState::NotSelected), run.cycles_in(4, WarpState::MathPipeThrottle)),
        (1, 1)
    );
}

#[test]
fn the_special_function_unit_takes_eight_cycles_a_warp() {
    let root = |result| compute(Op::Mufu(Approximation::Sqrt), result, &[r(0)]);
    let run = one_warp().run(&[&[1, 2, 3].map(root), &[fadd(5, 3)]]);
    assert_eq!(run.issues(0), [0, 8, 16, 16 + 17, 34]);
    assert_eq!(run.cycles_in(0, WarpState::MioThrottle), 2 * 6);
}

#[test]
fn a_branch_waits_for_its_predicate_and_costs_more_when_taken() {
    let branching = |compare| {
        let predicate = Predicate { index: 0, negated: false };
        let test = Instruction::new(Op::Isetp { compare, signed: true, combine: Combine::And });
        let branch = Instruction { guard: predicate, ..Instruction::new(Op::Bra { target: 3 }) };
        one_warp()
            .run(&[&[Instruction { predicate_result: predicate, ..test }, branch, fadd(1, 0)]])
            .issues(0)
    };
    assert_eq!(branching(Compare::Ne), [0, 13, 18, 19]);
    assert_eq!(branching(Compare::Eq), [0, 13, 23]);
}

#[test]
fn each_bank_conflict_adds_a_cycle() {
    let wait = |stride| {
        one_warp().run(&[&addressing(stride), &[load(Space::Shared, 4, 0), fadd(5, 4)]]).trip_times()
    };
    assert_eq!([4, 8, 128].map(wait), [[20], [21], [51]]);
}

#[test]
fn a_load_waits_for_the_level_that_has_its_sector() {
    // The second load finds sector 0 in L1. The third wants sector 1, which came into L2 with it.
    let uses = |offset| [load(Space::Global, 4, offset), fadd(5, 4)];
    let run = one_warp().run(&[&addressing(0), &uses(0), &uses(4), &uses(32)]);
    assert_eq!(run.trip_times(), [L2_HIT + DRAM, L1_HIT, L2_HIT]);
    assert_eq!(run.cycles_in(0, WarpState::LongScoreboard), 2 * L2_HIT + DRAM + L1_HIT - 3);
    assert_eq!((run.profile.global_load_sectors, run.profile.dram_read_bytes), (3, 64));
}

#[test]
fn the_far_partition_costs_more_the_first_time_only() {
    let mut bench = one_warp();
    bench.timing.l2.far_latency = 100;
    let past_l1 = |offset| {
        let access = Access { volatile: true, ..access(Space::Global, offset) };
        [compute(Op::Load { access, signed: false }, 4, &[address(Space::Global)]), fadd(5, 4)]
    };
    // Sixteen chunks of 512 bytes go to sixteen slices, half of them far.
    let sweep: Vec<_> = (0..16).flat_map(|chunk| past_l1(512 * chunk)).collect();
    let mut times = bench.run(&[&addressing(0), &sweep, &sweep]).trip_times();
    times[..16].sort();
    assert_eq!(times, [[L2_HIT + DRAM; 8], [L2_HIT + DRAM + 100; 8], [L2_HIT; 8], [L2_HIT; 8]].concat());
}

#[test]
fn lines_of_one_row_queue_for_their_dram_channel() {
    // Four channels share 64 bytes a cycle, so a line holds one for 8 cycles. Its bus opens on a period of 16.
    let run = one_warp().run(&[&addressing(16), &[load(Space::Global, 4, 0), fadd(5, 4)]]);
    let trip = &run.timeline.trips[0];
    assert_eq!((trip.pieces, trip.done - trip.issue.cycle - trip.journey.queued()), (16, L2_HIT + DRAM));
    assert_eq!(trip.issue.cycle + trip.journey.queued(), trip.issue.cycle / 16 * 16 + 3 * 8);
}

#[test]
fn a_full_queue_to_the_load_store_unit_throttles_the_warp() {
    let mut bench = one_warp();
    bench.timing.l1.mio_queue = 2;
    let run = bench.run(&[&addressing(128), &[4, 5, 6, 7].map(|result| load(Space::Shared, result, 0))]);
    // Each takes 32 passes. The fourth is ready 12 cycles after the first, and waits until the second starts.
    assert_eq!(run.cycles_in(0, WarpState::MioThrottle), 32 - 12);
}

#[test]
fn a_store_holds_the_port_for_each_sector_and_the_launch_for_its_answer() {
    let mut bench = one_warp();
    bench.timing.l1.request_interval = 2.0;
    let run = bench.run(&[&addressing(4), &[store(0), store(512), store(1024), store(1024)]]);
    // Issued four cycles apart, they leave eight apart. The last joins the one before it, which is still waiting.
    assert_eq!(run.trip_times(), [L2_HIT, L2_HIT + 4, L2_HIT + 8, 0]);
    assert_eq!(run.profile.kernel_cycles, u64::from(run.timeline.trips[2].done));
    assert_eq!(run.profile.dram_read_bytes, 0);
}

#[test]
fn a_store_keeps_its_registers_until_the_unit_has_read_them() {
    let run = one_warp().run(&[&addressing(4), &[store(0), fadd(0, 9)]]);
    assert_eq!(run.issues(0)[4] - run.issues(0)[3], 10);
}

#[test]
fn an_address_holds_the_register_ports_for_a_cycle_a_word() {
    let gap = |space| {
        let issues = one_warp().run(&[&addressing(4), &[load(space, 4, 0), fadd(5, 9)]]).issues(0);
        issues[4] - issues[3]
    };
    assert_eq!([Space::Shared, Space::Global].map(gap), [2, 3]);
}

#[test]
fn a_third_register_operand_costs_half_a_cycle_unless_it_is_reused() {
    let products = |first: [u16; 4]| {
        let fma = |(index, first): (u16, u16)| {
            compute(Op::Fma(Float::F32), 20 + index, &[r(first), r(10 + index), r(20 + index)])
        };
        one_warp().run(&[&(0..).zip(first).map(fma).collect::<Vec<_>>()]).issues(0)
    };
    assert_eq!(products([0, 1, 2, 3]), [0, 1, 3, 4, 6]);
    assert_eq!(products([0; 4]), [0, 1, 2, 3, 4]);
}

#[test]
fn atomics_on_one_address_take_turns() {
    let mut bench = one_warp();
    bench.timing.l2.atomic_interval = 2.0;
    let op = Op::Atomic { access: access(Space::Global, 0), operation: Atomic::Add, element: Element::U32 };
    let add = compute(op, 4, &[address(Space::Global), Value::Zero, r(0)]);
    let warm_then_add =
        |stride| bench.run(&[&addressing(stride), &[load(Space::Global, 4, 0), add.clone()]]).trip_times()[1];
    assert_eq!([0, 4].map(warm_then_add), [L2_HIT + 32 * 2, L2_HIT + 4 * 2]);
}

#[test]
fn a_barrier_counts_a_warp_every_two_cycles_and_opens_twelve_later() {
    let run = Bench { threads: 128, ..one_warp() }.run(&[&[Instruction::new(Op::Bar)]]);
    assert_eq!([0, 3].map(|warp| run.issues(warp)), [[0, 3 * 2 + 12]; 2]);
}

#[test]
fn a_cold_instruction_cache_delays_the_first_line_most() {
    let mut bench = one_warp();
    (bench.timing.core.first_fetch_latency, bench.timing.core.instruction_line_interval) = (100, 20);
    let issues = bench.run(&[&(1..20).map(|result| fadd(result, 0)).collect::<Vec<_>>()]).issues(0);
    assert_eq!([issues[0], issues[7], issues[8], issues[16]], [100, 107, 120, 140]);
}

#[test]
fn one_block_too_many_costs_a_whole_wave() {
    // With 40 KB of shared memory each, four SMs hold four blocks. A free place is noticed after 128 cycles.
    let cycles =
        |blocks| Bench { blocks, shared_bytes: 40 * KB, ..one_warp() }.run(&[]).profile.kernel_cycles as u32;
    let wave = START + LEAVE;
    assert_eq!([4, 5, 8, 9].map(cycles), [wave, 2 * wave + 128, 2 * wave + 128, 3 * wave + 2 * 128]);
}

#[test]
fn the_distributor_sends_blocks_at_its_own_rate() {
    let mut bench = Bench { blocks: 11, ..one_warp() };
    (bench.timing.launch.block_interval, bench.timing.launch.block_latency) = (50.0, 9);
    let run = bench.run(&[]);
    assert_eq!(run.profile.kernel_cycles, u64::from(10 * 50 + 9 + START + LEAVE));
    assert_eq!(run.timeline.visits.iter().map(|visit| visit.sm).take(5).collect::<Vec<_>>(), [0, 1, 2, 3, 0]);
}

#[test]
fn a_neighbour_slows_a_launch_that_shares_its_memory_and_not_one_with_a_partition() {
    let mut bench = Bench { blocks: 8, threads: 256, ..one_warp() };
    bench.timing.dram.activation_interval = 50.0;
    // Every lane reads a line of its own, in rounds that each wait for the last.
    let rounds =
        |first: i32| (first..first + 8).flat_map(|round| [load(Space::Global, 4, round << 12), fadd(5, 4)]);
    let [quiet, noisy] =
        [0, 100].map(|first| program(&[&addressing(128), &rounds(first).collect::<Vec<_>>()]));
    let occupancy = device().occupancy(&Demand::new(bench.threads, 32, bench.shared_bytes));
    let cycles = |neighbour: Option<usize>, shares: &[f64]| {
        let first = Placement { sms: 0..2, ..bench.placement(&quiet, &occupancy) };
        let second =
            neighbour.map(|memory| Placement { sms: 2..4, memory, ..bench.placement(&noisy, &occupancy) });
        let memories = shares.iter().map(|&share| MemoryShare::Partition(share)).collect();
        let mut gpu = Gpu::new(
            device(),
            bench.timing.clone(),
            Policy::default(),
            [first].into_iter().chain(second).collect(),
            memories,
        );
        while !gpu.is_finished() {
            gpu.advance(1 << 20).unwrap();
        }
        gpu.profile(0).kernel_cycles
    };
    assert!(cycles(Some(0), &[1.0]) > cycles(None, &[1.0]));
    assert_eq!(cycles(Some(1), &[0.5, 0.5]), cycles(None, &[0.5, 0.5]));
}
