//! Runs a test's program as generated GLSL: on OpenGL and OpenGL ES, and through glslang on Vulkan.

use std::path::Path;

use fgt_core::{GlslVersion, Stage};

use crate::program::{COVER, is_unsupported};
use crate::trial::within;
use crate::{Action, Job, Memory, Module, Outputs, Place, Program, Result, Run, Runner, Shaderc};
use crate::{Usage, Variant, runner, unless_missing};

/// What directives call the runners of GLSL.
pub const RUNNERS: [&str; 4] = ["glsl", "glsl-opengl", "glsl-es", "glsl-vulkan"];

/// Stands in when a draw has only a fragment shader. The oldest versions cannot number vertices.
const CORNERS: &str = "vertex_shader {
    in corner location(0) : vec2
    gl_position = vec4(corner, 0.0, 1.0)
}";

/// The newest desktop version that Mesa's software driver has.
const NEWEST: GlslVersion = GlslVersion::V450;

fn runner_name(version: GlslVersion) -> &'static str {
    RUNNERS[if version.is_vulkan() {
        3
    } else if version.is_es() {
        2
    } else {
        1
    }]
}

impl Program {
    /// Compiles it to GLSL alone. `None` means that the version cannot express it.
    pub fn glsl(&self, variant: &Variant, version: GlslVersion) -> Result<Option<Vec<Module>>> {
        let mut options = self.options.clone();
        (options.glsl.version, options.glsl.only) = (Some(version), true);
        // What OpenGL or Vulkan can load as SPIR-V, their newest GLSL must be able to say.
        let must_compile = match version {
            NEWEST => !self.skip.iter().any(|name| name == "opengl"),
            _ => version == GlslVersion::Vulkan460,
        };
        match self.try_compile(variant, options) {
            Ok(modules) => Ok(Some(modules)),
            Err(failure) if !must_compile && is_unsupported(&failure) => Ok(None),
            Err(failure) => Err(format!("\n{}", failure.diagnostics).into()),
        }
    }

    /// Runs it as one version of GLSL, unless that cannot express it or the driver lacks an extension.
    pub fn run_glsl(
        &self,
        variant: &Variant,
        version: GlslVersion,
        job: &Job,
    ) -> Result<Option<Outputs>> {
        let Some(mut modules) = self.glsl(variant, version)? else { return Ok(None) };
        let draws = job.passes.iter().any(|pass| matches!(pass.action, Action::Draw(_)));
        let is_bare =
            draws && !modules.iter().any(|it| matches!(it.stage, Stage::Vertex | Stage::Mesh));
        let texts: Vec<String> =
            modules.iter().flat_map(|it| &it.glsl).map(|it| it.text.clone()).collect();
        let outputs = if version.is_vulkan() {
            self.through_glslang(&mut modules).and_then(|()| {
                if is_bare {
                    modules.extend(Program::new(COVER).compile(&Variant::PLAIN, &Runner::VULKAN)?);
                }
                Runner::VULKAN.run(&modules, job).map(Some)
            })
        } else {
            let mut job = job.clone();
            if is_bare {
                modules.extend(
                    Program::new(CORNERS).glsl(&Variant::PLAIN, version)?.ok_or("no cover")?,
                );
                let corners = Memory::Buffer([-1.0f32, -1.0, 3.0, -1.0, -1.0, 3.0].into());
                job = job.with(Place::Attribute(0), Usage::PerVertex("rg32f".parse()?), corners);
            }
            job.check()?;
            runner::glsl::execute(&modules, &job, version)
        };
        within(&texts.join("\n").chars().take(6000).collect::<String>(), outputs)
    }

    fn through_glslang(&self, modules: &mut [Module]) -> Result {
        let is_vulkan = self.options.target.name().starts_with("vulkan");
        let target = if is_vulkan { self.options.target } else { fgt_core::Target::Vulkan12 };
        let glslang = Shaderc::new(target, false)?;
        for module in modules {
            let text = &module.glsl.as_ref().ok_or("there is no GLSL")?.text;
            module.words =
                glslang.compile(text.as_bytes(), Path::new("generated"), module.stage)?;
        }
        Ok(())
    }

    /// The versions to run it as. For a draw those are all that can express it, and otherwise the
    /// oldest and the newest of each API, unless `FGT_GLSL` is `all`.
    pub fn glsl_versions(&self, job: &Job) -> Result<Vec<GlslVersion>> {
        let wants_all = job.passes.iter().any(|pass| matches!(pass.action, Action::Draw(_)))
            || std::env::var_os("FGT_GLSL").is_some_and(|value| value == "all");
        let mut versions = Vec::new();
        for &version in GlslVersion::ALL {
            let name = runner_name(version);
            let skips = |it: &String| name.starts_with(it) || version.is_vulkan() && it == "vulkan";
            let is_newest = matches!(version, NEWEST | GlslVersion::Es320 | GlslVersion::Vulkan460);
            let is_candidate = !version.is_vulkan()
                && version != GlslVersion::V460
                && (wants_all || versions.last().is_none_or(|&last| runner_name(last) != name));
            if !self.skip.iter().any(skips)
                && (is_newest || is_candidate && self.glsl(&Variant::PLAIN, version)?.is_some())
            {
                versions.push(version);
            }
        }
        Ok(versions)
    }

    /// Runs it as each of those versions. They take the variants in turn.
    pub(crate) fn run_as_glsl(&self, job: &Job) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for (version, variant) in
            self.glsl_versions(job)?.into_iter().zip(Variant::ALL.iter().rev().cycle())
        {
            let name = format!("{} on {} as {version}", variant.name, runner_name(version));
            let outputs = unless_missing(within(&name, self.run_glsl(variant, version, job)))?;
            runs.extend(outputs.flatten().map(|outputs| Run { name, outputs }));
        }
        Ok(runs)
    }
}
