//! Which source pixels can reach a destination pixel, when the filter is the implementation's choice.

use std::ops::Range;

use flipcheck_api::{Format, Rect};

use super::grid::{Grid, Line, X, Y, span, spanning};
use super::layout::{Layout, Texel, block};

/// One rectangle laid onto another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stretch {
    pub(super) from: Rect,
    pub(super) to: Rect,
    /// How far a filter can read. It may clamp at the surface's edge, and not at that of `from`.
    pub(super) limit: Rect,
}

fn length(span: &Range<i32>) -> i128 {
    i128::from(span.end) - i128::from(span.start)
}

/// Rounds down. Whole numbers of 64 bits divide much faster, and only extreme rectangles need more.
fn divide(dividend: i128, divisor: i128) -> i128 {
    i64::try_from(dividend)
        .map_or_else(|_| dividend.div_euclid(divisor), |small| small.div_euclid(divisor as i64).into())
}

impl Stretch {
    pub(super) fn scales(&self) -> bool {
        self.from.size() != self.to.size()
    }

    /// The source positions that a point or bilinear filter can read for destination `position`.
    fn footprint(&self, axis: usize, position: i32) -> Range<i32> {
        let (from, to, limit) = (span(self.from, axis), span(self.to, axis), span(self.limit, axis));
        let (source, target, offset) = (length(&from), length(&to), length(&(to.start..position)));
        let (first, last) = if source == target {
            (offset, offset)
        } else if source > target {
            // All that lies under the pixel, which includes both bilinear taps.
            (divide(offset * source, target), divide((offset + 1) * source - 1, target))
        } else {
            // The pixels whose centres are at most one away from this one's.
            let centre = (2 * offset + 1) * source;
            (divide(centre - target - 1, 2 * target), divide(centre + target, 2 * target))
        };
        let place = |offset: i128| (offset + i128::from(from.start)).clamp(limit.start.into(), (limit.end - 1).into());
        place(first) as i32..place(last) as i32 + 1
    }

    /// The source pixels that can reach `rect` of the destination.
    pub(super) fn reach(&self, rect: Rect) -> Rect {
        spanning(|axis| {
            let span = span(rect, axis);
            self.footprint(axis, span.start).start..self.footprint(axis, span.end - 1).end
        })
    }

    /// The destination pixels that lie wholly over `rect` of the source, so that every filter reads from it.
    pub(super) fn over(&self, rect: Rect) -> Option<Rect> {
        let rect = rect.intersect(self.from)?;
        Some(spanning(|axis| {
            let (from, to, span) = (span(self.from, axis), span(self.to, axis), span(rect, axis));
            let scaled = |edge, bias| divide(length(&(from.start..edge)) * length(&to) + bias, length(&from));
            let place = |offset: i128| (offset + i128::from(to.start)) as i32;
            place(scaled(span.start, length(&from) - 1))..place(scaled(span.end, 0))
        }))
    }

    /// What `part` of the source contributes to each pixel of `rect`.
    pub(super) fn apply(&self, part: &Grid, rect: Rect, layout: Layout) -> Grid {
        let along = |grid: &Grid, axis: usize| {
            let edges = &grid.edges[axis];
            let taps = |position| match self.footprint(axis, position) {
                reach if reach.end <= edges[0] || reach.start >= edges[edges.len() - 1] => None,
                reach => Some((grid.index(axis, reach.start), grid.index(axis, reach.end - 1))),
            };
            grid.filtered(axis, span(rect, axis), taps, |taps, line| {
                let Some((first, last)) = taps else { return Texel::NONE };
                (first + 1..last + 1).fold(line.get(first), |hull, index| layout.hull(hull, line.get(index)))
            })
        };
        along(&along(part, X), Y)
    }
}

/// `rect` with the pixels whose chroma can reach it.
pub(super) fn with_chroma_margin(rect: Rect, format: Format) -> Rect {
    spanning(|axis| {
        let (span, margin) = (span(rect, axis), 4 * (block(format)[axis] - 1));
        span.start.saturating_sub(margin)..span.end.saturating_add(margin)
    })
}

/// Gives each pixel of `rect` the chroma that upsampling can give it. `grid` holds [`with_chroma_margin`].
pub(super) fn upsample(grid: Grid, rect: Rect, format: Format) -> Grid {
    let halved = [X, Y].into_iter().filter(|&axis| block(format)[axis] == 2);
    halved.fold(grid, |grid, axis| {
        // An even pixel lies between its own sample and the one before. An odd one lies between its own and the next,
        // and the four-tap filter also reads one more on each side.
        let offsets = |position: i32| if position % 2 == 0 { [0, -1, 0, 0] } else { [0, 1, -2, 3] };
        let taps = |position| offsets(position).map(|offset| grid.index(axis, position + offset));
        grid.filtered(axis, span(rect, axis), taps, blend_chroma)
    })
}

fn blend_chroma(taps: [usize; 4], line: Line<'_>) -> Texel {
    let [own, neighbour, before, after] = taps.map(|index| line.get(index));
    let near = Layout::COLOR.hull(own, neighbour);
    let outer = taps[2] != taps[0] || taps[3] != taps[0];
    let wide = Layout::COLOR.hull(near, Layout::COLOR.hull(before, after));
    Layout::COLOR.masks[1..3].iter().fold(own, |texel, &mask| {
        let ((low, high), (least, greatest)) = (near.codes(mask), wide.codes(mask));
        // The outer taps of (-1, 9, 9, -1) / 16 overshoot by at most an eighth of the step.
        let overshoot = |step: u32| if outer { step.div_ceil(8) } else { 0 };
        texel.with_codes(mask, (low.saturating_sub(overshoot(greatest - low)), 255.min(high + overshoot(high - least))))
    })
}
