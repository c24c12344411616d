//! Going to the next step of some kind, which only the worker can find.
//!
//! Each press starts where the one before it arrives, so presses wait their turn. Those of a held key travel
//! together, and the page stops when the key does.

use lanescope_core::timeline::Direction;
use lanescope_protocol::{Among, Find, Side};

use crate::{Effect, Model, Notice};

impl Model {
    pub(crate) fn find(&mut self, direction: Direction, among: Among) {
        let Some(frame) = self.frame(Side::First).filter(|_| !self.is_running()) else { return };
        match &mut self.finds[..] {
            [_, .., last] if last.direction == direction && last.among == among => last.count += 1,
            _ => self.finds.push(Find { frame, direction, among, count: 1 }),
        }
        if let [only] = &self.finds[..] {
            self.effects.push(Effect::Find(only.clone()));
        }
    }

    pub(crate) fn found(&mut self, asked: &Find, step: Option<usize>) {
        if self.finds.first() != Some(asked) {
            return;
        }
        let mut waiting = self.finds.split_off(1);
        match step {
            Some(step) => self.go_to(step),
            None => {
                let words = match asked.among {
                    Among::Passing(_) => "No further step passes the filter.",
                    Among::Touching(_) => "No further step touches the selection.",
                };
                (self.is_playing, self.notice) = (false, Some(Notice::Passing(words.to_owned())));
            }
        }
        if let Some((next, frame)) = waiting.first_mut().zip(self.frame(Side::First)) {
            next.frame = frame;
            self.effects.push(Effect::Find(next.clone()));
        }
        self.finds = waiting;
    }
}
