//! The part of the optimiser that makes a shader easier to read. The rest trades its variables,
//! functions and branches for temporaries, and every driver does that work anyway.
//!
//! SPIR-V has been through a compiler, so most of its functions have nothing to tidy. A look at each
//! instruction tells, and costs a small part of what the optimiser's copy would.

use crate::base::diagnostic::Fallible;
use crate::builtin::Effect;
use crate::config::Language;
use crate::ir::{Function, Inst, Module, Op, Value};
use crate::pass::{Pass, Passes, schedule};

const TIDYING: &[Pass] = &[Pass::Fold, Pass::Simplify, Pass::Branches, Pass::DeadCode];

/// Tells whether anything may have changed.
pub fn tidy(module: &mut Module) -> Fallible<bool> {
    if module.language != Language::Spirv {
        schedule::run(module, Passes::of(TIDYING))?;
        return Ok(true);
    }
    let mut is_read = Vec::new();
    let chosen: Vec<bool> =
        module.functions.iter().map(|function| is_untidy(module, function, &mut is_read)).collect();
    if !chosen.contains(&true) {
        return Ok(false);
    }
    schedule::improve_chosen(module, &chosen, Passes::of(TIDYING))?;
    Ok(true)
}

/// Whether it has a value or a variable that nothing reads, an operation on constants, or steps that
/// undo one another. `is_read` is by `InstId`.
fn is_untidy(module: &Module, function: &Function, is_read: &mut Vec<bool>) -> bool {
    is_read.clear();
    is_read.resize(function.insts.len(), false);
    let (is_read, mut insts) = (is_read.as_mut_slice(), function.insts.as_slice());
    // An instruction is made after its operands.
    while let [rest @ .., inst] = insts {
        insts = rest;
        let (is_used, mut position) = (is_read[rest.len()], 0);
        match inst.op {
            Op::Store => position = 1,
            Op::Access if !is_used => position = 1,
            Op::Parameter | Op::Variable => continue,
            Op::Access | Op::Call(_) | Op::Loop(_) => {}
            Op::Builtin(form) if !matches!(form.effect(), Effect::Pure) => {}
            op if op.is_terminator() => {}
            Op::If(_) | Op::Switch(_) if !can_shorten(module, function, inst) => {}
            _ if !is_used || can_shorten(module, function, inst) => return true,
            _ => {}
        }
        while position < inst.operand_count {
            if let Value::Inst(operand) = function.operand(inst, position) {
                is_read[operand.0 as usize] = true;
            }
            position += 1;
        }
    }
    function.locals.iter().any(|local| !is_read[local.0 as usize])
}

#[inline(always)]
fn can_shorten(module: &Module, function: &Function, inst: &Inst) -> bool {
    let is_known =
        |value: &Value| matches!(*value, Value::Const(id) if module.constants.is_known(id));
    match inst.op {
        Op::Load => false,
        _ if inst.operand_count == 0 => false,
        op => match (op, function.operand(inst, 0)) {
            (Op::Insert(_), _) => inst.ty.is_vector(),
            (Op::Select, condition @ Value::Const(_)) => is_known(&condition),
            (_, Value::Const(_)) => function.operands(inst).iter().all(is_known),
            (Op::Extract(_) | Op::Shuffle(_), Value::Inst(whole)) => {
                matches!(function.inst(whole).op, Op::Construct | Op::Insert(_) | Op::Shuffle(_))
            }
            (Op::Convert | Op::Bitcast, Value::Inst(inner)) => {
                let inner = function.inst(inner);
                inner.op == op && module.type_of(function, function.operand(inner, 0)) == inst.ty
            }
            _ => false,
        },
    }
}
