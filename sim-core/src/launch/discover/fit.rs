//! Fills in what a plan leaves open. Guesses are tried on the kernel itself, so that they cause no findings.

use super::form::Origin;
use super::guess::{self, FIRST_BOUND};
use super::host::Number;
use super::plan::{Origins, Plan};
use super::probe::{Health, Probe, Until, Usage};
use super::shape::{self, Job};
use crate::device::{Demand, Device};
use crate::execute::MAX_BUFFER_BYTES;
use crate::isa::{ParameterKind, Program, Space, Special};
use crate::launch::{Argument, Buffer, Fill, Launch};
use std::sync::Arc;

/// The lengths of a side of the data that are tried.
pub const SIZES: [u32; 9] = [65_536, 4096, 1024, 256, 128, 64, 32, 16, 4];
/// In warp instructions: the most that a launch of assumed size should take, and that one trial may.
const QUICK_LAUNCH: u32 = 1_500_000;
/// A launch shorter than this is tried whole, and a longer one by the blocks at its corners.
const WHOLE_TRIAL: u32 = 200_000;
/// For all trials together, each of which also costs `TRIAL_COST` to set up.
const MOST_WORK: u32 = 4_000_000;
const TRIAL_COST: u32 = 10_000;
const MOST_ASSUMED_BYTES: u64 = 64 << 20;

pub struct Fitter<'a> {
    pub program: &'a Arc<Program>,
    pub device: &'a Device,
    /// The one number that the kernel's template takes.
    pub tile: Option<u32>,
    /// Whether the host code has inputs that were assumed.
    pub host_has_inputs: bool,
    pub work: u32,
}

pub struct Trial {
    pub plan: Plan,
    pub health: Health,
    pub size: u32,
    is_too_large: bool,
}

impl Trial {
    fn rank(&self) -> (bool, bool, Health) {
        (self.health == Health::Broken, self.is_too_large, self.health)
    }
}

fn is_open(origin: &Origin) -> bool {
    *origin == Origin::Unknown
}

fn assumed(why: impl Into<String>) -> Origin {
    Origin::Assumed(why.into())
}

