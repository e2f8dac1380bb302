//! Passes that take inputs away.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flipcheck_api::{Call, Event, Handle, Input, Method, Slot, WindowId};

use super::Shrinker;

/// An object or a window.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    Object(Handle),
    Window(WindowId),
}

fn made_by(input: &Input) -> Option<Name> {
    match input {
        Input::Call(call) if call.out != Handle::NULL => Some(Name::Object(call.out)),
        Input::Event(Event::CreateWindow { window, .. }) => Some(Name::Window(*window)),
        _ => None,
    }
}

/// Shows `visitor` each object and window that `input` uses, and lets it put another in its place.
fn visit_names(input: &mut Input, mut visitor: impl FnMut(Name) -> Name) {
    let is_creation = matches!(input, Input::Event(Event::CreateWindow { .. }));
    let mut visit = |slot: Slot<'_>| match slot {
        Slot::Object(object) => {
            if let Name::Object(other) = visitor(Name::Object(*object)) {
                *object = other;
            }
        }
        Slot::Window(window) if !is_creation => {
            if let Name::Window(other) = visitor(Name::Window(*window)) {
                *window = other;
            }
        }
        _ => {}
    };
    if let Input::Call(call) = input {
        visit(Slot::Object(&mut call.this));
    }
    input.fields(&mut |_, slot| visit(slot));
}

fn used_by(input: &Input) -> Vec<Name> {
    let mut names = Vec::new();
    visit_names(&mut input.clone(), |name| {
        names.push(name);
        name
    });
    names
}

/// `inputs` less the `doomed` ones, and less those that use what they would have made.
fn without(inputs: &[Input], doomed: impl Fn(usize) -> bool) -> Vec<Input> {
    let mut missing = Vec::new();
    let kept = inputs.iter().enumerate().filter(|&(index, input)| {
        let goes = doomed(index) || (!missing.is_empty() && used_by(input).iter().any(|name| missing.contains(name)));
        missing.extend(made_by(input).filter(|_| goes));
        !goes
    });
    kept.map(|(_, input)| input.clone()).collect()
}

impl Shrinker<'_, '_> {
    /// A real runtime may die some calls after the one that killed it.
    pub(super) fn trim_end(&mut self) {
        while self.best.finding.rule.rule().is_none()
            && self.attempt_inputs(self.inputs()[..self.inputs().len() - 1].to_vec())
        {}
    }

    /// Tries the last few inputs with only what made their objects, which is all that most findings need.
    pub(super) fn keep_end(&mut self) {
        for length in [1, 2, 4, 8, 16] {
            let (earlier, end) = self.inputs().split_at(self.inputs().len().saturating_sub(length));
            let (mut needed, mut kept): (Vec<_>, _) = (end.iter().flat_map(used_by).collect(), end.to_vec());
            for input in earlier.iter().rev() {
                if made_by(input).is_some_and(|name| needed.contains(&name)) {
                    needed.extend(used_by(input));
                    kept.insert(0, input.clone());
                }
            }
            if self.attempt_inputs(kept) {
                return;
            }
        }
    }

