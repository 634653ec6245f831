//! Values as runs of their leaves, which is how casts and lists in braces see them. A leaf is a
//! scalar, a bit-field or a resource.

use super::Term;
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Type};

impl Checker<'_> {
    /// How many parts HLSL sees in a type that is no leaf.
    fn written_count(&self, ty: Type) -> Option<u32> {
        match self.description(ty) {
            Some(described) if described.grid.is_none() => {
                described.scope.map(|_| described.fields.len() as u32)
            }
            _ => self.builder.module.types.part_count(ty),
        }
    }

    fn written_part(&self, ty: Type, position: u32) -> Outcome<Type> {
        let field =
            self.description(ty).and_then(|described| described.fields.get(position as usize));
        field.map(|field| field.ty).or(self.builder.module.types.part(ty, position)).ok_or(REPORTED)
    }

    pub(super) fn leaves(&self, ty: Type) -> u64 {
        let types = &self.builder.module.types;
        match (self.description(ty), types.as_array(ty)) {
            (Some(described), _) if described.grid.is_none() => {
                described.scope.map_or(1, |_| described.leaves)
            }
            (_, Some(array)) => {
                u64::from(types.part_count(ty).unwrap_or(1)) * self.leaves(array.element)
            }
            _ => types.facts(ty).scalars,
        }
    }

    pub(super) fn leaf_count(&self, terms: &[Term]) -> u64 {
        terms.iter().map(|&term| self.leaves(self.type_of(term))).sum()
    }

    /// A `ty` from a value for each of the parts that HLSL sees in it.
    pub(super) fn of_parts(&mut self, ty: Type, parts: &[Rvalue], span: Span) -> Outcome<Rvalue> {
        let Some(described) = self.description(ty).filter(|described| described.is_irregular)
        else {
            return Ok(self.builder.construct(ty, parts, span)?);
        };
        let (fields, mut members) = (described.fields.clone(), Vec::new());
        while let Some(member) = self.builder.module.types.part(ty, members.len() as u32) {
            members.push(self.builder.zero(member, span)?);
        }
        for (field, &value) in fields.iter().zip(parts) {
            let member = &mut members[field.position as usize];
            *member = match &field.part {
                Some(part) => self.with_part(*member, part, value, span)?,
                None => value,
            };
        }
        Ok(self.builder.construct(ty, &members, span)?)
    }

    /// A scalar in every part of a `ty`.
    pub(super) fn spread(&mut self, scalar: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        match (scalar, self.written_count(ty), self.builder.module.types.as_array(ty)) {
            (Term::Literal(Number::Int(0)), ..) => Ok(self.builder.zero(ty, span)?),
            (_, Some(count), Some(array)) => {
                let element = self.spread(scalar, array.element, span)?;
                Ok(self.builder.repeat(element, count, span)?)
            }
            (_, Some(count), _) if !ty.is_numeric() => {
                let mut parts = Vec::new();
                self.spend(count as usize, span)?;
                for position in 0..count {
                    parts.push(self.spread(scalar, self.written_part(ty, position)?, span)?);
                }
                self.of_parts(ty, &parts, span)
            }
            _ => self.implicit(scalar, ty, span),
        }
    }

    /// A `ty` from exactly the leaves of `parts`, however they are grouped.
    pub(super) fn assembled(
        &mut self,
        ty: Type,
        mut parts: Vec<Term>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let ty = self.builder.data_type(ty, "a value", span)?;
        if ty.is_vector() {
            let widths = parts
                .iter()
                .map(|&part| self.type_of(part))
                .map(|ty| if ty.is_scalar_or_vector() { ty.rows() } else { 5 });
            if widths.sum::<u32>() == ty.rows() {
                let mut values = Vec::with_capacity(parts.len());
                for part in parts {
                    values.push(self.implicit(
                        part,
                        ty.with_rows(self.type_of(part).rows()),
                        span,
                    )?);
                }
                return Ok(self.builder.construct(ty, &values, span)?);
            }
        }
        let (given, needed) = (self.leaf_count(&parts), self.leaves(ty));
        if given != needed {
            return fail(error!(
                InvalidConstructor,
                span,
                "{} has {needed} scalars, but {given} are given",
                self.builder.quote(ty)
            ));
        }
        parts.reverse();
        self.fill(ty, &mut parts, span)
    }

    /// A `ty` from the leaves at the end of `pending`, which has enough.
    pub(super) fn fill(
        &mut self,
        ty: Type,
        pending: &mut Vec<Term>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let count = self.written_count(ty);
        while let Some(&next) = pending.last() {
            let from = self.type_of(next);
            let inner = self.written_count(from);
            let is_alike = from.is_numeric()
                && ty.scalar().is_some_and(|scalar| from.with_scalar(scalar) == ty);
            if from == ty || is_alike || count.or(inner).is_none() {
                pending.pop();
                return self.implicit(next, ty, span);
            }
            let (None, Some(inner)) = (count, inner) else { break };
            pending.pop();
            let whole = self.fetch(next, span)?;
            self.spend(inner as usize, span)?;
            for position in (0..inner).rev() {
                let field = self
                    .description(from)
                    .and_then(|described| described.fields.get(position as usize));
                pending.push(match field.cloned() {
                    Some(field) => self.field_of(Term::Value(whole), &field, span)?,
                    None => Term::Value(self.builder.extract(whole, position, span)?),
                });
            }
        }
        let mut parts = Vec::new();
        for position in 0..count.unwrap_or(0) {
            parts.push(self.fill(self.written_part(ty, position)?, pending, span)?);
        }
        self.of_parts(ty, &parts, span)
    }

    /// Every scalar that the IR has in a value, in order.
    pub(super) fn scalars_of(&mut self, value: Rvalue, span: Span) -> Outcome<Vec<Rvalue>> {
        let (mut scalars, mut pending) = (Vec::new(), vec![value]);
        self.spend(self.builder.module.types.facts(value.ty).scalars as usize / 16 * 16, span)?;
        while let Some(next) = pending.pop() {
            let Some(count) = self.builder.module.types.part_count(next.ty) else {
                scalars.push(next);
                continue;
            };
            for position in (0..count).rev() {
                pending.push(self.builder.extract(next, position, span)?);
            }
        }
        Ok(scalars)
    }

    /// The reverse of `scalars_of`.
    pub(super) fn of_scalars(
        &mut self,
        ty: Type,
        scalars: &mut std::vec::IntoIter<Rvalue>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let Some(count) = self.builder.module.types.part_count(ty) else {
            // A pointer is read as its bits.
            return self.cast(Term::Value(scalars.next().ok_or(REPORTED)?), ty, span);
        };
        let mut parts = Vec::new();
        for position in 0..count {
            let part = self.builder.module.types.part(ty, position).ok_or(REPORTED)?;
            parts.push(self.of_scalars(part, scalars, span)?);
        }
        Ok(self.builder.construct(ty, &parts, span)?)
    }
}
