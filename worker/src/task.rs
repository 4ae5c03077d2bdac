//! One run in the worker: compile, then the stretches that the page asks for, an estimate and the exact totals.

use crate::errand::Runner;
use crate::{Errand, Needs, News, Question, Stretch};
use sim_core::device::Device;
use sim_core::launch::discover::propose;
use sim_core::report::{Look, Outcome};
use sim_core::session::{Failure, Scenario, Session};

/// In warp instructions: a few milliseconds.
const SLICE: u64 = 20_000;
/// While a stretch is wanted, the totals get one slice in this many.
const TOTALS_EVERY: u32 = 2;
const PROGRESS_EVERY: u32 = 16;

pub struct Task {
    pub wanted: Option<Stretch>,
    pub look: Option<Look>,
    pub held: bool,
    pub halted: bool,
    /// How many findings the page has been told of, while a checked run goes on.
    findings_told: Option<usize>,
    stage: Stage,
    slices: u32,
}

enum Stage {
    Asking(Box<Question>),
    New(Box<Scenario>),
    Running { session: Box<Session>, totals: Totals },
    Sent(Box<Scenario>, Errand),
    Away(Runner),
    Over,
}

#[derive(Clone, Copy, PartialEq)]
enum Totals {
    Estimating,
    Exact,
    Done,
}

impl Task {
    pub fn new(scenario: Box<Scenario>) -> Self {
        Self { findings_told: scenario.check.then_some(0), ..Self::at(Stage::New(scenario)) }
    }

    pub fn asking(question: Box<Question>) -> Self {
        Self::at(Stage::Asking(question))
    }

    pub fn errand(scenario: Box<Scenario>, errand: Errand) -> Self {
        Self::at(Stage::Sent(scenario, errand))
    }

    fn at(stage: Stage) -> Self {
        Self { wanted: None, look: None, held: false, halted: false, findings_told: None, stage, slices: 0 }
    }

    pub fn has_work(&self) -> bool {
        !self.held
            && match self.stage {
                Stage::Asking(_) | Stage::New(_) | Stage::Sent(..) | Stage::Away(_) => true,
                Stage::Running { totals, ref session } => {
                    totals != Totals::Done
                        || self.wanted.is_some()
                        || self.look.is_some()
                        || session.can_record_ahead()
                }
                Stage::Over => false,
            }
    }

    pub fn work(&mut self, tell: &mut dyn FnMut(News)) {
        if let Err(failure) = self.slice(tell) {
            tell(News::Failed(failure));
        }
        self.tell_outcome(tell);
        self.slices = self.slices.wrapping_add(1);
    }

    fn tell_outcome(&mut self, tell: &mut dyn FnMut(News)) {
        let (Stage::Running { session, totals }, Some(told)) = (&self.stage, self.findings_told) else {
            return;
        };
        let found = session.machine().findings().len();
        self.findings_told = (*totals != Totals::Done).then_some(found);
        if *totals == Totals::Done {
            tell(News::Outcome(Box::new(session.outcome())));
        } else if found != told {
            tell(News::Outcome(Box::new(Outcome::so_far(session.machine()))));
        }
    }

    /// What fails is not tried again.
    fn slice(&mut self, tell: &mut dyn FnMut(News)) -> Result<(), Failure> {
        let Stage::Running { session, totals } = &mut self.stage else {
            match std::mem::replace(&mut self.stage, Stage::Over) {
                Stage::New(scenario) => {
                    self.stage =
                        Stage::Running { session: begin(*scenario, tell)?, totals: Totals::Estimating };
                }
                Stage::Asking(question) => answer(&question, tell)?,
                Stage::Sent(scenario, errand) => self.stage = Stage::Away(Runner::new(*scenario, errand)?),
                Stage::Away(mut runner) => match runner.advance(SLICE)? {
                    Some(returned) => tell(News::Returned(returned)),
                    None => self.stage = Stage::Away(runner),
                },
                _ => {}
            }
            return Ok(());
        };
        if std::mem::take(&mut self.halted) {
            *totals = Totals::Done;
            return Ok(());
        }
        if let Some(look) = self.look.take() {
            look.excerpt(session.machine())
                .into_iter()
                .for_each(|excerpt| tell(News::Excerpt(Box::new(excerpt))));
            return Ok(());
        }
        let turn_of_totals = *totals != Totals::Done && self.slices.is_multiple_of(TOTALS_EVERY);
        if let Some(stretch) = self.wanted.take_if(|_| !turn_of_totals) {
            match session.timeline(stretch.sm, stretch.cycles.clone(), SLICE)? {
                Some(mut timeline) => {
                    if !stretch.effects {
                        timeline.drop_effects();
                    }
                    tell(News::Stretch(stretch, Box::new(timeline)));
                }
                None => self.wanted = Some(stretch),
            }
            return Ok(());
        }
        if *totals == Totals::Done {
            return session.record_ahead(SLICE);
        }
        *totals = match std::mem::replace(totals, Totals::Done) {
            // The exact run meets the same failure, and leaves what was printed and found before it.
            Totals::Estimating => estimate(session, tell).unwrap_or(Totals::Exact),
            _ => run(session, self.slices.is_multiple_of(PROGRESS_EVERY), tell)?,
        };
        Ok(())
    }
}

fn answer(question: &Question, tell: &mut dyn FnMut(News)) -> Result<(), Failure> {
    let Question { source, device, choices, inherited, may_cast } = question;
    let device = Device::find(device).map_err(|error| Failure::UnknownDevice(error.to_string()))?;
    tell(News::Proposed(Box::new(propose(source, device, choices, inherited, *may_cast))));
    Ok(())
}

fn begin(scenario: Scenario, tell: &mut dyn FnMut(News)) -> Result<Box<Session>, Failure> {
    let session = Session::new(&scenario).inspect_err(|failure| {
        let needs = matches!(failure, Failure::Launch(_)).then(|| Needs::of_refused(scenario)).flatten();
        needs.into_iter().for_each(|needs| tell(News::Compiled(needs)));
    })?;
    let setup = session.setup();
    tell(News::Compiled(Needs::of(&setup)));
    tell(News::Setup(Box::new(setup)));
    Ok(Box::new(session))
}

fn estimate(session: &mut Session, tell: &mut dyn FnMut(News)) -> Result<Totals, Failure> {
    let Some(profile) = session.estimate(SLICE)? else { return Ok(Totals::Estimating) };
    tell(News::Profile(Box::new(profile)));
    Ok(Totals::Exact)
}

fn run(session: &mut Session, report: bool, tell: &mut dyn FnMut(News)) -> Result<Totals, Failure> {
    let progress = session.run(SLICE)?;
    if report || progress.finished {
        tell(News::Progress(progress));
    }
    if !progress.finished {
        return Ok(Totals::Exact);
    }
    tell(News::Profile(Box::new(session.profile())));
    Ok(Totals::Done)
}
