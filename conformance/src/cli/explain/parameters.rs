//! Asks the model what is wrong with present parameters, by stepping a creation.

use std::collections::BTreeMap;

use anyhow::bail;
use flipcheck::api::{
    Call, DisplayMode, Event, Format, Handle, Hardware, Input, MAX_WINDOW_EXTENT, Method, MultiSample, Point,
    PresentParameters, SDK_VERSION, Size, WindowId,
};
use flipcheck::finding::{Finding, Party, Severity};
use flipcheck::model::{self, Answer, Outcome, Readings, Rule, Runtime, State, step};
use flipcheck::report::{Entry, Report};
use flipcheck::script::parse_creation;

const DIRECT3D: Handle = Handle(1);
const DEVICE: Handle = Handle(2);
const WINDOWS: [WindowId; 2] = [WindowId(1), WindowId(2)];

/// One finding for each rule that `text` breaks, and a line on what the creation may answer.
///
/// With no runtime named, each that has the swap effect is asked, and what only one objects to is a warning.
pub(super) fn judge(text: &str, runtime: Option<Runtime>, readings: &Readings) -> anyhow::Result<Report> {
    let typed = parse_creation(text)?;
    let runtimes = runtime.map_or_else(|| plausible_runtimes(&typed, readings), |runtime| Ok(vec![runtime]))?;
    let mut report = Report::new("explain");
    let mut broken = BTreeMap::<Rule, Vec<Finding>>::new();
    for &runtime in &runtimes {
        let (input, outcomes) = create(&typed, runtime, readings)?;
        report.summary.push(format!("{} gives {}", input.name(), results(&outcomes)));
        for (rule, severity) in faults(&outcomes) {
            let finding = Finding::new(rule, Party::Caller, 0, &input, String::new());
            broken.entry(rule).or_default().push(Finding { severity, evidence: rule.evidence_on(runtime), ..finding });
        }
    }
    for (rule, findings) in broken {
        let methods: Vec<_> = findings.iter().map(|finding| finding.method.as_str()).collect();
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let finding = Finding {
            message: format!("{}: {}", methods.join(" and "), rule.statement()),
            severity: if errors == runtimes.len() { Severity::Error } else { Severity::Warning },
            ..findings[0].clone()
        };
        report.add("model", Entry { finding, file: None, script: None });
    }
    Ok(report)
}

/// Both runtimes, unless the swap effect alone is enough for plain Direct3D 9 to object and not 9Ex.
fn plausible_runtimes(typed: &Method, readings: &Readings) -> anyhow::Result<Vec<Runtime>> {
    let mut bare = typed.clone();
    if let Method::CreateDeviceEx { params, mode, .. } = &mut bare {
        *params = PresentParameters { swap_effect: params.swap_effect, windowed: true, ..PresentParameters::default() };
        *mode = None;
    }
    let objections = |runtime| create(&bare, runtime, readings).map(|(_, outcomes)| faults(&outcomes));
    let (nine, ex) = (objections(Runtime::Nine)?, objections(Runtime::Ex)?);
    Ok(if nine.keys().all(|rule| ex.contains_key(rule)) { vec![Runtime::Nine, Runtime::Ex] } else { vec![Runtime::Ex] })
}

/// The call that creates a device as `typed` says, and its outcomes.
fn create(typed: &Method, runtime: Runtime, readings: &Readings) -> anyhow::Result<(Input, Vec<Outcome>)> {
    let (hardware, inputs) = creation(typed, runtime)?;
    let outcomes = inputs.iter().fold(Vec::new(), |before: Vec<Outcome>, input| {
        let state = before.into_iter().next().map_or_else(|| State::new(&hardware), |outcome| outcome.state);
        step(&hardware, readings, &state, input)
    });
    Ok((inputs[inputs.len() - 1].clone(), outcomes))
}

/// A machine, and the inputs that end in creating a device on it as `typed` says.
fn creation(typed: &Method, runtime: Runtime) -> anyhow::Result<(Hardware, Vec<Input>)> {
    let &Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode } = typed else {
        bail!("these are no present parameters");
    };
    let (focus, sdk_version) = (focus.or(WINDOWS[0]), SDK_VERSION);
    let asked = DisplayMode::new(params.width, params.height, params.refresh_hz, display_format(params.format));
    let mode = mode.or((!params.windowed).then_some(DisplayMode { format: params.format, ..asked }));
    let (direct3d, device) = match runtime {
        Runtime::Nine => (
            Method::Direct3DCreate9 { sdk_version },
            Method::CreateDevice { adapter, device_type, focus, behavior, params },
        ),
        Runtime::Ex => (
            Method::Direct3DCreate9Ex { sdk_version },
            Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode },
        ),
    };
    let windows = WINDOWS.map(|window| Event::CreateWindow { window, size: Size::new(640, 480), at: Point::default() });
    let calls = [Call::giving(DIRECT3D, Handle::NULL, direct3d), Call::giving(DEVICE, DIRECT3D, device)];
    Ok((machine(&params, asked), windows.map(Input::Event).into_iter().chain(calls.map(Input::Call)).collect()))
}

/// A format that some monitor has, for a mode that the parameters ask for.
fn display_format(format: Format) -> Format {
    match format {
        Format::A8R8G8B8 => Format::X8R8G8B8,
        Format::A1R5G5B5 => Format::X1R5G5B5,
        _ => format,
    }
}

/// The user's machine is unknown, so this one has whatever a machine can have that `params` ask for.
fn machine(params: &PresentParameters, mode: DisplayMode) -> Hardware {
    let mut hardware = Hardware::default();
    let is_possible = [mode.width, mode.height].iter().all(|side| (1..=MAX_WINDOW_EXTENT).contains(side));
    if is_possible && Format::BACK_BUFFERS.contains(&mode.format) {
        let refresh_hz = if mode.refresh_hz == 0 { 60 } else { mode.refresh_hz };
        hardware.monitors[0].modes.push(DisplayMode { refresh_hz, ..mode });
    }
    if params.multisample != MultiSample::NONE && MultiSample::NAMES.name_of(params.multisample.0).is_some() {
        hardware.multisampling = vec![(params.multisample, params.quality.saturating_add(1))];
    }
    hardware
}

/// Each rule that is breached, and the rule that makes the creation fail under every reading without being breached.
fn faults(outcomes: &[Outcome]) -> BTreeMap<Rule, Severity> {
    let is_breached = |rule| outcomes.iter().all(|outcome| outcome.breaches.iter().any(|breach| breach.rule == rule));
    let breaches = outcomes.iter().flat_map(|outcome| &outcome.breaches).map(|breach| {
        let is_error = breach.severity == model::Severity::Error && is_breached(breach.rule);
        (breach.rule, if is_error { Severity::Error } else { Severity::Warning })
    });
    let refusal = |outcome: &Outcome| match &outcome.answer {
        Answer::Reply(expected) if expected.codes.iter().all(|code| code.failed()) => Some(expected.rule),
        _ => None,
    };
    let refusals: Option<Vec<_>> = outcomes.iter().map(refusal).collect();
    breaches.chain(refusals.into_iter().flatten().take(1).map(|rule| (rule, Severity::Error))).collect()
}

fn results(outcomes: &[Outcome]) -> String {
    let codes = outcomes.iter().map(|outcome| match &outcome.answer {
        Answer::Reply(expected) => Some(expected.codes),
        Answer::Blocked | Answer::Undefined => None,
    });
    let codes = codes.reduce(|all, more| Some(all? | more?)).flatten();
    codes.map_or_else(|| "anything".to_owned(), |codes| codes.to_string())
}
