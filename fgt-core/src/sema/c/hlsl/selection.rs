//! Swizzles, and the other parts of a value that can be written though nothing points to them.

use super::Term;
use super::matrix::Shape;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::Operator::*;
use crate::ir::Rvalue;
use crate::sema::ast::Name;
use crate::sema::expression::swizzle_components;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Scalar, Type};

#[derive(Clone)]
pub(super) struct Selection {
    pub whole: Term,
    pub part: Part,
    pub ty: Type,
}

#[derive(Clone)]
pub enum Part {
    /// By their positions, row by row.
    Components(Vec<u32>),
    /// A component of a vector.
    Element(Rvalue),
    /// A bit-field.
    Bits { offset: u32, width: u32 },
    /// The matrix of one row or column that a field holds as a vector, so that it is laid out as one.
    Line,
}

/// The positions, row by row, that `xyz`, `_m00_m11` or `_11_22` picks.
fn components(shape: Shape, mut letters: &[u8]) -> Option<Vec<u32>> {
    match letters {
        [b's' | b't' | b'p' | b'q', ..] => return None,
        [b'_', ..] if shape.is_matrix || shape.columns == 1 => {}
        _ => {
            let (picked, count) =
                swizzle_components(letters, shape.columns).filter(|_| !shape.is_matrix)?;
            return Some(picked[..count].mapped(|&at| at.into()));
        }
    }
    let mut positions = Vec::with_capacity(4);
    while !letters.is_empty() {
        let (row, column, rest) = match *letters {
            [b'_', b'm', row @ b'0'..=b'3', column @ b'0'..=b'3', ref rest @ ..] => {
                (row - b'0', column - b'0', rest)
            }
            [b'_', row @ b'1'..=b'4', column @ b'1'..=b'4', ref rest @ ..] => {
                (row - b'1', column - b'1', rest)
            }
            _ => return None,
        };
        if row as u32 >= shape.rows || column as u32 >= shape.columns || positions.len() == 4 {
            return None;
        }
        positions.push(row as u32 * shape.columns + column as u32);
        letters = rest;
    }
    Some(positions)
}

