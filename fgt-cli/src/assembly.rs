//! SPIR-V as text, for `fgt build --emit asm`.
//!
//! rspirv's loader refuses the global instructions of newer extensions, so this one sorts them only
//! as far as the disassembler needs.

use rspirv::binary::{Consumer, Disassemble, ParseAction, ParseState, parse_bytes};
use rspirv::dr::{Block, Function, Instruction, Module, ModuleHeader};
use rspirv::spirv::Op;

#[derive(Default)]
struct Loader {
    module: Module,
    /// Every instruction from the first function on.
    code: Block,
}

impl Consumer for Loader {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.module.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let section = match instruction.class.opcode {
            Op::Capability | Op::Extension => &mut self.module.capabilities,
            Op::ExtInstImport => &mut self.module.ext_inst_imports,
            op if op == Op::Function || !self.code.instructions.is_empty() => {
                &mut self.code.instructions
            }
            _ => &mut self.module.types_global_values,
        };
        section.push(instruction);
        ParseAction::Continue
    }
}

/// The text of a module that fgt wrote.
pub fn disassemble(bytes: &[u8]) -> Result<String, ParseState> {
    let mut loader = Loader::default();
    parse_bytes(bytes, &mut loader)?;
    let Loader { mut module, code } = loader;
    module.functions.push(Function { blocks: vec![code], ..Function::new() });
    Ok(module.disassemble() + "\n")
}
