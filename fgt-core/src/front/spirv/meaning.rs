//! The IR's operators and the table of built-ins, read backwards: from an opcode to what writes it.

use std::sync::OnceLock;

use spirv::{GlslStd450Op, Op as Opcode};

use crate::builtin::{Builtin, Form, Lowering};
use crate::ir::BinaryOp;

#[derive(Clone, Copy)]
pub enum Meaning {
    Operator(BinaryOp),
    Builtin(Form),
}

/// One thing that an instruction may be.
#[derive(Clone, Copy)]
pub struct Candidate {
    key: u32,
    pub meaning: Meaning,
    /// Whether the instruction reads integers as signed, if the two have different instructions.
    pub signed: Option<bool>,
}

/// The key of an instruction of `GLSL.std.450` is its number plus this. No core opcode is near.
const EXTENDED: u32 = 512;

/// Keys below this are found by a table, and the opcodes of extensions by a search.
const LISTED: u32 = EXTENDED + 128;

/// What a core instruction may be, in the order of the table.
pub fn of(opcode: Opcode) -> &'static [Candidate] {
    find(opcode as u32)
}

/// The same for an instruction of `GLSL.std.450`.
pub fn of_extended(function: GlslStd450Op) -> &'static [Candidate] {
    find(EXTENDED | function as u32)
}

fn find(key: u32) -> &'static [Candidate] {
    static CANDIDATES: OnceLock<(Vec<Candidate>, Vec<u16>)> = OnceLock::new();
    let (all, starts) = CANDIDATES.get_or_init(|| {
        let (all, mut starts) = (gather(), Vec::new());
        for (position, candidate) in all.iter().enumerate() {
            starts.resize(candidate.key.min(LISTED) as usize + 1, position as u16);
        }
        (all, starts)
    });
    let start = |key: u32| match starts.get(key as usize) {
        Some(&start) => start as usize,
        None => all.partition_point(|candidate| candidate.key < key),
    };
    &all[start(key)..start(key + 1)]
}

fn gather() -> Vec<Candidate> {
    let mut all = Vec::new();
    // Where there are several keys, they are for floats, signed and unsigned integers, and `bool`.
    let mut add = |meaning, keys: &[u32]| {
        for (kind, &key) in keys.iter().enumerate() {
            if key != Opcode::Nop as u32 && !keys[kind + 1..].contains(&key) {
                let signed = matches!(kind, 1 | 2) && keys[1] != keys[2];
                all.push(Candidate { key, meaning, signed: signed.then_some(kind == 1) });
            }
        }
    };
    // Backwards, so that `!=` on `bool` comes before `^`.
    for &(_, operator) in BinaryOp::NAMED.iter().rev() {
        add(Meaning::Operator(operator), &operator.spirv().map(|opcode| opcode as u32));
    }
    for form in Builtin::with_extensions().flat_map(Builtin::forms) {
        let mut add = |keys: &[u32]| add(Meaning::Builtin(form), keys);
        match form.lowering() {
            Lowering::Glsl(function) => add(&[EXTENDED | function as u32]),
            Lowering::GlslBy(a, b, c) => add(&[a, b, c].map(|function| EXTENDED | function as u32)),
            Lowering::Spirv(opcode)
            | Lowering::Texture(opcode)
            | Lowering::Subgroup(opcode)
            | Lowering::Extension(opcode) => {
                add(&[opcode as u32]);
            }
            Lowering::SpirvBy(signed, unsigned) => add(&[0, signed as u32, unsigned as u32]),
            Lowering::Atomic(a, b, c) => add(&[a as u32, b as u32, c as u32]),
            Lowering::Reduce(_, opcodes) => add(&opcodes.map(|opcode| opcode as u32)),
            Lowering::QuadSwap(_) => add(&[Opcode::GroupNonUniformQuadSwap as u32]),
            Lowering::Fence(..) | Lowering::ScopedFence => add(&[Opcode::ControlBarrier as u32]),
            _ => {}
        }
    }
    all.sort_by_key(|candidate| candidate.key);
    all
}
