//! The `flipcheck` command line.

fn main() {}
