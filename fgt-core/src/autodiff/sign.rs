//! Tells from its operands whether a root or a power needs guards.

use crate::ir::{BinaryOp, Function, Inst, Module, Op, Value};
use crate::types::Number;

/// How many instructions a proof looks at, which keeps the time linear.
const STEPS: u32 = 16;

/// Whether it is a root, whose slope is infinite at 0, and no constant is added to keep it from there.
pub fn is_steep(module: &Module, function: &Function, inst: &Inst) -> bool {
    let Op::Builtin(form) = inst.op else { return false };
    let base = match (form.builtin.name(), function.operands(inst)) {
        ("pow", &[_, Value::Const(power)])
            if matches!(module.constants.number(power), Some(Number::Float(1.0..))) =>
        {
            return false;
        }
        ("sqrt" | "pow", &[Value::Inst(base), ..]) => function.inst(base),
        _ => return false,
    };
    !matches!(
        (base.op, function.operands(base)),
        (Op::Binary(BinaryOp::Add), [Value::Const(_), _] | [_, Value::Const(_)])
    )
}

/// Whether its exponent is never positive, as a Gaussian's is, so that it cannot overflow.
pub fn is_decay(module: &Module, function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(form) if matches!(form.builtin.name(), "exp" | "exp2"))
        && is_negative(module, function, function.operand(inst, 0), &mut { STEPS }) == Some(true)
}

/// The sign of every component, of a zero too, if it is known.
fn is_negative(module: &Module, function: &Function, of: Value, steps: &mut u32) -> Option<bool> {
    use BinaryOp::{Add, Divide, Multiply, Scale};
    let (mut factors, mut unpaired, mut negative) = (vec![of], Vec::new(), false);
    while let Some(factor) = factors.pop() {
        *steps = steps.checked_sub(1)?;
        let sign = match factor {
            Value::Const(id) => match module.constants.number(id) {
                Some(Number::Float(number)) => Some(number.is_sign_negative()),
                _ => None,
            },
            Value::Inst(id) => match (function.inst(id).op, function.operands(function.inst(id))) {
                (op @ (Op::Negate | Op::Binary(Multiply | Scale | Divide)), operands) => {
                    factors.extend_from_slice(operands);
                    Some(op == Op::Negate)
                }
                (Op::Binary(Add), &[left, right]) => is_negative(module, function, left, steps)
                    .filter(|&it| is_negative(module, function, right, steps) == Some(it)),
                (Op::Builtin(form), operands) => match form.builtin.name() {
                    "abs" | "length" | "distance" => Some(false),
                    "dot" if operands[0] == operands[1] => Some(false),
                    _ => None,
                },
                _ => None,
            },
            Value::Global(_) => None,
        };
        match (sign, unpaired.iter().position(|&other| other == factor)) {
            (Some(sign), _) => negative ^= sign,
            (None, Some(twin)) => _ = unpaired.swap_remove(twin),
            (None, None) => unpaired.push(factor),
        }
    }
    unpaired.is_empty().then_some(negative)
}
