//! Keeps the emulator's desktop and the real one alike.
//!
//! What the user does to a window becomes an event. What the emulator does in answer to a call or an event, such as
//! setting a mode or minimising a full-screen window, is done to the real desktop.

mod display;
mod hook;
mod window;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use flipcheck_api::{DisplayMode, Event, Hardware, Rotation, Timing, WindowId};
use windows::Win32::Foundation::HMODULE;
use windows::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows::Win32::UI::WindowsAndMessaging::{MsgWaitForMultipleObjects, QUEUE_STATUS_FLAGS};
use windows::core::PCWSTR;

use self::display::Display;
use self::hook::Notice;
pub(crate) use self::window::Hwnd;
use self::window::Placement;
use crate::log;
use crate::shell::{Shell, come_back};

/// Each side is compared with its own last state, so that a change on its way to the other is not taken back.
struct Window {
    real: Placement,
    emulated: Placement,
    /// Whether a call has named it. Only then does the emulator draw on it.
    named: bool,
    /// The style bits that were taken away for full screen.
    hidden_frame: u32,
    /// Fittings that are under way. The places that the window passes through meanwhile are no events.
    fitting: u32,
}

struct Screen {
    display: Display,
    real: (DisplayMode, Rotation),
    emulated: (DisplayMode, Option<WindowId>),
    /// Changes of mode that are under way, and are ours.
    changing: u32,
}

#[derive(Default)]
pub(crate) struct Desktop {
    ids: HashMap<Hwnd, WindowId>,
    /// By id, from 1.
    handles: Vec<Hwnd>,
    live: BTreeMap<WindowId, Window>,
    screens: Vec<Screen>,
    hooks: hook::Hooks,
}

impl Desktop {
    /// The real desktop, and the hardware that has its monitors.
    pub(crate) fn new() -> Option<(Self, Hardware)> {
        let described = Display::all().into_iter().filter_map(|display| {
            let monitor = display.describe()?;
            let (real, emulated) = ((monitor.desktop, monitor.rotation), (monitor.desktop, None));
            Some((Screen { display, real, emulated, changing: 0 }, monitor))
        });
        let (screens, monitors): (Vec<_>, _) = described.unzip();
        let hardware = Hardware { timing: Timing::Live, monitors, ..Hardware::default() };
        (!screens.is_empty()).then(|| (Self { screens, ..Self::default() }, hardware))
    }

    pub(crate) fn display(&self, adapter: u32) -> Option<Display> {
        self.screens.get(adapter as usize).map(|screen| screen.display)
    }

    pub(crate) fn hwnd(&self, id: WindowId) -> Hwnd {
        id.0.checked_sub(1).map_or_else(Hwnd::default, |index| self.handles[index as usize])
    }

    fn new_id(&mut self, hwnd: Hwnd) -> WindowId {
        self.handles.push(hwnd);
        let id = WindowId(self.handles.len() as u32);
        self.ids.insert(hwnd, id);
        id
    }

    /// For walking the live windows while they change.
    fn live_after(&self, id: WindowId) -> Option<WindowId> {
        self.live.range(WindowId(id.0 + 1)..).next().map(|(&next, _)| next)
    }

    fn live_id(&self, hwnd: Hwnd) -> Option<WindowId> {
        self.ids.get(&hwnd).copied().filter(|id| self.live.contains_key(id))
    }
}

/// From the real desktop to the emulator's.
impl Shell {
    /// The id of a window that a call names. A handle that is no window's gets an id that is no window's.
    pub(crate) fn window(&mut self, hwnd: Hwnd) -> WindowId {
        if hwnd == Hwnd::default() {
            return WindowId::NULL;
        }
        if self.desktop.live_id(hwnd).is_none() && hwnd.placement(None).is_some() {
            // The others come too, in order, because the emulator stacks windows as they are created.
            Hwnd::all_of_this_process().into_iter().chain([hwnd]).for_each(|other| self.mirror(other));
        }
        let id = self.desktop.ids.get(&hwnd).copied().unwrap_or_else(|| self.desktop.new_id(hwnd));
        if self.desktop.live.get_mut(&id).is_some_and(|window| !std::mem::replace(&mut window.named, true))
            && let Err(error) = self.emulator.attach(id, Arc::new(hwnd))
        {
            log::line(format_args!("nothing will be shown in a window: {error}"));
        }
        id
    }

