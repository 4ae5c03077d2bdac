//! Values as people write them: in launch files, on the command line and in the launch form.

use super::{Element, Fill};
use crate::number::{from_f64, to_f64};

/// Decimal, or the bits themselves after `0x`.
pub fn parse_scalar(text: &str, element: Element) -> Result<u64, String> {
    let text = text.trim();
    let mask = u64::MAX >> (64 - 8 * element.bytes());
    let bits = if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= mask)
    } else if element.is_float() {
        parse_real(text).ok().map(|value| from_f64(value, element))
    } else {
        let half = i128::from(mask / 2);
        let range = if element.is_signed() { -half - 1..=half } else { 0..=mask.into() };
        parse_integer(text).filter(|value| range.contains(value)).map(|value| value as u64 & mask)
    };
    bits.ok_or_else(|| format!("\"{text}\" is not a value of type {}", element.name()))
}

pub fn format_scalar(bits: u64, element: Element) -> String {
    let unused = 64 - 8 * element.bytes();
    if !element.is_float() {
        return if element.is_signed() {
            ((bits << unused) as i64 >> unused).to_string()
        } else {
            bits.to_string()
        };
    }
    match to_f64(bits, element) {
        value if value.is_nan() => format!("{bits:#x}"),
        value if element == Element::F64 => format!("{value:?}"),
        value => format!("{:?}", value as f32),
    }
}

fn parse_real(text: &str) -> Result<f64, String> {
    let text = text.trim();
    let without_suffix = || text.strip_suffix(['f', 'F']).unwrap_or(text).parse();
    text.parse().or_else(|_| without_suffix()).map_err(|_| format!("\"{text}\" is not a number"))
}

/// Also `true`, `1e6` and `1<<20`.
fn parse_integer(text: &str) -> Option<i128> {
    let text = text.trim();
    if let Some((base, shift)) = text.split_once("<<") {
        let shift = shift.trim().parse::<u32>().ok().filter(|&shift| shift < 64)?;
        return Some(i128::from(base.trim().parse::<i64>().ok()?) << shift);
    }
    let whole =
        || text.parse().ok().filter(|&value: &f64| value == libm::trunc(value)).map(|value| value as i128);
    text.parse().ok().or_else(|| text.parse::<bool>().ok().map(i128::from)).or_else(whole)
}

pub fn parse_count<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    match parse_integer(text) {
        Some(value @ 0..) => T::try_from(value).map_err(|_| format!("{} is too large", text.trim())),
        _ => Err(format!("\"{}\" is not a whole number of 0 or more", text.trim())),
    }
}

/// `256`, `16,16` or `8 x 8 x 4`.
pub fn parse_sides(text: &str) -> Result<[u32; 3], String> {
    let sides = text.trim().trim_matches(['(', ')', '[', ']']).split([',', 'x', 'X', '×']);
    padded_sides(&sides.map(parse_count).collect::<Result<Vec<_>, _>>()?)
}

pub(super) fn padded_sides(sides: &[u32]) -> Result<[u32; 3], String> {
    match *sides {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(format!("a grid or block has one to three sides, not {}", sides.len())),
    }
}

pub fn format_sides(sides: [u32; 3]) -> String {
    match sides {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x} × {y}"),
        [x, y, z] => format!("{x} × {y} × {z}"),
    }
}

pub const FILLS: &str = "zero, index, constant:V, ramp:START:STEP, ring:K, uniform, uniform:LOW:HIGH, below:K, \
                         values:A,B,C or unwritten";

pub fn parse_fill(text: &str, element: Element) -> Result<Fill, String> {
    let lower = text.to_ascii_lowercase();
    let parts: Vec<&str> = lower.split(':').map(str::trim).collect();
    Ok(match parts[..] {
        ["zero"] => Fill::Zero,
        ["index"] => Fill::Index,
        ["uniform"] => Fill::Uniform,
        ["unwritten"] => Fill::Unwritten,
        ["ring", step] => Fill::Ring(parse_count(step)?),
        ["below", bound] => match parse_count(bound)? {
            0 => return Err("no whole number is below 0: the fill below:K needs a K of 1 or more".into()),
            bound => Fill::Below(bound),
        },
        ["uniform", low, high] => Fill::Between { low: parse_real(low)?, high: parse_real(high)? },
        ["ramp", start, step] => Fill::Ramp { start: parse_real(start)?, step: parse_real(step)? },
        ["constant" | "values", values] => {
            let mut bytes = Vec::new();
            for value in values.split(',') {
                bytes.extend(&parse_scalar(value, element)?.to_le_bytes()[..element.bytes() as usize]);
            }
            Fill::Data(bytes.into())
        }
        _ => return Err(format!("\"{text}\" is not a fill; choose from {FILLS}")),
    })
}

/// Explicit data is cut short after `most` values.
pub fn format_fill(fill: &Fill, element: Element, most: usize) -> String {
    match fill {
        Fill::Zero => "zero".into(),
        Fill::Index => "index".into(),
        Fill::Uniform => "uniform".into(),
        Fill::Unwritten => "unwritten".into(),
        Fill::Ring(step) => format!("ring:{step}"),
        Fill::Below(bound) => format!("below:{bound}"),
        Fill::Between { low, high } => format!("uniform:{low}:{high}"),
        Fill::Ramp { start, step } => format!("ramp:{start}:{step}"),
        Fill::Data(bytes) => {
            let elements = bytes.chunks_exact(element.bytes() as usize);
            let kind = if elements.len() == 1 { "constant" } else { "values" };
            let rest = if elements.len() > most { ",…" } else { "" };
            let values: Vec<_> =
                elements.take(most).map(|bytes| format_scalar(little_endian(bytes), element)).collect();
            format!("{kind}:{}{rest}", values.join(","))
        }
    }
}

pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_every_bit() {
        for (text, element, bits) in [
            ("-1", Element::I8, 0xff),
            ("18446744073709551615", Element::U64, u64::MAX),
            ("0.1", Element::F32, 0.1f32.to_bits().into()),
            ("-inf", Element::F16, 0xfc00),
            ("0x7fc00001", Element::F32, 0x7fc0_0001),
        ] {
            assert_eq!(parse_scalar(text, element), Ok(bits));
            assert_eq!(format_scalar(bits, element), text);
        }
    }

    #[test]
    fn a_scalar_must_fit_its_type() {
        assert_eq!(parse_scalar("1 << 20", Element::I32), Ok(1 << 20));
        assert_eq!(parse_scalar("2.0f", Element::F32), Ok(2f32.to_bits().into()));
        for (text, element) in
            [("256", Element::U8), ("-1", Element::U32), ("1.5", Element::I32), ("", Element::F32)]
        {
            assert!(parse_scalar(text, element).is_err(), "{text}");
        }
    }

    #[test]
    fn sides_and_fills_read_back() {
        for text in ["256", "16 × 8", "3 × 1 × 2"] {
            assert_eq!(format_sides(parse_sides(text).unwrap()), text);
        }
        for text in ["ring:7", "uniform:-1:1", "ramp:0:0.5", "constant:2.5", "values:1.0,2.0", "unwritten"] {
            assert_eq!(format_fill(&parse_fill(text, Element::F32).unwrap(), Element::F32, 2), text);
        }
    }
}
