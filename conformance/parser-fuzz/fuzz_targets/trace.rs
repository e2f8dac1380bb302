//! Any bytes are a recording or an error, through the readers and the whole checker.
#![no_main]

use flipcheck::model::Profile;

/// The unpacked stream of a binary recording in a container, since mutations rarely survive decompression.
fn packed(stream: &[u8]) -> Vec<u8> {
    let chunk = snap::raw::Encoder::new().compress_vec(stream).expect("the input is small");
    [b"at", &(chunk.len() as u32).to_le_bytes()[..], &chunk].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = if matches!(bytes, [1..=6, ..]) { packed(bytes) } else { bytes.to_vec() };
    if let Ok(checked) = flipcheck::trace::check(&file[..], Profile::Windows.readings(), true) {
        let summary = &checked.summary;
        assert_eq!(summary.calls, summary.judged + summary.unjudged + summary.unmodelled);
        assert!(checked.findings.iter().all(|finding| finding.count > 0 && !finding.message.is_empty()));
        let script = checked.script.expect("it was asked for").to_string();
        script.parse::<flipcheck::script::Script>().expect("the extract parses");
    }
});
