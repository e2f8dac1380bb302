//! The DLL under test and its two entry points.

use std::ffi::{OsStr, c_void};
use std::mem::transmute;
use std::path::Path;

use flipcheck_api::HResult;
use windows::Win32::System::LibraryLoader::{
    GetModuleHandleW, GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LOAD_WITH_ALTERED_SEARCH_PATH, LoadLibraryExW,
};
use windows::core::{HSTRING, s, w};

use super::abi::Out;

type Export = unsafe extern "system" fn() -> isize;
type Create = unsafe extern "system" fn(u32) -> *mut c_void;
type CreateEx = unsafe extern "system" fn(u32, Out) -> u32;

pub(super) struct Library {
    create: Create,
    create_ex: Option<CreateEx>,
    pub(super) is_wine: bool,
}

impl Library {
    pub(super) fn load(path: &OsStr) -> Result<Self, String> {
        // A bare name is the system's DLL, even if another lies beside the runner.
        let search =
            if Path::new(path).is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { LOAD_LIBRARY_SEARCH_SYSTEM32 };
        // SAFETY: running this DLL is what the user asked for. It is never unloaded, and the SDK fixes the signatures.
        unsafe {
            let module = LoadLibraryExW(&HSTRING::from(path), None, search)
                .map_err(|error| format!("it does not load: {error}"))?;
            let create = GetProcAddress(module, s!("Direct3DCreate9")).ok_or("it has no Direct3DCreate9")?;
            let create_ex = GetProcAddress(module, s!("Direct3DCreate9Ex"));
            let system = GetModuleHandleW(w!("ntdll.dll"));
            Ok(Self {
                create: transmute::<Export, Create>(create),
                create_ex: create_ex.map(|export| transmute::<Export, CreateEx>(export)),
                is_wine: system.is_ok_and(|system| GetProcAddress(system, s!("wine_get_version")).is_some()),
            })
        }
    }

    /// `Direct3DCreate9`, in the shape of every other creator.
    pub(super) fn create(&self, sdk_version: u32, out: &mut *mut c_void) -> HResult {
        // SAFETY: it takes no pointer.
        *out = unsafe { (self.create)(sdk_version) };
        if out.is_null() { HResult::NOTAVAILABLE } else { HResult::OK }
    }

    pub(super) fn create_ex(&self, sdk_version: u32, out: Out) -> HResult {
        // SAFETY: `out` is a pointer variable of ours, or the NULL that the script asked for.
        self.create_ex.map_or(HResult::NOTAVAILABLE, |create| HResult(unsafe { create(sdk_version, out) }))
    }
}
