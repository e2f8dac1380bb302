//! Asks the model what is wrong with present parameters, by stepping a creation.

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

/// One finding for each rule that `text` breaks on any of `runtimes`, and a line on what each may answer.
pub(super) fn judge(text: &str, runtimes: &[Runtime], readings: &Readings) -> anyhow::Result<Report> {
    let typed = parse_creation(text)?;
    let mut report = Report::new("explain");
    let mut broken: Vec<(Finding, Vec<&str>)> = Vec::new();
    for &runtime in runtimes {
        let (hardware, inputs) = creation(&typed, runtime)?;
        let (outcomes, input) = (outcomes(&hardware, readings, &inputs), &inputs[inputs.len() - 1]);
        report.summary.push(format!("{} gives {}", input.name(), results(&outcomes)));
        for (rule, severity) in faults(&outcomes) {
            match broken.iter_mut().find(|(finding, _)| finding.rule == rule) {
                Some((_, methods)) if methods.contains(&input.name()) => {}
                Some((finding, methods)) => {
                    methods.push(input.name());
                    (finding.severity, finding.evidence) = (finding.severity.min(severity), rule.evidence());
                }
                None => {
                    let finding = Finding::new(rule, Party::Caller, 0, input, String::new());
                    broken.push((
                        Finding { severity, evidence: rule.evidence_on(runtime), ..finding },
                        vec![input.name()],
                    ));
                }
            }
        }
    }
    for (finding, methods) in broken {
        let message = format!("{}: {}", methods.join(" and "), finding.rule.rule().map_or("", Rule::statement));
        report.add("model", Entry { finding: Finding { message, ..finding }, file: None, script: None });
    }
    Ok(report)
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

/// The outcomes of the last of `inputs`, after the first outcome of each of the others.
fn outcomes(hardware: &Hardware, readings: &Readings, inputs: &[Input]) -> Vec<Outcome> {
    inputs.iter().fold(Vec::new(), |before: Vec<Outcome>, input| {
        let state = before.into_iter().next().map_or_else(|| State::new(hardware), |outcome| outcome.state);
        step(hardware, readings, &state, input)
    })
}

/// Each rule that is breached, and the rule that makes the creation fail under every reading without being breached.
fn faults(outcomes: &[Outcome]) -> Vec<(Rule, Severity)> {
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
    let mut faults: Vec<_> =
        breaches.chain(refusals.into_iter().flatten().take(1).map(|rule| (rule, Severity::Error))).collect();
    faults.sort();
    faults
}

fn results(outcomes: &[Outcome]) -> String {
    let codes = outcomes.iter().map(|outcome| match &outcome.answer {
        Answer::Reply(expected) => Some(expected.codes),
        Answer::Blocked | Answer::Undefined => None,
    });
    let codes = codes.reduce(|all, more| Some(all? | more?)).flatten();
    codes.map_or_else(|| "anything".to_owned(), |codes| codes.to_string())
}
