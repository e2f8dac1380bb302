//! The Windows side: the loop that serves requests, and the world that a case plays in.

mod abi;
mod calls;
mod crash;
mod desktop;
mod hardware;
mod library;
mod objects;
mod probes;
mod threads;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader};
use std::os::windows::io::AsHandle;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use flipcheck_api::{Event, HResult, Input, Reply};
use windows::Win32::System::Console::{GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

use self::desktop::Desktop;
use self::library::Library;
use self::objects::Objects;
use self::threads::Threads;
use crate::wire::{self, Answer, Request};

/// The pipe to `flipcheck`. It is global so that a crash on any thread can be told.
static ANSWERS: OnceLock<File> = OnceLock::new();

const NO_MEANS: &str = "a program cannot bring this about on a real runtime";

/// Why an input did not reach the DLL.
enum Stop {
    /// The runner cannot play it.
    Unsupported(&'static str),
    /// It makes no sense, and this is the code agreed for that.
    Refused(HResult),
}

type Played<T = Reply> = Result<T, Stop>;

/// Everything that one case has made.
struct World<'a> {
    library: &'a Library,
    objects: Objects,
    desktop: Desktop,
    /// When the last presented frame will surely have been shown, if the DLL waits for vertical blanks.
    shown_by: Option<Instant>,
    patience: Duration,
    /// Whether calls are being timed, so that the runner adds none of its own.
    is_timed: bool,
}

impl<'a> World<'a> {
    fn new(library: &'a Library, paced: bool) -> Self {
        let desktop = Desktop::new(std::env::var_os(crate::PRIVATE_VARIABLE).is_some());
        Self {
            library,
            objects: Objects::default(),
            desktop,
            shown_by: paced.then(Instant::now),
            patience: Duration::ZERO,
            is_timed: false,
        }
    }

    fn apply(&mut self, threads: &mut Threads, input: &Input) -> Result<Reply, &'static str> {
        let done = |()| HResult::OK.into();
        let played = match input {
            Input::Call(call) => threads.run(|| self.call(call)),
            Input::Probe(probe) => threads.run(|| self.probe(probe)),
            Input::Event(Event::Thread { id }) => {
                // A runtime without a worker of its own keeps unfinished work with the thread that gave it.
                threads.run(|| self.drain());
                threads.switch(*id).map(done)
            }
            Input::Event(Event::Settle) => {
                threads.run(|| self.settle());
                Ok(HResult::OK.into())
            }
            Input::Event(event) => self.desktop.provoke(event).map(done),
        };
        self.desktop.catch_up();
        played.or_else(|stop| match stop {
            Stop::Refused(code) => Ok(code.into()),
            Stop::Unsupported(why) => Err(why),
        })
    }

    fn time(&mut self, threads: &mut Threads, frame: &[Input]) -> Result<Duration, String> {
        let start = Instant::now();
        for input in frame {
            match self.apply(threads, input) {
                Ok(reply) if reply.result.succeeded() => {}
                Ok(reply) => return Err(format!("{} gave {}", input.name(), reply.result)),
                Err(why) => return Err(format!("{} is unsupported: {why}", input.name())),
            }
        }
        Ok(start.elapsed())
    }
}

pub(crate) fn serve(dll: &OsStr) -> ExitCode {
    if let Err(error) = answer_requests(dll) {
        eprintln!("flipcheck-runner: {error}");
    }
    crash::end_process()
}

fn tell(message: &impl serde::Serialize) -> io::Result<()> {
    wire::send(&mut ANSWERS.get().ok_or(io::ErrorKind::NotConnected)?, message)
}

fn answer_requests(dll: &OsStr) -> io::Result<()> {
    let pipe = File::from(io::stdout().as_handle().try_clone_to_owned()?);
    ANSWERS.get_or_init(|| pipe);
    // SAFETY: both are this process's own handles. From here on, whatever the DLL prints stays out of the pipe.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE)?) }?;
    tell(&wire::vocabulary())?;
    crash::report_crashes();

    let mut requests = BufReader::new(io::stdin().lock());
    let library = match Library::load(dll) {
        Ok(library) => library,
        Err(why) => return tell(&Answer::Failed(why)),
    };
    let (mut threads, mut world) = (Threads::default(), World::new(&library, false));
    while let Some(request) = wire::receive(&mut requests)? {
        tell(&match request {
            Request::Describe => hardware::describe(&mut world).unwrap_or_else(|why| Answer::Failed(why.into())),
            Request::Restart { paced, patience } => {
                library.keep(world.objects.release_all());
                drop((world, threads));
                (threads, world) = (Threads::default(), World::new(&library, paced));
                world.patience = patience;
                Answer::Ready
            }
            Request::Apply(input) => {
                world.apply(&mut threads, &input).map_or_else(|why| Answer::Unsupported(why.into()), Answer::Reply)
            }
            Request::Time(frames) => {
                world.is_timed = true;
                let times: Result<_, _> = frames.iter().map(|frame| world.time(&mut threads, frame)).collect();
                world.is_timed = false;
                times.map_or_else(Answer::Failed, Answer::Times)
            }
        })?;
    }
    Ok(())
}
