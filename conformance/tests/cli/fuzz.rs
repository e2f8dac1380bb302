//! Tests of `fuzz` through the command line.
