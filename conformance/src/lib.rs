//! Model-check, fuzz and judge Direct3D 9 and 9Ex presentation.
