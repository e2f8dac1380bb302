//! Any text is a script or an error, and a script prints as text that reads back the same.
#![no_main]

use flipcheck::script::Script;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Script>() {
        Ok(script) => {
            let printed = script.to_string();
            let again = printed.parse::<Script>().expect("a printed script parses");
            assert_eq!(again.to_string(), printed);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
