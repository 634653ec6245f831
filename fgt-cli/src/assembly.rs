//! SPIR-V as text, for `fgt build --emit asm`.

use rspirv::binary::Disassemble;

/// The text of a module that fgt wrote.
pub fn disassemble(bytes: &[u8]) -> String {
    let module = rspirv::dr::load_bytes(bytes).expect("rspirv reads what it has assembled");
    module.disassemble() + "\n"
}
