//! Moves in which something happens around the program.

use flipcheck_api::{Cover, Event, Point, Size, WindowId};

use super::Generator;
use crate::fuzz::machine::ROTATIONS;

const MOST_WINDOWS: u32 = 4;

impl Generator<'_, '_> {
    /// A window that exists: mostly the first.
    pub(super) fn window(&mut self) -> Option<WindowId> {
        let first = if self.dice.one_in(2) { 1 } else { self.dice.between(1, self.windows) };
        let mut candidates = (first..=self.windows).chain(1..first).map(WindowId);
        candidates.find(|&window| self.scene().client(window).is_some()).or_else(|| self.create_window())
    }

    pub(super) fn create_window(&mut self) -> Option<WindowId> {
        let open = (1..=self.windows).filter(|&number| self.scene().client(WindowId(number)).is_some());
        if open.count() as u32 >= MOST_WINDOWS {
            return self.window();
        }
        self.windows += 1;
        let (window, size) = (WindowId(self.windows), self.size());
        let at = self.place(window, size)?;
        self.happen(Event::CreateWindow { window, size, at }).map(|()| window)
    }

    /// Where a window goes: on a monitor, or across its edge.
    fn place(&mut self, window: WindowId, size: Size) -> Option<Point> {
        let monitor = if self.dice.one_in(3) { self.adapter() } else { 0 };
        let origin = self.hardware().monitors.get(monitor as usize).map_or_else(Point::default, |found| found.origin);
        let screen = self.scene().screen(monitor).or(self.scene().screen(0))?;
        let room = Size::new(screen.width.saturating_sub(size.width), screen.height.saturating_sub(size.height));
        let (x, y) = if self.session.is_fragile() {
            // A real screen shows only what nothing covers, so each window has a column of its own.
            ((window.0 % 8 * (self.style.extent + 8) + self.dice.below(8)) as i32, self.dice.below(8) as i32)
        } else {
            let (x, y) = (self.dice.between(0, room.width) as i32, self.dice.between(0, room.height) as i32);
            let (across, down) = (self.dice.below(size.width + 1) as i32, self.dice.below(size.height + 1) as i32);
            match self.dice.below(12) {
                0 | 1 => (room.width as i32 + across, y),
                2 => (x, room.height as i32 + down),
                3 => (-across, -down),
                _ => (x, y),
            }
        };
        Some(Point::new(origin.x.saturating_add(x), origin.y.saturating_add(y)))
    }

    /// Starts a trouble, which `remedy` ends.
    fn trouble(&mut self, event: Event, remedy: Event) -> Option<()> {
        self.happen(event)?;
        self.remedies.push(remedy);
        self.dice.one_in(2).then(|| self.device_status())?
    }

    /// Switches something on, or off if that is how it already is.
    fn switch(&mut self, event: impl Fn(bool) -> Event) -> Option<()> {
        match self.remedies.iter().position(|remedy| *remedy == event(false)) {
            Some(index) => self.remedy(index),
            None => self.trouble(event(true), event(false)),
        }
    }

    fn remedy(&mut self, index: usize) -> Option<()> {
        let remedy = self.remedies.remove(index);
        self.happen(remedy)
    }

    pub(super) fn end_troubles(&mut self) {
        while let Some(remedy) = self.remedies.pop() {
            self.happen(remedy);
        }
    }

    pub(super) fn window_event(&mut self) -> Option<()> {
        let window = self.window()?;
        match self.dice.below(16) {
            0 | 1 => self.create_window().map(drop),
            2..6 => {
                let to = self.place(window, self.scene().client(window)?)?;
                self.happen(Event::MoveWindow { window, to })
            }
            6..9 => {
                let size = if self.dice.one_in(12) { Size::default() } else { self.size() };
                self.happen(Event::ResizeWindow { window, size })
            }
            9..12 => {
                self.switch(|on| if on { Event::MinimizeWindow { window } } else { Event::RestoreWindow { window } })
            }
            12..15 => {
                let cover = Cover(self.dice.below(3));
                self.happen(Event::CoverWindow { window, cover })
            }
            _ => self.happen(Event::DestroyWindow { window }),
        };
        self.curious().then(|| self.look_at(window))?
    }

    pub(super) fn focus_event(&mut self) -> Option<()> {
        let monitor = self.adapter();
        match self.dice.below(10) {
            0 => self.happen(Event::GainFocus),
            1 | 2 => self.switch(|on| Event::LockScreen { on }),
            3 | 4 => self.trouble(Event::OtherFullScreen { monitor, on: true }, Event::GainFocus),
            5 => self.switch(|on| Event::OtherFullScreen { monitor, on }),
            6 => self.switch(|on| Event::Thread { id: on.into() }),
            _ => self.switch(|on| if on { Event::LoseFocus } else { Event::GainFocus }),
        }
    }

    pub(super) fn display_event(&mut self) -> Option<()> {
        let monitor = self.adapter();
        let event = match self.dice.below(8) {
            0..3 => Event::ChangeMode { monitor, mode: self.mode(monitor, false) },
            3 | 4 => Event::Rotate { monitor, rotation: self.dice.of(&ROTATIONS) },
            5 | 6 => return self.switch(|off| Event::Composition { on: !off }),
            _ => return self.switch(|on| Event::OtherOverlay { on }),
        };
        self.happen(event)?;
        self.curious().then(|| self.look_at_screen())?
    }

    pub(super) fn failure_event(&mut self) -> Option<()> {
        let device = self.device;
        let event = match self.dice.below(12) {
            0 | 1 => Event::Hang { device },
            2 | 3 => Event::OtherHang,
            4 => Event::RemoveDriver,
            5 | 6 => Event::DriverError { device },
            _ => return self.switch(|on| Event::MemoryPressure { on }),
        };
        self.happen(event)
    }

    pub(super) fn time_passes(&mut self) -> Option<()> {
        let event = match self.dice.below(12) {
            0 | 1 => return self.switch(|on| Event::GpuBusy { on }),
            2 | 3 => Event::GpuFinish,
            4 => Event::Scan { position: self.dice.below(256) },
            5 => Event::Settle,
            6 if !self.remedies.is_empty() => return self.remedy(0),
            _ => Event::VBlank,
        };
        self.happen(event)
    }
}
