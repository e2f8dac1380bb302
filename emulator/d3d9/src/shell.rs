//! The one emulator of the process, and the lock under which every call reaches it.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};
use std::{env, io::Write};

use flipcheck_api::{Call, Event, HResult, Handle, Input, Method, Output, Reply};
use flipcheck_emulator::{Backend, Emulator};
use windows::Win32::System::Threading::GetCurrentThreadId;

use crate::desktop::{self, Desktop};
use crate::interfaces::Kind;
use crate::log;
use crate::objects::Objects;
use crate::schedule::{Mishap, Schedule};

/// How long a scheduled occlusion lasts. It goes by the clock, since an occluded program may stop presenting.
const OCCLUSION: Duration = Duration::from_millis(500);

/// A failure, and its cause for the log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub(crate) result: HResult,
    pub(crate) cause: &'static str,
}

pub(crate) type Outcome<T = HResult> = Result<T, Refusal>;

pub(crate) const fn invalid(cause: &'static str) -> Refusal {
    Refusal { result: HResult::INVALIDCALL, cause }
}

pub(crate) const OK: Outcome = Ok(HResult::OK);

pub(crate) fn require(holds: bool, cause: &'static str) -> Outcome {
    if holds { OK } else { Err(invalid(cause)) }
}

pub(crate) struct Shell {
    pub(crate) emulator: Emulator,
    pub(crate) objects: Objects,
    pub(crate) desktop: Desktop,
    /// The object whose method is running.
    pub(crate) this: Handle,
    pub(crate) has_drawn: bool,
    /// The performance counter when the emulator's clock started.
    pub(crate) epoch: i64,
    thread: u32,
    schedule: Schedule,
    occluded_until: Option<Instant>,
    /// Whether the thread that shows queued frames waits to be woken.
    pump_sleeps: bool,
    later: Vec<Box<dyn FnOnce() + Send>>,
}

static SHELL: Mutex<Option<Shell>> = Mutex::new(None);
static FRAMES_QUEUED: Condvar = Condvar::new();

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs the method `name` of the object at `this`, which is NULL for a function. A refusal is logged.
pub(crate) fn enter<T>(
    name: &str,
    this: *mut c_void,
    method: impl FnOnce(&mut Shell) -> Outcome<T>,
) -> Result<T, HResult> {
    let mut kind = None;
    let outcome = if INSIDE.get() {
        Err(invalid("Direct3D was called from inside a Direct3D call"))
    } else {
        visit(lock(), |shell| {
            shell.this = if this.is_null() { Handle::NULL } else { shell.objects.at(this)? };
            kind = shell.objects.get(shell.this).ok().map(|object| object.kind);
            method(shell)
        })
    };
    outcome.map_err(|Refusal { result, cause }| {
        let (interface, colons) = kind.map_or(("", ""), |kind: Kind| (kind.name(), "::"));
        log::line(format_args!("{interface}{colons}{name}: {result}: {cause}"));
        result
    })
}

/// Takes in what has happened on the desktop, unless a call is running: that call or the next then does.
pub(crate) fn catch_up_if_free() {
    let guard = match SHELL.try_lock() {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return,
    };
    let _ = visit(guard, |_| OK);
}

/// Runs `work` on the shell, from a task of [`Shell::later`].
pub(crate) fn come_back(work: impl FnOnce(&mut Shell)) {
    let _ = visit(lock(), |shell| {
        work(shell);
        OK
    });
}

fn lock() -> MutexGuard<'static, Option<Shell>> {
    SHELL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn visit<T>(mut guard: MutexGuard<'_, Option<Shell>>, work: impl FnOnce(&mut Shell) -> Outcome<T>) -> Outcome<T> {
    INSIDE.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let shell = match &mut *guard {
            Some(shell) => shell,
            unstarted => unstarted.insert(Shell::start().map_err(refuse_to_start)?),
        };
        shell.before();
        let outcome = work(shell);
        shell.after();
        outcome
    }));
    let later = guard.as_mut().map(|shell| std::mem::take(&mut shell.later));
    drop(guard);
    INSIDE.set(false);
    later.into_iter().flatten().for_each(|task| task());
    let bug = Refusal { result: HResult::DRIVERINTERNALERROR, cause: "flipcheck has a bug, told on standard error" };
    outcome.unwrap_or(Err(bug))
}

/// A wrong setting stops the program where it can be seen, and is not quietly passed over.
fn refuse_to_start(why: String) -> Refusal {
    let _ = writeln!(std::io::stderr(), "flipcheck: {why}");
    log::line(format_args!("{why}"));
    Refusal { result: HResult::NOTAVAILABLE, cause: "the DLL cannot start" }
}

