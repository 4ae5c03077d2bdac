//! The occupancy and what limits it, beside the time that the kernel takes.

use crate::lab::Lab;
use crate::ui::format::{counted, duration, grouped, listed, percent};
use crate::ui::tip::{glossed, term};
use leptos::prelude::*;
use sim_core::device::Occupancy;
use sim_core::report::Profile;

pub fn view(lab: Lab) -> AnyView {
    let share =
        move || lab.occupancy.read().as_ref().map_or("…".into(), |occupancy| percent(occupancy.percent));
    let why = Memo::new(move |_| {
        lab.occupancy.read().as_ref().map(|found| explain(found) + &shortfall(lab, found)).unwrap_or_default()
    });
    view! {
        <div class="verdict">
            <p class="share"><b>{share}</b> {term("occupancy", "occupancy")}</p>
            {lab.job.read_untracked().example.map(|_| time(lab))}
            <p class="why">{move || glossed(&why.read())}</p>
        </div>
    }
    .into_any()
}

fn explain(occupancy: &Occupancy) -> String {
    if let Some(reason) = &occupancy.reason {
        return format!("No block fits: {reason}.");
    }
    let limits: Vec<_> = occupancy.limited_by.iter().map(|limit| limit.name()).collect();
    format!(
        "An SM can hold {} of {}, limited by {}.{}",
        counted(occupancy.blocks_per_sm, "block"),
        counted(occupancy.warps_per_block, "warp"),
        listed(&limits),
        if occupancy.uses_opt_in { " Above 48 KB, a program must opt in." } else { "" }
    )
}

/// Occupancy is only an upper bound where the grid cannot fill the chip.
fn shortfall(lab: Lab, occupancy: &Occupancy) -> String {
    let most = lab.shape.get().map(|shape| shape.blocks().div_ceil(lab.device.get().sms().into()));
    let too_few = most.filter(|&most| most < occupancy.blocks_per_sm.into());
    too_few.map_or(String::new(), |most| format!(" This small grid gives none more than {most}."))
}

fn time(lab: Lab) -> AnyView {
    let profile = lab.run.profile;
    let read = move |field: fn(&Profile) -> u64| move || profile.read().as_ref().map(field);
    let estimated = Memo::new(move |_| profile.read().as_ref().map(|profile| profile.estimate.is_some()));
    let figure = move || match (profile.read().as_ref(), estimated.get()) {
        (Some(profile), Some(true)) => {
            let open_ended = matches!(profile.estimate, Some([_, u64::MAX]));
            format!("{} {}", if open_ended { '>' } else { '≈' }, duration(profile.kernel_microseconds))
        }
        (Some(profile), _) => duration(profile.kernel_microseconds),
        (None, _) if lab.run.trouble.read().is_some() => "–".into(),
        (None, _) => "…".into(),
    };
    let label = move || {
        if estimated.get() == Some(true) {
            term("estimate", "estimate")
        } else {
            term("kernel-time", "kernel time")
        }
    };
    let detail = move || {
        let profile = profile.get()?;
        let cycles = match profile.estimate {
            Some([least, u64::MAX]) => format!("at least {}", grouped(least)),
            Some([least, most]) if least < most => format!("{} to {}", grouped(least), grouped(most)),
            _ => grouped(profile.kernel_cycles),
        };
        Some(format!("{cycles} cycles, plus {} to launch", grouped(profile.launch_cycles)))
    };
    let working = move || estimated.get() != Some(false) && lab.run.trouble.read().is_none();
    let done = move || {
        lab.run.progress.get().map_or(0, |progress| progress.blocks_finished * 100 / progress.blocks.max(1))
    };
    view! {
        <p
            class="time"
            title=detail
            data-time=move || estimated.get().map(|estimated| if estimated { "estimate" } else { "exact" })
            data-cycles=read(|profile| profile.kernel_cycles)
            data-warp-instructions=read(|profile| profile.warp_instructions)
        >
            <b>{figure}</b>
            {label}
            <progress max="100" value=done hidden=move || !working() aria-label="Exact simulation" />
        </p>
    }
    .into_any()
}
