//! Each resource of an SM, filled with whole blocks: what they use, what rounding wastes and what is left.

use crate::figures::panel::{key, keyed};
use crate::lab::Lab;
use crate::ui::format::{bytes, counted, grouped};
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::device::{Limit, Occupancy};
use sim_core::isa::WARP_SIZE;

pub fn view(lab: Lab) -> AnyView {
    let bars = move || {
        let occupancy = lab.occupancy.get()?;
        let shown = Limit::ALL
            .into_iter()
            .filter(|limit| *limit != Limit::Barriers || occupancy.limited_by.contains(limit));
        Some(shown.map(|limit| bar(&occupancy, limit)).collect_view())
    };
    let keys = vec![
        keyed("block", "one block".into_any()),
        keyed("rounding", term("rounding", "rounding")),
        keyed("waiting", "left over".into_any()),
    ];
    view! {
        <section class="figure resources">
            <header><h2>"What fits an SM"</h2></header>
            <div class="bars">{bars}</div>
            {key(keys)}
        </section>
    }
    .into_any()
}

fn bar(occupancy: &Occupancy, limit: Limit) -> AnyView {
    let resource = *occupancy.resource(limit);
    let (id, name, amount): (_, _, fn(u32) -> String) = match limit {
        Limit::Warps => ("warp-slots", "Warp slots", |threads| grouped(threads.div_ceil(WARP_SIZE as u32))),
        Limit::Blocks => ("block-slots", "Block slots", grouped),
        Limit::Registers => ("registers", "Registers", grouped),
        Limit::SharedMemory => ("shared", "Shared memory", bytes),
        Limit::Barriers => ("barrier", "Barriers", grouped),
    };
    let binds = occupancy.limited_by.contains(&limit);
    let room = match resource.blocks {
        Some(blocks) if binds => format!("the limit: {}", counted(blocks, "block")),
        Some(blocks) => format!("room for {blocks}"),
        None => "no limit".into(),
    };
    let taken = resource.used + resource.wasted;
    let label = format!(
        "{} used, {} lost to rounding and {} left over",
        amount(resource.used),
        amount(resource.wasted),
        amount(resource.left)
    );
    let used = u64::from(resource.asked_per_block) * 100 / u64::from(resource.allotted_per_block.max(1));
    let block = || view! { <i style=format!("flex-grow:{};--used:{used}%", resource.allotted_per_block) /> };
    let fine = resource.allotted_per_block < resource.capacity / 40;
    let blocks = if taken > 0 { occupancy.blocks_per_sm } else { 0 };
    view! {
        <div class="resource" class:binds=binds data-limit=id>
            <p>
                {term(id, name)}
                <small>{format!("{} of {}", amount(taken), amount(resource.capacity))}</small>
                <span class="room">{room}</span>
            </p>
            <div class="bar" class:fine=fine role="img" aria-label=label>
                {(0..blocks).map(|_| block()).collect_view()}
                <span style=format!("flex-grow:{}", resource.left) />
            </div>
        </div>
    }
    .into_any()
}
