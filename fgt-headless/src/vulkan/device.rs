//! Opens a Vulkan 1.3 device with every shader feature that it has, under the validation layer if
//! that is installed.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, nv, vk};
use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};

use crate::Result;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// How the error starts when the device lacks an extension or a feature.
pub const LACKS: &str = "the Vulkan device lacks ";

/// A device with one queue.
pub struct Gpu {
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The extensions that are enabled.
    pub extensions: Vec<&'static CStr>,
    /// The structs of features that are enabled, as ash prints them.
    features: String,
    pub(super) queue: vk::Queue,
    pub(super) commands: vk::CommandBuffer,
    pool: vk::CommandPool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    messages: Arc<Mutex<Vec<String>>>,
    entry: ash::Entry,
}

impl Gpu {
    /// Opens the first device that can draw.
    pub fn open() -> Result<Gpu> {
        Gpu::open_with(Severity::WARNING | Severity::ERROR)
    }

    /// The same, but only the validation layer's errors fail a call. It warns of much that is legal.
    pub fn open_without_warnings() -> Result<Gpu> {
        Gpu::open_with(Severity::ERROR)
    }

    fn open_with(severity: Severity) -> Result<Gpu> {
        let entry = unsafe { ash::Entry::load() }?;
        let layers = unsafe { entry.enumerate_instance_layer_properties() }?;
        let validate =
            layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let (layer, mut wanted) = ([VALIDATION_LAYER.as_ptr()], Vec::new());
        if validate {
            info = info.enabled_layer_names(&layer);
            wanted.push(ext::debug_utils::NAME.as_ptr());
        }
        // The loader hides MoltenVK from a program that does not ask for it.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let portability = khr::portability_enumeration::NAME;
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
            wanted.push(portability.as_ptr());
        }
        let info = info.enabled_extension_names(&wanted);
        let instance = unsafe { entry.create_instance(&info, None) }?;
        let messages = Arc::default();
        let messenger =
            validate.then(|| listen(&entry, &instance, severity, &messages)).transpose()?;

