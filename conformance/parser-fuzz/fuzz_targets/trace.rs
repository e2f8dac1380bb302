#![no_main]
libfuzzer_sys::fuzz_target!(|b: &[u8]| { let _ = flipcheck::trace::read::Reader::new(b); });
