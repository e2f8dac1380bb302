//! The replies that one outcome admits.

use std::fmt;
use std::ops::RangeInclusive;

use flipcheck_api::{HResult, Output, PresentParameters, PresentStats, Reply};

use crate::Rule;
use crate::contents::{Contents, Mismatch};

/// A set of result codes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Codes {
    /// One bit for each entry of [`HResult::NAMES`].
    listed: u32,
    refusals: bool,
}

impl Codes {
    /// Only `D3D_OK`.
    pub const OK: Self = Self::of(&[HResult::OK]);
    /// Only `D3DERR_INVALIDCALL`.
    pub const INVALID_CALL: Self = Self::of(&[HResult::INVALIDCALL]);
    /// What "fails" means where no code is named: any error that does not claim that the device is in trouble or busy.
    pub const REFUSAL: Self = Self { listed: 0, refusals: true };
    /// The errors that tell of the device's condition.
    pub const TROUBLE: Self = Self::of(&[
        HResult::DEVICELOST,
        HResult::DEVICENOTRESET,
        HResult::DEVICEHUNG,
        HResult::DEVICEREMOVED,
        HResult::DRIVERINTERNALERROR,
    ]);

    /// Exactly these, each of which has a name.
    pub const fn of(codes: &[HResult]) -> Self {
        let (mut listed, mut index) = (0, 0);
        while index < codes.len() {
            listed |= Self::bit(codes[index]);
            index += 1;
        }
        Self { listed, refusals: false }
    }

    const fn bit(code: HResult) -> u32 {
        let mut index = 0;
        while index < HResult::NAMES.entries.len() {
            if HResult::NAMES.entries[index].1 == code.0 {
                return 1 << index;
            }
            index += 1;
        }
        0
    }

    /// Whether `code` is in the set.
    pub const fn contains(self, code: HResult) -> bool {
        let bit = Self::bit(code);
        let is_refusal = code.failed() && bit & Self::TROUBLE.listed == 0 && code.0 != HResult::WASSTILLDRAWING.0;
        self.listed & bit != 0 || (self.refusals && is_refusal)
    }

    /// The codes in the set that have names.
    pub fn iter(self) -> impl Iterator<Item = HResult> {
        Self::named().filter(move |&code| self.contains(code))
    }

    fn named() -> impl Iterator<Item = HResult> {
        let entries = HResult::NAMES.entries.iter().enumerate();
        entries
            .map(|(index, entry)| (index, HResult(entry.1)))
            .filter(|&(i, code)| Self::bit(code) == 1 << i)
            .map(|(_, code)| code)
    }
}

impl From<HResult> for Codes {
    fn from(code: HResult) -> Self {
        Self::of(&[code])
    }
}

impl<T: Into<Self>> std::ops::BitOr<T> for Codes {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        let other = other.into();
        Self { listed: self.listed | other.listed, refusals: self.refusals || other.refusals }
    }
}

impl fmt::Display for Codes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let apart = self.iter().filter(|&code| !(self.refusals && Self::REFUSAL.contains(code)));
        let words = self.refusals.then(|| "a refusal".to_owned()).into_iter().chain(apart.map(|code| code.to_string()));
        f.write_str(&words.collect::<Vec<_>>().join(" or "))
    }
}

impl fmt::Debug for Codes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The outputs that an outcome admits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any.
    Any,
    /// This one.
    Exactly(Output),
    /// Any of these.
    OneOf(Vec<Output>),
    /// A count in this range.
    Count(RangeInclusive<u32>),
    /// A lock whose pitch is in this range.
    Pitch(RangeInclusive<u32>),
    /// Parameters whose back-buffer count is this.
    BackBufferCount(u32),
    /// These statistics, whatever the time.
    Stats(PresentStats),
    /// A raster status whose line is 0 in the blank.
    Raster {
        /// Whether the beam is in the blank, if that is known.
        in_vblank: Option<bool>,
        /// The lines that it may be on outside the blank.
        lines: RangeInclusive<u32>,
    },
    /// An image of these contents' size and format, each pixel in its range.
    Pixels(Contents),
}

/// The replies that an outcome admits, and the rules to blame for any other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    /// The result codes.
    pub codes: Codes,
    /// The rule that decides the result code.
    pub rule: Rule,
    /// The outputs.
    pub output: Shape,
    /// The rule that decides the output.
    pub output_rule: Rule,
}

/// Why a reply is not admitted.
#[derive(Clone, Debug)]
pub struct Objection {
    /// The rule that it contradicts.
    pub rule: Rule,
    /// The part of it that does.
    pub wrong: Wrong,
}

