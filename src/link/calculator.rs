//! The keys of the Occupancy page. The lean builds leave them out.

use super::packed;
use super::read::{ANY, Reader};
use crate::lab::calculator::Calculator;
use form_urlencoded::Serializer;

pub fn write(calculator: &Calculator, link: &mut Serializer<String>) {
    let numbers = |it: &Calculator| {
        [Some(it.static_shared), Some(it.barriers), Some(it.opt_in.into()), it.carve_out, Some(it.entry)]
    };
    let values = numbers(calculator).into_iter().zip(numbers(&Calculator::default()));
    for (key, (value, usual)) in ["static", "barriers", "optin", "carveout", "entry"].into_iter().zip(values)
    {
        if let Some(value) = value.filter(|_| value != usual) {
            link.append_pair(key, &value.to_string());
        }
    }
    if let Some(log) = &calculator.log {
        link.append_pair("log", &packed::pack(log));
    }
}

impl Reader {
    pub(super) fn calculator(&mut self) -> Calculator {
        let usual = Calculator::default();
        let log = self.take("log").and_then(|text| {
            packed::unpack(&text).map_err(|why| self.problems.push(format!("The log in it {why}."))).ok()
        });
        Calculator {
            static_shared: self.number("static", ANY).unwrap_or(usual.static_shared),
            barriers: self.number("barriers", ANY).unwrap_or(usual.barriers),
            opt_in: self.number("optin", 0..=1) != Some(0),
            carve_out: self.number("carveout", 0..=100),
            entry: self.number("entry", ANY).unwrap_or(usual.entry),
            log: log.map(Into::into),
        }
    }
}
