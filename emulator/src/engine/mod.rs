//! Pixels: surfaces, the work done on them, and output to a host's window.
//!
//! [`Engine`] knows nothing of Direct3D's rules. It puts off all the work that it can, and hands the rest to a
//! [`Backend`]. That work is specified in integers, on [`Plan`] and [`Paint`], so every back end gives the same bytes.
//!
//! Nothing is rasterised, so every sample of a multisampled pixel has the same value. Such a surface is stored with
//! one sample, and resolving it is a copy.
//!
//! ```
//! use flipcheck_api::{Color, Format, Size};
//! use flipcheck_emulator::engine::{Blit, Cpu, Engine};
//!
//! let mut engine = Engine::new(Cpu::new());
//! let (small, large) = (Size::new(2, 2), Size::new(5, 3));
//! let source = engine.create(Format::R5G6B5, small);
//! let target = engine.create(Format::A8R8G8B8, large);
//! engine.fill(source, small.rect(), Color(0xffff_0000), None)?;
//! engine.blit(source, target, &Blit::new(small.rect(), large.rect()))?;
//! assert_eq!(engine.image(target, large.rect())?.pixel(4, 2), Some(0xffff_0000));
//! # Ok::<(), flipcheck_emulator::engine::EngineError>(())
//! ```

mod backend;
mod colour;
mod cpu;
mod layout;
mod plan;
mod pool;
mod reference;
mod surfaces;
#[cfg(test)]
mod tests;
pub mod vulkan;

pub use backend::{Backend, Buffer, EngineError, HostWindow, Window};
pub use colour::{Channel, Decoding, Depth, Lookup, Matrix, Packing};
pub use cpu::Cpu;
pub use layout::{Extent, Paint, Span};
pub use plan::{Axis, Blit, Key, Plan, Tap};
pub use surfaces::{Engine, Surface};
