//! Model-check, fuzz and judge Direct3D 9 and 9Ex presentation.

pub mod bench;
pub mod export;
pub mod finding;
pub mod fuzz;
pub mod oracle;
pub mod play;
pub mod report;
pub mod script;
pub mod suite;
pub mod survey;
pub mod target;
pub mod trace;
pub mod verify;
pub mod window;

pub use flipcheck_api as api;
pub use flipcheck_model as model;
