//! The CUDA C++ that the compiler takes, checked by running it.

mod declarations;
mod errors;
mod expressions;
mod hostile;
mod preprocessor;
mod structs;
mod templates;

use sim_core::compile::{Options, compile};
use sim_core::execute::{Machine, interpret};
use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};
use sim_core::source::{Diagnostic, Source};

/// One thread runs `body`, after `prelude`. `PUT(x)` records a value, and `one` is a 1 that the compiler cannot see.
fn program(prelude: &str, body: &str) -> Source {
    let kernel = format!("__global__ void test(double* out, int one) {{\n{body}\n}}");
    Source::single("test.cu", format!("#define PUT(...) (*out++ = (__VA_ARGS__))\n{prelude}\n{kernel}\n"))
}

fn render(source: &Source, errors: &[Diagnostic]) -> String {
    errors.iter().map(|error| error.render(source)).collect::<Vec<_>>().join("\n")
}

fn run(source: &Source, values: usize, optimise: bool) -> Result<Machine, String> {
    let program = compile(source, "test", &Options { optimise, ..Options::default() })
        .map_err(|errors| render(source, &errors))?;
    let out = Buffer::new(Element::F64, values as u64 + 1, Fill::Ramp { start: UNWRITTEN, step: 0.0 });
    let args = vec![Argument::Buffer(out), Argument::Scalar { element: Element::I32, bits: 1 }];
    let launch = Launch { kernel: "test".into(), grid: [1; 3], block: [1; 3], args, ..Launch::default() };
    interpret(program.into(), &launch, false).map_err(|error| error.to_string())
}

const UNWRITTEN: f64 = -12345.0;

#[track_caller]
fn check_source(source: &Source, expected: &[f64]) {
    for optimise in [false, true] {
        let machine = run(source, expected.len(), optimise).unwrap_or_else(|error| panic!("{error}"));
        let out = machine.memory().buffer(0).unwrap();
        let values: Vec<_> =
            (0..out.len).map(|index| out.value(index)).take_while(|&value| value != UNWRITTEN).collect();
        assert_eq!(values, expected, "with optimise = {optimise}");
    }
}

#[track_caller]
fn check<T: Into<f64> + Copy>(prelude: &str, body: &str, expected: &[T]) {
    check_source(&program(prelude, body), &expected.iter().map(|&value| value.into()).collect::<Vec<_>>());
}

/// Everything that the compiler says of a kernel that it refuses.
#[track_caller]
fn refusal(source: &Source, kernel: &str) -> String {
    match compile(source, kernel, &Options::default()) {
        Ok(_) => panic!("this compiled:\n{:.2000}", source.files[0].text),
        Err(errors) => render(source, &errors),
    }
}
