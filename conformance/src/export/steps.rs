//! Each kind of step in C.

use flipcheck_api::{Call, Event, Handle, Input, Method, Probe};
use flipcheck_runner::wire::NEVER_PLAYED;

use super::Program;
use super::signatures::Kind;
use super::values::{identifier, string};
use crate::script::Step;

/// The fields that a call passes in a structure: its variable, and the first and last of them.
const STRUCTURES: [(&str, &str, &str); 2] =
    [("pp", "BackBufferWidth", "PresentationInterval"), ("viewport", "X", "MaxZ")];

impl Program<'_> {
    /// `None` if a program cannot play it.
    pub(super) fn step(&mut self, step: &Step) -> Option<()> {
        if NEVER_PLAYED.contains(&step.input.name()) {
            return None;
        }
        let text = self.script.show(step);
        self.body.push('\n');
        self.line(format!("step({}, {});", step.line, string(text.lines().next().unwrap_or_default())));
        match &step.input {
            Input::Call(call) => self.call(call)?,
            Input::Event(event) => self.event(event)?,
            Input::Probe(probe) => self.probe(probe)?,
        }
        self.check(step);
        Some(())
    }

    fn call(&mut self, call: &Call) -> Option<()> {
        let kind = self.bound.get(&call.this).map_or(Kind::ANY, |&(_, kind)| kind);
        let template = match call.method {
            Method::Direct3DCreate9 { .. } => "(out = Direct3DCreate9(...)) ? D3D_OK : D3DERR_NOTAVAILABLE".into(),
            Method::Direct3DCreate9Ex { .. } => "Direct3DCreate9Ex(..., {out})".into(),
            Method::IsSame { .. } => "same({this}, ...)".into(),
            // MinGW's headers lack its interface.
            Method::CheckDeviceOverlayType { .. } => return None,
            _ if !self.bound.contains_key(&call.this) => return None,
            _ => kind.template(call.method.name()).unwrap_or_else(|| "E_NOINTERFACE".into()),
        };
        let this = self.object(call.this).to_owned();
        if template.contains("{this}") && !template.starts_with("same") && self.untried.remove(&call.this) {
            self.line(format!("need({this});"));
        }
        let expression = self.fill(&template, call, &this);
        if call.method.gives_object() {
            self.line("out = &out;");
        }
        self.line(match call.method {
            _ if template == "E_NOINTERFACE" => format!("hr = {template};"),
            Method::AddRef
            | Method::Release
            | Method::GetAdapterCount
            | Method::GetAdapterModeCount { .. }
            | Method::GetAdapterModeCountEx { .. }
            | Method::GetNumberOfSwapChains
            | Method::IsSame { .. } => format!("hr = D3D_OK, count = {expression};"),
            Method::SetGammaRamp { .. } | Method::GetGammaRamp { .. } => format!("hr = D3D_OK, {expression};"),
            _ => format!("hr = {expression};"),
        });
        // Wine shows a partial present only when messages are handled, and wipes a first frame unless they were before.
        let is_partial = matches!(&call.method, Method::Present { args } | Method::PresentEx { args } if args.source.or(args.dest).is_some());
        if is_partial || template.contains("&pp") {
            self.line("pump();");
        }
        if call.method.gives_object() && call.out != Handle::NULL {
            self.bind(call.out, kind.given_by(&call.method));
        }
        Some(())
    }

    /// Puts a call's arguments into its template, after the statements that fill its structures.
    fn fill(&mut self, template: &str, call: &Call, this: &str) -> String {
        let mut fields = self.fields(|visitor| call.method.clone().fields(visitor));
        for (variable, first, last) in STRUCTURES {
            let place = |wanted| fields.iter().position(|&(name, _)| name == wanted);
            let (Some(first), Some(last)) = (place(first), place(last)) else { continue };
            self.line(format!("memset(&{variable}, 0, sizeof {variable});"));
            for (name, value) in
                fields.drain(first..=last).filter(|(_, value)| !["0", "FALSE", "NULL"].contains(&&**value))
            {
                self.line(format!("{variable}.{name} = {value};"));
            }
        }
        if let Method::Clear { rects, wrong_count, .. } = &call.method {
            let count =
                rects.as_ref().map_or(usize::from(*wrong_count), |rects| if *wrong_count { 0 } else { rects.len() });
            fields.push(("Count", count.to_string()));
        }
        let (mut text, mut rest) = (template.to_owned(), Vec::new());
        for (name, value) in fields {
            let value = match (name, value.as_str()) {
                ("pSharedHandle", "TRUE") => "&(HANDLE){NULL}".into(),
                ("pSharedHandle", _) => "NULL".into(),
                _ => value,
            };
            let mark = format!("{{{name}}}");
            if text.contains(&mark) { text = text.replace(&mark, &value) } else { rest.push(value) }
        }
        let out = if call.out == Handle::NULL { "NULL" } else { "(void *)&out" };
        let text = text.replace("...", &rest.join(", ")).replace(", ,", ",").replace(", )", ")");
        text.replace("{out}", out).replace("{this}", this)
    }

    fn bind(&mut self, handle: Handle, kind: Kind) {
        let mut name = identifier('p', self.script.names.object(handle), handle.0);
        let declare = |name: &str| format!("static {} *{name};", kind.c_type());
        if self.variables.get(&name).is_some_and(|earlier| *earlier != declare(&name)) {
            name = format!("{}_{name}", kind.c_type());
        }
        self.line(format!("{name} = SUCCEEDED(hr) ? out : NULL;"));
        self.variables.insert(name.clone(), declare(&name));
        self.bound.insert(handle, (name, kind));
        self.untried.insert(handle);
    }

    fn event(&mut self, event: &Event) -> Option<()> {
        let fields = self.fields(|visitor| event.clone().fields(visitor));
        let value = |index: usize| &fields[index].1;
        let unmoved = "SWP_NOZORDER | SWP_NOACTIVATE";
        self.line(match event {
            Event::CreateWindow { .. } => format!("{} = make_window(0, {}, {});", value(0), value(2), value(1)),
            Event::MoveWindow { .. } => {
                format!("SetWindowPos({}, NULL, {}, 0, 0, SWP_NOSIZE | {unmoved});", value(0), value(1))
            }
            Event::ResizeWindow { .. } => {
                format!("SetWindowPos({}, NULL, 0, 0, {}, SWP_NOMOVE | {unmoved});", value(0), value(1))
            }
            Event::MinimizeWindow { .. } => format!("ShowWindow({}, SW_SHOWMINNOACTIVE);", value(0)),
            Event::RestoreWindow { .. } => format!("ShowWindow({}, SW_SHOWNOACTIVATE);", value(0)),
            Event::CoverWindow { cover, .. } => format!("cover({}, {});", value(0), cover.0),
            Event::DestroyWindow { .. } => format!("DestroyWindow({});", value(0)),
            Event::LoseFocus => "lose_focus();".into(),
            Event::GainFocus => "gain_focus();".into(),
            Event::ChangeMode { monitor: 0, mode: Some(_) } => format!("change_mode({});", value(1)),
            Event::Settle => "Sleep(100);".into(),
            _ => return None,
        });
        self.line(if *event == Event::Settle { "hr = D3D_OK;" } else { "hr = pump();" });
        Some(())
    }

    fn probe(&mut self, probe: &Probe) -> Option<()> {
        let look = match *probe {
            Probe::Surface { surface } if self.bound.get(&surface).is_some_and(|(_, kind)| kind.is_surface()) => {
                format!("read_surface({})", self.object(surface))
            }
            Probe::Window { window } => format!("read_screen({})", self.window(window)),
            Probe::Monitor { monitor: 0 } | Probe::Capture { monitor: 0 } => "read_screen(GetDesktopWindow())".into(),
            _ => return None,
        };
        self.line(format!("hr = {look};"));
        Some(())
    }
}
