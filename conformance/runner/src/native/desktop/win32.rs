//! The window and screen functions that the runner needs, made safe. A stale `HWND` only makes them fail.

use std::sync::Once;
use std::time::{Duration, Instant};

use flipcheck_api::{DisplayMode, Format, Image, Point, Rect};
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{BOOL, PCWSTR, w};

use crate::native::abi::Cross;

const CLASS: PCWSTR = w!("flipcheck");

unsafe extern "system" fn procedure(window: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    match message {
        WM_SETCURSOR | WM_CLOSE => LRESULT(1),
        // SAFETY: the arguments are those that Windows passed.
        _ => unsafe { DefWindowProcW(window, message, word, long) },
    }
}

/// Makes a visible, frameless window that never paints itself. It does not take the focus.
pub(super) fn create(rect: Rect, style: WINDOW_EX_STYLE) -> Option<HWND> {
    static PREPARE: Once = Once::new();
    let class = WNDCLASSW { lpfnWndProc: Some(procedure), lpszClassName: CLASS, ..Default::default() };
    let (width, height) = (rect.width() as i32, rect.height() as i32);
    // SAFETY: the class and the names are valid for these calls, and the procedure for ever.
    unsafe {
        PREPARE.call_once(|| {
            let _ = SetProcessDPIAware();
            DisableProcessWindowsGhosting();
            RegisterClassW(&class);
        });
        let (x, y) = (rect.left, rect.top);
        let window =
            CreateWindowExW(style, CLASS, CLASS, WS_POPUP, x, y, width, height, None, None, None, None).ok()?;
        show(window, SW_SHOWNA);
        Some(window)
    }
}

pub(super) fn destroy(window: HWND) {
    // SAFETY: it takes only a handle.
    let _ = unsafe { DestroyWindow(window) };
}

pub(super) fn show(window: HWND, how: SHOW_WINDOW_CMD) {
    // SAFETY: it takes only a handle.
    let _ = unsafe { ShowWindow(window, how) };
}

pub(super) fn place(window: HWND, rect: Rect) {
    let (width, height, flags) = (rect.width() as i32, rect.height() as i32, SWP_NOZORDER | SWP_NOACTIVATE);
    // SAFETY: it takes only a handle.
    let _ = unsafe { SetWindowPos(window, None, rect.left, rect.top, width, height, flags) };
}

/// Gives the focus to a window, or to the desktop.
pub(super) fn activate(window: Option<HWND>) {
    // SAFETY: they take only a handle.
    let _ = unsafe { SetForegroundWindow(window.unwrap_or_else(|| GetDesktopWindow())) };
}

pub(super) fn is_minimized(window: HWND) -> bool {
    // SAFETY: it takes only a handle.
    unsafe { IsIconic(window) }.as_bool()
}

/// Where a frameless window is.
pub(super) fn area(window: HWND) -> Rect {
    let mut rect = RECT::default();
    // SAFETY: the output is ours.
    let _ = unsafe { GetWindowRect(window, &mut rect) };
    rect.cross()
}

/// Whether a visible window of any program lies over a part of this one.
pub(super) fn is_overlapped(window: HWND) -> bool {
    let own = area(window);
    // SAFETY: they take only a handle.
    unsafe {
        let mut above = std::iter::successors(Some(window), |&below| GetWindow(below, GW_HWNDPREV).ok()).skip(1);
        above.any(|other| IsWindowVisible(other).as_bool() && area(other).intersect(own).is_some())
    }
}

/// Handles messages until none has come for `quiet`.
pub(super) fn pump(quiet: Duration) {
    let (mut message, start) = (MSG::default(), Instant::now());
    // SAFETY: the message is ours, and the DC is released.
    unsafe {
        // Reading a pixel waits for the window system, and so for the messages that it owes.
        let screen = GetDC(None);
        let _ = (GetPixel(screen, 0, 0), GetPixel(screen, 0, 0), ReleaseDC(None, screen));
        loop {
            while PeekMessageW(&mut message, None, 0, 0, PM_REMOVE).as_bool() {
                DispatchMessageW(&message);
            }
            let woken = MsgWaitForMultipleObjects(None, false, quiet.as_millis() as u32, QS_ALLINPUT).0 == 0;
            if !woken || start.elapsed() > Duration::from_secs(1) {
                break;
            }
        }
    }
}

