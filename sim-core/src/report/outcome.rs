//! What a run leaves behind: the checker's findings, the buffers, and what was printed.

use crate::execute::{DeviceBuffer, Finding, Machine};
use crate::isa::{ParameterKind, Program};
use crate::launch::text::format_scalar;
use crate::launch::{Argument, Element, Launch};
use serde::{Deserialize, Serialize};

/// The rows and columns of numbers in an [`Excerpt`].
pub const EXCERPT_SIDE: u64 = 8;
/// A larger buffer's picture is made of samples.
const PICTURE_SIDE: u64 = 256;
/// The shade of a value that is infinite or not a number.
pub const NOT_FINITE: u8 = u8::MAX;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub checked: Checked,
    /// Empty, like `buffers`, until the run has ended or been stopped.
    pub printed: String,
    pub buffers: Vec<BufferSummary>,
}

/// How much of the launch the checker has seen. Only `Everything` allows a clean bill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checked {
    SoFar,
    UntilStopped,
    /// The run ended, but the launch is too large for all of its memory to be followed.
    SomeMemory,
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferSummary {
    pub name: String,
    pub element: Element,
    pub len: u64,
    /// Whether the kernel's pointer to it is not `const`.
    pub is_writable: bool,
    /// A guess at the elements in a row, where the launch has two dimensions.
    pub row_length: Option<u64>,
}

impl Outcome {
    pub fn so_far(machine: &Machine) -> Self {
        let findings = machine.findings().to_vec();
        Self { findings, checked: Checked::SoFar, printed: String::new(), buffers: Vec::new() }
    }

    pub(crate) fn at_end(machine: &Machine, program: &Program, launch: &Launch, finished: bool) -> Self {
        let is_const = |name: &str| {
            let parameter = program.parameters.iter().find(|parameter| parameter.name == name);
            parameter.is_some_and(|it| matches!(it.kind, ParameterKind::Pointer { read_only: true, .. }))
        };
        let summary = |buffer: &DeviceBuffer| BufferSummary {
            name: buffer.name.clone(),
            element: buffer.element,
            len: buffer.len,
            is_writable: !is_const(&buffer.name),
            row_length: row_length(launch, buffer.len),
        };
        Self {
            checked: match (finished, machine.checked_everything()) {
                (false, _) => Checked::UntilStopped,
                (true, false) => Checked::SomeMemory,
                (true, true) => Checked::Everything,
            },
            printed: machine.printed().into(),
            buffers: machine.memory().buffers().iter().map(summary).collect(),
            ..Self::so_far(machine)
        }
    }
}

/// The whole-number argument that divides `len` and is nearest to the launch's width, or else that width itself.
fn row_length(launch: &Launch, len: u64) -> Option<u64> {
    let threads = |axis: usize| u64::from(launch.grid[axis]) * u64::from(launch.block[axis]);
    let makes_rows =
        |length: &u64| threads(1) > 1 && (2..len).contains(length) && len.is_multiple_of(*length);
    let sizes = launch.args.iter().filter_map(|argument| match *argument {
        Argument::Scalar { element, bits } if !element.is_float() => Some(bits),
        _ => None,
    });
    let nearest = sizes.filter(makes_rows).min_by_key(|size| size.abs_diff(threads(0)));
    nearest.or_else(|| [threads(0), len.isqrt()].into_iter().find(makes_rows))
}

/// The part of a buffer to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// An index into [`Outcome::buffers`].
    pub buffer: usize,
    /// Without one there is no picture, and the numbers follow one another.
    pub row_length: Option<u64>,
    /// An element to have among the numbers.
    pub element: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub look: Look,
    /// Each row's first element, and the numbers from there on.
    pub rows: Vec<(u64, Vec<String>)>,
    pub picture: Option<Picture>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    /// Row by row, from 0 for the least value up to just below [`NOT_FINITE`] for the greatest.
    pub shades: Vec<u8>,
    pub least: String,
    pub greatest: String,
}

