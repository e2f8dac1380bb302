//! The options that several commands share.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flipcheck::model::{Profile, Question, Readings};
use flipcheck::script::nearest;
use flipcheck::target::{EmulatorTarget, Target, TargetError, TargetSpec};
use flipcheck_emulator::Backend;

/// `--target`.
#[derive(clap::Args, Clone)]
pub(super) struct TargetOption {
    /// cpu, vulkan, wine, dxvk, windows or dll:PATH [default: the emulator]
    #[arg(long, value_name = "TARGET")]
    pub(super) target: Option<TargetSpec>,
}

impl TargetOption {
    /// The target that was asked for, or else the emulator's CPU back end.
    pub(super) fn spec(&self) -> TargetSpec {
        self.target.clone().unwrap_or(TargetSpec::Cpu)
    }

    /// The target that was asked for, or else the emulator's default back end: Vulkan on a hardware GPU, else the CPU.
    pub(super) fn open(&self) -> Result<Box<dyn Target>, TargetError> {
        match &self.target {
            Some(spec) => spec.open(),
            None => Ok(Box::new(EmulatorTarget::on(Backend::Auto)?)),
        }
    }
}

/// `--profile` and `--reading`.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Judge")]
pub(super) struct JudgeOptions {
    /// Which readings of the open questions are live
    #[arg(long, default_value = "windows", ignore_case = true, value_parser = profile())]
    pub(super) profile: Profile,
    /// Make one reading the only live one; `flipcheck explain` lists them
    #[arg(long = "reading", value_name = "QUESTION=NAME", value_parser = reading)]
    pub(super) pins: Vec<(Question, &'static str)>,
    /// Narrow the profile by a survey that `flipcheck survey --out` or a volunteer saved
    #[arg(long, value_name = "FILE")]
    pub(super) evidence: Option<PathBuf>,
}

impl JudgeOptions {
    /// The profile's readings, narrowed by any evidence, with each `--reading` pinned.
    pub(super) fn readings(&self) -> anyhow::Result<Readings> {
        let mut readings = self.profile.readings();
        if let Some(path) = &self.evidence {
            readings = super::survey::load(path)?.narrow(readings)?;
        }
        for (place, &(question, name)) in self.pins.iter().enumerate() {
            let clashes = self.pins[..place].iter().any(|&(earlier, other)| earlier == question && other != name);
            if clashes || !readings.pin(question, name) {
                bail!("--reading gives `{question}` more than one reading");
            }
        }
        Ok(readings)
    }
}

fn profile() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::ALL.map(Profile::name)).map(|name| {
        Profile::ALL.into_iter().find(|profile| profile.name().eq_ignore_ascii_case(&name)).unwrap_or_default()
    })
}

/// The question called `id`, or an error with the nearest one.
pub(super) fn question(id: &str) -> anyhow::Result<Question> {
    Question::from_id(id).ok_or_else(|| {
        let near = nearest(id, Question::ALL.iter().map(|question| question.id())).unwrap_or_default();
        anyhow!("unknown question `{id}`; did you mean `{near}`?")
    })
}

fn reading(text: &str) -> anyhow::Result<(Question, &'static str)> {
    let (id, name) = text.split_once('=').unwrap_or((text, ""));
    let question = question(id.trim())?;
    let names: Vec<_> = question.readings().iter().map(|reading| reading.name).collect();
    let found = names.iter().find(|known| known.eq_ignore_ascii_case(name.trim()));
    found.map(|&name| (question, name)).ok_or_else(|| anyhow!("the readings of `{question}` are {}", names.join(", ")))
}
