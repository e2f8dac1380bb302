//! Writes an argument of any type as a script spells it.

use std::fmt::Display;

use flipcheck_api::{DisplayMode, Field, Format, GammaRamp, Names, Pattern, Rect, ScanLineOrdering, Slot, Visitor};

use super::Variables;
use super::read_value::linear_table;

/// A value as a script spells it.
pub fn spell(slot: &Slot<'_>, names: &Variables) -> String {
    let or_null = |text: Option<String>| text.unwrap_or_else(|| "NULL".to_owned());
    match slot {
        Slot::Number(number) if **number > 1 << 24 => format!("{number:#x}"),
        Slot::Number(number) => number.to_string(),
        Slot::Wide(number) => number.to_string(),
        Slot::Bool(on) => if **on { "TRUE" } else { "FALSE" }.to_owned(),
        Slot::Float(float) if float.get().is_nan() => format!("bits({:#x})", float.get().to_bits()),
        Slot::Float(float) => format!("{:?}", float.get()),
        Slot::Color(color) => format!("{:#010x}", color.0),
        Slot::Named(value, family) => constant(**value, family),
        Slot::Size(size) => size.to_string(),
        Slot::Point(point) => format!("({}, {})", point.x, point.y),
        Slot::Rect(rect) => or_null(rect.as_ref().map(Rect::to_string)),
        Slot::Rects(rects) => or_null(rects.as_ref().map(list)),
        Slot::Region(region) => or_null(region.as_ref().map(|region| match list(&region.rects) {
            rects if region.malformed => format!("malformed({rects})"),
            rects => rects,
        })),
        Slot::Mode(slot) => or_null(slot.as_ref().map(mode)),
        Slot::Ramp(slot) => ramp(slot),
        Slot::Pattern(Pattern::Word(word)) => format!("{word:#010x}"),
        Slot::Pattern(Pattern::Noise(seed)) => format!("noise({seed})"),
        Slot::Pattern(Pattern::Bytes(bytes)) => list(bytes.iter()),
        Slot::Image(image) => format!("{} {}", image.size, image.format),
        Slot::Window(window) => names.window(**window).to_owned(),
        Slot::Object(object) => names.object(**object).to_owned(),
    }
}

/// Each field's name and spelled value.
pub fn spell_fields(names: &Variables, fields: impl FnOnce(&mut Visitor<'_>)) -> Vec<(&'static str, String)> {
    let mut spelled = Vec::new();
    fields(&mut |name, slot| spelled.push((name, spell(&slot, names))));
    spelled
}

/// A value that is one field and names nothing.
pub(super) fn spell_field(field: &mut impl Field) -> String {
    spell_fields(&Variables::default(), |visitor| field.visit("", visitor)).into_iter().map(|(_, text)| text).collect()
}

pub(super) fn join(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

pub(super) fn list(members: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", join(members, ", "))
}

fn constant(value: u32, family: &Names) -> String {
    let short = family.short(value).to_string();
    // The number 90 is not the rotation called 90.
    if family.value_of(&short).is_some_and(|named| named != value) { format!("{value:#x}") } else { short }
}

pub(super) fn mode(mode: &DisplayMode) -> String {
    let rate = if mode.refresh_hz == 60 { String::new() } else { format!("@{}", mode.refresh_hz) };
    let (format, ordering) =
        (constant(mode.format.0, Format::NAMES), constant(mode.ordering.0, ScanLineOrdering::NAMES));
    match (mode.format, mode.ordering) {
        (Format::X8R8G8B8, ScanLineOrdering::PROGRESSIVE) => format!("{}{rate}", mode.size()),
        (_, ScanLineOrdering::PROGRESSIVE) => format!("{}{rate}:{format}", mode.size()),
        _ => format!("{}{rate}:{format}:{ordering}", mode.size()),
    }
}

fn ramp(ramp: &GammaRamp) -> String {
    let [red, green, blue] = ramp.0.each_ref().map(|table| match (table[0], table[255]) {
        (first, last) if *table != linear_table(first, last) => list(table),
        (0, u16::MAX) => "identity".to_owned(),
        (u16::MAX, 0) => "inverted".to_owned(),
        (first, last) => format!("linear({first}, {last})"),
    });
    if red == green && green == blue { red } else { format!("(red={red}, green={green}, blue={blue})") }
}
