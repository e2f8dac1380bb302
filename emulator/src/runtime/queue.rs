//! The frames of a swap chain that are waiting to be shown.

use std::collections::VecDeque;

use flipcheck_api::SwapEffect;

use super::Runtime;
use super::gpu::Gpu;
use super::objects::ChainId;
use super::placement::Placement;
use super::protection::is_protected;
use crate::engine;

pub(super) struct Content {
    /// What the back buffer held. Whoever has the content owns it.
    pub picture: engine::Surface,
    pub placement: Placement,
}

pub(super) struct Frame {
    pub id: u32,
    /// None for DONOTFLIP, which only takes up a refresh.
    pub content: Option<Content>,
    /// How many refreshes after the frame before it is due. With 0 it waits for no blank.
    pub refreshes: u32,
    /// Whether the GPU is done with it.
    pub finished: bool,
}

#[derive(Default)]
pub(super) struct Queue {
    frames: VecDeque<Frame>,
    /// The refresh at which the last frame left the queue.
    last_refresh: Option<u64>,
    pub last_id: u32,
    /// The id and the refresh of the last frame that statistics count as shown.
    pub shown: (u32, u64),
    /// Whether the next statistics do not follow on from the last.
    pub disjoint: bool,
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.frames.len()
    }

    pub(super) fn take_id(&mut self) -> u32 {
        self.last_id = self.last_id.wrapping_add(1);
        self.last_id
    }

    /// Whether the next frame is held up by the GPU.
    pub(super) fn is_stalled(&self) -> bool {
        self.frames.front().is_some_and(|frame| !frame.finished)
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.frames.iter().any(|frame| !frame.finished)
    }

    /// The GPU finishes this many more frames, oldest first.
    pub(super) fn finish(&mut self, count: usize) {
        self.frames.iter_mut().filter(|frame| !frame.finished).take(count).for_each(|frame| frame.finished = true);
    }

    pub(super) fn drop_frames(&mut self, gpu: &mut Gpu) {
        self.frames.drain(..).for_each(|frame| gpu.destroy(frame.content.map(|content| content.picture)));
    }

    /// Takes the next frame if it can be shown now. One that needs a blank can only be `at_blank`.
    fn take_due(&mut self, refresh: u64, at_blank: bool) -> Option<Frame> {
        let waited = self.last_refresh.map_or(u64::MAX, |last| refresh - last);
        self.frames.pop_front_if(|frame| {
            frame.finished && (frame.refreshes == 0 || at_blank && waited >= frame.refreshes.into())
        })
    }
}

impl Runtime {
    /// Queues a frame. If it `replaces`, it takes the place of the last one queued, which is never shown.
    pub(super) fn enqueue(&mut self, id: ChainId, mut frame: Frame, replaces: bool) {
        let queue = &mut self.chains[id].queue;
        if let Some(dropped) = queue.frames.pop_back_if(|_| replaces) {
            frame.refreshes = dropped.refreshes;
            self.gpu.destroy(dropped.content.map(|content| content.picture));
        }
        queue.frames.push_back(frame);
        self.show_due(id, false);
    }

    pub(super) fn show_due(&mut self, id: ChainId, at_blank: bool) {
        while let Some(frame) = self.chains[id].queue.take_due(self.clock.refresh, at_blank) {
            self.show(id, frame);
        }
    }

    /// Shows every queued frame at once. The next frame waits for none of them.
    pub(super) fn flush(&mut self, id: ChainId) {
        while let Some(frame) = self.chains[id].queue.frames.pop_front() {
            self.show(id, frame);
        }
        self.chains[id].queue.last_refresh = None;
    }

    fn show(&mut self, id: ChainId, frame: Frame) {
        let chain = &mut self.chains[id];
        let (params, device) = (chain.params, chain.device);
        chain.queue.last_refresh = Some(self.clock.refresh);
        if frame.content.is_some() || !params.windowed {
            chain.queue.shown = (frame.id, self.clock.refresh);
        }
        match frame.content {
            None => {}
            Some(content) if !params.windowed => self.scan_out(device, content.picture),
            Some(content) if params.swap_effect == SwapEffect::OVERLAY => self.show_overlay(content.picture),
            Some(content) => self.show_in_window(content, is_protected(params.flags)),
        }
    }
}
