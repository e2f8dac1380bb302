//! What the X server has in a window that the CPU back end draws on.

use std::sync::Arc;

use flipcheck_api::{Color, Format, Image, Rect, Size};

use super::{noise, pixels, upload};
use crate::engine::vulkan::tests::screen::TestWindow;
use crate::engine::{Cpu, Engine, EngineError, Surface, Window};

const SIZE: Size = Size::new(67, 41);

struct Rig {
    engine: Engine,
    window: Window,
    host: Arc<TestWindow>,
}

impl Rig {
    fn new(backend: Cpu, size: Size) -> Option<Self> {
        let (mut engine, host) = (Engine::new(backend), TestWindow::open(size)?);
        Some(Self { window: engine.attach(host.clone()).unwrap(), engine, host })
    }

    /// The direct way to the window, and the portable one.
    fn both(size: Size) -> impl Iterator<Item = Self> {
        [Cpu::new(), Cpu::reference()].into_iter().filter_map(move |backend| Self::new(backend, size))
    }

    fn show_noise(&mut self, size: Size) -> (Surface, Image) {
        let image = noise(Format::X8R8G8B8, size, size.width);
        let picture = upload(&mut self.engine, &image);
        self.engine.show(self.window, picture, None).unwrap();
        (picture, image)
    }

    /// It does not call `finish`: a picture must reach the window by itself.
    #[track_caller]
    fn assert_shows(&self, expected: &Image) {
        let colours = |image| pixels(image).into_iter().map(|bits| bits & 0xff_ffff).collect::<Vec<_>>();
        assert!(colours(&self.host.pixels()) == colours(expected), "{}", self.engine.describe());
    }
}

#[test]
fn only_the_damage_reaches_the_window() {
    for mut rig in Rig::both(SIZE) {
        let (picture, _) = rig.show_noise(SIZE);
        let damage = Rect::new(5, 7, 30, 9);
        rig.engine.fill(picture, damage, Color(0x12_3456), None).unwrap();
        let expected = rig.engine.image(picture, SIZE.rect()).unwrap();
        rig.engine.fill(picture, Rect::new(0, 0, 3, 3), Color(0), None).unwrap();
        rig.engine.show(rig.window, picture, Some(&[damage])).unwrap();
        rig.assert_shows(&expected);
    }
}

#[test]
fn a_picture_is_not_written_while_the_server_reads_it() {
    let size = Size::new(1920, 1080);
    for mut rig in Rig::both(size) {
        let (picture, image) = rig.show_noise(size);
        rig.engine.fill(picture, Rect::new(0, 1070, 1920, 1080), Color(0), None).unwrap();
        rig.assert_shows(&image);
    }
}

#[test]
fn a_window_can_be_resized_and_minimised() {
    for mut rig in Rig::both(SIZE) {
        rig.show_noise(SIZE);
        rig.host.set_visible(false);
        rig.show_noise(SIZE);
        let larger = Size::new(130, 50);
        rig.host.resize(larger);
        rig.host.set_visible(true);
        let (_, image) = rig.show_noise(larger);
        rig.assert_shows(&image);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_destroyed_window_is_an_error() {
    let Some(mut rig) = Rig::new(Cpu::new(), SIZE) else { return };
    rig.host.destroy();
    rig.show_noise(SIZE);
    assert!(matches!(rig.engine.finish(), Err(EngineError::Window(_))));
}
