//! `flipcheck explain`.

mod lookup;
mod parameters;
mod reference;
mod views;

use std::process::ExitCode;

use clap::ValueEnum;
use flipcheck::model::Runtime;

use self::views::Answer;
use super::options::JudgeOptions;
use super::output::{ReportOptions, print, print_json};

const EXAMPLES: &str = "\
Examples:
  flipcheck explain                        every rule and open question
  flipcheck explain lockable.required      a rule
  flipcheck explain Q7                     the open questions of one topic
  flipcheck explain DONOTWAIT              a flag
  flipcheck explain 0x88760868             a result code
  flipcheck explain Windowed=TRUE SwapEffect=FLIPEX BackBufferCount=1 Flags=LOCKABLE_BACKBUFFER";

/// Explain a rule, question, flag, result code, method or present parameters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A name, a result code, or present parameters as Name=value pairs [default: list the rules and questions]
    #[arg(value_name = "THING", allow_negative_numbers = true)]
    thing: Vec<String>,
    /// Judge present parameters for one runtime [default: both]
    #[arg(long, ignore_case = true)]
    runtime: Option<Generation>,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    /// Print the rule reference, which is docs/rules.md
    #[arg(long, conflicts_with_all = ["thing", "json"])]
    markdown: bool,
    #[command(flatten)]
    judge: JudgeOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Generation {
    #[value(name = "9")]
    Nine,
    #[value(name = "9ex")]
    Ex,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (thing, readings) = (args.thing.join(" "), args.judge.readings()?);
    if args.markdown {
        print(reference::Reference)?;
        return Ok(ExitCode::SUCCESS);
    }
    if thing.contains('=') {
        let runtime = args.runtime.map(|runtime| match runtime {
            Generation::Nine => Runtime::Nine,
            Generation::Ex => Runtime::Ex,
        });
        return ReportOptions::plain(args.json).prepare(&[])?.finish(parameters::judge(&thing, runtime, &readings)?);
    }
    let answer =
        if args.thing.is_empty() { Answer::everything(&readings) } else { lookup::look_up(&thing, &readings)? };
    match (args.json, args.thing.is_empty()) {
        (true, _) => print_json(&answer),
        (false, true) => print(answer.listing()),
        (false, false) => print(answer),
    }?;
    Ok(ExitCode::SUCCESS)
}
