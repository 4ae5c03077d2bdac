//! The parts of C's and C++'s libraries, Thrust and PyTorch that bear on a launch.

use super::expression::bytes_of;
use super::types::Type;
use super::{Contents, Host, Meaning, Number, Place, Side, Value};
use crate::compile::parse::ast::{BinaryOp, Expr, Path};
use crate::launch::Element;

const RAND_MAX: i64 = i32::MAX as i64;

pub fn constant(name: &str) -> Option<Number> {
    Some(match name {
        "cudaSuccess" | "EXIT_SUCCESS" => Number::int(0),
        "EXIT_FAILURE" => Number::int(1),
        "RAND_MAX" => Number::int(RAND_MAX),
        _ => return None,
    })
}

fn maths(name: &str, x: f64, y: Option<f64>) -> Option<f64> {
    Some(match name {
        "ceil" => libm::ceil(x),
        "floor" => libm::floor(x),
        "round" => libm::round(x),
        "fabs" => x.abs(),
        "sqrt" => libm::sqrt(x),
        "exp" => libm::exp(x),
        "log" => libm::log(x),
        "log2" => libm::log2(x),
        "sin" => libm::sin(x),
        "cos" => libm::cos(x),
        "atan" => libm::atan(x),
        "pow" => libm::pow(x, y?),
        "fmin" => libm::fmin(x, y?),
        "fmax" => libm::fmax(x, y?),
        _ => return None,
    })
}

