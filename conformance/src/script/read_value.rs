//! Reads a written value into an argument of any type.

use std::sync::Arc;

use flipcheck_api::{
    Color, DisplayMode, Field, Float, Format, GammaRamp, Names, Pattern, Point, Rect, Region, SDK_VERSION,
    ScanLineOrdering, Size, Slot,
};

use super::arguments::bind;
use super::error::{Fault, Parsed};
use super::scope::{Scope, is_numeric};
use super::syntax::{Expr, Form, Item};

/// Names for plain numbers, each with the prefix that may be left out.
const NUMBERS: [(&str, &str, i64); 22] = [
    ("", "NULL", 0),
    ("", "FALSE", 0),
    ("", "TRUE", 1),
    ("", "INT_MIN", i32::MIN as i64),
    ("", "INT_MAX", i32::MAX as i64),
    ("", "LONG_MIN", i32::MIN as i64),
    ("", "LONG_MAX", i32::MAX as i64),
    ("", "UINT_MAX", u32::MAX as i64),
    ("D3D_", "SDK_VERSION", SDK_VERSION as i64),
    ("D3DADAPTER_", "DEFAULT", 0),
    ("D3DPRESENT_", "RATE_DEFAULT", 0),
    ("D3DBACKBUFFER_TYPE_", "MONO", 0),
    ("D3DBACKBUFFER_TYPE_", "LEFT", 1),
    ("D3DBACKBUFFER_TYPE_", "RIGHT", 2),
    ("D3DSGR_", "NO_CALIBRATION", 0),
    ("D3DSGR_", "CALIBRATE", 1),
    ("D3DFVF_", "XYZ", 0x2),
    ("D3DFVF_", "XYZRHW", 0x4),
    ("D3DFVF_", "DIFFUSE", 0x40),
    ("D3DFVF_", "TEX1", 0x100),
    ("D3DZB_", "FALSE", 0),
    ("D3DZB_", "TRUE", 1),
];

pub(super) fn read<'s>(slot: Slot<'_>, value: &Expr<'s>, scope: &mut Scope) -> Parsed<'s, ()> {
    match slot {
        Slot::Number(slot) => *slot = union(value, number)?,
        Slot::Wide(slot) => *slot = integer(value, 0, u64::MAX.into())? as u64,
        Slot::Bool(slot) => *slot = boolean(value)?,
        Slot::Float(slot) => *slot = float(value)?,
        Slot::Color(slot) => *slot = color(value)?,
        Slot::Named(slot, names) => *slot = union(value, |part| constant(part, names))?,
        Slot::Size(slot) => *slot = size(value)?,
        Slot::Point(slot) => *slot = nullable(value, point)?.unwrap_or_default(),
        Slot::Rect(slot) => *slot = nullable(value, rect)?,
        Slot::Rects(slot) => *slot = nullable(value, rects)?,
        Slot::Region(slot) => *slot = nullable(value, region)?,
        Slot::Mode(slot) => *slot = nullable(value, mode)?,
        Slot::Ramp(slot) => *slot = ramp(value)?,
        Slot::Pattern(slot) => *slot = pattern(value)?,
        Slot::Window(slot) => *slot = scope.window(value)?,
        Slot::Object(slot) => *slot = scope.object(value)?,
        Slot::Image(_) => return Err(Fault::new(value.text, "a picture cannot be written out")),
    }
    Ok(())
}

/// Reads a value that is one field and names nothing.
pub(super) fn read_field<'s>(field: &mut impl Field, value: &Expr<'s>) -> Parsed<'s, ()> {
    let mut outcome = Ok(());
    field.visit("", &mut |_, slot| outcome = read(slot, value, &mut Scope::default()));
    outcome
}

fn nullable<'s, T>(value: &Expr<'s>, some: fn(&Expr<'s>) -> Parsed<'s, T>) -> Parsed<'s, Option<T>> {
    if value.is_null() { Ok(None) } else { some(value).map(Some) }
}

fn union<'s>(value: &Expr<'s>, part: impl Fn(&Expr<'s>) -> Parsed<'s, u32>) -> Parsed<'s, u32> {
    value.alternatives().iter().try_fold(0, |bits, value| Ok(bits | part(value)?))
}

pub(super) fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

pub(super) fn integer<'s>(value: &Expr<'s>, least: i128, most: i128) -> Parsed<'s, i128> {
    let found = if is_numeric(value.text) {
        let (sign, digits) = value.text.strip_prefix('-').map_or((1, value.text), |digits| (-1, digits));
        let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']).replace('_', "");
        let parsed = hex_digits(&digits).map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
        parsed.ok().map(|magnitude| sign * i128::from(magnitude))
    } else {
        let named = NUMBERS.iter().find(|(prefix, name, _)| value.is(name) || value.is(&format!("{prefix}{name}")));
        named.map(|&(.., number)| number.into())
    };
    match found {
        Some(number) if (least..=most).contains(&number) => Ok(number),
        Some(_) => Err(Fault::expected(value.text, format_args!("a number from {least} to {most}"))),
        None => Err(Fault::expected(value.text, "a whole number")),
    }
}

