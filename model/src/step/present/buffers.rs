//! What a present does to the back buffers.

use flipcheck_api::SwapEffect;

use crate::Rule;
use crate::contents::Contents;
use crate::question::readings::{FlipexContents, OverlayContents};
use crate::state::{Chain, Id};
use crate::step::Step;

impl Step<'_> {
    pub(super) fn turn_buffers(&mut self, id: Id<Chain>) {
        let chain = self.state.chains.snapshot(id);
        let windowed = chain.params.windowed;
        self.note_if(!windowed, Rule::SwapModeNeutral);
        match chain.effect {
            SwapEffect::COPY => {
                self.note(Rule::CopyKeeps);
                let back = &mut self.state.surfaces[chain.buffers[0]];
                back.contents = back.contents.blaming(Rule::CopyKeeps);
            }
            SwapEffect::FLIP => {
                self.note_if(windowed, Rule::FlipWindowed);
                self.turn_ring(id, Rule::FlipRotate);
            }
            SwapEffect::FLIPEX => match self.reading() {
                FlipexContents::Ring => self.turn_ring(id, Rule::FlipexExtra),
                FlipexContents::Discarded => self.move_down(id, self.unknown_buffer(&chain), Rule::FlipexExtra),
                FlipexContents::Unspecified => self.forget_buffers(id),
            },
            SwapEffect::OVERLAY => match self.reading() {
                OverlayContents::Ring => self.turn_ring(id, Rule::FlipRotate),
                OverlayContents::Unspecified => self.forget_buffers(id),
            },
            _ => {
                let cause = if windowed && chain.buffers.len() == 1 { Rule::DiscardOne } else { Rule::DiscardNoise };
                self.note(cause);
                self.move_down(
                    id,
                    Contents::undefined(chain.params.size(), chain.params.format, cause),
                    Rule::DiscardQueue,
                );
            }
        }
        if chain.buffers.iter().any(|&buffer| self.state.surfaces[buffer].access.is_some()) {
            self.forget_buffers(id);
            chain.buffers.iter().for_each(|&buffer| self.disturb_lock(buffer));
        }
    }

    fn unknown_buffer(&self, chain: &Chain) -> Contents {
        Contents::unknown(chain.params.size(), chain.params.format)
    }

    fn turn_ring(&mut self, id: Id<Chain>, rule: Rule) {
        let presented = self.state.surfaces[self.state.chains[id].buffers[0]].contents.clone();
        let old_front = std::mem::replace(&mut self.state.chains[id].front, presented);
        self.move_down(id, old_front, rule);
    }

    /// Gives each back buffer the contents of the next, and the last buffer `last`.
    fn move_down(&mut self, id: Id<Chain>, last: Contents, rule: Rule) {
        let chain = self.state.chains.snapshot(id);
        let loses_alpha = !chain.params.windowed && !self.hardware.fullscreen_alpha;
        self.note(rule);
        self.note(Rule::FlipIdentity);
        self.note_if(loses_alpha, Rule::SwapFsAlpha);
        let mut incoming = last;
        for &buffer in chain.buffers.iter().rev() {
            let arriving = if loses_alpha { incoming.without_alpha() } else { incoming };
            incoming = std::mem::replace(&mut self.state.surfaces[buffer].contents, arriving.blaming(rule));
        }
    }
}
