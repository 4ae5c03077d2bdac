//! Running a session to its end, with a progress bar once that takes a while.

use crate::outcome::{Outcome, Stop};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use sim_core::diagnosis::{Diagnosis, Examination};
use sim_core::report::Profile;
use sim_core::session::{Failure, MAX_CYCLE_LIMIT, Scenario, Session};
use std::time::{Duration, Instant};

/// Warp instructions between looks at the clock.
const SLICE: u64 = 500_000;
const QUIET_TIME: Duration = Duration::from_millis(700);

pub fn start(scenario: &Scenario) -> Outcome<Session> {
    Session::new(scenario).map_err(|failure| stop(&failure, scenario))
}

pub fn finish(session: &mut Session, scenario: &Scenario) -> Outcome<Profile> {
    let (started, mut bar) = (Instant::now(), None);
    loop {
        let progress = session.run(SLICE).map_err(|failure| stop(&failure, scenario))?;
        if progress.finished {
            return Ok(session.profile());
        }
        if started.elapsed() > QUIET_TIME {
            let bar = bar.get_or_insert_with(|| progress_bar(progress.blocks));
            let (cycle, limit) = (progress.cycle.into(), scenario.overrides.cycle_limit.into());
            bar.set_message(format!("cycle {} of at most {}", HumanCount(cycle), HumanCount(limit)));
            bar.set_position(progress.blocks_finished);
        }
    }
}

pub fn estimate(session: &mut Session, scenario: &Scenario) -> Outcome<Profile> {
    loop {
        if let Some(profile) = session.estimate(SLICE).map_err(|failure| stop(&failure, scenario))? {
            return Ok(profile);
        }
    }
}

pub fn diagnose(session: &Session, scenario: &Scenario, profile: &Profile) -> Outcome<Diagnosis> {
    let mut examination =
        Examination::new(scenario, session, profile).map_err(|failure| stop(&failure, scenario))?;
    loop {
        if let Some(diagnosis) = examination.advance(SLICE) {
            return Ok(diagnosis);
        }
    }
}

fn progress_bar(blocks: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {human_pos} of {human_len} blocks, {msg}");
    ProgressBar::new(blocks)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

fn stop(failure: &Failure, scenario: &Scenario) -> Stop {
    let help = match failure {
        Failure::CycleLimit { .. } => format!("\nhelp: --cycle-limit raises it, up to {MAX_CYCLE_LIMIT}"),
        Failure::Fault(_) if scenario.launch.assumed_sizes => {
            "\nhelp: some sizes were assumed; --grid, --block and --arg give the real ones".into()
        }
        _ => String::new(),
    };
    Stop::Fault(failure.render(&scenario.source) + &help)
}
