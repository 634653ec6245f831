//! GLSL's own directives and predefined macros.

use std::sync::LazyLock;

use crate::base::diagnostic::{Fallible, Report};
use crate::base::intern::Interner;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::config::{Options, Target};
use crate::error;
use crate::front::c::pragma::declared_stage;
use crate::front::c::preprocess::{Dialect, FORCED_VERSION, expected};
use crate::front::c::token::{Kind, Token};
use crate::sema::c::ast::Pragma;

/// The extensions that fgt has, by vendor, each between spaces. Their features need no
/// `#extension` line.
const EXTENSIONS: [(&str, &str); 9] = [
    (
        "GL_EXT_",
        " shader_implicit_conversions frag_depth blend_func_extended clip_cull_distance \
        draw_buffers shader_texture_lod shader_io_blocks gpu_shader5 geometry_shader \
        geometry_point_size tessellation_shader tessellation_point_size texture_buffer \
        texture_cube_map_array ",
    ),
    (
        "GL_OES_",
        " standard_derivatives sample_variables shader_image_atomic \
        shader_multisample_interpolation texture_storage_multisample_2d_array texture_3D \
        shader_io_blocks gpu_shader5 geometry_shader geometry_point_size tessellation_shader \
        tessellation_point_size texture_buffer texture_cube_map_array ",
    ),
    (
        "GL_EXT_",
        " ray_tracing ray_query ray_flags_primitive_culling ray_cull_mask \
        ray_tracing_position_fetch mesh_shader shader_explicit_arithmetic_types \
        shader_explicit_arithmetic_types_int8 shader_explicit_arithmetic_types_int16 \
        shader_explicit_arithmetic_types_int32 shader_explicit_arithmetic_types_int64 \
        shader_explicit_arithmetic_types_float16 shader_explicit_arithmetic_types_float32 \
        shader_explicit_arithmetic_types_float64 shader_8bit_storage shader_16bit_storage \
        scalar_block_layout buffer_reference buffer_reference2 buffer_reference_uvec2 \
        nonuniform_qualifier shader_subgroup_extended_types_int8 \
        shader_subgroup_extended_types_int16 shader_subgroup_extended_types_int64 \
        shader_subgroup_extended_types_float16 control_flow_attributes control_flow_attributes2 \
        shader_atomic_float shader_atomic_float2 shader_atomic_int64 shader_image_int64 \
        shader_image_load_formatted samplerless_texture_functions multiview device_group \
        fragment_shader_barycentric fragment_shading_rate demote_to_helper_invocation \
        debug_printf terminate_invocation post_depth_coverage texture_shadow_lod \
        shader_non_constant_global_initializers shader_integer_mix null_initializer \
        integer_dot_product shader_realtime_clock shader_quad_control descriptor_heap \
        spec_constant_composites optional_input_attachment_index shared_memory_block \
        maximal_reconvergence subgroup_uniform_control_flow texture_array ",
    ),
    (
        "GL_KHR_",
        " vulkan_glsl memory_scope_semantics shader_subgroup_basic shader_subgroup_vote \
        shader_subgroup_arithmetic shader_subgroup_ballot shader_subgroup_shuffle \
        shader_subgroup_shuffle_relative shader_subgroup_clustered shader_subgroup_quad \
        shader_subgroup_rotate cooperative_matrix ",
    ),
    (
        "GL_ARB_",
        " separate_shader_objects shading_language_420pack shading_language_include \
        explicit_attrib_location explicit_uniform_location enhanced_layouts arrays_of_arrays \
        uniform_buffer_object shader_storage_buffer_object compute_shader tessellation_shader \
        gpu_shader5 gpu_shader_fp64 gpu_shader_int64 vertex_attrib_64bit shader_bit_encoding \
        shading_language_packing derivative_control sample_shading conservative_depth \
        cull_distance viewport_array shader_viewport_layer_array shader_draw_parameters \
        draw_instanced shader_stencil_export post_depth_coverage shader_image_load_store \
        shader_image_size shader_texture_image_samples shader_texture_lod texture_cube_map_array \
        texture_gather texture_multisample texture_query_levels texture_query_lod \
        texture_rectangle sparse_texture2 sparse_texture_clamp shader_clock \
        fragment_shader_interlock fragment_layer_viewport fragment_coord_conventions \
        draw_buffers shader_atomic_counters shader_atomic_counter_ops ",
    ),
    ("GL_QCOM_", " image_processing "),
    ("GL_GOOGLE_", " include_directive cpp_style_line_directive "),
    ("GL_AMD_", " gpu_shader_half_float gpu_shader_int16 "),
    (
        "GL_NV_",
        " ray_tracing_motion_blur cluster_acceleration_structure shader_atomic_int64 \
        conservative_raster_underestimation ",
    ),
];
/// How many of those rows, from the first, are only for ESSL.
const ES_ROWS: usize = 2;

