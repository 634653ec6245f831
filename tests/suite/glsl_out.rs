//! What the executed tests cannot see of generated GLSL: how it reads, its reflection and its options.

use fgt_core::reflect::{Glsl, GlslKind};
use fgt_core::{GlslVersion, Options, Source};
use fgt_tests::{Action, Draw, Job, Program, Result, Trial, bless, directive, root, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("glsl_out::reads_as_it_was_written", reads_as_it_was_written),
        trial("glsl_out::the_oldest_versions_run", the_oldest_versions_run),
        trial("glsl_out::bindings_are_flattened", bindings_are_flattened),
        trial("glsl_out::stages_link_whatever_their_names", stages_link_whatever_their_names),
        trial(
            "glsl_out::rarer_declarations_suit_their_versions",
            rarer_declarations_suit_their_versions,
        ),
        trial("glsl_out::es_has_what_it_lacks_spelled_out", es_has_what_it_lacks_spelled_out),
        trial("glsl_out::clip_space_is_fixed", clip_space_is_fixed),
        trial("glsl_out::precisions_and_pixel_local_storage", precisions_and_pixel_local_storage),
    ]
}

fn convert(path: &str, text: &str, settings: &[(&str, &str)]) -> Result<Vec<Glsl>> {
    let mut options = Options::default();
    for (name, value) in settings {
        options.set(name, value)?;
    }
    let shaders = fgt_core::compile(Source::text(path, text), &options)?.shaders;
    Ok(shaders.into_iter().filter_map(|shader| shader.glsl).collect())
}

fn reads_as_it_was_written() -> Result {
    let source = std::fs::read_to_string(root().join("examples/portable/shaders/rings.fgt"))?;
    let mut texts = String::new();
    for version in ["110", "330", "300es", "vulkan460"] {
        for glsl in convert("rings.fgt", &source, &[("glsl", version)])? {
            texts = texts + &glsl.text + "\n";
        }
    }
    bless(&root().join("tests/suite/glsl_out.txt"), &texts)
}

/// A version that refuses a test is passed over, so this makes sure that none refuses these.
fn the_oldest_versions_run() -> Result {
    use GlslVersion::{Es100, Es300, V110, V130};
    for (name, oldest) in [("legacy", [V110, Es100]), ("bits", [V130, Es300])] {
        let path = format!("tests/shaders/glsl_out/{name}.fgt");
        let case = &directive::cases(Program::file(path.as_ref())?)?[0];
        let versions = case.program.glsl_versions(&case.job)?;
        for version in oldest {
            assert!(versions.contains(&version), "{name} as {version}");
            let mut job = case.job.clone();
            job.passes.clear();
            assert!(case.program.run_glsl(&fgt_tests::Variant::PLAIN, version, &job)?.is_some());
        }
    }
    Ok(())
}

fn bindings_are_flattened() -> Result {
    let source = "fragment_shader {
        uniform maps[2] binding(0) : texture2D
        uniform smooth binding(1) : sampler
        uniform sky binding(2) : sampler2D
        uniform tint set(1) binding(1) : vec4
        push_constant place offset(8) : vec2
        out color location(0) : vec4
        color = texture(sampler2D(maps[1], smooth), place) * texture(sky, place) * tint
    }";
    let glsl = &convert("a.fgt", source, &[("glsl", "450")])?[0];
    let found = glsl.resources.iter().map(|it| (it.name.as_str(), it.kind, it.binding, it.sampler));
    let expected = [
        ("sky", GlslKind::Sampler, Some(2), None),
        ("tint_block", GlslKind::UniformBlock, Some(9), None),
        ("place", GlslKind::Uniforms, None, None),
        ("maps_smooth", GlslKind::Sampler, Some(0), Some((0, 1, Some(0)))),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    let place = &glsl.resources[2].uniforms[0];
    assert_eq!((place.name.as_str(), place.offset), ("place", 8));
    Ok(())
}

fn stages_link_whatever_their_names() -> Result {
    let vertex =
        "vertex_shader { out there location(3) : vec4  there = vec4(1.0)  gl_position = there }";
    let fragment =
        "fragment_shader { in here location(3) : vec4  out color location(0)  color = here }";
    for version in ["110", "140", "150", "400", "100es", "300es"] {
        let [vertex, fragment] =
            [vertex, fragment].map(|it| convert("a.fgt", it, &[("glsl", version)]));
        assert_eq!(vertex?[0].outputs[0].name, fragment?[0].inputs[0].name);
    }
    Ok(())
}

