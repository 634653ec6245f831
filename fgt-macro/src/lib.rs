//! Compiles shaders to SPIR-V inside rustc, with their errors as rustc diagnostics.
//!
//! [`fgt_shader!`] compiles one shader, inline or from a file. [`include_shaders!`] brings in a
//! folder that `fgt-build` compiled.

mod built;
mod invocation;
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
/// | Option | Values |
/// | --- | --- |
/// | `stage`, `entry` | the stage and the name of the block, if there are several |
/// | `target` | `"vulkan1.0"` to `"vulkan1.4"`, `"opengl4.5"`, `"wgpu"` |
/// | `spirv` | `"1.0"` to `"1.6"` |
/// | `define(NAME = value, ..)` | new values for constants |
/// | `include("folder", ..)` | folders to search for imports |
/// | `debug` | `none`, `names`, `full` |
/// | `limits` | `"desktop"`, `"vulkan-minimum"`, or `limits(name = number, ..)` |
/// | `optimize`, `relaxed_offsets`, `storage_buffer_class`, `deny_warnings`, `spirv_val` | `true` or `false`; the name alone is `true` |
#[proc_macro]
pub fn fgt_shader(input: TokenStream) -> TokenStream {
    shader::expand(input)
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
