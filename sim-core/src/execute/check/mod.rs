//! The checker.

mod finding;

pub use finding::{Finding, FindingKind};
