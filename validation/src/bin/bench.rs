//! Times the simulator natively, compilation and start-up included, on launches small and large.

use anyhow::Result;
use std::time::Instant;
use warpscope_validation::{Case, cases};

/// Below this a launch's time is mostly start-up, and is left out of the mean rate.
const LONG_ENOUGH: u64 = 1_000_000;

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

fn exact(suite: &str, cases: &[Case]) -> Result<()> {
    let (mut rates, mut longest_short) = (Vec::new(), 0f64);
    for case in cases.iter().filter(|case| case.suite == suite && !case.is_large()) {
        let (session, seconds) = timed(|| case.run())?;
        match session.profile().warp_instructions {
            ..LONG_ENOUGH => longest_short = longest_short.max(seconds),
            instructions => rates.push((instructions as f64 / seconds / 1e6, &case.name)),
        }
    }
    rates.sort_by(|left, right| left.0.total_cmp(&right.0));
    let mean = (rates.iter().map(|(rate, _)| rate.ln()).sum::<f64>() / rates.len() as f64).exp();
    println!(
        "exact, {suite}: {mean:.1} M warp instructions a second (geometric mean of {} launches)",
        rates.len()
    );
    for (rate, name) in rates.first().into_iter().chain(rates.last()) {
        println!("  {name}: {rate:.1} M");
    }
    println!("  slowest launch under a million instructions: {:.0} ms", 1e3 * longest_short);
    Ok(())
}

fn estimates(suite: &str, cases: &[Case]) -> Result<()> {
    let mut times = Vec::new();
    for case in cases.iter().filter(|case| case.suite == suite) {
        times.push((1e3 * timed(|| case.estimate())?.1, &case.name));
    }
    times.sort_by(|left, right| left.0.total_cmp(&right.0));
    if let (Some((median, _)), Some((slowest, name))) = (times.get(times.len() / 2), times.last()) {
        println!("estimate, {suite}: median {median:.0} ms, slowest {slowest:.0} ms ({name})");
    }
    Ok(())
}

/// A kernel that streams and one that computes, each with ten times the blocks.
fn scaling(cases: &mut [Case]) -> Result<()> {
    for (name, blocks) in [("vec_add/n16777216-b256", 6_000), ("fma_chains/wave-g264", 264)] {
        let Some(case) = cases.iter_mut().find(|case| case.name == name) else { continue };
        let mut seconds = [0.0; 2];
        for (time, blocks) in seconds.iter_mut().zip([blocks, 10 * blocks]) {
            case.scenario.launch.grid[0] = blocks;
            for argument in &mut case.scenario.launch.args {
                if let sim_core::launch::Argument::Buffer(buffer) = argument {
                    buffer.len = 1 << 24;
                }
            }
            *time = timed(|| case.run())?.1;
        }
        println!("ten times the blocks, {name}: {:.1} times as long", seconds[1] / seconds[0]);
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut cases = cases("h100")?;
    for suite in ["core", "workloads", "unseen"] {
        exact(suite, &cases)?;
        estimates(suite, &cases)?;
    }
    scaling(&mut cases)
}
