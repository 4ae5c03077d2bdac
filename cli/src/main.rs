//! The `warpscope` command.

mod check;
mod describe;
mod files;
mod job;
mod occupancy;
mod options;
mod outcome;
mod run;
mod simulate;

use clap::Parser;
use options::{Command, Options};
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Options::parse().command {
        Command::Occupancy(options) => occupancy::report(&options),
        Command::Run(options) => run::report(&options),
        Command::Check(options) => check::report(&options),
    };
    outcome.map_or_else(outcome::Stop::report, |()| ExitCode::SUCCESS)
}
