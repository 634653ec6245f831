//! The SPIR-V reader: modules written by hand, modules that are damaged, and the errors for those.
//!
//! A file in tests/spirv/ is the body of `%main`, with any declarations before it. `#7` is that
//! `uint` constant, and `@7` points to that word of the buffer that tests/spirv/lib declares.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use fgt_core::{Failure, GlslVersion, Options, Source, Stage, Target};
use fgt_tests::{
    Module, Program, Random, Result, Shaderc, Trial, Variant, bless, directive, files, khronos,
    name_of, on_small_stack, root, trial,
};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("spirv::entry_points_keep_their_names", entry_points_keep_their_names),
        trial("spirv::phis_leave_loops_as_results", phis_leave_loops_as_results),
        trial("spirv::opengl_takes_variable_indices", opengl_takes_variable_indices),
        trial("spirv::constants_can_share_an_id", constants_can_share_an_id),
        trial("spirv::broken_files", broken_files),
        trial("spirv::truncated_modules", truncated_modules),
        trial("spirv::mutated_modules", mutated_modules),
        trial("spirv::long_and_deep_modules", long_and_deep_modules),
    ];
    for path in files("tests/spirv", "spvasm") {
        let is_error = path.parent().unwrap().ends_with("errors");
        trials
            .push(trial(name_of(&path), move || if is_error { refuse(&path) } else { run(&path) }));
    }
    for path in files("tests/spirv/opengl", "comp") {
        trials.push(trial(name_of(&path), move || from_opengl(&path)));
    }
    for stage in [Stage::Compute, Stage::Fragment, Stage::TessControl, Stage::AnyHit, Stage::Task] {
        for path in files("tests/spirv/glslang", stage.extension()) {
            trials.push(trial(name_of(&path), move || through_glslang(&path, stage)));
        }
    }
    trials
}

/// glslang's module must give the GLSL beside its source, which glslang must accept. It is run too,
/// if the source says how.
fn through_glslang(path: &Path, stage: Stage) -> Result {
    let (source, mut options) = (std::fs::read_to_string(path)?, Options::default());
    let runs = source.contains("//~ run");
    options.target = if runs { Target::Vulkan10 } else { Target::Vulkan13 };
    let glslang = Shaderc::new(options.target, false)?;
    let words = glslang.compile(source.as_bytes(), path, stage)?;
    let bytes = Module { stage, name: None, words, glsl: None }.to_bytes();
    options.glsl.version = Some(GlslVersion::Vulkan460);
    let modules = read(&bytes, &options)?;
    khronos::validate(&modules, options.target, &[])?;
    let text = &modules[0].glsl.as_ref().ok_or("there is no GLSL")?.text;
    glslang.compile(text.as_bytes(), Path::new("generated"), stage)?;
    bless(&path.with_added_extension("out"), text)?;
    if runs { check_cases(path, &bytes) } else { Ok(()) }
}

/// The same for OpenGL's SPIR-V and GLSL.
fn from_opengl(path: &Path) -> Result {
    let (bytes, mut options) = (for_opengl(path)?.to_bytes(), Options::default());
    options.glsl.version = Some(GlslVersion::V430);
    let modules = read(&bytes, &options)?;
    bless(
        &path.with_added_extension("out"),
        &modules[0].glsl.as_ref().ok_or("there is no GLSL")?.text,
    )?;
    check_cases(path, &bytes)
}

fn for_opengl(path: &Path) -> Result<Module> {
    khronos::written_by(Command::new("glslang").args(["-G", "--quiet"]).arg(path))
}

/// Runs a module as the directives in this file say.
fn check_cases(path: &Path, bytes: &[u8]) -> Result {
    for mut case in directive::cases(Program::file(path)?)? {
        (case.program.path, case.program.text) = ("a.spv".into(), bytes.to_vec());
        case.check()?;
    }
    Ok(())
}

