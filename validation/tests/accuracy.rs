//! A quick subset of the measured launches must keep their outputs, and stay as close to the H100 as published.

use warpscope_validation::{cases, published, summary};

/// One short launch or more for each mechanism.
const QUICK: [&str; 20] = [
    "empty/1-block",
    "empty/65536-blocks",
    "vec_add/n1048579-b256",
    "read_strided/s8-o0",
    "write_strided/s2",
    "gather/table4096",
    "move_particles",
    "sum_in_flight/loads4-warps16",
    "chase/l1",
    "chase/dram",
    "fma_chains/double-warps4",
    "fast_cosine_chain/warps4",
    "bank_walk/one-warp",
    "barrier_loop/b64",
    "sum_shuffle",
    "sum_atomic",
    "histogram_private",
    "matmul_tensor/n512",
    "leave_before_barrier",
    "sparse_rows",
];

#[test]
fn a_quick_subset_is_right_and_no_further_from_the_hardware_than_published() {
    let published = published().unwrap();
    let (mut rows, mut before) = (Vec::new(), Vec::new());
    for case in cases("h100").unwrap().iter().filter(|case| QUICK.contains(&case.name.as_str())) {
        let session = case.run().unwrap();
        assert!(case.outputs_match(&session), "{} computes something else than the H100 did", case.name);
        let row = case.compare(&session.profile()).unwrap();
        let known =
            published.iter().find(|other| (&other.device, &other.name) == (&row.device, &row.name)).unwrap();
        let errors = [row.error(), known.error()].map(|error| 100.0 * error.abs());
        assert!(
            errors[0] <= errors[1] + 2.0,
            "{} is {:.1}% out, and was {:.1}%",
            row.name,
            errors[0],
            errors[1]
        );
        rows.push(row);
        before.push(known);
    }
    assert_eq!(rows.len(), QUICK.len());
    let (now, then) = (summary(&rows).unwrap().0, summary(before).unwrap().0);
    assert!(now <= then + 0.003, "the mean error rose from {then:.3} to {now:.3}");
}

#[test]
fn every_measured_launch_is_published() {
    let published = published().unwrap();
    for device in warpscope_validation::DEVICES {
        for case in cases(device).unwrap().iter().filter(|case| case.measured.is_some()) {
            let is_it = |row: &&warpscope_validation::Comparison| {
                row.device == device && row.suite == case.suite && row.name == case.name
            };
            let cycles = published.iter().find(is_it).map(|row| row.measured_cycles);
            assert_eq!(
                cycles,
                case.measured.as_ref().map(|measured| measured.cycles as u64),
                "{}",
                case.name
            );
        }
    }
}
