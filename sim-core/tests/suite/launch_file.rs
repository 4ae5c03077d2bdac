//! Launch files. Whatever these tests read must open in every later release.

use sim_core::launch::file::{read, write};
use sim_core::launch::{Argument, Buffer, Element, Fill};

const EVERY_FORM: &str = r#"{
  "name": "every form",
  "source": "kernels/a.cu",
  "kernel": "scale<float, 4>",
  "grid": [4, 2],
  "block": [64, 1, 1],
  "dynamic_shared_bytes": 256,
  "max_registers": 32,
  "args": [
    {"type": "f32", "len": 512, "fill": "uniform:-1:1", "assumed": true},
    {"type": "i32", "len": 4, "fill": "values:1,-2"},
    {"inside": 0, "offset_bytes": 16},
    null,
    {"type": "f32", "value": 0.1},
    {"type": "f64", "value": "-inf"},
    {"type": "u64", "value": 18446744073709551615}
  ],
  "symbols": {"weights": {"type": "f16", "len": 9, "fill": "constant:0.5"}}
}"#;

#[test]
fn reads_every_form() {
    let launch = read(EVERY_FORM).unwrap().launch;
    assert_eq!((launch.grid, launch.dynamic_shared_bytes, launch.max_registers), ([4, 2, 1], 256, Some(32)));
    let between = Fill::Between { low: -1.0, high: 1.0 };
    let values = Fill::Data([1, 0, 0, 0, 0xfe, 0xff, 0xff, 0xff].into());
    assert_eq!(
        launch.args,
        [
            Argument::Buffer(Buffer { assumed: true, ..Buffer::new(Element::F32, 512, between) }),
            Argument::Buffer(Buffer::new(Element::I32, 4, values)),
            Argument::Inside { argument: 0, offset_bytes: 16 },
            Argument::Null,
            Argument::Scalar { element: Element::F32, bits: 0.1f32.to_bits().into() },
            Argument::Scalar { element: Element::F64, bits: f64::NEG_INFINITY.to_bits() },
            Argument::Scalar { element: Element::U64, bits: u64::MAX },
        ]
    );
    assert_eq!(launch.symbols[0].data.fill, Fill::Data([0, 0x38].into()));
}

#[test]
fn what_is_written_reads_back_the_same() {
    for text in include_str!("../../../validation/launches.jsonl").lines().chain([EVERY_FORM]) {
        let file = read(text).unwrap();
        assert_eq!(read(&write(&file)), Ok(file));
    }
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let pasted = format!("\u{feff}{}", EVERY_FORM.replace('\n', "\r\n").replace("  ", "\u{a0} "));
    assert_eq!(read(&pasted), read(EVERY_FORM));
    let scripted = EVERY_FORM.replace("[4, 2]", "[4.0, \"2\"]").replace("512", "5.12e2");
    assert_eq!(read(&scripted), read(EVERY_FORM));
}

#[test]
fn other_keys_are_listed_and_ignored() {
    let file = read(&EVERY_FORM.replace("max_registers", "registers")).unwrap();
    assert_eq!((file.launch.max_registers, file.ignored_keys), (None, vec!["registers".into()]));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, cause, line) in [
        ("uniform:-1:1", "random", "\"random\" is not a fill", 10),
        ("values:1,-2", "below:0", "K of 1 or more", 11),
        ("\"f64\"", "\"double\"", "unknown variant `double`", 15),
        ("[4, 2]", "[4, 2, 1, 1]", "one to three sides", 5),
        ("\"u64\"", "\"i32\"", "not a value of type i32", 16),
        ("\"len\": 4, ", "", "exactly one of", 11),
    ] {
        let message = read(&EVERY_FORM.replace(right, wrong)).unwrap_err();
        assert!(message.contains(cause) && message.contains(&format!("line {line} ")), "{message}");
    }
}
