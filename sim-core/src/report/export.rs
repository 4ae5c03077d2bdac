//! A run in formats that other programs read.

use super::{InstructionCost, Listed, Profile, Setup, Timeline, WarpState};
use serde_json::{Value, json};

/// The launch and its totals, under the keys that the command uses.
fn totals(setup: &Setup, profile: &Profile) -> Value {
    let mut totals = json!(profile);
    for (key, value) in [
        ("kernel", json!(setup.kernel)),
        ("device", json!(setup.device)),
        ("grid", json!(setup.grid)),
        ("block", json!(setup.block)),
        ("blocks_per_sm", json!(setup.occupancy.blocks_per_sm)),
        ("static_shared_bytes", json!(setup.static_shared_bytes)),
        ("dynamic_shared_bytes", json!(setup.dynamic_shared_bytes)),
        ("spill_bytes", json!(setup.spill_bytes)),
    ] {
        totals[key] = value;
    }
    totals
}

pub fn results_json(setup: &Setup, profile: &Profile) -> String {
    let mut results = totals(setup, profile);
    results["listing"] = json!(setup.listing);
    format!("{results:#}\n")
}

/// A spreadsheet would take text that starts with one of these signs for a formula.
fn text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// A row for each total. Nested ones have names such as `stalls.barrier`.
pub fn totals_csv(setup: &Setup, profile: &Profile) -> String {
    fn rows(name: &str, value: &Value) -> String {
        let inner = |key: &str, value| rows(format!("{name}.{key}").trim_start_matches('.'), value);
        match value {
            _ if name == "instructions" => String::new(),
            Value::Object(fields) => fields.iter().map(|(key, value)| inner(key, value)).collect(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(at, item)| inner(&at.to_string(), item)).collect()
            }
            Value::Null => String::new(),
            Value::String(text) => format!("{name},{}\r\n", text_cell(text)),
            _ => format!("{name},{value}\r\n"),
        }
    }
    format!("name,value\r\n{}", rows("", &totals(setup, profile)))
}

/// A row for each instruction, with the line of `source` that it comes from.
pub fn instructions_csv(setup: &Setup, profile: &Profile, source: &str) -> String {
    let (lines, estimated): (Vec<&str>, _) = (source.lines().collect(), profile.estimate.is_some());
    let row = |(at, (listed, cost)): (usize, (&Listed, &InstructionCost))| {
        let Listed { text, span, live_registers, spills, .. } = listed;
        let InstructionCost { issued, lanes, cycles, pieces, bytes, .. } = cost;
        let (line, text) = (span.line, text_cell(text));
        let source = text_cell(lines.get((line as usize).wrapping_sub(1)).map_or("", |line| line.trim()));
        format!(
            "{at},{text},{line},{source},{live_registers},{spills},{issued},{lanes},{cycles},{pieces},{bytes},{estimated}\r\n"
        )
    };
    let heading = "index,instruction,line,source,live_registers,spills,issued,lanes,warp_cycles,sectors_or_passes,bytes,estimated";
    let rows: String = setup.listing.iter().zip(&profile.instructions).enumerate().map(row).collect();
    format!("{heading}\r\n{rows}")
}

/// In the Trace Event Format. Its clock is too coarse for cycles, so each is written as a microsecond.
pub fn chrome_trace(timeline: &Timeline, listing: &[Listed], schedulers: u32) -> String {
    const WARPS: u32 = 1;
    const BLOCKS: u32 = 2;
    const SLOTS_PER_SM: u32 = 100;
    let mut events: Vec<String> = Vec::new();
    let naming = |kind: &str, [pid, tid]: [u32; 2], name: String| {
        format!(
            r#"{{"ph":"M","name":"{kind}_name","pid":{pid},"tid":{tid},"args":{{"name":{}}}}}"#,
            json!(name)
        )
    };
    let slice = |[pid, tid]: [u32; 2], name: &str, from: u32, to: u32, args: String| {
        let (ts, end) = (from.max(timeline.from), to.min(timeline.to));
        (ts < end).then(|| {
            format!(
                r#"{{"ph":"X","name":{},"pid":{pid},"tid":{tid},"ts":{ts},"dur":{},"args":{{{args}}}}}"#,
                json!(name),
                end - ts
            )
        })
    };
    events.push(naming(
        "process",
        [WARPS, 0],
        format!("Warps of SM {} (1 us stands for 1 cycle)", timeline.watched_sm),
    ));
    events.push(naming("process", [BLOCKS, 0], "Blocks on every SM".into()));
    let mut rows = std::collections::BTreeSet::new();
    for track in &timeline.warps {
        // Thread 0 means something else to trace viewers.
        let (number, row) = (track.number(schedulers), [WARPS, track.number(schedulers) + 1]);
        events.extend(
            rows.insert(row)
                .then(|| naming("thread", row, format!("Warp {number}, scheduler {}", track.scheduler))),
        );
        for spell in &track.spells {
            let Some(listed) = listing.get(spell.instruction as usize) else { continue };
            let name =
                if spell.state == WarpState::Selected { &listed.text } else { spell.state.plain_name() };
            let (block, line, lanes) = (track.block, listed.span.line, spell.lanes.count_ones());
            let args = format!(
                r#""block":{block},"line":{line},"instruction":{},"lanes":{lanes}"#,
                spell.instruction
            );
            events.extend(slice(row, name, spell.from, spell.to, args));
        }
    }
    for visit in &timeline.visits {
        let row = [BLOCKS, (visit.sm + 1) * SLOTS_PER_SM + visit.slot];
        events.extend(
            rows.insert(row).then(|| naming("thread", row, format!("SM {}, slot {}", visit.sm, visit.slot))),
        );
        let (name, end) = (format!("Block {}", visit.block), visit.retired.unwrap_or(timeline.to));
        events.extend(slice(row, &name, visit.started, end, String::new()));
    }
    for activity in &timeline.activity {
        let (ts, [l2, dram]) =
            (activity.from, [activity.l2_share, activity.dram_share].map(|share| (100.0 * share) as u32));
        events.push(format!(r#"{{"ph":"C","name":"Percent of peak","pid":{BLOCKS},"ts":{ts},"args":{{"L2":{l2},"DRAM":{dram}}}}}"#));
    }
    format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
}

#[cfg(test)]
mod tests {
    use super::super::sample::two_warps;
    use super::*;

    #[test]
    fn text_is_never_a_formula_or_a_second_cell() {
        let cells = ["=cmd()", "@P0 EXIT", " -x;", "f(\"a\", b)"].map(text_cell);
        assert_eq!(cells, ["\"'=cmd()\"", "\"'@P0 EXIT\"", "\"' -x;\"", "\"f(\"\"a\"\", b)\""]);
    }

    #[test]
    fn a_trace_has_a_slice_for_each_spell_and_block() {
        let listing = ["LDG \"a\"", "FADD"].map(|text| Listed { text: text.into(), ..Listed::default() });
        let trace: Value = serde_json::from_str(&chrome_trace(&two_warps(), &listing, 4)).unwrap();
        let slices = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
        let slices: Vec<_> = slices.map(|event| json!([event["name"], event["ts"], event["dur"]])).collect();
        assert_eq!(slices[..2], [json!(["LDG \"a\"", 10, 1]), json!(["waiting for memory", 11, 99])]);
        assert_eq!((slices.len(), &slices[5]), (7, &json!(["Block 0", 10, 101])));
    }
}
