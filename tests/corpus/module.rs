//! The types, constants and decorations of a SPIR-V module, read with none of fgt's code.

use std::collections::{HashMap, HashSet};
use std::fmt;

use fgt_tests::Result;
use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Op};

/// A number's type. `kind` is `f`, `i`, `u` or `b`.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub kind: char,
    pub bits: u32,
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.kind, self.bits)
    }
}

/// Other types are named by their ids.
pub enum Type {
    Scalar(Scalar),
    Vector(u32, u32),
    Matrix(u32, u32),
    Array(u32, Option<u32>),
    Struct(Vec<u32>),
    Pointer(u32),
    Other,
}

/// A variable or type, or one member of a struct.
pub type Subject = (u32, Option<u32>);

pub struct Module {
    pub raw: dr::Module,
    /// Whether `raw` can be written out again.
    pub is_in_order: bool,
    /// The position of each id in `raw.types_global_values`.
    globals: HashMap<u32, usize>,
    decorations: HashMap<(Subject, Decoration), u32>,
    names: HashMap<Subject, String>,
    /// The ids that the first entry point and its callees mention.
    pub used: HashSet<u32>,
    /// The variables that are sampled with a depth reference.
    pub compared: HashSet<u32>,
}

/// An id, a literal or a built-in as its number.
pub fn number(operand: &Operand) -> u32 {
    match *operand {
        Operand::LiteralBit32(value) => value,
        Operand::LiteralBit64(value) => value as u32,
        Operand::BuiltIn(value) => value as u32,
        _ => operand.id_ref_any().unwrap_or(0),
    }
}

/// rspirv's loader has no place for `OpExecutionModeId`, or for what descriptor heaps declare.
#[derive(Default)]
struct Loader {
    inner: dr::Loader,
    unplaced: Vec<Instruction>,
}

impl Consumer for Loader {
    fn initialize(&mut self) -> ParseAction {
        self.inner.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.inner.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.inner.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        if let ParseAction::Error(_) = self.inner.consume_instruction(instruction.clone()) {
            self.unplaced.push(instruction);
        }
        ParseAction::Continue
    }
}

/// rspirv cannot read an `OpSpecConstantOp` that has several literals, so each becomes an `OpUndef`.
fn without_vector_steps(words: &[u32]) -> Vec<u32> {
    const STEPS: [Op; 3] = [Op::VectorShuffle, Op::CompositeExtract, Op::CompositeInsert];
    let (header, mut rest) = words.split_at(words.len().min(5));
    let mut kept = header.to_vec();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
        match *instruction {
            [_, ty, id, step, ..]
                if first & 0xFFFF == Op::SpecConstantOp as u32
                    && STEPS.iter().any(|&it| it as u32 == step) =>
            {
                kept.extend([3 << 16 | Op::Undef as u32, ty, id])
            }
            _ => kept.extend(instruction),
        }
    }
    kept
}

impl Module {
    pub fn read(words: &[u32]) -> Result<Module> {
        let mut loader = Loader::default();
        let is_whole = parse_words(words, &mut loader).is_ok();
        if !is_whole {
            loader = Loader::default();
            parse_words(without_vector_steps(words), &mut loader)
                .map_err(|error| error.to_string())?;
        }
        let mut raw = loader.inner.module();
        let (modes, others): (Vec<_>, _) =
            loader.unplaced.into_iter().partition(|it| it.class.opcode == Op::ExecutionModeId);
        let is_in_order = others.is_empty() && is_whole;
        raw.execution_modes.extend(modes);
        raw.types_global_values.extend(others);
        let ids = raw.types_global_values.iter().enumerate();
        let globals = ids.filter_map(|(at, it)| Some((it.result_id?, at))).collect();
        let (mut decorations, mut names) = (HashMap::new(), HashMap::new());
        for Instruction { operands, .. } in raw.annotations.iter().chain(&raw.debug_names) {
            let (subject, rest) = match &operands[..] {
                [id, Operand::LiteralBit32(member), rest @ ..] => {
                    ((number(id), Some(*member)), rest)
                }
                [id, rest @ ..] => ((number(id), None), rest),
                [] => continue,
            };
            match rest {
                [Operand::LiteralString(name)] => _ = names.insert(subject, name.clone()),
                [Operand::Decoration(which), value @ ..] => {
                    decorations.insert((subject, *which), value.first().map_or(1, number));
                }
                _ => {}
            }
        }
        let entry = number(&raw.entry_points.first().ok_or("there is no entry point")?.operands[1]);
        let functions: HashMap<_, _> = raw.functions.iter().map(|it| (it.def_id(), it)).collect();
        let (mut used, mut pending) = (HashSet::new(), vec![entry]);
        while let Some(id) = pending.pop() {
            if used.insert(id)
                && let Some(function) = functions.get(&Some(id))
            {
                pending.extend(
                    function
                        .all_inst_iter()
                        .flat_map(|it| &it.operands)
                        .filter_map(Operand::id_ref_any),
                );
            }
        }
        let compared = compared(&raw);
        Ok(Module { raw, is_in_order, globals, decorations, names, used, compared })
    }

