use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const PLAYER: &[u8] = include_bytes!("../../../tests/samples/player.trace");

/// Each record as text, and the error that ended the reading.
fn read(file: &[u8]) -> (Vec<String>, Option<ReadError>) {
    let mut records = Vec::new();
    let mut read_all = || {
        let mut reader = Reader::new(file)?;
        while let Some(record) = reader.read()? {
            let gap = Some(record.missing_before()).filter(|&count| count > 0);
            records.push(gap.map_or(record.to_string(), |count| format!("[{count} missing] {record}")));
        }
        Ok(())
    };
    let end = read_all().err();
    (records, end)
}

#[track_caller]
fn records(file: impl AsRef<[u8]>) -> Vec<String> {
    let (records, end) = read(file.as_ref());
    assert!(end.is_none(), "{end:?}");
    records
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref()).1.expect("the file is refused").to_string()
}

fn player_stream() -> Vec<u8> {
    snap::raw::Decoder::new().decompress_vec(&PLAYER[6..]).unwrap()
}

fn snappy(stream: &[u8], chunk: usize) -> Vec<u8> {
    let packed = stream.chunks(chunk).map(|chunk| snap::raw::Encoder::new().compress_vec(chunk).unwrap());
    b"at"
        .iter()
        .copied()
        .chain(packed.flat_map(|chunk| [&(chunk.len() as u32).to_le_bytes()[..], &chunk].concat()))
        .collect()
}

fn gzip(stream: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(stream).unwrap();
    encoder.finish().unwrap()
}

/// Several frames and then one to skip, as in the seekable form.
fn zstandard(stream: &[u8]) -> Vec<u8> {
    let frame = |part| ruzstd::encoding::compress_to_vec(part, ruzstd::encoding::CompressionLevel::Fastest);
    stream.chunks(9000).flat_map(frame).chain([0x5e, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7]).collect()
}

/// A recording of version 6 with these events.
fn binary(events: &[&[u8]]) -> Vec<u8> {
    snappy(&[&[6, 6, 0], &events.concat()[..]].concat(), 1 << 20)
}

/// The start of call 0, `F(a)`, up to the value of `a`.
const ENTER: &[u8] = b"\x00\x00\x07\x01F\x01\x01a\x01\x00";
const LEAVE: &[u8] = b"\x00\x01\x00\x00";

#[test]
fn every_container_holds_the_same_calls() {
    let (stream, expected) = (player_stream(), records(PLAYER));
    assert_eq!(expected[2], "2 IDirect3DDevice9Ex::SetMaximumFrameLatency(this = 4264706592, MaxLatency = 1) = 0");
    for file in [snappy(&stream, 1), snappy(&stream, 333), gzip(&stream), zstandard(&stream)] {
        assert_eq!(records(file), expected);
    }
}

#[test]
fn a_recording_without_its_last_bytes_keeps_its_calls() {
    let (stream, expected) = (player_stream(), records(PLAYER));
    let one_frame = ruzstd::encoding::compress_to_vec(&stream[..], ruzstd::encoding::CompressionLevel::Fastest);
    for file in [PLAYER.to_vec(), gzip(&stream), one_frame] {
        let (found, end) = read(&file[..file.len() - 3]);
        assert!(matches!(end, Some(ReadError::CutOff)), "{end:?}");
        assert!(found.len() >= expected.len() - 1);
    }
}

#[test]
fn each_kind_of_value_is_read() {
    let cases: [(&[u8], &str); 9] = [
        (b"\x02", "1"),
        (b"\x03\x01", "4294967295"),
        (b"\x06\x00\x00\x00\x00\x00\x00\xd0\x3f", "0.25"),
        (b"\x09\x00\x01\x02NO\x03\x01\x04\x05", "5"),
        (b"\x0a\x00\x01\x01A\x01\x81\x01", "129"),
        (b"\x0b\x02\x00\x0d\x10", "{NULL, 16}"),
        (b"\x0c\x09\x01S\x02\x01x\x01y\x07\x01\xff\x04\x02", "{x = _, y = 2}"),
        (b"\x0b\x02\x0e\x04\x01\x08\x02ab\x04\x03", "{1, 3}"),
        (b"\x0f\x02\x41\xe9\x01", "_"),
    ];
    for (value, printed) in cases {
        let backtrace_and_flags = b"\x04\x02\x05\x01\x01m\x04\x09\x00\x05\x05\x01";
        assert_eq!(records(binary(&[ENTER, value, backtrace_and_flags, LEAVE])), [format!("0 F(a = {printed})")]);
    }
}

#[test]
fn calls_come_as_they_end_and_the_incomplete_last() {
    let again = b"\x00\x01\x07\x00";
    let file =
        binary(&[ENTER, b"\x00\x00", again, again, b"\x01\x02\x02\x04\x09\x00", b"\x01\x01\x01\x00\x04\x08\x00"]);
    assert_eq!(records(file), ["2 F(a = ?) = 9", "1 F(a = 8)", "0 F(a = NULL) // incomplete"]);
}

