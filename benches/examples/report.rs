//! Rewrites the tables at the end of a page. `benches/report.sh` runs it.
//!
//! Usage: `report PAGE FOLDER`, where FOLDER has the JSON of `flipcheck bench` as `TARGET-AGAINST.json`.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use flipcheck::bench::{self, WORKLOADS};
use flipcheck_benches::kernels::KERNELS;
use flipcheck_benches::{presents, race};
use flipcheck_emulator::engine::{Backend, Cpu};
use serde_json::Value;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const MARK: &str = "<!-- `make bench` writes everything below this line. -->\n";

/// For each workload, the ratio that the CPU back end aims for against the faster peer, and Vulkan against DXVK.
const GOALS: [(f64, f64); 5] = [(5.0, 3.0), (3.0, 3.0), (20.0, 4.0), (3.0, 1.5), (20.0, 4.0)];

fn main() -> Result {
    let [_, page, folder] =
        <[String; 3]>::try_from(Vec::from_iter(env::args())).map_err(|_| "usage: report PAGE FOLDER")?;
    let old = fs::read_to_string(&page)?;
    let mut text = old.split_once(MARK).ok_or("the page has no mark")?.0.to_owned() + MARK;
    writeln!(text, "\n## Results\n\nMeasured on {}, with {}.", bench::machine(), Cpu::new().describe())?;
    in_a_window(&mut text, Path::new(&folder))?;
    off_screen(&mut text)?;
    kernels(&mut text)?;
    Ok(fs::write(page, text)?)
}

fn table(text: &mut String, title: &str, columns: &[&str]) -> Result {
    Ok(writeln!(text, "\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()))?)
}

fn time(time: Duration) -> String {
    bench::duration(time.as_nanos() as f64)
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**short**" }
}

fn in_a_window(text: &mut String, folder: &Path) -> Result {
    let read = |name| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(folder.join(format!("{name}.json")))?)?) };
    let (wine, dxvk, vulkan) = (read("cpu-wine")?, read("cpu-dxvk")?, read("vulkan-dxvk")?);
    let number = |results: &Value, index: usize, path: &str| {
        results["workloads"][index].pointer(path).and_then(Value::as_f64).unwrap_or(f64::NAN)
    };
    let time = |results, index, path| bench::duration(number(results, index, path));
    let ours = |results, index| {
        format!("{} | {}", time(results, index, "/frame_ns/value"), time(results, index, "/target/p99_ns"))
    };
    let theirs = |results, index| time(results, index, "/against/frame_ns/value");
    let ratio = |results, index, goal: f64| {
        let [ratio, low, high] =
            ["/ratio", "/ratio_interval/0", "/ratio_interval/1"].map(|path| number(results, index, path));
        format!("{ratio:.1} ({low:.1} to {high:.1}) | {goal}, {}", verdict(ratio >= goal))
    };

    table(
        text,
        "The CPU back end in a window",
        &["Workload", "Frame", "p99", "wined3d", "DXVK", "Times as fast as the faster", "Goal"],
    )?;
    for (index, (workload, (goal, _))) in WORKLOADS.iter().zip(GOALS).enumerate() {
        let faster = if number(&wine, index, "/ratio") < number(&dxvk, index, "/ratio") { &wine } else { &dxvk };
        let peers = format!("{} | {}", theirs(&wine, index), theirs(&dxvk, index));
        writeln!(text, "| {} | {} | {peers} | {} |", workload.name, ours(faster, index), ratio(faster, index, goal))?;
    }
    table(text, "The Vulkan back end in a window", &["Workload", "Frame", "p99", "DXVK", "Times as fast", "Goal"])?;
    for (index, (workload, (_, goal))) in WORKLOADS.iter().zip(GOALS).enumerate() {
        writeln!(
            text,
            "| {} | {} | {} | {} |",
            workload.name,
            ours(&vulkan, index),
            theirs(&vulkan, index),
            ratio(&vulkan, index, goal)
        )?;
    }
    Ok(writeln!(text, "\nDXVK ran on the same driver: {}.", vulkan["setting"].as_str().unwrap_or_default())?)
}

fn off_screen(text: &mut String) -> Result {
    table(text, "Frames off screen", &["Workload", "Scalar", "CPU", "Vulkan", "CPU, times as fast as scalar"])?;
    for (name, workload) in presents::workloads() {
        let times = race(&mut presents::contenders(&workload));
        let (vulkan, ratio) =
            (times.get(2).map_or("no driver".into(), |&vulkan| time(vulkan)), times[0].div_duration_f64(times[1]));
        writeln!(text, "| {name} | {} | {} | {vulkan} | {ratio:.1} |", time(times[0]), time(times[1]))?;
    }
    let driver = flipcheck_emulator::engine::vulkan::Vulkan::new().map(|vulkan| vulkan.describe());
    Ok(writeln!(text, "\nVulkan here is the system's: {}.", driver.unwrap_or_else(|error| error.to_string()))?)
}

fn kernels(text: &mut String) -> Result {
    table(
        text,
        "Kernels",
        &["Kernel", "One thread", "All threads", "Best rival", "Times as fast", "Times a `memcpy`", "Goal"],
    )?;
    for kernel in KERNELS {
        let mut contenders = kernel.contenders();
        let times = race(&mut contenders);
        let best = times.iter().zip(&contenders).skip(3).min_by_key(|(time, _)| *time);
        let (lead, copies) =
            (best.map(|(best, _)| best.div_duration_f64(times[0])), times[0].div_duration_f64(times[2]));
        let rival = best.zip(lead).map(|((&best, rival), lead)| format!("{}, {} | {lead:.2}", rival.name, time(best)));
        let (one, all, met) = (time(times[0]), time(times[1]), verdict(kernel.meets_its_goal(lead, copies)));
        writeln!(
            text,
            "| {} | {one} | {all} | {} | {copies:.2} | {met} |",
            kernel.name,
            rival.as_deref().unwrap_or("none |")
        )?;
    }
    Ok(())
}
