//! A pasted compiler log, and its kernels to pick from.

use super::adopt;
use crate::lab::Lab;
use crate::lab::job::Job;
use crate::ui::format::{bytes, counted, shortened};
use cpp_demangle::{DemangleOptions, Symbol};
use leptos::prelude::*;
use sim_core::device::{Device, LogError, LoggedKernel, read_log};
use std::fmt;

const LONGEST_NAME: usize = 2000;
const SAMPLE: &str = "Output of nvcc -Xptxas -v or cuobjdump -res-usage, such as\n\
                      ptxas info : Used 40 registers, 4096 bytes smem";

pub fn view(lab: Lab) -> AnyView {
    let pasted = lab.job.read_untracked().calculator.log.clone();
    let read = |text: &str| if text.trim().is_empty() { Ok(Vec::new()) } else { read_log(text) };
    let found = RwSignal::new(read(pasted.as_deref().unwrap_or("")));
    let paste = move |event| {
        let text = event_target_value(&event);
        let now = read(&text);
        let changed = now != *found.read_untracked();
        lab.change(|job| {
            let is_kept = !text.is_empty() && now != Err(LogError::TooLarge);
            job.calculator.log = is_kept.then(|| text.into());
            if changed {
                pick_first(job, now.as_deref().unwrap_or_default());
            }
        });
        found.set(now);
    };
    let list = move || match found.get() {
        Ok(kernels) => {
            (0..).zip(kernels).map(|(entry, kernel)| row(lab, entry, kernel)).collect_view().into_any()
        }
        Err(why) => view! { <p class="trouble" role="alert">{why.to_string()}</p> }.into_any(),
    };
    let note = move || {
        let found = found.read();
        let kernel = found.as_ref().ok()?.get(lab.job.read().calculator.entry as usize)?;
        Some(remarks(kernel, lab.device.get()))
    };
    view! {
        <details class="log" open=pasted.is_some()>
            <summary>"Paste a compiler log"</summary>
            <textarea
                rows="3"
                wrap="off"
                spellcheck="false"
                aria-label="Compiler log"
                placeholder=SAMPLE
                prop:value=pasted.as_deref().unwrap_or("").to_owned()
                on:input=paste
            />
            <div class="kernels">{list}</div>
            <small class="remarks">{note}</small>
        </details>
    }
    .into_any()
}

/// Prefers a kernel that was compiled for the chosen GPU.
fn pick_first(job: &mut Job, kernels: &[LoggedKernel]) {
    let target = Some(job.device.compute_capability);
    let entry = kernels.iter().position(|kernel| kernel.target == target).unwrap_or(0);
    match kernels.get(entry) {
        Some(kernel) => pick(job, entry as u32, kernel),
        None => job.calculator.entry = 0,
    }
}

fn pick(job: &mut Job, entry: u32, kernel: &LoggedKernel) {
    job.calculator.entry = entry;
    job.device = kernel.device(job.device).unwrap_or(job.device);
    if let Some(launch) = job.demand(None) {
        adopt(job, kernel.demand(job.device, launch));
    }
}

fn row(lab: Lab, entry: u32, kernel: LoggedKernel) -> AnyView {
    let name = readable(&kernel.symbol);
    let kernel = StoredValue::new(kernel);
    let figures = move || {
        let kernel = kernel.read_value();
        let target = kernel.target.map(|target| format!("sm_{target}, ")).unwrap_or_default();
        let shared = bytes(kernel.static_shared_bytes(lab.device.get()));
        format!("{target}{}, {shared} shared", counted(kernel.registers, "register"))
    };
    view! {
        <button
            title=name.clone()
            aria-pressed=move || (lab.job.read().calculator.entry == entry).to_string()
            on:click=move |_| lab.change(|job| pick(job, entry, &kernel.read_value()))
        >
            <code>{name.clone()}</code>
            <small>{figures}</small>
        </button>
    }
    .into_any()
}

/// What the log leaves out, and what was made of it.
fn remarks(kernel: &LoggedKernel, device: &'static Device) -> String {
    let target = match (kernel.target, kernel.device(device)) {
        (None, _) => Some("This log names no GPU, so choose yours above.".into()),
        (Some(target), None) => {
            Some(format!("No GPU here is sm_{target}: these figures are for the {}.", device.name))
        }
        (Some(target), Some(own)) => {
            (own != device).then(|| format!("It was compiled for sm_{target}, not for this GPU."))
        }
    };
    let reserve = (kernel.static_shared_bytes(device) < kernel.shared_bytes).then(|| {
        format!(
            "The log’s {} of shared memory include the 1 KB that the system reserves.",
            counted(kernel.shared_bytes, "byte")
        )
    });
    let spills = (kernel.spill_store_bytes > 0)
        .then(|| format!("It has {} of spill stores.", counted(kernel.spill_store_bytes, "byte")));
    let barriers = kernel.barriers.is_none().then(|| "One barrier is assumed.".into());
    let launch = Some("Threads and dynamic shared memory are chosen at launch: set them below.".into());
    [target, reserve, spills, barriers, launch].into_iter().flatten().collect::<Vec<String>>().join(" ")
}

fn readable(symbol: &str) -> String {
    let demangled = || {
        let mut name = Name(String::new());
        let parsed = Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
        let finished =
            parsed.structured_demangle(&mut name, &DemangleOptions::new().no_return_type()).is_ok();
        (finished || name.0.len() > LONGEST_NAME).then_some(name.0)
    };
    match symbol {
        "" => "Unnamed kernel".into(),
        _ => shortened(demangled().as_deref().unwrap_or(symbol), LONGEST_NAME),
    }
}

/// Stops the demangler once it is full: a short symbol can stand for a name of any length.
struct Name(String);

impl fmt::Write for Name {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}
