//! Short ways to describe and finish a run.

use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};
use sim_core::report::{Profile, Timeline};
use sim_core::session::{Overrides, Scenario, Session};
use sim_core::source::Source;
use std::ops::Range;

pub fn floats(len: u64) -> Argument {
    Argument::Buffer(Buffer::new(Element::F32, len, Fill::Uniform))
}

pub fn int(value: u32) -> Argument {
    Argument::Scalar { element: Element::I32, bits: value.into() }
}

/// Launches the kernel named `k`.
pub fn scenario(device: &str, source: &str, [blocks, threads]: [u32; 2], args: Vec<Argument>) -> Scenario {
    let launch = Launch {
        kernel: "k".into(),
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        args,
        ..Launch::default()
    };
    Scenario {
        source: Source::single("test.cu", source),
        launch,
        device: device.into(),
        overrides: Overrides::default(),
        check: false,
    }
}

pub fn start(scenario: &Scenario) -> Session {
    Session::new(scenario).unwrap_or_else(|failure| panic!("{}", failure.render(&scenario.source)))
}

pub fn profile(scenario: &Scenario) -> Profile {
    let mut session = start(scenario);
    assert!(session.run(u64::MAX).unwrap().finished);
    session.profile()
}

pub fn estimate(scenario: &Scenario) -> Profile {
    let mut session = start(scenario);
    std::iter::repeat_with(|| session.estimate(100_000).unwrap()).flatten().next().unwrap()
}

pub fn timeline(session: &mut Session, sm: u32, cycles: Range<u32>) -> Timeline {
    std::iter::repeat_with(|| session.timeline(sm, cycles.clone(), 20_000).unwrap()).flatten().next().unwrap()
}
