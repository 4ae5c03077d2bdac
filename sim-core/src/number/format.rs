//! Binary floating-point formats as data, and the one routine that rounds to them.

use crate::isa::Rounding;

/// What a format does with its highest exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// It is kept for infinities and NaNs.
    Ieee,
    /// It holds numbers, but for one NaN with every bit set. Overflow saturates.
    NanOnly,
    /// It holds only numbers. Overflow saturates, and a NaN becomes the largest number.
    Finite,
}

/// A sign bit, then the exponent, then the mantissa without its leading one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub mantissa_bits: u32,
    pub specials: Specials,
}

impl Format {
    pub const F64: Self = Self::new(11, 52, Specials::Ieee);
    pub const F32: Self = Self::new(8, 23, Specials::Ieee);
    pub const TF32: Self = Self::new(8, 10, Specials::Ieee);
    pub const F16: Self = Self::new(5, 10, Specials::Ieee);
    pub const BF16: Self = Self::new(8, 7, Specials::Ieee);
    pub const E5M2: Self = Self::new(5, 2, Specials::Ieee);
    pub const E4M3: Self = Self::new(4, 3, Specials::NanOnly);
    pub const E3M2: Self = Self::new(3, 2, Specials::Finite);
    pub const E2M3: Self = Self::new(2, 3, Specials::Finite);
    pub const E2M1: Self = Self::new(2, 1, Specials::Finite);

    const fn new(exponent_bits: u32, mantissa_bits: u32, specials: Specials) -> Self {
        Self { exponent_bits, mantissa_bits, specials }
    }

    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.mantissa_bits)
    }

    pub const fn nan(self) -> u64 {
        self.sign_bit() - 1
    }

    /// The bits of the largest finite number.
    pub const fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.nan() - (1 << self.mantissa_bits),
            Specials::NanOnly => self.nan() - 1,
            Specials::Finite => self.nan(),
        }
    }

    /// The bits of infinity, or of the largest number where there is none.
    const fn overflow(self) -> u64 {
        self.largest() + matches!(self.specials, Specials::Ieee) as u64
    }

    /// The weight of a subnormal number's last bit is two to this power.
    const fn lowest_exponent(self) -> i32 {
        1 - self.bias() - self.mantissa_bits as i32
    }

    /// A finite magnitude as `significand × 2^exponent`.
    #[inline]
    const fn split(self, magnitude: u64) -> (u64, i32) {
        let steps = (magnitude >> self.mantissa_bits).saturating_sub(1);
        (magnitude - (steps << self.mantissa_bits), self.lowest_exponent() + steps as i32)
    }

    /// Exact: FP64 holds every number of every format.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let value = if magnitude > self.overflow() {
            f64::NAN
        } else if magnitude > self.largest() {
            f64::INFINITY
        } else if self == Self::F64 {
            f64::from_bits(magnitude)
        } else {
            let (significand, exponent) = self.split(magnitude);
            f64::from(significand as u32) * f64::from_bits(((exponent + 1023) as u64) << 52)
        };
        if bits & self.sign_bit() == 0 { value } else { -value }
    }

    #[inline]
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        let negative = value.is_sign_negative();
        if value.is_nan() {
            self.nan()
        } else if value.is_infinite() {
            self.signed(negative, self.overflow())
        } else {
            let (significand, exponent) = Self::F64.split(value.abs().to_bits());
            self.round(negative, significand, exponent, rounding)
        }
    }

    /// The bits nearest to `±significand × 2^exponent` in the given direction.
    #[inline]
    pub fn round(self, negative: bool, significand: u64, exponent: i32, rounding: Rounding) -> u64 {
        if significand == 0 {
            return self.signed(negative, 0);
        }
        let spare = significand.leading_zeros();
        let (significand, exponent) = (significand << spare, exponent - spare as i32);
        let last_bit = (exponent + 63 - self.mantissa_bits as i32).max(self.lowest_exponent());
        // `dropped` is the fraction of a last bit that is lost, scaled by 2^64.
        let (kept, dropped) = match last_bit - exponent {
            shift @ ..64 => (significand >> shift, significand << (64 - shift)),
            64 => (0, significand),
            _ => (0, 1),
        };
        let outwards = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let up = match rounding {
            Rounding::Nearest => dropped | (kept & 1) > 1 << 63,
            _ => outwards && dropped != 0,
        };
        // The leading one of `kept`, and any carry from rounding, add to the exponent field.
        let steps = (last_bit - self.lowest_exponent()).min(1 << self.exponent_bits) as u64;
        let magnitude = (steps << self.mantissa_bits) + kept + u64::from(up);
        let limit = if rounding == Rounding::Nearest || outwards { self.overflow() } else { self.largest() };
        self.signed(negative, magnitude.min(limit))
    }

    const fn signed(self, negative: bool, magnitude: u64) -> u64 {
        if negative { magnitude | self.sign_bit() } else { magnitude }
    }
}
