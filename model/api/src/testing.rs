//! What the tests of every crate share.

use std::io::Write;

/// Names a test that cannot run for lack of `what`.
///
/// # Panics
/// When `FLIPCHECK_NO_SKIP` is set, as `make test` sets it: there, nothing may be skipped.
pub fn skip(what: &str) {
    assert!(std::env::var_os("FLIPCHECK_NO_SKIP").is_none(), "this test needs {what}");
    // Not `eprintln!`, which the test harness hides when a test passes.
    let _ = writeln!(std::io::stderr(), "skipped: {} needs {what}", std::thread::current().name().unwrap_or("a test"));
}
