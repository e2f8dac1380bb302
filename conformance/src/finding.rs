//! The one findings type.
