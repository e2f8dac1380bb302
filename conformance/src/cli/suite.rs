//! `flipcheck suite`.

use std::process::ExitCode;

use anyhow::{Context, bail};
use flipcheck::finding::Party;
use flipcheck::report::Report;
use flipcheck::script::nearest;
use flipcheck::suite::scripts;

use flipcheck::target::TargetSpec;

use super::options::{JudgeOptions, TargetOption};
use super::output::{ReportOptions, print, progress};
use super::session::{Session, Source};

const EXAMPLES: &str = "\
Examples:
  flipcheck suite
  flipcheck suite --target wine --target dxvk --html peers.html
  flipcheck suite --target dll:build/d3d9.dll --baseline known.txt --junit suite.xml
  flipcheck suite overlay --list";

/// Play the built-in scripts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Play only the scripts whose names hold one of these
    #[arg(value_name = "WORD")]
    filter: Vec<String>,
    /// cpu, vulkan, wine, dxvk, windows or dll:PATH; repeat it to compare [default: the emulator]
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<TargetSpec>,
    /// List the scripts instead of playing them
    #[arg(long, conflicts_with_all = ["json", "junit", "html", "baseline"])]
    list: bool,
    /// Print the scripts instead of playing them
    #[arg(long, conflicts_with_all = ["list", "json", "junit", "html", "baseline"])]
    print: bool,
    #[command(flatten)]
    judge: JudgeOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sources = chosen(&args.filter)?;
    if args.list || args.print {
        let title =
            |source: &Source| format!("{:<48} {}\n", source.name, source.script.title.lines().next().unwrap_or(""));
        let texts = sources.iter().map(|source| if args.list { title(source) } else { format!("{}\n", source.text) });
        return print(texts.collect::<String>()).map(|()| ExitCode::SUCCESS);
    }
    let (sink, readings) = (args.report.prepare(args.judge.evidence.as_deref().as_slice())?, args.judge.readings()?);
    let mut report = Report::new("suite");
    if !args.filter.is_empty() {
        report.set("filter", args.filter);
    }
    let targets = if args.targets.is_empty() { vec![None] } else { args.targets.into_iter().map(Some).collect() };
    let bar = progress((targets.len() * sources.len()) as u64);
    for target in targets {
        let mut session = Session::new(TargetOption { target }.open()?, readings, &sink.baseline);
        for source in &sources {
            bar.set_message(format!("{} {}", session.target.name(), source.name));
            let mut played = session.play(&source.script, &mut |_, _, _| {})?;
            // These scripts misuse the API on purpose.
            played.findings.retain(|finding| finding.party == Party::Implementation);
            session.record(source, played, &mut report);
            bar.inc(1);
        }
    }
    drop(bar);
    sink.finish(report)
}

fn chosen(filter: &[String]) -> anyhow::Result<Vec<Source>> {
    let holds = |name: &str, word: &String| name.to_lowercase().contains(&word.to_lowercase());
    if let Some(word) = filter.iter().find(|word| !scripts().any(|(name, _)| holds(name, word))) {
        let near = nearest(word, scripts().map(|(name, _)| name)).unwrap_or_default();
        bail!("no built-in script has `{word}` in its name; did you mean `{near}`?");
    }
    let chosen = scripts().filter(|(name, _)| filter.is_empty() || filter.iter().any(|word| holds(name, word)));
    let source = |(name, text): (&str, &str)| {
        let script = text.parse().with_context(|| format!("in the built-in script {name}"))?;
        Ok(Source { name: name.to_owned(), text: text.to_owned(), script })
    };
    chosen.map(source).collect()
}
