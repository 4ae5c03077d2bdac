//! From the command line to something that can be simulated.

use crate::files;
use crate::options::LaunchOptions;
use crate::outcome::{Outcome, Stop};
use sim_core::launch::Launch;
use sim_core::launch::discover::{self, BLOCK_KEY, Candidate, Choices, Field, GRID_KEY, Origin, SHARED_KEY};
use sim_core::launch::text::format_sides;
use sim_core::session::{Overrides, Scenario};
use sim_core::source::Source;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The files that the command line names.
pub struct Input<'a> {
    options: &'a LaunchOptions,
    path: PathBuf,
    pub source: Source,
    written: Option<Launch>,
    values: BTreeMap<String, String>,
}

pub struct Job {
    /// What `--kernel` takes to choose this launch.
    pub id: String,
    /// Empty for a launch file, where everything is given.
    pub fields: Vec<Field>,
    /// The file's other launches and kernels.
    pub others: Vec<Candidate>,
    pub is_launched: bool,
    pub launch: Outcome<Launch>,
}

impl<'a> Input<'a> {
    pub fn read(options: &'a LaunchOptions) -> Outcome<Self> {
        let (written, path) = match &options.launch {
            Some(path) => files::read_launch(path).map(|(launch, source)| (Some(launch), source))?,
            None => (None, options.file.clone().expect("clap asks for one or the other")),
        };
        let mut values: BTreeMap<_, _> = options.args.iter().cloned().collect();
        values.extend(options.grid.map(|grid| (GRID_KEY.into(), format_sides(grid))));
        values.extend(options.block.map(|block| (BLOCK_KEY.into(), format_sides(block))));
        values.extend(options.shared.map(|bytes| (SHARED_KEY.into(), bytes.to_string())));
        Ok(Self { options, source: files::read_source(&path)?, path, written, values })
    }

    /// Whether the command line says anything that can hold for only one launch.
    pub fn is_specific(&self) -> bool {
        self.options.kernel.is_some() || self.options.save_launch.is_some() || !self.values.is_empty()
    }

    pub fn job(&self, kernel: Option<&str>) -> Outcome<Job> {
        let (source, device) = (&self.source, self.options.common.device);
        if let Some(written) = &self.written {
            let launch = Launch { kernel: kernel.unwrap_or(&written.kernel).into(), ..written.clone() };
            let id = launch.kernel.clone();
            let launch = if self.values.is_empty() {
                Ok(launch)
            } else {
                discover::amend(source, device, launch, &self.values)
            };
            let launch = launch.map_err(|errors| Stop::diagnosed(&errors, source));
            return Ok(Job { id, fields: Vec::new(), others: Vec::new(), is_launched: true, launch });
        }
        let choices = Choices { kernel: kernel.map(String::from), values: self.values.clone() };
        let mut draft = discover::draft(source, device, &choices).map_err(|errors| {
            let stop = Stop::diagnosed(&errors, source);
            let is_misnamed =
                kernel.is_some() && discover::draft(source, device, &Choices::default()).is_ok();
            if is_misnamed { Stop::WrongCall(stop.text().into()) } else { stop }
        })?;
        let chosen = draft.candidates.remove(draft.chosen);
        let launch =
            draft.launch.map_err(|errors| explained(Stop::diagnosed(&errors, source), &draft.fields));
        Ok(Job {
            id: chosen.id,
            fields: draft.fields,
            others: draft.candidates,
            is_launched: chosen.launched,
            launch,
        })
    }

    /// Also saves the launch, if asked to.
    pub fn scenario(&self, launch: Launch, check: bool) -> Outcome<Scenario> {
        let options = self.options;
        let launch = Launch { max_registers: options.max_registers.or(launch.max_registers), ..launch };
        if let Some(path) = &options.save_launch {
            files::write_launch(path, &launch, &self.path)?;
        }
        let overrides =
            Overrides { policy: options.policy, cycle_limit: options.cycle_limit, ..Overrides::default() };
        Ok(Scenario {
            source: self.source.clone(),
            launch,
            device: options.common.device.id.into(),
            overrides,
            check,
        })
    }
}

/// Says how to give what is unknown, and blames the call for a value that makes no sense.
fn explained(stop: Stop, fields: &[Field]) -> Stop {
    let unknown = fields.iter().filter(|field| field.origin == Origin::Unknown);
    let options: Vec<_> = unknown.map(|field| format!("--arg {}=…", field.key)).collect();
    if fields.iter().any(|field| field.error.is_some()) {
        Stop::WrongCall(stop.text().into())
    } else if options.is_empty() {
        stop
    } else {
        Stop::Fault(format!("{}\nhelp: add {}", stop.text(), options.join(" ")))
    }
}
