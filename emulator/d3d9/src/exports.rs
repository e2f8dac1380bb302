//! The functions that `d3d9.dll` exports.
#![allow(non_snake_case, reason = "the SDK's own spelling")]

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering};

use flipcheck_api::{HResult, Method};
use windows::core::HRESULT;

use crate::abi::Argument;
use crate::interfaces::Kind;
use crate::shell::enter;

/// # Safety
/// `out` is NULL or can be written.
unsafe fn create(method: Method, out: *mut *mut c_void) -> Result<HResult, HResult> {
    enter(method.name(), ptr::null_mut(), |shell| {
        // SAFETY: the caller's promise.
        let out = unsafe { out.take(shell) }?;
        shell.look_around();
        shell.create(method, Kind::Direct3D, &out)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Direct3DCreate9(sdk_version: u32) -> *mut c_void {
    let mut object = ptr::null_mut();
    // SAFETY: the output is ours.
    let _ = unsafe { create(Method::Direct3DCreate9 { sdk_version }, &raw mut object) };
    object
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Direct3DCreate9Ex(sdk_version: u32, out: *mut *mut c_void) -> HRESULT {
    // SAFETY: the caller keeps to the SDK's contract.
    unsafe { create(Method::Direct3DCreate9Ex { sdk_version }, out) }.unwrap_or_else(|failure| failure).into()
}

/// How many profiler events are open. No profiler listens, so this is all that they do.
static OPEN_EVENTS: AtomicI32 = AtomicI32::new(0);

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_BeginEvent(_color: u32, _name: *const u16) -> i32 {
    OPEN_EVENTS.fetch_add(1, Ordering::Relaxed)
}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_EndEvent() -> i32 {
    OPEN_EVENTS.fetch_sub(1, Ordering::Relaxed).wrapping_sub(1)
}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_SetMarker(_color: u32, _name: *const u16) {}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_SetRegion(_color: u32, _name: *const u16) {}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_SetOptions(_options: u32) {}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_QueryRepeatFrame() -> i32 {
    0
}

#[unsafe(no_mangle)]
extern "system" fn D3DPERF_GetStatus() -> u32 {
    0
}