    pub fn is_global(&self, id: u32) -> bool {
        self.globals.contains_key(&id)
    }

    pub fn global(&self, id: u32) -> &Instruction {
        &self.raw.types_global_values[self.globals[&id]]
    }

    pub fn decoration(&self, subject: Subject, which: Decoration) -> Option<u32> {
        self.decorations.get(&(subject, which)).copied()
    }

    pub fn name(&self, subject: Subject) -> &str {
        self.names.get(&subject).map_or("", String::as_str)
    }

    pub fn ty(&self, id: u32) -> Type {
        let Instruction { class, operands, .. } = self.global(id);
        let at = |position: usize| number(&operands[position]);
        match class.opcode {
            Op::TypeBool => Type::Scalar(Scalar { kind: 'b', bits: 32 }),
            Op::TypeInt => {
                Type::Scalar(Scalar { kind: if at(1) == 0 { 'u' } else { 'i' }, bits: at(0) })
            }
            Op::TypeFloat => Type::Scalar(Scalar { kind: 'f', bits: at(0) }),
            Op::TypeVector => Type::Vector(at(0), at(1)),
            Op::TypeMatrix => Type::Matrix(at(0), at(1)),
            Op::TypeArray => Type::Array(at(0), Some(self.constant(at(1)).unwrap_or(1))),
            Op::TypeRuntimeArray => Type::Array(at(0), None),
            Op::TypeStruct => Type::Struct(operands.iter().map(number).collect()),
            Op::TypePointer => Type::Pointer(at(1)),
            _ => Type::Other,
        }
    }

    /// The scalar of a scalar or vector, and how many there are.
    pub fn components(&self, id: u32) -> Option<(Scalar, u32)> {
        match self.ty(id) {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Vector(element, count) => Some((self.components(element)?.0, count)),
            _ => None,
        }
    }

    /// The low bits of a constant, while every specialization constant has its default.
    pub fn constant(&self, id: u32) -> Option<u32> {
        let Instruction { class, operands, .. } = self.global(id);
        let at = |position: usize| self.constant(number(operands.get(position)?));
        Some(match (class.opcode, operands.first()) {
            (Op::Constant | Op::SpecConstant, Some(value)) => number(value),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => 1,
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _) => 0,
            (_, Some(Operand::LiteralSpecConstantOpInteger(op))) => match op {
                Op::IAdd => at(1)?.wrapping_add(at(2)?),
                Op::ISub => at(1)?.wrapping_sub(at(2)?),
                Op::IMul => at(1)?.wrapping_mul(at(2)?),
                Op::UDiv | Op::SDiv => at(1)?.checked_div(at(2)?)?,
                Op::ShiftLeftLogical => at(1)?.checked_shl(at(2)?)?,
                Op::ShiftRightLogical | Op::ShiftRightArithmetic => at(1)?.checked_shr(at(2)?)?,
                Op::UConvert | Op::SConvert => at(1)?,
                Op::Select => at(if at(1)? == 0 { 3 } else { 2 })?,
                Op::CompositeExtract => {
                    let parts = &self.global(number(&operands[1])).operands;
                    self.constant(parts.get(number(&operands[2]) as usize)?.id_ref_any()?)?
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Follows the image of each `Dref` instruction back to its variables.
fn compared(raw: &dr::Module) -> HashSet<u32> {
    let code = || raw.functions.iter().flat_map(|function| function.all_inst_iter());
    let mut pending: Vec<u32> = code()
        .filter(|it| it.class.opname.contains("Dref"))
        .map(|it| number(&it.operands[0]))
        .collect();
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id)
            && let Some(source) = code().find(|it| it.result_id == Some(id))
        {
            let count = if source.class.opcode == Op::SampledImage { 2 } else { 1 };
            pending.extend(source.operands.iter().take(count).filter_map(Operand::id_ref_any));
        }
    }
    found
}
