//! The runs that lessons speak of, written as an example's name and link keys: `vec_add&threads=64`.

use anyhow::{Context, Result, anyhow, bail};
use sim_core::report::{Profile, Setup};
use sim_core::session::{Overrides, Scenario, Session};
use sim_core::source::Source;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};
use warpscope_common::examples::Example;

pub struct Run {
    scenario: Scenario,
    session: Session,
}

/// The keys that [`Run::new`] understands.
pub const KEYS: [&str; 5] = ["device", "threads", "registers", "shared", "sms"];

pub fn example(name: &str) -> Result<&'static Example> {
    Example::find(name).with_context(|| format!("there is no kernels/{name}.json"))
}

impl Run {
    pub fn new(text: &str) -> Result<Self> {
        let (name, keys) = text.split_once('&').unwrap_or((text, ""));
        let example = example(name)?;
        let mut scenario = Scenario {
            source: Source::single(format!("{name}.cu"), example.source),
            launch: example.launch(None),
            device: "h100".into(),
            overrides: Overrides::default(),
            check: false,
        };
        for (key, value) in form_urlencoded::parse(keys.as_bytes()) {
            let number = || value.parse::<u32>().with_context(|| format!("{key}={value} is not a number"));
            match &*key {
                "device" => scenario.device = value.to_string(),
                "threads" => scenario.launch = example.launch(Some(number()?)),
                "registers" => scenario.overrides.reserved_registers = Some(number()?),
                "shared" => scenario.overrides.extra_shared_bytes = number()?,
                "sms" => scenario.overrides.what_if.sms = Some(number()?),
                _ => bail!("“{key}” should be one of {}", KEYS.join(", ")),
            }
        }
        let session = Session::new(&scenario).map_err(|failure| anyhow!(failure.render(&scenario.source)))?;
        Ok(Self { scenario, session })
    }

    pub fn setup(&self) -> Setup {
        self.session.setup()
    }

    /// Simulated exactly. The result is kept beside this program until the program is built again, so that
    /// editing prose simulates nothing.
    pub fn profile(mut self) -> Result<Profile> {
        let (program, mut hasher) = (env::current_exe()?, DefaultHasher::new());
        serde_json::to_string(&self.scenario)?.hash(&mut hasher);
        let folder = program.with_extension("runs");
        let kept = folder.join(format!("{:x}.json", hasher.finish()));
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        if modified(&kept) > modified(&program)
            && let Ok(profile) = serde_json::from_slice(&fs::read(&kept)?)
        {
            return Ok(profile);
        }
        let source = &self.scenario.source;
        while !self.session.run(1 << 24).map_err(|failure| anyhow!(failure.render(source)))?.finished {}
        let profile = self.session.profile();
        fs::create_dir_all(folder)?;
        fs::write(kept, serde_json::to_vec(&profile)?)?;
        Ok(profile)
    }
}
