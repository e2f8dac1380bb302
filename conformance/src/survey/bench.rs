//! The sets of moves that experiments are built from.

use flipcheck_api::{DisplayMode, Format, Hardware, Timing};
use flipcheck_model::Question;

use crate::script::Script;
use crate::target::runner::NEVER_PLAYED;
use crate::verify::menu::Menu;

const BENCHES: &str = include_str!("benches.txt");

const SHORTHANDS: [(&str, &str); 5] = [
    ("{9}", "d3d = Direct3DCreate9()"),
    ("{ex}", "d3d = Direct3DCreate9Ex()"),
    ("{paint}", "dev.Clear(Flags=TARGET, Color=0xffff0000)"),
    ("{stripe}", "dev.Clear(pRects=[(0, 0, 16, 48)], Flags=TARGET, Color=0xff0000ff)"),
    ("{look}", "settle\nlook main"),
];

/// The benches that serve the topic of `question`. A real `machine` takes the place of the hardware that each asks for.
pub(super) fn menus(question: Question, machine: Option<&Hardware>) -> Vec<Menu> {
    let benches = BENCHES.split("\n== ").skip(1).filter_map(|bench| bench.split_once('\n'));
    let serves = |topics: &str| topics.split_whitespace().any(|topic| topic.parse() == Ok(question.topic()));
    benches.filter(|bench| serves(bench.0)).map(|bench| menu(bench.1, machine)).collect()
}

fn menu(bench: &str, machine: Option<&Hardware>) -> Menu {
    let is_hardware = |line: &&str| line.starts_with("hardware ") || line.starts_with("monitor ");
    let (asked, moves): (Vec<_>, Vec<_>) = bench.lines().partition(is_hardware);
    let asked = if machine.is_some() { String::new() } else { asked.join("\n") };
    let hardware = match machine {
        // On a live machine hidden blanks blur most differences, so the search is in virtual time all the same.
        Some(machine) => Hardware { timing: Timing::Virtual, ..machine.clone() },
        None => asked.parse::<Script>().ok().and_then(|script| script.hardware).unwrap_or_default(),
    };
    let moves: Vec<_> = moves.into_iter().map(|line| expand(line, &hardware)).collect();
    let mut menu = Menu::parse(&format!("{asked}\nwindow main 64x48\n{}", moves.join("\n")));
    menu.moves.retain(|it| machine.is_none() || !NEVER_PLAYED.contains(&it.input.name()));
    menu.hardware = hardware;
    menu
}

fn expand(line: &str, hardware: &Hardware) -> String {
    let device = |parameters: &str| format!("dev = d3d.CreateDevice(hFocusWindow=main, {parameters})");
    let line = match line.split_once(' ') {
        Some(("{windowed}", rest)) => device(&format!("Windowed=TRUE, {rest}")),
        Some(("{screen}", rest)) => device(&format!("{{size}}, {rest}")),
        _ => line.to_owned(),
    };
    let monitor = &hardware.monitors[0];
    let usable = monitor.modes.iter().filter(|mode| mode.format == Format::X8R8G8B8);
    let mode = usable.min_by_key(|mode| mode.size().area()).unwrap_or(&monitor.desktop);
    let size = |DisplayMode { width, height, .. }: &DisplayMode| {
        format!("BackBufferWidth={width}, BackBufferHeight={height}, BackBufferFormat=X8R8G8B8")
    };
    let line = line.replace("{size}", &size(mode)).replace("{desktop}", &size(&monitor.desktop));
    let line = line.replace("{mode}", &format!("{}@{}", mode.size(), mode.refresh_hz));
    SHORTHANDS.iter().fold(line, |line, (short, long)| line.replace(short, long))
}
