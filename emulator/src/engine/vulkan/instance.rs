//! The Vulkan instance, and the validation layer that watches it in tests.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;

use super::error::{Result, no_driver};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Each of these that the loader has is turned on, since the instance is made before any window is known.
const WINDOW_EXTENSIONS: [&CStr; 6] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    ext::metal_surface::NAME,
];

type Complaints = Mutex<Vec<String>>;

pub(super) struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    /// Those of [`WINDOW_EXTENSIONS`] that are on.
    pub(super) window_extensions: Vec<&'static CStr>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the layer holds its address.
    complaints: Box<Complaints>,
}

impl Instance {
    pub(super) fn new() -> Result<Self> {
        // SAFETY: the system's Vulkan loader is sound to load, and `entry` outlives all that is made from it.
        let entry =
            unsafe { ash::Entry::load() }.map_err(|error| no_driver(format!("there is no Vulkan loader ({error})")))?;
        // SAFETY: the call has no precondition.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        // Where there is no compositor to find, Mesa looks for one all the same, and prints an error.
        let wayland = ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        let wanted = |name: &&CStr| lists(&offered, name) && (wayland || *name != khr::wayland_surface::NAME);
        let window_extensions: Vec<_> = WINDOW_EXTENSIONS.into_iter().filter(wanted).collect();
        let mut extensions: Vec<_> = window_extensions.iter().map(|name| name.as_ptr()).collect();
        let validates = should_validate(&entry)?;

        let application = vk::ApplicationInfo::default().engine_name(c"flipcheck").api_version(vk::API_VERSION_1_1);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let synchronisation = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&synchronisation);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validates {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: all that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }?;
        let mut instance = Self { entry, raw, window_extensions, messenger: None, complaints: Box::default() };
        instance.messenger = validates.then(|| instance.listen()).transpose()?;
        Ok(instance)
    }

    /// Whether surfaces can be made on this kind of display.
    pub(super) fn serves(&self, display: RawDisplayHandle) -> bool {
        // SAFETY: ash-window lists static C strings.
        let is_on = |&name| self.window_extensions.contains(&unsafe { CStr::from_ptr(name) });
        ash_window::enumerate_required_extensions(display).is_ok_and(|needed| needed.iter().all(is_on))
    }

    fn listen(&self) -> Result<vk::DebugUtilsMessengerEXT> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(record_complaint))
            .user_data(std::ptr::from_ref::<Complaints>(&self.complaints).cast_mut().cast());
        // SAFETY: the extension is on, and `drop` destroys the messenger before the list that it writes to.
        Ok(unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) }?)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }

    pub(super) fn validates(&self) -> bool {
        self.messenger.is_some()
    }

    /// Panics with whatever the validation layer has said, which it cannot do from inside the layer.
    pub(super) fn assert_valid(&self) {
        if self.validates() && !std::thread::panicking() {
            let said = std::mem::take(&mut *self.complaints.lock().unwrap_or_else(PoisonError::into_inner));
            assert!(said.is_empty(), "Vulkan validation:\n{}", said.join("\n"));
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each child holds the instance alive, so none is left but the messenger.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
        self.assert_valid();
    }
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn should_validate(entry: &ash::Entry) -> Result<bool> {
    if !cfg!(test) && std::env::var_os("FLIPCHECK_NO_SKIP").is_none() {
        return Ok(false);
    }
    // SAFETY: the call has no precondition.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }?;
    let installed = layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
    // Wine shows a program no layers, so the Windows build cannot insist.
    if !installed && !cfg!(windows) {
        flipcheck_api::testing::skip("the Vulkan validation layer (`apt install vulkan-validationlayers`)");
    }
    Ok(installed)
}

unsafe extern "system" fn record_complaint(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    complaints: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (message, complaints) = unsafe { ((*data).message_as_c_str(), &*complaints.cast::<Complaints>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    complaints.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}
