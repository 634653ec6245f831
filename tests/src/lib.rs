//! Compiles shaders, runs them on real drivers and checks what comes out. See docs/testing.md.
//!
//! A [`Program`] is what to compile and a [`Job`] is what to feed it. Each [`Variant`] is one way
//! through the compiler, and each [`Runner`] one driver. No module reaches a driver before it has
//! passed spirv-val.

pub mod directive;
pub mod khronos;

mod data;
mod format;
mod glsl;
mod job;
mod program;
mod random;
mod runner;
mod shaderc;
mod trial;

pub use data::{Data, Scalar};
pub use format::Format;
pub use half::f16;
pub use headless::Result;
pub use headless::vulkan::{Geometry, Instance};
pub use job::{
    Action, Dimension, Draw, Image, Job, Memory, Outputs, Pass, Place, Sampler, Topology, Usage,
};
pub use libtest_mimic::Trial;
pub use program::{Module, Program, Run, Variant};
pub use random::Random;
pub use runner::Runner;
pub use shaderc::Shaderc;
pub use trial::{
    Missing, bless, files, main, name_of, on_small_stack, root, sources, trial, unless_missing,
    within,
};
