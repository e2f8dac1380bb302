//! A picture as layers of paint, and the caps that keep it small.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use flipcheck_api::{Color, Format, GammaRamp, Pattern, Point, Rect, Size};
use smallvec::SmallVec;

use super::filter::Stretch;
use super::holes::{Hole, Holes};
use super::layout::{Layout, Texel};
use super::{Coding, Contents};
use crate::Rule;

/// The layers kept in one picture, which a new layer copies. Older ones are shared, as the picture beneath.
const LAYERS_AT_HAND: usize = 32;

/// The rule that a mismatch is laid to. It changes no pixel, so it has no part in equality.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(super) struct Blame(pub(super) Option<Rule>);

impl PartialEq for Blame {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Blame {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// What evaluating something takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Cost {
    /// About one for each layer visited, and more for a large layer that is not flat.
    work: u32,
    /// How many pictures deep its sources go.
    nesting: u16,
    /// How many alternatives a pixel can have, less one.
    pub(super) extra_choices: u16,
}

impl Cost {
    const fn is_affordable(self) -> bool {
        self.work <= 16384 && self.nesting <= 32 && self.extra_choices < 16
    }

    fn and(self, other: Self) -> Self {
        let (nesting, extra_choices) = (self.nesting.max(other.nesting), self.extra_choices.max(other.extra_choices));
        Self { work: self.work + other.work, nesting, extra_choices }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Picture {
    pub(super) size: Size,
    pub(super) format: Format,
    pub(super) cost: Cost,
    pub(super) holes: Holes,
    /// Oldest first. What no layer covers is as `beneath` has it, or unknown.
    pub(super) layers: SmallVec<[Layer; 2]>,
    pub(super) beneath: Option<Contents>,
}

/// Paint on some bits of each pixel in a rectangle. Only depth and stencil are ever written apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Layer {
    pub(super) rect: Rect,
    pub(super) bits: u32,
    pub(super) paint: Paint,
    pub(super) blame: Blame,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Paint {
    Flat(Texel),
    /// Bytes that fill the layer's rectangle.
    Bytes(Pattern),
    /// Another picture, transformed.
    From(Arc<(Contents, Transform)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Transform {
    Blit(Stretch, Coding),
    /// Each pixel is that of the source, or of this other picture.
    Or(Contents),
    /// One to three quarters, counter-clockwise.
    Turn(u32),
    Ramp(GammaRamp),
    ForgetAlpha,
    /// This overlay shows where the source has this colour.
    Key(Contents, Color),
}

impl Layer {
    fn cost(&self) -> Cost {
        let own = Cost { work: 1 + (self.rect.size().area() >> 14).min(2048) as u32, ..Cost::default() };
        let (source, transform) = match &self.paint {
            Paint::Flat(_) => return Cost { work: 1, ..own },
            Paint::Bytes(_) => return own,
            Paint::From(from) => (from.0.picture.cost, &from.1),
        };
        let (mine, every_choice) = (source.extra_choices + 1, source.work * u32::from(source.extra_choices + 1));
        let sources = match transform {
            Transform::Blit(stretch, _) if stretch.scales() => Cost { work: every_choice, extra_choices: 0, ..source },
            Transform::Or(other) => {
                Cost { extra_choices: mine + other.picture.cost.extra_choices, ..source.and(other.picture.cost) }
            }
            Transform::Key(overlay, _) => {
                Cost { extra_choices: mine * overlay.choices() - 1, ..source.and(overlay.picture.cost) }
            }
            _ => source,
        };
        Cost { nesting: sources.nesting + 1, ..sources.and(own) }
    }
}

impl Contents {
    pub(super) fn layout(&self) -> Layout {
        Layout::of(self.format())
    }

    /// How many alternatives a pixel can have.
    pub(super) fn choices(&self) -> u16 {
        self.picture.cost.extra_choices + 1
    }

    /// Every layer, newest first, with the rule to blame for it.
    pub(super) fn layers(&self) -> impl Iterator<Item = (&Layer, Option<Rule>)> {
        let pictures = std::iter::successors(Some((self, self.blame.0)), |(contents, blame)| {
            contents.picture.beneath.as_ref().map(|beneath| (beneath, blame.or(beneath.blame.0)))
        });
        pictures.flat_map(|(contents, blame)| {
            contents.picture.layers.iter().rev().map(move |layer| (layer, blame.or(layer.blame.0)))
        })
    }

    /// The rule of the last operation that wrote the pixel at `point`.
    pub(super) fn blame_at(&self, point: Point, bits: u32) -> Option<Rule> {
        let (layer, blame) = self.layers().find(|(layer, _)| layer.rect.contains(point) && layer.bits & bits != 0)?;
        match &layer.paint {
            Paint::From(from) if blame.is_none() => from.0.blame_at(point, bits),
            _ => blame,
        }
    }

    /// The one texel of all of `rect`, where the layers at hand show that there is one.
    pub(super) fn flat_in(&self, rect: Rect) -> Option<Texel> {
        match self.picture.layers.iter().rev().find(|layer| layer.rect.intersect(rect).is_some()) {
            Some(&Layer { rect: painted, bits, paint: Paint::Flat(texel), .. }) => {
                (painted.encloses(rect) && bits == self.layout().bits()).then_some(texel)
            }
            Some(_) => None,
            None => self.picture.beneath.is_none().then_some(Texel::ANY),
        }
    }

    /// A layer on every bit of `rect`, which leaves `holes` undefined.
    pub(super) fn painted(
        &self,
        rect: Rect,
        paint: Paint,
        rule: Option<Rule>,
        holes: impl Iterator<Item = Hole>,
    ) -> Self {
        self.with_layer(Layer { rect, bits: self.layout().bits(), paint, blame: Blame(rule) }, holes)
    }

    /// Past the caps the older layers become unknown, and then the new one too. What is undefined is kept.
    pub(super) fn with_layer(&self, mut layer: Layer, holes: impl Iterator<Item = Hole>) -> Self {
        let Picture { size, format, .. } = *self.picture;
        if !layer.cost().is_affordable() {
            layer.paint = Paint::Flat(Texel::ANY);
        }
        let (mut layers, mut beneath) = self.showing_around(&layer);
        let shared = beneath.as_ref().map_or_else(Cost::default, |beneath| beneath.picture.cost);
        let mut cost = layers.iter().fold(shared, |cost, older| cost.and(older.cost()));
        if !cost.and(layer.cost()).is_affordable() {
            (layers, beneath, cost) = Default::default();
        }
        let holes = self.picture.holes.patched(layer.rect, layer.bits, holes);
        let covers_something = beneath.is_some() || layers.iter().any(|old| old.rect.intersect(layer.rect).is_some());
        if covers_something || layer.paint != Paint::Flat(Texel::ANY) {
            cost = cost.and(layer.cost());
            layers.push(layer);
        }
        Self { picture: Arc::new(Picture { size, format, cost, holes, layers, beneath }), blame: Blame(None) }
    }

    /// The layers at hand that `cover` leaves something of, and the picture beneath them.
    fn showing_around(&self, cover: &Layer) -> (SmallVec<[Layer; 2]>, Option<Self>) {
        if cover.rect == self.size().rect() && cover.bits == self.layout().bits() {
            return Default::default();
        }
        let mut layers = SmallVec::new();
        for layer in &self.picture.layers {
            let bits = if cover.rect.encloses(layer.rect) { layer.bits & !cover.bits } else { layer.bits };
            if bits != 0 {
                layers.push(Layer { bits, blame: Blame(self.blame.0.or(layer.blame.0)), ..layer.clone() });
            }
        }
        if layers.len() == LAYERS_AT_HAND {
            return (SmallVec::new(), Some(self.clone()));
        }
        let reblamed = |beneath: &Self| self.blame.0.map_or_else(|| beneath.clone(), |rule| beneath.blaming(rule));
        (layers, self.picture.beneath.as_ref().map(reblamed))
    }
}
