//! What is known of the bytes of an allocation, and how to say that as a [`Fill`].

use super::{Number, Value};
use crate::launch::text::little_endian;
use crate::launch::{Element, Fill};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Bytes beyond this are not kept.
pub const MOST_BYTES: u64 = 8 << 20;
const MOST_SLOTS: usize = 4096;
/// Fewer elements than this say too little about the rest.
const SHORTEST_SAMPLE: usize = 256;
const LONGEST_PERIOD: usize = 4096;

#[derive(Clone, Default)]
pub struct Contents {
    /// The first bytes; `rest` tells of the others.
    bytes: Rc<Vec<u8>>,
    rest: Rest,
    /// By offset, the values that bytes cannot hold: pointers, unknowns and assumed numbers.
    slots: Rc<BTreeMap<u64, Value>>,
    bytes_stored: u64,
    /// Why the bytes may not be the real ones.
    doubt: Option<&'static str>,
    /// Whether they say nothing about the real ones.
    has_holes: bool,
}

#[derive(Clone, Default)]
enum Rest {
    #[default]
    Unwritten,
    Repeats(Rc<[u8]>),
    /// A loop was still writing when its time ran out.
    Unfinished,
    Unknown,
}

const NOT_FOLLOWED: &str = "it is filled by code that was not followed";

impl Contents {
    pub(super) fn unknown(why: &'static str) -> Self {
        Self { rest: Rest::Unknown, doubt: Some(why), ..Self::default() }
    }

    pub(super) fn repeating(pattern: &[u8]) -> Self {
        Self { rest: Rest::Repeats(pattern.into()), ..Self::default() }
    }

    pub fn is_unwritten(&self) -> bool {
        self.bytes.is_empty() && self.slots.is_empty() && matches!(self.rest, Rest::Unwritten)
    }

    /// Whether it holds anything but what `memset` can give.
    pub(super) fn has_data(&self) -> bool {
        !self.bytes.is_empty() || matches!(&self.rest, Rest::Repeats(pattern) if pattern.len() > 1)
    }