/// Any 32 bits, signed or not, as C would take them.
pub(super) fn number<'s>(value: &Expr<'s>) -> Parsed<'s, u32> {
    integer(value, i32::MIN.into(), u32::MAX.into()).map(|number| number as u32)
}

fn boolean<'s>(value: &Expr<'s>) -> Parsed<'s, bool> {
    match value {
        _ if value.is("on") || value.is("yes") => Ok(true),
        _ if value.is("off") || value.is("no") || value.is("none") => Ok(false),
        _ => number(value).map(|number| number != 0).map_err(|_| Fault::expected(value.text, "TRUE or FALSE")),
    }
}

fn float<'s>(value: &Expr<'s>) -> Parsed<'s, Float> {
    if let Some([bits]) = value.values("bits") {
        return Ok(Float::new(f32::from_bits(number(bits)?)));
    }
    let parsed = value.text.parse().or_else(|_| value.text.trim_end_matches(['f', 'F']).parse());
    parsed.map(Float::new).map_err(|_| Fault::expected(value.text, "a number, such as 0.5"))
}

pub(super) fn color<'s>(value: &Expr<'s>) -> Parsed<'s, Color> {
    let channels = |start, channels: &[&Expr<'s>]| {
        channels.iter().try_fold(start, |bits: u32, channel| Ok(bits << 8 | integer(channel, 0, 255)? as u32))
    };
    let bits = if let Some(rgb) = value.values::<3>("D3DCOLOR_XRGB").or_else(|| value.values("XRGB")) {
        channels(0xff, &rgb)
    } else if let Some(argb) = value.values::<4>("D3DCOLOR_ARGB").or_else(|| value.values("ARGB")) {
        channels(0, &argb)
    } else if let Some([r, g, b, a]) = value.values("D3DCOLOR_RGBA").or_else(|| value.values("RGBA")) {
        channels(0, &[a, r, g, b])
    } else {
        number(value).map_err(|_| Fault::expected(value.text, "a colour, such as 0xffff0000"))
    };
    bits.map(Color)
}

pub(super) fn constant<'s>(value: &Expr<'s>, names: &Names) -> Parsed<'s, u32> {
    if let Some(known) = names.value_of(value.text) {
        return Ok(known);
    }
    if value.is_null() || names.flags && value.is("none") {
        return Ok(0);
    }
    number(value).ok().filter(|_| is_numeric(value.text)).ok_or_else(|| {
        let spellings = names.entries.iter().flat_map(|&(full, _)| [full, names.shorten(full)]);
        Fault::unknown(value.text, names.what, spellings)
    })
}

fn size<'s>(value: &Expr<'s>) -> Parsed<'s, Size> {
    if let Some([width, height]) = value.values("") {
        return Ok(Size::new(number(width)?, number(height)?));
    }
    let sides = value.text.split_once(['x', 'X']);
    let size = sides.and_then(|(width, height)| Some(Size::new(width.parse().ok()?, height.parse().ok()?)));
    size.ok_or_else(|| Fault::expected(value.text, "a size, such as 64x48"))
}

/// The members of a structure of `LONG`s, in order or by name.
fn coordinates<'s, const N: usize>(value: &Expr<'s>, names: [&'static str; N], what: &str) -> Parsed<'s, [i32; N]> {
    let items = value.group("").filter(|items| items.len() == N).ok_or_else(|| Fault::expected(value.text, what))?;
    let mut members = [0_u32; N];
    bind(items, &mut Scope::default(), |visitor| {
        members.iter_mut().zip(names).for_each(|(member, name)| member.visit(name, visitor));
    })?;
    Ok(members.map(u32::cast_signed))
}

pub(super) fn point<'s>(value: &Expr<'s>) -> Parsed<'s, Point> {
    coordinates(value, ["x", "y"], "a point: (x, y)").map(|[x, y]| Point::new(x, y))
}

pub(super) fn rect<'s>(value: &Expr<'s>) -> Parsed<'s, Rect> {
    let edges = coordinates(value, ["left", "top", "right", "bottom"], "a rectangle: (left, top, right, bottom)");
    edges.map(|[left, top, right, bottom]| Rect::new(left, top, right, bottom))
}

fn rects<'s>(value: &Expr<'s>) -> Parsed<'s, Vec<Rect>> {
    match value.group("") {
        Some(items) if items.iter().all(|item| item.value.group("").is_some()) => {
            items.iter().map(|item| rect(&item.value)).collect()
        }
        _ => value.members().iter().map(rect).collect(),
    }
}

