//! An executable specification of Direct3D 9 and 9Ex presentation.

pub mod contents;
