//! `flipcheck verify`.

use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use flipcheck::finding::{Finding, Party};
use flipcheck::report::{Entry, Report, counted};
use flipcheck::script::nearest;
use flipcheck::verify::{Counterexample, Law, Scenario, Searched, Verified, Verifier};
use serde_json::json;

use super::options::JudgeOptions;
use super::output::{print, print_json, progress};

const EXAMPLES: &str = "\
Examples:
  flipcheck verify --profile strict
  flipcheck verify --reading ex-lost=never     see what a literal reading breaks
  flipcheck verify --explore --scenario loss   walk through the states in a browser

Exit status: 0 every scenario is exhausted and every property holds, 1 otherwise, 2 bad usage.";

/// Model-check a profile: explore every state of each scenario, and check each property
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Use 5 back buffers and latency 5, and cross the scenarios in pairs; it takes minutes
    #[arg(long)]
    deep: bool,
    /// Explore only this scenario, such as queue or queue+loss
    #[arg(long = "scenario", value_name = "NAME")]
    scenarios: Vec<String>,
    /// List the properties, and check nothing
    #[arg(long, conflicts_with_all = ["explore", "json"])]
    properties: bool,
    /// Serve stateright's Explorer on 127.0.0.1, for the first scenario named or else the queue
    #[arg(long, conflicts_with = "json")]
    explore: bool,
    /// The Explorer's port; 0 takes a free one
    #[arg(long, default_value_t = 3000, requires = "explore")]
    port: u16,
    /// Cut the search of one setup short after this many states
    #[arg(long, value_name = "N", default_value_t = Verifier::STATE_LIMIT)]
    max_states: usize,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut verifier = Verifier::new(args.judge.readings()?);
    verifier.state_limit = args.max_states;
    verifier.pinned = args.judge.pins.iter().map(|pin| pin.0).collect();
    if args.properties {
        print(Law::ALL.iter().map(|law| format!("{:<28} {}\n", law.name(), law.statement())).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.explore {
        return explore(
            &verifier,
            &named(args.scenarios.first().map_or("queue", String::as_str), args.deep)?,
            args.port,
        );
    }
    let chosen: Vec<_> = args.scenarios.iter().map(|name| named(name, args.deep)).collect::<Result<_, _>>()?;
    let is_whole = chosen.is_empty();
    let scenarios = if is_whole { Scenario::all(args.deep) } else { chosen };
    let bar = progress(scenarios.iter().map(Scenario::setups).sum::<usize>() as u64);
    let verified = verifier.verify(&scenarios, &|| bar.inc(1));
    drop(bar);

    let report = report(&verified, args.judge.profile.name());
    let (conclusion, passes) = conclusion(&verified, is_whole);
    if args.json {
        print_json(&report)?;
    } else {
        let findings: String = report.findings.iter().map(|group| format!("{group:#}\n")).collect();
        print(format_args!("{findings}{}\n{conclusion}\n", table(&verified.scenarios)))?;
    }
    Ok(ExitCode::from(u8::from(!passes)))
}

fn named(name: &str, deep: bool) -> anyhow::Result<Scenario> {
    let all = Scenario::all(deep || name.contains('+'));
    all.iter().find(|scenario| scenario.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let near = nearest(name, all.iter().map(|scenario| scenario.name.as_str())).unwrap_or_default();
        anyhow!("unknown scenario `{name}`; did you mean `{near}`?")
    })
}

fn explore(verifier: &Verifier, scenario: &Scenario, port: u16) -> anyhow::Result<ExitCode> {
    // The Explorer panics on a port that it cannot have, and cannot say which one 0 gave it.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| listener.local_addr());
    let address = address.with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    print(format_args!("exploring `{}` at http://{address}/ until Ctrl-C\n", scenario.name))?;
    verifier.browse(scenario, address);
    Ok(ExitCode::SUCCESS)
}

fn report(verified: &Verified, profile: &str) -> Report {
    let mut report = Report::new("verify");
    let target = format!("the model under `{profile}` and the readings given");
    for Counterexample { law, scenario, script } in &verified.counterexamples {
        let Some(last) = script.steps.last() else { continue };
        let message = format!("property {} is broken in scenario {scenario}. {}", law.name(), law.statement());
        let mut finding = Finding::new(law.rule(), Party::Implementation, last.line, &last.input, message);
        // Two laws may be nearest to one rule, and must not fold into one finding.
        finding.method = law.name().to_owned();
        report.add(&target, Entry { finding, file: None, script: Some(script.to_string()) });
    }
    let scenario = |it: &Searched| json!({ "name": it.name, "setups": it.setups, "states": it.states, "seconds": it.time.as_secs_f64(), "exhausted": it.exhausted });
    let property = |law: &Law| {
        let holds = verified.counterexamples.iter().all(|it| it.law != *law);
        json!({ "name": law.name(), "statement": law.statement(), "holds": holds, "premise": !verified.vacuous.contains(law) })
    };
    report.set("profile", profile);
    report.set("states", verified.scenarios.iter().map(|it| it.states).sum::<usize>());
    report.set("exhausted", verified.scenarios.iter().all(|it| it.exhausted));
    report.set("scenarios", verified.scenarios.iter().map(scenario).collect::<Vec<_>>());
    report.set("properties", Law::ALL.iter().map(property).collect::<Vec<_>>());
    report
}

fn table(scenarios: &[Searched]) -> String {
    let total = Searched {
        name: "all".to_owned(),
        setups: scenarios.iter().map(|it| it.setups).sum(),
        states: scenarios.iter().map(|it| it.states).sum(),
        time: scenarios.iter().map(|it| it.time).sum(),
        exhausted: scenarios.iter().all(|it| it.exhausted),
    };
    let width = scenarios.iter().map(|it| it.name.len()).fold(8, usize::max);
    let row = |Searched { name, setups, states, time, exhausted }: &Searched| {
        let search = if *exhausted { "exhausted" } else { "bounded" };
        format!("{name:<width$} {setups:>6} {states:>9} {:>7.1} s  {search}\n", time.as_secs_f64())
    };
    let heading = format!("{:<width$} {:>6} {:>9} {:>9}  search\n", "scenario", "setups", "states", "time");
    scenarios.iter().chain([&total]).map(row).fold(heading, |table, row| table + &row)
}

/// The closing sentence, and whether it is a pass. Only all scenarios together have every premise.
fn conclusion(verified: &Verified, is_whole: bool) -> (String, bool) {
    let names = |laws: &mut dyn Iterator<Item = Law>| laws.map(Law::name).collect::<Vec<_>>().join(", ");
    let exercised = Law::ALL.len() - verified.vacuous.len();
    if !verified.counterexamples.is_empty() {
        (format!("broken: {}", names(&mut verified.counterexamples.iter().map(|it| it.law))), false)
    } else if let cut @ 1.. = verified.scenarios.iter().filter(|it| !it.exhausted).count() {
        (format!("not verified: the search of {} was cut short", counted(cut, "scenario")), false)
    } else if is_whole && !verified.vacuous.is_empty() {
        (format!("not verified: no premise ever occurs for {}", names(&mut verified.vacuous.iter().copied())), false)
    } else if is_whole {
        (format!("all {exercised} properties hold, and the premise of each occurs"), true)
    } else {
        (format!("the {exercised} properties whose premise occurs here hold"), true)
    }
}
