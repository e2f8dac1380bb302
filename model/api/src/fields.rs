//! Reflection over arguments and outputs, so that scripts, traces and generated C need no list of calls of their own.

use crate::{Color, DisplayMode, Float, GammaRamp, Handle, Image, Names, Pattern, Point, Rect, Region, Size, WindowId};

/// A mutable view of one argument or output.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant is its type")]
pub enum Slot<'a> {
    Number(&'a mut u32),
    Wide(&'a mut u64),
    Bool(&'a mut bool),
    Float(&'a mut Float),
    Color(&'a mut Color),
    Named(&'a mut u32, &'static Names),
    Size(&'a mut Size),
    Point(&'a mut Point),
    Rect(&'a mut Option<Rect>),
    Rects(&'a mut Option<Vec<Rect>>),
    Region(&'a mut Option<Region>),
    Mode(&'a mut Option<DisplayMode>),
    Ramp(&'a mut GammaRamp),
    Pattern(&'a mut Pattern),
    Image(&'a mut Image),
    Window(&'a mut WindowId),
    Object(&'a mut Handle),
}

/// Receives each field's SDK name and its value, in the SDK's order.
pub type Visitor<'v> = dyn FnMut(&'static str, Slot<'_>) + 'v;

/// A value that shows itself to a [`Visitor`]. A structure ignores `name` and shows its members instead.
pub trait Field {
    /// Shows this value as the field called `name`.
    fn visit(&mut self, name: &'static str, visitor: &mut Visitor<'_>);
}

macro_rules! slots {
    ($($slot:ident: $type:ty,)*) => {$(
        impl Field for $type {
            fn visit(&mut self, name: &'static str, visitor: &mut Visitor<'_>) {
                visitor(name, Slot::$slot(self));
            }
        }
    )*};
}

slots! {
    Number: u32,
    Wide: u64,
    Bool: bool,
    Float: Float,
    Color: Color,
    Size: Size,
    Point: Point,
    Rect: Option<Rect>,
    Rects: Option<Vec<Rect>>,
    Region: Option<Region>,
    Mode: Option<DisplayMode>,
    Ramp: GammaRamp,
    Pattern: Pattern,
    Image: Image,
    Window: WindowId,
    Object: Handle,
}

/// Declares a structure whose members have SDK names.
macro_rules! record {
    ($(#[$doc:meta])* $type:ident { $($(#[$field_doc:meta])* $field:ident $sdk:literal: $field_type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $type {
            $(#[doc = concat!("`", $sdk, "`.")] $(#[$field_doc])* pub $field: $field_type,)*
        }
        impl $crate::Field for $type {
            fn visit(&mut self, _: &'static str, visitor: &mut $crate::Visitor<'_>) {
                $($crate::Field::visit(&mut self.$field, $sdk, visitor);)*
            }
        }
    };
}
pub(crate) use record;

/// Declares an enumeration whose variants and fields can be named, listed and visited.
macro_rules! reflected {
    ($(#[$doc:meta])* $type:ident { $(
        $(#[$variant_doc:meta])* $variant:ident $({ $($field:ident $sdk:literal: $field_type:ty $(= $blank:expr)?),* $(,)? })?,
    )* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $type {
            $(
                #[doc = concat!("`", stringify!($variant), "`.")]
                $(#[$variant_doc])*
                $variant $({ $(#[doc = concat!("`", $sdk, "`.")] $field: $field_type,)* })?,
            )*
        }
        impl $type {
            /// The name of each variant.
            pub const NAMES: &'static [&'static str] = &[$(stringify!($variant)),*];

            /// This variant's name.
            pub const fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($variant),)*
                }
            }

            /// The variant called exactly `name`, with every field as it is when a script omits it.
            pub fn blank(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($variant) => Some(Self::$variant $({ $($field: reflected!(@blank $($blank)?),)* })?),)*
                    _ => None,
                }
            }

            /// Shows each field to `visitor`, which may change it.
            pub fn fields(&mut self, visitor: &mut $crate::Visitor<'_>) {
                match self {
                    $(Self::$variant $({ $($field,)* })? => { $($($crate::Field::visit($field, $sdk, visitor);)*)? })*
                }
            }
        }
    };
    (@blank) => { Default::default() };
    (@blank $blank:expr) => { $blank };
}
pub(crate) use reflected;
