//! One run and the reader's place in it: all that a set of linked figures shares. A page may have many.

pub mod calculator;
pub mod errand;
mod feed;
pub mod focus;
pub mod job;
pub mod player;
mod proposing;
pub mod run;
pub mod search;
mod simulator;
mod survey;

use feed::Want;
use focus::Focus;
use job::Job;
use leptos::prelude::*;
use player::{DEFAULT_SPEED, Player};
use run::Run;
use search::Search;
use sim_core::device::{Demand, Device, Occupancy};
use sim_core::launch::Launch;
use sim_core::report::{Frame, Shape, Timeline};
use warpscope_worker::Order;

#[derive(Clone, Copy)]
pub struct Lab {
    pub job: ReadSignal<Job>,
    set_job: WriteSignal<Job>,
    /// The job that others are compared with.
    pub pinned: RwSignal<Option<Job>>,
    pub in_view: Signal<bool>,
    pub focus: RwSignal<Focus>,
    pub player: Player,
    pub run: Run,
    pub device: Memo<&'static Device>,
    pub shape: Memo<Option<Shape>>,
    pub demand: Memo<Option<Demand>>,
    pub occupancy: Memo<Option<Occupancy>>,
    /// Whether there is a frame to draw.
    pub ready: Memo<bool>,
    /// Whether cycles that the figures should show are still on their way.
    pub busy: Memo<bool>,
    /// Set while the launch form is open, which needs the worker's answer even for an example.
    pub shows_launch: RwSignal<bool>,
    pub search: RwSignal<Search>,
    /// By how many figures.
    effects_wanted: RwSignal<u32>,
    restart: Trigger,
}

impl Lab {
    /// Nothing is simulated while `in_view` is false. Without `animated`, only the totals are.
    pub fn new(job: Job, in_view: Signal<bool>, animated: bool) -> Self {
        let (job, set_job) = signal(job);
        let run = Run::new();
        let device = Memo::new(move |_| job.read().device);
        let demand = Memo::new(move |_| job.read().demand(run.needs.get()));
        let (focus, player, search) =
            (RwSignal::new(Focus::default()), Player::new(), RwSignal::new(Search::Idle));
        let effects_wanted = RwSignal::new(0);
        let busy = Memo::new(move |_| {
            let (sm, window) = focus.with(|focus| (focus.sm, focus.window(player.cycle.get())));
            let covers = |held: &Timeline| {
                held.watched_sm == sm
                    && (held.has_effects || effects_wanted.get() == 0)
                    && window.start >= held.from.into()
                    && (held.last || window.end <= held.to.into())
            };
            run.trouble.read().is_none()
                && job.read().example.is_some()
                && (matches!(search.get(), Search::Under(_))
                    || !run.timeline.read().as_ref().is_some_and(covers))
        });
        let lab = Self {
            job,
            set_job,
            pinned: RwSignal::new(None),
            in_view,
            focus,
            player,
            run,
            device,
            shape: Memo::new(move |_| {
                let is_possible =
                    |launch: &Launch| device.get().check_shape(launch.grid, launch.block).is_ok();
                job.read()
                    .launch()
                    .filter(is_possible)
                    .map(|launch| Shape { grid: launch.grid, block: launch.block })
            }),
            demand,
            occupancy: Memo::new(move |_| Some(device.get().occupancy(&demand.get()?))),
            ready: Memo::new(move |_| run.timeline.read().is_some() || job.read().example.is_none()),
            busy,
            shows_launch: RwSignal::new(false),
            search,
            effects_wanted,
            restart: Trigger::new(),
        };
        if !cfg!(feature = "simulation") {
            return lab;
        }
        lab.keep_proposal(in_view);
        lab.keep_running(in_view, animated);
        lab.keep_playhead_in_run();
        lab.keep_searching();
        let moving = Memo::new(move |_| {
            lab.player.playing.get() && in_view.get() && lab.ready.get() && lab.simulates()
        });
        lab.hurry_through_warm_up();
        lab.player.drive(moving, run.timeline);
        lab
    }

    /// Runs a changed job from its start.
    pub fn change(&self, change: impl FnOnce(&mut Job)) {
        let old = self.job.get_untracked();
        let mut job = old.clone();
        change(&mut job);
        job.what_if.sms = job.what_if.sms.filter(|&sms| sms < job.device.sms());
        job.answer = old.answer.clone().filter(|_| job.has_same_question(&old));
        if job == old {
            return;
        }
        if (job.example, job.source(), &job.choices) != (old.example, old.source(), &old.choices) {
            self.run.needs.set(None);
            self.focus.update(|focus| {
                *focus = Focus {
                    span: focus.span,
                    view: focus.view,
                    editing: focus.editing,
                    against: focus.against,
                    ..Focus::default()
                }
            });
        }
        if job.device != old.device {
            self.focus.update(|focus| *focus = Focus { sm: 0, warp: 0, ..*focus });
        }
        if (job.device, job.registers) != (old.device, old.registers) {
            self.focus.update(|focus| focus.instruction = None);
        }
        if job.threads != old.threads {
            self.focus.update(|focus| focus.follow(0));
        }
        if self.has_ended() {
            self.player.playing.set(true);
        }
        self.set_job.set(job);
        self.player.seek(0);
        self.run_again();
    }

