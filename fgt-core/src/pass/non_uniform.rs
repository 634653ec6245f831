//! Marks each index into an array of descriptors that is not proved dynamically uniform.
//!
//! This runs last, so that no pass can lose a mark, and never removes one that a front end set.

use crate::analysis::{Doubt, Uniformity, Uses};
use crate::base::diagnostic::Fallible;
use crate::ir::{FunctionId, Inst, InstId, Module, Op, Value};
use crate::types::{Space, TypeKind};

pub fn non_uniform(module: &mut Module) -> Fallible<()> {
    let mut globals = module.globals.as_slice();
    while let [global, rest @ ..] = globals
        && !(matches!(global.space, Space::Handle | Space::Uniform | Space::Storage)
            && matches!(module.types.kind(global.ty), TypeKind::Array(_)))
    {
        globals = rest;
    }
    if globals.is_empty() {
        return Ok(());
    }
    let mut accesses = Vec::new();
    for (id, function) in module.functions.iter().enumerate() {
        let (insts, mut position) = (function.insts.as_slice(), 0);
        while position < insts.len() {
            if let inst @ Inst { op: Op::Access, .. } = &insts[position]
                && let Value::Global(global) = function.operand(inst, 0)
                && let Value::Inst(index) = function.operand(inst, 1)
                // In these spaces, only an array of descriptors takes an index that is not constant.
                && let Space::Handle | Space::Uniform | Space::Storage = module.global(global).space
            {
                accesses.push((FunctionId(id as u32), InstId(position as u32), index));
            }
            position += 1;
        }
    }
    if accesses.is_empty() {
        return Ok(());
    }
    let uniformity = Uniformity::new(module, &Uses::new(module)?, Doubt::Varies);
    for (function, access, index) in accesses {
        let flags = &mut module.functions[function.0 as usize].inst_mut(access).flags;
        flags.non_uniform |= uniformity.varies(function, index);
    }
    Ok(())
}
