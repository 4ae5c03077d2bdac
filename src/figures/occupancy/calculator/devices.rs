//! The same demand on every GPU.

use crate::lab::Lab;
use crate::ui::format::{counted, percent};
use leptos::prelude::*;
use sim_core::device::{DEVICES, Device};

pub fn view(lab: Lab) -> AnyView {
    let row = |device: &'static Device| {
        let found = Memo::new(move |_| {
            let found = lab.demand.get().map(|demand| device.occupancy(&demand));
            found.map_or((0, 0.0), |found| (found.blocks_per_sm, found.percent))
        });
        let blocks = move || match found.get().0 {
            0 => "cannot run".into(),
            blocks => counted(blocks, "block"),
        };
        view! {
            <button
                aria-pressed=move || (lab.device.get().id == device.id).to_string()
                style=move || format!("--full:{}%", found.get().1 as u32)
                on:click=move |_| lab.change(|job| job.device = device)
            >
                <span>{device.name.trim_start_matches("GeForce ")} " " <small>{format!("sm_{}", device.compute_capability)}</small></span>
                <small>{blocks}</small>
                <b>{move || percent(found.get().1)}</b>
            </button>
        }
    };
    view! {
        <section class="everywhere">
            <h3>"On every GPU"</h3>
            <p>"With the same figures. A compiler may choose other registers for another GPU."</p>
            <div>{DEVICES.iter().map(row).collect_view()}</div>
        </section>
    }
    .into_any()
}
