//! Device-side `printf`.

use super::MAX_PRINTED_BYTES;
use super::block::Block;
use super::decode::Rows;
use super::lanes::{each, join};
use super::machine::{Issue, Machine};
use crate::isa::Space;

/// The longest field, precision or string.
const MAX_FIELD: usize = 1024;

impl Machine {
    #[cold]
    #[inline(never)]
    pub(super) fn printf(&mut self, block: &Block, issue: Issue, format: u32) {
        let arguments =
            Rows::new(block.rows(issue.warp), &self.fixed).row(self.code[issue.pc as usize].sources[0]);
        for lane in each(issue.lanes) {
            if self.printed.len() >= MAX_PRINTED_BYTES {
                return;
            }
            let word = |at: u32| self.peek(block, issue.warp, lane, Space::Local, at.into()).unwrap_or(0);
            let mut next = arguments[lane];
            let mut argument = || {
                let at = next;
                next = at.wrapping_add(8);
                join(word(at), word(at.wrapping_add(4)))
            };
            let string = |pointer: u64| self.string(block, issue.warp, lane, pointer);
            let text = render(&self.program.strings[format as usize], &mut argument, &string);
            self.printed.push_str(&text);
            if self.printed.len() >= MAX_PRINTED_BYTES {
                self.printed.push_str("\n[The kernel printed more than 1 MB. The rest is left out.]\n");
            }
        }
    }

    /// The word that holds an address, if there is one.
    fn peek(&self, block: &Block, warp: usize, lane: usize, space: Space, address: u64) -> Option<u32> {
        let region = self.region(space, (address >> 32) as u32);
        let offset = (region.origin as u64).wrapping_add(address & 0xffff_ffff);
        (offset < region.bytes).then(|| self.word_at(block, warp, lane, region, offset))
    }

    /// A literal, by its index among the program's strings, or the bytes at a generic address.
    fn string(&self, block: &Block, warp: usize, lane: usize, pointer: u64) -> String {
        if pointer < self.program.strings.len() as u64 {
            return self.program.strings[pointer as usize].clone();
        }
        let bytes = (0..MAX_FIELD as u64).map(|step| pointer.wrapping_add(step)).map_while(|at| {
            let word = self.peek(block, warp, lane, Space::Generic, at)?;
            Some((word >> (at % 4 * 8)) as u8).filter(|&byte| byte != 0)
        });
        String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
    }
}

/// What stands between a `%` and its conversion letter.
struct Field<'a> {
    flags: &'a str,
    left: bool,
    width: usize,
    precision: Option<usize>,
    /// Of an integer argument.
    bits: u32,
}

fn render(format: &str, argument: &mut dyn FnMut() -> u64, string: &dyn Fn(u64) -> String) -> String {
    let (mut text, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        rest = after;
        let field = Field::parse(&mut rest, argument);
        let Some(letter) = rest.chars().next() else { break };
        rest = &rest[letter.len_utf8()..];
        let (prefix, body, pads_with_zeros) = match letter {
            'd' | 'i' | 'u' | 'x' | 'X' | 'o' => field.integer(letter, argument()),
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' => field.float(letter, f64::from_bits(argument())),
            'p' => ("0x", format!("{:x}", argument()), false),
            'c' => ("", char::from(argument() as u8).into(), false),
            's' => {
                ("", string(argument()).chars().take(field.precision.unwrap_or(usize::MAX)).collect(), false)
            }
            '%' => ("", "%".into(), false),
            _ => ("", format!("%{letter}"), false),
        };
        let gap = field.width.saturating_sub(prefix.len() + body.len());
        let parts: [&str; 3] = match (field.left, pads_with_zeros && field.flags.contains('0')) {
            (true, _) => [prefix, &body, &" ".repeat(gap)],
            (false, true) => [prefix, &"0".repeat(gap), &body],
            (false, false) => [&" ".repeat(gap), prefix, &body],
        };
        let field = parts.concat();
        text.push_str(&if letter.is_ascii_uppercase() { field.to_ascii_uppercase() } else { field });
    }
    text + rest
}

