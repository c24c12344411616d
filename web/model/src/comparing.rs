//! Which two runs **Compare** puts side by side.

use lanescope_protocol::Side;

use crate::{Action, Model, flags};

impl Model {
    /// A bug stands against its fix, whichever of the two is on screen, and a textbook's coalescer against
    /// LLVM's. Otherwise the second run keeps today's flags while the first's change.
    pub fn comparison(&self) -> Action {
        let given = &self.document.setup.flags;
        let fix = flags::without_bugs(given);
        let pages =
            self.course.lesson.iter().flat_map(|lesson| lesson.pages[..=self.page_number()].iter().rev());
        let replayed = pages
            .map(|page| &page.scene)
            .take_while(|scene| self.document.setup.text == scene.input.as_str().into())
            .map(|scene| &scene.bugs[..]);
        let offered = self.run.iter().map(|run| &run.reading.offered_bugs[..]);
        match replayed.chain(offered).find(|bugs| !bugs.is_empty()) {
            _ if self.document.setup.compare.is_some() => Action::SetCompare(None),
            _ if self.track(Side::First).is_some_and(|track| !track.bugs.is_empty()) => {
                Action::Contrast(given.clone(), fix)
            }
            Some(bugs) => Action::Contrast(flags::with_bugs(&fix, bugs), fix),
            None if let Some(choices) = self.run.as_ref().map(|run| &run.choices)
                && let Some([textbook, llvm]) = &choices.rival =>
            {
                let with = |passes| flags::choose(given, choices, "run-pass", passes);
                Action::Contrast(with(textbook), with(llvm))
            }
            None => Action::SetCompare(Some(given.clone())),
        }
    }
}
