//! Integration tests, in one binary so that they link once.

mod launch_file;
mod occupancy;
