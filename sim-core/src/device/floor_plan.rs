//! Which SMs sit in which TPC and GPC. NVIDIA gives totals only, so the layout is illustrative.

use super::Device;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gpc {
    pub tpcs: Vec<Tpc>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tpc {
    /// Each SM's number, or `None` where it is fused off.
    pub sms: Vec<Option<u32>>,
}

impl Device {
    /// The full die. SM numbers are dealt to the working GPCs in turn, a TPC at a time.
    pub fn floor_plan(&self) -> Vec<Gpc> {
        let sms_per_tpc = self.full_die.sms / self.full_die.tpcs;
        let tpc = |gpc: u32, row: u32| {
            let dealt = row * self.enabled.gpcs + gpc;
            let works = gpc < self.enabled.gpcs && dealt < self.enabled.tpcs;
            Tpc { sms: (0..sms_per_tpc).map(|sm| works.then_some(dealt * sms_per_tpc + sm)).collect() }
        };
        let rows = self.full_die.tpcs / self.full_die.gpcs;
        (0..self.full_die.gpcs)
            .map(|gpc| Gpc { tpcs: (0..rows).map(|row| tpc(gpc, row)).collect() })
            .collect()
    }

    pub fn gpc_of(&self, sm: u32) -> u32 {
        sm / (self.full_die.sms / self.full_die.tpcs) % self.enabled.gpcs
    }
}

#[cfg(test)]
mod tests {
    use crate::device::DEVICES;

    #[test]
    fn every_working_sm_appears_once_on_the_full_die() {
        for device in &DEVICES {
            let (mut places, mut numbers) = (0, Vec::new());
            for (index, gpc) in (0..).zip(device.floor_plan()) {
                for sm in gpc.tpcs.into_iter().flat_map(|tpc| tpc.sms) {
                    assert!(sm.is_none_or(|sm| device.gpc_of(sm) == index));
                    places += 1;
                    numbers.extend(sm);
                }
            }
            numbers.sort_unstable();
            assert_eq!(places, device.full_die.sms, "{}", device.id);
            assert_eq!(numbers, (0..device.sms()).collect::<Vec<_>>(), "{}", device.id);
        }
    }
}