    pub fn run_again(&self) {
        self.run.stop();
        self.search.set(Search::Idle);
        self.restart.notify();
    }

    fn keep_running(self, in_view: Signal<bool>, animated: bool) {
        let want = Memo::new(move |_| {
            let (focus, cycle) = (self.focus.get(), self.player.cycle.get());
            let window = focus.window(cycle);
            let end = window.end.max(cycle + self.player.cycles_in(0.5));
            // In coarse steps, so that most frames change nothing.
            let step = |cycle: f64| cycle as u32 / 32 * 32;
            Want {
                sm: focus.sm,
                effects: self.effects_wanted.get() > 0,
                playhead: step(cycle),
                cycles: step(window.start)..step(end).saturating_add(32),
            }
        });
        let held = StoredValue::new(false);
        Effect::new(move || {
            self.restart.track();
            let in_view = in_view.get();
            if in_view && !self.run.is_started() {
                self.run.start(&self.job.read_untracked());
                held.set_value(false);
            }
            if held.get_value() == in_view {
                held.set_value(!in_view);
                self.run.send(Order::Hold(!in_view));
            }
            if in_view && animated {
                self.run.feed(&want.get());
            }
        });
    }

    /// A speed that the reader has chosen is kept to.
    fn hurry_through_warm_up(self) {
        let dull = Memo::new(move |_| {
            let by_default = self.player.playing.get() && self.player.speed.get() == DEFAULT_SPEED;
            by_default && self.with_frame(|frame| frame.is_some_and(Frame::is_warming_up))
        });
        Effect::new(move || self.player.hurrying.set(dull.get()));
    }

    fn keep_playhead_in_run(self) {
        Effect::new(move || {
            let cycle = self.player.cycle.get();
            let end =
                self.run.timeline.with(|held| held.as_ref().filter(|held| held.last).map(|held| held.to));
            let playing = self.player.playing.get();
            if let Some(end) = end.filter(|&end| cycle > end.into() || playing && cycle == f64::from(end)) {
                self.player.pause_at(end);
            }
        });
    }

    pub fn has_ended(&self) -> bool {
        let now = self.player.now();
        self.run.timeline.with_untracked(|held| held.as_ref().is_some_and(|held| held.last && held.to == now))
    }

    pub fn toggle_play(&self) {
        self.search.set(Search::Idle);
        if self.player.playing.get_untracked() {
            return self.player.pause_at(self.player.now());
        }
        if self.has_ended() {
            self.player.seek(0);
        }
        self.player.playing.set(true);
    }

    pub fn step(&self, cycles: i32) {
        self.step_to(self.player.now().saturating_add_signed(cycles));
    }

    pub fn step_to(&self, cycle: u32) {
        self.search.set(Search::Idle);
        self.player.pause_at(cycle);
    }

    /// Whether there is a kernel to run.
    pub fn simulates(&self) -> bool {
        self.job.read().example.is_some()
    }

    /// Has the timeline come with its effects, for as long as the calling figure is on show.
    pub fn want_effects(self) {
        self.effects_wanted.update(|figures| *figures += 1);
        on_cleanup(move || _ = self.effects_wanted.try_update(|figures| *figures -= 1));
    }

    pub fn schedulers(&self) -> u32 {
        self.device.get().units.schedulers
    }

    /// The blocks that the whole chip holds at once.
    pub fn wave(&self) -> u64 {
        let per_sm =
            self.occupancy.with(|occupancy| occupancy.as_ref().map_or(1, |found| found.blocks_per_sm));
        u64::from(per_sm.max(1) * self.job.with(|job| job.what_if.sms_of(job.device)))
    }

    /// The state under the playhead, for pictures.
    pub fn with_frame<T>(&self, look: impl FnOnce(Option<&Frame>) -> T) -> T {
        self.frame_at(self.player.cycle.get() as u32, look)
    }

    /// The state that words describe.
    pub fn with_told_frame<T>(&self, look: impl FnOnce(Option<&Frame>) -> T) -> T {
        self.frame_at(self.player.told_cycle.get(), look)
    }

    fn frame_at<T>(&self, cycle: u32, look: impl FnOnce(Option<&Frame>) -> T) -> T {
        let timeline = self.run.timeline.read();
        look(timeline.as_ref().map(|timeline| Timeline::frame(timeline, cycle, self.schedulers())).as_ref())
    }
}
