//! Finds the counters and the exits of a loop, and from them how long it runs.

use super::flat::Counter;
use crate::ir::{BinaryOp, Control, Function, Inst, Module, Op, RegionId, Value};

/// Whether a `Continue` stands in a branch of this body of a loop, and the `Break`s that leave it.
pub fn jumps(source: &Function, body: RegionId) -> (bool, Vec<&Inst>) {
    let (mut regions, mut next, mut continues, mut breaks) = (vec![body], 0, false, Vec::new());
    while let Some(&region) = regions.get(next) {
        for &id in &source.region(region).body {
            match source.inst(id).op {
                Op::Continue => continues |= next > 0,
                Op::Break => breaks.push(source.inst(id)),
                Op::If(control) | Op::Switch(control) => {
                    regions.extend_from_slice(&source.control(control).regions)
                }
                _ => {}
            }
        }
        next += 1;
    }
    (continues, breaks)
}

/// The integers to which each pass adds a constant.
pub fn counters(
    module: &Module,
    source: &Function,
    inst: &Inst,
    control: &Control,
    continues: bool,
) -> Vec<Counter> {
    let [body, continuing] = [0, 1].map(|position| source.region(control.regions[position]));
    let [end, repeat] = [body, continuing].map(|it| source.inst(it.body[it.body.len() - 1]));
    let mut counters = Vec::new();
    for (position, &id) in body.parameters.iter().enumerate() {
        if !source.inst(id).ty.is_integer() {
            continue;
        }
        let mut next = source.operand(repeat, position as u32);
        if let Some(passed) = continuing.parameters.iter().position(|&it| Value::Inst(it) == next)
            && end.op == Op::Continue
            && !continues
        {
            next = source.operand(end, passed as u32);
        }
        let Value::Inst(next) = next else { continue };
        let (next, own) = (source.inst(next), Value::Inst(id));
        let step = match (next.op, source.operands(next)) {
            (Op::Binary(BinaryOp::Add), &[a, b] | &[b, a]) if a == own => module.integer(b),
            (Op::Binary(BinaryOp::Subtract), &[a, b]) if a == own => {
                module.integer(b).map(|step| -step)
            }
            _ => None,
        };
        let start = source.operand(inst, position as u32);
        counters.extend(step.map(|step| Counter { id, start, step }));
    }
    counters
}

/// If `branch` does nothing but leave its loop or go on: the `Break`, and the condition that takes it.
pub fn as_exit(source: &Function, branch: &Inst) -> Option<(Inst, bool)> {
    let Op::If(arms) = branch.op else { return None };
    let arms = source.control(arms);
    let [first, second] = [0, 1].map(|arm| *source.inst(source.region(arms.regions[arm]).body[0]));
    match (first.op, second.op) {
        _ if !arms.results.is_empty() => None,
        (Op::Break, Op::Yield) => Some((first, true)),
        (Op::Yield, Op::Break) => Some((second, false)),
        _ => None,
    }
}

/// The head of a loop's body changes nothing, and its exits all give the same values, which the pass
/// began with. So a pass that leaves there might as well not have begun. This gives the head's length,
/// up to its last exit, and the `Break` of that.
pub fn head(module: &Module, source: &Function, body: RegionId) -> Option<(usize, Inst)> {
    let (mut head, mut defined) = (None::<(usize, Inst)>, Vec::new());
    for (position, &id) in source.region(body).body.iter().enumerate() {
        let inst = source.inst(id);
        let Some((exit, _)) = as_exit(source, inst) else {
            if !only_computes(module, source, inst) {
                break;
            }
            defined.push(id);
            defined.extend(inst.op.control().map_or(&[][..], |it| &source.control(it).results));
            continue;
        };
        let is_new = |value: &Value| matches!(value, Value::Inst(id) if defined.contains(id));
        match head {
            Some((_, earlier)) if source.operands(&earlier) != source.operands(&exit) => break,
            None if source.operands(&exit).iter().any(is_new) => break,
            _ => head = Some((position + 1, exit)),
        }
    }
    head
}

/// Whether it has no loop, no jump and no write to a variable.
fn only_computes(module: &Module, source: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::If(control) | Op::Switch(control) => {
            source.control(control).regions.iter().all(|&arm| {
                let steps = &source.region(arm).body;
                steps.iter().all(|&id| only_computes(module, source, source.inst(id)))
            })
        }
        Op::Call(_) => {
            !source.operands(inst).iter().any(|&it| module.type_of(source, it).is_pointer())
        }
        Op::Loop(_) | Op::Store => false,
        op => op == Op::Yield || !op.is_terminator(),
    }
}

/// If the body begins by leaving when a counter passes a constant: the passes before that, and
/// the `Break`.
pub fn test(
    module: &Module,
    source: &Function,
    control: &Control,
    counters: &[Counter],
) -> Option<(u32, Inst)> {
    let &[comparison, branch, _, ..] = &source.region(control.regions[0]).body[..] else {
        return None;
    };
    let (condition, branch) = (Value::Inst(comparison), source.inst(branch));
    let Op::Binary(operator) = source.inst(comparison).op else { return None };
    let (exit, leaves_if) = as_exit(source, branch)?;
    if source.operand(branch, 0) != condition || source.operands(&exit).contains(&condition) {
        return None;
    }
    let &[left, right] = source.operands(source.inst(comparison)) else { return None };
    let counter = counters.iter().find(|it| [left, right].contains(&Value::Inst(it.id)))?;
    let is_left = left == Value::Inst(counter.id);
    let end = module.integer(if is_left { right } else { left })?;
    let scalar = source.inst(counter.id).ty.scalar()?;
    let (start, (least, greatest)) = (module.integer(counter.start)?, scalar.range());
    // An unsigned counter goes down by adding a large number.
    let wraps = counter.step > (greatest - least) / 2;
    let step = if wraps { counter.step - (greatest - least + 1) } else { counter.step };
    let leaves = |passes: i128| {
        let (a, b) =
            if is_left { (start + step * passes, end) } else { (end, start + step * passes) };
        Some(
            match operator {
                BinaryOp::Less => a < b,
                BinaryOp::LessEqual => a <= b,
                BinaryOp::Greater => a > b,
                BinaryOp::GreaterEqual => a >= b,
                _ => return None,
            } == leaves_if,
        )
    };
    let near = (end - start).checked_div(step)?.clamp(1, u32::MAX as i128 - 1);
    let passes = if leaves(near)? { near } else { near + 1 };
    let is_exact = leaves(passes)? && !leaves(passes - 1)? && !leaves(0)?;
    (is_exact && (least..=greatest).contains(&(start + step * passes)))
        .then_some((passes as u32, exit))
}
