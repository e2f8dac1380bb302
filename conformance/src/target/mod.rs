//! What calls are played on.
