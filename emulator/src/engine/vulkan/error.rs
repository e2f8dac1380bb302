//! Vulkan's result codes, as the engine's errors.

use ash::vk;

use crate::engine::EngineError;

pub(super) type Result<T = ()> = std::result::Result<T, EngineError>;

/// The back end cannot start, for a reason that a driver would cure.
pub(super) fn no_driver(reason: impl std::fmt::Display) -> EngineError {
    EngineError::Unavailable(format!(
        "{reason}; install a Vulkan driver (on Debian and Ubuntu: `apt install libvulkan1 mesa-vulkan-drivers`)"
    ))
}

impl From<vk::Result> for EngineError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfMemory,
            vk::Result::ERROR_OUT_OF_DATE_KHR => Self::OutOfDate,
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::Window("it is gone".into()),
            vk::Result::ERROR_NATIVE_WINDOW_IN_USE_KHR => Self::Window("another swap chain has it".into()),
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_driver("the Vulkan loader finds no driver"),
            other => Self::Unavailable(format!("Vulkan failed with {other:?}")),
        }
    }
}
