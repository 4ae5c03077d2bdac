//! The launch file: a launch and the name of its source, as JSON. Keys are added and never changed.

use super::text::{format_fill, format_scalar, padded_sides, parse_count, parse_fill, parse_scalar};
use super::{Argument, Buffer, Element, Holder, Launch, StoredPointer, Symbol};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct LaunchFile {
    pub name: Option<String>,
    /// Absolute, or relative to the launch file.
    pub source: String,
    pub launch: Launch,
    /// Keys that were read and mean nothing here. They are not written.
    pub ignored_keys: Vec<String>,
}

/// An error names its line and column.
pub fn read(text: &str) -> Result<LaunchFile, String> {
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    let file: Layout = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let launch = Launch {
        kernel: file.kernel.trim().into(),
        grid: file.grid.0,
        block: file.block.0,
        dynamic_shared_bytes: file.dynamic_shared_bytes.unwrap_or(0),
        max_registers: file.max_registers,
        args: file.args.into_iter().map(|entry| entry.map_or(Argument::Null, |entry| entry.0)).collect(),
        symbols: file.symbols.into_iter().map(symbol).collect::<Result<_, _>>()?,
        stored_pointers: file.stored_pointers.into_iter().map(Stored::pointer).collect::<Result<_, _>>()?,
        assumed_sizes: file.assumed_sizes,
    };
    Ok(LaunchFile {
        name: file.name,
        source: file.source,
        launch,
        ignored_keys: file.other.into_keys().collect(),
    })
}

fn symbol((name, entry): (String, Entry)) -> Result<Symbol, String> {
    match entry.0 {
        Argument::Buffer(data) => Ok(Symbol { name, data }),
        _ => Err(format!("the symbol \"{name}\" needs a \"type\", a \"len\" and a \"fill\"")),
    }
}

/// One key, argument or symbol to a line.
pub fn write(file: &LaunchFile) -> String {
    let launch = &file.launch;
    let mut lines = Vec::new();
    let mut add =
        |key: &str, value: Option<String>| lines.extend(value.map(|value| format!("  \"{key}\": {value}")));
    add("name", file.name.as_ref().map(json));
    add("source", Some(json(&file.source)));
    add("kernel", Some(json(&launch.kernel)));
    add("grid", Some(json(&launch.grid)));
    add("block", Some(json(&launch.block)));
    add(
        "dynamic_shared_bytes",
        (launch.dynamic_shared_bytes > 0).then(|| json(&launch.dynamic_shared_bytes)),
    );
    add("max_registers", launch.max_registers.as_ref().map(json));
    add("assumed_sizes", launch.assumed_sizes.then(|| json(&true)));
    let args: Vec<_> = launch.args.iter().map(|argument| json(&Keys::of(argument))).collect();
    add("args", Some(format!("[\n    {}\n  ]", args.join(",\n    "))));
    let symbol =
        |symbol: &Symbol| format!("{}: {}", json(&symbol.name), json(&Keys::of_buffer(&symbol.data)));
    let symbols: Vec<_> = launch.symbols.iter().map(symbol).collect();
    add("symbols", (!symbols.is_empty()).then(|| format!("{{\n    {}\n  }}", symbols.join(",\n    "))));
    let stored: Vec<_> = launch.stored_pointers.iter().map(Stored::of).collect();
    add("stored_pointers", (!stored.is_empty()).then(|| json(&stored)));
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings, numbers and lists of them are always JSON")
}

#[derive(Deserialize)]
#[serde(
    expecting = "a launch, such as {\"source\": …, \"kernel\": …, \"grid\": …, \"block\": …, \"args\": …}"
)]
struct Layout {
    name: Option<String>,
    source: String,
    kernel: String,
    grid: Sides,
    block: Sides,
    dynamic_shared_bytes: Option<u32>,
    max_registers: Option<u32>,
    #[serde(default)]
    args: Vec<Option<Entry>>,
    #[serde(default)]
    symbols: BTreeMap<String, Entry>,
    #[serde(default)]
    stored_pointers: Vec<Stored>,
    #[serde(default)]
    assumed_sizes: bool,
    #[serde(flatten)]
    other: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Value>")]
struct Sides([u32; 3]);

impl TryFrom<Vec<Value>> for Sides {
    type Error = String;

