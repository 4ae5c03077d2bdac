//! What the command prints, and the status that it ends with.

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

    pub fn wrong_call(cause: impl std::fmt::Display) -> Self {
        Self::WrongCall(format!("error: {cause}"))
    }

    pub fn report(self) -> ExitCode {
        let (status, text) = match self {
            Self::Fault(text) => (1, text),
            Self::WrongCall(text) => (2, text),
        };
        eprintln!("{}", text.trim_end());
        ExitCode::from(status)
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

pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    print(&serde_json::to_string_pretty(value).expect("reports have only string keys"))
}
