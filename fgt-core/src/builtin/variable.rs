//! The built-in variables.
//!
//! None stands in a block: GLSL's `gl_in[i].gl_Position` is the array `gl_in.gl_position`. Two rows
//! may be one SPIR-V built-in, as `gl_vertex_id` and `gl_vertex_index` are; a module declares it once.

use spirv::{BuiltIn, Capability};

use super::table::{ALL, FRAGMENT, GEOMETRY, MESH, WORKGROUP};
use crate::base::hash::NameIndex;
use crate::base::source::Span;
use crate::base::stage::Stage::{self, *};
use crate::base::stage::Stages;
use crate::types::{Array, Length, Type, Types};

/// A built-in variable: a row of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable(pub u16);

/// Among which invocations an input has one value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uniformity {
    /// All of a draw, a workgroup or a launch of rays: it is dynamically uniform.
    Uniform,
    /// All of a patch in the tessellation control stage, which is enough for a barrier.
    Patch,
    Divergent,
}

pub(super) struct Row {
    #[cfg(test)]
    pub doc: &'static str,
    pub name: &'static str,
    /// The suffix of GLSL's name.
    #[cfg_attr(not(feature = "c-family"), allow(dead_code, reason = "it is in every row"))]
    glsl: &'static str,
    pub element: &'static str,
    /// `Some(0)` is an array as long as the shader needs.
    pub length: Option<u32>,
    inputs: Stages,
    outputs: Stages,
    spirv: BuiltIn,
    capability: Capability,
    facts: u8,
}

/// An array with an element for each vertex or primitive.
const ARRAYED: u8 = 1;
const PER_PRIMITIVE: u8 = 2 | ARRAYED;
const PATCH: u8 = 4;
const UNIFORM: u8 = 8;
const PATCH_UNIFORM: u8 = 16;
/// In ray tracing stages, it may change during an invocation.
const VOLATILE: u8 = 32;

const NONE: Stages = Stages::NONE;
const VERTEX: Stages = Stages::of(&[Vertex]);
const CONTROL: Stages = Stages::of(&[TessControl]);
const EVALUATION: Stages = Stages::of(&[TessEvaluation]);
const TESSELLATION: Stages = CONTROL.union(EVALUATION);
const AFTER_VERTEX: Stages = TESSELLATION.union(GEOMETRY);
const BEFORE_RASTER: Stages = Stages::of(&[Vertex, TessEvaluation, Geometry]);
const DRAWING: Stages = Stages::of(&[Vertex, Task, Mesh]);
const VIEWING: Stages = AFTER_VERTEX.union(Stages::of(&[Vertex, Mesh, Fragment]));
const INSTANCED: Stages = CONTROL.union(GEOMETRY);
const RATED: Stages = VERTEX.union(GEOMETRY);
const HIT: Stages = Stages::of(&[AnyHit, ClosestHit]);
const OBJECT: Stages = Stages::of(&[AnyHit, ClosestHit, Intersection]);
const RAY: Stages = OBJECT.union(Stages::of(&[Miss]));
const LAUNCHED: Stages = RAY.union(Stages::of(&[RayGeneration, Callable]));
const PRIMITIVE: Stages = TESSELLATION.union(FRAGMENT).union(OBJECT);
const INSTANCE: Stages = VERTEX.union(OBJECT);

macro_rules! variables {
    ($(
        #[doc = $doc:literal] $name:literal $(as $glsl:literal)?: $element:ident $([$length:literal])?,
        $inputs:ident -> $outputs:ident, $spirv:ident $capability:ident $($fact:ident)*;
    )+) => {
        pub(super) static ROWS: &[Row] = &[$(Row {
            #[cfg(test)]
            doc: $doc,
            name: $name,
            glsl: concat!($($glsl)?),
            element: stringify!($element),
            length: ($(Some($length),)? None::<u32>,).0,
            inputs: $inputs,
            outputs: $outputs,
            spirv: BuiltIn::$spirv,
            capability: Capability::$capability,
            facts: 0 $(| $fact)*,
        }),+];
    };
}

