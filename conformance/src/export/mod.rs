//! A script as a stand-alone C program, for a maintainer who will not install flipcheck.
//!
//! ```
//! let script = "d3d = Direct3DCreate9Ex() -> D3D_OK".parse()?;
//! assert!(flipcheck::export::to_c(&script)?.contains("hr = Direct3DCreate9Ex(32, (void *)&out);"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checks;
mod signatures;
mod steps;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use flipcheck_api::Handle;

use self::signatures::Kind;
use crate::script::Script;

/// The pieces that a program may need, each after those that it uses, with a blank line between.
const SUPPORT: &str = include_str!("support.c");

const BUILDING: &str = "\
Build: x86_64-w64-mingw32-gcc case.c -o case.exe -ld3d9 -lgdi32    or: cl case.c
It exits with 1 if an expectation fails or the runtime crashes. Written by `flipcheck export`.";

const INCLUDES: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INITGUID
#include <windows.h>

#include <d3d9.h>

#ifdef _MSC_VER
#pragma comment(lib, "d3d9")
#pragma comment(lib, "gdi32")
#pragma comment(lib, "user32")
#endif
"#;

/// Why a script has no C form.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ExportError {
    /// The script describes a machine.
    #[error("the script needs hardware of its own, which only the emulator can give")]
    Hardware,
    /// This step is beyond a plain program.
    #[error("line {0}: a plain C program cannot play {1}")]
    Step(u64, &'static str),
}

/// The C program that plays `script` and checks its expectations. What only the model can see goes unchecked.
pub fn to_c(script: &Script) -> Result<String, ExportError> {
    if script.hardware.is_some() {
        return Err(ExportError::Hardware);
    }
    let mut program = Program::new(script);
    for step in &script.steps {
        program.step(step).ok_or(ExportError::Step(step.line, step.input.name()))?;
    }
    Ok(program.text())
}

/// A program as it is being written.
struct Program<'a> {
    script: &'a Script,
    body: String,
    /// Each variable's declaration, by its name.
    variables: BTreeMap<String, String>,
    /// The constants used that old headers lack.
    defines: BTreeSet<(&'static str, u32)>,
    /// The variable that each handle is in now.
    bound: HashMap<Handle, (String, Kind)>,
    /// The handles that have not been called since they were bound, and so may be NULL.
    untried: HashSet<Handle>,
}

impl<'a> Program<'a> {
    fn new(script: &'a Script) -> Self {
        let (variables, defines, bound, untried) = Default::default();
        Self { script, body: String::new(), variables, defines, bound, untried }
    }

    fn line(&mut self, statement: impl AsRef<str>) {
        self.body.extend(["    ", statement.as_ref(), "\n"]);
    }

    fn text(self) -> String {
        let comment = [&self.script.title, BUILDING].join("\n\n").replace(['\\', '*'], " ").replace("??", "?");
        let comment: String =
            comment.trim().lines().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
        let define = |(name, value): &(&str, u32)| {
            let cast = if name.starts_with("D3DERR_") { "(HRESULT)" } else { "" };
            format!("#ifndef {name}\n#define {name} ({cast}{value:#x})\n#endif\n")
        };
        let defines: String = self.defines.iter().map(define).collect();
        let variables: String = self.variables.into_values().map(|declaration| declaration + "\n").collect();
        let main = format!("int main(void)\n{{\n    start();\n{}\n    return finish();\n}}\n", self.body);
        let support = support_for(&main);
        let parts = [format!("/*\n{comment} */"), INCLUDES.into(), defines, support, variables, main];
        parts.iter().filter(|part| !part.is_empty()).map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}

/// The names in some C, outside its strings.
fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split('"').step_by(2).flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
}

/// Only the pieces that `main` needs: a reproducer should be short, and an unused one draws a warning.
fn support_for(main: &str) -> String {
    let mut needed: HashSet<_> = identifiers(main).collect();
    let mut pieces = Vec::new();
    for piece in SUPPORT.rsplit("\n\n") {
        let code = &piece[piece.find("static ").expect("each piece defines one static")..];
        let name = code.split(['(', ';', '[']).next().and_then(|head| identifiers(head).last());
        if name.is_some_and(|name| needed.contains(name)) {
            needed.extend(identifiers(code));
            pieces.push(piece.trim_end());
        }
    }
    pieces.reverse();
    pieces.join("\n\n")
}
