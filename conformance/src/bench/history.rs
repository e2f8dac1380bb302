//! The file of past times.

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Estimate, machine};
use crate::script::read_text;

const FORMAT: u32 = 1;

/// Runs, oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    format: u32,
    /// The runs.
    pub runs: Vec<Run>,
}

/// The times of one target, at one commit, on one machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// The commit.
    pub commit: String,
    /// When it ran, in seconds since 1970.
    pub date: u64,
    /// The machine.
    pub machine: String,
    /// As `--target` spells it, or `criterion`.
    pub target: String,
    /// What else the times depend on.
    pub setting: String,
    /// The times.
    pub measurements: Vec<Measurement>,
}

/// One workload's time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    /// The workload.
    pub name: String,
    /// The time of a frame.
    pub nanoseconds: Estimate,
    /// Whether it was found to be a regression. Later runs are then not compared with it.
    #[serde(default)]
    pub regression: bool,
}

impl Run {
    /// A run on this machine, now, with no times yet.
    pub fn new(commit: &str, target: &str, setting: &str) -> Self {
        let date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let [commit, target, setting] = [commit, target, setting].map(String::from);
        Self { commit, date, machine: machine(), target, setting, measurements: Vec::new() }
    }

    /// Whether the two runs' times can be compared.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.machine, &self.target, &self.setting) == (&other.machine, &other.target, &other.setting)
    }

    /// Its times as entries for github-action-benchmark's `customSmallerIsBetter`.
    pub fn for_github(&self) -> impl Iterator<Item = Value> {
        self.measurements.iter().map(|Measurement { name, nanoseconds: time, .. }| {
            json!({
                "name": format!("{}/{name}", self.target),
                "unit": "ns",
                "value": time.value,
                "range": format!("± {:.0}", (time.high - time.low) / 2.0),
                "extra": format!("{}\n{}", self.machine, self.setting),
            })
        })
    }
}

impl History {
    /// Reads a history. An empty file has no runs.
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let read = || {
            let text = read_text(path)?;
            if text.trim().is_empty() {
                return Ok(Self { format: FORMAT, runs: Vec::new() });
            }
            let Version { format } = serde_json::from_str(&text)?;
            ensure!(format == FORMAT, "it has format {format}, and this flipcheck reads format {FORMAT}");
            Ok(serde_json::from_str(&text)?)
        };
        read().with_context(|| format!("cannot read the history {}", path.display()))
    }

    /// Adds `runs` to the file, which need not exist. It is replaced in one step, so an interruption loses nothing.
    pub fn append(path: &Path, runs: &[Run]) -> anyhow::Result<()> {
        let write = || {
            let permissions =
                std::fs::OpenOptions::new().append(true).create(true).open(path)?.metadata()?.permissions();
            let path = path.canonicalize()?;
            ensure!(path.is_file(), "it is not a plain file");
            let folder = path.parent().expect("a file is in a folder");
            // The file itself cannot hold the lock, since it is replaced.
            #[cfg(unix)]
            let _lock = std::fs::File::open(folder).and_then(|folder| folder.lock().map(|()| folder))?;
            let mut history = Self::load(&path)?;
            history.runs.extend_from_slice(runs);
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all((serde_json::to_string_pretty(&history)? + "\n").as_bytes())?;
            file.as_file().set_permissions(permissions)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot add to the history {}", path.display()))
    }

    /// Refuses a run that has nothing to be compared with, unless it `may_be_first` and its target is new.
    pub fn admit(&self, run: &Run, may_be_first: bool) -> anyhow::Result<()> {
        if self.runs.iter().any(|past| past.is_like(run)) {
            return Ok(());
        }
        if let Some(past) = self.runs.iter().rfind(|past| past.target == run.target) {
            let [there, here] = [past, run].map(|run| format!("{}; {}", run.machine, run.setting));
            bail!(
                "will not compare different machines; --record alone adds this one\n  recorded on: {there}\n  running on:  {here}"
            );
        }
        ensure!(may_be_first, "the history has no run of {}: add one with --record", run.target);
        Ok(())
    }

    /// The latest time of `name` that is comparable with `run` and was no regression, and its commit.
    pub fn baseline(&self, run: &Run, name: &str) -> Option<(&str, Estimate)> {
        self.runs.iter().rev().filter(|past| past.is_like(run)).find_map(|past| {
            let found = past.measurements.iter().find(|time| time.name == name && !time.regression)?;
            Some((past.commit.as_str(), found.nanoseconds))
        })
    }
}
