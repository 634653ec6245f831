//! Moves arithmetic that is the same in every pass out of its loop, before reverse mode sees it.
//! Its adjoint is then summed in the loop and pulled back once, which no driver could arrange.

use super::rules;
use crate::ir::{Function, Inst, InstId, Op, RegionId, Value};

pub fn hoist(function: &mut Function) {
    // By `InstId`: whether it stays in its loop. Inner loops go first, so all that is around one is unmarked.
    let mut stays = vec![false; function.insts.len()];
    for region in function.tree().into_iter().rev() {
        let mut body = Vec::new();
        for id in std::mem::take(&mut function.region_mut(region).body) {
            if let Op::Loop(control) = function.inst(id).op {
                take_invariants(
                    function,
                    function.control(control).regions[0],
                    &mut stays,
                    &mut body,
                );
            }
            body.push(id);
        }
        function.region_mut(region).body = body;
    }
}

fn take_invariants(
    function: &mut Function,
    pass: RegionId,
    stays: &mut [bool],
    before: &mut Vec<InstId>,
) {
    for parameter in &function.region(pass).parameters {
        stays[parameter.0 as usize] = true;
    }
    for id in std::mem::take(&mut function.region_mut(pass).body) {
        let inst = function.inst(id);
        let is_inside = |value: &Value| matches!(value, Value::Inst(id) if stays[id.0 as usize]);
        if !function.operands(inst).iter().any(is_inside) && is_arithmetic(inst) {
            before.push(id);
            continue;
        }
        if let Some(control) = inst.op.control() {
            for result in &function.control(control).results {
                stays[result.0 as usize] = true;
            }
        }
        stays[id.0 as usize] = true;
        function.region_mut(pass).body.push(id);
    }
}

/// Whether it makes floats of its operands alone, and does no harm where it was not to run.
fn is_arithmetic(inst: &Inst) -> bool {
    inst.ty.is_float()
        && (matches!(inst.op, Op::Construct | Op::Extract(_) | Op::Shuffle(_) | Op::Convert)
            || rules::find(inst.op, inst.operand_count as usize).is_some())
}
