//! Integer values as polynomials, so that addresses can be subtracted from each other.

use crate::compile::ir::*;
use rustc_hash::FxHashMap;

const DEPTH: u32 = 12;
const MOST_TERMS: usize = 12;
const MOST_FACTORS: usize = 3;

/// A product of values, in order. In a 64-bit sum, a product of 32-bit values is sign-extended.
pub type Monomial = Arguments;

#[derive(Clone, Default)]
pub struct Sum {
    pub terms: Vec<(Monomial, i64)>,
    pub constant: i64,
}

impl Sum {
    /// Adds `scale` times a product, which may be empty.
    pub fn add_term(&mut self, monomial: Monomial, scale: i64) {
        match self.terms.iter().position(|term| term.0 == monomial) {
            _ if monomial.is_empty() => self.constant = self.constant.wrapping_add(scale),
            Some(at) if self.terms[at].1.wrapping_add(scale) == 0 => drop(self.terms.remove(at)),
            Some(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(scale),
            None => self.terms.extend((scale != 0).then_some((monomial, scale))),
        }
    }

    fn all_terms(&self) -> impl Iterator<Item = (Monomial, i64)> {
        self.terms.iter().copied().chain([(Monomial::default(), self.constant)])
    }

    pub fn plus(mut self, other: &Self, scale: i64) -> Self {
        other.all_terms().for_each(|(monomial, by)| self.add_term(monomial, by.wrapping_mul(scale)));
        self
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for (left, a) in self.all_terms() {
            for (right, b) in other.all_terms() {
                let mut factors = [&left[..], &right[..]].concat();
                factors.sort_unstable();
                product.add_term(
                    Monomial::new(factors.get(..).filter(|it| it.len() <= MOST_FACTORS)?),
                    a.wrapping_mul(b),
                );
            }
        }
        Some(product)
    }
}

/// The arithmetic of an index that will be sign-extended can be taken apart only if it does not wrap.
pub fn arithmetic(node: &Node, extended: bool) -> Option<Integer> {
    match node.op {
        Op::Integer(op @ (Integer::Add { exact } | Integer::Sub { exact } | Integer::Mul { exact })) => {
            (exact || !extended).then_some(op)
        }
        _ => None,
    }
}

pub const SIGN_EXTEND: Op = Op::Extend { bits: 32, signed: true };

#[derive(Default)]
pub struct Sums(FxHashMap<(Value, bool), Sum>);

impl Sums {
    pub fn of(&mut self, function: &Function, value: Value) -> Sum {
        self.within(function, value, false, DEPTH)
    }

    fn within(&mut self, function: &Function, value: Value, extended: bool, depth: u32) -> Sum {
        if let Some(constant) = function.signed(value) {
            return Sum { terms: Vec::new(), constant };
        }
        if let Some(sum) = self.0.get(&(value, extended)) {
            return sum.clone();
        }
        let sum = self
            .expand(function, &function[value], extended, depth)
            .filter(|sum| sum.terms.len() <= MOST_TERMS);
        let sum = sum.unwrap_or_else(|| Sum { terms: vec![(Monomial::new(&[value]), 1)], constant: 0 });
        self.0.insert((value, extended), sum.clone());
        sum
    }

    fn expand(&mut self, function: &Function, node: &Node, extended: bool, depth: u32) -> Option<Sum> {
        let depth = depth.checked_sub(1)?;
        if node.op == SIGN_EXTEND {
            return Some(self.within(function, node.args[0], true, depth));
        }
        let op = arithmetic(node, extended)?;
        let [a, b] = [0, 1].map(|arg| self.within(function, node.args[arg], extended, depth));
        match op {
            Integer::Add { .. } => Some(a.plus(&b, 1)),
            Integer::Sub { .. } => Some(a.plus(&b, -1)),
            // A 64-bit product of two indices need not fit the 32 bits that a monomial is computed in.
            _ if node.ty == Type::B64 && !a.terms.is_empty() && !b.terms.is_empty() => None,
            _ => a.times(&b),
        }
    }
}