/// Shows the frames that come due while the program makes no call.
fn pump() {
    loop {
        let mut wait = None;
        come_back(|shell| {
            wait = shell.pump();
            shell.pump_sleeps = wait.is_none();
        });
        match wait {
            Some(wait) => std::thread::sleep(wait),
            None => {
                drop(FRAMES_QUEUED.wait_while(lock(), |shell| shell.as_ref().is_some_and(|shell| shell.pump_sleeps)))
            }
        }
    }
}

impl Shell {
    fn start() -> Result<Self, String> {
        let setting = |name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let schedule = Schedule::parse(&setting("FLIPCHECK_EVENTS"))?;
        let backend = match setting("FLIPCHECK_BACKEND").trim().trim_matches('"').to_ascii_lowercase().as_str() {
            "" => Backend::Auto,
            "cpu" => Backend::Cpu,
            "vulkan" => Backend::Vulkan,
            other => return Err(format!("FLIPCHECK_BACKEND is `{other}`, and must be cpu or vulkan")),
        };
        let (desktop, hardware) = Desktop::new().ok_or("there is no monitor with a 16- or 32-bit mode")?;
        let emulator = Emulator::new(hardware, backend).map_err(|error| error.to_string())?;
        desktop::pin_module();
        std::thread::Builder::new().name("flipcheck".into()).spawn(pump).map_err(|error| error.to_string())?;
        Ok(Self {
            emulator,
            objects: Objects::new(),
            desktop,
            this: Handle::NULL,
            has_drawn: false,
            epoch: desktop::performance_counter().0,
            thread: 0,
            schedule,
            occluded_until: None,
            pump_sleeps: false,
            later: Vec::new(),
        })
    }

    fn before(&mut self) {
        // SAFETY: it takes nothing.
        let id = unsafe { GetCurrentThreadId() };
        if std::mem::replace(&mut self.thread, id) != id {
            self.happen(Event::Thread { id });
        }
        if self.occluded_until.take_if(|until| *until <= Instant::now()).is_some() {
            self.happen(Event::LockScreen { on: false });
        }
        self.take_notices();
    }

    fn after(&mut self) {
        self.release_unbound();
        self.reflect();
        // Any call may have shown frames that were queued.
        if !self.pump_sleeps {
            desktop::flush();
        }
    }

    /// Has `task` run once the lock is released, before the call returns. Whatever can run the program's own code
    /// goes here: a message to a window, or a call to an object that is not ours.
    pub(crate) fn later(&mut self, task: impl FnOnce() + Send + 'static) {
        self.later.push(Box::new(task));
    }

    /// Shows the frames that are due, and says how soon the next one is.
    fn pump(&mut self) -> Option<Duration> {
        let wait = self.emulator.pump();
        desktop::flush();
        wait
    }

    pub(crate) fn happen(&mut self, event: Event) {
        self.emulator.apply(&Input::Event(event));
    }

    pub(crate) fn apply(&mut self, call: Call) -> Reply {
        let reply = self.emulator.apply(&Input::Call(call));
        self.bury_the_dead();
        reply
    }

    /// The result of the emulator's last answer, with its cause if it is a failure.
    pub(crate) fn judged(&self, result: HResult) -> Outcome {
        if result.succeeded() {
            Ok(result)
        } else {
            Err(Refusal { result, cause: self.emulator.refusal().unwrap_or("") })
        }
    }

    /// Calls a method that gives no object, and has it succeed.
    pub(crate) fn ask(&mut self, this: Handle, method: Method) -> Outcome<Output> {
        let reply = self.apply(Call::new(this, method));
        self.judged(reply.result).map(|_| reply.output)
    }

    /// Calls a method of this object that has no output.
    pub(crate) fn run(&mut self, method: Method) -> Outcome {
        let result = self.apply(Call::new(self.this, method)).result;
        self.judged(result)
    }

    /// Presents, after the mishaps that are scheduled for this present.
    pub(crate) fn present(&mut self, method: Method) -> Outcome {
        self.schedule.presents += 1;
        while let Some(mishap) = self.schedule.due() {
            log::line(format_args!("present {}: {}, as scheduled", self.schedule.presents, mishap.name()));
            let event = match mishap {
                Mishap::Lose => Event::OtherHang,
                Mishap::Hang => Event::Hang { device: self.objects.get(self.this)?.device },
                Mishap::Remove => Event::RemoveDriver,
                Mishap::Occlude => {
                    self.occluded_until = Some(Instant::now() + OCCLUSION);
                    Event::LockScreen { on: true }
                }
            };
            self.happen(event);
        }
        self.look_at_windows();
        let outcome = self.run(method);
        if self.pump().is_some() && std::mem::take(&mut self.pump_sleeps) {
            FRAMES_QUEUED.notify_one();
        }
        outcome
    }
}

/// The output of a call that succeeded, taken apart.
macro_rules! output {
    ($output:expr, $pattern:pat => $value:expr) => {
        match $output {
            $pattern => $value,
            other => unreachable!("the emulator gave {other:?}"),
        }
    };
}
pub(crate) use output;
