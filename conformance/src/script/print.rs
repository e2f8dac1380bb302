//! Writes a script out, so that reading it back gives the same script.

use std::collections::HashSet;
use std::fmt;

use flipcheck_api::{Call, Event, Handle, Input, Method, Output, Probe, Rect, Size, Slot, WindowId};

use super::hardware::hardware_lines;
use super::phrase::{Desk, keyword};
use super::scope::UNNAMED;
use super::write_value::{join, spell, spell_fields};
use super::{Expectation, OutputCheck, PixelCheck, PixelValue, ResultCheck, Script, Step, VERSION, Variables};

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.heading().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        let mut printer = Printer { made: Some(HashSet::new()), ..Printer::new(self) };
        for step in &self.steps {
            writeln!(f, "{}", printer.step(step))?;
            match step.expectation.findings.as_deref() {
                None => {}
                Some([]) => writeln!(f, "expect no finding")?,
                Some(rules) => writeln!(f, "expect finding {}", rules.join(", "))?,
            }
        }
        Ok(())
    }
}

impl Script {
    /// One step, as a line of the script.
    pub fn show(&self, step: &Step) -> String {
        Printer::new(self).step(step)
    }

    /// Gives each step the line that it has when the script is printed.
    pub fn renumber_lines(&mut self) {
        let mut line = self.heading().len() as u64 + 1;
        for step in &mut self.steps {
            step.line = line;
            line += 1 + u64::from(step.expectation.findings.is_some());
        }
    }

    fn heading(&self) -> Vec<String> {
        let title = self.title.lines().map(|line| format!("# {line}").trim_end().to_owned());
        let assumes = self.assumes.iter().map(|(question, reading)| format!("assume {question}={reading}"));
        title
            .chain([format!("flip {VERSION}")])
            .chain(assumes)
            .chain(self.hardware.iter().flat_map(hardware_lines))
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Object(Handle),
    Window(WindowId),
}

struct Printer<'a> {
    names: &'a Variables,
    desk: Desk,
    /// What the steps so far have made. Other names are printed with `?`. Without it, none is.
    made: Option<HashSet<Name>>,
}

impl<'a> Printer<'a> {
    fn new(script: &'a Script) -> Self {
        Self { names: &script.names, desk: Desk::new(script.hardware.as_ref()), made: None }
    }

    fn make(&mut self, name: Name) {
        self.made.iter_mut().for_each(|made| made.extend([name]));
    }

    fn name(&self, name: Name) -> String {
        let (text, number) = match name {
            Name::Object(object) => (self.names.object(object), object.0),
            Name::Window(window) => (self.names.window(window), window.0),
        };
        let unmade = number != 0 && self.made.as_ref().is_some_and(|made| !made.contains(&name));
        if unmade { format!("?{text}") } else { text.to_owned() }
    }

    fn value(&self, slot: &Slot<'_>) -> String {
        match slot {
            Slot::Object(object) => self.name(Name::Object(**object)),
            Slot::Window(window) => self.name(Name::Window(**window)),
            _ => spell(slot, self.names),
        }
    }

    fn step(&mut self, step: &Step) -> String {
        let mut checks = checks(&step.expectation, self.names);
        let text = match (&step.input, &step.expectation, checks.len()) {
            (Input::Call(Call { this, method: Method::IsSame { other }, .. }), Expectation { outputs, .. }, 1)
                if let [OutputCheck { any_of, .. }] = &outputs[..]
                    && let [Output::Same { same }] = any_of[..]
                    && ![this, other].contains(&&Handle::NULL) =>
            {
                let (this, other) = (self.name(Name::Object(*this)), self.name(Name::Object(*other)));
                return format!("expect {this} {} {other}", if same { "==" } else { "!=" });
            }
            (Input::Call(Call { this, .. }), _, 1) if let Some(is_null) = step.expects_null() => {
                return format!("expect {} {} NULL", self.name(Name::Object(*this)), if is_null { "==" } else { "!=" });
            }
            (Input::Call(call), ..) => self.call(call),
            (Input::Probe(probe), Expectation { pixels, undefined, .. }, _)
                if let Some(subject) = self.subject(probe) =>
            {
                if checks.len() == 1 && (undefined.is_some() || !pixels.is_empty()) {
                    return format!("expect {subject} {}", checks.remove(0).trim_start_matches("pixels "));
                }
                format!("look {subject}")
            }
            (input, ..) => self.phrase(input),
        };
        if checks.is_empty() { text } else { format!("{text} -> {}", checks.join(", ")) }
    }

