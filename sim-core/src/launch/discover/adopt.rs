//! Starts a plan from what the host code passes.

use super::form::Origin;
use super::host::{Allocation, MOST_STORED_POINTERS, Passed, Side, Site, Traced};
use super::plan::{Origins, Plan};
use crate::isa::{Parameter, ParameterKind, Program, Space, Variable};
use crate::launch::{Argument, Buffer, Element, Fill, Holder, Launch, StoredPointer, Symbol, leaves};
use crate::source::{Diagnostic, Span};

const FOLLOWS_INPUT: &str = "it depends on what the host code gets from outside";

fn origin(span: Span, assumed: bool) -> Origin {
    if assumed { Origin::Assumed(FOLLOWS_INPUT.into()) } else { Origin::Found(span) }
}

fn taken<T>(traced: Option<Traced<T>>, placeholder: T) -> (T, Origin) {
    traced
        .map_or((placeholder, Origin::Unknown), |traced| (traced.value, origin(traced.span, traced.assumed)))
}

impl Plan {
    /// With no site, everything is open.
    pub fn of_site(program: &Program, kernel: &str, site: Option<&Site>) -> Self {
        let mut plan = Self::of_launch(program, Launch { kernel: kernel.into(), ..Launch::default() });
        (plan.launch.grid, plan.grid) = taken(site.and_then(|site| site.grid), [1; 3]);
        (plan.launch.block, plan.block) = taken(site.and_then(|site| site.block), [1; 3]);
        (plan.launch.dynamic_shared_bytes, plan.shared) = taken(site.and_then(|site| site.shared_bytes), 0);
        let mut slots = Vec::new();
        for (index, whole) in program.parameters.iter().enumerate() {
            let known = site.and_then(|site| site.arguments.get(index)).map_or(&[][..], Vec::as_slice);
            let at = |leaf: &Parameter| {
                known.iter().find(|(offset, _)| *offset == u64::from(leaf.offset - whole.offset))
            };
            slots.extend(
                leaves(whole).into_iter().map(|leaf| (leaf.kind.clone(), at(leaf).map(|(_, passed)| passed))),
            );
        }
        if let Some(site) = site {
            plan.add_stored_pointers(&mut slots, site);
        }
        for position in 0..slots.len() {
            let (argument, mut origins) = argument(position, &slots, site);
            origins.refusal =
                site.and_then(|site| refusal(plan.parameters.get(position)?, slots[position].1?, site));
            plan.launch.args.push(argument);
            plan.args.push(origins);
        }
        program.variables.iter().for_each(|variable| plan.add_symbol(variable, site));
        plan.parameters = plan.launch.parameters(program).into();
        plan
    }

    fn add_stored_pointers<'a>(&mut self, slots: &mut Vec<Slot<'a>>, site: &'a Site) {
        for stored in &site.stored {
            let symbol = site
                .symbols
                .iter()
                .find(|(id, _)| *id == stored.holder)
                .and_then(|(_, it)| it.symbol.as_ref());
            let holder = match (symbol, owner(slots, stored.holder)) {
                (Some(name), _) => Holder::Symbol(name.to_string()),
                (None, Some((_, position))) => Holder::Argument(position as u32),
                (None, None) => continue,
            };
            self.launch.stored_pointers.push(StoredPointer { holder, at_byte: stored.at_byte });
            let kind = ParameterKind::Pointer { element: stored.element, stride: 0, read_only: false };
            slots.push((kind, Some(&stored.pointer)));
        }
    }

    fn add_symbol(&mut self, variable: &Variable, site: Option<&Site>) {
        if !matches!(variable.space, Space::Constant | Space::Global) {
            return;
        }
        let (name, element) = (variable.name.clone(), variable.element);
        let is_named =
            |(_, allocation): &&(u32, Allocation)| allocation.symbol.as_deref() == name.rsplit("::").next();
        let set = site.and_then(|site| Some((&site.symbols.iter().find(is_named)?.1, site)));
        let awaits_values = variable.space == Space::Constant && variable.initial.is_empty();
        let (mut data, origins) = match set {
            Some((allocation, site)) => buffer(allocation, (element, 0), site),
            None if awaits_values && site.is_none_or(|site| !site.is_complete) => {
                (Buffer::new(element, 0, Fill::Zero), Origins::both(Origin::Unknown))
            }
            None => return,
        };
        data.len = (variable.bytes / element.bytes()).into();
        self.launch.symbols.push(Symbol { name, data });
        self.symbols.push(origins);
    }
}