fn rarer_declarations_suit_their_versions() -> Result {
    let corners = "fragment_shader {
        in shades location(0) per_vertex : [vec4]
        out color location(0) : vec4
        color = shades[2]
    }";
    let text = &convert("a.fgt", corners, &[("glsl", "320es")])?[0].text;
    assert!(text.contains("pervertexEXT in vec4 shades[3];"), "{text}");

    let captured = "#version 450
        out gl_PerVertex { layout(xfb_buffer = 0, xfb_offset = 0) vec4 gl_Position; };
        void main() { gl_Position = vec4(1.0); }";
    let text = &convert("a.vert", captured, &[("glsl", "330")])?[0].text;
    assert!(text.contains("#extension GL_ARB_separate_shader_objects : require"), "{text}");

    let early = "#version 450
        layout(early_fragment_tests) in;
        void main() { gl_FragDepth = 0.5; }";
    let error = convert("a.frag", early, &[("glsl", "310es")]).expect_err("ES forbids it");
    assert!(error.to_string().contains("beside `early_fragment_tests`"), "{error}");
    Ok(())
}

/// Mesa takes more than the specification does, and a version that refuses a test is passed over.
fn es_has_what_it_lacks_spelled_out() -> Result {
    let texts = |name: &str, version| {
        let path = root().join("tests/shaders/glsl_out").join(name);
        convert(name, &std::fs::read_to_string(path)?, &[("glsl", version)])
    };
    let text = &texts("indexed_output.fgt", "300es")?[0].text;
    assert!(text.contains("color = color_copy;") && !text.contains("color["), "{text}");
    for version in ["300es", "130", "410"] {
        let vertex = &texts("base_vertex.fgt", version)?[0];
        let base = &vertex.resources[0];
        assert_eq!((base.name.as_str(), base.kind), ("fgt_base_vertex", GlslKind::BaseVertex));
        assert!(!vertex.text.contains("draw_parameters : require"), "{}", vertex.text);
        assert_eq!(vertex.text.contains("gl_BaseVertexARB"), version == "410", "{}", vertex.text);
    }
    Ok(())
}

/// The triangle covers the upper of two rows, at a depth of 0.75.
fn clip_space_is_fixed() -> Result {
    let mut program = Program::new(
        "vertex_shader {
            let corners = [vec2(-9.0, 0.0), vec2(9.0, 0.0), vec2(0.0, 9.0)]
            gl_position = vec4(corners[gl_vertex_index], 0.75, 1.0)
        }
        fragment_shader { out color location(0) : f32  color = gl_frag_coord.z }",
    );
    let image = fgt_tests::Memory::Image(fgt_tests::Image::new("r32f".parse()?, 1, 2));
    let place = fgt_tests::Place::Color(0);
    let job = Job::default().with(place, fgt_tests::Usage::Attachment, image);
    let job = job.pass(Action::Draw(Draw::default()));
    for (is_fixed, expected) in [(false, [0.0, 0.75]), (true, [0.5, 0.0])] {
        (program.options.glsl.flip_y, program.options.glsl.remap_depth) = (is_fixed, is_fixed);
        let outputs = program.run_glsl(&fgt_tests::Variant::OPTIMIZED, GlslVersion::V330, &job)?;
        assert_eq!(outputs.ok_or("it is refused")?.get::<f32>(place), expected);
    }
    Ok(())
}

fn precisions_and_pixel_local_storage() -> Result {
    let source = "#version 310 es
        precision highp float;
        layout(location = 0) in mediump vec4 albedo;
        layout(location = 1) in mediump float fog;
        layout(location = 0) out vec3 light;
        void main() { light = albedo.rgb; light *= fog; }";
    let settings = [
        ("glsl", "300es"),
        ("glsl_int_precision", "mediump"),
        ("glsl_pixel_local", "albedo=rgba8"),
        ("glsl_pixel_local", "light=r11f_g11f_b10f"),
    ];
    let text = &convert("a.frag", source, &settings)?[0].text;
    for expected in [
        "#extension GL_EXT_shader_pixel_local_storage : require\n",
        "precision highp float;\nprecision mediump int;\n",
        "in mediump float fgt_location1; // fog\n",
        "__pixel_local_inEXT fgt_PixelsIn {\n    layout(rgba8) mediump vec4 albedo;\n};\n",
        "__pixel_local_outEXT fgt_PixelsOut {\n    layout(r11f_g11f_b10f) vec3 light;\n};\n",
        // It can only be written.
        "    light_copy *= fgt_location1;\n    light = light_copy;\n",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
    Ok(())
}