fn region<'s>(value: &Expr<'s>) -> Parsed<'s, Region> {
    match value.values("malformed") {
        Some([inner]) => Ok(Region { rects: rects(inner)?, malformed: true }),
        None => Ok(Region { rects: rects(value)?, malformed: false }),
    }
}

pub(super) fn mode<'s>(value: &Expr<'s>) -> Parsed<'s, DisplayMode> {
    if let Some(items) = value.group("") {
        let mut mode = DisplayMode::default();
        let is_size =
            |item: &Item| item.name.is_some_and(|name| name.eq_ignore_ascii_case("Size")) && !item.value.is_null();
        let items: Vec<_> = items.iter().filter(|item| !is_size(item)).cloned().collect();
        bind(&items, &mut Scope::default(), |visitor| mode.visit("", visitor))?;
        return Ok(mode);
    }
    let (timing, rest) = value.text.split_at(value.text.find(':').unwrap_or(value.text.len()));
    let (extent, rate) = timing.split_once('@').map_or((timing, None), |(extent, rate)| (extent, Some(rate)));
    let Size { width, height } = size(&Expr::word(extent))
        .map_err(|_| Fault::expected(value.text, "a display mode, such as 640x480 or 640x480@75:R5G6B5"))?;
    let rate = rate.map_or(Ok(60), |rate| number(&Expr::word(rate)))?;
    let mut mode = DisplayMode::new(width, height, rate, Format::X8R8G8B8);
    let mut parts = rest.splitn(3, ':').skip(1).map(Expr::word);
    if let Some(format) = parts.next() {
        mode.format = Format(constant(&format, Format::NAMES)?);
    }
    if let Some(ordering) = parts.next() {
        mode.ordering = ScanLineOrdering(constant(&ordering, ScanLineOrdering::NAMES)?);
    }
    Ok(mode)
}

/// The gamma table that goes evenly from `first` to `last`.
pub(super) fn linear_table(first: u16, last: u16) -> [u16; 256] {
    let (first, last) = (i32::from(first), i32::from(last));
    std::array::from_fn(|index| (first + (last - first) * index as i32 / 255) as u16)
}

fn ramp<'s>(value: &Expr<'s>) -> Parsed<'s, GammaRamp> {
    let Some(items) = value.group("") else {
        return Ok(GammaRamp(Arc::new([table(value)?; 3])));
    };
    const CHANNELS: [&str; 3] = ["red", "green", "blue"];
    let mut tables = [linear_table(0, u16::MAX); 3];
    for (place, Item { name, value }) in items.iter().enumerate() {
        let channel = match name {
            Some(name) => CHANNELS.iter().position(|channel| channel.eq_ignore_ascii_case(name)),
            None => Some(place).filter(|&place| place < CHANNELS.len()),
        };
        tables[channel.ok_or_else(|| Fault::unknown(name.unwrap_or(value.text), "channel", CHANNELS))?] = table(value)?;
    }
    Ok(GammaRamp(Arc::new(tables)))
}

fn table<'s>(value: &Expr<'s>) -> Parsed<'s, [u16; 256]> {
    let entry = |value: &Expr<'s>| integer(value, 0, u16::MAX.into()).map(|entry| entry as u16);
    if value.is("identity") {
        Ok(linear_table(0, u16::MAX))
    } else if value.is("inverted") {
        Ok(linear_table(u16::MAX, 0))
    } else if let Some([first, last]) = value.values("linear") {
        Ok(linear_table(entry(first)?, entry(last)?))
    } else if let Some([gamma]) = value.values("gamma") {
        let power = 1.0 / f64::from(float(gamma)?.get());
        Ok(std::array::from_fn(|index| ((index as f64 / 255.0).powf(power) * 65535.0).round() as u16))
    } else if let Form::List(entries) = &value.form {
        let entries = entries.iter().map(entry).collect::<Parsed<Vec<_>>>()?;
        entries.try_into().map_err(|_| Fault::expected(value.text, "256 entries"))
    } else {
        Err(Fault::unknown(value.text, "gamma ramp", ["identity", "inverted", "linear(FIRST, LAST)", "gamma(2.2)"]))
    }
}

fn pattern<'s>(value: &Expr<'s>) -> Parsed<'s, Pattern> {
    if let Some([seed]) = value.values("noise") {
        number(seed).map(Pattern::Noise)
    } else if let Form::List(bytes) = &value.form {
        bytes.iter().map(|byte| Ok(integer(byte, 0, 255)? as u8)).collect::<Parsed<_>>().map(Pattern::Bytes)
    } else {
        let word = color(value).map_err(|_| Fault::expected(value.text, "a word, noise(SEED) or a list of bytes"));
        word.map(|word| Pattern::Word(word.0))
    }
}
