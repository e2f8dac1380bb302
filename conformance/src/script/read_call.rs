//! Reads a call: `out = this.Method(arguments)`.

use flipcheck_api::{Call, Handle, Method};

use super::arguments::{bind, field_names, means};
use super::error::{Fault, Parsed};
use super::read_value::number;
use super::scope::{Kind, Scope, UNNAMED};
use super::syntax::{Cursor, Expr, Item};

/// Pointers to structures whose members are the call's arguments.
const STRUCTURES: [&str; 3] = ["pPresentationParameters", "pViewport", "pFilter"];

/// Whether the statement at `cursor` is a call.
pub(super) fn starts_call(mut cursor: Cursor<'_>) -> bool {
    let Some(first) = cursor.word() else { return false };
    cursor.eat("=") || cursor.eat(".") || arrow_to_method(&mut cursor) || method_named(first).is_some()
}

/// C++'s `dev->Present()`, as opposed to `vblank -> D3D_OK`.
fn arrow_to_method(cursor: &mut Cursor<'_>) -> bool {
    let mut ahead = *cursor;
    ahead.eat("->") && ahead.word().is_some() && ahead.sees("(") && cursor.eat("->")
}

/// The method called `name` in any letter case, with no argument given.
pub fn method_named(name: &str) -> Option<Method> {
    // The header and the page call it by different names.
    let name = if name.eq_ignore_ascii_case("GetPresentStatistics") { "GetPresentStats" } else { name };
    Method::NAMES.iter().find(|known| known.eq_ignore_ascii_case(name)).and_then(|known| Method::blank(known))
}

pub(super) fn read_call<'s>(cursor: &mut Cursor<'s>, scope: &mut Scope) -> Parsed<'s, Call> {
    let mut out = cursor.label().map(Expr::word);
    let first = cursor.need_word("a call")?;
    let (receiver, name) = if cursor.eat(".") || arrow_to_method(cursor) {
        (Some(first), cursor.need_word("a method")?)
    } else {
        (None, first)
    };
    let this = receiver.map_or(Ok(Handle::NULL), |receiver| scope.object(&Expr::word(receiver)))?;
    let mut method = method_named(name).ok_or_else(|| Fault::unknown(name, "method", Method::NAMES))?;
    match (receiver, method.is_function()) {
        (Some(receiver), true) => return Err(Fault::new(receiver, format!("`{name}` is called on no object"))),
        (None, false) => {
            return Err(Fault::new(name, "a method needs an object").help(format!("write `OBJECT.{name}`")));
        }
        _ => {}
    }

    let mut items = cursor.items()?;
    if let Some(pointer) = remove(&mut items, |name| method.gives_object() && is_output_pointer(name)) {
        out = Some(pointer);
    }
    read_arguments(&mut method, items, scope)?;
    let out = match out {
        Some(out) if !method.gives_object() => {
            let fault = Fault::new(out.text, format!("`{}` gives out no object", method.name()));
            return Err(fault.help("check its outputs after `->`, as in `-> Count=1`"));
        }
        Some(out) => scope.define(Kind::Object, &out)?,
        None if method.gives_object() => scope.define(Kind::Object, &Expr::word(UNNAMED))?,
        None => 0,
    };
    Ok(Call::giving(Handle(out), this, method))
}

fn is_output_pointer(name: &str) -> bool {
    name.get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case("pp"))
        && !name.eq_ignore_ascii_case("pPresentationParameters")
}

fn remove<'s>(items: &mut Vec<Item<'s>>, is: impl Fn(&str) -> bool) -> Option<Expr<'s>> {
    let place = items.iter().position(|item| item.name.is_some_and(&is))?;
    Some(items.remove(place).value)
}

fn read_arguments<'s>(method: &mut Method, mut items: Vec<Item<'s>>, scope: &mut Scope) -> Parsed<'s, ()> {
    name_in_sdk_order(method, &mut items);
    let fields = field_names(|visitor| method.fields(visitor));
    items.retain(|item| !is_immaterial(method, &fields, item));
    if let Some(structure) = remove(&mut items, |name| {
        !matches!(method, Method::StretchRect { .. }) && STRUCTURES.iter().any(|pointer| means(name, pointer))
    }) {
        let members = structure.group("").ok_or_else(|| Fault::expected(structure.text, "(Member=value, ...)"))?;
        items.extend_from_slice(members);
    }
    let count = remove(&mut items, |name| matches!(method, Method::Clear { .. }) && means(name, "Count"));
    if let Some(unnamed) = items.iter().find(|item| item.name.is_none())
        && !has_sdk_order(method, &fields, items.len())
    {
        let fault = Fault::new(unnamed.value.text, format!("the arguments of `{}` need names", method.name()));
        return Err(fault.help(format!("they are {}", fields.join(", "))));
    }
    bind(&items, scope, |visitor| method.fields(visitor))?;
    match (count, method) {
        (Some(count), Method::Clear { rects, wrong_count, .. }) => match (number(&count)? as usize, rects) {
            (given, None) => *wrong_count = given != 0,
            (0, Some(rects)) => *wrong_count = !rects.is_empty(),
            (given, Some(rects)) if given <= rects.len() => rects.truncate(given),
            _ => return Err(Fault::new(count.text, "`Count` is more than the rectangles in `pRects`")),
        },
        _ => return Ok(()),
    }
    Ok(())
}

/// Names the unnamed arguments of the methods whose fields are in another order than the SDK's.
fn name_in_sdk_order(method: &Method, items: &mut [Item<'_>]) {
    let order: &[&'static str] = match method {
        Method::Clear { .. } => &["Count", "pRects", "Flags", "Color", "Z", "Stencil"],
        Method::CreateTexture { .. } => &["Width", "Height", "Levels", "Usage", "Format", "Pool", "pSharedHandle"],
        Method::CreateVolumeTexture { .. } => {
            &["Width", "Height", "Depth", "Levels", "Usage", "Format", "Pool", "pSharedHandle"]
        }
        _ => return,
    };
    // A fault points at a name, so one that is not in the script's text must never be wrong or repeated.
    if items.len() <= order.len() && items.iter().all(|item| item.name.is_none()) {
        let is_known = |(item, name): &(&mut Item<'_>, &&str)| **name != "pSharedHandle" || item.value.is_null();
        items.iter_mut().zip(order).filter(is_known).for_each(|(item, name)| item.name = Some(name));
    }
}

/// Whether `item` is an argument of the SDK's that changes nothing in presentation, and so has no field.
fn is_immaterial(method: &Method, fields: &[&str], item: &Item<'_>) -> bool {
    let is = |field: &str| item.name.is_some_and(|name| means(name, field));
    match method {
        Method::DrawPrimitive => {
            item.name.is_none() || ["PrimitiveType", "StartVertex", "PrimitiveCount"].into_iter().any(is)
        }
        Method::GetData => ["pData", "dwSize", "dwGetDataFlags"].into_iter().any(is),
        _ => is("pSharedHandle") && item.value.is_null() && method.gives_object() && !fields.contains(&"pSharedHandle"),
    }
}

/// Whether `given` unnamed arguments would land where they do in C. A swap chain's methods lack `iSwapChain`.
fn has_sdk_order(method: &Method, fields: &[&str], given: usize) -> bool {
    let reordered = matches!(
        method,
        Method::Clear { .. }
            | Method::CreateTexture { .. }
            | Method::CreateVolumeTexture { .. }
            | Method::CreateDevice { .. }
            | Method::CreateDeviceEx { .. }
    );
    !reordered && (given >= fields.len() || !fields.contains(&"iSwapChain"))
}
