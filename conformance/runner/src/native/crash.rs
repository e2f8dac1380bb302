//! How the runner ends, by choice or not.

use std::ffi::c_void;

use windows::Win32::Foundation::{
    EXCEPTION_ACCESS_VIOLATION, EXCEPTION_INT_DIVIDE_BY_ZERO, EXCEPTION_STACK_OVERFLOW, HMODULE,
};
use windows::Win32::System::Diagnostics::Debug::{
    EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode, SetUnhandledExceptionFilter,
};
use windows::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
};
use windows::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
use windows::core::PCWSTR;

use crate::wire::Answer;

/// Makes a crash a message to `flipcheck` instead of a dialog box.
pub(super) fn report_crashes() {
    // SAFETY: the filter has the signature that Windows expects, and lives as long as the process.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(last_words));
    }
}

/// Ends the process without running any more of the DLL's code, which could hang.
pub(super) fn end_process() -> ! {
    // SAFETY: it takes no pointer.
    let _ = unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

unsafe extern "system" fn last_words(pointers: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes a valid record.
    let record = unsafe { &*(*pointers).ExceptionRecord };
    let what = match record.ExceptionCode {
        EXCEPTION_ACCESS_VIOLATION => "access violation".into(),
        EXCEPTION_INT_DIVIDE_BY_ZERO => "division by zero".into(),
        EXCEPTION_STACK_OVERFLOW => "stack overflow".into(),
        code => format!("exception {:#010x}", code.0),
    };
    let place = module_at(record.ExceptionAddress).map(|name| format!(" in {name}")).unwrap_or_default();
    let _ = super::tell(&Answer::Crashed(what + &place));
    end_process()
}

fn module_at(address: *mut c_void) -> Option<String> {
    let (mut module, mut path) = (HMODULE::default(), [0; 1024]);
    // SAFETY: with this flag the name is an address that is only looked up, and both outputs are ours.
    let length = unsafe {
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, PCWSTR(address.cast()), &mut module).ok()?;
        GetModuleFileNameW(Some(module), &mut path)
    };
    String::from_utf16_lossy(&path[..length as usize]).rsplit('\\').next().map(str::to_lowercase)
}
