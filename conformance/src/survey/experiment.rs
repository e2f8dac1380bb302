//! Experiments: scripts that tell a question's readings apart, with what each reading predicts.

use std::fmt;

use flipcheck_api::{HResult, Hardware, Point};
use flipcheck_model::{Codes, Expected, Question, Readings, Shape};

use super::bench::menus;
use super::contrast::{Contrast, contrast, permitted, telling_pixel};
use super::search::{Pair, Route, belief_after, search};
use crate::oracle::belief::Belief;
use crate::oracle::words::compare_outputs;
use crate::script::{Expectation, Script};
use crate::verify::menu::Menu;

/// A script on which some readings of a question give different replies.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The question.
    pub question: Question,
    /// The script. It expects nothing, since any of the readings may be right.
    pub script: Script,
    /// The result code that each step but the last has to give, for the rest to mean something.
    pub approach: Vec<HResult>,
    /// The readings of other questions under which the predictions hold.
    pub readings: Readings,
    /// The questions on which those are narrower than what was asked for.
    pub assumes: Vec<Question>,
    /// For each reading in turn, the replies that it permits at each step, as far as it follows `approach`.
    pub predictions: Vec<Vec<Vec<Expected>>>,
    /// What it tells apart.
    pub separations: Vec<Separation>,
}

/// Two readings that an experiment tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separation {
    /// Their places among the question's readings.
    pub pair: Pair,
    /// The place of the step at which they differ.
    pub step: usize,
    /// How clearly.
    pub contrast: Contrast,
}

/// Every two readings of `question`.
pub fn pairs(question: Question) -> Vec<Pair> {
    let count = question.readings().len();
    (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second])).collect()
}

/// `readings`, with `question` as it is in `source`.
fn with_question(readings: Readings, question: Question, source: &Readings) -> Readings {
    let choices = source.live(question).map(|reading| pinned(readings, question, reading.name));
    choices.reduce(|all, next| all.union(&next)).unwrap_or(readings)
}

pub(super) fn pinned(mut readings: Readings, question: Question, name: &str) -> Readings {
    assert!(readings.pin(question, name), "`{name}` is a reading of `{question}`");
    readings
}

/// Searches for the shortest script that tells each of `pairs` apart, and gives the fewest of those that serve them all.
/// The one that serves most is first. Other questions may have any of `readings`, unless that hides the difference.
///
/// With a real `machine`, the scripts are for its hardware and hold only events that can be provoked.
pub fn distinguish(
    question: Question,
    pairs: &[Pair],
    readings: Readings,
    machine: Option<&Hardware>,
) -> Vec<Experiment> {
    let (menus, every) = (menus(question, machine), Readings::all());
    let first_of =
        |all, &other: &Question| readings.live(other).take(1).fold(all, |all, it| pinned(all, other, it.name));
    let mut best: Vec<Option<(Contrast, Route, Readings)>> = vec![None; pairs.len()];
    for others in [readings, Question::ALL.iter().fold(readings, first_of)] {
        let open: Vec<_> = (0..pairs.len()).filter(|&it| !matches!(best[it], Some((Contrast::Decisive, ..)))).collect();
        let others = with_question(others, question, &every);
        let found = search(question, &menus, others, &open.iter().map(|&it| pairs[it]).collect::<Vec<_>>());
        for (place, (contrast, route)) in open.into_iter().zip(found).filter_map(|(it, found)| Some((it, found?))) {
            if best[place].as_ref().is_none_or(|known| known.0 < contrast) {
                best[place] = Some((contrast, route, others));
            }
        }
    }
    let build = |(_, route, others): &(_, Route, _)| {
        Experiment::loosest(question, &menus[route.menu], route, *others, readings)
    };
    let mut candidates: Vec<_> = best.iter().flatten().map(build).collect();
    let mut wanted: Vec<_> =
        pairs.iter().zip(&best).filter_map(|(&pair, best)| Some((pair, best.as_ref()?.0))).collect();
    let mut chosen = Vec::new();
    while !wanted.is_empty() && !candidates.is_empty() {
        let left =
            |it: &Experiment| wanted.iter().filter(|&&(pair, contrast)| it.contrast(pair) < Some(contrast)).count();
        candidates.sort_by_key(|it| (left(it), it.script.steps.len()));
        let next = candidates.remove(0);
        wanted.retain(|&(pair, contrast)| next.contrast(pair) < Some(contrast));
        chosen.push(next);
    }
    chosen
}

impl Experiment {
    /// The experiment along `route`, with as few of `assumed` as leave it as telling.
    fn loosest(question: Question, menu: &Menu, route: &Route, assumed: Readings, asked: Readings) -> Self {
        let asked = with_question(asked, question, &assumed);
        let mut experiment = Self::new(question, menu, route, assumed, asked);
        let mut assumed = assumed;
        for other in assumed.clone().differences(&asked) {
            let looser = with_question(assumed, other, &asked);
            let candidate = Self::new(question, menu, route, looser, asked);
            if candidate.separations == experiment.separations {
                (experiment, assumed) = (candidate, looser);
            }
        }
        experiment
    }

