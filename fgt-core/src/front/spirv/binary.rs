//! Bytes to words, and words to instructions, by rspirv's grammar.
//!
//! Every instruction that comes out has all the operands that its grammar requires. rspirv's own
//! `Parser` is not used: it searches the grammar twice for each instruction, refuses an
//! `OpSpecConstantOp` with several indices, and panics on some malformed modules.

use std::sync::OnceLock;

use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use spirv::{MAGIC_NUMBER, Op as Opcode};

use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;

pub const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub opcode: Opcode,
    /// The ids of its result's type and of its result; 0 for what it lacks.
    pub ty: u32,
    pub id: u32,
    /// The words after those.
    pub operands: &'a [u32],
    /// How many instructions stand before it.
    pub position: u32,
    pub span: Span,
}

/// What the grammar says of the words after an instruction's first.
#[derive(Clone, Copy)]
pub struct Shape {
    pub class: &'static grammar::Instruction<'static>,
    pub has_type: bool,
    pub has_id: bool,
    /// How many operands follow the type and the id.
    pub least: u8,
    pub is_fixed: bool,
}

/// The shapes of all instructions, by opcode.
pub fn shapes() -> &'static [Option<Shape>] {
    static SHAPES: OnceLock<Vec<Option<Shape>>> = OnceLock::new();
    SHAPES.get_or_init(|| {
        let mut shapes = Vec::new();
        for class in grammar::INSTRUCTION_TABLE.iter() {
            let mut shape =
                Shape { class, has_type: false, has_id: false, least: 0, is_fixed: true };
            for operand in class.operands {
                match (operand.kind, operand.quantifier) {
                    (OperandKind::IdResultType, _) => shape.has_type = true,
                    (OperandKind::IdResult, _) => shape.has_id = true,
                    (kind, OperandQuantifier::One) => {
                        shape.least += 1;
                        shape.is_fixed &= is_id(kind) || kind == OperandKind::LiteralInteger;
                    }
                    _ => shape.is_fixed = false,
                }
            }
            shapes.resize(shapes.len().max(class.opcode as usize + 1), None);
            shapes[class.opcode as usize] = Some(shape);
        }
        shapes
    })
}

pub fn is_id(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics)
}

impl Shape {
    #[inline(always)]
    pub fn takes(&self, operands: usize) -> bool {
        operands == self.least as usize || !self.is_fixed && operands > self.least as usize
    }
}

/// The words of a module in either byte order.
pub fn words(bytes: &[u8]) -> Fallible<Vec<u32>> {
    let (whole, rest) = bytes.as_chunks::<4>();
    let refuse =
        |why: &str| Err(error!(NotSpirv, span(0), "this is not a whole SPIR-V module").note(why));
    let word = match whole.first() {
        Some(&first) if first == MAGIC_NUMBER.to_le_bytes() => u32::from_le_bytes,
        Some(&first) if first == MAGIC_NUMBER.to_be_bytes() => u32::from_be_bytes,
        _ => return refuse("it does not start with SPIR-V's magic number"),
    };
    if bytes.len() > limit::SOURCE_BYTES {
        let most = limit::SOURCE_BYTES >> 20;
        return Err(error!(InputTooLarge, span(0), "a module can have at most {most} MiB"));
    }
    if !rest.is_empty() || whole.len() < HEADER_WORDS {
        return refuse(&format!("it is cut short after {} bytes", bytes.len()));
    }
    Ok(whole.iter().map(|&bytes| word(bytes)).collect())
}

/// The span of the instruction that starts at this word.
#[inline(always)]
pub fn span(offset: usize) -> Span {
    Span { start: offset as u32 + 1, end: offset as u32 + 1 }
}

/// The instructions, and for each id the position of the one that defines it, plus one.
pub fn split(words: &[u32]) -> Fallible<(Vec<Instruction<'_>>, Vec<u32>)> {
    let (major, minor, bound) = (words[1] >> 16, words[1] >> 8 & 0xFF, words[3]);
    if major != 1 || minor > 6 {
        return Err(error!(UnsupportedSpirv, span(0), "fgt cannot read SPIR-V {major}.{minor}")
            .note("it reads versions 1.0 to 1.6"));
    }
    if bound > limit::SPIRV_IDS {
        let most = limit::SPIRV_IDS;
        return Err(error!(InputTooLarge, span(0), "the bound of the ids is past {most}"));
    }
    let (shapes, mut definers) = (shapes(), vec![0; bound as usize]);
    let mut instructions = Vec::with_capacity(words.len() / 4);
    let (mut offset, mut in_function) = (HEADER_WORDS, false);
    while offset < words.len() {
        let (count, number) = (words[offset] as usize >> 16, words[offset] as usize & 0xFFFF);
        let span = span(offset);
        let Some(Some(shape)) = shapes.get(number) else {
            return Err(error!(NotSpirv, span, "no instruction has the opcode {number}"));
        };
        if offset + count > words.len() {
            return Err(error!(NotSpirv, span, "the module ends in the middle of an instruction"));
        }
        let head = 1 + shape.has_type as usize + shape.has_id as usize;
        if count < head || !shape.takes(count - head) {
            return Err(error!(NotSpirv, span, "this instruction cannot have {count} words"));
        }
        let (opcode, position) = (shape.class.opcode, instructions.len() as u32);
        let ty = if shape.has_type { words[offset + 1] } else { 0 };
        let id = if shape.has_id { words[offset + head - 1] } else { 0 };
        if shape.has_id {
            if id == 0 || id >= bound {
                return Err(error!(
                    NotSpirv,
                    span, "`%{id}` is not between 0 and the bound, {bound}"
                ));
            }
            if std::mem::replace(&mut definers.as_mut_slice()[id as usize], position + 1) != 0 {
                return Err(error!(NotSpirv, span, "`%{id}` is defined twice"));
            }
        }
        match (opcode, in_function) {
            (Opcode::Function, false) => in_function = true,
            (Opcode::FunctionEnd, true) => in_function = false,
            (Opcode::Function | Opcode::FunctionEnd, _) => {
                return Err(error!(NotSpirv, span, "each function needs one `OpFunctionEnd`"));
            }
            _ => {}
        }
        let operands = &words[offset + head..offset + count];
        instructions.push(Instruction { opcode, ty, id, operands, position, span });
        offset += count;
    }
    match instructions.last() {
        Some(last) if in_function => {
            Err(error!(NotSpirv, last.span, "the module ends in the middle of a function"))
        }
        Some(_) => Ok((instructions, definers)),
        None => Err(error!(NotSpirv, span(0), "the module ends after its header")),
    }
}

/// The string that `operands` start with, and the operands after it.
pub fn text(mut operands: &[u32]) -> (String, &[u32]) {
    let mut bytes = Vec::with_capacity(16);
    'words: while let [word, rest @ ..] = operands {
        operands = rest;
        for byte in word.to_le_bytes() {
            if byte == 0 {
                break 'words;
            }
            bytes.push(byte);
        }
    }
    let lossy =
        |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
    (String::from_utf8(bytes).unwrap_or_else(lossy), operands)
}