impl Look {
    pub fn excerpt(self, machine: &Machine) -> Option<Excerpt> {
        let buffer = machine.memory().buffers().get(self.buffer)?;
        let length = self.row_length.unwrap_or(EXCERPT_SIDE).clamp(1, buffer.len.max(1));
        let element = self.element.min(buffer.len.saturating_sub(1));
        let [top, left] = [element / length, element % length].map(|at| at - at % EXCERPT_SIDE);
        let row = |row: u64| {
            let (first, end) = (row * length + left, ((row + 1) * length).min(buffer.len));
            let numbers = (first..end.min(first + EXCERPT_SIDE)).map(|index| number(buffer, index));
            (first < end).then(|| (first, numbers.collect()))
        };
        Some(Excerpt {
            look: Self { element, row_length: self.row_length.map(|_| length), ..self },
            rows: (top..top + EXCERPT_SIDE).map_while(row).collect(),
            picture: self.row_length.filter(|_| buffer.len > 0).map(|_| picture(buffer, length)),
        })
    }
}

fn number(buffer: &DeviceBuffer, index: u64) -> String {
    if buffer.value(index).is_nan() {
        "NaN".into()
    } else {
        format_scalar(buffer.bits(index), buffer.element)
    }
}

fn picture(buffer: &DeviceBuffer, columns: u64) -> Picture {
    let rows = buffer.len.div_ceil(columns);
    let (width, height) = (columns.min(PICTURE_SIDE), rows.min(PICTURE_SIDE));
    let index = |pixel: u64| {
        (pixel / width * rows / height * columns + pixel % width * columns / width).min(buffer.len - 1)
    };
    let samples: Vec<_> = (0..width * height).map(index).map(|index| (buffer.value(index), index)).collect();
    let finite = samples.iter().copied().filter(|sample| sample.0.is_finite());
    let least = finite.clone().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(samples[0]);
    let greatest = finite.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(samples[0]);
    let shade = |&(value, _): &(f64, u64)| match (value - least.0) / (greatest.0 - least.0) {
        _ if !value.is_finite() => NOT_FINITE,
        share => (share * f64::from(NOT_FINITE - 1)) as u8,
    };
    Picture {
        width: width as u32,
        shades: samples.iter().map(shade).collect(),
        least: number(buffer, least.1),
        greatest: number(buffer, greatest.1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Options, compile};
    use crate::launch::{Buffer, Fill};
    use crate::source::Source;

    /// 10 rows of 20 elements, each of which holds its index.
    fn table() -> (Machine, Launch) {
        let size = |bits| Argument::Scalar { element: Element::I32, bits };
        let args = vec![Argument::Buffer(Buffer::new(Element::I32, 200, Fill::Index)), size(10), size(20)];
        let launch =
            Launch { kernel: "k".into(), grid: [3, 2, 1], block: [8, 8, 1], args, ..Launch::default() };
        let source = Source::single("k.cu", "__global__ void k(int* m, int rows, int columns) {}");
        let program = compile(&source, "k", &Options::default()).unwrap();
        (Machine::new(program.into(), &launch, true).unwrap(), launch)
    }

    #[test]
    fn rows_are_as_long_as_the_size_that_the_grid_covers() {
        let (machine, launch) = table();
        let outcome = Outcome::at_end(&machine, &Program::default(), &launch, false);
        assert_eq!((outcome.buffers[0].row_length, outcome.checked), (Some(20), Checked::UntilStopped));
        assert_eq!(row_length(&Launch { grid: [4, 1, 1], block: [64, 1, 1], ..launch }, 200), None);
    }

    #[test]
    fn an_excerpt_stops_at_the_edges() {
        let excerpt = Look { buffer: 0, row_length: Some(20), element: 999 }.excerpt(&table().0).unwrap();
        let rows: Vec<_> = excerpt.rows.iter().map(|(first, numbers)| (*first, numbers.join(" "))).collect();
        assert_eq!(rows, [(176, "176 177 178 179".into()), (196, "196 197 198 199".into())]);
        let Picture { width, shades, least, greatest } = excerpt.picture.unwrap();
        assert_eq!((width, shades.len(), shades[0], shades[199]), (20, 200, 0, NOT_FINITE - 1));
        assert_eq!((&*least, &*greatest), ("0", "199"));
    }
}
