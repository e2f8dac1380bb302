//! A case's windows, the events that a program can provoke, and which parts of the screen can be trusted.
//!
//! Without a compositor, a window's picture is lost wherever it was hidden. Wine also paints a window black when it next
//! handles messages after a device first took the window, yet shows a partial present only when it handles them. So
//! messages are handled only at known points, and a window that may have suffered is not read until a whole frame has
//! been presented to it again.

mod win32;

use std::collections::BTreeMap;
use std::time::Duration;

use flipcheck_api::{Cover, DisplayMode, Event, Format, HResult, MAX_WINDOW_EXTENT, Point, Rect, Size, WindowId};
use windows::Win32::Foundation::HWND;
use windows::Win32::Graphics::Gdi::DEVMODEW;
use windows::Win32::UI::WindowsAndMessaging::{
    SW_RESTORE, SW_SHOWMINNOACTIVE, SW_SHOWNOACTIVATE, WINDOW_EX_STYLE, WS_EX_TOOLWINDOW, WS_EX_TOPMOST,
};

pub(super) use self::win32::{capture, origin};
use super::{NO_MEANS, Played, Stop};
use crate::lifetimes::Id;

const IMPOSSIBLE: Stop = Stop::Refused(HResult::E_INVALIDARG);
const SPOILED: Stop = Stop::Unsupported("the window's picture is hidden, or may have been wiped");

/// A window that was never created gets a handle from here up, which no system gives out.
const INVALID_HANDLES: usize = 0x7000_0000;

#[derive(Clone, Copy, PartialEq)]
enum Picture {
    /// Nothing was presented, so nothing can be lost.
    Blank,
    Intact,
    /// Intact until messages are next handled.
    Fragile,
    Spoiled,
}

struct Window {
    hwnd: HWND,
    exists: bool,
    /// Whether the case, and not the DLL, minimised it.
    put_away: bool,
    cover: Option<HWND>,
    picture: Picture,
    /// The device or chain that last took it.
    presenter: Option<Id>,
}

pub(super) struct Desktop {
    windows: BTreeMap<WindowId, Window>,
    /// A window off the screen that keeps the program active when no other does.
    anchor: HWND,
    /// The focus window of the last full-screen device.
    focus: Option<WindowId>,
    is_active: bool,
    /// Whether this is a desktop of flipcheck's own, whose stored mode may be changed.
    is_private: bool,
    first_mode: Option<DEVMODEW>,
    is_disturbed: bool,
    needs_flush: bool,
    pub(super) has_gamma: bool,
    /// Whether some chain has had `D3DPRESENTFLAG_RESTRICTED_CONTENT`.
    pub(super) has_protection: bool,
}

impl Desktop {
    pub(super) fn new(is_private: bool) -> Self {
        win32::restore_mode();
        let anchor = win32::create(Rect::new(-20_001, -20_001, -20_000, -20_000), WS_EX_TOOLWINDOW).unwrap_or_default();
        win32::activate(Some(anchor));
        Self {
            windows: BTreeMap::new(),
            anchor,
            focus: None,
            is_active: true,
            is_private,
            first_mode: None,
            is_disturbed: false,
            needs_flush: false,
            has_gamma: false,
            has_protection: false,
        }
    }

    pub(super) fn hwnd(&self, id: WindowId) -> HWND {
        match self.windows.get(&id) {
            Some(window) => window.hwnd,
            None if id == WindowId::NULL => HWND::default(),
            None => HWND(std::ptr::without_provenance_mut(INVALID_HANDLES.wrapping_add(id.0 as usize))),
        }
    }

    pub(super) fn id(&self, hwnd: HWND) -> WindowId {
        match self.windows.iter().find(|(_, window)| window.hwnd == hwnd) {
            Some((&id, _)) => id,
            None if hwnd.0.is_null() => WindowId::NULL,
            None => WindowId(hwnd.0.addr().wrapping_sub(INVALID_HANDLES) as u32),
        }
    }

