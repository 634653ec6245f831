//! HLSL's operators. All work component by component, on matrices too.

use super::literal::is_long;
use super::{Given, Term};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Operator, Rvalue};
use crate::sema::ast::{Expr, ExprId, ExprKind};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Scalar, Type};

/// Arithmetic takes a `bool` as an `int`.
pub fn promoted(ty: Type) -> Type {
    if ty.is_bool() { ty.with_scalar(Scalar::I32) } else { ty }
}

impl Checker<'_> {
    /// Walks down the left operands in a loop, since `a + b + c + ...` can be of any length.
    pub(super) fn chain(&mut self, id: ExprId) -> Outcome<Term> {
        let (mut outer, mut first) = (Vec::new(), id);
        while let ExprKind::Binary(_, left, _) = self.expr(first).kind {
            outer.push(first);
            first = left;
        }
        let mut result = self.settled_term(first)?;
        while let Some(node) = outer.pop()
            && let &Expr { kind: ExprKind::Binary(operator, _, right), span } = self.expr(node)
        {
            result = if matches!(operator, Operator::And | Operator::Or)
                && self.type_of(result).is_scalar()
            {
                self.lazily(operator, result, right, span)?
            } else {
                let right = self.settled_term(right)?;
                self.operate(operator, result, right, span)?
            };
        }
        Ok(result)
    }

    /// As many `bool`s as the expression has components.
    pub(in crate::sema) fn hlsl_condition(&mut self, id: ExprId) -> Outcome<Rvalue> {
        let term = self.term(id)?;
        self.implicit(term, Type::BOOL.with_rows(self.type_of(term).rows()), self.span(id))
    }

    fn lazily(
        &mut self,
        operator: Operator,
        left: Term,
        right: ExprId,
        span: Span,
    ) -> Outcome<Term> {
        let left = self.implicit(left, Type::BOOL, span)?;
        let result = self.short_circuit(operator, left, right, span)?;
        self.value_of(result, span).map(Term::Value)
    }

    /// `left operator right`, both of which have been read.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Term,
        right: Term,
        span: Span,
    ) -> Outcome<Term> {
        use Operator::*;
        if left.is_literal()
            && let Some(result) = self.on_literals(operator, left, right, span)?
        {
            return Ok(result);
        }

        let (first, second) = (self.type_of(left), self.type_of(right));
        let is_scaled = operator == Multiply
            && (first.is_matrix() && second.is_scalar() || first.is_scalar() && second.is_matrix());
        if !(is_scaled || first.is_scalar_or_vector() && second.is_scalar_or_vector())
            && let Some(matrix) = self.by_rows(&[left, right], span, &mut |this, rows| {
                this.operate(operator, rows[0], rows[1], span)
            })?
        {
            return Ok(matrix);
        }
        let Some(mut ty) = self.meeting_type(&[left, right]) else {
            let name = format!("operator{}", operator.symbol());
            let overloaded = self.overloaded(&name, left, &[Given::new(right, span)], span)?;
            return overloaded.ok_or_else(|| {
                error!(
                    InvalidOperands,
                    span,
                    "cannot apply `{}` to {} and {}",
                    operator.symbol(),
                    self.noun(left),
                    self.noun(right)
                )
                .into()
            });
        };
        ty = match operator {
            And | Or => ty.with_scalar(Scalar::Bool),
            Equal | NotEqual | BitAnd | BitOr | BitXor => ty,
            ShiftLeft | ShiftRight
                if first.is_integer()
                    && !ty.is_float()
                    && (!matches!(left, Term::Literal(number) if !is_long(number))
                        || is_narrow(second)) =>
            {
                first.with_rows(ty.rows())
            }
            _ => promoted(ty),
        };
        // The builder multiplies by a scalar without a splat.
        let keeps_scalars = matches!(operator, Multiply) && ty.is_float();
        let left = self.implicit(
            left,
            if keeps_scalars && first.is_scalar() { ty.component() } else { ty },
            span,
        )?;
        let mut right = self.implicit(
            right,
            if keeps_scalars && second.is_scalar() { ty.component() } else { ty },
            span,
        )?;
        if operator.is_shift() && ty.is_integer() {
            // Only the low bits of the amount count.
            let mask = self
                .builder
                .filled(ty, Number::Int(ty.scalar().map_or(32, Scalar::bits) as i128 - 1));
            right = self.builder.binary(BitAnd, right, mask, span)?;
        }
        Ok(Term::Value(match operator {
            And | Or => self.builder.binary(
                if operator == And { BitAnd } else { BitOr },
                left,
                right,
                span,
            )?,
            _ => self.builder.binary(operator, left, right, span)?,
        }))
    }

    /// As `operate`, for what is known to be numbers.
    pub(super) fn calculate(
        &mut self,
        left: Rvalue,
        operator: Operator,
        right: Term,
        span: Span,
    ) -> Outcome<Rvalue> {
        let result = self.operate(operator, Term::Value(left), right, span)?;
        self.fetch(result, span)
    }

    /// `-x`, `+x`, `!x` or `~x`.
    pub(super) fn prefixed(&mut self, symbol: char, operand: ExprId, span: Span) -> Outcome<Term> {
        let term = self.settled_term(operand)?;
        self.with_prefix(symbol, term, span)
    }

    fn with_prefix(&mut self, symbol: char, term: Term, span: Span) -> Outcome<Term> {
        if let Some(matrix) =
            self.by_rows(&[term], span, &mut |this, row| this.with_prefix(symbol, row[0], span))?
        {
            return Ok(matrix);
        }
        let ty = self.type_of(term);
        Ok(match symbol {
            _ if let Some(result) = self.prefix_on_literal(symbol, term) => result,
            '+' if ty.is_numeric() => term,
            _ if ty.is_numeric() && !(symbol == '~' && ty.is_float()) => {
                let value = self.implicit(
                    term,
                    if symbol == '!' { ty.with_scalar(Scalar::Bool) } else { promoted(ty) },
                    span,
                )?;
                Term::Value(if symbol == '-' {
                    self.builder.negate(value, span)?
                } else {
                    self.builder.not(value, span)?
                })
            }
            _ => match self.overloaded(&format!("operator{symbol}"), term, &[], span)? {
                Some(result) => result,
                None => {
                    return fail(error!(
                        InvalidOperands,
                        span,
                        "cannot apply `{symbol}` to {}",
                        self.noun(term)
                    ));
                }
            },
        })
    }

    /// `a ? b : c ? d : e`. With a vector as its condition, it evaluates both sides.
    pub(super) fn alternatives(
        &mut self,
        arms: &[(ExprId, ExprId)],
        otherwise: ExprId,
        span: Span,
    ) -> Outcome<Term> {
        let (mut taken, mut result) = (Vec::new(), Ok(Term::Void));
        for &(condition, value) in arms {
            result = self.begin_arm(condition, value, &mut taken, span);
            if result.is_err() {
                break;
            }
        }
        result = result.and_then(|_| self.settled_term(otherwise));
        // Whatever went wrong, every block that was opened is closed.
        while let Some((holds, value, is_branch)) = taken.pop() {
            let depth = self.builder.depth();
            result = result.and_then(|rest| {
                if is_branch {
                    self.join(holds, value, rest, span)
                } else {
                    self.pick(Term::Value(holds), value, rest, span)
                }
            });
            if is_branch && self.builder.depth() == depth {
                self.builder.end_if(span)?;
            }
        }
        result
    }

    fn begin_arm(
        &mut self,
        condition: ExprId,
        value: ExprId,
        taken: &mut Vec<(Rvalue, Term, bool)>,
        span: Span,
    ) -> Outcome<Term> {
        let holds = self.term(condition)?;
        let holds = match self.is_any_matrix(self.type_of(holds)) {
            true => self.fetch(holds, span)?,
            false => self.implicit(
                holds,
                Type::BOOL.with_rows(self.type_of(holds).rows()),
                self.span(condition),
            )?,
        };
        // A known condition takes no code, and the arm that it rules out may divide by zero.
        let is_branch = holds.ty.is_scalar()
            && (!self.builder.constants_only || self.builder.known(holds).is_some());
        if is_branch {
            self.builder.begin_if(holds, span)?;
        }
        let value = self.settled_term(value).and_then(|value| self.copied(value, span));
        taken.push((holds, *value.as_ref().unwrap_or(&Term::Void), is_branch));
        if is_branch {
            self.builder.begin_else(span)?;
        }
        value
    }

    /// A resource as its handle, or a choice of literals as a value: both belong to their branch.
    fn copied(&mut self, term: Term, span: Span) -> Outcome<Term> {
        if let Term::Object(..) | Term::Either(_) = term {
            self.fetch(term, span).map(Term::Value)
        } else {
            Ok(term)
        }
    }

    fn type_of_both(&mut self, first: Term, second: Term, span: Span) -> Outcome<Type> {
        let ty = self.type_of(first);
        if (self.is_any_matrix(ty) || self.is_any_matrix(self.type_of(second)))
            && let Some(shape) = self.meeting_shape(&[first, second])
        {
            return self.matrix_type(shape.scalar, shape.rows, shape.columns, span);
        }
        match self.meeting_type(&[first, second]) {
            Some(ty) => Ok(ty),
            None if matches!(first, Term::Heap(..)) || matches!(second, Term::Heap(..)) => fail(
                error!(TypeMismatch, span, "an element of a descriptor heap has no type here")
                    .help("cast it, or choose between the indices"),
            ),
            None if ty == self.type_of(second) => Ok(ty),
            None => fail(error!(
                TypeMismatch,
                span,
                "cannot choose between {} and {}",
                self.noun(first),
                self.noun(second)
            )),
        }
    }

    /// Ends the `if` whose first branch gave `first`, from inside its second.
    fn join(&mut self, holds: Rvalue, first: Term, second: Term, span: Span) -> Outcome<Term> {
        if let (Term::Literal(first), Term::Literal(second)) = (first, second) {
            self.builder.end_if(span)?;
            return Ok(self.either(holds, [first, second]));
        }
        let ty = self.type_of_both(first, second, span)?;
        if ty == Type::VOID {
            return Ok(Term::Void);
        }
        let second = self.implicit(second, ty, span)?;
        let first = match first {
            Term::Value(first) if first.ty != ty && self.builder.known(first).is_none() => first,
            _ => {
                let first = self.implicit(first, ty, span)?;
                return Ok(Term::Value(self.builder.end_if_with(first, second, span)?));
            }
        };
        // The first branch has ended, so its value is converted afterwards.
        let (result, nothing) =
            (self.builder.function_variable(ty, span)?, self.builder.zero(first.ty, span)?);
        self.builder.store(result, second, span)?;
        let first = self.builder.end_if_with(first, nothing, span)?;
        let first = self.implicit(Term::Value(first), ty, span)?;
        self.builder.begin_if(holds, span)?;
        self.builder.store(result, first, span)?;
        self.builder.end_if(span)?;
        Ok(Term::Value(self.builder.load(result, span)?))
    }

    /// One of two terms that have both been evaluated, for each component of `condition`.
    pub(super) fn pick(
        &mut self,
        condition: Term,
        first: Term,
        second: Term,
        span: Span,
    ) -> Outcome<Term> {
        let work = &mut |this: &mut Self, rows: &[Term]| this.pick(rows[0], rows[1], rows[2], span);
        if let Some(matrix) = self.by_rows(&[condition, first, second], span, work)? {
            return Ok(matrix);
        }
        if let (Term::Literal(first), Term::Literal(second), true) =
            (first, second, self.type_of(condition).is_scalar())
        {
            let condition = self.implicit(condition, Type::BOOL, span)?;
            return Ok(self.either(condition, [first, second]));
        }
        let (mut ty, rows) =
            (self.type_of_both(first, second, span)?, self.type_of(condition).rows());
        if rows > 1 && ty.is_scalar_or_vector() {
            ty = ty.with_rows(if ty.is_scalar() { rows } else { rows.min(ty.rows()) });
        }
        let condition =
            self.implicit(condition, Type::BOOL.with_rows(rows.min(ty.rows())), span)?;
        let values = [self.implicit(second, ty, span)?, self.implicit(first, ty, span)?];
        Ok(Term::Value(match self.builder.number(condition) {
            Some(known) => *values.get(known.as_int() as usize).ok_or(REPORTED)?,
            None if self.builder.constants_only && !ty.is_scalar_or_vector() => {
                return fail(crate::ir::builder::not_constant(span));
            }
            None => self.builder.select(condition, values[1], values[0], span)?,
        }))
    }
}

/// Whether a literal that is shifted by an amount of this type keeps its own type.
fn is_narrow(amount: Type) -> bool {
    amount
        .scalar()
        .is_some_and(|scalar| scalar.bits() < 32 || scalar.is_signed() && scalar.bits() == 32)
}
