//! Direct3D objects and devices.

use flipcheck_api::{Behavior, DisplayMode, GammaRamp, Rect, RenderState, Rotation, Viewport, WindowId};

use super::{Chain, Id, Surface};

/// An `IDirect3D9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Direct3D {
    /// Its reference count.
    pub references: u32,
    /// Whether `Direct3DCreate9Ex` made it.
    pub ex: bool,
    /// Whether its driver has stopped.
    pub removed: bool,
}

/// An `IDirect3DDevice9`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    /// Its reference count, which includes one for each child that has any.
    pub references: u32,
    /// How many of its children have references.
    pub held_children: u32,
    /// The object that made it.
    pub parent: Id<Direct3D>,
    /// Whether it is a 9Ex device.
    pub ex: bool,
    /// The index of its adapter and monitor.
    pub adapter: usize,
    /// Its focus window.
    pub focus: WindowId,
    /// Its behaviour flags.
    pub behavior: Behavior,
    /// The thread that made it.
    pub thread: u32,
    /// Its implicit swap chain.
    pub chain: Id<Chain>,
    /// Its automatic depth-stencil surface.
    pub auto_depth: Option<Id<Surface>>,
    /// What it asked of its monitor, if it is a full-screen device. It need not have the monitor now.
    pub full_screen: Option<FullScreen>,
    /// What drawing goes to, and how.
    pub pipeline: Pipeline,
    /// Whether it works.
    pub health: Health,
    /// Whether its mode has changed under it.
    pub mode_change: ModeChange,
    /// Whether its driver has failed.
    pub driver_error: DriverError,
    /// How many frames it may queue.
    pub latency: u32,
    /// The latency that the program last asked for, where 0 is the default.
    pub latency_asked: Option<u32>,
    /// Whether dialog-box mode is on.
    pub dialog_mode: bool,
    /// Its gamma ramp, once one has been set.
    pub gamma: Option<GammaRamp>,
    /// What its authenticated channels have done.
    pub channel: ChannelState,
}

/// What a full-screen device asked of its monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FullScreen {
    /// The mode, unrotated.
    pub mode: DisplayMode,
    /// How the monitor was turned then.
    pub rotation: Rotation,
    /// The device window.
    pub window: WindowId,
    /// Where that window was, if the runtime moved it.
    pub window_before: Option<Rect>,
}

/// What is in a render-target or depth-stencil slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Nothing.
    #[default]
    Empty,
    /// This surface.
    Bound(Id<Surface>),
    /// A surface that a recording did not show being made.
    Untracked,
}

/// The device state that bears on presentation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pipeline {
    /// The render targets.
    pub targets: [Binding; 4],
    /// The depth-stencil surface.
    pub depth: Binding,
    /// The viewport.
    pub viewport: Viewport,
    /// The scissor rectangle.
    pub scissor: Rect,
    /// The value of each of [`Pipeline::STATES`].
    pub states: [u32; 5],
    /// Whether there has been a draw since SRGBWRITEENABLE changed.
    pub srgb_settled: bool,
    /// Whether a scene is open.
    pub in_scene: bool,
}

/// Whether a device works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Health {
    /// It does.
    Sound,
    /// It needs a reset.
    Lost {
        /// Whether a present has said so yet.
        reported: bool,
    },
    /// A plain device whose Reset was refused.
    ResetRefused,
    /// A 9Ex device that hung the GPU.
    Hung,
    /// Its driver has stopped, for good.
    Removed,
}

/// Whether a 9Ex device's display mode has changed since its last reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModeChange {
    /// No.
    None,
    /// It changed and may have changed back, so the device may or may not say so.
    Passing,
    /// Yes, and no present has said so yet.
    Unreported,
    /// Yes.
    Reported,
}

/// Whether a device's driver has failed in batched work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DriverError {
    /// No.
    None,
    /// Yes, and the next present must say so.
    Pending,
    /// Yes. It has had its chance to say so, and may say it again at any time.
    Past,
}

/// What a device's authenticated channels have done. It lasts as long as the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChannelState {
    /// Whether one has been opened.
    pub opened: bool,
    /// Whether the compositor is granted access.
    pub compositor: bool,
    /// Whether the other process is.
    pub other_process: bool,
}

impl Device {
    /// The frames that may be queued unless the program says otherwise.
    pub const DEFAULT_LATENCY: u32 = 3;
}

impl Binding {
    /// The surface, if one is known to be bound.
    pub const fn surface(self) -> Option<Id<Surface>> {
        match self {
            Self::Bound(id) => Some(id),
            _ => None,
        }
    }
}

impl From<Option<Id<Surface>>> for Binding {
    fn from(surface: Option<Id<Surface>>) -> Self {
        surface.map_or(Self::Empty, Self::Bound)
    }
}

impl Pipeline {
    /// The render states that are kept.
    pub const STATES: [RenderState; 5] = [
        RenderState::ZENABLE,
        RenderState::STENCILENABLE,
        RenderState::COLORWRITEENABLE,
        RenderState::SCISSORTESTENABLE,
        RenderState::SRGBWRITEENABLE,
    ];

    /// The value of a render state that is kept.
    pub fn state(&self, state: RenderState) -> Option<u32> {
        Self::STATES.iter().position(|&kept| kept == state).map(|index| self.states[index])
    }

    /// Whether a render state is on.
    pub fn enabled(&self, state: RenderState) -> bool {
        self.state(state).is_some_and(|value| value != 0)
    }

    /// Every surface that is known to be bound.
    pub fn bound(&self) -> impl Iterator<Item = Id<Surface>> + use<> {
        self.targets.into_iter().chain([self.depth]).filter_map(Binding::surface)
    }
}
