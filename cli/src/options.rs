//! The command line.

use clap::{Args, Parser, Subcommand};
use sim_core::device::Device;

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
