//! CUDA's built-in types and functions, written in CUDA C++ over the intrinsics of `lower/intrinsic.rs`.
//! Every header is read before the reader's file, whose own declarations take precedence.

/// Names and texts, in the order in which they are read.
pub const HEADERS: &[(&str, &str)] = &[("core.cuh", include_str!("core.cuh"))];

/// Tokens of the headers have spans with file numbers from here up.
pub const FIRST_FILE: u16 = 0xff00;
