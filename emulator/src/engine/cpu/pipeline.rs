//! A blit as one pass: each row goes through every kernel that it needs while it is in the cache.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::Level;
use flipcheck_api::Rect;

use super::convert::{Layout, Row, convert};
use super::fill::merge;
use super::lookup::look_up;
use super::storage::{Aligned, Storage, pitch_for};
use super::stretch::{Columns, blend_rows};
use super::turn::{SIDE, Strip};
use crate::engine::{Axis, Depth, Plan};

/// The rows that are made at once for a colour key to choose from.
const KEYED_ROWS: usize = 32;

/// A row in the working layout, and the source row that it was made from.
#[derive(Default)]
struct Line {
    bytes: Aligned,
    y: Option<u32>,
}

#[derive(Default)]
struct Scratch {
    columns: Columns,
    decoded: Line,
    /// Stretched rows, by the parity of their source row: a blend takes one of each.
    stretched: [Line; 2],
    blended: Aligned,
    looked_up: Aligned,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
    static STRIP: RefCell<Aligned> = RefCell::default();
    static UNKEYED: RefCell<Aligned> = RefCell::default();
}

/// Carries out `plan` on `rect`. `rows` starts at the left edge of the target, in the top row of `rect`.
pub(super) fn blit(level: Level, plan: &Plan<'_>, source: &Storage, rows: &mut [u8], pitch: usize, rect: Rect) {
    let pass = Pass::new(level, plan, source);
    let (pixel, out) = (pass.to.bytes(), &mut rows[rect.left as usize * pass.to.bytes()..]);
    let Some(key) = plan.key else { return pass.render(rect, out, pitch) };
    let length = rect.width() as usize * pixel;
    let over_pitch = pitch_for(length);
    UNKEYED.with_borrow_mut(|over| {
        let over = over.reserve(KEYED_ROWS * over_pitch);
        for (top, band) in (rect.top..rect.bottom).step_by(KEYED_ROWS).zip(out.chunks_mut(KEYED_ROWS * pitch)) {
            pass.render(Rect { top, bottom: rect.bottom.min(top + KEYED_ROWS as i32), ..rect }, over, over_pitch);
            for (row, over) in band.chunks_mut(pitch).zip(over.chunks(over_pitch)) {
                merge(level, key, pixel, over, &mut row[..length]);
            }
        }
    });
}

/// What is the same for every row of a blit.
struct Pass<'a> {
    level: Level,
    plan: &'a Plan<'a>,
    source: &'a Storage,
    from: Layout,
    work: Layout,
    to: Layout,
    opaque: bool,
    /// Whether consecutive pixels of a row come from consecutive ones of the source.
    unscaled: bool,
}

impl<'a> Pass<'a> {
    fn new(level: Level, plan: &'a Plan<'a>, source: &'a Storage) -> Self {
        let (from, to) = (Layout::of(plan.source, plan.matrix.is_some()), Layout::of(plan.target, false));
        let work = if plan.depth == Depth::Ten { Layout::Wide } else { Layout::Argb8 };
        let unscaled = plan.columns.step == Axis::ONE && !plan.columns.blends;
        Self { level, plan, source, from, work, to, opaque: plan.opaque && to != Layout::Rgb565, unscaled }
    }

    /// Makes `rect` of the target in `out`, which starts at its top left pixel.
    fn render(&self, rect: Rect, out: &mut [u8], pitch: usize) {
        let place = rect.relative_to(self.plan.visible.origin());
        let (across, down) = (place.left as u32..place.right as u32, place.top as u32..place.bottom as u32);
        if self.plan.transposed && self.only_moves() {
            return self.transpose(down, across, out, pitch);
        }
        SCRATCH.with_borrow_mut(|scratch| {
            if self.plan.transposed {
                STRIP.with_borrow_mut(|strip| {
                    Rows::new(self, down, scratch).transpose(scratch, strip, across, out, pitch)
                });
            } else {
                let (length, rows) = (across.len() * self.to.bytes(), Rows::new(self, across, scratch));
                down.zip(out.chunks_mut(pitch)).for_each(|(index, out)| rows.make(scratch, index, &mut out[..length]));
            }
        });
    }

