//! The measured launches, and how the simulator compares with them.

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use sim_core::launch::{Argument, file};
use sim_core::report::{Profile, WarpState};
use sim_core::session::{Overrides, Scenario, Session};
use sim_core::source::Source;
use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// Each suite's name, and its folder.
pub const SUITES: [(&str, &str); 4] =
    [("core", "."), ("workloads", "workloads"), ("probes", "probes"), ("unseen", "unseen")];
pub const DEVICES: [&str; 2] = ["h100", "h200"];

pub fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What `measure.py` records of a launch.
#[derive(Clone, Debug, Deserialize)]
pub struct Measurement {
    pub cycles: f64,
    pub warp_instructions: f64,
    pub registers_per_thread: u32,
    pub achieved_occupancy_percent: f64,
    pub dram_read_bytes: f64,
    pub dram_write_bytes: f64,
    pub stalls: BTreeMap<String, f64>,
    checksums: Vec<Option<f64>>,
    norms: Vec<Option<f64>>,
}

#[derive(Deserialize)]
struct Measurements {
    cases: BTreeMap<String, Measurement>,
}

#[derive(Deserialize)]
struct Tolerance {
    tolerance: Option<f64>,
}

pub struct Case {
    pub suite: &'static str,
    pub name: String,
    pub scenario: Scenario,
    pub measured: Option<Measurement>,
    /// For the checksums of floating-point buffers, as a share of their norm.
    tolerance: f64,
}

/// A row of `accuracy.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub suite: String,
    pub device: String,
    pub name: String,
    pub measured_cycles: u64,
    pub simulated_cycles: u64,
    /// Whether they come from the sampled mode, as for the launches that take minutes to simulate exactly.
    pub estimated: bool,
    pub measured_instructions: u64,
    pub simulated_instructions: u64,
    pub measured_stall: String,
    pub simulated_stall: String,
}

impl Comparison {
    pub fn error(&self) -> f64 {
        self.simulated_cycles as f64 / self.measured_cycles as f64 - 1.0
    }
}

fn read(path: PathBuf) -> Result<String> {
    read_to_string(&path).with_context(|| format!("reading {}", path.display()))
}

/// Every launch of every suite, with its measurement on `device` where there is one.
pub fn cases(device: &str) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (suite, place) in SUITES {
        let place = folder().join(place);
        let mut measurements = match read(place.join(format!("{device}.json"))) {
            Ok(text) => serde_json::from_str::<Measurements>(&text)?.cases,
            Err(_) => BTreeMap::new(),
        };
        for line in read(place.join("launches.jsonl")).unwrap_or_default().lines() {
            let described = file::read(line).map_err(|message| anyhow!(message))?;
            let name = described.name.context("a launch has no name")?;
            let source = Source::single(&described.source, read(place.join(&described.source))?);
            let scenario = Scenario {
                source,
                launch: described.launch,
                device: device.into(),
                overrides: Overrides::default(),
                check: false,
            };
            let tolerance = serde_json::from_str::<Tolerance>(line)?.tolerance.unwrap_or(1e-4);
            cases.push(Case { suite, measured: measurements.remove(&name), name, scenario, tolerance });
        }
    }
    Ok(cases)
}

/// Each state's share by its Nsight Compute key, largest first.
pub fn ranked_stalls(profile: &Profile) -> Vec<(String, f64)> {
    let key = |state: &WarpState| state.nsight_name().to_lowercase().replace(' ', "_");
    ranked(profile.stalls.iter().map(|(state, &share)| (key(state), share)))
}

pub fn ranked(stalls: impl IntoIterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let mut stalls: Vec<_> = stalls.into_iter().filter(|(state, _)| state != "selected").collect();
    stalls.sort_by(|left, right| right.1.total_cmp(&left.1));
    stalls
}

impl Case {
    /// The five launches that take minutes to simulate exactly.
    pub fn is_large(&self) -> bool {
        self.name.ends_with("large")
    }

    pub fn session(&self) -> Result<Session> {
        Session::new(&self.scenario).map_err(|failure| self.failed(&failure))
    }

    fn failed(&self, failure: &sim_core::session::Failure) -> anyhow::Error {
        anyhow!("{}: {}", self.name, failure.render(&self.scenario.source))
    }

    pub fn run(&self) -> Result<Session> {
        let mut session = self.session()?;
        session.run(u64::MAX).map_err(|failure| self.failed(&failure))?;
        Ok(session)
    }

    pub fn estimate(&self) -> Result<Profile> {
        let mut session = self.session()?;
        loop {
            if let Some(profile) = session.estimate(u64::MAX).map_err(|failure| self.failed(&failure))? {
                return Ok(profile);
            }
        }
    }

    /// Whether every buffer ended as it did on the real GPU.
    pub fn outputs_match(&self, session: &Session) -> bool {
        let Some(measured) = &self.measured else { return true };
        let expected = measured.checksums.iter().zip(&measured.norms);
        self.scenario.launch.args.iter().zip(expected).enumerate().all(|(position, pair)| match pair {
            (Argument::Buffer(buffer), (Some(sum), Some(norm))) => {
                let tolerance = if buffer.element.is_float() { self.tolerance } else { 1e-10 };
                session
                    .machine()
                    .memory()
                    .buffer(position)
                    .is_some_and(|ours| (ours.checksum() - sum).abs() <= norm * tolerance)
            }
            _ => true,
        })
    }

    pub fn compare(&self, profile: &Profile) -> Option<Comparison> {
        let measured = self.measured.as_ref()?;
        Some(Comparison {
            suite: self.suite.into(),
            device: self.scenario.device.clone(),
            name: self.name.clone(),
            measured_cycles: measured.cycles as u64,
            simulated_cycles: profile.cycles,
            estimated: profile.estimate.is_some(),
            measured_instructions: measured.warp_instructions as u64,
            simulated_instructions: profile.warp_instructions,
            measured_stall: ranked(measured.stalls.clone()).swap_remove(0).0,
            simulated_stall: ranked_stalls(profile).swap_remove(0).0,
        })
    }
}

/// The published comparison, which the Accuracy page shows.
pub fn published() -> Result<Vec<Comparison>> {
    Ok(serde_json::from_str(&read(folder().join("accuracy.json"))?)?)
}

/// The mean and the 90th percentile of the errors' sizes.
pub fn summary<'a>(rows: impl IntoIterator<Item = &'a Comparison>) -> Option<(f64, f64)> {
    let mut errors: Vec<f64> = rows.into_iter().map(|row| row.error().abs()).collect();
    errors.sort_by(f64::total_cmp);
    let ninetieth = *errors.get((9 * errors.len()).div_ceil(10).checked_sub(1)?)?;
    Some((errors.iter().sum::<f64>() / errors.len() as f64, ninetieth))
}
