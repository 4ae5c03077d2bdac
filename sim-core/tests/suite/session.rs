//! The invariants of a run: slices and watching change nothing, and every warp cycle is accounted for.

use crate::scenarios::*;
use sim_core::report::{Timeline, WarpState};
use sim_core::session::{Failure, Policy, Scenario};
use std::collections::BTreeMap;

/// Loads, bank conflicts, a barrier, uneven loops, a special function and an atomic.
const MIXED: &str = "
__global__ void k(const float* in, float* out, int stride) {
    __shared__ float tile[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = in[i * stride];
    __syncthreads();
    float x = tile[threadIdx.x * 8 % 128];
    for (int left = i % 23; left > 0; --left) x = __expf(-x);
    atomicAdd(&out[i % 64], x);
}";

fn mixed(blocks: u32) -> Scenario {
    scenario("teaching", MIXED, [blocks, 96], vec![floats(u64::from(blocks) * 96 * 9), floats(64), int(9)])
}

/// Each warp's state in each cycle of the timeline.
fn states(timeline: &Timeline) -> BTreeMap<(u64, u32, u32), WarpState> {
    let mut states = BTreeMap::new();
    for warp in &timeline.warps {
        assert!(warp.spells.windows(2).all(|pair| pair[0].to == pair[1].from), "{:?}", warp.spells);
        for spell in &warp.spells {
            let cycles = spell.from.max(timeline.from)..spell.to.min(timeline.to);
            states.extend(cycles.map(|cycle| ((warp.block, warp.warp_in_block, cycle), spell.state)));
        }
    }
    states
}

#[test]
fn slices_of_any_size_and_the_checker_give_the_same_profile() {
    let mut session = start(&Scenario { check: true, ..mixed(60) });
    while !session.run(37).unwrap().finished {}
    assert_eq!(session.profile(), profile(&mixed(60)));
}

#[test]
fn the_timelines_of_all_sms_add_up_to_the_stall_shares() {
    for policy in Policy::ALL {
        let mut scenario = mixed(45);
        scenario.overrides.policy = policy;
        let (profile, mut session) = (profile(&scenario), start(&scenario));
        let mut cycles: BTreeMap<WarpState, u64> = BTreeMap::new();
        for sm in 0..4 {
            for from in (0..profile.kernel_cycles as u32).step_by(300) {
                let timeline = timeline(&mut session, sm, from..from + 300);
                assert_eq!(timeline.last, u64::from(from + 300) >= profile.kernel_cycles);
                states(&timeline).into_values().for_each(|state| *cycles.entry(state).or_default() += 1);
            }
        }
        let total: u64 = cycles.values().sum();
        assert_eq!(cycles[&WarpState::Selected], profile.warp_instructions);
        assert_eq!(total, profile.instructions.iter().map(|cost| cost.cycles).sum::<u64>());
        assert!(cycles.iter().all(|(state, &count)| profile.stalls[state] == count as f64 / total as f64));
    }
}

#[test]
fn seeking_back_through_checkpoints_shows_what_playing_forward_did() {
    let scenario = mixed(1500);
    let end = profile(&scenario).kernel_cycles as u32;
    let (mut forward, mut jumping) = (start(&scenario), start(&scenario));
    let played: Vec<_> =
        (0..end).step_by(1000).map(|from| timeline(&mut forward, 2, from..from + 1000)).collect();
    for expected in [played.len() - 1, played.len() * 2 / 3, 5, 0].map(|index| &played[index]) {
        let found = timeline(&mut jumping, 2, expected.from..expected.from + 1000);
        assert_eq!(states(&found), states(expected));
        assert_eq!(found.blocks_dispatched_before, expected.blocks_dispatched_before);
        assert_eq!(found.visits.len(), expected.visits.len());
    }
}

#[test]
fn an_endless_loop_stops_at_the_cycle_limit_and_has_no_upper_estimate() {
    let mut scenario = scenario(
        "h100",
        "__global__ void k(volatile float* p) { while (p[0] < 2) {} }",
        [1, 32],
        vec![floats(1)],
    );
    assert_eq!(estimate(&scenario).estimate.unwrap()[1], u64::MAX);
    scenario.overrides.cycle_limit = 50_000;
    assert_eq!(
        start(&scenario).run(u64::MAX),
        Err(Failure::CycleLimit { limit: 50_000, blocks_finished: 0, blocks: 1 })
    );
}

#[test]
fn a_fault_names_its_line_and_ends_the_timeline() {
    let mut session = start(&scenario(
        "teaching",
        "__global__ void k(float* p) {\n p[threadIdx.x] = 1;\n}",
        [1, 64],
        vec![floats(40)],
    ));
    let Err(Failure::Fault(fault)) = session.run(u64::MAX) else { panic!("no fault") };
    assert_eq!((fault.place.span.line, fault.place.thread), (2, [40, 0, 0]));
    let timeline = timeline(&mut session, 0, 0..10_000);
    assert_eq!((timeline.last, timeline.to), (true, fault.place.cycle + 1));
}

#[test]
fn reserving_registers_or_shared_memory_lowers_occupancy_and_leaves_the_code() {
    let (plain, mut reserved) = (start(&mixed(8)).setup(), mixed(8));
    reserved.overrides.reserved_registers = Some(160);
    let setup = start(&reserved).setup();
    assert_eq!((setup.occupancy.blocks_per_sm, &setup.listing), (4, &plain.listing));
    reserved.overrides.extra_shared_bytes = 30_000;
    assert_eq!(start(&reserved).setup().occupancy.blocks_per_sm, 2);
}

#[test]
fn a_small_launch_is_estimated_exactly() {
    assert_eq!(estimate(&mixed(20)), profile(&mixed(20)));
}

const CHAIN: &str = "
__global__ void k(float* out, int outer, int inner) {
    float x = out[threadIdx.x];
    for (int i = 0; i < outer; ++i) {
        for (int j = 0; j < inner; ++j) x = x * x + 0.1f;
        __syncthreads();
    }
    out[threadIdx.x] = x;
}";

#[test]
fn an_estimate_carries_on_over_waves_and_nested_loop_trips() {
    let chain =
        |blocks, outer| scenario("teaching", CHAIN, [blocks, 256], vec![floats(256), int(outer), int(1000)]);
    let exact = profile(&chain(16, 10));
    // A thousand times the waves, and a hundred thousand times the trips.
    let estimated = estimate(&chain(16_000, 1_000_000));
    let ratio = |ours: u64, exact: u64| ours as f64 / exact as f64 / 1e8;
    assert!((ratio(estimated.warp_instructions, exact.warp_instructions) - 1.0).abs() < 0.01);
    assert!((ratio(estimated.kernel_cycles, exact.kernel_cycles) - 1.0).abs() < 0.15);
}

#[test]
fn uneven_blocks_widen_the_range_of_an_estimate() {
    let width = |trips: &str| {
        let source = CHAIN.replace("j < inner", trips);
        let profile = estimate(&scenario("h100", &source, [100_000, 64], vec![floats(64), int(1), int(400)]));
        let [low, high] = profile.estimate.unwrap();
        assert!((low..=high).contains(&profile.kernel_cycles));
        (high - low) as f64 / profile.kernel_cycles as f64
    };
    assert!(width("j < inner") < 0.001 && width("j < blockIdx.x * 7919 % inner") > 0.02);
}

#[test]
fn shortening_a_loop_leaves_the_traffic_outside_it_as_it_is() {
    let estimated =
        estimate(&scenario("h100", CHAIN, [132, 256], vec![floats(256), int(1), int(10_000_000)]));
    // Each of 8 warps in 132 blocks loads four sectors and stores four.
    assert_eq!([estimated.global_load_sectors, estimated.global_store_sectors], [132 * 8 * 4; 2]);
    assert!(estimated.warp_instructions > 132 * 8 * 10_000_000);
}