impl<'a> Field<'a> {
    fn parse(rest: &mut &'a str, argument: &mut dyn FnMut() -> u64) -> Self {
        let mut take = |allowed: &str| {
            let (taken, after) =
                rest.split_at(rest.find(|letter| !allowed.contains(letter)).unwrap_or(rest.len()));
            *rest = after;
            taken
        };
        let mut number =
            |digits: &str| if digits == "*" { argument() as i32 } else { digits.parse().unwrap_or(0) };
        let flags = take("-+ #0");
        let width = number(take("*0123456789"));
        let precision = (!take(".").is_empty()).then(|| number(take("*0123456789")));
        Self {
            flags,
            left: width < 0 || flags.contains('-'),
            width: (width.unsigned_abs() as usize).min(MAX_FIELD),
            precision: precision
                .and_then(|digits| usize::try_from(digits).ok())
                .map(|digits| digits.min(MAX_FIELD)),
            bits: match take("hlLzjt") {
                "" => 32,
                "h" => 16,
                "hh" => 8,
                _ => 64,
            },
        }
    }

    fn sign(&self, negative: bool) -> &'static str {
        let flagged = ["+", " "].into_iter().find(|sign| self.flags.contains(sign));
        if negative { "-" } else { flagged.unwrap_or("") }
    }

    fn integer(&self, letter: char, bits: u64) -> (&'static str, String, bool) {
        let spare = 64 - self.bits;
        let (signed, unsigned) = ((bits << spare) as i64 >> spare, bits << spare >> spare);
        let marked = |mark| if self.flags.contains('#') && unsigned != 0 { mark } else { "" };
        let least = self.precision.unwrap_or(1);
        let (prefix, digits) = match letter {
            'u' => ("", format!("{unsigned:0least$}")),
            'o' => (marked("0"), format!("{unsigned:0least$o}")),
            'x' | 'X' => (marked("0x"), format!("{unsigned:0least$x}")),
            _ => (self.sign(signed < 0), format!("{:0least$}", signed.unsigned_abs())),
        };
        (prefix, digits, self.precision.is_none())
    }

    fn float(&self, letter: char, value: f64) -> (&'static str, String, bool) {
        let (sign, size, precision) =
            (self.sign(value.is_sign_negative()), value.abs(), self.precision.unwrap_or(6));
        if !size.is_finite() {
            return (sign, if size.is_nan() { "nan" } else { "inf" }.into(), false);
        }
        let letter = letter.to_ascii_lowercase();
        let decimals = if letter == 'g' { precision.saturating_sub(1) } else { precision };
        let scientific = format!("{size:.decimals$e}");
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let exponent: i32 = exponent.parse().unwrap_or(0);
        let (mut digits, suffix) = match letter {
            'f' => (format!("{size:.decimals$}"), String::new()),
            'g' if (-4..=decimals as i32).contains(&exponent) => {
                (format!("{size:.*}", (decimals as i32 - exponent) as usize), String::new())
            }
            _ => (mantissa.to_owned(), format!("e{exponent:+03}")),
        };
        if letter == 'g' && digits.contains('.') && !self.flags.contains('#') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (sign, digits + &suffix, true)
    }
}

#[cfg(test)]
mod tests {
    fn printed(format: &str, arguments: &[u64]) -> String {
        let mut arguments = arguments.iter().copied();
        super::render(format, &mut || arguments.next().unwrap(), &|_| "text".into())
    }

    #[test]
    fn integers_print_as_in_c() {
        let minus_five = -5i64 as u64;
        assert_eq!(
            printed("%d|%4d|%-4d|%04d|%+.3d", &[minus_five, 7, 7, minus_five, 7]),
            "-5|   7|7   |-005|+007"
        );
        assert_eq!(
            printed("%u %lld %#X %*d%%", &[minus_five, 1 << 40, 255, 3, 1]),
            "4294967291 1099511627776 0XFF   1%"
        );
        assert_eq!(printed("%c %.2s %", &[65, 0]), "A te ");
    }

    #[test]
    fn floats_print_as_in_c() {
        let values = [1.5, -1234.5678, 0.00012, 1e6, 100.0, f64::INFINITY].map(f64::to_bits);
        assert_eq!(printed("%f %.2e %g %g %g %5f", &values), "1.500000 -1.23e+03 0.00012 1e+06 100   inf");
    }
}
