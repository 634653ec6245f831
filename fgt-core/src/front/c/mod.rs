//! What the GLSL and HLSL front ends share: tokens, the preprocessor and the parser.

mod lexer;
pub mod literal;
pub mod parse;
pub mod pragma;
pub mod preprocess;
pub mod token;
