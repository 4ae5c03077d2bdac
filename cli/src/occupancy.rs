//! `warpscope occupancy`.

use crate::options::OccupancyOptions;
use crate::outcome::{Outcome, Stop, print, print_json};
use serde::Serialize;
use sim_core::device::{Demand, Device, Limit, Occupancy};

const OPT_IN_NOTE: &str = "More than 48 KB of shared memory: this assumes that the program opts in with \
                           cudaFuncSetAttribute(cudaFuncAttributeMaxDynamicSharedMemorySize).";

#[derive(Serialize)]
struct Report<'a> {
    device: &'a str,
    #[serde(flatten)]
    occupancy: &'a Occupancy,
    note: Option<&'a str>,
}

pub fn report(options: &OccupancyOptions) -> Outcome {
    let device = options.common.device;
    let occupancy = device.occupancy(&Demand {
        barriers: options.barriers,
        carve_out_percent: options.carve_out,
        ..Demand::new(options.threads, options.registers, options.shared)
    });
    let note = occupancy.uses_opt_in.then_some(OPT_IN_NOTE);
    if options.common.json {
        print_json(&Report { device: device.id, occupancy: &occupancy, note })?;
    } else if occupancy.reason.is_some() {
        print(&format!("{}: 0 blocks on an SM", device.name))?;
    } else {
        print(&format!("{}: {}\n\n{}", device.name, summary(device, &occupancy), table(&occupancy)))?;
        if let Some(note) = note {
            print(&format!("\n{note}"))?;
        }
    }
    occupancy.reason.map_or(Ok(()), |reason| Err(Stop::fault(format!("the launch cannot run: {reason}"))))
}

pub fn summary(device: &Device, occupancy: &Occupancy) -> String {
    let limits: Vec<_> = occupancy.limited_by.iter().map(|limit| limit.name()).collect();
    format!(
        "{}% occupancy ({} block{}, {} of {} warps on an SM), limited by {}",
        (occupancy.percent * 10.0).round() / 10.0,
        occupancy.blocks_per_sm,
        if occupancy.blocks_per_sm == 1 { "" } else { "s" },
        occupancy.warps_per_sm,
        device.residency.warps,
        limits.join(" and ")
    )
}

fn table(occupancy: &Occupancy) -> String {
    let row = |name: &str, cells: [String; 5]| {
        format!("{name:24}{}", cells.map(|cell| format!("{cell:>15}")).concat())
    };
    let mut rows = vec![row(
        "",
        ["a block asks", "and is given", "an SM has", "blocks allowed", "left over"].map(String::from),
    )];
    for limit in Limit::ALL {
        let resource = occupancy.resource(limit);
        let Some(blocks) = resource.blocks else { continue };
        let unit = match limit {
            Limit::Warps => " (threads)",
            Limit::SharedMemory => " (bytes)",
            _ => "",
        };
        let cells =
            [resource.asked_per_block, resource.allotted_per_block, resource.capacity, blocks, resource.left];
        rows.push(row(&format!("{}{unit}", limit.name()), cells.map(|cell| cell.to_string())));
    }
    rows.join("\n")
}
