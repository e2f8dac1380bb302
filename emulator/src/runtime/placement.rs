//! Where in a window a frame goes. That is settled when it is presented, however late it is shown.

use flipcheck_api::{Rect, WindowId};
use smallvec::SmallVec;

/// The most rectangles that are copied one by one. A longer region is copied as its hull, which needs no allocation.
const MAX_RECTS: usize = 8;

pub(super) type Rects = SmallVec<[Rect; MAX_RECTS]>;

#[derive(Clone)]
pub(super) struct Placement {
    pub window: WindowId,
    /// The part of the picture to show. It is inside the picture, and may be empty.
    pub from: Rect,
    /// Where in the client area it goes. It may overhang.
    pub to: Rect,
    /// The part of the client area that it may change.
    pub clip: Rect,
    /// The parts of the picture that have changed, if not all.
    pub dirty: Option<Rects>,

    /// Whether it is converted from linear light to sRGB.
    pub linear: bool,
}

impl Placement {
    /// At most [`MAX_RECTS`] rectangles that cover what `region` has inside `bounds`.
    pub(super) fn simplify(region: &[Rect], bounds: Rect) -> Rects {
        let inside = region.iter().filter_map(|rect| rect.intersect(bounds));
        if region.len() <= MAX_RECTS { inside.collect() } else { inside.reduce(Rect::hull).into_iter().collect() }
    }

    /// The part of the client area that it covers.
    pub(super) fn visible(&self) -> Option<Rect> {
        self.to.intersect(self.clip).filter(|_| !self.from.is_empty())
    }

    /// The parts of `client` that it changes.
    pub(super) fn damage(&self, client: Rect) -> Rects {
        let Some(clip) = self.visible().and_then(|visible| visible.intersect(client)) else { return Rects::new() };
        let Some(dirty) = &self.dirty else { return Rects::from_slice(&[clip]) };
        dirty
            .iter()
            .filter_map(|dirty| stretched(dirty.intersect(self.from)?, self.from, self.to).intersect(clip))
            .collect()
    }
}

/// The pixels of `to` that any pixel of `part` of `from` bears on.
fn stretched(part: Rect, from: Rect, to: Rect) -> Rect {
    let axis = |edges: [i32; 2], from_start: i32, from_length: u32, to_start: i32, to_length: u32| {
        // A filter reaches one source pixel further.
        let reach = i64::from(from_length != to_length);
        let scaled = |edge: i32, more: i64| {
            let place =
                (i64::from(edge) - i64::from(from_start) + more) * i64::from(to_length) / i64::from(from_length);
            (i64::from(to_start) + place + more).clamp(i32::MIN.into(), i32::MAX.into()) as i32
        };
        [scaled(edges[0], -reach), scaled(edges[1], reach)]
    };
    let [left, right] = axis([part.left, part.right], from.left, from.width(), to.left, to.width());
    let [top, bottom] = axis([part.top, part.bottom], from.top, from.height(), to.top, to.height());
    Rect::new(left, top, right, bottom)
}
