//! What a target answers.

use serde::{Deserialize, Serialize};

use crate::fields::reflected;
use crate::{
    DisplayMode, GammaRamp, HResult, Image, Interval, OverlayCaps, PresentParameters, PresentStats, Rect, Rotation,
    SurfaceDesc, Viewport,
};

/// A target's answer to one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reply {
    /// The raw result code.
    pub result: HResult,
    /// What came back besides.
    pub output: Output,
    /// How many vertical blanks passed while the input blocked. It is 0 unless time is virtual.
    ///
    /// In virtual time, each step of a wait is `GpuFinish` if a frame that it waits for is first in its queue and
    /// unfinished, and otherwise `VBlank`.
    pub blanks: u32,
}

impl Reply {
    /// `D3D_OK` with `output`, at once.
    pub const fn ok(output: Output) -> Self {
        Self { result: HResult::OK, output, blanks: 0 }
    }
}

impl From<HResult> for Reply {
    fn from(result: HResult) -> Self {
        Self { result, output: Output::None, blanks: 0 }
    }
}

reflected! {
    /// The outputs of a call, other than an object.
    Output {
        /// Nothing, or a failure that left the output as it was.
        None,
        /// A failure that zeroed the output.
        Cleared,
        Count { value "Count": u32 },
        Same { same "Same": bool },
        /// The caller's structure as the call left it.
        Parameters { params "pPresentationParameters": PresentParameters },
        Mode { mode "pMode": DisplayMode },
        ModeEx { mode "pMode": DisplayMode, rotation "Rotation": Rotation },
        Caps {
            intervals "PresentationIntervals": Interval, overlay "OVERLAY": bool, read_scanline "READ_SCANLINE": bool,
            fullscreen_gamma "FULLSCREENGAMMA": bool, linear_to_srgb "LINEAR_TO_SRGB_PRESENTATION": bool,
        },
        OverlayCaps {
            caps "Caps": OverlayCaps, max_width "MaxOverlayDisplayWidth": u32, max_height "MaxOverlayDisplayHeight": u32,
        },
        Desc { desc "pDesc": SurfaceDesc },
        Locked { pitch "Pitch": u32 },
        Viewport { viewport "pViewport": Viewport },
        Scissor { rect "pRect": Option<Rect> },
        Ramp { ramp "pRamp": GammaRamp },
        Raster { in_vblank "InVBlank": bool, scan_line "ScanLine": u32 },
        /// In virtual time, refreshes count the blanks since the start, and present ids count from 1.
        Stats { stats "pPresentationStatistics": PresentStats },
        Pixels { image "Pixels": Image },
    }
}
