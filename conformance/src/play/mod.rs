//! Plays a script on a target, with the oracle judging every reply.
//!
//! ```
//! use flipcheck::{model::Profile, play::play, script::Script, target::TargetSpec};
//!
//! let script: Script = "d3d = Direct3DCreate9Ex() -> fails".parse()?;
//! let played = play(&script, &mut *TargetSpec::Cpu.open()?, Profile::Windows.readings())?;
//! assert_eq!(played.findings[0].message, "Direct3DCreate9Ex gave D3D_OK; the script expects it to fail");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod expect;
mod pixels;
mod replay;
mod stage;
mod timeline;

use flipcheck_api::{Event, Input, Reply, Timing};
use flipcheck_model::{Question, Readings, RuleSet};
pub use stage::Stage;
pub use timeline::Timeline;

use crate::finding::{Finding, Ground, Party};
use crate::oracle::Oracle;
use crate::script::{Script, Step};
use crate::target::{Response, Target, TargetError};

/// Only a script's first findings keep their pictures, which may be a whole screen each.
const MOST_PICTURES: usize = 16;

/// What came of playing a script.
#[derive(Clone, Debug)]
pub struct Played {
    /// What was wrong, in the order of the steps. The caller findings that the script expects are left out.
    pub findings: Vec<Finding>,
    /// How it ended.
    pub end: End,
    /// The rules that shaped some step.
    pub reached: RuleSet,
    /// The readings that the replies leave live.
    pub readings: Readings,
    /// The API calls that were played.
    pub calls: u64,
    /// The steps that the oracle could not judge.
    pub unjudged: u64,
    /// For each step that was played, the vertical blanks that it blocked for.
    pub blanks: Vec<u32>,
}

/// How a script ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// Every step was played.
    Finished,
    /// The target died, or gave a reply after which its state is anybody's guess. The last finding says which.
    Diverged,
    /// The script says nothing about this target, for this reason. It is no pass.
    Unsupported(String),
}

/// Plays `script` in a fresh world. The target is held to the readings that it declares.
pub fn play(script: &Script, target: &mut dyn Target, readings: Readings) -> Result<Played, TargetError> {
    play_watched(script, target, readings, &mut |_, _, _| {})
}

/// As [`play`], showing `watch` each step with its reply, and the oracle that has just judged it.
pub fn play_watched(
    script: &Script,
    target: &mut dyn Target,
    readings: Readings,
    watch: &mut dyn FnMut(&Step, &Reply, &Oracle),
) -> Result<Played, TargetError> {
    let restarted = target.restart(script.hardware.as_ref());
    let oracle = Oracle::new(target.hardware().clone(), target.pin(readings));
    let mut player = Player { script, target, oracle, findings: Vec::new(), calls: 0, blanks: Vec::new() };
    let end = match restarted {
        Err(TargetError::OtherHardware) => End::Unsupported("it needs other hardware".to_owned()),
        other => other.and_then(|()| player.play(watch))?,
    };
    let Player { oracle, findings, calls, blanks, .. } = player;
    let (reached, readings, unjudged) = (oracle.reached(), oracle.readings(), oracle.unjudged());
    let mut played = Played { findings, end, reached, readings, calls, unjudged, blanks };
    played.excuse(&script.assumes);
    Ok(played)
}

impl Played {
    /// Withdraws the failed expectations if the target turned out not to take a reading that they assume.
    fn excuse(&mut self, assumes: &[(&str, &str)]) {
        let is_live =
            |id, name| Question::from_id(id).is_some_and(|id| self.readings.live(id).any(|it| it.name == name));
        if let Some((question, name)) = assumes.iter().find(|(id, name)| !is_live(id, *name)) {
            self.findings.retain(|finding| finding.rule != Ground::Expectation);
            if self.end == End::Finished {
                self.end = End::Unsupported(format!("it assumes {question}={name}, which is not the reading taken"));
            }
        }
    }
}

struct Player<'a> {
    script: &'a Script,
    target: &'a mut dyn Target,
    oracle: Oracle,
    findings: Vec<Finding>,
    calls: u64,
    blanks: Vec<u32>,
}

impl Player<'_> {
    fn play(&mut self, watch: &mut dyn FnMut(&Step, &Reply, &Oracle)) -> Result<End, TargetError> {
        let mut unseen = None;
        for step in &self.script.steps {
            let end = match self.target.apply(&step.input)? {
                Response::Reply(reply) => {
                    let earlier = self.findings.len();
                    let end = self.judge(step, &reply);
                    if earlier >= MOST_PICTURES {
                        self.findings[earlier..].iter_mut().for_each(|finding| finding.pictures = None);
                    }
                    watch(step, &reply, &self.oracle);
                    end
                }
                Response::Unsupported(why) => {
                    self.blanks.push(0);
                    let end = unseen.get_or_insert(End::Unsupported(format!("line {}: {why}", step.line)));
                    // A look changes nothing, so the steps after it still mean what they say.
                    (!matches!(step.input, Input::Probe(_))).then(|| end.clone())
                }
                other => self.death(step, &other),
            };
            if let Some(end) = end {
                return Ok(end);
            }
        }
        Ok(self.drain()?.or(unseen).unwrap_or(End::Finished))
    }

    /// A real runtime works on after a call returns, so the last one may yet kill it.
    fn drain(&mut self) -> Result<Option<End>, TargetError> {
        let Some(last) = self.script.steps.last().filter(|_| self.target.hardware().timing == Timing::Live) else {
            return Ok(None);
        };
        let response = self.target.apply(&Input::Event(Event::Settle))?;
        Ok(self.death(last, &response))
    }

    fn death(&mut self, step: &Step, response: &Response) -> Option<End> {
        self.findings.push(match response {
            Response::Crashed(how) => Finding::crash(step.line, &step.input, how),
            Response::Hung => Finding::hang(step.line, &step.input),
            Response::Reply(_) | Response::Unsupported(_) => return None,
        });
        Some(End::Diverged)
    }

    /// Judges one reply, and says if the script ends with it.
    fn judge(&mut self, step: &Step, reply: &Reply) -> Option<End> {
        self.calls += u64::from(matches!(step.input, Input::Call(_)));
        self.blanks.push(reply.blanks);
        let was_judging = self.oracle.is_judging();
        let verdict = self.oracle.observe(step.line, &step.input, reply);
        let is_convicted = verdict.findings.iter().any(|finding| finding.party == Party::Implementation);
        self.findings.extend(verdict.findings.into_iter().filter(|finding| !step.expectation.acknowledges(finding)));
        // The model's finding names the rule, so a failed expectation would only say the same again.
        if is_convicted {
            return (!self.oracle.is_judging()).then_some(End::Diverged);
        }
        let evidence = expect::Seen { reply, breached: verdict.breached, oracle: &self.oracle, target: self.target };
        let asks_model = step.expectation.findings.is_some() || step.expectation.undefined.is_some();
        if asks_model && !was_judging {
            return Some(End::Unsupported(format!("line {}: the model has stopped judging", step.line)));
        }
        self.findings.extend(evidence.disappointment(step, &self.script.names));
        None
    }
}

#[cfg(test)]
mod tests;
