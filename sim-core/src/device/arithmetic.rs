//! The sums behind an occupancy, as a reader would do them on paper.

use super::{Demand, Device, Limit, Occupancy};

/// How many blocks one resource allows, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Working {
    pub limit: Limit,
    pub steps: Vec<Step>,
    /// `None` where it sets no limit.
    pub blocks: Option<u32>,
    /// Why the block is refused, whatever the steps come to.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What the result is.
    pub name: &'static str,
    /// Each `#` stands for the next operand.
    pub sum: &'static str,
    pub operands: Vec<u32>,
    pub result: u32,
}

fn step(name: &'static str, sum: &'static str, operands: &[u32], result: u32) -> Step {
    Step { name, sum, operands: operands.into(), result }
}

/// There is no step where a block takes none of the resource.
fn division(name: &'static str, sum: &'static str, whole: u32, part: u32) -> Option<Step> {
    Some(step(name, sum, &[whole, part], whole.checked_div(part)?))
}

impl Device {
    pub fn workings(&self, demand: &Demand) -> [Working; 5] {
        let found = self.occupancy(demand);
        Limit::ALL.map(|limit| {
            let refusal = self.refusal(limit, demand);
            let blocks = found.resource(limit).blocks;
            let steps = blocks.map_or(Vec::new(), |_| self.steps(limit, demand, &found));
            Working { limit, steps, blocks, refusal }
        })
    }

    fn steps(&self, limit: Limit, demand: &Demand, found: &Occupancy) -> Vec<Step> {
        let (warps, resource) = (found.warps_per_block, found.resource(limit));
        let blocks = |sum, whole, part| division("Blocks", sum, whole, part);
        let (mut steps, last) = match limit {
            Limit::Warps => (
                vec![step("Warps in a block", "# threads ÷ 32, rounded up", &[demand.threads], warps)],
                blocks("# slots ÷ # warps, rounded down", self.residency.warps, warps),
            ),
            Limit::Blocks => {
                (Vec::new(), Some(step("Blocks", "a slot each, however small", &[], resource.capacity)))
            }
            Limit::Registers => {
                let steps = self.register_steps(demand.registers);
                let room = steps.last().map_or(0, |step| step.result);
                (steps, blocks("# warps ÷ # in a block, rounded down", room, warps))
            }
            Limit::SharedMemory => (
                self.shared_steps(demand, found),
                blocks("# ÷ #, rounded down", resource.capacity, resource.allotted_per_block),
            ),
            Limit::Barriers => (
                Vec::new(),
                blocks(
                    "# barriers ÷ # in a block, rounded down",
                    resource.capacity,
                    resource.allotted_per_block,
                ),
            ),
        };
        steps.extend(last);
        steps
    }

    fn register_steps(&self, registers: u32) -> Vec<Step> {
        let (per_warp, parts) = (self.registers_per_warp(registers), self.residency.register_partitions);
        let (file, unit) = (self.residency.registers, self.register_unit(registers));
        let room = self.warps_in_registers(registers, parts).unwrap_or(0);
        let mut steps =
            vec![step("Registers for a warp", "# × 32, up to a multiple of #", &[registers, unit], per_warp)];
        steps.extend(division("Warps in one partition", "# ÷ #, rounded down", file / parts, per_warp));
        steps.push(step("Warps in the SM", "# × # partitions", &[room / parts, parts], room));
        steps
    }

    fn shared_steps(&self, demand: &Demand, found: &Occupancy) -> Vec<Step> {
        let (shared, memory) = (&self.shared, &found.shared_memory);
        let parts = [demand.static_shared_bytes, demand.dynamic_shared_bytes, shared.reserved_per_block];
        let needed = memory.asked_per_block.saturating_add(shared.reserved_per_block);
        let (sum, operands) = match demand.carve_out_percent {
            None => ("the largest carve-out", Vec::new()),
            Some(percent) if shared.preferred_carve_out(percent) == memory.capacity => {
                ("#% of #, up to the next carve-out", vec![percent, shared.max_per_sm()])
            }
            Some(percent) => ("more than the preferred #%, to hold a block", vec![percent]),
        };
        vec![
            step("Bytes for a block", "# static + # dynamic + # reserved", &parts, needed),
            step("Bytes allotted", "up to a multiple of #", &[shared.unit], memory.allotted_per_block),
            step("Bytes in the SM", sum, &operands, memory.capacity),
        ]
    }
}
