//! The front ends: source text to the syntax tree that the checker reads.

pub mod fgt;
