//! From layers to the range of each pixel.

use flipcheck_api::{Color, Format, Image, Pattern, Rect};
use smallvec::{SmallVec, smallvec};

use super::filter::{Stretch, upsample, with_chroma_margin};
use super::grid::{Grid, X, Y, span, strips, turn};
use super::holes::around;
use super::layout::{Layout, Texel, unpack};
use super::picture::{Layer, Paint, Transform};
use super::{Coding, Contents, color};

impl Contents {
    /// Evaluates `rect`. A pixel with several alternatives gives that numbered `choice`, or its last.
    pub(super) fn evaluate(&self, rect: Rect, choice: u16) -> Grid {
        let (mut parts, mut bits) = (SmallVec::<[Grid; 3]>::new(), SmallVec::<[u32; 4]>::new());
        let mut open = self.layout().bits();
        for (layer, _) in self.layers() {
            let Some(part) = layer.rect.intersect(rect).filter(|_| layer.bits & open != 0) else { continue };
            let grid = layer.evaluate(part, self.format(), choice);
            if part == rect {
                open &= !layer.bits;
            }
            if open == 0 && parts.is_empty() {
                return grid;
            }
            parts.push(grid);
            bits.push(layer.bits);
            if open == 0 {
                break;
            }
        }
        if open != 0 {
            parts.push(Grid::flat(rect, Texel::ANY));
            bits.push(!0);
        }
        parts.reverse();
        bits.reverse();
        Grid::compose(rect, &parts, |index, old, new| old.with(bits[index], new))
    }

    /// The least range that holds every alternative of each pixel, as `evaluate` gives them.
    pub(super) fn hull_of_choices(&self, rect: Rect, evaluate: impl Fn(u16) -> Grid) -> Grid {
        hull(rect, (0..self.choices()).map(evaluate).collect(), self.layout())
    }

    /// Evaluates `rect` as the source of a blit to `target`, with a whole pixel's chroma if it is to be converted.
    fn sample(&self, rect: Rect, target: Format, choice: u16) -> Grid {
        let wider = with_chroma_margin(rect, self.format()).intersect(self.size().rect());
        match wider.filter(|_| target != self.format()) {
            Some(wider) => upsample(self.evaluate(wider, choice), rect, self.format()),
            None => self.evaluate(rect, choice),
        }
    }

    fn evaluate_blit(&self, stretch: &Stretch, coding: Coding, rect: Rect, target: Format, choice: u16) -> Grid {
        let reach = stretch.reach(rect);
        let Some(inside) = reach.intersect(self.size().rect()) else { return Grid::flat(rect, Texel::ANY) };
        let outside = around(reach, inside).map(|piece| Grid::flat(piece, Texel::ANY));
        let mut grid = if stretch.scales() {
            // Filtering first and converting afterwards also admits the other order.
            let read = |strip| self.hull_of_choices(strip, |choice| self.sample(strip, target, choice));
            let parts = strips(inside).map(read).chain(outside);
            hull(rect, parts.map(|part| stretch.apply(&part, rect, self.layout())).collect(), self.layout())
        } else {
            let parts = outside.chain([self.sample(inside, target, choice)]);
            hull(reach, parts.collect(), self.layout()).moved_to(rect.origin())
        };
        color::convert(&mut grid.cells, self.format(), target, coding);
        grid
    }

    fn evaluate_turn(&self, quarters: u32, rect: Rect, choice: u16) -> Grid {
        let size_after =
            |quarters: u32| if quarters.is_multiple_of(2) { self.size() } else { self.size().transposed() };
        let upright = (quarters..4).fold(rect, |rect, done| turn(rect, size_after(done)));
        (0..quarters).fold(self.evaluate(upright, choice), |grid, done| grid.turned(size_after(done)))
    }

