//! Compiles a test's source in every way, and hands the modules to the runners.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fgt_core::{
    Code, DebugInfo, Failure, FileSystem, Options, Pass, Severity, Shader, Source, SpirvVersion,
    Stage, Target, steps,
};

use crate::trial::{note_refusal, within};
use crate::{Action, Job, Outputs, Result, Runner, khronos, root, unless_missing};

/// Stands in when a draw has only a fragment shader.
pub(crate) const COVER: &str = "vertex_shader {
    let corner = vec2(f32(i32(gl_vertex_index) & 1), f32(i32(gl_vertex_index) >> 1)) * 2.0
    gl_position = vec4(corner * 2.0 - 1.0, 0.0, 1.0)
}";

/// On wgpu, a combined sampler that has no `sampler_binding` gets its own binding plus this.
pub(crate) const SAMPLER_BINDINGS: u32 = 500;

/// One SPIR-V module, from fgt or from anywhere else.
#[derive(Clone, Debug)]
pub struct Module {
    /// Its stage.
    pub stage: Stage,
    /// The name of its stage block.
    pub name: Option<String>,
    /// The module.
    pub words: Vec<u32>,
    /// The same as GLSL, if that was asked for.
    pub glsl: Option<fgt_core::reflect::Glsl>,
}

impl From<Shader> for Module {
    fn from(Shader { stage, name, words, glsl, .. }: Shader) -> Module {
        Module { stage, name, words, glsl }
    }
}

impl Module {
    /// The module as a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        crate::Data::from(self.words.as_slice()).bytes
    }
}

/// One way through the compiler. All must give shaders that compute the same values.
pub struct Variant {
    /// What failures and directives call it.
    pub name: &'static str,
    /// Compiles.
    pub compile: fn(Source, Options) -> std::result::Result<Vec<Module>, Failure>,
}

impl Variant {
    /// With `optimize` off.
    pub const PLAIN: Variant =
        Variant { name: "plain", compile: |source, options| compile(source, options, false) };
    /// With `optimize` on.
    pub const OPTIMIZED: Variant =
        Variant { name: "optimized", compile: |source, options| compile(source, options, true) };
    /// As `fgt parse | fgt opt - | fgt translate -`.
    pub const PIPED: Variant = Variant { name: "piped", compile: piped };
    /// Written, read and optimised, read again and written as it is.
    pub const REREAD: Variant = Variant { name: "reread", compile: reread };
    /// Every test goes through each of these.
    pub const ALL: &[Variant] =
        &[Variant::PLAIN, Variant::OPTIMIZED, Variant::PIPED, Variant::REREAD];
}

fn compile(
    source: Source,
    mut options: Options,
    optimize: bool,
) -> std::result::Result<Vec<Module>, Failure> {
    options.optimize = optimize;
    Ok(fgt_core::compile(source, &options)?.shaders.into_iter().map(Module::from).collect())
}

fn piped(source: Source, mut options: Options) -> std::result::Result<Vec<Module>, Failure> {
    let name = Path::new("piped.ir");
    let parsed = steps::parse(source, &options)?.text;
    let optimized = steps::optimize(name, parsed.as_bytes(), Pass::ALL, &options)?.text;
    for text in [&parsed, &optimized] {
        let again = steps::reprint(name, text.as_bytes(), &options)?.text;
        assert_eq!(again, *text, "the IR changed when it was read and printed again");
    }
    options.optimize = false;
    let shaders = steps::translate(name, optimized.as_bytes(), &options)?.shaders;
    Ok(shaders.into_iter().map(Module::from).collect())
}

fn reread(source: Source, mut options: Options) -> std::result::Result<Vec<Module>, Failure> {
    let glsl = std::mem::take(&mut options.glsl);
    let mut modules = compile(source, options.clone(), false)?;
    for module in &mut modules {
        for optimize in [true, false] {
            let bytes = module.to_bytes();
            let again = compile(Source::text("reread.spv", &bytes), options.clone(), optimize)?;
            module.words = again.into_iter().next().expect("a module has an entry point").words;
        }
        if glsl.version.is_some() {
            let (bytes, mut options) = (module.to_bytes(), options.clone());
            options.glsl = glsl.clone();
            module.glsl =
                compile(Source::text("reread.spv", &bytes), options, true)?.remove(0).glsl;
        }
    }
    Ok(modules)
}

/// Source text, and how to compile it.
#[derive(Clone, Debug)]
pub struct Program {
    /// What diagnostics call it. Imports are looked up from here, within the workspace.
    pub path: PathBuf,
    /// The text.
    pub text: Vec<u8>,
    /// The options. Each runner and variant overrides its own.
    pub options: Options,
    /// Runners whose names start with one of these are left out.
    pub skip: Vec<String>,
    /// More arguments for spirv-val, such as `--scalar-block-layout`.
    pub validator_flags: Vec<String>,
}