const DESKTOP_VERSIONS: [u32; 13] =
    [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

fn has_extension(name: &str) -> bool {
    is_among(&EXTENSIONS, name)
}

/// Whether it is in these rows of the table, or has a definition.
fn is_among(rows: &[(&str, &str)], name: &str) -> bool {
    rows.iter().any(|(vendor, names)| {
        name.strip_prefix(vendor).is_some_and(|name| names.contains(&[" ", name, " "].concat()))
    }) || definition(name).is_some()
}

/// What an extension changes in the meaning of a shader, if it does more than add to the language.
fn pragma_of(extension: &str) -> Option<Pragma> {
    Some(match extension {
        "GL_EXT_optional_input_attachment_index" => Pragma::OptionalAttachmentIndex,
        "GL_EXT_descriptor_heap" => Pragma::DescriptorHeaps,
        "GL_ARB_post_depth_coverage" => Pragma::CoverageImpliesEarlyTests,
        "GL_EXT_post_depth_coverage" => Pragma::CoverageNeedsEarlyTests,
        _ => return None,
    })
}

/// The text that defines an extension in terms of the others, if that is how fgt has it.
fn definition(name: &str) -> Option<&'static str> {
    // Every `#ifdef` and `#extension` asks, so the text is searched only once.
    static SECTIONS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let mut sections = Vec::new();
        for section in include_str!("extensions.glsl").split("//: ").skip(1) {
            let (names, text) = section.split_once('\n').unwrap_or_default();
            for name in names.trim_ascii().split(' ') {
                sections.push((name, text));
            }
        }
        sections
    });
    let name = name.starts_with("GL_").then_some(name)?;
    Some(SECTIONS.iter().find(|section| section.0 == name)?.1)
}

pub struct Directives {
    pub stage: Option<Stage>,
    target: Target,
    version: u32,
    is_es: bool,
    /// Whether the options gave the version, so that `#version` does not count.
    is_forced: bool,
    pub pragmas: Vec<Pragma>,
    prelude: Option<(String, &'static str)>,
    /// The definitions of extensions that have been read.
    defined: Vec<&'static str>,
}

impl Directives {
    /// With no `#version`, a shader is read as version 450.
    pub fn new(stage: Option<Stage>, options: &Options) -> Fallible<Directives> {
        let mut directives = Directives {
            stage,
            target: options.target,
            version: 450,
            is_es: false,
            is_forced: false,
            pragmas: Vec::new(),
            prelude: None,
            defined: Vec::new(),
        };
        for (name, value) in &options.define {
            if name == FORCED_VERSION {
                let (number, profile) = value.trim_ascii().split_once(' ').unwrap_or((value, ""));
                directives.set_version(number, profile, Span::NONE)?;
                directives.is_forced = true;
            }
        }
        Ok(directives)
    }

    fn version(&mut self, line: &[Token], is_first: bool, names: &Interner) -> Fallible<()> {
        let head = line[0].span;
        match line {
            _ if self.is_forced => Ok(()),
            _ if !is_first => {
                Err(error!(Directive, head, "`#version` must come first, after comments at most"))
            }
            [_, number @ Token { kind: Kind::Number, .. }] => {
                self.set_version(number.text(names), "", number.span)
            }
            [_, number @ Token { kind: Kind::Number, .. }, profile] => self.set_version(
                number.text(names),
                profile.text(names),
                number.span.to(profile.span),
            ),
            [_, Token { kind: Kind::Number, .. }, _, rest @ ..] => {
                Err(expected("the end of the line", rest, head, names))
            }
            _ => Err(expected("a version, such as 450", &line[1..], head, names)),
        }
    }

    fn set_version(&mut self, number: &str, profile: &str, span: Span) -> Fallible<()> {
        (self.version, self.is_es) = match (number.parse(), profile) {
            (Ok(version @ 100), "" | "es") | (Ok(version @ (300 | 310 | 320)), "es") => {
                (version, true)
            }
            (Ok(version), "" | "core" | "compatibility") if DESKTOP_VERSIONS.contains(&version) => {
                (version, false)
            }
            _ => {
                return Err(error!(Directive, span, "there is no such version of GLSL")
                    .note("the newest are `460` and `320 es`"));
            }
        };
        self.pragmas = if self.is_es { vec![Pragma::NarrowLiterals] } else { Vec::new() };
        const ES_PRECISIONS: &str =
            "precision mediump int; precision lowp sampler2D; precision lowp samplerCube;";
        let start =
            if self.stage == Some(Stage::Fragment) { 0 } else { "precision mediump int;".len() };
        self.prelude = self.is_es.then(|| ("<ESSL>".into(), &ES_PRECISIONS[start..]));
        Ok(())
    }

