//! What `flipcheck bench` prints, as text or JSON.

use std::fmt;

use serde::Serialize;

use super::{Comparison, Estimate, History, Measurement, Run, Timing, duration, machine};

/// The outcome of one command.
#[derive(Default, Serialize)]
pub struct Results {
    format: u32,
    /// The commit that the times belong to.
    pub commit: String,
    machine: String,
    /// The target that was timed, if one was.
    pub target: Option<String>,
    /// What else its times depend on.
    pub setting: Option<String>,
    /// The second target.
    pub against: Option<String>,
    /// One for each workload or criterion benchmark.
    pub workloads: Vec<Line>,
    /// Every command's JSON has this list, and timing judges no call.
    findings: [(); 0],
}

impl Results {
    /// No times yet, on this machine.
    pub fn new(commit: String) -> Self {
        Self { format: 1, commit, machine: machine(), ..Self::default() }
    }
}

/// One workload's times.
#[derive(Serialize)]
pub struct Line {
    name: String,
    /// The time that is recorded and compared.
    frame_ns: Estimate,
    target: Option<Timing>,
    against: Option<Timing>,
    ratio: Option<f64>,
    ratio_interval: Option<[f64; 2]>,
    baseline: Option<Baseline>,
    #[serde(skip)]
    lacks_baseline: bool,
    /// Whether it is slower than what it was compared with.
    pub regression: bool,
}

#[derive(Serialize)]
struct Baseline {
    commit: String,
    frame_ns: Estimate,
}

impl Line {
    /// A time, judged against the history if there is one.
    pub fn new(name: &str, frame_ns: Estimate, run: &Run, history: Option<&History>) -> Self {
        let past = history.and_then(|history| history.baseline(run, name));
        let baseline = past.map(|(commit, frame_ns)| Baseline { commit: commit.into(), frame_ns });
        let regression = past.is_some_and(|(_, before)| frame_ns.is_slower_than(&before));
        Self {
            name: name.into(),
            frame_ns,
            target: None,
            against: None,
            ratio: None,
            ratio_interval: None,
            baseline,
            lacks_baseline: history.is_some() && past.is_none(),
            regression,
        }
    }

    /// Adds the details of a timing. If `judged`, to be slower than the second target is a regression.
    pub fn timed(mut self, timing: Timing, comparison: Option<Comparison>, judged: bool) -> Self {
        self.target = Some(timing);
        if let Some(Comparison { timing, ratio }) = comparison {
            self.regression |= judged && ratio.is_a_slowdown();
            (self.against, self.ratio, self.ratio_interval) =
                (Some(timing), Some(ratio.value), Some([ratio.low, ratio.high]));
        }
        self
    }

    /// What a history keeps of it.
    pub fn measurement(&self) -> Measurement {
        Measurement { name: self.name.clone(), nanoseconds: self.frame_ns, regression: self.regression }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, setting) =
            (self.target.as_deref().unwrap_or("criterion"), self.setting.as_deref().unwrap_or("cargo bench"));
        writeln!(f, "{target} ({setting}) at {}, on {}\n", self.commit, self.machine)?;
        let width = self.workloads.iter().map(|line| line.name.len()).fold("workload".len(), usize::max);
        write!(f, "{:width$} {:>9} {:>9} {:>9} {:>9}", "workload", "frame", "p50", "p90", "p99")?;
        self.against
            .as_ref()
            .map(|name| write!(f, " {:>9}  times as fast as {name} (95% interval)", "theirs"))
            .transpose()?;
        for line in &self.workloads {
            write!(f, "\n{:width$} {line}", line.name)?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>9}", duration(self.frame_ns.value))?;
        for time in self.target.iter().flat_map(|timing| [timing.p50_ns, timing.p90_ns, timing.p99_ns]) {
            write!(f, " {:>9}", duration(time))?;
        }
        if let (Some(against), Some(ratio), Some([low, high])) = (&self.against, self.ratio, self.ratio_interval) {
            write!(f, " {:>9}  {ratio:.2} ({low:.2} to {high:.2})", duration(against.frame_ns.value))?;
        }
        if let Some(Baseline { commit, frame_ns }) = &self.baseline {
            write!(f, "  {:+.1}% since {commit}", (self.frame_ns.value / frame_ns.value - 1.0) * 100.0)?;
        }
        if self.lacks_baseline {
            write!(f, "  no earlier time")?;
        }
        let red = anstyle::AnsiColor::Red.on_default().bold();
        if self.regression { write!(f, "  {red}regression{red:#}") } else { Ok(()) }
    }
}
