//! Monitors, windows, and the rest of the world around the program.

use std::collections::BTreeMap;

use flipcheck_api::{DisplayMode, Format, Hardware, Point, Rect, Rotation, Size, WindowId};

use super::gpu::Gpu;
use super::host::Host;
use super::objects::DeviceId;
use super::overlay::Plane;
use super::placement::Rects;
use super::queue::Content;
use crate::engine::{self, Blit, Lookup};

pub(super) struct Desktop {
    pub monitors: Vec<Monitor>,
    /// Every window that ever was; None once it is destroyed.
    pub windows: BTreeMap<WindowId, Option<Window>>,
    pub overlay: Option<Plane>,
    /// Whether the program has the focus.
    pub active: bool,
    /// Whether the secure desktop is up.
    pub locked: bool,
    pub thread: u32,
    pub composition: bool,
    pub foreign_overlay: bool,
    pub gpu_busy: bool,
    pub memory_pressure: bool,
}

pub(super) struct Monitor {
    origin: Point,
    /// The unrotated mode that it returns to after full screen.
    pub desktop: DisplayMode,
    /// The unrotated mode in force.
    pub mode: DisplayMode,
    pub rotation: Rotation,
    /// The full-screen device that it shows.
    pub owner: Option<DeviceId>,
    /// That device's last frame.
    pub scanout: Option<engine::Surface>,
    /// Whether another program is full screen on it.
    pub foreign: bool,
}

pub(super) struct Window {
    pub origin: Point,
    pub size: Size,
    /// Its place in the stack, from the bottom.
    pub height_in_stack: usize,
    pub minimised: bool,
    /// Whether it was the runtime that minimised it.
    pub set_aside: bool,
    /// Whether it has ever shown a protected frame.
    pub protected: bool,
    pub host: Option<Host>,
    /// Its client area, X8R8G8B8, as of before `latest`.
    picture: engine::Surface,
    /// A frame that covers the whole client area. It is drawn only when someone looks or draws over a part of it.
    latest: Option<Stretch>,
}

/// A picture and how to draw it in a window.
#[derive(Clone, Copy)]
struct Stretch {
    picture: engine::Surface,
    from: Rect,
    to: Rect,
    linear: bool,
}

impl Stretch {
    /// Draws the picture, and is done with it.
    fn draw(self, target: engine::Surface, damage: Option<&[Rect]>, gpu: &mut Gpu) {
        let lookup = self.linear.then(Lookup::srgb);
        gpu.blit(self.picture, target, &Blit { damage, lookup, ..Blit::new(self.from, self.to) });
        gpu.engine.destroy(self.picture);
    }
}

impl Desktop {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let monitor = |monitor: &flipcheck_api::Monitor| Monitor {
            origin: monitor.origin,
            desktop: monitor.desktop,
            mode: monitor.desktop,
            rotation: monitor.rotation,
            owner: None,
            scanout: None,
            foreign: false,
        };
        Self {
            monitors: hardware.monitors.iter().map(monitor).collect(),
            windows: BTreeMap::new(),
            overlay: None,
            active: true,
            locked: false,
            thread: 0,
            composition: true,
            foreign_overlay: false,
            gpu_busy: false,
            memory_pressure: false,
        }
    }

    pub(super) fn window(&self, id: WindowId) -> Option<&Window> {
        self.windows.get(&id)?.as_ref()
    }

    pub(super) fn window_mut(&mut self, id: WindowId) -> Option<&mut Window> {
        self.windows.get_mut(&id)?.as_mut()
    }

    /// Whether none of a window can be seen: it is minimised, or behind the secure desktop or a full-screen program.
    pub(super) fn hides(&self, id: WindowId) -> bool {
        let behind = |window: &Window| {
            self.monitors.iter().any(|monitor| monitor.is_taken() && monitor.bounds().encloses(window.bounds()))
        };
        self.locked || self.window(id).is_some_and(|window| window.minimised || behind(window))
    }

    /// The program comes to the front.
    pub(super) fn activate(&mut self) {
        self.active = true;
        self.monitors.iter_mut().for_each(|monitor| monitor.foreign = false);
        for window in self.windows.values_mut().flatten() {
            window.minimised &= !std::mem::take(&mut window.set_aside);
        }
    }
}

impl Monitor {
    /// Counter-clockwise quarter turns from the upright picture to the panel.
    pub(super) fn turns(&self) -> u32 {
        self.rotation.0.wrapping_sub(Rotation::IDENTITY.0) % 4
    }

    /// Takes a size from the panel's terms to the viewer's, or back.
    pub(super) fn turned_size(&self, size: Size) -> Size {
        if self.turns() % 2 == 1 { size.transposed() } else { size }
    }

    /// An unrotated mode as the API reports it.
    pub(super) fn turned(&self, mode: DisplayMode) -> DisplayMode {
        let Size { width, height } = self.turned_size(mode.size());
        DisplayMode { width, height, ..mode }
    }

    /// Its part of the desktop.
    pub(super) fn bounds(&self) -> Rect {
        Rect::at(self.origin, self.turned_size(self.mode.size()))
    }

    /// Whether some program is full screen on it.
    pub(super) fn is_taken(&self) -> bool {
        self.foreign || self.owner.is_some()
    }
}

impl Window {
    pub(super) fn new(origin: Point, size: Size, height_in_stack: usize, gpu: &mut Gpu) -> Self {
        Self {
            origin,
            size,
            height_in_stack,
            minimised: false,
            set_aside: false,
            protected: false,
            host: None,
            picture: gpu.engine.create(Format::X8R8G8B8, size),
            latest: None,
        }
    }

    pub(super) fn destroy(mut self, gpu: &mut Gpu) {
        self.drop_picture(gpu);
        self.host.into_iter().for_each(|host| host.detach(gpu));
    }

    /// Its client area on the desktop.
    pub(super) fn bounds(&self) -> Rect {
        Rect::at(self.origin, self.size)
    }

    /// What it showed is lost.
    pub(super) fn resize(&mut self, size: Size, gpu: &mut Gpu) {
        self.drop_picture(gpu);
        (self.size, self.picture) = (size, gpu.engine.create(Format::X8R8G8B8, size));
        self.host.iter_mut().for_each(Host::invalidate);
    }

    fn drop_picture(&mut self, gpu: &mut Gpu) {
        gpu.destroy(self.latest.take().map(|latest| latest.picture));
        gpu.engine.destroy(self.picture);
    }

    /// Its own picture, with every frame drawn.
    pub(super) fn picture(&mut self, gpu: &mut Gpu) -> engine::Surface {
        if let Some(latest) = self.latest.take() {
            latest.draw(self.picture, None, gpu);
        }
        self.picture
    }

    /// Takes a frame, and says where it changed the client area.
    pub(super) fn receive(&mut self, Content { picture, placement }: Content, gpu: &mut Gpu) -> Rects {
        let client = self.size.rect();
        let damage = placement.damage(client);
        let stretch = Stretch { picture, from: placement.from, to: placement.to, linear: placement.linear };
        if damage.contains(&client) {
            gpu.destroy(self.latest.replace(stretch).map(|covered| covered.picture));
        } else if damage.is_empty() {
            gpu.engine.destroy(picture);
        } else {
            stretch.draw(self.picture(gpu), Some(&damage), gpu);
        }
        damage
    }
}
