//! Compiles and runs a small kernel named `k`, without timing.

use sim_core::compile::{Options, compile};
use sim_core::execute::{InterpretError, Machine, interpret};
use sim_core::isa::Program;
use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};
use sim_core::source::Source;
use std::sync::Arc;

pub fn program(text: &str, kernel: &str) -> Arc<Program> {
    let source = Source::single("test.cu", text);
    match compile(&source, kernel, &Options::default()) {
        Ok(program) => Arc::new(program),
        Err(errors) => panic!("{}", errors.iter().map(|error| error.render(&source)).collect::<String>()),
    }
}

pub fn launch(blocks: u32, threads: u32, args: impl Into<Vec<Argument>>) -> Launch {
    Launch { grid: [blocks, 1, 1], block: [threads, 1, 1], args: args.into(), ..Launch::default() }
}

pub fn buffer(element: Element, len: u64, fill: Fill) -> Argument {
    Argument::Buffer(Buffer::new(element, len, fill))
}

pub fn zeros(len: u64) -> Argument {
    buffer(Element::I32, len, Fill::Zero)
}

pub fn indices(len: u64) -> Argument {
    buffer(Element::I32, len, Fill::Index)
}

pub fn try_run(text: &str, launch: &Launch) -> Result<Machine, InterpretError> {
    interpret(program(text, "k"), launch, false)
}

/// The kernel must finish, and the checker must find nothing in it.
pub fn run(text: &str, launch: &Launch) -> Machine {
    let machine = interpret(program(text, "k"), launch, true).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(machine.findings(), []);
    machine
}

pub fn values(machine: &Machine, argument: usize) -> Vec<f64> {
    let buffer = machine.memory().buffer(argument).unwrap();
    (0..buffer.len).map(|index| buffer.value(index)).collect()
}
