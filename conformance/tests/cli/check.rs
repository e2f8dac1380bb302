//! Tests of `check` through the command line.
