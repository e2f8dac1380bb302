//! The threads that a case calls from. One runs at a time.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use windows::Win32::UI::WindowsAndMessaging::{MSG, PM_NOREMOVE, PM_QS_SENDMESSAGE, PeekMessageW};

use super::{Played, Stop};

const MOST_THREADS: usize = 64;

/// A closure on the main thread's stack, and a channel that closes once it has run.
struct Job(*mut dyn FnMut(), Sender<()>);

// SAFETY: the main thread touches nothing that the closure borrows until the job is dropped.
unsafe impl Send for Job {}

#[derive(Default)]
pub(super) struct Threads {
    current: u32,
    /// Every thread but 0, which is the main one and owns the windows.
    workers: HashMap<u32, Sender<Job>>,
}

impl Threads {
    pub(super) fn switch(&mut self, id: u32) -> Played<()> {
        if id != 0 && !self.workers.contains_key(&id) {
            if self.workers.len() == MOST_THREADS {
                return Err(Stop::Unsupported("the case has too many threads"));
            }
            let (sender, jobs) = mpsc::channel();
            std::thread::spawn(move || {
                while let Some(Job(closure, _done)) = receive(&jobs) {
                    // SAFETY: `run` waits for `_done` to close.
                    unsafe { (*closure)() }
                }
            });
            self.workers.insert(id, sender);
        }
        self.current = id;
        Ok(())
    }

    pub(super) fn run<T>(&self, mut work: impl FnMut() -> T) -> T {
        let Some(worker) = self.workers.get(&self.current) else { return work() };
        let mut result = None;
        let closure: &mut dyn FnMut() = &mut || result = Some(work());
        // SAFETY: only the lifetime changes, and the closure is not called after the wait below.
        let closure = unsafe { std::mem::transmute::<&mut dyn FnMut(), *mut (dyn FnMut() + 'static)>(closure) };
        let (done, finished) = mpsc::channel();
        worker.send(Job(closure, done)).expect("a worker outlives its channel");
        receive(&finished);
        result.expect("a worker runs every job")
    }
}

/// Waits on a channel. Meanwhile it answers what is sent to this thread's windows, as the thread that runs waits for that.
fn receive<T>(channel: &Receiver<T>) -> Option<T> {
    loop {
        match channel.recv_timeout(Duration::from_millis(5)) {
            Err(RecvTimeoutError::Timeout) => {
                // SAFETY: the message is ours.
                let _ = unsafe { PeekMessageW(&mut MSG::default(), None, 0, 0, PM_NOREMOVE | PM_QS_SENDMESSAGE) };
            }
            received => return received.ok(),
        }
    }
}
