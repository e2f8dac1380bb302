//! What a time is recorded under.

use std::env::{self, consts};
use std::process::Command;

/// The processor, its number of threads and the system. The host's name is left out: a CI runner's is never the same.
pub fn machine() -> String {
    let listed = || {
        let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
        let field = |name| text.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name);
        let [name, family, model] =
            ["model name", "cpu family", "model"].map(|name| field(name).map(|(_, value)| value.trim()));
        // A virtual machine can give one name to several generations.
        Some(format!("{} (family {}, model {})", name?, family?, model?))
    };
    let processor = listed().or_else(|| env::var("PROCESSOR_IDENTIFIER").ok()).unwrap_or_else(|| consts::ARCH.into());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{processor}, {threads} threads, {}", consts::OS)
}

/// The commit that is checked out in the current folder, marked if there are changes.
pub fn commit() -> String {
    let described =
        Command::new("git").args(["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]).output();
    let text = described
        .ok()
        .filter(|output| output.status.success())
        .and_then(|output| String::from_utf8(output.stdout).ok());
    text.map_or_else(|| "unknown".into(), |text| text.trim().into())
}
