//! Scripts as stand-alone C programs.
