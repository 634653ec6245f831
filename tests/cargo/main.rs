//! Real Cargo runs on small crates that use the build helper and the macros.

mod derivatives;
mod diagnostics;
mod glsl;
mod hlsl;
mod packaged;
mod project;
mod rebuilds;
mod spirv;
mod stamps;
mod tree;
