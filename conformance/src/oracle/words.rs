//! Inputs, outputs and objects as a finding's message names them.

use flipcheck_api::{Input, Output, Pool, Probe};
use flipcheck_model::state::{Kind, Object, Origin};
use flipcheck_model::{Shape, State};

use crate::script::{Variables, spell_fields};

/// What a message about `input` starts with.
pub(crate) fn subject(input: &Input) -> String {
    match input {
        Input::Probe(Probe::Surface { .. }) => "the surface".to_owned(),
        Input::Probe(Probe::Window { .. }) => "the window".to_owned(),
        Input::Probe(Probe::Monitor { monitor }) => format!("monitor {monitor}"),
        Input::Probe(Probe::Capture { monitor }) => format!("the capture of monitor {monitor}"),
        _ => input.name().to_owned(),
    }
}

/// The fields in which `output` differs from `other`, as a script writes them.
pub(crate) fn difference(output: &Output, other: &Output) -> String {
    let fields = |output: &Output| spell_fields(&Variables::default(), |visitor| output.clone().fields(visitor));
    match output {
        Output::None => "its output untouched".to_owned(),
        Output::Cleared => "its output zeroed".to_owned(),
        Output::Pixels { image } => format!("a {} {} image", image.size, image.format),
        Output::Parameters { params } if matches!(other, Output::Parameters { params: it } if it.window != params.window) => {
            if params.window.0 == 0 {
                "hDeviceWindow=NULL".to_owned()
            } else {
                format!("window {}", params.window.0)
            }
        }
        _ => {
            let (own, others) = (fields(output), fields(other));
            let differing = own.iter().filter(|field| own == others || !others.contains(field));
            differing.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
        }
    }
}

/// What was seen and what was allowed, leaving out what they agree on.
pub(crate) fn compare_outputs(seen: &Output, allowed: &Shape) -> (String, String) {
    let allowed_words = match allowed {
        Shape::Exactly(only) => difference(only, seen),
        Shape::OneOf(some) => some.iter().map(|one| difference(one, seen)).collect::<Vec<_>>().join(" or "),
        _ => allowed.to_string(),
    };
    (difference(seen, &allowed.example()), allowed_words)
}

/// What kind of thing `object` is.
pub(super) fn noun(state: &State, object: Object) -> &'static str {
    match object {
        Object::Direct3D(_) => "Direct3D object",
        Object::Device(_) => "device",
        Object::Chain(_) => "swap chain",
        Object::Surface(id) => match state.surfaces.get(id) {
            Some(surface) if matches!(surface.origin, Origin::Chain(_) | Origin::Abandoned) => "back buffer",
            Some(surface) if surface.is_depth() => "depth-stencil surface",
            Some(surface) if surface.is_target() => "render target",
            _ => "surface",
        },
        Object::Resource(id) => match state.resources.get(id).map(|resource| &resource.kind) {
            Some(Kind::Texture { .. } | Kind::OtherTexture(_)) => "texture",
            Some(Kind::Buffer(Pool::DEFAULT)) => "DEFAULT-pool buffer",
            Some(Kind::Buffer(_)) => "buffer",
            Some(Kind::StateBlock) => "state block",
            Some(Kind::Query) => "query",
            Some(Kind::Channel(_)) => "channel",
            None => "resource",
        },
    }
}