    pub(super) fn provoke(&mut self, event: &Event) -> Played<()> {
        match *event {
            Event::CreateWindow { window, size, at } => return self.create(window, bounded(at, size)?),
            Event::MoveWindow { window, to } => self.place(window, |old| bounded(to, old.size()))?,
            Event::ResizeWindow { window, size } => self.place(window, |old| bounded(old.origin(), size))?,
            Event::MinimizeWindow { window } => self.put_away(window, true)?,
            Event::RestoreWindow { window } => self.put_away(window, false)?,
            Event::CoverWindow { window, cover } => self.cover(window, cover)?,
            Event::DestroyWindow { window } => self.destroy(window)?,
            Event::LoseFocus => self.set_active(false),
            Event::GainFocus => self.set_active(true),
            Event::ChangeMode { monitor: 0, mode: Some(mode) } if self.is_private => self.change_mode(mode)?,
            _ => return Err(Stop::Unsupported(NO_MEANS)),
        }
        self.disturb();
        Ok(())
    }

    /// Notes that windows or the mode may have changed.
    pub(super) fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    /// Lets the DLL and the window system react. Only the thread that owns the windows can.
    pub(super) fn catch_up(&mut self) {
        let needs_flush = std::mem::take(&mut self.needs_flush);
        if std::mem::take(&mut self.is_disturbed) {
            win32::pump(Duration::from_millis(if self.focus.is_some() { 5 } else { 0 }));
            self.spoil(|picture| picture != Picture::Blank);
        } else if needs_flush {
            win32::pump(Duration::ZERO);
            self.spoil(|picture| picture == Picture::Fragile);
        }
    }

    /// Notes that the window system has work to finish, which changes no window's place.
    pub(super) fn flush(&mut self) {
        self.needs_flush = true;
    }

    fn spoil(&mut self, suffers: fn(Picture) -> bool) {
        for window in self.windows.values_mut().filter(|window| suffers(window.picture)) {
            window.picture = Picture::Spoiled;
        }
    }

    /// Notes that a device or chain was made or reset for a window.
    pub(super) fn note_taken(&mut self, id: WindowId, presenter: Id) {
        self.flush();
        if let Some(window) = self.windows.get_mut(&id) {
            // Only a window's first presenter is ready before its first present.
            window.presenter = Some(if window.presenter.is_none() { presenter } else { Id::MAX });
            if window.picture != Picture::Blank {
                window.picture = Picture::Spoiled;
            }
        }
    }

    pub(super) fn note_full_screen(&mut self, focus: WindowId) {
        self.focus = Some(focus);
    }

    pub(super) fn note_present(&mut self, id: WindowId, presenter: Id, is_whole: bool) {
        let Some(window) = self.windows.get_mut(&id) else { return };
        let is_new = window.presenter.replace(presenter) != Some(presenter);
        window.picture = match window.picture {
            Picture::Spoiled if !is_whole => Picture::Spoiled,
            Picture::Fragile => Picture::Fragile,
            _ if is_new => Picture::Fragile,
            _ => Picture::Intact,
        };
    }

    /// Where a window's picture can be read, if there is such a window.
    pub(super) fn intact_area(&self, id: WindowId) -> Played<Option<Rect>> {
        let Some(window) = self.windows.get(&id).filter(|window| window.exists) else { return Ok(None) };
        let area = win32::area(window.hwnd);
        let is_in_sight = win32::monitors().iter().any(|monitor| monitor.encloses(area))
            && !win32::is_minimized(window.hwnd)
            && !win32::is_overlapped(window.hwnd);
        if is_in_sight && window.picture != Picture::Spoiled { Ok(Some(area)) } else { Err(SPOILED) }
    }

    /// Where a monitor's picture can be read, if there is such a monitor.
    pub(super) fn intact_monitor(&self, index: u32) -> Played<Option<Rect>> {
        for (&id, _) in self.windows.iter().filter(|(_, window)| window.picture != Picture::Blank) {
            self.intact_area(id)?;
        }
        Ok(win32::monitors().get(index as usize).copied())
    }

    fn existing(&mut self, id: WindowId) -> Played<&mut Window> {
        self.windows.get_mut(&id).filter(|window| window.exists).ok_or(IMPOSSIBLE)
    }

