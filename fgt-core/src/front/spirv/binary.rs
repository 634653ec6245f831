//! Bytes to words, and words to instructions, by rspirv's grammar.
//!
//! Every instruction that comes out has all the operands that its grammar requires. rspirv's own
//! `Parser` is not used: it searches the grammar twice for each instruction, refuses an
//! `OpSpecConstantOp` with several indices, and panics on some malformed modules.

use std::sync::OnceLock;

use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use spirv::{MAGIC_NUMBER, Op as Opcode};

use crate::base::diagnostic::{Diagnostic, Fallible};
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
    pub opcode: Opcode,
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
            let mut shape = Shape {
                class,
                opcode: class.opcode,
                has_type: false,
                has_id: false,
                least: 0,
                is_fixed: true,
            };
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
    let is_swapped = match whole.first() {
        Some(&first) if first == MAGIC_NUMBER.to_le_bytes() => false,
        Some(&first) if first == MAGIC_NUMBER.to_be_bytes() => true,
        _ => return refuse("it does not start with SPIR-V's magic number"),
    };
    if bytes.len() > limit::SOURCE_BYTES {
        let most = limit::SOURCE_BYTES >> 20;
        return Err(error!(InputTooLarge, span(0), "a module can have at most {most} MiB"));
    }
    if !rest.is_empty() || whole.len() < HEADER_WORDS {
        return refuse(&format!("it is cut short after {} bytes", bytes.len()));
    }
    let mut words: Vec<u32> = whole.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    if is_swapped {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    Ok(words)
}

/// The span of the instruction that starts at this word.
#[inline(always)]
pub fn span(offset: usize) -> Span {
    Span { start: offset as u32 + 1, end: offset as u32 + 1 }
}

/// The instructions, and for each id the position of the one that defines it, plus one.
pub fn split(words: &[u32]) -> Fallible<(Vec<Instruction<'_>>, Vec<u32>)> {
    const MISCOUNTED: &str = "this instruction cannot have {} words";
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
    let (mut instructions, positions) = (Vec::with_capacity(words.len() / 3), &mut *definers);
    let (mut rest, mut in_function) = (&words[HEADER_WORDS..], false);
    while let [first, ..] = *rest {
        let (count, number) = (first as usize >> 16, first as usize & 0xFFFF);
        let span = span(words.len() - rest.len());
        let Some(Some(shape)) = shapes.get(number) else {
            return Err(broken(span, "no instruction has the opcode {}", number));
        };
        let Some((own, after)) = rest.split_at_checked(count) else {
            return Err(broken(span, "the module ends in the middle of an instruction", 0));
        };
        let (ty, id, operands) = match (shape.has_type, shape.has_id, own) {
            (true, _, [_, ty, id, operands @ ..]) => (*ty, *id, operands),
            (false, true, [_, id, operands @ ..]) => (0, *id, operands),
            (false, false, [_, operands @ ..]) => (0, 0, operands),
            _ => return Err(broken(span, MISCOUNTED, count)),
        };
        if !shape.takes(operands.len()) {
            return Err(broken(span, MISCOUNTED, count));
        }
        let (opcode, position) = (shape.opcode, instructions.len() as u32);
        if shape.has_id {
            if id == 0 || id as usize >= positions.len() {
                let problem = format!("`%{{}}` is not between 0 and the bound, {}", words[3]);
                return Err(broken(span, &problem, id as usize));
            }
            if positions[id as usize] != 0 {
                return Err(broken(span, "`%{}` is defined twice", id as usize));
            }
            positions[id as usize] = position + 1;
        }
        if let Opcode::Function | Opcode::FunctionEnd = opcode {
            if in_function != matches!(opcode, Opcode::FunctionEnd) {
                return Err(broken(span, "each function needs one `OpFunctionEnd`", 0));
            }
            in_function = !in_function;
        }
        instructions.push(Instruction { opcode, ty, id, operands, position, span });
        rest = after;
    }
    match instructions.last() {
        Some(last) if in_function => {
            Err(error!(NotSpirv, last.span, "the module ends in the middle of a function"))
        }
        Some(_) => Ok((instructions, definers)),
        None => Err(error!(NotSpirv, span(0), "the module ends after its header")),
    }
}

/// The error for `problem`, with `number` in its braces. Formatting stays out of the loops that check.
#[cold]
pub fn broken(span: Span, problem: &str, number: usize) -> Box<Diagnostic> {
    error!(NotSpirv, span, "{}", problem.replace("{}", &number.to_string()))
}

/// Fills `bytes` with the string that `operands` start with, and gives the operands after it.
pub fn text_bytes<'a>(mut operands: &'a [u32], bytes: &mut Vec<u8>) -> &'a [u32] {
    bytes.clear();
    while let [word, rest @ ..] = operands {
        operands = rest;
        let letters = word.to_le_bytes();
        bytes.extend_from_slice(&letters);
        let unused = match letters {
            [0, ..] => 4,
            [_, 0, ..] => 3,
            [_, _, 0, _] => 2,
            [.., 0] => 1,
            _ => continue,
        };
        bytes.truncate(bytes.len() - unused);
        break;
    }
    operands
}

/// The string that `operands` start with, and the operands after it.
pub fn text(operands: &[u32]) -> (String, &[u32]) {
    let mut bytes = Vec::new();
    let rest = text_bytes(operands, &mut bytes);
    (String::from_utf8_lossy(&bytes).into(), rest)
}
