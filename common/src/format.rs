//! Numbers as people read them.

use sim_core::device::KB;

pub fn grouped(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1000), large % 1000),
    }
}

/// Such as "1 block" and "2,048 blocks".
pub fn counted(number: impl Into<u64>, thing: &str) -> String {
    let number = number.into();
    format!("{} {thing}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// To at most `places` decimals, without trailing zeros.
fn decimal(value: f64, places: u32) -> String {
    let scale = 10u64.pow(places);
    let scaled = (value * scale as f64).round() as u64;
    let fraction = format!(".{:01$}", scaled % scale, places as usize);
    grouped(scaled / scale) + fraction.trim_end_matches('0').trim_end_matches('.')
}

pub fn percent(percent: f64) -> String {
    decimal(percent, 1) + "%"
}

pub fn bytes(bytes: u32) -> String {
    let (unit, name) = match bytes {
        ..KB => (1, " B"),
        _ if bytes < KB * KB => (KB, " KB"),
        _ => (KB * KB, " MB"),
    };
    decimal(f64::from(bytes) / f64::from(unit), 1) + name
}

/// As [`bytes`], for more than a `u32` holds.
pub fn large_bytes(count: u64) -> String {
    match u32::try_from(count) {
        Ok(small) if small < KB.pow(3) => bytes(small),
        _ => decimal(count as f64 / f64::from(KB.pow(3)), 1) + " GB",
    }
}

/// Cut after so many characters, with a mark that it was.
pub fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// To three figures.
pub fn duration(microseconds: f64) -> String {
    let (value, unit) = match microseconds {
        ..1e3 => (microseconds, " µs"),
        ..1e6 => (microseconds / 1e3, " ms"),
        _ => (microseconds / 1e6, " s"),
    };
    three_figures(value) + unit
}

pub fn three_figures(value: f64) -> String {
    decimal(value, [100.0, 10.0, 0.1].into_iter().map(|bound| u32::from(value < bound)).sum())
}

/// Such as "a, b and c".
pub fn listed(items: &[&str]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_numbers_plainly() {
        assert_eq!([counted(1u32, "block"), counted(1_000_030u32, "block")], ["1 block", "1,000,030 blocks"]);
        assert_eq!([100.0, 14.0625, 0.0].map(percent), ["100%", "14.1%", "0%"]);
        assert_eq!([0, 1536, 50 << 20].map(bytes), ["0 B", "1.5 KB", "50 MB"]);
        assert_eq!([3.056, 17.24, 250.4, 12_000.0].map(duration), ["3.06 µs", "17.2 µs", "250 µs", "12 ms"]);
        assert_eq!([listed(&["a"]), listed(&["a", "b", "c"])], ["a", "a, b and c"]);
    }
}
