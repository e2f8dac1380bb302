//! The words of Direct3D 9 presentation: calls, flags, formats and result codes.
