//! Finding a launch in a file: what its host code says, what the reader says, and guesses for the rest.

mod adopt;
mod choose;
mod fit;
mod form;
mod guess;
mod host;
mod plan;
mod probe;
mod propose;
mod resize;
mod shape;

pub use form::*;
pub use propose::{Proposal, propose};

use super::Launch;
use super::text::format_scalar;
use crate::compile::parse::{Unit, parse};
use crate::compile::{Options, compile};
use crate::device::Device;
use crate::isa::Program;
use crate::source::{Diagnostic, Source, Span};
use choose::{Entry, Instance};
use fit::{Fitter, SIZES};
use host::{Findings, Outline, Setting, Site};
use plan::Plan;
use probe::Health;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An error where the file has no such kernel; any later trouble is in [`Draft::launch`].
pub fn draft(source: &Source, device: &Device, choices: &Choices) -> Result<Draft, Vec<Diagnostic>> {
    let unit = parse(source, None).map_err(|error| vec![error])?;
    let outline = Outline::new(&unit);
    let found = host::run(&unit, &outline, &Setting { device, size: SIZES[0], given: &choices.values });
    let entries = choose::entries(&outline, &found.sites);
    let chosen =
        choose::choose(&outline, &entries, choices.kernel.as_deref()).map_err(|error| vec![error])?;
    let search = Search {
        source,
        device,
        choices,
        unit: &unit,
        outline: &outline,
        found: &found,
        entry: &entries[chosen],
    };
    let (fields, launch) = search.complete();
    Ok(Draft {
        candidates: entries.into_iter().map(|entry| entry.candidate).collect(),
        chosen,
        fields,
        launch,
    })
}

/// Changes a complete launch, with the keys of [`Choices::values`].
pub fn amend(
    source: &Source,
    device: &Device,
    launch: Launch,
    values: &BTreeMap<String, String>,
) -> Result<Launch, Vec<Diagnostic>> {
    let program = compile_for(source, &launch.kernel, device)?;
    let mut plan = Plan::of_launch(&program, launch);
    plan.apply(values);
    let mut fields = plan.fields();
    conclude(plan, &mut fields, values)
}

fn compile_for(source: &Source, kernel: &str, device: &Device) -> Result<Arc<Program>, Vec<Diagnostic>> {
    let options = Options { compute_capability: device.compute_capability, ..Options::default() };
    compile(source, kernel, &options).map(Arc::new)
}

type Completed = (Vec<Field>, Result<Launch, Vec<Diagnostic>>);

struct Search<'a> {
    source: &'a Source,
    device: &'a Device,
    choices: &'a Choices,
    unit: &'a Unit,
    outline: &'a Outline,
    found: &'a Findings,
    entry: &'a Entry,
}

