//! Plays calls on any `d3d9.dll`.

fn main() {}
