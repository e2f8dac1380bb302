//! The words of Direct3D 9 presentation: calls, flags, formats and result codes.
//!
//! The model, the emulator and every tool share these words. No decision is made here: a mistake that the model and
//! the emulator shared would agree with itself.
//!
//! ```
//! use flipcheck_api::{PresentFlags, SwapEffect};
//!
//! assert_eq!(SwapEffect::NAMES.value_of("flipex"), Some(SwapEffect::FLIPEX.0));
//! assert_eq!(PresentFlags(0x18).to_string(), "D3DPRESENTFLAG_VIDEO | 0x8");
//! ```
#![forbid(unsafe_code)]

mod call;
mod constants;
mod fields;
mod format;
mod geometry;
mod hardware;
mod input;
mod named;
mod pixels;
mod reply;
mod result;
#[cfg(all(windows, feature = "sdk"))]
pub mod sdk;
#[doc(hidden)]
pub mod testing;
mod values;

pub use call::*;
pub use constants::*;
pub use fields::{Field, Slot, Visitor};
pub use format::*;
pub use geometry::*;
pub use hardware::*;
pub use input::*;
pub use named::Names;
pub use pixels::*;
pub use reply::*;
pub use result::*;
pub use values::*;
