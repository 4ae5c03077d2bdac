//! Which unit an instruction needs, for how long, and when its result is ready.

use crate::device::{Device, Timing};
use crate::isa::{Atomic, Float, Instruction, Op, Space, Special, Value, WARP_SIZE};
use crate::launch::Element;
use crate::timing::server::{Ticks, ticks};

/// What must have room before an instruction can issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Either half of the FMA pipe.
    Fp32,
    /// The half that also multiplies integers.
    FmaHeavy,
    Alu,
    Fp64,
    Tensor,
    Uniform,
    Control,
    Sfu,
    /// To the load/store unit: shared memory, shuffles, special registers, barriers; also constant loads.
    MioQueue,
    /// To the load/store unit: local and global memory.
    LgQueue,
}

impl Unit {
    /// The length of a table by unit, a power of two so that an index needs no check.
    pub const SLOTS: usize = 16;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its latency is covered by stall counts.
    Fixed,
    /// A library routine, issued as this many dependent instructions.
    Routine(u16),
    /// Takes a fixed time in the special-function unit, but reports through the scoreboard.
    Sfu,
    /// Takes one turn in the load/store unit without touching memory.
    Exchange,
    /// A load from a fixed place in the constant bank.
    Constant {
        line: u8,
    },
    Load {
        volatile: bool,
    },
    Store,
    /// `counts` is an addition of one, which shared memory does for all lanes of an address at once.
    Atomic {
        float: bool,
        counts: bool,
    },
    Fence {
        device_wide: bool,
    },
    Barrier,
    /// A point where the warp's paths join.
    Join,
}

impl Kind {
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load { .. } | Self::Store | Self::Atomic { .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub unit: Unit,
    pub kind: Kind,
    /// How long it holds its unit.
    pub interval: Ticks,
    pub latency: u16,
}

impl Cost {
    pub fn is_variable(&self) -> bool {
        !matches!(self.kind, Kind::Fixed | Kind::Routine(_) | Kind::Join)
    }

    pub fn of(instruction: &Instruction, device: &Device, timing: &Timing) -> Self {
        let costs = Costs { device, timing };
        match instruction.op {
            Op::S2r(Special::Clock) => costs.alu(),
            Op::S2r(_) => {
                let l1 = &timing.l1;
                exchange(l1.special_register_interval, l1.special_register_latency)
            }
            Op::Redux { .. } => costs.sfu(1, 2 * timing.core.sfu_latency),
            _ if instruction.uniform => costs.uniform(instruction),
            Op::Mov => costs.mov(instruction),
            Op::Imad { .. } | Op::Idp4a { .. } => costs.heavy(1),
            Op::ImadWide { .. } => costs.heavy(2),
            Op::ImadHigh { .. } => costs.heavy(2).taking(2 * timing.core.arithmetic_latency + 1),
            Op::Add(Float::F64) | Op::Mul(Float::F64) | Op::Fma(Float::F64) => costs.fp64(),
            Op::MinMax { format: Float::F64, .. } | Op::Setp { format: Float::F64, .. } => costs.fp64(),
            Op::Add(_) | Op::Mul(_) | Op::Fma(_) => costs.fp32(),
            Op::Mufu(_) | Op::Fchk | Op::Popc | Op::Flo | Op::Brev => costs.sfu(1, timing.core.sfu_latency),
            Op::Convert { from, to, .. } => costs.convert(from, to),
            Op::Call { routine, double } => {
                let kind = Kind::Routine(routine.instructions(double) as u16);
                let step = if double { costs.fp64() } else { costs.fp32() };
                // Over half of a routine is arithmetic in its own precision; the rest issues alongside.
                Self { kind, interval: step.interval * 5 / 8, latency: step.latency * 3 / 4, ..step }
            }
            Op::Hmma { accumulator, .. } => costs.tensor(accumulator),
            Op::Load { access, .. } => memory(access.space, Kind::Load { volatile: access.volatile }),
            Op::Store { access } => memory(access.space, Kind::Store),
            Op::Atomic { access, operation, element } => {
                let counts = operation == Atomic::Add && instruction.sources[2].value == Value::Immediate(1);
                memory(access.space, Kind::Atomic { float: element.is_float(), counts })
            }
            Op::Fence { device_wide } => memory(Space::Global, Kind::Fence { device_wide }),
            Op::Shfl(_) => exchange(timing.l1.pass_interval, timing.l1.shared_latency + 1),
            Op::Match => exchange(4.0 * timing.l1.pass_interval, timing.l1.shared_latency),
            Op::Bar => Self {
                kind: Kind::Barrier,
                ..exchange(timing.l1.barrier_interval, timing.l1.barrier_latency)
            },
            Op::Bsync | Op::WarpSync => Self { kind: Kind::Join, ..CONTROL },
            Op::Bra { .. } | Op::Bssy { .. } | Op::Exit | Op::Nop | Op::Printf { .. } | Op::Trap { .. } => {
                CONTROL
            }
            _ => costs.alu(),
        }
    }

