//! What a host needs to know to use a file's shaders: resources, layouts, inputs and features.
//!
//! ```
//! use fgt_core::reflect::ResourceKind;
//!
//! let source = "compute_shader workgroup_size(64) {
//!     buffer data binding(2) : [vec3]
//!     data[gl_global_invocation_id.x] *= 2.0
//! }";
//! let reflection = fgt_core::compile(source, &Default::default())?.reflection;
//! let data = &reflection.resources[0];
//! assert_eq!((data.binding, data.kind), (2, ResourceKind::StorageBuffer));
//! assert_eq!(reflection.entry_points[0].workgroup_size, Some([64, 1, 1]));
//! # Ok::<(), fgt_core::Failure>(())
//! ```

mod data;
mod device;
mod fit;
mod gather;
mod glsl;

pub use fit::Misfit;
pub(crate) use gather::reflect;
#[cfg(feature = "glsl-out")]
pub(crate) use glsl::Origin;
pub use glsl::{Glsl, GlslKind, GlslResource, GlslUniform, GlslVarying};

pub use crate::ir::{Flags, Qualifiers};
pub use crate::types::{Dimension, Format, Image, Layout, Number, Scalar};
pub use data::{Block, DataType, Field, Numeric, Struct};

use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::config::Target;

/// The interface of one file. It is taken before the optimiser runs, and only `features` and
/// `extensions`, which are those of the modules as written, can depend on that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reflection {
    /// The API that the modules are for.
    pub target: Target,
    /// One for each of [`Compilation::shaders`](crate::Compilation), in that order.
    pub entry_points: Vec<EntryPoint>,
    /// Every declared resource, used or not. What several stage blocks declare alike is here once.
    pub resources: Vec<Resource>,
    /// Every declared push constant.
    pub push_constants: Vec<Constants>,
    /// Every declared record of a shader binding table.
    pub shader_records: Vec<Constants>,
    /// Every specialization constant.
    pub spec_constants: Vec<SpecConstant>,
    /// What [`DataType::Struct`] counts in. A struct comes after those that it holds.
    pub structs: Vec<Struct>,
    /// What [`DataType::Address`] counts in.
    pub pointees: Vec<Block>,
    /// The Vulkan device features to enable, such as `shaderInt64`.
    pub features: Vec<&'static str>,
    /// The extensions to enable, such as `VK_EXT_mesh_shader`.
    pub extensions: Vec<&'static str>,
}

/// One stage block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The stage.
    pub stage: Stage,
    /// The block's name, if it has one.
    pub name: Option<String>,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its workgroup size while every specialization constant has its default.
    pub workgroup_size: Option<[u32; 3]>,
    /// Its inputs, but for built-in ones.
    pub inputs: Vec<Varying>,
    /// Its outputs, but for built-in ones.
    pub outputs: Vec<Varying>,
    /// The positions in [`Reflection::resources`] of those that it uses or declares.
    pub resources: Vec<usize>,
    /// The same for [`Reflection::push_constants`].
    pub push_constants: Vec<usize>,
}

/// An input or output of a stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Varying {
    /// The name.
    pub name: String,
    /// The first location.
    pub location: u32,
    /// The component, interpolation and the like.
    pub qualifiers: Qualifiers,
    /// The type. One with an element for each vertex is an array with no length.
    pub ty: DataType,
}

/// What is bound at one binding of a descriptor set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// The name. On the `wgpu` target, the sampler of a combined sampler `x` is `x_sampler`.
    pub name: String,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its declaration, in the sources of [`Compilation::warnings`](crate::Compilation).
    pub span: Span,
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The kind of descriptor.
    pub kind: ResourceKind,
    /// How many descriptors there are, or `None` if the host decides.
    pub count: Option<u32>,
    /// The stages that use or declare it.
    pub stages: Stages,
    /// The type of one descriptor as the language writes it: `Camera`, `[f32]`, `texture2D`.
    pub type_name: String,
    /// The format of a storage image, `readonly` and the like.
    pub qualifiers: Qualifiers,
    /// What a buffer holds.
    pub block: Option<Block>,
    /// The shape of a texture or image. That of a sampler split from one tells if it compares.
    pub image: Option<Image>,
}