variables! {
    /// The vertex's index, counting the draw's first vertex or vertex offset.
    "gl_vertex_index": i32, VERTEX -> NONE, VertexIndex Shader;
    /// The same, by OpenGL's name.
    "gl_vertex_id": i32, VERTEX -> NONE, VertexIndex Shader;
    /// The instance's index, counting the draw's first instance.
    "gl_instance_index": i32, VERTEX -> NONE, InstanceIndex Shader;
    /// The instance's position in the draw, from 0, or in the scene that a ray hit.
    "gl_instance_id": i32, INSTANCE -> NONE, InstanceId Shader;
    /// The draw's vertex offset. Without indices, its first vertex on Vulkan and 0 on OpenGL.
    "gl_base_vertex": i32, VERTEX -> NONE, BaseVertex DrawParameters UNIFORM;
    /// The draw's first instance.
    "gl_base_instance": i32, VERTEX -> NONE, BaseInstance DrawParameters UNIFORM;
    /// The draw's position in a multi-draw.
    "gl_draw_id": i32, DRAWING -> NONE, DrawIndex DrawParameters UNIFORM;
    /// The view of a multiview pass.
    "gl_view_index": i32, VIEWING -> NONE, ViewIndex MultiView PATCH_UNIFORM;
    /// The device's position in its group.
    "gl_device_index": i32, ALL -> NONE, DeviceIndex DeviceGroup UNIFORM;

    /// The vertex's position in clip space.
    "gl_position": vec4, NONE -> BEFORE_RASTER, Position Shader;
    /// A point's width in pixels.
    "gl_point_size": f32, NONE -> BEFORE_RASTER, PointSize Shader;
    /// Distances to planes. A primitive is cut off where one is negative.
    "gl_clip_distance": f32[0], FRAGMENT -> BEFORE_RASTER, ClipDistance ClipDistance;
    /// Distances to planes. A primitive is dropped if one is negative at all its vertices.
    "gl_cull_distance": f32[0], FRAGMENT -> BEFORE_RASTER, CullDistance CullDistance;
    /// The layer of the framebuffer.
    "gl_layer": i32, FRAGMENT -> BEFORE_RASTER, Layer Shader;
    /// The viewport.
    "gl_viewport_index": i32, FRAGMENT -> BEFORE_RASTER, ViewportIndex Shader;
    /// The primitive's position in the draw, or in the geometry that a ray hit.
    "gl_primitive_id": i32, PRIMITIVE -> GEOMETRY, PrimitiveId Shader PATCH_UNIFORM;
    /// The shading rate that the primitive asks for.
    "gl_primitive_shading_rate" as "EXT": i32, NONE -> RATED, PrimitiveShadingRateKHR FragmentShadingRateKHR;

    /// `gl_position` of each input vertex.
    "gl_in.gl_position": vec4, AFTER_VERTEX -> NONE, Position Shader ARRAYED;
    /// `gl_point_size` of each input vertex.
    "gl_in.gl_point_size": f32, AFTER_VERTEX -> NONE, PointSize Shader ARRAYED;
    /// `gl_clip_distance` of each input vertex.
    "gl_in.gl_clip_distance": f32[0], AFTER_VERTEX -> NONE, ClipDistance ClipDistance ARRAYED;
    /// `gl_cull_distance` of each input vertex.
    "gl_in.gl_cull_distance": f32[0], AFTER_VERTEX -> NONE, CullDistance CullDistance ARRAYED;
    /// `gl_position` of each output vertex.
    "gl_out.gl_position": vec4, NONE -> CONTROL, Position Shader ARRAYED;
    /// `gl_point_size` of each output vertex.
    "gl_out.gl_point_size": f32, NONE -> CONTROL, PointSize Shader ARRAYED;
    /// `gl_clip_distance` of each output vertex.
    "gl_out.gl_clip_distance": f32[0], NONE -> CONTROL, ClipDistance ClipDistance ARRAYED;
    /// `gl_cull_distance` of each output vertex.
    "gl_out.gl_cull_distance": f32[0], NONE -> CONTROL, CullDistance CullDistance ARRAYED;
    /// The output vertex of the patch, or the run of the geometry stage, that this invocation is.
    "gl_invocation_id": i32, INSTANCED -> NONE, InvocationId Shader;
    /// The input primitive's position in the draw.
    "gl_primitive_id_in": i32, GEOMETRY -> NONE, PrimitiveId Shader;
    /// How many vertices the input patch has.
    "gl_patch_vertices_in": i32, TESSELLATION -> NONE, PatchVertices Shader UNIFORM;
    /// How finely each edge is divided.
    "gl_tess_level_outer": f32[4], EVALUATION -> CONTROL, TessLevelOuter Shader PATCH;
    /// How finely the inside is divided.
    "gl_tess_level_inner": f32[2], EVALUATION -> CONTROL, TessLevelInner Shader PATCH;
    /// The vertex's position in the patch.
    "gl_tess_coord": vec3, EVALUATION -> NONE, TessCoord Shader;

    /// The position in pixels, the depth and 1 / w. The origin is at the top on Vulkan, at the bottom on OpenGL.
    "gl_frag_coord": vec4, FRAGMENT -> NONE, FragCoord Shader;
    /// Whether the primitive faces the viewer.
    "gl_front_facing": bool, FRAGMENT -> NONE, FrontFacing Shader;
    /// The position in a point, from 0 to 1.
    "gl_point_coord": vec2, FRAGMENT -> NONE, PointCoord Shader;
    /// Whether this invocation only serves derivatives. After `demote`, call `helper_invocation`.
    "gl_helper_invocation": bool, FRAGMENT -> NONE, HelperInvocation Shader;
    /// The sample. Reading it runs the stage once for each.
    "gl_sample_id": i32, FRAGMENT -> NONE, SampleId SampleRateShading;
    /// The sample's position in the pixel. Reading it runs the stage once for each.
    "gl_sample_position": vec2, FRAGMENT -> NONE, SamplePosition SampleRateShading;
    /// A bit for each sample that the primitive covers.
    "gl_sample_mask_in": i32[1], FRAGMENT -> NONE, SampleMask Shader;
    /// A bit for each sample to keep.
    "gl_sample_mask": i32[1], NONE -> FRAGMENT, SampleMask Shader;
    /// Replaces the fragment's depth.
    "gl_frag_depth": f32, NONE -> FRAGMENT, FragDepth Shader;
    /// Replaces the stencil reference.
    "gl_frag_stencil_ref" as "ARB": i32, NONE -> FRAGMENT, FragStencilRefEXT StencilExportEXT;
    /// The weights of the primitive's vertices.
    "gl_bary_coord" as "EXT": vec3, FRAGMENT -> NONE, BaryCoordKHR FragmentBarycentricKHR;
    /// The same, linear on the screen.
    "gl_bary_coord_no_persp" as "EXT": vec3, FRAGMENT -> NONE, BaryCoordNoPerspKHR FragmentBarycentricKHR;
    /// Whether the primitive covers all of the pixel, under conservative rasterization.
    "gl_frag_fully_covered" as "NV": bool, FRAGMENT -> NONE, FullyCoveredEXT FragmentFullyCoveredEXT;
    /// How many pixels the fragment covers, as `gl_shading_rate_flag` bits.
    "gl_shading_rate" as "EXT": i32, FRAGMENT -> NONE, ShadingRateKHR FragmentShadingRateKHR;

    /// How many workgroups were started.
    "gl_num_work_groups": uvec3, WORKGROUP -> NONE, NumWorkgroups Shader UNIFORM;
    /// The workgroup's position.
    "gl_work_group_id": uvec3, WORKGROUP -> NONE, WorkgroupId Shader UNIFORM;
    /// The invocation's position in its workgroup.
    "gl_local_invocation_id": uvec3, WORKGROUP -> NONE, LocalInvocationId Shader;
    /// The same as one number, with x changing fastest.
    "gl_local_invocation_index": u32, WORKGROUP -> NONE, LocalInvocationIndex Shader;
    /// `gl_work_group_id * gl_work_group_size + gl_local_invocation_id`.
    "gl_global_invocation_id": uvec3, WORKGROUP -> NONE, GlobalInvocationId Shader;

    /// How many subgroups the workgroup has.
    "gl_num_subgroups": u32, WORKGROUP -> NONE, NumSubgroups GroupNonUniform UNIFORM;
    /// The subgroup's position in the workgroup.
    "gl_subgroup_id": u32, WORKGROUP -> NONE, SubgroupId GroupNonUniform;
    /// How many invocations a subgroup has room for.
    "gl_subgroup_size": u32, ALL -> NONE, SubgroupSize GroupNonUniform PATCH_UNIFORM VOLATILE;
    /// The invocation's position in its subgroup.
    "gl_subgroup_invocation_id": u32, ALL -> NONE, SubgroupLocalInvocationId GroupNonUniform VOLATILE;
    /// A ballot of this invocation alone.
    "gl_subgroup_eq_mask": uvec4, ALL -> NONE, SubgroupEqMask GroupNonUniformBallot VOLATILE;
    /// A ballot of this invocation and those after it.
    "gl_subgroup_ge_mask": uvec4, ALL -> NONE, SubgroupGeMask GroupNonUniformBallot VOLATILE;
    /// A ballot of those after it.
    "gl_subgroup_gt_mask": uvec4, ALL -> NONE, SubgroupGtMask GroupNonUniformBallot VOLATILE;
    /// A ballot of this invocation and those before it.
    "gl_subgroup_le_mask": uvec4, ALL -> NONE, SubgroupLeMask GroupNonUniformBallot VOLATILE;
    /// A ballot of those before it.
    "gl_subgroup_lt_mask": uvec4, ALL -> NONE, SubgroupLtMask GroupNonUniformBallot VOLATILE;

    /// `gl_position` of each vertex.
    "gl_mesh_vertices.gl_position" as "EXT": vec4, NONE -> MESH, Position Shader ARRAYED;
    /// `gl_point_size` of each vertex.
    "gl_mesh_vertices.gl_point_size" as "EXT": f32, NONE -> MESH, PointSize Shader ARRAYED;
    /// `gl_clip_distance` of each vertex.
    "gl_mesh_vertices.gl_clip_distance" as "EXT": f32[0], NONE -> MESH, ClipDistance ClipDistance ARRAYED;
    /// `gl_cull_distance` of each vertex.
    "gl_mesh_vertices.gl_cull_distance" as "EXT": f32[0], NONE -> MESH, CullDistance CullDistance ARRAYED;
    /// `gl_primitive_id` of each primitive.
    "gl_mesh_primitives.gl_primitive_id" as "EXT": i32, NONE -> MESH, PrimitiveId Shader PER_PRIMITIVE;
    /// `gl_layer` of each primitive.
    "gl_mesh_primitives.gl_layer" as "EXT": i32, NONE -> MESH, Layer Shader PER_PRIMITIVE;
    /// `gl_viewport_index` of each primitive.
    "gl_mesh_primitives.gl_viewport_index" as "EXT": i32, NONE -> MESH, ViewportIndex Shader PER_PRIMITIVE;
    /// Whether to drop each primitive.
    "gl_mesh_primitives.gl_cull_primitive" as "EXT": bool, NONE -> MESH, CullPrimitiveEXT Shader PER_PRIMITIVE;
    /// `gl_primitive_shading_rate` of each primitive.
    "gl_mesh_primitives.gl_primitive_shading_rate" as "EXT": i32, NONE -> MESH, PrimitiveShadingRateKHR FragmentShadingRateKHR PER_PRIMITIVE;
    /// The vertex of each point.
    "gl_primitive_point_indices" as "EXT": u32, NONE -> MESH, PrimitivePointIndicesEXT Shader PER_PRIMITIVE;
    /// The vertices of each line.
    "gl_primitive_line_indices" as "EXT": uvec2, NONE -> MESH, PrimitiveLineIndicesEXT Shader PER_PRIMITIVE;
    /// The vertices of each triangle.
    "gl_primitive_triangle_indices" as "EXT": uvec3, NONE -> MESH, PrimitiveTriangleIndicesEXT Shader PER_PRIMITIVE;

    /// The position of the ray generation invocation in its launch.
    "gl_launch_id" as "EXT": uvec3, LAUNCHED -> NONE, LaunchIdKHR Shader;
    /// The size of the launch.
    "gl_launch_size" as "EXT": uvec3, LAUNCHED -> NONE, LaunchSizeKHR Shader UNIFORM;
    /// The ray's origin.
    "gl_world_ray_origin" as "EXT": vec3, RAY -> NONE, WorldRayOriginKHR Shader;
    /// The ray's direction.
    "gl_world_ray_direction" as "EXT": vec3, RAY -> NONE, WorldRayDirectionKHR Shader;
    /// Where the ray starts.
    "gl_ray_tmin" as "EXT": f32, RAY -> NONE, RayTminKHR Shader;
    /// Where the ray ends: at the nearest hit so far.
    "gl_ray_tmax" as "EXT": f32, RAY -> NONE, RayTmaxKHR Shader VOLATILE;
    /// The ray's flags.
    "gl_incoming_ray_flags" as "EXT": u32, RAY -> NONE, IncomingRayFlagsKHR Shader;
    /// The ray's mask.
    "gl_cull_mask" as "EXT": u32, RAY -> NONE, CullMaskKHR RayCullMaskKHR;
    /// The instance's custom index.
    "gl_instance_custom_index" as "EXT": i32, OBJECT -> NONE, InstanceCustomIndexKHR Shader;
    /// The geometry's position in the instance.
    "gl_geometry_index" as "EXT": i32, OBJECT -> NONE, RayGeometryIndexKHR Shader;
    /// The ray's origin in the instance's space.
    "gl_object_ray_origin" as "EXT": vec3, OBJECT -> NONE, ObjectRayOriginKHR Shader;
    /// The ray's direction in the instance's space.
    "gl_object_ray_direction" as "EXT": vec3, OBJECT -> NONE, ObjectRayDirectionKHR Shader;
    /// The instance's transform. GLSL's `3x4` form is its `transpose`.
    "gl_object_to_world" as "EXT": mat4x3, OBJECT -> NONE, ObjectToWorldKHR Shader;
    /// Its inverse.
    "gl_world_to_object" as "EXT": mat4x3, OBJECT -> NONE, WorldToObjectKHR Shader;
    /// How far along the ray the hit is.
    "gl_hit_t" as "EXT": f32, HIT -> NONE, RayTmaxKHR Shader;
    /// Which face of a triangle was hit, or the kind given to `report_intersection`.
    "gl_hit_kind" as "EXT": u32, HIT -> NONE, HitKindKHR Shader;
    /// The triangle's vertices in the instance's space.
    "gl_hit_triangle_vertex_positions" as "EXT": vec3[3], HIT -> NONE, HitTriangleVertexPositionsKHR RayTracingPositionFetchKHR;
    /// The cluster that a ray hit, or -1. From here on they are `EXTENSIONS`.
    "gl_cluster_id" as "NV": i32, HIT -> NONE, ClusterIDNV RayTracingClusterAccelerationStructureNV;
    /// The ray's moment in time.
    "gl_current_ray_time" as "NV": f32, RAY -> NONE, CurrentRayTimeNV RayTracingMotionBlurNV;
}