    fn taking(self, latency: u32) -> Self {
        Self { latency: latency as u16, ..self }
    }
}

/// Which 64-byte line of the constant bank the instruction reads, modulo 256.
pub fn constant_line(instruction: &Instruction) -> Option<u8> {
    instruction.sources.iter().find_map(|operand| match operand.value {
        Value::Constant(offset) => Some((offset / 64) as u8),
        _ => None,
    })
}

const CONTROL: Cost = Cost { unit: Unit::Control, kind: Kind::Fixed, interval: 0, latency: 0 };

fn exchange(interval: f64, latency: u32) -> Cost {
    Cost { unit: Unit::MioQueue, kind: Kind::Exchange, interval: ticks(interval), latency: latency as u16 }
}

fn memory(space: Space, kind: Kind) -> Cost {
    let unit = if matches!(space, Space::Shared | Space::Constant) { Unit::MioQueue } else { Unit::LgQueue };
    Cost { unit, kind, ..CONTROL }
}

struct Costs<'a> {
    device: &'a Device,
    timing: &'a Timing,
}

impl Costs<'_> {
    /// On a pipe of which the whole SM has `lanes`.
    fn pipe(&self, unit: Unit, lanes: u32) -> Cost {
        let interval = ticks(f64::from(WARP_SIZE as u32 * self.device.units.schedulers) / f64::from(lanes));
        Cost { unit, kind: Kind::Fixed, interval, latency: self.timing.core.arithmetic_latency as u16 }
    }

    fn fp32(&self) -> Cost {
        let units = &self.device.units;
        if units.has_split_fma_pipe() {
            self.pipe(Unit::Fp32, units.int32)
        } else {
            self.pipe(Unit::FmaHeavy, units.fp32)
        }
    }

    fn heavy(&self, passes: u32) -> Cost {
        let cost = self.pipe(Unit::FmaHeavy, self.device.units.int32);
        Cost { interval: passes * cost.interval, ..cost }
    }

    fn alu(&self) -> Cost {
        let units = &self.device.units;
        self.pipe(if units.int32_shares_fp32 { Unit::FmaHeavy } else { Unit::Alu }, units.int32)
    }

    fn fp64(&self) -> Cost {
        let cost = self.pipe(Unit::Fp64, self.device.units.fp64);
        cost.taking(self.timing.core.fp64_latency.max(cost.interval / ticks(1.0)))
    }

    fn sfu(&self, passes: u32, latency: u32) -> Cost {
        let cost = self.pipe(Unit::Sfu, self.device.units.sfu);
        Cost { kind: Kind::Sfu, interval: passes * cost.interval, ..cost.taking(latency) }
    }

    fn tensor(&self, accumulator: Element) -> Cost {
        const TILE_OPERATIONS: u32 = 2 * 16 * 8 * 16;
        let units = &self.device.units;
        let per_cycle =
            if accumulator == Element::F32 { units.tensor_ops_fp32 } else { units.tensor_ops_fp16 };
        // A chip without tensor cores would need its FP32 lanes.
        let per_cycle = per_cycle.max(2 * units.fp32);
        let interval = ticks(f64::from(TILE_OPERATIONS * units.schedulers) / f64::from(per_cycle));
        Cost { unit: Unit::Tensor, interval, ..CONTROL.taking(self.timing.core.tensor_latency) }
    }

    fn uniform(&self, instruction: &Instruction) -> Cost {
        let reads_constant = constant_line(instruction).is_some();
        let latency = if reads_constant { 2 } else { self.timing.core.arithmetic_latency };
        Cost {
            unit: Unit::Uniform,
            interval: ticks(if reads_constant { 1.0 } else { 2.0 }),
            ..CONTROL.taking(latency)
        }
    }

    fn mov(&self, instruction: &Instruction) -> Cost {
        match constant_line(instruction) {
            Some(line) if self.device.compute_capability >= 90 => {
                let core = &self.timing.core;
                let words = instruction.result.map_or(1, |result| result.words);
                Cost {
                    kind: Kind::Constant { line },
                    ..exchange(f64::from(core.constant_interval * u32::from(words)), core.constant_latency)
                }
            }
            // ptxas spells a move for whichever pipe is idle.
            _ => self.fp32(),
        }
    }

    fn convert(&self, from: Element, to: Element) -> Cost {
        use Element::{Bf16, F16, F32, I32, U32};
        let recent = self.device.compute_capability >= 86;
        match (from, to) {
            (F16 | Bf16, F32) => self.fp32(),
            (I32 | U32, F32) | (F32, F16 | Bf16) if recent => self.alu(),
            _ => self.sfu(1, self.timing.core.sfu_latency),
        }
    }
}