    fn extension(&mut self, line: &[Token], names: &Interner, report: &mut Report) -> Fallible<()> {
        let [_, name @ Token { kind: Kind::Name, .. }, Token { kind: Kind::Colon, .. }, behaviour] =
            line
        else {
            return Err(error!(
                Directive,
                line[0].span, "this is written `#extension NAME : enable`"
            ));
        };
        let text = name.text(names);
        let unsupported =
            || error!(UnsupportedExtension, name.span, "fgt does not have the extension `{text}`");
        match behaviour.text(names) {
            "require" | "enable" if text == "all" => {
                Err(error!(Directive, behaviour.span, "`all` can only be `warn` or `disable`"))
            }
            "require" if !has_extension(text) => Err(unsupported()),
            // Much of it reads like `GL_EXT_mesh_shader`, whose modules its pipelines cannot run.
            "enable"
                if text == "GL_NV_mesh_shader"
                    && matches!(self.stage, Some(Stage::Task | Stage::Mesh)) =>
            {
                Err(unsupported().help("use `GL_EXT_mesh_shader`"))
            }
            "require" | "enable" if let Some(pragma) = pragma_of(text) => {
                self.pragmas.push(pragma);
                Ok(())
            }
            "enable" if !has_extension(text) => {
                report.add(
                    unsupported()
                        .note("its macro is not defined, and using its features is an error")
                        .warning(),
                );
                Ok(())
            }
            "require" | "enable" | "warn" => {
                if let Some(definition) =
                    definition(text).filter(|definition| !self.defined.contains(definition))
                {
                    self.defined.push(definition);
                    self.prelude = Some((format!("<{text}>"), definition));
                }
                Ok(())
            }
            "disable" => Ok(()),
            _ => Err(expected(
                "`require`, `enable`, `warn` or `disable`",
                &line[3..],
                line[0].span,
                names,
            )),
        }
    }
}

impl Dialect for Directives {
    fn directive(
        &mut self,
        line: &[Token],
        is_first: bool,
        names: &Interner,
        report: &mut Report,
    ) -> Fallible<bool> {
        match (line[0].text(names), line.get(1).map(|token| token.text(names))) {
            ("version", _) => self.version(line, is_first, names)?,
            ("extension", _) => self.extension(line, names, report)?,
            ("pragma", Some("shader_stage")) => self.stage = Some(declared_stage(line, names)?),
            ("pragma", Some("use_vulkan_memory_model")) => {
                self.pragmas.push(Pragma::VulkanMemoryModel)
            }
            ("pragma", Some("STDGL"))
                if line.get(2).is_some_and(|word| word.text(names) == "invariant") =>
            {
                self.pragmas.push(Pragma::InvariantOutputs)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_like_cpp(&self) -> bool {
        false
    }

    fn take_prelude(&mut self) -> Option<(String, &'static str)> {
        self.prelude.take()
    }

    fn predefined(&self, name: &str) -> Option<u32> {
        let is_defined = match name {
            "__VERSION__" => return Some(self.version),
            "VULKAN" => return (self.target != Target::OpenGl45).then_some(100),
            "GL_SPIRV" => return (self.target == Target::OpenGl45).then_some(100),
            "GL_ES" => self.is_es,
            "GL_core_profile" => !self.is_es,
            "GL_FRAGMENT_PRECISION_HIGH" => true,
            _ => match name
                .strip_prefix("GL_")
                .and_then(|name| name.strip_suffix("_SHADER").or(name.strip_suffix("_SHADER_EXT")))
            {
                Some("RAY_GENERATION") => self.stage == Some(Stage::RayGeneration),
                Some(stage) => self.stage.is_some_and(|own| own.name().eq_ignore_ascii_case(stage)),
                // Shaders choose their paths by these, so each is only for its own kind of GLSL.
                None if self.is_es => {
                    !name.starts_with("GL_ARB_")
                        && !name.starts_with("GL_AMD_")
                        && has_extension(name)
                }
                None => is_among(&EXTENSIONS[ES_ROWS..], name),
            },
        };
        is_defined.then_some(1)
    }
}
