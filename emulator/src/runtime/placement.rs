//! Where in a window a frame goes.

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
    /// Where in the client area it goes, if not over all of it. It may overhang.
    pub to: Option<Rect>,
    /// The parts of the picture that have changed, if not all.
    pub dirty: Option<Rects>,
    /// The only monitor that may show it.
    pub monitor: Option<u32>,
    /// Whether it is converted from linear light to sRGB.
    pub linear: bool,
}

impl Placement {
    /// At most [`MAX_RECTS`] rectangles that cover what `region` has inside `bounds`.
    pub(super) fn simplify(region: &[Rect], bounds: Rect) -> Rects {
        let inside = region.iter().filter_map(|rect| rect.intersect(bounds));
        if region.len() <= MAX_RECTS { inside.collect() } else { inside.reduce(Rect::hull).into_iter().collect() }
    }

    /// The parts of `clip` that change when `from` is stretched onto `to`.
    pub(super) fn damage(&self, to: Rect, clip: Rect) -> Rects {
        let Some(clip) = to.intersect(clip).filter(|_| !self.from.is_empty()) else { return Rects::new() };
        let Some(dirty) = &self.dirty else { return Rects::from_slice(&[clip]) };
        dirty.iter().filter_map(|dirty| stretched(dirty.intersect(self.from)?, self.from, to).intersect(clip)).collect()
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
