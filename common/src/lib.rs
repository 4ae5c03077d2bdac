//! What the page and the course share, so that a lesson's prose and its figures agree.

pub mod examples;
pub mod format;
