//! Fills in `{{quantity run}}` and `{{quantity run / run}}`, each with an optional `; least..most`.

use crate::runs::Run;
use anyhow::{Context, Result, bail};
use sim_core::report::{Part, Stance};
use warpscope_common::format::{duration, grouped, percent, three_figures};

pub struct Number {
    pub text: String,
    /// Present where the value has left the range within which the words around it are true.
    pub doubt: Option<String>,
}

type Format = fn(f64) -> String;

const WHOLE: Format = |value| grouped(value.round() as u64);
const SHARE: Format = |share| percent((100.0 * share).round());
const RATIO: Format = |ratio| if ratio < 9.95 { format!("{ratio:.1}") } else { WHOLE(ratio) };

pub fn evaluate(placeholder: &str) -> Result<Number> {
    let (expression, range) = placeholder.split_once(';').unwrap_or((placeholder, ".."));
    let (value, format) = match expression.split_whitespace().collect::<Vec<_>>()[..] {
        [quantity, run] => measure(quantity, run)?,
        [quantity, run, "/", divisor] => {
            let (value, format) = measure(quantity, run)?;
            match divisor.parse::<f64>() {
                Ok(divisor) => (value / divisor, format),
                Err(_) => (value / measure(quantity, divisor)?.0, RATIO),
            }
        }
        _ => bail!("write a quantity and a run, such as {{{{time vec_add&threads=64}}}}"),
    };
    let (least, most) = range.trim().split_once("..").context("write a range as 2..4, 2.. or ..4")?;
    let bound = |text: &str, open: f64| if text.is_empty() { Ok(open) } else { text.parse() };
    let holds = (bound(least, 0.0)?..=bound(most, f64::MAX)?).contains(&value);
    Ok(Number {
        text: format(value).replace(' ', "\u{a0}"),
        doubt: (!holds)
            .then(|| format!("{{{{{placeholder}}}}} is now {value:.3}: reread the words around it")),
    })
}

fn measure(quantity: &str, run: &str) -> Result<(f64, Format)> {
    let run = Run::new(run)?;
    let setup = run.setup();
    Ok(match quantity {
        "blocks" => (setup.grid.map(f64::from).iter().product(), WHOLE),
        "blocks_per_sm" => (setup.occupancy.blocks_per_sm.into(), WHOLE),
        "occupancy" => (setup.occupancy.percent / 100.0, SHARE),
        "registers" => (setup.registers.into(), WHOLE),
        "spill_bytes" => (setup.spill_bytes.into(), WHOLE),
        _ => simulate(quantity, run)?,
    })
}

fn simulate(quantity: &str, run: Run) -> Result<(f64, Format)> {
    let profile = run.profile()?;
    if let Some(name) = quantity.strip_prefix("busy.") {
        let part: Part = serde_json::from_value(name.into())?;
        return Ok((profile.utilisation.get(&part).copied().unwrap_or(0.0), SHARE));
    }
    Ok(match quantity {
        "time" => (profile.kernel_microseconds, duration),
        "cycles" => (profile.kernel_cycles as f64, WHOLE),
        "achieved" => (profile.achieved_occupancy_percent / 100.0, SHARE),
        "instructions" => (profile.warp_instructions as f64, WHOLE),
        "lanes" => (profile.thread_instructions as f64 / profile.warp_instructions as f64, WHOLE),
        "memory_wait" => (profile.share_of(Stance::Memory), SHARE),
        "store_sectors" => (profile.global_store_sectors as f64, WHOLE),
        "shared_passes" => (profile.shared_load_wavefronts as f64, WHOLE),
        "teraflops" => {
            let operations: u64 = profile.operations.values().sum();
            (operations as f64 / profile.kernel_microseconds / 1e6, three_figures)
        }
        _ => bail!("“{quantity}” is not a quantity; docs/lessons.md lists them"),
    })
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn fills_in_values_and_ratios() {
        let text = |placeholder| evaluate(placeholder).unwrap().text;
        assert_eq!(text("blocks vec_add"), "3,907");
        assert_eq!(text("occupancy vec_add&registers=33"), "75%");
        assert_eq!(text("blocks square&threads=64 / square"), "2.0");
        assert_eq!(text("blocks square / 2"), "2");
    }

    #[test]
    fn doubts_a_value_outside_its_range() {
        assert!(evaluate("blocks square; 4..4").unwrap().doubt.is_none());
        assert!(evaluate("blocks square; 5..").unwrap().doubt.unwrap().contains("is now 4.000"));
    }

    #[test]
    fn names_a_mistake() {
        for (placeholder, cause) in
            [("time nope", "nope.json"), ("tiem square", "tiem"), ("time square&thraeds=1", "thraeds")]
        {
            assert!(evaluate(placeholder).err().unwrap().to_string().contains(cause));
        }
    }
}
