use flipcheck_api::{Output, Reply};
use flipcheck_model::{Answer, Expected, Profile, Question, Readings, Shape};

use super::experiment::pinned;
use super::{Contrast, Experiment, Survey, distinguish, pairs, survey};
use crate::oracle::Oracle;
use crate::script::Script;
use crate::target::TargetSpec;
use crate::verify::in_parallel;

/// Replies that `expected` admits: each code, and for pixels both ends of their ranges.
fn samples(expected: &Expected) -> Vec<Reply> {
    let outputs = match &expected.output {
        Shape::Pixels(contents) => {
            <[_; 2]>::from(contents.render(contents.size().rect())).map(|image| Output::Pixels { image }).into()
        }
        shape => vec![shape.example()],
    };
    expected
        .codes
        .iter()
        .flat_map(|result| outputs.iter().map(move |output| Reply { result, output: output.clone(), blanks: 0 }))
        .collect()
}

/// Replays the printed script through an oracle that has only `reading`, and says whether it accepts `last` at `step`.
fn accepts(experiment: &Experiment, reading: usize, step: usize, last: &Reply) -> bool {
    let (script, question) = (experiment.to_string().parse::<Script>().unwrap(), experiment.question);
    let readings = pinned(experiment.readings, question, question.readings()[reading].name);
    let mut oracle = Oracle::new(script.hardware.clone().unwrap_or_default(), readings).implementation_only();
    script.inputs().take(step + 1).enumerate().all(|(place, input)| {
        let result = if place == step { last.result } else { experiment.approach[place] };
        let endings = oracle.endings(input);
        let mut fitting = endings.iter().filter_map(|ending| match &ending.outcome.answer {
            Answer::Reply(it) if it.codes.contains(result) => {
                Some(Reply { result, blanks: ending.blanks, ..it.example() })
            }
            _ => None,
        });
        let reply = match fitting.next() {
            Some(reply) if place < step => reply,
            fitting => Reply { blanks: fitting.map_or(0, |reply| reply.blanks), ..last.clone() },
        };
        oracle.observe(place as u64, input, &reply).findings.is_empty() && (oracle.is_judging() || result.succeeded())
    })
}

fn confirm(experiment: &Experiment) {
    for separation in &experiment.separations {
        let ([one, other], step) = (separation.pair, separation.step);
        let rules_out = |taken: usize, rival: usize| -> Vec<bool> {
            let replies = experiment.predictions[taken][step].iter().flat_map(samples);
            let own = replies.filter(|reply| accepts(experiment, taken, step, reply));
            own.map(|reply| !accepts(experiment, rival, step, &reply)).collect()
        };
        let (forth, back) = (rules_out(one, other), rules_out(other, one));
        assert!(!forth.is_empty() && !back.is_empty(), "{experiment}");
        let is_decisive = separation.contrast == Contrast::Decisive;
        // An undefined call admits even a refusal, so there only one way round can be confirmed.
        assert!(forth.iter().chain(&back).any(|&it| it), "{experiment}");
        assert!(!is_decisive || forth.iter().all(|&it| it) || back.iter().all(|&it| it), "{experiment}");
    }
}

#[test]
fn every_two_readings_have_an_experiment_that_the_oracle_confirms() {
    let missing = in_parallel(Question::ALL, |&question| {
        let experiments = distinguish(question, &pairs(question), Profile::Windows.readings(), None);
        experiments.iter().for_each(confirm);
        let is_missing = |&pair: &_| experiments.iter().all(|experiment| experiment.contrast(pair).is_none());
        pairs(question).into_iter().filter(is_missing).map(|pair| (question, pair)).collect::<Vec<_>>()
    });
    assert_eq!(missing.concat(), [], "each needs moves in benches.txt");
}

#[test]
fn a_survey_of_the_emulator_finds_the_readings_that_it_declares() {
    let mut target = TargetSpec::Cpu.open().unwrap();
    let found = survey(&mut *target, Question::ALL, &|_| {}).unwrap();
    let found: Survey = found.to_json().parse().unwrap();
    let (narrowed, declared) = (found.narrow(Readings::all()).unwrap(), target.pin(Readings::all()));
    assert_eq!(narrowed.intersect(&declared), Some(declared));
    // What is left open is a reading beside a vaguer one, which admits all that it does.
    for answer in found.questions.iter().filter(|answer| answer.readings.len() > 1) {
        let is_vague = |name: &String| ["unspecified", "anything", "rough"].contains(&name.as_str());
        assert!(answer.readings.iter().any(is_vague) || answer.id.starts_with("discard-depth"), "{answer:#?}");
    }
}
