//! Compiles shaders to SPIR-V inside rustc, with their errors as rustc diagnostics.
//!
//! [`fgt_shader!`] compiles one shader, inline or from a file. [`fgt_module!`] compiles all the
//! stages of one, and adds their Rust types. [`include_shaders!`] brings in a folder that `fgt-build` compiled.

mod built;
mod invocation;
mod module;
mod printer;
mod report;
mod rust_source;
mod settings;
mod shader;

use proc_macro::TokenStream;

/// Compiles one stage block to SPIR-V: a constant expression of type `&[u32]`.
///
/// ```
/// use fgt_macro::fgt_shader;
///
/// const TINT: &[u32] = fgt_shader! {
///     #![target = "vulkan1.1"]
///     fragment_shader {
///         uniform tint set(0) binding(0) : vec4
///         out color location(0) : vec4
///         color = tint
///     }
/// };
/// assert_eq!(TINT[0], 0x0723_0203);
/// ```
///
/// A file is named by its path from the crate's `Cargo.toml`, and the options follow it:
///
/// ```text
/// fgt_shader!("shaders/mesh.fgt", stage = vertex, target = "opengl4.5", define(STEPS = 4))
/// ```
///
/// With the feature `glsl`, a file can be GLSL, and so can a string:
///
/// ```text
/// fgt_shader!("shaders/sky.frag")
/// fgt_shader!(r"#version 450
///     void main() { gl_Position = vec4(0); }", lang = glsl, stage = vertex)
/// ```
///
/// | Option | Values |
/// | --- | --- |
/// | `lang` | `fgt`, `glsl`, `hlsl`, `spirv`; by default it follows from the path |
/// | `stage`, `entry` | the stage and the name of the block, if there are several or the path does not tell |
/// | `target` | `"vulkan1.0"` to `"vulkan1.4"`, `"opengl4.5"`, `"wgpu"` |
/// | `spirv` | `"1.0"` to `"1.6"` |
/// | `define(NAME = value, ..)` | new values for constants |
/// | `include("folder", ..)` | folders to search for imports |
/// | `glsl` | `"110"` to `"460"`, `"100es"` to `"320es"`, `"vulkan460"`: the value is GLSL, a `&str`. It needs the feature `glsl-out` |
/// | `debug` | `none`, `names`, `full` |
/// | `limits` | `"desktop"`, `"vulkan-minimum"`, or `limits(name = number, ..)` |
/// | `hlsl_layout` | `relaxed`, `directx`, `opengl`, `scalar` |
/// | `hlsl_shift` | `"t=16 u=32"`, or for one space `"t1=16"` |
/// | `optimize`, `relaxed_offsets`, `hlsl_16bit_types`, `hlsl_invert_y`, `hlsl_dx_position_w`, `storage_buffer_class`, `deny_warnings`, `spirv_val` | `true` or `false`; the name alone is `true` |
#[proc_macro]
pub fn fgt_shader(input: TokenStream) -> TokenStream {
    shader::expand(input)
}

/// Compiles every stage block of a shader into a module, with the Rust twins of its structs and the
/// constants that a pipeline is created from. It is the module that `fgt-build` writes for a file.
///
/// ```
/// fgt_macro::fgt_module! {
///     pub mod sprite {
///         struct Placement { transform: mat3, tint: vec4 }
///         uniform placement binding(0) : Placement
///         vertex_shader {
///             in corner location(0) : vec2
///             gl_position = vec4(placement.transform * vec3(corner, 1.0), 1.0)
///         }
///         fragment_shader {
///             out color location(0) : vec4
///             color = placement.tint
///         }
///     }
/// }
///
/// let placement = sprite::Placement::new([[0.0; 3]; 3], [1.0; 4]);
/// assert_eq!(placement.to_bytes().len(), 64);
/// assert_eq!(sprite::bindings::PLACEMENT.kind, sprite::BindingKind::UniformBuffer);
/// assert_eq!(sprite::VERTEX[0], 0x0723_0203);
/// ```
///
/// The braces hold what [`fgt_shader!`] takes, so they can name a file, once for each variant:
///
/// ```text
/// fgt_module! {
///     pub mod high { "shaders/mesh.fgt", bytemuck }
///     pub mod low { "shaders/mesh.fgt", define(STEPS = 1) }
/// }
/// ```
///
/// It has no `stage` or `entry`. It adds the switches `bytemuck`, which derives `Pod` and
/// `Zeroable`, and `glam` and `mint`, which add the constructors `from_glam` and `from_mint`.
#[proc_macro]
pub fn fgt_module(input: TokenStream) -> TokenStream {
    module::expand(input)
}

/// Declares the module that `fgt-build` wrote, and reports its errors and warnings in the shader
/// files that have them.
///
/// ```text
/// include_shaders!();              // mod shaders { .. }
/// include_shaders!(pub gl, low);   // the builds with `.name("gl")` and `.name("low")`
/// ```
#[proc_macro]
pub fn include_shaders(input: TokenStream) -> TokenStream {
    built::expand(input.into()).into()
}
