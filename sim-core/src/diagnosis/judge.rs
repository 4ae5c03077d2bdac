//! Deciding on the limit: first a fault that can be cured, then a part that is full, and last a wait that
//! nothing hides.

use super::evidence::Evidence;
use super::{Bottleneck, Change, Trial};
use crate::isa::{Space, WARP_SIZE};
use crate::report::{Part, Stance, WarpState};

/// A cure that gains this much names the limit.
const DECISIVE_SPEEDUP: f64 = 1.25;
pub const REAL_SPEEDUP: f64 = 1.08;
/// A share of the sectors or passes that is worth a trial.
const SUSPECT_WASTE: f64 = 0.15;
/// No part is full for the whole run, which also has to start and to end.
const FULL: f64 = 0.6;
const IN_USE: f64 = 0.35;
/// The share of all warp cycles above which one kind of wait speaks for the run.
const LEADING: f64 = 0.45;
/// Schedulers that give this share of their turns to the FP32 pipe are full on its account.
const FEEDS_A_PIPE: f64 = 0.7;
/// Fewer lanes than this at work in the average instruction, and the idle ones are the story.
const FEW_LANES: f64 = 0.7 * WARP_SIZE as f64;

/// The limit, or else a change that has to be tried first.
pub fn judge(evidence: &Evidence, trials: &[Trial]) -> Result<Bottleneck, Change> {
    let speedup =
        |change| trials.iter().find(|trial| trial.change == change).map(|trial| trial.speedup).ok_or(change);
    let mut cure = (DECISIVE_SPEEDUP, None);
    for (change, limit) in suspects(evidence) {
        if speedup(change)? > cure.0 {
            cure = (speedup(change)?, Some(limit));
        }
    }
    if let Some(limit) = cure.1.or_else(|| local_memory(evidence)) {
        return Ok(limit);
    }
    let (part, share) = (evidence.busiest_parts()[0], |stance| evidence.profile.share_of(stance));
    // Warps that queue to issue show a full SM, even where a tail brings the average down.
    let throttled = evidence.profile.stalls.get(&WarpState::MathPipeThrottle).unwrap_or(&0.0);
    let diverges = part == Part::Schedulers && evidence.active_lanes() < FEW_LANES;
    let crowded = share(Stance::Ready) + throttled > LEADING || diverges && share(Stance::Memory) < LEADING;
    let full = evidence.load(part) >= if crowded { IN_USE } else { FULL };
    if full && part == Part::Dram {
        return speedup(Change::DoubleBandwidth).map(|_| Bottleneck::Dram);
    }
    Ok(if full {
        limit_of(evidence, part)
    } else if evidence.scenario.launch.blocks() < u64::from(evidence.sms()).div_ceil(2) {
        Bottleneck::FewBlocks
    } else if evidence.sm_activity() < FULL {
        Bottleneck::Tail
    } else if share(Stance::Memory) > LEADING && speedup(Change::HalfLatency)? > REAL_SPEEDUP {
        Bottleneck::MemoryLatency
    } else if share(Stance::Barrier) > LEADING {
        Bottleneck::Barrier
    } else if share(Stance::ShortWait) > LEADING {
        Bottleneck::Dependencies
    } else {
        Bottleneck::Mixed
    })
}

fn suspects(evidence: &Evidence) -> impl Iterator<Item = (Change, Bottleneck)> {
    let (setup, scenario) = (&evidence.setup, &evidence.scenario);
    let capped = setup.registers < setup.needed_registers || scenario.launch.max_registers.is_some();
    let reserves = setup.registers > setup.needed_registers || scenario.overrides.extra_shared_bytes > 0;
    [
        (evidence.waste(Space::Global) > SUSPECT_WASTE, Change::Coalesced, Bottleneck::Uncoalesced),
        (evidence.waste(Space::Shared) > SUSPECT_WASTE, Change::ConflictFree, Bottleneck::BankConflicts),
        (capped && setup.spill_bytes > 0, Change::Uncapped, Bottleneck::Spills),
        (reserves && setup.spill_bytes == 0, Change::Unreserved, Bottleneck::Occupancy),
    ]
    .into_iter()
    .filter_map(|(suspected, change, limit)| suspected.then_some((change, limit)))
}

fn local_memory(evidence: &Evidence) -> Option<Bottleneck> {
    let spills = 2 * evidence.setup.spill_bytes > evidence.setup.local_bytes;
    (evidence.cycle_share(&|site| site.space() == Some(Space::Local)) > 0.5).then_some(if spills {
        Bottleneck::Spills
    } else {
        Bottleneck::LocalMemory
    })
}

fn limit_of(evidence: &Evidence, part: Part) -> Bottleneck {
    let pieces = |atomic| {
        evidence.total(&|site| if site.is_atomic() == atomic { site.cost.pieces as f64 } else { 0.0 })
    };
    // The FP32 pipe multiplies integers too, and on older chips does all their arithmetic.
    let floats = evidence
        .total(&|site| if site.unit() == Some(Bottleneck::Fp32) { site.cost.issued as f64 } else { 0.0 });
    let feeds_fp32 = evidence.busy(Part::Fma) > FEEDS_A_PIPE * evidence.busy(Part::Schedulers);
    let mostly_floats = floats > evidence.profile.warp_instructions as f64 / 2.0;
    match part {
        Part::Distributor => Bottleneck::BlockLaunch,
        Part::Dram => Bottleneck::Dram,
        Part::Atomics => Bottleneck::Atomics,
        Part::LoadStore | Part::Ports | Part::L2 if pieces(true) > pieces(false) => Bottleneck::Atomics,
        Part::Ports | Part::L2 => Bottleneck::L2,
        Part::LoadStore => Bottleneck::LoadStore,
        Part::ConstantCache => Bottleneck::ConstantCache,
        _ if evidence.active_lanes() < FEW_LANES => Bottleneck::Divergence,
        Part::Schedulers if !feeds_fp32 => Bottleneck::Issue,
        Part::Schedulers | Part::Fma if mostly_floats => Bottleneck::Fp32,
        Part::Schedulers | Part::Fma | Part::Alu => Bottleneck::Integer,
        Part::Fp64 => Bottleneck::Fp64,
        Part::Sfu => Bottleneck::Sfu,
        Part::Tensor => Bottleneck::Tensor,
    }
}
