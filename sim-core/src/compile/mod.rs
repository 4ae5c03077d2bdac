//! CUDA C++ in, a [`Program`](crate::isa::Program) out.