/// Each monitor's place on the desktop, the primary first.
pub(super) fn monitors() -> Vec<Rect> {
    unsafe extern "system" fn add(_: HMONITOR, _: HDC, rect: *mut RECT, list: LPARAM) -> BOOL {
        // SAFETY: Windows passes a valid rectangle, and the list from below.
        unsafe { (*(list.0 as *mut Vec<Rect>)).push((*rect).cross()) };
        true.into()
    }
    let mut list: Vec<Rect> = Vec::new();
    // SAFETY: the list outlives the call.
    let _ = unsafe { EnumDisplayMonitors(None, None, Some(add), LPARAM(&raw mut list as isize)) };
    list.sort_by_key(|rect| rect.origin() != Point::default());
    list
}

/// Where a monitor of Direct3D's starts on the desktop.
pub(in crate::native) fn origin(monitor: HMONITOR) -> Point {
    let mut info = MONITORINFO { cbSize: size_of::<MONITORINFO>() as u32, ..Default::default() };
    // SAFETY: the output is ours, and states its size.
    let _ = unsafe { GetMonitorInfoW(monitor, &mut info) };
    info.rcMonitor.cross().origin()
}

/// The primary monitor's mode, as the desktop has it stored.
pub(super) fn stored_mode() -> DEVMODEW {
    mode(ENUM_REGISTRY_SETTINGS)
}

/// Undoes a mode that a crashed or leaked device left behind.
pub(super) fn restore_mode() {
    let shape = |mode: DEVMODEW| (mode.dmPelsWidth, mode.dmPelsHeight, mode.dmBitsPerPel);
    if shape(mode(ENUM_CURRENT_SETTINGS)) != shape(stored_mode()) {
        // SAFETY: it takes no pointer.
        unsafe { ChangeDisplaySettingsW(None, CDS_TYPE(0)) };
    }
}

fn mode(which: ENUM_DISPLAY_SETTINGS_MODE) -> DEVMODEW {
    let mut mode = DEVMODEW { dmSize: size_of::<DEVMODEW>() as u16, ..Default::default() };
    // SAFETY: the output is ours, and states its size.
    let _ = unsafe { EnumDisplaySettingsW(None, which, &mut mode) };
    mode
}

pub(super) fn device_mode(mode: DisplayMode) -> DEVMODEW {
    DEVMODEW {
        dmFields: DM_PELSWIDTH | DM_PELSHEIGHT | DM_BITSPERPEL | DM_DISPLAYFREQUENCY,
        dmPelsWidth: mode.width,
        dmPelsHeight: mode.height,
        dmBitsPerPel: mode.format.bytes_per_pixel().unwrap_or(0) * 8,
        dmDisplayFrequency: mode.refresh_hz,
        ..stored_mode()
    }
}

/// Sets and stores the primary monitor's mode.
pub(super) fn set_mode(mode: &DEVMODEW) -> bool {
    // SAFETY: the mode states its size.
    unsafe { ChangeDisplaySettingsW(Some(mode), CDS_UPDATEREGISTRY) == DISP_CHANGE_SUCCESSFUL }
}

/// Copies a part of the screen. A window's own DC would not do: it misses what Direct3D shows.
pub(in crate::native) fn capture(rect: Rect) -> Option<Image> {
    let (width, height) = (rect.width() as i32, rect.height() as i32);
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: width,
        biHeight: -height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let (info, mut bits) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, std::ptr::null_mut());
    // SAFETY: the bitmap has four bytes for each pixel, and is read before it is deleted.
    let bytes = unsafe {
        let bitmap = CreateDIBSection(None, &info, DIB_RGB_COLORS, &mut bits, None, 0).ok()?;
        let (screen, memory) = (GetDC(None), CreateCompatibleDC(None));
        SelectObject(memory, bitmap.into());
        let copied = BitBlt(memory, 0, 0, width, height, Some(screen), rect.left, rect.top, SRCCOPY).is_ok();
        let _ = GdiFlush();
        let bytes = copied.then(|| std::slice::from_raw_parts(bits.cast(), rect.size().area() as usize * 4).to_vec());
        let _ = (DeleteDC(memory), DeleteObject(bitmap.into()), ReleaseDC(None, screen));
        bytes?
    };
    Some(Image { size: rect.size(), format: Format::X8R8G8B8, bytes })
}