    /// Whether each pixel of the target is one of the source, as it stands.
    fn only_moves(&self) -> bool {
        let unscaled = |axis: &Axis| axis.step.abs() == Axis::ONE && !axis.blends;
        self.plan.keeps_bits() && unscaled(&self.plan.columns) && unscaled(&self.plan.rows)
    }

    /// A turn straight from the source.
    fn transpose(&self, columns: Range<u32>, rows: Range<u32>, out: &mut [u8], pitch: usize) {
        let (axis, pixel_bytes, bytes) = (&self.plan.columns, self.to.bytes(), self.source.bytes());
        let left = axis.tap(columns.start).near.min(axis.tap(columns.end - 1).near) as usize * pixel_bytes;
        for (group, offset) in groups(rows, pixel_bytes) {
            let start =
                |row: usize| self.plan.rows.tap(group.start + row as u32).near as usize * self.source.pitch + left;
            let (starts, rows, backwards) = (std::array::from_fn(start), group.len(), axis.step < 0);
            let strip = Strip { bytes, starts, pixel_bytes, rows, columns: columns.len(), backwards };
            strip.transpose(self.level, &mut out[offset..], pitch);
        }
    }

    fn source_row(&self, x: u32, y: u32) -> Row<'a> {
        let at = |row: u32| &self.source.bytes()[row as usize * self.source.pitch + x as usize * self.from.bytes()..];
        let chroma = if self.from == Layout::Nv12 { at(self.plan.source_size.height + y / 2) } else { &[] };
        Row { layout: self.from, pixels: at(y), chroma, matrix: self.plan.matrix.as_ref(), opaque: self.opaque }
    }
}

/// The rows of each strip, and the bytes before its columns in the target.
fn groups(rows: Range<u32>, pixel_bytes: usize) -> impl Iterator<Item = (Range<u32>, usize)> {
    let group = move |start| (start..rows.end.min(start + SIDE as u32), (start - rows.start) as usize * pixel_bytes);
    (rows.start..rows.end).step_by(SIDE).map(group)
}

/// The rows of a rectangle, before it is turned.
struct Rows<'a> {
    pass: &'a Pass<'a>,
    /// The source columns that are decoded.
    decodes: Range<u32>,
    /// The bytes of a row in the working layout.
    length: usize,
    /// Whether each decoded pixel is an output pixel as it stands.
    aligned: bool,
}

impl<'a> Rows<'a> {
    fn new(pass: &'a Pass<'a>, columns: Range<u32>, scratch: &mut Scratch) -> Self {
        let axis = &pass.plan.columns;
        let (first, last) = (axis.tap(columns.start), axis.tap(columns.end - 1));
        let least = first.near.min(last.near);
        let origin = if pass.from.is_paired() { least & !1 } else { least };
        let (length, aligned) = (columns.len() * pass.work.bytes(), pass.unscaled && origin == least);
        if !aligned {
            scratch.columns.prepare(pass.level, axis, columns, origin, pass.plan.depth);
        }
        [scratch.decoded.y, scratch.stretched[0].y, scratch.stretched[1].y] = [None; 3];
        Self { pass, decodes: origin..first.far.max(last.far) + 1, length, aligned }
    }

    /// Makes `rows` a strip at a time, and writes them as columns.
    fn transpose(&self, scratch: &mut Scratch, strip: &mut Aligned, rows: Range<u32>, out: &mut [u8], pitch: usize) {
        let (pixel_bytes, columns) = (self.pass.to.bytes(), self.length / self.pass.work.bytes());
        let strip_pitch = pitch_for(columns * pixel_bytes);
        let (bytes, starts) = (strip.reserve(SIDE * strip_pitch), std::array::from_fn(|row| row * strip_pitch));
        for (group, offset) in groups(rows, pixel_bytes) {
            for (index, row) in group.clone().zip(bytes.chunks_mut(strip_pitch)) {
                self.make(scratch, index, &mut row[..columns * pixel_bytes]);
            }
            let strip = Strip { bytes, starts, pixel_bytes, rows: group.len(), columns, backwards: false };
            strip.transpose(self.pass.level, &mut out[offset..], pitch);
        }
    }

