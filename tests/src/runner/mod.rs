//! The drivers that run shaders. To add one, write its `execute` and list it in [`Runner::ALL`].

#![expect(unsafe_code, reason = "the runners call the drivers")]

pub(crate) mod glsl;
mod opengl;
mod vulkan;
#[cfg(feature = "wgpu")]
mod wgpu;

use fgt_core::{Options, SpirvVersion, Target};

use crate::{Action, Job, Module, Outputs, Pass, Result};

/// A driver, and the target to compile for it.
pub struct Runner {
    /// What failures and directives call it.
    pub name: &'static str,
    /// Sets the options that it needs.
    pub configure: fn(&mut Options),
    /// Runs a job. A driver that this machine lacks is a [`Missing`](crate::Missing) error.
    execute: fn(&[Module], &Job) -> Result<Outputs>,
}

impl Runner {
    /// Vulkan under the validation layer, with the program's own target.
    pub const VULKAN: Runner =
        Runner { name: "vulkan", configure: |_| {}, execute: vulkan::execute };
    /// The same with the newest target and SPIR-V version, whose modules differ in many ways.
    pub const VULKAN_NEWEST: Runner = Runner {
        name: "vulkan-newest",
        configure: |it| (it.target, it.spirv) = (Target::Vulkan14, Some(SpirvVersion::V1_6)),
        execute: vulkan::execute,
    };
    /// OpenGL 4.5, through `GL_ARB_gl_spirv`.
    pub const OPENGL: Runner = Runner {
        name: "opengl",
        configure: |it| (it.target, it.spirv) = (Target::OpenGl45, None),
        execute: opengl::execute,
    };
    /// Every test runs on each of these, unless it says otherwise.
    pub const ALL: &[Runner] = &[Runner::VULKAN, Runner::VULKAN_NEWEST, Runner::OPENGL];
    /// wgpu, given SPIR-V and given the WGSL that naga makes of it. With the feature `wgpu`, a test
    /// also runs on these, unless it says otherwise or the target refuses it.
    pub const WGPU: &[Runner] = &[
        #[cfg(feature = "wgpu")]
        Runner {
            name: "wgpu",
            configure: |it| (it.target, it.spirv) = (Target::Wgpu, None),
            execute: |modules, job| wgpu::execute(modules, job, false),
        },
        #[cfg(feature = "wgpu")]
        Runner {
            name: "wgpu-wgsl",
            configure: |it| (it.target, it.spirv) = (Target::Wgpu, None),
            execute: |modules, job| wgpu::execute(modules, job, true),
        },
    ];

    /// Runs a job on modules from any compiler. They should have passed spirv-val.
    pub fn run(&self, modules: &[Module], job: &Job) -> Result<Outputs> {
        job.check()?;
        (self.execute)(modules, job)
    }
}

/// The indices of the modules that a pass uses.
fn select(modules: &[Module], pass: &Pass) -> Result<Vec<usize>> {
    let is_named = |it: &Module| it.name.as_ref().is_some_and(|name| pass.shaders.contains(name));
    let is_used = |module: &Module| {
        pass.action.uses(module.stage)
            && (pass.shaders.is_empty() || module.name.is_none() || is_named(module))
    };
    let used: Vec<usize> = (0..modules.len()).filter(|&at| is_used(&modules[at])).collect();
    let repeats =
        |&at: &usize| used.iter().any(|&it| it < at && modules[it].stage == modules[at].stage);
    if used.is_empty() || !matches!(pass.action, Action::Trace(_)) && used.iter().any(repeats) {
        return Err(format!("{pass:?} does not select one shader for each of its stages").into());
    }
    Ok(used)
}
