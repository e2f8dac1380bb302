//! Plays flipcheck's inputs on any `d3d9.dll`, and reports what came back without judging it.
//!
//! The runner is a Windows process that speaks [`wire`] on its standard input and output. Elsewhere this crate is only
//! that protocol.
//!
//! ```
//! use flipcheck_runner::wire::{self, Request};
//!
//! let mut pipe = Vec::new();
//! wire::send(&mut pipe, &Request::Describe)?;
//! assert_eq!(wire::receive(&mut pipe.as_slice())?, Some(Request::Describe));
//! # Ok::<(), std::io::Error>(())
//! ```

#[cfg(any(windows, test))]
mod lifetimes;
#[cfg(windows)]
mod native;
pub mod wire;

use std::process::ExitCode;

/// The variable that makes a process the runner. Its value is the DLL to load.
pub const DLL_VARIABLE: &str = "FLIPCHECK_SERVE";

/// The variable that says that the desktop is flipcheck's own, so that its stored display mode may be changed.
pub const PRIVATE_VARIABLE: &str = "FLIPCHECK_PRIVATE_DESKTOP";

/// Serves requests until the input ends, if this process was started as the runner.
///
/// The Windows build of `flipcheck` calls this too, so that it needs no second file.
pub fn serve_if_asked() -> Option<ExitCode> {
    #[cfg(windows)]
    return std::env::var_os(DLL_VARIABLE).map(|dll| native::serve(&dll));
    #[cfg(not(windows))]
    None
}
