//! The reader's own code: editing it, its launch, what the checker finds in it, and what it leaves behind.

mod drafts;
mod editor;
mod files;
pub mod form;
pub mod output;
mod report;
mod toolbar;

use crate::lab::Lab;
use crate::lab::job::Job;
use crate::link::LARGEST_SOURCE;
use crate::ui::screen::prefers_reduced_motion;
use leptos::prelude::*;
use sim_core::launch::discover::Choices;
use sim_core::source::Span;

#[derive(Clone, Copy)]
struct Workbench {
    lab: Lab,
    editing: Memo<bool>,
    /// Where the editor was last asked to go, and a count that lets it be asked again.
    cursor: RwSignal<(Span, u32)>,
    /// What went wrong outside the simulator: a file that cannot be opened, or a draft that cannot be stored.
    warning: RwSignal<Option<&'static str>>,
}

/// The source, shown by `reading` until the reader edits it. The launch form must be built after this.
pub fn source(lab: Lab, reading: fn(Lab) -> AnyView) -> AnyView {
    let editing = Memo::new(move |_| lab.focus.read().editing);
    let bench = Workbench { lab, editing, cursor: RwSignal::default(), warning: RwSignal::default() };
    provide_context(bench);
    files::accept_anywhere(bench);
    let text = move || if editing.get() { untrack(|| editor::view(bench)) } else { untrack(|| reading(lab)) };
    view! {
        <div class="workbench" class:editing=editing>{text}{toolbar::view(bench)}{report::view(bench)}</div>
    }
    .into_any()
}

impl Workbench {
    fn set_editing(self, editing: bool) {
        self.lab.focus.update(|focus| focus.editing = editing);
    }

    fn show_launch(self) {
        self.lab.focus.update(|focus| (focus.editing, focus.view) = (true, Some(form::VIEW)));
    }

    fn reveal(self, span: Span) {
        self.set_editing(true);
        self.cursor.update(|cursor| *cursor = (span, cursor.1 + 1));
    }

    /// Runs the changed job, and keeps it as a draft.
    fn change(self, change: &dyn Fn(&mut Job)) {
        let before = self.lab.job.get_untracked();
        self.lab.change(change);
        let is_stored = drafts::keep(before.source(), &self.lab.job.read_untracked());
        self.warning.set(
            (!is_stored)
                .then_some("This browser will not store your draft. To keep it, copy the link under Share."),
        );
    }

    fn set_source(self, text: &str) {
        if text.len() > LARGEST_SOURCE {
            return self.warning.set(Some(TOO_LARGE));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let is_new = !drafts::continues(self.lab.job.read_untracked().source(), &text);
        if is_new && !prefers_reduced_motion() {
            self.lab.player.playing.set(true);
        }
        self.change(&|job| {
            if is_new {
                (job.threads, job.registers, job.shared, job.launch_file) = (None, None, 0, None);
                let name = job.choices.kernel.as_deref().and_then(|id| id.split(['<', '#']).next());
                if name.is_none_or(|name| !text.contains(name)) {
                    job.choices = Choices::default();
                }
            }
            let is_original = job.example.is_some_and(|example| example.source == text);
            job.edited_source = (!is_original).then(|| text.as_str().into());
        });
    }
}

const TOO_LARGE: &str = "That is more than the limit of 1 MB of source, so it was not run or stored.";
