//! The SPIR-V capabilities that fgt can declare: what each needs of SPIR-V, which targets have it,
//! and what a Vulkan application must enable for it.

use spirv::Capability;

use super::{SpirvVersion, Target};

pub struct CapabilityRow {
    /// The feature in users' words, to follow "does not have".
    pub what: &'static str,
    /// The extension that has it, if SPIR-V 1.0 does not.
    pub extension: Option<&'static Extension>,
    /// The lowest version that can have it. Among Vulkan targets, that alone decides.
    pub lowest: SpirvVersion,
    /// `VULKAN`, `OPENGL` and `WGPU`.
    apis: u8,
    /// A member of one of Vulkan's feature structures. It is empty if there is none, or if that
    /// depends on the use.
    pub feature: &'static str,
}

pub struct Extension {
    pub name: &'static str,
    /// The SPIR-V version that took it in.
    pub core: Option<SpirvVersion>,
    /// The Vulkan device extension that allows it.
    pub device: &'static str,
}

const VULKAN: u8 = 1;
const OPENGL: u8 = 2;
const WGPU: u8 = 4;

macro_rules! optional {
    ($type:ident _) => {
        None
    };
    ($type:ident $variant:ident) => {
        Some($type::$variant)
    };
}

macro_rules! extensions {
    ($($constant:ident $name:literal $core:tt $device:literal,)+) => {
        impl Extension {
            $(pub const $constant: &Extension = &Extension {
                name: $name,
                core: optional!(SpirvVersion $core),
                device: $device,
            };)+
        }
    };
}

extensions! {
    STORAGE_CLASS "SPV_KHR_storage_buffer_storage_class" V1_3 "VK_KHR_storage_buffer_storage_class",
    STORAGE_16 "SPV_KHR_16bit_storage" V1_3 "VK_KHR_16bit_storage",
    STORAGE_8 "SPV_KHR_8bit_storage" V1_5 "VK_KHR_8bit_storage",
    DRAW_PARAMETERS "SPV_KHR_shader_draw_parameters" V1_3 "VK_KHR_shader_draw_parameters",
    MULTIVIEW "SPV_KHR_multiview" V1_3 "VK_KHR_multiview",
    DEVICE_GROUP "SPV_KHR_device_group" V1_3 "VK_KHR_device_group",
    INDEXING "SPV_EXT_descriptor_indexing" V1_5 "VK_EXT_descriptor_indexing",
    ADDRESSES "SPV_KHR_physical_storage_buffer" V1_5 "VK_KHR_buffer_device_address",
    MEMORY_MODEL "SPV_KHR_vulkan_memory_model" V1_5 "VK_KHR_vulkan_memory_model",
    VIEWPORT_LAYER "SPV_EXT_shader_viewport_index_layer" _ "VK_EXT_shader_viewport_index_layer",
    DEMOTE "SPV_EXT_demote_to_helper_invocation" V1_6 "VK_EXT_shader_demote_to_helper_invocation",
    NON_SEMANTIC "SPV_KHR_non_semantic_info" V1_6 "VK_KHR_shader_non_semantic_info",
    DOT_PRODUCT "SPV_KHR_integer_dot_product" V1_6 "VK_KHR_shader_integer_dot_product",
    ROTATE "SPV_KHR_subgroup_rotate" _ "VK_KHR_shader_subgroup_rotate",
    DEPTH_COVERAGE "SPV_KHR_post_depth_coverage" _ "VK_EXT_post_depth_coverage",
    FULLY_COVERED "SPV_EXT_fragment_fully_covered" _ "VK_EXT_conservative_rasterization",
    STENCIL_EXPORT "SPV_EXT_shader_stencil_export" _ "VK_EXT_shader_stencil_export",
    BARYCENTRIC "SPV_KHR_fragment_shader_barycentric" _ "VK_KHR_fragment_shader_barycentric",
    SHADING_RATE "SPV_KHR_fragment_shading_rate" _ "VK_KHR_fragment_shading_rate",
    CLOCK "SPV_KHR_shader_clock" _ "VK_KHR_shader_clock",
    IMAGE_64 "SPV_EXT_shader_image_int64" _ "VK_EXT_shader_image_atomic_int64",
    FLOAT_ADD "SPV_EXT_shader_atomic_float_add" _ "VK_EXT_shader_atomic_float",
    HALF_ADD "SPV_EXT_shader_atomic_float16_add" _ "VK_EXT_shader_atomic_float2",
    FLOAT_MIN_MAX "SPV_EXT_shader_atomic_float_min_max" _ "VK_EXT_shader_atomic_float2",
    MESH "SPV_EXT_mesh_shader" _ "VK_EXT_mesh_shader",
    RAY_TRACING "SPV_KHR_ray_tracing" _ "VK_KHR_ray_tracing_pipeline",
    RAY_QUERY "SPV_KHR_ray_query" _ "VK_KHR_ray_query",
    CULL_MASK "SPV_KHR_ray_cull_mask" _ "VK_KHR_ray_tracing_maintenance1",
    INTERLOCK "SPV_EXT_fragment_shader_interlock" _ "VK_EXT_fragment_shader_interlock",
    QUAD_CONTROL "SPV_KHR_quad_control" _ "VK_KHR_shader_quad_control",
    DERIVATIVES "SPV_KHR_compute_shader_derivatives" _ "VK_KHR_compute_shader_derivatives",
    COOPERATIVE "SPV_KHR_cooperative_matrix" _ "VK_KHR_cooperative_matrix",
    SHARED_BLOCKS "SPV_KHR_workgroup_memory_explicit_layout" _ "VK_KHR_workgroup_memory_explicit_layout",
    UNTYPED "SPV_KHR_untyped_pointers" _ "VK_KHR_shader_untyped_pointers",
    HEAP "SPV_EXT_descriptor_heap" _ "VK_EXT_descriptor_heap",
    CLUSTERS "SPV_NV_cluster_acceleration_structure" _ "VK_NV_cluster_acceleration_structure",
    PROCESSING "SPV_QCOM_image_processing" _ "VK_QCOM_image_processing",
    MOTION_BLUR "SPV_NV_ray_tracing_motion_blur" _ "VK_NV_ray_tracing_motion_blur",
    POSITION_FETCH "SPV_KHR_ray_tracing_position_fetch" _ "VK_KHR_ray_tracing_position_fetch",
}

