//! Where a rule comes from, and so how well it is known.

use std::fmt;

/// Plain Direct3D 9, or 9Ex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runtime {
    /// Objects that descend from `Direct3DCreate9`.
    Nine,
    /// Objects that descend from `Direct3DCreate9Ex`.
    Ex,
}

/// How well a rule is known, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Evidence {
    /// A public test that passes on Windows checks it.
    Observed,
    /// Microsoft's pages state it.
    Documented,
    /// It follows from the API's general principles, or from a test of the other runtime.
    Inferred,
}

impl Evidence {
    /// The word for it, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Observed => "observed",
            Self::Documented => "documented",
            Self::Inferred => "inferred",
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One public source of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A page under `learn.microsoft.com/en-us/`, as a folder and a name.
    Page(&'static str, &'static str),
    /// A function in one of Wine 10.0's test files, which are run on Windows.
    WineTest(&'static str, &'static str),
    /// A function of d8vk-tests, and whether it covers 9Ex as well.
    D8vkTest(&'static str, bool),
    /// A bug report under `github.com/`. Alone, it proves nothing about Windows.
    Report(&'static str),
}

impl Source {
    pub(super) fn evidence(self, runtime: Runtime) -> Evidence {
        match self {
            Self::Page(..) => Evidence::Documented,
            Self::WineTest(file, _) if (file == "d3d9ex.c") == (runtime == Runtime::Ex) => Evidence::Observed,
            Self::D8vkTest(_, ex) if ex || runtime == Runtime::Nine => Evidence::Observed,
            _ => Evidence::Inferred,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(folder, name) => write!(f, "https://learn.microsoft.com/en-us/{folder}{name}"),
            Self::WineTest(file, test) => write!(f, "{test} in Wine 10.0's dlls/d3d9/tests/{file}"),
            Self::D8vkTest(test, _) => write!(f, "{test} in WinterSnowfall/d8vk-tests"),
            Self::Report(path) => write!(f, "https://github.com/{path}"),
        }
    }
}

macro_rules! cite {
    ($($name:ident = $variant:ident($place:literal);)*) => {
        $(pub(super) const fn $name(name: &'static str) -> Source { Source::$variant($place, name) })*
    };
}

cite! {
    guide = Page("windows/win32/direct3d9/");
    api = Page("windows/win32/api/");
    direct = Page("windows/win32/api/d3d9/nf-d3d9-idirect3d9-");
    direct_ex = Page("windows/win32/api/d3d9/nf-d3d9-idirect3d9ex-");
    device = Page("windows/win32/api/d3d9/nf-d3d9-idirect3ddevice9-");
    device_ex = Page("windows/win32/api/d3d9/nf-d3d9-idirect3ddevice9ex-");
    chain = Page("windows/win32/api/d3d9/nf-d3d9-idirect3dswapchain9");
    surface = Page("windows/win32/api/d3d9/nf-d3d9-idirect3dsurface9-");
    media = Page("windows/win32/medfound/");
    drivers = Page("windows-hardware/drivers/");
    test = WineTest("device.c");
    test_ex = WineTest("d3d9ex.c");
    visual = WineTest("visual.c");
}

pub(super) const FLAGS: Source = guide("d3dpresentflag");
pub(super) const PRESENT_EX: Source = device_ex("presentex");
pub(super) const PRESENT: Source = device("present");
pub(super) const D3DPRESENT: Source = guide("d3dpresent");
pub(super) const PARAMS: Source = guide("d3dpresent-parameters");
pub(super) const SWAP: Source = guide("d3dswapeffect");
pub(super) const LOST: Source = guide("lost-devices");
pub(super) const VISTA: Source = guide("dx9lh");
pub(super) const STATES: Source = guide("device-state-return-codes");
pub(super) const FLIP_MODE: Source = Source::Page("windows/win32/direct3darticles/", "direct3d-9ex-improvements");
pub(super) const GET_STATS: Source = Source::Page("previous-versions/windows/desktop/legacy/", "bb205901(v=vs.85)");
pub(super) const OVERLAY: Source = media("hardware-overlay-support");
pub(super) const YUV: Source = media("recommended-8-bit-yuv-formats-for-video-rendering");
pub(super) const CHAIN_TEST: Source = test("test_swapchain_parameters");
pub(super) const CHAIN_TEST_EX: Source = test_ex("test_swapchain_parameters");
