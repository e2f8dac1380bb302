//! A real window shows the picture, whatever happens to the window or the device.

use std::sync::Arc;

use flipcheck_api::{Color, Format, Rect, Size};

use super::screen::TestWindow;
use super::{noise, present, private_device};
use crate::engine::vulkan::Vulkan;
use crate::engine::{Blit, Engine, EngineError, Surface, Window};

const SIZE: Size = Size::new(101, 67);

struct Scene {
    engine: Engine,
    host: Arc<TestWindow>,
    window: Window,
    picture: Surface,
}

impl Scene {
    fn new(vulkan: Vulkan) -> Option<Self> {
        let (mut engine, host) = (Engine::new(vulkan), TestWindow::open(SIZE)?);
        let window = engine.attach(host.clone()).unwrap();
        let picture = noise(&mut engine, Format::X8R8G8B8, SIZE, 1);
        let mut scene = Self { engine, host, window, picture };
        scene.show_and_check(None);
        Some(scene)
    }

    fn show(&mut self, damage: Option<&[Rect]>) -> Result<(), EngineError> {
        self.engine.show(self.window, self.picture, damage)
    }

    /// The window must hold the picture, and black beyond it.
    fn show_and_check(&mut self, damage: Option<&[Rect]>) {
        self.show(damage).unwrap();
        self.engine.finish().unwrap();
        let expected = self.engine.image(self.picture, self.engine.size(self.picture).rect()).unwrap();
        let actual = self.host.pixels();
        for (x, y) in (0..actual.size.height).flat_map(|y| (0..actual.size.width).map(move |x| (x, y))) {
            let [actual, expected] = [&actual, &expected].map(|image| image.pixel(x, y).unwrap_or(0) & 0xff_ffff);
            assert_eq!(actual, expected, "at ({x}, {y})");
        }
    }
}

#[test]
fn damage_reaches_every_image_of_the_swap_chain() {
    let Some(mut scene) = present(Vulkan::new()).and_then(Scene::new) else { return };
    for frame in 0..24 {
        let rects: Vec<_> = (0..=frame).map(|n| Rect::new(0, 0, 5, 3).offset(n * 4, frame * 2)).collect();
        for &rect in &rects {
            scene.engine.fill(scene.picture, rect, Color(0x0005_0a07 * frame as u32), None).unwrap();
        }
        if frame % 4 == 3 { scene.show_and_check(Some(&rects)) } else { scene.show(Some(&rects)).unwrap() }
    }
}

#[test]
fn the_window_may_change_size_under_the_swap_chain() {
    let Some(mut scene) = present(Vulkan::new()).and_then(Scene::new) else { return };
    for size in [Size::new(160, 90), Size::new(1, 1), Size::new(40, 200)] {
        scene.host.resize(size);
        scene.show(None).unwrap();
        scene.engine.finish().unwrap();
        scene.show_and_check(Some(&[Rect::new(0, 0, 1, 1)]));
        scene.picture = noise(&mut scene.engine, Format::X8R8G8B8, size, size.width);
        scene.show_and_check(None);
    }
}

#[test]
fn a_minimised_window_is_no_error_and_a_destroyed_one_is_no_crash() {
    let Some(mut scene) = present(Vulkan::new()).and_then(Scene::new) else { return };
    scene.host.set_visible(false);
    (0..10).for_each(|_| scene.show(None).unwrap());
    scene.host.set_visible(true);
    scene.picture = noise(&mut scene.engine, Format::X8R8G8B8, SIZE, 2);
    scene.show_and_check(None);

    scene.host.destroy();
    let failure = scene.show(None).and_then(|()| scene.engine.finish());
    assert!(matches!(failure, Err(EngineError::Window(_))), "{failure:?}");
}

#[test]
fn the_window_outlives_a_lost_device() {
    let Some(gpu) = private_device() else { return };
    let Some(mut scene) = Scene::new(Vulkan::on(gpu.clone())) else { return };
    scene.show(None).unwrap();
    gpu.mark_lost();
    assert_eq!(scene.show(None), Err(EngineError::DeviceLost));
    scene.engine.recover().unwrap();
    scene.picture = noise(&mut scene.engine, Format::X8R8G8B8, SIZE, 3);
    scene.show_and_check(None);
}

#[test]
fn a_steady_frame_is_one_submission_and_neither_waits_nor_allocates() {
    let Some(mut vulkan) = present(Vulkan::new()) else { return };
    let meter = vulkan.meter();
    let Some(mut scene) = Scene::new(vulkan) else { return };
    let back_buffer = noise(&mut scene.engine, Format::NV12, Size::new(32, 18), 4);
    let before = meter.read();
    for frame in 0..50 {
        scene.engine.write(back_buffer, Rect::new(0, 0, 4, 2), &[frame; 12], 4).unwrap();
        scene.engine.blit(back_buffer, scene.picture, &Blit::new(Rect::new(0, 0, 32, 18), SIZE.rect())).unwrap();
        scene.show(None).unwrap();
    }
    let after = meter.read();
    assert_eq!(
        (after.submissions - before.submissions, after.drains, after.allocations),
        (50, before.drains, before.allocations)
    );
    scene.show_and_check(None);
}
