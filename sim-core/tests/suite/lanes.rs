//! What a timeline tells of a warp's lanes: their masks, and their variables by name.

use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};
use sim_core::report::{LaneValues, Timeline};
use sim_core::session::{Overrides, Scenario, Session};
use sim_core::source::Source;
use std::ops::Range;

fn session(body: &str, overrides: Overrides) -> Session {
    let args = vec![Argument::Buffer(Buffer::new(Element::I32, 4096, Fill::Zero))];
    let launch = Launch { kernel: "k".into(), grid: [1; 3], block: [32, 1, 1], args, ..Launch::default() };
    let source = Source::single("k.cu", format!("__global__ void k(int* out) {{ {body} }}"));
    Session::new(&Scenario { source, launch, device: "h100".into(), overrides, check: false }).unwrap()
}

fn timeline(session: &mut Session, cycles: Range<u32>) -> Timeline {
    session.timeline(0, cycles, u64::MAX).unwrap().unwrap()
}

fn variable(session: &Session, timeline: &Timeline, name: &str, cycle: u32) -> LaneValues {
    let locals = session.setup().locals;
    let index = locals.iter().position(|local| local.name == name).unwrap();
    timeline.warps[0].values(cycle, locals.len()).swap_remove(index)
}

#[test]
fn variables_end_with_the_values_that_the_source_gives_them() {
    let body = "int t = threadIdx.x; int x = out[t] + t;
                if (t % 2) x = x * 7; else x = x + 100;
                long long wide = (long long)x * 5000000000; out[t] = x; ((long long*)out)[64 + t] = wide;";
    let mut session = session(body, Overrides::default());
    let timeline = timeline(&mut session, 0..9999);
    let first_lanes = |name| variable(&session, &timeline, name, timeline.to).bits[..3].to_vec();
    assert_eq!(first_lanes("t"), [0, 1, 2]);
    assert_eq!(first_lanes("x"), [100, 7, 102]);
    assert_eq!(first_lanes("wide"), [500_000_000_000, 35_000_000_000, 510_000_000_000]);
}

#[test]
fn lanes_leave_a_loop_in_turn_and_join_after_it() {
    let body = "int t = threadIdx.x; if (t >= 24) return; int x = 1;
                #pragma unroll 1
                for (int k = 0; k <= t / 8; ++k) x = x * x + t;
                __syncwarp(0xffffff); out[t] = x;";
    let stints = timeline(&mut session(body, Overrides::default()), 0..9999).warps[0].stints();
    let mut paths: Vec<_> = stints.iter().map(|stint| stint.path).collect();
    paths.dedup();
    assert_eq!(paths, [u32::MAX, 0xff_ffff, 0xff_ff00, 0xff_0000, 0xff_ffff]);
    assert_eq!(stints.last().unwrap().returned, 0xff00_0000);
}

#[test]
fn a_seek_finds_the_values_that_playing_would() {
    let body = "int t = threadIdx.x, x = t; for (int k = 0; k < 5000; ++k) x = x * x + t; out[t] = x;";
    let (mut played, mut sought) = (session(body, Overrides::default()), session(body, Overrides::default()));
    let (whole, late) = (timeline(&mut played, 0..9100), timeline(&mut sought, 9000..9100));
    for name in ["t", "x"] {
        let (expected, found) = (variable(&played, &whole, name, 9050), variable(&sought, &late, name, 9050));
        assert_eq!((found.bits, found.known[0]), (expected.bits, u32::MAX), "{name}");
    }
}

#[test]
fn recording_ahead_changes_no_timeline_and_leaves_nothing_to_replay() {
    let body =
        "int t = threadIdx.x, x = t; for (int k = 0; k < 40; ++k) x += out[(x + 99 * k) % 4096]; out[t] = x;";
    let (mut played, mut recorded) =
        (session(body, Overrides::default()), session(body, Overrides::default()));
    timeline(&mut played, 0..3000);
    timeline(&mut recorded, 0..100);
    while recorded.can_record_ahead() {
        recorded.record_ahead(50).unwrap();
    }
    let (expected, found) =
        (timeline(&mut played, 3000..5000), recorded.timeline(0, 3000..5000, 1).unwrap().unwrap());
    assert!(!found.trips.is_empty() && found.trips == expected.trips);
    assert_eq!(found.warps[0].stints(), expected.warps[0].stints());
    assert!(recorded.timeline(0, 1000..2000, 1).unwrap().is_some());
}

#[test]
fn recording_ahead_stops_short_of_a_failure() {
    let overrides = Overrides { cycle_limit: 20_000, ..Overrides::default() };
    let mut session = session("while (*(volatile int*)out == 0) {}", overrides);
    for _ in 0..2 {
        assert_eq!(timeline(&mut session, 0..100).to, 100);
        while session.can_record_ahead() {
            session.record_ahead(50).unwrap();
        }
    }
    assert!(timeline(&mut session, 19_000..21_000).last);
}

#[test]
fn spills_are_marked_and_live_registers_fit_the_cap() {
    let body = "int v[40];\n#pragma unroll\nfor (int i = 0; i < 40; ++i) v[i] = out[32 * i + threadIdx.x];
                __syncthreads();\n#pragma unroll\nfor (int i = 0; i < 40; ++i) out[32 * i + threadIdx.x] = v[39 - i];";
    let figures = |reserved_registers| {
        let listing = session(body, Overrides { reserved_registers, ..Overrides::default() }).setup().listing;
        (listing.iter().any(|it| it.spills), listing.iter().map(|it| it.live_registers).max().unwrap())
    };
    assert!(matches!(figures(None), (false, 40..)));
    assert!(matches!(figures(Some(24)), (true, 16..=24)));
}
