//! Looks at surfaces and at the screen, by calls that leave the case's state as it was.

use std::ptr;
use std::time::Instant;

use flipcheck_api::{
    Filter, Format, HResult, Handle, LockFlags, MultiSample, Output, Pool, Probe, Rect, Reply, SurfaceDesc, SwapEffect,
    Usage,
};
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::Interface;

use super::abi::{Cross, Out, com};
use super::calls::{Lock, REFRESH};
use super::{NO_MEANS, Played, Stop, World};

const UNREADABLE: Stop = Stop::Unsupported("the API offers no way to read this surface now");
const NOTHING_THERE: Stop = Stop::Refused(HResult::E_INVALIDARG);

/// Makes an object for the runner's own use.
pub(super) fn owned<I: Interface>(create: impl FnOnce(Out) -> HResult) -> Option<I> {
    let mut pointer = ptr::null_mut();
    // SAFETY: the call succeeded and gave a reference to this interface.
    (create(&mut pointer).succeeded() && !pointer.is_null()).then(|| unsafe { I::from_raw(pointer) })
}

fn render_target(device: &IDirect3DDevice9, width: u32, height: u32, format: Format) -> Option<IDirect3DSurface9> {
    let (none, unshared) = (MultiSample::NONE, ptr::null_mut());
    owned(|out| com!(device.CreateRenderTarget(width, height, format, none, 0u32, false, out, unshared)))
}

fn read_locked(surface: &IDirect3DSurface9) -> Played {
    let lock = Lock::take(surface, None, LockFlags::READONLY).map_err(|_| UNREADABLE)?;
    let pixels = lock.read();
    com!(surface.UnlockRect());
    pixels
}

fn read_target(device: &IDirect3DDevice9, target: &IDirect3DSurface9, desc: SurfaceDesc) -> Played {
    let SurfaceDesc { width, height, format, .. } = desc;
    let (pool, unshared) = (Pool::SYSTEMMEM, ptr::null_mut());
    let copy = owned(|out| com!(device.CreateOffscreenPlainSurface(width, height, format, pool, out, unshared)));
    let copy: IDirect3DSurface9 = copy.ok_or(UNREADABLE)?;
    if com!(device.GetRenderTargetData(target.as_raw(), copy.as_raw())).failed() {
        return Err(UNREADABLE);
    }
    read_locked(&copy)
}

fn read_resolved(device: &IDirect3DDevice9, surface: &IDirect3DSurface9, desc: SurfaceDesc) -> Played {
    let target = render_target(device, desc.width, desc.height, desc.format).ok_or(UNREADABLE)?;
    let whole = ptr::null();
    if com!(device.StretchRect(surface.as_raw(), whole, target.as_raw(), whole, Filter::NONE)).failed() {
        return Err(UNREADABLE);
    }
    read_target(device, &target, desc)
}

/// Waits for all that the device was given. A read-back comes after it; an event query may not wait for a present.
fn drain(device: &IDirect3DDevice9) {
    let desc = SurfaceDesc { width: 1, height: 1, format: Format::X8R8G8B8, ..SurfaceDesc::default() };
    if let Some(target) = render_target(device, desc.width, desc.height, desc.format) {
        com!(device.ColorFill(target.as_raw(), ptr::null(), 0u32));
        let _ = read_target(device, &target, desc);
    }
}

impl World<'_> {
    pub(super) fn probe(&mut self, probe: &Probe) -> Played {
        let place = match *probe {
            Probe::Surface { surface } => return self.read_surface(surface),
            Probe::OpenShared { .. } => return Err(Stop::Unsupported(NO_MEANS)),
            Probe::Window { window } => self.desktop.intact_area(window)?,
            Probe::Monitor { monitor } | Probe::Capture { monitor } => self.desktop.intact_monitor(monitor)?,
        };
        // A copy of the screen is what a capture gets on Windows, and what the user sees under Wine.
        if self.desktop.has_protection && matches!(probe, Probe::Capture { .. }) == self.library.is_wine {
            return Err(Stop::Unsupported("protected content cannot be looked at in this way here"));
        }
        self.read_screen(place.ok_or(NOTHING_THERE)?)
    }

    pub(super) fn drain(&mut self) {
        for id in self.objects.devices() {
            if let (Ok(device), false) = (self.objects.get::<IDirect3DDevice9>(id), self.objects[id].broken) {
                drain(&device);
            }
        }
    }

    /// Waits until every presented frame is on the screen.
    pub(super) fn settle(&mut self) {
        self.drain();
        if let Some(shown_by) = self.shown_by {
            // A compositor shows a frame up to two refreshes late.
            std::thread::sleep((shown_by + REFRESH * 2).saturating_duration_since(Instant::now()));
        }
    }

    fn read_screen(&mut self, place: Rect) -> Played {
        if self.desktop.has_gamma && self.is_full_screen() {
            return Err(Stop::Unsupported("whether a copy of the screen includes gamma depends on the driver"));
        }
        if !self.library.is_wine && self.any_device(|params| params.swap_effect == SwapEffect::OVERLAY) {
            return Err(Stop::Unsupported("a copy of the screen leaves out the overlay"));
        }
        self.settle();
        std::thread::sleep(self.patience);
        let image = super::desktop::capture(place).ok_or(Stop::Unsupported("the screen cannot be copied"))?;
        Ok(Reply::ok(Output::Pixels { image }))
    }

    fn read_surface(&mut self, handle: Handle) -> Played {
        let id = self.objects.find(handle)?.ok_or(NOTHING_THERE)?;
        let surface = self.objects.get::<IDirect3DSurface9>(id).map_err(|_| NOTHING_THERE)?;
        let owner = self.objects.device_of(id).filter(|&device| !self.objects[device].broken).ok_or(UNREADABLE)?;
        if self.objects[id].lock.is_some() || self.objects[id].dc.is_some() {
            return Err(UNREADABLE);
        }
        let (device, mut desc) = (self.objects.get::<IDirect3DDevice9>(owner)?, D3DSURFACE_DESC::default());
        com!(surface.GetDesc(&mut desc));
        let desc = desc.cross();
        let lockable_depth = [Format::D16_LOCKABLE, Format::D32F_LOCKABLE, Format::D32_LOCKABLE, Format::S8_LOCKABLE];
        match (desc.usage.contains(Usage::RENDERTARGET), desc.multisample) {
            // A DLL that locks another depth format shows a layout of its own.
            _ if Format::DEPTH_STENCILS.contains(&desc.format) && !lockable_depth.contains(&desc.format) => {
                Err(UNREADABLE)
            }
            (true, MultiSample::NONE) => read_target(&device, &surface, desc),
            (true, _) => read_resolved(&device, &surface, desc),
            (false, _) => read_locked(&surface).or_else(|_| read_resolved(&device, &surface, desc)),
        }
    }
}
