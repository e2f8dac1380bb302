//! What the model must leave open on a real runtime.

use flipcheck_api::*;
use flipcheck_model::{Answer, Profile, State, step};

#[test]
fn a_minimised_window_may_give_any_size_even_under_the_strict_profile() {
    let (hardware, readings) = (Hardware { timing: Timing::Live, ..Hardware::default() }, Profile::Strict.readings());
    let (window, direct) = (WindowId(1), Handle(1));
    let before = [
        Input::Event(Event::CreateWindow { window, size: Size::new(8, 8), at: Point::default() }),
        Input::Event(Event::MinimizeWindow { window }),
        Input::Call(Call::giving(direct, Handle::NULL, Method::Direct3DCreate9 { sdk_version: SDK_VERSION })),
    ];
    let play = |state, input| step(&hardware, &readings, &state, input).remove(0).state;
    let state = before.iter().fold(State::new(&hardware), play);

    let create = Method::CreateDevice {
        adapter: 0,
        device_type: DeviceType::HAL,
        focus: window,
        behavior: Behavior::HARDWARE_VERTEXPROCESSING,
        params: PresentParameters { windowed: true, swap_effect: SwapEffect::DISCARD, ..Default::default() },
    };
    let outcomes = step(&hardware, &readings, &state, &Input::Call(Call::giving(Handle(2), direct, create)));
    assert!(outcomes.iter().any(|outcome| outcome.answer == Answer::Undefined));
    assert!(outcomes.iter().all(|outcome| outcome.breaches.is_empty()));
}
