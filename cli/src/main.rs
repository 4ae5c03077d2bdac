//! The `warpscope` command.

mod occupancy;
mod options;
mod outcome;

use clap::Parser;
use options::{Command, Options};
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Options::parse().command {
        Command::Occupancy(options) => occupancy::report(&options),
    };
    outcome.map_or_else(outcome::Stop::report, |()| ExitCode::SUCCESS)
}
