//! Occupancy against the answers of NVIDIA's calculator.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sim_core::device::{DEVICES, Demand, Device, Limit, Occupancy};

fn occupancy(device: &str, demand: Demand) -> Occupancy {
    Device::find(device).unwrap().occupancy(&demand)
}

#[test]
fn agrees_with_every_recorded_answer() {
    let rows: Vec<_> = include_str!("../fixtures/occupancy.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 4408);
    for row in rows {
        let (device, numbers) = row.split_once(',').unwrap();
        let numbers: Vec<u32> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        let found = occupancy(device, Demand::new(numbers[0], numbers[1], numbers[2]));
        assert_eq!(found.blocks_per_sm, numbers[3], "{row}");
    }
}

#[test]
fn names_every_limit_that_binds() {
    use Limit::*;
    let new = Demand::new;
    let cases: &[(&str, Demand, u32, &[Limit])] = &[
        ("h100", new(256, 32, 16_384), 8, &[Warps, Registers]),
        ("h100", new(256, 33, 0), 6, &[Registers]),
        ("h100", new(64, 40, 0), 24, &[Registers]),
        ("h100", new(256, 65, 0), 3, &[Registers]),
        ("h100", new(32, 40, 0), 32, &[Blocks]),
        ("h100", new(100, 32, 0), 16, &[Warps, Registers]),
        ("h100", Demand { opt_in: false, ..new(256, 32, 49_152) }, 4, &[SharedMemory]),
        ("h100", Demand { opt_in: false, ..new(256, 32, 49_153) }, 0, &[SharedMemory]),
        ("h100", Demand { static_shared_bytes: 49_153, ..new(256, 32, 0) }, 0, &[SharedMemory]),
        ("h100", new(256, 32, 49_153), 4, &[SharedMemory]),
        ("h100", new(256, 32, 232_448), 1, &[SharedMemory]),
        ("h100", new(256, 32, 232_449), 0, &[SharedMemory]),
        ("h100", new(1024, 65, 0), 0, &[Registers]),
        ("h100", new(288, 168, 0), 1, &[Registers]),
        ("h100", new(288, 169, 0), 0, &[Registers]),
        ("h100", Demand { carve_out_percent: Some(25), ..new(256, 32, 16_384) }, 3, &[SharedMemory]),
        ("h100", Demand { carve_out_percent: Some(0), ..new(128, 32, 0) }, 8, &[SharedMemory]),
        ("h100", Demand { barriers: 16, ..new(128, 32, 0) }, 4, &[Barriers]),
        ("a100", new(256, 32, 49_152), 3, &[SharedMemory]),
        ("rtx3090", new(1024, 32, 0), 1, &[Warps]),
        ("rtx3090", new(32, 32, 0), 16, &[Blocks]),
        ("rtx4090", new(32, 32, 0), 24, &[Blocks]),
        ("rtx5090", Demand { barriers: 2, ..new(64, 32, 0) }, 12, &[Barriers]),
        ("t4", new(256, 64, 0), 4, &[Warps, Registers]),
        ("p100", new(64, 48, 0), 21, &[Registers]),
        ("v100", new(64, 48, 0), 20, &[Registers]),
    ];
    for &(device, demand, blocks, limits) in cases {
        let found = occupancy(device, demand);
        assert_eq!((found.blocks_per_sm, &found.limited_by[..]), (blocks, limits), "{device} {demand:?}");
    }
}

#[test]
fn accounts_for_rounding() {
    // 33 registers round up to 40, and six blocks fit.
    let registers = occupancy("h100", Demand::new(256, 33, 0)).registers;
    assert_eq!((registers.used, registers.wasted, registers.left), (6 * 256 * 33, 6 * 256 * 7, 4096));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

    #[test]
    fn resources_add_up_and_every_refusal_has_a_reason(
        device in 0..DEVICES.len(),
        threads in prop_oneof![4 => 0..1100u32, 1 => any::<u32>()],
        registers in prop_oneof![4 => 0..260u32, 1 => any::<u32>()],
        shared in prop_oneof![4 => 0..120_000u32, 1 => any::<u32>()],
        barriers in 0..18u32,
        carve_out_percent in proptest::option::of(0..120u32),
    ) {
        let demand = Demand { barriers, carve_out_percent, ..Demand::new(threads, registers, shared) };
        let found = DEVICES[device].occupancy(&demand);
        prop_assert_eq!(found.reason.is_some(), found.blocks_per_sm == 0);
        for resource in Limit::ALL.map(|limit| *found.resource(limit)) {
            prop_assert_eq!(resource.used + resource.wasted + resource.left, resource.capacity);
        }
    }
}