    fn call(&mut self, call: &Call) -> String {
        let name = call.method.name();
        let mut blank = Method::blank(name).expect("every method has a blank");
        let mut omitted = spell_fields(self.names, |visitor| blank.fields(visitor)).into_iter();
        let mut arguments = Vec::new();
        call.method.clone().fields(&mut |field, slot| {
            let value = self.value(&slot);
            if omitted.next().is_none_or(|(_, omitted)| omitted != value) {
                arguments.push(format!("{field}={value}"));
            }
        });
        let this = if call.method.is_function() { String::new() } else { self.name(Name::Object(call.this)) + "." };
        let out = Some(self.names.object(call.out)).filter(|&out| call.method.gives_object() && out != UNNAMED);
        self.make(Name::Object(call.out));
        format!("{}{this}{name}({})", out.map(|out| format!("{out} = ")).unwrap_or_default(), arguments.join(", "))
    }

    fn subject(&self, probe: &Probe) -> Option<String> {
        Some(match *probe {
            Probe::Surface { surface } => self.name(Name::Object(surface)),
            Probe::Window { window } => match self.name(Name::Window(window)) {
                name if window == WindowId::NULL || name.starts_with('?') => format!("window {name}"),
                name => name,
            },
            Probe::Monitor { monitor } => format!("monitor {monitor}"),
            Probe::Capture { monitor } => format!("capture {monitor}"),
            Probe::OpenShared { .. } => return None,
        })
    }

    fn phrase(&mut self, input: &Input) -> String {
        let mut placed_by_itself = false;
        if let Input::Event(Event::CreateWindow { window, size, at }) = *input {
            self.make(Name::Window(window));
            placed_by_itself = at == self.desk.free_place(size);
            self.desk.put(Rect::at(at, size));
        }
        let mut words = vec![keyword(input.name())];
        input.clone().fields(&mut |field, slot| match slot {
            Slot::Point(_) if placed_by_itself => {}
            Slot::Point(_) => words.push(format!("{field} {}", self.value(&slot))),
            Slot::Bool(on) => words.push(if *on { "on" } else { "off" }.to_owned()),
            _ => words.push(self.value(&slot)),
        });
        words.join(" ")
    }
}

/// Each expectation that follows the arrow.
fn checks(expectation: &Expectation, names: &Variables) -> Vec<String> {
    let Expectation { result, outputs, pixels, undefined, blanks, findings: _ } = expectation;
    let outputs = outputs.iter().map(|check| match check.field {
        OutputCheck::CLEARED => check.field.to_owned(),
        field => format!("{field}={}", check.values(names).join(" or ")),
    });
    (result.iter().map(ResultCheck::to_string).chain(outputs).chain(pixels.iter().map(PixelCheck::to_string)))
        .chain(undefined.map(|undefined| if undefined { "undefined" } else { "defined" }.to_owned()))
        .chain(blanks.map(|blanks| format!("blanks={blanks}")))
        .collect()
}

impl OutputCheck {
    /// The permitted values, as a script spells them.
    pub fn values(&self, names: &Variables) -> Vec<String> {
        self.any_of.iter().filter_map(|output| self.value_in(output, names)).collect()
    }

    /// The value that `output` has in this field, if it has the field.
    pub fn value_in(&self, output: &Output, names: &Variables) -> Option<String> {
        match output {
            Output::Cleared => (self.field == Self::CLEARED).then(String::new),
            Output::Pixels { .. } => None,
            _ => (spell_fields(names, |visitor| output.clone().fields(visitor)).into_iter())
                .find_map(|(field, value)| (field == self.field).then_some(value)),
        }
    }
}

impl fmt::Display for ResultCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fails => f.write_str("fails"),
            Self::Succeeds => f.write_str("succeeds"),
            Self::OneOf(codes) => {
                // In hexadecimal, an unnamed code is not taken for the count that `Release` returns.
                let spelled = |code: &flipcheck_api::HResult| match code.to_string() {
                    digits if digits.parse::<u32>().is_ok() => format!("{:#x}", code.0),
                    name => name,
                };
                f.write_str(&join(codes.iter().map(spelled), " or "))
            }
        }
    }
}

impl fmt::Display for PixelCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.area {
            Some(area) if area.size() == Size::new(1, 1) => write!(f, "({}, {})", area.left, area.top)?,
            Some(area) => write!(f, "{area}")?,
            None => f.write_str("pixels")?,
        }
        write!(f, " {} {}", if self.equal { "=" } else { "!=" }, join(&self.any_of, " or "))?;
        if self.within > 0 { write!(f, " within {}", self.within) } else { Ok(()) }
    }
}

impl fmt::Display for PixelValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rgb(rgb) => write!(f, "{rgb:#08x}"),
            Self::Argb(argb) => write!(f, "{argb:#010x}"),
            Self::Bits(bits) => write!(f, "bits({bits:#x})"),
        }
    }
}
