//! What the lexer gives the parser, and the tables of words and operators.

pub use super::generated::letter::*;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::sema::ast::{Keyword, Operator};
use crate::types::Scalar;

/// The letter after the last token.
pub const END: u8 = b'$';

#[derive(Clone, Copy)]
pub struct Token {
    pub span: Span,
    /// The symbol of a word or string, the position of a bracket's partner, or a row of
    /// [`OPERATORS`] or [`Tokens::literals`].
    pub value: u32,
}

#[derive(Clone, Copy)]
pub enum Literal {
    Bool(bool),
    Int(u64, Option<Scalar>),
    Float(f64, Option<Scalar>),
}

/// The tokens of one file.
#[derive(Default)]
pub struct Tokens {
    /// One for each of `list`, ending in [`END`].
    pub letters: Vec<u8>,
    pub list: Vec<Token>,
    pub literals: Vec<Literal>,
    /// The text of each doc comment, with the position of the next token as its value.
    pub docs: Vec<Token>,
}

/// The precedence of comparisons, which do not chain.
pub const COMPARISON: u8 = 3;

/// Each binary operator with its precedence, in the order of the enum.
pub static OPERATORS: [(Operator, u8); 18] = [
    (Operator::Add, 8),
    (Operator::Subtract, 8),
    (Operator::Multiply, 9),
    (Operator::Divide, 9),
    (Operator::Remainder, 9),
    (Operator::BitAnd, 6),
    (Operator::BitOr, 4),
    (Operator::BitXor, 5),
    (Operator::ShiftLeft, 7),
    (Operator::ShiftRight, 7),
    (Operator::Equal, COMPARISON),
    (Operator::NotEqual, COMPARISON),
    (Operator::Less, COMPARISON),
    (Operator::LessEqual, COMPARISON),
    (Operator::Greater, COMPARISON),
    (Operator::GreaterEqual, COMPARISON),
    (Operator::And, 2),
    (Operator::Or, 1),
];

/// The letter of a word, before its neighbours are considered.
pub fn word_letter(word: &str) -> u8 {
    match word.as_bytes() {
        b"fn" => FN,
        b"struct" => STRUCT,
        b"let" => LET,
        b"if" => IF,
        b"else" => ELSE,
        b"while" => WHILE,
        b"loop" => LOOP,
        b"for" => FOR,
        b"match" => MATCH,
        b"return" => RETURN,
        b"break" | b"continue" | b"discard" => JUMP,
        b"true" | b"false" => LITERAL,
        b"import" => IMPORT,
        b"inout" => INOUT,
        other => match declaration_keyword(other) {
            Some(Keyword::Const) => CONST,
            Some(Keyword::In) => IN,
            Some(Keyword::Out) => OUT,
            Some(_) => RESOURCE,
            None if stage_keyword(word).is_some() => STAGE,
            None => NAME,
        },
    }
}

pub fn declaration_keyword(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"const" => Keyword::Const,
        b"in" => Keyword::In,
        b"out" => Keyword::Out,
        b"uniform" => Keyword::Uniform,
        b"buffer" => Keyword::Buffer,
        b"push_constant" => Keyword::PushConstant,
        b"shared" => Keyword::Shared,
        b"private" => Keyword::Private,
        b"ray_payload" => Keyword::RayPayload,
        b"ray_payload_in" => Keyword::RayPayloadIn,
        b"hit_attribute" => Keyword::HitAttribute,
        b"callable_data" => Keyword::CallableData,
        b"callable_data_in" => Keyword::CallableDataIn,
        b"shader_record" => Keyword::ShaderRecord,
        b"task_payload" => Keyword::TaskPayload,
        _ => return None,
    })
}

pub fn stage_keyword(word: &str) -> Option<Stage> {
    match word.as_bytes() {
        b"main_vs" => Some(Stage::Vertex),
        b"main_fs" => Some(Stage::Fragment),
        [name @ .., b'_', b's', b'h', b'a', b'd', b'e', b'r'] => {
            let name = &word[..name.len()];
            let stage = Stage::from_name(name)?;
            if stage.name() == name { Some(stage) } else { None }
        }
        _ => None,
    }
}

#[inline(always)]
pub const fn is_word(letter: u8) -> bool {
    matches!(letter, LOCATION..=NAME)
}

#[inline(always)]
pub const fn is_keyword(letter: u8) -> bool {
    matches!(letter, IN..=ELSE)
}