macro_rules! capabilities {
    ($($extension:tt $lowest:ident { $($capability:ident [$($api:ident)+] $what:literal $feature:literal,)+ })+) => {
        impl CapabilityRow {
            /// The row of `capability`, if fgt can declare it.
            pub fn of(capability: Capability) -> Option<&'static CapabilityRow> {
                match capability {
                    $($(Capability::$capability => Some(&CapabilityRow {
                        what: $what,
                        extension: optional!(Extension $extension),
                        lowest: SpirvVersion::$lowest,
                        apis: $($api)|+,
                        feature: $feature,
                    }),)+)+
                    _ => None,
                }
            }
        }
    };
}

capabilities! {
    _ V1_0 {
        Shader [VULKAN OPENGL WGPU] "shaders" "",
        Geometry [VULKAN OPENGL WGPU] "geometry shaders" "geometryShader",
        GeometryPointSize [VULKAN OPENGL] "point sizes in geometry shaders" "shaderTessellationAndGeometryPointSize",
        GeometryStreams [VULKAN OPENGL] "geometry streams" "geometryStreams",
        TransformFeedback [VULKAN OPENGL] "transform feedback" "transformFeedback",
        Tessellation [VULKAN OPENGL] "tessellation shaders" "tessellationShader",
        TessellationPointSize [VULKAN OPENGL] "point sizes in tessellation shaders" "shaderTessellationAndGeometryPointSize",
        Int8 [VULKAN] "8-bit integers" "shaderInt8",
        Int16 [VULKAN] "16-bit integers" "shaderInt16",
        Int64 [VULKAN OPENGL WGPU] "64-bit integers" "shaderInt64",
        Int64Atomics [VULKAN WGPU] "64-bit atomics" "",
        Float16 [VULKAN WGPU] "16-bit floats" "shaderFloat16",
        Float64 [VULKAN OPENGL WGPU] "64-bit floats" "shaderFloat64",
        ClipDistance [VULKAN OPENGL WGPU] "clip distances" "shaderClipDistance",
        CullDistance [VULKAN OPENGL] "cull distances" "shaderCullDistance",
        MultiViewport [VULKAN OPENGL] "several viewports" "multiViewport",
        SampleRateShading [VULKAN OPENGL WGPU] "shading by sample" "sampleRateShading",
        InterpolationFunction [VULKAN OPENGL] "interpolation functions" "sampleRateShading",
        DerivativeControl [VULKAN OPENGL WGPU] "fine and coarse derivatives" "",
        Sampled1D [VULKAN OPENGL WGPU] "1D textures" "",
        Image1D [VULKAN OPENGL WGPU] "1D images" "",
        SampledRect [OPENGL] "rectangle textures" "",
        ImageRect [OPENGL] "rectangle images" "",
        SampledBuffer [VULKAN OPENGL] "texel buffers" "",
        ImageBuffer [VULKAN OPENGL] "storage texel buffers" "",
        SampledCubeArray [VULKAN OPENGL WGPU] "cube array textures" "imageCubeArray",
        ImageCubeArray [VULKAN OPENGL] "cube array images" "imageCubeArray",
        StorageImageMultisample [VULKAN OPENGL] "multisampled images" "shaderStorageImageMultisample",
        ImageMSArray [VULKAN OPENGL] "multisampled array images" "shaderStorageImageMultisample",
        InputAttachment [VULKAN] "subpass inputs" "",
        StorageImageExtendedFormats [VULKAN OPENGL WGPU] "extended image formats" "",
        StorageImageReadWithoutFormat [VULKAN] "reads from an image without a format" "shaderStorageImageReadWithoutFormat",
        StorageImageWriteWithoutFormat [VULKAN OPENGL] "writes to an image without a format" "shaderStorageImageWriteWithoutFormat",
        ImageQuery [VULKAN OPENGL WGPU] "texture queries" "",
        ImageGatherExtended [VULKAN OPENGL] "gathers with variable offsets" "shaderImageGatherExtended",
        SparseResidency [VULKAN] "sparse textures" "shaderResourceResidency",
        MinLod [VULKAN] "level-of-detail clamps" "shaderResourceMinLod",
        UniformBufferArrayDynamicIndexing [VULKAN OPENGL] "variable indices into uniform buffers" "shaderUniformBufferArrayDynamicIndexing",
        StorageBufferArrayDynamicIndexing [VULKAN OPENGL] "variable indices into storage buffers" "shaderStorageBufferArrayDynamicIndexing",
        SampledImageArrayDynamicIndexing [VULKAN OPENGL] "variable indices into textures" "shaderSampledImageArrayDynamicIndexing",
        StorageImageArrayDynamicIndexing [VULKAN OPENGL] "variable indices into images" "shaderStorageImageArrayDynamicIndexing",
    }
    _ V1_3 {
        GroupNonUniform [VULKAN WGPU] "subgroups" "",
        GroupNonUniformVote [VULKAN WGPU] "subgroup votes" "",
        GroupNonUniformArithmetic [VULKAN WGPU] "subgroup arithmetic" "",
        GroupNonUniformBallot [VULKAN WGPU] "subgroup ballots" "",
        GroupNonUniformShuffle [VULKAN WGPU] "subgroup shuffles" "",
        GroupNonUniformShuffleRelative [VULKAN WGPU] "relative subgroup shuffles" "",
        GroupNonUniformClustered [VULKAN] "clustered subgroup operations" "",
        GroupNonUniformQuad [VULKAN] "quad operations" "",
    }
    _ V1_5 {
        ShaderLayer [VULKAN] "`gl_layer` before the geometry stage" "shaderOutputLayer",
        ShaderViewportIndex [VULKAN] "`gl_viewport_index` before the geometry stage" "shaderOutputViewportIndex",
    }
    STORAGE_16 V1_0 {
        StorageBuffer16BitAccess [VULKAN WGPU] "16-bit values in storage buffers" "storageBuffer16BitAccess",
        UniformAndStorageBuffer16BitAccess [VULKAN WGPU] "16-bit values in uniform buffers" "uniformAndStorageBuffer16BitAccess",
        StoragePushConstant16 [VULKAN] "16-bit push constants" "storagePushConstant16",
        StorageInputOutput16 [VULKAN] "16-bit inputs and outputs" "storageInputOutput16",
    }
    STORAGE_8 V1_0 {
        StorageBuffer8BitAccess [VULKAN] "8-bit values in storage buffers" "storageBuffer8BitAccess",
        UniformAndStorageBuffer8BitAccess [VULKAN] "8-bit values in uniform buffers" "uniformAndStorageBuffer8BitAccess",
        StoragePushConstant8 [VULKAN] "8-bit push constants" "storagePushConstant8",
    }
    INDEXING V1_0 {
        ShaderNonUniform [VULKAN] "indices into descriptors that differ between invocations" "",
        RuntimeDescriptorArray [VULKAN WGPU] "arrays of descriptors without a length" "runtimeDescriptorArray",
        InputAttachmentArrayDynamicIndexing [VULKAN] "variable indices into subpass inputs" "shaderInputAttachmentArrayDynamicIndexing",
        UniformTexelBufferArrayDynamicIndexing [VULKAN] "variable indices into texel buffers" "shaderUniformTexelBufferArrayDynamicIndexing",
        StorageTexelBufferArrayDynamicIndexing [VULKAN] "variable indices into storage texel buffers" "shaderStorageTexelBufferArrayDynamicIndexing",
        UniformBufferArrayNonUniformIndexing [VULKAN] "non-uniform indices into uniform buffers" "shaderUniformBufferArrayNonUniformIndexing",
        StorageBufferArrayNonUniformIndexing [VULKAN] "non-uniform indices into storage buffers" "shaderStorageBufferArrayNonUniformIndexing",
        SampledImageArrayNonUniformIndexing [VULKAN] "non-uniform indices into textures" "shaderSampledImageArrayNonUniformIndexing",
        StorageImageArrayNonUniformIndexing [VULKAN] "non-uniform indices into images" "shaderStorageImageArrayNonUniformIndexing",
        InputAttachmentArrayNonUniformIndexing [VULKAN] "non-uniform indices into subpass inputs" "shaderInputAttachmentArrayNonUniformIndexing",
        UniformTexelBufferArrayNonUniformIndexing [VULKAN] "non-uniform indices into texel buffers" "shaderUniformTexelBufferArrayNonUniformIndexing",
        StorageTexelBufferArrayNonUniformIndexing [VULKAN] "non-uniform indices into storage texel buffers" "shaderStorageTexelBufferArrayNonUniformIndexing",
    }
    DRAW_PARAMETERS V1_0 { DrawParameters [VULKAN OPENGL] "draw parameters" "shaderDrawParameters", }
    MULTIVIEW V1_0 { MultiView [VULKAN WGPU] "multiview" "multiview", }
    DEVICE_GROUP V1_0 { DeviceGroup [VULKAN] "device groups" "", }
    ADDRESSES V1_0 { PhysicalStorageBufferAddresses [VULKAN] "buffer addresses" "bufferDeviceAddress", }
    MEMORY_MODEL V1_3 {
        VulkanMemoryModel [VULKAN] "the Vulkan memory model" "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope [VULKAN] "the Vulkan memory model" "vulkanMemoryModelDeviceScope",
    }
    VIEWPORT_LAYER V1_0 { ShaderViewportIndexLayerEXT [VULKAN OPENGL] "layers and viewports before the geometry stage" "", }
    DEMOTE V1_0 { DemoteToHelperInvocation [VULKAN] "demotion to a helper invocation" "shaderDemoteToHelperInvocation", }
    DOT_PRODUCT V1_0 {
        DotProduct [VULKAN] "integer dot products" "shaderIntegerDotProduct",
        DotProductInput4x8Bit [VULKAN] "integer dot products" "shaderIntegerDotProduct",
        DotProductInputAll [VULKAN] "integer dot products" "shaderIntegerDotProduct",
        DotProductInput4x8BitPacked [VULKAN] "integer dot products" "shaderIntegerDotProduct",
    }
    ROTATE V1_3 { GroupNonUniformRotateKHR [VULKAN] "subgroup rotations" "shaderSubgroupRotate", }
    DEPTH_COVERAGE V1_0 { SampleMaskPostDepthCoverage [VULKAN OPENGL] "`post_depth_coverage`" "", }
    FULLY_COVERED V1_0 { FragmentFullyCoveredEXT [VULKAN] "inner coverage" "", }
    STENCIL_EXPORT V1_0 { StencilExportEXT [VULKAN OPENGL] "stencil outputs" "", }
    BARYCENTRIC V1_0 { FragmentBarycentricKHR [VULKAN WGPU] "barycentric coordinates" "fragmentShaderBarycentric", }
    SHADING_RATE V1_0 { FragmentShadingRateKHR [VULKAN] "shading rates" "pipelineFragmentShadingRate", }
    CLOCK V1_0 { ShaderClockKHR [VULKAN] "shader clocks" "", }
    IMAGE_64 V1_0 { Int64ImageEXT [VULKAN] "64-bit images" "shaderImageInt64Atomics", }
    FLOAT_ADD V1_0 {
        AtomicFloat32AddEXT [VULKAN WGPU] "atomic addition of floats" "",
        AtomicFloat64AddEXT [VULKAN] "atomic addition of 64-bit floats" "",
    }
    HALF_ADD V1_0 { AtomicFloat16AddEXT [VULKAN] "atomic addition of 16-bit floats" "", }
    FLOAT_MIN_MAX V1_0 {
        AtomicFloat16MinMaxEXT [VULKAN] "atomic minimum and maximum of floats" "",
        AtomicFloat32MinMaxEXT [VULKAN] "atomic minimum and maximum of floats" "",
        AtomicFloat64MinMaxEXT [VULKAN] "atomic minimum and maximum of floats" "",
    }
    MESH V1_4 { MeshShadingEXT [VULKAN] "task and mesh shaders" "meshShader", }
    RAY_TRACING V1_4 { RayTracingKHR [VULKAN] "ray tracing pipelines" "rayTracingPipeline", }
    RAY_QUERY V1_4 { RayQueryKHR [VULKAN] "ray queries" "rayQuery", }
    _ V1_4 { RayTraversalPrimitiveCullingKHR [VULKAN] "culling rays by primitive" "rayTraversalPrimitiveCulling", }
    CULL_MASK V1_4 { RayCullMaskKHR [VULKAN] "`gl_cull_mask`" "rayTracingMaintenance1", }
    INTERLOCK V1_0 {
        FragmentShaderPixelInterlockEXT [VULKAN] "fragment interlocks" "fragmentShaderPixelInterlock",
        FragmentShaderSampleInterlockEXT [VULKAN] "fragment interlocks" "fragmentShaderSampleInterlock",
    }
    QUAD_CONTROL V1_3 {
        QuadControlKHR [VULKAN] "quad control" "shaderQuadControl",
    }
    DERIVATIVES V1_0 {
        ComputeDerivativeGroupQuadsKHR [VULKAN] "derivatives in workgroups" "computeDerivativeGroupQuads",
        ComputeDerivativeGroupLinearKHR [VULKAN] "derivatives in workgroups" "computeDerivativeGroupLinear",
    }
    COOPERATIVE V1_3 {
        CooperativeMatrixKHR [VULKAN] "cooperative matrices" "cooperativeMatrix",
    }
    SHARED_BLOCKS V1_4 {
        WorkgroupMemoryExplicitLayoutKHR [VULKAN] "`shared` blocks" "workgroupMemoryExplicitLayout",
        WorkgroupMemoryExplicitLayout8BitAccessKHR [VULKAN] "`shared` blocks" "workgroupMemoryExplicitLayout8BitAccess",
        WorkgroupMemoryExplicitLayout16BitAccessKHR [VULKAN] "`shared` blocks" "workgroupMemoryExplicitLayout16BitAccess",
    }
    UNTYPED V1_4 {
        UntypedPointersKHR [VULKAN] "descriptor heaps" "shaderUntypedPointers",
    }
    HEAP V1_4 {
        DescriptorHeapEXT [VULKAN] "descriptor heaps" "descriptorHeap",
    }
    CLUSTERS V1_4 {
        RayTracingClusterAccelerationStructureNV [VULKAN] "clusters" "clusterAccelerationStructure",
    }
    PROCESSING V1_4 {
        TextureSampleWeightedQCOM [VULKAN] "image processing" "textureSampleWeighted",
        TextureBoxFilterQCOM [VULKAN] "image processing" "textureBoxFilter",
        TextureBlockMatchQCOM [VULKAN] "image processing" "textureBlockMatch",
    }
    MOTION_BLUR V1_4 {
        RayTracingMotionBlurNV [VULKAN] "motion blur" "rayTracingMotionBlur",
    }
    POSITION_FETCH V1_4 {
        RayTracingPositionFetchKHR [VULKAN] "the vertex positions of a hit" "rayTracingPositionFetch",
        RayQueryPositionFetchKHR [VULKAN] "the vertex positions of a hit" "rayTracingPositionFetch",
    }
}

impl CapabilityRow {
    pub fn is_in(&self, target: Target) -> bool {
        let api = match target {
            Target::OpenGl45 => OPENGL,
            Target::Wgpu => WGPU,
            _ => VULKAN,
        };
        self.apis & api != 0 && self.lowest as u8 <= target.highest_spirv() as u8
    }

    /// The first target that has it: the lowest Vulkan version, if any does.
    pub fn lowest_target(&self) -> Option<Target> {
        Target::ALL.iter().copied().find(|&target| self.is_in(target))
    }
}