/// What one variant gave on one runner.
#[derive(Clone, Debug)]
pub struct Run {
    /// Such as `optimized on opengl`.
    pub name: String,
    /// The results.
    pub outputs: Outputs,
}

impl Program {
    /// A program with the default options.
    pub fn new(text: impl Into<Vec<u8>>) -> Program {
        let (path, text, options) = ("shader.fgt".into(), text.into(), Options::default());
        Program { path, text, options, skip: Vec::new(), validator_flags: Vec::new() }
    }

    /// Reads a file of the workspace.
    pub fn file(path: &Path) -> Result<Program> {
        let text = std::fs::read(root().join(path))?;
        Ok(Program { path: path.strip_prefix(root()).unwrap_or(path).into(), ..Program::new(text) })
    }

    /// Compiles it in one way, and no more.
    pub fn try_compile(
        &self,
        variant: &Variant,
        options: Options,
    ) -> std::result::Result<Vec<Module>, Failure> {
        let disk = FileSystem::new(root());
        let amended = (options.target == Target::Wgpu).then(|| add_sampler_bindings(&self.text));
        let text = amended.as_ref().unwrap_or(&self.text);
        let mut modules =
            (variant.compile)(Source::text(&self.path, text).loader(&disk), options.clone())?;
        // In GLSL, the earlier stages of a fragment shader's program are files of their own.
        let name =
            fgt_core::FileName::of(&self.path).filter(|name| name.stage == Some(Stage::Fragment));
        for stage in [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry] {
            let path = name
                .as_ref()
                .and_then(|name| name.sibling(stage))
                .map(|it| self.path.with_file_name(it));
            if let Some(path) = path.filter(|path| root().join(path).exists()) {
                modules
                    .extend((variant.compile)(Source::file(path).loader(&disk), options.clone())?);
            }
        }
        Ok(modules)
    }

    fn options_for(&self, runner: &Runner) -> Options {
        let mut options = self.options.clone();
        (runner.configure)(&mut options);
        options
    }

