//! Fills a method's arguments from a record, by their SDK names.

use flipcheck_api::{
    DisplayMode, Field, Float, Format, GammaRamp, Handle, Interface, Interval, Method, MultiSample, Point,
    PresentFlags, PresentParameters, Rect, Region, Slot, SwapEffect, WindowId,
};

use super::read::{INTERFACE_IDS, Record, Value};

/// The argument that the recorder drops when a call fails.
pub(super) const PARAMETERS: &str = "pPresentationParameters";
const MODE: &str = "pFullscreenDisplayMode";

/// Parameters that break no rule, for when the real ones are not known.
pub(super) const STAND_IN: PresentParameters = PresentParameters {
    width: 640,
    height: 480,
    format: Format::X8R8G8B8,
    count: 1,
    multisample: MultiSample::NONE,
    quality: 0,
    swap_effect: SwapEffect::COPY,
    window: WindowId(u32::MAX),
    windowed: true,
    auto_depth: false,
    depth_format: Format::UNKNOWN,
    flags: PresentFlags::EMPTY,
    refresh_hz: 0,
    interval: Interval::DEFAULT,
};

/// The present parameters of a method that has them.
pub(super) const fn parameters(method: &mut Method) -> Option<&mut PresentParameters> {
    match method {
        Method::CreateDevice { params, .. }
        | Method::CreateDeviceEx { params, .. }
        | Method::CreateAdditionalSwapChain { params }
        | Method::Reset { params }
        | Method::ResetEx { params, .. } => Some(params),
        _ => None,
    }
}

/// Whether the recorder dropped a call's present parameters or its display mode.
pub(super) fn lacks_parameters(record: Record<'_>) -> bool {
    [PARAMETERS, MODE].iter().any(|name| has(record, name) && record.named(name).is_none())
}

/// `blank` with the arguments of `record`, unless one cannot be read. [`STAND_IN`] replaces dropped parameters.
///
/// An argument that this form of the call lacks, such as a swap chain's `iSwapChain`, stays blank.
pub(super) fn decode(blank: &Method, record: Record<'_>, handle_of: impl Fn(u64) -> Handle) -> Option<Method> {
    let (mut method, mut complete) = (blank.clone(), true);
    let mut stands_in = false;
    let structure = match parameters(&mut method) {
        Some(params) if lacks_parameters(record) => {
            (*params, stands_in) = (STAND_IN, true);
            None
        }
        Some(_) => Some(record.named(PARAMETERS)?.pointee()?),
        None if matches!(blank, Method::SetViewport { .. }) => Some(record.named("pViewport")?.pointee()?),
        None => None,
    };
    method.fields(&mut |name, slot| {
        let value = record.argument_names().iter().position(|known| known == name).map(|place| record.argument(place));
        complete &= match value.or_else(|| Some(structure?.member(name))) {
            _ if stands_in && name == MODE => true,
            Some(Some(value)) => fill(slot, value, &handle_of).is_some(),
            // A failed call loses this one too, and nearly every program passes NULL.
            Some(None) => name == "pSharedHandle",
            None => true,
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
fn has(record: Record<'_>, argument: &str) -> bool {
    record.argument_names().iter().any(|name| name == argument)
}

fn fill(slot: Slot<'_>, value: Value<'_>, handle_of: &impl Fn(u64) -> Handle) -> Option<()> {
    match slot {
        Slot::Named(number, names) if names.what == Interface::NAMES.what => *number = interface(value)?.0,
        Slot::Number(number) | Slot::Named(number, _) => *number = value.word()?,
        Slot::Bool(truth) => *truth = value.is_array() || value.integer()? != 0,
        Slot::Float(number) => *number = Float::new(value.float()?),
        Slot::Color(color) => color.0 = value.word()?,
        // Only the low 32 bits of an HWND count, in a 64-bit program too.
        Slot::Window(window) => *window = WindowId(value.word()?),
        Slot::Object(handle) => *handle = value.address().map(handle_of).or(value.is_null().then_some(Handle::NULL))?,
        Slot::Point(place) => {
            *place = optional(value, |to| integers(to).map(|[x, y]| Point::new(x, y)))?.unwrap_or_default()
        }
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
    mode.visit("", &mut |name, slot| {
        complete &= structure.member(name).and_then(|it| fill(slot, it, &|_| Handle::NULL)).is_some()
    });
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
