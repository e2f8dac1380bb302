//! The laws that every step must keep. They are stated from the outside, and share no code with the rules.
//!
//! A law's check gives `None` where its premise does not occur, and otherwise whether it holds.

mod creation;
mod devices;
mod pictures;
mod queue;
mod transition;

use flipcheck_model::Rule;
use stateright::Property;

pub(super) use self::transition::Transition;
use super::machine::Machine;

macro_rules! laws {
    ($($law:ident $name:literal $rule:ident $check:path: $statement:literal)*) => {
        /// A property of the model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Law {
            $(#[doc = $statement] $law,)*
        }

        impl Law {
            /// Every law.
            pub const ALL: &[Self] = &[$(Self::$law),*];

            /// Its name, such as `frames-keep-order`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$law => $name,)* }
            }

            /// What it says.
            pub const fn statement(self) -> &'static str {
                match self { $(Self::$law => $statement,)* }
            }

            /// The rule that it is nearest to.
            pub const fn rule(self) -> Rule {
                match self { $(Self::$law => Rule::$rule,)* }
            }

            /// Tells `report` of each law whose premise occurs in `transition`, and whether it holds.
            pub(super) fn check_all(transition: &Transition<'_>, mut report: impl FnMut(Self, bool)) {
                $(if let Some(holds) = $check(transition) { report(Self::$law, holds) })*
            }

            pub(super) fn always(self) -> Property<Machine> {
                match self { $(Self::$law => Property::always($name, |it: &Machine, node| !it.breaks(node, Self::$law)),)* }
            }

            pub(super) fn sometimes(self) -> Property<Machine> {
                match self { $(Self::$law => {
                    Property::sometimes(concat!($name, " has its premise"), |it: &Machine, node| it.exercises(node, Self::$law))
                })* }
            }
        }
    };
}

/// For the laws that are about more than one outcome, which the search itself decides.
const fn by_search(_: &Transition<'_>) -> Option<bool> {
    None
}

