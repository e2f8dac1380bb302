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
    use super::*;
    use crate::script::Script;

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
