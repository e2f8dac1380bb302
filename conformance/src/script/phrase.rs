//! Events and probes, which are written as a keyword and bare arguments: `move main to (8, 8)`.

use flipcheck_api::{Event, Hardware, Input, Point, Probe, Rect, Size};

use super::arguments::{arrange, assign, field_names};
use super::error::{Fault, Parsed};
use super::scope::{Kind, Scope};
use super::syntax::Cursor;

/// The keyword of the event or probe called `name`: `lose_focus` for `LoseFocus`, `move` for `MoveWindow`.
pub(super) fn keyword(name: &str) -> String {
    let short = match name {
        "CreateWindow" => "Window",
        "VBlank" => "Vblank",
        _ => name.strip_suffix("Window").filter(|verb| !verb.is_empty()).unwrap_or(name),
    };
    let words = short.char_indices().flat_map(|(place, c)| [(place > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
    words.flatten().collect::<String>().to_lowercase()
}

pub(super) fn phrase_names() -> impl Iterator<Item = &'static str> {
    Event::NAMES.iter().copied().chain(["OpenShared"])
}

/// The input that `word` starts, with no argument given. Underscores are optional, and so is the word `window`.
pub(super) fn phrase(word: &str) -> Option<Input> {
    let letters = word.replace('_', "").to_lowercase().replace("minimise", "minimize");
    let is = |name: &str| name.eq_ignore_ascii_case(&letters);
    let name = phrase_names().find(|&name| {
        is(name) || name.strip_suffix("Window").is_some_and(|verb| is(if verb == "Create" { "window" } else { verb }))
    })?;
    Event::blank(name).map(Input::Event).or_else(|| Probe::blank(name).map(Input::Probe))
}

/// Reads the arguments of `input`, whose keyword is `word`.
pub(super) fn read_phrase<'s>(
    word: &'s str,
    mut input: Input,
    cursor: &mut Cursor<'s>,
    scope: &mut Scope,
    desk: &mut Desk,
) -> Parsed<'s, Input> {
    let items = cursor.bare_items()?;
    let fields = field_names(|visitor| input.fields(visitor));
    let names_monitor = items.iter().any(|item| item.name.is_some_and(|name| name.eq_ignore_ascii_case("monitor")));
    let skipped = usize::from(fields.first() == Some(&"monitor") && items.len() < fields.len() && !names_monitor);
    let mut values = arrange(&items, &fields[skipped..])?;
    let missing = fields[skipped..]
        .iter()
        .zip(&values)
        .find(|(field, value)| value.is_none() && !["at", "process"].contains(field));
    if let Some((field, _)) = missing {
        let what = if *field == "on" { "`on` or `off`".to_owned() } else { format!("its argument `{field}`") };
        return Err(Fault::new(word, format!("`{word}` needs {what}")));
    }
    values.splice(..0, std::iter::repeat_n(None, skipped));

    if let (Input::Event(Event::CreateWindow { .. }), Some(Some(name))) = (&input, values.first()) {
        scope.define(Kind::Window, name)?;
    }
    assign(&values, scope, |visitor| input.fields(visitor))?;
    if let Input::Event(Event::CreateWindow { size, at, .. }) = &mut input {
        if values.last().is_some_and(Option::is_none) {
            *at = desk.free_place(*size);
        }
        desk.put(Rect::at(*at, *size));
    }
    Ok(input)
}

/// Where windows go that the script does not place: right of the one before, in rows on the primary monitor.
pub(super) struct Desk {
    screen: Rect,
    last: Rect,
    bottom: i32,
}

impl Desk {
    pub(super) fn new(hardware: Option<&Hardware>) -> Self {
        let primary = |hardware: &Hardware| hardware.monitors.first().map(|monitor| monitor.desktop.size().rect());
        let screen = hardware.map_or_else(|| primary(&Hardware::default()), primary).unwrap_or_default();
        Self { screen, last: Rect::default(), bottom: 0 }
    }

    pub(super) fn free_place(&self, size: Size) -> Point {
        let places = [Point::new(self.last.right, self.last.top), Point::new(0, self.bottom)];
        places.into_iter().find(|&place| self.screen.encloses(Rect::at(place, size))).unwrap_or_default()
    }

    pub(super) fn put(&mut self, window: Rect) {
        (self.last, self.bottom) = (window, self.bottom.max(window.bottom));
    }
}