impl Checker<'_> {
    pub(super) fn selection(&mut self, whole: Term, part: Part, ty: Type) -> Term {
        self.hlsl.selections.push(Selection { whole, part, ty });
        Term::Selection(self.hlsl.selections.len() as u32 - 1)
    }

    pub(super) fn swizzled(
        &mut self,
        base: Term,
        shape: Shape,
        name: Name,
        span: Span,
    ) -> Outcome<Term> {
        if let Some(positions) = components(shape, self.text(name.symbol).as_bytes()) {
            return self.picked(base, shape, positions, span);
        }
        let [xyzw, rgba] = ["xyzw", "rgba"].map(|set| &set[..shape.columns as usize]);
        let note = match shape.is_matrix {
            true => "a swizzle of a matrix is one to four of `_m00` and its like, or of `_11` and its like".into(),
            false => format!("a swizzle of it is one to four letters, all from `{xyzw}` or `{rgba}`"),
        };
        fail(
            error!(
                UnknownField,
                name.span,
                "{} has no field `{}`",
                self.noun(base),
                self.text(name.symbol)
            )
            .note(&note),
        )
    }

    /// The components of `base` at these positions.
    pub(super) fn picked(
        &mut self,
        base: Term,
        shape: Shape,
        positions: Vec<u32>,
        span: Span,
    ) -> Outcome<Term> {
        let (mut letters, count) = ([0; 4], positions.len());
        for at in 0..count {
            letters[at] = positions[at] as u8;
        }
        let is_vector = !shape.is_matrix && shape.columns > 1;
        Ok(match base {
            _ if shape.count() == 1 && count == 1 => base,
            Term::Place(place) if is_vector => {
                Term::Place(self.builder.components(place, &letters[..count], span)?)
            }
            Term::Choice(choice) => self.map_choice(choice, span, &mut |this, case| {
                this.picked(case, shape, positions.clone(), span)
            })?,
            _ if shape.is_matrix
                || matches!(
                    base,
                    Term::Texel(..) | Term::Selection(_) | Term::Place(_) | Term::Object(..)
                ) =>
            {
                self.selection(
                    base,
                    Part::Components(positions),
                    shape.row().with_rows(count as u32),
                )
            }
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.swizzle(value, &letters[..count], span)?)
            }
        })
    }

    pub(super) fn fetch_selection(&mut self, selection: u32, span: Span) -> Outcome<Rvalue> {
        let Selection { whole, part, ty } = self.hlsl.selections[selection as usize].clone();
        let whole = self.fetch(whole, span)?;
        self.part_of(whole, &part, ty, span)
    }

    pub(super) fn part_of(
        &mut self,
        whole: Rvalue,
        part: &Part,
        ty: Type,
        span: Span,
    ) -> Outcome<Rvalue> {
        match *part {
            Part::Components(ref positions) => {
                let scalars = self.scalars_of(whole, span)?;
                let parts: Vec<Rvalue> = positions.iter().map(|&at| scalars[at as usize]).collect();
                Ok(self.builder.construct(ty, &parts, span)?)
            }
            Part::Bits { offset, width } => {
                let (unit, spare) = (
                    self.builder.convert(whole, ty, span)?,
                    ty.scalar().map_or(32, Scalar::bits) - width,
                );
                let top = self.calculate(unit, ShiftLeft, Term::number(spare - offset), span)?;
                self.calculate(top, ShiftRight, Term::number(spare), span)
            }
            Part::Element(index) => Ok(self.builder.index(whole, index, span)?),
            Part::Line => Ok(self.builder.construct(ty, &[whole], span)?),
        }
    }

    /// `whole` with `value` in this part of it.
    pub(super) fn with_part(
        &mut self,
        whole: Rvalue,
        part: &Part,
        value: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        match *part {
            Part::Components(ref positions) => {
                let mut scalars = self.scalars_of(whole, span)?;
                for (&at, scalar) in positions.iter().zip(self.scalars_of(value, span)?) {
                    scalars[at as usize] = scalar;
                }
                self.of_scalars(whole.ty, &mut scalars.into_iter(), span)
            }
            Part::Bits { offset, width } => {
                let (mask, bits) =
                    (((1 << width) - 1) << offset, self.builder.convert(value, whole.ty, span)?);
                let bits = self.calculate(bits, ShiftLeft, Term::number(offset), span)?;
                let bits = self.calculate(bits, BitAnd, Term::Literal(Number::Int(mask)), span)?;
                let others =
                    self.calculate(whole, BitAnd, Term::Literal(Number::Int(!mask)), span)?;
                self.calculate(others, BitOr, Term::Value(bits), span)
            }
            Part::Element(index) => {
                let copy = self.builder.local(whole, span)?;
                let component = self.builder.element(copy, index, span)?;
                self.builder.store(component, value, span)?;
                Ok(self.builder.load(copy, span)?)
            }
            Part::Line => Ok(self.builder.extract(value, 0, span)?),
        }
    }

    /// Returns what the selection then holds.
    pub(super) fn put_selection(
        &mut self,
        selection: u32,
        value: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        let Selection { whole, part, ty } = self.hlsl.selections[selection as usize].clone();
        if let Part::Components(positions) = &part {
            if (1..positions.len()).any(|at| positions[..at].contains(&positions[at])) {
                return fail(error!(
                    NotAssignable,
                    span, "cannot write to a swizzle that repeats a component"
                ));
            }
            let shape = self.shape_of(self.type_of(whole)).ok_or(REPORTED)?;
            if let (Term::Object(..), false) = (whole, shape.is_matrix) {
                for (&at, scalar) in positions.iter().zip(self.scalars_of(value, span)?) {
                    let at = self.builder.u32(at);
                    self.write_port_component(whole, at, scalar, span)?;
                }
                return Ok(value);
            }
            // Other invocations may be writing the other components.
            if shape.is_matrix {
                for (&at, scalar) in positions.iter().zip(self.scalars_of(value, span)?) {
                    let row =
                        self.element_of(whole, Term::number(at / shape.columns), span, span)?;
                    let target =
                        self.element_of(row, Term::number(at % shape.columns), span, span)?;
                    self.put(target, Term::Value(scalar), span)?;
                }
                return Ok(value);
            }
        }
        if let (Term::Object(..), &Part::Element(at)) = (whole, &part) {
            return self.write_port_component(whole, at, value, span).map(|()| value);
        }
        let before = self.fetch(whole, span)?;
        let after = self.with_part(before, &part, value, span)?;
        self.put(whole, Term::Value(after), span)?;
        if let Part::Bits { .. } = part { self.part_of(after, &part, ty, span) } else { Ok(value) }
    }
}