    fn evaluate_key(&self, overlay: &Self, key: Color, rect: Rect, choice: u16) -> Grid {
        let (layout, key) = (self.layout(), color::stored(key, self.format(), Coding::Plain));
        let colors = Layout { masks: [layout.masks[0], layout.masks[1], layout.masks[2], 0], ..layout };
        let mut shown = overlay.evaluate(rect, choice / self.choices());
        color::convert(&mut shown.cells, overlay.format(), self.format(), Coding::Plain);
        Grid::compose(rect, &[self.evaluate(rect, choice % self.choices()), shown], |index, primary, new| {
            let either = colors.hull(primary, key);
            match index {
                1 if !colors.overlap(primary, key) => primary,
                1 if (either.low ^ either.high) & colors.bits() != 0 => layout.hull(primary, new),
                _ => new,
            }
        })
    }
}

/// The hull of `parts`, which together cover `rect`.
fn hull(rect: Rect, mut parts: SmallVec<[Grid; 1]>, layout: Layout) -> Grid {
    if parts.len() == 1 {
        parts.swap_remove(0)
    } else {
        Grid::compose(rect, &parts, |_, old, new| layout.hull(old, new))
    }
}

impl Layer {
    fn evaluate(&self, rect: Rect, format: Format, choice: u16) -> Grid {
        let (source, transform) = match &self.paint {
            Paint::Flat(texel) => return Grid::flat(rect, *texel),
            Paint::Bytes(pattern) => return evaluate_bytes(pattern, self.rect, rect, format),
            Paint::From(from) => &**from,
        };
        match transform {
            Transform::Blit(stretch, coding) => source.evaluate_blit(stretch, *coding, rect, format, choice),
            Transform::Or(_) if choice < source.choices() => source.evaluate(rect, choice),
            Transform::Or(other) => other.evaluate(rect, choice - source.choices()),
            Transform::Turn(quarters) => source.evaluate_turn(*quarters, rect, choice),
            Transform::Key(overlay, key) => source.evaluate_key(overlay, *key, rect, choice),
            Transform::Ramp(_) | Transform::ForgetAlpha => {
                let mut grid = source.evaluate(rect, choice);
                transform.recolor(&mut grid.cells, source.layout());
                grid
            }
        }
    }
}

impl Transform {
    /// Applies what this does to the colour of each pixel, within one format.
    pub(super) fn recolor(&self, texels: &mut [Texel], layout: Layout) {
        match self {
            Self::Ramp(ramp) => color::apply_ramp(texels, layout, ramp),
            Self::ForgetAlpha => texels.iter_mut().for_each(|texel| *texel = texel.with(layout.masks[3], Texel::ANY)),
            Self::Blit(..) | Self::Or(_) | Self::Turn(_) | Self::Key(..) => {}
        }
    }
}

/// Evaluates `rect` of the bytes that were written to `written`.
pub(super) fn evaluate_bytes(pattern: &Pattern, written: Rect, rect: Rect, format: Format) -> Grid {
    let Some((length, _)) = Image::layout(format, written.size()) else { return Grid::flat(rect, Texel::ANY) };
    let rows_are_alike = matches!(pattern, Pattern::Word(_));
    let rows = span(rect, Y).take(if rows_are_alike { 1 } else { usize::MAX });
    let edges = [(rect.left..=rect.right).collect(), rows.clone().chain([rect.bottom]).collect()];
    let mut bytes: SmallVec<[u8; 128]> = smallvec![0; 2 * length];
    let mut pixels: SmallVec<[u32; 16]> = smallvec![0; span(rect, X).len()];
    let (layout, mut cells) = (Layout::of(format), SmallVec::with_capacity(rows.len() * pixels.len()));
    for y in rows.map(|y| y.abs_diff(written.top)) {
        let (row, chroma) = bytes.split_at_mut(length);
        pattern.write_row(y, row);
        if format == Format::NV12 {
            pattern.write_row(written.height() + y / 2, chroma);
        }
        unpack(format, row, chroma, rect.left.abs_diff(written.left) as usize, &mut pixels);
        cells.extend(pixels.iter().map(|&pixel| layout.exactly(pixel)));
    }
    Grid { edges, cells }
}
