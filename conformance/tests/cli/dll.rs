//! Tests of `dll` through the command line.
