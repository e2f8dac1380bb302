//! The rule table.

use super::Entry;
use super::source::Source::{D8vkTest, Report};
use super::source::*;

macro_rules! rules {
    ($($name:ident $id:literal [$($source:expr),*] $statement:literal)*) => {
        /// One rule of the specification.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = concat!("`", $id, "`: ", $statement)] $name,)*
        }

        impl Rule {
            /// Every rule, in the order of the reference.
            pub const ALL: &'static [Self] = &[$(Self::$name),*];
        }

        pub(super) static ENTRIES: &[Entry] = &[$(Entry { id: $id, statement: $statement, sources: &[$($source),*] }),*];
    };
}

rules! {
    // The two pages of the mission. `FlipexOs` ends them.
    LockableRequired "lockable.required" [FLAGS, test("test_lockable_backbuffer")]
        "LockRect on a back buffer gives D3DERR_INVALIDCALL unless D3DPRESENTFLAG_LOCKABLE_BACKBUFFER was in Flags at creation or at the last Reset."
    FlipexNoLockable "flipex.no-lockable" [FLAGS]
        "Flags must not hold D3DPRESENTFLAG_LOCKABLE_BACKBUFFER when SwapEffect is FLIPEX, because the compositor shares those buffers."
    DiscardDepthPresent "discard-depth.present" [FLAGS]
        "With D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL, a present leaves depth and stencil undefined; many drivers keep them, but none has to."
    DiscardDepthSwitch "discard-depth.switch" [FLAGS]
        "With D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL, binding a different depth-stencil surface leaves depth and stencil undefined; many drivers keep them, but none has to."
    DiscardDepthDebug "discard-depth.debug" [FLAGS]
        "The debug runtime enforces D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL by clearing the buffer to a constant."
    DiscardDepthLockableFormat "discard-depth.lockable-format" [FLAGS]
        "Creation fails when Flags holds D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL and AutoDepthStencilFormat is a lockable format."
    DeviceclipClip "deviceclip.clip" [FLAGS]
        "With D3DPRESENTFLAG_DEVICECLIP, a windowed present draws only the part of the client area that is on the device's own monitor."
    FlipexNoDeviceclip "flipex.no-deviceclip" [FLAGS]
        "Flags must not hold D3DPRESENTFLAG_DEVICECLIP when SwapEffect is FLIPEX."
    VideoHint "video.hint" [FLAGS]
        "D3DPRESENTFLAG_VIDEO is a hint to the driver: it changes nothing, and GetPresentParameters reports it."
    RotateAuto "rotate.auto" [FLAGS]
        "Without D3DPRESENTFLAG_NOAUTOROTATE, presentation turns the picture to suit a rotated monitor."
    RotateApp "rotate.app" [FLAGS]
        "With D3DPRESENTFLAG_NOAUTOROTATE a full-screen picture reaches the panel unturned, and both GetDisplayModeEx calls tell the program the angle."
    RotateSizes "rotate.sizes" [FLAGS]
        "With D3DPRESENTFLAG_NOAUTOROTATE, BackBufferWidth and BackBufferHeight are landscape, while pFullscreenDisplayMode is as enumerated: exchanged at 90 and 270 degrees."
    RotateLock "rotate.lock" [FLAGS]
        "With D3DPRESENTFLAG_NOAUTOROTATE a back buffer is described and locked as it was created, so its first pixel need not be at the viewer's top left."
    UnprunedRaw "unpruned.raw" [FLAGS]
        "A raw display mode needs D3DPRESENTFLAG_UNPRUNEDMODE in Flags, and may fail even then."
    OverlayLimitedRgb "overlay.limited-rgb" [FLAGS]
        "With D3DPRESENTFLAG_OVERLAY_LIMITEDRGB an overlay's black is 16 and its white 235; without it they are 0 and 255."
    OverlayBt709 "overlay.bt709" [FLAGS]
        "With D3DPRESENTFLAG_OVERLAY_YCbCr_BT709 an overlay is decoded by BT.709; without it, by BT.601."
    OverlayXvycc "overlay.xvycc" [FLAGS]
        "With D3DPRESENTFLAG_OVERLAY_YCbCr_xvYCC an overlay's codes outside the nominal range carry colour; without it they do not."
    RestrictedDwmOnly "restricted.dwm-only" [FLAGS]
        "With D3DPRESENTFLAG_RESTRICTED_CONTENT, the compositor is the only other process that may use the swap chain."
    RestrictedDriver "restricted.driver" [FLAGS]
        "With D3DPRESENTFLAG_RESTRICT_SHARED_RESOURCE_DRIVER the caller must open an authenticated channel, and no other process opens the chain's buffers before that."
    PresentNext "present.next" [PRESENT_EX]
        "A present succeeds, and sends the swap chain's next back buffer to the screen."
    PresentSrc "present.src" [PRESENT_EX, PRESENT]
        "pSourceRect is clipped to the back buffer, and NULL means all of it."
    PresentDst "present.dst" [PRESENT_EX, PRESENT]
        "pDestRect is in client coordinates and is clipped to the client area; NULL means all of it, and the rest of the window keeps its picture."
    PresentexRectsCopy "presentex.rects-copy" [PRESENT_EX]
        "pSourceRect and pDestRect apply to a swap chain whose SwapEffect is COPY."
    PresentWindow "present.window" [PRESENT_EX]
        "A present goes to hDestWindowOverride or, when that is NULL, to hDeviceWindow."
    DirtyCopyOnly "dirty.copy-only" [PRESENT_EX]
        "pDirtyRegion must be NULL unless SwapEffect is COPY."
    DirtyHint "dirty.hint" [PRESENT_EX]
        "At least pDirtyRegion, in back-buffer coordinates, reaches the window, and at most the whole source rectangle."
    FlipexNoRects "flipex.no-rects" [PRESENT_EX]
        "pSourceRect, pDestRect and pDirtyRegion must be NULL when SwapEffect is FLIPEX."
    FlipexNoOverride "flipex.no-override" [PRESENT_EX]
        "hDestWindowOverride must be NULL when SwapEffect is FLIPEX."
    PresentexReturns "presentex.returns" [PRESENT_EX]
        "PresentEx reports the device's condition: D3DERR_DEVICELOST, D3DERR_DEVICEHUNG, D3DERR_DEVICEREMOVED, D3DERR_OUTOFVIDEOMEMORY, S_PRESENT_OCCLUDED or S_PRESENT_MODE_CHANGED."
    FlagsAny "flags.any" [PRESENT_EX]
        "PresentEx's dwFlags must be 0 or a mix of D3DPRESENT flags."
    FlagsZeroBlocks "flags.zero-blocks" [PRESENT_EX]
        "Without D3DPRESENT_DONOTWAIT, a present waits for room in the queue instead of failing."
    DonotwaitBusy "donotwait.busy" [PRESENT_EX]
        "With D3DPRESENT_DONOTWAIT, a present that would have to wait gives D3DERR_WASSTILLDRAWING and queues nothing."
    DonotflipRepeat "donotflip.repeat" [PRESENT_EX]
        "A present with D3DPRESENT_DONOTFLIP takes a turn in the queue and leaves the picture as it is."
    DonotflipWhere "donotflip.where" [PRESENT_EX, FLIP_MODE]
        "D3DPRESENT_DONOTFLIP may be used only in full screen, or when SwapEffect is FLIPEX."
    ForceimmediateOnce "forceimmediate.once" [PRESENT_EX]
        "D3DPRESENT_FORCEIMMEDIATE gives one FLIPEX present the interval IMMEDIATE, in a window or in full screen."
    LinearConvert "linear.convert" [PRESENT_EX]
        "D3DPRESENT_LINEAR_CONTENT converts a windowed present from linear to sRGB, if the driver has D3DCAPS3_LINEAR_TO_SRGB_PRESENTATION."
    FlipexOs "flipex.os" [PRESENT_EX, CHAIN_TEST]
        "SwapEffect FLIPEX exists only on 9Ex from Windows 7; plain Direct3D 9 gives D3DERR_INVALIDCALL."

    // Presenting.
    PresentRectsNull "present.rects-null" [PRESENT, chain("-present")]
        "pSourceRect and pDestRect must be NULL unless SwapEffect is COPY, although a windowed DISCARD chain with one back buffer is reported to honour them on Windows."
    PresentStretch "present.stretch" [PRESENT]
        "A present stretches the source rectangle over the destination rectangle."
    PresentEmptyRect "present.empty-rect" []
        "pSourceRect and pDestRect should hold at least one pixel of the back buffer and of the client area."
    PresentFullScreenArguments "present.full-screen-arguments" []
        "Rectangles and a window override have no stated meaning in full screen."
    PresentInScene "present.in-scene" [PRESENT]
        "Presenting the current render target between BeginScene and EndScene gives D3DERR_INVALIDCALL."
    PresentLocked "present.locked" []
        "A back buffer should be unlocked before it is presented."
    PresentReturns "present.returns" [PRESENT, chain("-present")]
        "Present on plain Direct3D 9 may report D3DERR_DEVICELOST, D3DERR_DEVICEREMOVED, D3DERR_DRIVERINTERNALERROR or D3DERR_OUTOFVIDEOMEMORY."
    PresentDeferredError "present.deferred-error" [guide("driver-internal-errors")]
        "A driver's failure in batched work comes back from a later present as D3DERR_DRIVERINTERNALERROR."
    PresentNoWindow "present.no-window" [test("test_destroyed_window"), D8vkTest("testDeviceWithoutHWND", true)]
        "A windowed present succeeds when its window is NULL or has been destroyed."
    RgndataLayout "rgndata.layout" [api("wingdi/ns-wingdi-rgndata")]
        "pDirtyRegion must have a 32-byte header of type RDH_RECTANGLES."
    RectHalfOpen "rect.half-open" [guide("rectangles")]
        "A rectangle holds its left and top edges, but not its right and bottom ones."
    FlagsChain "flags.chain" [chain("-present")]
        "The dwFlags of a swap chain's Present may hold only D3DPRESENT_DONOTWAIT and D3DPRESENT_LINEAR_CONTENT."
    ForceimmediateMisuse "forceimmediate.misuse" [D3DPRESENT]
        "D3DPRESENT_FORCEIMMEDIATE in dwFlags is refused as an invalid parameter unless SwapEffect is FLIPEX."
    ForceimmediateLastWins "forceimmediate.last-wins" [D3DPRESENT]
        "Of FORCEIMMEDIATE frames queued one after another, only the last is seen."
    FlipexOverride "flipex.override" [D3DPRESENT]
        "An immediate FLIPEX frame replaces the frame queued before it, and takes its turn."
    LinearAccepted "linear.accepted" [D3DPRESENT]
        "D3DPRESENT_LINEAR_CONTENT is never refused, and does nothing in full screen or without its cap."
    FliprestartReserved "fliprestart.reserved" [D3DPRESENT]
        "D3DPRESENT_FLIPRESTART is reserved, and must not be in dwFlags."
    RestrictMonitorClip "restrict-monitor.clip" [D3DPRESENT]
        "With D3DPRESENT_VIDEO_RESTRICT_TO_MONITOR, the frame shows only on the device's own monitor."
    IntervalN "interval.n" [D3DPRESENT]
        "With an interval of ONE to FOUR, frames appear at vertical blanks, at most one in that many; TWO to FOUR depend on the caps."
    IntervalImmediate "interval.immediate" [D3DPRESENT]
        "With the interval IMMEDIATE, a frame appears as soon as it is finished."
    IntervalWindowed "interval.windowed" [D3DPRESENT, D8vkTest("testInvalidPresentationInterval", true)]
        "A windowed chain's PresentationInterval is DEFAULT, ONE or IMMEDIATE; any other fails."
    IntervalDefault "interval.default" [D3DPRESENT]
        "The interval DEFAULT paces frames as ONE does."
    IntervalValue "interval.value" [CHAIN_TEST]
        "A PresentationInterval that is none of the six constants gives D3DERR_INVALIDCALL."

    // Present parameters.
    PpSwapEffect "pp.swap-effect" [CHAIN_TEST, CHAIN_TEST_EX]
        "A SwapEffect other than DISCARD, FLIP and COPY, and on 9Ex OVERLAY and FLIPEX, gives D3DERR_INVALIDCALL."
    PpSizeFs "pp.size-fs" [PARAMS, test("test_reset"), test_ex("test_reset")]
        "In full screen, BackBufferWidth, BackBufferHeight and BackBufferFormat are those of an enumerated mode, or the call fails."
    PpSizeZero "pp.size-zero" [PARAMS, test("test_reset"), test_ex("test_reset")]
        "In a window, a BackBufferWidth or BackBufferHeight of 0 is taken from the client area; any other size need not match it."
    PpFormat "pp.format" [PARAMS]
        "BackBufferFormat is one that CheckDeviceType accepts; UNKNOWN means the display's format, and fails in full screen."
    PpCount "pp.count" [PARAMS, CHAIN_TEST, CHAIN_TEST_EX]
        "A BackBufferCount above 3, or above 30 on 9Ex, gives D3DERR_INVALIDCALL; 0 means 1."
    PpCountRetry "pp.count-retry" [PARAMS]
        "A call that fails for its BackBufferCount writes back a count that would work."
    PpCopyOne "pp.copy-one" [PARAMS, CHAIN_TEST, CHAIN_TEST_EX]
        "SwapEffect COPY with a BackBufferCount above 1 gives D3DERR_INVALIDCALL."
    PpMsaaDiscard "pp.msaa-discard" [PARAMS]
        "MultiSampleType must be NONE unless SwapEffect is DISCARD."
    PpQuality "pp.quality" [PARAMS, test("test_invalid_multisample")]
        "A multisample quality that is not below the reported number of levels gives D3DERR_INVALIDCALL."
    PpWindow "pp.window" [PARAMS, CHAIN_TEST, CHAIN_TEST_EX]
        "A NULL hDeviceWindow means the focus window: GetPresentParameters says so, while the caller's structure keeps NULL."
    PpWindowShared "pp.window-shared" [PARAMS]
        "Each full-screen device must have an hDeviceWindow of its own."
    PpNoResize "pp.no-resize" [PARAMS]
        "Moving or resizing a window leaves the back buffers alone, and later presents follow it."
    PpAutoDepth "pp.auto-depth" [PARAMS, test("test_depthstenciltest")]
        "With EnableAutoDepthStencil, a surface of AutoDepthStencilFormat, which must be a depth format, is made and bound; without it that format is ignored."
    PpRefresh "pp.refresh" [PARAMS]
        "FullScreen_RefreshRateInHz must be 0 in a window, and 0 or an enumerated rate in full screen."
    PpWriteback "pp.writeback" [direct("createdevice"), CHAIN_TEST, CHAIN_TEST_EX]
        "Creation writes the real values over a zero size, a zero count and an UNKNOWN format, and changes no other field."
    PpReadBack "pp.read-back" [CHAIN_TEST, CHAIN_TEST_EX]
        "GetPresentParameters reports the parameters as they were written back."
    PpFlags "pp.flags" [FLAGS]
        "Flags must hold only D3DPRESENTFLAG constants that the runtime has; those from NOAUTOROTATE up need 9Ex."

    // Swap effects.
    FlipRotate "flip.rotate" [SWAP]
        "FLIP moves contents round a ring: back buffer 0 to the front, the old front to the last back buffer, the others down one."
    FlipWindowed "flip.windowed" [SWAP]
        "FLIP keeps the same ring in a window, with a hidden buffer as its front."
    FlipIdentity "flip.identity" [guide("flipping-surfaces"), visual("test_flip")]
        "A present moves contents, not objects: back buffers and render targets stay the same surfaces."
    CopyKeeps "copy.keeps" [SWAP]
        "COPY leaves the back buffer as it was."
    CopyFs "copy.fs" [SWAP]
        "Full-screen COPY obeys the presentation interval."
    DiscardQueue "discard.queue" [SWAP, visual("test_flip")]
        "DISCARD moves each back buffer's contents down one, and leaves the last buffer undefined."
    DiscardNoise "discard.noise" [SWAP]
        "After a DISCARD present the back buffer is undefined, and the debug runtime fills it with noise; draw every pixel of every frame."
    DiscardOne "discard.one" [SWAP, Report("doitsujin/dxvk/issues/1368")]
        "After a DISCARD present the back buffer is undefined, although in a window with one back buffer Windows keeps the old frame in practice; COPY promises that."
    SwapModeNeutral "swap.mode-neutral" [SWAP]
        "A present leaves the back buffers in the same state in full screen as in a window."
    SwapFsAlpha "swap.fs-alpha" [SWAP]
        "Full-screen FLIP and DISCARD need not keep alpha, unless the driver has D3DCAPS3_ALPHA_FULLSCREEN_FLIP_OR_DISCARD."
    SwapVisible "swap.visible" [SWAP]
        "A full-screen device needs its window on the screen, so neither that nor its focus window may be destroyed before it."
    FlipexVista "flipex.vista" [FLIP_MODE]
        "Before Windows 7, SwapEffect FLIPEX does not give a flip-model chain."
    FlipexHandoff "flipex.handoff" [SWAP]
        "FLIPEX hands whole frames to the compositor."
    FlipexExtra "flipex.extra" [FLIP_MODE]
        "FLIPEX has one buffer more than BackBufferCount, and may queue that many frames."
    FlipexCount "flipex.count" [CHAIN_TEST_EX]
        "FLIPEX works with any count of back buffers, although 2 to 4 are advised."
    FlipexHwnd "flipex.hwnd" [FLIP_MODE]
        "A window that shows a FLIPEX chain must have no other swap chain, whose presents there may be lost."
    FlipexResize "flipex.resize" [SWAP]
        "After its window is resized, a FLIPEX chain shows nothing dependable until it presents again."

    // Creation and reset.
    CreateWddm "create.wddm" [api("d3d9/nf-d3d9-direct3dcreate9ex")]
        "Direct3DCreate9Ex gives D3DERR_NOTAVAILABLE without a WDDM driver, and either function may refuse another SDKVersion."
    CreateFocus "create.focus" [direct("createdevice")]
        "A full-screen device must have a valid hFocusWindow."
    CreateNoWindow "create.no-window" [visual("test_desktop_window"), test_ex("test_desktop_window")]
        "The documents want hFocusWindow or hDeviceWindow to be a window, although Windows creates a windowed device with neither."
    CreateFails "create.fails" [direct("createdevice")]
        "Creation needs a DeviceType that exists and a window that is not 0x0."
    CreateSoftware "create.software" [D8vkTest("testDeviceTypes", true)]
        "DeviceType SW gives D3DERR_INVALIDCALL from creation, and D3DERR_NOTAVAILABLE from GetDeviceCaps."
    CreateReturns "create.returns" [direct("createdevice"), CHAIN_TEST, CHAIN_TEST_EX]
        "Creation with valid parameters succeeds, unless the display is taken or memory is short."
    CreateexMode "createex.mode" [direct_ex("createdeviceex")]
        "CreateDeviceEx's pFullscreenDisplayMode must be NULL in a window."
    CreateexReturns "createex.returns" [direct_ex("createdeviceex")]
        "CreateDeviceEx reports a failure that is not the caller's as D3DERR_DEVICELOST."
    CreateVp "create.vp" [guide("d3dcreate")]
        "BehaviorFlags must hold exactly one of SOFTWARE_, HARDWARE_ and MIXED_VERTEXPROCESSING."
    CreatePure "create.pure" [D8vkTest("testPureDeviceOnlyWithHWVP", true)]
        "D3DCREATE_PUREDEVICE in BehaviorFlags fails without HARDWARE_VERTEXPROCESSING."
    CreateNowindowchanges "create.nowindowchanges" [guide("d3dcreate"), test("test_window_style"), test_ex("test_window_style")]
        "With D3DCREATE_NOWINDOWCHANGES the runtime neither moves nor minimises the device window."
    CreateMultithreaded "create.multithreaded" [guide("d3dcreate")]
        "D3DCREATE_MULTITHREADED makes calls safe from several threads, and changes no result."
    CreateExFlags "create.ex-flags" [guide("d3dcreate")]
        "D3DCREATE_SCREENSAVER, DISABLE_PRINTSCREEN and ENABLE_PRESENTSTATS are accepted on 9Ex."
    ThreadOwner "thread.owner" [device("reset"), device("testcooperativelevel")]
        "Reset and TestCooperativeLevel must be called on the thread that created the device."
    ResetParams "reset.params" [device("reset"), CHAIN_TEST, CHAIN_TEST_EX]
        "Reset takes the parameters that creation takes, and gives the device new back buffers and, in full screen, its mode."
    ResetWriteback "reset.writeback" [test("test_reset"), test_ex("test_reset")]
        "Reset and ResetEx write parameters back as creation does, not the zeros that their pages describe."
    ResetRelease "reset.release" [LOST, test("test_reset")]
        "On plain Direct3D 9, Reset gives D3DERR_INVALIDCALL while the program holds a DEFAULT-pool resource or a back buffer."
    ResetStateBlock "reset.state-block" [LOST, D8vkTest("testCreateStateBlockAndReset", false)]
        "On plain Direct3D 9, Reset fails while the program holds a state block."
    ResetAdditionalChain "reset.additional-chain" [LOST, Report("ocornut/imgui/pull/2520")]
        "On plain Direct3D 9, Reset fails while the program holds an additional swap chain."
    ResetBindings "reset.bindings" [test("test_reset_resources"), test_ex("test_reset_resources")]
        "Surfaces that are bound but released do not block Reset, after which back buffer 0 is the only render target."
    ResetState "reset.state" [device("reset"), test("test_scene")]
        "On plain Direct3D 9, Reset returns all state to its defaults and closes an open scene."
    ResetFailed "reset.failed" [device("reset"), Report("libsdl-org/SDL/issues/583")]
        "After a failed Reset on plain Direct3D 9, only Reset, TestCooperativeLevel and Release may be called on the device."
    ResetNotReset "reset.not-reset" [test("test_reset")]
        "After a Reset that is refused for a held object or an unlisted mode, TestCooperativeLevel gives D3DERR_DEVICENOTRESET."
    ResetReturns "reset.returns" [device("reset"), test("test_lost_device")]
        "Reset gives D3DERR_DEVICELOST, and does no harm, while the device cannot be restored yet."
    ResetexKeeps "resetex.keeps" [device_ex("resetex"), test_ex("test_reset")]
        "On 9Ex nothing that the program holds blocks a reset, and resources, render states and an open scene survive it."
    ResetexViewport "resetex.viewport" [test_ex("test_reset_ex")]
        "A reset on 9Ex sets the viewport and the scissor rectangle to the new back buffer, and keeps MinZ and MaxZ."
    ResetexOrphan "resetex.orphan" [test_ex("test_backbuffer_resize")]
        "A back buffer held across a reset on 9Ex keeps its size and belongs to the device; the chain stays the same object."
    ResetexMode "resetex.mode" [device_ex("resetex"), test_ex("test_reset_ex")]
        "pFullscreenDisplayMode has the back buffer's size in full screen and is NULL in a window; otherwise ResetEx gives D3DERR_INVALIDCALL."
    ModeAgrees "mode.agrees" []
        "In full screen, pFullscreenDisplayMode should give the same size, format and refresh rate as the parameters."
    ResetexFailed "resetex.failed" [device_ex("resetex"), test_ex("test_reset_ex")]
        "After a failed reset on 9Ex, a valid one succeeds; until then the device may report D3DERR_DEVICELOST."
    ChainAdditional "chain.additional" [device("createadditionalswapchain"), test("test_swapchain")]
        "A windowed device can have additional swap chains, whose parameters are written back as a device's are."
    ChainWindowedOnly "chain.windowed-only" [test("test_swapchain")]
        "CreateAdditionalSwapChain gives D3DERR_INVALIDCALL when the device or the new chain is full screen."
    ChainCount "chain.count" [device("getnumberofswapchains"), test("test_swapchain")]
        "A device counts and indexes only its implicit swap chain: an iSwapChain above 0 gives D3DERR_INVALIDCALL."
    DialogNeeds "dialog.needs" [device("setdialogboxmode")]
        "Dialog-box mode needs a lockable, single-sampled DISCARD chain in X1R5G5B5, R5G6B5 or X8R8G8B8, outside a scene, and it discards the back buffers."

    // Surfaces and scenes.
    BbGet "bb.get" [chain("-getbackbuffer"), test("test_swapchain")]
        "GetBackBuffer ignores Type, and gives D3DERR_INVALIDCALL for an iBackBuffer past the count, when the device's method writes NULL and the chain's does not."
    BbReleaseFirst "bb.release-first" [chain("-getbackbuffer")]
        "A back buffer should be released before its swap chain."
    FrontData "front.data" [device("getfrontbufferdata")]
        "GetFrontBufferData copies the screen to pDestSurface, which must be a screen-sized A8R8G8B8 surface in system memory."
    RtData "rt.data" [device("getrendertargetdata")]
        "GetRenderTargetData copies a single-sampled render target to a SYSTEMMEM surface of the same size and format, and otherwise fails."
    LockFlags "lock.flags" [surface("lockrect"), guide("d3dlock")]
        "LockRect gives access to a rectangle of a lockable surface until UnlockRect; D3DLOCK_DISCARD needs a NULL pRect, and with D3DLOCK_DONOTWAIT it may give D3DERR_WASSTILLDRAWING."
    LockMsaa "lock.msaa" [surface("lockrect")]
        "A multisampled surface cannot be locked."
    LockPool "lock.pool" [guide("accessing-surface-memory-directly")]
        "In the DEFAULT pool, only plain surfaces, dynamic textures and what was created lockable can be locked."
    LockCopies "lock.copies" [guide("accessing-surface-memory-directly")]
        "A copy to or from a locked surface fails."
    LockRect "lock.rect" [test("test_lockrect_invalid")]
        "LockRect's pRect must be inside the surface and not empty."
    LockBlocks "lock.blocks" [test("test_surface_blocks")]
        "In the DEFAULT pool, a lock of a YUV surface fails unless pRect is inside it and splits no block."
    LockTwice "lock.twice" [test("test_lockrect_invalid")]
        "Locking a locked surface gives D3DERR_INVALIDCALL, and zeroes the output only in the DEFAULT pool."
    LockPitch "lock.pitch" [test("test_surface_alignment")]
        "A pitch holds a whole row, and in SYSTEMMEM is that row rounded up to 4 bytes."
    LockUnlock "lock.unlock" [surface("unlockrect")]
        "UnlockRect must follow a successful LockRect."
    LockMemory "lock.memory" []
        "The locked rectangle holds the surface's pixels, and is the caller's to use only while it is locked."
    LockReadOnly "lock.read-only" [guide("d3dlock")]
        "A rectangle locked with D3DLOCK_READONLY must not be written."
    DcNeeds "dc.needs" [surface("getdc")]
        "GetDC fails on a surface that is locked, already has a DC, is in the SCRATCH pool or cannot be locked."
    DcFormats "dc.formats" [test("test_getdc")]
        "GetDC works on 8-8-8, 5-6-5 and 5-5-5 formats with or without alpha, and on no other."
    DcBlocks "dc.blocks" [surface("getdc")]
        "Between GetDC and ReleaseDC a surface cannot be locked, filled, copied or presented."
    FillTargets "fill.targets" [device("colorfill")]
        "ColorFill takes a DEFAULT-pool render target or plain surface, and gives D3DERR_INVALIDCALL for any other pSurface."
    FillValues "fill.values" [visual("color_fill_test")]
        "ColorFill stores its colour in the surface's format, alpha included."
    FillRect "fill.rect" []
        "ColorFill's pRect must be inside the surface and not empty."
    ClearRects "clear.rects" [device("clear"), visual("clear_test")]
        "Clear writes its rectangles, or everything, within the viewport and the enabled scissor rectangle, in every bound target and whatever the write mask."
    ClearCount "clear.count" [visual("clear_test")]
        "Clear's Count should be 0 exactly when pRects is NULL; Windows clears nothing for a list with Count 0, and everything for NULL."
    ClearInverted "clear.inverted" [visual("clear_test")]
        "An inverted rectangle in Clear's pRects clears nothing, or gives D3DERR_INVALIDCALL."
    ClearDepth "clear.depth" [device("clear")]
        "Clear gives D3DERR_INVALIDCALL when Flags names depth or stencil that is not bound."
    ClearZ "clear.z" [device("clear"), visual("test_clear_different_size_surfaces")]
        "Clear stores Z, which must be from 0 to 1, and Stencil in the bound depth-stencil surface."
    ClearMismatch "clear.mismatch" [visual("test_multisample_mismatch")]
        "When target and depth surface differ in samples, Clear writes the colour and may leave the depth."
    StretchBasic "stretch.basic" [device("stretchrect")]
        "StretchRect copies, stretches and converts between two DEFAULT-pool surfaces with Filter NONE, POINT or LINEAR, and otherwise gives D3DERR_INVALIDCALL."
    StretchKinds "stretch.kinds" [device("stretchrect"), test("test_stretch_rect")]
        "StretchRect's pDestSurface is a render target, or a plain surface when the source is one too and nothing is stretched."
    StretchRects "stretch.rects" [visual("stretchrect_test")]
        "StretchRect fails for a rectangle that is inverted, empty or outside its surface."
    StretchResolve "stretch.resolve" [visual("test_multisample_stretch_rect")]
        "StretchRect works from, to and between multisampled surfaces, at any size."
    StretchDepth "stretch.depth" [device("stretchrect")]
        "StretchRect copies depth only whole, between like surfaces that are not discardable, and outside a scene."
    StretchEx "stretch.ex" [VISTA]
        "On 9Ex, StretchRect copies a whole surface to any other of its size and format."
    UpdateNeeds "update.needs" [device("updatesurface")]
        "UpdateSurface copies a rectangle that fits from SYSTEMMEM to a single-sampled DEFAULT surface of the same colour format, and otherwise gives D3DERR_INVALIDCALL."
    UpdateDepth "update.depth" [VISTA]
        "On 9Ex, UpdateSurface may move depth data when exactly one side has a lockable format."
    DsSet "ds.set" [device("setdepthstencilsurface")]
        "SetDepthStencilSurface takes NULL or a depth-stencil surface of any size, and otherwise gives D3DERR_INVALIDCALL."
    DsGet "ds.get" [device("getdepthstencilsurface")]
        "GetDepthStencilSurface gives the bound surface, or D3DERR_NOTFOUND."
    DsCreate "ds.create" [device("createdepthstencilsurface"), visual("test_multisample_mismatch")]
        "CreateDepthStencilSurface needs a depth format; with Discard the surface acts as under D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL, so Format must not be lockable."
    RtSet "rt.set" [device("setrendertarget"), test("test_set_rt_vp_scissor")]
        "SetRenderTarget needs a render target, or NULL above index 0, else D3DERR_INVALIDCALL; at index 0 it resets the viewport and the scissor rectangle."
    RtGet "rt.get" [test("test_get_rt"), test("test_refcount")]
        "GetRenderTarget gives the bound surface, at first back buffer 0, or D3DERR_NOTFOUND and NULL."
    RtZero "rt.zero" [visual("test_multisample_init")]
        "A new multisampled render target holds zeros."
    ScenePairs "scene.pairs" [device("beginscene"), test("test_scene"), test_ex("test_scene")]
        "BeginScene inside a scene, and EndScene outside one, give D3DERR_INVALIDCALL."
    StateKept "state.kept" []
        "The viewport, the scissor rectangle and render states read back as they were set."
    DrawDefines "draw.defines" []
        "A draw gives its targets defined contents, which the model does not predict."
    SurfaceContents "surface.contents" []
        "A surface keeps its description, and its pixels until something writes them."

    // Lost and occluded devices.
    LostCauses "lost.causes" [LOST]
        "A plain device is lost to the secure desktop, to another device's full screen and to a reset of the adapter."
    LostFocus "lost.focus" [LOST, test("test_lost_device")]
        "A plain full-screen device is lost when the program loses the focus; a windowed one is not."
    LostMode "lost.mode" [test("test_wndproc")]
        "A plain full-screen device is lost when something else changes the display mode."
    LostTcl "lost.tcl" [device("testcooperativelevel"), test("test_lost_device")]
        "TestCooperativeLevel gives D3D_OK, or D3DERR_DEVICELOST and then D3DERR_DEVICENOTRESET once Reset can work; Present gives D3DERR_DEVICELOST for both."
    LostSilent "lost.silent" [LOST]
        "A lost device drops rendering, and may report success for it, until it is reset."
    LostDummy "lost.dummy" [LOST]
        "A lost device still locks and creates resources, but their contents mean nothing."
    LostReporters "lost.reporters" [LOST]
        "ValidateDevice, a query's GetData, GetFrontBufferData and CreateAdditionalSwapChain give D3DERR_DEVICELOST on a lost device, and other read-backs may."
    LostSecure "lost.secure" [guide("xpdm-vs-wddm")]
        "On the secure desktop plain creation gives D3DERR_NOTAVAILABLE, while a 9Ex device is created and its presents report a status."
    ExLostCauses "ex.lost-causes" [VISTA]
        "A 9Ex device is lost only to a reset of the adapter, which takes the contents of video memory, or to a stopped driver."
    ExHung "ex.hung" [guide("d3derr")]
        "After a hang the guilty 9Ex device reports D3DERR_DEVICEHUNG and every other D3DERR_DEVICELOST, until each is reset."
    ExRemoved "ex.removed" [guide("d3derr")]
        "After D3DERR_DEVICEREMOVED rendering calls succeed, but no reset helps: the program starts again from a new Direct3D object."
    ExTcl "ex.tcl" [device_ex("checkdevicestate"), test_ex("test_lost_device")]
        "TestCooperativeLevel always gives D3D_OK on 9Ex."
    ExCds "ex.cds" [device_ex("checkdevicestate"), test_ex("test_lost_device")]
        "CheckDeviceState gives what a present to that window would; for NULL, S_PRESENT_OCCLUDED means that a device has the screen."
    ExOccluded "ex.occluded" [STATES]
        "A 9Ex present gives S_PRESENT_OCCLUDED, and updates nothing, when its window is minimised or wholly on a monitor that another device has in full screen."
    ExFsMinimised "ex.fs-minimised" [VISTA, test_ex("test_lost_device")]
        "A full-screen 9Ex device in the background reports S_PRESENT_OCCLUDED, and resumes without a reset when the focus returns."
    ExModeChanged "ex.mode-changed" [STATES]
        "After the desktop's mode changes, a 9Ex device goes on presenting and reports S_PRESENT_MODE_CHANGED until it is reset."
    ExNoManaged "ex.no-managed" [guide("d3dpool"), test_ex("test_resource_access")]
        "Pool MANAGED gives D3DERR_INVALIDCALL on 9Ex."

    // Timing and statistics.
    LatencyRange "latency.range" [device_ex("setmaximumframelatency"), test_ex("test_frame_latency")]
        "The frame latency starts at 3, 0 restores that, and a MaxLatency above 30 gives D3DERR_INVALIDCALL."
    QueueFlips "queue.flips" [drivers("ddi/d3dkmthk/ns-d3dkmthk-_d3dkmt_presentflags")]
        "Frames wait in a queue of limited length, three by default, and leave it in order."
    QueueGpu "queue.gpu" []
        "A frame is not shown before the GPU has finished it."
    QueueTeardown "queue.teardown" []
        "Frames that are queued when their chain is reset, lost or released leave the queue."
    VblankWait "vblank.wait" [device_ex("waitforvblank")]
        "WaitForVBlank returns D3D_OK at the next vertical blank."
    RasterStatus "raster.status" [device("getrasterstatus")]
        "GetRasterStatus gives the beam's line, which is 0 in the blank, or D3DERR_INVALIDCALL without D3DCAPS_READ_SCANLINE."
    StatsFields "stats.fields" [guide("d3dpresentstats")]
        "Present statistics give a present's id, the blank at which a frame last appeared, and the blank of the last clock sample."
    StatsEnable "stats.enable" [GET_STATS]
        "Present statistics mean nothing unless BehaviorFlags held D3DCREATE_ENABLE_PRESENTSTATS."
    StatsBltZero "stats.blt-zero" [FLIP_MODE]
        "A windowed chain that is not FLIPEX reports statistics of all zeros."
    StatsDisjoint "stats.disjoint" [FLIP_MODE]
        "A FLIPEX chain's statistics give D3DERR_PRESENT_STATISTICS_DISJOINT at first, when composition goes off, and after a reset to, from or within full screen."
    StatsSync "stats.sync" [FLIP_MODE]
        "PresentRefreshCount equals SyncRefreshCount when a frame appears at every blank."
    StatsNoWait "stats.no-wait" [GET_STATS]
        "Asking for statistics does not wait for queued frames."
    StatsDonotflip "stats.donotflip" [FLIP_MODE]
        "A windowed DONOTFLIP leaves the statistics of the last frame in place."
    StatsLast "stats.last" [FLIP_MODE]
        "GetLastPresentCount gives the id of the last successful present, which rises with each."
    StatsLastOther "stats.last-other" [chain("ex-getlastpresentcount")]
        "Calls other than presents, such as SetDialogBoxMode, may advance the present count."
    GlitchDetect "glitch.detect" [FLIP_MODE]
        "A frame that is late delays every frame behind it, which shows in PresentRefreshCount."
    GlitchRecover "glitch.recover" [FLIP_MODE]
        "Each FORCEIMMEDIATE present into a waiting queue wins back one refresh."
    GlitchRate "glitch.rate" [FLIP_MODE]
        "Each DONOTFLIP present holds the picture for one more interval."

    // Modes, formats and gamma.
    AdapterCount "adapter.count" [test("test_multi_adapter")]
        "There is one adapter for each monitor, and any other Adapter gives D3DERR_INVALIDCALL."
    AdapterCaps "adapter.caps" []
        "GetDeviceCaps describes the hardware, the same each time."
    ModeStruct "mode.struct" [guide("d3ddisplaymodeex"), test_ex("test_get_adapter_displaymode_ex")]
        "A D3DDISPLAYMODEEX whose Size is 0 gives D3DERR_INVALIDCALL."
    ModeEnum "mode.enum" [direct("enumadaptermodes"), test("test_display_modes")]
        "Modes of a display format are enumerated from 0 to one less than their count; any other format or index fails."
    ModeCurrent "mode.current" [direct_ex("getadapterdisplaymodeex"), test("test_get_display_mode")]
        "The display mode is that of the device's own adapter, wherever its window is, and its format has no alpha."
    ModeRaw "mode.raw" [drivers("display/obtaining-additional-monitor-target-modes")]
        "Modes that the monitor does not claim are raw, and are not enumerated."
    ModeRestored "mode.restored" [test("test_mode_change"), test_ex("test_wndproc")]
        "When a full-screen device loses the focus, goes windowed or is released, the display returns to the desktop's mode."
    WindowFullScreen "window.full-screen" [test("test_window_position"), test("test_window_style"), test_ex("test_window_style")]
        "Going full screen activates the program and fits the device window to the monitor, as regaining the focus does; on 9Ex it stays so afterwards."
    WindowMinimised "window.minimised" [test("test_wndproc"), test_ex("test_wndproc")]
        "Losing the focus minimises a full-screen device window."
    WindowPicture "window.picture" []
        "A window keeps what was presented to it, and the desktop shows its windows in order."
    RotateDirection "rotate.direction" [drivers("display/supporting-rotation-in-a-display-miniport-driver")]
        "A rotated monitor's panel receives the upright picture turned by the rotation's angle."
    RotateScanline "rotate.scanline" [drivers("display/directx-runtime-behavior")]
        "On a rotated monitor, scan lines are scaled to the height of the mode as it is reported."
    FormatList "format.list" [guide("d3dformat")]
        "BackBufferFormat is one of A2R10G10B10, A8R8G8B8, X8R8G8B8, A1R5G5B5, X1R5G5B5 and R5G6B5."
    FormatFs "format.fs" [direct("checkdevicetype"), test("test_get_display_mode")]
        "In full screen the display has the back buffer's format, less any alpha."
    FormatCheck "format.check" [direct("checkdevicetype"), test("test_display_formats")]
        "CheckDeviceType accepts a render-target format that converts to the display format in a window, or matches a listed one in full screen; else D3DERR_NOTAVAILABLE."
    FormatAdapter "format.adapter" [test("test_check_device_format")]
        "CheckDeviceFormat gives D3DERR_INVALIDCALL for the adapter format UNKNOWN, and D3DERR_NOTAVAILABLE for one with alpha or for what the hardware lacks."
    FormatConvert "format.convert" [direct("checkdeviceformatconversion"), visual("test_format_conversion")]
        "CheckDeviceFormatConversion accepts any format to itself and the pairs that the hardware converts; else D3DERR_NOTAVAILABLE."
    MsaaCheck "msaa.check" [direct("checkdevicemultisampletype"), test("test_checkdevicemultisampletype")]
        "CheckDeviceMultiSampleType gives a type's quality levels, D3DERR_NOTAVAILABLE if it is missing, and D3DERR_INVALIDCALL for no such type or the format UNKNOWN."
    MsaaCreate "msaa.create" [test("test_invalid_multisample")]
        "Creating a surface with a multisample type that the hardware lacks gives D3DERR_INVALIDCALL."
    GammaRamp "gamma.ramp" [guide("gamma-controls")]
        "A gamma ramp, at first the identity, maps each channel on its way to the monitor and leaves surfaces alone."
    GammaSet "gamma.set" [device("setgammaramp")]
        "SetGammaRamp acts at once, or silently not at all without D3DCAPS2_FULLSCREENGAMMA."
    GammaFs "gamma.fs" [guide("gamma-controls")]
        "A ramp acts in full screen; it is set aside in a window, and comes back with full screen."
    GammaSrgb "gamma.srgb" [guide("gamma"), visual("clear_test")]
        "With SRGBWRITEENABLE on and a draw made since, Clear stores its colour encoded as sRGB."

    // Overlays and protection.
    OverlayNeeds "overlay.needs" [OVERLAY]
        "SwapEffect OVERLAY needs D3DCAPS_OVERLAY, a window, no multisampling, and a size and format that the overlay has; a program gets one."
    OverlayPlane "overlay.plane" [OVERLAY]
        "An overlay shows wherever the primary surface holds the colour key that the runtime paints, at the place that the window had at the last present."
    OverlayLimits "overlay.limits" [OVERLAY]
        "An overlay stretches only if its caps say so, and takes neither D3DPRESENT_DONOTFLIP nor statistics."
    OverlayCaps "overlay.caps" [OVERLAY]
        "Each D3DPRESENTFLAG_OVERLAY flag needs SwapEffect OVERLAY and the matching overlay cap."
    OverlayCheck "overlay.check" [api("d3d9/nf-d3d9-idirect3d9exoverlayextension-checkdeviceoverlaytype")]
        "CheckDeviceOverlayType gives the overlay's caps, or D3DERR_INVALIDCALL, D3DERR_UNSUPPORTEDOVERLAY or D3DERR_UNSUPPORTEDOVERLAYFORMAT."
    OverlayFlags "overlay.flags" [D3DPRESENT]
        "D3DPRESENT_UPDATEOVERLAYONLY, HIDEOVERLAY and UPDATECOLORKEY may be in dwFlags only when SwapEffect is OVERLAY."
    OverlayUpdateOnly "overlay.update-only" [D3DPRESENT]
        "D3DPRESENT_UPDATEOVERLAYONLY moves the overlay to its window, and flips nothing."
    OverlayHide "overlay.hide" [OVERLAY]
        "D3DPRESENT_HIDEOVERLAY switches the overlay off."
    OverlayKey "overlay.key" [OVERLAY]
        "D3DPRESENT_UPDATECOLORKEY paints the key again, which is needed only without composition."
    OverlayErrors "overlay.errors" [OVERLAY]
        "An overlay present gives D3DERR_NOTAVAILABLE while another holds the overlay and D3DERR_INVALIDDEVICE on another monitor, and may give D3DERR_UNSUPPORTEDOVERLAY after a mode change."
    YuvLayout "yuv.layout" [YUV]
        "YUY2 is stored as Y0 U Y1 V, UYVY as U Y0 V Y1, AYUV as V U Y A, and NV12 as a plane of Y and then one of U V pairs."
    YuvExact "yuv.exact" [YUV]
        "YCbCr becomes RGB by the formulas of BT.601 or BT.709, within rounding."
    Yuv601 "yuv.601" [YUV, visual("yuv_color_test")]
        "StretchRect decodes YCbCr by BT.601, in either range."
    YuvUpsample "yuv.upsample" [YUV]
        "Chroma between its samples is interpolated from the samples nearby."
    ProtectChannel "protect.channel" [media("gpu-based-content-protection")]
        "From Windows 7, a 9Ex device can open an authenticated channel to the runtime or the driver."
    ProtectGrant "protect.grant" [media("d3dauthenticatedconfigure-sharedresource")]
        "A runtime or software channel grants or denies the compositor, or another process, access to restricted shared resources."
    ProtectOpen "protect.open" [drivers("display/content-protection-ddi")]
        "A restricted shared resource opens only in a process that has been granted it; others get E_ACCESSDENIED."
    ProtectLock "protect.lock" [drivers("display/content-protection-ddi")]
        "A protected surface may be created lockable, but the driver may refuse the owner's locks and read-backs."
    ProtectCapture "protect.capture" [FLAGS]
        "A screen capture never holds a protected chain's pixels."
    ExclusiveOwner "exclusive.owner" [guide("multiple-monitor-operations")]
        "One device at a time has a monitor in full screen, and plain devices of other Direct3D objects are lost meanwhile."
    ExclusiveOthers "exclusive.others" [guide("multiple-monitor-operations")]
        "While a device is full screen, a plain device stays usable only if it has the same Direct3D object and focus window, and another adapter."

    // Objects.
    ObjectParent "object.parent" [test("test_refcount")]
        "A Direct3D object starts with one reference, and each of its devices holds another."
    ObjectExplicit "object.explicit" [test("test_refcount")]
        "A created object starts with one reference and holds one on its device, which lives until the last is gone."
    ObjectImplicit "object.implicit" [test("test_refcount")]
        "The implicit chain, back buffers and the automatic depth surface start at no references, live on at none, and hold one on the device while they have any."
    ObjectContainer "object.container" [test("test_refcount")]
        "A back buffer's container is its chain, a texture level's is its texture, and any other surface's is the device."
    ObjectInterface "object.interface" [test_ex("test_qi_ex_to_base")]
        "An object has the methods of its own kind, and the 9Ex ones only if it descends from Direct3DCreate9Ex; anything else gives E_NOINTERFACE."
    ObjectReleased "object.released" []
        "A pointer that is NULL, or whose object has been destroyed, must not be used."
    ObjectDevice "object.device" []
        "A surface must be passed only to the device that made it."
    ObjectOutput "object.output" []
        "A call that gives out an object must be given somewhere to put it."
    ResourceCreate "resource.create" []
        "A resource is created if its size is not 0 and its Format, Usage and Pool go together; otherwise the call fails."
    ResourceUsage "resource.usage" [test_ex("test_resource_access")]
        "The 9Ex surface creators give D3DERR_INVALIDCALL when Usage holds RENDERTARGET, DEPTHSTENCIL or DYNAMIC."
    ResourceManagedPlain "resource.managed-plain" [test("test_resource_access"), test_ex("test_resource_access")]
        "An off-screen plain surface with Pool MANAGED gives D3DERR_INVALIDCALL."
    ResourceShared "resource.shared" [test("test_shared_handle")]
        "On plain Direct3D 9, a pSharedHandle gives D3DERR_INVALIDCALL, or E_NOTIMPL."
    ResourceLimits "resource.limits" [test("test_vidmem_accounting")]
        "What is too large for the hardware, or for the memory that is left, fails, as with D3DERR_OUTOFVIDEOMEMORY."
    ResourceLevel "resource.level" []
        "GetSurfaceLevel gives a level that exists, which shares its texture's references."
    WorldEvent "world.event" []
        "An event that can happen happens, and any other changes nothing."
}
