//! What a Vulkan application must enable: features, the extensions that bring them, and the device
//! extensions that those depend on, less what the target's version has taken in.

use spirv::Capability;

use super::Reflection;
use crate::config::Target::{self, Vulkan11, Vulkan12, Vulkan13, Vulkan14};
use crate::config::capability::{CapabilityRow, Extension};

const ACCELERATION: &str = "VK_KHR_acceleration_structure";
const STORAGE_CLASS: &str = "VK_KHR_storage_buffer_storage_class";

/// The version that took a device extension in, and the device extensions that it depends on.
fn facts(extension: &str) -> (Option<Target>, &'static [&'static str]) {
    match extension {
        STORAGE_CLASS
        | "VK_KHR_device_group"
        | "VK_KHR_maintenance2"
        | "VK_KHR_maintenance3"
        | "VK_KHR_multiview"
        | "VK_KHR_relaxed_block_layout"
        | "VK_KHR_shader_draw_parameters" => (Some(Vulkan11), &[]),
        "VK_KHR_16bit_storage" => (Some(Vulkan11), &[STORAGE_CLASS]),
        "VK_EXT_scalar_block_layout"
        | "VK_KHR_shader_atomic_int64"
        | "VK_KHR_shader_float16_int8"
        | "VK_KHR_shader_subgroup_extended_types"
        | "VK_KHR_uniform_buffer_standard_layout"
        | "VK_KHR_vulkan_memory_model" => (Some(Vulkan12), &[]),
        "VK_KHR_8bit_storage" => (Some(Vulkan12), &[STORAGE_CLASS]),
        "VK_EXT_descriptor_indexing" => (Some(Vulkan12), &["VK_KHR_maintenance3"]),
        "VK_KHR_buffer_device_address" => (Some(Vulkan12), &["VK_KHR_device_group"]),
        "VK_KHR_create_renderpass2" => {
            (Some(Vulkan12), &["VK_KHR_multiview", "VK_KHR_maintenance2"])
        }
        "VK_EXT_shader_demote_to_helper_invocation"
        | "VK_KHR_dynamic_rendering"
        | "VK_KHR_format_feature_flags2"
        | "VK_KHR_shader_integer_dot_product"
        | "VK_KHR_shader_non_semantic_info"
        | "VK_KHR_zero_initialize_workgroup_memory" => (Some(Vulkan13), &[]),
        "VK_KHR_shader_subgroup_rotate" => (Some(Vulkan14), &[]),
        "VK_KHR_maintenance5" => (Some(Vulkan14), &["VK_KHR_dynamic_rendering"]),
        "VK_EXT_descriptor_heap" => (None, &["VK_KHR_maintenance5"]),
        "VK_EXT_shader_atomic_float2" => (None, &["VK_EXT_shader_atomic_float"]),
        "VK_KHR_fragment_shading_rate" => (None, &["VK_KHR_create_renderpass2"]),
        "VK_KHR_shader_quad_control" => {
            (None, &["VK_KHR_vulkan_memory_model", "VK_KHR_shader_maximal_reconvergence"])
        }
        "VK_KHR_ray_query"
        | "VK_KHR_ray_tracing_maintenance1"
        | "VK_KHR_ray_tracing_pipeline"
        | "VK_KHR_ray_tracing_position_fetch"
        | "VK_NV_cluster_acceleration_structure" => (None, &[ACCELERATION]),
        ACCELERATION => (None, &["VK_KHR_deferred_host_operations"]),
        "VK_NV_ray_tracing_motion_blur" => (None, &["VK_KHR_ray_tracing_pipeline"]),
        "VK_QCOM_image_processing" => (None, &["VK_KHR_format_feature_flags2"]),
        _ => (None, &[]),
    }
}

/// The extension that has a feature, where no SPIR-V extension leads to it.
fn extension_of(feature: &str) -> Option<&'static str> {
    Some(match feature {
        "accelerationStructure" => ACCELERATION,
        "geometryStreams" | "transformFeedback" => "VK_EXT_transform_feedback",
        "scalarBlockLayout" => "VK_EXT_scalar_block_layout",
        "shaderBufferFloat16Atomics" | "shaderSharedFloat16Atomics" => {
            "VK_EXT_shader_atomic_float2"
        }
        "shaderBufferFloat32Atomics"
        | "shaderBufferFloat64Atomics"
        | "shaderImageFloat32Atomics"
        | "shaderSharedFloat32Atomics"
        | "shaderSharedFloat64Atomics" => "VK_EXT_shader_atomic_float",
        "shaderBufferInt64Atomics" | "shaderSharedInt64Atomics" => "VK_KHR_shader_atomic_int64",
        "shaderFloat16" | "shaderInt8" => "VK_KHR_shader_float16_int8",
        "shaderSubgroupExtendedTypes" => "VK_KHR_shader_subgroup_extended_types",
        "shaderZeroInitializeWorkgroupMemory" => "VK_KHR_zero_initialize_workgroup_memory",
        "uniformBufferStandardLayout" => "VK_KHR_uniform_buffer_standard_layout",
        _ => return None,
    })
}

impl Reflection {
    /// Adds what a module needs for its capabilities, its SPIR-V extensions, and the features that
    /// neither shows.
    pub(crate) fn need_module(
        &mut self,
        capabilities: &[Capability],
        extensions: &[&'static Extension],
        features: &[&'static str],
    ) {
        for &capability in capabilities {
            if let Some(row) = CapabilityRow::of(capability) {
                self.need_feature(row.feature);
            }
        }
        for feature in features {
            self.need_feature(feature);
        }
        for extension in extensions {
            self.need_extension(extension.device);
        }
    }

    /// An empty name stands for no feature.
    pub(super) fn need_feature(&mut self, feature: &'static str) {
        if feature.is_empty() || !self.is_vulkan() || self.features.contains(&feature) {
            return;
        }
        self.features.push(feature);
        if let Some(extension) = extension_of(feature) {
            self.need_extension(extension);
        }
    }

    pub(super) fn need_extension(&mut self, extension: &'static str) {
        let (core, dependencies) = facts(extension);
        let is_core = matches!(core, Some(core) if core as u8 <= self.target as u8);
        if is_core || !self.is_vulkan() || self.extensions.contains(&extension) {
            return;
        }
        self.extensions.push(extension);
        for dependency in dependencies {
            self.need_extension(dependency);
        }
    }

    fn is_vulkan(&self) -> bool {
        !matches!(self.target, Target::OpenGl45 | Target::Wgpu)
    }
}
