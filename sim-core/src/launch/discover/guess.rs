//! Sensible values for what nothing in the file gives, going by the names that programmers use.

use super::host::Number;
use crate::launch::{Element, Fill};

pub const USUAL_THREADS: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It grows with the job.
    Size,
    /// Bytes in a row.
    Pitch,
    Usually(u32),
    /// It picks among alternatives.
    Selector,
    Unclear,
}

/// The first row with a word of the name decides.
const ROLES: [(&str, Role); 11] = [
    ("which mode type kind op flag flags axis variant version algo", Role::Selector),
    ("threads tpb blocksize blockdim bins buckets classes", Role::Usually(USUAL_THREADS)),
    ("blocks gridsize griddim", Role::Usually(64)),
    ("iter iters iteration iterations steps rounds reps repeat repeats trials tile", Role::Usually(16)),
    ("batch batches heads groups", Role::Usually(4)),
    ("kernel filter mask window ksize kh kw channels", Role::Usually(3)),
    ("radius step dilation shift inc incx incy seed", Role::Usually(1)),
    ("offset start begin first pad padding", Role::Usually(0)),
    ("pitch", Role::Pitch),
    ("n m k nx ny nz w h size count len length num numel elements total", Role::Size),
    ("rows cols columns width height depth dim ld lda ldb ldc stride", Role::Size),
];

/// `numRows` and `m.num_rows` give `num`, `rows` and `numrows`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.rsplit('.').next().unwrap_or(name).chars() {
        if letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let whole_words = name.to_ascii_lowercase();
    let mut words: Vec<String> = spaced.split_whitespace().map(String::from).collect();
    words.push(words.concat());
    if !name.contains(char::is_lowercase) {
        words.drain(..words.len() - 1);
        words.extend(whole_words.split('_').map(String::from));
    }
    words
}

fn has_any(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| list.split(' ').any(|listed| listed == word))
}

pub fn role(name: &str) -> Role {
    match ROLES.iter().find(|(list, _)| has_any(name, list)) {
        // On its own it is a step between elements; `row_stride` is the length of a row.
        _ if name == "stride" => Role::Usually(1),
        Some(&(_, role)) => role,
        None => Role::Unclear,
    }
}

pub fn is_size(name: &str, element: Element) -> bool {
    !element.is_float() && element.bytes() >= 4 && matches!(role(name), Role::Size | Role::Unclear)
}

/// The value's bits, and why it was chosen.
pub fn scalar(name: &str, element: Element, size: u32) -> (u64, &'static str) {
    let (value, why) = match role(name) {
        _ if element.is_float() && has_any(name, "eps epsilon tol tolerance") => (1e-5, "a usual value"),
        _ if element.is_float() => {
            (if has_any(name, "dt lr rate") { 0.01 } else { 0.5 }, "any value will do")
        }
        Role::Usually(value) => (value.into(), "a usual value"),
        Role::Selector => (0.0, "the first alternative"),
        _ if element.bytes() < 4 => (1.0, "any value will do"),
        Role::Pitch => (f64::from(size) * 16.0, "wide enough for a row"),
        Role::Size | Role::Unclear => (size.into(), "a size that runs quickly"),
    };
    (Number::real(value, element).bits(), why)
}

/// Data that varies from element to element. Whole numbers stay below `bound`, in case they are indices.
pub fn data(name: &str, element: Element, bound: u32) -> Fill {
    let lists_places = has_any(name, "idx index indices perm permutation map ptr offsets");
    match element {
        _ if element.is_float() => Fill::Uniform,
        // Random places would collide, and look like a race.
        Element::I32 | Element::U32 | Element::I64 | Element::U64 if lists_places && bound == FIRST_BOUND => {
            Fill::Index
        }
        Element::I8 => Fill::Below(bound.min(128)),
        _ => Fill::Below(bound),
    }
}

pub const FIRST_BOUND: u32 = 256;

/// Values worth trying for the one number that a template takes, the likeliest first.
pub fn template_numbers(name: &str, is_grid_flat: bool) -> [u32; 3] {
    match role(name) {
        _ if has_any(name, "items unroll coarse factor vec elems per") => [4, 2, 1],
        Role::Usually(small @ 1..=4) => [small, 4, 8],
        Role::Usually(USUAL_THREADS) if is_grid_flat => [USUAL_THREADS, 32, 16],
        _ => [32, 16, USUAL_THREADS],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_name_in_any_style() {
        for name in ["N", "numRows", "m.width", "SEQ_LEN", "row_stride", "wA"] {
            assert!(role(name) == Role::Size, "{name}");
        }
        for name in ["blockSize", "BLOCK_SIZE", "threads_per_block"] {
            assert!(role(name) == Role::Usually(USUAL_THREADS), "{name}");
        }
        assert!(role("kernel_size") == Role::Usually(3) && role("whichKernel") == Role::Selector);
    }
}
