//! Tests of `peers` through the command line.
