//! Listens to the messages of the threads that own the program's windows, and leaves their procedures alone.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use windows::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::Hwnd;

/// Something that happened on the real desktop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notice {
    Focus(bool),
    Moved,
    Destroyed(Hwnd),
    Mode,
}

/// Apart from the shell, because a window's thread must never wait for a call that may be waiting for that thread.
static NOTICES: Mutex<Vec<Notice>> = Mutex::new(Vec::new());

pub(super) fn take_notices() -> Vec<Notice> {
    std::mem::take(&mut NOTICES.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The hook on each thread, by the thread's id.
#[derive(Default)]
pub(super) struct Hooks(HashMap<u32, isize>);

impl Hooks {
    /// A hook ends with the thread that set it or the one that it is on, so any earlier one is replaced.
    pub(super) fn listen_to(&mut self, thread: u32) {
        // SAFETY: the DLL is pinned, so the procedure stays. Removing a hook that has ended only fails.
        unsafe {
            let Ok(hook) = SetWindowsHookExW(WH_CALLWNDPROC, Some(procedure), None, thread) else { return };
            if let Some(earlier) = self.0.insert(thread, hook.0 as isize) {
                let _ = UnhookWindowsHookEx(HHOOK(earlier as _));
            }
        }
    }
}

unsafe extern "system" fn procedure(code: i32, word: WPARAM, long: LPARAM) -> LRESULT {
    // SAFETY: with this code, Windows passes the message that it is about to deliver.
    let message = (code == HC_ACTION as i32).then(|| unsafe { *(long.0 as *const CWPSTRUCT) });
    let notice = message.and_then(|message| match message.message {
        WM_ACTIVATEAPP => Some(Notice::Focus(message.wParam.0 != 0)),
        WM_WINDOWPOSCHANGED => Some(Notice::Moved),
        WM_NCDESTROY => Some(Notice::Destroyed(message.hwnd.into())),
        WM_DISPLAYCHANGE => Some(Notice::Mode),
        _ => None,
    });
    if let Some(notice) = notice {
        NOTICES.lock().unwrap_or_else(PoisonError::into_inner).push(notice);
        crate::shell::catch_up_if_free();
    }
    // SAFETY: the arguments are those that Windows passed.
    unsafe { CallNextHookEx(None, code, word, long) }
}