        let (physical, family) = choose(&instance)?;
        let (device, extensions, features) = create_device(&instance, physical, family)?;
        let queue = unsafe { device.get_device_queue(family, 0) };
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        let pool = unsafe { device.create_command_pool(&info, None) }?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        Ok(Gpu {
            instance,
            physical,
            device,
            extensions,
            features,
            queue,
            commands,
            pool,
            messenger,
            messages,
            entry,
        })
    }

    /// Whether the validation layer is on.
    pub fn is_validated(&self) -> bool {
        self.messenger.is_some()
    }

    /// Fails unless the device has `extension`.
    pub fn require(&self, extension: &CStr) -> Result {
        if self.extensions.contains(&extension) {
            return Ok(());
        }
        Err(format!("{LACKS}{}", extension.to_string_lossy()).into())
    }

    /// Fails unless the device has the feature with this name in Vulkan, such as `shaderFloat16`.
    pub fn require_feature(&self, name: &str) -> Result {
        // ash has no look-up by name, and spells its fields in snake case.
        if self.features.replace('_', "").contains(&format!(" {}: 1", name.to_lowercase())) {
            return Ok(());
        }
        Err(format!("{LACKS}{name}").into())
    }

    /// Fails with all that the validation layer has said since the last check.
    pub fn check(&self) -> Result {
        let messages = std::mem::take(&mut *self.messages.lock().unwrap());
        // Every feature of the device is on, so a module breaks these rules only if it needs more.
        let needs_more = |it: &&String| it.contains("-pCode-08740") || it.contains("-pCode-08742");
        if let Some(message) = messages.iter().find(needs_more) {
            return Err(format!("{LACKS}what a module needs: {message}").into());
        }
        if messages.is_empty() { Ok(()) } else { Err(messages.join("\n").into()) }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

/// Has the validation layer's messages of this severity put in `messages`.
fn listen(
    entry: &ash::Entry,
    instance: &ash::Instance,
    severity: Severity,
    messages: &Arc<Mutex<Vec<String>>>,
) -> Result<vk::DebugUtilsMessengerEXT> {
    unsafe extern "system" fn record(
        _: Severity,
        _: Kind,
        data: *const vk::DebugUtilsMessengerCallbackDataEXT,
        messages: *mut c_void,
    ) -> vk::Bool32 {
        let (data, messages) = unsafe { (&*data, &*messages.cast::<Mutex<Vec<String>>>()) };
        let parts = unsafe { [data.message_id_name_as_c_str(), data.message_as_c_str()] };
        let [id, text] = parts.map(|part| part.unwrap_or_default().to_string_lossy());
        messages.lock().unwrap().push(format!("{id}: {text}"));
        vk::FALSE
    }

    let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(severity)
        .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
        .pfn_user_callback(Some(record))
        .user_data(Arc::as_ptr(messages).cast_mut().cast());
    let utils = ext::debug_utils::Instance::new(entry, instance);
    Ok(unsafe { utils.create_debug_utils_messenger(&info, None) }?)
}

/// The first Vulkan 1.3 device, and its queue family for graphics and compute.
fn choose(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32)> {
    let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    for physical in unsafe { instance.enumerate_physical_devices() }? {
        let version = unsafe { instance.get_physical_device_properties(physical) }.api_version;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        if version >= vk::API_VERSION_1_3
            && let Some(family) = families.iter().position(|it| it.queue_flags.contains(wanted))
        {
            return Ok((physical, family as u32));
        }
    }
    Err("there is no Vulkan 1.3 device".into())
}

fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
) -> Result<(ash::Device, Vec<&'static CStr>, String)> {
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let mut extensions = Vec::new();
    let mut enable = |name: &'static CStr| {
        let found = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        extensions.extend(found.then_some(name));
        found
    };
    enable(khr::deferred_host_operations::NAME);
    enable(khr::portability_subset::NAME);
    enable(ext::post_depth_coverage::NAME);
    enable(khr::shader_maximal_reconvergence::NAME);
    enable(ext::shader_stencil_export::NAME);
    let has_derivatives = enable(c"VK_KHR_compute_shader_derivatives");

    let mut features = vk::PhysicalDeviceFeatures2::default();
    let mut printed = format!("{:?}", unsafe { instance.get_physical_device_features(physical) });
    macro_rules! ask_for {
        ($($features:ident $(if $vendor:ident::$extension:ident)?,)+) => {$(
            let mut next = vk::$features::default();
            if true $(&& enable($vendor::$extension::NAME))? {
                let mut copy = vk::$features::default();
                let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut copy);
                unsafe { instance.get_physical_device_features2(physical, &mut query) };
                printed += &format!("{copy:?}");
                features = features.push_next(&mut next);
            }
        )+};
    }
    ask_for! {
        PhysicalDeviceVulkan11Features,
        PhysicalDeviceVulkan12Features,
        PhysicalDeviceVulkan13Features,
        PhysicalDeviceAccelerationStructureFeaturesKHR if khr::acceleration_structure,

        PhysicalDeviceCooperativeMatrixFeaturesKHR if khr::cooperative_matrix,
        PhysicalDeviceFragmentShaderBarycentricFeaturesKHR if khr::fragment_shader_barycentric,
        PhysicalDeviceFragmentShaderInterlockFeaturesEXT if ext::fragment_shader_interlock,
        PhysicalDeviceFragmentShadingRateFeaturesKHR if khr::fragment_shading_rate,
        PhysicalDeviceMeshShaderFeaturesEXT if ext::mesh_shader,
        PhysicalDeviceRayQueryFeaturesKHR if khr::ray_query,
        PhysicalDeviceRayTracingMaintenance1FeaturesKHR if khr::ray_tracing_maintenance1,
        PhysicalDeviceRayTracingPipelineFeaturesKHR if khr::ray_tracing_pipeline,
        PhysicalDeviceRayTracingPositionFetchFeaturesKHR if khr::ray_tracing_position_fetch,
        PhysicalDeviceShaderAtomicFloatFeaturesEXT if ext::shader_atomic_float,
        PhysicalDeviceShaderAtomicFloat2FeaturesEXT if ext::shader_atomic_float2,
        PhysicalDeviceShaderClockFeaturesKHR if khr::shader_clock,
        PhysicalDeviceShaderImageAtomicInt64FeaturesEXT if ext::shader_image_atomic_int64,
        PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR if khr::shader_maximal_reconvergence,
        PhysicalDeviceShaderQuadControlFeaturesKHR if khr::shader_quad_control,
        PhysicalDeviceShaderSubgroupRotateFeaturesKHR if khr::shader_subgroup_rotate,
        PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR if khr::shader_subgroup_uniform_control_flow,
        PhysicalDeviceTransformFeedbackFeaturesEXT if ext::transform_feedback,
        PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR if khr::workgroup_memory_explicit_layout,
    }
    // Both extensions have this one structure.
    let mut derivatives = vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV::default();
    if has_derivatives || enable(nv::compute_shader_derivatives::NAME) {
        features = features.push_next(&mut derivatives);
    }
    unsafe { instance.get_physical_device_features2(physical, &mut features) };

    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
    let queues = [queue.queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .push_next(&mut features);
    Ok((unsafe { instance.create_device(physical, &info, None) }?, extensions, printed))
}