laws! {
    EveryInputHasAnOutcome "every-input-has-an-outcome" WorldEvent by_search:
        "Every input has an outcome in every state, under each live reading."
    PresentsAgain "presents-again" LostTcl by_search:
        "From every state but removal, some sequence of inputs presents a frame again, whatever the runtime chooses."
    NothingIsUndefined "nothing-is-undefined" ObjectReleased devices::nothing_is_undefined:
        "A call that breaks no rule, in a program that keeps its full-screen window, never meets undefined behaviour."
    LookingChangesNothing "looking-changes-nothing" WindowPicture devices::looking_changes_nothing:
        "A look at pixels, and a question about the device's state, change nothing."
    ReferencesAddUp "references-add-up" ObjectExplicit devices::references_add_up:
        "A device has one reference for each pointer to it and each child that is held, and owns nothing that is gone."

    FramesKeepOrder "frames-keep-order" QueueFlips queue::frames_keep_order:
        "Frames appear in the order of their presents, at most once, and none leaves its queue unaccounted for."
    DropsHaveACause "drops-have-a-cause" FlipexOverride queue::drops_have_a_cause:
        "A frame is dropped only for an immediate FLIPEX frame, or when its chain is reset, released or lost."
    QueueKeepsItsLimit "queue-keeps-its-limit" QueueFlips queue::keeps_its_limit:
        "No present takes a queue past its limit."
    SuccessQueuesOneFrame "success-queues-one-frame" PresentNext queue::success_queues_one_frame:
        "A present that gives D3D_OK queues one frame, with a new id; one that fails or is occluded queues none."
    DonotwaitNeverBlocks "donotwait-never-blocks" DonotwaitBusy queue::donotwait_never_blocks:
        "A present with DONOTWAIT never blocks."
    RefusalMeansWaiting "refusal-means-waiting" DonotwaitBusy queue::refusal_means_waiting:
        "D3DERR_WASSTILLDRAWING comes only with DONOTWAIT, and only where the same present without it would block."
    RefusalChangesNothing "refusal-changes-nothing" StatsLast queue::refusal_changes_nothing:
        "A present that fails leaves queues, buffers, pictures and present ids as they were."
    WaitsAreBounded "waits-are-bounded" FlagsZeroBlocks queue::waits_are_bounded:
        "A blocked call returns within one interval for each queued frame, and WaitForVBlank at the next blank."
    FramesWaitTheirTurn "frames-wait-their-turn" QueueGpu queue::frames_wait_their_turn:
        "Until its chain is torn down, a frame appears only once it is finished and, unless it is immediate, at a blank."
    IntervalSpacesFrames "interval-spaces-frames" IntervalN queue::interval_spaces_frames:
        "After a frame appears, the next one waits the whole of its interval."
    ImmediateNeverLingers "immediate-never-lingers" IntervalImmediate queue::immediate_never_lingers:
        "An immediate frame that finds its queue empty and the GPU idle appears at once."
    LatencyIsAsObserved "latency-is-as-observed" LatencyRange queue::latency_is_as_observed:
        "A frame latency up to 30 is accepted and one above is refused, as on Windows."
    StatisticsNeverGoBack "statistics-never-go-back" StatsFields queue::statistics_never_go_back:
        "Between disjoint points and resets, no present statistic goes back."
    StatisticsStayBehind "statistics-stay-behind" StatsLast queue::statistics_stay_behind:
        "Statistics never name a present that has not been made, or a blank that has not come."

    FlipsConserveBuffers "flips-conserve-buffers" FlipRotate pictures::flips_conserve_buffers:
        "A FLIP present moves every picture one place round the ring, loses none, and keeps the surfaces."
    CopyKeepsItsBuffer "copy-keeps-its-buffer" CopyKeeps pictures::copy_keeps_its_buffer:
        "A COPY present leaves the back buffer as it was."
    DiscardPromisesNothing "discard-promises-nothing" DiscardQueue pictures::discard_promises_nothing:
        "After a DISCARD present the last back buffer is undefined, and the others have moved down."
    FrameIsTheBackBuffer "frame-is-the-back-buffer" PresentNext pictures::frame_is_the_back_buffer:
        "The frame that a present queues or shows is back buffer 0 as it was then."
    ShownFrameIsSeen "shown-frame-is-seen" WindowPicture pictures::shown_frame_is_seen:
        "When a queued frame appears, its window or screen holds that frame."
    DonotflipKeepsThePicture "donotflip-keeps-the-picture" DonotflipRepeat pictures::donotflip_keeps_the_picture:
        "Where DONOTFLIP is allowed, it never changes the picture."
    ChainsAreIndependent "chains-are-independent" ChainAdditional pictures::chains_are_independent:
        "A present leaves the queue and the buffers of every other chain alone."
    DeviceclipStaysHome "deviceclip-stays-home" DeviceclipClip pictures::deviceclip_stays_home:
        "With DEVICECLIP, a frame changes no pixel beyond its device's monitor."
    RotationIsTheRuntimes "rotation-is-the-runtimes" RotateAuto pictures::rotation_is_the_runtimes:
        "A full-screen picture is turned for a rotated panel, except with NOAUTOROTATE, when it is untouched."
    DepthIsDiscarded "depth-is-discarded" DiscardDepthPresent pictures::depth_is_discarded:
        "With DISCARD_DEPTHSTENCIL, a present leaves the bound automatic depth surface undefined."
    DepthIsOtherwiseKept "depth-is-otherwise-kept" DiscardDepthSwitch pictures::depth_is_otherwise_kept:
        "Without that flag, or when the same surface is bound again, depth survives presents and bindings."
    OverlayIsOnlyAPlane "overlay-is-only-a-plane" OverlayPlane pictures::overlay_is_only_a_plane:
        "An overlay's pixels are never in a capture, and are not seen once it is hidden."
    OverlayUpdatesDoNotFlip "overlay-updates-do-not-flip" OverlayUpdateOnly pictures::overlay_updates_do_not_flip:
        "HIDEOVERLAY and UPDATEOVERLAYONLY leave an overlay's queue and buffers alone."
    SecretsAreNotCaptured "secrets-are-not-captured" ProtectCapture pictures::secrets_are_not_captured:
        "No capture holds a pixel that came from a protected chain."
    SecretsNeedAGrant "secrets-need-a-grant" ProtectOpen pictures::secrets_need_a_grant:
        "Another process opens a protected chain only once the device has opened a channel, and protected content only with a grant."

    OnlyResetEndsLoss "only-reset-ends-loss" LostSilent devices::only_reset_ends_loss:
        "A device that has stopped works again only after a reset that succeeds, and never after removal."
    LossIsReported "loss-is-reported" ExLostCauses devices::loss_is_reported:
        "When an event takes a device's video memory or its queued frames, its next present does not succeed."
    StateQueriesAgree "state-queries-agree" ExCds devices::state_queries_agree:
        "When TestCooperativeLevel or CheckDeviceState fails, so does a present; on 9Ex the first never fails."
    NotResetMeansResettable "not-reset-means-resettable" ResetNotReset devices::not_reset_means_resettable:
        "After D3DERR_DEVICENOTRESET, a windowed Reset succeeds if the program holds nothing."
    HeldObjectsBlockReset "held-objects-block-reset" ResetRelease devices::held_objects_block_reset:
        "A plain Reset fails while a render target, state block or additional chain is held, and names it."
    ExResetKeepsResources "ex-reset-keeps-resources" ResetexKeeps devices::ex_reset_keeps_resources:
        "A reset of a working 9Ex device keeps the pixels of every surface that the program holds."
    OneOwnerAMonitor "one-owner-a-monitor" ExclusiveOwner devices::one_owner_a_monitor:
        "A monitor is held by a full-screen device of its own adapter, and has the desktop's mode when nobody holds it."

    WriteBackIsTrue "write-back-is-true" ResetWriteback creation::write_back_is_true:
        "The parameters that creation or a reset leaves behind describe the buffers that it made."
    EveryFlagCanBeHad "every-flag-can-be-had" PpFlags creation::every_flag_can_be_had:
        "Each flag on its own gives a windowed 9Ex device, with a swap effect that suits it."
    MisuseIsBlamed "misuse-is-blamed" FlipexNoLockable creation::misuse_is_blamed:
        "Creation blames the caller for each combination of flags that the documents forbid, and for no windowed one that they allow."
    VideoChangesNothing "video-changes-nothing" VideoHint creation::video_changes_nothing:
        "With VIDEO, creation gives what it gives without, and the flag is reported back."
    LocksNeedTheFlag "locks-need-the-flag" LockableRequired creation::locks_need_the_flag:
        "A back buffer locks only if its chain was made with LOCKABLE_BACKBUFFER."
}

/// A set of laws.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LawSet(u64);

const _: () = assert!(Law::ALL.len() <= u64::BITS as usize);

impl LawSet {
    pub(super) const fn insert(&mut self, law: Law) {
        self.0 |= 1 << law as u32;
    }

    pub(super) const fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(super) const fn contains(self, law: Law) -> bool {
        self.0 >> law as u32 & 1 == 1
    }

    pub(super) const fn is_empty(self) -> bool {
        self.0 == 0
    }
}
