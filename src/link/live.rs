//! From a link to a running [`Lab`], and back.

use super::Link;
use crate::figures::views::VIEW_NAMES;
use crate::figures::{FIGURES, Figure};
use crate::lab::Lab;
use crate::ui::screen::prefers_reduced_motion;
use leptos::prelude::*;

impl Link {
    pub fn open(self, in_view: Signal<bool>) -> Lab {
        let lab = Lab::new(self.job, in_view, self.figure.animated);
        lab.focus.set(self.focus);
        lab.pinned.set(self.pinned);
        lab.player.speed.set(self.speed);
        lab.player.seek(self.cycle.unwrap_or(0));
        let plays = self.play.unwrap_or(self.cycle.is_none()) && !prefers_reduced_motion();
        lab.player.playing.set(plays && self.figure.animated);
        lab
    }

    /// A playing run's cycle is left out, or the link would never rest.
    pub fn of(figure: &'static Figure, lab: Lab) -> Self {
        Self {
            figure,
            job: lab.job.get(),
            pinned: lab.pinned.get(),
            focus: lab.focus.get(),
            cycle: (figure.animated && !lab.player.playing.get()).then(|| lab.player.cycle.get() as u32),
            play: None,
            speed: lab.player.speed.get(),
            theme: None,
        }
    }

    /// The same state in the lab, with the figure's tab open. A figure that runs no kernel opens alone.
    pub fn address_in_lab(mut self) -> String {
        if self.job.example.is_some() {
            let tab = VIEW_NAMES.into_iter().find(|&name| name == self.figure.name);
            (self.figure, self.focus.view) = (&FIGURES[0], tab.or(self.focus.view));
        }
        format!("index.html#{}", self.write())
    }
}
