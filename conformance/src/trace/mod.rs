//! Judges apitrace recordings of real programs.

pub mod read;
