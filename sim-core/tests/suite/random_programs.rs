//! Random kernels give the same values however they are compiled.

use crate::kernel::{buffer, launch};
use crate::kernel_generator::{BUFFER_WORDS, THREADS, generate};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sim_core::compile::{Options, compile};
use sim_core::execute::interpret;
use sim_core::launch::{Argument, Element, Fill};
use sim_core::source::Source;

fn run(text: &str, options: Options) -> Vec<u64> {
    let source = Source::single("random.cu", text);
    let program = compile(&source, "random", &options).unwrap_or_else(|errors| panic!("{errors:?}\n{text}"));
    assert!(program.registers <= options.max_registers.unwrap_or(255));
    let words = |fill| buffer(Element::U32, BUFFER_WORDS.into(), fill);
    let number = |bits| Argument::Scalar { element: Element::I32, bits };
    let launch =
        launch(2, THREADS, [words(Fill::Below(u32::MAX)), words(Fill::Index), number(21), number(3)]);
    let machine =
        interpret(program.into(), &launch, false).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let out = machine.memory().buffer(1).unwrap();
    (0..out.len).map(|index| out.bits(index)).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..Config::with_cases(40) })]

    #[test]
    fn optimising_and_spilling_change_no_value(seed: u64, statements in 2u32..16) {
        let text = generate(seed, statements);
        let plain = run(&text, Options { optimise: false, ..Options::default() });
        let capped = Options { max_registers: Some(24), ..Options::default() };
        for options in [Options::default(), capped, Options { compute_capability: 60, ..capped }] {
            prop_assert!(run(&text, options) == plain, "{options:?}\n{text}");
        }
    }
}
