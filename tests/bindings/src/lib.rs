//! Generated Rust, in a crate as strict as a user's can be. tests/ checks its values.

#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::all, clippy::pedantic)]

fgt_macro::include_shaders!(pub shaders, pub bare, pub crates, pub web);

/// Some lints spare what a crate exports, and all spare what a macro writes.
mod private {
    include!(concat!(env!("OUT_DIR"), "/crates.rs"));
}

fgt_macro::fgt_module! {
    /// The user's own doc comment.
    pub mod sprite {
        #![bytemuck]
        /// Shares its name with a type that every module has.
        struct VertexInput { transform: mat3, tint: vec4 }
        uniform placement binding(0) : VertexInput
        vertex_shader {
            in corner location(0) : vec2
            gl_position = vec4(placement.transform * vec3(corner, 1.0), 1.0)
        }
        fragment_shader {
            out color location(0) : vec4
            color = placement.tint
        }
    }
    pub mod mesh { "shaders/mesh.fgt" }
    pub(crate) mod never_used { "shaders/hostile.fgt", glam }
}
