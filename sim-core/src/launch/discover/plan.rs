//! A launch being put together: what the host code gives, then what the reader gives, and what is still open.

use super::form::*;
use super::host::{Allocation, Passed, Side, Site, Traced};
use crate::isa::{Parameter, ParameterKind, Program, Space, Variable};
use crate::launch::text::*;
use crate::launch::{Argument, Buffer, Element, Fill, Launch, Symbol};
use crate::source::{Diagnostic, Span};
use std::collections::BTreeMap;

/// How many values of explicit data a field shows.
const SHOWN_VALUES: usize = 8;
const FOLLOWS_INPUT: &str = "it depends on what the host code gets from outside";

/// Whatever has the origin `Unknown` is open, and holds a placeholder.
#[derive(Clone)]
pub struct Plan<'a> {
    pub launch: Launch,
    /// Scalars and pointers only.
    pub parameters: Vec<&'a Parameter>,
    pub grid: Origin,
    pub block: Origin,
    pub shared: Origin,
    pub args: Vec<Origins>,
    pub symbols: Vec<Origins>,
    /// What is wrong with given text, by its key.
    pub errors: BTreeMap<String, String>,
}

#[derive(Clone)]
pub struct Origins {
    /// Of a scalar, or of a buffer's length.
    pub value: Origin,
    pub fill: Origin,
    /// Why the host code does not give the contents.
    pub gap: &'static str,
    /// Why the host's own value cannot be used.
    pub refusal: Option<Diagnostic>,
}

impl Origins {
    fn both(origin: Origin) -> Self {
        Self { value: origin.clone(), fill: origin, gap: "nothing in the file fills it", refusal: None }
    }
}

fn origin(span: Span, assumed: bool) -> Origin {
    if assumed { Origin::Assumed(FOLLOWS_INPUT.into()) } else { Origin::Found(span) }
}

fn taken<T>(traced: Option<Traced<T>>, placeholder: T) -> (T, Origin) {
    traced
        .map_or((placeholder, Origin::Unknown), |traced| (traced.value, origin(traced.span, traced.assumed)))
}

fn leaves(parameter: &Parameter) -> Vec<&Parameter> {
    match &parameter.kind {
        ParameterKind::Fields(fields) => fields.iter().flat_map(leaves).collect(),
        _ => vec![parameter],
    }
}

impl<'a> Plan<'a> {
    /// Everything is as given.
    pub fn of_launch(program: &'a Program, launch: Launch) -> Self {
        Self {
            parameters: program.parameters.iter().flat_map(leaves).collect(),
            grid: Origin::Given,
            block: Origin::Given,
            shared: Origin::Given,
            args: vec![Origins::both(Origin::Given); launch.args.len()],
            symbols: vec![Origins::both(Origin::Given); launch.symbols.len()],
            errors: BTreeMap::new(),
            launch,
        }
    }

    pub fn of_site(program: &'a Program, kernel: &str, site: Option<&Site>) -> Self {
        let mut plan = Self::of_launch(program, Launch { kernel: kernel.into(), ..Launch::default() });
        (plan.launch.grid, plan.grid) = taken(site.and_then(|site| site.grid), [1; 3]);
        (plan.launch.block, plan.block) = taken(site.and_then(|site| site.block), [1; 3]);
        (plan.launch.dynamic_shared_bytes, plan.shared) = taken(site.and_then(|site| site.shared_bytes), 0);
        let mut passed = Vec::new();
        for (index, whole) in program.parameters.iter().enumerate() {
            let known = site.and_then(|site| site.arguments.get(index)).map_or(&[][..], Vec::as_slice);
            let at = |leaf: &Parameter| {
                known.iter().find(|(offset, _)| *offset == u64::from(leaf.offset - whole.offset))
            };
            passed.extend(leaves(whole).into_iter().map(|leaf| at(leaf).map(|(_, passed)| passed)));
        }
        for position in 0..passed.len() {
            let (argument, origins) = plan.argument(position, &passed, site);
            plan.launch.args.push(argument);
            plan.args.push(origins);
        }
        program.variables.iter().for_each(|variable| plan.add_symbol(variable, site));
        plan
    }