    fn try_from(sides: Vec<Value>) -> Result<Self, String> {
        let sides: Result<Vec<_>, _> = sides.iter().map(|side| parse_count(&number_text(side))).collect();
        padded_sides(&sides?).map(Self)
    }
}

/// Scripts write a whole number as `4.0` or `"4"` too.
fn number_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "in")]
    holder: Value,
    at_byte: u64,
}

impl Stored {
    fn pointer(self) -> Result<StoredPointer, String> {
        let position =
            self.holder.as_u64().and_then(|position| position.try_into().ok()).map(Holder::Argument);
        let holder = position.or(self.holder.as_str().map(|name| Holder::Symbol(name.into())));
        let holder =
            holder.ok_or("a stored pointer is \"in\" an argument, by position, or a symbol, by name")?;
        Ok(StoredPointer { holder, at_byte: self.at_byte })
    }

    fn of(pointer: &StoredPointer) -> Self {
        let holder = match &pointer.holder {
            Holder::Argument(position) => (*position).into(),
            Holder::Symbol(name) => name.as_str().into(),
        };
        Self { holder, at_byte: pointer.at_byte }
    }
}

/// An argument or a symbol. It is checked before its closing brace is left, so that a mistake gets its line.
struct Entry(Argument);

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Argument::Null))
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a scalar {type, value} or a buffer {type, len, fill}")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Self, A::Error> {
        Keys::deserialize(MapAccessDeserializer::new(keys))?.argument().map(Self).map_err(Error::custom)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    element: Option<Element>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    len: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fill: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inside: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset_bytes: Option<u64>,
}

impl Keys {
    fn argument(self) -> Result<Argument, String> {
        match (&self.value, &self.len, self.inside) {
            (Some(value), None, None) => {
                let element = self.element.ok_or("a scalar needs a \"type\"")?;
                Ok(Argument::Scalar { element, bits: parse_scalar(&number_text(value), element)? })
            }
            (None, Some(_), None) => self.buffer().map(Argument::Buffer),
            (None, None, Some(argument)) => {
                Ok(Argument::Inside { argument, offset_bytes: self.offset_bytes.unwrap_or(0) })
            }
            _ => Err(
                "an argument needs exactly one of \"value\" (a scalar), \"len\" (a buffer) and \"inside\""
                    .into(),
            ),
        }
    }

    fn buffer(self) -> Result<Buffer, String> {
        let (Some(element), Some(len), Some(fill)) = (self.element, &self.len, &self.fill) else {
            return Err("a buffer needs a \"type\", a \"len\" and a \"fill\"".into());
        };
        let len = parse_count(&number_text(len))?;
        let (assumed, offset_bytes) = (self.assumed == Some(true), self.offset_bytes.unwrap_or(0));
        Ok(Buffer { element, len, fill: parse_fill(fill, element)?, assumed, offset_bytes })
    }

    fn of(argument: &Argument) -> Option<Self> {
        Some(match *argument {
            Argument::Null => return None,
            Argument::Buffer(ref buffer) => Self::of_buffer(buffer),
            Argument::Scalar { element, bits } => {
                // JSON has no number for an infinity or a NaN.
                let text = format_scalar(bits, element);
                let value = text.parse().map_or(Value::String(text), Value::Number);
                Self { element: Some(element), value: Some(value), ..Self::default() }
            }
            Argument::Inside { argument, offset_bytes } => {
                Self { inside: Some(argument), offset_bytes: Some(offset_bytes), ..Self::default() }
            }
        })
    }

    fn of_buffer(buffer: &Buffer) -> Self {
        Self {
            element: Some(buffer.element),
            len: Some(buffer.len.into()),
            fill: Some(format_fill(&buffer.fill, buffer.element, usize::MAX)),
            assumed: buffer.assumed.then_some(true),
            offset_bytes: Some(buffer.offset_bytes).filter(|&bytes| bytes > 0),
            ..Self::default()
        }
    }
}
