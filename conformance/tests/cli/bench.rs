//! Tests of `bench` through the command line.
