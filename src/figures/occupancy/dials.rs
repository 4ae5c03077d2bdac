//! What each of the three sliders reads, offers and sets.

use super::slider::{Dial, slider};
use crate::lab::Lab;
use crate::lab::job::LOWEST_CAP;
use crate::ui::format::{bytes, grouped};
use leptos::prelude::*;
use sim_core::device::{Demand, KB, MAX_THREADS_PER_BLOCK};
use sim_core::launch::text::format_sides;

pub fn view(lab: Lab) -> AnyView {
    view! { <div class="dials">{[THREADS, REGISTERS, SHARED].map(|dial| slider(lab, dial))}</div> }.into_any()
}

const THREADS: Dial = Dial {
    term: "thread",
    name: "Threads",
    unit: "per block",
    format: grouped,
    value: |_, demand| demand.threads,
    stops: |lab, _| {
        let declared = lab.job.read().thread_counts();
        declared.unwrap_or_else(|| [1].into_iter().chain((32..=MAX_THREADS_PER_BLOCK).step_by(32)).collect())
    },
    demand_at: |lab, demand, threads| {
        let job = lab.job.read();
        let shared = job.launch_with(Some(threads)).map_or(0, |launch| launch.dynamic_shared_bytes);
        Demand { threads, dynamic_shared_bytes: shared.saturating_add(job.shared), ..demand }
    },
    set: |job, threads| {
        job.threads = Some(threads);
        job.threads = job.launch().map(|launch| launch.threads_per_block()).or(job.threads);
    },
    note: |lab, _| match lab.shape.get() {
        Some(shape) if shape.block[1..] != [1, 1] => format_sides(shape.block),
        _ if lab.job.read().thread_counts().is_some_and(|counts| counts.len() == 1) => {
            "fixed by the code".into()
        }
        _ => String::new(),
    },
};

const REGISTERS: Dial = Dial {
    term: "registers",
    name: "Registers",
    unit: "per thread",
    format: grouped,
    value: |_, demand| demand.registers,
    stops: |lab, _| {
        let least = lab.run.needs.get().map_or(1, |needs| needs.registers.min(LOWEST_CAP));
        (least..=lab.device.get().residency.max_registers_per_thread).collect()
    },
    demand_at: |_, demand, registers| Demand { registers, ..demand },
    set: |job, registers| {
        job.registers = Some(if job.example.is_some() { registers.clamp(1, 255) } else { registers })
    },
    note: |lab, demand| {
        let Some(needs) = lab.run.needs.get() else { return String::new() };
        match lab.run.setup.read().as_ref().map_or(0, |setup| setup.spill_bytes) {
            _ if demand.registers == needs.registers => "as compiled".into(),
            0 => format!("needs {}", needs.registers),
            spilled => format!("needs {}, spills {}", needs.registers, bytes(spilled)),
        }
    },
};

const SHARED: Dial = Dial {
    term: "shared",
    name: "Shared memory",
    unit: "bytes per block",
    format: bytes,
    value: |lab, _| lab.job.read().shared,
    stops: |lab, demand| {
        let room = lab.device.get().shared.max_per_block.saturating_sub(own_shared(lab, demand));
        (0..=room).step_by(KB as usize).collect()
    },
    demand_at: |lab, demand, extra| Demand {
        dynamic_shared_bytes: demand.dynamic_shared_bytes - lab.job.read().shared + extra,
        ..demand
    },
    set: |job, extra| job.shared = if job.example.is_some() { extra.min(KB * KB) } else { extra },
    note: |lab, demand| match own_shared(lab, demand) {
        0 => String::new(),
        own => format!("{} +", bytes(own)),
    },
};

/// What the kernel needs before the slider adds to it.
fn own_shared(lab: Lab, demand: Demand) -> u32 {
    (demand.dynamic_shared_bytes - lab.job.read().shared).saturating_add(demand.static_shared_bytes)
}
