//! `flipcheck survey`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use flipcheck::model::Question;
use flipcheck::report::counted;
use flipcheck::script::read_text;
use flipcheck::survey::{Answer, Survey, survey};

use super::distinguish::questions;
use super::options::TargetOption;
use super::output::{check_output, print, print_json, progress, write};

const EXAMPLES: &str = "\
Examples:
  flipcheck survey --target dxvk --out dxvk.json
  flipcheck survey Q6 --target wine
  flipcheck survey --from flipcheck-survey.json       read a volunteer's file
  flipcheck verify --evidence flipcheck-survey.json   narrow the profile with it";

/// Find which reading a target takes of each open question
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Questions by id, or topics such as Q7 [default: all]
    questions: Vec<String>,
    #[command(flatten)]
    target: TargetOption,
    /// Also save the survey, for --evidence
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show a saved survey, and play nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "out"])]
    from: Option<PathBuf>,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
}

pub(super) fn load(path: &Path) -> anyhow::Result<Survey> {
    let read = || anyhow::Ok(read_text(path)?.parse()?);
    read().with_context(|| format!("cannot read the survey {}", path.display()))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let named = args.questions.iter().map(|name| questions(name)).collect::<anyhow::Result<Vec<_>>>()?.concat();
    let asked: Vec<_> = Question::ALL.iter().copied().filter(|it| named.is_empty() || named.contains(it)).collect();
    let mut survey = if let Some(path) = &args.from {
        load(path)?
    } else {
        if let Some(path) = &args.out {
            check_output(path, &[])?;
            let is_replaceable = !path.is_file() || path.metadata()?.len() == 0 || load(path).is_ok();
            anyhow::ensure!(is_replaceable, "will not write over {}, which is not a survey", path.display());
        }
        let (mut target, bar) = (args.target.open()?, progress(asked.len() as u64));
        survey(&mut *target, &asked, &|_| bar.inc(1))?
    };
    survey.questions.retain(|answer| Question::from_id(&answer.id).is_some_and(|it| asked.contains(&it)));
    args.out.map(|path| write(&path, survey.to_json())).transpose()?;
    if args.json {
        let mut object = serde_json::to_value(&survey)?;
        object["findings"] = serde_json::json!([]);
        print_json(&object)?;
    } else {
        print(table(&survey))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn table(survey: &Survey) -> String {
    // A volunteer's file is text, and must not steer the terminal.
    let plain = |text: &str| text.replace(char::is_control, " ");
    let width = survey.questions.iter().map(|answer| answer.id.len()).fold(8, usize::max);
    let is_untouched =
        |it: &Answer| Question::from_id(&it.id).is_some_and(|id| id.readings().len() == it.readings.len());
    let mut text = format!("{:<width$}  reading\n", "question");
    for answer in &survey.questions {
        let readings = if is_untouched(answer) { "undecided".to_owned() } else { answer.readings.join(" or ") };
        let note = answer.note.as_ref().map(|note| format!(" ({})", plain(note))).unwrap_or_default();
        text += &format!("{:<width$}  {readings}{note}\n", answer.id);
    }
    let settled = survey.questions.iter().filter(|answer| answer.readings.len() == 1).count();
    let undecided = survey.questions.iter().filter(|answer| is_untouched(answer)).count();
    let (all, narrowed) = (counted(survey.questions.len(), "question"), survey.questions.len() - settled - undecided);
    text + &format!(
        "\n{}: {all}: {settled} settled, {narrowed} narrowed, {undecided} undecided\n",
        plain(&survey.target)
    )
}
