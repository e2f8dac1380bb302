//! What reaches a real window, read back from the X server.

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::engine::vulkan::tests::screen::TestWindow;

struct Shown {
    rig: Rig,
    window: Arc<TestWindow>,
}

impl Shown {
    /// Asserts the colours at some points. A Vulkan driver may present from a thread of its own, so it looks again.
    #[track_caller]
    fn expect<const N: usize>(&mut self, points: [(u32, u32); N], colours: [u32; N]) {
        self.rig.0.finish().unwrap();
        let look = || {
            let image = self.window.pixels();
            points.map(|(x, y)| colour_at(&image, x, y))
        };
        (0..500).take_while(|_| look() != colours).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
        assert_eq!(look(), colours, "on {}", self.rig.0.describe());
    }
}

fn on_each_back_end(params: PresentParameters, test: impl Fn(&mut Shown)) {
    for backend in [Backend::Cpu, Backend::Vulkan] {
        let emulator = match Emulator::new(Hardware::default(), backend) {
            Ok(emulator) => emulator,
            Err(error) => return testing::skip(&format!("Vulkan: {error}")),
        };
        let Some(window) = TestWindow::open(SIZE) else { return };
        let mut rig = Rig::on(emulator, params);
        rig.0.attach(WINDOW, window.clone()).unwrap();
        test(&mut Shown { rig, window });
    }
}

#[test]
fn a_window_follows_whole_and_dirty_frames_through_resizing_and_minimising() {
    on_each_back_end(windowed(SwapEffect::COPY, Interval::IMMEDIATE), |shown| {
        assert_eq!(shown.rig.present(RED), HResult::OK);
        shown.expect([(0, 0), (63, 47)], [RED; 2]);

        shown.rig.fill(None, BLUE);
        let dirty = Some(Region { rects: vec![Rect::new(8, 8, 16, 16)], malformed: false });
        assert_eq!(shown.rig.present_with(PresentArgs { dirty, ..PresentArgs::default() }), HResult::OK);
        shown.expect([(8, 8), (15, 15), (16, 16)], [BLUE, BLUE, RED]);

        let size = Size::new(101, 77);
        shown.window.resize(size);
        shown.rig.event(Event::ResizeWindow { window: WINDOW, size });
        assert_eq!(shown.rig.present(GREEN), HResult::OK);
        shown.expect([(0, 0), (100, 76)], [GREEN; 2]);

        shown.window.set_visible(false);
        shown.rig.event(Event::MinimizeWindow { window: WINDOW });
        assert_eq!(shown.rig.present(RED), HResult::OCCLUDED);
        shown.window.set_visible(true);
        shown.rig.event(Event::RestoreWindow { window: WINDOW });
        shown.expect([(0, 0), (100, 76)], [GREEN; 2]);

        shown.window.destroy();
        assert!(shown.rig.present(RED).succeeded());
    });
}

#[test]
fn a_queued_frame_reaches_the_window_at_its_blank_and_a_hang_is_survived() {
    let params = windowed(SwapEffect::FLIPEX, Interval::ONE);
    on_each_back_end(params, |shown| {
        assert_eq!([shown.rig.present(RED), shown.rig.present(GREEN)], [HResult::OK; 2]);
        for colour in [RED, GREEN] {
            shown.rig.event(Event::VBlank);
            shown.expect([(5, 5)], [colour]);
        }
        shown.rig.event(Event::Hang { device: DEVICE });
        assert_eq!(shown.rig.present(BLUE), HResult::DEVICEHUNG);
        shown.rig.reset(params);
        assert_eq!(shown.rig.present(BLUE), HResult::OK);
        shown.rig.event(Event::Settle);
        shown.expect([(5, 5)], [BLUE]);
    });
}

#[test]
fn an_overlay_shows_in_the_window_until_it_is_hidden() {
    on_each_back_end(windowed(SwapEffect::OVERLAY, Interval::IMMEDIATE), |shown| {
        assert_eq!(shown.rig.present(GREEN), HResult::OK);
        shown.expect([(5, 5)], [GREEN]);
        shown.rig.present_with(PresentArgs { flags: PresentExFlags::HIDEOVERLAY, ..PresentArgs::default() });
        shown.expect([(5, 5)], [0x10_0010]);
    });
}

#[test]
fn a_full_screen_picture_reaches_the_device_window_through_the_gamma_ramp() {
    let params = PresentParameters { width: 640, height: 480, format: Format::X8R8G8B8, ..Default::default() };
    let params = PresentParameters { swap_effect: SwapEffect::FLIP, interval: Interval::IMMEDIATE, ..params };
    on_each_back_end(params, |shown| {
        shown.window.resize(params.size());
        assert_eq!(shown.rig.present(RED), HResult::OK);
        shown.expect([(639, 479)], [RED]);
        let ramp = GammaRamp::from_fn(|_, index| u16::from(!index) * 257);
        shown.rig.call(DEVICE, Method::SetGammaRamp { chain: 0, flags: 0, ramp });
        shown.expect([(639, 479)], [GREEN | BLUE]);
    });
}