/// The whole module that a test's text stands for.
fn complete(test: &str) -> Result<String> {
    let shared = std::fs::read_to_string(root().join("tests/spirv/lib/compute.spvasm"))?;
    let (mut numbers, mut words) = (BTreeSet::from([0]), BTreeSet::new());
    let [mut needs, mut decorations, mut declarations, mut locals, mut code]: [String; 5] =
        Default::default();
    for line in test.lines().filter(|line| !line.starts_with(';')) {
        for word in line.split(' ') {
            numbers.extend(word.strip_prefix(['#', '@']).map(str::parse::<u32>).transpose()?);
            words.extend(word.strip_prefix('@'));
        }
        let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
        let section = match () {
            () if has(&["OpCapability", "OpExtension", "OpExtInstImport"]) => &mut needs,
            () if has(&["Decorate "]) => &mut decorations,
            () if has(&["OpVariable"]) && has(&[" Function"]) => &mut locals,
            () if has(&["OpType", "Constant", "OpVariable", "OpUndef"]) => &mut declarations,
            () => &mut code,
        };
        *section += &(line.replace('#', "%uint_").replace('@', "%word_") + "\n");
    }
    let (head, types) = shared.split_at(shared.find("%void").unwrap());
    let model = if needs.contains("Addresses") { "PhysicalStorageBuffer64" } else { "Logical" };
    let head = head.replace("%glsl", &(needs + "%glsl")).replace("Logical", model);
    let mut text = [&head, &decorations, types].concat();
    text.extend(numbers.iter().map(|n| format!("%uint_{n} = OpConstant %uint {n}\n")));
    text += &format!(
        "{declarations}%main = OpFunction %void None %procedure\n%entry = OpLabel\n{locals}"
    );
    text.extend(
        words.iter().map(|n| format!("%word_{n} = OpAccessChain %word %data %uint_0 %uint_{n}\n")),
    );
    Ok(text + &code + "OpReturn\nOpFunctionEnd\n")
}

fn assemble(text: &str) -> Result<Module> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("a.spvasm");
    std::fs::write(&source, text)?;
    khronos::written_by(Command::new("spirv-as").args(["--target-env", "spv1.0"]).arg(source))
}

fn read(bytes: &[u8], options: &Options) -> std::result::Result<Vec<Module>, Failure> {
    let compiled = fgt_core::compile(Source::text("a.spv", bytes), options)?;
    Ok(compiled.shaders.into_iter().map(Module::from).collect())
}

fn run(path: &Path) -> Result {
    let module = assemble(&complete(&std::fs::read_to_string(path)?)?)?;
    khronos::validate(std::slice::from_ref(&module), Target::Vulkan12, &[])?;
    let swapped: Vec<u8> = module.words.iter().flat_map(|word| word.to_be_bytes()).collect();
    let options = Options::default();
    assert_eq!(read(&swapped, &options)?[0].words, read(&module.to_bytes(), &options)?[0].words);
    check_cases(path, &module.to_bytes())
}

fn message(bytes: &[u8]) -> String {
    let failure = read(bytes, &Options::default()).expect_err("it must be refused");
    format!("{}\n", failure.diagnostics.to_string().trim_end())
}

fn refuse(path: &Path) -> Result {
    let module = assemble(&complete(&std::fs::read_to_string(path)?)?)?;
    bless(&path.with_extension("stderr"), &message(&module.to_bytes()))
}

fn broken_files() -> Result {
    let whole = assemble(&complete("OpStore @0 #1")?)?;
    let (bytes, last) = (whole.to_bytes(), whole.words.len() - 1);
    let with = |position: usize, word: u32| {
        let mut module = whole.clone();
        module.words[position] = word;
        module.to_bytes()
    };
    let cases = [
        ("text", b"#version 450\n".to_vec()),
        ("part of a word", bytes[..bytes.len() - 1].to_vec()),
        ("part of an instruction", bytes[..bytes.len() - 12].to_vec()),
        ("part of a function", bytes[..bytes.len() - 4].to_vec()),
        ("a later version", with(1, 0x0002_0000)),
        ("a low bound", with(3, 4)),
        ("no words", with(last, 56)),
        ("an unknown opcode", with(last, 0x0001_0fff)),
    ];
    let snapshot = cases.map(|(name, bytes)| format!("=== {name}\n{}", message(&bytes))).concat();
    bless(&root().join("tests/spirv/errors/broken_files.stderr"), &snapshot)
}

