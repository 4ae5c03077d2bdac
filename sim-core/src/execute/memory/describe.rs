//! Puts an address into the program's own words: which array, and which element of it.

use super::Region;
use crate::execute::MAX_TOUCHED_BYTES;
use crate::execute::block::Block;
use crate::execute::fault::{Fault, FaultKind, Overrun};
use crate::execute::lanes::{Row, each, first};
use crate::execute::machine::{Issue, Machine};
use crate::isa::{Op, Space};
use crate::launch::Element;

/// A place in, or near, a buffer or a variable.
pub struct Location<'a> {
    pub name: &'a str,
    element: Element,
    /// The size of the whole buffer or variable.
    bytes: u64,
    offset: i64,
}

impl Location<'_> {
    /// Such as `a[1000]`. Arrays of several dimensions and of structs are counted in scalars.
    pub fn spelled(&self) -> String {
        let size = i64::from(self.element.bytes());
        match self.offset.div_euclid(size) {
            0 if self.bytes == size as u64 => self.name.into(),
            index => format!("{}[{index}]", self.name),
        }
    }

    fn len(&self) -> u64 {
        self.bytes / u64::from(self.element.bytes())
    }
}

pub fn verb(op: Op) -> &'static str {
    match op {
        Op::Load { .. } => "reads",
        Op::Store { .. } => "writes",
        _ => "atomically updates",
    }
}

impl Machine {
    /// `low` is the low word of the address.
    pub(in crate::execute) fn locate(&self, region: Region, low: u32) -> Option<Location<'_>> {
        let offset = match region.space {
            Space::Global => region.origin.wrapping_add(low.into()),
            _ => (low as i32).into(),
        };
        if region.space == Space::Global && region.buffer? > 0 {
            let buffer = &self.memory.buffers[region.buffer?];
            return Some(Location {
                name: &buffer.name,
                element: buffer.element,
                bytes: region.bytes,
                offset,
            });
        }
        let variables = self.program.variables.iter().filter(|variable| variable.space == region.space);
        let before = variables.clone().filter(|it| i64::from(it.offset) <= offset).max_by_key(|it| it.offset);
        let variable = before.or_else(|| variables.min_by_key(|it| it.offset))?;
        let start = u64::from(variable.offset);
        let bytes =
            if variable.bytes == 0 { region.bytes.saturating_sub(start) } else { variable.bytes.into() };
        Some(Location {
            name: &variable.name,
            element: variable.element,
            bytes,
            offset: offset - start as i64,
        })
    }

    /// A fault, or when the run is checked a finding.
    #[cold]
    pub(super) fn bad_access(
        &mut self,
        block: &Block,
        issue: Issue,
        region: Region,
        address: &Row,
    ) -> Result<(), Box<Fault>> {
        let low = address[first(issue.lanes)];
        let is_inside = (region.origin as u64).wrapping_add(low.into()) < region.bytes;
        let is_misaligned = is_inside && !low.is_multiple_of(self.access.bytes.into());
        let kind = if is_misaligned { FaultKind::Misaligned } else { FaultKind::OutOfBounds };
        let describe = |machine: &Self| machine.describe_bad_access(block, issue, kind, region, address);
        if !self.skips_bad_accesses {
            return Err(Box::new(describe(self)));
        }
        self.report_bad_access(issue.pc, kind, describe);
        Ok(())
    }

    fn describe_bad_access(
        &self,
        block: &Block,
        issue: Issue,
        kind: FaultKind,
        region: Region,
        address: &Row,
    ) -> Fault {
        let lane = first(issue.lanes);
        let place = self.place(block, issue, lane);
        let problem = self.diagnose(self.code[issue.pc as usize].op, kind, region, address[lane]);
        let offsets = each(issue.lanes).map(|lane| region.origin.wrapping_add(address[lane].into()));
        let overrun =
            region.buffer.filter(|&buffer| buffer > 0 && kind == FaultKind::OutOfBounds).map(|buffer| {
                Overrun {
                    argument: self.memory.buffers[buffer].contents.position,
                    offset_bytes: offsets.max_by_key(|offset| offset.unsigned_abs()).unwrap_or(0),
                    bytes: self.access.bytes.into(),
                }
            });
        Fault { kind, place, message: format!("{} {problem}", self.shape.name(&place)), overrun }
    }

    fn diagnose(&self, op: Op, kind: FaultKind, region: Region, low: u32) -> String {
        let (verb, bytes) = (verb(op), u32::from(self.access.bytes));
        let offset = region.origin.wrapping_add(low.into());
        let Some(location) = self.locate(region, low) else {
            return match offset {
                0..0x1000_0000 if region.space == Space::Global => {
                    format!("{verb} through a null pointer. Pass the kernel a buffer for it")
                }
                _ => format!(
                    "{verb} the address {offset:#x}, which is in no buffer or array. Check the pointer"
                ),
            };
        };
        let (name, spelled, len) = (location.name, location.spelled(), location.len());
        let inside = location.offset >= 0 && location.offset as u64 + u64::from(bytes) <= location.bytes;
        if kind == FaultKind::Misaligned {
            return format!(
                "{verb} {bytes} bytes at once at {spelled}, but that address is {} bytes past a multiple of {bytes}. \
                 Start at an address that is a multiple of {bytes} bytes, or access the elements one by one",
                low % bytes
            );
        }
        if inside {
            format!(
                "{verb} {spelled}, but a kernel cannot change constant memory. Declare {name} __device__ instead"
            )
        } else if location.offset < 0 {
            format!("{verb} {spelled}, before the start of {name}. Check that the index is not negative")
        } else {
            let what = if (location.offset as u64) < location.bytes {
                format!("{bytes} bytes from {spelled}")
            } else {
                spelled
            };
            let is_dynamic = self.program.variables.iter().any(|it| it.name == name && it.bytes == 0);
            let advice = if region.space == Space::Shared && is_dynamic {
                "Its size in bytes is the launch's third value, as in <<<grid, block, bytes>>>"
            } else {
                "Check the index against the size first"
            };
            let elements = if len == 1 { "element" } else { "elements" };
            format!("{verb} {what}, but {name} has only {len} {elements}. {advice}")
        }
    }

    #[cold]
    pub(super) fn memory_limit(&self, block: &Block, issue: Issue) -> Box<Fault> {
        let message = format!(
            "the kernel has touched more than {} GB of global memory, which is the simulator's limit. \
             Run a smaller problem, or ask for an estimate",
            MAX_TOUCHED_BYTES >> 30
        );
        Box::new(Fault {
            kind: FaultKind::MemoryLimit,
            place: self.place(block, issue, first(issue.lanes)),
            message,
            overrun: None,
        })
    }
}
