//! The best block sizes, the nearest changes that gain a block, and the room to spare.

use super::{adopt, capitalised};
use crate::lab::Lab;
use crate::ui::format::{bytes, counted, grouped, listed, percent};
use leptos::prelude::*;
use sim_core::device::{Demand, Device};

pub fn view(lab: Lab, device: &'static Device, demand: Demand) -> AnyView {
    let sizes = device.best_block_sizes(&demand);
    let best = match sizes.first() {
        Some(&threads) => format!("for {}", percent(device.occupancy(&Demand { threads, ..demand }).percent)),
        None => "none can run".into(),
    };
    let size = |threads: u32| {
        let current = (threads == demand.threads).to_string();
        let choose = move |_| lab.change(|job| job.threads = Some(threads));
        view! { <button aria-pressed=current on:click=choose>{grouped(threads)}</button> }
    };
    let gain = |changed: Demand| {
        let found = device.occupancy(&changed);
        view! {
            <button on:click=move |_| lab.change(|job| adopt(job, changed))>
                <span>{difference(device, &demand, &changed)}</span>
                <b>{format!("{}, {}", counted(found.blocks_per_sm, "block"), percent(found.percent))}</b>
            </button>
        }
    };
    // Smaller blocks always gain one, which is no use once the warp slots are full.
    let full = device.occupancy(&demand).warps_per_sm == device.residency.warps;
    let gains = if full { Vec::new() } else { device.gains(&demand) };
    let no_gain =
        if full { "Every warp slot is taken already." } else { "No one kind of change fits another block." };
    let no_gain = gains.is_empty().then_some(no_gain);
    let spare = device.headroom(&demand).map(|room| {
        format!(
            "Up to {} a thread and {} of shared memory would cost no block.",
            counted(room.registers, "register"),
            counted(room.shared_bytes, "byte")
        )
    });
    view! {
        <section class="advice">
            <h3>"Best block size " <small>{best}</small></h3>
            <div class="sizes">{sizes.into_iter().map(size).collect_view()}</div>
            <h3>"To gain a block"</h3>
            <div class="gains">{gains.into_iter().map(gain).collect_view()}{no_gain}</div>
            <p class="spare">{spare}</p>
        </section>
    }
    .into_any()
}

fn difference(device: &Device, from: &Demand, to: &Demand) -> String {
    let counts = [
        (from.threads, to.threads, "thread"),
        (from.registers, to.registers, "register"),
        (from.static_shared_bytes, to.static_shared_bytes, "static shared byte"),
        (from.dynamic_shared_bytes, to.dynamic_shared_bytes, "dynamic shared byte"),
        (from.barriers, to.barriers, "barrier"),
    ];
    let count = |(from, to, thing): (u32, u32, &str)| {
        let way = if to < from { "fewer" } else { "more" };
        (from != to).then(|| format!("{} ({} {way})", counted(to, thing), grouped(from.abs_diff(to))))
    };
    let mut parts: Vec<_> = counts.into_iter().filter_map(count).collect();
    if let Some(share) = to.carve_out_percent.filter(|&share| Some(share) != from.carve_out_percent) {
        parts.push(format!("a carve-out of {}", bytes(device.shared.preferred_carve_out(share))));
    }
    if to.opt_in != from.opt_in {
        parts.push("opt in to more than 48 KB".into());
    }
    capitalised(&listed(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
}
