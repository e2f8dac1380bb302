//! The built-in scripts.
