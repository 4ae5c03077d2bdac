//! Arithmetic against DRAM traffic, beside the most of each that a device can do.

use super::{InstructionCost, Profile};
use crate::device::Device;
use crate::isa::{Float, Op, Program, WARP_SIZE};
use crate::session::WhatIf;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Fp64,
    Fp32,
    /// And BF16, outside the tensor cores.
    Fp16,
    Tensor,
}

impl Precision {
    pub const ALL: [Self; 4] = [Self::Fp64, Self::Fp32, Self::Fp16, Self::Tensor];

    pub fn name(self) -> &'static str {
        ["FP64", "FP32", "FP16", "tensor"][self as usize]
    }

    /// Operations in one SM's cycle. The model gives packed halves the FP32 pipe.
    fn peak(self, device: &Device) -> u32 {
        let units = &device.units;
        [2 * units.fp64, 2 * units.fp32, 4 * units.fp32, units.tensor_ops_fp32][self as usize]
    }

    /// With the operations of one lane, a multiply-add being two.
    fn of(op: Op) -> Option<(Self, u64)> {
        let scalar = |format, each: u64| match format {
            Float::F64 => (Self::Fp64, each),
            Float::F32 => (Self::Fp32, each),
            Float::F16x2 | Float::Bf16x2 => (Self::Fp16, 2 * each),
        };
        match op {
            Op::Add(format) | Op::Mul(format) => Some(scalar(format, 1)),
            Op::Fma(format) => Some(scalar(format, 2)),
            // About every other instruction of a library routine is a multiply-add.
            Op::Call { double, .. } => Some((if double { Self::Fp64 } else { Self::Fp32 }, 1)),
            Op::Hmma { .. } => Some((Self::Tensor, 2 * 16 * 8 * 16 / WARP_SIZE as u64)),
            _ => None,
        }
    }
}

/// Floating-point operations, for the precisions that have any.
pub fn count_operations(program: &Program, costs: &[InstructionCost]) -> BTreeMap<Precision, u64> {
    let mut totals = BTreeMap::new();
    for (instruction, cost) in program.instructions.iter().zip(costs).filter(|(_, cost)| cost.lanes > 0) {
        if let Some((precision, each)) = Precision::of(instruction.op) {
            let total: &mut u64 = totals.entry(precision).or_default();
            *total = total.saturating_add(cost.lanes.saturating_mul(each));
        }
    }
    totals
}

/// Rates are for each second.
#[derive(Clone, Debug, PartialEq)]
pub struct Roofline {
    pub bytes_per_second: f64,
    /// By [`Precision`]; 0 where the device has no such unit.
    pub peaks: [f64; 4],
}

/// A run, in the precision that came nearest to its peak.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RooflinePoint {
    pub precision: Precision,
    /// Operations for each byte to or from DRAM. Infinite where no byte moved.
    pub intensity: f64,
    pub operations_per_second: f64,
}

impl Roofline {
    pub fn new(device: &Device, what_if: &WhatIf) -> Self {
        let sm_cycles = f64::from(what_if.sms_of(device)) * f64::from(device.clock_mhz) * 1e6;
        Self {
            bytes_per_second: what_if.dram_gigabytes_per_second(device) * 1e9,
            peaks: Precision::ALL.map(|precision| f64::from(precision.peak(device)) * sm_cycles),
        }
    }

    /// A device without tensor cores does their work on its FP32 lanes.
    pub fn peak(&self, precision: Precision) -> f64 {
        let peak = self.peaks[precision as usize];
        if peak > 0.0 { peak } else { self.peaks[Precision::Fp32 as usize] }
    }

    /// The intensity at which the limit passes from DRAM to arithmetic.
    pub fn ridge(&self, precision: Precision) -> f64 {
        self.peak(precision) / self.bytes_per_second
    }

    pub fn roof(&self, precision: Precision, intensity: f64) -> f64 {
        self.peak(precision).min(intensity * self.bytes_per_second)
    }

    /// `None` for a run without floating-point arithmetic.
    pub fn place(&self, profile: &Profile) -> Option<RooflinePoint> {
        let effort = |(&precision, &count): (&Precision, &u64)| count as f64 / self.peak(precision);
        let (&precision, &count) =
            profile.operations.iter().max_by(|&a, &b| effort(a).total_cmp(&effort(b)))?;
        Some(RooflinePoint {
            precision,
            intensity: count as f64 / (profile.dram_read_bytes as f64 + profile.dram_write_bytes as f64),
            operations_per_second: count as f64 / profile.kernel_microseconds * 1e6,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Instruction;

    #[test]
    fn a_multiply_add_counts_twice_and_packed_halves_twice_again() {
        let ops = [Op::Fma(Float::F32), Op::Add(Float::F32), Op::Fma(Float::F16x2), Op::Mov];
        let program = Program { instructions: ops.map(Instruction::new).into(), ..Program::default() };
        let counted = count_operations(&program, &[InstructionCost { lanes: 10, ..Default::default() }; 4]);
        assert_eq!(counted, [(Precision::Fp32, 30), (Precision::Fp16, 40)].into());
    }

    #[test]
    fn a_run_is_placed_by_the_precision_nearest_its_peak() {
        let device = Device::find("rtx4090").unwrap();
        let roofline = Roofline::new(device, &WhatIf::default());
        assert_eq!(roofline.peak(Precision::Fp32), device.peak_fp32_teraflops() * 1e12);
        let profile = Profile {
            operations: [(Precision::Fp32, 8000), (Precision::Fp64, 1000)].into(),
            dram_read_bytes: 3000,
            dram_write_bytes: 1000,
            kernel_microseconds: 2.0,
            ..Profile::default()
        };
        let expected =
            RooflinePoint { precision: Precision::Fp64, intensity: 0.25, operations_per_second: 5e8 };
        assert_eq!(roofline.place(&profile), Some(expected));
        assert_eq!(roofline.roof(Precision::Fp64, 0.25), 0.25 * roofline.bytes_per_second);
    }
}
