//! Recording a launch, with the state of the memory that it is given.

use super::types::{Type, type_of};
use super::{Allocation, Base, Frame, Host, Meaning, Number, Place, Side, Value};
use crate::compile::parse::ast::{Function, Launch, TypeKind, Variable};
use crate::launch::Element;
use crate::source::Span;
use std::rc::Rc;

const MOST_SITES: usize = 64;
/// One more than this is recorded, to show that the limit was passed.
pub const MOST_STORED_POINTERS: usize = 256;
/// No kernel takes more than 4 KB of parameters.
const MOST_LEAVES: usize = 4096;

/// A value, with where it was set.
#[derive(Clone, Copy)]
pub struct Traced<T> {
    pub value: T,
    pub span: Span,
    pub assumed: bool,
}

pub struct Site {
    /// An index into [`Outline::kernels`](super::Outline::kernels).
    pub kernel: usize,
    pub template: Vec<Option<String>>,
    pub span: Span,
    pub grid: Option<Traced<[u32; 3]>>,
    pub block: Option<Traced<[u32; 3]>>,
    pub shared_bytes: Option<Traced<u32>>,
    /// For each parameter, what is known of its scalars and pointers, by their offsets within it.
    pub arguments: Vec<Vec<(u64, Passed)>>,
    /// Those that the host has written, each with its id.
    pub symbols: Vec<(u32, Allocation)>,
    /// The pointers that the arguments and symbols lead to, nearest first.
    pub stored: Vec<Stored>,
    /// Whether all the code before it was followed.
    pub is_complete: bool,
    /// Whether the program makes data of its own, and is not just a sketch of a launch.
    pub has_data: bool,
}

pub struct Stored {
    /// The id of the allocation that the pointer is in.
    pub holder: u32,
    pub at_byte: u64,
    pub element: Element,
    pub pointer: Passed,
}

#[derive(Clone)]
pub enum Passed {
    Number(Number, Span),
    Null(Span),
    /// Pointers into one allocation share its `id`.
    Pointer {
        id: u32,
        offset: i64,
        allocation: Rc<Allocation>,
    },
}