impl Fitter<'_> {
    /// `plan_for` gives the plan when the host code's inputs have the given size.
    pub fn fit(&mut self, first: Plan, plan_for: &dyn Fn(u32) -> Option<Plan>) -> Trial {
        let (sizes, mut best) = (self.sizes(&first), None::<Trial>);
        for &size in &sizes {
            let other = self.host_has_inputs.then(|| plan_for(size)).flatten();
            let trial = self.fit_size(other.as_ref().unwrap_or(&first), size, sizes.len() > 1);
            // Shrinking a launch until its race is gone would hide a real one.
            let is_settled = trial.health != Health::Broken && !trial.is_too_large;
            if best.as_ref().is_none_or(|best| {
                (trial.rank(), trial.size) < (best.rank(), if best.is_too_large { best.size } else { 0 })
            }) {
                best = Some(trial);
            }
            if is_settled || self.work > MOST_WORK {
                break;
            }
        }
        let best = best.expect("there is always a size to try");
        if best.health != Health::Broken || !first.has_assumed_sizes() {
            return best;
        }
        // No assumed input suits the host code, so what it made of them is guessed directly.
        let mut direct = Fitter { host_has_inputs: false, work: 0, ..*self };
        Some(direct.fit(first.reopened(), plan_for))
            .filter(|trial| trial.health != Health::Broken)
            .unwrap_or(best)
    }

    /// The sizes among the scalars: `None` for each that is open.
    fn size_arguments(plan: &Plan) -> Vec<Option<u32>> {
        let each = plan.parameters.iter().zip(&plan.launch.args).zip(&plan.args);
        each.filter_map(|((parameter, argument), origins)| match *argument {
            Argument::Scalar { element, bits } if guess::is_size(&parameter.name, element) => {
                Some((!is_open(&origins.value)).then(|| Number::from_bits(bits, element).as_f64() as u32))
            }
            _ => None,
        })
        .collect()
    }

    fn sizes(&self, plan: &Plan) -> Vec<u32> {
        let (arguments, launch) = (Self::size_arguments(plan), &plan.launch);
        let axes = shape::axes(self.program, Special::BlockIdx);
        let usual = [256, 65_536, 256, 32][axes];
        let lengths = buffers(plan).filter(|(_, origins)| !is_open(&origins.value));
        let longest = lengths.map(|(buffer, _)| buffer.len.min(u32::MAX.into()) as u32).max();
        let threads = |axis: usize| launch.grid[axis].saturating_mul(launch.block[axis]);
        let covered =
            (0..axes.max(1)).map(threads).min().filter(|_| !is_open(&plan.grid) && !is_open(&plan.block));
        let known = arguments.iter().flatten().copied().max();
        let has_open_size = arguments.contains(&None) || (arguments.is_empty() && is_open(&plan.grid));
        let first =
            if self.host_has_inputs { usual } else { known.or(covered).or(longest).unwrap_or(usual).max(1) };
        let smaller =
            SIZES.into_iter().filter(|&size| size < first && (has_open_size || self.host_has_inputs));
        // Host code may round a small size down to nothing.
        let larger = SIZES.into_iter().rev().filter(|&size| size > first && self.host_has_inputs);
        [first].into_iter().chain(smaller).chain(larger).collect()
    }

    fn fit_size(&mut self, plan: &Plan, size: u32, may_shrink: bool) -> Trial {
        let mut blocks = if is_open(&plan.block) {
            shape::blocks(self.program, self.tile)
        } else {
            vec![plan.launch.block]
        };
        let fits = |block: &[u32; 3]| {
            let demand =
                Demand::new(block.iter().copied().fold(1, u32::saturating_mul), self.program.registers, 0);
            self.device.occupancy(&demand).reason.is_none()
        };
        if blocks.iter().any(fits) {
            blocks.retain(fits);
        }
        let mut best = None::<Trial>;
        for block in blocks {
            for bound in bounds(plan) {
                let mut plan = plan.clone();
                plan.launch.block = block;
                let trial = self.trial(plan, size, bound, may_shrink);
                let (health, is_done) =
                    (trial.health, trial.health == Health::Clean || self.work > MOST_WORK);
                // So would a block large enough to be the only one.
                let hides = |best: &Trial| {
                    best.health == Health::Suspect
                        && trial.plan.launch.blocks() < best.plan.launch.blocks().min(2)
                };
                if best.as_ref().is_none_or(|best| {
                    (health == Health::Clean || trial.rank() < best.rank()) && !hides(best)
                }) {
                    best = Some(trial);
                }
                if is_done {
                    return best.expect("one was just tried");
                }
                if health != Health::Broken {
                    break;
                }
            }
        }
        best.expect("there is always a block to try")
    }

    fn trial(&mut self, mut plan: Plan, size: u32, bound: u32, may_shrink: bool) -> Trial {
        let has_size = !Self::size_arguments(&plan).is_empty();
        let is_sizing =
            may_shrink || is_open(&plan.shared) || buffers(&plan).any(|(_, origins)| is_open(&origins.value));
        let has_choices = is_sizing
            || [&plan.grid, &plan.block].into_iter().any(is_open)
            || buffers(&plan).any(|(_, origins)| is_open(&origins.fill));
        self.guess(&mut plan, size, bound);
        if is_open(&plan.block) {
            plan.block = assumed("a usual block that suits the kernel");
        }
        let can_start = self.device.check_shape(plan.launch.grid, plan.launch.block).is_ok()
            && plan.launch.dynamic_shared_bytes <= self.device.shared.max_per_block;
        if is_open(&plan.grid) && can_start {
            let job = Job { program: self.program, parameters: &plan.parameters, size, has_size };
            let (grid, most) = (shape::grid(&job, &plan.launch, &mut self.work), self.device.max_grid());
            plan.launch.grid = std::array::from_fn(|axis| grid[axis].clamp(1, most[axis]));
        }
        if is_open(&plan.grid) {
            plan.grid = assumed("enough blocks to cover the data");
        }
        self.work += TRIAL_COST;
        let mut probe =
            (has_choices && can_start).then(|| Probe::new(self.program, &plan.launch, true)).flatten();
        let limit = if is_sizing { QUICK_LAUNCH } else { WHOLE_TRIAL };
        let coverage =
            probe.as_mut().map_or(Coverage::Nothing, |probe| run(probe, &plan.launch, limit, may_shrink));
        self.work += probe.as_ref().map_or(0, |probe| probe.instructions);
        let health =
            probe.as_ref().map_or(if can_start { Health::Clean } else { Health::Broken }, Probe::health);
        let bytes = self.trim(&mut plan, probe.as_ref(), coverage, size);
        let is_too_large = may_shrink
            && health != Health::Broken
            && (coverage == Coverage::Nothing || bytes > MOST_ASSUMED_BYTES);
        Trial { plan, health, size, is_too_large }
    }

    /// Sets open scalars and contents, and makes what has no length as long as can be.
    fn guess(&self, plan: &mut Plan, size: u32, bound: u32) {
        let room = (MAX_BUFFER_BYTES / 2 / plan.args.len().max(4) as u64).next_power_of_two() / 2;
        for ((parameter, argument), origins) in
            plan.parameters.iter().zip(&mut plan.launch.args).zip(&mut plan.args)
        {
            match argument {
                Argument::Scalar { element, bits } if is_open(&origins.value) => {
                    let why;
                    (*bits, why) = guess::scalar(&parameter.name, *element, size);
                    origins.value = assumed(why);
                }
                Argument::Buffer(buffer) => {
                    if is_open(&origins.value) {
                        buffer.len = room / u64::from(buffer.element.bytes());
                    }
                    if is_open(&origins.fill) {
                        (buffer.fill, buffer.assumed) =
                            (guess::data(&parameter.name, buffer.element, bound), true);
                    }
                }
                _ => {}
            }
        }
        for (symbol, origins) in plan
            .launch
            .symbols
            .iter_mut()
            .zip(&mut plan.symbols)
            .filter(|(_, origins)| is_open(&origins.fill))
        {
            let (name, element) = (&symbol.name, symbol.data.element);
            let lone = guess::scalar(name, element, size).0.to_le_bytes();
            symbol.data.fill = match symbol.data.len {
                1 => Fill::Data(lone[..element.bytes() as usize].into()),
                _ => guess::data(name, element, bound),
            };
            (symbol.data.assumed, origins.fill) = (true, assumed(origins.gap));
        }
        if is_open(&plan.shared) && self.has_dynamic_shared() {
            plan.launch.dynamic_shared_bytes =
                self.device.shared.max_per_block.saturating_sub(self.program.static_shared_bytes);
        }
    }

    fn has_dynamic_shared(&self) -> bool {
        self.program.variables.iter().any(|variable| variable.space == Space::Shared && variable.bytes == 0)
    }

    /// Cuts what was open down to what the kernel uses, and gives the size of the largest buffer.
    fn trim(&self, plan: &mut Plan, probe: Option<&Probe>, coverage: Coverage, size: u32) -> u64 {
        if is_open(&plan.shared) {
            if let Some(probe) = probe.filter(|_| coverage != Coverage::Nothing) {
                let used = probe.shared_end.saturating_sub(self.program.static_shared_bytes.into());
                plan.launch.dynamic_shared_bytes =
                    plan.launch.dynamic_shared_bytes.min(used.next_multiple_of(128) as u32);
            }
            plan.shared = assumed("what the kernel uses");
        }
        let mut largest = 0;
        for (position, (argument, origins)) in plan.launch.args.iter_mut().zip(&mut plan.args).enumerate() {
            let (Argument::Buffer(buffer), ParameterKind::Pointer { stride, .. }) =
                (argument, &plan.parameters[position].kind)
            else {
                continue;
            };
            let usage = probe.map_or(Usage::default(), |probe| probe.usage[position]);
            let (stride, size) = (u64::from(*stride).max(buffer.element.bytes().into()), u64::from(size));
            if is_open(&origins.value) {
                let touched = usage.end.div_ceil(stride);
                let items = match coverage {
                    Coverage::Whole => touched.max(1),
                    Coverage::Corners if touched < size / 16 => {
                        touched.max(FIRST_BOUND.into()).next_power_of_two()
                    }
                    Coverage::Corners => touched.max(FIRST_BOUND.into()).next_multiple_of(size),
                    Coverage::Nothing => (2 * touched).max(if size <= 1 << 14 { size * size } else { size }),
                };
                buffer.len = buffer.len.min(items.saturating_mul(stride) / u64::from(buffer.element.bytes()));
                origins.value = assumed("long enough for what the kernel touches");
            }
            if is_open(&origins.fill)
                && coverage != Coverage::Nothing
                && usage.lowest_load.is_none()
                && usage.end > 0
            {
                (buffer.fill, buffer.assumed, origins.fill) =
                    (Fill::Zero, false, assumed("it holds results"));
            } else if is_open(&origins.fill) {
                origins.fill = assumed(origins.gap);
            }
            largest = largest.max(buffer.len.saturating_mul(buffer.element.bytes().into()));
        }
        largest
    }
}