    /// Makes row `index` in the target's format.
    fn make(&self, scratch: &mut Scratch, index: u32, out: &mut [u8]) {
        let &Pass { level, plan, from, work, to, .. } = self.pass;
        let Scratch { columns, decoded, stretched, blended, looked_up } = scratch;
        let tap = plan.rows.tap(index);
        let ends_here = plan.lookup.is_none() && to == work;
        if !plan.rows.blends && plan.lookup.is_none() && self.aligned && (from == Layout::Argb8 || to == Layout::Argb8)
        {
            return convert(level, &self.pass.source_row(self.decodes.start, tap.near), to, out);
        }
        if !plan.rows.blends && ends_here {
            return self.stretch(columns, decoded, tap.near, out);
        }

        // Shrinking by 2 uses no stretched row twice, and memory delivers two rows faster together than in turn.
        if ends_here && self.is_decoded() && !self.aligned && plan.rows.step.abs() >= 2 * Axis::ONE {
            let [near, far] = [tap.near, tap.far].map(|y| self.pass.source_row(self.decodes.start, y).pixels);
            return columns.stretch(level, plan.depth, near, Some((far, tap.weight)), out);
        }

        let [even, odd] = stretched;
        let (near, far) = if tap.near % 2 == 0 { (even, odd) } else { (odd, even) };
        let mut pixels = self.stretched(columns, decoded, tap.near, near);
        if tap.weight != 0 {
            let far = self.stretched(columns, decoded, tap.far, far);
            if ends_here {
                return blend_rows(level, plan.depth, pixels, far, tap.weight, out);
            }
            blend_rows(level, plan.depth, pixels, far, tap.weight, &mut blended.reserve(self.length)[..self.length]);
            pixels = blended.bytes();
        }
        if let Some(lookup) = plan.lookup {
            if to == work {
                return look_up(level, lookup, plan.depth, pixels, out);
            }
            look_up(level, lookup, plan.depth, pixels, &mut looked_up.reserve(self.length)[..self.length]);
            pixels = looked_up.bytes();
        }
        convert(level, &Row::plain(work, pixels), to, out);
    }

    /// Source row `y`, stretched: from `line` if it is still there.
    fn stretched<'b>(&'b self, columns: &Columns, decoded: &mut Line, y: u32, line: &'b mut Line) -> &'b [u8] {
        if self.aligned && self.is_decoded() {
            return self.pass.source_row(self.decodes.start, y).pixels;
        }
        if line.y.replace(y) != Some(y) {
            self.stretch(columns, decoded, y, &mut line.bytes.reserve(self.length)[..self.length]);
        }
        line.bytes.bytes()
    }

    fn stretch(&self, columns: &Columns, decoded: &mut Line, y: u32, out: &mut [u8]) {
        let &Pass { level, plan, work, .. } = self.pass;
        let row = self.pass.source_row(self.decodes.start, y);
        if self.aligned {
            return convert(level, &row, work, out);
        }
        if self.is_decoded() {
            return columns.stretch(level, plan.depth, row.pixels, None, out);
        }
        if decoded.y.replace(y) != Some(y) {
            let length = self.decodes.len() * work.bytes();
            convert(level, &row, work, &mut decoded.bytes.reserve(length)[..length]);
        }
        columns.stretch(level, plan.depth, decoded.bytes.bytes(), None, out);
    }

    /// Whether the source is already in the working layout.
    fn is_decoded(&self) -> bool {
        self.pass.from == self.pass.work && !self.pass.opaque
    }
}
