//! What a script says that a step must give.

use flipcheck_api::{HResult, Output, Rect};

/// Everything expected of one step. The default expects nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expectation {
    /// The result code.
    pub result: Option<ResultCheck>,
    /// Outputs, by field.
    pub outputs: Vec<OutputCheck>,
    /// Pixels of the picture that the step gives.
    pub pixels: Vec<PixelCheck>,
    /// Whether the model holds some pixel of the surface looked at to be undefined.
    pub undefined: Option<bool>,
    /// The vertical blanks that the step blocks for, where time is virtual.
    pub blanks: Option<u32>,
    /// The ids of rules that the step breaks as a caller. An empty list says that it breaks none.
    pub findings: Option<Vec<&'static str>>,
}

/// The result codes that are expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResultCheck {
    /// Any failure.
    Fails,
    /// Any success.
    Succeeds,
    /// One of these.
    OneOf(Vec<HResult>),
}

/// The values that one field of the output may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputCheck {
    /// The field's SDK name, or `Cleared` for [`Output::Cleared`].
    pub field: &'static str,
    /// Outputs in which that field has a permitted value. Their variant and their other fields mean nothing.
    pub any_of: Vec<Output>,
}

impl OutputCheck {
    /// The field that stands for [`Output::Cleared`].
    pub const CLEARED: &'static str = "Cleared";
}

/// What every pixel of an area must be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PixelCheck {
    /// The area, or else the whole picture.
    pub area: Option<Rect>,
    /// Whether each pixel must match one of the values, rather than none.
    pub equal: bool,
    /// The values.
    pub any_of: Vec<PixelValue>,
    /// How far a channel may be off, in 255ths.
    pub within: u8,
}

/// A pixel's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelValue {
    /// `0xRRGGBB`, with any alpha.
    Rgb(u32),
    /// `0xAARRGGBB`. A format without alpha matches any.
    Argb(u32),
    /// The stored bits.
    Bits(u32),
}
