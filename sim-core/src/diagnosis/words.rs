//! The diagnosis in plain sentences: the evidence, the simulated gain, and what to try.

use super::evidence::{Evidence, Site};
use super::judge::REAL_SPEEDUP;
use super::{Bottleneck, Change, Diagnosis, Trial};
use crate::device::Limit;
use crate::isa::{Op, Space, WARP_SIZE};
use crate::report::{Part, Stance};

const LONGEST_QUOTE: u16 = 40;

pub fn tell(evidence: &Evidence, limit: Bottleneck, trials: &[Trial]) -> Diagnosis {
    let site = evidence.worst(&|site| blame(limit, site));
    let (headline, advice) = headline_and_advice(limit);
    let own = trials.iter().find(|trial| Some(trial.change) == test_of(limit));
    let others = trials.iter().filter(|trial| Some(*trial) != own && trial.speedup > REAL_SPEEDUP);
    let mut sentences = vec![finding(evidence, limit, site)];
    sentences.extend(own.map(|trial| gain(trial, "")));
    sentences.extend(next_limit(evidence, own));
    sentences.push(advice.into());
    sentences.extend(more_warps(evidence, limit));
    sentences.extend(others.map(|trial| gain(trial, &culprit(evidence, trial.change))));
    let instruction = site.map(|site| site.index as u32);
    Diagnosis { limit, headline: headline.into(), sentences, instruction, trial: own.copied() }
}

fn test_of(limit: Bottleneck) -> Option<Change> {
    match limit {
        Bottleneck::Uncoalesced => Some(Change::Coalesced),
        Bottleneck::BankConflicts => Some(Change::ConflictFree),
        Bottleneck::Spills => Some(Change::Uncapped),
        Bottleneck::Occupancy => Some(Change::Unreserved),
        Bottleneck::Dram => Some(Change::DoubleBandwidth),
        Bottleneck::MemoryLatency => Some(Change::HalfLatency),
        _ => None,
    }
}

/// How much of the limit an instruction answers for.
fn blame(limit: Bottleneck, site: &Site) -> f64 {
    use Bottleneck::*;
    let (cost, space) = (site.cost, site.space());
    let only = |counts: bool, amount: u64| if counts { amount as f64 } else { 0.0 };
    let global = matches!(space, Some(Space::Global | Space::Generic));
    match limit {
        Uncoalesced => site.wasted_pieces(Space::Global),
        BankConflicts => site.wasted_pieces(Space::Shared),
        Spills | LocalMemory => only(space == Some(Space::Local), cost.issued),
        Atomics => only(site.is_atomic(), cost.bytes),
        Divergence => cost.issued as f64 * WARP_SIZE as f64 - cost.lanes as f64,
        Dram | MemoryLatency => only(global, cost.cycles),
        L2 => only(global, cost.pieces),
        LoadStore => only(space.is_some() || matches!(site.op, Op::Shfl(_)), cost.issued),
        ConstantCache => only(space == Some(Space::Constant), cost.pieces),
        Fp32 | Integer | Fp64 | Sfu | Tensor => only(site.unit() == Some(limit), cost.issued),
        Dependencies => only(!global, cost.cycles),
        Issue => cost.issued as f64,
        Barrier => only(site.op == Op::Bar, cost.cycles),
        Mixed => cost.cycles as f64,
        Occupancy | BlockLaunch | FewBlocks | Tail => 0.0,
    }
}

#[rustfmt::skip]
fn headline_and_advice(limit: Bottleneck) -> (&'static str, &'static str) {
    use Bottleneck::*;
    match limit {
        Uncoalesced => ("Limited by uncoalesced accesses", "Let neighbouring threads touch neighbouring addresses: change the data’s layout, or turn it in shared memory."),
        BankConflicts => ("Limited by bank conflicts", "Pad each row of the array by one word, or index it so that neighbouring lanes use neighbouring words."),
        Spills => ("Limited by register spills", "Allow more registers, even if fewer warps fit, or keep fewer values in use at once."),
        LocalMemory => ("Limited by local memory", "An array stays in registers only if the compiler knows every index: unroll its loops, or move it to shared memory."),
        Occupancy => ("Limited by occupancy", "Give each block only the registers and shared memory that it needs."),
        Atomics => ("Limited by atomics", "Combine values within each warp or block first, and send one atomic for all of them."),
        Divergence => ("Limited by idle lanes", "Fill whole warps, and give the threads of a warp work that takes the same path."),
        Dram => ("Limited by DRAM bandwidth", "Only moving fewer bytes will help: use narrower types, or do more with the data while it is on the chip."),
        L2 => ("Limited by traffic to L2", "Move fewer bytes: use narrower types, and keep any data that is used again in registers or shared memory."),
        LoadStore => ("Limited by the load/store unit", "Do more with each value that is loaded: let a thread keep several results in registers, or load four words at once."),
        ConstantCache => ("Limited by the constant cache", "It serves one address at a time. Put a table that lanes index differently in shared memory."),
        Fp32 => ("Limited by the FP32 units", "Only less arithmetic will help, or a cheaper kind: FP16, or tensor cores for a matrix product."),
        Integer => ("Limited by the integer units", "Do less integer arithmetic. Division by a variable and 64-bit indices each take several instructions."),
        Fp64 => ("Limited by the FP64 units", "Use float where its precision is enough, and write constants as 1.0f, since 1.0 is a double."),
        Sfu => ("Limited by the special-function units", "Work out each sine, root, reciprocal or conversion once, and reuse it."),
        Tensor => ("Limited by the tensor cores", "For a matrix product, that is the best limit to have."),
        Issue => ("Limited by instruction issue", "Only fewer instructions will help: simplify that line, or give each thread more elements for the same overhead."),
        BlockLaunch => ("Limited by the rate at which blocks start", "Use larger blocks, or give each thread more work."),
        FewBlocks => ("Limited by too few blocks", "Cut the work into more blocks, at least one for each SM, and give each SM warps enough to hide their waits."),
        Tail => ("Limited by the tail", "Use more and smaller blocks, so that the SMs finish together."),
        MemoryLatency => ("Limited by memory latency", "Keep more loads in flight: let each thread load several values before it uses the first."),
        Barrier => ("Limited by barriers", "Use fewer barriers, or smaller blocks. Within a warp, shuffles need none."),
        Dependencies => ("Limited by dependent instructions", "Give each thread independent chains of work to interleave."),
        Mixed => ("Limited by several things at once", "No one cure gains much. Give each thread more elements for the same overhead."),
    }
}