/// What an argument must be, and what the host code has for it.
type Slot<'a> = (ParameterKind, Option<&'a Passed>);

/// Of the pointers into one allocation, the lowest owns the buffer: its offset, and its position.
fn owner(slots: &[Slot], allocation: u32) -> Option<(i64, usize)> {
    let pointers = slots.iter().enumerate().filter_map(|(position, slot)| match slot {
        (ParameterKind::Pointer { .. }, Some(Passed::Pointer { id, offset, .. })) if *id == allocation => {
            Some((*offset, position))
        }
        _ => None,
    });
    pointers.min()
}

fn argument(position: usize, slots: &[Slot], site: Option<&Site>) -> (Argument, Origins) {
    let (argument, origin) = match (&slots[position], site) {
        (&(ParameterKind::Scalar(element), Some(&Passed::Number(number, span))), _) => {
            (Argument::Scalar { element, bits: number.to(element).bits() }, origin(span, number.assumed))
        }
        (&(ParameterKind::Scalar(element), _), _) => (Argument::Scalar { element, bits: 0 }, Origin::Unknown),
        (&(_, Some(&Passed::Null(span))), _) => (Argument::Null, Origin::Found(span)),
        (
            &(
                ParameterKind::Pointer { element, stride, .. },
                Some(Passed::Pointer { id, offset, allocation }),
            ),
            Some(site),
        ) => {
            let Some((lowest, owner)) = owner(slots, *id).filter(|&(_, owner)| owner != position) else {
                let (buffer, origins) = buffer(allocation, (element, stride), site);
                return (
                    Argument::Buffer(Buffer { offset_bytes: (*offset).max(0) as u64, ..buffer }),
                    origins,
                );
            };
            let inside =
                Argument::Inside { argument: owner as u32, offset_bytes: offset.abs_diff(lowest.min(0)) };
            (inside, Origin::Found(allocation.made_at))
        }
        (&(ParameterKind::Pointer { element, .. }, _), _) => {
            (Argument::Buffer(Buffer::new(element, 0, Fill::Zero)), Origin::Unknown)
        }
        ((ParameterKind::Fields(_), _), _) => unreachable!("structs are flattened"),
    };
    (argument, Origins::both(origin))
}

fn refusal(parameter: &Parameter, passed: &Passed, site: &Site) -> Option<Diagnostic> {
    let (Passed::Pointer { allocation, .. }, name) = (passed, &parameter.name) else { return None };
    // A struct may well carry a host pointer that the kernel never follows.
    let message = if allocation.side == Side::Host && !name.contains('.') {
        format!(
            "`{name}` points to host memory (line {}), which a kernel cannot reach: \
             allocate it with cudaMalloc and copy to it, or use cudaMallocManaged",
            allocation.made_at.line
        )
    } else if site.stored.len() > MOST_STORED_POINTERS && allocation.contents.pointers().next().is_some() {
        format!("`{name}` leads to pointers kept in memory, past the limit of {MOST_STORED_POINTERS}")
    } else {
        return None;
    };
    Some(Diagnostic::new(site.span, message))
}

/// The whole allocation, since a kernel may reach back from the pointer that it is given.
fn buffer(allocation: &Allocation, (element, stride): (Element, u32), site: &Site) -> (Buffer, Origins) {
    let mut origins = Origins::both(Origin::Unknown);
    let (contents, bytes) = (&allocation.contents, allocation.bytes());
    let mut buffer = Buffer::new(element, bytes.unwrap_or(0) / u64::from(element.bytes()), Fill::Zero);
    if let Some(size) = allocation.size {
        origins.value = origin(allocation.made_at, size.assumed);
    }
    if !contents.is_unwritten() {
        origins.gap = contents.doubt().unwrap_or("the host code fills only some of it");
        if let Some(fill) = contents.fill(bytes.unwrap_or(u64::MAX), element, stride) {
            (buffer.fill, buffer.assumed) = (fill, contents.doubt().is_some());
            origins.fill =
                contents.doubt().map_or(Origin::Found(allocation.set_at), |why| Origin::Assumed(why.into()));
        }
    } else if site.is_complete && site.has_data {
        (buffer.fill, origins.fill) = (Fill::Unwritten, Origin::Found(allocation.made_at));
    }
    (buffer, origins)
}
