//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use sim_core::device::Device;
use sim_core::launch::text::{parse_count, parse_sides};
use sim_core::session::{DEFAULT_CYCLE_LIMIT, MAX_CYCLE_LIMIT, Policy};
use std::ops::Range;
use std::path::PathBuf;

/// How many elements `--print` shows where no range is given.
const USUAL_PRINTED: u64 = 256;

/// Runs and checks CUDA kernels on a simulated GPU.
#[derive(Parser)]
#[command(name = "warpscope", version)]
#[command(
    after_help = "Exit status: 0 on success, 1 where the kernel or its launch is at fault, 2 for a wrong call."
)]
pub struct Options {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// How many blocks fit on an SM, and what limits them
    Occupancy(OccupancyOptions),
    /// Simulates a kernel, and reports its time and counters
    Run(RunOptions),
    /// Looks for bad accesses, races, divergent barriers and reads of memory never written
    Check(LaunchOptions),
}

#[derive(Args)]
pub struct CommonOptions {
    /// A GPU such as h100, "RTX 4090" or teaching, or a compute capability such as 9.0
    #[arg(long, default_value = "h100", value_parser = Device::find)]
    pub device: &'static Device,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct OccupancyOptions {
    /// Threads in a block
    #[arg(long)]
    pub threads: u32,
    /// Registers for each thread
    #[arg(long)]
    pub registers: u32,
    /// Bytes of shared memory for each block; above 48 KB the opt-in is assumed
    #[arg(long, default_value_t = 0, value_name = "BYTES")]
    pub shared: u32,
    /// Barriers that a block uses
    #[arg(long, default_value_t = 1)]
    pub barriers: u32,
    /// The preferred size of an SM's shared memory, as a percentage of the largest
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u32).range(..=100))]
    pub carve_out: Option<u32>,
    #[command(flatten)]
    pub common: CommonOptions,
}

#[derive(Args)]
#[command(group = ArgGroup::new("input").required(true).args(["file", "launch"]))]
pub struct LaunchOptions {
    /// CUDA source; the launch is found in its host code, or assumed
    #[arg(value_name = "FILE.cu")]
    pub file: Option<PathBuf>,
    /// A launch file, which names its source
    #[arg(long, value_name = "FILE.json")]
    pub launch: Option<PathBuf>,
    /// The kernel, with any template arguments: scale, 'scale<float, 4>', or 'scale#2' for its second launch
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_sides)]
    pub grid: Option<[u32; 3]>,
    /// Threads in a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_sides)]
    pub block: Option<[u32; 3]>,
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", value_parser = parse_count::<u32>)]
    pub shared: Option<u32>,
    /// A value of the launch: n=1024, a.len=4096, a.fill=below:10, T=double, or host.n=512 for a host variable
    #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub args: Vec<(String, String)>,
    /// Registers for each thread at most, as nvcc's -maxrregcount
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=255))]
    pub max_registers: Option<u32>,
    /// How a scheduler picks among ready warps
    #[arg(long, default_value = Policy::default().id(), value_parser = policies(), ignore_case = true)]
    pub policy: Policy,
    /// Stop a run that has not finished after this many cycles
    #[arg(long, value_name = "CYCLES", default_value_t = DEFAULT_CYCLE_LIMIT, value_parser = cycle_limit)]
    pub cycle_limit: u32,
    /// Write the launch as a launch file
    #[arg(long, value_name = "FILE.json")]
    pub save_launch: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonOptions,
}

#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub launch: LaunchOptions,
    /// Extrapolate from a sample of the launch; this gives no outputs
    #[arg(long)]
    pub estimate: bool,
    /// Show a buffer afterwards: its first 256 elements, or a range such as c:1000..1024
    #[arg(long, value_name = "NAME[:FROM..TO]", value_parser = excerpt, conflicts_with = "estimate")]
    pub print: Vec<Excerpt>,
    /// Show the compiled instructions
    #[arg(long)]
    pub listing: bool,
}

#[derive(Clone)]
pub struct Excerpt {
    pub buffer: String,
    pub elements: Range<u64>,
}

fn excerpt(text: &str) -> Result<Excerpt, String> {
    let Some((buffer, range)) = text.split_once(':') else {
        return Ok(Excerpt { buffer: text.into(), elements: 0..USUAL_PRINTED });
    };
    let (from, to) =
        range.split_once("..").ok_or("a range looks like 0..100, and either end may be left out")?;
    let end = |text: &str, open| if text.is_empty() { Ok(open) } else { parse_count(text) };
    Ok(Excerpt { buffer: buffer.into(), elements: end(from, 0)?..end(to, u64::MAX)? })
}

fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("it needs a name and a value, as in n=1024")?;
    Ok((key.trim().into(), value.trim().into()))
}

fn cycle_limit(text: &str) -> Result<u32, String> {
    let limit = u32::try_from(parse_count::<u64>(text)?).ok();
    limit
        .filter(|limit| (1..=MAX_CYCLE_LIMIT).contains(limit))
        .ok_or(format!("it must be from 1 to {MAX_CYCLE_LIMIT}"))
}

fn policies() -> impl TypedValueParser<Value = Policy> {
    PossibleValuesParser::new(Policy::ALL.map(Policy::id)).map(|id| {
        Policy::ALL.into_iter().find(|policy| id.eq_ignore_ascii_case(policy.id())).unwrap_or_default()
    })
}
