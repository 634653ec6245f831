//! The functions that look at an input of a pixel shader in another way than it was given.
//!
//! The entry point gets copies of its inputs. So the input is found again by the declaration of the
//! field or the parameter that the argument names.

use super::call::Call;
use super::{Term, unsupported};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::ir::{Flags, Lvalue, Operator};
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Space, Type};

impl Checker<'_> {
    /// The names in the first arguments of `GetAttributeAtVertex`.
    pub(super) fn names_read_by_vertex(&self) -> Vec<Symbol> {
        let (Some(function), mut names) =
            (self.builder.module.names.find("GetAttributeAtVertex"), Vec::new())
        else {
            return Vec::new();
        };
        for expr in self.exprs {
            let ExprKind::Call(name, arguments) = &expr.kind else { continue };
            let mut next =
                arguments.first().filter(|_| name.symbol == function).map(|first| first.value);
            while let Some(id) = next.take() {
                let kind = &self.expr(id).kind;
                if let ExprKind::Field(_, name) | ExprKind::Name(name) = kind {
                    names.push(name.symbol);
                }
                if let ExprKind::Field(base, _) | ExprKind::Index(base, _) = kind {
                    next = Some(*base);
                }
            }
        }
        names
    }

    /// The input that an expression names, or its part. `vertex` is for one that is not interpolated.
    fn input_named(&mut self, id: ExprId, vertex: Option<Term>) -> Outcome<Term> {
        let span = self.span(id);
        let declared = match self.expr(id).kind {
            ExprKind::Name(name) => {
                self.find(name.symbol).map(|at| self.bindings[at as usize].name.span)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.input_named(base, vertex)?, self.settled_term(index)?);
                return self.element_of(base, index, span, span);
            }
            ExprKind::Field(base, name) => {
                let owner = self.term(base)?;
                if let Some(shape) = self.shape_of(self.type_of(owner)) {
                    let whole = self.input_named(base, vertex)?;
                    return self.swizzled(whole, shape, name, span);
                }
                self.field_span(self.type_of(owner), name)
            }
            _ => None,
        };
        match (declared.and_then(|declared| self.pixel_input(declared)), vertex) {
            (Some((place, flags)), Some(vertex)) if flags.has(Flags::PER_VERTEX) => self.element_of(Term::Place(place), vertex, span, span),
            (Some((place, flags)), None) if !flags.has(Flags::PER_VERTEX) => Ok(Term::Place(place)),
            _ => fail(unsupported("evaluating anything but an input of the one pixel shader", span).note(
                "name the entry point's parameter or the field of its struct; for `GetAttributeAtVertex`, one that is `nointerpolation`",
            )),
        }
    }

    fn field_span(&self, ty: Type, name: Name) -> Option<Span> {
        let mut fields = self.description(ty)?.fields.iter().rev();
        fields.find_map(|field| match field.is_base {
            true => self.field_span(field.ty, name),
            false => {
                (field.declarator.name.symbol == name.symbol).then_some(field.declarator.name.span)
            }
        })
    }

    /// The one input of a pixel shader that is declared there.
    fn pixel_input(&self, declared: Span) -> Option<(Lvalue, Flags)> {
        let mut ports = self.hlsl.ports.iter().filter(|port| {
            port.name.span == declared
                && (port.side.stage, port.side.space) == (crate::Stage::Fragment, Space::Input)
        });
        let (port, None) = (ports.next()?, ports.next()) else { return None };
        Some((port.place?, port.side.flags))
    }

    /// `None` if there is no such function, or no such form of it. `input` is the first argument.
    pub(super) fn evaluate_attribute(
        &mut self,
        input: ExprId,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (span, mut passed) = (call.span, Vec::new());
        let row = match (self.text(call.name.symbol), call.arguments) {
            ("GetAttributeAtVertex", [_, vertex]) => {
                let term = self.input_named(input, Some(vertex.term))?;
                return Ok(Some(Term::Value(self.implicit(
                    term,
                    self.type_of(call.arguments[0].term),
                    span,
                )?)));
            }
            ("EvaluateAttributeCentroid" | "EvaluateAttributeAtCentroid", [_]) => {
                "interpolate_at_centroid"
            }
            ("EvaluateAttributeAtSample", [_, sample]) => {
                passed.push(self.implicit(sample.term, Type::I32, span)?.into());
                "interpolate_at_sample"
            }
            ("EvaluateAttributeSnapped", [_, offset]) => {
                // The low four bits of each count sixteenths of a pixel, from -8 to 7.
                let mut steps = self.implicit(offset.term, Type::I32.with_rows(2), span)?;
                for shift in [Operator::ShiftLeft, Operator::ShiftRight] {
                    steps = self.calculate(steps, shift, Term::number(28), span)?;
                }
                let sixteenth = Term::Value(self.builder.f32(0.0625));
                passed.push(self.calculate(steps, Operator::Multiply, sixteenth, span)?.into());
                "interpolate_at_offset"
            }
            _ => return Ok(None),
        };
        let Term::Place(place) = self.input_named(input, None)? else { return Ok(None) };
        passed.insert(0, place.into());
        self.call_row(row, &passed, span).map(Some)
    }
}
