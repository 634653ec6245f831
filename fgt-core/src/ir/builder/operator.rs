//! Operators, with GLSL's rules for mixing scalars, vectors and matrices.

use super::{Builder, Rvalue};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::error;
use crate::ir::eval::{self, Bits};
use crate::ir::{BinaryOp, Op};
use crate::types::Type;

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Operator {
    Add,
    Subtract,
    /// The matrix product if one operand is a matrix and the other no scalar.
    Multiply,
    /// Truncates integers.
    Divide,
    /// Has the dividend's sign.
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    /// Like every comparison, it gives a `bool` for each component of a vector.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `&&` of two values already computed. [`Builder::and_then`] short-circuits.
    And,
    /// `||` of two values already computed. [`Builder::or_else`] short-circuits.
    Or,
}

impl Operator {
    /// As users write it.
    pub const fn symbol(self) -> &'static str {
        [
            "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=",
            "&&", "||",
        ][self as usize]
    }

    /// What it does to two scalars.
    #[inline(always)]
    pub(crate) const fn on_scalars(self) -> BinaryOp {
        use BinaryOp::*;
        const OPS: &[BinaryOp; 18] = &[
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            And,
            Or,
            Xor,
            ShiftLeft,
            ShiftRight,
            Equal,
            NotEqual,
            Less,
            LessEqual,
            Greater,
            GreaterEqual,
            And,
            Or,
        ];
        OPS[self as usize]
    }

    #[inline(always)]
    pub(crate) const fn is_shift(self) -> bool {
        matches!(self, Operator::ShiftLeft | Operator::ShiftRight)
    }

    /// Whether it works on each component of this scalar or vector type.
    fn takes(self, ty: Type) -> bool {
        use Operator::*;
        match self {
            Equal | NotEqual => true,
            And | Or => ty == Type::BOOL,
            BitAnd | BitOr | BitXor => !ty.is_float(),
            ShiftLeft | ShiftRight => ty.is_integer(),
            _ => !ty.is_bool(),
        }
    }
}

/// `==` on a matrix, array or struct is written out scalar by scalar.
const MOST_COMPARED: u64 = 1024;

impl Builder {
    /// `-value`, for integers and floats.
    pub fn negate(&mut self, value: Rvalue, at: Span) -> Fallible<Rvalue> {
        if value.ty.is_matrix() {
            let minus_one = self.filled(value.ty.component(), crate::types::Number::Int(-1));
            return self.binary(Operator::Multiply, value, minus_one, at);
        }
        if !value.ty.is_float() && !value.ty.is_integer() {
            return Err(error!(
                InvalidOperands,
                at,
                "cannot apply `-` to {}",
                self.quote(value.ty)
            ));
        }
        self.compute(Op::Negate, value.ty, &[value], at)
    }

    /// `!value`: negates booleans and inverts integers.
    pub fn not(&mut self, value: Rvalue, at: Span) -> Fallible<Rvalue> {
        if !value.ty.is_bool() && !value.ty.is_integer() {
            return Err(error!(
                InvalidOperands,
                at,
                "cannot apply `!` to {}",
                self.quote(value.ty)
            ));
        }
        self.compute(Op::Not, value.ty, &[value], at)
    }

    /// `left operator right`. The scalar types must be the same, except for a shift's amount. A
    /// scalar beside a vector or matrix applies to each component. Integers wrap.
    pub fn binary(
        &mut self,
        operator: Operator,
        mut left: Rvalue,
        mut right: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let (first, second) = (left.ty, right.ty);
        if !first.is_scalar_or_vector() || !second.is_scalar_or_vector() {
            return self.composite_binary(operator, left, right, at);
        }
        if first.0 != second.0 {
            let same_scalars = first.component() == second.component()
                || operator.is_shift() && second.is_integer();
            let same_rows =
                first.is_scalar() || second.is_scalar() || first.rows() == second.rows();
            if !same_scalars || !same_rows || !operator.takes(second) {
                return Err(self.invalid_operands(operator, first, second, at));
            }
            if matches!(operator, Operator::Multiply) && first.is_float() {
                return self.scale(left, right, at);
            }
            left = self.splat(left, second.rows(), at)?;
            right = self.splat(right, first.rows(), at)?;
        }
        let (ty, op) = (left.ty, operator.on_scalars());
        if !operator.takes(ty) {
            return Err(self.invalid_operands(operator, first, second, at));
        }
        if ty.is_integer() {
            self.check_defined(operator, left, right, at)?;
            if matches!(operator, Operator::Remainder) && ty.is_signed() {
                let quotient =
                    self.compute(Op::Binary(BinaryOp::Divide), ty, &[left, right], at)?;
                let whole =
                    self.compute(Op::Binary(BinaryOp::Multiply), ty, &[right, quotient], at)?;
                return self.compute(Op::Binary(BinaryOp::Subtract), ty, &[left, whole], at);
            }
        }
        let result = if op.is_comparison() { Type::BOOL.with_rows(ty.rows()) } else { ty };
        self.compute(Op::Binary(op), result, &[left, right], at)
    }

    /// `if_true` where `condition` holds, else `if_false`. They are scalars or vectors of one type,
    /// and the condition is a `bool`, or a `bvec` of their length.
    pub fn select(
        &mut self,
        condition: Rvalue,
        if_true: Rvalue,
        if_false: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let ty = if_true.ty;
        if !ty.is_scalar_or_vector() {
            return Err(super::mismatch("a scalar or vector", &self.quote(ty), at));
        }
        self.expect(if_false, ty, at)?;
        let condition = self.splat(condition, ty.rows(), at)?;
        self.expect(condition, Type::BOOL.with_rows(ty.rows()), at)?;
        self.compute(Op::Select, ty, &[condition, if_true, if_false], at)
    }

