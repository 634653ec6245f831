//! `GL_KHR_cooperative_matrix`: its types, operators and functions.

use super::ast::TypeSpec;
use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::error;
use crate::ir::{ConstId, Operator, Rvalue};
use crate::sema::ast::{Argument, ExprId, ExprKind};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Cooperative, Number, Space, Type, TypeKind};

impl Checker<'_> {
    pub(in crate::sema) fn is_cooperative(&self, ty: Type) -> bool {
        matches!(self.builder.module.types.kind(ty), TypeKind::Cooperative(_))
    }

    /// `coopmat<component, scope, rows, columns, use>`
    pub(super) fn cooperative_type(&mut self, spec: &TypeSpec) -> Outcome<Type> {
        let (&[first, scope, rows, columns, role], span) = (&spec.arguments[..], spec.name.span)
        else {
            return fail(error!(
                InvalidType,
                spec.name.span, "`coopmat` takes a type, a scope, rows, columns and a use"
            ));
        };
        let component = match self.expr(first).kind {
            ExprKind::Name(name) => self.named_type(name)?,
            _ => Type::VOID,
        };
        if !component.is_scalar() || component.is_bool() {
            return fail(error!(
                InvalidType,
                self.span(first),
                "a cooperative matrix holds integers or floats"
            ));
        }
        let mut shape = [0; 4];
        let ranges = [(scope, 2..=3), (rows, 1..=1 << 16), (columns, 1..=1 << 16), (role, 0..=2)];
        for (id, (expr, range)) in shape.iter_mut().zip(ranges) {
            let size = self.size(expr)?;
            if self.builder.number(size).is_some_and(|number| !range.contains(&number.as_int())) {
                return fail(error!(
                    InvalidType,
                    self.span(expr),
                    "this must be from {} to {}",
                    range.start(),
                    range.end()
                ));
            }
            *id = self.builder.size_constant(size, span)?.0;
        }
        Ok(self.builder.module.types.cooperative(Cooperative { component, shape }))
    }

    pub(super) fn construct_cooperative(
        &mut self,
        ty: Type,
        parts: &[ExprId],
        span: Span,
    ) -> Outcome<Rvalue> {
        let (&[part], Some(component)) = (parts, self.builder.module.types.part(ty, 0)) else {
            return fail(error!(
                InvalidConstructor,
                span, "a cooperative matrix is made from one scalar or one matrix"
            ));
        };
        let mut value = self.value(part)?;
        if value.ty.is_scalar() {
            value = self.builder.convert(value, component, span)?;
        }
        if value.ty == ty {
            Ok(value)
        } else {
            self.extension("cooperative_construct", ty, &[value], span)
        }
    }

    pub(super) fn cooperative_binary(
        &mut self,
        operator: Operator,
        left: Rvalue,
        right: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        let name = match operator {
            Operator::Multiply if left.ty.is_scalar() || right.ty.is_scalar() => {
                let (matrix, factor) =
                    if left.ty.is_scalar() { (right, left) } else { (left, right) };
                let component = self.builder.module.types.part(matrix.ty, 0).ok_or(REPORTED)?;
                let factor = self.coerce(Operand::Value(factor), component, span)?;
                return self.extension("cooperative_scale", matrix.ty, &[matrix, factor], span);
            }
            Operator::Add => "cooperative_add",
            Operator::Subtract => "cooperative_subtract",
            Operator::Multiply => "cooperative_multiply",
            Operator::Divide => "cooperative_divide",
            _ => {
                return fail(error!(
                    InvalidOperands,
                    span,
                    "cannot apply `{}` to a cooperative matrix",
                    operator.symbol()
                ));
            }
        };
        self.extension(name, left.ty, &[left, right], span)
    }

    /// `coopMatMulAdd(a, b, c, flags)`, of which the flags may be left out.
    pub(super) fn multiply_cooperative(
        &mut self,
        written: &[Argument],
        span: Span,
    ) -> Outcome<Rvalue> {
        let mut operands = Vec::new();
        for (role, argument) in written[..3].iter().enumerate() {
            let (matrix, module) = (self.value(argument.value)?, &self.builder.module);
            if let TypeKind::Cooperative(given) = module.types.kind(matrix.ty)
                && module
                    .constants
                    .number(ConstId(given.shape[3]))
                    .is_some_and(|given| given.as_int() != role as i128)
            {
                let name = ["A", "B", "Accumulator"][role];
                return fail(error!(
                    TypeMismatch,
                    self.span(argument.value),
                    "this matrix needs `gl_MatrixUse{name}`"
                ));
            }
            operands.push(matrix);
        }
        operands.push(match written.get(3) {
            Some(flags) => {
                self.choice(flags.value, [0, 16], "0 or `gl_MatrixOperandsSaturatingAccumulation`")?
            }
            None => self.builder.i32(0),
        });
        self.extension("coopMatMulAdd", operands[2].ty, &operands, span)
    }

    /// `coopMatLoad` or `coopMatStore`, whose arguments are `(matrix, array, first, stride, layout)`.
    pub(super) fn move_cooperative(
        &mut self,
        builtin: Builtin,
        written: &[Argument],
        span: Span,
    ) -> Outcome<()> {
        let [matrix, array, first, stride, layout] =
            [0, 1, 2, 3, 4].map(|position| written[position].value);
        let matrix = if builtin.name() == "coopMatLoad" {
            Operand::Place(self.target(matrix)?)
        } else {
            self.loaded(matrix)?
        };
        let memory = match self.operand(array)? {
            Operand::Place(place)
                if matches!(place.space, Space::Storage | Space::Physical | Space::Workgroup)
                    && self.builder.module.types.as_array(place.ty).is_some() =>
            {
                place
            }
            _ => {
                return fail(error!(
                    InvalidArgument,
                    self.span(array),
                    "this must be an array in a buffer or in `shared` memory"
                ));
            }
        };
        let first = self.typed(first, Type::U32)?;
        // GLSL does not hold this index to a length, which may follow from the other indices alone.
        let first = self.builder.access(&memory, 0, first, span)?;
        let (pointer, stride) =
            (self.builder.pointer(&first, span)?, self.typed(stride, Type::U32)?);
        let layout = match self.constant(layout, Some(Type::I32))? {
            Operand::Value(value) if self.builder.known(value).is_none() => value,
            _ => self.choice(
                layout,
                [0, 1],
                "`gl_CooperativeMatrixLayoutRowMajor` or `gl_CooperativeMatrixLayoutColumnMajor`",
            )?,
        };
        if let Operand::Place(target) = matrix {
            let loaded =
                self.extension(builtin.name(), target.ty, &[pointer, layout, stride], span)?;
            return Ok(self.builder.store(target, loaded, span)?);
        }
        self.builder.check_writable(&first, self.span(array))?;
        let matrix = self.value_of(matrix, span)?;
        self.extension(builtin.name(), Type::VOID, &[pointer, matrix, layout, stride], span)
            .map(drop)
    }

    /// An `int` that is known to be one of `allowed`.
    fn choice(&mut self, expr: ExprId, allowed: [i128; 2], names: &str) -> Outcome<Rvalue> {
        let value = self.typed(expr, Type::I32)?;
        match self.builder.number(value) {
            Some(Number::Int(known)) if allowed.contains(&known) => Ok(value),
            _ => fail(error!(InvalidArgument, self.span(expr), "this must be {names}")),
        }
    }
}
