//! The process in which the emulator is timed.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flipcheck_api::{Image, Point};
use serde::Serialize;
use winit::window::Window;

use super::measure::WARM_UP;
use super::stage::{self, Request};
use super::{WINDOW, Workload};
use crate::target::{EmulatorTarget, Target, TargetError, TargetSpec};
use crate::window::Desktop;

struct Host {
    target: EmulatorTarget,
    window: Option<Arc<Window>>,
    desktop: Desktop,
    /// The share of each turn's time that is wasted after it, to test the detection of regressions.
    slowdown: f64,
}

/// Answers a [`Stage`](super::Stage) on standard input and output, until it hangs up.
pub fn serve(spec: &TargetSpec, slowdown_percent: u32) -> io::Result<()> {
    let slowdown = f64::from(slowdown_percent) / 100.0;
    let open = || Ok(Host { target: EmulatorTarget::open(spec)?, window: None, desktop: Desktop::open()?, slowdown });
    let mut host = match open() {
        Ok(host) => host,
        Err(error) => return answer::<()>(Err(error)),
    };
    answer(Ok(host.target.emulator().describe()))?;
    let named = |name: &str| Workload::named(name).ok_or_else(|| io::Error::other("no such workload"));
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Begin(name) => answer(host.begin(&named(&name)?)),
            Request::Time(name, numbers) => answer(host.time(&named(&name)?, numbers)),
            Request::Check(name, last) => answer(host.check(&named(&name)?, last)),
        }?;
    }
    Ok(())
}

fn answer<T: Serialize>(result: Result<T, TargetError>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(&result.map_err(|error| error.to_string()))?)
}

impl Host {
    fn begin(&mut self, workload: &Workload) -> Result<(), TargetError> {
        self.target.restart(None)?;
        self.window = None;
        let window = self.desktop.window("flipcheck bench", workload.window, Point::default())?;
        let setup = workload.setup();
        let (create_window, rest) = setup.split_at(1);
        self.target.time(&[create_window.to_vec()])?;
        self.target.emulator().attach(WINDOW, window.clone())?;
        self.window = Some(window);
        self.target.time(&[rest.to_vec()]).map(drop)
    }

    /// The wait for the last frame to reach the window system counts as part of that frame.
    fn time(&mut self, workload: &Workload, numbers: Range<u32>) -> Result<Vec<Duration>, TargetError> {
        self.desktop.pump(Duration::ZERO);
        let mut times = self.target.time(&workload.frames(numbers))?;
        let counted: Duration = times.iter().skip(WARM_UP as usize).sum();
        let start = Instant::now();
        self.target.emulator().finish()?;
        // Time wasted any earlier would overlap the window system's work, and slow nothing down.
        let end = start.elapsed() + (counted + start.elapsed()).mul_f64(self.slowdown);
        while start.elapsed() < end {}
        times.last_mut().into_iter().for_each(|last| *last += start.elapsed());
        Ok(times)
    }

    fn check(&mut self, workload: &Workload, last: u32) -> Result<(), TargetError> {
        let window = self.window.as_deref().expect("a workload has begun");
        stage::check(&mut self.target, workload, last, |target| {
            target.emulator().finish()?;
            look(window, target)
        })
    }
}

/// What the X server has in the window.
#[cfg(all(unix, not(target_os = "macos")))]
fn look(window: &Window, _: &mut EmulatorTarget) -> Result<Image, TargetError> {
    use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

    let read = || {
        let (connection, id) = (x11rb::connect(None)?.0, u64::from(window.id()) as u32);
        let geometry = connection.get_geometry(id)?.reply()?;
        let bytes =
            connection.get_image(ImageFormat::Z_PIXMAP, id, 0, 0, geometry.width, geometry.height, !0)?.reply()?.data;
        let size = flipcheck_api::Size::new(geometry.width.into(), geometry.height.into());
        anyhow::Ok(Image { size, format: flipcheck_api::Format::X8R8G8B8, bytes })
    };
    read().map_err(|error| {
        TargetError::Unavailable(format!(
            "cannot read the window, which must be wholly on the screen (try --xvfb): {error}"
        ))
    })
}

/// What the emulator has given the window.
#[cfg(not(all(unix, not(target_os = "macos"))))]
fn look(_: &Window, target: &mut EmulatorTarget) -> Result<Image, TargetError> {
    stage::probe(target)
}