#[test]
fn lengths_and_nesting_are_bounded() {
    let huge: &[u8] = b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f";
    assert_eq!(refusal(binary(&[ENTER, b"\x08", huge])), "it is cut off (truncated)");
    assert_eq!(refusal(binary(&[ENTER, b"\x0b", huge, b"\x00"])), "it is cut off (truncated)");
    assert!(refusal(binary(&[b"\x00\x00\x00", huge])).contains("1024 bytes in a name"));
    assert!(refusal(binary(&[b"\x00\x00\x00\x01F", huge])).contains("256 arguments"));
    assert!(refusal(binary(&[ENTER, &b"\x0b\x01".repeat(100_000)])).contains("32 levels"));
    assert!(refusal(binary(&[ENTER, &[0x0e; 100_000]])).contains("32 levels"));
    assert!(refusal(b"at\xff\xff\xff\x7f\x00").contains("Snappy chunk"));
    assert!(refusal(b"at\x05\x00\x00\x00\xff\xff\xff\xff\x0f").contains("Snappy chunk"));
    assert!(refusal(format!("0 F(a = {}1)\n", "&{".repeat(100_000))).contains("32 levels"));
    assert!(refusal("x".repeat(MAX_BLOCK + 1)).contains("bytes in a line"));
    assert!(refusal(snappy(&[7, 7, 0], 9)).contains("version is 7"));
    assert_eq!(records(binary(&[ENTER, b"\x0b\x80\x40", &[0; 8192], LEAVE])), ["0 F(a = ?)"]);
}

#[test]
fn calls_that_never_end_do_not_pile_up() {
    let file = binary(&[
        ENTER,
        b"\x00\x00",
        &b"\x00\x00\x07\x00".repeat(MAX_OPEN_CALLS),
        b"\x01\x00\x02\x00\x00",
        b"\x01\x01\x00",
    ]);
    assert_eq!(records(file)[..2], ["0 F(a = NULL) // incomplete", "1 F(a = ?)"]);
}

#[test]
fn each_kind_of_text_is_read() {
    let cases = [
        ("D3DPRESENT_DONOTWAIT | 0x100", "257"),
        ("-2005530492", "2289436804"),
        ("&{left = -1, in = {1e-07, 2}}", "{{left = 4294967295, in = {0.0000001, 2}}}"),
        ("{-nan(ind), 1.#INF, blob(12), uuid(0123-45), L\"a\\\")\", IID_IOther}", "{_, _, _, _, _, _}"),
        ("D3DFMT_DXT5", "894720068"),
        ("D3DFMT_R32F", "114"),
        ("{}", "{}"),
        ("?", "?"),
    ];
    for (value, printed) in cases {
        assert_eq!(records(format!("0 @1a I::F(a = {value}) // fake")), [format!("0 I::F(a = {printed})")]);
    }
}

#[test]
fn a_string_hides_what_looks_like_a_record() {
    let text =
        "0 F(a = \"x\n1 G(b = 2) = 3\n\n// (\\\"\n\", c = 4) = D3D_OK\nBacktrace:\ngame.exe: f(int)+0x10\n1 H()\n";
    assert_eq!(records(text), ["0 F(a = _, c = 4) = 0", "1 H()"]);
}

#[test]
fn a_string_that_a_filter_left_open_hides_nothing() {
    let text = "mov r0\", p = &0x1) = D3D_OK\n0 F(a = \"ps_2_0\n1 G()\n2 F(a = \"vs_2_0\n3 G()\n";
    assert_eq!(records(text), ["[1 missing] 1 G()", "[1 missing] 3 G()"]);
}

#[test]
fn a_call_that_ends_late_is_not_missing() {
    assert_eq!(records("0 F()\n3 F()\n4 F()\n1 F()\n"), ["0 F()", "[1 missing] 3 F()", "4 F()", "1 F()"]);
}

#[test]
fn text_is_read_however_it_was_saved() {
    let text =
        "0 \x1b[1mF\x1b[0m(a\x1b[0m = \x1b[34m\"é\r\nb\"\x1b[0m, b = TRUE)\r\n\r\n\t1\u{a0}G() // incomplete \r\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    for file in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        assert_eq!(records(file), ["0 F(a = _, b = 1)", "1 G() // incomplete"]);
    }
}

#[test]
fn other_files_are_refused() {
    assert_eq!(refusal(""), "it is empty");
    assert!(refusal("5 IDirect3DDevice9::BeginScene(0x8800) = D3D_OK\n").contains("--arg-names=yes"));
    for file in [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], b"MZ\x90\0\x03\0\0\0", b"PK\x03\x04", &[0; 99], &gzip(b"hello")]
    {
        assert!(refusal(file).contains("neither"), "{file:?}");
    }
}

fn packed_player() -> impl Strategy<Value = Vec<u8>> {
    let stream = player_stream();
    prop::sample::select(vec![PLAYER.to_vec(), snappy(&stream, 2000), gzip(&stream), zstandard(&stream)])
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_cut_recording_gives_a_prefix_of_its_calls(file in packed_player(), cut: prop::sample::Index) {
        let (mut found, end) = read(&file[..cut.index(file.len())]);
        found.pop_if(|last| last.ends_with("incomplete"));
        prop_assert!(records(PLAYER).starts_with(&found));
        prop_assert!(matches!(end, None | Some(ReadError::CutOff | ReadError::NoTrace | ReadError::Empty)), "{end:?}");
    }

    #[test]
    fn damage_spares_the_calls_before_it(place: prop::sample::Index, noise in prop::collection::vec(any::<u8>(), 1..9)) {
        let mut stream = player_stream();
        let place = place.index(stream.len() - noise.len());
        let (mut before, _) = read(&snappy(&stream[..place], 4096));
        before.pop_if(|last| last.ends_with("incomplete"));
        stream[place..][..noise.len()].copy_from_slice(&noise);
        prop_assert!(read(&snappy(&stream, 4096)).0.starts_with(&before));
    }
}
