//! Everything that can happen to a target: calls, events of the world, and looks at the result.

use serde::{Deserialize, Serialize};

use crate::fields::reflected;
use crate::named::named;
use crate::{Call, DisplayMode, Handle, Point, Process, Rotation, Size, Visitor, WindowId};

/// No window is wider or higher than this, and none starts further from the desktop's origin.
pub const MAX_WINDOW_EXTENT: u32 = 16384;

/// One step of a script, a fuzz case or a trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// The program calls the API.
    Call(Call),
    /// Something happens around the program.
    Event(Event),
    /// The tester looks, and changes nothing.
    Probe(Probe),
}

impl Input {
    /// The name of the method, event or probe.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Call(call) => call.method.name(),
            Self::Event(event) => event.name(),
            Self::Probe(probe) => probe.name(),
        }
    }

    /// Shows each argument to `visitor`. A call's `this` and `out` are not arguments.
    pub fn fields(&mut self, visitor: &mut Visitor<'_>) {
        match self {
            Self::Call(call) => call.method.fields(visitor),
            Self::Event(event) => event.fields(visitor),
            Self::Probe(probe) => probe.fields(visitor),
        }
    }
}

named! {
    /// How much of a window another program's window hides.
    enum Cover, "cover", "COVER_" { NONE = 0, PART = 1, ALL = 2 }
}

reflected! {
    /// An event of the world.
    ///
    /// It replies `D3D_OK`. One that cannot happen replies `E_INVALIDARG` and changes nothing: it names a window,
    /// monitor, mode, rotation, cover or live device that does not exist, passes [`MAX_WINDOW_EXTENT`], or creates a
    /// window under a number that is NULL or was ever used.
    ///
    /// At the start the program is active, composition is on and the GPU finishes each frame as it is presented.
    Event {
        /// A visible, frameless window above the earlier ones. `at` is in desktop coordinates.
        CreateWindow { window "window": WindowId, size "size": Size, at "at": Point },
        MoveWindow { window "window": WindowId, to "to": Point },
        /// What the window showed is lost.
        ResizeWindow { window "window": WindowId, size "size": Size },
        /// The window keeps its size, and is on no monitor until `RestoreWindow`.
        MinimizeWindow { window "window": WindowId },
        RestoreWindow { window "window": WindowId },
        CoverWindow { window "window": WindowId, cover "cover": Cover },
        DestroyWindow { window "window": WindowId },
        /// Another program takes the focus.
        LoseFocus,
        /// The user comes back: a window that the runtime minimised is restored.
        GainFocus,
        /// The secure desktop comes up, or goes.
        LockScreen { on "on": bool },
        /// The calls that follow come from this thread. The first is thread 0.
        Thread { id "id": u32 },

        /// Something outside the program sets a mode of [`Monitor::modes`](crate::Monitor::modes), given unrotated. It
        /// becomes the desktop's mode as well. Setting the mode already in force does nothing.
        ChangeMode { monitor "monitor": u32, mode "mode": Option<DisplayMode> },
        /// The monitor turns. To a device this is a mode change, unless the rotation is the one already in force.
        Rotate { monitor "monitor": u32, rotation "rotation": Rotation = Rotation::IDENTITY },
        Composition { on "on": bool },
        /// Another program goes full screen on a monitor, in the desktop's mode, or leaves. As it goes full screen,
        /// this program loses the focus. It leaves by itself when this program gains the focus.
        OtherFullScreen { monitor "monitor": u32, on "on": bool },
        /// Another program takes the hardware overlay, or lets go.
        OtherOverlay { on "on": bool },

        /// A vertical blank starts, on every monitor at once. The beam is in the blank until `Scan`, as at the start.
        VBlank,
        /// The beam is this far down the picture, in 256ths; more than 255 cannot happen.
        Scan { position "position": u32 },
        /// While on, a presented frame stays unfinished, and so cannot be shown. Going off finishes them all.
        GpuBusy { on "on": bool },
        /// The GPU finishes the oldest unfinished frame of each swap chain.
        GpuFinish,
        /// Time passes, as in a blocked call, until no swap chain has a frame queued.
        Settle,

        /// This device hangs the GPU, and every adapter is reset.
        Hang { device "device": Handle },
        /// Another program hangs the GPU.
        OtherHang,
        /// The driver stops under every existing Direct3D object. Objects made afterwards work.
        RemoveDriver,
        /// The driver fails in work that this device has batched.
        DriverError { device "device": Handle },
        /// While on, there is no video memory to spare.
        MemoryPressure { on "on": bool },
    }
}

reflected! {
    /// A look at pixels. It gives `Pixels`, or `E_INVALIDARG` if there is nothing of that name to look at.
    ///
    /// Screens come as X8R8G8B8, whose X byte means nothing.
    Probe {
        /// A surface's contents in its own format, resolved if multisampled, whether or not the API could read them.
        /// Depth is in the high bits of a pixel and stencil in the low ones.
        Surface { surface "surface": Handle },
        /// A client area as the user sees it, upright, if no other window were in the way: its own picture with any
        /// overlay or, on a monitor that shows a full-screen swap chain, that part of the monitor, gamma included.
        Window { window "window": WindowId },
        /// What a monitor's panel receives, unrotated: the desktop or the full-screen picture turned to fit it, with
        /// overlay and gamma.
        Monitor { monitor "monitor": u32 },
        /// A monitor's primary surface as another program captures it: upright, without overlay or gamma. A protected
        /// full-screen picture is black, and so is a window that has ever shown a protected frame.
        Capture { monitor "monitor": u32 },
        /// Another process opens the buffers that a swap chain shares with the compositor. It gives no pixels, only
        /// `D3D_OK` or `E_ACCESSDENIED`.
        OpenShared { chain "chain": Handle, process "process": Process = Process::HANDLE },
    }
}