impl Host<'_> {
    pub(super) fn launch_expression(&mut self, launch: &Rc<Launch>, span: Span) {
        self.launches_seen.insert(Rc::as_ptr(launch).addr());
        let kernel = self.value(&launch.kernel);
        let (configuration, arguments) =
            (self.arguments(&launch.configuration), self.arguments(&launch.arguments));
        self.launch(kernel, &configuration, arguments, span);
    }

    /// `cudaLaunchKernel(kernel, grid, block, pointers to the arguments, shared bytes)`.
    pub(super) fn launch_by_pointers(&mut self, call: &[Meaning]) -> Option<()> {
        let [kernel, grid, block, list, rest @ ..] = call else { return None };
        let Value::Function(function) = self.value_of(kernel.clone()) else { return None };
        let (declared, list) = (self.overloads(&function.0).pop()?, self.value_of(list.clone()));
        let mut arguments = Vec::new();
        for (index, parameter) in (0..).zip(&declared.parameters) {
            let pointer = list.target()?.element(index).map_or(Value::Unknown, |entry| self.load(&entry));
            let place = pointer.target()?;
            let ty = self.local_type(place).unwrap_or_else(|| self.resolve(&parameter.ty));
            arguments.push(Meaning::Place(place.at(0, ty)));
        }
        let configuration: Vec<_> = [grid, block].into_iter().chain(rest.first()).cloned().collect();
        self.launch(Value::Function(function), &configuration, arguments, self.span)
    }

    fn launch(
        &mut self,
        kernel: Value,
        configuration: &[Meaning],
        arguments: Vec<Meaning>,
        span: Span,
    ) -> Option<()> {
        let Value::Function(named) = kernel else { return None };
        let function = self.overload(self.overloads(&named.0), &arguments)?;
        let is_chosen = |own: &Rc<Function>| Rc::ptr_eq(own, &function);
        let kernel =
            self.outline.kernels.iter().position(|kernel| kernel.function.as_ref().is_ok_and(is_chosen))?;
        let (grid, block) = (self.sides(configuration.first()?), self.sides(configuration.get(1)?));
        let shared_bytes = match configuration.get(2) {
            Some(bytes) => self.traced(bytes).map(|bytes| bytes.map(side)),
            None => Some(Traced { value: 0, span, assumed: false }),
        };
        let (template, arguments) = self.in_frame(Frame::default(), |host| {
            let template = host.deduce(&function, &named.1, &arguments);
            let first = host.locals.len() as u32;
            host.bind_parameters(&function, arguments);
            let passed: Vec<_> = (first..host.locals.len() as u32).map(|index| host.passed(index)).collect();
            (template.iter().map(Meaning::spelling).collect(), passed)
        });
        self.work += self.allocations.len() as u64 / 8;
        let is_set =
            |(_, allocation): &(u32, &Allocation)| allocation.symbol.is_some() && allocation.stamp > 0;
        let is_data = |allocation: &Allocation| !allocation.is_single && allocation.contents.has_data();
        let mut site = Site {
            kernel,
            template,
            span,
            grid,
            block,
            shared_bytes,
            arguments,
            symbols: (0..).zip(&self.allocations).filter(is_set).map(|(id, it)| (id, it.clone())).collect(),
            stored: Vec::new(),
            is_complete: !self.missed_something,
            has_data: self.allocations.iter().any(is_data),
        };
        site.stored = self.stored_pointers(&site);
        self.note_writes(&function, &site);
        if self.found.sites.len() < MOST_SITES
            && !self.found.sites.iter().any(|earlier| earlier.is_like(&site))
        {
            self.found.sites.push(site);
        }
        Some(())
    }

    /// A pointer to host memory is left null, so that a kernel that follows it faults.
    fn stored_pointers(&mut self, site: &Site) -> Vec<Stored> {
        let passed = site.arguments.iter().flatten().filter_map(|(_, passed)| passed.id());
        let mut holders: Vec<u32> = passed.chain(site.symbols.iter().map(|(id, _)| *id)).collect();
        let mut stored = Vec::new();
        for next in 0.. {
            let Some(&holder) = holders.get(next) else { break };
            let contents = self.allocations[holder as usize].contents.clone();
            for at_byte in
                contents.pointers().filter(|_| !holders[..next].contains(&holder)).collect::<Vec<_>>()
            {
                self.work += 1;
                let value = contents.read(at_byte, None);
                let element = value.target().map_or(Element::U8, |target| target.ty.first_element());
                if let Some(pointer) = self.leaf(value, site.span)
                    && matches!(&pointer, Passed::Pointer { allocation, .. } if allocation.side != Side::Host)
                    && stored.len() <= MOST_STORED_POINTERS
                {
                    holders.extend(pointer.id());
                    stored.push(Stored { holder, at_byte, element, pointer });
                }
            }
        }
        stored
    }

    fn note_writes(&mut self, function: &Function, site: &Site) {
        let is_writable = |parameter: &Variable| !matches!(&parameter.ty.kind, TypeKind::Pointer(target) if target.is_const);
        let writable =
            function.parameters.iter().zip(&site.arguments).filter(|(parameter, _)| is_writable(parameter));
        let passed = writable.flat_map(|(_, leaves)| leaves).map(|(_, passed)| passed);
        for id in passed.chain(site.stored.iter().map(|stored| &stored.pointer)).filter_map(Passed::id) {
            let start = Place { base: Base::Allocation(id), offset: 0, ty: Type::VOID };
            self.expose(&start, "an earlier kernel may have written it");
        }
    }

    /// Where a variable was last set.
    pub(super) fn origin(&mut self, meaning: &Meaning) -> Option<Span> {
        let Meaning::Place(place) = meaning else { return None };
        match place.base {
            Base::Local(index) => self.locals.get(index as usize).map(|local| local.set_at),
            Base::Allocation(_) => self.allocation(place).map(|allocation| allocation.set_at),
        }
    }

    fn traced(&mut self, meaning: &Meaning) -> Option<Traced<Number>> {
        let (span, value) =
            (self.origin(meaning).unwrap_or(self.span), self.settled(meaning.clone()).number()?);
        Some(Traced { value, span, assumed: value.assumed })
    }

    fn sides(&mut self, meaning: &Meaning) -> Option<Traced<[u32; 3]>> {
        let Value::Struct(place) = self.value_of(meaning.clone()) else {
            return Some(self.traced(meaning)?.map(|x| [side(x), 1, 1]));
        };
        let mut sides =
            Traced { value: [0; 3], span: self.origin(meaning).unwrap_or(self.span), assumed: false };
        for (axis, length) in (0..).zip(&mut sides.value) {
            let number = self.load(&place.at(4 * axis, Type::of(Element::U32))).number()?;
            *length = side(number);
            sides.assumed |= number.assumed;
        }
        Some(sides)
    }

    /// What the parameter that is this local holds.
    fn passed(&mut self, local: u32) -> Vec<(u64, Passed)> {
        let (meaning, span) =
            (self.locals[local as usize].meaning.clone(), self.locals[local as usize].set_at);
        let mut leaves = Vec::new();
        let mut waiting = vec![(0, meaning)];
        while let Some((offset, meaning)) = waiting.pop().filter(|_| leaves.len() < MOST_LEAVES) {
            self.work += 1;
            let (Meaning::Place(whole), true) = (&meaning, type_of(&meaning).is_aggregate()) else {
                let value = self.value_of(meaning);
                leaves.extend(self.leaf(value, span).map(|leaf| (offset, leaf)));
                continue;
            };
            let part = |at: u64, ty: &Type| (offset + at, Meaning::Place(whole.at(at as i64, ty.clone())));
            match &whole.ty {
                _ if whole.ty.room() > MOST_LEAVES as u64 || self.work > super::MOST_WORK => {}
                Type::Struct(layout) => {
                    waiting.extend(layout.fields.iter().map(|field| part(field.offset, &field.ty)))
                }
                Type::Array(element, len) if element.room() > 0 => {
                    waiting.extend((0..*len).map(|index| part(index * element.room(), element)));
                }
                _ => {}
            }
        }
        leaves
    }

    fn leaf(&mut self, value: Value, span: Span) -> Option<Passed> {
        match value {
            Value::Number(number) => Some(Passed::Number(number, span)),
            Value::Null if !self.missed_something => Some(Passed::Null(span)),
            Value::Pointer(Place { base: Base::Allocation(id), offset, .. }) => {
                let mut allocation = self.allocations[id as usize].clone();
                // Code that was not followed may have pinned it.
                if self.missed_something && allocation.side == Side::Host {
                    allocation.side = Side::Both;
                }
                Some(Passed::Pointer { id, offset, allocation: allocation.into() })
            }
            _ => None,
        }
    }
}

/// As a conversion to `unsigned` gives it.
fn side(number: Number) -> u32 {
    number.as_i64() as u32
}

impl<T> Traced<T> {
    fn map<U>(self, change: impl FnOnce(T) -> U) -> Traced<U> {
        Traced { value: change(self.value), span: self.span, assumed: self.assumed }
    }
}

impl Passed {
    fn id(&self) -> Option<u32> {
        if let Self::Pointer { id, .. } = self { Some(*id) } else { None }
    }
}

impl Site {
    fn is_like(&self, other: &Self) -> bool {
        let shape = |site: &Self| [site.grid, site.block].map(|sides| sides.map(|sides| sides.value));
        (self.kernel, &self.template, shape(self)) == (other.kernel, &other.template, shape(other))
    }
}
