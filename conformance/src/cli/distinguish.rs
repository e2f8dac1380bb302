//! `flipcheck distinguish`.

use std::process::ExitCode;

use anyhow::{Context, bail};
use flipcheck::model::Question;
use flipcheck::survey::{Contrast, Experiment, distinguish, pairs};
use serde_json::json;

use super::options::{JudgeOptions, question};
use super::output::{print, print_json};

const EXAMPLES: &str = "\
Examples:
  flipcheck distinguish donotflip-id > probe.flip
  flipcheck distinguish queue-limit --between latency,buffers
  flipcheck explain                  list the questions";

/// Find the shortest script on which the readings of an open question give different replies
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The question's id, or a topic such as Q7 for all of its questions
    question: String,
    /// Tell only these two readings apart
    #[arg(long, value_name = "A,B")]
    between: Option<String>,
    /// Print one JSON object instead of a script
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judge: JudgeOptions,
}

/// The question called `name`, or every question of the topic called so.
pub(super) fn questions(name: &str) -> anyhow::Result<Vec<Question>> {
    let is_in_topic = |it: &Question| name.eq_ignore_ascii_case(&format!("Q{}", it.topic()));
    let topic: Vec<_> = Question::ALL.iter().copied().filter(is_in_topic).collect();
    Ok(if topic.is_empty() { vec![question(name)?] } else { topic })
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (questions, readings) = (questions(&args.question)?, args.judge.readings()?);
    let (mut texts, mut objects) = (Vec::new(), Vec::new());
    for question in questions {
        let pairs = args.between.as_deref().map_or_else(|| Ok(pairs(question)), |names| between(question, names))?;
        let experiments = distinguish(question, &pairs, readings, None);
        texts.push(text(question, &pairs, &experiments));
        objects.push(object(question, &pairs, &experiments));
    }
    match &objects[..] {
        _ if !args.json => print(texts.join("\n"))?,
        [only] => print_json(only)?,
        several => print_json(&json!({ "format": 1, "findings": [], "questions": several }))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn between(question: Question, names: &str) -> anyhow::Result<Vec<[usize; 2]>> {
    let known: Vec<_> = question.readings().iter().map(|reading| reading.name).collect();
    let place = |name: &str| {
        let place = known.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        place.with_context(|| format!("the readings of `{question}` are {}", known.join(", ")))
    };
    match names.split(',').map(place).collect::<anyhow::Result<Vec<_>>>()?[..] {
        [one, other] if one != other => Ok(vec![[one.min(other), one.max(other)]]),
        _ => bail!("--between takes two different readings, such as {},{}", known[0], known[1]),
    }
}

fn names(question: Question, pair: [usize; 2]) -> [&'static str; 2] {
    pair.map(|reading| question.readings()[reading].name)
}

fn best(experiments: &[Experiment], pair: [usize; 2]) -> Option<Contrast> {
    experiments.iter().filter_map(|experiment| experiment.contrast(pair)).max()
}

/// One script that runs as it is, with comments on what it leaves open.
fn text(question: Question, pairs: &[[usize; 2]], experiments: &[Experiment]) -> String {
    let mut text =
        experiments.first().map_or_else(|| format!("# {question}: {}\n", question.text()), Experiment::to_string);
    for &pair in pairs {
        let [one, other] = names(question, pair);
        text += &match (experiments.first().and_then(|first| first.contrast(pair)), best(experiments, pair)) {
            (_, None) => format!("# No program within the bounds of the search tells `{one}` from `{other}`.\n"),
            (here, best) if here < best => format!("# To tell `{one}` from `{other}`, add --between {one},{other}.\n"),
            (_, Some(Contrast::Partial)) => {
                format!("# Some replies fit both `{one}` and `{other}`, in any script found.\n")
            }
            (_, Some(Contrast::Decisive)) => continue,
        };
    }
    text
}

fn object(question: Question, pairs: &[[usize; 2]], experiments: &[Experiment]) -> serde_json::Value {
    let experiment = |it: &Experiment| {
        let steps = it.script.steps.iter().enumerate();
        let predictions = steps.flat_map(|(place, step)| {
            let prediction = move |(name, words)| json!({ "reading": name, "line": step.line, "reply": words });
            it.predictions_at(place).into_iter().map(prediction)
        });
        let separates = it.separations.iter().map(|separation| {
            json!({ "readings": names(question, separation.pair), "decisive": separation.contrast == Contrast::Decisive })
        });
        let assumes = it.assumes.iter().map(|&other| {
            json!({ "question": other.id(), "readings": it.readings.live(other).map(|it| it.name).collect::<Vec<_>>() })
        });
        json!({
            "script": it.script.to_string(),
            "predictions": predictions.collect::<Vec<_>>(),
            "separates": separates.collect::<Vec<_>>(),
            "assumes": assumes.collect::<Vec<_>>(),
        })
    };
    let inseparable =
        pairs.iter().filter(|&&pair| best(experiments, pair).is_none()).map(|&pair| names(question, pair));
    json!({
        "format": 1,
        "findings": [],
        "question": question.id(),
        "script": experiments.first().map(|first| first.script.to_string()),
        "experiments": experiments.iter().map(experiment).collect::<Vec<_>>(),
        "inseparable": inseparable.collect::<Vec<_>>(),
    })
}