/// A copy of a phi before the loop's test would keep that out of the loop's header.
fn phis_leave_loops_as_results() -> Result {
    let test = std::fs::read_to_string(root().join("tests/spirv/after_loop.spvasm"))?;
    let mut options = Options::default();
    options.glsl.version = Some(GlslVersion::V450);
    let modules = read(&assemble(&complete(&test)?)?.to_bytes(), &options)?;
    let text = &modules[0].glsl.as_ref().ok_or("there is no GLSL")?.text;
    // Three loops have four exits, of which each header takes one.
    assert_eq!(text.matches("break;").count(), 1, "{text}");
    Ok(())
}

/// An index without a mark is uniform, and a sampler can be indexed as its texture is.
fn opengl_takes_variable_indices() -> Result {
    let convert = |texture: &str, sampler: &str| -> Result<String> {
        let source = format!(
            "#version 450
                layout(binding = 0) uniform texture2D maps[2];
                layout(binding = 2) uniform sampler filters[2];
                layout(location = 0) flat in int draw;
                layout(location = 0) out vec4 color;
                void main() {{
                    int i = draw;
                    color = texture(sampler2D(maps[{texture}], filters[{sampler}]), vec2(0.5));
                }}"
        );
        let (stage, mut options) = (Stage::Fragment, Options::default());
        let words = Shaderc::new(options.target, false)?.compile(
            source.as_bytes(),
            Path::new("a.frag"),
            stage,
        )?;
        options.glsl.version = Some(GlslVersion::V450);
        let mut modules =
            read(&Module { stage, name: None, words, glsl: None }.to_bytes(), &options)?;
        Ok(modules.remove(0).glsl.ok_or("there is no GLSL")?.text)
    };
    let text = convert("i + 1", "i + 1")?;
    assert!(text.contains("texture(maps_filters[i + 1], "), "{text}");
    for (texture, sampler) in [("i", "i + 1"), ("i++", "i")] {
        let error = convert(texture, sampler).expect_err("the indices differ");
        assert!(error.to_string().contains("samplers apart from textures"), "{error}");
    }
    Ok(())
}

/// GLSL can declare an id only once, so later constants with it follow from the first.
fn constants_can_share_an_id() -> Result {
    let convert = |second: u32| -> Result<String> {
        let test = format!(
            "OpDecorate %one SpecId 3\nOpDecorate %other SpecId 3\n%one = OpSpecConstant %uint 5\n\
            %other = OpSpecConstant %uint {second}\nOpStore @0 %one\nOpStore @1 %other"
        );
        let mut options = Options::default();
        options.glsl.version = Some(GlslVersion::Vulkan460);
        let mut modules = read(&assemble(&complete(&test)?)?.to_bytes(), &options)?;
        Ok(modules.remove(0).glsl.ok_or("there is no GLSL")?.text)
    };
    let text = convert(5)?;
    assert!(
        text.matches("constant_id").count() == 1 && text.contains(" = uint(constant"),
        "{text}"
    );
    Shaderc::new(Target::Vulkan12, false)?.compile(
        text.as_bytes(),
        Path::new("generated"),
        Stage::Compute,
    )?;
    assert!(convert(6).expect_err("the defaults differ").to_string().contains("with one id"));
    Ok(())
}

/// Hosts ask for an entry point by its name. And DXC puts the tessellation modes in the control
/// stage, so the evaluation stage must not gain any that contradict those.
fn entry_points_keep_their_names() -> Result {
    let module = assemble(
        "OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint TessellationControl %shared \"hull\"
        OpEntryPoint TessellationEvaluation %other \"main\"
        OpEntryPoint Vertex %plain \"vertex_main\"
        OpExecutionMode %shared OutputVertices 3
        OpExecutionMode %shared Triangles
        OpExecutionMode %shared VertexOrderCw
        %void = OpTypeVoid
        %procedure = OpTypeFunction %void
        %shared = OpFunction %void None %procedure\n%1 = OpLabel\nOpReturn\nOpFunctionEnd
        %other = OpFunction %void None %procedure\n%2 = OpLabel\nOpReturn\nOpFunctionEnd
        %plain = OpFunction %void None %procedure\n%3 = OpLabel\nOpReturn\nOpFunctionEnd",
    )?;
    let modules = read(&module.to_bytes(), &Options::default())?;
    khronos::validate(&modules, Target::Vulkan12, &[])?;
    let names: Vec<_> = modules.iter().map(|it| it.name.as_deref()).collect();
    assert_eq!(names, [Some("hull"), None, Some("vertex_main")]);
    let texts = modules.iter().map(khronos::disassemble).collect::<Result<Vec<_>>>()?;
    assert!(texts[0].contains("\"hull\"") && texts[0].contains("VertexOrderCw"), "{}", texts[0]);
    assert!(texts[1].contains("\"main\"") && !texts[1].contains("OpExecutionMode"), "{}", texts[1]);
    assert!(texts[2].contains("\"vertex_main\""), "{}", texts[2]);
    Ok(())
}

