//! What a frame does to its window or screen when its turn comes.

use std::sync::Arc;

use flipcheck_api::{Color, Format, SwapEffect, WindowId};

use crate::contents::{Blit, Contents};
use crate::question::readings::FlipexSharedWindow;
use crate::state::{Chain, Id, Picture, Rest, SCREEN_FORMAT};
use crate::step::Step;
use crate::{Effect, Rule};

impl Step<'_> {
    /// Shows the oldest frame of a chain, and gives the window that it drew in.
    pub(super) fn show_next_frame(&mut self, id: Id<Chain>) -> Option<WindowId> {
        let frame = self.state.chains[id].queue.pop_front()?;
        self.effects.push(Effect::Shown(id, frame.id));
        self.count_shown(id, &frame);
        let chain = self.state.chains.snapshot(id);
        let picture = frame.picture?;
        if !chain.params.windowed {
            self.state.chains[id].screen = painted(&chain.screen, &picture);
            self.forget_window(picture.window);
            None
        } else if chain.effect == SwapEffect::OVERLAY {
            self.flip_overlay(id, &picture);
            None
        } else {
            self.show_in_window(id, &chain, &picture)
        }
    }

    /// Lays any wrong picture from now on, already shown or still queued, to the DONOTFLIP that should have kept it.
    pub(super) fn hold_picture(&mut self, id: Id<Chain>) {
        let chain = &mut self.state.chains[id];
        chain.screen = chain.screen.blaming(Rule::DonotflipRepeat);
        for picture in chain.queue.iter_mut().filter_map(|frame| frame.picture.as_mut()) {
            Arc::make_mut(picture).blame = Rule::DonotflipRepeat;
        }
        let window = chain.params.window;
        if let Some(window) = self.state.window_mut(window) {
            window.picture = window.picture.blaming(Rule::DonotflipRepeat);
        }
    }

    fn show_in_window(&mut self, id: Id<Chain>, chain: &Chain, picture: &Picture) -> Option<WindowId> {
        let taken = self.state.window(picture.window)?.flip_chain.is_some_and(|other| other != id);
        if taken && self.reads(FlipexSharedWindow::Flipex) {
            return None;
        }
        // A real desktop of another depth rounds or dithers the picture in ways that nobody states.
        let odd_desktop =
            self.is_live() && self.state.world.displays.iter().any(|display| display.mode.format != Format::X8R8G8B8);
        let window = self.state.window_mut(picture.window)?;
        window.protected |= chain.is_protected();

        if chain.effect == SwapEffect::FLIPEX {
            window.flip_chain.get_or_insert(id);
        }
        if window.rect.size() != picture.client || window.minimized.is_some() || odd_desktop {
            window.forget_picture();
        } else {
            window.picture = painted(&window.picture, picture);
        }
        Some(picture.window)
    }
}

/// `before` with a frame drawn on it.
fn painted(before: &Contents, picture: &Picture) -> Contents {
    let size = before.size();
    let base = match picture.rest {
        Rest::Kept => before.blaming(picture.blame),
        Rest::KeptOrBlack => Contents::either(before, &before.filled(size.rect(), Color(0), picture.blame)),
        Rest::Unspecified => Contents::unknown(size, SCREEN_FORMAT),
    };
    let Some(blit) = picture.blit.filter(|blit| blit.to.intersect(blit.clip).is_some()) else { return base };
    let whole = base.blitted(&picture.source, blit, picture.blame);
    let Some(dirty) = &picture.dirty else { return whole };
    let clips = dirty.iter().filter_map(|rect| rect.intersect(blit.clip));
    clips.fold(Contents::either(&base, &whole), |drawn, clip| {
        drawn.blitted(&picture.source, Blit { clip, ..blit }, picture.blame)
    })
}
