//! The `.flip` script format.
