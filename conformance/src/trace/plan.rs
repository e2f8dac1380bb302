//! What each kind of recorded call means to the checker, worked out once from its name.

use flipcheck_api::Method;

use super::decode::PARAMETERS;
use super::read::Record;

/// The interface that a call was recorded on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Function,
    Direct3D {
        ex: bool,
    },
    Device {
        ex: bool,
    },
    Chain,
    /// A surface or a volume, which may share the reference count of a texture.
    Part,
    /// Any other interface of Direct3D 9.
    Resource,
    /// Another API, or the recorder's own calls.
    Foreign,
}

#[derive(Debug)]
pub(super) enum Action {
    /// The model has the call. Here it is with blank arguments.
    Judge(Method),
    Draw,
    /// It changes a render state, the viewport or the scissor rectangle.
    Set(Method),
    AddRef,
    Release,
    /// It gives a part of a texture that the model does not tell from the texture.
    GetPart,
    BeginStateBlock,
    EndStateBlock,
    Capture,
    Apply,
    /// It writes no surface, and may give out a reference.
    Get,
    /// It writes no surface.
    Nothing,
    /// It may write any surface that it names.
    Unknown,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) owner: Owner,
    pub(super) action: Action,
    /// The argument through which an object comes out.
    pub(super) output: Option<usize>,
    pub(super) has_parameters: bool,
    /// Whether a failure is an answer, and no fault.
    pub(super) is_question: bool,
}

impl Plan {
    pub(super) fn of(record: Record<'_>) -> Self {
        let (interface, method) = record.name().rsplit_once("::").unwrap_or(("", record.name()));
        let owner = Owner::of(interface, method);
        let is_output = |name: &String| name.starts_with("pp") || name == "pSwapChain";
        Self {
            owner,
            action: Action::of(owner, method),
            output: record.argument_names().iter().rposition(is_output),
            has_parameters: record.argument_names().iter().any(|name| name == PARAMETERS),
            is_question: ["Check", "Enum", "Get", "Query", "Validate"].iter().any(|verb| method.starts_with(verb)),
        }
    }
}

impl Owner {
    fn of(interface: &str, method: &str) -> Self {
        let ex = interface.ends_with("Ex");
        match interface.trim_end_matches("Ex") {
            "" if matches!(method, "Direct3DCreate9" | "Direct3DCreate9Ex") => Self::Function,
            "IDirect3D9" => Self::Direct3D { ex },
            "IDirect3DDevice9" => Self::Device { ex },
            "IDirect3DSwapChain9" => Self::Chain,
            "IDirect3DSurface9" | "IDirect3DVolume9" => Self::Part,
            other if other.starts_with("IDirect3D") && other.ends_with('9') => Self::Resource,
            _ => Self::Foreign,
        }
    }
}

/// The calls that the model has, but whose results follow from hardware or state that no recording shows.
const ONLY_ASKING: [&str; 9] = [
    "GetDeviceCaps",
    "ValidateDevice",
    "GetViewport",
    "GetScissorRect",
    "GetRenderState",
    "GetDesc",
    "GetPresentParameters",
    "GetRasterStatus",
    "GetGammaRamp",
];

impl Action {
    fn of(owner: Owner, name: &str) -> Self {
        let judge = || Method::blank(name).map(Self::Judge);
        let special = match (owner, name) {
            (_, "AddRef") => Some(Self::AddRef),
            (_, "Release") => Some(Self::Release),
            (Owner::Foreign, _) => None,
            (_, "QueryInterface" | "GetDevice" | "GetSurfaceLevel") => judge(),
            (Owner::Direct3D { .. }, "CreateDevice" | "CreateDeviceEx") | (Owner::Function, _) => judge(),
            (Owner::Direct3D { .. }, _) => Some(Self::Nothing),
            (Owner::Resource, "GetCubeMapSurface" | "GetVolumeLevel") => Some(Self::GetPart),
            (Owner::Resource, "Capture") => Some(Self::Capture),
            (Owner::Resource, "Apply") => Some(Self::Apply),
            (Owner::Resource, _) => None,
            (_, "BeginStateBlock") => Some(Self::BeginStateBlock),
            (_, "EndStateBlock") => Some(Self::EndStateBlock),
            (_, "SetRenderState" | "SetViewport" | "SetScissorRect") => Method::blank(name).map(Self::Set),
            _ if name.starts_with("Draw") => Some(Self::Draw),
            _ if ONLY_ASKING.contains(&name) => None,
            _ => judge(),
        };
        special.unwrap_or(match owner {
            _ if name.starts_with("Get") || name == "QueryInterface" => Self::Get,
            Owner::Device { .. } if name.starts_with("Set") => Self::Nothing,
            _ => Self::Unknown,
        })
    }
}
