//! Reads a script, statement by statement.

use flipcheck_api::{Call, Event, Handle, Input, Method, Output, Probe};
use flipcheck_model::{Question, Rule};

use super::arguments::{bind, means};
use super::error::{Fault, Parsed};
use super::hardware::{read_hardware, read_monitor};
use super::phrase::{Desk, keyword, phrase, phrase_names, read_phrase};
use super::read_call::{read_call, starts_call};
use super::read_expectation::{is_definedness, read_arrow, read_comparison, read_definedness, read_pixels};
use super::read_value::{integer, number};
use super::scope::{Kind, Scope, is_numeric};
use super::syntax::{Cursor, Expr, Form, Item};
use super::{Expectation, OutputCheck, ResultCheck, Script, ScriptError, Step, VERSION};

/// The statements that describe the script, and come before its steps.
const HEADINGS: [&str; 4] = ["flip", "assume", "hardware", "monitor"];

const MOST_BLANKS: i128 = 1000;

pub(super) fn parse(source: &str) -> Result<Script, ScriptError> {
    let source = source.trim_start_matches('\u{feff}');
    let mut parser = Parser {
        cursor: Cursor::new(source),
        scope: Scope::default(),
        desk: Desk::new(None),
        monitors: 0,
        line: 1,
        script: Script { title: title(source), ..Script::default() },
    };
    let mut counted = 0;
    while parser.cursor.next_statement() {
        let start = parser.cursor.offset();
        parser.line += source[counted..start].matches('\n').count() as u64;
        counted = start;
        let read = parser.statement().and_then(|()| parser.cursor.end_statement());
        read.map_err(|fault| ScriptError::new(source, fault))?;
    }
    Ok(Script { names: parser.scope.variables, ..parser.script })
}

/// Reads `Name=value` pairs as the arguments of `CreateDeviceEx`. Any window that they name is taken to exist.
///
/// They may be pasted from C (`pp.Windowed = TRUE;`) or from a dump (`&{Windowed = TRUE, ...}`).
pub fn parse_creation(text: &str) -> Result<Method, ScriptError> {
    let read = || {
        let (mut cursor, mut items) = (Cursor::new(text), Vec::new());
        while cursor.next_statement() {
            if ["&", "{", "}", "(", ")", ",", ";"].iter().any(|mark| cursor.eat(mark)) {
                continue;
            }
            let mut ahead = cursor;
            if ahead.word().is_some() && (ahead.eat(".") || ahead.eat("->")) {
                cursor = ahead;
            }
            let name = cursor.label().ok_or_else(|| cursor.expected("Name=value"))?;
            if !means(name, "pPresentationParameters") {
                items.push(Item { name: Some(name), value: cursor.expr()? });
            }
        }
        let mut method = Method::blank("CreateDeviceEx").expect("the API has this method");
        bind(&items, &mut Scope::open(), |visitor| method.fields(visitor)).map(|()| method)
    };
    read().map_err(|fault| ScriptError::new(text, fault))
}

/// The call that compares two pointers. One is NULL exactly when it cannot be compared with itself.
fn identity_check(this: Handle, same: bool, other: Handle) -> (Call, Expectation) {
    if this == Handle::NULL || other == Handle::NULL {
        let (other, result) = (this.max(other), Some(if same { ResultCheck::Fails } else { ResultCheck::Succeeds }));
        return (Call::new(other, Method::IsSame { other }), Expectation { result, ..Expectation::default() });
    }
    let outputs = vec![OutputCheck { field: "Same", any_of: vec![Output::Same { same }] }];
    (Call::new(this, Method::IsSame { other }), Expectation { outputs, ..Expectation::default() })
}

fn title(source: &str) -> String {
    let comments = source.trim_start().lines().map_while(|line| {
        let line = line.trim();
        line.strip_prefix('#').or_else(|| line.strip_prefix("//")).map(str::trim)
    });
    comments.collect::<Vec<_>>().join("\n").trim().to_owned()
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    scope: Scope,
    desk: Desk,
    /// The `monitor` lines read so far.
    monitors: usize,
    line: u64,
    script: Script,
}

