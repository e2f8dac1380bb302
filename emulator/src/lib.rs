//! An emulator of Direct3D 9 and 9Ex presentation, on the CPU and on Vulkan.

pub mod engine;
