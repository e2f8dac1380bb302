//! Which objects are surely alive, from the references that the caller took and gave back.
//!
//! A call through a dead pointer would be the runner's crash and not the DLL's, so in doubt an object is dead.

/// An object's place in the table. It is never reused.
pub(crate) type Id = usize;

/// How a new object stands to older ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ties {
    /// What it keeps alive while it is referenced.
    pub(crate) parent: Option<Id>,
    /// What keeps it alive while it is not, until its parent is reset.
    pub(crate) keeper: Option<Id>,
    /// Whose reference count it shares.
    pub(crate) counter: Option<Id>,
}

struct Life {
    ties: Ties,
    held: u32,
    /// How many referenced objects have this one as their parent.
    children: u32,
    resets: u32,
    parent_resets: u32,
}

#[derive(Default)]
pub(crate) struct Lifetimes(Vec<Life>);

impl Lifetimes {
    /// Adds an object that nothing refers to yet.
    pub(crate) fn add(&mut self, ties: Ties) -> Id {
        let parent_resets = ties.parent.map_or(0, |parent| self.0[parent].resets);
        self.0.push(Life { ties, held: 0, children: 0, resets: 0, parent_resets });
        self.0.len() - 1
    }

    pub(crate) fn ties(&self, id: Id) -> Ties {
        self.0[id].ties
    }

    /// The references that the caller holds.
    pub(crate) fn held(&self, id: Id) -> u32 {
        self.0[self.counter(id)].held
    }

    pub(crate) fn is_alive(&self, id: Id) -> bool {
        let Life { ties, parent_resets, .. } = self.0[id];
        let unreset = ties.parent.is_none_or(|parent| self.0[parent].resets == parent_resets);
        self.is_referenced(self.counter(id)) || unreset && ties.keeper.is_some_and(|keeper| self.is_alive(keeper))
    }

    /// Whether a `Release` takes no reference that belongs to another object.
    pub(crate) fn may_release(&self, id: Id) -> bool {
        self.held(id) > 0 || self.0[id].ties.keeper.is_some()
    }

    pub(crate) fn hold(&mut self, id: Id) {
        self.change(self.counter(id), |life| life.held += 1);
    }

    pub(crate) fn release(&mut self, id: Id) {
        self.change(self.counter(id), |life| life.held = life.held.saturating_sub(1));
    }

    /// A reset, even a refused one, may destroy the buffers that the device kept.
    pub(crate) fn reset(&mut self, device: Id) {
        self.0[device].resets += 1;
    }

    fn counter(&self, id: Id) -> Id {
        self.0[id].ties.counter.unwrap_or(id)
    }

    fn is_referenced(&self, id: Id) -> bool {
        self.0[id].held + self.0[id].children > 0
    }

    fn change(&mut self, id: Id, edit: fn(&mut Life)) {
        let before = self.is_referenced(id);
        edit(&mut self.0[id]);
        match (self.ties(id).parent, before, self.is_referenced(id)) {
            (Some(parent), false, true) => self.change(parent, |life| life.children += 1),
            (Some(parent), true, false) => self.change(parent, |life| life.children -= 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(lives: &mut Lifetimes, ties: Ties) -> Id {
        let id = lives.add(ties);
        lives.hold(id);
        id
    }

    #[test]
    fn a_device_lives_until_its_last_child_goes() {
        let mut lives = Lifetimes::default();
        let device = held(&mut lives, Ties::default());
        let texture = held(&mut lives, Ties { parent: Some(device), ..Ties::default() });
        let level = held(&mut lives, Ties { counter: Some(texture), ..Ties::default() });
        lives.release(device);
        lives.release(texture);
        assert!(lives.is_alive(device) && lives.is_alive(texture) && !lives.may_release(device));
        lives.release(level);
        assert!(!lives.is_alive(device) && !lives.is_alive(texture) && !lives.is_alive(level));
    }

    #[test]
    fn an_unreferenced_back_buffer_lives_until_a_reset() {
        let mut lives = Lifetimes::default();
        let device = held(&mut lives, Ties::default());
        let buffer = held(&mut lives, Ties { parent: Some(device), keeper: Some(device), counter: None });
        lives.release(buffer);
        assert!(lives.is_alive(buffer) && lives.may_release(buffer));
        lives.reset(device);
        assert!(!lives.is_alive(buffer));
    }
}
