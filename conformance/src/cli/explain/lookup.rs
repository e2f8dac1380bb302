//! Finds what a word names, and the rules and questions that speak of it.

use anyhow::bail;
use flipcheck::api::{HResult, Method, Names, Output, PresentExFlags, PresentFlags, Slot, SwapEffect};
use flipcheck::model::{Question, Readings, Rule};
use flipcheck::script::{method_named, nearest};

use super::views::{Answer, NameView, by_topic};

pub(super) fn look_up(thing: &str, readings: &Readings) -> anyhow::Result<Answer> {
    let thing = thing.trim();
    if let Some(rule) = Rule::from_id(thing) {
        return Ok(Answer::new([rule], by_topic().into_iter().filter(|question| question.rule() == rule), readings));
    }
    let is_asked = |question: &Question| {
        question.id().eq_ignore_ascii_case(thing) || format!("Q{}", question.topic()).eq_ignore_ascii_case(thing)
    };
    let questions: Vec<_> = by_topic().into_iter().filter(is_asked).collect();
    if !questions.is_empty() {
        let rules = Rule::ALL.iter().copied().filter(|&rule| questions.iter().any(|question| question.rule() == rule));
        return Ok(Answer::new(rules, questions.iter().copied(), readings));
    }

    let vocabulary = Vocabulary::new();
    let mut names = Vec::new();
    for word in thing.split(['|', ' ']).filter(|word| !word.is_empty()) {
        names.extend(vocabulary.meanings(word)?);
    }
    let words: Vec<_> = names.iter().flat_map(|name| [name.name, vocabulary.short_form(name.name)]).collect();
    let speaks =
        |text: &str| text.split(|c: char| !(c.is_alphanumeric() || c == '_')).any(|word| words.contains(&word));
    let rules = Rule::ALL.iter().copied().filter(|rule| speaks(rule.statement()));
    let questions = by_topic().into_iter().filter(|question| {
        speaks(question.text()) || question.readings().iter().any(|reading| speaks(reading.statement))
    });
    let mut answer = Answer::new(rules, questions, readings);
    answer.names = names;
    Ok(answer)
}

/// The API's words, found through its reflection.
struct Vocabulary {
    /// The families of constants. A name without its prefix belongs to the first that has it.
    families: Vec<&'static Names>,
    arguments: Vec<&'static str>,
}

impl Vocabulary {
    fn new() -> Self {
        let mut families = vec![PresentFlags::NAMES, PresentExFlags::NAMES, SwapEffect::NAMES, HResult::NAMES];
        let mut arguments = Vec::new();
        let mut note = |name, slot: Slot<'_>| {
            arguments.push(name);
            match slot {
                Slot::Named(_, family) if families.iter().all(|known| known.what != family.what) => {
                    families.push(family)
                }
                _ => {}
            }
        };
        Method::NAMES.iter().filter_map(|name| Method::blank(name)).for_each(|mut method| method.fields(&mut note));
        Output::NAMES.iter().filter_map(|name| Output::blank(name)).for_each(|mut output| output.fields(&mut note));
        Self { families, arguments }
    }

    /// Each constant's family, full name and value.
    fn constants(&self) -> impl Iterator<Item = (&'static Names, &'static str, u32)> {
        self.families.iter().flat_map(|&family| family.entries.iter().map(move |&(name, value)| (family, name, value)))
    }

    /// How a rule may abbreviate `name`.
    fn short_form(&self, name: &'static str) -> &'static str {
        let short =
            self.constants().find(|&(_, full, _)| full == name).map_or(name, |(family, ..)| family.shorten(name));
        let owner = self.constants().find(|(family, full, _)| family.shorten(full) == short);
        if owner.is_some_and(|(_, full, _)| full == name) && short.parse::<u32>().is_err() { short } else { name }
    }

    fn meanings(&self, word: &str) -> anyhow::Result<Vec<NameView>> {
        let view = |name, kind: &str, value| NameView { name, kind: kind.to_owned(), value, arguments: Vec::new() };
        let code = result_code(word);
        let constants = self.constants().filter(|(family, full, value)| match code {
            Some(code) => family.what == HResult::NAMES.what && code == *value,
            None => full.eq_ignore_ascii_case(word) || family.shorten(full).eq_ignore_ascii_case(word),
        });
        let mut found: Vec<_> = constants.map(|(family, full, value)| view(full, family.what, Some(value))).collect();
        if let Some(mut method) = method_named(word.rsplit([':', '.']).next().unwrap_or(word)) {
            let mut arguments = Vec::new();
            method.fields(&mut |name, _| arguments.push(name));
            found.push(NameView { arguments, ..view(method.name(), "method", None) });
        }
        if found.is_empty() {
            let argument = self.arguments.iter().find(|name| name.eq_ignore_ascii_case(word));
            found.extend(argument.map(|name| view(name, "argument or output", None)));
        }
        match code {
            _ if !found.is_empty() => Ok(found),
            Some(code) => bail!("{code:#010x} is no result code of Direct3D 9 presentation"),
            None => bail!("nothing is called `{word}`; did you mean `{}`?", self.nearest(word)),
        }
    }

    fn nearest(&self, word: &str) -> String {
        let constants = self.constants().flat_map(|(family, full, _)| [full, family.shorten(full)]);
        let ids = Rule::ALL.iter().map(|rule| rule.id()).chain(Question::ALL.iter().map(|question| question.id()));
        nearest(word, ids.chain(constants).chain(Method::NAMES.iter().chain(&self.arguments).copied()))
            .unwrap_or_default()
    }
}

/// A number as logs print an `HRESULT`: in hexadecimal with or without `0x`, or in decimal with or without a sign.
fn result_code(word: &str) -> Option<u32> {
    match word.to_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None if word.len() == 8 => u32::from_str_radix(word, 16).ok(),
        None => word.parse().ok().or_else(|| word.parse().ok().map(i32::cast_unsigned)),
    }
}
