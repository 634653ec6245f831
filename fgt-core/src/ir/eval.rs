//! Constant evaluation. It gives what a device gives, and declines where devices may differ.

use super::{BinaryOp, ConstId, ConstantKind, Constants, Module, Op};
use crate::types::{Number, Scalar, Type};

/// The result, of type `ty`, of a pure operation on known constants.
pub fn fold(module: &mut Module, op: Op, ty: Type, operands: &[ConstId]) -> Option<ConstId> {
    let Module { types, constants, .. } = module;
    match (op, operands) {
        (Op::Builtin(form), _) => super::builder::fold_builtin(module, form, ty, operands),
        (Op::Extract(position), &[composite]) => constants.part(types, composite, position),
        (Op::ExtractDynamic, &[vector, index]) => {
            let position = constants.number(index)?.as_int().try_into().ok()?;
            constants.part(types, vector, position)
        }
        // Copying a large array for each element stored would take quadratic time.
        (Op::Insert(position), &[composite, part]) if types.part_count(ty)? <= 64 => {
            let mut parts = Vec::new();
            for at in 0..types.part_count(ty)? {
                parts.push(if at == position {
                    part
                } else {
                    constants.part(types, composite, at)?
                });
            }
            Some(constants.composite(ty, &parts))
        }
        (Op::Construct, _) if !ty.is_vector() => Some(constants.composite(ty, operands)),
        _ if ty.is_numeric() => {
            let mut inputs = Bits::EMPTY;
            let mut rest = operands;
            while let [operand, after @ ..] = rest {
                inputs.append(constants, *operand)?;
                rest = after;
            }
            let (first, last) =
                (constants.get(*operands.first()?).ty, constants.get(*operands.last()?).ty);
            let mut result = Bits::EMPTY;
            while result.len < (ty.rows() * ty.columns()) as usize {
                result.push(component(op, ty, result.len, &inputs.bits, first, last)?);
            }
            Some(result.constant(constants, ty, 0))
        }
        _ => None,
    }
}

/// The value of a constant where the host changes no specialization constant, if it is defined.
pub fn default(module: &mut Module, id: ConstId) -> Option<ConstId> {
    // Parts come before their wholes, so one pass serves every question.
    while module.constants.defaults.len() <= id.0 as usize {
        let (constants, next) =
            (&module.constants, ConstId(module.constants.defaults.len() as u32));
        let value = match constants.get(next) {
            super::Constant { kind: ConstantKind::Specialized(at), .. } => {
                Some(constants.specialized[*at as usize].default)
            }
            &super::Constant { ty, kind: ConstantKind::Derived(op, ref parts) } => {
                let mut known = Vec::new();
                for part in parts {
                    if let Some(default) = constants.defaults[part.0 as usize] {
                        known.push(default);
                    }
                }
                if known.len() == parts.len() { fold(module, op, ty, &known) } else { None }
            }
            _ => Some(next),
        };
        module.constants.defaults.push(value);
    }
    module.constants.defaults[id.0 as usize]
}

/// The components of some constants, one after another; a matrix goes by columns.
pub struct Bits {
    pub bits: [u64; 32],
    pub len: usize,
}

impl Bits {
    pub const EMPTY: Bits = Bits { bits: [0; 32], len: 0 };

    pub fn push(&mut self, bits: u64) {
        self.bits[self.len] = bits;
        self.len += 1;
    }

