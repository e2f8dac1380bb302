//! The DLL under test and its two entry points.

use std::cell::RefCell;
use std::ffi::{OsStr, c_void};
use std::mem::transmute;
use std::path::Path;

use flipcheck_api::{HResult, SDK_VERSION};
use windows::Win32::Graphics::Direct3D9::IDirect3D9Ex;
use windows::Win32::System::LibraryLoader::{
    GetModuleHandleW, GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LOAD_WITH_ALTERED_SEARCH_PATH, LoadLibraryExW,
};
use windows::core::{HSTRING, IUnknown, Interface, s, w};

use super::abi::com;

type Export = unsafe extern "system" fn() -> isize;
type Create = unsafe extern "system" fn(u32) -> *mut c_void;
type CreateEx = unsafe extern "system" fn(u32, Option<&mut *mut c_void>) -> u32;

pub(super) struct Library {
    create: Create,
    create_ex: Option<CreateEx>,
    pub(super) is_wine: bool,
    /// Direct3D objects that earlier cases left with no other reference. Making one takes wined3d longer than a case.
    spares: RefCell<Vec<IUnknown>>,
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
                spares: RefCell::default(),
                is_wine: system.is_ok_and(|system| GetProcAddress(system, s!("wine_get_version")).is_some()),
            })
        }
    }

    /// Keeps those of these Direct3D objects that are as good as new.
    pub(super) fn keep(&self, objects: Vec<IUnknown>) {
        let is_unshared = |object: &IUnknown| com!(object.AddRef()) == 2 && com!(object.Release()) == 1;
        self.spares.borrow_mut().extend(objects.into_iter().filter(is_unshared));
    }

    fn spare(&self, sdk_version: u32, is_ex: bool) -> Option<*mut c_void> {
        let mut spares = self.spares.borrow_mut();
        let fits = |spare: &IUnknown| sdk_version == SDK_VERSION && spare.cast::<IDirect3D9Ex>().is_ok() == is_ex;
        spares.iter().position(fits).map(|place| spares.swap_remove(place).into_raw())
    }

    /// `Direct3DCreate9`, in the shape of every other creator.
    pub(super) fn create(&self, sdk_version: u32, out: &mut *mut c_void) -> HResult {
        // SAFETY: it takes no pointer.
        *out = self.spare(sdk_version, false).unwrap_or_else(|| unsafe { (self.create)(sdk_version) });
        if out.is_null() { HResult::NOTAVAILABLE } else { HResult::OK }
    }

    pub(super) fn create_ex(&self, sdk_version: u32, mut out: Option<&mut *mut c_void>) -> HResult {
        if let Some(out) = &mut out
            && let Some(spare) = self.spare(sdk_version, true)
        {
            **out = spare;
            return HResult::OK;
        }
        // SAFETY: `out` is a pointer variable of ours, or the NULL that the script asked for.
        self.create_ex.map_or(HResult::NOTAVAILABLE, |create| HResult(unsafe { create(sdk_version, out) }))
    }
}
