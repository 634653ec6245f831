//! The front ends: source text to the syntax tree that the checker reads, and SPIR-V to IR.

#[cfg(feature = "c-family")]
pub mod c;
pub mod fgt;
pub mod files;
#[cfg(feature = "glsl")]
pub mod glsl;
#[cfg(feature = "hlsl")]
pub mod hlsl;
#[cfg(feature = "spirv-in")]
pub mod spirv;
