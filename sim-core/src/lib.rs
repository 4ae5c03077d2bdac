//! Compiles CUDA C++ and runs it on a cycle-level model of a whole GPU.

pub mod compile;
pub mod device;
pub mod diagnosis;
pub mod execute;
pub mod isa;
pub mod launch;
pub mod number;
pub mod report;
pub mod session;
pub mod source;
pub mod timing;
