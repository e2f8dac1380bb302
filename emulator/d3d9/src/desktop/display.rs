//! The real monitors and their modes.

use flipcheck_api::{DisplayMode, Format, Monitor, Point, Rect, Rotation};
use windows::Win32::Foundation::{LPARAM, RECT};
use windows::Win32::Graphics::Gdi::*;
use windows::core::{BOOL, PCWSTR};

/// A monitor of the desktop.
#[derive(Clone, Copy)]
pub(crate) struct Display {
    handle: isize,
    origin: Point,
    pub(crate) name: [u16; 32],
}

impl Display {
    /// The primary first.
    pub(super) fn all() -> Vec<Self> {
        unsafe extern "system" fn add(monitor: HMONITOR, _: HDC, _: *mut RECT, list: LPARAM) -> BOOL {
            let mut info = MONITORINFOEXW::default();
            info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
            // SAFETY: the output is ours and states its size, and the list is the one below.
            unsafe {
                if GetMonitorInfoW(monitor, (&raw mut info).cast()).as_bool() {
                    let origin = Rect::from(info.monitorInfo.rcMonitor).origin();
                    (*(list.0 as *mut Vec<Display>)).push(Display {
                        handle: monitor.0 as isize,
                        origin,
                        name: info.szDevice,
                    });
                }
            }
            true.into()
        }
        let mut list: Vec<Self> = Vec::new();
        // SAFETY: the list outlives the call.
        let _ = unsafe { EnumDisplayMonitors(None, None, Some(add), LPARAM(&raw mut list as isize)) };
        list.sort_by_key(|display| display.origin != Point::default());
        list
    }

    pub(crate) fn handle(&self) -> HMONITOR {
        HMONITOR(self.handle as _)
    }

    fn settings(&self, which: ENUM_DISPLAY_SETTINGS_MODE) -> Option<DEVMODEW> {
        let mut mode = DEVMODEW { dmSize: size_of::<DEVMODEW>() as u16, ..Default::default() };
        // SAFETY: the name ends in a zero, and the output is ours and states its size.
        unsafe { EnumDisplaySettingsW(PCWSTR(self.name.as_ptr()), which, &mut mode) }.as_bool().then_some(mode)
    }

    /// The mode in force, unrotated, and the rotation.
    pub(super) fn current(&self) -> Option<(DisplayMode, Rotation)> {
        read(&self.settings(ENUM_CURRENT_SETTINGS)?)
    }

    pub(super) fn describe(&self) -> Option<Monitor> {
        let (desktop, rotation) = self.current()?;
        let listed = (0..).map_while(|index| self.settings(ENUM_DISPLAY_SETTINGS_MODE(index)));
        let mut modes: Vec<_> = listed.filter_map(|settings| Some(read(&settings)?.0)).chain([desktop]).collect();
        modes.sort_by_key(|mode| (mode.format, mode.width, mode.height, mode.refresh_hz));
        modes.dedup();
        Some(Monitor { origin: self.origin, desktop, rotation, modes, raw_modes: Vec::new(), broken_modes: Vec::new() })
    }

    /// Sets an unrotated mode. A `temporary` one ends with the process. Says whether Windows took it.
    pub(super) fn set(&self, mode: DisplayMode, temporary: bool) -> bool {
        let Some(current) = self.settings(ENUM_CURRENT_SETTINGS) else { return false };
        let mode = turned(mode, rotation(&current));
        let settings = DEVMODEW {
            dmFields: DM_PELSWIDTH | DM_PELSHEIGHT | DM_BITSPERPEL | DM_DISPLAYFREQUENCY,
            dmPelsWidth: mode.width,
            dmPelsHeight: mode.height,
            dmBitsPerPel: mode.format.bytes_per_pixel().unwrap_or(4) * 8,
            dmDisplayFrequency: mode.refresh_hz,
            ..current
        };
        let flags = if temporary { CDS_FULLSCREEN } else { CDS_TYPE(0) };
        // SAFETY: the name ends in a zero, and the settings state their size.
        let result =
            unsafe { ChangeDisplaySettingsExW(PCWSTR(self.name.as_ptr()), Some(&settings), None, flags, None) };
        result == DISP_CHANGE_SUCCESSFUL
    }
}

fn rotation(settings: &DEVMODEW) -> Rotation {
    // SAFETY: for a display, the union holds this member.
    Rotation(unsafe { settings.Anonymous1.Anonymous2.dmDisplayOrientation }.0 % 4 + 1)
}

fn turned(mode: DisplayMode, rotation: Rotation) -> DisplayMode {
    match rotation {
        Rotation::BY_90 | Rotation::BY_270 => DisplayMode { width: mode.height, height: mode.width, ..mode },
        _ => mode,
    }
}

fn read(settings: &DEVMODEW) -> Option<(DisplayMode, Rotation)> {
    let format = match settings.dmBitsPerPel {
        32 => Format::X8R8G8B8,
        16 => Format::R5G6B5,
        _ => return None,
    };
    // 0 and 1 stand for "the hardware's default".
    let refresh_hz = if settings.dmDisplayFrequency > 1 { settings.dmDisplayFrequency } else { 60 };
    let (mode, rotation) =
        (DisplayMode::new(settings.dmPelsWidth, settings.dmPelsHeight, refresh_hz, format), rotation(settings));
    Some((turned(mode, rotation), rotation))
}
