//! How much the front end accepts. Each is well above real use; `docs/cuda.md` lists them.

/// Of all files together.
pub const SOURCE_BYTES: usize = 2 << 20;
pub const INCLUDE_DEPTH: usize = 32;
/// Tokens read from files or handled by macros.
pub const TOKENS: usize = 2_000_000;
/// Macro calls within the arguments of macro calls.
pub const MACRO_DEPTH: usize = 64;
/// Brackets, statements and declarations within each other.
pub const NESTING: usize = 128;
pub const OPERATORS_IN_EXPRESSION: usize = 2000;
