//! The example kernels: each is a `.cu` file and a launch file that has an `example` key.

use serde::Deserialize;
use serde::de::IgnoredAny;
use sim_core::device::MAX_THREADS_PER_BLOCK;
use sim_core::launch::{self, Launch};
use sim_core::report::Shape;
use std::sync::LazyLock;

/// Name, launch file and source.
const FILES: &[(&str, &str, &str)] =
    if cfg!(feature = "examples") { include!(concat!(env!("OUT_DIR"), "/examples.rs")) } else { &[] };

pub static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let mut examples: Vec<Example> = Vec::new();
    for &(id, data, source) in FILES {
        let example =
            Example::read(id, data, source).unwrap_or_else(|error| panic!("kernels/{id}.json: {error}"));
        examples.insert(examples.partition_point(|other| other.about.order <= example.about.order), example);
    }
    examples
});

#[derive(Debug)]
pub struct Example {
    pub id: &'static str,
    pub source: &'static str,
    pub about: About,
    launch: Launch,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    pub title: String,
    /// What to watch for.
    pub watch: String,
    /// The heading that it shares with its neighbours in the menu.
    #[serde(default)]
    pub group: String,
    /// Its place in the menu. The lowest is the default.
    order: u32,
    /// What the diagnosis must find. Only its test reads this.
    #[serde(rename = "limit")]
    _limit: Option<IgnoredAny>,
    /// The elements that get a thread each. Without it, the grid is fixed.
    pub size: Option<[u32; 3]>,
    /// The legal blocks, smallest first. Without them, any number of threads along x will do.
    shapes: Option<Vec<[u32; 3]>>,
    #[serde(default)]
    shared_bytes_per_thread: u32,
}

impl PartialEq for Example {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Example {
    fn read(id: &'static str, data: &str, source: &'static str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct File {
            example: About,
        }
        let File { example } = serde_json::from_str(data).map_err(|error| error.to_string())?;
        Ok(Self { id, source, about: example, launch: launch::file::read(data)?.launch })
    }

    pub fn find(id: &str) -> Option<&'static Self> {
        EXAMPLES.iter().find(|example| example.id.eq_ignore_ascii_case(id))
    }

    pub fn first() -> &'static Self {
        &EXAMPLES[0]
    }

    /// `None` where every count is legal.
    pub fn thread_counts(&self) -> Option<Vec<u32>> {
        Some(self.about.shapes.as_ref()?.iter().map(|shape| shape.iter().product()).collect())
    }

    /// The same job, in the legal blocks that are nearest to `threads`.
    pub fn launch(&self, threads: Option<u32>) -> Launch {
        let Some(threads) = threads else { return self.launch.clone() };
        let distance = |shape: &&[u32; 3]| threads.abs_diff(shape.iter().product());
        let nearest = self.about.shapes.iter().flatten().min_by_key(distance);
        let block = nearest.copied().unwrap_or([threads.clamp(1, MAX_THREADS_PER_BLOCK), 1, 1]);
        let grid = self.about.size.map_or(self.launch.grid, |size| Shape::covering(size, block).grid);
        let mut launch = Launch { grid, block, ..self.launch.clone() };
        if self.about.shared_bytes_per_thread > 0 {
            launch.dynamic_shared_bytes = self.about.shared_bytes_per_thread * launch.threads_per_block();
        }
        launch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_launch_file_agrees_with_its_declared_size_and_shapes() {
        for example in EXAMPLES.iter() {
            assert_eq!(
                example.launch(Some(example.launch.threads_per_block())),
                example.launch,
                "{}",
                example.id
            );
            let counts = example.thread_counts().unwrap_or_default();
            assert!(counts.is_sorted_by(|a, b| a < b), "{}", example.id);
        }
    }

    #[test]
    fn other_blocks_cover_the_same_job() {
        let launch = Example::find("brighten").unwrap().launch(Some(60));
        assert_eq!((launch.block, launch.grid), ([8, 8, 1], [125, 75, 1]));
        assert_eq!(Example::find("block_sum").unwrap().launch(Some(64)).dynamic_shared_bytes, 256);
        assert_eq!(Example::find("one_warp").unwrap().launch(Some(100)).grid, [1, 1, 1]);
    }
}
