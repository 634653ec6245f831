//! The checker: a syntax tree in, IR out through the builder.

pub mod ast;
