//! A real `d3d9.dll` as a target, through the runner.

mod desktop;
mod files;
mod process;
mod runtime;

use std::time::Duration;

use flipcheck_api::{Event, Hardware, Input};
pub use flipcheck_runner::wire::NEVER_PLAYED;
use flipcheck_runner::wire::{Answer, Request};

pub use self::desktop::Desktop;
use self::process::{Process, Settings};
pub use self::runtime::Runtime;
use super::{Response, Target, TargetError, TargetSpec};

/// A call that takes longer has hung. Honest ones take seconds at most, even on a busy machine.
const CALL_LIMIT: Duration = Duration::from_secs(20);
const TIMING_LIMIT: Duration = Duration::from_secs(3600);

/// No call tells when a driver's own thread has put a frame on the screen. A case that confirms a finding waits this long.
const PATIENCE: Duration = Duration::from_millis(300);

/// Runtimes leak, so a process plays no more cases than this.
const CASES_PER_PROCESS: u32 = 300;

/// Small cases go faster on one thread, and a crash then comes in the call that causes it.
const FOR_JUDGING: Settings = &[("WINE_D3D_CONFIG", "csmt=0"), ("LP_NUM_THREADS", "0")];

pub(super) fn open(spec: &TargetSpec) -> Result<Box<dyn Target>, TargetError> {
    open_with(spec, FOR_JUDGING)
}

/// Opens a real target with the threads that its users have, for measuring its speed.
pub fn open_for_timing(spec: &TargetSpec) -> Result<Box<dyn Target>, TargetError> {
    open_with(spec, &[])
}

fn open_with(spec: &TargetSpec, settings: Settings) -> Result<Box<dyn Target>, TargetError> {
    let runtime = Runtime::for_runner(spec)?;
    let mut process = Process::start(&runtime, settings)?;
    let (hardware, paced) = match process.ask(&Request::Describe, CALL_LIMIT)? {
        Some(Answer::Described { hardware, paced }) => (*hardware, paced),
        other => return Err(unusable(spec, other)),
    };
    let (name, spec, process) = (spec.to_string(), spec.clone(), Some(process));
    let mut target = RunnerTarget {
        process,
        runtime,
        settings,
        spec,
        name,
        hardware,
        paced,
        case: Case::Played,
        cases_left: CASES_PER_PROCESS,
        is_isolated: false,
    };
    target.restart(None)?;
    Ok(Box::new(target))
}

fn unusable(spec: &TargetSpec, answer: Option<Answer>) -> TargetError {
    TargetError::Unavailable(match answer {
        Some(Answer::Failed(why)) => format!("{spec} cannot be judged: {why}"),
        Some(Answer::Crashed(how)) => format!("{spec} crashes as it starts: {how}"),
        _ => format!("{spec} hangs as it starts"),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Fresh,
    Played,
    /// The desktop's stored mode was changed, and only the process that did so can put it back.
    ChangedMode,
}

struct RunnerTarget {
    /// `None` after a crash or a hang. It is declared before the runtime so that it ends first.
    process: Option<Process>,
    runtime: Runtime,
    settings: Settings,
    spec: TargetSpec,
    name: String,
    hardware: Hardware,
    paced: bool,
    case: Case,
    cases_left: u32,
    is_isolated: bool,
}

impl RunnerTarget {
    fn ask(&mut self, request: &Request, limit: Duration) -> Result<Option<Answer>, TargetError> {
        let gone = || Ok(Some(Answer::Crashed("it had died before".into())));
        let answer = self.process.as_mut().map_or_else(gone, |process| process.ask(request, limit))?;
        if matches!(answer, None | Some(Answer::Crashed(_))) {
            self.process = None;
        }
        Ok(answer)
    }

    fn renew(&mut self) -> Result<(), TargetError> {
        self.process = None;
        self.process = Some(Process::start(&self.runtime, self.settings)?);
        self.cases_left = CASES_PER_PROCESS;
        match self.end_case()? {
            Some(Answer::Ready) => Ok(()),
            other => Err(unusable(&self.spec, other)),
        }
    }

    fn end_case(&mut self) -> Result<Option<Answer>, TargetError> {
        let patience = if self.is_isolated { PATIENCE } else { Duration::ZERO };
        self.ask(&Request::Restart { paced: self.paced, patience }, CALL_LIMIT)
    }
}

impl Target for RunnerTarget {
    fn name(&self) -> &str {
        &self.name
    }

    fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError> {
        if hardware.is_some_and(|hardware| *hardware != self.hardware) {
            return Err(TargetError::OtherHardware);
        }
        let is_tidy = self.case == Case::Fresh || self.end_case()? == Some(Answer::Ready);
        if !is_tidy && self.case == Case::ChangedMode {
            self.runtime = Runtime::for_runner(&self.spec)?;
        }
        if !is_tidy || self.is_isolated || self.cases_left == 0 {
            // A process can be caught by its predecessor's end, so one failure to start says nothing.
            self.renew().or_else(|_| self.renew())?;
        }
        self.cases_left -= 1;
        (self.case, self.is_isolated) = (Case::Fresh, false);
        Ok(())
    }

    fn isolate(&mut self) {
        self.is_isolated = true;
    }

    fn apply(&mut self, input: &Input) -> Result<Response, TargetError> {
        if matches!(input, Input::Event(Event::ChangeMode { .. })) {
            self.case = Case::ChangedMode;
        } else if self.case == Case::Fresh {
            self.case = Case::Played;
        }
        Ok(match self.ask(&Request::Apply(input.clone()), CALL_LIMIT)? {
            Some(Answer::Reply(reply)) => Response::Reply(reply),
            Some(Answer::Unsupported(why)) => Response::Unsupported(why),
            Some(Answer::Crashed(how)) => Response::Crashed(how),
            None => Response::Hung,
            other => return Err(unusable(&self.spec, other)),
        })
    }

    fn time(&mut self, frames: &[Vec<Input>]) -> Result<Vec<Duration>, TargetError> {
        self.case = Case::Played;
        match self.ask(&Request::Time(frames.to_vec()), TIMING_LIMIT)? {
            Some(Answer::Times(times)) => Ok(times),
            Some(Answer::Failed(why) | Answer::Crashed(why)) => Err(TargetError::Failed(why)),
            _ => Err(TargetError::Failed("it hung".into())),
        }
    }
}