    fn mirror(&mut self, hwnd: Hwnd) {
        let Some(real) = hwnd.placement(None).filter(|_| self.desktop.live_id(hwnd).is_none()) else { return };
        let window = self.desktop.new_id(hwnd);
        self.happen(Event::CreateWindow { window, size: real.area.size(), at: real.area.origin() });
        if real.minimised {
            self.happen(Event::MinimizeWindow { window });
        }
        self.desktop.live.insert(window, Window { real, emulated: real, named: false, hidden_frame: 0, fitting: 0 });
        hwnd.own_thread().into_iter().for_each(|thread| self.desktop.hooks.listen_to(thread));
    }

    pub(crate) fn take_notices(&mut self) {
        for notice in hook::take_notices() {
            match notice {
                Notice::Focus(active) => self.focus(active),
                Notice::Moved => self.look_at_windows(),
                Notice::Destroyed(hwnd) => self.desktop.live_id(hwnd).into_iter().for_each(|id| self.forget(id)),
                Notice::Mode => self.look_at_modes(),
            }
        }
    }

    /// Finds what has changed while no window of the program's was there to hear of it.
    pub(crate) fn look_around(&mut self) {
        self.look_at_modes();
        self.look_at_windows();
        if self.desktop.screens.iter().all(|screen| screen.emulated.1.is_none()) {
            self.focus(Hwnd::foreground().own_thread().is_some());
        }
    }

    fn focus(&mut self, active: bool) {
        self.happen(if active { Event::GainFocus } else { Event::LoseFocus });
    }

    /// Another process's windows send no notice, so presents look too.
    pub(crate) fn look_at_windows(&mut self) {
        let mut id = WindowId::NULL;
        while let Some(next) = self.desktop.live_after(id) {
            id = next;
            let window = &self.desktop.live[&id];
            match self.desktop.hwnd(id).placement(Some(window.emulated.area)) {
                Some(now) if now == window.real || window.fitting > 0 => {}
                Some(now) => self.follow(id, window.real, now),
                None => self.forget(id),
            }
        }
    }

    fn follow(&mut self, window: WindowId, before: Placement, now: Placement) {
        let Some((area, minimised)) = self.emulator.window(window) else { return };
        let (to, size) = (now.area.origin(), now.area.size());
        let Some(mut emulated) = self.desktop.live.get(&window).map(|known| known.emulated) else { return };
        if now.area != before.area && now.area != emulated.area && !now.minimised {
            emulated.area = now.area;
            self.happen(Event::MoveWindow { window, to });
            if size != area.size() {
                self.happen(Event::ResizeWindow { window, size });
            }
        }
        if now.minimised != before.minimised && now.minimised != minimised {
            emulated.minimised = now.minimised;
            self.happen(if now.minimised { Event::MinimizeWindow { window } } else { Event::RestoreWindow { window } });
        }
        self.desktop.live.entry(window).and_modify(|known| (known.real, known.emulated) = (now, emulated));
    }

    fn forget(&mut self, window: WindowId) {
        self.desktop.live.remove(&window);
        self.happen(Event::DestroyWindow { window });
    }

    fn look_at_modes(&mut self) {
        for monitor in 0..self.desktop.screens.len() as u32 {
            let screen = &mut self.desktop.screens[monitor as usize];
            let Some((mode, rotation)) = screen.display.current().filter(|_| screen.changing == 0) else { continue };
            let before = std::mem::replace(&mut screen.real, (mode, rotation));
            if mode != before.0 {
                screen.emulated.0 = mode;
                self.happen(Event::ChangeMode { monitor, mode: Some(mode) });
            }
            if rotation != before.1 {
                self.happen(Event::Rotate { monitor, rotation });
            }
        }
    }
}

