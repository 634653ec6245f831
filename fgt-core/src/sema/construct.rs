//! Constructors: a type called like a function.

use super::ast::Argument as Written;
use super::literal::Literal;
use super::{Checker, Operand, Outcome, REPORTED, fail};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Rvalue, eval};
use crate::types::{Number, Scalar, Type, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn construct(
        &mut self,
        ty: Type,
        written: &'a [Written],
        span: Span,
    ) -> Outcome<Operand> {
        if !ty.is_numeric() && self.builder.module.types.as_struct(ty).is_some() {
            return self.construct_struct(ty, written, span);
        }
        let arguments = self.arguments(None, written, false)?;
        let is_address = matches!(self.builder.module.types.kind(ty), TypeKind::Address(_));
        let (operands, mut parts) =
            (arguments.operands.as_slice(), Vec::with_capacity(written.len()));
        while parts.len() < operands.len() {
            let (operand, at) = (operands[parts.len()], self.span(written[parts.len()].value));
            #[cfg(feature = "c-family")]
            let operand = self.with_all_digits(operand, written[parts.len()].value, ty);
            parts.push(match (operand, ty.scalar()) {
                (Operand::Value(value), _) => value,
                (Operand::Literal(literal), Some(scalar)) => self.converted(literal, scalar, at)?,
                _ if is_address => self.coerce(operand, Type::U64, at)?,
                _ => self.value_of(operand, at)?,
            });
        }
        Ok(Operand::Value(self.builder.construct(ty, &parts, span)?))
    }

    /// A literal as an argument of a constructor, which converts.
    fn converted(&mut self, literal: Literal, scalar: Scalar, span: Span) -> Outcome<Rvalue> {
        let ty = Type::of(scalar);
        let number = match literal {
            Literal::Float(_) | Literal::Int(..) if scalar.is_float() => {
                return self.materialize(literal, ty, span);
            }
            // A conversion says that dividing as integers is meant.
            Literal::Deferred(_) if self.suits(literal, ty) => {
                let literal = self.exact(literal);
                return self.materialize(literal, ty, span);
            }
            Literal::Deferred(_) => return self.value_of(Operand::Literal(literal), span),
            Literal::Float(value) => Number::Float(value),
            Literal::Int(value, _) => Number::Int(value),
        };
        // As in GLSL, `u32(-1)` and `i32(0xFFFFFFFF)` keep their bits.
        let half = 1 << (scalar.bits() - 1);
        let fits = match number {
            Number::Int(value) => scalar == Scalar::Bool || -half <= value && value < 2 * half,
            _ => eval::convertible(number, scalar).is_some(),
        };
        if !fits && self.builder.is_reachable() {
            return fail(self.builder.out_of_range(ty, number, span));
        }
        Ok(self.builder.filled(ty, number))
    }

    fn construct_struct(
        &mut self,
        ty: Type,
        written: &'a [Written],
        span: Span,
    ) -> Outcome<Operand> {
        let count = self.builder.module.types.part_count(ty).unwrap_or(0) as usize;
        let mut parts: Vec<Option<Rvalue>> = vec![None; count];
        let mut is_sound = true;
        for (position, argument) in written.iter().enumerate() {
            let part =
                self.field_argument(ty, position, argument, written[0].label.is_some(), &mut parts);
            is_sound &= self.recover(part).is_some();
        }
        if !is_sound {
            return Err(REPORTED);
        }
        if let Some(missing) = parts.iter().position(Option::is_none)
            && let Some(definition) = self.builder.module.types.as_struct(ty)
        {
            let member = &definition.members[missing];
            let name = member.name.map_or("", |name| self.text(name));
            return fail(
                error!(
                    InvalidConstructor,
                    span,
                    "the field `{name}` of {} is not given",
                    self.builder.quote(ty)
                )
                .related(member.span, "declared here"),
            );
        }
        let parts = parts.mapped(|part| part.expect("a missing field has been refused"));
        Ok(Operand::Value(self.builder.construct(ty, &parts, span)?))
    }

    fn field_argument(
        &mut self,
        ty: Type,
        position: usize,
        argument: &Written,
        by_name: bool,
        parts: &mut [Option<Rvalue>],
    ) -> Outcome<()> {
        let span = argument.label.map_or(self.span(argument.value), |label| label.span);
        let position = match argument.label {
            Some(label) if by_name => self.field_position(ty, label)? as usize,
            None if !by_name => position,
            _ => {
                return fail(error!(
                    InvalidConstructor,
                    span, "give all the fields by name, or none"
                ));
            }
        };
        let Some(member) = self
            .builder
            .module
            .types
            .as_struct(ty)
            .and_then(|definition| definition.members.get(position))
        else {
            return fail(error!(
                InvalidConstructor,
                span,
                "{} has only {} field{}",
                self.builder.quote(ty),
                parts.len(),
                if parts.len() == 1 { "" } else { "s" }
            ));
        };
        let (field, declared) = (member.ty, member.span);
        let value = self.typed(argument.value, field).map_err(|failure| {
            self.because(failure, argument.value, declared, "the field is declared here")
        })?;
        if parts[position].replace(value).is_some() {
            return fail(error!(InvalidConstructor, span, "this field is given twice"));
        }
        Ok(())
    }
}
