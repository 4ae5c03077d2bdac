//! Why a scenario gives no result.

use crate::execute::Fault;
use crate::source::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    UnknownDevice(String),
    Compile(Vec<Diagnostic>),
    /// The launch cannot start, on this device or with these arguments.
    Launch(String),
    Fault(Box<Fault>),
    CycleLimit {
        limit: u32,
        blocks_finished: u64,
        blocks: u64,
    },
}

impl Failure {
    /// Each cause with its place in the source, where it has one.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let nowhere = |message: String| vec![Diagnostic { span: Default::default(), message }];
        match self {
            Self::Compile(diagnostics) => diagnostics.clone(),
            Self::Fault(fault) => vec![Diagnostic { span: fault.place.span, message: fault.message.clone() }],
            Self::UnknownDevice(message) | Self::Launch(message) => nowhere(message.clone()),
            Self::CycleLimit { limit, blocks_finished, blocks } => nowhere(format!(
                "the run stopped at the limit of {limit} cycles, with {blocks_finished} of {blocks} blocks finished; \
                 look for a loop that never ends, or raise the cycle limit"
            )),
        }
    }

    /// As text, quoting the source.
    pub fn render(&self, source: &Source) -> String {
        self.diagnostics().iter().map(|diagnostic| diagnostic.render(source)).collect::<Vec<_>>().join("\n")
    }
}

impl From<Box<Fault>> for Failure {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}
