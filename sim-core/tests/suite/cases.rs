//! Whole files with known mistakes, from launch discovery to the checker's findings.

use sim_core::device::Device;
use sim_core::launch::discover::{Choices, draft};
use sim_core::session::{Scenario, Session};
use sim_core::source::Source;

#[test]
fn each_file_gets_exactly_its_expected_findings() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let cases: serde_json::Map<_, _> = serde_json::from_str(&read("expected.json")).unwrap();
    for (name, expected) in cases {
        let source = Source::single(&name, read(&name));
        let launch = draft(&source, Device::find("h100").unwrap(), &Choices::default()).unwrap().launch;
        let session = launch.map_err(|errors| errors[0].message.clone()).and_then(|launch| {
            let scenario = Scenario {
                source,
                launch,
                device: "h100".into(),
                overrides: Default::default(),
                check: true,
            };
            Session::new(&scenario).map_err(|failure| failure.render(&scenario.source))
        });
        if expected.get("refused_naming").is_some() {
            assert!(session.err().unwrap().contains("grid"), "{name}");
            continue;
        }
        let mut session = session.unwrap();
        session.run(u64::MAX).unwrap();
        let findings = session.machine().findings();
        assert_eq!(
            serde_json::json!(findings.iter().map(|it| it.kind).collect::<Vec<_>>()),
            expected["findings"],
            "{name}"
        );
        for finding in findings {
            assert!(
                expected["lines"].as_array().unwrap().contains(&finding.place.span.line.into()),
                "{name}"
            );
        }
    }
}