fn buffers(plan: &Plan) -> impl Iterator<Item = (&Buffer, &Origins)> {
    plan.launch.args.iter().zip(&plan.args).filter_map(|(argument, origins)| match argument {
        Argument::Buffer(buffer) => Some((buffer, origins)),
        _ => None,
    })
}

/// Bounds to try for assumed whole numbers: the usual one, then the short lengths that they might index.
fn bounds(plan: &Plan) -> Vec<u32> {
    let mut bounds = vec![FIRST_BOUND];
    if buffers(plan).any(|(buffer, origins)| is_open(&origins.fill) && !buffer.element.is_float()) {
        let lengths =
            buffers(plan).map(|(buffer, _)| buffer.len).filter(|len| (2..FIRST_BOUND.into()).contains(len));
        bounds.extend(lengths.map(|len| len as u32).chain([FIRST_BOUND - 1, 10, 2]));
        bounds.sort_unstable_by_key(|&bound| std::cmp::Reverse(bound));
        bounds.dedup();
    }
    bounds
}

/// Which blocks ran to their end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Coverage {
    Nothing,
    Corners,
    Whole,
}

/// With `may_shrink`, it gives up as soon as the whole launch looks longer than `limit`.
fn run(probe: &mut Probe, launch: &Launch, limit: u32, may_shrink: bool) -> Coverage {
    let ([x, y, z], blocks) = (launch.grid.map(u64::from), launch.blocks());
    let share = if may_shrink { (u64::from(limit) / blocks) as u32 } else { limit };
    if !probe.run_block(0, share, Until::Finished) || probe.instructions > share {
        return Coverage::Nothing;
    }
    if u64::from(probe.instructions).saturating_mul(blocks) <= WHOLE_TRIAL.into() {
        let is_whole = (1..blocks).all(|index| probe.run_block(index, limit, Until::Finished));
        return if is_whole { Coverage::Whole } else { Coverage::Corners };
    }
    let corner = |corner: u64| {
        (corner & 1) * (x - 1) + (corner >> 1 & 1) * (y - 1) * x + (corner >> 2) * (z - 1) * x * y
    };
    // Neighbours show a race between blocks.
    let mut others: Vec<u64> =
        (1..8).map(corner).chain([1, x]).filter(|index| (1..blocks).contains(index)).collect();
    others.sort_unstable();
    others.dedup();
    let are_done = others.into_iter().rev().all(|index| probe.run_block(index, limit, Until::Finished));
    if are_done { Coverage::Corners } else { Coverage::Nothing }
}
