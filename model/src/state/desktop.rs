//! Windows, monitors and the machine's condition.

use flipcheck_api::{Cover, DisplayMode, Format, Hardware, Point, Rect, Rotation, Size};

use super::{Chain, Device, Id};

use crate::contents::Contents;

/// The format in which screens are described.
pub const SCREEN_FORMAT: Format = Format::X8R8G8B8;

/// One of the program's windows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// Its client area on the desktop.
    pub rect: Rect,
    /// Its place in the stack: higher is on top.
    pub order: u32,
    /// Whether it is gone. Its number is never used again.
    pub destroyed: bool,
    /// Who minimised it, if it is minimised.
    pub minimized: Option<Minimizer>,
    /// How much of it another program hides.
    pub cover: Cover,
    /// What has been presented to it.
    pub picture: Contents,

    /// Whether it has ever shown a protected frame.
    pub protected: bool,
    /// The living FLIPEX chain that has presented to it.
    pub flip_chain: Option<Id<Chain>>,
}

/// Who minimised a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Minimizer {
    /// The user or the program.
    User,
    /// The runtime, when a full-screen program lost the focus. It restores the window too.
    Runtime,
}

/// Who has a monitor in full screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    /// One of this program's devices.
    Device(Id<Device>),
    /// Another program.
    Other,
}

/// A monitor as it is now. Modes are unrotated, as in [`Hardware`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Display {
    /// Its top left corner on the desktop.
    pub origin: Point,
    /// The mode that it returns to when nobody has it in full screen.
    pub desktop: DisplayMode,
    /// The mode in force.
    pub mode: DisplayMode,
    /// How it is turned.
    pub rotation: Rotation,
    /// Who has it in full screen.
    pub holder: Option<Holder>,
}

/// The machine around the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// One for each adapter.
    pub displays: Vec<Display>,
    /// Whether the program has the focus.
    pub active: bool,
    /// Whether the secure desktop is up.
    pub locked: bool,
    /// Whether the compositor runs.
    pub composition: bool,
    /// Whether another program has the overlay.
    pub other_overlay: bool,
    /// The chain that has this program's overlay.
    pub overlay_chain: Option<Id<Chain>>,
    /// Whether video memory has run out.
    pub pressure: bool,
    /// Whether presented frames stay unfinished.
    pub gpu_busy: bool,
    /// How far down the beam is, in 256ths, or `None` in the blank.
    pub beam: Option<u8>,
    /// The thread that makes the calls.
    pub thread: u32,
}

impl Window {
    pub(crate) fn forget_picture(&mut self) {
        self.picture = Contents::unknown(self.rect.size(), SCREEN_FORMAT);
    }
}

impl Display {
    /// The quarter turns from the upright picture to the panel.
    pub const fn quarters(&self) -> u32 {
        self.rotation.0.wrapping_sub(1) % 4
    }

    /// A panel's size as the API reports it, or the other way round.
    pub const fn turned(&self, size: Size) -> Size {
        if self.quarters() % 2 == 1 { size.transposed() } else { size }
    }

    /// A mode as the API reports it.
    pub const fn reported(&self, mode: DisplayMode) -> DisplayMode {
        let Size { width, height } = self.turned(mode.size());
        DisplayMode { width, height, ..mode }
    }

    /// The part of the desktop that it shows.
    pub const fn rect(&self) -> Rect {
        Rect::at(self.origin, self.turned(self.mode.size()))
    }
}

impl World {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let displays = hardware.monitors.iter().map(|monitor| Display {
            origin: monitor.origin,
            desktop: monitor.desktop,
            mode: monitor.desktop,
            rotation: monitor.rotation,
            holder: None,
        });
        Self {
            displays: displays.collect(),
            active: true,
            locked: false,
            composition: true,
            other_overlay: false,
            overlay_chain: None,
            pressure: false,
            gpu_busy: false,
            beam: None,
            thread: 0,
        }
    }
}
