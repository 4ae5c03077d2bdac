//! CUDA C++ in, a [`Program`](crate::isa::Program) out.

mod allocate;
mod backend;
mod expand;
pub mod ir;
mod library;
mod limits;
mod lower;
mod machine;
mod optimise;
pub mod parse;
mod preprocess;
mod schedule;
mod select;

pub(crate) use library::FIRST_FILE as FIRST_BUILT_IN_FILE;
pub use lower::Kernel;
pub use preprocess::quoted_includes;

use crate::isa::Program;
use crate::source::{Diagnostic, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Registers for each thread; values past the cap are spilled to local memory.
    pub max_registers: Option<u32>,
    pub optimise: bool,
    /// 90 for sm_90.
    pub compute_capability: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_registers: None, optimise: true, compute_capability: 90 }
    }
}

/// `kernel` is a name as C++ spells it, such as `scale<float, 4>`.
pub fn compile(source: &Source, kernel: &str, options: &Options) -> Result<Program, Vec<Diagnostic>> {
    let Kernel { function, max_registers } = lower(source, kernel, options)?;
    let options = Options { max_registers: options.max_registers.or(max_registers), ..*options };
    backend::generate(function, &options).map_err(|error| vec![error])
}

/// The front end alone: the kernel as IR, with its calls inlined and nothing optimised.
pub fn lower(source: &Source, kernel: &str, options: &Options) -> Result<Kernel, Vec<Diagnostic>> {
    let unit = parse::parse(source, Some(options.compute_capability)).map_err(|error| vec![error])?;
    let kernel = lower::lower(&unit, kernel)?;
    match kernel.function.verify() {
        Ok(()) => Ok(kernel),
        Err(flaw) => Err(vec![Diagnostic::new(
            Span::default(),
            format!("the compiler went wrong on this kernel: {flaw}"),
        )]),
    }
}
