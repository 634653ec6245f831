//! The words of a module, in sections that grow side by side and are joined at the end.

use std::sync::OnceLock;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::grammar;
use spirv::Op as Opcode;

use crate::base::hash::{HashIndex, mix};
use crate::config::SpirvVersion;

pub const ID_BOUND: u32 = 4_194_303;
pub const INSTRUCTION_WORDS: usize = 65_535;

/// In the order of SPIR-V's logical layout.
#[derive(Clone, Copy)]
pub enum Section {
    Capabilities,
    Extensions,
    /// Imported instruction sets, the memory model and the entry point.
    Preamble,
    Modes,
    Sources,
    Names,
    Decorations,
    /// Types, constants and global variables.
    Declarations,
    Code,
}

type Class = &'static grammar::Instruction<'static>;

pub struct Words {
    sections: [Vec<u32>; Section::Code as usize + 1],
    /// One more than the greatest id.
    pub bound: u32,
    /// Whether an instruction was too long to write.
    pub has_overlong: bool,
    /// Reused, so that writing an instruction allocates nothing.
    instruction: Instruction,
    classes: &'static [Class],
    /// Where in `Declarations` each interned instruction starts.
    interned: HashIndex,
}

/// rspirv's descriptions of the instructions, by opcode. Its own look-up is a linear scan.
fn classes() -> &'static [Class] {
    static CLASSES: OnceLock<Vec<Class>> = OnceLock::new();
    CLASSES.get_or_init(|| {
        let nothing = grammar::INSTRUCTION_TABLE.get(Opcode::Nop);
        let mut classes = vec![nothing; Opcode::AtomicFAddEXT as usize + 1];
        let slots = classes.as_mut_slice();
        for class in grammar::INSTRUCTION_TABLE.iter() {
            if (class.opcode as usize) < slots.len() {
                slots[class.opcode as usize] = class;
            }
        }
        classes
    })
}

impl Words {
    pub fn new() -> Words {
        Words {
            sections: Default::default(),
            bound: 1,
            has_overlong: false,
            instruction: Instruction::new(Opcode::Nop, None, None, Vec::new()),
            classes: classes(),
            interned: HashIndex::default(),
        }
    }

    #[inline(always)]
    pub fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    #[inline(always)]
    pub fn section(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.sections[section as usize]
    }

    /// Appends an instruction. A `ty` or `id` of 0 stands for none.
    #[inline(always)]
    pub fn put(&mut self, section: Section, opcode: Opcode, ty: u32, id: u32, operands: &[u32]) {
        self.add_operands(operands);
        self.assemble(section, opcode, ty, id);
    }

    /// Appends an instruction whose last operand is a string, which holds no NUL.
    pub fn put_text(
        &mut self,
        section: Section,
        opcode: Opcode,
        id: u32,
        operands: &[u32],
        text: &str,
    ) {
        self.add_operands(operands);
        self.instruction.operands.push(Operand::LiteralString(text.to_owned()));
        self.assemble(section, opcode, 0, id);
    }

    fn add_operands(&mut self, mut operands: &[u32]) {
        while let [word, rest @ ..] = operands {
            self.instruction.operands.push(Operand::LiteralBit32(*word));
            operands = rest;
        }
    }

    fn assemble(&mut self, section: Section, opcode: Opcode, ty: u32, id: u32) {
        let (instruction, out) = (&mut self.instruction, &mut self.sections[section as usize]);
        instruction.class = self.classes[opcode as usize];
        instruction.result_type = if ty == 0 { None } else { Some(ty) };
        instruction.result_id = if id == 0 { None } else { Some(id) };
        let start = out.len();
        instruction.assemble_into(out);
        instruction.operands.clear();
        self.has_overlong |= out.len() - start > INSTRUCTION_WORDS;
    }

    /// The id of a type or constant, which is declared unless the same one is already.
    pub fn intern(&mut self, opcode: Opcode, ty: u32, operands: &[u32]) -> u32 {
        let (mut hash, mut rest) = (mix(mix(5, opcode as u64), ty as u64), operands);
        while let [word, after @ ..] = rest {
            hash = mix(hash, *word as u64);
            rest = after;
        }
        let declared = self.sections[Section::Declarations as usize].as_slice();
        let id_at = 1 + (ty != 0) as usize;
        let first_word = ((id_at + 1 + operands.len()) as u32) << 16 | opcode as u32;
        let same = |at: u32| {
            let at = at as usize;
            declared[at] == first_word
                && (ty == 0 || declared[at + 1] == ty)
                && declared[at + id_at + 1..].starts_with(operands)
        };
        if let Some(at) = self.interned.find(hash, same) {
            return declared[at as usize + id_at];
        }
        self.interned.insert(hash, declared.len() as u32);
        let id = self.id();
        self.put(Section::Declarations, opcode, ty, id, operands);
        id
    }

    pub fn finish(mut self, version: SpirvVersion) -> Vec<u32> {
        let mut words = std::mem::take(self.section(Section::Code));
        let version = 1 << 16 | (version as u32) << 8;
        // Generator 0 is for tools that Khronos has not registered.
        let mut head = Vec::with_capacity(1024);
        head.extend_from_slice(&[spirv::MAGIC_NUMBER, version, 0, self.bound, 0]);
        for section in &self.sections {
            head.extend_from_slice(section);
        }
        // The code is most of the module, so it moves up in place and is never there twice.
        let code = words.len();
        words.extend_from_slice(&head);
        words.copy_within(..code, head.len());
        words[..head.len()].copy_from_slice(&head);
        words
    }
}