    fn argument(
        &self,
        position: usize,
        passed: &[Option<&Passed>],
        site: Option<&Site>,
    ) -> (Argument, Origins) {
        let parameter = self.parameters[position];
        let (element, stride) = match (&parameter.kind, passed[position]) {
            (&ParameterKind::Scalar(element), Some(&Passed::Number(number, span))) => {
                let bits = number.to(element).bits();
                return (Argument::Scalar { element, bits }, Origins::both(origin(span, number.assumed)));
            }
            (&ParameterKind::Scalar(element), _) => {
                return (Argument::Scalar { element, bits: 0 }, Origins::both(Origin::Unknown));
            }
            (_, Some(&Passed::Null(span))) => return (Argument::Null, Origins::both(Origin::Found(span))),
            (&ParameterKind::Pointer { element, stride, .. }, _) => (element, stride),
            (ParameterKind::Fields(_), _) => unreachable!("structs are flattened"),
        };
        let (Some(Passed::Pointer { id, offset, allocation }), Some(site)) = (passed[position], site) else {
            return (Argument::Buffer(Buffer::new(element, 0, Fill::Zero)), Origins::both(Origin::Unknown));
        };
        // Of the pointers into one allocation, the lowest owns the buffer.
        let into_same = passed.iter().enumerate().filter_map(|(other, passed)| match passed {
            Some(Passed::Pointer { id: own, offset, .. }) if own == id => Some((*offset, other)),
            _ => None,
        });
        let (lowest, owner) = into_same.min().unwrap_or((*offset, position));
        if owner != position {
            let inside = Argument::Inside { argument: owner as u32, offset_bytes: offset.abs_diff(lowest) };
            return (inside, Origins::both(Origin::Found(allocation.made_at)));
        }
        let (buffer, mut origins) = buffer(allocation, *offset, (element, stride), site);
        let (name, line) = (&parameter.name, allocation.made_at.line);
        let refusal = if allocation.side == Side::Host && !name.contains('.') {
            format!(
                "`{name}` points to host memory (line {line}), which a kernel cannot reach: \
                 allocate it with cudaMalloc and copy to it, or use cudaMallocManaged"
            )
        } else if allocation.contents.has_pointers() {
            format!(
                "`{name}` points to memory that holds pointers, which is not supported: pass those as arguments"
            )
        } else {
            return (Argument::Buffer(buffer), origins);
        };
        origins.refusal = Some(Diagnostic::new(site.span, refusal));
        (Argument::Buffer(buffer), origins)
    }

    fn add_symbol(&mut self, variable: &Variable, site: Option<&Site>) {
        if !matches!(variable.space, Space::Constant | Space::Global) {
            return;
        }
        let (name, element) = (variable.name.clone(), variable.element);
        let is_named = |allocation: &&Allocation| allocation.symbol.as_deref() == name.rsplit("::").next();
        let set = site.and_then(|site| Some((site.symbols.iter().find(is_named)?, site)));
        let (mut data, origins) = match set {
            Some((allocation, site)) => buffer(allocation, 0, (element, 0), site),
            None if variable.space == Space::Constant
                && variable.initial.is_empty()
                && site.is_none_or(|site| !site.is_complete) =>
            {
                (Buffer::new(element, 0, Fill::Zero), Origins::both(Origin::Unknown))
            }
            None => return,
        };
        data.len = (variable.bytes / element.bytes()).into();
        self.launch.symbols.push(Symbol { name, data });
        self.symbols.push(origins);
    }

    /// Takes the reader's values, and notes those that make no sense.
    pub fn apply(&mut self, values: &BTreeMap<String, String>) {
        // Lengths first, since giving one turns a null pointer into a buffer.
        let (lengths, others): (Vec<_>, Vec<_>) = values.iter().partition(|(key, _)| key.ends_with(".len"));
        for (key, text) in lengths.into_iter().chain(others) {
            if let Err(error) = self.set(key, text) {
                self.errors.insert(key.clone(), error);
            }
        }
    }

    fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let launch = &mut self.launch;
        match key {
            GRID_KEY => (launch.grid, self.grid) = (parse_sides(text)?, Origin::Given),
            BLOCK_KEY => (launch.block, self.block) = (parse_sides(text)?, Origin::Given),
            SHARED_KEY => (launch.dynamic_shared_bytes, self.shared) = (parse_count(text)?, Origin::Given),
            _ => {}
        }
        for ((parameter, argument), origins) in
            self.parameters.iter().zip(&mut launch.args).zip(&mut self.args)
        {
            match (&parameter.kind, key.strip_prefix(&parameter.name), &mut *argument) {
                (&ParameterKind::Scalar(element), Some(""), _) => {
                    (*argument, origins.value) =
                        (Argument::Scalar { element, bits: parse_scalar(text, element)? }, Origin::Given);
                }
                (ParameterKind::Pointer { .. }, Some(".len"), _) if text.trim() == "null" => {
                    (*argument, *origins) = (Argument::Null, Origins::both(Origin::Given));
                }
                (_, Some(".len"), Argument::Buffer(buffer)) => {
                    (buffer.len, origins.value, origins.refusal) = (parse_count(text)?, Origin::Given, None);
                }
                (&ParameterKind::Pointer { element, .. }, Some(".len"), _) => {
                    *argument = Argument::Buffer(Buffer::new(element, parse_count(text)?, Fill::Zero));
                    *origins = Origins { value: Origin::Given, ..Origins::both(Origin::Unknown) };
                }
                (_, Some(".fill"), Argument::Buffer(buffer)) => set_fill(buffer, origins, text)?,
                _ => {}
            }
        }
        for (symbol, origins) in launch.symbols.iter_mut().zip(&mut self.symbols) {
            if key.strip_suffix(".fill") == Some(&symbol.name) {
                set_fill(&mut symbol.data, origins, text)?;
            }
        }
        Ok(())
    }

    fn size_origins(&self) -> impl Iterator<Item = &Origin> {
        let is_size =
            |argument: &Argument| !matches!(argument, Argument::Scalar { element, .. } if element.is_float());
        let sizes = self.launch.args.iter().zip(&self.args).filter(move |(argument, _)| is_size(argument));
        sizes.map(|(_, origins)| &origins.value).chain([&self.grid, &self.block])
    }

    pub fn has_assumed_sizes(&self) -> bool {
        self.size_origins().any(|origin| matches!(origin, Origin::Assumed(_)))
    }

    pub fn fields(&self) -> Vec<Field> {
        let (launch, mut fields) = (&self.launch, Vec::new());
        let mut add = |key: String, kind: &str, text: String, origin: &Origin| {
            fields.push(Field { key, kind: kind.into(), text, origin: origin.clone(), error: None });
        };
        add(GRID_KEY.into(), "blocks", format_sides(launch.grid), &self.grid);
        add(BLOCK_KEY.into(), "threads", format_sides(launch.block), &self.block);
        add(SHARED_KEY.into(), "bytes", launch.dynamic_shared_bytes.to_string(), &self.shared);
        let fill = |buffer: &Buffer| format_fill(&buffer.fill, buffer.element, SHOWN_VALUES);
        for ((parameter, argument), origins) in self.parameters.iter().zip(&launch.args).zip(&self.args) {
            let (name, kind) = (&parameter.name, &parameter.type_name);
            let (suffix, text) = match argument {
                &Argument::Scalar { element, bits } => ("", format_scalar(bits, element)),
                Argument::Buffer(buffer) => (".len", buffer.len.to_string()),
                Argument::Null => (".len", "null".into()),
                Argument::Inside { argument, offset_bytes } => {
                    let owner = self.parameters.get(*argument as usize).map_or("", |owner| &owner.name);
                    (".len", format!("{owner} from byte {offset_bytes}"))
                }
            };
            add(format!("{name}{suffix}"), kind, text, &origins.value);
            if let Argument::Buffer(buffer) = argument {
                add(format!("{name}.fill"), buffer.element.name(), fill(buffer), &origins.fill);
            }
        }
        for (symbol, origins) in launch.symbols.iter().zip(&self.symbols) {
            add(
                format!("{}.fill", symbol.name),
                symbol.data.element.name(),
                fill(&symbol.data),
                &origins.fill,
            );
        }
        fields
    }
}

fn set_fill(buffer: &mut Buffer, origins: &mut Origins, text: &str) -> Result<(), String> {
    (buffer.fill, buffer.assumed, origins.fill) = (parse_fill(text, buffer.element)?, false, Origin::Given);
    Ok(())
}

/// The part of an allocation from `offset` on.
fn buffer(
    allocation: &Allocation,
    offset: i64,
    (element, stride): (Element, u32),
    site: &Site,
) -> (Buffer, Origins) {
    let mut origins = Origins::both(Origin::Unknown);
    let (contents, offset) = (&allocation.contents, offset.max(0) as u64);
    let bytes = allocation.bytes().map(|bytes| bytes.saturating_sub(offset));
    let mut buffer = Buffer::new(element, bytes.unwrap_or(0) / u64::from(element.bytes()), Fill::Zero);
    if let Some(size) = allocation.size {
        origins.value = origin(allocation.made_at, size.assumed);
    }
    if !contents.is_unwritten() {
        origins.gap = contents.doubt.unwrap_or("the host code fills only some of it");
        if let Some(fill) = contents.fill(offset, bytes.unwrap_or(u64::MAX), element, stride) {
            (buffer.fill, buffer.assumed) = (fill, contents.doubt.is_some());
            origins.fill =
                contents.doubt.map_or(Origin::Found(allocation.set_at), |why| Origin::Assumed(why.into()));
        }
    } else if site.is_complete && site.has_data {
        (buffer.fill, origins.fill) = (Fill::Unwritten, Origin::Found(allocation.made_at));
    }
    (buffer, origins)
}
