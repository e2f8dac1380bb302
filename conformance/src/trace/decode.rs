//! Fills a method's arguments from a record, by their SDK names.

use flipcheck_api::{
    DisplayMode, Field, Float, GammaRamp, Handle, Interface, Method, Point, Rect, Region, Slot, WindowId,
};

use super::read::{INTERFACE_IDS, Record, Value};

/// The argument that the recorder drops when a call fails.
pub(super) const PARAMETERS: &str = "pPresentationParameters";

/// `method` with the arguments of `record`, unless one was not recorded or is an object that `handle_of` does not know.
///
/// An argument that this form of the call lacks, such as a swap chain's `iSwapChain`, stays as it is in `method`.
pub(super) fn decode(
    mut method: Method,
    record: Record<'_>,
    handle_of: impl Fn(u64) -> Option<Handle>,
) -> Option<Method> {
    let structure = if has(record, PARAMETERS) { Some(record.named(PARAMETERS)?) } else { record.named("pViewport") };
    let mut complete = structure.is_none_or(Value::is_array);
    method.fields(&mut |name, slot| {
        complete &= match record.named(name).or_else(|| structure?.member(name)) {
            Some(value) => fill(slot, value, &handle_of).is_some(),
            None => !has(record, name),
        };
    });
    if let Method::Clear { rects, wrong_count, .. } = &mut method {
        *wrong_count = (record.named("Count")?.word()? == 0) == rects.is_some();
        // The recorder keeps `Count` rectangles, so none of a list whose count is 0.
        rects.iter_mut().filter(|list| list.is_empty()).for_each(|list| list.push(Rect::default()));
    }
    complete.then_some(method)
}

/// Whether the call has this argument, recorded or not.
pub(super) fn has(record: Record<'_>, argument: &str) -> bool {
    record.argument_names().iter().any(|name| name == argument)
}

fn fill(slot: Slot<'_>, value: Value<'_>, handle_of: &impl Fn(u64) -> Option<Handle>) -> Option<()> {
    match slot {
        Slot::Named(number, names) if names.what == Interface::NAMES.what => *number = interface(value)?.0,
        Slot::Number(number) | Slot::Named(number, _) => *number = value.word()?,
        Slot::Bool(truth) => *truth = value.is_array() || value.integer()? != 0,
        Slot::Float(number) => *number = Float::new(value.float()?),
        Slot::Color(color) => color.0 = value.word()?,
        // Only the low 32 bits of an HWND count, in a 64-bit program too.
        Slot::Window(window) => *window = WindowId(value.word()?),
        Slot::Object(handle) => *handle = value.address().map_or(value.is_null().then_some(Handle::NULL), handle_of)?,
        Slot::Point(place) => *place = optional(value, |to| integers(to).map(|[x, y]| Point::new(x, y)))?.unwrap_or_default(),
        Slot::Rect(area) => *area = optional(value, rect)?,
        Slot::Rects(list) if value.is_null() => *list = None,
        Slot::Rects(list) => *list = Some(value.items().map(rect).collect::<Option<_>>()?),
        Slot::Region(dirty) => *dirty = optional(value, region)?,
        Slot::Mode(display) => *display = optional(value, mode)?,
        Slot::Ramp(tables) => *tables = ramp(value.pointee()?)?,
        Slot::Wide(_) | Slot::Size(_) | Slot::Pattern(_) | Slot::Image(_) => return None,
    }
    Some(())
}

/// What a pointer that may be NULL points to.
fn optional<T>(pointer: Value<'_>, read: impl Fn(Value<'_>) -> Option<T>) -> Option<Option<T>> {
    if pointer.is_null() { Some(None) } else { read(pointer.pointee()?).map(Some) }
}

fn integers<const N: usize>(structure: Value<'_>) -> Option<[i32; N]> {
    let (mut members, mut numbers) = (structure.items(), [0; N]);
    for number in &mut numbers {
        *number = members.next()?.word()? as i32;
    }
    Some(numbers)
}

fn rect(structure: Value<'_>) -> Option<Rect> {
    integers(structure).map(|[left, top, right, bottom]| Rect::new(left, top, right, bottom))
}

/// Only a region's header is recorded, so its bounding box stands for its rectangles.
fn region(structure: Value<'_>) -> Option<Region> {
    let header = structure.member("rdh")?;
    let [size, kind, count] = integers(header)?;
    let bounds = rect(header.member("rcBound")?)?;
    Some(Region { rects: if count == 0 { Vec::new() } else { vec![bounds] }, malformed: (size, kind) != (32, 1) })
}

fn mode(structure: Value<'_>) -> Option<DisplayMode> {
    let (mut mode, mut complete) = (DisplayMode::default(), true);
    mode.visit("", &mut |name, slot| complete &= structure.member(name).and_then(|it| fill(slot, it, &|_| None)).is_some());
    complete.then_some(mode)
}

fn ramp(structure: Value<'_>) -> Option<GammaRamp> {
    let entries = structure.items().flat_map(Value::items).map(|entry| Some(entry.word()? as u16));
    entries.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn interface(id: Value<'_>) -> Option<Interface> {
    let first_word = id.member("Data1").unwrap_or(id).word()?;
    INTERFACE_IDS.iter().find(|&&(_, known)| known == first_word).map(|&(interface, _)| interface)
}
