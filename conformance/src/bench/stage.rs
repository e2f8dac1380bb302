//! A target with a real window, ready to be timed.
//!
//! A real `d3d9.dll` has its window in the runner. The emulator gets a process of its own too, so that it can be
//! put on a private display: see [`serve`](super::serve).

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use flipcheck_api::{Event, Image, Input, Output, Probe, Reply};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{WINDOW, Workload};
use crate::target::runner::{Desktop, open_for_timing};
use crate::target::{Response, Target, TargetError, TargetSpec};

/// How long a runtime's last frame may take to reach the screen.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where the emulator's window opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// On the user's display.
    Users,
    /// On an Xvfb of its own, as a peer's does.
    Private,
}

/// What the emulator's process is asked, one JSON value a line. A workload goes by its name.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Begin(String),
    Time(String, Range<u32>),
    Check(String, u32),
}

/// A target to time.
pub struct Stage {
    /// As `--target` spells it.
    pub name: String,
    /// What else its times depend on: the instruction set or driver, and the kind of display.
    pub setting: String,
    player: Player,
}

enum Player {
    Runner(Box<dyn Target>),
    Host(Box<Host>),
}

struct Host {
    process: Child,
    answers: BufReader<ChildStdout>,
    _desktop: Option<Desktop>,
}

impl Stage {
    /// Starts a target. The emulator runs in a second `flipcheck`, and wastes `slowdown` percent more time.
    pub fn open(spec: &TargetSpec, screen: Screen, slowdown: u32) -> Result<Self, TargetError> {
        let name = spec.to_string();
        if !spec.is_emulator() {
            return Ok(Self { name, setting: "the runner".into(), player: Player::Runner(open_for_timing(spec)?) });
        }
        let (program, desktop) =
            (std::env::current_exe()?, (screen == Screen::Private).then(Desktop::without_wine).transpose()?);
        let mut command = desktop.as_ref().map_or_else(|| Command::new(&program), |desktop| desktop.command(&program));
        command.args(["bench", "--serve", "--target", &name, "--plant-slowdown", &slowdown.to_string()]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().expect("the output is piped"));
        let mut host = Host { process, answers, _desktop: desktop };
        let driver: String = host.answer()?;
        let build = if cfg!(debug_assertions) { ", debug build" } else { "" };
        let setting = format!("{driver} on {}{build}", if screen == Screen::Private { "Xvfb" } else { "the desktop" });
        Ok(Self { name, setting, player: Player::Host(Box::new(host)) })
    }

    pub(super) fn begin(&mut self, workload: &Workload) -> Result<(), TargetError> {
        match &mut self.player {
            Player::Runner(target) => target.restart(None).and_then(|()| target.time(&[workload.setup()])).map(drop),
            Player::Host(host) => host.ask(&Request::Begin(workload.name.into())),
        }
    }

    /// Times some frames, and returns when the target is idle again.
    pub(super) fn time(&mut self, workload: &Workload, numbers: Range<u32>) -> Result<Vec<Duration>, TargetError> {
        match &mut self.player {
            Player::Runner(target) => {
                let times = target.time(&workload.frames(numbers))?;
                target.apply(&Input::Event(Event::Settle))?;
                Ok(times)
            }
            Player::Host(host) => host.ask(&Request::Time(workload.name.into(), numbers)),
        }
    }

    /// Checks that the window shows frame `last`.
    pub(super) fn check(&mut self, workload: &Workload, last: u32) -> Result<(), TargetError> {
        match &mut self.player {
            Player::Runner(target) => check(&mut **target, workload, last, probe),
            Player::Host(host) => host.ask(&Request::Check(workload.name.into(), last)),
        }
    }
}

/// A frame that ends its device is drawn once more, to be looked at before that end.
pub(super) fn check<T: Target + ?Sized>(
    target: &mut T,
    workload: &Workload,
    last: u32,
    look: impl Fn(&mut T) -> Result<Image, TargetError>,
) -> Result<(), TargetError> {
    if !workload.ending().is_empty() {
        target.time(&[workload.drawing(last)])?;
    }
    let start = Instant::now();
    while let Err(mismatch) = workload.check(last, &look(target)?) {
        if start.elapsed() > PATIENCE {
            return Err(TargetError::Failed(format!("on {}, {mismatch}", target.name())));
        }
    }
    target.time(&[workload.ending()]).map(drop)
}

pub(super) fn probe<T: Target + ?Sized>(target: &mut T) -> Result<Image, TargetError> {
    match target.apply(&Input::Probe(Probe::Window { window: WINDOW }))? {
        Response::Reply(Reply { output: Output::Pixels { image }, .. }) => Ok(image),
        other => Err(TargetError::Failed(format!("a look at the window {other}"))),
    }
}

impl Host {
    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, TargetError> {
        let line = serde_json::to_string(request).expect("a request is plain data") + "\n";
        self.process.stdin.as_mut().expect("the input is piped").write_all(line.as_bytes())?;
        self.answer()
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T, TargetError> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let answer = serde_json::from_str(&line).unwrap_or_else(|_| Err("the emulator's process ended".into()));
        answer.map_err(TargetError::Unavailable)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.process.wait();
    }
}
