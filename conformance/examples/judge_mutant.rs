//! The judge that `mutants.sh` links each mutant into. It prints what killed the mutant, cheapest check first.
//!
//! Usage: `judge_mutant emulator|model SOUND CASES`. The first run is of the unmutated code, and writes what that says
//! to files named after `SOUND`. A script that would kill a surviving mutant of the model goes to the folder `CASES`.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail};
use flipcheck::api::{HResult, Hardware, Input, Output, Reply, Slot};
use flipcheck::finding::Party;
use flipcheck::fuzz::{Campaign, Limit};
use flipcheck::model::{Answer, Profile, State, step};
use flipcheck::play::{End, play_watched};
use flipcheck::script::Script;
use flipcheck::suite;
use flipcheck::target::{EmulatorTarget, Target, TargetError};
use flipcheck::verify::{Scenario, Verifier};
use flipcheck_emulator::Backend;

const CASES: u64 = 16_000;
/// More than any sound setup has, so that a mutant with endless states is cut short.
const MOST_STATES: usize = 30_000;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [part, sound, cases] = &arguments[..] else { bail!("usage: judge_mutant emulator|model SOUND CASES") };
    println!("{}", if part == "model" { judge_model(Path::new(sound), Path::new(cases))? } else { judge_emulator()? });
    Ok(())
}

fn judge_emulator() -> Result<&'static str> {
    Ok(if !passes_suite(Backend::Scalar, &mut |_, _, _, _| {})? {
        "killed: suite"
    } else if !passes_fuzz(Backend::Scalar, None)? {
        "killed: fuzz"
    } else {
        "survived"
    })
}

fn judge_model(sound: &Path, cases: &Path) -> Result<&'static str> {
    let mut verdicts = String::new();
    if !passes_suite(Backend::Cpu, &mut |hardware, state, input, reply| {
        note(&mut verdicts, hardware, state, input, reply)
    })? {
        return Ok("killed: suite");
    }
    if !is_as_sound(&sound.with_extension("verdicts"), &verdicts)? {
        return Ok("killed: wrong replies");
    }
    let mut verifier = Verifier::new(Profile::Windows.readings());
    verifier.state_limit = MOST_STATES;
    for scenario in Scenario::all(false) {
        let verified = verifier.verify(std::slice::from_ref(&scenario), &|| {});
        if !verified.counterexamples.is_empty() {
            return Ok("killed: a law of verify");
        }
        if !is_as_sound(&sound.with_extension(&scenario.name), &verified.scenarios[0].states.to_string())? {
            return Ok("killed: a state count of verify");
        }
    }
    Ok(if passes_fuzz(Backend::Cpu, Some(cases))? { "survived" } else { "survived, but the fuzzer has a case for it" })
}

fn is_as_sound(file: &Path, said: &str) -> Result<bool> {
    if !file.exists() {
        fs::write(file, said)?;
    }
    Ok(fs::read_to_string(file)? == said)
}

/// Shows `watch` each input with the state before it.
fn passes_suite(backend: Backend, watch: &mut dyn FnMut(&Hardware, &State, &Input, &Reply)) -> Result<bool> {
    let mut target = EmulatorTarget::on(backend)?;
    for (_, text) in suite::scripts() {
        let script: Script = text.parse()?;
        let hardware = script.hardware.clone().unwrap_or_default();
        let mut state = State::new(&hardware);
        let played = play_watched(&script, &mut target, Profile::Windows.readings(), &mut |step, reply, oracle| {
            watch(&hardware, &state, &step.input, reply);
            state.clone_from(oracle.state());
        })?;
        let is_convicted = played.findings.iter().any(|finding| finding.party == Party::Implementation);
        if is_convicted || played.end != End::Finished || played.unjudged > 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

fn passes_fuzz(backend: Backend, out: Option<&Path>) -> Result<bool> {
    let campaign =
        Campaign { limit: Limit::Cases(CASES), fail_fast: true, out: out.map(Path::to_owned), ..Campaign::default() };
    let open = || Ok::<Box<dyn Target>, TargetError>(Box::new(EmulatorTarget::on(backend)?));
    Ok(!campaign.run(open)?.report().has_errors())
}

/// Notes, for each outcome under every live reading, which wrong replies it rejects and what it holds against the caller.
fn note(verdicts: &mut String, hardware: &Hardware, state: &State, input: &Input, reply: &Reply) {
    let wrong = wrong_replies(reply);
    for outcome in step(hardware, &Profile::Windows.readings(), state, input) {
        if let Answer::Reply(expected) = &outcome.answer {
            verdicts.extend(wrong.iter().map(|reply| if expected.judge(reply).is_ok() { '+' } else { '-' }));
        }
        let breaches: Vec<_> = outcome.breaches.iter().map(|breach| (breach.rule, breach.severity)).collect();
        writeln!(verdicts, " {breaches:?}").expect("a string takes anything");
    }
}

/// `reply` with each other result code, and with each of its outputs spoilt in turn.
fn wrong_replies(reply: &Reply) -> Vec<Reply> {
    let mut fields = 0;
    reply.output.clone().fields(&mut |_, _| fields += 1);
    let spoilt = (0..fields).map(|field| {
        let (mut wrong, mut place) = (reply.clone(), 0);
        wrong.output.fields(&mut |_, slot| {
            if place == field {
                spoil(slot);
            }
            place += 1;
        });
        wrong
    });
    let output = if matches!(reply.output, Output::Pixels { .. }) { &Output::None } else { &reply.output };
    let codes = HResult::NAMES.entries.iter().map(|&(_, code)| HResult(code)).filter(|&code| code != reply.result);
    spoilt.chain(codes.map(|result| Reply { result, output: output.clone(), blanks: 0 })).collect()
}

fn spoil(slot: Slot<'_>) {
    match slot {
        Slot::Number(number) | Slot::Named(number, _) => *number ^= 1,
        Slot::Bool(flag) => *flag = !*flag,
        Slot::Image(image) => image.bytes.iter_mut().take(1).for_each(|byte| *byte ^= 0x80),
        _ => {}
    }
}