impl<'s> Parser<'s> {
    fn statement(&mut self) -> Parsed<'s, ()> {
        if starts_call(self.cursor) {
            let call = read_call(&mut self.cursor, &mut self.scope)?;
            return self.step(Input::Call(call));
        }
        let word = self.cursor.need_word("a statement")?;
        match word.to_lowercase().as_str() {
            heading if HEADINGS.contains(&heading) => self.heading(word, heading),
            "look" => self.subject().and_then(|probe| self.step(Input::Probe(probe))),
            "vblank" if self.cursor.peek_word().is_some() => self.blanks(),
            "expect" => self.expect(word),
            _ => {
                let blank = phrase(word).ok_or_else(|| self.unknown_statement(word))?;
                let input = read_phrase(word, blank, &mut self.cursor, &mut self.scope, &mut self.desk)?;
                self.step(input)
            }
        }
    }

    /// `vblank 3` is three steps.
    fn blanks(&mut self) -> Parsed<'s, ()> {
        for _ in 1..integer(&self.cursor.expr()?, 1, MOST_BLANKS)? {
            self.push(Input::Event(Event::VBlank), Expectation::default());
        }
        self.step(Input::Event(Event::VBlank))
    }

    fn unknown_statement(&mut self, word: &'s str) -> Fault<'s> {
        if self.cursor.sees("(") {
            return Fault::unknown(word, "function", Method::NAMES);
        }
        if self.scope.kind_of(word) == Some(Kind::Object) {
            return self.cursor.expected("`.` and a method");
        }
        let others = HEADINGS.into_iter().chain(["look", "expect"]).map(str::to_owned);
        Fault::unknown(word, "statement", phrase_names().map(keyword).chain(others))
    }

    fn step(&mut self, input: Input) -> Parsed<'s, ()> {
        let expectation = read_arrow(&mut self.cursor, &input, &mut self.scope)?;
        self.push(input, expectation);
        Ok(())
    }

    fn push(&mut self, input: Input, expectation: Expectation) {
        self.script.steps.push(Step { line: self.line, input, expectation });
    }

    fn heading(&mut self, word: &'s str, heading: &str) -> Parsed<'s, ()> {
        if !self.script.steps.is_empty() {
            return Err(Fault::new(word, format!("`{heading}` must come before the first step")));
        }
        match heading {
            "flip" => return self.version(),
            "assume" => return self.assume_all(),
            _ => {}
        }
        let (items, hardware) = (self.cursor.bare_items()?, self.script.hardware.get_or_insert_default());
        if heading == "hardware" {
            read_hardware(&items, hardware)?;
        } else {
            hardware.monitors.truncate(self.monitors);
            hardware.monitors.push(read_monitor(word, &items, &hardware.monitors)?);
            self.monitors += 1;
        }
        self.desk = Desk::new(Some(hardware));
        Ok(())
    }

    fn version(&mut self) -> Parsed<'s, ()> {
        let version = self.cursor.expr()?;
        if number(&version)? == VERSION {
            return Ok(());
        }
        let fault = Fault::new(version.text, format!("this script is in format {}", version.text));
        Err(fault.help(format!("this flipcheck reads format {VERSION}")))
    }

    fn assume_all(&mut self) -> Parsed<'s, ()> {
        self.assume()?;
        while self.cursor.eat(",") || !self.cursor.at_end() {
            self.assume()?;
        }
        Ok(())
    }

    fn assume(&mut self) -> Parsed<'s, ()> {
        let id = self.cursor.id("a question")?;
        let question = Question::ALL.iter().find(|question| question.id().eq_ignore_ascii_case(id));
        let question = question.ok_or_else(|| Fault::unknown(id, "question", Question::ALL.iter().map(|q| q.id())))?;
        if !self.cursor.eat("=") {
            return Err(self.cursor.expected("`=` and a reading"));
        }
        let (name, names) = (self.cursor.id("a reading")?, || question.readings().iter().map(|reading| reading.name));
        let reading = names().find(|known| known.eq_ignore_ascii_case(name));
        self.script.assumes.push((question.id(), reading.ok_or_else(|| Fault::unknown(name, "reading", names()))?));
        Ok(())
    }

    /// What `look` or `expect` looks at.
    fn subject(&mut self) -> Parsed<'s, Probe> {
        let word = self.cursor.need_word("a surface, a window, `monitor` or `capture`")?;
        let argument = self.cursor.peek_word().filter(|&next| !is_definedness(next)).and_then(|_| self.cursor.word());
        let kind = self.scope.kind_of(word);
        let (word, argument) = (Expr::word(word), argument.map(Expr::word));
        let monitor = || argument.as_ref().map_or(Ok(0), number);
        Ok(match &argument {
            None if kind == Some(Kind::Window) => Probe::Window { window: self.scope.window(&word)? },
            None if kind.is_some() => Probe::Surface { surface: self.scope.object(&word)? },
            _ if word.is("monitor") => Probe::Monitor { monitor: monitor()? },
            _ if word.is("capture") => Probe::Capture { monitor: monitor()? },
            Some(name) if word.is("window") => Probe::Window { window: self.scope.window(name)? },
            Some(name) if word.is("surface") => Probe::Surface { surface: self.scope.object(name)? },
            None if word.is_null() || word.text.starts_with('?') => {
                Probe::Surface { surface: self.scope.object(&word)? }
            }
            Some(other) if kind.is_some() => {
                return Err(Fault::expected(other.text, "a place, `=`, `!=` or `undefined`"));
            }
            _ => {
                let names = &self.scope.variables;
                let valid = names.objects.iter().chain(&names.windows).map(String::as_str);
                return Err(Fault::unknown(word.text, "surface or window", valid.chain(["monitor", "capture"])));
            }
        })
    }

    fn expect(&mut self, word: &'s str) -> Parsed<'s, ()> {
        let mut ahead = self.cursor;
        let none = ahead.eat_word("no");
        if (ahead.eat_word("finding") || ahead.eat_word("findings")) && (none || ahead.peek_word().is_some()) {
            self.cursor = ahead;
            return self.expect_findings(word, none);
        }
        if let Some((this, same, other)) = self.identity() {
            let (this, other) = (self.scope.object(&this)?, self.scope.object(&other)?);
            let (call, expectation) = identity_check(this, same, other);
            self.push(Input::Call(call), expectation);
            return Ok(());
        }
        let input = Input::Probe(self.subject()?);
        let undefined = read_definedness(&mut self.cursor, &input)?;
        let pixels = if undefined.is_some() { Vec::new() } else { vec![read_pixels(&mut self.cursor)?] };
        self.push(input, Expectation { pixels, undefined, ..Expectation::default() });
        Ok(())
    }

    /// `a == b` or `a != b` between two names, if that comes next.
    fn identity(&mut self) -> Option<(Expr<'s>, bool, Expr<'s>)> {
        let mut ahead = self.cursor;
        let (this, same, other) = (ahead.word()?, read_comparison(&mut ahead).ok()?, ahead.expr().ok()?);
        let names_object = matches!(other.form, Form::Word) && !is_numeric(other.text);
        names_object.then(|| self.cursor = ahead).map(|()| (Expr::word(this), same, other))
    }

    fn expect_findings(&mut self, word: &'s str, none: bool) -> Parsed<'s, ()> {
        let step = self.script.steps.last_mut().ok_or_else(|| Fault::new(word, "no step comes before this"))?;
        if step.expectation.findings.as_ref().is_some_and(|rules| none || rules.is_empty()) {
            return Err(Fault::new(word, "the step's findings are already given"));
        }
        let rules = step.expectation.findings.get_or_insert_default();
        while !none && !self.cursor.at_end() {
            let id = self.cursor.id("a rule")?;
            let known = || Rule::ALL.iter().map(|rule| rule.id());
            rules.push(
                known()
                    .find(|rule| rule.eq_ignore_ascii_case(id))
                    .ok_or_else(|| Fault::unknown(id, "rule", known()))?,
            );
            self.cursor.eat(",");
        }
        Ok(())
    }
}
