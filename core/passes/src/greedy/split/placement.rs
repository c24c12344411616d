//! Decides for each edge bundle whether the value crosses it in the register or on the stack.
//!
//! Blocks pull their bundles one way or the other, with their frequency as force, and a block that the value
//! only passes through links its two bundles. Each bundle follows the stronger side until none changes.

use cranelift_entity::EntityRef;
use lanescope_mir::mir::Block;
use smallvec::SmallVec;

use super::bundles::Bundle;
use crate::greedy::setting::Setting;

/// A bundle with more blocks comes from a large switch or many landing pads, and starts with a pull to the stack.
const CROWDED: usize = 100;
/// The search stops after so many updates for each bundle of the function.
const PATIENCE: usize = 10;

/// What a block wants at its entry or its exit.
#[doc(alias = "BorderConstraint")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    None,
    Register,
    Stack,
    /// The register is taken right at the border.
    MustSpill,
}

#[derive(Clone, Default)]
struct Node {
    to_register: u64,
    to_stack: u64,
    links: SmallVec<[(Bundle, u64); 4]>,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Its node is of this search.
    is_active: bool,
    is_pending: bool,
    /// `None` while the two sides are about equal.
    in_register: Option<bool>,
}

#[doc(alias = "SpillPlacement")]
#[derive(Default)]
pub struct Placement {
    /// Both by bundle.
    nodes: Vec<Node>,
    states: Vec<State>,
    search: u32,
    active: Vec<Bundle>,
    pending: Vec<Bundle>,
    /// By how much one side must be stronger: about 1/8,192 of the entry's frequency.
    margin: u64,
}

impl Placement {
    /// Returns the new search's number, which is not 0.
    pub fn restart(&mut self, setting: &Setting) -> u32 {
        self.nodes.resize_with(setting.bundles.count(), Node::default);
        self.states.resize(setting.bundles.count(), State::default());
        self.active.drain(..).for_each(|bundle| self.states[bundle.index()] = State::default());
        self.pending.clear();
        self.margin = ((setting.frequencies.entry() + (1 << 12)) >> 13).max(1);
        self.search = self.search.checked_add(1).unwrap_or(1);
        self.search
    }

    #[inline]
    fn touch(&mut self, setting: &Setting, bundle: Bundle) -> &mut Node {
        self.schedule(bundle);
        let node = &mut self.nodes[bundle.index()];
        if !std::mem::replace(&mut self.states[bundle.index()].is_active, true) {
            let is_crowded = setting.bundles.blocks(bundle).len() > CROWDED;
            (node.to_register, node.to_stack) =
                (0, if is_crowded { setting.frequencies.entry() / 16 } else { 0 });
            node.links.clear();
            self.active.push(bundle);
        }
        node
    }

    #[inline]
    fn schedule(&mut self, bundle: Bundle) {
        if !std::mem::replace(&mut self.states[bundle.index()].is_pending, true) {
            self.pending.push(bundle);
        }
    }

    /// `wishes` are for the entry and the exit, and pull with `times` the block's frequency.
    pub fn pull(&mut self, setting: &Setting, block: Block, wishes: [Wish; 2], times: u64) {
        let force = setting.frequencies.of(block) * times;
        for (bundle, wish) in
            setting.bundles.of(block).into_iter().zip(wishes).filter(|&(_, wish)| wish != Wish::None)
        {
            let node = self.touch(setting, bundle);
            match wish {
                Wish::Register => node.to_register = node.to_register.saturating_add(force),
                Wish::MustSpill => node.to_stack = u64::MAX,
                _ => node.to_stack = node.to_stack.saturating_add(force),
            }
        }
    }

    pub fn link(&mut self, setting: &Setting, block: Block) {
        let [entry, exit] = setting.bundles.of(block);
        if entry != exit {
            self.link_one_way(setting, entry, exit, setting.frequencies.of(block));
            self.link_one_way(setting, exit, entry, setting.frequencies.of(block));
        }
    }

    #[inline]
    fn link_one_way(&mut self, setting: &Setting, own: Bundle, other: Bundle, force: u64) {
        let links = &mut self.touch(setting, own).links;
        match links.iter_mut().find(|(linked, _)| *linked == other) {
            Some((_, known)) => *known = known.saturating_add(force),
            None => links.push((other, force)),
        }
    }

    /// True if the bundle has entered the register or left it.
    fn update(&mut self, bundle: Bundle) -> bool {
        let node = &self.nodes[bundle.index()];
        let (mut register, mut stack) = (node.to_register, node.to_stack);
        for &(other, force) in &node.links {
            let side = self.states[other.index()].in_register;
            register = register.saturating_add(force * u64::from(side == Some(true)));
            stack = stack.saturating_add(force * u64::from(side == Some(false)));
        }
        let wins = |side: u64, other: u64| side >= other.saturating_add(self.margin);
        let verdict = if wins(stack, register) { Some(false) } else { wins(register, stack).then_some(true) };
        let before = std::mem::replace(&mut self.states[bundle.index()].in_register, verdict);
        let has_changed = (before == Some(true)) != (verdict == Some(true));
        for &(other, _) in if has_changed { &node.links[..] } else { &[] } {
            let state = &mut self.states[other.index()];
            if state.in_register != verdict && !std::mem::replace(&mut state.is_pending, true) {
                self.pending.push(other);
            }
        }
        has_changed
    }

    #[inline]
    pub fn is_in_register(&self, bundle: Bundle) -> bool {
        self.states[bundle.index()].in_register == Some(true)
    }

    /// Lets each bundle decide for itself, before any is linked. Returns those that want the register.
    pub fn first_verdicts(&mut self) -> Vec<Bundle> {
        self.active.sort_unstable();
        for position in 0..self.active.len() {
            self.update(self.active[position]);
        }
        self.in_register()
    }

    /// Updates bundles until none changes. `won` becomes those that came to want the register on the way.
    pub fn settle(&mut self, setting: &Setting, won: &mut Vec<Bundle>) {
        won.clear();
        for _ in 0..PATIENCE * setting.bundles.count() {
            let Some(bundle) = self.pending.pop() else { break };
            self.states[bundle.index()].is_pending = false;
            if self.update(bundle) && self.is_in_register(bundle) {
                won.push(bundle);
            }
        }
    }

    pub fn in_register(&self) -> Vec<Bundle> {
        let mut bundles = self.active.clone();
        bundles.retain(|&bundle| self.is_in_register(bundle));
        bundles
    }
}
