//! The calculator's arithmetic and advice, and the compiler logs that it reads.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sim_core::device::{DEVICES, Demand, Device, Headroom, LARGEST_LOG, LogError, LoggedKernel, read_log};

const LOGS: &str = include_str!("../fixtures/compiler-logs.txt");

fn device(name: &str) -> &'static Device {
    Device::find(name).unwrap()
}

/// Each kernel as its symbol, registers and static shared memory, in the order of their symbols.
fn figures(kernels: &[LoggedKernel], on: &str) -> Vec<(String, u32, u32)> {
    let row = |k: &LoggedKernel| (k.symbol.clone(), k.registers, k.static_shared_bytes(device(on)));
    let mut rows: Vec<_> = kernels.iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn reads_every_recorded_form() {
    let sections: Vec<_> = LOGS.split("### ").skip(1).map(|text| text.split_once('\n').unwrap()).collect();
    let (ampere, hopper, older_hopper) = ([38, 9, 12], [31, 10, 14], [31, 10, 12]);
    let registers = [[ampere, older_hopper], [ampere, hopper], [ampere, hopper]].concat();
    let registers = registers.into_iter().flat_map(|both| [both, both]).chain([ampere, [21, 9, 12]]);
    assert_eq!(sections.len(), 16);
    for (&(title, text), [stk, tile, dynamic]) in sections.iter().zip(registers) {
        let kernels = read_log(text).unwrap();
        let expected = [("_Z3stkPfi", stk, 0), ("_Z4tilePf", tile, 4096), ("dyn", dynamic, 0)];
        assert_eq!(
            figures(&kernels, "h100"),
            expected.map(|(name, r, s)| (name.to_owned(), r, s)),
            "{title}"
        );
        if let Some((_, target)) = title.split_once("sm_") {
            assert!(kernels.iter().all(|kernel| kernel.target == target.parse().ok()), "{title}");
        }
    }
    for ((_, text), name, barriers) in
        [(sections[14], "_Z4tilePf", Some(1)), (sections[15], "tile(float*)", None)]
    {
        let kernels = read_log(text).unwrap();
        assert_eq!(figures(&kernels, "h100"), [(name.into(), 9, 4096)]);
        assert_eq!((kernels[0].target, kernels[0].barriers), (Some(86), barriers));
    }
}

#[test]
fn mangled_text_reads_as_clean_text_does() {
    let clean = read_log(LOGS).unwrap();
    let windows = format!("\u{feff}{}", LOGS.replace('\n', "\r\n"));
    let prefixed = LOGS.replace("1>", "").replace('\n', "\n12>");
    for text in [windows, prefixed, LOGS.replace(' ', "\u{a0}"), LOGS.replace('\'', "’"), LOGS.repeat(2)] {
        assert_eq!(read_log(&text).unwrap(), clean);
    }
}

#[test]
fn keeps_projects_callees_and_architectures_apart() {
    let kernels = read_log(
        "1>ptxas info : Compiling entry function 'a' for 'sm_90a'
         2>ptxas info : Compiling entry function 'b' for 'sm_61'
         1>ptxas info : Function properties for a
         1>  16 bytes stack frame, 12 bytes spill stores, 20 bytes spill loads
         1>ptxas info : Function properties for callee
         1>  0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
         1>ptxas info : Used 24 registers, used 3 barriers
         2>ptxas info : Used 8 registers, 2048+16 bytes smem
         arch = sm_80
         Function callee:
           REG:24 STACK:0 SHARED:0 LOCAL:0 TEXTURE:0
         Function c:
           REG:10 STACK:0 SHARED:2048 LOCAL:0 CONSTANT[0]:900 TEXTURE:0",
    )
    .unwrap();
    assert_eq!(
        figures(&kernels, "h100"),
        [("a".into(), 24, 0), ("b".into(), 8, 2064), ("c".into(), 10, 2048)]
    );
    assert_eq!((kernels[0].spill_store_bytes, kernels[0].barriers), (12, Some(3)));
    let devices: Vec<_> = kernels.iter().map(|k| k.device(device("h200")).map(|found| found.id)).collect();
    assert_eq!(devices, [Some("h200"), None, Some("a100")]);
}

#[test]
fn the_linker_counts_the_reserve_for_hopper_alone() {
    let hopper = "nvlink info : used 10 registers, 0 stack, 5120 bytes smem, 536 bytes cmem[0], 0 bytes lmem";
    let blackwell = "nvlink info : used 10 registers, 0 stack, 4096 bytes smem, 0 bytes lmem";
    for (log, on) in [(hopper, "h100"), (blackwell, "rtx5090")] {
        assert_eq!(read_log(log).unwrap()[0].static_shared_bytes(device(on)), 4096);
    }
}

#[test]
fn says_what_is_wrong_with_a_log() {
    assert_eq!(read_log("make: nothing to do\nit used more registers"), Err(LogError::NoKernel));
    assert_eq!(read_log("\nUsed 99999999999 registers"), Err(LogError::BadNumber(2)));
    assert_eq!(read_log(&" ".repeat(LARGEST_LOG + 1)), Err(LogError::TooLarge));
    assert_eq!(figures(&read_log("Used 40 registers").unwrap(), "t4"), [(String::new(), 40, 0)]);
}

#[test]
fn shows_each_rounding() {
    let workings = device("h100").workings(&Demand::new(250, 33, 10_000));
    let results = workings.map(|working| working.steps.iter().map(|step| step.result).collect::<Vec<_>>());
    assert_eq!(results, [&[8, 8][..], &[32], &[1280, 12, 48, 6], &[11_024, 11_136, 233_472, 20], &[64]]);
}

#[test]
fn advises_the_nearest_changes() {
    let (h100, new) = (device("h100"), Demand::new);
    assert_eq!(h100.gains(&new(256, 33, 0)), [new(256, 32, 0), new(192, 33, 0)]);
    assert_eq!(h100.gains(&new(256, 64, 56_000))[0], new(256, 48, 45_568));
    assert_eq!(h100.gains(&new(32, 16, 0)), []);
    assert_eq!(h100.gains(&Demand { opt_in: false, ..new(256, 32, 60_000) })[0], new(256, 32, 60_000));
    assert_eq!(h100.best_block_sizes(&new(100, 32, 0)), [64, 128, 256, 512, 1024]);
    assert_eq!(h100.best_block_sizes(&new(100, 300, 0)), [0; 0]);
    assert_eq!(h100.headroom(&new(256, 33, 0)), Some(Headroom { registers: 40, shared_bytes: 37_888 }));
}

#[test]
fn every_carve_out_has_a_percentage_that_selects_it() {
    for shared in DEVICES.iter().map(|device| device.shared) {
        for &kb in shared.carve_outs_kb {
            assert_eq!(shared.preferred_carve_out(shared.percent_for(kb)), kb * 1024);
        }
    }
}

fn up_to(usual: u32) -> impl Strategy<Value = u32> {
    prop_oneof![8 => 0..=usual, 1 => Just(0), 1 => Just(u32::MAX)]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn steps_and_advice_agree_with_the_calculator(
        index in 0..DEVICES.len(),
        (threads, registers, barriers) in (up_to(1024), up_to(128), up_to(16)),
        (static_shared_bytes, dynamic_shared_bytes) in (up_to(20_000), up_to(50_000)),
        opt_in: bool,
        carve_out_percent in proptest::option::of(0..=100u32),
    ) {
        let device = &DEVICES[index];
        let demand =
            Demand { threads, registers, static_shared_bytes, dynamic_shared_bytes, barriers, opt_in, carve_out_percent };
        let blocks = |demand: &Demand| device.occupancy(demand).blocks_per_sm;
        for working in device.workings(&demand).iter().filter(|working| working.refusal.is_none() && threads > 0) {
            prop_assert_eq!(working.steps.last().map(|step| step.result), working.blocks);
            prop_assert!(working.steps.iter().all(|step| step.sum.matches('#').count() == step.operands.len()));
        }
        prop_assert!(device.gains(&demand).iter().all(|gain| blocks(gain) > blocks(&demand)));
        let headroom = device.headroom(&demand);
        prop_assert_eq!(headroom.is_some(), blocks(&demand) > 0);
        if let Some(Headroom { registers, shared_bytes }) = headroom {
            let dynamic_shared_bytes = shared_bytes - static_shared_bytes;
            let grown = Demand { registers, dynamic_shared_bytes, ..demand };
            let beyond = Demand { registers: registers + 1, ..demand };
            prop_assert!(blocks(&grown) >= blocks(&demand) && blocks(&beyond) < blocks(&demand));
        }
    }
}
