//! The report as one page that needs no other file.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use flipcheck_model::Rule;

use super::picture::Picture;
use super::text::printable;
use super::{Group, Report, Section};
use crate::finding::Party;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    cards: Vec<Card<'a>>,
    rows: Vec<Row>,
}

/// One finding.
struct Card<'a> {
    group: &'a Group,
    is_accepted: bool,
    /// Each caption with its PNG in base 64.
    pictures: Vec<(&'static str, String)>,
}

/// One rule, against each target.
struct Row {
    rule: Rule,
    cells: Vec<Cell>,
}

struct Cell {
    class: &'static str,
    text: &'static str,
    /// The number of the card that tells more.
    card: Option<usize>,
}

impl<'a> Card<'a> {
    fn new(group: &'a Group, is_accepted: bool) -> Self {
        let pictures = group.entry.finding.pictures.iter().flat_map(|pictures| {
            [
                ("expected", Picture::expected(pictures)),
                ("actual", Picture::of(&pictures.actual)),
                ("difference", Picture::difference(pictures)),
            ]
        });
        let encoded = pictures.filter_map(|(caption, picture)| {
            let mut png = Vec::new();
            // A picture without pixels has no PNG, and there is nothing to show.
            picture.write_png(&mut png).ok().map(|()| (caption, BASE64_STANDARD.encode(png)))
        });
        Self { group, is_accepted, pictures: encoded.collect() }
    }

    /// The script's lines, and whether each is the one at fault.
    fn lines(&self) -> Vec<(String, bool)> {
        let lines = self.group.entry.script.iter().flat_map(|script| script.lines());
        (1..).zip(lines).map(|(line, text)| (printable(text), line == self.group.entry.finding.call)).collect()
    }
}

fn cell(cards: &[Card<'_>], rule: Rule, section: &Section) -> Cell {
    let card = cards.iter().position(|card| card.group.entry.finding.rule == rule && card.group.target == section.name);
    let (class, text) = match card.map(|card| &cards[card]) {
        Some(card) if card.is_accepted => ("accepted", "accepted"),
        Some(card) if card.group.entry.finding.party == Party::Caller => ("warning", "caller"),
        Some(_) => ("error", "broken"),
        None if section.reached.contains(rule) => ("kept", "kept"),
        None => ("unreached", "not reached"),
    };
    Cell { class, text, card }
}

impl Report {
    /// The findings with their scripts and pictures, and a table of rules against targets.
    pub fn html(&self) -> String {
        let groups =
            self.findings.iter().map(|group| (group, false)).chain(self.accepted.iter().map(|group| (group, true)));
        let cards: Vec<_> = groups.map(|(group, is_accepted)| Card::new(group, is_accepted)).collect();
        let row = |&rule| Row { rule, cells: self.targets.iter().map(|section| cell(&cards, rule, section)).collect() };
        let mut rows: Vec<_> = Rule::ALL.iter().map(row).collect();
        rows.sort_by_key(|row| {
            (row.cells.iter().all(|cell| cell.card.is_none()), row.cells.iter().all(|cell| cell.class == "unreached"))
        });
        Page { report: self, cards, rows }.to_string()
    }
}
