//! A launch being put together: what the host code gives, then what the reader gives, and what is still open.

use super::form::*;
use crate::isa::{Parameter, ParameterKind, Program};
use crate::launch::text::*;
use crate::launch::{Argument, Buffer, Fill, Launch};
use crate::source::Diagnostic;
use std::collections::BTreeMap;
use std::rc::Rc;

/// How many values of explicit data a field shows.
const SHOWN_VALUES: usize = 8;

/// Whatever has the origin `Unknown` is open, and holds a placeholder.
#[derive(Clone)]
pub struct Plan {
    pub launch: Launch,
    /// One for each argument.
    pub parameters: Rc<[Parameter]>,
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
    pub fn both(origin: Origin) -> Self {
        Self { value: origin.clone(), fill: origin, gap: "nothing in the file fills it", refusal: None }
    }
}

impl Plan {
    /// Everything is as given.
    pub fn of_launch(program: &Program, launch: Launch) -> Self {
        Self {
            parameters: launch.parameters(program).into(),
            grid: Origin::Given,
            block: Origin::Given,
            shared: Origin::Given,
            args: vec![Origins::both(Origin::Given); launch.args.len()],
            symbols: vec![Origins::both(Origin::Given); launch.symbols.len()],
            errors: BTreeMap::new(),
            launch,
        }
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

    /// Opens the sizes that the host code made from assumed inputs.
    pub fn reopened(mut self) -> Self {
        let values = self.args.iter_mut().map(|origins| &mut origins.value);
        for origin in values.chain([&mut self.grid, &mut self.block, &mut self.shared]) {
            if matches!(origin, Origin::Assumed(_)) {
                *origin = Origin::Unknown;
            }
        }
        if self.grid == Origin::Unknown {
            self.launch.grid = [1; 3];
        }
        self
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
