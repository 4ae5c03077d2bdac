//! What the command prints, and the status that it ends with.

use sim_core::source::{Diagnostic, Source};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Stop>;

/// Each holds the whole text for standard error.
pub enum Stop {
    /// The kernel or its launch is at fault.
    Fault(String),
    WrongCall(String),
}

impl Stop {
    pub fn fault(cause: impl std::fmt::Display) -> Self {
        Self::Fault(format!("error: {cause}"))
    }

    pub fn diagnosed(diagnostics: &[Diagnostic], source: &Source) -> Self {
        Self::Fault(diagnostics.iter().map(|diagnostic| diagnostic.render(source) + "\n").collect())
    }

    pub fn wrong_call(cause: impl std::fmt::Display) -> Self {
        Self::WrongCall(format!("error: {cause}"))
    }

    pub fn text(&self) -> &str {
        let (Self::Fault(text) | Self::WrongCall(text)) = self;
        text.trim_end()
    }

    pub fn report(self) -> ExitCode {
        warn(self.text());
        ExitCode::from(if matches!(self, Self::Fault(_)) { 1 } else { 2 })
    }
}

/// A reader that stops early, such as `head`, is no error.
pub fn print(text: &str) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Stop::wrong_call(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn warn(text: &str) {
    // If standard error is closed, there is nowhere left to say so.
    writeln!(std::io::stderr(), "{text}").ok();
}

pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    print(&serde_json::to_string_pretty(value).expect("reports have only string keys"))
}
