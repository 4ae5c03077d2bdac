//! A launch as a form: each value with where it came from, and what the reader has typed over it.

use crate::launch::Launch;
use crate::source::{Diagnostic, Span};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const GRID_KEY: &str = "gridDim";
pub const BLOCK_KEY: &str = "blockDim";
pub const SHARED_KEY: &str = "sharedBytes";
/// Before the name of a variable of the host code.
pub const HOST_PREFIX: &str = "host.";

/// What the reader has said. The default takes the file's first launch as it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// A [`Candidate::id`], or a kernel's name with or without template arguments.
    pub kernel: Option<String>,
    /// Text by [`Field::key`]. What is assumed follows what is given.
    pub values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// The launches found in the order that they run, then the kernels that nothing launches.
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`.
    pub chosen: usize,
    pub fields: Vec<Field>,
    /// An error where the kernel does not compile, a value is unknown, or a given one makes no sense.
    pub launch: Result<Launch, Vec<Diagnostic>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// The kernel with any template arguments, and `#2`, `#3`, … on its later launches.
    pub id: String,
    /// Of the launch, or else of the kernel.
    pub span: Span,
    pub launched: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// `gridDim`, `blockDim`, `sharedBytes`, a template parameter `T`, a scalar `n`, a pointer's `a.len`
    /// and `a.fill`, a variable's `weights.fill`, or `host.n` for an input of the host code.
    pub key: String,
    /// The C++ type, or else what kind of value this is.
    pub kind: String,
    /// Empty where the value is unknown. Long data is cut short with `…`.
    pub text: String,
    pub origin: Origin,
    /// What is wrong with given text.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Given,
    Found(Span),
    /// With the reason.
    Assumed(String),
    /// The reader must give it.
    Unknown,
}