fn finding(evidence: &Evidence, limit: Bottleneck, site: Option<&Site>) -> String {
    use Bottleneck::*;
    let (setup, profile) = (&evidence.setup, &evidence.profile);
    let place = site.map_or("the kernel".into(), |site| place(evidence, site));
    let full = |subject: &str, part| {
        format!("{subject} busy {} of the time, above all with {place}.", percent(evidence.busy(part)))
    };
    let busier = |a, b| if evidence.busy(a) > evidence.busy(b) { a } else { b };
    let waits = |stance, what: &str| {
        format!(
            "Warps spend {} of their time waiting {what} {place}",
            percent(evidence.profile.share_of(stance))
        )
    };
    let each = |amount: fn(&Site) -> f64| {
        site.map_or(0.0, |site| amount(site) / site.cost.issued as f64 + 0.5) as u64
    };
    let (pieces, needed) = (each(|site| site.cost.pieces as f64), each(Site::needed_pieces));
    let blocks = evidence.scenario.launch.blocks();
    match limit {
        Uncoalesced => format!("For {place}, a warp touches {pieces} sectors where {needed} would do."),
        BankConflicts => format!(
            "For {place}, lanes meet in the same banks, so a warp takes {pieces} passes where {needed} would do."
        ),
        Spills => format!(
            "With {} registers, each thread spills {} bytes to local memory, above all for {}.",
            setup.registers,
            setup.spill_bytes,
            site.map_or(place.clone(), |site| line(evidence, site))
        ),
        LocalMemory => format!(
            "Each thread keeps {} bytes in local memory, and waits for it above all at {place}.",
            setup.local_bytes
        ),
        Occupancy => format!(
            "An SM holds only {} of its {} warps, too few to hide their waits.",
            setup.occupancy.warps_per_sm, evidence.device.residency.warps
        ),
        Atomics => {
            format!("Many threads update the same few addresses with {place}, and each must wait its turn.")
        }
        Divergence if evidence.filled_lanes() < 24.0 => format!(
            "The block’s size leaves the average warp only {} threads for its 32 lanes.",
            figure(evidence.filled_lanes())
        ),
        Divergence => format!(
            "Warps diverge, above all at {place}: the average instruction serves only {} of 32 lanes.",
            figure(evidence.active_lanes())
        ),
        Dram => format!(
            "DRAM moves {} of the bytes that it could, and warps wait longest for {place}.",
            percent(evidence.busy(Part::Dram))
        ),
        L2 => full("The way to L2 is", busier(Part::L2, Part::Ports)),
        LoadStore => full("The load/store unit, which also serves shared memory and L1, is", Part::LoadStore),
        ConstantCache => full("The constant cache is", Part::ConstantCache),
        Fp32 => full("The FP32 units are", Part::Fma),
        Integer => full("The units that do integer arithmetic are", busier(Part::Alu, Part::Fma)),
        Fp64 => full("The FP64 units are", Part::Fp64),
        Sfu => full("The special-function units are", Part::Sfu),
        Tensor => full("The tensor cores are", Part::Tensor),
        Issue => full("The schedulers are", Part::Schedulers),
        BlockLaunch => format!(
            "Blocks finish about as fast as the GigaThread engine can send them, so SMs reach only {} occupancy.",
            percent(profile.achieved_occupancy_percent / 100.0)
        ),
        FewBlocks => format!(
            "The grid has work for only {blocks} of the {} SMs, and the rest stay empty.",
            evidence.sms()
        ),
        Tail => format!(
            "The average SM has a block for only {} of the run. Then it waits for the last blocks elsewhere.",
            percent(evidence.sm_activity())
        ),
        MemoryLatency => format!(
            "{}, while DRAM moves {} of the bytes that it could.",
            waits(Stance::Memory, "for memory, longest for"),
            percent(evidence.busy(Part::Dram))
        ),
        Mixed => {
            let [first, second] = evidence.busiest_parts().map(|part| with_share(evidence, part));
            format!("No part is full: the busiest are {first}, and {second}. Warps spend longest at {place}.")
        }
        Barrier => waits(Stance::Barrier, "at barriers, longest at") + ".",
        Dependencies => waits(Stance::ShortWait, "for their own last results, longest at") + ".",
    }
}

