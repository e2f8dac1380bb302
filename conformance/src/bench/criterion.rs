//! Reading the results that `cargo bench` leaves.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Estimate, Measurement};

#[derive(Deserialize)]
struct Benchmark {
    full_id: String,
}

#[derive(Deserialize)]
struct Estimates {
    median: Statistic,
}

#[derive(Deserialize)]
struct Statistic {
    point_estimate: f64,
    confidence_interval: Interval,
}

#[derive(Deserialize)]
struct Interval {
    lower_bound: f64,
    upper_bound: f64,
}

/// The latest median of each benchmark under `folder`, which is usually `target/criterion`.
pub fn import_criterion(folder: &Path) -> anyhow::Result<Vec<Measurement>> {
    let mut found = Vec::new();
    search(folder, &mut found)?;
    ensure!(!found.is_empty(), "{} holds no results of criterion: run `cargo bench` first", folder.display());
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

fn search(folder: &Path, found: &mut Vec<Measurement>) -> anyhow::Result<()> {
    if folder.join("new/estimates.json").is_file() {
        let Benchmark { full_id } = read(&folder.join("new/benchmark.json"))?;
        let Statistic { point_estimate, confidence_interval: interval } =
            read::<Estimates>(&folder.join("new/estimates.json"))?.median;
        let nanoseconds = Estimate { value: point_estimate, low: interval.lower_bound, high: interval.upper_bound };
        found.push(Measurement { name: full_id, nanoseconds, regression: false });
    }
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            search(&entry.path(), found)?;
        }
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}
