//! Names and decorations, gathered for each id and each member of a struct.
//!
//! A decoration that could change what a module means, and that the IR cannot hold, is an error.

use spirv::{BuiltIn, Decoration, Op as Opcode};

use super::Reader;
use super::binary::{self, Instruction};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::base::intern::Symbol;
use crate::ir::{Flags, Inst, Qualifiers};

#[derive(Clone, Copy, Default)]
pub struct Decorations {
    pub name: Option<Symbol>,
    pub qualifiers: Qualifiers,
    pub builtin: Option<BuiltIn>,
    pub specialization: Option<u32>,
    pub offset: Option<u32>,
    /// Of an array's elements, or of a member's matrix columns; 0 if none is given.
    pub stride: u32,
    /// The id of the constant that is the stride, in a descriptor heap.
    pub stride_id: u32,
    pub row_major: bool,
    pub is_block: bool,
    pub is_buffer_block: bool,
    pub is_precise: bool,
    pub is_non_uniform: bool,
}

impl Decorations {
    #[inline(always)]
    pub fn is_relaxed(&self) -> bool {
        self.qualifiers.flags.has(Flags::RELAXED)
    }
}

pub struct Table {
    /// Each with its id and member. The first is that of everything undecorated.
    list: Vec<(u64, Decorations)>,
    /// For each instruction, where in `list` its id is.
    of_ids: Vec<u32>,
    of_members: HashIndex,
    /// The positions of the decorations of groups.
    grouped: Vec<u32>,
    /// The bytes of the name being read.
    name: Vec<u8>,
}

impl Table {
    /// Entries are large, so there is room for `annotations` from the start.
    pub fn new(instructions: &[Instruction], annotations: usize) -> Table {
        let mut list = Vec::with_capacity(annotations + 1);
        list.push(Default::default());
        let (of_ids, of_members) = (vec![0; instructions.len()], HashIndex::default());
        Table { list, of_ids, of_members, grouped: Vec::new(), name: Vec::with_capacity(64) }
    }

    #[inline(always)]
    pub fn of(&self, instruction: &Instruction) -> &Decorations {
        &self.list.as_slice()[self.of_ids.as_slice()[instruction.position as usize] as usize].1
    }

    /// Gives a new value or local variable the name and precision of an instruction's id.
    #[inline(always)]
    pub fn apply(&self, instruction: &Instruction, inst: &mut Inst) {
        if let at @ 1.. = self.of_ids.as_slice()[instruction.position as usize] {
            let given = &self.list.as_slice()[at as usize].1;
            inst.name.set(given.name);
            inst.flags.relaxed = given.is_relaxed();
        }
    }

    pub fn of_member(&self, structure: &Instruction, member: usize) -> &Decorations {
        &self.list[self.find(member_key(structure.position as usize, member as u32)) as usize].1
    }

    fn find(&self, key: u64) -> u32 {
        self.of_members.find(mix(7, key), |at| self.list[at as usize].0 == key).unwrap_or(0)
    }

    fn entry(&mut self, position: usize, member: Option<u32>) -> &mut Decorations {
        let key = member.map(|member| member_key(position, member));
        let mut at = key.map_or(self.of_ids[position], |key| self.find(key));
        if at == 0 {
            at = self.list.len() as u32;
            self.list.push((key.unwrap_or(0), Decorations::default()));
            match key {
                Some(key) => self.of_members.insert(mix(7, key), at),
                None => self.of_ids[position] = at,
            }
        }
        &mut self.list[at as usize].1
    }
}

fn member_key(position: usize, member: u32) -> u64 {
    (position as u64) << 32 | member as u64
}

