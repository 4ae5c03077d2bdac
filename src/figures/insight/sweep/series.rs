//! The jobs of a sweep, and running them: an estimate of each first, then each exactly where that is quick.

use crate::lab::focus::Axis;
use crate::lab::job::{Job, LOWEST_CAP};
use crate::lab::{Lab, errand};
use crate::ui::format::{bytes, grouped};
use leptos::prelude::*;
use sim_core::device::{DEVICES, KB, Standing};
use sim_core::report::Profile;
use sim_core::session::WhatIf;
use warpscope_worker::{Errand, Needs, Returned};

const THREADS: [u32; 10] = [32, 64, 96, 128, 192, 256, 384, 512, 768, 1024];
const REGISTERS: [u32; 10] = [LOWEST_CAP, 32, 40, 48, 64, 80, 96, 128, 168, 255];
/// More shared memory is tried where it leaves an SM with this many blocks.
const BLOCKS: [u32; 10] = [24, 16, 12, 8, 6, 5, 4, 3, 2, 1];

#[derive(Clone, PartialEq)]
pub struct Step {
    pub label: String,
    pub job: Job,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Pending,
    Refused,
    Measured { profile: Box<Profile>, occupancy_percent: f64, spill_bytes: u32 },
}

impl Outcome {
    pub fn profile(&self) -> Option<&Profile> {
        if let Self::Measured { profile, .. } = self { Some(profile) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Series {
    pub steps: Memo<Vec<Step>>,
    /// One for each step.
    pub outcomes: RwSignal<Vec<Outcome>>,
    /// The step to run, and whether exactly.
    pub next: Memo<Option<(usize, bool)>>,
}

impl Series {
    pub fn new(lab: Lab, axis: Memo<Axis>) -> Self {
        let steps = Memo::new(move |_| {
            lab.run.needs.get().map_or(Vec::new(), |needs| steps(&lab.job.read(), axis.get(), needs))
        });
        let outcomes = RwSignal::new(Vec::new());
        Effect::new(move || outcomes.set(vec![Outcome::Pending; steps.read().len()]));
        let next = Memo::new(move |_| {
            let outcomes = outcomes.read();
            let improvable = |outcome: &Outcome| {
                outcome
                    .profile()
                    .is_some_and(|profile| profile.estimate.is_some() && profile.is_quick_to_simulate())
            };
            let unknown = outcomes.iter().position(|outcome| *outcome == Outcome::Pending);
            unknown.map(|at| (at, false)).or_else(|| Some((outcomes.iter().position(improvable)?, true)))
        });
        Effect::new(move || {
            let steps = steps.read();
            let Some((at, exact)) = next.get().filter(|&(at, _)| lab.in_view.get() && at < steps.len())
            else {
                return;
            };
            errand::send(
                &steps[at].job,
                if exact { Errand::Simulate } else { Errand::Estimate },
                move |answer| {
                    let outcome = match answer {
                        Ok(Returned::Totals { profile, occupancy_percent, spill_bytes }) => {
                            Outcome::Measured { profile, occupancy_percent, spill_bytes }
                        }
                        _ => Outcome::Refused,
                    };
                    outcomes.update(|outcomes| {
                        outcomes.get_mut(at).into_iter().for_each(|held| *held = outcome.clone())
                    });
                },
            );
        });
        Self { steps, outcomes, next }
    }
}

/// They do not depend on the job's own place on the axis, so moving along it starts nothing again.
fn steps(job: &Job, axis: Axis, needs: Needs) -> Vec<Step> {
    let step = |label: String, change: &dyn Fn(&mut Job)| {
        let mut job = job.clone();
        change(&mut job);
        Step { label, job }
    };
    match axis {
        Axis::Threads => {
            let counts = job.thread_counts().unwrap_or(THREADS.into());
            counts
                .into_iter()
                .map(|threads| step(grouped(threads), &|job| job.threads = Some(threads)))
                .collect()
        }
        Axis::Registers => {
            let most = job.device.residency.max_registers_per_thread;
            let tried = (1..=most).filter(|count| *count == needs.registers || REGISTERS.contains(count));
            tried
                .map(|count| {
                    step(grouped(count), &|job| job.registers = (count != needs.registers).then_some(count))
                })
                .collect()
        }
        Axis::Shared => {
            let (mut steps, mut before) = (Vec::new(), u32::MAX);
            for extra in (0..=job.device.shared.max_per_block).step_by(KB as usize) {
                let step = step(format!("+ {}", bytes(extra)), &|job| job.shared = extra);
                let blocks = step
                    .job
                    .demand(Some(needs))
                    .map_or(0, |demand| job.device.occupancy(&demand).blocks_per_sm);
                if extra == 0 || blocks < before && BLOCKS.contains(&blocks) {
                    steps.push(step);
                    before = blocks;
                }
            }
            steps
        }
        Axis::Device => {
            let real = DEVICES.iter().filter(|device| device.standing != Standing::MadeUp);
            let what_if = WhatIf { sms: None, ..job.what_if };
            real.map(|device| {
                step(device.name.trim_start_matches("GeForce ").into(), &|job| {
                    (job.device, job.what_if) = (device, what_if)
                })
            })
            .collect()
        }
    }
}