/// A kind of descriptor. Its discriminant is the `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are Vulkan's")]
pub enum ResourceKind {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
}

impl ResourceKind {
    /// Vulkan's name in lower case, such as `uniform_buffer`.
    pub const fn name(self) -> &'static str {
        match self {
            ResourceKind::Sampler => "sampler",
            ResourceKind::CombinedImageSampler => "combined_image_sampler",
            ResourceKind::SampledImage => "sampled_image",
            ResourceKind::StorageImage => "storage_image",
            ResourceKind::UniformTexelBuffer => "uniform_texel_buffer",
            ResourceKind::StorageTexelBuffer => "storage_texel_buffer",
            ResourceKind::UniformBuffer => "uniform_buffer",
            ResourceKind::StorageBuffer => "storage_buffer",
            ResourceKind::InputAttachment => "input_attachment",
            ResourceKind::AccelerationStructure => "acceleration_structure",
        }
    }
}

/// Data that needs no descriptor: push constants, or a shader record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constants {
    /// The name.
    pub name: String,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its declaration, in the sources of [`Compilation::warnings`](crate::Compilation).
    pub span: Span,
    /// The stages that use or declare it.
    pub stages: Stages,
    /// What it holds.
    pub block: Block,
}

/// A constant that the host can replace when it makes a pipeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The name.
    pub name: String,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its declaration, in the sources of [`Compilation::warnings`](crate::Compilation).
    pub span: Span,
    /// The `constant_id`.
    pub id: u32,
    /// The type. The host gives a `bool` as 32 bits.
    pub scalar: Scalar,
    /// The value unless it is replaced.
    pub default: Number,
}

/// A `VkPushConstantRange`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PushConstantRange {
    /// The stages that read it.
    pub stages: Stages,
    /// The first byte.
    pub offset: u32,
    /// How many bytes there are.
    pub size: u32,
}

impl Reflection {
    pub(crate) fn empty(target: Target) -> Reflection {
        Reflection {
            target,
            entry_points: Vec::new(),
            resources: Vec::new(),
            push_constants: Vec::new(),
            shader_records: Vec::new(),
            spec_constants: Vec::new(),
            structs: Vec::new(),
            pointees: Vec::new(),
            features: Vec::new(),
            extensions: Vec::new(),
        }
    }

    /// The ranges of a pipeline layout for all the stages. No stage is in two of them.
    pub fn push_constant_ranges(&self) -> Vec<PushConstantRange> {
        let mut ranges: Vec<PushConstantRange> = Vec::new();
        for stage in Stage::ALL {
            let (stages, mut used) = (Stages::of(&[stage]), Vec::new());
            for (position, constants) in self.push_constants.iter().enumerate() {
                if constants.stages.contains(stage) {
                    used.push(position);
                }
            }
            let Some((offset, size)) = self.push_constant_range(&used) else { continue };
            match ranges.iter_mut().find(|range| range.offset == offset && range.size == size) {
                Some(range) => range.stages = range.stages.union(stages),
                None => ranges.push(PushConstantRange { stages, offset, size }),
            }
        }
        ranges
    }

    /// The offset and size, in whole words, of the range that holds these push constants.
    pub(crate) fn push_constant_range(&self, positions: &[usize]) -> Option<(u32, u32)> {
        let (mut offset, mut end) = (u32::MAX, 0);
        for &position in positions {
            let block = &self.push_constants[position].block;
            (offset, end) = (offset.min(block.offset / 4 * 4), end.max(block.size));
        }
        Some((offset, end.next_multiple_of(4).checked_sub(offset)?))
    }
}
