//! The two ways in which a file is built. To compare something else, add a row to [`ALL`].

use std::path::Path;

use fgt_core::{FileName, GlslVersion, Language, Options, Shader, Source, Stage};
use fgt_tests::{Result, Shaderc, khronos};

pub struct Pair {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether a file is one of its shaders.
    pub takes: fn(&Path, &FileName) -> bool,
    /// The module that is taken to be right.
    pub reference: fn(&Path, &Glslang) -> Result<Built>,
    /// The module under test.
    pub ours: fn(&Path, &Options, &Glslang) -> Result<Vec<u32>>,
}

pub struct Built {
    pub words: Vec<u32>,
    /// The source left locations or bindings open, so the two modules can be matched only by names.
    pub has_open_numbers: bool,
}

pub const ALL: &[Pair] = &[
    Pair {
        name: "glslang",
        about: "GLSL, by glslang and by fgt",
        takes: |_, name| name.language == Language::Glsl && name.stage.is_some(),
        reference: |path, glslang| glslang.compile(&std::fs::read(path)?, path, stage_of(path)?),
        ours: compile,
    },
    Pair {
        name: "beside",
        about: "the NAME.spv beside a source NAME, and that source by fgt",
        takes: |path, _| path.with_added_extension("spv").is_file(),
        reference: |path, _| read_module(&path.with_added_extension("spv")),
        ours: compile,
    },
    Pair {
        name: "dxc",
        about: "the same for HLSL, whatever its extension",
        takes: |path, _| path.with_added_extension("spv").is_file(),
        reference: |path, _| read_module(&path.with_added_extension("spv")),
        ours: |path, options, _| {
            Ok(first_shader(Source::file(path).language(Language::Hlsl), options)?.words)
        },
    },
    Pair {
        name: "rewritten",
        about: "a .spv file, and what fgt writes after reading it",
        takes: |_, name| name.language == Language::Spirv,
        reference: |path, _| read_module(path),
        ours: compile,
    },
    Pair {
        name: "to-glsl",
        about: "a .spv file, and glslang's module of the Vulkan GLSL that fgt makes of it",
        takes: |_, name| name.language == Language::Spirv,
        reference: |path, _| read_module(path),
        ours: through_glsl,
    },
];

pub struct Glslang {
    strict: Shaderc,
    relaxed: Shaderc,
}

impl Glslang {
    pub fn new(options: &Options, optimize: bool) -> Result<Glslang> {
        let new = || -> Result<Shaderc> {
            let mut shaderc = Shaderc::new(options.target, optimize)?;
            shaderc.include.clone_from(&options.include);
            Ok(shaderc)
        };
        Ok(Glslang { strict: new()?, relaxed: new()?.relaxed() })
    }

    /// Compiles by Vulkan's rules, or else as a shader that was written for OpenGL.
    pub fn compile(&self, glsl: &[u8], path: &Path, stage: Stage) -> Result<Built> {
        match self.strict.compile(glsl, path, stage) {
            Ok(words) => Ok(Built { words, has_open_numbers: false }),
            Err(_) => Ok(Built {
                words: self.relaxed.compile(glsl, path, stage)?,
                has_open_numbers: true,
            }),
        }
    }
}

fn stage_of(path: &Path) -> Result<Stage> {
    Ok(FileName::of(path).and_then(|name| name.stage).ok_or("the name tells no stage")?)
}

fn read_module(path: &Path) -> Result<Built> {
    Ok(Built { words: khronos::read_words(path)?, has_open_numbers: false })
}

/// The first module that fgt makes of a file.
pub fn compile(path: &Path, options: &Options, _: &Glslang) -> Result<Vec<u32>> {
    Ok(first_shader(Source::file(path), options)?.words)
}

fn through_glsl(path: &Path, options: &Options, glslang: &Glslang) -> Result<Vec<u32>> {
    let mut options = options.clone();
    (options.glsl.version, options.glsl.only) = (Some(GlslVersion::Vulkan460), true);
    let shader = first_shader(Source::file(path), &options)?;
    let text = shader.glsl.ok_or("there is no GLSL")?.text;
    glslang.strict.compile(text.as_bytes(), Path::new("generated"), shader.stage)
}

fn first_shader(source: Source, options: &Options) -> Result<Shader> {
    let compilation = fgt_core::compile(source, options).map_err(|failure| {
        let mut errors = failure.diagnostics.messages().into_iter().filter(|it| it.is_error());
        let first = errors.next().expect("a failure has an error");
        let line = first.primary.map_or(0, |place| place.start.line);
        format!("{} (line {line})", first.text)
    })?;
    Ok(compilation.shaders.into_iter().next().ok_or("there is no module")?)
}
