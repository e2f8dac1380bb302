//! `flipcheck run`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use flipcheck::play::{Played, Stage, Timeline};
use flipcheck::report::picture::Picture;
use flipcheck::report::{Report, counted};
use flipcheck::script::Script;
use flipcheck::target::{EmulatorTarget, Target};

use super::options::{JudgeOptions, TargetOption};
use super::output::{ReportOptions, check_output, progress, write};
use super::session::{Session, Source};

const EXAMPLES: &str = "\
Examples:
  flipcheck run case.flip
  flipcheck run case.flip --target dxvk --html case.html
  flipcheck run case.flip --frames frames --timeline case.json";

/// Play scripts on a target and judge them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The .flip files, or - for standard input
    #[arg(required = true, value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    #[command(flatten)]
    target: TargetOption,
    /// Save each picture that a window shows, as DIR/SCRIPT-WINDOW-0001.png
    #[arg(long, value_name = "DIR")]
    frames: Option<PathBuf>,
    /// Write the calls, the present queue, the blanks and the frames, for ui.perfetto.dev (emulator only)
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Show the script's windows on the desktop; on a terminal, until one is closed (emulator only)
    #[arg(long)]
    window: bool,
    #[command(flatten)]
    judge: JudgeOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if (args.window || args.timeline.is_some()) && !args.target.spec().is_emulator() {
        bail!("--window and --timeline need the emulator's virtual time: use --target cpu or vulkan");
    }
    let sources = args.scripts.iter().map(|path| load(path)).collect::<anyhow::Result<Vec<_>>>()?;
    let inputs: Vec<_> = args.scripts.iter().map(PathBuf::as_path).collect();
    let (mut sink, readings) =
        (args.report.prepare(&[&inputs, args.judge.evidence.as_deref().as_slice()].concat())?, args.judge.readings()?);
    let mut timeline = args.timeline.as_ref().map(|path| sink.claim(path).map(|()| Timeline::default())).transpose()?;
    let mut album = args.frames.as_deref().map(|folder| Album::new(folder, &inputs)).transpose()?;
    let mut stage = args.window.then(Stage::open).transpose()?;
    let mut session = Session::new(args.target.open()?, readings, &sink.baseline);
    let mut report = Report::new("run");

    let bar = progress(sources.iter().map(|source| source.script.steps.len() as u64).sum());
    for source @ Source { name, script, .. } in &sources {
        bar.set_message(name.clone());
        let played = session.play(script, &mut |_, _, _| bar.inc(1))?;
        let target = &mut *session.target;
        album.as_mut().map(|album| album.save(source, &played, target)).transpose()?;
        timeline.as_mut().map(|timeline| timeline.add(name, (script, &played), target, readings)).transpose()?;
        stage.as_mut().map(|stage| show(stage, &played.slow_motion(script), target.name())).transpose()?;
        session.record(source, played, &mut report);
    }
    drop(bar);
    args.timeline.zip(timeline).map(|(path, timeline)| write(&path, timeline.json())).transpose()?;
    let saved = |album: Album| format!("wrote {} to {}", counted(album.saved, "frame"), album.folder.display());
    report.summary.extend(album.map(saved));
    sink.finish(report)
}

fn show(stage: &mut Stage, script: &Script, back_end: &str) -> anyhow::Result<()> {
    let mut emulator = EmulatorTarget::open(&back_end.parse().map_err(anyhow::Error::msg)?)?;
    stage.show(script, &mut emulator)?;
    // Nobody is there to close the window of a batch job.
    stage.wait((!std::io::stdin().is_terminal()).then_some(Duration::from_secs(1)));
    Ok(())
}

fn load(path: &Path) -> anyhow::Result<Source> {
    let (script, text) = Script::load_with_text(path)?;
    if script.steps.is_empty() {
        bail!("{} has no steps", path.display());
    }
    Ok(Source { name: path.display().to_string(), text, script })
}

/// The folder of `--frames`.
struct Album<'a> {
    folder: &'a Path,
    inputs: &'a [&'a Path],
    /// The scripts' names so far, since two in different folders may share one.
    stems: HashSet<String>,
    saved: u64,
}

impl<'a> Album<'a> {
    fn new(folder: &'a Path, inputs: &'a [&'a Path]) -> anyhow::Result<Self> {
        let writable = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        writable.with_context(|| format!("cannot write to the folder {}", folder.display()))?;
        Ok(Self { folder, inputs, stems: HashSet::new(), saved: 0 })
    }

    fn save(&mut self, source: &Source, played: &Played, target: &mut dyn Target) -> anyhow::Result<()> {
        let stem = Path::new(&source.name).file_stem().filter(|&stem| stem != "-").unwrap_or("stdin".as_ref());
        let mut stem = stem.to_string_lossy().into_owned();
        while !self.stems.insert(stem.clone()) {
            stem.push('+');
        }
        let mut counts = HashMap::new();
        played.frames(&source.script, target, |window, image| {
            let count = counts.entry(window).and_modify(|count| *count += 1).or_insert(1);
            let path = self.folder.join(format!("{stem}-{}-{count:04}.png", source.script.names.window(window)));
            let mut png = Vec::new();
            Picture::of(image).write_png(&mut png)?;
            check_output(&path, self.inputs)?;
            self.saved += 1;
            write(&path, png)
        })
    }
}