/// Why a cure gains little, where another part is almost as busy.
fn next_limit(evidence: &Evidence, trial: Option<&Trial>) -> Option<String> {
    let [first, second] = evidence.busiest_parts();
    let near = |&part: &Part| part != Part::Dram && evidence.busy(part) > 0.75 * evidence.busy(first);
    let next = [Part::Distributor, second].into_iter().find(near)?;
    trial.filter(|trial| trial.change == Change::DoubleBandwidth && trial.speedup < 1.25)?;
    Some(format!("That is little, because the next limit is close: {}.", with_share(evidence, next)))
}

fn with_share(evidence: &Evidence, part: Part) -> String {
    let article = if part == Part::Dram || part == Part::L2 { "" } else { "the " };
    format!("{article}{}, at {}", part.plain_name(), percent(evidence.busy(part)))
}

/// Where waits are the limit and slots are empty, what keeps them empty.
fn more_warps(evidence: &Evidence, limit: Bottleneck) -> Option<String> {
    let occupancy = &evidence.setup.occupancy;
    let waits = matches!(limit, Bottleneck::MemoryLatency | Bottleneck::Dependencies | Bottleneck::Mixed);
    let wave = u64::from(occupancy.blocks_per_sm * evidence.sms());
    let share = (evidence.scenario.launch.blocks() as f64 / wave as f64).min(1.0) * occupancy.percent / 100.0;
    let cause = match occupancy.limited_by.iter().find(|&&limit| limit != Limit::Warps) {
        Some(limit) if evidence.scenario.launch.blocks() >= wave => {
            format!("occupancy is limited by {} to", limit.name())
        }
        _ => "the grid is so small that occupancy is".into(),
    };
    (waits && share < 0.6)
        .then(|| format!("More warps would hide more of the waiting, but {cause} {}.", percent(share)))
}

fn gain(trial: &Trial, culprit: &str) -> String {
    let change = match trial.change {
        Change::Coalesced => "with coalesced accesses",
        Change::ConflictFree => "without bank conflicts",
        Change::Uncapped => "without the cap on registers",
        Change::Unreserved => "without the extra registers and shared memory",
        Change::DoubleBandwidth => "with twice the bandwidth",
        Change::HalfLatency => "with half the latency",
    };
    let how = if trial.estimated { "Estimated" } else { "Simulated" };
    let outcome = match trial.speedup {
        ..1.02 => "is no faster".into(),
        ..1.5 => format!("runs {} faster", percent(trial.speedup - 1.0)),
        _ => format!("runs {} times as fast", figure(trial.speedup)),
    };
    format!("{how} {change}{culprit}, the kernel {outcome}.")
}

/// The line that a cure other than the limit's own would apply to.
fn culprit(evidence: &Evidence, change: Change) -> String {
    let space = match change {
        Change::Coalesced => Space::Global,
        Change::ConflictFree => Space::Shared,
        _ => return String::new(),
    };
    let site = evidence.worst(&|site| site.wasted_pieces(space));
    site.map_or(String::new(), |site| format!(" (see {})", line(evidence, site)))
}

fn line(evidence: &Evidence, site: &Site) -> String {
    let span = evidence.setup.listing[site.index].span;
    match evidence.scenario.source.files.get(usize::from(span.file)) {
        Some(file) if span.file > 0 => format!("line {} of {}", span.line, file.name),
        _ => format!("line {}", span.line),
    }
}

/// Such as "the store to `out[i]` on line 7".
fn place(evidence: &Evidence, site: &Site) -> String {
    let (span, line) = (evidence.setup.listing[site.index].span, line(evidence, site));
    let (noun, link) = match site.op {
        Op::Load { .. } => ("load", "of"),
        Op::Store { .. } => ("store", "to"),
        Op::Atomic { .. } => return format!("the atomic on {line}"),
        _ => return line,
    };
    let file = evidence.scenario.source.files.get(usize::from(span.file));
    let text = file.and_then(|file| file.text.lines().nth(span.line as usize - 1)).unwrap_or("");
    let code: String =
        text.chars().skip(span.column.saturating_sub(1).into()).take(span.length.into()).collect();
    if code.ends_with(']') && span.length <= LONGEST_QUOTE {
        format!("the {noun} {link} `{code}` on {line}")
    } else {
        format!("the {noun} on {line}")
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 0.5) as u32)
}

/// With one decimal below ten.
fn figure(value: f64) -> String {
    match (value * 10.0 + 0.5) as u64 {
        tenths @ ..100 => format!("{}.{}", tenths / 10, tenths % 10),
        tenths => ((tenths + 5) / 10).to_string(),
    }
}
