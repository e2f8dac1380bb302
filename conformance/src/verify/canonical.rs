//! One representative for all states that differ only in what no rule branches on: pixel values, and how far the
//! counters have run.
//!
//! Every picture in a representative has a colour of its own, which says where it is. So one step shows where each
//! picture goes, for whatever pixels were really there.

use std::sync::Arc;

use flipcheck_api::{Color, Format, Interval, Rect, Size};
use flipcheck_model::contents::Contents;
use flipcheck_model::state::{Chain, Counters, Id, Origin};
use flipcheck_model::{Rule, State};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scenario::Stage;

/// The red of a picture that came from a protected chain. No other has any.
const SECRET: u32 = 0xff_0000;
/// The green of a picture's top left pixel, which shows how it is turned.
const CORNER: u32 = 0xff00;

/// Where a picture is. Its blue is this, plus its number there.
#[derive(Clone, Copy)]
enum Place {
    Surface = 0,
    Front = 32,
    Screen = 40,
    Plane = 48,
    Window = 56,
    Queue = 64,
}

/// Whether some pixel of `contents` surely came from a protected chain.
pub(super) fn holds_secret(contents: &Contents) -> bool {
    let (least, _) = contents.render(contents.size().rect());
    least.bytes.as_chunks().0.iter().any(|&pixel| u32::from_le_bytes(pixel) & SECRET == SECRET)
}

/// Makes representatives, and keeps the pictures that they share.
#[derive(Default)]
pub(super) struct Canonicalizer {
    pictures: FxHashMap<(Size, Format, u32), Contents>,
}

impl Canonicalizer {
    pub(super) fn apply(&mut self, stage: &Stage, state: &mut State) {
        let inherits = |contents: &Contents| stage.has_secrets && holds_secret(contents);
        let old = state.clone();
        for (id, surface) in old.surfaces.iter() {
            let secret = matches!(surface.origin, Origin::Chain(chain) if old.chains[chain].is_protected());
            let picture = self.picture(&surface.contents, Place::Surface, id.number(), secret);
            if surface.contents != *picture || surface.debug_cleared {
                let surface = &mut state.surfaces[id];
                (surface.contents, surface.debug_cleared) = (picture.clone(), false);
            }
        }
        for (&id, window) in &old.windows {
            // With the key everywhere, as much of an overlay shows as can.
            let has_overlay =
                old.chains.iter().any(|(_, chain)| chain.plane.as_ref().is_some_and(|it| it.window == id));
            let picture = match stage.menu.hardware.overlay.as_ref().filter(|_| has_overlay) {
                Some(overlay) => self.painted(&window.picture, overlay.key.0, 0),
                None => self.picture(&window.picture, Place::Window, id.0, inherits(&window.picture)),
            };
            if window.picture != *picture {
                Arc::make_mut(&mut state.windows[&id]).picture = picture.clone();
            }
        }
        let refreshes = ranks(old.chains.iter().flat_map(|(_, chain)| chain_refreshes(chain)).chain([old.refresh]));
        state.refresh = if stage.has_statistics { refreshes(old.refresh) } else { 0 };
        for (id, _) in old.chains.iter() {
            let chain = &mut state.chains[id];
            self.repaint_chain(id, chain, inherits);
            renumber(chain, stage.has_statistics.then_some(&refreshes));
        }
    }

    fn repaint_chain(&mut self, id: Id<Chain>, chain: &mut Chain, inherits: impl Fn(&Contents) -> bool) {
        let protected = chain.is_protected();
        let mut repainted = |contents: &Contents, place, number| {
            let picture = self.picture(contents, place, number, protected || inherits(contents));
            (contents != picture).then(|| picture.clone())
        };
        let plane = chain.plane.as_mut().map(|plane| (&mut plane.source, Place::Plane));
        for (contents, place) in
            [(&mut chain.front, Place::Front), (&mut chain.screen, Place::Screen)].into_iter().chain(plane)
        {
            if let Some(picture) = repainted(contents, place, id.number()) {
                *contents = picture;
            }
        }
        for (frame, number) in chain.queue.iter_mut().zip(32 * id.number()..) {
            if let Some(shown) = &mut frame.picture
                && let Some(picture) = repainted(&shown.source, Place::Queue, number)
            {
                Arc::make_mut(shown).source = picture;
            }
        }
    }

    /// The picture that belongs at `place`, with the size and format of `like`.
    fn picture(&mut self, like: &Contents, place: Place, number: u32, secret: bool) -> &Contents {
        self.painted(like, (place as u32 + number) | if secret { SECRET } else { 0 }, CORNER)
    }

    fn painted(&mut self, like: &Contents, color: u32, corner: u32) -> &Contents {
        let (size, format, rule) = (like.size(), like.format(), Rule::SurfaceContents);
        self.pictures.entry((size, format, color)).or_insert_with(|| {
            let blank = Contents::unknown(size, format);
            if Format::DEPTH_STENCILS.contains(&format) {
                return blank.with_depth(size.rect(), Some(color as f32 / 256.0), Some(color), rule);
            }
            blank.filled(size.rect(), Color(color), rule).filled(Rect::new(0, 0, 1, 1), Color(color | corner), rule)
        })
    }
}

const fn chain_refreshes(chain: &Chain) -> [u32; 2] {
    [chain.counters.submitted_refresh, chain.counters.shown_refresh]
}

/// Maps `values` to the smallest numbers that keep their order, and keeps 0 as 0.
fn ranks(values: impl Iterator<Item = u32>) -> impl Fn(u32) -> u32 + 'static {
    let mut sorted: SmallVec<[u32; 12]> = values.chain([0]).collect();
    sorted.sort_unstable();
    sorted.dedup();
    move |value| sorted.partition_point(|&other| other < value) as u32
}

/// Keeps only the order of the counters or, where nothing can ask for statistics, only that of the frames.
fn renumber(chain: &mut Chain, refreshes: Option<&impl Fn(u32) -> u32>) {
    let Counters { last_id, submitted_refresh, shown_id, shown_refresh } = chain.counters;
    if let Some(refreshes) = refreshes {
        let ids = ranks(chain.queue.iter().map(|frame| frame.id).chain([last_id, shown_id]));
        chain.queue.iter_mut().for_each(|frame| frame.id = ids(frame.id));
        let [submitted_refresh, shown_refresh] = [submitted_refresh, shown_refresh].map(refreshes);
        chain.counters = Counters { last_id: ids(last_id), submitted_refresh, shown_id: ids(shown_id), shown_refresh };
    } else {
        chain.queue.iter_mut().zip(1..).for_each(|(frame, id)| frame.id = id);
        (chain.counters, chain.disjoint) =
            (Counters { last_id: chain.queue.len() as u32, ..Counters::default() }, false);
    }
    // Once the next blank is late enough for any frame, so is every later one.
    if u32::from(chain.blanks_since_shown) + 1 >= blanks_between_frames(chain.params.interval) {
        chain.blanks_since_shown = Chain::LONGEST_INTERVAL;
    }
}

/// How many blanks one frame stays for at least.
pub(super) const fn blanks_between_frames(interval: Interval) -> u32 {
    match interval {
        Interval::IMMEDIATE => 0,
        Interval::DEFAULT => 1,
        _ => interval.0.ilog2() + 1,
    }
}
