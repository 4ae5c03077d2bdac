//! The values of numbers, characters and strings.

use super::ast::{ExprKind, Primitive};

pub fn number(spelling: &str) -> Option<ExprKind> {
    let text = spelling.replace('\'', "").to_ascii_lowercase();
    match text.strip_prefix("0x") {
        Some(digits) if digits.contains('p') => hexadecimal_float(digits),
        Some(digits) => integer(digits, 16),
        None if text.contains(['.', 'e']) => match text.strip_suffix('f') {
            Some(digits) => Some(ExprKind::Float(digits.parse::<f32>().ok()?.into(), Primitive::Float)),
            None => Some(ExprKind::Float(text.trim_end_matches('l').parse().ok()?, Primitive::Double)),
        },
        None => match text.strip_prefix("0b") {
            Some(digits) => integer(digits, 2),
            None => integer(&text, if text.starts_with('0') { 8 } else { 10 }),
        },
    }
}

fn integer(text: &str, radix: u32) -> Option<ExprKind> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let value = u64::from_str_radix(digits, radix).ok()?;
    let (unsigned, longs) = (suffix.contains('u'), suffix.matches('l').count());
    let fits_signed = !unsigned && value <= i64::MAX as u64;
    let primitive = match longs {
        0 if !unsigned && value <= i32::MAX as u64 => Primitive::Int,
        0 if (unsigned || radix != 10) && value <= u32::MAX.into() => Primitive::Unsigned,
        0 | 1 if fits_signed => Primitive::Long,
        0 | 1 => Primitive::UnsignedLong,
        _ if fits_signed => Primitive::LongLong,
        _ => Primitive::UnsignedLongLong,
    };
    Some(ExprKind::Integer(value, primitive))
}

fn hexadecimal_float(text: &str) -> Option<ExprKind> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let power =
        i32::from(exponent.trim_end_matches(['f', 'l']).parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    let primitive = if exponent.ends_with('f') { Primitive::Float } else { Primitive::Double };
    Some(ExprKind::Float(libm::scalbn(digits as f64, power), primitive))
}

/// What lies between the quotes, with its escapes read.
pub fn unquote(spelling: &str) -> String {
    if let Some((delimiter, rest)) = spelling.strip_prefix("R\"").and_then(|raw| raw.split_once('(')) {
        return rest.get(..rest.len().saturating_sub(delimiter.len() + 2)).unwrap_or_default().to_owned();
    }
    let mut characters = spelling.get(1..spelling.len() - 1).unwrap_or_default().chars().peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(if character == '\u{a0}' { ' ' } else { character });
            continue;
        }
        let Some(escape) = characters.next() else { break };
        let mut code = |radix, mut value: u32| {
            for digit in std::iter::from_fn(|| characters.next_if(|c| c.is_digit(radix))).take(2) {
                value = value * radix + digit.to_digit(radix).unwrap_or(0);
            }
            char::from(value as u8)
        };
        text.push(match escape {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'a' => '\x07',
            'b' => '\x08',
            'v' => '\x0b',
            'f' => '\x0c',
            'x' => code(16, 0),
            '0'..='7' => code(8, escape as u32 - '0' as u32),
            '\r' | '\n' => {
                characters.next_if(|&c| c == '\n');
                continue;
            }
            other => other,
        });
    }
    text
}
