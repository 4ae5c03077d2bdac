use super::*;
use crate::isa::{Approximation, Rounding};
use crate::launch::Element;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn formats_have_their_published_largest_numbers() {
    let largest = |format: Format| format.decode(format.largest());
    assert_eq!(largest(Format::F64), f64::MAX);
    assert_eq!(largest(Format::F32), f64::from(f32::MAX));
    let narrow = [Format::F16, Format::E5M2, Format::E4M3, Format::E3M2, Format::E2M3, Format::E2M1];
    assert_eq!(narrow.map(largest), [65504.0, 57344.0, 448.0, 28.0, 7.5, 6.0]);
    assert_eq!(Format::E4M3.decode(Format::E4M3.encode(1e9, Rounding::Nearest)), 448.0);
}

#[test]
fn every_narrow_number_survives_and_ties_go_to_even() {
    for format in [Format::F16, Format::BF16, Format::E5M2, Format::E4M3, Format::E3M2, Format::E2M1] {
        for bits in 0..format.largest() {
            let (low, high) = (format.decode(bits), format.decode(bits + 1));
            assert_eq!(format.encode(low, Rounding::Up), bits);
            let tie = (low + high) / 2.0;
            assert_eq!(format.encode(tie, Rounding::Nearest), bits + (bits & 1));
            assert_eq!(format.encode(tie, Rounding::Zero), bits);
            assert_eq!(format.encode(-tie, Rounding::Down), (bits + 1) | format.sign_bit());
        }
    }
}

#[test]
fn the_quick_half_decoder_agrees_with_the_general_one() {
    for bits in 0..=0xffff {
        assert_eq!(
            canonical_f32(Half::Ieee.widen(&[bits])[0]),
            canonical_f32(Format::F16.decode(bits.into()) as f32)
        );
    }
}

#[test]
fn conversions_to_integers_saturate() {
    let to = |value: f32, element| convert(value.to_bits().into(), Element::F32, element, Rounding::Nearest);
    assert_eq!(to(1e20, Element::I32), i32::MAX as u64);
    assert_eq!(to(-300.0, Element::I8) as i64, -128);
    assert_eq!([to(-1.0, Element::U32), to(f32::NAN, Element::I32), to(2.5, Element::U8)], [0, 0, 2]);
}

#[test]
fn fma_does_not_round_twice() {
    // The exact sum is a hair under a tie, and FP64 rounds it onto the tie.
    let (a, b, c) = (1.0 + f32::EPSILON, (1.0 - f32::EPSILON) * f32::EPSILON / 2.0, 1.0 + f32::EPSILON);
    let mut out = [0];
    fma_lanes(&[a.to_bits()], &[b.to_bits()], &[c.to_bits()], &mut out);
    assert_eq!(f32::from_bits(out[0]), c);
    assert_ne!((f64::from(a) * f64::from(b) + f64::from(c)) as f32, c);
}

#[test]
fn approximations_keep_the_special_values() {
    use Approximation::*;
    let cases = [(Ex2, 3.0, 8.0), (Ex2, -200.0, 0.0), (Ex2, 128.0, f32::INFINITY), (Lg2, 1.0, 0.0)];
    for (function, x, expected) in cases.into_iter().chain([(Lg2, 0.0, f32::NEG_INFINITY), (Cos, 0.0, 1.0)]) {
        assert_eq!(approximate(function, x), expected, "{function:?} {x}");
    }
    for (function, x) in [(Lg2, -1.0), (Ex2, f32::NAN), (Sin, f32::INFINITY), (Cos, f32::NAN)] {
        assert!(approximate(function, x).is_nan(), "{function:?} {x}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4096, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn rounding_agrees_with_the_processor(bits: u64, scale in -160..130) {
        let value = libm::scalbn(bits as i64 as f64, scale - 63);
        prop_assert_eq!(Format::F32.encode(value, Rounding::Nearest), u64::from((value as f32).to_bits()));
        prop_assert_eq!(convert(bits, Element::U64, Element::F64, Rounding::Nearest), (bits as f64).to_bits());
        let any = f64::from_bits(bits);
        prop_assert_eq!(Format::F64.encode(any, Rounding::Zero), canonical_f64(any));
    }

    #[test]
    fn fma_agrees_with_libm(operands: [u32; 3], mask in prop::sample::select(vec![!0, 0xbfff_f000u32, 0x9fff_ffff])) {
        let [a, b, c] = operands.map(|bits| bits & mask);
        let mut out = [0];
        fma_lanes(&[a], &[b], &[c], &mut out);
        prop_assert_eq!(out[0], canonical_f32(libm::fmaf(f32::from_bits(a), f32::from_bits(b), f32::from_bits(c))));
    }

    #[test]
    fn approximations_are_close(x in -100.0f32..100.0) {
        let (wide, turn) = (f64::from(x), std::f64::consts::TAU);
        let at = |function, x| f64::from(approximate(function, x));
        prop_assert!((at(Approximation::Ex2, x) / libm::exp2(wide) - 1.0).abs() < 2e-7);
        prop_assert!((at(Approximation::Lg2, x.abs()) / libm::log2(wide.abs()) - 1.0).abs() < 3e-7);
        prop_assert!((at(Approximation::Sin, x) - libm::sin(wide * turn)).abs() < 3e-7);
        prop_assert!((at(Approximation::Cos, x) - libm::cos(wide * turn)).abs() < 3e-7);
    }
}
