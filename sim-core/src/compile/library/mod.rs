//! CUDA's built-in types and functions, written in CUDA C++ over the compiler's `__builtin_` intrinsics.
//! Every header is read before the reader's file, whose own declarations take precedence.

/// Names and texts, in the order in which they are read.
pub const HEADERS: &[(&str, &str)] = &[
    ("core.cuh", include_str!("core.cuh")),
    ("limits.cuh", include_str!("limits.cuh")),
    ("standard.cuh", include_str!("standard.cuh")),
    ("integer.cuh", include_str!("integer.cuh")),
    ("float.cuh", include_str!("float.cuh")),
    ("maths.cuh", include_str!("maths.cuh")),
    ("half.cuh", include_str!("half.cuh")),
    ("memory.cuh", include_str!("memory.cuh")),
    ("warp.cuh", include_str!("warp.cuh")),
    ("groups.cuh", include_str!("groups.cuh")),
    ("wmma.cuh", include_str!("wmma.cuh")),
];

/// Tokens of the headers have spans with file numbers from here up.
pub const FIRST_FILE: u16 = 0xff00;
