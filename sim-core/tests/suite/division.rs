//! The sequences that stand for division and square root give the processor's own answers.

use crate::kernel::{buffer, launch, run};
use sim_core::launch::{Element, Fill};

/// Awkward values first, then a spread of every size.
fn samples(count: usize) -> Vec<u64> {
    let edges = [
        0,
        1,
        2,
        3,
        7,
        0x7fff_ffff,
        1 << 31,
        0xffff_ffff,
        1 << 32,
        u64::MAX >> 1,
        1 << 63,
        u64::MAX - 1,
        u64::MAX,
    ];
    let spread = (1u64..).map(|i| (i.wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64 >> (i % 64)) as u64);
    edges.into_iter().chain(spread).take(count).collect()
}

/// Each of 64-bit `expressions` of `x` and `y`, which have this type and these bits.
fn evaluate(kind: &str, expressions: &[String], pairs: &[[u64; 2]]) -> Vec<Vec<u64>> {
    let count = expressions.len();
    let stores: String =
        expressions.iter().enumerate().map(|(at, it)| format!("out[i * {count} + {at}] = {it};\n")).collect();
    let text = format!(
        "__global__ void k(const unsigned long long* in, unsigned long long* out) {{
           int i = blockIdx.x * 32 + threadIdx.x;
           {kind} x = *({kind}*)&in[2 * i], y = *({kind}*)&in[2 * i + 1];
           {stores}
         }}"
    );
    let bytes: Vec<u8> = pairs.iter().flatten().flat_map(|bits| bits.to_le_bytes()).collect();
    let length = pairs.len() as u64;
    let args = [
        buffer(Element::U64, 2 * length, Fill::Data(bytes.into())),
        buffer(Element::U64, length * count as u64, Fill::Zero),
    ];
    let machine = run(&text, &launch(length as u32 / 32, 32, args));
    let out = machine.memory().buffer(1).unwrap();
    (0..pairs.len()).map(|i| (0..count).map(|at| out.bits((i * count + at) as u64)).collect()).collect()
}

fn all_pairs(values: &[u64]) -> Vec<[u64; 2]> {
    values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y])).collect()
}

#[test]
fn integers_divide_by_variables_and_constants() {
    const CONSTANTS: [i128; 11] = [2, 3, 7, 10, 16, 641, 1_000_000_007, 0x7fff_ffff, -2, -7, -0x8000_0000];
    type Wrap = fn(i128) -> i128;
    let kinds: [(&str, Wrap); 4] = [
        ("int", |bits| (bits as i32).into()),
        ("unsigned", |bits| (bits as u32).into()),
        ("long long", |bits| (bits as i64).into()),
        ("unsigned long long", |bits| (bits as u64).into()),
    ];
    let pairs = all_pairs(&samples(48));
    for (kind, wrap) in kinds {
        let divisors = CONSTANTS.iter().map(|constant| format!("({kind})({constant}ll)")).chain(["y".into()]);
        let expressions: Vec<_> =
            divisors.flat_map(|divisor| ["/", "%"].map(|op| format!("x {op} {divisor}"))).collect();
        for (&[x, y], results) in pairs.iter().zip(evaluate(kind, &expressions, &pairs)) {
            let x = wrap(x.into());
            let divisors = CONSTANTS.into_iter().chain([y.into()]).map(wrap);
            for (divisor, got) in divisors.zip(results.chunks(2)).filter(|(divisor, _)| *divisor != 0) {
                assert_eq!(
                    got,
                    [x / divisor, x % divisor].map(|it| wrap(it) as u64),
                    "{kind} {x} by {divisor}"
                );
            }
        }
    }
}

#[test]
fn floats_divide_and_take_roots_with_one_rounding() {
    let edges = [
        0.0,
        -0.0,
        1.0,
        3.0,
        1e-45,
        1e-39,
        f32::MIN_POSITIVE,
        1e-31,
        1e37,
        f32::MAX,
        f32::INFINITY,
        0.999_999_94,
        1.999_999_9,
    ];
    let spread = (1u32..).map(|i| i.wrapping_mul(0x9e37_79b9));
    let values: Vec<u64> =
        edges.map(f32::to_bits).into_iter().chain(spread).take(96).map(u64::from).collect();
    let mut pairs = all_pairs(&values);
    pairs.extend((0..4096).map(|i| [0x3f80_0000 + i * 4093, 0x3f80_0000 + i * i % 0x80_0000]));
    let expressions = ["x / y", "sqrtf(x)"].map(|it| format!("__float_as_uint({it})"));
    for (pair, results) in pairs.iter().zip(evaluate("float", &expressions, &pairs)) {
        let [x, y] = pair.map(|bits| f32::from_bits(bits as u32));
        for (got, expected) in
            results.into_iter().map(|bits| f32::from_bits(bits as u32)).zip([x / y, x.sqrt()])
        {
            assert!(
                got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan(),
                "{x:e} {y:e}: {got:e}"
            );
        }
    }
}
