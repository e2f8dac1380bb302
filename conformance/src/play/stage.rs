//! Shows a script in real windows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flipcheck_api::{Event, Input, WindowId};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::window::Window;

use crate::script::Script;
use crate::target::{EmulatorTarget, Target, TargetError};
use crate::window::Desktop;

const REFRESH: Duration = Duration::from_micros(16_667);

/// The desktop, with the windows of the script being shown.
pub struct Stage {
    desktop: Desktop,
    windows: HashMap<WindowId, Arc<Window>>,
    is_closed: bool,
}

impl Stage {
    /// Connects to the display.
    pub fn open() -> Result<Self, TargetError> {
        Ok(Self { desktop: Desktop::open()?, windows: HashMap::new(), is_closed: false })
    }

    /// Plays `script` with each vertical blank taking its real time, until it ends or the user closes a window.
    pub fn show(&mut self, script: &Script, target: &mut EmulatorTarget) -> Result<(), TargetError> {
        target.restart(script.hardware.as_ref())?;
        (self.windows, self.is_closed) = (HashMap::new(), false);
        for input in script.inputs().chain([&Input::Event(Event::Settle)]) {
            let reply = target.emulator().apply(input);
            if let (Input::Event(event), true) = (input, reply.result.succeeded()) {
                self.mirror(event, script, target)?;
            }
            self.wait(Some(REFRESH * (reply.blanks + u32::from(*input == Input::Event(Event::VBlank)))));
            if self.is_closed {
                break;
            }
        }
        Ok(())
    }

    /// Lets `time` pass, or all the time until the user closes a window.
    pub fn wait(&mut self, time: Option<Duration>) {
        let start = Instant::now();
        while !self.is_closed && !self.windows.is_empty() {
            let Some(left) = time.map_or(Some(Duration::from_secs(1)), |time| time.checked_sub(start.elapsed())) else {
                break;
            };
            self.is_closed = self.desktop.pump(left).iter().any(|(_, event)| *event == WindowEvent::CloseRequested);
        }
    }

    /// Does to the real window what `event` did to the script's.
    fn mirror(&mut self, event: &Event, script: &Script, target: &mut EmulatorTarget) -> Result<(), TargetError> {
        match *event {
            Event::CreateWindow { window, size, at } => {
                let host = self.desktop.window(script.names.window(window), size, at)?;
                target.emulator().attach(window, host.clone())?;
                self.windows.insert(window, host);
            }
            Event::MoveWindow { window, to } => {
                self.windows[&window].set_outer_position(PhysicalPosition::new(to.x, to.y))
            }
            Event::ResizeWindow { window, size } => {
                let _ =
                    self.windows[&window].request_inner_size(PhysicalSize::new(size.width.max(1), size.height.max(1)));
            }
            Event::MinimizeWindow { window } => self.windows[&window].set_visible(false),
            Event::DestroyWindow { window } => {
                self.windows.remove(&window).iter().for_each(|host| host.set_visible(false))
            }
            Event::RestoreWindow { window } => self.windows[&window].set_visible(true),
            _ => {}
        }
        Ok(())
    }
}