    fn scale(&mut self, left: Rvalue, right: Rvalue, at: Span) -> Fallible<Rvalue> {
        let operands = if left.ty.is_scalar() { [right, left] } else { [left, right] };
        self.compute(Op::Binary(BinaryOp::Scale), operands[0].ty, &operands, at)
    }

    fn composite_binary(
        &mut self,
        operator: Operator,
        left: Rvalue,
        right: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        use Operator::*;
        self.check_scope(left.scope, at)?;
        let (first, second) = (left.ty, right.ty);
        let same_scalars =
            first.is_float() && second.is_float() && first.component() == second.component();
        let has_scalar = first.is_scalar() || second.is_scalar();
        match operator {
            Equal | NotEqual if first == second && self.is_comparable(first) => {
                let equal = self.all_equal(left, right, at)?;
                return if operator == Equal { Ok(equal) } else { self.not(equal, at) };
            }
            Multiply if same_scalars && has_scalar => return self.scale(left, right, at),
            Multiply if same_scalars => {
                let (terms, result) = match first.is_vector() {
                    true => (first.rows(), first.with_rows(second.columns())),
                    false => (first.columns(), Type(first.column().0 | second.0 & !63)),
                };
                if terms == second.rows() {
                    return self.compute(
                        Op::Binary(BinaryOp::MatrixProduct),
                        result,
                        &[left, right],
                        at,
                    );
                }
            }
            Add | Subtract | Divide if same_scalars && (has_scalar || first == second) => {
                return self.by_columns(operator, left, right, at);
            }
            _ => {}
        }
        Err(self.invalid_operands(operator, first, second, at))
    }

    /// `operator` on each component of two matrices of one type, or of a matrix and its scalar.
    pub(crate) fn by_columns(
        &mut self,
        operator: Operator,
        left: Rvalue,
        right: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let ty = if left.ty.is_matrix() { left.ty } else { right.ty };
        let (left, right) = (self.splat(left, ty.rows(), at)?, self.splat(right, ty.rows(), at)?);
        let mut columns = Vec::new();
        for column in 0..ty.columns() {
            let left = if left.ty.is_matrix() { self.extract(left, column, at)? } else { left };
            let right = if right.ty.is_matrix() { self.extract(right, column, at)? } else { right };
            columns.push(self.binary(operator, left, right, at)?);
        }
        self.compute(Op::Construct, ty, &columns, at)
    }

    fn is_comparable(&self, ty: Type) -> bool {
        let facts = self.module.types.facts(ty);
        self.module.types.is_data(ty)
            && !facts.has_address
            && !facts.is_uncounted
            && facts.scalars <= MOST_COMPARED
    }

    fn all_equal(&mut self, left: Rvalue, right: Rvalue, at: Span) -> Fallible<Rvalue> {
        let Some(count) = self.module.types.part_count(left.ty) else {
            return self.binary(Operator::Equal, left, right, at);
        };
        let mut all = self.bool(true);
        for position in 0..count {
            let (left, right) =
                (self.extract(left, position, at)?, self.extract(right, position, at)?);
            let equal = self.all_equal(left, right, at)?;
            all = if position == 0 { equal } else { self.binary(Operator::And, all, equal, at)? };
        }
        Ok(all)
    }

    /// Refuses a known divisor of zero, and a known shift past the width.
    fn check_defined(
        &self,
        operator: Operator,
        left: Rvalue,
        right: Rvalue,
        at: Span,
    ) -> Fallible<()> {
        let can_fail =
            operator.is_shift() || matches!(operator, Operator::Divide | Operator::Remainder);
        let (true, Some(known), Some(scalar), Some(amount)) = (
            can_fail
                && self.cursor.reachable
                && self.module.language == crate::config::Language::Fgt,
            self.known(right),
            left.ty.scalar(),
            right.ty.scalar(),
        ) else {
            return Ok(());
        };
        let mut components = Bits::EMPTY;
        components.append(&self.module.constants, known);
        let is_undefined = |&bits: &u64| {
            eval::is_undefined(operator.on_scalars(), scalar, None, amount.decode(bits))
        };
        if !components.bits[..components.len].iter().any(is_undefined) {
            return Ok(());
        }
        Err(if operator.is_shift() {
            error!(UndefinedArithmetic, at, "this shift is out of range").label(&format!(
                "`{}` can be shifted by 0 to {}",
                scalar.name(),
                scalar.bits() - 1
            ))
        } else {
            error!(UndefinedArithmetic, at, "this divides by zero")
        })
    }

    fn invalid_operands(
        &self,
        operator: Operator,
        left: Type,
        right: Type,
        at: Span,
    ) -> Box<Diagnostic> {
        let (symbol, first, second) = (operator.symbol(), self.quote(left), self.quote(right));
        let error = error!(InvalidOperands, at, "cannot apply `{symbol}` to {first} and {second}");
        match operator {
            Operator::And | Operator::Or if left.is_bool() && right.is_bool() => {
                error.help("reduce a `bvec` with `any` or `all`, or combine two with `&` or `|`")
            }
            Operator::Multiply if left.is_matrix() || right.is_matrix() => {
                error.note("the left operand needs as many columns as the right has rows, and the same scalar type")
            }
            Operator::Equal | Operator::NotEqual if left == right => error.note(&format!(
                "only data of at most {MOST_COMPARED} scalars, and with no `Ptr`, can be compared whole"
            )),
            _ => error,
        }
    }
}