/// The smaller modules of the shader tests and of those here.
fn samples() -> Result<Vec<Module>> {
    let (mut modules, mut options) = (Vec::new(), Options::default());
    options.target = Target::Vulkan14;
    for (path, variant) in
        files("tests/shaders", "fgt").iter().zip(Variant::ALL[..2].iter().cycle())
    {
        modules
            .extend(Program::file(path)?.try_compile(variant, options.clone()).unwrap_or_default());
    }
    modules.retain(|module| module.words.len() < 2000);
    for path in files("tests/spirv", "spvasm") {
        modules.push(assemble(&complete(&std::fs::read_to_string(path)?)?)?);
    }
    for path in files("tests/spirv/opengl", "comp") {
        modules.push(for_opengl(&path)?);
    }
    Ok(modules)
}

fn truncated_modules() -> Result {
    let (samples, mut random) = (samples()?, Random::new(1));
    for _ in 0..Random::rounds(1000) {
        let bytes = samples[random.below(samples.len())].to_bytes();
        let length = random.below(bytes.len()) & random.pick(&[!3, !3, !0]);
        assert!(
            read(&bytes[..length], &Options::default()).is_err(),
            "{length} of {}",
            bytes.len()
        );
    }
    Ok(())
}

/// Whatever is not refused must come out valid.
fn mutated_modules() -> Result {
    let (samples, mut random, mut accepted) = (samples()?, Random::new(2), Vec::new());
    let mut options = Options::default();
    options.target = Target::Vulkan14;
    for _ in 0..Random::rounds(3000) {
        let mut module = samples[random.below(samples.len())].clone();
        let words = &mut module.words;
        for _ in 0..1 + random.below(2) {
            let (at, other) = (1 + random.below(words.len() - 1), random.below(words.len()));
            words[at] = match random.below(6) {
                0 => words[at] ^ 1 << random.below(32),
                1 => words[at].wrapping_add(random.pick(&[1, 2, u32::MAX])),
                2 => random.pick(&[0, 1, 2, 3, u32::MAX]),
                3 => words[other],
                _ => random.below(words[3].max(1) as usize) as u32,
            };
        }
        options.optimize = random.below(2) == 0;
        match read(&module.to_bytes(), &options) {
            Ok(modules) => accepted.extend(modules),
            Err(failure) => assert!(failure.to_string().contains("a.spv"), "{failure}"),
        }
    }
    assert!(accepted.len() > 100, "only {} modules reached the writer", accepted.len());
    khronos::validate(&accepted, options.target, &["--scalar-block-layout".into()])
}

/// The size of a module costs no stack, and its depth is limited.
fn long_and_deep_modules() -> Result {
    let start = "%x = OpLoad %uint @0\n%c = OpIEqual %bool %x #0\n";
    let open = |n| {
        format!(
            "OpSelectionMerge %m{n} None\nOpBranchConditional %c %t{n} %m{n}\n%t{n} = OpLabel\nOpStore @1 %x\n"
        )
    };
    let close = |n| format!("OpBranch %m{n}\n%m{n} = OpLabel\n");
    let long: String = (0..10_000).map(|n| open(n) + &close(n)).collect();
    let deep: String = (0..1000).map(open).chain((0..1000).rev().map(close)).collect();
    let [long, deep] = [long, deep].map(|code| assemble(&complete(&(start.to_owned() + &code))?));
    let (long, deep) = (long?.to_bytes(), deep?.to_bytes());
    on_small_stack(|| {
        assert_eq!(read(&long, &Options::default()).unwrap().len(), 1);
        assert!(message(&deep).contains("nested more than"));
    });
    Ok(())
}
