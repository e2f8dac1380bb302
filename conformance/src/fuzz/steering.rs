//! What a block of cases learns as it goes: where there is something new, and where the target is known to go wrong.
//!
//! Nothing is carried from block to block, so a block's cases depend only on the seed and the block's number.

use std::collections::VecDeque;

use flipcheck_model::{Rule, RuleSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dice::Dice;
use super::plan::{Plan, Planner};

/// The later that something new turns up, the rarer it is, so only the latest leads are kept.
const LEADS: usize = 24;
/// A longer start would cost more to replay than a fresh case.
const LONGEST_LEAD: usize = 80;

#[derive(Default)]
pub(super) struct Steering {
    /// The rules seen in each situation.
    seen: FxHashMap<u32, RuleSet>,
    /// The pairs of situations seen one after the other.
    passages: FxHashSet<(u32, u32)>,
    /// The starts of cases, each as far as something new.
    leads: VecDeque<Plan>,
    /// For each kind of input, the rules that the target has broken in it.
    hazards: FxHashMap<&'static str, Vec<Hazard>>,
}

struct Hazard {
    rule: Rule,
    diverged: u32,
    agreed: u32,
}

impl Steering {
    /// A fresh case or, one time in three, another ending for one that reached something new.
    pub(super) fn next_plan(&self, planner: &mut Planner) -> Plan {
        match self.leads.get(planner.draw(0..LEADS * 3)) {
            Some(lead) => planner.sequel(lead),
            None => planner.plan(),
        }
    }

    /// Notes a move from one situation to another under `rules`, and says whether any of that is new.
    pub(super) fn is_new(&mut self, from: u32, rules: RuleSet, to: u32) -> bool {
        let seen = self.seen.entry(from).or_default();
        let before = *seen;
        *seen |= rules;
        (*seen != before) | (from != to && self.passages.insert((from, to)))
    }

    pub(super) fn follow(&mut self, lead: Plan) {
        if lead.choices.len() <= LONGEST_LEAD {
            self.leads.truncate(LEADS - 1);
            self.leads.push_front(lead);
        }
    }

    pub(super) fn has_hazard(&self, input: &str) -> bool {
        !self.hazards.is_empty() && self.hazards.contains_key(input)
    }

    /// Whether to leave out an input that `rules` would shape: the likelier, the more often it has ended a case.
    pub(super) fn avoids(&self, input: &str, rules: RuleSet, dice: &mut Dice) -> bool {
        let mut hazards = self.hazards.get(input).into_iter().flatten().filter(|hazard| rules.contains(hazard.rule));
        hazards.any(|hazard| {
            let weight = hazard.diverged.saturating_mul(8);
            dice.below(weight.saturating_add(hazard.agreed).saturating_add(1)) < weight
        })
    }

    pub(super) fn agreed(&mut self, input: &str, rules: RuleSet) {
        let hazards = self.hazards.get_mut(input).into_iter().flatten();
        hazards.filter(|hazard| rules.contains(hazard.rule)).for_each(|hazard| hazard.agreed += 1);
    }

    pub(super) fn diverged(&mut self, input: &'static str, rule: Rule) {
        let hazards = self.hazards.entry(input).or_default();
        match hazards.iter_mut().find(|hazard| hazard.rule == rule) {
            Some(hazard) => hazard.diverged += 1,
            None => hazards.push(Hazard { rule, diverged: 1, agreed: 0 }),
        }
    }
}
