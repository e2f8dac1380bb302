//! Numbers that have SDK names: how they print, and how a name is looked up.

use std::fmt;

/// The SDK names of one family of constants, such as `D3DFMT_`.
#[derive(Debug)]
pub struct Names {
    /// What the family is, in words, for messages.
    pub what: &'static str,
    /// The prefixes that a writer may leave out, longest first.
    pub prefixes: &'static [&'static str],
    /// Whether values are joined by `|`.
    pub flags: bool,
    /// Each full name with its value. The first name of a value is the one printed.
    pub entries: &'static [(&'static str, u32)],
}

impl Names {
    /// The value of a name, in any letter case, with or without its prefix.
    pub fn value_of(&self, name: &str) -> Option<u32> {
        let matches = |full: &str| {
            let mut forms = self.prefixes.iter().filter_map(|prefix| full.strip_prefix(prefix));
            full.eq_ignore_ascii_case(name) || forms.any(|short| short.eq_ignore_ascii_case(name))
        };
        self.entries.iter().find(|(full, _)| matches(full)).map(|&(_, value)| value)
    }

    /// The full name of exactly this value.
    pub fn name_of(&self, value: u32) -> Option<&'static str> {
        self.entries.iter().find(|&&(_, known)| known == value).map(|&(name, _)| name)
    }

    /// A full name without its prefix.
    pub fn shorten<'a>(&self, name: &'a str) -> &'a str {
        self.prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
    }

    /// A value by its full names, and in digits where it has none.
    pub fn full(&self, value: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, value, |name| name))
    }

    /// As [`Names::full`], without prefixes.
    pub fn short(&self, value: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, value, |name| self.shorten(name)))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, value: u32, form: impl Fn(&str) -> &str) -> fmt::Result {
        if let Some(name) = self.name_of(value) {
            return f.write_str(form(name));
        }
        let (mut rest, mut separator) = (value, "");
        for &(name, bit) in self.entries.iter().filter(|&&(_, bit)| self.flags && value & bit != 0) {
            write!(f, "{separator}{}", form(name))?;
            (rest, separator) = (rest & !bit, " | ");
        }
        match rest {
            0 if value != 0 => Ok(()),
            0..=255 if !self.flags || value == 0 => write!(f, "{rest}"),
            _ => write!(f, "{separator}{rest:#x}"),
        }
    }
}

/// Declares a `u32` newtype with SDK names. Any value can be held, since programs pass any value.
macro_rules! named {
    ($(#[$doc:meta])* enum $type:ident, $what:literal, $prefix:literal { $($name:ident = $value:expr),* $(,)? }) => {
        named!(@type $(#[$doc])* $type, $what, &[$prefix], false, $($name = $value, concat!($prefix, stringify!($name));)*);
    };
    ($(#[$doc:meta])* flags $type:ident, $what:literal, $prefix:literal { $($name:ident = $value:expr),* $(,)? }) => {
        named!(@type $(#[$doc])* $type, $what, &[$prefix], true, $($name = $value, concat!($prefix, stringify!($name));)*);
        impl $type {
            /// No flag.
            pub const EMPTY: Self = Self(0);
            /// Every flag that has a name.
            pub const ALL: Self = Self(0 $(| $value)*);

            /// Whether every flag of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether some flag of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// These flags less those of `other`.
            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }
        }
        impl std::ops::BitOr for $type {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
    (@type $(#[$doc:meta])* $type:ident, $what:literal, $prefixes:expr, $flags:literal, $($name:ident = $value:expr, $full:expr;)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $type(pub u32);

        #[allow(non_upper_case_globals, reason = "the SDK's own spelling")]
        impl $type {
            $(#[doc = concat!("`", $full, "`")] pub const $name: Self = Self($value);)*

            /// The names of this family.
            pub const NAMES: &'static $crate::Names =
                &$crate::Names { what: $what, prefixes: $prefixes, flags: $flags, entries: &[$(($full, $value)),*] };
        }
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&Self::NAMES.full(self.0).to_string())
            }
        }
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
        impl $crate::Field for $type {
            fn visit(&mut self, name: &'static str, visitor: &mut $crate::Visitor<'_>) {
                visitor(name, $crate::Slot::Named(&mut self.0, Self::NAMES));
            }
        }
    };
}
pub(crate) use named;
