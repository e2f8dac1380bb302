//! Turns a panic into a value, without the message that the process would print for each replay of it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// `Some` while this thread's panics are being caught: where the last one happened, and what it said.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// What `work` gives, or what its panic said.
pub(super) fn contained<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let caught = CAUGHT.try_with(|caught| caught.borrow_mut().as_mut().map(|text| *text = panic.to_string()));
            if !matches!(caught, Ok(Some(()))) {
                usual(panic);
            }
        }));
    });
    CAUGHT.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let said = CAUGHT.take().filter(|text| !text.is_empty());
    result.map_err(|_| said.map_or_else(|| "it panicked".to_owned(), |text| text.replace('\n', " ")))
}
