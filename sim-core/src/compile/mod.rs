//! CUDA C++ in, a [`Program`](crate::isa::Program) out.

pub mod ir;
