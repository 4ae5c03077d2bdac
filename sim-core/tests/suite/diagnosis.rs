//! The gallery, run on an H100: what limits each example, and what altering the device does.

use sim_core::diagnosis::{Bottleneck, Diagnosis, Examination};
use sim_core::launch;
use sim_core::report::{Precision, Profile};
use sim_core::session::{Overrides, Scenario, Session, WhatIf};
use sim_core::source::Source;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const SLICE: u64 = 1 << 20;

fn gallery() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", "kernels"].iter().collect()
}

fn read(name: &str) -> String {
    fs::read_to_string(gallery().join(name)).unwrap()
}

fn example(id: &str, overrides: Overrides) -> Scenario {
    let file = launch::file::read(&read(&format!("{id}.json"))).unwrap();
    let source = Source::single(&file.source, read(&file.source));
    Scenario { source, launch: file.launch, device: "h100".into(), overrides, check: false }
}

fn run(scenario: &Scenario) -> (Session, Profile) {
    let mut session = Session::new(scenario).unwrap();
    while !session.run(SLICE).unwrap().finished {}
    let profile = session.profile();
    (session, profile)
}

fn diagnose(scenario: &Scenario) -> (Session, Profile, Diagnosis) {
    let (session, profile) = run(scenario);
    let mut examination = Examination::new(scenario, &session, &profile).unwrap();
    let diagnosis = std::iter::repeat_with(|| examination.advance(SLICE)).flatten().next().unwrap();
    (session, profile, diagnosis)
}

fn cycles(id: &str, what_if: WhatIf) -> f64 {
    run(&example(id, Overrides { what_if, ..Overrides::default() })).1.kernel_cycles as f64
}

#[test]
fn names_the_limit_of_every_example_and_each_step_of_a_series_is_faster() {
    let (mut times, mut wrong) = (BTreeMap::new(), Vec::new());
    for file in fs::read_dir(gallery()).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let Some(id) = name.strip_suffix(".json") else { continue };
        let about: serde_json::Value = serde_json::from_str(&read(&name)).unwrap();
        let Some(limit) = about["example"].get("limit") else { continue };
        let limits = if limit.is_array() { limit.clone() } else { vec![limit.clone()].into() };
        let limits: Vec<Bottleneck> = serde_json::from_value(limits).unwrap();
        let (session, profile, diagnosis) =
            diagnose(&Scenario { check: true, ..example(id, Overrides::default()) });
        assert!(session.machine().findings().is_empty() && profile.is_quick_to_simulate(), "{id}");
        if !limits.contains(&diagnosis.limit) {
            wrong.push(format!("{id} should be {limits:?}: {diagnosis:?}"));
        }
        times.insert(id.to_owned(), profile.kernel_cycles);
    }
    assert!(times.len() >= 20 && wrong.is_empty(), "{wrong:#?}");
    for series in [
        &["one_load", "eight_loads"][..],
        &["histogram", "histogram_shared"],
        &["transpose_direct", "transpose_staged", "transpose_padded"],
        &["sum_atomic", "sum_interleaved", "block_sum", "sum_shuffle", "sum_coarse"],
        &["matmul_direct", "matmul_tiled", "matmul_blocked", "matmul_tensor"],
    ] {
        let times: Vec<_> = series.iter().map(|&id| times[id]).collect();
        assert!(times.is_sorted_by(|a, b| a > b), "{series:?} took {times:?}");
    }
}

#[test]
fn a_quoted_gain_is_near_what_the_real_cure_gives() {
    let cured = cycles("transpose_padded", WhatIf::default());
    for (id, line, quote) in
        [("transpose_direct", 8, "`out[x * n + y + k]`"), ("transpose_staged", 13, "`tile[tx][ty + k]`")]
    {
        let (session, profile, diagnosis) = diagnose(&example(id, Overrides::default()));
        assert_eq!(session.setup().listing[diagnosis.instruction.unwrap() as usize].span.line, line);
        assert!(
            diagnosis.sentences[0].contains(quote) && diagnosis.sentences[0].contains(" 32 "),
            "{diagnosis:?}"
        );
        let promised = profile.kernel_cycles as f64 / diagnosis.trial.unwrap().speedup;
        assert!((promised / cured - 1.0).abs() < 0.35, "{id}: {promised} against {cured}");
    }
}

#[test]
fn a_full_unit_is_blamed_on_an_instruction_that_uses_it() {
    let (session, _, diagnosis) = diagnose(&example("many_live", Overrides::default()));
    let blamed = &session.setup().listing[diagnosis.instruction.unwrap() as usize];
    assert!(blamed.text.starts_with("FFMA") && blamed.span.line == 14, "{blamed:?}");
}

#[test]
fn the_sliders_can_become_the_limit() {
    let capped = example("many_live", Overrides { reserved_registers: Some(32), ..Overrides::default() });
    assert_eq!(diagnose(&capped).2.limit, Bottleneck::Spills);
    let crowded = example("vec_add", Overrides { extra_shared_bytes: 200 << 10, ..Overrides::default() });
    assert_eq!(diagnose(&crowded).2.limit, Bottleneck::Occupancy);
}

#[test]
fn an_altered_device_slows_only_the_kernels_that_depend_on_it() {
    let usual = WhatIf::default();
    let slowdown = |id, what_if| cycles(id, what_if) / cycles(id, usual);
    let (narrow, distant) =
        (WhatIf { bandwidth_percent: 50, ..usual }, WhatIf { latency_percent: 200, ..usual });
    assert!(slowdown("eight_loads", narrow) > 1.5 && slowdown("one_load", narrow) < 1.3);
    assert!(slowdown("one_load", distant) > 1.6 && slowdown("eight_loads", distant) < 1.5);
    assert!(slowdown("sfu", WhatIf { sms: Some(66), ..usual }) > 1.6 && slowdown("sfu", narrow) == 1.0);
}

#[test]
fn a_wait_is_charged_to_the_line_of_its_load() {
    let (session, profile) = run(&example("one_load", Overrides::default()));
    let (setup, lines) = (session.setup(), profile.cost_by_line(&session.setup()));
    let worst = lines.iter().find(|cost| cost.share > 0.9).unwrap();
    assert!(worst.line == 9 && setup.listing[worst.costliest as usize].text.starts_with("LDG"));
    assert!(lines.is_sorted_by(|a, b| a.line < b.line));
}

#[test]
fn counts_a_matrix_products_operations_in_either_unit() {
    let operations = |id| run(&example(id, Overrides::default())).1.operations;
    assert_eq!(operations("matmul_blocked"), [(Precision::Fp32, 2 * 704 * 704 * 64)].into());
    assert_eq!(operations("matmul_tensor"), [(Precision::Tensor, 2 * 704 * 704 * 64)].into());
}