    fn create(&mut self, id: WindowId, rect: Rect) -> Played<()> {
        if id == WindowId::NULL || self.windows.contains_key(&id) {
            return Err(IMPOSSIBLE);
        }
        let hwnd = win32::create(rect, WINDOW_EX_STYLE(0)).ok_or(Stop::Unsupported("no more windows can be made"))?;
        self.windows.insert(
            id,
            Window { hwnd, exists: true, put_away: false, cover: None, picture: Picture::Blank, presenter: None },
        );
        self.flush();
        Ok(())
    }

    fn place(&mut self, id: WindowId, rect: impl FnOnce(Rect) -> Played<Rect>) -> Played<()> {
        let window = self.existing(id)?;
        let rect = rect(win32::area(window.hwnd))?;
        if window.cover.is_some() || win32::is_minimized(window.hwnd) {
            return Err(Stop::Unsupported("the window is covered or minimised"));
        }
        win32::place(window.hwnd, rect);
        Ok(())
    }

    fn put_away(&mut self, id: WindowId, away: bool) -> Played<()> {
        let window = self.existing(id)?;
        window.put_away = away;
        if away != win32::is_minimized(window.hwnd) {
            win32::show(window.hwnd, if away { SW_SHOWMINNOACTIVE } else { SW_SHOWNOACTIVATE });
        }
        Ok(())
    }

    fn cover(&mut self, id: WindowId, cover: Cover) -> Played<()> {
        let window = self.existing(id)?;
        let area = win32::area(window.hwnd);
        let hidden = match cover {
            Cover::NONE => None,
            Cover::PART => Some(Rect { right: area.left + (area.width() / 2) as i32, ..area }),
            Cover::ALL => Some(area),
            _ => return Err(IMPOSSIBLE),
        };
        let new = hidden.and_then(|rect| win32::create(rect, WS_EX_TOPMOST | WS_EX_TOOLWINDOW));
        std::mem::replace(&mut window.cover, new).into_iter().for_each(win32::destroy);
        Ok(())
    }

    fn destroy(&mut self, id: WindowId) -> Played<()> {
        let window = self.existing(id)?;
        window.exists = false;
        let doomed = [Some(window.hwnd), window.cover.take()];
        if self.is_active && self.focus == Some(id) {
            win32::activate(Some(self.anchor));
        }
        doomed.into_iter().flatten().for_each(win32::destroy);
        Ok(())
    }

    fn set_active(&mut self, active: bool) {
        self.is_active = active;
        if !active {
            return win32::activate(None);
        }
        for window in self.windows.values().filter(|window| !window.put_away && win32::is_minimized(window.hwnd)) {
            win32::show(window.hwnd, SW_RESTORE);
        }
        let focus = self.focus.and_then(|id| self.windows.get(&id)).filter(|window| window.exists);
        win32::activate(Some(focus.map_or(self.anchor, |window| window.hwnd)));
    }

    fn change_mode(&mut self, mode: DisplayMode) -> Played<()> {
        self.first_mode.get_or_insert_with(win32::stored_mode);
        let is_plain = matches!(mode.format, Format::X8R8G8B8 | Format::R5G6B5) && mode.refresh_hz > 1;
        if is_plain && win32::set_mode(&win32::device_mode(mode)) {
            Ok(())
        } else {
            Err(Stop::Unsupported("the desktop does not take that mode"))
        }
    }
}

fn bounded(at: Point, size: Size) -> Played<Rect> {
    let extents = [size.width, size.height, at.x.unsigned_abs(), at.y.unsigned_abs()];
    if extents.iter().all(|&extent| extent <= MAX_WINDOW_EXTENT) { Ok(Rect::at(at, size)) } else { Err(IMPOSSIBLE) }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        let windows = self.windows.values().filter(|window| window.exists);
        windows.flat_map(|window| [Some(window.hwnd), window.cover]).flatten().for_each(win32::destroy);
        win32::destroy(self.anchor);
        if let Some(mode) = &self.first_mode {
            win32::set_mode(mode);
        }
        win32::pump(Duration::ZERO);
    }
}
