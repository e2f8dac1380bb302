//! One line for each thing worth telling, to the debugger and to a file.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fmt};

use windows::Win32::System::Diagnostics::Debug::OutputDebugStringW;
use windows::core::HSTRING;

/// A program that polls may be refused millions of times. Past this many repeats, only powers of two are written.
const EVERY_REPEAT_UP_TO: u64 = 64;

struct Log {
    file: Option<File>,
    last: String,
    repeats: u64,
}

static LOG: LazyLock<Mutex<Log>> = LazyLock::new(|| Mutex::new(Log { file: open(), last: String::new(), repeats: 0 }));

/// A file that the user names is added to. The default one, `PROGRAM.flipcheck.log` in `%TEMP%`, holds the last run.
fn open() -> Option<File> {
    let named = env::var_os("FLIPCHECK_LOG").map(PathBuf::from);
    let default = || Some(env::temp_dir().join(env::current_exe().ok()?.file_name()?).with_extension("flipcheck.log"));
    let path = named.clone().or_else(default)?;
    let file =
        if named.is_some() { File::options().create(true).append(true).open(&path) } else { File::create(&path) };
    file.inspect_err(|error| _ = writeln!(std::io::stderr(), "flipcheck: cannot write {}: {error}", path.display()))
        .ok()
}

pub(crate) fn line(text: fmt::Arguments<'_>) {
    let (text, mut log) = (text.to_string(), LOG.lock().unwrap_or_else(PoisonError::into_inner));
    log.repeats = if text == log.last { log.repeats + 1 } else { 1 };
    let line = match log.repeats {
        ..=EVERY_REPEAT_UP_TO => format!("flipcheck: {text}\n"),
        count if count.is_power_of_two() => format!("flipcheck: {text} ({count} times in a row)\n"),
        _ => return,
    };
    log.last = text;
    if let Some(file) = &mut log.file {
        let _ = file.write_all(line.as_bytes());
    }
    // SAFETY: the string outlives the call.
    unsafe { OutputDebugStringW(&HSTRING::from(line)) };
}