    pub fn doubt(&self) -> Option<&'static str> {
        self.doubt.or(self
            .slots
            .values()
            .any(|value| matches!(value, Value::Unknown))
            .then_some(NOT_FOLLOWED))
    }

    /// The offsets at which pointers are kept.
    pub fn pointers(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().filter(|(_, value)| matches!(value, Value::Pointer(_))).map(|(&offset, _)| offset)
    }

    pub(super) fn bytes_kept(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// What a write must copy first, because another allocation or a launch shares it.
    pub(super) fn bytes_shared(&self) -> u64 {
        let bytes = if Rc::strong_count(&self.bytes) > 1 { self.bytes.len() } else { 0 };
        (bytes + if Rc::strong_count(&self.slots) > 1 { 64 * self.slots.len() } else { 0 }) as u64
    }

    fn byte(&self, offset: u64) -> Option<u8> {
        match &self.rest {
            _ if offset < self.bytes_kept() => Some(self.bytes[offset as usize]),
            Rest::Repeats(pattern) => Some(pattern[(offset % pattern.len() as u64) as usize]),
            _ => None,
        }
    }

    /// `element` is `None` for a pointer or the like.
    pub(super) fn read(&self, offset: u64, element: Option<Element>) -> Value {
        if let Some(value) = self.slots.get(&offset) {
            return value.clone();
        }
        let bytes = (offset..offset + element.map_or(8, Element::bytes) as u64).rev();
        let bits = bytes.map(|at| self.byte(at)).try_fold(0, |bits, byte| Some(bits << 8 | u64::from(byte?)));
        match (bits, element) {
            (Some(bits), Some(element)) => {
                Value::Number(Number::from_bits(bits, element).doubted(self.doubt.is_some()))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn write(&mut self, offset: u64, value: Value, is_array: bool) {
        let number = value.number();
        match number {
            Some(number) => {
                self.write_bytes(offset, &number.bits().to_le_bytes()[..number.element.bytes() as usize])
            }
            None if matches!(value, Value::Null | Value::Pointer(_)) => self.write_bytes(offset, &[0; 8]),
            None if is_array => (self.has_holes, self.doubt) = (true, Some(NOT_FOLLOWED)),
            None => {}
        }
        if number.is_some_and(|number| number.assumed) {
            self.doubt = self.doubt.or(Some("it is made from random or assumed values"));
        }
        // Each field of a struct keeps its own standing; the numbers of an array share one.
        if (number.is_none() || !is_array) && self.slots.len() < MOST_SLOTS {
            Rc::make_mut(&mut self.slots).insert(offset, value);
        }
    }

    pub(super) fn write_bytes(&mut self, offset: u64, new: &[u8]) {
        let end = offset + new.len() as u64;
        while let Some((&stale, _)) = self.slots.range(offset..end).next() {
            Rc::make_mut(&mut self.slots).remove(&stale);
        }
        if end > MOST_BYTES {
            return self.leave_unfinished();
        }
        if offset > self.bytes_kept() {
            let gap: Vec<u8> = (self.bytes_kept()..offset).map(|at| self.byte(at).unwrap_or(0)).collect();
            Rc::make_mut(&mut self.bytes).extend(gap);
        }
        let bytes = Rc::make_mut(&mut self.bytes);
        bytes.resize(bytes.len().max(end as usize), 0);
        bytes[offset as usize..end as usize].copy_from_slice(new);
        self.bytes_stored += new.len() as u64;
    }

    /// Copies part of `source`, which may be at most [`MOST_BYTES`] long.
    pub(super) fn copy(&mut self, to: u64, source: &Self, from: u64, len: u64) {
        let is_known =
            from + len <= source.bytes_kept() || matches!(source.rest, Rest::Repeats(_) | Rest::Unwritten);
        let bytes: Vec<u8> = (from..from + len).map(|at| source.byte(at).unwrap_or(0)).collect();
        self.write_bytes(to, &bytes);
        for (offset, value) in
            source.slots.range(from..from + len).take(MOST_SLOTS.saturating_sub(self.slots.len()))
        {
            Rc::make_mut(&mut self.slots).insert(offset - from + to, value.clone());
        }
        self.has_holes |= source.has_holes || !is_known;
        self.doubt = self.doubt.or(source.doubt).or((!is_known).then_some(NOT_FOLLOWED));
    }

    pub(super) fn leave_unfinished(&mut self) {
        self.rest = Rest::Unfinished;
        self.doubt = Some("the loop that fills it is long, so the pattern of its start is continued");
    }

    /// Real data is kept, as it is the best guess; zeros and unwritten memory are waiting for results.
    pub(super) fn expose(&mut self, why: &'static str) {
        if self.has_data() {
            self.doubt = Some(why);
            Rc::make_mut(&mut self.slots).values_mut().for_each(|value| *value = value.clone().assumed());
        } else if self.slots.is_empty() {
            *self = Self::unknown(why);
        }
    }

    /// The first `size` bytes, as items of `stride` bytes; `None` where too little is known.
    pub fn fill(&self, size: u64, element: Element, stride: u32) -> Option<Fill> {
        let stride = stride.max(element.bytes()) as usize;
        let known = &self.bytes[..size.min(self.bytes_kept()) as usize];
        let whole;
        let bytes = match &self.rest {
            _ if self.has_holes || (self.bytes.is_empty() && !self.slots.is_empty()) => return None,
            _ if known.len() as u64 == size => known,
            Rest::Repeats(pattern) if known.is_empty() => {
                whole = pattern.repeat(element.bytes() as usize);
                return Some(repeating(&whole, element));
            }
            Rest::Repeats(_) | Rest::Unwritten if size <= MOST_BYTES => {
                whole = (0..size).map(|at| self.byte(at).unwrap_or(0)).collect();
                &whole
            }
            Rest::Unfinished
                if known.len() >= SHORTEST_SAMPLE * stride && self.bytes_stored * 2 >= self.bytes_kept() =>
            {
                &known[..known.len() / stride * stride]
            }
            _ => return None,
        };
        let bytes = &bytes[..bytes.len() - bytes.len() % element.bytes() as usize];
        Some(ramp(bytes, element).unwrap_or_else(|| repeating(bytes, element)))
    }
}

fn repeating(bytes: &[u8], element: Element) -> Fill {
    if bytes.iter().all(|&byte| byte == 0) {
        return Fill::Zero;
    }
    let width = element.bytes() as usize;
    // The first test is quick, and turns nearly every wrong period away.
    let agrees = |period: usize, len: usize| bytes[period..].iter().zip(bytes).take(len).all(|(a, b)| a == b);
    let periods = (width..=(LONGEST_PERIOD * width).min(bytes.len() / 2)).step_by(width);
    let mut likely = periods.filter(|&period| agrees(period, LONGEST_PERIOD * width)).take(2);
    let period = likely.find(|&period| bytes[period..] == bytes[..bytes.len() - period]);
    Fill::Data(bytes[..period.unwrap_or(bytes.len())].into())
}

fn ramp(bytes: &[u8], element: Element) -> Option<Fill> {
    let elements = || bytes.chunks_exact(element.bytes() as usize).map(little_endian);
    let mut values = elements().map(|bits| Number::from_bits(bits, element).as_f64());
    let (start, second, _) = (values.next()?, values.next()?, values.next()?);
    let step = second - start;
    let expected = |index: u32| Number::real(start + step * f64::from(index), element).bits();
    // Narrow integers wrap, which a period describes and a ramp does not.
    let fits = step != 0.0
        && element.bytes() > 1
        && (0..).zip(elements()).all(|(index, bits)| bits == expected(index));
    fits.then_some(if (start, step) == (0.0, 1.0) { Fill::Index } else { Fill::Ramp { start, step } })
}
