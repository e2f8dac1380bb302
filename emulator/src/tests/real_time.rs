//! Pacing by the real clock. A loaded machine can only make things later, so nothing here bounds a time from above.

use std::time::{Duration, Instant};

use super::*;

const PERIOD: Duration = Duration::from_millis(4);

fn rig(params: PresentParameters) -> Rig {
    let mut hardware = Hardware { timing: Timing::Live, ..Hardware::default() };
    let monitor = &mut hardware.monitors[0];
    monitor.modes.iter_mut().chain([&mut monitor.desktop]).for_each(|mode| mode.refresh_hz = 250);
    Rig::on(Emulator::new(hardware, Backend::Cpu).unwrap(), params)
}

#[test]
fn presents_are_paced_by_the_interval_and_the_latency() {
    let full_screen = PresentParameters { width: 640, height: 480, format: Format::X8R8G8B8, ..Default::default() };
    let start = Instant::now();
    let mut rig = rig(PresentParameters { swap_effect: SwapEffect::FLIP, interval: Interval::THREE, ..full_screen });
    rig.call(DEVICE, Method::SetMaximumFrameLatency { latency: 1 });
    for _ in 0..6 {
        assert_eq!(rig.present(RED), HResult::OK);
    }
    // The sixth had room once the fifth was shown: one blank for the first, and three for each of the others.
    assert!(start.elapsed() >= PERIOD * 13);
}

#[test]
fn pumping_shows_what_an_idle_program_left_queued() {
    let mut rig = rig(windowed(SwapEffect::FLIPEX, Interval::ONE));
    assert_eq!([rig.present(RED), rig.present(BLUE)], [HResult::OK; 2]);
    while let Some(wait) = rig.0.pump() {
        assert!(wait <= PERIOD);
        std::thread::sleep(wait);
    }
    assert_eq!(colour_at(&rig.look(Probe::Window { window: WINDOW }), 0, 0), BLUE);
}

#[test]
fn blanks_are_counted_while_nothing_is_called() {
    let mut rig = rig(windowed(SwapEffect::FLIPEX, Interval::ONE));
    rig.make(OBJECT, DEVICE, Method::GetSwapChain { chain: 0 });
    rig.0.apply(&Input::Call(Call::new(OBJECT, Method::GetPresentStats)));
    std::thread::sleep(PERIOD * 5);
    let Output::Stats { stats } = rig.call(OBJECT, Method::GetPresentStats) else { panic!() };
    assert!(stats.sync_refresh >= 5);
    assert_eq!(stats.sync_time, u64::from(stats.sync_refresh) * 40_000);
}
