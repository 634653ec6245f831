//! The built-in constants: names for the flags and numbers that functions and variables use.

use crate::types::Scalar::{self, I32, U32};

pub static CONSTANTS: &[(&str, Scalar, u16)] = &[
    ("gl_scope_device", I32, 1),
    ("gl_scope_workgroup", I32, 2),
    ("gl_scope_subgroup", I32, 3),
    ("gl_scope_invocation", I32, 4),
    ("gl_scope_queue_family", I32, 5),
    ("gl_scope_shader_call", I32, 6),
    ("gl_semantics_relaxed", I32, 0),
    ("gl_semantics_acquire", I32, 0x2),
    ("gl_semantics_release", I32, 0x4),
    ("gl_semantics_acquire_release", I32, 0x8),
    ("gl_semantics_make_available", I32, 0x2000),
    ("gl_semantics_make_visible", I32, 0x4000),
    ("gl_semantics_volatile", I32, 0x8000),
    ("gl_storage_semantics_none", I32, 0),
    ("gl_storage_semantics_buffer", I32, 0x40),
    ("gl_storage_semantics_shared", I32, 0x100),
    ("gl_storage_semantics_image", I32, 0x800),
    ("gl_storage_semantics_output", I32, 0x1000),
    ("gl_ray_flags_none", U32, 0),
    ("gl_ray_flags_opaque", U32, 1),
    ("gl_ray_flags_no_opaque", U32, 2),
    ("gl_ray_flags_terminate_on_first_hit", U32, 4),
    ("gl_ray_flags_skip_closest_hit_shader", U32, 8),
    ("gl_ray_flags_cull_back_facing_triangles", U32, 16),
    ("gl_ray_flags_cull_front_facing_triangles", U32, 32),
    ("gl_ray_flags_cull_opaque", U32, 64),
    ("gl_ray_flags_cull_no_opaque", U32, 128),
    ("gl_ray_flags_skip_triangles", U32, 256),
    ("gl_ray_flags_skip_aabb", U32, 512),
    ("gl_hit_kind_front_facing_triangle", U32, 0xFE),
    ("gl_hit_kind_back_facing_triangle", U32, 0xFF),
    ("gl_ray_query_committed_intersection_none", U32, 0),
    ("gl_ray_query_committed_intersection_triangle", U32, 1),
    ("gl_ray_query_committed_intersection_generated", U32, 2),
    ("gl_ray_query_candidate_intersection_triangle", U32, 0),
    ("gl_ray_query_candidate_intersection_aabb", U32, 1),
    ("gl_shading_rate_flag_2_vertical_pixels", I32, 1),
    ("gl_shading_rate_flag_4_vertical_pixels", I32, 2),
    ("gl_shading_rate_flag_2_horizontal_pixels", I32, 4),
    ("gl_shading_rate_flag_4_horizontal_pixels", I32, 8),
];

/// The type and value of the built-in constant with this name.
pub fn constant(name: &str) -> Option<(Scalar, i128)> {
    let [b'g', b'l', b'_', ..] = name.as_bytes() else { return None };
    let &(_, scalar, value) = CONSTANTS.iter().find(|row| row.0 == name)?;
    Some((scalar, value as i128))
}

pub fn constant_names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().map(|row| row.0)
}
