//! One runner process, and the pipes to it.

use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use flipcheck_runner::wire::{self, Answer, Request};

use super::{Runtime, TargetError};

/// A cold Wine on a busy machine starts well within this.
const START_LIMIT: Duration = Duration::from_secs(120);

pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    answers: Receiver<io::Result<Answer>>,
}

/// Environment variables, with their values.
pub(super) type Settings = &'static [(&'static str, &'static str)];

/// Sets the variables that the user has not set.
pub(super) fn by_default(command: &mut Command, settings: Settings) -> &mut Command {
    command.envs(settings.iter().copied().filter(|(name, _)| std::env::var_os(name).is_none()))
}

/// Keeps the terminal's Ctrl-C from a child, which would look like its crash. It ends when its input closes instead.
pub(super) fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped())
}

impl Process {
    pub(super) fn start(runtime: &Runtime, settings: Settings) -> Result<Self, TargetError> {
        let mut child = detach(by_default(&mut runtime.runner(), settings)).spawn()?;
        let requests = child.stdin.take().expect("the input is piped");
        let mut pipe = BufReader::new(child.stdout.take().expect("the output is piped"));
        let ((greeter, greeting), (answerer, answers)) = (mpsc::channel(), mpsc::channel());
        // A pipe cannot be read with a time limit, and a channel can.
        std::thread::spawn(move || {
            let _ = greeter.send(wire::receive::<String>(&mut pipe));
            std::iter::from_fn(|| wire::receive(&mut pipe).transpose()).try_for_each(|answer| answerer.send(answer))
        });
        let process = Self { child, requests, answers };
        let program = runtime.program().display();
        Err(TargetError::Unavailable(match greeting.recv_timeout(START_LIMIT) {
            Ok(Ok(Some(words))) if words == wire::vocabulary() => return Ok(process),
            Ok(Ok(Some(_))) => format!("{program} belongs to another version of flipcheck: run `make peers` again"),
            _ => format!("{program} does not start: set WINEDEBUG=err+all to see why"),
        }))
    }

    /// The answer, or `None` if none came within `limit`.
    pub(super) fn ask(&mut self, request: &Request, limit: Duration) -> io::Result<Option<Answer>> {
        // A process that is gone may have left its last words, which say more than a broken pipe.
        let _ = wire::send(&mut self.requests, request);
        match self.answers.recv_timeout(limit) {
            Ok(answer) => answer.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Ok(Some(Answer::Crashed("the process ended".into()))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
