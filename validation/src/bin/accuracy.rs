//! Simulates the measured launches and prints each beside the real GPU.

use anyhow::Result;
use clap::Parser;
use sim_core::report::Profile;
use std::sync::Mutex;
use warpscope_validation::*;

#[derive(Parser)]
struct Options {
    /// Only launches whose "device/suite/name" contains one of these.
    only: Vec<String>,
    /// Use the sampled mode for every launch.
    #[arg(long, conflicts_with = "write")]
    estimate: bool,
    /// Simulate even the large launches exactly, which takes minutes each.
    #[arg(long)]
    exact: bool,
    /// Put the results into accuracy.json, in place of the rows of the same launches.
    #[arg(long)]
    write: bool,
}

fn title(case: &Case) -> String {
    format!("{}/{}/{}", case.scenario.device, case.suite, case.name)
}

fn leading(stalls: Vec<(String, f64)>) -> String {
    stalls.iter().take(3).map(|(state, share)| format!("{state:.7} {:<2.0} ", 100.0 * share)).collect()
}

fn describe(case: &Case, profile: &Profile, right: bool) -> String {
    let start = format!("{:48} {:9}", title(case), profile.cycles);
    let Some(real) = &case.measured else { return start };
    let error = |ours: u64, theirs: f64| 100.0 * (ours as f64 / theirs - 1.0);
    format!(
        "{start} {:+6.1}%  instr {:+4.0}%  regs {}/{}  occ {:.0}/{:.0}  dram MB {:.0}+{:.0}/{:.0}+{:.0}  {}/ {}{}",
        error(profile.cycles, real.cycles),
        error(profile.warp_instructions, real.warp_instructions),
        profile.registers_per_thread,
        real.registers_per_thread,
        profile.achieved_occupancy_percent,
        real.achieved_occupancy_percent,
        profile.dram_read_bytes as f64 / 1e6,
        profile.dram_write_bytes as f64 / 1e6,
        real.dram_read_bytes / 1e6,
        real.dram_write_bytes / 1e6,
        leading(ranked_stalls(profile)),
        leading(ranked(real.stalls.clone())),
        if right { "" } else { "WRONG OUTPUT" },
    )
}

fn simulate(case: &Case, options: &Options) -> Result<Option<Comparison>> {
    let (profile, right) = if options.estimate || (case.is_large() && !options.exact) {
        (case.estimate()?, true)
    } else {
        let session = case.run()?;
        (session.profile(), case.outputs_match(&session))
    };
    println!("{}", describe(case, &profile, right));
    Ok(case.compare(&profile))
}

fn write(mut rows: Vec<Comparison>) -> Result<()> {
    let key = |row: &Comparison| (row.device.clone(), row.suite.clone(), row.name.clone());
    rows.extend(published().unwrap_or_default());
    rows.sort_by_key(key);
    rows.dedup_by_key(|row| key(row));
    let lines = rows.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    Ok(std::fs::write(folder().join("accuracy.json"), format!("[\n{}\n]\n", lines.join(",\n")))?)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut chosen = Vec::new();
    for device in DEVICES {
        chosen.extend(cases(device)?);
    }
    chosen.retain(|case| {
        let named = options.only.iter().any(|text| title(case).contains(text));
        if options.only.is_empty() { case.measured.is_some() } else { named }
    });
    let queue = Mutex::new(chosen.iter());
    let next = || queue.lock().ok()?.next();
    let work = || {
        let mut rows = Vec::new();
        while let Some(case) = next() {
            match simulate(case, &options) {
                Ok(row) => rows.extend(row),
                Err(error) => println!("{error}"),
            }
        }
        rows
    };
    let threads = std::thread::available_parallelism()?.get();
    let rows: Vec<Comparison> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a simulation panicked")).collect()
    });
    for (device, (suite, _)) in DEVICES.into_iter().flat_map(|device| SUITES.map(|suite| (device, suite))) {
        let group = || rows.iter().filter(|row| row.device == device && row.suite == suite);
        if let Some((mean, ninetieth)) = summary(group()) {
            println!(
                "{device} {suite}: {} launches, mean error {:.1}%, 90th percentile {:.1}%",
                group().count(),
                100.0 * mean,
                100.0 * ninetieth
            );
        }
    }
    if options.write { write(rows) } else { Ok(()) }
}
