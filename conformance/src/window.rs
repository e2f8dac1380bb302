//! Real windows on the user's desktop, for the emulator to present to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use flipcheck_api::{Point, Size};
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::error::OsError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window, WindowAttributes, WindowId};

use crate::target::TargetError;

/// How long a window manager gets to put a new window on the screen.
const MAPPING_TIME: Duration = Duration::from_secs(2);

/// The connection to the window system. A process can open one, once, on its main thread.
pub struct Desktop {
    event_loop: EventLoop<()>,
    inbox: Inbox,
}

#[derive(Default)]
struct Inbox {
    wanted: Option<WindowAttributes>,
    created: Option<Result<Window, OsError>>,
    events: Vec<(WindowId, WindowEvent)>,
}

impl ApplicationHandler for Inbox {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        self.events.push((window, event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(attributes) = self.wanted.take() {
            self.created = Some(event_loop.create_window(attributes));
        }
    }
}

impl Desktop {
    /// Connects to the display.
    pub fn open() -> Result<Self, TargetError> {
        Ok(Self { event_loop: EventLoop::new().map_err(unavailable)?, inbox: Inbox::default() })
    }

    /// Opens a window whose client area is `size` pixels, and waits until it can be drawn on.
    pub fn window(&mut self, title: &str, size: Size, at: Point) -> Result<Arc<Window>, TargetError> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(PhysicalSize::new(size.width.max(1), size.height.max(1)))
            .with_position(PhysicalPosition::new(at.x, at.y));
        self.inbox.wanted = Some(attributes);
        let window = loop {
            self.gather(Duration::ZERO);
            if let Some(created) = self.inbox.created.take() {
                break created.map_err(unavailable)?;
            }
        };
        let (start, exposed) = (Instant::now(), (window.id(), WindowEvent::RedrawRequested));
        while !self.inbox.events.contains(&exposed) && start.elapsed() < MAPPING_TIME {
            self.gather(Duration::from_millis(10));
        }
        Ok(Arc::new(window))
    }

    /// What has happened to the windows since the last call. If nothing has, it waits for up to `timeout`.
    pub fn pump(&mut self, timeout: Duration) -> Vec<(WindowId, WindowEvent)> {
        self.gather(if self.inbox.events.is_empty() { timeout } else { Duration::ZERO });
        std::mem::take(&mut self.inbox.events)
    }

    fn gather(&mut self, timeout: Duration) {
        self.event_loop.pump_app_events(Some(timeout), &mut self.inbox);
    }
}

fn unavailable(cause: impl std::fmt::Display) -> TargetError {
    TargetError::Unavailable(format!("cannot open a window, which needs a display (try xvfb-run): {cause}"))
}
