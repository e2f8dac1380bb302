//! Makes a script of bare inputs, naming each object for what it is.

use std::collections::HashMap;

use flipcheck_api::{Handle, Hardware, Input, Method, Slot};

use super::{Expectation, Script, Step, Variables};

impl Script {
    /// The script that plays `inputs`. Objects and windows are named, and numbered afresh as they first appear.
    pub fn from_inputs(hardware: Option<Hardware>, inputs: impl IntoIterator<Item = Input>) -> Self {
        let (mut objects, mut windows) = (Namer::default(), Namer::default());
        let steps = inputs.into_iter().map(|mut input| {
            if let Input::Call(call) = &mut input {
                call.this.0 = if call.method.is_function() { 0 } else { objects.number(call.this.0, "unset") };
            }
            input.fields(&mut |_, slot| match slot {
                Slot::Object(object) => object.0 = objects.number(object.0, "unset"),
                Slot::Window(window) => window.0 = windows.number(window.0, "win"),
                _ => {}
            });
            if let Input::Call(call) = &mut input {
                call.out =
                    Handle(if call.method.gives_object() { objects.number(call.out.0, stem(&call.method)) } else { 0 });
            }
            Step { line: 0, input, expectation: Expectation::default() }
        });
        let steps = steps.collect();
        let names = Variables { objects: objects.names, windows: windows.names };
        let mut script = Self { hardware, steps, names, ..Self::default() };
        script.renumber_lines();
        script
    }

    /// The same script under an opening comment, which may have several lines.
    #[must_use]
    pub fn titled(mut self, title: &str) -> Self {
        self.title = title.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
        self.renumber_lines();
        self
    }
}

#[derive(Default)]
struct Namer {
    numbers: HashMap<u32, u32>,
    names: Vec<String>,
    uses: HashMap<&'static str, u32>,
}

impl Namer {
    /// The new number of `old`. At its first appearance it is named `stem`, then `stem2` and so on.
    fn number(&mut self, old: u32, stem: &'static str) -> u32 {
        if old == 0 {
            return 0;
        }
        *self.numbers.entry(old).or_insert_with(|| {
            let uses = self.uses.entry(stem).and_modify(|uses| *uses += 1).or_insert(1);
            self.names.push(if *uses == 1 { stem.to_owned() } else { format!("{stem}{uses}") });
            self.names.len() as u32
        })
    }
}

/// What to call the object that `method` gives out.
fn stem(method: &Method) -> &'static str {
    const BY_WORD: [(&str, &str); 14] = [
        ("Direct3D", "d3d"),
        ("Device", "dev"),
        ("SwapChain", "chain"),
        ("BackBuffer", "back"),
        ("RenderTarget", "target"),
        ("DepthStencil", "depth"),
        ("Surface", "surf"),
        ("Texture", "texture"),
        ("Buffer", "buffer"),
        ("StateBlock", "block"),
        ("CreateQuery", "query"),
        ("Channel", "channel"),
        ("Container", "container"),
        ("Interface", "alias"),
    ];
    BY_WORD.iter().find(|(word, _)| method.name().contains(word)).map_or("object", |&(_, stem)| stem)
}
