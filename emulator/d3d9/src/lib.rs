//! The flipcheck emulator as a `d3d9.dll`.
//!
//! This is a shell. It turns COM calls into the emulator's inputs and mirrors the real desktop in the emulator's own,
//! and every decision about presentation is the emulator's. What the shell keeps for itself is what the specification
//! leaves out: drawing state, shaders, private data, and the bytes of buffers.

#[cfg(windows)]
mod abi;
#[cfg(windows)]
mod caps;
#[cfg(windows)]
mod desktop;
#[cfg(windows)]
mod exports;
#[cfg(windows)]
mod interfaces;
#[cfg(windows)]
mod log;
#[cfg(windows)]
mod memory;
#[cfg(windows)]
mod objects;
#[cfg(any(windows, test))]
mod schedule;
#[cfg(windows)]
mod shell;
#[cfg(windows)]
mod state;
