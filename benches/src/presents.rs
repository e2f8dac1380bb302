//! Whole frames through the emulator, off screen.

use flipcheck::bench::{WINDOW, WORKLOADS, Workload};
use flipcheck_api::{Hardware, Input, Output, Probe, Size};
use flipcheck_emulator::{Backend, Emulator};

use crate::Contender;

/// The frames that a contender goes round.
const FRAMES: u32 = 10;

/// The 1:1, scaled and dirty presents, and then a flip at three sizes, each with its name.
pub fn workloads() -> Vec<(String, Workload)> {
    let drawn = WORKLOADS[..3].iter().map(|&workload| (workload.name.into(), workload));
    let sizes = [Size::new(64, 64), Size::new(1920, 1080), Size::new(3840, 2160)];
    drawn.chain(sizes.map(|size| (format!("flip-{size}"), Workload::flips(size)))).collect()
}

/// The scalar reference, the CPU back end and, if there is a driver, Vulkan.
pub fn contenders(workload: &Workload) -> Vec<Contender> {
    [Backend::Scalar, Backend::Cpu, Backend::Vulkan].into_iter().filter_map(|backend| on(backend, workload)).collect()
}

/// One frame a run, with its pixel work finished. None if the back end is unavailable.
///
/// # Panics
/// If a call fails, or the window does not show what was drawn.
pub fn on(backend: Backend, workload: &Workload) -> Option<Contender> {
    let (mut emulator, frames) = (Emulator::new(Hardware::default(), backend).ok()?, workload.frames(0..FRAMES));
    play(&mut emulator, &workload.setup());
    play(&mut emulator, &frames[0]);
    let Output::Pixels { image } = emulator.apply(&Input::Probe(Probe::Window { window: WINDOW })).output else {
        panic!("the window of {} cannot be seen", workload.name);
    };
    assert_eq!(workload.check(0, &image), Ok(()));

    let (mut order, draws) = ((0..frames.len()).cycle(), *workload != Workload::flips(workload.window));
    let run = move || {
        play(&mut emulator, &frames[order.next().unwrap_or_default()]);
        // The emulator puts off drawing a window that nobody sees.
        if draws {
            emulator.finish().expect("the device is not lost");
        }
    };
    Some(Contender::new(format!("{backend:?}").to_lowercase(), run))
}

fn play(emulator: &mut Emulator, inputs: &[Input]) {
    for input in inputs {
        assert!(emulator.apply(input).result.succeeded(), "{} failed: {:?}", input.name(), emulator.refusal());
    }
}