impl Host<'_> {
    /// `None` where the function is not one that we know.
    pub(super) fn library_call(
        &mut self,
        path: &Path,
        expressions: &[Expr],
        arguments: &[Meaning],
    ) -> Option<Value> {
        let name = &*path.last.name;
        if name.starts_with("cuda") && name[4..].starts_with(char::is_uppercase) {
            self.runtime_call(name, expressions, arguments);
            return Some(Value::integer(0));
        }
        if matches!(name, "printf" | "fprintf" | "free" | "assert" | "exit" | "fwrite" | "accumulate") {
            return Some(Value::Unknown);
        }
        let values: Vec<_> = arguments.iter().map(|argument| self.settled(argument.clone())).collect();
        let number = |index: usize| values.get(index).and_then(Value::number);
        Some(match (name, &values[..]) {
            (
                "atoi" | "atol" | "atoll" | "stoi" | "stol" | "stoul" | "stoull" | "strtol" | "strtoul"
                | "strtoull",
                _,
            ) => Value::Input,
            ("rand" | "random", []) => self.draw([0, RAND_MAX].map(Number::int))?,
            ("drand48", []) => self.draw([0.0, 1.0].map(|bound| Number::real(bound, Element::F64)))?,
            ("raw_pointer_cast" | "device_pointer_cast" | "move" | "forward", [value]) => value.clone(),
            ("malloc", [_]) | ("aligned_alloc", [_, _]) => {
                Value::Pointer(self.allocate(number(values.len() - 1), Side::Host, Type::VOID))
            }
            ("calloc", [_, _]) => {
                let size = number(0)
                    .zip(number(1))
                    .and_then(|(a, b)| a.to(Element::U64).binary(BinaryOp::Multiply, b));
                let place = self.allocate(size, Side::Host, Type::VOID);
                self.fill(&place, &[0], u64::MAX);
                Value::Pointer(place)
            }
            ("make_unique", [_]) => {
                let Type::Array(element, _) =
                    self.template_argument(path.last.arguments.as_ref()?.first()?).into_type()
                else {
                    return None;
                };
                Value::Pointer(self.new_vector(&element, Side::Host, arguments.to_vec()).target()?.clone())
            }
            ("swap", [a, b]) => {
                let [Meaning::Place(first), Meaning::Place(second)] = arguments else { return None };
                self.store(first, b.clone());
                self.store(second, a.clone());
                Value::Unknown
            }
            ("memcpy" | "memset", _) => self.transfer(name == "memset", &values).unwrap_or(Value::Unknown),
            ("begin" | "end" | "size" | "data", [_]) => {
                self.library_method(&arguments[0], name, Vec::new())?
            }
            (_, [Value::Pointer(first), rest @ ..]) => self.algorithm(name, first, rest)?,
            _ => Value::Number(arithmetic(name, number(0)?, number(1))?),
        })
    }

    /// `memcpy` or `memset`, by their arguments. An unknown length is taken to be all of it.
    pub(super) fn transfer(&mut self, is_set: bool, values: &[Value]) -> Option<Value> {
        let to = values.first()?.target()?;
        let len = values.get(2)?.number().map_or(u64::MAX, |len| len.as_i64() as u64);
        match &values[1] {
            Value::Number(byte) if is_set => self.fill(to, &[byte.as_i64() as u8], len),
            Value::Pointer(from) => self.copy(to, from, len),
            _ => self.change(to, |contents| {
                *contents = Contents::unknown("it is copied from data that was not followed")
            }),
        }
        Some(values[0].clone())
    }

    fn algorithm(&mut self, name: &str, first: &Place, rest: &[Value]) -> Option<Value> {
        let width = first.ty.size().filter(|&width| width > 0)?;
        let count = match rest.first()? {
            Value::Pointer(end) => end.offset.wrapping_sub(first.offset) / width as i64,
            count => count.number()?.as_i64(),
        };
        let len = u64::try_from(count).ok()?.saturating_mul(width);
        match (name, &rest[1..]) {
            ("fill" | "fill_n", [value]) => self.fill_with(first, value, len)?,
            ("copy" | "copy_n", [Value::Pointer(to)]) if to.ty.size() == Some(width) => {
                self.copy(to, first, len)
            }
            ("iota" | "sequence", [] | [Value::Number(_)]) => {
                let start = rest.get(1).and_then(Value::number).unwrap_or(Number::int(0));
                let owns_budget = self.budget.is_none();
                if owns_budget {
                    self.open_budget();
                }
                for index in 0..count {
                    if self.is_over_budget() {
                        self.change(first, Contents::leave_unfinished);
                        break;
                    }
                    let value = start.binary(BinaryOp::Add, Number::whole(index, Element::I64));
                    self.store(
                        &first.at(index * width as i64, first.ty.clone()),
                        value.map_or(Value::Unknown, Value::Number),
                    );
                }
                if owns_budget {
                    self.budget = None;
                }
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn fill_with(&mut self, first: &Place, value: &Value, len: u64) -> Option<()> {
        let number = value.number()?.to(first.ty.element()?);
        self.fill(first, &number.bits().to_le_bytes()[..number.element.bytes() as usize], len);
        if number.assumed {
            self.expose(first, "it is made from random or assumed values");
        }
        Some(())
    }

    /// A random number between two bounds. The real program's would differ, so it counts as assumed.
    pub(super) fn draw(&mut self, [low, high]: [Number; 2]) -> Option<Value> {
        // Knuth's MMIX generator.
        self.random_state =
            self.random_state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let share = (self.random_state >> 11) as f64 / (1u64 << 53) as f64;
        let width = high.as_f64() - low.as_f64();
        let offset = if low.element.is_float() { share * width } else { libm::floor(share * (width + 1.0)) };
        Some(Value::Number(Number::real(low.as_f64() + offset, low.element).doubted(true)))
    }

    pub(super) fn new_vector(&mut self, element: &Type, side: Side, arguments: Vec<Meaning>) -> Value {
        let values: Vec<_> = arguments.into_iter().map(|argument| self.settled(argument)).collect();
        let size = match &values[..] {
            [] => Some(Number::size(0)),
            [Value::Vector(source)] => self.allocation(source).and_then(|source| source.size),
            [Value::Pointer(first), Value::Pointer(end)] => {
                Some(Number::size(end.offset.wrapping_sub(first.offset) as u64))
            }
            [count, ..] => bytes_of(count.number(), element),
        };
        let place = self.allocate(size, side, element.clone());
        let len = size.map_or(u64::MAX, |size| size.as_i64() as u64);
        let is_filled = match &values[..] {
            [] => true,
            [Value::Vector(source) | Value::Pointer(source), ..] => {
                self.copy(&place, source, len);
                true
            }
            [Value::Number(_)] => {
                self.fill(&place, &[0], len);
                true
            }
            [_, value] => self.fill_with(&place, value, len).is_some(),
            _ => false,
        };
        if !is_filled {
            self.expose(&place, "it is filled by code that was not followed");
        }
        Value::Vector(place)
    }

    /// The first element of an array or a vector, and how many there are.
    pub(super) fn elements(&mut self, whole: &Meaning) -> Option<(Place, Number)> {
        if let Meaning::Place(place @ Place { ty: Type::Array(element, len), .. }) = whole {
            return Some((place.at(0, Type::clone(element)), Number::size(*len)));
        }
        let Value::Vector(first) = self.value_of(whole.clone()) else { return None };
        let len = self.allocation(&first)?.size?.binary(BinaryOp::Divide, Number::size(first.ty.size()?))?;
        Some((first, len))
    }

    pub(super) fn library_method(
        &mut self,
        owner: &Meaning,
        name: &str,
        arguments: Vec<Meaning>,
    ) -> Option<Value> {
        let value = self.value_of(owner.clone());
        if let (Some(first), "data" | "get" | "begin" | "cbegin") = (value.target(), name) {
            return Some(Value::Pointer(first.clone()));
        }
        let Some((first, len)) = self.elements(owner) else {
            let is_size = matches!(name, "size" | "numel" | "length" | "stride");
            return if is_size { Some(Value::Input) } else { self.unknown_call(arguments) };
        };
        match (name, &arguments[..]) {
            ("size", []) => return Some(Value::Number(len)),
            ("empty", []) => return Some(Value::integer((!len.is_true()).into())),
            ("end" | "cend", []) => return first.element(len.as_i64()).map(Value::Pointer),
            ("reserve", _) => {}
            ("push_back" | "emplace_back", [item]) => {
                let grown = len.binary(BinaryOp::Add, Number::int(1));
                self.allocation(&first)?.size = bytes_of(grown, &first.ty);
                let value = self.value_of(item.clone());
                self.store(&first.element(len.as_i64())?, value);
            }
            ("resize", [count, ..]) if len.is_true() => {
                let count = self.settled(count.clone()).number();
                self.allocation(&first)?.size = bytes_of(count, &first.ty);
            }
            ("resize" | "assign" | "clear", _) => {
                let side = self.allocation(&first)?.side;
                let fresh = self.new_vector(&first.ty, side, arguments);
                *self.allocation(&first)? = self.allocation(fresh.target()?)?.clone();
            }
            _ => self.expose(&first, "it is filled by code that was not followed"),
        }
        None
    }
}

fn arithmetic(name: &str, x: Number, y: Option<Number>) -> Option<Number> {
    let result = match name {
        "min" | "max" | "MIN" | "MAX" => {
            let is_first = x.binary(BinaryOp::Less, y?)?.is_true() == name.eq_ignore_ascii_case("min");
            if is_first { x } else { y? }.to(x.common(y?))
        }
        "abs" => Number::real(x.as_f64().abs(), x.element),
        "__float2half" | "__float2half_rn" => x.to(Element::F16),
        "__float2bfloat16" => x.to(Element::Bf16),
        "__half2float" | "__bfloat162float" => x.to(Element::F32),
        _ => {
            let is_single = name.ends_with('f') || (x.element == Element::F32 && y.is_none());
            let result = maths(name.strip_suffix('f').unwrap_or(name), x.as_f64(), y.map(Number::as_f64))?;
            Number::real(result, if is_single { Element::F32 } else { Element::F64 })
        }
    };
    Some(result.doubted(x.assumed || y.is_some_and(|y| y.assumed)))
}
