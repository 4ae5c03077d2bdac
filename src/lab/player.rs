//! The playhead, and the clock that moves it. Frames are asked for only while it plays in view.

use leptos::prelude::*;
use sim_core::report::Timeline;
use std::ops::RangeInclusive;

/// In cycles a second.
pub const SPEEDS: RangeInclusive<u32> = 1..=10_000;
pub const DEFAULT_SPEED: u32 = 100;

const HURRIED_PACE: f64 = 4.0;
/// The time that it takes to read a sentence.
const READING_MS: f64 = 1800.0;
/// After a longer gap between frames, playback slows down rather than jumps.
const LONGEST_FRAME_MS: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Player {
    /// Between two cycles while playing, so that motion is smooth at any speed.
    pub cycle: RwSignal<f64>,
    /// The cycle that words describe. While playing it changes only as often as they can be read.
    pub told_cycle: RwSignal<u32>,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<u32>,
    /// Set while there is nothing to see, and playback gathers pace.
    pub hurrying: RwSignal<bool>,
}

/// When the last frame was drawn, when the words last changed, and the pace then.
#[derive(Clone, Copy)]
struct Times {
    frame: f64,
    words: f64,
    /// A multiple of the speed.
    pace: f64,
}

impl Player {
    pub fn new() -> Self {
        Self {
            cycle: RwSignal::new(0.0),
            told_cycle: RwSignal::new(0),
            playing: RwSignal::new(false),
            speed: RwSignal::new(DEFAULT_SPEED),
            hurrying: RwSignal::new(false),
        }
    }

    pub fn now(&self) -> u32 {
        self.cycle.get_untracked() as u32
    }

    pub fn seek(&self, cycle: u32) {
        self.cycle.set(cycle.into());
        self.told_cycle.set(cycle);
    }

    pub fn pause_at(&self, cycle: u32) {
        self.playing.set(false);
        self.seek(cycle);
    }

    /// The cycles that pass in `seconds` of playback: none while paused, when pictures must be exact.
    pub fn cycles_in(&self, seconds: f64) -> f64 {
        if self.playing.get() { seconds * f64::from(self.speed.get()) } else { 0.0 }
    }

    /// Moves the playhead while `moving`, but never past what has been simulated.
    pub fn drive(self, moving: Memo<bool>, timeline: RwSignal<Option<Timeline>>) {
        let request = StoredValue::new(None::<AnimationFrameRequestHandle>);
        let cancel = move || request.try_get_value().flatten().inspect(|request| request.cancel());
        Effect::new(move || {
            cancel();
            if moving.get() {
                self.await_frame(Times { frame: now_ms(), words: now_ms(), pace: 1.0 }, timeline, request);
            }
        });
        on_cleanup(move || _ = cancel());
    }

    fn await_frame(
        self,
        before: Times,
        timeline: RwSignal<Option<Timeline>>,
        request: StoredValue<Option<AnimationFrameRequestHandle>>,
    ) {
        let on_frame = move || {
            let mut times = Times { frame: now_ms(), ..before };
            let elapsed = (times.frame - before.frame).min(LONGEST_FRAME_MS);
            let pace = if self.hurrying.get_untracked() { HURRIED_PACE } else { 1.0 };
            times.pace += (pace - times.pace) * elapsed / LONGEST_FRAME_MS;
            let step = elapsed / 1000.0 * times.pace * f64::from(self.speed.get_untracked());
            let cycle = self.cycle.get_untracked();
            let held =
                timeline.with_untracked(|held| held.as_ref().map(|held| (held.from, held.last_frame())));
            if let Some((from, last)) =
                held.filter(|&(from, last)| (f64::from(from)..last.into()).contains(&cycle))
            {
                self.cycle.set((cycle + step).clamp(from.into(), last.into()));
            }
            if times.frame - times.words >= READING_MS {
                times.words = times.frame;
                self.told_cycle.set(self.now());
            }
            self.await_frame(times, timeline, request);
        };
        request.set_value(request_animation_frame_with_handle(on_frame).ok());
    }
}

fn now_ms() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}
