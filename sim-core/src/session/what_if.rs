//! A device that does not exist, to find out what a kernel depends on.

use crate::device::{Device, Ideal, Timing};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WhatIf {
    /// Of the real wait for L2 and for DRAM.
    pub latency_percent: u32,
    /// Of DRAM's real bandwidth.
    pub bandwidth_percent: u32,
    /// The SMs that are given blocks. Without it, all of them.
    pub sms: Option<u32>,
    pub ideal: Ideal,
}

impl Default for WhatIf {
    fn default() -> Self {
        Self { latency_percent: 100, bandwidth_percent: 100, sms: None, ideal: Ideal::NONE }
    }
}

impl WhatIf {
    /// Percentages beyond these are brought within them.
    pub const PERCENTS: RangeInclusive<u32> = 25..=400;

    pub fn is_altered(&self) -> bool {
        *self != Self::default()
    }

    pub fn sms_of(&self, device: &Device) -> u32 {
        self.sms.map_or(device.sms(), |sms| sms.clamp(1, device.sms()))
    }

    pub fn dram_gigabytes_per_second(&self, device: &Device) -> f64 {
        device.dram.gigabytes_per_second * (f64::from(bounded(self.bandwidth_percent)) / 100.0)
    }

    pub(super) fn apply(&self, device: &Device) -> (Device, Timing) {
        let (mut altered, mut timing) = (device.clone(), device.timing());
        altered.dram.gigabytes_per_second = self.dram_gigabytes_per_second(device);
        let Timing { l2, dram, .. } = &mut timing;
        for latency in [&mut l2.hit_latency, &mut l2.latency_spread, &mut l2.far_latency, &mut dram.latency] {
            *latency = *latency * bounded(self.latency_percent) / 100;
        }
        timing.l1.ideal = self.ideal;
        (altered, timing)
    }
}

fn bounded(percent: u32) -> u32 {
    percent.clamp(*WhatIf::PERCENTS.start(), *WhatIf::PERCENTS.end())
}
