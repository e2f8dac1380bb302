//! The methods of devices and swap chains that reset, present, and report on the display.

use std::ffi::c_void;
use std::time::{Duration, Instant};

use flipcheck_api::{
    GammaRamp, HResult, Interval, Method, Output, PresentArgs, PresentFlags, PresentParameters, Reply, WindowId,
};
use windows::Win32::Foundation::{HWND, RECT};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::RGNDATA;

use super::adapter::{reading_mode, reading_mode_ex};
use super::{count, counting, filling};
use crate::lifetimes::Id;
use crate::native::abi::{Cross, Out, RegionData, com, parameters, raw_parameters};
use crate::native::{Played, Stop, World};

/// A refresh of the slowest common monitor.
pub(in crate::native) const REFRESH: Duration = Duration::from_millis(20);

fn reading_raster(call: impl FnOnce(&mut D3DRASTER_STATUS) -> HResult) -> Reply {
    filling(call, |status| Output::Raster { in_vblank: status.InVBlank.as_bool(), scan_line: status.ScanLine })
}

impl World<'_> {
    pub(super) fn call_presenting(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let Ok(device) = self.device(this) else { return self.call_chain(this, method, out) };
        Ok(match *method {
            Method::GetDirect3D => com!(device.GetDirect3D(out)).into(),
            Method::GetDeviceCaps { .. } => filling(|caps| com!(device.GetDeviceCaps(caps)), Cross::cross),
            Method::TestCooperativeLevel => com!(device.TestCooperativeLevel()).into(),
            Method::ValidateDevice => com!(device.ValidateDevice(&mut 0)).into(),
            Method::SetDialogBoxMode { enable } => com!(device.SetDialogBoxMode(enable)).into(),
            Method::Reset { params } => self.reset(this, method, params, |raw| com!(device.Reset(raw))),
            Method::Present { ref args } => {
                self.present(this, args, |from, to, window, dirty| com!(device.Present(from, to, window, dirty)))
            }
            Method::CreateAdditionalSwapChain { params } => {
                self.with_parameters(params, |raw| com!(device.CreateAdditionalSwapChain(raw, out)))
            }
            Method::GetSwapChain { chain } => com!(device.GetSwapChain(chain, out)).into(),
            Method::GetNumberOfSwapChains => count(com!(device.GetNumberOfSwapChains())),
            Method::GetBackBuffer { chain, index, stereo } => {
                com!(device.GetBackBuffer(chain, index, D3DBACKBUFFER_TYPE(stereo as i32), out)).into()
            }
            Method::GetFrontBufferData { chain, dest } => {
                com!(device.GetFrontBufferData(chain, self.objects.surface(dest)?)).into()
            }
            Method::GetDisplayMode { chain } => reading_mode(|mode| com!(device.GetDisplayMode(chain, mode))),
            Method::GetRasterStatus { chain } => reading_raster(|status| com!(device.GetRasterStatus(chain, status))),
            Method::SetGammaRamp { chain, flags, ref ramp } => {
                let [red, green, blue] = *ramp.0;
                self.desktop.has_gamma = true;
                com!(device.SetGammaRamp(chain, flags, Some(&D3DGAMMARAMP { red, green, blue })));
                HResult::OK.into()
            }
            Method::GetGammaRamp { chain } => {
                let unwritten = D3DGAMMARAMP { red: [0xDEAD; 256], green: [0xBEEF; 256], blue: [0xF00D; 256] };
                let mut raw = unwritten;
                com!(device.GetGammaRamp(chain, &mut raw));
                if raw == unwritten && chain == 0 && self.library.is_wine {
                    return Err(Stop::Unsupported("the X server has no gamma ramp for the DLL to ask for"));
                }
                let ramp = GammaRamp([raw.red, raw.green, raw.blue].into());
                Reply::ok(if raw == unwritten { Output::None } else { Output::Ramp { ramp } })
            }
            _ => return self.call_drawing(this, method, out),
        })
    }

    pub(super) fn call_presenting_ex(&mut self, this: Id, method: &Method) -> Played {
        let device = self.device_ex(this)?;
        Ok(match *method {
            Method::CheckDeviceState { window } => com!(device.CheckDeviceState(self.desktop.hwnd(window))).into(),
            Method::ResetEx { params, mode } => {
                self.reset(this, method, params, |raw| com!(device.ResetEx(raw, mode.map(Cross::cross).as_mut())))
            }
            Method::PresentEx { ref args } => self.present(this, args, |from, to, window, dirty| {
                com!(device.PresentEx(from, to, window, dirty, args.flags))
            }),
            Method::GetDisplayModeEx { chain, zero_size } => {
                reading_mode_ex(zero_size, |mode, turn| com!(device.GetDisplayModeEx(chain, mode, turn)))
            }
            Method::SetMaximumFrameLatency { latency } => com!(device.SetMaximumFrameLatency(latency)).into(),
            Method::GetMaximumFrameLatency => counting(|latency| com!(device.GetMaximumFrameLatency(latency))),
            Method::WaitForVBlank { chain } => com!(device.WaitForVBlank(chain)).into(),
            _ => HResult::E_NOINTERFACE.into(),
        })
    }

    fn call_chain(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let Ok(chain) = self.objects.get::<IDirect3DSwapChain9>(this) else {
            return self.call_surface(this, method, out);
        };
        let ex = self.objects.get::<IDirect3DSwapChain9Ex>(this);
        Ok(match *method {
            Method::Present { ref args } => self.present(this, args, |from, to, window, dirty| {
                com!(chain.Present(from, to, window, dirty, args.flags))
            }),
            Method::GetBackBuffer { index, stereo, .. } => {
                com!(chain.GetBackBuffer(index, D3DBACKBUFFER_TYPE(stereo as i32), out)).into()
            }
            Method::GetPresentParameters => {
                filling(|raw| com!(chain.GetPresentParameters(raw)), |raw| self.output(&raw))
            }
            Method::GetFrontBufferData { dest, .. } => {
                let dest: *mut c_void = self.objects.surface(dest)?;
                com!(chain.GetFrontBufferData(dest)).into()
            }
            Method::GetDisplayMode { .. } => reading_mode(|mode| com!(chain.GetDisplayMode(mode))),
            Method::GetRasterStatus { .. } => reading_raster(|status| com!(chain.GetRasterStatus(status))),
            Method::GetDisplayModeEx { zero_size, .. } => {
                ex.map(|ex| reading_mode_ex(zero_size, |mode, turn| com!(ex.GetDisplayModeEx(mode, turn))))?
            }
            Method::GetLastPresentCount => ex.map(|ex| counting(|last| com!(ex.GetLastPresentCount(last))))?,
            Method::GetPresentStats => {
                ex.map(|ex| filling(|raw| com!(ex.GetPresentStats(raw)), |raw| Output::Stats { stats: raw.cross() }))?
            }
            _ => HResult::E_NOINTERFACE.into(),
        })
    }

    /// Makes a call that may write to the parameters it is given.
    pub(super) fn with_parameters(
        &mut self,
        params: PresentParameters,
        call: impl FnOnce(&mut D3DPRESENT_PARAMETERS) -> HResult,
    ) -> Reply {
        let mut raw = raw_parameters(params, self.desktop.hwnd(params.window));
        if !params.windowed {
            self.desktop.disturb();
        }
        let result = call(&mut raw);
        Reply { output: self.output(&raw), ..result.into() }
    }

    fn output(&self, raw: &D3DPRESENT_PARAMETERS) -> Output {
        Output::Parameters { params: parameters(raw, self.desktop.id(raw.hDeviceWindow)) }
    }

    /// Remembers where and how a device or chain presents, after a call that made or reset it.
    pub(super) fn note_parameters(&mut self, id: Id, method: &Method, reply: &Reply) {
        let Output::Parameters { params } = reply.output else { return };
        let fallback = match *method {
            Method::CreateDevice { focus, .. } | Method::CreateDeviceEx { focus, .. } => focus,
            _ => self.parameters_of(id).map_or(WindowId::NULL, |earlier| earlier.window),
        };
        let window = params.window.or(fallback);
        self.desktop.has_protection |= params.flags.contains(PresentFlags::RESTRICTED_CONTENT);
        self.objects[id].params = Some(PresentParameters { window, ..params });
        if !self.is_timed {
            self.desktop.note_taken(window, id);
        }
        if !params.windowed {
            self.desktop.note_full_screen(fallback.or(window));
        }
    }

    fn parameters_of(&self, id: Id) -> Option<PresentParameters> {
        self.objects[id].params.or_else(|| self.objects[self.objects.device_of(id)?].params)
    }

    pub(in crate::native) fn is_full_screen(&mut self) -> bool {
        self.any_device(|params| !params.windowed)
    }

    pub(in crate::native) fn any_device(&mut self, has: fn(PresentParameters) -> bool) -> bool {
        self.objects.devices().into_iter().any(|id| self.objects[id].params.is_some_and(has))
    }

    fn reset(
        &mut self,
        device: Id,
        method: &Method,
        params: PresentParameters,
        call: impl FnOnce(&mut D3DPRESENT_PARAMETERS) -> HResult,
    ) -> Reply {
        if self.is_full_screen() {
            self.desktop.disturb();
        }
        self.forget_mappings(|_| true);
        self.objects.lives.reset(device);
        let reply = self.with_parameters(params, call);
        self.objects[device].broken = reply.result.failed() && self.device_ex(device).is_err();
        if reply.result.succeeded() {
            self.note_parameters(device, method, &reply);
        }
        reply
    }

    fn present(
        &mut self,
        this: Id,
        args: &PresentArgs,
        call: impl FnOnce(Option<&RECT>, Option<&RECT>, HWND, *const RGNDATA) -> HResult,
    ) -> Reply {
        self.forget_mappings(|ties| ties.keeper.is_some());
        let (from, to) = (args.source.map(Cross::cross), args.dest.map(Cross::cross));
        let dirty = args.dirty.as_ref().map(RegionData::new);
        // The peers send a partial present through GDI, which is not in step with their other presents.
        let is_partial = from.or(to).is_some() && !self.is_timed;
        if is_partial {
            self.drain();
        }
        let result =
            call(from.as_ref(), to.as_ref(), self.desktop.hwnd(args.window), RegionData::pointer(dirty.as_ref()));

        let params = self.parameters_of(this).unwrap_or_default();
        let presenter = self.objects.device_of(this).filter(|_| self.objects[this].params.is_none()).unwrap_or(this);
        let is_whole = result == HResult::OK && *args == PresentArgs { window: args.window, ..PresentArgs::default() };
        self.desktop.note_present(args.window.or(params.window), presenter, is_whole);
        if is_partial {
            self.drain();
            self.desktop.flush();
        }
        if let Some(shown_by) = &mut self.shown_by {
            let now = Instant::now();
            let refreshes = if params.interval == Interval::IMMEDIATE { 0 } else { params.interval.0.clamp(1, 4) };
            // No queue is longer than 30 frames.
            *shown_by = ((*shown_by).max(now) + REFRESH * refreshes).min(now + REFRESH * 4 * 30);
        }
        result.into()
    }
}
