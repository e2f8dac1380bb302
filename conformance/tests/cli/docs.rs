//! Runs what the README and the manual show.
//!
//! | Fence | Check |
//! |---|---|
//! | `flip` | the script passes on the CPU back end |
//! | `flip fails` | it gives an error |
//! | `console` | each `$ flipcheck` line runs, and prints the lines below it; `...` stands for any text |
//! | `sh` | each `flipcheck` line is valid usage |

use std::fs;
use std::path::{Path, PathBuf};

use crate::{flipcheck, folder_with, root};

struct Fence {
    /// The page and the line, for messages.
    place: String,
    kind: String,
    body: String,
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn fences(kinds: &[&str]) -> Vec<Fence> {
    let pages = files_in(&root().join("docs")).into_iter().chain([root().join("README.md")]);
    let mut fences = Vec::new();
    for page in pages.filter(|page| page.is_file() && page.extension().is_some_and(|kind| kind == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let mut lines = text.lines().zip(1..);
        while let Some((kind, number)) =
            lines.find_map(|(line, number)| Some((line.trim().strip_prefix("```")?, number)))
        {
            let body = lines.by_ref().take_while(|(line, _)| line.trim() != "```").flat_map(|(line, _)| [line, "\n"]);
            fences.push(Fence {
                place: format!("{}:{number}", page.display()),
                kind: kind.to_owned(),
                body: body.collect(),
            });
        }
    }
    fences.retain(|fence| kinds.contains(&fence.kind.as_str()));
    assert!(!fences.is_empty(), "the manual shows no {kinds:?}");
    fences
}

/// The arguments of a `flipcheck` command line, up to any redirection or comment.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let rest = ["flipcheck ", "cargo run --release -- "].iter().find_map(|start| line.trim().strip_prefix(start))?;
    let rest = [" #", " >", " | ", " &&", " \\"].iter().fold(rest, |rest, end| rest.split(end).next().unwrap());
    let pieces = rest.split(['\'', '"']).zip([false, true].into_iter().cycle());
    Some(
        pieces
            .flat_map(|(piece, quoted)| if quoted { vec![piece] } else { piece.split_whitespace().collect() })
            .collect(),
    )
}

/// A scratch folder with the files that examples name: the samples at its top, and some of the repository in place.
fn scratch() -> tempfile::TempDir {
    let scratch = folder_with(&[]);
    let kept = ["docs", "conformance/suite", "conformance/baselines", "conformance/tests/samples"];
    for file in kept.iter().flat_map(|folder| files_in(&root().join(folder))) {
        let copy = scratch.path().join(file.strip_prefix(root()).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).and_then(|()| fs::copy(&file, copy)).unwrap();
    }
    for sample in files_in(&root().join("conformance/tests/samples")) {
        fs::copy(&sample, scratch.path().join(sample.file_name().unwrap())).unwrap();
    }
    scratch
}

#[test]
fn scripts_play_as_marked() {
    for Fence { place, kind, body } in fences(&["flip", "flip fails"]) {
        let ran = flipcheck(folder_with(&[("shown.flip", &body)]).path(), ["run", "shown.flip", "--target", "cpu"]);
        assert_eq!(ran.status, i32::from(kind != "flip"), "{place}\n{}{}", ran.stdout, ran.stderr);
        assert!(!ran.stdout.contains("unsupported"), "{place}\n{}", ran.stdout);
    }
}

#[test]
fn commands_print_what_is_shown() {
    let scratch = scratch();
    for Fence { place, body, .. } in fences(&["console"]) {
        for example in format!("\n{body}").split("\n$ ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let Some(arguments) = arguments(command) else { continue };
            let ran = flipcheck(scratch.path(), arguments);
            if ran.status == 3 {
                flipcheck_api::testing::skip(&format!("the target of `{command}`"));
                continue;
            }
            let printed = ran.stdout + &ran.stderr;
            assert!(matches!(ran.status, 0 | 1), "{place}: {command}\n{printed}");
            for line in shown.lines() {
                let holds = |own: &str| {
                    line.trim().split("...").try_fold(own, |rest, part| Some(rest.split_once(part.trim())?.1)).is_some()
                };
                assert!(printed.lines().any(holds), "{place}: `{command}` does not print\n{line}\nbut\n{printed}");
            }
        }
    }
}

#[test]
fn other_commands_are_valid_usage() {
    let scratch = folder_with(&[]);
    for Fence { place, body, .. } in fences(&["sh"]) {
        // Whatever follows `exec` is the program's own.
        for arguments in body.lines().filter_map(arguments).filter(|arguments| arguments[0] != "exec") {
            let ran = flipcheck(scratch.path(), arguments.into_iter().chain(["--help"]));
            assert_eq!(ran.status, 0, "{place}\n{}", ran.stderr);
        }
    }
}

#[test]
fn the_rule_reference_is_current() {
    let current = flipcheck(root(), ["explain", "--markdown"]).exits(0).stdout;
    let is_current =
        fs::read_to_string(root().join("docs/rules.md")).is_ok_and(|page| page.lines().eq(current.lines()));
    assert!(is_current, "docs/rules.md is stale: run `cargo run -- explain --markdown > docs/rules.md`");
}

#[test]
fn every_command_has_examples_and_a_line_in_the_manual() {
    let manual = fs::read_to_string(root().join("docs/command-line.md")).unwrap();
    let help = flipcheck(root(), ["--help"]).exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"fuzz"), "{help}");
    for name in commands {
        assert!(flipcheck(root(), [name, "--help"]).stdout.contains("Examples:"), "`{name} --help` has no examples");
        assert!(manual.contains(&format!("| `{name}")), "the manual lacks `{name}`");
    }
}
