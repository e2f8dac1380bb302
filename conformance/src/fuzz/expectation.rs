//! Writes what the model allows into a saved script, so that it shows the fault without the model: exported as C, say.

use std::collections::BTreeMap;

use flipcheck_api::{HResult, Image, Output, Rect, Reply, Size};
use flipcheck_model::contents::rgba_masks;
use flipcheck_model::{Codes, Expected, Readings, Shape, Wrong};

use crate::oracle::Oracle;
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
    let (mut before, mut expectation) = (None::<Oracle>, Expectation::default());
    let hardware = script.hardware.as_ref().unwrap_or(target.hardware()).clone();
    let fresh = Oracle::new(hardware.clone(), target.pin(readings));
    play_watched(script, target, readings, &mut |step, reply, oracle| {
        if step.line == script.steps[index].line {
            let before = before.as_ref().unwrap_or(&fresh);
            let outcomes = flipcheck_model::step(&hardware, &before.readings(), before.state(), &step.input);
            let permitted: Vec<_> = outcomes
                .into_iter()
                .filter_map(|it| {
                    if let flipcheck_model::Answer::Reply(expected) = it.answer { Some(expected) } else { None }
                })
                .collect();
            expectation = expect(&permitted, reply, &script.names);
        }
        before = Some(oracle.clone());
    })?;
    script.steps[index].expectation = expectation;
    Ok(())
}

fn expect(permitted: &[Expected], reply: &Reply, names: &Variables) -> Expectation {
    let same_code: Vec<_> = permitted.iter().filter(|expected| expected.codes.contains(reply.result)).collect();
    match (&same_code[..], &reply.output) {
        ([], _) => {
            let codes = permitted.iter().fold(Codes::default(), |codes, expected| codes | expected.codes);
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

fn result_check(codes: Codes, seen: HResult) -> ResultCheck {
    let is_any_refusal = codes.contains(HResult::E_FAIL) && codes.iter().all(HResult::failed);
    if is_any_refusal && seen.succeeded() { ResultCheck::Fails } else { ResultCheck::OneOf(codes.iter().collect()) }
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