/// How many of the last rows only GLSL has.
const EXTENSIONS: usize = 2;

static INDEX: NameIndex<256> = {
    let (mut index, mut row) = (NameIndex::EMPTY, 0);
    while row < ROWS.len() {
        index.insert(ROWS[row].name, row);
        row += 1;
    }
    index
};

impl Variable {
    pub fn find(name: &str) -> Option<Variable> {
        Variable::find_any(name).filter(|variable| (variable.0 as usize) < ROWS.len() - EXTENSIONS)
    }

    /// As `find`, or one that `.fgt` lacks.
    pub fn find_any(name: &str) -> Option<Variable> {
        Some(Variable(INDEX.find(name, |row| ROWS[row].name)? as u16))
    }

    /// Every row.
    #[cfg(feature = "spirv-in")]
    pub fn with_extensions() -> impl Iterator<Item = Variable> {
        (0..ROWS.len() as u16).map(Variable)
    }

    pub fn all() -> impl Iterator<Item = Variable> {
        (0..(ROWS.len() - EXTENSIONS) as u16).map(Variable)
    }

    #[inline(always)]
    pub(super) fn row(self) -> &'static Row {
        &ROWS[self.0 as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Such as `gl_FragCoord` or `gl_MeshVerticesEXT.gl_Position`.
    #[cfg(any(test, feature = "c-family", feature = "glsl-out"))]
    pub fn glsl_name(self) -> String {
        let Row { name, glsl: suffix, .. } = *self.row();
        let Some((block, member)) = name.split_once('.') else {
            return super::camel_case(name) + suffix;
        };
        let block = if suffix.is_empty() { block.into() } else { super::camel_case(block) };
        let from_extension = matches!(member, "gl_cull_primitive" | "gl_primitive_shading_rate");
        block + suffix + "." + &super::camel_case(member) + if from_extension { suffix } else { "" }
    }

    pub fn ty(self, types: &mut Types) -> Type {
        let mut array = |element, count| {
            let length = if count == 0 { Length::Runtime } else { Length::Fixed(count) };
            let array = types.array(Array { element, length, stride: None }, Span::NONE);
            array.expect("the arrays of the table are small")
        };
        let mut ty = Type::from_name(self.row().element).expect("the table names real types");
        if let Some(count) = self.row().length {
            ty = array(ty, count);
        }
        if self.is_per_vertex() { array(ty, 0) } else { ty }
    }

    /// No stage has a variable both as an input and as an output.
    pub fn input_stages(self) -> Stages {
        self.row().inputs
    }

    pub fn output_stages(self) -> Stages {
        self.row().outputs
    }

    /// Whether it is an array with an element for each vertex or primitive.
    pub fn is_per_vertex(self) -> bool {
        self.row().facts & ARRAYED != 0
    }

    pub fn is_per_primitive(self) -> bool {
        self.row().facts & PER_PRIMITIVE == PER_PRIMITIVE
    }

    pub fn is_patch(self) -> bool {
        self.row().facts & PATCH != 0
    }

    /// Whether two reads in one invocation may differ, in some stage.
    pub fn may_change(self) -> bool {
        self.row().facts & VOLATILE != 0
    }

    /// Whether SPIR-V wants it decorated `Volatile` in this stage.
    pub fn is_volatile(self, stage: Stage) -> bool {
        match self.row().spirv {
            BuiltIn::RayTmaxKHR => stage == Intersection,
            // An invocation can move to another subgroup while it waits for a ray.
            _ => self.may_change() && LAUNCHED.contains(stage),
        }
    }

    pub fn uniformity(self) -> Uniformity {
        match self.row().facts & (UNIFORM | PATCH_UNIFORM) {
            UNIFORM => Uniformity::Uniform,
            PATCH_UNIFORM => Uniformity::Patch,
            _ => Uniformity::Divergent,
        }
    }

    /// The built-in that holds it. See also `base_instances`.
    pub fn spirv(self, stage: Stage, opengl: bool) -> BuiltIn {
        match self.row().spirv {
            BuiltIn::VertexIndex if opengl => BuiltIn::VertexId,
            BuiltIn::InstanceIndex if opengl => BuiltIn::InstanceId,
            BuiltIn::InstanceId if !opengl && stage == Vertex => BuiltIn::InstanceIndex,
            builtin => builtin,
        }
    }

    /// How many times `gl_base_instance` must be added to `spirv`'s built-in: -1, 0 or 1. Vulkan's
    /// instance number counts it and OpenGL's does not, but a name means the same on both.
    pub fn base_instances(self, stage: Stage, opengl: bool) -> i8 {
        match self.row().spirv {
            BuiltIn::InstanceIndex if opengl => 1,
            BuiltIn::InstanceId if !opengl && stage == Vertex => -1,
            _ => 0,
        }
    }

    /// What it needs besides the stage's own capability; `Shader` if nothing.
    pub fn capability(self, stage: Stage) -> Capability {
        use BuiltIn::{Layer, PointSize, PrimitiveId, ViewportIndex};
        match (self.row().spirv, stage) {
            (PointSize, Geometry) => Capability::GeometryPointSize,
            (PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
            (Layer | PrimitiveId, Fragment) => Capability::Geometry,
            (ViewportIndex, Geometry | Fragment) => Capability::MultiViewport,
            (Layer | ViewportIndex, Vertex | TessEvaluation) => {
                Capability::ShaderViewportIndexLayerEXT
            }
            _ => self.row().capability,
        }
    }
}
