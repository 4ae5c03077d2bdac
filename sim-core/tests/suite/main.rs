//! Integration tests, in one binary so that they link once.

mod language;
mod launch_file;
mod occupancy;