/// The part of a reply that is wrong.
#[derive(Clone, Debug)]
pub enum Wrong {
    /// Its result code.
    Code,
    /// An output other than pixels.
    Output,
    /// This pixel, at least.
    Pixels(Mismatch),
}

impl Expected {
    /// One reply that it admits, with the plainest of its codes.
    pub fn example(&self) -> Reply {
        let plain = [HResult::OK, HResult::INVALIDCALL].into_iter().filter(|&code| self.codes.contains(code));
        let result = plain.chain(self.codes.iter()).next().unwrap_or(HResult::E_FAIL);
        Reply { result, output: self.output.example(), blanks: 0 }
    }

    /// Judges a reply's result code, and then its output.
    pub fn judge(&self, reply: &Reply) -> Result<(), Objection> {
        if !self.codes.contains(reply.result) {
            return Err(Objection { rule: self.rule, wrong: Wrong::Code });
        }
        self.output.judge(&reply.output).map_err(|wrong| {
            let painter = if let Wrong::Pixels(mismatch) = &wrong { mismatch.rule } else { None };
            Objection { rule: painter.unwrap_or(self.output_rule), wrong }
        })
    }
}

impl Shape {
    /// One output that it admits, or none in particular if it admits any.
    pub fn example(&self) -> Output {
        match self {
            Self::Any => Output::None,
            Self::Exactly(output) => output.clone(),
            Self::OneOf(outputs) => outputs[0].clone(),
            Self::Count(range) => Output::Count { value: *range.start() },
            Self::Pitch(range) => Output::Locked { pitch: *range.start() },
            &Self::BackBufferCount(count) => {
                Output::Parameters { params: PresentParameters { count, ..Default::default() } }
            }
            &Self::Stats(stats) => Output::Stats { stats },
            Self::Raster { in_vblank: Some(false), lines } => {
                Output::Raster { in_vblank: false, scan_line: *lines.start() }
            }
            Self::Raster { .. } => Output::Raster { in_vblank: true, scan_line: 0 },
            Self::Pixels(contents) => Output::Pixels { image: contents.render(contents.size().rect()).0 },
        }
    }

    fn judge(&self, output: &Output) -> Result<(), Wrong> {
        let admitted = match (self, output) {
            (Self::Any, _) => true,
            (Self::Exactly(only), _) => only == output,
            (Self::OneOf(some), _) => some.contains(output),
            (Self::Count(range), Output::Count { value }) => range.contains(value),
            (Self::Pitch(range), Output::Locked { pitch }) => range.contains(pitch),
            (Self::BackBufferCount(count), Output::Parameters { params }) => params.count == *count,
            (Self::Stats(only), Output::Stats { stats }) => {
                *only == PresentStats { sync_time: only.sync_time, ..*stats }
            }
            (Self::Raster { in_vblank: known, lines }, &Output::Raster { in_vblank, scan_line }) => {
                known.is_none_or(|known| known == in_vblank)
                    && if in_vblank { scan_line == 0 } else { lines.contains(&scan_line) }
            }
            (Self::Pixels(contents), Output::Pixels { image })
                if (image.size, image.format) == (contents.size(), contents.format()) =>
            {
                return contents.admits(image.size.rect(), image).map_err(Wrong::Pixels);
            }
            _ => false,
        };
        if admitted { Ok(()) } else { Err(Wrong::Output) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |range: &RangeInclusive<u32>| match (*range.start(), *range.end()) {
            (least, u32::MAX) => format!("at least {least}"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        match self {
            Self::Any => f.write_str("any output"),
            Self::Exactly(output) => write!(f, "{output:?}"),
            Self::OneOf(outputs) => write!(f, "one of {outputs:?}"),
            Self::Count(range) => write!(f, "a count of {}", span(range)),
            Self::Pitch(range) => write!(f, "a pitch of {}", span(range)),
            Self::BackBufferCount(count) => write!(f, "a BackBufferCount of {count}"),
            Self::Stats(stats) => write!(
                f,
                "PresentCount {}, PresentRefreshCount {}, SyncRefreshCount {}",
                stats.present_count, stats.present_refresh, stats.sync_refresh
            ),
            Self::Raster { in_vblank: Some(true), .. } => f.write_str("the blank, at line 0"),
            Self::Raster { in_vblank: Some(false), lines } => write!(f, "line {}, outside the blank", span(lines)),
            Self::Raster { in_vblank: None, .. } => f.write_str("line 0 when in the blank"),
            Self::Pixels(contents) => write!(f, "a {} {} image", contents.size(), contents.format()),
        }
    }
}

impl From<Output> for Shape {
    fn from(output: Output) -> Self {
        Self::Exactly(output)
    }
}
