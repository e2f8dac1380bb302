//! Tests of `verify` through the command line.
