//! An emulator of Direct3D 9 and 9Ex presentation, on the CPU and on Vulkan.
//!
//! An [`Emulator`] is a whole machine: monitors, windows, a clock and a Direct3D runtime. Calls, events of the world
//! and looks at pixels all go through [`Emulator::apply`], in the words of [`flipcheck_api`].
//!
//! ```
//! use flipcheck_api::*;
//! use flipcheck_emulator::{Backend, Emulator};
//!
//! let mut emulator = Emulator::new(Hardware::default(), Backend::Cpu)?;
//! let (window, direct3d, device, buffer) = (WindowId(1), Handle(1), Handle(2), Handle(3));
//! let params = PresentParameters { windowed: true, swap_effect: SwapEffect::FLIPEX, ..Default::default() };
//! let behavior = Behavior::HARDWARE_VERTEXPROCESSING;
//! let create = Method::CreateDevice { adapter: 0, device_type: DeviceType::HAL, focus: window, behavior, params };
//!
//! for input in [
//!     Input::Event(Event::CreateWindow { window, size: Size::new(64, 48), at: Point::new(0, 0) }),
//!     Input::Call(Call::giving(direct3d, Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: SDK_VERSION })),
//!     Input::Call(Call::giving(device, direct3d, create)),
//!     Input::Call(Call::giving(buffer, device, Method::GetBackBuffer { chain: 0, index: 0, stereo: 0 })),
//!     Input::Call(Call::new(device, Method::ColorFill { surface: buffer, rect: None, color: Color(0xff33_66cc) })),
//!     Input::Call(Call::new(device, Method::PresentEx { args: PresentArgs::default() })),
//!     Input::Event(Event::VBlank),
//! ] {
//!     assert_eq!(emulator.apply(&input).result, HResult::OK);
//! }
//!
//! let Output::Pixels { image } = emulator.apply(&Input::Probe(Probe::Window { window })).output else { panic!() };
//! assert_eq!(image.pixel(10, 10).map(|pixel| pixel & 0xff_ffff), Some(0x33_66cc));
//!
//! // A refusal names its cause.
//! let lock = Call::new(buffer, Method::LockRect { rect: None, flags: LockFlags::EMPTY });
//! assert_eq!(emulator.apply(&Input::Call(lock)).result, HResult::INVALIDCALL);
//! assert_eq!(emulator.refusal(), Some("a back buffer locks only with D3DPRESENTFLAG_LOCKABLE_BACKBUFFER"));
//! # Ok::<(), flipcheck_emulator::Error>(())
//! ```
//!
//! Time is virtual: it passes by events and blocked calls, so every run repeats exactly. On hardware whose timing is
//! [`Live`](flipcheck_api::Timing::Live) it is real, and blocked calls sleep. Either way, [`Emulator::attach`] shows a
//! window in one of the host's.

mod emulator;
pub mod engine;
mod readings;
mod runtime;
#[cfg(test)]
mod tests;

pub use emulator::{Backend, Emulator, Error};
pub use engine::HostWindow;
pub use readings::READINGS;
pub use runtime::{Kind, Mapping, ObjectId};
