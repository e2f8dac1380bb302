//! The window functions of Win32, made safe. A stale `HWND` only makes them fail.

use std::num::NonZeroIsize;

use flipcheck_api::{MAX_WINDOW_EXTENT, Point, Rect, Size};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, Win32WindowHandle, WindowHandle,
};
use windows::Win32::Foundation::{HWND, LPARAM, POINT, RECT};
use windows::Win32::Graphics::Gdi::ClientToScreen;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

/// An `HWND` that any thread may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hwnd(isize);

/// Where a window's client area is on the desktop. A minimised one keeps the area that it will get back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) area: Rect,
    pub(crate) minimised: bool,
}

impl From<HWND> for Hwnd {
    fn from(window: HWND) -> Self {
        Self(window.0 as isize)
    }
}

impl From<Hwnd> for HWND {
    fn from(window: Hwnd) -> Self {
        Self(window.0 as _)
    }
}

impl Hwnd {
    /// This process's visible top-level windows, the lowest first.
    pub(super) fn all_of_this_process() -> Vec<Self> {
        unsafe extern "system" fn add(window: HWND, list: LPARAM) -> BOOL {
            // SAFETY: the list is the one below, and the window is only a handle.
            unsafe {
                if Hwnd::from(window).own_thread().is_some() && IsWindowVisible(window).as_bool() {
                    (*(list.0 as *mut Vec<Hwnd>)).push(window.into());
                }
            }
            true.into()
        }
        let mut list: Vec<Self> = Vec::new();
        // SAFETY: the list outlives the call.
        let _ = unsafe { EnumWindows(Some(add), LPARAM(&raw mut list as isize)) };
        list.reverse();
        list
    }

    pub(super) fn foreground() -> Self {
        // SAFETY: it takes nothing.
        unsafe { GetForegroundWindow() }.into()
    }

    /// The thread that owns it, if that is one of this process.
    pub(super) fn own_thread(self) -> Option<u32> {
        let mut process = 0;
        // SAFETY: the output is ours.
        let thread = unsafe { GetWindowThreadProcessId(self.into(), Some(&mut process)) };
        (thread != 0 && process == std::process::id()).then_some(thread)
    }

    fn client(self) -> Option<Rect> {
        let (mut rect, mut origin) = (RECT::default(), POINT::default());
        // SAFETY: the outputs are ours.
        unsafe { GetClientRect(self.into(), &mut rect).and(ClientToScreen(self.into(), &mut origin).ok()) }.ok()?;
        Some(Rect::from(rect).offset(origin.x, origin.y))
    }

    /// None if there is no such window. `before` is where it was last seen.
    pub(super) fn placement(self, before: Option<Rect>) -> Option<Placement> {
        let mut stored = WINDOWPLACEMENT { length: size_of::<WINDOWPLACEMENT>() as u32, ..Default::default() };
        // SAFETY: they take a handle, and an output that is ours and states its size.
        let (area, minimised) = unsafe {
            let (client, minimised) = (self.client()?, IsIconic(GetAncestor(self.into(), GA_ROOT)).as_bool());
            let normal = || GetWindowPlacement(self.into(), &mut stored).ok().map(|()| stored.rcNormalPosition.into());
            (if minimised { before.or_else(normal)? } else { client }, minimised)
        };
        let reach = MAX_WINDOW_EXTENT as i32;
        let origin = Point::new(area.left.clamp(-reach, reach), area.top.clamp(-reach, reach));
        let size = Size::new(area.width().min(MAX_WINDOW_EXTENT), area.height().min(MAX_WINDOW_EXTENT));
        Some(Placement { area: Rect::at(origin, size), minimised })
    }

    pub(super) fn set_minimised(self, minimised: bool) {
        // SAFETY: it takes only a handle.
        let _ = unsafe { ShowWindow(self.into(), if minimised { SW_SHOWMINNOACTIVE } else { SW_SHOWNOACTIVATE }) };
    }

    fn style(self) -> u32 {
        // SAFETY: it takes only a handle.
        unsafe { GetWindowLongW(self.into(), GWL_STYLE) as u32 }
    }

    /// The bits of its style that draw a frame.
    pub(super) fn frame(self) -> u32 {
        self.style() & (WS_CAPTION | WS_THICKFRAME).0
    }

    fn set_style(self, style: u32) {
        let flags = SWP_FRAMECHANGED | SWP_NOMOVE | SWP_NOSIZE | SWP_NOZORDER | SWP_NOACTIVATE;
        // SAFETY: they take only a handle.
        let _ = unsafe {
            SetWindowLongW(self.into(), GWL_STYLE, style as i32);
            SetWindowPos(self.into(), None, 0, 0, 0, 0, flags)
        };
    }

    pub(super) fn restore_frame(self, frame: u32) {
        self.set_style(self.style() | frame);
    }

    /// Takes away its frame, and gives the client area this place. What is left, such as a menu, lies around it.
    pub(super) fn fit(self, area: Rect) {
        if self.client() == Some(area) {
            return;
        }
        if self.frame() != 0 {
            self.set_style(self.style() & !self.frame());
        }
        let mut outer = RECT::default();
        // SAFETY: they take a handle, and an output that is ours.
        unsafe {
            let (Some(client), Ok(())) = (self.client(), GetWindowRect(self.into(), &mut outer)) else { return };
            let outer = Rect::from(outer);
            let (x, y) = (area.left + outer.left - client.left, area.top + outer.top - client.top);
            let width = (area.width() + outer.width() - client.width()) as i32;
            let height = (area.height() + outer.height() - client.height()) as i32;
            // Asked first, a window may refuse to be larger than the screen.
            let flags = SWP_NOZORDER | SWP_NOACTIVATE | SWP_NOSENDCHANGING;
            let _ = SetWindowPos(self.into(), None, x, y, width, height, flags);
        }
    }

    /// `on_top` also shows it, above every other window.
    pub(super) fn take_focus(self, on_top: bool) {
        let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_SHOWWINDOW;
        // SAFETY: they take only a handle.
        unsafe {
            if on_top {
                let _ = SetWindowPos(self.into(), Some(HWND_TOPMOST), 0, 0, 0, 0, flags);
            }
            let _ = SetForegroundWindow(self.into());
        }
    }
}

impl HasWindowHandle for Hwnd {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let mut handle = Win32WindowHandle::new(NonZeroIsize::new(self.0).ok_or(HandleError::Unavailable)?);
        // SAFETY: Win32 checks a window's handle at each use, so a stale one is an error and no worse.
        unsafe {
            handle.hinstance = NonZeroIsize::new(super::pin_module().0 as isize);
            Ok(WindowHandle::borrow_raw(handle.into()))
        }
    }
}

impl HasDisplayHandle for Hwnd {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}
