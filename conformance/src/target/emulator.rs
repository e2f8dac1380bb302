//! The emulator as a target.

use super::{Target, TargetError, TargetSpec};

pub(super) fn open(spec: &TargetSpec) -> Result<Box<dyn Target>, TargetError> {
    Err(TargetError::Unavailable(format!("the {spec} target is not built yet")))
}
