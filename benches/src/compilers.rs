//! The work that is measured: source text to validated SPIR-V with names, and all of it freed.

use std::hint::black_box;
use std::path::Path;

use fgt_core::{Language, Options, Source, Stage, Target};
use fgt_tests::Shaderc;
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

pub fn fgt<'a>(source: impl Into<Source<'a>>, optimize: bool) {
    let mut options = Options::default();
    options.optimize = optimize;
    match fgt_core::compile(source, &options) {
        Ok(compilation) => assert!(!black_box(compilation).shaders[0].words.is_empty()),
        Err(failure) => panic!("{}", failure.diagnostics),
    }
}

pub fn naga(wgsl: &str) {
    naga_write(&naga::front::wgsl::parse_str(wgsl).expect("naga parses the shader"));
}

pub fn naga_fragment(glsl: &str) {
    let module =
        naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Fragment.into(), glsl);
    naga_write(&module.expect("naga parses the shader"));
}

fn naga_write(module: &naga::Module) {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    let info = validator.validate(module).expect("naga accepts the shader");
    // fgt writes names and adds no guards, so naga is asked for the same.
    let options = spv::Options {
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..spv::Options::default()
    };
    black_box(spv::write_vec(module, &info, &options, None).expect("naga writes the shader"));
}

/// Whether both fgt and libshaderc optimise, and the goal for that.
#[derive(Clone, Copy)]
pub struct Setting {
    pub optimize: bool,
    /// For the name of the work.
    pub suffix: &'static str,
    pub beside: &'static str,
    pub goal: f64,
}

pub const SETTINGS: [Setting; 2] = [
    Setting { optimize: false, suffix: "", beside: "warm libshaderc -O0", goal: 0.2 },
    Setting { optimize: true, suffix: ", optimised", beside: "warm libshaderc -O", goal: 0.1 },
];

pub fn load_shaderc(language: Language, target: Target, optimize: bool) -> Shaderc {
    let shaderc = Shaderc::new(target, optimize).expect("this runs under scripts/with-tools");
    if language == Language::Hlsl { shaderc.hlsl() } else { shaderc }
}

/// A libshaderc that stays warm between compiles.
pub fn shaderc(language: Language, optimize: bool) -> impl Fn(&str, Stage) -> Vec<u32> {
    let shaderc = load_shaderc(language, Target::Vulkan10, optimize);
    move |glsl, stage| {
        shaderc
            .compile(glsl.as_bytes(), Path::new("shader"), stage)
            .expect("libshaderc compiles the shader")
    }
}

/// Compiles a .wgsl file with naga, or any other with fgt's default options.
pub fn compile_file(path: &Path) {
    if path.extension().is_some_and(|extension| extension == "wgsl") {
        return naga(&std::fs::read_to_string(path).expect("the shader is readable"));
    }
    fgt(Source::file(path), true);
}

/// Does what a build script does, in the environment that Cargo gives one.
pub fn fgt_folder() {
    assert!(fgt_build::Build::new().dir("shaders").try_compile().is_ok(), "the folder compiles");
}
