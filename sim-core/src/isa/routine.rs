//! The maths routines that run as one [`Op::Call`](super::Op::Call).

use std::f64::consts::PI;

/// Each row gives a routine's name, the instructions that it stands for in FP32 and in FP64, and its value.
macro_rules! routines {
    ($($variant:ident $name:literal $single:literal $double:literal $value:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Routine {
            $($variant,)*
        }

        const TABLE: &[(Routine, &str, [u32; 2], Value)] = &[$((Routine::$variant, $name, [$single, $double], $value),)*];
    };
}

type Value = fn(f64, f64) -> f64;

// The counts are of the path that ordinary arguments take through nvcc 13.0's code for sm_90. Where that
// path depends on the argument they are a rough mean.
routines! {
    Divide "div" 10 16 |a, b| a / b;
    Sqrt "sqrt" 10 18 |a, _| a.sqrt();
    Rsqrt "rsqrt" 16 14 |a, _| 1.0 / a.sqrt();
    Cbrt "cbrt" 17 44 |a, _| libm::cbrt(a);
    Exp "exp" 10 48 |a, _| libm::exp(a);
    Exp2 "exp2" 4 47 |a, _| libm::exp2(a);
    Exp10 "exp10" 11 54 |a, _| libm::exp10(a);
    Expm1 "expm1" 30 66 |a, _| libm::expm1(a);
    Log "log" 26 82 |a, _| libm::log(a);
    Log2 "log2" 28 88 |a, _| libm::log2(a);
    Log10 "log10" 27 88 |a, _| libm::log10(a);
    Log1p "log1p" 27 75 |a, _| libm::log1p(a);
    Pow "pow" 80 210 libm::pow;
    Ldexp "ldexp" 14 14 |a, b| libm::scalbn(a, b as i32);
    Logb "logb" 12 12 |a, _| libm::ilogb(a).into();
    // FP32 sines and cosines are routines only for angles too large for the usual reduction.
    Sin "sin" 250 42 |a, _| libm::sin(a);
    Cos "cos" 250 43 |a, _| libm::cos(a);
    Tan "tan" 24 77 |a, _| libm::tan(a);
    SinPi "sinpi" 24 38 |a, _| sin_pi(a);
    CosPi "cospi" 24 41 |a, _| sin_pi(0.5 - libm::remainder(a, 2.0).abs());
    Asin "asin" 26 60 |a, _| libm::asin(a);
    Acos "acos" 27 66 |a, _| libm::acos(a);
    Atan "atan" 20 77 |a, _| libm::atan(a);
    Atan2 "atan2" 42 110 libm::atan2;
    Sinh "sinh" 26 70 |a, _| libm::sinh(a);
    Cosh "cosh" 17 60 |a, _| libm::cosh(a);
    Tanh "tanh" 17 55 |a, _| libm::tanh(a);
    Asinh "asinh" 39 110 |a, _| libm::asinh(a);
    Acosh "acosh" 40 108 |a, _| libm::acosh(a);
    Atanh "atanh" 36 105 |a, _| libm::atanh(a);
    Erf "erf" 28 124 |a, _| libm::erf(a);
    Erfc "erfc" 49 159 |a, _| libm::erfc(a);
    Lgamma "lgamma" 40 150 |a, _| libm::lgamma(a);
    Tgamma "tgamma" 60 170 |a, _| libm::tgamma(a);
    Hypot "hypot" 26 45 libm::hypot;
    Fmod "fmod" 28 70 libm::fmod;
    Remainder "remainder" 36 80 libm::remainder;
}

impl Routine {
    /// By the name that C gives its FP64 version.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// How many of a real GPU's instructions it stands for.
    pub fn instructions(self, double: bool) -> u32 {
        TABLE[self as usize].2[usize::from(double)]
    }

    /// FP32 results are this, rounded.
    pub fn evaluate(self, a: f64, b: f64) -> f64 {
        TABLE[self as usize].3(a, b)
    }
}

/// Exact at whole numbers and halves.
fn sin_pi(half_turns: f64) -> f64 {
    let part = libm::remainder(half_turns, 2.0);
    libm::sin(PI * if part.abs() > 0.5 { 1f64.copysign(part) - part } else { part })
}
