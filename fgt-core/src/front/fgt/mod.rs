//! The .fgt front end: a file and its imports to one syntax tree.
//!
//! `lexer` turns text into one letter for each token, and bounds the nesting. pest parses those
//! letters by grammar.pest, which marks every error instead of failing. `builder` and its siblings
//! read the parts that have no mark into the tree, and `mistake` explains the marks.

mod builder;
mod expression;
mod foreign;
#[rustfmt::skip]
mod generated;
#[cfg(test)]
mod generator;
mod imports;
mod item;
mod lexer;
mod literal;
mod mistake;
mod statement;
#[cfg(test)]
mod tests;
mod token;

pub use imports::load;
