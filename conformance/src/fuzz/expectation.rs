//! Writes what the model allows into a saved script, so that it shows the fault without the model: exported as C, say.

use std::collections::BTreeMap;

use flipcheck_api::{HResult, Image, Output, Rect, Reply, Size};
use flipcheck_model::contents::rgba_masks;
use flipcheck_model::{Answer, Codes, Expected, Readings, Shape, Wrong};

use crate::oracle::Oracle;
use crate::oracle::belief::Ending;
use crate::play::play_watched;
use crate::report::picture::channel_byte;
use crate::script::{Expectation, OutputCheck, PixelCheck, PixelValue, ResultCheck, Script, Variables, spell_fields};
use crate::target::{Target, TargetError};

/// A range of counts is spelt out up to this many.
const MOST_COUNTS: usize = 8;

/// Gives step `index` of `script` an expectation that the target's reply to it fails.
pub(super) fn annotate(
    script: &mut Script,
    index: usize,
    target: &mut dyn Target,
    readings: Readings,
) -> Result<(), TargetError> {
    let hardware = script.hardware.as_ref().unwrap_or(target.hardware()).clone();
    let (mut before, mut expectation) = (Oracle::new(hardware, target.pin(readings)), Expectation::default());
    play_watched(script, target, readings, &mut |step, reply, oracle| {
        if step.line == script.steps[index].line {
            expectation = expect(&before.endings(&step.input), reply, &script.names);
        }
        before.clone_from(oracle);
    })?;
    script.steps[index].expectation = expectation;
    Ok(())
}

fn expect(endings: &[Ending], reply: &Reply, names: &Variables) -> Expectation {
    let replies = endings.iter().filter_map(|ending| match &ending.outcome.answer {
        Answer::Reply(expected) => Some((expected, ending.blanks)),
        Answer::Blocked | Answer::Undefined => None,
    });
    if let Some((_, blanks)) = replies.clone().find(|(expected, _)| expected.judge(reply).is_ok()) {
        return Expectation { blanks: Some(blanks), ..Expectation::default() };
    }
    let permitted = replies.map(|(expected, _)| expected);
    let same_code: Vec<_> = permitted.clone().filter(|expected| expected.codes.contains(reply.result)).collect();
    match (&same_code[..], &reply.output) {
        ([], _) => {
            let codes = permitted.fold(Codes::default(), |codes, expected| codes | expected.codes);
            Expectation { result: Some(result_check(codes, reply.result)), ..Expectation::default() }
        }
        (_, Output::Pixels { image }) => {
            Expectation { pixels: Vec::from_iter(pixel_check(&same_code, reply, image)), ..Expectation::default() }
        }
        (_, seen) => {
            Expectation { outputs: Vec::from_iter(output_check(&same_code, seen, names)), ..Expectation::default() }
        }
    }
}

/// Where any refusal would do, only the usual ones are named.
fn result_check(codes: Codes, seen: HResult) -> ResultCheck {
    const USUAL: Codes = Codes::of(&[HResult::INVALIDCALL, HResult::NOTAVAILABLE, HResult::OUTOFVIDEOMEMORY]);
    let takes_any_refusal = Codes::REFUSAL.iter().all(|code| codes.contains(code));
    if takes_any_refusal && seen.succeeded() && codes.iter().all(HResult::failed) {
        return ResultCheck::Fails;
    }
    let is_worth_naming =
        |&code: &HResult| !takes_any_refusal || !Codes::REFUSAL.contains(code) || USUAL.contains(code);
    ResultCheck::OneOf(codes.iter().filter(is_worth_naming).collect())
}

/// The first field in which `seen` is none of the permitted outputs.
fn output_check(permitted: &[&Expected], seen: &Output, names: &Variables) -> Option<OutputCheck> {
    let examples = permitted.iter().flat_map(|expected| match &expected.output {
        Shape::OneOf(outputs) => outputs.clone(),
        Shape::Count(range) => range.clone().take(MOST_COUNTS).map(|value| Output::Count { value }).collect(),
        shape => vec![shape.example()],
    });
    let examples: Vec<_> = examples.collect();
    let first = examples.first()?;
    let fields = spell_fields(names, |visitor| first.clone().fields(visitor)).into_iter().map(|(field, _)| field);
    let cleared = (*first == Output::Cleared).then_some(OutputCheck::CLEARED);
    let mut checks = fields.chain(cleared).map(|field| OutputCheck { field, any_of: examples.clone() });
    let mut check =
        checks.find(|check| check.value_in(seen, names).is_none_or(|it| !check.values(names).contains(&it)))?;
    let distinct: BTreeMap<_, _> = examples.iter().filter_map(|it| Some((check.value_in(it, names)?, it))).collect();
    check.any_of = distinct.into_values().cloned().collect();
    Some(check)
}

/// The colours that the first wrong pixel may have or, where no colour says it, the bits that it may not.
fn pixel_check(permitted: &[&Expected], reply: &Reply, image: &Image) -> Option<PixelCheck> {
    let Wrong::Pixels(mismatch) = permitted[0].judge(reply).err()?.wrong else { return None };
    let area = Rect::at(mismatch.point, Size::new(1, 1));
    let seen = image.pixel(mismatch.point.x as u32, mismatch.point.y as u32)?;
    let by_bits = PixelCheck { area: Some(area), equal: false, any_of: vec![PixelValue::Bits(seen)], within: 0 };
    Some(by_colour(permitted, area, seen).unwrap_or(by_bits))
}

fn by_colour(permitted: &[&Expected], area: Rect, seen: u32) -> Option<PixelCheck> {
    let (mut centres, mut within, mut seen_channels) = (Vec::new(), 0, [0; 3]);
    for expected in permitted {
        let Shape::Pixels(contents) = &expected.output else { return None };
        let ([red, green, blue, _], (low, high)) = (rgba_masks(contents.format())?, contents.render(area));
        let channels = |pixel| [red, green, blue].map(|mask| channel_byte(pixel, mask));
        let (low, high) = (channels(low.pixel(0, 0)?), channels(high.pixel(0, 0)?));
        let centre: [u8; 3] = std::array::from_fn(|channel| low[channel].midpoint(high[channel]));
        within = (0..3).map(|channel| high[channel] - centre[channel]).fold(within, u8::max);
        seen_channels = channels(seen);
        centres.push(centre);
    }
    centres.sort_unstable();
    centres.dedup();
    let is_near = |centre: &[u8; 3]| centre.iter().zip(seen_channels).all(|(own, seen)| own.abs_diff(seen) <= within);
    let any_of = centres.iter().map(|&[red, green, blue]| PixelValue::Rgb(u32::from_be_bytes([0, red, green, blue])));
    (!centres.iter().any(is_near)).then(|| PixelCheck {
        area: Some(area),
        equal: true,
        any_of: any_of.collect(),
        within,
    })
}
