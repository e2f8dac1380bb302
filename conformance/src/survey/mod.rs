//! Experiments that settle open questions, and surveys that play them on a target.
//!
//! ```
//! use flipcheck::model::{Profile, Question};
//! use flipcheck::survey::{distinguish, pairs};
//!
//! let question = Question::LatencyZero;
//! let experiment = &distinguish(question, &pairs(question), Profile::Windows.readings(), None)[0];
//! assert_eq!(experiment.script.steps.last().unwrap().input.name(), "GetMaximumFrameLatency");
//! ```

mod bench;
mod contrast;
mod experiment;
mod record;
mod search;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use flipcheck_api::{Output, Reply, Timing};
use flipcheck_model::{Profile, Question, Readings};

pub use self::contrast::Contrast;
pub use self::experiment::{Experiment, Separation, distinguish, pairs};
pub use self::record::{Answer, Survey, SurveyError, VERSION};
pub use self::search::NODE_LIMIT;
use crate::oracle::Oracle;
use crate::oracle::words::difference;
use crate::target::{Response, Target, TargetError};
use crate::verify::in_parallel;

/// What a target has shown so far of one question.
#[derive(Default)]
struct Trail {
    transcripts: Vec<Vec<String>>,
    obstacle: Option<String>,
}

/// Plays the experiments for `questions` on `target`, and calls `progress` after each question.
///
/// The readings that a target declares are not taken on trust: only its replies count.
pub fn survey(
    target: &mut dyn Target,
    questions: &[Question],
    progress: &dyn Fn(Question),
) -> Result<Survey, TargetError> {
    target.restart(None)?;
    let (hardware, profile) = (target.hardware().clone(), Profile::Windows.readings());
    let machine = (hardware.timing != Timing::Virtual).then_some(&hardware);
    let planned = in_parallel(questions, |&question| distinguish(question, &pairs(question), profile, machine));
    let (mut live, mut trails) = (Readings::all(), Vec::new());
    for (&question, experiments) in questions.iter().zip(&planned) {
        let mut trail = Trail::default();
        experiments.iter().try_for_each(|experiment| play(target, experiment, &mut live, &mut trail))?;
        trails.push(trail);
        progress(question);
    }
    // An experiment may have counted on a reading that the target has since been seen not to take.
    for ((&question, experiments), trail) in questions.iter().zip(&planned).zip(&mut trails) {
        let is_live = |&reading: &usize| live.live(question).any(|it| *it == question.readings()[reading]);
        let open: Vec<_> = pairs(question).into_iter().filter(|pair| pair.iter().all(is_live)).collect();
        if experiments.iter().any(|experiment| experiment.readings.intersect(&live).is_none()) {
            let again = distinguish(question, &open, live, machine);
            again.iter().try_for_each(|experiment| play(target, experiment, &mut live, trail))?;
        }
    }
    let questions = questions.iter().zip(trails).map(|(&question, trail)| trail.answer(question, &live)).collect();
    Ok(Survey { format: VERSION, target: target.name().to_owned(), questions, hardware })
}

/// Plays an experiment for as long as the target follows it, and narrows `live` by the replies.
fn play(
    target: &mut dyn Target,
    experiment: &Experiment,
    live: &mut Readings,
    trail: &mut Trail,
) -> Result<(), TargetError> {
    let script = &experiment.script;
    target.restart(script.hardware.as_ref())?;
    let (mut oracle, mut transcript) =
        (Oracle::new(target.hardware().clone(), *live).implementation_only(), Vec::new());
    for (place, step) in script.steps.iter().enumerate() {
        let reply = match target.apply(&step.input)? {
            Response::Reply(reply) => Ok(reply),
            Response::Unsupported(why) => Err(format!("unsupported: {why}")),
            Response::Crashed(how) => Err(format!("{} crashed: {how}", step.input.name())),
            Response::Hung => Err(format!("{} did not return", step.input.name())),
        };
        transcript.push(format!("{} -> {}", script.show(step), reply.as_ref().map_or_else(String::clone, words)));
        let Ok(reply) = reply.map_err(|obstacle| trail.obstacle = Some(obstacle)) else { break };
        let finding = oracle.observe(step.line, &step.input, &reply).findings.pop();
        let next_code = experiment.approach.get(place);
        if let Some(finding) = finding.filter(|_| next_code.is_none() || !oracle.is_judging()) {
            trail.obstacle = Some(format!("no reading fits: {}", finding.message));
        }
        if !oracle.is_judging() || next_code.is_some_and(|code| code.succeeded() && reply.result.failed()) {
            trail.obstacle.get_or_insert_with(|| format!("{} gave {}", step.input.name(), reply.result));
            break;
        }
    }
    *live = oracle.readings();
    trail.transcripts.push(transcript);
    Ok(())
}

fn words(reply: &Reply) -> String {
    match &reply.output {
        Output::None | Output::Ramp { .. } => reply.result.to_string(),
        Output::Pixels { image } => {
            let middle_row =
                |x| image.pixel(x * image.size.width / 8, image.size.height / 2).map(|it| format!("{it:#010x}"));
            format!(
                "{}, across the middle {}",
                reply.result,
                (0..8).filter_map(middle_row).collect::<Vec<_>>().join(" ")
            )
        }
        output => format!("{}, {}", reply.result, difference(output, output)),
    }
}

impl Trail {
    fn answer(self, question: Question, live: &Readings) -> Answer {
        let readings: Vec<_> = live.live(question).map(|reading| reading.name.to_owned()).collect();
        let note = (readings.len() > 1).then(|| match self.obstacle {
            Some(obstacle) => obstacle,
            None if self.transcripts.is_empty() => "no experiment suits this target".to_owned(),
            None => "the replies fit each".to_owned(),
        });
        Answer { id: question.id().to_owned(), readings, note, transcripts: self.transcripts }
    }
}

/// Surveys `target` for someone who has only started a program: it tells what it does, and leaves one new file in the
/// current folder.
pub fn volunteer(target: &mut dyn Target) -> anyhow::Result<PathBuf> {
    let name = |number| {
        PathBuf::from(if number == 1 {
            "flipcheck-survey.json".to_owned()
        } else {
            format!("flipcheck-survey-{number}.json")
        })
    };
    let path = (1..).map(name).find(|path| path.symlink_metadata().is_err()).expect("some name is free");
    // It gets its name only once it is whole, and making it now finds a read-only folder before the long work.
    let mut file = tempfile::NamedTempFile::new_in(".").context("cannot write in the current folder")?;
    // Nobody may be listening, and the file matters more.
    let say = |text: std::fmt::Arguments<'_>| drop(writeln!(std::io::stdout(), "{text}"));
    say(format_args!(
        "Asking Direct3D 9 {} questions. The screen will flicker; please leave the keyboard and mouse alone.",
        Question::ALL.len()
    ));
    let survey = survey(target, Question::ALL, &|question| say(format_args!("  {question}")))?;
    file.write_all(survey.to_json().as_bytes())?;
    file.persist_noclobber(&path).with_context(|| format!("cannot write {}", path.display()))?;
    say(format_args!("Wrote {}. It holds the replies and the display modes, and nothing about you.", path.display()));
    Ok(path)
}
