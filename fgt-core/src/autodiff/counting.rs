//! Finds the counters of a loop, and from them how long it runs.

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
    let (Op::If(arms), Op::Binary(operator)) = (branch.op, source.inst(comparison).op) else {
        return None;
    };
    let first = |arm: usize| *source.inst(source.region(source.control(arms).regions[arm]).body[0]);
    let (exit, leaves_if) = match (first(0), first(1)) {
        (exit, stay) if (exit.op, stay.op) == (Op::Break, Op::Yield) => (exit, true),
        (stay, exit) if (exit.op, stay.op) == (Op::Break, Op::Yield) => (exit, false),
        _ => return None,
    };
    if source.operand(branch, 0) != condition
        || source.operands(&exit).contains(&condition)
        || !source.control(arms).results.is_empty()
    {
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
