//! Makes a private variable local to an entry point's function, when nothing that it calls uses the
//! variable. That function runs once for each invocation, so the two are the same, and promotion
//! can then take over.

use super::rebuild::SPLIT_SCALARS;
use crate::analysis::{EntryUses, Usage, Uses};
use crate::ir::{Function, FunctionId, InstId, Module, Op, Value};
use crate::types::{Space, Type};

/// What becomes of a global in one entry point.
#[derive(Clone, Copy)]
pub enum Fate {
    Undecided,
    Stays,
    Local(InstId),
}

/// `fates` is `Undecided` for each global, before and after. Tells whether anything changed.
pub fn localize(
    module: &mut Module,
    uses: &Uses,
    entry: &EntryUses,
    id: FunctionId,
    fates: &mut [Fate],
) -> bool {
    for &callee in &entry.functions[..entry.functions.len() - 1] {
        for touch in &uses.function(callee).touches {
            fates[touch.global.0 as usize] = Fate::Stays;
        }
    }
    let (function, mut stores) = (&mut module.functions[id.0 as usize], Vec::new());
    let old_locals = function.locals.len();
    for used in &entry.globals {
        let global = &module.globals[used.global.0 as usize];
        if matches!(
            (global.space, fates[used.global.0 as usize]),
            (Space::Private, Fate::Undecided)
        ) && used.usage.has(Usage::WRITE)
            && module.types.is_data(global.ty)
            && module.types.facts(global.ty).scalars <= SPLIT_SCALARS
        {
            let ty = global.ty.pointer(Space::Function);
            let local = function.add_inst(Op::Variable, ty, &[], global.span);
            function.inst_mut(local).name.offer(global.name);
            function.locals.push(local);
            fates[used.global.0 as usize] = Fate::Local(local);
            if let Some(value) = global.initializer {
                let operands = [Value::Inst(local), Value::Const(value)];
                stores.push(function.add_inst(Op::Store, Type::VOID, &operands, global.span));
            }
        }
    }
    let has_changed = function.locals.len() > old_locals;
    if has_changed {
        redirect(function, fates);
        stores.append(&mut function.region_mut(Function::BODY).body);
        function.region_mut(Function::BODY).body = stores;
    }
    for used in &entry.globals {
        fates[used.global.0 as usize] = Fate::Undecided;
    }
    has_changed
}

fn redirect(function: &mut Function, fates: &[Fate]) {
    for operand in &mut function.operands {
        if let Value::Global(global) = *operand
            && let Fate::Local(local) = fates[global.0 as usize]
        {
            *operand = Value::Inst(local);
        }
    }
    for id in (0..function.insts.len() as u32).map(InstId) {
        if let Op::Access = function.inst(id).op
            && let Value::Inst(root) = function.root(Value::Inst(id))
            && let Op::Variable = function.inst(root).op
        {
            let inst = function.inst_mut(id);
            inst.ty = inst.ty.pointee().pointer(Space::Function);
        }
    }
}