    /// The runners that it does not skip.
    pub fn runners(&self) -> impl Iterator<Item = &'static Runner> {
        Runner::ALL.iter().filter(|runner| !self.skips(runner))
    }

    fn skips(&self, runner: &Runner) -> bool {
        self.skip.iter().any(|name| runner.name.starts_with(name))
    }

    /// The runners of wgpu, unless it skips them or that target lacks a feature that it uses, which
    /// the end of the run names.
    pub fn wgpu_runners(&self) -> impl Iterator<Item = &'static Runner> {
        let is_refused = |runner| {
            let compiled = self.try_compile(&Variant::PLAIN, self.options_for(runner));
            match compiled {
                Err(failure) if self.options.target != Target::Wgpu && is_unsupported(&failure) => {
                    let mut errors =
                        failure.diagnostics.list.iter().filter(|it| it.severity == Severity::Error);
                    errors.next().into_iter().for_each(|error| note_refusal(&error.message));
                    true
                }
                _ => false,
            }
        };
        Runner::WGPU.iter().filter(move |runner| !self.skips(runner) && !is_refused(runner))
    }

    /// Compiles it for a runner. The modules have passed spirv-val, if that is installed.
    pub fn compile(&self, variant: &Variant, runner: &Runner) -> Result<Vec<Module>> {
        let options = self.options_for(runner);
        let target = options.target;
        let modules =
            self.try_compile(variant, options).map_err(|it| format!("\n{}", it.diagnostics))?;
        unless_missing(khronos::validate(&modules, target, &self.validator_flags))?;
        Ok(modules)
    }

    /// Compiles it in one way and runs it on one driver.
    pub fn run(&self, variant: &Variant, runner: &Runner, job: &Job) -> Result<Outputs> {
        let mut modules = self.compile(variant, runner)?;
        let draws = job.passes.iter().any(|pass| matches!(pass.action, Action::Draw(_)));
        if draws && !modules.iter().any(|it| matches!(it.stage, Stage::Vertex | Stage::Mesh)) {
            modules.extend(Program::new(COVER).compile(&Variant::PLAIN, runner)?);
        }
        runner.run(&modules, job)
    }

    /// Runs these variants on Vulkan, and then as GLSL. It is for tests too many or too large to run everywhere.
    pub fn run_briefly(&self, variants: &[Variant], job: &Job) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for variant in variants {
            let outputs = self.run(variant, &Runner::VULKAN, job)?;
            runs.push(Run { name: variant.name.into(), outputs });
        }
        runs.extend(self.run_as_glsl(job)?);
        Ok(runs)
    }

    /// Runs every variant on every runner that it does not skip and that this machine has, and then as GLSL.
    pub fn run_everywhere(&self, job: &Job) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for runner in self.runners().chain(self.wgpu_runners()) {
            for variant in Variant::ALL {
                let name = format!("{} on {}", variant.name, runner.name);
                let outputs = unless_missing(within(&name, self.run(variant, runner, job)))?;
                runs.extend(outputs.map(|outputs| Run { name, outputs }));
            }
        }
        runs.extend(self.run_as_glsl(job)?);
        Ok(runs)
    }

    /// Compiles every variant for OpenGL and for each Vulkan target at each SPIR-V version, and at
    /// each debug level, and has spirv-val check the modules.
    ///
    /// A program that skips no runner must compile for all of them. Any other may be refused as
    /// [`Code::UnsupportedByTarget`], but by Vulkan only below its own target and SPIR-V version.
    pub fn validate_everywhere(&self) -> Result {
        let is_portable =
            self.skip.iter().all(|name| !["opengl", "vulkan"].contains(&name.as_str()));
        let mut seen = BTreeSet::new();
        let mut lowest = None;
        for &target in Target::ALL.iter().filter(|&&target| target != Target::Wgpu) {
            let versions = SpirvVersion::ALL.iter().filter(|&&it| it <= target.highest_spirv());
            let mut batch = Vec::new();
            for spirv in std::iter::once(None).chain(versions.copied().map(Some)) {
                // The text is the same whatever the version, and the reader takes all alike.
                let matters = |it: &&Variant| {
                    spirv.is_none()
                        || ![Variant::PIPED.name, Variant::REREAD.name].contains(&it.name)
                };
                for variant in Variant::ALL.iter().filter(matters) {
                    let mut options = self.options.clone();
                    (options.target, options.spirv) = (target, spirv);
                    let failure = match self.try_compile(variant, options) {
                        Ok(modules) => {
                            if spirv.is_none() && target == self.options.target {
                                lowest = modules.iter().map(version).max().max(lowest);
                            }
                            // Targets only ever allow more, so the first to give a module judges it.
                            let is_opengl = target == Target::OpenGl45;
                            let is_new = |it: &Module| seen.insert((is_opengl, it.words.clone()));
                            batch.extend(modules.into_iter().filter(is_new));
                            continue;
                        }
                        Err(failure) => failure,
                    };
                    let is_high = lowest.is_some() && spirv.is_none_or(|it| Some(it) >= lowest);
                    let must_compile = is_portable || is_high && target != Target::OpenGl45;
                    if must_compile || !is_unsupported(&failure) {
                        let (name, errors) = (variant.name, failure.diagnostics);
                        return Err(
                            format!("{name} for {target}, SPIR-V {spirv:?}:\n{errors}").into()
                        );
                    }
                }
            }
            unless_missing(khronos::validate(&batch, target, &self.validator_flags))?;
        }
        for &debug in DebugInfo::ALL.iter().filter(|_| lowest.is_some()) {
            let mut program = self.clone();
            program.options.debug = debug;
            for variant in Variant::ALL {
                within(&format!("debug {debug}"), program.compile(variant, &Runner::VULKAN))?;
            }
        }
        Ok(())
    }
}

/// Gives a `sampler_binding` to each combined sampler that lacks one, so that any test can run.
fn add_sampler_bindings(text: &[u8]) -> Vec<u8> {
    let amend = |line: &str| {
        let (declaration, ty) = line.trim_start().strip_prefix("uniform ")?.split_once(':')?;
        let shape = ty.trim_start().trim_start_matches(['i', 'u']).strip_prefix("sampler")?;
        let binding: u32 =
            declaration.split_once(" binding(")?.1.split_once(')')?.0.parse().ok()?;
        let lacks = shape.starts_with(['1', '2', '3', 'C']) && !line.contains("sampler_binding");
        lacks.then(|| {
            format!("uniform {declaration} sampler_binding({}) :{ty}", binding + SAMPLER_BINDINGS)
        })
    };
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines
        .flat_map(|line| str::from_utf8(line).ok().and_then(amend).map_or(line.to_vec(), Vec::from))
        .collect()
}

fn version(module: &Module) -> SpirvVersion {
    SpirvVersion::ALL[(module.words[1] >> 8 & 0xFF) as usize]
}

pub(crate) fn is_unsupported(failure: &Failure) -> bool {
    let mut errors = failure.diagnostics.list.iter().filter(|it| it.severity == Severity::Error);
    errors.all(|error| error.code == Code::UnsupportedByTarget)
}
