//! CUDA C++ in, a [`Program`](crate::isa::Program) out.

pub mod ir;
mod library;
mod limits;
pub mod parse;
mod preprocess;

pub use preprocess::quoted_includes;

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

pub fn compile(
    _: &crate::source::Source,
    _: &str,
    _: &Options,
) -> Result<crate::isa::Program, Vec<crate::source::Diagnostic>> {
    unimplemented!("lowering has not landed")
}
