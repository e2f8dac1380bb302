//! Swap chains and the frames in their queues.

use std::collections::VecDeque;
use std::sync::Arc;

use flipcheck_api::{PresentFlags, PresentParameters, Rect, Size, SwapEffect, WindowId};

use super::{Device, Id, Surface};
use crate::Rule;
use crate::contents::{Blit, Contents};

/// An `IDirect3DSwapChain9`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chain {
    /// Its reference count. An implicit chain lives on at 0.
    pub references: u32,
    /// Its device.
    pub device: Id<Device>,
    /// Its parameters, as `GetPresentParameters` reports them.
    pub params: PresentParameters,
    /// The flags that take effect: those of `params`, less any that the runtime ignores.
    pub flags: PresentFlags,
    /// The swap effect that it really has.
    pub effect: SwapEffect,
    /// Its back buffers, the next to be presented first.
    pub buffers: Arc<[Id<Surface>]>,
    /// The contents of the one buffer in a ring that is no back buffer.
    pub front: Contents,
    /// In full screen, the picture that it puts on the monitor, in the back buffer's orientation.
    pub screen: Contents,

    /// The frames presented and not yet shown, oldest first.
    pub queue: VecDeque<Frame>,
    /// The blanks since a frame was last shown, up to the longest interval.
    pub blanks_since_shown: u8,
    /// Whether it has been given a frame since it was made or reset.
    pub has_presented: bool,
    /// What its statistics are made from.
    pub counters: Counters,
    /// Whether its statistics are disjoint.
    pub disjoint: bool,
    /// Its overlay, once it has been placed.
    pub plane: Option<Plane>,
}

/// The numbers behind present statistics. They only ever grow, and no rule but the statistics' reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counters {
    /// The id of the last present.
    pub last_id: u32,
    /// The refresh count when that present was made.
    pub submitted_refresh: u32,
    /// The id of the last frame shown.
    pub shown_id: u32,
    /// The refresh count when that frame appeared.
    pub shown_refresh: u32,
}

/// A present on its way to the screen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Its present id, in virtual time.
    pub id: u32,
    /// The blanks that must pass after the frame before it was shown. With 0 it waits for none.
    pub interval: u8,
    /// Whether the GPU has finished it.
    pub finished: bool,
    /// What it shows, or nothing for DONOTFLIP.
    pub picture: Option<Arc<Picture>>,
}

/// What a frame does to its window or screen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    /// The back buffer as it was presented.
    pub source: Contents,
    /// The window, unless the chain is full screen.
    pub window: WindowId,
    /// The size that the client area or screen had.
    pub client: Size,
    /// How `source` is copied, if any of it is.
    pub blit: Option<Blit>,
    /// What becomes of the pixels that `blit` does not reach.
    pub rest: Rest,
    /// The only parts of `blit`, in client coordinates, that have to be copied.
    pub dirty: Option<Vec<Rect>>,
    /// The rule that had the most to do with it.
    pub blame: Rule,
}

/// What a frame does to the part of the client area that it does not draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rest {
    /// It keeps its picture.
    Kept,
    /// It keeps its picture or goes black.
    KeptOrBlack,
    /// It may show anything.
    Unspecified,
}

/// The hardware overlay, as one chain has set it up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plane {
    /// The frame that it shows.
    pub source: Contents,
    /// The window whose key it shows through.
    pub window: WindowId,
    /// How the frame is shown, in desktop coordinates.
    pub blit: Blit,
    /// Whether it is switched on.
    pub visible: bool,
}

impl Chain {
    /// The longest presentation interval, in blanks.
    pub const LONGEST_INTERVAL: u8 = 4;

    /// Whether other processes are kept from its frames.
    pub fn is_protected(&self) -> bool {
        self.flags.intersects(PresentFlags::RESTRICTED_CONTENT | PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER)
    }
}
