//! What a device can do, as far as a shader can be checked against it.

use super::UnknownValue;

macro_rules! limits {
    ($($(#[$doc:meta])+ $name:ident = $desktop:literal, $minimum:literal;)+) => {
        /// Resource limits that every shader is checked against.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])+ pub $name: u32,)+
            /// A bit for each limit that was set by name, or as part of a preset.
            chosen: u64,
        }

        impl Limits {
            /// The default: generous limits, as on current desktop GPUs.
            pub const DESKTOP: Limits = Limits { $($name: $desktop,)+ chosen: 0 };
            /// What every Vulkan 1.0 device that has the feature guarantees.
            pub const VULKAN_MINIMUM: Limits = Limits { $($name: $minimum,)+ chosen: !0 };

            /// Sets the limit that has this field name.
            pub fn set(&mut self, name: &str, value: u32) -> Result<(), UnknownValue> {
                let Some(at) = Limits::NAMES.iter().position(|&known| known == name) else {
                    let expected = Limits::NAMES.to_vec();
                    return Err(UnknownValue { what: "limit", found: name.into(), expected });
                };
                *[$(&mut self.$name),+][at] = value;
                self.chosen |= 1 << at;
                Ok(())
            }

            /// Whether the limit of this name, which is now `value`, was left as it was.
            pub(crate) fn is_default(&self, name: &str, value: u32) -> bool {
                let at = Limits::NAMES.iter().position(|&known| known == name).unwrap_or(0);
                self.chosen >> at & 1 == 0 && [$($desktop),+][at] == value
            }

            const NAMES: &[&str] = &[$(stringify!($name)),+];
        }
    };
}

limits! {
    /// Invocations along x in one workgroup.
    max_workgroup_size_x = 1024, 128;
    /// Invocations along y in one workgroup.
    max_workgroup_size_y = 1024, 128;
    /// Invocations along z in one workgroup.
    max_workgroup_size_z = 1024, 64;
    /// Invocations in one workgroup of a compute, task or mesh stage.
    max_workgroup_invocations = 1024, 128;
    /// Bytes of `shared` variables in a compute stage.
    max_shared_memory = 65536, 16384;
    /// Bytes of `shared` variables and payload in a task stage.
    max_task_memory = 65536, 32768;
    /// Bytes of `shared` variables and payload in a mesh stage.
    max_mesh_memory = 65536, 28672;
    /// Bytes of a task payload.
    max_task_payload_size = 65536, 16384;
    /// Bytes of hit attributes.
    max_hit_attribute_size = 32, 32;
    /// Bytes of push constants, from offset 0.
    max_push_constants_size = 256, 128;
    /// Bytes of one uniform buffer.
    max_uniform_buffer_size = 1073741824, 16384;
    /// Descriptor sets.
    max_descriptor_sets = 32, 4;
    /// Samplers in one stage, combined or not.
    max_samplers = 1048576, 16;
    /// Uniform buffers in one stage.
    max_uniform_buffers = 1048576, 12;
    /// Storage buffers in one stage.
    max_storage_buffers = 1048576, 4;
    /// Textures and uniform texel buffers in one stage, combined or not.
    max_sampled_images = 1048576, 16;
    /// Storage images and storage texel buffers in one stage.
    max_storage_images = 1048576, 4;
    /// Subpass inputs in one stage.
    max_input_attachments = 1048576, 4;
    /// Locations of vertex inputs.
    max_vertex_input_locations = 32, 16;
    /// Locations of the inputs, or of the outputs, between two stages.
    max_varying_locations = 32, 16;
    /// Locations of `patch` inputs and outputs.
    max_patch_locations = 32, 30;
    /// Locations of mesh outputs.
    max_mesh_output_locations = 32, 32;
    /// Locations of fragment outputs.
    max_draw_buffers = 8, 4;
    /// Locations of fragment outputs with `index(1)`.
    max_dual_source_draw_buffers = 1, 1;
    /// Clip distances.
    max_clip_distances = 8, 8;
    /// Cull distances.
    max_cull_distances = 8, 8;
    /// Clip and cull distances together.
    max_clip_and_cull_distances = 8, 8;
    /// The greatest constant offset of a sample or fetch. The least is `-1 - max_texel_offset`.
    max_texel_offset = 31, 7;
    /// The greatest constant offset of a gather. The least is `-1 - max_texel_gather_offset`.
    max_texel_gather_offset = 31, 7;
    /// Vertices of an output patch.
    max_patch_size = 32, 32;
    /// Invocations of a geometry stage for one primitive.
    max_geometry_invocations = 128, 32;
    /// Vertices that one geometry invocation emits.
    max_geometry_output_vertices = 1024, 256;
    /// Components that one geometry invocation emits, over all its vertices.
    max_geometry_output_components = 16384, 1024;
    /// Vertex streams of a geometry stage.
    max_geometry_streams = 4, 1;
    /// Vertices that a mesh workgroup makes.
    max_mesh_output_vertices = 256, 256;
    /// Primitives that a mesh workgroup makes.
    max_mesh_output_primitives = 1024, 256;
    /// 1 if the device adds `f32` atomically in a buffer, so that `backward` needs no loop to.
    float_atomics = 0, 0;
}

impl Default for Limits {
    fn default() -> Limits {
        Limits::DESKTOP
    }
}

impl std::str::FromStr for Limits {
    type Err = UnknownValue;

    /// Reads the name of a preset: `desktop` or `vulkan-minimum`.
    fn from_str(text: &str) -> Result<Limits, UnknownValue> {
        match text {
            "desktop" => Ok(Limits { chosen: !0, ..Limits::DESKTOP }),
            "vulkan-minimum" => Ok(Limits::VULKAN_MINIMUM),
            _ => {
                let expected = vec!["desktop", "vulkan-minimum"];
                Err(UnknownValue { what: "set of limits", found: text.into(), expected })
            }
        }
    }
}
