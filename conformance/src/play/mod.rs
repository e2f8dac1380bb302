//! Plays a script on a target and judges it.
