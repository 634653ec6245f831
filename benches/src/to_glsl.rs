//! SPIR-V to desktop GLSL 450, on glslang's modules of the benchmark shaders.

use std::hint::black_box;
use std::process::Command;

use fgt_core::{GlslVersion, Language, Options, Source, Stage};
use naga::back::glsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::compilers::shaderc;
use crate::measure::{self, Comparison, batched, seconds};
use crate::{inputs, write_folder};

fn fgt(module: &[u8]) {
    let mut options = Options::default();
    (options.glsl.version, options.glsl.only) = (Some(GlslVersion::V450), true);
    let compilation = fgt_core::compile(Source::text("shader.spv", module), &options);
    assert!(black_box(compilation).expect("fgt converts the module").shaders[0].glsl.is_some());
}

fn naga(module: &[u8]) {
    let module =
        naga::front::spv::parse_u8_slice(module, &Default::default()).expect("naga reads it");
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    let info = validator.validate(&module).expect("naga accepts the module");
    let options = glsl::Options { version: glsl::Version::Desktop(450), ..Default::default() };
    let (shader_stage, entry_point) = (naga::ShaderStage::Fragment, "main".into());
    let stage = glsl::PipelineOptions { shader_stage, entry_point, multiview: None };
    let mut text = String::new();
    let writer = glsl::Writer::new(&mut text, &module, &info, &options, &stage, Default::default());
    writer.and_then(|mut writer| writer.write()).expect("naga writes the shader");
    black_box(text);
}

pub fn run() {
    let [tiny, pbr] = [include_str!("../shaders/tiny.frag"), include_str!("../shaders/pbr.frag")];
    let (large, shaderc, folder) = (
        inputs::large(pbr),
        shaderc(Language::Glsl, false),
        write_folder("to GLSL", &[("a.txt".into(), String::new())]),
    );
    for (name, text) in [("tiny", tiny), ("PBR", pbr), ("large", &large)] {
        let module: Vec<u8> =
            shaderc(text, Stage::Fragment).iter().flat_map(|it| it.to_le_bytes()).collect();
        let work = &format!("{name} module to GLSL");
        Comparison { work, beside: "naga", goal: 0.5 }
            .times(batched(|| fgt(&module)), batched(|| naga(&module)))
            .print();
        // spirv-cross is always an optimised build.
        if cfg!(debug_assertions) {
            continue;
        }
        let path = folder.join("module.spv");
        std::fs::write(&path, &module).expect("target/ is writable");
        // The difference between two counts of iterations leaves out the start of the process.
        let time = |count: usize| {
            let mut command = Command::new("spirv-cross");
            command.arg(&path).args(["--version", "450", "--iterations", &count.to_string()]);
            seconds(|| drop(measure::run(&mut command)))
        };
        let count = (200_000 / module.len()).max(1);
        Comparison { work, beside: "spirv-cross", goal: 0.5 }
            .times(batched(|| fgt(&module)), || (time(1 + count) - time(1)) / count as f64)
            .print();
    }
}
