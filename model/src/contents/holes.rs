//! The parts of a picture that are surely undefined.

use flipcheck_api::Rect;
use smallvec::SmallVec;

use crate::Rule;

/// Past this many, the smallest holes are forgotten: they are then unknown, which accuses nobody.
const MAX_HOLES: usize = 64;

/// A rectangle in which `rule` left these bits of every pixel undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Hole {
    pub(super) rect: Rect,
    pub(super) bits: u32,
    pub(super) rule: Rule,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Holes(SmallVec<[Hole; 1]>);

/// The pieces of `rect` around `inner`, which it encloses.
pub(super) fn around(rect: Rect, inner: Rect) -> impl Iterator<Item = Rect> {
    let (above, below) = (Rect { bottom: inner.top, ..rect }, Rect { top: inner.bottom, ..rect });
    let left = Rect { left: rect.left, right: inner.left, ..inner };
    let right = Rect { left: inner.right, right: rect.right, ..inner };
    [above, left, right, below].into_iter().filter(|piece| !piece.is_empty())
}

impl Holes {
    pub(super) fn iter(&self) -> impl Iterator<Item = Hole> {
        self.0.iter().copied()
    }

    /// What is left after `bits` are written in `rect`, together with `added`.
    pub(super) fn patched(&self, rect: Rect, bits: u32, added: impl IntoIterator<Item = Hole>) -> Self {
        let mut holes = SmallVec::new();
        for hole in self.iter() {
            let Some(inner) = hole.rect.intersect(rect).filter(|_| hole.bits & bits != 0) else {
                holes.push(hole);
                continue;
            };
            holes.extend(around(hole.rect, inner).map(|rect| Hole { rect, ..hole }));
            holes.extend((hole.bits & !bits != 0).then_some(Hole { rect: inner, bits: hole.bits & !bits, ..hole }));
        }
        holes.extend(added);
        if holes.len() > MAX_HOLES {
            holes.sort_by_key(|hole: &Hole| std::cmp::Reverse(hole.rect.size().area()));
            holes.truncate(MAX_HOLES);
        }
        Self(holes)
    }

    /// What is undefined in both.
    pub(super) fn shared_with(&self, other: &Self) -> impl Iterator<Item = Hole> {
        let shared = |one: Hole, other: Hole| {
            let (rect, bits) = (one.rect.intersect(other.rect)?, one.bits & other.bits);
            (bits != 0).then_some(Hole { rect, bits, ..one })
        };
        self.iter().flat_map(move |one| other.iter().filter_map(move |other| shared(one, other)))
    }

    /// The rule that left some of `bits` undefined somewhere in `rect`.
    pub(super) fn find(&self, rect: Rect, bits: u32) -> Option<Rule> {
        self.iter().find(|hole| hole.bits & bits != 0 && hole.rect.intersect(rect).is_some()).map(|hole| hole.rule)
    }
}