/// From the emulator's desktop to the real one.
impl Shell {
    pub(crate) fn reflect(&mut self) {
        let mut raised = Vec::new();
        for monitor in 0..self.desktop.screens.len() {
            let Some((mode, owner)) = self.emulator.screen(monitor as u32) else { continue };
            let before = std::mem::replace(&mut self.desktop.screens[monitor].emulated, (mode, owner));
            if mode != before.0 {
                self.set_mode(monitor, mode, owner.is_some());
            }
            raised.extend(owner.filter(|_| owner != before.1).map(|owner| (owner, mode.size())));
        }
        let mut id = WindowId::NULL;
        while let Some(next) = self.desktop.live_after(id) {
            id = next;
            self.reflect_window(id);
        }
        for (owner, screen) in raised {
            let fills_screen = self.emulator.window(owner).is_some_and(|(area, _)| area.size().area() == screen.area());
            let hwnd = self.desktop.hwnd(owner);
            self.later(move || hwnd.take_focus(fills_screen));
        }
    }

    fn reflect_window(&mut self, id: WindowId) {
        let hwnd = self.desktop.hwnd(id);
        let is_full_screen = self.desktop.screens.iter().any(|screen| screen.emulated.1 == Some(id));
        let (Some(window), Some((area, minimised))) = (self.desktop.live.get_mut(&id), self.emulator.window(id)) else {
            return;
        };
        let before = std::mem::replace(&mut window.emulated, Placement { area, minimised });
        // The emulator moves a window only to fit it to a monitor, where a frame would be in the way.
        if area != before.area {
            window.hidden_frame |= hwnd.frame();
        }
        let gets_frame_back = !is_full_screen && !minimised && area == before.area;
        let frame = if gets_frame_back { std::mem::take(&mut window.hidden_frame) } else { 0 };
        let fits = !minimised && (area != before.area || before.minimised && is_full_screen);
        window.fitting += u32::from(fits);
        if minimised != before.minimised {
            self.later(move || hwnd.set_minimised(minimised));
        }
        if fits {
            self.later(move || {
                hwnd.fit(area);
                come_back(|shell| {
                    shell.desktop.live.entry(id).and_modify(|window| window.fitting -= 1);
                    shell.look_at_windows();
                });
            });
        }
        if frame != 0 {
            self.later(move || hwnd.restore_frame(frame));
        }
    }

    fn set_mode(&mut self, monitor: usize, mode: DisplayMode, temporary: bool) {
        let screen = &mut self.desktop.screens[monitor];
        let display = screen.display;
        screen.changing += 1;
        self.later(move || {
            if !display.set(mode, temporary) {
                log::line(format_args!(
                    "Windows refuses the mode {} {} at {} Hz",
                    mode.size(),
                    mode.format,
                    mode.refresh_hz
                ));
            }
            come_back(|shell| {
                let screen = &mut shell.desktop.screens[monitor];
                screen.real = display.current().unwrap_or(screen.real);
                screen.changing -= 1;
            });
        });
    }
}

/// Sends what GDI has drawn to the screen. Wine holds it back until a thread looks for messages; this looks for none.
pub(crate) fn flush() {
    // SAFETY: it is given no handle.
    unsafe { MsgWaitForMultipleObjects(None, false, 0, QUEUE_STATUS_FLAGS(0)) };
}

/// This DLL, which from now on stays loaded: its hooks and threads outlive a `FreeLibrary`.
pub(crate) fn pin_module() -> HMODULE {
    let (mut module, flags) =
        (HMODULE::default(), GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN);
    // SAFETY: the address is in this DLL, and the output is ours.
    let _ = unsafe { GetModuleHandleExW(flags, PCWSTR(pin_module as *const u16), &mut module) };
    module
}

/// The count now, and the counts in a second.
pub(crate) fn performance_counter() -> (i64, i64) {
    let (mut count, mut frequency) = (0, 0);
    // SAFETY: the outputs are ours.
    let _ = unsafe { (QueryPerformanceCounter(&mut count), QueryPerformanceFrequency(&mut frequency)) };
    (count, frequency)
}
