//! The built-in scripts.
//!
//! ```
//! let (_, text) = flipcheck::suite::scripts().find(|(name, _)| *name == "core/present.next.flip").unwrap();
//! let script: flipcheck::script::Script = text.parse()?;
//! assert!(script.title.starts_with("A present shows back buffer 0"));
//! # Ok::<(), flipcheck::script::ScriptError>(())
//! ```

use include_dir::{Dir, include_dir};

static SUITE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/suite");

/// The name and the text of each script, in order of name. A name is a path such as `core/present.next.flip`.
pub fn scripts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = SUITE.dirs().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
}

#[cfg(test)]
mod tests {
    use flipcheck_model::{Profile, Rule};

    use super::*;
    use crate::finding::Party;
    use crate::play::{End, Played, play};
    use crate::script::Script;
    use crate::target::TargetSpec;

    fn play_on_cpu(text: &str, profile: Profile) -> Played {
        play(&text.parse().unwrap(), &mut *TargetSpec::Cpu.open().unwrap(), profile.readings()).unwrap()
    }

    #[test]
    fn the_emulator_plays_every_script_to_its_end_under_both_profiles() {
        let mut faults = Vec::new();
        for ((name, text), profile) in scripts().flat_map(|script| Profile::ALL.map(|profile| (script, profile))) {
            let Played { findings, end, unjudged, .. } = play_on_cpu(text, profile);
            let findings = findings.iter().filter(|finding| finding.party == Party::Implementation);
            faults.extend(findings.map(|finding| format!("{name}:{}: {}", finding.call, finding.message)));
            faults.extend(
                (end != End::Finished || unjudged > 0).then(|| format!("{name}: {end:?}, {unjudged} unjudged")),
            );
        }
        faults.dedup();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn each_core_rule_is_reached_by_the_script_named_for_it() {
        let is_reached = |rule: &&Rule| {
            let script = scripts().find(|(name, _)| *name == format!("core/{rule}.flip"));
            script.is_some_and(|(_, text)| play_on_cpu(text, Profile::Windows).reached.contains(**rule))
        };
        let (reached, missed): (Vec<&Rule>, _) = Rule::ALL.iter().filter(|rule| rule.is_core()).partition(is_reached);
        assert_eq!((reached.len(), missed), (37, Vec::new()));
    }

    #[test]
    fn every_script_parses_and_has_a_title() {
        let faults: Vec<_> = scripts()
            .filter_map(|(name, text)| match text.parse::<Script>() {
                Ok(script) => script.title.is_empty().then(|| format!("{name} has no title")),
                Err(error) => Some(format!("{name}: {error}")),
            })
            .collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
