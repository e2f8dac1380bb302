//! apitrace recordings.