impl Reader<'_> {
    pub(super) fn annotate(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (target, mut rest) =
            (self.position(instruction.operands[0])?, &instruction.operands[1..]);
        let mut member = None;
        if let Opcode::MemberName | Opcode::MemberDecorate = instruction.opcode {
            (member, rest) = (Some(rest[0]), &rest[1..]);
        }
        match instruction.opcode {
            Opcode::Name | Opcode::MemberName => {
                binary::text_bytes(rest, &mut self.decorations.name);
                let mut bytes = self.decorations.name.as_slice();
                // glslang puts the types of a function's parameters after its name.
                if self.instructions[target].opcode == Opcode::Function {
                    bytes = bytes.split(|&byte| byte == b'(').next().unwrap_or(bytes);
                }
                if !bytes.is_empty() {
                    // This check is much quicker than the repair.
                    let name = match str::from_utf8(bytes) {
                        Ok(name) => self.module.names.intern(name),
                        Err(_) => self.module.names.intern(&String::from_utf8_lossy(bytes)),
                    };
                    self.decorations.entry(target, member).name = Some(name);
                }
            }
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate => self.apply_group(instruction)?,
            _ if matches!(self.instructions[target].opcode, Opcode::DecorationGroup) => {
                self.decorations.grouped.push(instruction.position);
            }
            _ => self.decorate(target, member, rest)?,
        }
        Ok(())
    }

    fn apply_group(&mut self, instruction: &Instruction) -> Fallible<()> {
        let width = if instruction.opcode == Opcode::GroupDecorate { 1 } else { 2 };
        for target in instruction.operands[1..].chunks(width) {
            self.spend(self.decorations.grouped.len())?;
            for at in 0..self.decorations.grouped.len() {
                let given = self.instructions[self.decorations.grouped[at] as usize].operands;
                if given[0] == instruction.operands[0] {
                    self.decorate(self.position(target[0])?, target.get(1).copied(), &given[1..])?;
                }
            }
        }
        Ok(())
    }

    /// `words` are a decoration and its operands.
    fn decorate(&mut self, target: usize, member: Option<u32>, words: &[u32]) -> Fallible<()> {
        use Decoration::*;
        let Some(decoration) = Decoration::from_u32(words[0]) else {
            return Err(self.unsupported_value("decoration", None, words[0]));
        };
        let all = self.decorations.entry(target, member);
        let qualifiers = &mut all.qualifiers;
        match (decoration, &words[1..]) {
            (DescriptorSet, &[set]) => qualifiers.set = set,
            (Binding, &[number]) => qualifiers.binding = Some(number),
            (InputAttachmentIndex, &[number]) => qualifiers.input_attachment_index = Some(number),
            (Location, &[number]) => qualifiers.location = Some(number),
            (Component, &[number]) => qualifiers.component = Some(number),
            (Index, &[number]) => qualifiers.index = Some(number),
            (Stream, &[number]) => qualifiers.stream = Some(number),
            (XfbBuffer, &[number]) => qualifiers.xfb_buffer = Some(number),
            (XfbStride, &[bytes]) => qualifiers.xfb_stride = Some(bytes),
            (SpecId, &[number]) => all.specialization = Some(number),
            (Offset, &[bytes]) => all.offset = Some(bytes),
            (ArrayStride | MatrixStride, &[bytes]) => all.stride = bytes,
            (BuiltIn, &[number]) => match spirv::BuiltIn::from_u32(number) {
                None => return Err(self.unsupported_value("built-in", None, number)),
                builtin => all.builtin = builtin,
            },
            (ArrayStrideIdEXT, &[id]) => all.stride_id = id,
            (RowMajor, _) => all.row_major = true,
            (Block, _) => all.is_block = true,
            (BufferBlock, _) => all.is_buffer_block = true,
            (NoContraction, _) => all.is_precise = true,
            (NonUniform, _) => all.is_non_uniform = true,
            // These are defaults, or allow what a driver need not do.
            (
                ColMajor | GLSLShared | GLSLPacked | Uniform | UniformId | Alignment | AlignmentId
                | MaxByteOffset | MaxByteOffsetId | NoSignedWrap | NoUnsignedWrap | AliasedPointer
                | RestrictPointer | CounterBuffer | UserSemantic | UserTypeGOOGLE,
                _,
            ) => {}
            // These follow from how the texture is used.
            (WeightTextureQCOM | BlockMatchTextureQCOM, _) => {}
            _ => match Flags::DECORATIONS.iter().find(|row| row.1 == decoration) {
                Some(row) => qualifiers.flags = qualifiers.flags.with(row.0),
                None => return Err(self.unsupported_value("decoration", Some(&decoration), 0)),
            },
        }
        Ok(())
    }

    /// The name of an instruction's id, or else one made of `prefix` and the id.
    pub(super) fn name_or(&mut self, instruction: &Instruction, prefix: &str) -> Symbol {
        match self.decorations.of(instruction).name {
            Some(name) => name,
            None => self.module.names.intern(&format!("{prefix}{}", instruction.id)),
        }
    }
}
