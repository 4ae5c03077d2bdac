//! Integration tests, in one binary so that they link once.

mod language;
mod checker;
mod execution;
mod kernel;
mod launch_file;
mod library;
mod occupancy;
