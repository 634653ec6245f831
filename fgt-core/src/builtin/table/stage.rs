//! What belongs to particular stages: fragments, geometry, meshes and rays. And printing.

use super::words::*;

sections! {
    /// Fragments
    Convergent FRAGMENT Shader {
        (x: T) -> T where F16 | F32 | ANY; {
            /// How much `x` changes from one pixel to the next along x.
            "dfdx" as "dFdx" Spirv(Op::DPdx),
            /// The same along y.
            "dfdy" as "dFdy" Spirv(Op::DPdy),
            /// `abs(dfdx(x)) + abs(dfdy(x))`.
            "fwidth" Spirv(Op::Fwidth),
        }
    }
    Convergent FRAGMENT DerivativeControl {
        (x: T) -> T where F16 | F32 | ANY; {
            /// `dfdx` in this pixel's own row.
            "dfdx_fine" as "dFdxFine" Spirv(Op::DPdxFine),
            /// `dfdy` in this pixel's own column.
            "dfdy_fine" as "dFdyFine" Spirv(Op::DPdyFine),
            /// `fwidth` from the fine derivatives.
            "fwidth_fine" Spirv(Op::FwidthFine),
            /// A `dfdx` that the whole quad may share.
            "dfdx_coarse" as "dFdxCoarse" Spirv(Op::DPdxCoarse),
            /// A `dfdy` that the whole quad may share.
            "dfdy_coarse" as "dFdyCoarse" Spirv(Op::DPdyCoarse),
            /// `fwidth` from the coarse derivatives.
            "fwidth_coarse" Spirv(Op::FwidthCoarse),
        }
    }
    Convergent FRAGMENT InterpolationFunction {
        (input: Input) -> T where F32 | ANY; {
            /// An `in` variable, interpolated inside the covered part of the pixel.
            "interpolate_at_centroid" Glsl(Std::InterpolateAtCentroid),
        }
        (input: Input, sample: i32) -> T where F32 | ANY; {
            /// An `in` variable, interpolated at a sample.
            "interpolate_at_sample" Glsl(Std::InterpolateAtSample),
        }
        (input: Input, offset: vec2) -> T where F32 | ANY; {
            /// An `in` variable, interpolated this far from the pixel's centre.
            "interpolate_at_offset" Glsl(Std::InterpolateAtOffset),
        }
    }
    Writes FRAGMENT DemoteToHelperInvocation {
        () -> void; {
            /// Drops the fragment, but runs on without effects so that its neighbours have derivatives.
            "demote" Spirv(Op::DemoteToHelperInvocation),
        }
    }
    Reads FRAGMENT DemoteToHelperInvocation EXT {
        () -> bool; {
            /// Whether this invocation is a helper now, from the start or by `demote`.
            "helper_invocation" Spirv(Op::IsHelperInvocationEXT),
        }
    }
    /// Geometry and mesh stages
    Writes GEOMETRY Geometry {
        () -> void; {
            /// Emits the outputs as a vertex. They are undefined afterwards.
            "emit_vertex" as "EmitVertex" Spirv(Op::EmitVertex),
            /// Ends the strip.
            "end_primitive" as "EndPrimitive" Spirv(Op::EndPrimitive),
        }
    }
    Writes GEOMETRY GeometryStreams {
        (stream: Stream) -> void; {
            /// `emit_vertex` on a stream.
            "emit_stream_vertex" as "EmitStreamVertex" Spirv(Op::EmitStreamVertex),
            /// `end_primitive` on a stream.
            "end_stream_primitive" as "EndStreamPrimitive" Spirv(Op::EndStreamPrimitive),
        }
    }
    Terminates TASK MeshShadingEXT {
        (x: u32, y: u32, z: u32) -> void; {
            /// Starts this many mesh workgroups, which get the `task_payload`, and ends the invocation.
            "emit_mesh_tasks" as "EmitMeshTasksEXT" Spirv(Op::EmitMeshTasksEXT),
        }
    }
    Writes MESH MeshShadingEXT {
        (vertices: u32, primitives: u32) -> void; {
            /// Says how much the workgroup outputs. It comes before any write to an output.
            "set_mesh_outputs" as "SetMeshOutputsEXT" Spirv(Op::SetMeshOutputsEXT),
        }
    }
    /// Ray tracing
    Writes TRACING RayTracingKHR EXT {
        (scene: Scene, flags: u32, mask: u32, record_offset: u32, record_stride: u32, miss: u32, origin: vec3, t_min: f32, direction: vec3, t_max: f32, payload: Payload) -> void; {
            /// Traces a ray. The stages that it invokes read and write `payload`.
            "trace_ray" Spirv(Op::TraceRayKHR),
        }
    }
    Writes CALLING RayTracingKHR EXT {
        (record: u32, data: Callee) -> void; {
            /// Runs a callable stage, which reads and writes `data`.
            "execute_callable" Spirv(Op::ExecuteCallableKHR),
        }
    }
    Writes INTERSECTION RayTracingKHR EXT {
        (t: f32, kind: u32) -> bool; {
            /// Reports a hit, and gives whether it was accepted.
            "report_intersection" Spirv(Op::ReportIntersectionKHR),
        }
    }
    Terminates ANY_HIT RayTracingKHR EXT {
        () -> void; {
            /// Rejects the hit and ends the invocation.
            "ignore_intersection" Spirv(Op::IgnoreIntersectionKHR),
            /// Accepts the hit, stops the search and ends the invocation.
            "terminate_ray" Spirv(Op::TerminateRayKHR),
        }
    }
    /// Ray queries
    Writes ALL RayQueryKHR EXT {
        (query: Query, scene: Scene, flags: u32, mask: u32, origin: vec3, t_min: f32, direction: vec3, t_max: f32) -> void; {
            /// Starts a query.
            "ray_query_initialize" Spirv(Op::RayQueryInitializeKHR),
        }
        (query: Query) -> bool; {
            /// Goes on to the next candidate, and gives whether there is one.
            "ray_query_proceed" Spirv(Op::RayQueryProceedKHR),
        }
        (query: Query) -> void; {
            /// Stops the search.
            "ray_query_terminate" Spirv(Op::RayQueryTerminateKHR),
            /// Commits the candidate triangle.
            "ray_query_confirm_intersection" Spirv(Op::RayQueryConfirmIntersectionKHR),
        }
        (query: Query, t: f32) -> void; {
            /// Commits a hit in the candidate box.
            "ray_query_generate_intersection" Spirv(Op::RayQueryGenerateIntersectionKHR),
        }
    }
    Reads ALL RayQueryKHR EXT {
        (query: Query) -> f32; {
            /// Where the ray starts.
            "ray_query_get_ray_t_min" Spirv(Op::RayQueryGetRayTMinKHR),
        }
        (query: Query) -> u32; {
            /// The ray's flags.
            "ray_query_get_ray_flags" Spirv(Op::RayQueryGetRayFlagsKHR),
        }
        (query: Query) -> vec3; {
            /// The ray's origin.
            "ray_query_get_world_ray_origin" Spirv(Op::RayQueryGetWorldRayOriginKHR),
            /// The ray's direction.
            "ray_query_get_world_ray_direction" Spirv(Op::RayQueryGetWorldRayDirectionKHR),
        }
        (query: Query) -> bool; {
            /// Whether the candidate box is opaque.
            "ray_query_get_intersection_candidate_aabb_opaque" as "rayQueryGetIntersectionCandidateAABBOpaqueEXT" Spirv(Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR),
        }
        (query: Query, committed: Committed) -> u32; {
            /// What was hit, by the committed hit or else by the candidate, as in those that follow.
            "ray_query_get_intersection_type" Spirv(Op::RayQueryGetIntersectionTypeKHR),
            /// The instance's offset in the shader binding table.
            "ray_query_get_intersection_instance_shader_binding_table_record_offset" Spirv(Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
        }
        (query: Query, committed: Committed) -> f32; {
            /// How far along the ray the hit is.
            "ray_query_get_intersection_t" Spirv(Op::RayQueryGetIntersectionTKHR),
        }
        (query: Query, committed: Committed) -> i32; {
            /// The instance's custom index.
            "ray_query_get_intersection_instance_custom_index" Spirv(Op::RayQueryGetIntersectionInstanceCustomIndexKHR),
            /// The instance's position in the scene.
            "ray_query_get_intersection_instance_id" as "rayQueryGetIntersectionInstanceIdEXT" Spirv(Op::RayQueryGetIntersectionInstanceIdKHR),
            /// The geometry's position in the instance.
            "ray_query_get_intersection_geometry_index" Spirv(Op::RayQueryGetIntersectionGeometryIndexKHR),
            /// The primitive's position in the geometry.
            "ray_query_get_intersection_primitive_index" Spirv(Op::RayQueryGetIntersectionPrimitiveIndexKHR),
        }
        (query: Query, committed: Committed) -> vec2; {
            /// The weights of the triangle's second and third vertices.
            "ray_query_get_intersection_barycentrics" Spirv(Op::RayQueryGetIntersectionBarycentricsKHR),
        }
        (query: Query, committed: Committed) -> bool; {
            /// Whether the triangle faces the ray.
            "ray_query_get_intersection_front_face" Spirv(Op::RayQueryGetIntersectionFrontFaceKHR),
        }
        (query: Query, committed: Committed) -> vec3; {
            /// The ray's origin in the instance's space.
            "ray_query_get_intersection_object_ray_origin" Spirv(Op::RayQueryGetIntersectionObjectRayOriginKHR),
            /// The ray's direction in the instance's space.
            "ray_query_get_intersection_object_ray_direction" Spirv(Op::RayQueryGetIntersectionObjectRayDirectionKHR),
        }
        (query: Query, committed: Committed) -> mat4x3; {
            /// The instance's transform.
            "ray_query_get_intersection_object_to_world" Spirv(Op::RayQueryGetIntersectionObjectToWorldKHR),
            /// Its inverse.
            "ray_query_get_intersection_world_to_object" Spirv(Op::RayQueryGetIntersectionWorldToObjectKHR),
        }
    }
    Reads ALL RayQueryPositionFetchKHR EXT {
        (query: Query, committed: Committed, positions: OutCorners) -> void; {
            /// The triangle's vertices in the instance's space.
            "ray_query_get_intersection_triangle_vertex_positions" Spirv(Op::RayQueryGetIntersectionTriangleVertexPositionsKHR),
        }
    }
    /// Debugging
    Writes ALL Shader EXT {
        (format: Text, values: Values) -> void; {
            /// Prints through the validation layer or RenderDoc: `%d`, `%u`, `%x`, `%f`, `%lu`, `%v3f` and the like.
            "debug_printf" DebugPrintf,
        }
    }
}
