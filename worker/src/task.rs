//! One run in the worker: compile, then the stretches that the page asks for, an estimate and the exact totals.

use crate::{Needs, News, Stretch};
use sim_core::session::{Failure, Scenario, Session};

/// In warp instructions: a few milliseconds.
const SLICE: u64 = 20_000;
/// While a stretch is wanted, the totals get one slice in this many.
const TOTALS_EVERY: u32 = 4;
const PROGRESS_EVERY: u32 = 16;

pub struct Task {
    pub wanted: Option<Stretch>,
    pub held: bool,
    stage: Stage,
    slices: u32,
}

enum Stage {
    New(Box<Scenario>),
    Running { session: Box<Session>, totals: Totals },
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
enum Totals {
    Estimating,
    Exact,
    Done,
}

impl Task {
    pub fn new(scenario: Box<Scenario>) -> Self {
        Self { wanted: None, held: false, stage: Stage::New(scenario), slices: 0 }
    }

    pub fn has_work(&self) -> bool {
        !self.held
            && match self.stage {
                Stage::New(_) => true,
                Stage::Running { totals, .. } => totals != Totals::Done || self.wanted.is_some(),
                Stage::Refused => false,
            }
    }

    pub fn work(&mut self, tell: &mut dyn FnMut(News)) {
        if let Err(failure) = self.slice(tell) {
            tell(News::Failed(failure));
        }
        self.slices = self.slices.wrapping_add(1);
    }

    /// What fails is not tried again.
    fn slice(&mut self, tell: &mut dyn FnMut(News)) -> Result<(), Failure> {
        let Stage::Running { session, totals } = &mut self.stage else {
            if let Stage::New(scenario) = std::mem::replace(&mut self.stage, Stage::Refused) {
                self.stage = Stage::Running { session: begin(*scenario, tell)?, totals: Totals::Estimating };
            }
            return Ok(());
        };
        let turn_of_totals = *totals != Totals::Done && self.slices.is_multiple_of(TOTALS_EVERY);
        if let Some(stretch) = self.wanted.take_if(|_| !turn_of_totals) {
            match session.timeline(stretch.sm, stretch.cycles.clone(), SLICE)? {
                Some(timeline) => tell(News::Stretch(stretch, Box::new(timeline))),
                None => self.wanted = Some(stretch),
            }
            return Ok(());
        }
        *totals = match std::mem::replace(totals, Totals::Done) {
            Totals::Estimating => estimate(session, tell)?,
            _ => run(session, self.slices.is_multiple_of(PROGRESS_EVERY), tell)?,
        };
        Ok(())
    }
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