    /// Adds the components of a known scalar, vector or matrix.
    pub fn append(&mut self, constants: &Constants, id: ConstId) -> Option<()> {
        match &constants.get(id).kind {
            ConstantKind::Scalar(bits) if self.len < self.bits.len() => self.push(*bits),
            ConstantKind::Composite(parts) => {
                for &part in parts {
                    self.append(constants, part)?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The scalar, vector or matrix whose components start at `first`.
    pub fn constant(&self, constants: &mut Constants, ty: Type, first: usize) -> ConstId {
        if ty.is_scalar() {
            return constants.intern(ty, ConstantKind::Scalar(self.bits[first]));
        }
        let (part, count) =
            if ty.is_vector() { (ty.component(), ty.rows()) } else { (ty.column(), ty.columns()) };
        let mut parts = [ConstId(0); 4];
        for (at, slot) in parts[..count as usize].iter_mut().enumerate() {
            *slot = self.constant(constants, part, first + at * part.rows() as usize);
        }
        constants.composite(ty, &parts[..count as usize])
    }
}

/// Component `at` of the result. `first` and `last` are the types of those operands.
fn component(
    op: Op,
    ty: Type,
    at: usize,
    inputs: &[u64; 32],
    first: Type,
    last: Type,
) -> Option<u64> {
    let (to, from) = (ty.scalar()?, first.scalar()?);
    let second = (first.rows() * first.columns()) as usize;
    Some(match op {
        Op::Construct => inputs[at],
        Op::Shuffle(swizzle) => inputs[swizzle[at] as usize],
        Op::Select => inputs[at + if inputs[at] != 0 { second } else { 2 * second }],
        Op::Negate if to.is_float() => inputs[at] ^ 1 << (to.bits() - 1),
        Op::Negate => to.encode(Number::Int(-from.decode(inputs[at]).as_int())),
        Op::Not if to == Scalar::Bool => inputs[at] ^ 1,
        Op::Not => to.encode(Number::Int(!(inputs[at] as i128))),
        Op::Convert => to.encode(convertible(from.decode(inputs[at]), to)?),
        Op::Bitcast => (0..to.bits() as usize / 8).fold(0, |bits, byte| {
            let (source, width) = (at * to.bits() as usize / 8 + byte, from.bits() as usize / 8);
            bits | (inputs[source / width] >> (source % width * 8) & 0xFF) << (byte * 8)
        }),
        Op::Binary(BinaryOp::Scale) => {
            arithmetic(BinaryOp::Multiply, to, inputs[at], inputs[second])?
        }
        Op::Binary(BinaryOp::MatrixProduct) => {
            // A vector on the left is a matrix of one row.
            let rows = if first.is_vector() { 1 } else { first.rows() as usize };
            let (column, row, terms) = (at / rows, at % rows, last.rows() as usize);
            let term = |k: usize| {
                arithmetic(
                    BinaryOp::Multiply,
                    to,
                    inputs[k * rows + row],
                    inputs[second + column * terms + k],
                )
            };
            (1..terms).try_fold(term(0)?, |sum, k| arithmetic(BinaryOp::Add, to, sum, term(k)?))?
        }
        Op::Binary(operator) => {
            let (left, right) =
                (from.decode(inputs[at]), last.scalar()?.decode(inputs[second + at]));
            if is_undefined(operator, from, Some(left), right) {
                return None;
            }
            to.encode(binary(operator, left, right)?)
        }
        _ => return None,
    })
}

fn arithmetic(operator: BinaryOp, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    Some(scalar.encode(binary(operator, scalar.decode(left), scalar.decode(right))?))
}

/// `number`, unless it is a float outside the range of the integer type `to`.
pub fn convertible(number: Number, to: Scalar) -> Option<Number> {
    match number {
        Number::Float(value) if to.is_integer() => {
            let (least, greatest) = to.range();
            (!value.is_nan() && (least..=greatest).contains(&(value as i128))).then_some(number)
        }
        _ => Some(number),
    }
}

/// Whether SPIR-V leaves the result undefined. `left` is `None` if it is not known.
pub fn is_undefined(
    operator: BinaryOp,
    scalar: Scalar,
    left: Option<Number>,
    right: Number,
) -> bool {
    let Number::Int(right) = right else { return false };
    match operator {
        BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::Modulo => {
            right == 0 || right == -1 && left == Some(Number::Int(scalar.range().0))
        }
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => right < 0 || right >= scalar.bits() as i128,
        _ => false,
    }
}

/// The result before it is wrapped or rounded to a type. Rounding it from `f64` is as exact as
/// computing in `f32` or `f16`. Integers wrap at 128 bits.
pub fn binary(operator: BinaryOp, left: Number, right: Number) -> Option<Number> {
    use BinaryOp::*;
    let order = match (left, right) {
        (Number::Float(left), Number::Float(right)) if !operator.is_comparison() => {
            let result = match operator {
                Add => left + right,
                Subtract => left - right,
                Multiply => left * right,
                Divide => left / right,
                Remainder => left % right,
                _ => return None,
            };
            // The sign of a computed NaN differs between machines.
            return Some(Number::Float(if result.is_nan() { f64::NAN } else { result }));
        }
        (Number::Float(left), Number::Float(right)) => left.partial_cmp(&right),
        _ => Some(left.as_int().cmp(&right.as_int())),
    };
    let (left, right, order) = (left.as_int(), right.as_int(), order.map(|order| order as i8));
    Some(Number::Int(match operator {
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        Multiply => left.wrapping_mul(right),
        Divide => left.checked_div(right)?,
        Remainder => left.checked_rem(right)?,
        Modulo => (left.checked_rem(right)? + right) % right,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
        ShiftRight => left.checked_shr(right.try_into().ok()?)?,
        Equal => matches!(order, Some(0)) as i128,
        NotEqual => !matches!(order, Some(0)) as i128,
        Less => matches!(order, Some(-1)) as i128,
        LessEqual => matches!(order, Some(-1 | 0)) as i128,
        Greater => matches!(order, Some(1)) as i128,
        GreaterEqual => matches!(order, Some(0 | 1)) as i128,
        Scale | MatrixProduct => return None,
    }))
}
