//! The table of open questions: name, id, topic, rule, words and readings.

use super::{Answers, Entry, Reading, Standing};
use crate::Rule;

macro_rules! questions {
    (
        choices { $($name:ident $id:literal $topic:literal $rule:ident $text:literal {
            $($reading:ident $reading_name:literal $standing:ident $statement:literal)*
        })* }
        musts { $($must:ident $must_id:literal $must_topic:literal $must_rule:ident $what:literal $otherwise:literal)* }
    ) => {
        /// One thing that the documents leave open.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Question {
            $(#[doc = $text] $name,)*
            $(#[doc = concat!("Does the runtime refuse ", $what, "?")] $must,)*
        }

        impl Question {
            /// Every question.
            pub const ALL: &'static [Self] = &[$(Self::$name,)* $(Self::$must,)*];
        }

        pub(super) static ENTRIES: &[Entry] = &[
            $(Entry { id: $id, topic: $topic, rule: Rule::$rule, text: $text, readings: &[
                $(Reading { name: $reading_name, statement: $statement, standing: Standing::$standing },)*
            ] },)*
            $(Entry {
                id: $must_id,
                topic: $must_topic,
                rule: Rule::$must_rule,
                text: concat!("Does the runtime refuse ", $what, "?"),
                readings: &[
                    Reading { name: "refused", statement: "Yes: the call fails.", standing: Standing::Open },
                    Reading { name: "tolerated", statement: concat!("No: it ", $otherwise, "."), standing: Standing::Lenient },
                ],
            },)*
        ];

        /// A type for each question that has readings of its own.
        pub(crate) mod readings {
            $(
                #[derive(Clone, Copy, PartialEq, Eq)]
                pub(crate) enum $name { $($reading,)* }

                impl super::Answers for $name {
                    const QUESTION: super::Question = super::Question::$name;
                    const ALL: &'static [Self] = &[$(Self::$reading),*];
                }
            )*
        }
    };
}

questions! {
    choices {
        InvalidParameterCode "invalid-parameter-code" 1 ForceimmediateMisuse "Which code is the \"invalid parameter\" error of a misused FORCEIMMEDIATE?" {
            InvalidCall "invalid-call" Open "D3DERR_INVALIDCALL."
            InvalidArg "invalid-arg" Open "E_INVALIDARG."
        }
        RectsWithoutCopy "rects-without-copy" 2 PresentRectsNull "What does a DISCARD or FLIP present do with rectangles?" {
            Refused "refused" Open "It fails."
            Ignored "ignored" Lenient "It presents everything."
            Honoured "honoured" Lenient "It uses them, and the rest of the window is unspecified."
        }
        FlipexRects "flipex-rects" 2 FlipexNoRects "What does a FLIPEX present do with rectangles?" {
            Refused "refused" Open "It fails."
            Ignored "ignored" Lenient "It presents everything."
            Honoured "honoured" Lenient "It uses them, and the rest of the window is unspecified."
        }
        OverlayRects "overlay-rects" 2 OverlayPlane "What does an overlay present do with rectangles?" {
            Honoured "honoured" Open "They crop and place the overlay."
            Ignored "ignored" Open "The whole buffer goes to the whole client area."
            Refused "refused" Open "It fails."
        }
        FlipexOverride "flipex-override" 22 FlipexNoOverride "What does a FLIPEX present do with a window override, even its own window?" {
            Refused "refused" Open "It fails."
            Ignored "ignored" Lenient "It presents to the device window."
            Honoured "honoured" Lenient "It presents to the override."
        }
        SourceSpace "source-space" 3 PresentSrc "In whose coordinates is a source rectangle?" {
            BackBuffer "back-buffer" Open "The back buffer's."
            Client "client" Open "The client area's, as the PresentEx page says, scaled to the back buffer."
        }
        SourceExcess "source-excess" 3 PresentSrc "Is a source rectangle that overhangs the back buffer clipped before the scale is worked out?" {
            ClipFirst "clip-first" Open "Yes: what is left of it fills the destination."
            ScaleFirst "scale-first" Open "No: the overhang takes up its share of the destination, with unspecified pixels."
        }
        DestExcess "dest-excess" 3 PresentDst "Is a destination rectangle that overhangs the client area clipped before the scale is worked out?" {
            ScaleFirst "scale-first" Open "No: the picture is cut off at the edge."
            ClipFirst "clip-first" Open "Yes: the whole source is squeezed into what is left."
        }
        EmptyRect "empty-rect" 3 PresentEmptyRect "What does a present do with a rectangle that is empty, inverted or wholly outside?" {
            Nothing "nothing" Open "It succeeds, and the window keeps its picture."
            Refused "refused" Open "It fails."
            Unspecified "unspecified" Open "It succeeds, and the window may show anything."
        }
        FullScreenRects "full-screen-rects" 3 PresentFullScreenArguments "What does a full-screen COPY present do with rectangles?" {
            Ignored "ignored" Open "It presents everything."
            Honoured "honoured" Open "It uses them, with the screen as the client area."
            Refused "refused" Open "It fails."
        }
        FullScreenOverride "full-screen-override" 3 PresentFullScreenArguments "What does a full-screen present do with another window as its override?" {
            Ignored "ignored" Open "It presents to the screen."
            Refused "refused" Open "It fails."
            Unspecified "unspecified" Open "It succeeds, and the screen and that window may show anything."
        }
        FlipexLockable "flipex-lockable" 4 FlipexNoLockable "What happens to LOCKABLE_BACKBUFFER with FLIPEX?" {
            Refused "refused" Open "Creation and reset fail."
            LocksFail "locks-fail" Lenient "The chain is made, but its buffers do not lock."
            Tolerated "tolerated" Lenient "The chain is made, and its buffers lock."
        }
        FlipexDeviceclip "flipex-deviceclip" 4 FlipexNoDeviceclip "What happens to DEVICECLIP with FLIPEX?" {
            Refused "refused" Open "Creation and reset fail."
            PresentFails "present-fails" Open "The chain is made, and each present fails."
            Ignored "ignored" Lenient "The flag does nothing."
        }
        ChainExFlags "chain-ex-flags" 5 FlagsChain "Does a 9Ex swap chain's Present take the flags that only PresentEx lists?" {
            Honoured "honoured" Open "Yes, as PresentEx does."
            Refused "refused" Open "No: it fails."
            Ignored "ignored" Lenient "No: it drops them."
        }
        DonotflipImmediate "donotflip-immediate" 5 DonotflipRepeat "What does DONOTFLIP with FORCEIMMEDIATE do?" {
            Nothing "nothing" Open "It succeeds, and leaves the queue alone."
            Hurries "hurries" Open "The last queued frame no longer waits for a blank of its own."
        }
        HideWithUpdate "hide-with-update" 5 OverlayHide "What does HIDEOVERLAY with UPDATEOVERLAYONLY do?" {
            Hides "hides" Open "It hides the overlay."
            Refused "refused" Open "It fails."
        }
        DonotflipWhere "donotflip-where" 6 DonotflipWhere "Does DONOTFLIP need full screen or FLIPEX, or both?" {
            Either "either" Open "Either is enough."
            Both "both" Open "With only one of them the present fails."
        }
        DonotflipMisplaced "donotflip-misplaced" 6 DonotflipWhere "What does DONOTFLIP do in a window without FLIPEX?" {
            Refused "refused" Open "The present fails."
            Ignored "ignored" Lenient "The present is an ordinary one."
            Honoured "honoured" Lenient "The picture stays."
        }
        DonotflipBuffers "donotflip-buffers" 6 DonotflipRepeat "Does a DONOTFLIP present rotate the back buffers and discard depth?" {
            Untouched "untouched" Open "No."
            Rotated "rotated" Open "Yes, as any present does."
        }
        DonotflipId "donotflip-id" 6 StatsLast "Does a DONOTFLIP present take a present id?" {
            Taken "taken" Open "Yes."
            Skipped "skipped" Open "No."
        }
        DonotflipFirst "donotflip-first" 6 DonotflipRepeat "Does DONOTFLIP work before the chain's first frame since creation or reset?" {
            Works "works" Open "Yes."
            Refused "refused" Open "No: the present fails."
        }
        QueueLimit "queue-limit" 7 QueueFlips "How many frames may a swap chain have queued before a present has to wait?" {
            Latency "latency" Open "The frame latency, which is 3 on plain Direct3D 9."
            Buffers "buffers" Open "One more than the back buffers."
            Smaller "smaller" Open "The smaller of those two."
            FlipexBuffers "flipex-buffers" Open "The frame latency; but until one is set, FLIPEX queues one more than its back buffers."
            One "one" Open "One: a present waits whenever a frame is pending."
        }
        ImmediateSlot "immediate-slot" 7 FlipexOverride "Does an immediate FLIPEX frame need room in the queue, although it replaces a frame?" {
            Free "free" Open "No."
            Needed "needed" Open "Yes."
        }
        LatencyZero "latency-zero" 7 LatencyRange "What does the frame latency read as after it is set to 0?" {
            Three "three" Observed "3."
            Zero "zero" Observed "0."
        }
        LatencyAbove20 "latency-above-20" 7 LatencyRange "What happens to a frame latency from 21 to 30?" {
            Stored "stored" Open "It is kept."
            Clamped "clamped" Open "It becomes 20."
            Refused "refused" Refuted "It is refused, as the documented range says."
        }
        ResetWriteback "reset-writeback" 8 ResetWriteback "What do Reset and ResetEx leave in the size and the count?" {
            Filled "filled" Observed "The real values."
            Zeroed "zeroed" Refuted "Zeros, as their pages say, and a windowed format is UNKNOWN."
        }
        CountOnFailure "count-on-failure" 8 PpCountRetry "Is a BackBufferCount that is too large rewritten when the call fails?" {
            Rewritten "rewritten" Open "Yes, to the largest that is allowed."
            Untouched "untouched" Open "No."
        }
        EmptyClient "empty-client" 8 CreateFails "What does a size of 0 become when there is no client area to take it from?" {
            Refused "refused" Open "The call fails."
            Unspecified "unspecified" Lenient "The runtime picks a size, and nothing more can be judged."
        }
        CoverPresent "cover-present" 9 ExOccluded "When does a covered window make a 9Ex present report occlusion?" {
            Never "never" Open "Never."
            Uncomposed "uncomposed" Open "When it is wholly covered and composition is off."
            Whole "whole" Open "When it is wholly covered."
        }
        CoverCheck "cover-check" 9 ExCds "When does a covered window make CheckDeviceState report occlusion?" {
            Never "never" Open "Never."
            Uncomposed "uncomposed" Open "When any of it is covered and composition is off."
            Part "part" Open "When any of it is covered."
        }
        OccludedPresent "occluded-present" 9 ExOccluded "Does an occluded present still rotate the buffers, discard depth and take an id?" {
            Skipped "skipped" Open "No: it changes nothing."
            Counted "counted" Open "Yes; only the picture is dropped."
        }
        FullScreenModeChange "full-screen-mode-change" 9 ExModeChanged "Does a full-screen 9Ex device notice when something else changes the mode?" {
            Noticed "noticed" Observed "Yes: it reports S_PRESENT_MODE_CHANGED."
            Unnoticed "unnoticed" Observed "No, as on Windows 10 1507."
        }
        CheckModeChange "check-mode-change" 9 ExModeChanged "When does CheckDeviceState notice a mode change?" {
            AtOnce "at-once" Open "At once."
            AfterPresent "after-present" Open "Only once a present has reported it."
        }
        BackToWindow "back-to-window" 9 ExModeChanged "What does a 9Ex device report after a reset from full screen to a window?" {
            Ok "ok" Observed "D3D_OK, as on Windows 10."
            ModeChanged "mode-changed" Observed "S_PRESENT_MODE_CHANGED until the next reset."
        }
        ExLost "ex-lost" 10 ExLostCauses "Is a 9Ex device ever lost?" {
            AfterHang "after-hang" Open "Yes, when another device hangs the GPU."
            Never "never" Refuted "No, as the page on lost devices says: it loses its video memory and reports nothing."
        }
        LostCalls "lost-calls" 10 LostDummy "Do locks and resource creation work once Present has reported a plain device lost?" {
            Succeed "succeed" Open "Yes."
            Fail "fail" Open "No: they give D3DERR_DEVICELOST."
        }
        WindowedModeChange "windowed-mode-change" 10 LostCauses "Is a plain windowed device lost when its monitor's mode changes?" {
            Lost "lost" Open "Yes."
            Unharmed "unharmed" Open "No."
        }
        FullScreenMinimised "full-screen-minimised" 10 LostCauses "Is a plain full-screen device lost when its window is minimised while the program keeps the focus?" {
            Lost "lost" Open "Yes, and it can be reset once the window is restored."
            Unharmed "unharmed" Open "No."
        }
        FailedResetState "failed-reset-state" 11 ResetNotReset "What does TestCooperativeLevel give after a failed Reset?" {
            NotReset "not-reset" Observed "D3DERR_DEVICENOTRESET."
            Lost "lost" Refuted "D3DERR_DEVICELOST, as the Reset page says, which means that Reset cannot work yet."
        }
        BadReset "bad-reset" 11 ResetFailed "Does a plain Reset that fails only for its parameters, the mode aside, harm the device?" {
            Harmed "harmed" Open "Yes: it needs a successful Reset."
            Unharmed "unharmed" Open "No."
        }
        BadResetEx "bad-reset-ex" 11 ResetexFailed "Does a refused reset harm a 9Ex device?" {
            Unharmed "unharmed" Open "No."
            Lost "lost" Open "Yes: presents and CheckDeviceState give D3DERR_DEVICELOST until a reset succeeds."
        }
        HeldAutoDepth "held-auto-depth" 11 ResetRelease "Does a held automatic depth surface block a plain Reset?" {
            Blocks "blocks" Open "Yes."
            Harmless "harmless" Open "No."
        }
        HeldImplicitChain "held-implicit-chain" 11 ResetRelease "Does a held implicit swap chain block a plain Reset?" {
            Harmless "harmless" Open "No."
            Blocks "blocks" Open "Yes."
        }
        HeldQuery "held-query" 11 ResetRelease "Does a live query block a plain Reset?" {
            Harmless "harmless" Open "No."
            Blocks "blocks" Open "Yes."
        }
        PlainResetOnEx "plain-reset-on-ex" 11 ResetexKeeps "Does plain Reset keep a 9Ex device's render states?" {
            Kept "kept" Open "Yes."
            Defaulted "defaulted" Open "No: they return to their defaults."
        }
        QueuedAtTeardown "queued-at-teardown" 11 QueueTeardown "What becomes of frames that are queued when their chain is reset or released?" {
            Shown "shown" Open "They are all shown at once, in order."
            Dropped "dropped" Open "They are never shown."
        }
        WindowAfterFullScreen "window-after-full-screen" 11 WindowFullScreen "Where is a plain device's window after the device leaves full screen?" {
            Fitted "fitted" Open "Still over the whole monitor."
            Restored "restored" Open "Where it was before."
        }
        StatsCount "stats-count" 12 StatsFields "Whose id is PresentCount?" {
            Shown "shown" Open "That of the last frame shown."
            Submitted "submitted" Open "That of the last present made."
        }
        StatsSync "stats-sync" 12 StatsFields "Which blank is SyncRefreshCount?" {
            Latest "latest" Open "The latest."
            Submitted "submitted" Open "The latest when the last present was made."
        }
        WindowedFlipexStats "windowed-flipex-stats" 12 StatsBltZero "Does a windowed FLIPEX chain have statistics?" {
            Reported "reported" Open "Yes."
            Zeros "zeros" Open "No: like any windowed chain it reports zeros."
        }
        DisjointLasts "disjoint-lasts" 12 StatsDisjoint "How long do statistics stay disjoint?" {
            Once "once" Open "For one query."
            UntilFrame "until-frame" Open "Until a frame is shown."
        }
        DisjointCompositionOn "disjoint-composition-on" 12 StatsDisjoint "Are statistics disjoint when composition comes on?" {
            Continuous "continuous" Open "No."
            Disjoint "disjoint" Open "Yes."
        }
        DisjointWindowedReset "disjoint-windowed-reset" 12 StatsDisjoint "Are statistics disjoint after a reset from a window to a window?" {
            Continuous "continuous" Open "No."
            Disjoint "disjoint" Open "Yes."
        }
        IdsAfterReset "ids-after-reset" 12 StatsLast "Do present ids start again after a reset?" {
            Continued "continued" Open "No."
            Restarted "restarted" Open "Yes: ids and statistics are a new chain's."
        }
        RefusedPresentId "refused-present-id" 12 StatsLast "Does a present refused by DONOTWAIT advance the present count?" {
            Successes "successes" Open "No: only successes count."
            Calls "calls" Refuted "Yes, as GetLastPresentCount's page has it, although no frame will ever have that id."
        }
        DialogPresentId "dialog-present-id" 12 StatsLastOther "Does a successful SetDialogBoxMode advance the present count?" {
            Advanced "advanced" Open "Yes, by one."
            Unchanged "unchanged" Open "No."
        }
        LinearCurve "linear-curve" 13 LinearConvert "Which curve does LINEAR_CONTENT apply?" {
            Srgb "srgb" Open "sRGB's: 128 becomes 188."
            Power "power" Open "A power of 1/2.2: 128 becomes 186."
        }
        LinearFormats "linear-formats" 13 LinearAccepted "Does LINEAR_CONTENT convert back buffers other than X8R8G8B8?" {
            Ignored "ignored" Open "No."
            Converted "converted" Open "Yes."
        }
        FlipexContents "flipex-contents" 14 FlipexExtra "What do the back buffers hold after a FLIPEX present?" {
            Ring "ring" Open "They rotate through one extra buffer, as with FLIP."
            Discarded "discarded" Open "They move down and the last is unspecified, as with DISCARD."
            Unspecified "unspecified" Open "Anything."
        }
        OverlayContents "overlay-contents" 14 OverlayPlane "What do the back buffers hold after an overlay present?" {
            Ring "ring" Open "They rotate through one extra buffer, as with FLIP."
            Unspecified "unspecified" Open "Anything."
        }
        SceneException "scene-exception" 15 PresentInScene "Which presents fail inside a scene?" {
            AnyBuffer "any-buffer" Open "Those of a chain that has render target 0 among its back buffers."
            FirstBuffer "first-buffer" Open "Those of a chain whose back buffer 0 is render target 0."
            ImplicitChain "implicit-chain" Open "Those of the implicit chain, whatever the render target."
        }
        BadFillRect "bad-fill-rect" 15 FillRect "What does ColorFill do with a rectangle that is empty or overhangs?" {
            Refused "refused" Open "It fails."
            Clipped "clipped" Lenient "It fills what is inside."
            Unspecified "unspecified" Lenient "It succeeds, and the surface may hold anything."
        }
        InvertedClear "inverted-clear" 15 ClearInverted "What does Clear do with an inverted rectangle?" {
            Skipped "skipped" Observed "It clears the others, as drivers do."
            Refused "refused" Observed "It gives D3DERR_INVALIDCALL, as the reference rasteriser does."
        }
        DiscardDepthEffect "discard-depth-effect" 16 DiscardDepthDebug "What does discarded depth hold?" {
            Cleared "cleared" Open "A constant, as on the debug runtime; here depth 0 and stencil 0."
            Anything "anything" Open "Whatever the driver likes."
        }
        DiscardDepthWhich "discard-depth-which" 16 DiscardDepthSwitch "Which surface is discarded when the depth surface changes?" {
            Outgoing "outgoing" Open "The one that was bound."
            Incoming "incoming" Open "The one being bound."
            Both "both" Open "Both."
        }
        DiscardDepthNull "discard-depth-null" 16 DiscardDepthSwitch "Is NULL a different depth surface?" {
            Different "different" Open "Yes: binding or replacing NULL discards."
            Harmless "harmless" Open "No: only going straight from one surface to another does."
        }
        DiscardDepthReach "discard-depth-reach" 16 DiscardDepthPresent "Which surfaces does DISCARD_DEPTHSTENCIL cover?" {
            AnyBound "any-bound" Open "Whichever is bound, at a present of a chain with the flag or, if the implicit chain has it, a switch."
            Automatic "automatic" Open "Only the automatic one, while it is bound."
        }
        DepthLocks "depth-locks" 17 LockPool "Which depth surfaces lock?" {
            LockableFormats "lockable-formats" Open "Those of the four lockable formats."
            D16Only "d16-only" Open "Only D16_LOCKABLE, as the LockRect page says."
            ExplicitOnly "explicit-only" Open "Those of the four formats, but not the automatic surface."
        }
        LockableMultisampled "lockable-multisampled" 17 LockMsaa "What happens to a lockable back buffer or render target that is multisampled?" {
            Refused "refused" Open "Creation and reset fail."
            LocksFail "locks-fail" Open "It is made, but does not lock."
        }
        RotationDirection "rotation-direction" 18 RotateDirection "Which way is the upright picture turned for a panel at D3DDISPLAYROTATION_90?" {
            CounterClockwise "counter-clockwise" Open "A quarter turn counter-clockwise: its top left pixel is the panel's bottom left."
            Clockwise "clockwise" Open "A quarter turn clockwise."
        }
        Landscape "landscape" 18 RotateSizes "What is a landscape back buffer on a panel that is higher than wide?" {
            Native "native" Open "One of the panel's own shape."
            Wider "wider" Open "One at least as wide as it is high."
        }
        WindowedNoautorotate "windowed-noautorotate" 18 RotateApp "What does NOAUTOROTATE do in a window on a rotated monitor?" {
            Ignored "ignored" Open "Nothing."
            Unspecified "unspecified" Open "The window shows the frame turned in some way."
        }
        OverlayShrink "overlay-shrink" 19 OverlayLimits "What does an overlay do when its destination is smaller than its source?" {
            Cropped "cropped" Open "It keeps its size along that axis, and is cut off."
            Shrunk "shrunk" Open "It shrinks along an axis that it can stretch, and is otherwise cut off."
            Refused "refused" Open "The present fails."
        }
        OverlayUnhide "overlay-unhide" 19 OverlayHide "What shows a hidden overlay again?" {
            Flip "flip" Open "Only a present that flips."
            AnyPresent "any-present" Open "UPDATEOVERLAYONLY as well."
        }
        SecondOverlay "second-overlay" 19 OverlayNeeds "When does a program's second overlay chain fail?" {
            Creation "creation" Open "At creation or reset."
            Present "present" Open "At each present, with D3DERR_NOTAVAILABLE, while the first lives."
        }
        SecondFullScreen "second-full-screen" 20 ExclusiveOwner "What happens when a device goes full screen on an adapter that has another full-screen device?" {
            Refused "refused" Open "The call fails."
            TakesOver "takes-over" Open "It takes the monitor, and the first is lost or occluded."
        }
        ExclusiveSiblings "exclusive-siblings" 20 ExclusiveOthers "Is a plain device spared when a device of its Direct3D object and focus window goes full screen on another adapter?" {
            Spared "spared" Open "Yes."
            Lost "lost" Open "No."
        }
        ChainUnderFullScreen "chain-under-full-screen" 20 ExOccluded "What does an additional 9Ex chain report once its device has been reset to full screen?" {
            Occluded "occluded" Open "It is occluded, wherever its window is."
            AsDevice "as-device" Open "Whatever the device reports."
        }
        ModeDisagrees "mode-disagrees" 21 ModeAgrees "What if the mode argument's rate, or its format beyond alpha, differs from the parameters'?" {
            Refused "refused" Open "The call fails."
            ParametersWin "parameters-win" Open "The parameters count."
            ModeWins "mode-wins" Open "The mode's rate counts, and the parameters' format."
        }
        UnlistedRate "unlisted-rate" 21 PpRefresh "What happens to a full-screen refresh rate that is not listed?" {
            Refused "refused" Open "The call fails."
            RoundedDown "rounded-down" Lenient "The next lower rate of that size is used, or the lowest."
        }
        ModeFilter "mode-filter" 21 ModeEnum "Does a mode filter keep or remove the modes that match its scan-line ordering?" {
            Keeps "keeps" Open "It keeps them; UNKNOWN matches all."
            Removes "removes" Open "It removes them."
        }
        FlipexOnVista "flipex-on-vista" 22 FlipexVista "What happens to FLIPEX before Windows 7?" {
            Refused "refused" Open "Creation and reset fail."
            Blit "blit" Lenient "The chain is made, and acts as DISCARD."
        }
        FlipexSharedWindow "flipex-shared-window" 22 FlipexHwnd "What shows when a chain presents to a window that another living FLIPEX chain has presented to?" {
            Latest "latest" Open "The latest frame."
            Flipex "flipex" Open "The FLIPEX chain's picture stays."
        }
        WindowedGamma "windowed-gamma" 23 GammaFs "What does SetGammaRamp do on a windowed device?" {
            Kept "kept" Open "The ramp is kept for full screen."
            Forgotten "forgotten" Open "Nothing."
            WholeScreen "whole-screen" Open "The ramp is kept, and acts on the device's monitor in a window too."
        }
        RestrictedOwner "restricted-owner" 24 ProtectLock "Can the owner read a RESTRICTED_CONTENT chain's buffers?" {
            Allowed "allowed" Open "Yes."
            Refused "refused" Open "No: LockRect, GetDC, GetRenderTargetData and StretchRect from them fail."
        }
        RestrictedFullScreen "restricted-full-screen" 24 RestrictedDwmOnly "Can a RESTRICTED_CONTENT chain be full screen, where no compositor runs?" {
            Allowed "allowed" Open "Yes."
            Refused "refused" Open "No: creation and reset fail."
        }
        RestrictedGrant "restricted-grant" 24 RestrictedDwmOnly "Does a channel's grant let another process open a RESTRICTED_CONTENT chain?" {
            CompositorOnly "compositor-only" Open "No."
            Granted "granted" Open "Yes."
        }
        ChannelNeeded "channel-needed" 24 RestrictedDriver "When does RESTRICT_SHARED_RESOURCE_DRIVER need the device to have opened a channel?" {
            Opening "to-open" Open "Only for another process to open the buffers."
            Presenting "to-present" Open "Presents fail without one too."
            Creating "to-create" Refuted "Creation fails without one, although a channel needs a device."
        }
        DriverAdmits "driver-admits" 24 RestrictedDriver "Whom does the driver admit once a channel has been opened?" {
            Granted "granted" Open "The processes that it has granted."
            Everyone "everyone" Open "Every process."
        }
        WindowedConversion "windowed-conversion" 25 PpFormat "Does a windowed back buffer need hardware that converts it to the display's format?" {
            Needed "needed" Open "Yes, as CheckDeviceType says."
            Free "free" Open "No, as the parameters' page says."
        }
        YuvPrecision "yuv-precision" 25 Yuv601 "How closely does StretchRect keep to BT.601?" {
            Exact "exact" Open "Within rounding, in studio range, full range or between them."
            Rough "rough" Observed "Within 18 levels of full range, as some drivers do."
        }
        WindowedTenBit "windowed-ten-bit" 25 PpFormat "Can a windowed back buffer be A2R10G10B10?" {
            Allowed "allowed" Open "Yes."
            Refused "refused" Open "No: creation and reset fail."
        }
    }
    // A "must" binds the caller and leaves the runtime two readings: `refused`, and then `tolerated`.
    musts {
        DirtyWithoutCopy "dirty-without-copy" 2 DirtyCopyOnly "a dirty region on a chain that is neither COPY nor FLIPEX" "takes it as a hint"
        FlipexDirty "flipex-dirty" 2 FlipexNoRects "a dirty region on a FLIPEX chain" "takes it as a hint"
        MalformedRegion "malformed-region" 3 RgndataLayout "a dirty region whose header is wrong" "may copy any part of the frame"
        UnknownChainFlags "unknown-chain-flags" 4 PpFlags "a bit in Flags that no constant names" "ignores the bit"
        ExFlagsOn9 "ex-flags-on-9" 4 PpFlags "a 9Ex flag in Flags on plain Direct3D 9" "ignores the flag"
        OverlayFlagsWithoutOverlay "overlay-flags-without-overlay" 4 OverlayCaps "an overlay colour flag on a chain that is no overlay" "ignores the flag"
        OverlayFlagsWithoutCap "overlay-flags-without-cap" 4 OverlayCaps "an overlay colour flag whose cap is missing" "shows unspecified colours"
        UnknownPresentFlags "unknown-present-flags" 5 FlagsAny "a bit in dwFlags that no constant names" "ignores the bit"
        Fliprestart "fliprestart" 5 FliprestartReserved "FLIPRESTART" "ignores it"
        ChainFlagsOn9 "chain-flags-on-9" 5 FlagsChain "a 9Ex flag in a plain swap chain's Present" "ignores the flag"
        OverlayPresentFlags "overlay-present-flags" 5 OverlayFlags "an overlay flag in dwFlags on a chain that is no overlay" "ignores the flag"
        OverlayDonotflip "overlay-donotflip" 6 OverlayLimits "DONOTFLIP on an overlay" "ignores the flag"
        MultisampledWithoutDiscard "multisampled-without-discard" 1 PpMsaaDiscard "multisampling without DISCARD" "works"
        VertexProcessing "vertex-processing" 1 CreateVp "BehaviorFlags without exactly one kind of vertex processing" "works"
        ForeignThread "foreign-thread" 1 ThreadOwner "Reset or TestCooperativeLevel from another thread" "works"
        ForeignSurface "foreign-surface" 1 ObjectDevice "a surface of another device" "does something that cannot be judged"
        FrontBufferSurface "front-buffer-surface" 1 FrontData "a GetFrontBufferData surface of the wrong size, format or pool" "writes unspecified pixels"
        ReadBackSource "read-back-source" 1 RtData "a GetRenderTargetData source that is a DEFAULT surface but no render target" "copies it"
        FullScreenWithoutFocus "full-screen-without-focus" 8 CreateFocus "full screen with a NULL focus window and a valid device window" "works"
        EmptyWindow "empty-window" 8 CreateFails "an explicit size on a window of 0x0" "works"
        DialogConditions "dialog-conditions" 11 DialogNeeds "dialog-box mode on a chain that does not suit it" "works"
        PresentLocked "present-locked" 15 PresentLocked "a present while a back buffer is locked" "leaves the frame and the buffers unspecified"
        StrayUnlock "stray-unlock" 15 LockUnlock "UnlockRect on a surface that is not locked" "does nothing"
        BadLockRect "bad-lock-rect" 15 LockRect "a lock rectangle that is empty or overhangs" "locks the surface, as Windows XP does"
        DiscardNewerLockable "discard-newer-lockable" 17 DiscardDepthLockableFormat "DISCARD_DEPTHSTENCIL with D32_LOCKABLE or S8_LOCKABLE" "works"
        DiscardLockableReset "discard-lockable-reset" 17 DiscardDepthLockableFormat "DISCARD_DEPTHSTENCIL with a lockable format in a reset" "works"
        DiscardLockableSurface "discard-lockable-surface" 17 DsCreate "CreateDepthStencilSurface with Discard and a lockable format" "works"
        SharedFullScreenWindow "shared-full-screen-window" 20 PpWindowShared "a device window that is full screen on another adapter" "does something that cannot be judged"
        WindowedRate "windowed-rate" 21 PpRefresh "a refresh rate other than 0 in a window" "ignores the rate"
        WindowedMode "windowed-mode" 21 CreateexMode "a display mode passed to a windowed CreateDeviceEx" "ignores the mode"
        RawModeWithoutFlag "raw-mode-without-flag" 21 UnprunedRaw "a raw mode without UNPRUNEDMODE" "sets the mode"
    }
}
