//! Holds a target to the model.
