//! `warpscope run`.

use crate::describe::{self, Described};
use crate::job::Input;
use crate::options::{Excerpt, RunOptions};
use crate::outcome::{Outcome, Stop, print, print_json};
use crate::{occupancy, simulate};
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;
use sim_core::device::{Device, Occupancy};
use sim_core::diagnosis::Diagnosis;
use sim_core::execute::{DeviceBuffer, GlobalMemory};
use sim_core::launch::text::{format_scalar, format_sides};
use sim_core::report::{Listed, Profile, Setup};
use sim_core::source::Source;
use std::collections::BTreeMap;
use std::ops::Range;

const MOST_PRINTED: u64 = 1 << 24;

#[derive(Serialize)]
struct Report<'a> {
    kernel: &'a str,
    device: &'a str,
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared_bytes: u32,
    static_shared_bytes: u32,
    spill_bytes: u32,
    blocks_per_sm: u32,
    #[serde(flatten)]
    profile: &'a Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    checksums: Option<Vec<Option<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    printed: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    buffers: BTreeMap<&'a str, Vec<serde_json::Value>>,
    values: Vec<Described<'a>>,
    occupancy: &'a Occupancy,
    #[serde(skip_serializing_if = "Option::is_none")]
    listing: Option<&'a [Listed]>,
}

pub fn report(options: &RunOptions) -> Outcome {
    let (input, common) = (Input::read(&options.launch)?, &options.launch.common);
    let job = input.job(options.launch.kernel.as_deref())?;
    let say = |text: &str| if common.json { Ok(()) } else { print(text) };
    say(&describe::table(&job, &input.source))?;
    describe::others(&job).map_or(Ok(()), |others| say(&others))?;
    let scenario = input.scenario(job.launch?, false)?;
    let mut session = simulate::start(&scenario)?;
    let setup = session.setup();
    excerpts(session.machine().memory(), &options.print)?;
    if options.listing {
        say(&listing(&setup, &input.source))?;
    }
    let profile =
        if options.estimate { simulate::estimate } else { simulate::finish }(&mut session, &scenario);
    let machine = session.machine();
    // What a kernel printed before it went wrong is often the best clue.
    if !machine.printed().is_empty() {
        say(&format!("\n{}", machine.printed().trim_end_matches('\n')))?;
    }
    let (profile, shown) = (profile?, excerpts(machine.memory(), &options.print)?);
    if !common.json {
        shown.into_iter().try_for_each(|(buffer, elements)| print(&buffer_table(buffer, elements)))?;
        print(&summary(common.device, &setup, &profile))?;
        let Diagnosis { headline, sentences, .. } = simulate::diagnose(&session, &scenario, &profile)?;
        return print(&format!("\n{headline}\n  {}", sentences.join("\n  ")));
    }
    let checksum = |position| machine.memory().buffer(position).map(DeviceBuffer::checksum);
    print_json(&Report {
        kernel: &setup.kernel,
        device: common.device.id,
        grid: setup.grid,
        block: setup.block,
        dynamic_shared_bytes: setup.dynamic_shared_bytes,
        static_shared_bytes: setup.static_shared_bytes,
        spill_bytes: setup.spill_bytes,
        blocks_per_sm: setup.occupancy.blocks_per_sm,
        profile: &profile,
        checksums: (!options.estimate).then(|| (0..scenario.launch.args.len()).map(checksum).collect()),
        printed: (!options.estimate).then(|| machine.printed()),
        buffers: shown
            .into_iter()
            .map(|(buffer, elements)| (&*buffer.name, numbers(buffer, elements)))
            .collect(),
        values: job.fields.iter().map(describe::described).collect(),
        occupancy: &setup.occupancy,
        listing: options.listing.then_some(&setup.listing),
    })
}

fn excerpts<'a>(
    memory: &'a GlobalMemory,
    wanted: &[Excerpt],
) -> Outcome<Vec<(&'a DeviceBuffer, Range<u64>)>> {
    let find = |Excerpt { buffer: name, elements }: &Excerpt| {
        let buffer = memory.buffers().iter().find(|buffer| buffer.name == *name).ok_or_else(|| {
            let names: Vec<_> = memory.buffers().iter().map(|buffer| &*buffer.name).collect();
            Stop::wrong_call(format!(
                "there is no buffer called {name}; the launch has [{}]",
                names.join(", ")
            ))
        })?;
        let elements = elements.start..elements.end.min(buffer.len);
        if elements.start > elements.end || elements.end - elements.start > MOST_PRINTED {
            let len = buffer.len;
            return Err(Stop::wrong_call(format!(
                "{name} has {len} elements; --print takes a range of them, of at most {MOST_PRINTED}"
            )));
        }
        Ok((buffer, elements))
    };
    wanted.iter().map(find).collect()
}

