//! Timing presents on any target, and tracking regressions.
