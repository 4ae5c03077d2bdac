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
/// Statements, expressions and types within each other, counted through calls and templates.
pub const DEPTH: usize = 400;
/// Statements, expressions and types handled, once calls are inlined and constants worked out.
pub const STEPS: usize = 1_000_000;
/// In the kernel once its calls are inlined, before any optimisation.
pub const OPERATIONS: usize = 200_000;
pub const TYPE_BYTES: u32 = 1 << 30;
/// Of values worked out at compile time, all together.
pub const CONSTANT_BYTES: usize = 16 << 20;
pub const ERRORS: usize = 20;

// These two are CUDA's own.
pub const LOCAL_BYTES: u32 = 512 << 10;
pub const PARAMETER_BYTES: u32 = 4 << 10;
/// Variables past this many compile as usual, and are not shown by name.
pub const NAMED_LOCALS: usize = 64;