/// Infinities and NaNs become strings.
fn numbers(buffer: &DeviceBuffer, elements: Range<u64>) -> Vec<serde_json::Value> {
    let number = |text: String| text.parse().map_or_else(|_| text.into(), serde_json::Value::Number);
    elements.map(|index| number(element_text(buffer, index))).collect()
}

fn element_text(buffer: &DeviceBuffer, index: u64) -> String {
    if buffer.value(index).is_nan() {
        "nan".into()
    } else {
        format_scalar(buffer.bits(index), buffer.element)
    }
}

fn buffer_table(buffer: &DeviceBuffer, elements: Range<u64>) -> String {
    const COLUMNS: u64 = 8;
    let width = elements.clone().map(|index| element_text(buffer, index).len()).max().unwrap_or(0);
    let mut table = format!("\n{}[{elements:?}] of {} {}", buffer.name, buffer.len, buffer.element.name());
    for index in elements.clone() {
        if (index - elements.start).is_multiple_of(COLUMNS) {
            table += &format!("\n{index:8}:");
        }
        table += &format!(" {:>width$}", element_text(buffer, index));
    }
    table
}

fn listing(setup: &Setup, source: &Source) -> String {
    let row = |(pc, listed): (usize, &Listed)| {
        let place = if listed.span.line == 0 { String::new() } else { describe::place(source, listed.span) };
        format!("\n{pc:5}  {:56}  {place}", listed.text).trim_end().to_owned()
    };
    setup.listing.iter().enumerate().map(row).collect()
}

fn summary(device: &Device, setup: &Setup, profile: &Profile) -> String {
    /// States with a smaller share of all warp cycles are left out.
    const LEAST_SHARE: f64 = 0.01;
    let (kernel, launch) = (HumanCount(profile.kernel_cycles), HumanCount(profile.launch_cycles));
    let estimated = match profile.estimate {
        None => String::new(),
        Some([_, u64::MAX]) => " at least (an estimate, which found no end)".into(),
        Some([low, high]) => {
            format!(" (an estimate, between {} and {} cycles)", HumanCount(low), HumanCount(high))
        }
    };
    let spills =
        if setup.spill_bytes > 0 { format!(", {} bytes spilled", setup.spill_bytes) } else { String::new() };
    let shared = setup.static_shared_bytes + setup.dynamic_shared_bytes;
    let rows = [
        ("Device", format!("{} ({})", device.name, device.standing.description())),
        ("Launch", format!("grid {}, block {}", format_sides(setup.grid), format_sides(setup.block))),
        ("Time", format!("{:.2} µs, {kernel} cycles{estimated}", profile.kernel_microseconds)),
        ("", format!("and {launch} cycles that any launch costs, {} in all", HumanCount(profile.cycles))),
        (
            "Resources",
            format!(
                "{} registers a thread{spills}, {shared} bytes of shared memory a block",
                setup.registers
            ),
        ),
        ("Occupancy", occupancy::summary(device, &setup.occupancy)),
        ("", format!("{:.1}% achieved", profile.achieved_occupancy_percent)),
        ("Instructions", format!("{} warp instructions", HumanCount(profile.warp_instructions))),
        (
            "Global memory",
            format!(
                "{} sectors loaded and {} stored; {:.0}% hit in L1 and {:.0}% in L2",
                HumanCount(profile.global_load_sectors),
                HumanCount(profile.global_store_sectors),
                profile.l1_hit_percent,
                profile.l2_hit_percent
            ),
        ),
        (
            "DRAM",
            format!(
                "{} read and {} written",
                HumanBytes(profile.dram_read_bytes),
                HumanBytes(profile.dram_write_bytes)
            ),
        ),
        (
            "Shared memory",
            format!(
                "{} wavefronts loaded and {} stored",
                HumanCount(profile.shared_load_wavefronts),
                HumanCount(profile.shared_store_wavefronts)
            ),
        ),
    ];
    let mut states: Vec<_> = profile.stalls.iter().filter(|(_, share)| **share >= LEAST_SHARE).collect();
    states.sort_by(|a, b| b.1.total_cmp(a.1));
    let states = states.into_iter().enumerate().map(|(row, (state, share))| {
        let text = format!("{:2.0}% {} ({})", 100.0 * share, state.plain_name(), state.nsight_name());
        (if row == 0 { "Warps were" } else { "" }, text)
    });
    rows.into_iter().chain(states).map(|(label, text)| format!("\n{label:15}{text}")).collect()
}
