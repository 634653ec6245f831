//! What the IR is written as. A back end holds no workarounds: a pass has legalised its input.

#[cfg(feature = "glsl-out")]
pub mod glsl;
pub mod rust;
pub mod spirv;
