//! Evaluated pixels, on a grid whose cells are as large as the picture allows: one for a fill, one a pixel for noise.

use std::ops::Range;

use flipcheck_api::{Point, Rect, Size};
use smallvec::{SmallVec, smallvec};

use super::layout::Texel;

/// The index of the horizontal axis, in whatever is kept for each.
pub(super) const X: usize = 0;
/// The index of the vertical axis.
pub(super) const Y: usize = 1;

type Edges = SmallVec<[i32; 8]>;

/// The columns or the rows of `rect`.
pub(super) const fn span(rect: Rect, axis: usize) -> Range<i32> {
    if axis == X { rect.left..rect.right } else { rect.top..rect.bottom }
}

/// The rectangle whose columns and rows `span` gives.
pub(super) fn spanning(span: impl Fn(usize) -> Range<i32>) -> Rect {
    let (columns, rows) = (span(X), span(Y));
    Rect::new(columns.start, rows.start, columns.end, rows.end)
}

/// `rect` in strips that are small enough to hold pixel by pixel.
pub(super) fn strips(rect: Rect) -> impl Iterator<Item = Rect> {
    const PIXELS: u32 = 1 << 17;
    let rows = (PIXELS / rect.width().max(1)).max(2) as i32 & !1;
    let strip = move |top: i32| Rect { top, bottom: top.saturating_add(rows).min(rect.bottom), ..rect };
    span(rect, Y).step_by(rows as usize).map(strip)
}

/// Where `rect` goes when a picture of `size` is turned a quarter counter-clockwise.
pub(super) const fn turn(rect: Rect, size: Size) -> Rect {
    let width = size.width as i32;
    Rect::new(rect.top, width - rect.right, rect.bottom, width - rect.left)
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// Where the cells start and end on each axis, rising.
    pub(super) edges: [Edges; 2],
    /// Row after row.
    pub(super) cells: SmallVec<[Texel; 16]>,
}

/// One row or column of a grid's cells.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    cells: &'a [Texel],
    stride: usize,
}

impl Line<'_> {
    pub(super) fn get(self, index: usize) -> Texel {
        self.cells[index * self.stride]
    }
}

impl Grid {
    pub(super) fn flat(rect: Rect, texel: Texel) -> Self {
        Self { edges: [smallvec![rect.left, rect.right], smallvec![rect.top, rect.bottom]], cells: smallvec![texel] }
    }

    /// Lays `parts` on `rect` in turn, where `merge(index, old, new)` gives what the part at `index` makes of a cell.
    pub(super) fn compose(rect: Rect, parts: &[Self], merge: impl Fn(usize, Texel, Texel) -> Texel) -> Self {
        let edges = [X, Y].map(|axis| {
            let mut edges: Edges = smallvec![span(rect, axis).start, span(rect, axis).end];
            parts.iter().for_each(|part| edges.extend_from_slice(&part.edges[axis]));
            edges.sort();
            edges.dedup();
            edges
        });
        let mut whole = Self { cells: smallvec![Texel::NONE; (edges[X].len() - 1) * (edges[Y].len() - 1)], edges };
        for (index, part) in parts.iter().enumerate() {
            let [(left, columns), (top, rows)] = [X, Y].map(|axis| whole.cells_under(part, axis));
            let width = whole.count(X);
            for (y, &row) in rows.iter().enumerate() {
                let (line, from) = (&mut whole.cells[(top + y) * width + left..], part.row(row));
                line.iter_mut().zip(&columns).for_each(|(cell, &column)| *cell = merge(index, *cell, from[column]));
            }
        }
        whole
    }

    /// The first cell of this finer grid that lies under `part`, and the cell of `part` over each from there on.
    fn cells_under(&self, part: &Self, axis: usize) -> (usize, SmallVec<[usize; 8]>) {
        let (fine, coarse) = (&self.edges[axis], &part.edges[axis]);
        let (first, mut over) = (self.index(axis, coarse[0]), 0);
        let covered = fine[first..].iter().take_while(|&&edge| edge < coarse[coarse.len() - 1]).map(|&edge| {
            over += usize::from(edge == coarse[over + 1]);
            over
        });
        (first, covered.collect())
    }

    /// The number of cells along `axis`.
    pub(super) fn count(&self, axis: usize) -> usize {
        self.edges[axis].len() - 1
    }

    /// The cell that holds `position`, or the nearest one.
    pub(super) fn index(&self, axis: usize, position: i32) -> usize {
        self.edges[axis][1..self.count(axis)].partition_point(|&edge| edge <= position)
    }

    pub(super) fn row(&self, index: usize) -> &[Texel] {
        &self.cells[index * self.count(X)..][..self.count(X)]
    }

    pub(super) fn at(&self, point: Point) -> Texel {
        self.row(self.index(Y, point.y))[self.index(X, point.x)]
    }

    /// Filters along one axis: position `p` of `span` gets `blend(taps(p), line)`. Neighbours with equal taps share a cell.
    pub(super) fn filtered<Taps: Copy + PartialEq>(
        &self,
        axis: usize,
        span: Range<i32>,
        taps: impl Fn(i32) -> Taps,
        blend: impl Fn(Taps, Line<'_>) -> Texel,
    ) -> Self {
        let (mut starts, mut all) = (Edges::new(), SmallVec::<[Taps; 8]>::new());
        for (position, taps) in span.clone().map(|position| (position, taps(position))) {
            if all.last() != Some(&taps) {
                starts.push(position);
                all.push(taps);
            }
        }
        starts.push(span.end);
        let mut cells = SmallVec::with_capacity(all.len() * self.count(1 - axis));
        if axis == X {
            for line in (0..self.count(Y)).map(|y| Line { cells: self.row(y), stride: 1 }) {
                cells.extend(all.iter().map(|&taps| blend(taps, line)));
            }
            return Self { edges: [starts, self.edges[Y].clone()], cells };
        }
        let (source, stride) = (&self.cells[..], self.count(X));
        for &taps in &all {
            cells.extend((0..stride).map(|x| blend(taps, Line { cells: &source[x..], stride })));
        }
        Self { edges: [self.edges[X].clone(), starts], cells }
    }

    /// The same cells, with the top left corner at `origin`.
    pub(super) fn moved_to(mut self, origin: Point) -> Self {
        for (edges, start) in self.edges.iter_mut().zip([origin.x, origin.y]) {
            let first = edges[0];
            edges.iter_mut().for_each(|edge| *edge = *edge - first + start);
        }
        self
    }

    /// This part of a picture of `size`, after the picture is turned a quarter counter-clockwise.
    pub(super) fn turned(&self, size: Size) -> Self {
        let rows = self.edges[X].iter().rev().map(|edge| size.width as i32 - edge).collect();
        let mut cells = SmallVec::with_capacity(self.cells.len());
        for x in (0..self.count(X)).rev() {
            cells.extend(self.cells[x..].iter().step_by(self.count(X)).copied());
        }
        Self { edges: [self.edges[Y].clone(), rows], cells }
    }
}
