//! Integration tests, in one binary so that they link once.

mod checker;
mod execution;
mod kernel;
mod kernel_generator;
mod language;
mod launch_file;
mod library;
mod occupancy;
mod random_programs;
