//! Reads what follows `->`, and the comparisons of `expect`.

use flipcheck_api::{HResult, Input, Output, Rect, Size};

use super::arguments::{assign, field_names, means};
use super::error::{Fault, Parsed};
use super::read_value::{color, constant, hex_digits, integer, number, point, rect};
use super::scope::Scope;
use super::syntax::{Cursor, Expr};
use super::{Expectation, OutputCheck, PixelCheck, PixelValue, ResultCheck};

/// Reads the expectations of `input`, if an arrow comes next.
pub(super) fn read_arrow<'s>(cursor: &mut Cursor<'s>, input: &Input, scope: &mut Scope) -> Parsed<'s, Expectation> {
    let mut expectation = Expectation::default();
    if cursor.eat("->") {
        read_check(cursor, input, scope, &mut expectation)?;
        while cursor.eat(",") || !cursor.at_end() {
            read_check(cursor, input, scope, &mut expectation)?;
        }
    }
    Ok(expectation)
}

fn read_check<'s>(cursor: &mut Cursor<'s>, input: &Input, scope: &mut Scope, into: &mut Expectation) -> Parsed<'s, ()> {
    if cursor.sees("(") || cursor.eat_word("pixels") {
        into.pixels.push(read_pixels(cursor)?);
    } else if let Some(undefined) = read_definedness(cursor, input)? {
        into.undefined = Some(undefined);
    } else if cursor.eat_word(OutputCheck::CLEARED) {
        into.outputs.push(OutputCheck { field: OutputCheck::CLEARED, any_of: vec![Output::Cleared] });
    } else if let Some(name) = cursor.label() {
        cursor.eat("=");
        if name.eq_ignore_ascii_case("blanks") {
            into.blanks = Some(number(&cursor.expr()?)?);
        } else {
            into.outputs.push(read_output(name, &either(cursor)?, scope)?);
        }
    } else {
        let values = either(cursor)?;
        if returns_count(input) && values.iter().all(|value| value.text.parse::<u32>().is_ok()) {
            into.outputs.push(read_output("Count", &values, scope)?);
        } else if into.result.replace(read_result(&values)?).is_some() {
            return Err(Fault::new(values[0].text, "a step has one result").help("write alternatives with `or`"));
        }
    }
    Ok(())
}

/// Whether the method's answer is a number, so that `-> 0` is that number and not `D3D_OK`.
fn returns_count(input: &Input) -> bool {
    let name = input.name();
    let others = ["AddRef", "Release", "GetNumberOfSwapChains", "GetMaximumFrameLatency", "GetRenderState"];
    name.contains("Count") || others.contains(&name)
}

/// `a or b or c`.
fn either<'s>(cursor: &mut Cursor<'s>) -> Parsed<'s, Vec<Expr<'s>>> {
    let mut values = vec![cursor.expr()?];
    while cursor.eat_word("or") {
        values.push(cursor.expr()?);
    }
    Ok(values)
}

fn read_result<'s>(values: &[Expr<'s>]) -> Parsed<'s, ResultCheck> {
    match values {
        [word] if ["fails", "failed", "failure", "error"].iter().any(|form| word.is(form)) => Ok(ResultCheck::Fails),
        [word] if ["succeeds", "succeeded", "success"].iter().any(|form| word.is(form)) => Ok(ResultCheck::Succeeds),
        _ => {
            let codes =
                values.iter().flat_map(Expr::alternatives).map(|code| constant(code, HResult::NAMES).map(HResult));
            codes.collect::<Parsed<_>>().map(ResultCheck::OneOf)
        }
    }
}

fn read_output<'s>(name: &'s str, values: &[Expr<'s>], scope: &mut Scope) -> Parsed<'s, OutputCheck> {
    let outputs = || {
        let blanks = Output::NAMES.iter().filter_map(|variant| Output::blank(variant));
        blanks.map(|mut output| (field_names(|visitor| output.fields(visitor)), output))
    };
    let found = outputs().find_map(|(fields, output)| {
        let place = fields.iter().position(|field| means(name, field))?;
        Some((fields[place], place, output))
    });
    let (field, place, blank) =
        found.ok_or_else(|| Fault::unknown(name, "output", outputs().flat_map(|(fields, _)| fields)))?;
    let any_of = values.iter().map(|value| {
        let (mut output, mut values) = (blank.clone(), vec![None; place]);
        values.push(Some(value));
        assign(&values, scope, |visitor| output.fields(visitor)).map(|()| output)
    });
    Ok(OutputCheck { field, any_of: any_of.collect::<Parsed<_>>()? })
}

/// Reads `undefined` as true and `defined` as false, if either comes next.
pub(super) fn read_definedness<'s>(cursor: &mut Cursor<'s>, input: &Input) -> Parsed<'s, Option<bool>> {
    let Some(word) = cursor.peek_word().filter(|&word| is_definedness(word)) else { return Ok(None) };
    if input.name() != "Surface" {
        return Err(Fault::new(word, format!("only a surface can be expected to be {word}")));
    }
    Ok(cursor.word().map(|word| word.eq_ignore_ascii_case("undefined")))
}

pub(super) fn is_definedness(word: &str) -> bool {
    word.eq_ignore_ascii_case("undefined") || word.eq_ignore_ascii_case("defined")
}

/// Reads `=`, `==` or `!=`, as whether it asks for equality.
pub(super) fn read_comparison<'s>(cursor: &mut Cursor<'s>) -> Parsed<'s, bool> {
    let equal = cursor.eat("==") || cursor.eat("=");
    if equal || cursor.eat("!=") { Ok(equal) } else { Err(cursor.expected("`=` or `!=`")) }
}

/// `[(x, y) | (left, top, right, bottom)] = colour [or colour] [within n]`.
pub(super) fn read_pixels<'s>(cursor: &mut Cursor<'s>) -> Parsed<'s, PixelCheck> {
    let area = if cursor.sees("(") { Some(read_area(&cursor.expr()?)?) } else { None };
    let equal = read_comparison(cursor)?;
    let any_of = either(cursor)?.iter().flat_map(Expr::alternatives).map(read_pixel).collect::<Parsed<_>>()?;
    let within = if cursor.eat_word("within") { integer(&cursor.expr()?, 0, 255)? as u8 } else { 0 };
    Ok(PixelCheck { area, equal, any_of, within })
}

fn read_area<'s>(value: &Expr<'s>) -> Parsed<'s, Rect> {
    let is_point = value.group("").is_some_and(|items| items.len() <= 2);
    let area = if is_point { Rect::at(point(value)?, Size::new(1, 1)) } else { rect(value)? };
    if area.is_empty() {
        return Err(Fault::new(value.text, "this rectangle holds no pixel").help("it is (left, top, right, bottom)"));
    }
    Ok(area)
}

fn read_pixel<'s>(value: &Expr<'s>) -> Parsed<'s, PixelValue> {
    if let Some([bits]) = value.values("bits") {
        return number(bits).map(PixelValue::Bits);
    }
    let bits = color(value)?.0;
    let has_alpha = match hex_digits(value.text) {
        Some(digits) => digits.replace('_', "").len() > 6,
        None => bits > 0xff_ffff && !value.text.to_uppercase().contains("XRGB"),
    };
    Ok(if has_alpha { PixelValue::Argb(bits) } else { PixelValue::Rgb(bits & 0xff_ffff) })
}