impl Search<'_> {
    fn complete(&self) -> Completed {
        let kernel = &self.outline.kernels[self.entry.kernel];
        if let Err(reason) = &kernel.function {
            return (Vec::new(), Err(vec![reason.clone()]));
        }
        let site = self.entry.site.map(|index| &self.found.sites[index]);
        let mut instance = Instance::new(kernel, site, self.choices, kernel.looks_flat(self.unit));
        let site = site.filter(|_| !instance.departs);
        let Some((index, values)) = instance.open else { return self.attempt(&instance, site).1 };
        let mut best = None::<(Option<Health>, Completed)>;
        for value in values {
            instance.assume(index, value);
            let (health, completed) = self.attempt(&instance, site);
            if best
                .as_ref()
                .is_none_or(|(best, _)| health.is_some_and(|health| best.is_none_or(|best| health < best)))
            {
                best = Some((health, completed));
            }
            if health == Some(Health::Clean) {
                break;
            }
        }
        best.expect("there is always a value to try").1
    }

    /// The health is `None` where the kernel could not be compiled.
    fn attempt(&self, instance: &Instance, site: Option<&Site>) -> (Option<Health>, Completed) {
        let kernel = &self.outline.kernels[self.entry.kernel];
        let (name, mut fields) = (instance.name(kernel), instance.fields.clone());
        let unknown: Vec<_> =
            fields.iter().filter(|field| field.origin == Origin::Unknown).map(|field| &*field.key).collect();
        let compiled = match unknown[..] {
            [] => compile_for(self.source, &name, self.device),
            _ => Err(vec![Diagnostic::new(
                kernel.span,
                format!(
                    "nothing in the file gives the template arguments {}, so please give them",
                    unknown.join(", ")
                ),
            )]),
        };
        let program = match compiled {
            Ok(program) => program,
            Err(errors) => return (None, (fields, Err(errors))),
        };
        let plan_of = |site: Option<&Site>| {
            let mut plan = Plan::of_site(&program, &name, site);
            plan.apply(&self.choices.values);
            plan
        };
        let resized = |size| {
            let site = site.filter(|_| size != SIZES[0])?;
            let mut sites = self.run_host(size).sites.into_iter();
            sites.find(|other| {
                (other.span, other.kernel, &other.template) == (site.span, site.kernel, &site.template)
            })
        };
        let first = plan_of(site);
        let host_has_inputs =
            first.has_assumed_sizes() && self.found.inputs.iter().any(|input| input.value.assumed);
        let mut fitter = Fitter {
            program: &program,
            device: self.device,
            tile: instance.tile(),
            host_has_inputs,
            work: 0,
        };
        let trial = fitter.fit(first, &|size| resized(size).map(|site| plan_of(Some(&site))));
        fields.extend(trial.plan.fields());
        if site.is_some() {
            let rerun = resized(trial.size).filter(|_| host_has_inputs).map(|_| self.run_host(trial.size));
            fields.extend(self.input_fields(rerun.as_ref().unwrap_or(self.found), host_has_inputs, &fields));
        }
        let launch = conclude(trial.plan, &mut fields, &self.choices.values);
        (Some(trial.health), (fields, launch))
    }

    fn run_host(&self, size: u32) -> Findings {
        host::run(
            self.unit,
            self.outline,
            &Setting { device: self.device, size, given: &self.choices.values },
        )
    }

    fn input_fields(&self, found: &Findings, are_used: bool, others: &[Field]) -> Vec<Field> {
        let is_given = |key: &str| self.choices.values.contains_key(key);
        let fields = found.inputs.iter().filter_map(|input| {
            let (key, element) = (format!("{HOST_PREFIX}{}", input.name), input.value.element);
            let (key, origin) = match input.value.assumed {
                true if are_used || is_given(&key) => {
                    (key, Origin::Assumed("the host code gets it from outside".into()))
                }
                false if is_given(&key) => (key, Origin::Given),
                false if others.iter().all(|other| *other.key != *input.name) => {
                    (input.name.to_string(), Origin::Given)
                }
                _ => return None,
            };
            Some(Field {
                key,
                kind: element.name().into(),
                text: format_scalar(input.value.bits(), element),
                origin,
                error: None,
            })
        });
        fields.collect()
    }
}

/// Marks the fields whose given text was not taken, and gives the launch if nothing is amiss.
fn conclude(
    mut plan: Plan,
    fields: &mut Vec<Field>,
    values: &BTreeMap<String, String>,
) -> Result<Launch, Vec<Diagnostic>> {
    let keys = fields.iter().map(|field| &*field.key).collect::<Vec<_>>().join(", ");
    let mut errors: Vec<_> = plan.args.iter().filter_map(|origins| origins.refusal.clone()).collect();
    for (key, text) in values {
        let position = fields.iter().position(|field| field.key == *key);
        let error = match position.map(|position| &fields[position].origin) {
            _ if plan.errors.contains_key(key) => plan.errors[key].clone(),
            None => format!("this launch has no such value; it has {keys}"),
            Some(Origin::Assumed(_)) => format!("\"{text}\" is not a value of its type"),
            Some(_) => continue,
        };
        errors.push(Diagnostic::new(Span::default(), format!("{key}: {error}")));
        let kind = position.map_or(String::new(), |position| fields[position].kind.clone());
        let field =
            Field { key: key.clone(), kind, text: text.clone(), origin: Origin::Given, error: Some(error) };
        match position {
            Some(position) => fields[position] = field,
            None => fields.push(field),
        }
    }
    plan.launch.assumed_sizes |= plan.has_assumed_sizes();
    if errors.is_empty() { Ok(plan.launch) } else { Err(errors) }
}
