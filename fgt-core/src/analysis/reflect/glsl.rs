//! A shader as GLSL, with the names and bindings that it has there.

use super::Numeric;
use crate::config::GlslVersion;

/// One stage as GLSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Glsl {
    /// The source text.
    pub text: String,
    /// Its version.
    pub version: GlslVersion,
    /// The resources that it declares.
    pub resources: Vec<GlslResource>,
    /// Its inputs, but for built-in ones.
    pub inputs: Vec<GlslVarying>,
    /// Its outputs, but for built-in ones.
    pub outputs: Vec<GlslVarying>,
    /// The id and name of each specialization constant. On OpenGL the name is that of a macro: a
    /// `#define` of it after the `#version` line replaces the value.
    pub constants: Vec<(u32, String)>,
}

/// A resource as GLSL declares it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlslResource {
    /// The name that OpenGL finds it by: for a block, that of the block and not of its instance.
    pub name: String,
    /// How the host sets it.
    pub kind: GlslKind,
    /// Its binding, or first texture or image unit. Below 420 and 310 es the text cannot say it, so
    /// the host does, with `glUniformBlockBinding` or `glUniform1i`.
    pub binding: Option<u32>,
    /// The length, if it is an array. It is 0 if the host decides.
    pub count: Option<u32>,
    /// Its name in the source.
    pub source_name: String,
    /// Its set and binding in the source.
    pub source_binding: Option<(u32, u32)>,
    /// For a texture that was combined with a separate sampler: the sampler's set, binding and
    /// element. With no element, each element of the texture goes with the sampler's own.
    pub sampler: Option<(u32, u32, Option<u32>)>,
    /// For [`GlslKind::Uniforms`], each value to set.
    pub uniforms: Vec<GlslUniform>,
}

/// How a host sets a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlslKind {
    /// It binds a uniform buffer.
    UniformBlock,
    /// It binds a storage buffer.
    StorageBlock,
    /// It binds a texture unit.
    Sampler,
    /// It binds an image unit.
    Image,
    /// It calls `glUniform`: for push constants, and for a uniform buffer where there are no blocks.
    Uniforms,
    /// It gives the draw's first instance to `glUniform1i`, unless that is 0.
    BaseInstance,
    /// As in SPIR-V: this is something that only Vulkan has.
    Vulkan,
    /// It gives the draw's base vertex to `glUniform1i`, unless that is 0.
    BaseVertex,
}

impl GlslKind {
    /// Its name in snake case.
    pub const fn name(self) -> &'static str {
        [
            "uniform_block",
            "storage_block",
            "sampler",
            "image",
            "uniforms",
            "base_instance",
            "vulkan",
            "base_vertex",
        ][self as usize]
    }
}

/// A scalar, vector or matrix that the host sets with `glUniform`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlslUniform {
    /// The name for `glGetUniformLocation`, such as `lights[1].color`.
    pub name: String,
    /// The type, and how a matrix lies in the bytes of the buffer.
    pub ty: Numeric,
    /// Where it is in the bytes of the buffer or of the push constants.
    pub offset: u32,
    /// Which buffer that is, in an array of them.
    pub element: u32,
}

/// An input or output as GLSL declares it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlslVarying {
    /// The name that OpenGL finds it by.
    pub name: String,
    /// Its name in the source.
    pub source_name: String,
    /// Its location. Below 330 and 300 es the text cannot say it, so the host does before it links,
    /// with `glBindAttribLocation` or `glBindFragDataLocation`.
    pub location: u32,
}

/// What a variable was before it was legalised for OpenGL.
#[cfg(feature = "glsl-out")]
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub name: Option<crate::base::intern::Symbol>,
    pub binding: Option<(u32, u32)>,
    pub sampler: Option<(u32, u32, Option<u32>)>,
    /// Whether it is the uniform for a draw's first instance or vertex, and which.
    pub base: Option<GlslKind>,
    /// The first values of a block that has become plain uniforms.
    pub defaults: Option<crate::ir::ConstId>,
}