    /// Deletes every input of one kind at once, the commonest kind first.
    pub(super) fn delete_kinds(&mut self) {
        let mut counts = BTreeMap::<_, usize>::new();
        self.inputs().iter().for_each(|input| *counts.entry(input.name()).or_default() += 1);
        let mut kinds: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 2).collect();
        kinds.sort_by_key(|&(_, count)| Reverse(count));
        for (kind, _) in kinds {
            let is_of_kind: Vec<_> = self.inputs().iter().map(|input| input.name() == kind).collect();
            self.attempt_without(|index| is_of_kind[index] && index + 1 < is_of_kind.len());
        }
    }

    /// Never tries a case that has lost its last input, which is where the finding is.
    fn attempt_without(&mut self, doomed: impl Fn(usize) -> bool) -> bool {
        let inputs = without(self.inputs(), doomed);
        inputs.last() == self.inputs().last() && self.attempt_inputs(inputs)
    }

    /// Deletes runs of inputs, long ones first. A run is tried again without the creations that others need.
    pub(super) fn delete_runs(&mut self) {
        let mut length = self.inputs().len();
        while length > 1 {
            length = length.div_ceil(2);
            let mut end = self.inputs().len() - 1;
            while end > 0 {
                let run = end.saturating_sub(length)..end;
                let used: Vec<_> = self.inputs()[end..].iter().flat_map(used_by).collect();
                let is_used: Vec<_> =
                    self.inputs().iter().map(|input| made_by(input).is_some_and(|name| used.contains(&name))).collect();
                let _ = self.attempt_without(|index| run.contains(&index))
                    || self.attempt_without(|index| run.contains(&index) && !is_used[index]);
                end = run.start.min(self.inputs().len() - 1);
            }
        }
    }

    /// Deletes two inputs that only make sense together, such as a lock and its unlock.
    pub(super) fn delete_pairs(&mut self) {
        for second in (1..self.inputs().len()).rev() {
            for first in (0..second).rev() {
                let is_pair = self.inputs().get(second).is_some_and(|last| undoes(last, &self.inputs()[first]));
                if is_pair && self.attempt_without(|index| index == first || index == second) {
                    break;
                }
            }
        }
    }

    /// Creates a device with the parameters that a reset, or an additional chain, brought later.
    pub(super) fn fold_resets(&mut self) {
        for index in (0..self.inputs().len()).rev() {
            let Some(Input::Call(Call { this, method, out })) = self.inputs().get(index).cloned() else { continue };
            let (new_params, new_mode) = match method {
                Method::Reset { params } | Method::CreateAdditionalSwapChain { params } => (params, None),
                Method::ResetEx { params, mode } => (params, mode),
                _ => continue,
            };
            let mut inputs = self.inputs().to_vec();
            for input in &mut inputs {
                match input {
                    Input::Call(Call { method: Method::CreateDevice { params, .. }, out, .. }) if *out == this => {
                        *params = new_params;
                    }
                    Input::Call(Call { method: Method::CreateDeviceEx { params, mode, .. }, out, .. })
                        if *out == this =>
                    {
                        (*params, *mode) = (new_params, new_mode);
                    }
                    _ => {}
                }
            }
            inputs.remove(index);
            if out != Handle::NULL {
                rename(&mut inputs, Name::Object(out), Name::Object(this));
            }
            self.attempt_inputs(inputs);
        }
    }

    /// Lets an earlier object or window stand in for a later one, which then need not be made.
    pub(super) fn reuse_objects(&mut self) {
        for index in (0..self.inputs().len() - 1).rev() {
            let Some(name) = self.inputs().get(index).and_then(made_by) else { continue };
            let sort = |input: &Input| match input {
                Input::Call(call) => Some(call.method.is_function()),
                _ => None,
            };
            let alike = self.inputs()[..index].iter().filter(|other| sort(other) == sort(&self.inputs()[index]));
            for other in alike.rev().filter_map(made_by).collect::<Vec<_>>() {
                let mut inputs = self.inputs().to_vec();
                inputs.remove(index);
                rename(&mut inputs, name, other);
                if self.attempt_inputs(inputs) {
                    break;
                }
            }
        }
    }
}

/// Whether `later` may be the end of what `earlier` began.
fn undoes(later: &Input, earlier: &Input) -> bool {
    const PAIRS: [(&str, &str); 4] =
        [("LockRect", "UnlockRect"), ("GetDC", "ReleaseDC"), ("BeginScene", "EndScene"), ("AddRef", "Release")];
    let is_event = |input: &Input| matches!(input, Input::Event(_)) && made_by(input).is_none();
    PAIRS.contains(&(earlier.name(), later.name())) || (is_event(earlier) && is_event(later))
}

fn rename(inputs: &mut [Input], old: Name, new: Name) {
    inputs.iter_mut().for_each(|input| visit_names(input, |name| if name == old { new } else { name }));
}
