//! How two sets of permitted replies differ.

use flipcheck_api::{Output, Point, Reply};
use flipcheck_model::{Answer, Codes, Expected, Rule, Shape};

use crate::oracle::belief::Ending;

/// How well a reply tells two readings apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contrast {
    /// Some reply rules one of them out, but another fits both.
    Partial,
    /// No reply fits both.
    Decisive,
}

/// What `ending` permits. A call that is undefined has at least not been refused.
pub(super) fn permitted(ending: &Ending) -> Expected {
    let rule = Rule::WorldEvent;
    match &ending.outcome.answer {
        Answer::Reply(expected) => expected.clone(),
        _ => Expected { codes: Codes::OK, rule, output: Shape::Any, output_rule: rule },
    }
}

fn admits(shape: &Shape, output: Output) -> bool {
    let expected =
        Expected { codes: Codes::OK, rule: Rule::WorldEvent, output: shape.clone(), output_rule: Rule::WorldEvent };
    expected.judge(&Reply::ok(output)).is_ok()
}

/// A pixel that tells two pictures of one shape apart, decisively if any does.
pub(super) fn telling_pixel(one: &Shape, other: &Shape) -> Option<Point> {
    let (Shape::Pixels(one), Shape::Pixels(other)) = (one, other) else { return None };
    let whole = Some(one.size().rect()).filter(|_| (one.size(), one.format()) == (other.size(), other.format()))?;
    one.contradicts(other, whole).or_else(|| one.exceeds(other, whole))
}

fn overlap(one: &Expected, other: &Expected) -> bool {
    one.codes.iter().any(|code| other.codes.contains(code))
        && match (&one.output, &other.output) {
            (Shape::Any, _) | (_, Shape::Any) => true,
            (Shape::Pixels(one), Shape::Pixels(other)) => {
                (one.size(), one.format()) == (other.size(), other.format())
                    && one.contradicts(other, one.size().rect()).is_none()
            }
            // Two ranges meet exactly when one holds the other's start.
            (one, other) => admits(one, other.example()) || admits(other, one.example()),
        }
}

/// Whether `one` permits a reply that none of `others` does.
fn exceeds(one: &Expected, others: &[Expected]) -> bool {
    let has_other_output = |other: &Expected| match (&one.output, &other.output) {
        (_, Shape::Any) => false,
        (Shape::Pixels(one), Shape::Pixels(other)) if (one.size(), one.format()) == (other.size(), other.format()) => {
            one.exceeds(other, one.size().rect()).is_some()
        }
        (one, other) => !admits(other, one.example()),
    };
    let with = |code| others.iter().filter(move |other| other.codes.contains(code));
    one.codes.iter().any(|code| with(code).all(has_other_output))
}

/// How the replies that two readings permit differ, if they do.
pub(super) fn contrast(ones: &[Expected], others: &[Expected]) -> Option<Contrast> {
    if ones.is_empty() || others.is_empty() || ones == others {
        None
    } else if !ones.iter().any(|one| others.iter().any(|other| overlap(one, other))) {
        Some(Contrast::Decisive)
    } else {
        let differs = ones.iter().any(|one| exceeds(one, others)) || others.iter().any(|other| exceeds(other, ones));
        differs.then_some(Contrast::Partial)
    }
}
