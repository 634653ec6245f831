//! Compiles shaders inside rustc.
