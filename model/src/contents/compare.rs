//! Contents against real pixels.

use std::fmt;

use flipcheck_api::{Format, Image, Point, Rect, Size};
use smallvec::{SmallVec, smallvec};

use super::Contents;
use super::grid::{Grid, X, Y, span, strips};
use super::layout::{Family, Layout, Texel, unpack};
use crate::Rule;

/// The first pixel that is not as the contents allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Its place in the contents.
    pub point: Point,
    /// What is allowed there, in words.
    pub expected: String,
    /// What was there, in words.
    pub actual: String,
    /// The rule of the last operation that wrote it.
    pub rule: Option<Rule>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pixel ({}, {}) is {}; expected {}", self.point.x, self.point.y, self.actual, self.expected)
    }
}

impl Contents {
    /// Judges `image`, which holds `rect` in this format.
    pub fn admits(&self, rect: Rect, image: &Image) -> Result<(), Mismatch> {
        let Some((length, rows)) = Image::layout(self.format(), rect.size()) else { return Ok(()) };
        if (image.size, image.format, image.bytes.len()) != (rect.size(), self.format(), length * rows) {
            let describe = |size, format, bytes| format!("in a {size} {format} image of {bytes} bytes");
            let expected = describe(rect.size(), self.format(), length * rows);
            let actual = describe(image.size, image.format, image.bytes.len());
            return Err(Mismatch { point: rect.origin(), expected, actual, rule: None });
        }
        let row = |y: u32| &image.bytes[y as usize * length..][..length];
        let chroma = |y: u32| if image.format == Format::NV12 { row(rect.height() + y / 2) } else { &[] };
        let rows = |y: i32| (row(y.abs_diff(rect.top)), chroma(y.abs_diff(rect.top)));
        strips(rect).filter(|strip| !strip.is_empty()).try_for_each(|strip| self.admits_strip(strip, rows))
    }

    fn admits_strip<'a>(&self, strip: Rect, rows: impl Fn(i32) -> (&'a [u8], &'a [u8])) -> Result<(), Mismatch> {
        if self.flat_in(strip) == Some(Texel::ANY) {
            return Ok(());
        }
        let (layout, first) = (self.layout(), self.evaluate(strip, 0));
        let others: Vec<_> = (1..self.choices()).map(|choice| self.evaluate(strip, choice)).collect();
        let grids = || std::iter::once(&first).chain(&others);
        let mut pixels: SmallVec<[u32; 16]> = smallvec![0; strip.width() as usize];
        for y in span(strip, Y) {
            let starts_cell = |grid: &Grid| grid.edges[Y].binary_search(&y).is_ok();
            if !grids().any(starts_cell) && rows(y) == rows(y - 1) {
                continue;
            }
            unpack(self.format(), rows(y).0, rows(y).1, 0, &mut pixels);
            if grids().any(|grid| admits_row(grid, y, &pixels, layout)) {
                continue;
            }
            for (point, &pixel) in span(strip, X).map(|x| Point::new(x, y)).zip(&pixels) {
                if !grids().any(|grid| layout.admits(grid.at(point), pixel)) {
                    return Err(self.mismatch(point, pixel, first.at(point)));
                }
            }
        }
        Ok(())
    }

    fn mismatch(&self, point: Point, pixel: u32, allowed: Texel) -> Mismatch {
        let layout = self.layout();
        let is_wrong = |&mask: &u32| !Layout { masks: [mask; 4], ..layout }.admits(allowed, pixel);
        let rule = self.blame_at(point, layout.masks.into_iter().find(is_wrong).unwrap_or(!0));
        Mismatch { point, expected: self.describe(point), actual: layout.describe(layout.exactly(pixel)), rule }
    }

    /// A pixel of `rect` for which these contents and `other`, of the same format, admit no value in common.
    pub fn contradicts(&self, other: &Self, rect: Rect) -> Option<Point> {
        self.find(other, rect, |own, others| !self.layout().overlap(own, others))
    }

    /// A pixel of `rect` whose range here reaches beyond its range in `other`, of the same format.
    pub fn exceeds(&self, other: &Self, rect: Rect) -> Option<Point> {
        let layout = self.layout();
        self.find(other, rect, |own, others| !layout.admits(others, own.low) || !layout.admits(others, own.high))
    }

    fn find(&self, other: &Self, rect: Rect, is_wanted: impl Fn(Texel, Texel) -> bool) -> Option<Point> {
        strips(rect).filter(|strip| !strip.is_empty() && self != other).find_map(|strip| {
            let ranges = [self, other].map(|it| it.hull_of_choices(strip, |choice| it.evaluate(strip, choice)));
            let marked = |index, own, new| if index == 1 && is_wanted(own, new) { Texel::NONE } else { new };
            let grid = Grid::compose(strip, &ranges, marked);
            let cell = grid.cells.iter().position(|&texel| texel == Texel::NONE)?;
            Some(Point::new(grid.edges[X][cell % grid.count(X)], grid.edges[Y][cell / grid.count(X)]))
        })
    }

    /// What the pixel at `point` may be, in words.
    pub fn describe(&self, point: Point) -> String {
        let pixel = Rect::at(point, Size::new(1, 1));
        let mut allowed: Vec<_> = (0..self.choices()).map(|choice| self.evaluate(pixel, choice).cells[0]).collect();
        allowed.dedup();
        allowed.iter().map(|&texel| self.layout().describe(texel)).collect::<Vec<_>>().join(", or ")
    }

    /// The least and the greatest value of each channel in `rect`. Every YUV format comes as AYUV.
    pub fn render(&self, rect: Rect) -> (Image, Image) {
        let format = if self.layout().family == Family::Yuv { Format::AYUV } else { self.format() };
        let (length, free) = (format.bytes_per_pixel().unwrap_or(0) as usize, !self.layout().bits());
        let mut low = Image { size: rect.size(), format, bytes: Vec::new() };
        let mut high = low.clone();
        for strip in strips(rect).filter(|strip| !strip.is_empty()) {
            let grid = self.hull_of_choices(strip, |choice| self.evaluate(strip, choice));
            for row in span(strip, Y).map(|y| grid.row(grid.index(Y, y))) {
                for (texel, edges) in row.iter().zip(grid.edges[X].windows(2)) {
                    for _ in edges[0]..edges[1] {
                        low.bytes.extend_from_slice(&(texel.low & !free).to_le_bytes()[..length]);
                        high.bytes.extend_from_slice(&(texel.high | free).to_le_bytes()[..length]);
                    }
                }
            }
        }
        (low, high)
    }
}

fn admits_row(grid: &Grid, y: i32, pixels: &[u32], layout: Layout) -> bool {
    let (cells, edges) = (grid.row(grid.index(Y, y)), &grid.edges[X][..]);
    // Folding with `&`, which never stops early, lets the compiler use vector instructions.
    if cells.len() == pixels.len() {
        return cells.iter().zip(pixels).fold(true, |all, (&texel, &pixel)| all & layout.admits(texel, pixel));
    }
    cells.iter().zip(edges.windows(2)).all(|(&texel, ends)| {
        let run = &pixels[(ends[0] - edges[0]) as usize..(ends[1] - edges[0]) as usize];
        run.iter().fold(true, |all, &pixel| all & layout.admits(texel, pixel))
    })
}
