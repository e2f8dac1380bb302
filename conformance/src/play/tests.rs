use flipcheck_api::{HResult, Hardware};
use flipcheck_model::Profile;

use super::*;
use crate::target::{EmulatorTarget, TargetSpec};

/// The emulator, but for one input that gets another response.
struct Except(EmulatorTarget, &'static str, Response);

impl Target for Except {
    fn name(&self) -> &str {
        "except"
    }

    fn hardware(&self) -> &Hardware {
        self.0.hardware()
    }

    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError> {
        hardware.map_or_else(|| self.0.restart(None), |_| Err(TargetError::OtherHardware))
    }

    fn apply(&mut self, input: &Input) -> Result<Response, TargetError> {
        if input.name() == self.1 { Ok(self.2.clone()) } else { self.0.apply(input) }
    }
}

const SCRIPT: &str = "\
window main 8x8
d3d = Direct3DCreate9Ex()
dev = d3d.CreateDeviceEx(hFocusWindow=main, Windowed=TRUE, SwapEffect=COPY) -> D3D_OK
look main
dev.BeginScene() -> fails";

/// How `script` ends, and the ground and line of each finding, when the input called `name` gets `response`.
fn played(script: &str, name: &'static str, response: Response) -> (End, Vec<(Ground, u64)>) {
    let mut target = Except(EmulatorTarget::open(&TargetSpec::Cpu).unwrap(), name, response);
    let played = play(&script.parse().unwrap(), &mut target, Profile::Windows.readings()).unwrap();
    (played.end, played.findings.iter().map(|finding| (finding.rule, finding.call)).collect())
}

#[test]
fn a_crash_or_a_hang_is_a_finding_that_ends_the_script() {
    assert_eq!(played(SCRIPT, "Window", Response::Crashed("fault".into())), (End::Diverged, vec![(Ground::Crash, 4)]));
    assert_eq!(played(SCRIPT, "CreateDeviceEx", Response::Hung), (End::Diverged, vec![(Ground::Hang, 3)]));
}

#[test]
fn unsupported_is_never_a_pass_and_only_a_look_is_passed_over() {
    let cannot = || Response::Unsupported("no".into());
    assert_eq!(played(SCRIPT, "CreateWindow", cannot()), (End::Unsupported("line 1: no".into()), vec![]));
    assert_eq!(
        played(SCRIPT, "Window", cannot()),
        (End::Unsupported("line 4: no".into()), vec![(Ground::Expectation, 5)])
    );
    assert!(matches!(played(&format!("hardware system=Vista\n{SCRIPT}"), "", cannot()).0, End::Unsupported(_)));
}

#[test]
fn a_reply_that_the_model_refuses_is_one_finding_under_its_rule() {
    let (end, findings) = played(SCRIPT, "CreateDeviceEx", Response::Reply(HResult::E_NOTIMPL.into()));
    assert!(matches!((end, &findings[..]), (End::Diverged, [(Ground::Rule(_), 3)])), "{findings:?}");
}
