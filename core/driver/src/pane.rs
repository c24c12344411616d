//! The page's panes, as links and lessons name them.

use serde::{Deserialize, Serialize};

macro_rules! panes {
    ($($pane:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Pane {
            $(#[serde(rename = $name)] $pane,)*
        }

        impl Pane {
            const ALL: &[Pane] = &[$(Pane::$pane,)*];

            /// Its `data-view`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Pane::$pane => $name,)*
                }
            }
        }
    };
}

panes! {
    Source "source",
    Program "program",
    LessonText "lesson-text",
    Passes "passes",
    Compare "compare",
    Blocks "blocks",
    Report "report",
    Registers "registers",
    Lanes "lanes",
    Interference "interference",
    Copies "copies",
    Offsets "offsets",
    Dag "dag",
    Wavefront "wavefront",
    Changes "changes",
    Lesson "lesson",
    Guide "guide",
    Step "step",
    Trace "trace",
    Log "log",
    Checks "checks",
    Options "options",
}

impl Pane {
    /// Those that a lesson's page can show: all but the panes of the lessons themselves.
    pub fn views() -> impl Iterator<Item = Pane> {
        Pane::ALL
            .iter()
            .copied()
            .filter(|pane| !matches!(pane, Pane::LessonText | Pane::Lesson | Pane::Guide))
    }

    pub fn named(name: &str) -> Option<Pane> {
        // As the pane's title has it.
        let name = if name.eq_ignore_ascii_case("graph") { Pane::Interference.name() } else { name };
        Pane::views().find(|pane| pane.name().eq_ignore_ascii_case(name))
    }
}
