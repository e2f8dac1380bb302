//! Points, sizes and rectangles.

use serde::{Deserialize, Serialize};

/// A `POINT`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// Rightwards.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

/// A width and a height, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

/// A `RECT`. It may be empty or inverted, and no method overflows on any value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The first column.
    pub left: i32,
    /// The first row.
    pub top: i32,
    /// One past the last column.
    pub right: i32,
    /// One past the last row.
    pub bottom: i32,
}

impl Point {
    /// The point at column `x`, row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Size {
    /// `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The rectangle of this size at the origin.
    pub const fn rect(self) -> Rect {
        Rect::at(Point::new(0, 0), self)
    }

    /// The number of pixels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// Width and height exchanged.
    pub const fn transposed(self) -> Self {
        Self::new(self.height, self.width)
    }
}

impl Rect {
    /// The rectangle with these edges.
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    /// The rectangle of `size` whose top left is `origin`.
    pub const fn at(origin: Point, size: Size) -> Self {
        let Point { x, y } = origin;
        Self::new(x, y, x.saturating_add_unsigned(size.width), y.saturating_add_unsigned(size.height))
    }

    /// The top left corner.
    pub const fn origin(self) -> Point {
        Point::new(self.left, self.top)
    }

    /// The number of columns: 0 when inverted.
    pub const fn width(self) -> u32 {
        if self.right > self.left { self.right.abs_diff(self.left) } else { 0 }
    }

    /// The number of rows: 0 when inverted.
    pub const fn height(self) -> u32 {
        if self.bottom > self.top { self.bottom.abs_diff(self.top) } else { 0 }
    }

    /// Width and height.
    pub const fn size(self) -> Size {
        Size::new(self.width(), self.height())
    }

    /// Whether it holds no pixel.
    pub const fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    /// The pixels in both, if there are any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let both = Self::new(left, top, self.right.min(other.right), self.bottom.min(other.bottom));
        (!both.is_empty()).then_some(both)
    }

    /// The smallest rectangle around both.
    pub fn hull(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self::new(left, top, self.right.max(other.right), self.bottom.max(other.bottom))
    }

    /// Whether `other` has pixels, all of them in this rectangle.
    pub fn encloses(self, other: Self) -> bool {
        self.intersect(other) == Some(other)
    }

    /// Whether the pixel at `point` is in it.
    pub const fn contains(self, point: Point) -> bool {
        self.left <= point.x && point.x < self.right && self.top <= point.y && point.y < self.bottom
    }

    /// The same rectangle, moved.
    pub const fn offset(self, x: i32, y: i32) -> Self {
        let (left, top) = (self.left.saturating_add(x), self.top.saturating_add(y));
        Self::new(left, top, self.right.saturating_add(x), self.bottom.saturating_add(y))
    }

    /// The same rectangle, measured from `origin`.
    pub const fn relative_to(self, origin: Point) -> Self {
        self.offset(origin.x.saturating_neg(), origin.y.saturating_neg())
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl std::fmt::Display for Rect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {}, {}, {})", self.left, self.top, self.right, self.bottom)
    }
}
