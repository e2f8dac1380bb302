//! The compute kernels. Each is compiled for the device when it is first used.

use std::ffi::CStr;
use std::io::Cursor;
use std::sync::OnceLock;

use ash::vk;

use super::error::Result;

/// A job's parameters, its target, and up to three buffers that it reads.
pub(super) const BINDINGS: usize = 5;

/// An entry point in `shaders/`.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Paint,
    Copy,
    Stretch,
    Convert,
}

impl Kernel {
    /// The invocations in a workgroup, across and down, as its shader declares them.
    pub(super) const fn group(self) -> [u32; 2] {
        match self {
            Self::Paint | Self::Copy => [32, 4],
            Self::Stretch | Self::Convert => [32, 1],
        }
    }

    fn code(self) -> (&'static CStr, &'static [u8]) {
        match self {
            Self::Paint => (c"paint", include_bytes!(concat!(env!("OUT_DIR"), "/paint.spv"))),
            Self::Copy => (c"copy", include_bytes!(concat!(env!("OUT_DIR"), "/copy.spv"))),
            Self::Stretch => (c"stretch", include_bytes!(concat!(env!("OUT_DIR"), "/stretch.spv"))),
            Self::Convert => (c"convert", include_bytes!(concat!(env!("OUT_DIR"), "/convert.spv"))),
        }
    }
}

pub(super) const fn descriptor_type(binding: usize) -> vk::DescriptorType {
    if binding == 0 { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER }
}

#[derive(Default)]
pub(super) struct Pipelines {
    set: vk::DescriptorSetLayout,
    pub(super) layout: vk::PipelineLayout,
    compiled: [OnceLock<Result<vk::Pipeline>>; 4],
}

impl Pipelines {
    /// Makes the layout that every kernel shares.
    pub(super) fn lay_out(&mut self, device: &ash::Device) -> Result {
        let bindings: [_; BINDINGS] = std::array::from_fn(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding as u32)
                .descriptor_type(descriptor_type(binding))
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        });
        let pushed = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
        let set = vk::DescriptorSetLayoutCreateInfo::default().flags(pushed).bindings(&bindings);
        // SAFETY: the device has push descriptors, and `destroy` frees whichever of these were made.
        unsafe {
            self.set = device.create_descriptor_set_layout(&set, None)?;
            let sets = [self.set];
            self.layout =
                device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
        }
        Ok(())
    }

    pub(super) fn get(&self, device: &ash::Device, kernel: Kernel) -> Result<vk::Pipeline> {
        self.compiled[kernel as usize].get_or_init(|| self.compile(device, kernel)).clone()
    }

    fn compile(&self, device: &ash::Device, kernel: Kernel) -> Result<vk::Pipeline> {
        let (name, bytes) = kernel.code();
        let words = ash::util::read_spv(&mut Cursor::new(bytes)).expect("the build wrote SPIR-V");
        // SAFETY: the build validated the code, which uses only the layout's bindings. A pipeline outlives its module.
        unsafe {
            let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(name);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            Ok(made.map_err(|(_, result)| result)?[0])
        }
    }

    /// # Safety
    /// `device` made these, and no work that uses them is left.
    pub(super) unsafe fn destroy(&mut self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        unsafe {
            for pipeline in self.compiled.iter_mut().filter_map(|compiled| compiled.take()?.ok()) {
                device.destroy_pipeline(pipeline, None);
            }
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set, None);
        }
    }
}
