//! `warpscope check`.

use crate::describe;
use crate::job::{Input, Job};
use crate::options::LaunchOptions;
use crate::outcome::{Outcome, Stop, print, print_json};
use crate::simulate;
use serde::Serialize;
use sim_core::execute::{Finding, FindingKind};
use sim_core::source::Diagnostic;

#[derive(Default, Serialize)]
struct Report {
    findings: Vec<Reported>,
    launches: Vec<Checked>,
}

#[derive(Serialize)]
struct Reported {
    kind: FindingKind,
    line: u32,
    message: String,
    file: String,
    column: u16,
    other_line: Option<u32>,
    kernel: String,
    assumed: bool,
}

#[derive(Serialize)]
struct Checked {
    kernel: String,
    /// Whether the launch ran to its end with all of its memory watched.
    complete: bool,
    error: Option<String>,
}

/// Unless told which, it checks every launch in the file, or every kernel if none is launched.
pub fn report(options: &LaunchOptions) -> Outcome {
    let input = Input::read(options)?;
    let first = input.job(options.kernel.as_deref())?;
    let is_checked = |launched| !input.is_specific() && launched == first.is_launched;
    let (others, left): (Vec<_>, Vec<_>) =
        first.others.iter().cloned().partition(|other| is_checked(other.launched));
    let mut checker = Checker {
        input: &input,
        is_json: options.common.json,
        report: Report::default(),
        causes: Vec::new(),
    };
    checker.check(first)?;
    for other in others {
        checker.check(input.job(Some(&other.id))?)?;
    }
    if checker.is_json {
        print_json(&checker.report)?;
    } else if !left.is_empty() {
        let ids: Vec<_> = left.iter().map(|other| &*other.id).collect();
        print(&format!("Not checked, unless --kernel names them: {}", ids.join(", ")))?;
    }
    if checker.causes.is_empty() { Ok(()) } else { Err(Stop::Fault(checker.causes.join("\n\n"))) }
}

struct Checker<'a> {
    input: &'a Input<'a>,
    is_json: bool,
    report: Report,
    /// Findings and errors, for standard error.
    causes: Vec<String>,
}

impl Checker<'_> {
    fn say(&self, text: &str) -> Outcome {
        if self.is_json { Ok(()) } else { print(text) }
    }

    fn check(&mut self, job: Job) -> Outcome {
        self.say(&describe::table(&job, &self.input.source))?;
        let (mut findings, mut watched_all) = (Vec::new(), false);
        let outcome = job.launch.and_then(|launch| {
            let scenario = self.input.scenario(launch, true)?;
            let mut session = simulate::start(&scenario)?;
            let outcome = simulate::finish(&mut session, &scenario);
            (findings, watched_all) =
                (session.machine().findings().to_vec(), session.machine().checked_everything());
            outcome
        });
        let error = match outcome {
            Err(stop @ Stop::WrongCall(_)) => return Err(stop),
            other => other.err().map(|stop| stop.text().to_owned()),
        };
        let count = match findings.len() {
            0 => "No findings".into(),
            1 => "1 finding".into(),
            many => format!("{many} findings"),
        };
        self.say(&match (&error, watched_all) {
            (Some(_), _) if findings.is_empty() => "It could not be checked.\n".into(),
            (Some(_), _) => format!("{count} before it stopped.\n"),
            (None, false) => {
                format!("{count}, but the launch is so large that only part of its memory was checked.\n")
            }
            (None, true) => format!("{count}.\n"),
        })?;
        findings.into_iter().for_each(|finding| self.add(finding, &job.id));
        self.causes.extend(error.clone());
        self.report.launches.push(Checked {
            kernel: job.id,
            complete: watched_all && error.is_none(),
            error,
        });
        Ok(())
    }

    /// A mistake is reported once, however many launches run into it.
    fn add(&mut self, finding: Finding, kernel: &str) {
        let (source, span) = (&self.input.source, finding.place.span);
        let (file, other_line) =
            (describe::file_name(source, span), finding.other.map(|other| other.span.line));
        let key = (finding.kind, file, span.line, span.column, other_line);
        if self
            .report
            .findings
            .iter()
            .any(|known| (known.kind, &*known.file, known.line, known.column, known.other_line) == key)
        {
            return;
        }
        self.causes.push(Diagnostic::new(span, &finding.message).render(source));
        self.report.findings.push(Reported {
            kind: finding.kind,
            line: span.line,
            message: finding.message,
            file: file.into(),
            column: span.column,
            other_line,
            kernel: kernel.into(),
            assumed: finding.assumed,
        });
    }
}
