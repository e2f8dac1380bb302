//! The pixel back ends.
