//! A swap chain and its buffers.

use flipcheck_api::{PresentParameters, SwapEffect};
use smallvec::SmallVec;

use super::Runtime;
use super::answer::{Result, invalid, require};
use super::objects::{ChainId, Counts, DeviceId, Object, SurfaceId};
use super::parameters::{Accepted, ModeArgument, Setting};
use super::queue::Queue;
use super::surface::Container;
use crate::engine;

pub(super) struct Chain {
    pub counts: Counts,
    pub device: DeviceId,
    /// As `GetPresentParameters` gives them: nothing is left open, not even the window.
    pub params: PresentParameters,
    pub buffers: SmallVec<[SurfaceId; 4]>,
    /// The one extra buffer that FLIP, FLIPEX and OVERLAY rotate through.
    pub front: Option<engine::Surface>,
    pub queue: Queue,
}

impl Runtime {
    /// A chain with no buffers yet.
    pub(super) fn new_chain(&mut self, device: DeviceId, additional: bool) -> ChainId {
        self.chains.insert(Chain {
            counts: Counts::new(additional),
            device,
            params: PresentParameters::default(),
            buffers: SmallVec::new(),
            front: None,
            queue: Queue::default(),
        })
    }

    pub(super) fn fill_chain(&mut self, id: ChainId, accepted: &Accepted) {
        let params = PresentParameters { window: accepted.window, ..accepted.params };
        let buffers = (0..params.count).map(|_| self.new_back_buffer(id, &params)).collect();
        let rotates = !matches!(params.swap_effect, SwapEffect::DISCARD | SwapEffect::COPY);
        let chain = &mut self.chains[id];
        chain.queue.disjoint |= !(chain.params.windowed && params.windowed);
        chain.front = rotates.then(|| self.gpu.engine.create(params.format, params.size()));
        (chain.params, chain.buffers) = (params, buffers);
    }

    /// Shows what is queued, and lets go of the buffers.
    pub(super) fn empty_chain(&mut self, id: ChainId) {
        self.flush(id);
        self.release_overlay(id);
        let chain = &mut self.chains[id];
        self.gpu.destroy(chain.front.take());
        for buffer in std::mem::take(&mut chain.buffers) {
            self.surfaces[buffer].container = Container::Device;
            self.unpin(Object::Surface(buffer));
        }
    }

    pub(super) fn destroy_chain(&mut self, id: ChainId) {
        self.empty_chain(id);
        self.chains.remove(id);
    }

    pub(super) fn create_additional_chain(&mut self, id: DeviceId, params: &mut PresentParameters) -> Result<ChainId> {
        let device = &self.devices[id];
        require(params.windowed, "an additional swap chain must be windowed")?;
        require(device.full_screen.is_none(), "a full-screen device has no additional swap chain")?;
        let default_window = self.device_window(id);
        let setting = Setting { default_window, replaces: None, ..device.setting(ModeArgument::Absent) };
        let accepted = self.accept(params, &setting)?;
        self.require_not_lost(id)?;
        let colour_only = PresentParameters { auto_depth: false, ..accepted.params };
        self.require_room_for_chain(&colour_only, 0, &mut params.count)?;
        let chain = self.new_chain(id, true);
        self.fill_chain(chain, &accepted);
        *params = accepted.params;
        Ok(chain)
    }

    pub(super) fn back_buffer(&self, chain: ChainId, index: u32) -> Result<Object> {
        let buffer = self.chains[chain].buffers.get(index as usize);
        buffer.map(|&buffer| Object::Surface(buffer)).ok_or(invalid("the swap chain has no back buffer of that number"))
    }

    /// Takes the picture in back buffer 0, and moves the contents along as the swap effect says. No pixel is touched.
    pub(super) fn flip(&mut self, id: ChainId) -> engine::Surface {
        let (chain, engine) = (&mut self.chains[id], &mut self.gpu.engine);
        let presented = self.surfaces[chain.buffers[0]].pixels;
        if chain.params.swap_effect == SwapEffect::COPY {
            return engine.duplicate(presented);
        }
        let (picture, mut incoming) = match chain.front.take() {
            Some(front) => (engine.duplicate(*chain.front.insert(presented)), front),
            None => (presented, engine.create(chain.params.format, chain.params.size())),
        };
        for &buffer in chain.buffers.iter().rev() {
            incoming = std::mem::replace(&mut self.surfaces[buffer].pixels, incoming);
        }
        picture
    }
}
