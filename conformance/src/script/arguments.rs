//! Matches written arguments to the fields of a call, an event or a structure.

use flipcheck_api::Visitor;

use super::error::{Fault, Parsed};
use super::read_value::read;
use super::scope::Scope;
use super::syntax::{Expr, Item};

/// Names that the SDK gives to one argument in different methods, or in its headers and its pages.
const SYNONYMS: [[&str; 2]; 12] = [
    ["MultiSample", "MultiSampleType"],
    ["DestSurface", "DestinationSurface"],
    ["DeviceType", "DevType"],
    ["AdapterFormat", "DisplayFormat"],
    ["NewZStencil", "ZStencilSurface"],
    ["DestWindowOverride", "DestinationWindow"],
    ["Count", "RefCount"],
    ["Count", "MaxLatency"],
    ["Count", "LastPresentCount"],
    ["Count", "QualityLevels"],
    ["Count", "Value"],
    ["at", "to"],
];

/// `pDestRect` without its `p`.
fn without_prefix(name: &str) -> &str {
    let bare = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
    if bare.starts_with(|c: char| c.is_ascii_uppercase()) && name.len() - bare.len() <= 2 { bare } else { name }
}

/// Whether a writer who says `name` means `field`.
pub(super) fn means(name: &str, field: &str) -> bool {
    let is = |form: &str| form.eq_ignore_ascii_case(name) || form.eq_ignore_ascii_case(without_prefix(name));
    let bare = without_prefix(field);
    is(field) || is(bare) || SYNONYMS.iter().any(|pair| pair.contains(&bare) && pair.iter().any(|form| is(form)))
}

pub(super) fn field_names(fields: impl FnOnce(&mut Visitor<'_>)) -> Vec<&'static str> {
    let mut names = Vec::new();
    fields(&mut |name, _| names.push(name));
    names
}

/// The value given for each of `fields`. Those without a name take the free fields in order.
pub(super) fn arrange<'i, 's>(items: &'i [Item<'s>], fields: &[&str]) -> Parsed<'s, Vec<Option<&'i Expr<'s>>>> {
    let mut values = vec![None; fields.len()];
    for (name, value) in items.iter().filter_map(|item| Some((item.name?, &item.value))) {
        let place = fields.iter().position(|field| means(name, field)).ok_or_else(|| {
            let fault = Fault::unknown(name, "argument", fields);
            if fields.is_empty() { fault.help("there are no arguments here") } else { fault }
        })?;
        if values[place].replace(value).is_some() {
            return Err(Fault::new(name, format!("`{}` is given twice", fields[place])));
        }
    }
    for item in items.iter().filter(|item| item.name.is_none()) {
        let surplus =
            || Fault::new(item.value.text, "one argument too many").help(format!("there are {}", fields.len()));
        *values.iter_mut().find(|value| value.is_none()).ok_or_else(surplus)? = Some(&item.value);
    }
    Ok(values)
}

/// Reads each of `values` into the field in the same place.
pub(super) fn assign<'s>(
    values: &[Option<&Expr<'s>>],
    scope: &mut Scope,
    fields: impl FnOnce(&mut Visitor<'_>),
) -> Parsed<'s, ()> {
    let (mut values, mut outcome) = (values.iter(), Ok(()));
    fields(&mut |_, slot| {
        if let (Some(Some(value)), Ok(())) = (values.next(), &outcome) {
            outcome = read(slot, value, scope);
        }
    });
    outcome
}

/// Reads `items` into the fields that they name.
pub(super) fn bind<'s>(
    items: &[Item<'s>],
    scope: &mut Scope,
    mut fields: impl FnMut(&mut Visitor<'_>),
) -> Parsed<'s, ()> {
    let values = arrange(items, &field_names(&mut fields))?;
    assign(&values, scope, fields)
}
