//! The maths routines that run as one [`Op::Call`](super::Op::Call).

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Divide,
    Sqrt,
}

impl Routine {
    /// How many instructions nvcc's version executes on its usual path for sm_90.
    pub fn instructions(self, double: bool) -> u32 {
        let counts = match self {
            Self::Divide => [10, 16],
            Self::Sqrt => [10, 16],
        };
        counts[usize::from(double)]
    }

    /// FP32 results are this, rounded.
    pub fn evaluate(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Divide => a / b,
            Self::Sqrt => a.sqrt(),
        }
    }
}