    fn new(question: Question, menu: &Menu, route: &Route, assumed: Readings, asked: Readings) -> Self {
        let choices = route.approach.iter().map(|step| step.0).chain([route.last]);
        let script = menu.script(choices.map(|choice| (menu.moves[choice].input.clone(), Expectation::default())));
        let approach: Vec<_> = route.approach.iter().map(|step| step.1).collect();
        let follow = |readings| {
            let (mut belief, mut replies) = (Belief::new(&menu.hardware, readings), Vec::new());
            for (step, input) in script.inputs().enumerate() {
                let mut endings = Vec::new();
                belief.endings(&menu.hardware, input, &mut endings);
                replies.push(endings.iter().map(permitted).collect::<Vec<_>>());
                let Some(next) = approach.get(step).and_then(|&code| belief_after(&endings, code)) else { break };
                belief = next;
            }
            (replies, belief.readings())
        };
        let predict = |name| follow(pinned(assumed, question, name)).0;
        let predictions: Vec<_> = question.readings().iter().map(|reading| predict(reading.name)).collect();
        let separate = |pair @ [one, other]: Pair| {
            let steps = predictions[one].iter().zip(&predictions[other]).enumerate();
            let separations = steps
                .filter_map(|(step, (one, other))| Some(Separation { pair, step, contrast: contrast(one, other)? }));
            separations.min_by_key(|it| std::cmp::Reverse(it.contrast))
        };
        let separations = pairs(question).into_iter().filter_map(separate).collect();
        let assumes = follow(assumed).1.differences(&asked).filter(|&other| other != question).collect();
        let readings = with_question(follow(assumed).1, question, &assumed);
        let script = script.titled(&format!("{question}: {}", question.text()));
        Self { question, script, approach, readings, assumes, predictions, separations }
    }

    /// How well it tells `pair` apart.
    pub fn contrast(&self, pair: Pair) -> Option<Contrast> {
        self.separations.iter().find(|it| it.pair == pair).map(|it| it.contrast)
    }

    /// What each reading that gets as far as `step` predicts there, in words, if some differ there.
    pub fn predictions_at(&self, step: usize) -> Vec<(&'static str, String)> {
        let replies = |reading: usize| self.predictions[reading].get(step).map_or(&[][..], Vec::as_slice);
        let telling: Vec<_> = self.separations.iter().filter(|it| it.step == step).map(|it| it.pair).collect();
        let both_ways = telling.iter().flat_map(|&[one, other]| [[one, other], [other, one]]);
        let mut points = Vec::new();
        for (ones, others) in both_ways.map(|[one, other]| (replies(one), replies(other))) {
            let point = ones.iter().find_map(|one| others.iter().find_map(|it| telling_pixel(&one.output, &it.output)));
            points.extend(point.filter(|point| !points.contains(point)));
        }
        let all: Vec<_> = (0..self.predictions.len()).flat_map(replies).collect();
        let readings =
            self.question.readings().iter().enumerate().filter(|it| !telling.is_empty() && !replies(it.0).is_empty());
        readings.map(|(place, reading)| (reading.name, describe(replies(place), &all, &points))).collect()
    }
}

/// `replies` in words, with only the outputs in which they differ from some of `all`.
fn describe(replies: &[Expected], all: &[&Expected], points: &[Point]) -> String {
    let (mut codes, mut words) = (Codes::default(), Vec::new());
    for reply in replies {
        let rival = all.iter().find(|other| other.codes == reply.codes && other.output != reply.output);
        let text = match (&reply.output, rival) {
            (Shape::Pixels(contents), _) if !points.is_empty() => {
                let pixel =
                    |&point: &Point| format!("pixel ({}, {}) is {}", point.x, point.y, contents.describe(point));
                points.iter().map(pixel).collect::<Vec<_>>().join(" and ")
            }
            (shape, Some(rival)) => {
                format!("{} with {}", reply.codes, compare_outputs(&rival.output.example(), shape).1)
            }
            (_, None) => {
                codes = codes | reply.codes;
                continue;
            }
        };
        words.extend((!words.contains(&text)).then_some(text));
    }
    words.extend((codes != Codes::default()).then(|| codes.to_string()));
    words.join("; or ")
}

/// The script, with the predictions as comments.
impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.question.readings().iter().map(|reading| reading.name.len() + 1).max().unwrap_or(0);
        for (line, text) in (1..).zip(self.script.to_string().lines()) {
            writeln!(f, "{text}")?;
            let Some(step) = self.script.steps.iter().position(|step| step.line == line) else { continue };
            let predictions = self.predictions_at(step);
            if let Some(code) = self.approach.get(step).filter(|&&code| code != HResult::OK && predictions.is_empty()) {
                writeln!(f, "#   the rest holds if this gives {code}")?;
            }
            predictions
                .iter()
                .try_for_each(|(name, words)| writeln!(f, "#   {:<width$} {words}", format!("{name}:")))?;
        }
        for &other in &self.assumes {
            let names: Vec<_> = self.readings.live(other).map(|reading| reading.name).collect();
            writeln!(f, "# This takes it that {other} is {}.", names.join(" or "))?;
        }
        Ok(())
    }
}
