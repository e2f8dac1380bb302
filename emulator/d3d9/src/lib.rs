//! The flipcheck emulator as a d3d9.dll.
