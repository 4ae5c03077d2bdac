//! What the counters of one run show.

use super::Bottleneck;
use crate::device::Device;
use crate::isa::{Access, Float, Op, Space, WARP_SIZE};
use crate::report::{InstructionCost, Part, Profile, Setup};
use crate::session::{Failure, Scenario, Session};
use crate::timing::SECTOR_BYTES;

pub struct Evidence {
    pub scenario: Scenario,
    pub device: &'static Device,
    pub setup: Setup,
    pub profile: Profile,
    pub sites: Vec<Site>,
}

/// An instruction, and what it cost.
#[derive(Clone, Copy)]
pub struct Site {
    pub index: usize,
    pub op: Op,
    pub cost: InstructionCost,
}

impl Site {
    fn access(&self) -> Option<Access> {
        match self.op {
            Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } => Some(access),
            _ => None,
        }
    }

    pub fn space(&self) -> Option<Space> {
        self.access().map(|access| access.space)
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.op, Op::Atomic { .. })
    }

    /// The arithmetic unit that it keeps busy.
    pub fn unit(&self) -> Option<Bottleneck> {
        match self.op {
            Op::Add(Float::F64)
            | Op::Mul(Float::F64)
            | Op::Fma(Float::F64)
            | Op::Call { double: true, .. } => Some(Bottleneck::Fp64),
            Op::Add(_) | Op::Mul(_) | Op::Fma(_) | Op::Call { .. } => Some(Bottleneck::Fp32),
            Op::Mufu(_) | Op::Convert { .. } | Op::Popc | Op::Flo | Op::Brev => Some(Bottleneck::Sfu),
            Op::Hmma { .. } => Some(Bottleneck::Tensor),
            Op::Load { .. } | Op::S2r(_) | Op::Mov => None,
            op => (!op.has_effect()).then_some(Bottleneck::Integer),
        }
    }

    /// The sectors or passes that it would take, were the data laid out perfectly.
    pub fn needed_pieces(&self) -> f64 {
        match self.access() {
            Some(Access { space: Space::Shared, bytes, .. }) => {
                self.cost.issued as f64 * f64::from(bytes.div_ceil(4))
            }
            _ => (self.cost.bytes / u64::from(SECTOR_BYTES)).max(self.cost.issued) as f64,
        }
    }

    /// A few more than it needs, as from a misaligned start, are not counted.
    pub fn wasted_pieces(&self, space: Space) -> f64 {
        let (pieces, needed) = (self.cost.pieces as f64, self.needed_pieces());
        if self.space() == Some(space) && !self.is_atomic() && pieces > 1.5 * needed {
            pieces - needed
        } else {
            0.0
        }
    }
}

impl Evidence {
    pub fn new(scenario: &Scenario, session: &Session, profile: &Profile) -> Result<Self, Failure> {
        let costs = session.program().instructions.iter().zip(&profile.instructions).enumerate();
        Ok(Self {
            device: Device::find(&scenario.device)
                .map_err(|error| Failure::UnknownDevice(error.to_string()))?,
            scenario: scenario.clone(),
            setup: session.setup(),
            profile: profile.clone(),
            sites: costs
                .map(|(index, (instruction, &cost))| Site { index, op: instruction.op, cost })
                .collect(),
        })
    }

    pub fn total(&self, measure: &dyn Fn(&Site) -> f64) -> f64 {
        self.sites.iter().map(measure).sum()
    }

    /// The share of all warp cycles that went on some instructions.
    pub fn cycle_share(&self, counts: &dyn Fn(&Site) -> bool) -> f64 {
        let theirs = self.total(&|site| if counts(site) { site.cost.cycles as f64 } else { 0.0 });
        theirs / self.total(&|site| site.cost.cycles as f64).max(1.0)
    }

    /// The share of the sectors or passes in `space` that a better layout would save.
    pub fn waste(&self, space: Space) -> f64 {
        let all = self.total(&|site| if site.space() == Some(space) { site.cost.pieces as f64 } else { 0.0 });
        self.total(&|site| site.wasted_pieces(space)) / all.max(1.0)
    }

    /// The worst instruction of the worst line, as an unrolled loop spreads a line's cost over many.
    pub fn worst(&self, measure: &dyn Fn(&Site) -> f64) -> Option<&Site> {
        let line = |site: &Site| {
            (self.setup.listing[site.index].span.file, self.setup.listing[site.index].span.line)
        };
        let mut lines = std::collections::BTreeMap::new();
        for site in &self.sites {
            *lines.entry(line(site)).or_insert(0.0) += measure(site);
        }
        let rank = |site: &Site| (lines[&line(site)], measure(site));
        let blamed = self.sites.iter().filter(|site| line(site).1 > 0 && measure(site) > 0.0);
        blamed.reduce(|worst, site| if rank(site) > rank(worst) { site } else { worst })
    }

    pub fn busy(&self, part: Part) -> f64 {
        self.profile.utilisation.get(&part).copied().unwrap_or(0.0)
    }

    /// The distributor is marked down, as it holds nothing up until it is nearly always busy.
    pub fn load(&self, part: Part) -> f64 {
        self.busy(part) * if part == Part::Distributor { self.busy(part) } else { 1.0 }
    }

    pub fn busiest_parts(&self) -> [Part; 2] {
        let busiest = |skipped: Option<Part>| {
            let parts = self.profile.utilisation.keys().copied().filter(|&part| Some(part) != skipped);
            parts
                .fold(None, |best, part| {
                    best.filter(|&best| self.load(best) >= self.load(part)).or(Some(part))
                })
                .unwrap_or(Part::Schedulers)
        };
        [busiest(None), busiest(Some(busiest(None)))]
    }

    pub fn sms(&self) -> u32 {
        self.scenario.overrides.what_if.sms_of(self.device)
    }

    /// The share of the run for which the average SM had a block.
    pub fn sm_activity(&self) -> f64 {
        let warps = self.profile.achieved_occupancy_percent / 100.0 * f64::from(self.device.residency.warps);
        let warp_cycles = self.total(&|site| site.cost.cycles as f64);
        (warp_cycles / warps / f64::from(self.sms()) / self.profile.kernel_cycles as f64).min(1.0)
    }

    /// Of the average instruction.
    pub fn active_lanes(&self) -> f64 {
        self.profile.thread_instructions as f64 / self.profile.warp_instructions.max(1) as f64
    }

    /// Those of the average warp that have a thread at all.
    pub fn filled_lanes(&self) -> f64 {
        let threads = self.scenario.launch.threads_per_block();
        f64::from(threads) / f64::from(threads.div_ceil(WARP_SIZE as u32))
    }
}
