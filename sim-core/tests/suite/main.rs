//! Integration tests, in one binary so that they link once.

mod assumed_launch;
mod calculator;
mod cases;
mod checker;
mod diagnosis;
mod division;
mod execution;
mod host_code;
mod kernel;
mod kernel_generator;
mod lanes;
mod language;
mod launch_file;
mod library;
mod listings;
mod occupancy;
mod peaks;
mod random_programs;
mod scenarios;
mod session;
