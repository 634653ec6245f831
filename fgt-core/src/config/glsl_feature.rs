//! What each version of GLSL has: from which version on, and through which extension before that.

use super::GlslVersion;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::error;

/// The first version that has it, or 0; and the first that has it through an extension.
struct Way(u16, Option<(u16, &'static str)>);

pub struct Feature {
    what: &'static str,
    desktop: Way,
    es: Way,
    /// Where Vulkan differs: its first version, or 999 if none, and the extension or nothing.
    vulkan: Option<(u16, &'static str)>,
}

macro_rules! features {
    ($(
        $name:ident $what:literal
        $desktop:literal $(($desktop_from:literal $desktop_extension:literal))?
        $es:literal $(($es_from:literal $es_extension:literal))?
        $([$vulkan_from:literal $vulkan_extension:literal])?;
    )+) => {$(
        pub static $name: Feature = Feature {
            what: $what,
            desktop: Way($desktop, features!(@ $($desktop_from $desktop_extension)?)),
            es: Way($es, features!(@ $($es_from $es_extension)?)),
            vulkan: features!(@ $($vulkan_from $vulkan_extension)?),
        };
    )+};
    (@) => { None };
    (@ $from:literal $extension:literal) => { Some(($from, $extension)) };
}

features! {
    // Stages.
    GEOMETRY "geometry shaders" 150 320 (310 "GL_EXT_geometry_shader");
    INVOCATIONS "instanced geometry shaders" 400 (150 "GL_ARB_gpu_shader5") 310;
    STREAMS "geometry streams" 400 (150 "GL_ARB_gpu_shader5") 0;
    TESSELLATION "tessellation shaders" 400 (150 "GL_ARB_tessellation_shader") 320 (310 "GL_EXT_tessellation_shader");
    COMPUTE "compute shaders" 430 (420 "GL_ARB_compute_shader") 310;
    MESH "task and mesh shaders" 0 0 [320 "GL_EXT_mesh_shader"];
    RAY_TRACING "ray tracing" 0 0 [460 "GL_EXT_ray_tracing"];
    RAY_QUERY "ray queries" 0 0 [460 "GL_EXT_ray_query"];
    POSITION_FETCH "the vertex positions of a hit" 0 0 [460 "GL_EXT_ray_tracing_position_fetch"];
    CULL_MASK "`gl_cull_mask`" 0 0 [460 "GL_EXT_ray_cull_mask"];
    EARLY_TESTS "`early_fragment_tests`" 420 (130 "GL_ARB_shader_image_load_store") 310;
    DEPTH_COVERAGE "`post_depth_coverage`" 0 (140 "GL_ARB_post_depth_coverage") 0 (310 "GL_EXT_post_depth_coverage");
    DEPTH_LAYOUT "conservative depth" 420 0;
    DERIVED_SIZE "a workgroup size computed from specialization constants" 440 0 [999 ""];

    // Types and operators.
    MODERN "`switch`, `in`, `out` and the functions that came with them" 130 300;
    UNSIGNED "unsigned integers" 130 300;
    BITWISE "operations on the bits of integers" 130 300;
    ARRAY_VALUES "arrays as values" 120 300;
    OBLONG "matrices that are not square" 120 300;
    NESTED_ARRAYS "arrays of arrays" 430 (120 "GL_ARB_arrays_of_arrays") 310;
    DOUBLE "64-bit floats" 400 (150 "GL_ARB_gpu_shader_fp64") 0;
    INT64 "64-bit integers" 0 (400 "GL_ARB_gpu_shader_int64") 0 [0 "GL_EXT_shader_explicit_arithmetic_types_int64"];
    INT16 "16-bit integers" 0 0 [0 "GL_EXT_shader_explicit_arithmetic_types_int16"];
    INT8 "8-bit integers" 0 0 [0 "GL_EXT_shader_explicit_arithmetic_types_int8"];
    FLOAT16 "16-bit floats" 0 0 [0 "GL_EXT_shader_explicit_arithmetic_types_float16"];
    ADDRESSES "buffer addresses" 0 0 [320 "GL_EXT_buffer_reference"];
    ADDRESS_HALVES "buffer addresses" 0 0 [320 "GL_EXT_buffer_reference_uvec2"];
    PRECISE "`precise`" 400 (150 "GL_ARB_gpu_shader5") 320 (310 "GL_EXT_gpu_shader5");
    LOOP_HINTS "advice about loops" 0 0 [0 "GL_EXT_control_flow_attributes"];

    // Functions.
    FLOAT_BITS "the bits of floats" 330 (130 "GL_ARB_shader_bit_encoding") 300;
    INVERSE "`inverse`" 140 300;
    DETERMINANT "`determinant`" 150 300;
    FMA "`fma`" 400 320;
    BIT_FUNCTIONS "this function" 400 310;
    PACKING "16-bit packing" 420 (130 "GL_ARB_shading_language_packing") 300;
    INTEGER_MIX "`mix` on integers" 450 310;
    DERIVATIVES "derivatives" 110 300 (100 "GL_OES_standard_derivatives");
    DERIVATIVE_CONTROL "fine and coarse derivatives" 450 (400 "GL_ARB_derivative_control") 0;
    INTERPOLATE_AT "interpolation functions" 400 (150 "GL_ARB_gpu_shader5") 320 (300 "GL_OES_shader_multisample_interpolation");
    DEMOTE "demotion to a helper invocation" 0 (140 "GL_EXT_demote_to_helper_invocation") 0 (310 "GL_EXT_demote_to_helper_invocation");
    PRINTF "`debug_printf`" 0 0 [450 "GL_EXT_debug_printf"];
    MEMORY_BARRIER "memory barriers" 420 310;
    BUFFER_BARRIER "this barrier" 430 (420 "GL_ARB_compute_shader") 310;
    SCOPES "memory scopes" 0 0 [0 "GL_KHR_memory_scope_semantics"];
    INT64_ATOMICS "64-bit atomics" 0 0 [0 "GL_EXT_shader_atomic_int64"];
    FLOAT_ATOMICS "atomic operations on floats" 0 0 [0 "GL_EXT_shader_atomic_float"];
    FLOAT_ATOMICS_2 "this atomic operation on floats" 0 0 [0 "GL_EXT_shader_atomic_float2"];
    SUBGROUP "subgroups" 0 (430 "GL_KHR_shader_subgroup_basic") 0 (310 "GL_KHR_shader_subgroup_basic");
    SUBGROUP_VOTE "subgroups" 0 (430 "GL_KHR_shader_subgroup_vote") 0 (310 "GL_KHR_shader_subgroup_vote");
    SUBGROUP_BALLOT "subgroups" 0 (430 "GL_KHR_shader_subgroup_ballot") 0 (310 "GL_KHR_shader_subgroup_ballot");
    SUBGROUP_SHUFFLE "subgroups" 0 (430 "GL_KHR_shader_subgroup_shuffle") 0 (310 "GL_KHR_shader_subgroup_shuffle");
    SUBGROUP_RELATIVE "subgroups" 0 (430 "GL_KHR_shader_subgroup_shuffle_relative") 0 (310 "GL_KHR_shader_subgroup_shuffle_relative");
    SUBGROUP_ARITHMETIC "subgroups" 0 (430 "GL_KHR_shader_subgroup_arithmetic") 0 (310 "GL_KHR_shader_subgroup_arithmetic");
    SUBGROUP_CLUSTERED "subgroups" 0 (430 "GL_KHR_shader_subgroup_clustered") 0 (310 "GL_KHR_shader_subgroup_clustered");
    SUBGROUP_QUAD "subgroups" 0 (430 "GL_KHR_shader_subgroup_quad") 0 (310 "GL_KHR_shader_subgroup_quad");
    SUBGROUP_INT8 "subgroups" 0 0 [0 "GL_EXT_shader_subgroup_extended_types_int8"];
    SUBGROUP_INT16 "subgroups" 0 0 [0 "GL_EXT_shader_subgroup_extended_types_int16"];
    SUBGROUP_INT64 "64-bit integers across subgroups" 0 0 [0 "GL_EXT_shader_subgroup_extended_types_int64"];
    SUBGROUP_FLOAT16 "subgroups" 0 0 [0 "GL_EXT_shader_subgroup_extended_types_float16"];
    SUBGROUP_ROTATE "subgroup rotations" 0 0 [0 "GL_KHR_shader_subgroup_rotate"];
    QUAD_CONTROL "control of quads" 0 0 [0 "GL_EXT_shader_quad_control"];
    RECONVERGENCE "maximal reconvergence" 0 0 [0 "GL_EXT_maximal_reconvergence"];
    UNIFORM_FLOW "uniform control flow in subgroups" 0 0 [0 "GL_EXT_subgroup_uniform_control_flow"];
    MESH_DERIVATIVES "derivatives in this stage" 0 0 [450 "GL_KHR_compute_shader_derivatives"];
    COMPUTE_DERIVATIVES "derivatives in this stage" 0 (450 "GL_NV_compute_shader_derivatives") 0 (320 "GL_NV_compute_shader_derivatives");
    INTERLOCK "fragment interlocks" 0 (420 "GL_ARB_fragment_shader_interlock") 0;
    CLOCK "shader clocks" 0 (140 "GL_ARB_shader_clock") 0;
    REALTIME_CLOCK "the device's clock" 0 (450 "GL_EXT_shader_realtime_clock") 0;
    DOT_PRODUCT "integer dot products" 0 0 [450 "GL_EXT_integer_dot_product"];
    COOPERATIVE "cooperative matrices" 0 0 [450 "GL_KHR_cooperative_matrix"];
    MOTION_BLUR "motion blur" 0 0 [460 "GL_NV_ray_tracing_motion_blur"];
    NULL_INITIALIZER "shared variables that start as zero" 0 0 [0 "GL_EXT_null_initializer"];
    GROUP_VOTE "votes among invocations" 460 0 [999 ""];
    CLUSTERS "clusters in acceleration structures" 0 0 [460 "GL_NV_cluster_acceleration_structure"];
    IMAGE_PROCESSING "this image processing" 0 0 [0 "GL_QCOM_image_processing"];

    // Resources.
    BLOCKS "uniform blocks" 140 300;
    BLOCK_NAMES "uniform blocks with instance names" 150 300;
    STORAGE "storage buffers" 430 (400 "GL_ARB_shader_storage_buffer_object") 310;
    BINDINGS "bindings" 420 310;
    OFFSETS "explicit offsets" 440 0 [0 ""];
    SCALAR_LAYOUT "scalar layout" 0 0 [0 "GL_EXT_scalar_block_layout"];
    DYNAMIC_INDEX "variable indices into arrays of resources" 400 (150 "GL_ARB_gpu_shader5") 320 (310 "GL_EXT_gpu_shader5");
    DYNAMIC_STORAGE "variable indices into arrays of images and storage buffers" 130 0 [0 ""];
    NON_UNIFORM "indices into resources that differ between invocations" 0 0 [0 "GL_EXT_nonuniform_qualifier"];
    RUNTIME_ARRAYS "arrays of resources without a length" 0 0 [0 "GL_EXT_nonuniform_qualifier"];
    HEAPS "descriptor heaps" 0 0 [450 "GL_EXT_descriptor_heap"];
    SAMPLERLESS "textures without samplers" 0 0 [0 "GL_EXT_samplerless_texture_functions"];
    TEXTURE_1D "1D textures" 110 0;
    TEXTURE_3D "3D textures" 110 300 (100 "GL_OES_texture_3D");
    TEXTURE_RECT "rectangle textures" 140 (110 "GL_ARB_texture_rectangle") 0;
    TEXTURE_BUFFER "texel buffers" 140 320 (310 "GL_EXT_texture_buffer");
    TEXTURE_KINDS "this kind of texture" 130 300;
    SHADOW "shadow samplers" 110 300 (100 "GL_EXT_shadow_samplers");
    CUBE_ARRAY "cube array textures" 400 (130 "GL_ARB_texture_cube_map_array") 320 (310 "GL_EXT_texture_cube_map_array");
    MULTISAMPLE "multisampled textures" 150 310;
    MULTISAMPLE_ARRAY "multisampled array textures" 150 320 (310 "GL_OES_texture_storage_multisample_2d_array");
    TEXTURE_LOD "sampling at a chosen level in this stage" 130 (110 "GL_ARB_shader_texture_lod") 300 (100 "GL_EXT_shader_texture_lod");
    SHADOW_LOD "this way to sample a shadow texture" 0 (130 "GL_EXT_texture_shadow_lod") 0 (300 "GL_EXT_texture_shadow_lod");
    GATHER "gathers" 400 (150 "GL_ARB_gpu_shader5") 310;
    GATHER_OFFSETS "gathers with these offsets" 400 (150 "GL_ARB_gpu_shader5") 320 (310 "GL_EXT_gpu_shader5");
    QUERY_LOD "`texture_query_lod`" 400 0;
    QUERY_LEVELS "`texture_query_levels`" 430 (130 "GL_ARB_texture_query_levels") 0;
    QUERY_SAMPLES "a way to count samples" 450 (150 "GL_ARB_shader_texture_image_samples") 0;
    SPARSE "sparse textures" 0 (450 "GL_ARB_sparse_texture2") 0;
    MIN_LOD "level-of-detail clamps" 0 (450 "GL_ARB_sparse_texture_clamp") 0;
    IMAGES "storage images" 420 (130 "GL_ARB_shader_image_load_store") 310;
    DESKTOP_IMAGES "this kind of storage image" 130 0;
    IMAGE_SIZE "`image_size`" 430 (420 "GL_ARB_shader_image_size") 310;
    IMAGE_ATOMICS "image atomics" 130 320 (310 "GL_OES_shader_image_atomic");
    IMAGE_INT64 "64-bit images" 0 0 [450 "GL_EXT_shader_image_int64"];
    ANY_FORMAT "reads from an image without a format" 0 (130 "GL_EXT_shader_image_load_formatted") 0;
    PIXEL_LOCAL "pixel local storage" 0 0 (300 "GL_EXT_shader_pixel_local_storage") [999 ""];

    // Inputs and outputs.
    LOCATIONS "locations" 330 300;
    VARYING_LOCATIONS "locations" 410 310;
    VARYING_BLOCKS "blocks of varyings" 150 0;
    BUILT_IN_BLOCKS "a way to declare `gl_PerVertex` again" 410 (150 "GL_ARB_separate_shader_objects") 310;
    COMPONENTS "`component`" 440 (140 "GL_ARB_enhanced_layouts") 0;
    FEEDBACK "transform feedback in the shader" 440 (140 "GL_ARB_enhanced_layouts") 0;
    INTEGER_VARYINGS "inputs and outputs that are not floats" 130 300;
    COMPOSITE_VARYINGS "structs as inputs and outputs" 150 300;
    NESTED_VARYINGS "arrays and structs inside one another as inputs and outputs" 150 0;
    DOUBLE_ATTRIBUTES "64-bit vertex inputs" 410 (150 "GL_ARB_vertex_attrib_64bit") 0;
    FLAT "`flat`" 130 300;
    NOPERSPECTIVE "`noperspective`" 130 0 (300 "GL_NV_shader_noperspective_interpolation");
    CENTROID "`centroid`" 120 300;
    INVARIANT "`invariant`" 120 100;
    DUAL_SOURCE "dual-source blending" 330 0 (300 "GL_EXT_blend_func_extended");
    DRAW_BUFFERS "several colour outputs" 110 300 (100 "GL_EXT_draw_buffers");
    VERTEX_ID "the index of the vertex" 130 300;
    INSTANCE_ID "the index of the instance" 140 300;
    DRAW_PARAMETERS "draw parameters" 460 (140 "GL_ARB_shader_draw_parameters") 0;
    CLIP_DISTANCE "clip distances" 130 0 (300 "GL_EXT_clip_cull_distance");
    CULL_DISTANCE "cull distances" 450 (130 "GL_ARB_cull_distance") 0 (300 "GL_EXT_clip_cull_distance");
    FRAGMENT_LAYER "layers and viewports in the fragment stage" 430 (150 "GL_ARB_fragment_layer_viewport") 320 (310 "GL_EXT_geometry_shader");
    EARLY_LAYER "layers and viewports before the geometry stage" 0 (410 "GL_ARB_shader_viewport_layer_array") 0;
    VIEWPORTS "several viewports" 410 (150 "GL_ARB_viewport_array") 0 (320 "GL_OES_viewport_array");
    GEOMETRY_POINTS "point sizes in geometry shaders" 150 0 (310 "GL_EXT_geometry_point_size");
    TESSELLATION_POINTS "point sizes in tessellation shaders" 150 0 (310 "GL_EXT_tessellation_point_size");
    POINT_COORD "`gl_point_coord`" 120 100;
    FRAG_DEPTH "`gl_frag_depth`" 110 300 (100 "GL_EXT_frag_depth");
    SAMPLE_VARIABLES "shading by sample" 400 320 (300 "GL_OES_sample_variables");
    HELPER "`gl_helper_invocation`" 450 310;
    FULLY_COVERED "inner coverage" 0 (430 "GL_NV_conservative_raster_underestimation") 0;
    STENCIL_EXPORT "stencil outputs" 0 (140 "GL_ARB_shader_stencil_export") 0;
    MULTIVIEW "multiview" 0 0 [0 "GL_EXT_multiview"];
    DEVICE_GROUP "device groups" 0 0 [0 "GL_EXT_device_group"];
    BARYCENTRIC "barycentric coordinates" 0 (450 "GL_EXT_fragment_shader_barycentric") 0 (320 "GL_EXT_fragment_shader_barycentric");
    SHADING_RATE "shading rates" 0 0 [0 "GL_EXT_fragment_shading_rate"];
}

impl GlslVersion {
    /// The extension that gives `feature`, or nothing if none is needed. `None` if there is no way.
    pub(crate) fn way_to(self, feature: &Feature) -> Option<&'static str> {
        let number = self.number();
        if let (true, Some((from, extension))) = (self.is_vulkan(), feature.vulkan) {
            return if number >= from { Some(extension) } else { None };
        }
        match *if self.is_es() { &feature.es } else { &feature.desktop } {
            Way(core @ 1.., _) if number >= core => Some(""),
            Way(_, Some((from, extension))) if number >= from => Some(extension),
            _ => None,
        }
    }

    /// Whether it has `feature` with no extension.
    pub(crate) fn has(self, feature: &Feature) -> bool {
        matches!(self.way_to(feature), Some(extension) if extension.is_empty())
    }

    /// The error for a use of `feature`.
    pub(crate) fn lacks(self, feature: &Feature, span: Span) -> Box<Diagnostic> {
        let mut fitting = None;
        for &other in GlslVersion::ALL {
            let is_kin = other.is_es() == self.is_es() && other as u8 > self as u8;
            if other.way_to(feature).is_some() && (is_kin || fitting.is_none()) {
                fitting = Some(other);
                if is_kin {
                    break;
                }
            }
        }
        let error = self.cannot_have(feature.what, span);
        match fitting {
            Some(other) => error.help(&format!("GLSL `{other}` has this")),
            None => error,
        }
    }

    pub(crate) fn cannot_have(self, what: &str, span: Span) -> Box<Diagnostic> {
        error!(UnsupportedByTarget, span, "GLSL `{self}` does not have {what}")
    }
}
