//! The wave and quad functions whose arguments have several types, or that SPIR-V lacks.

use super::Term;
use super::call::Call;
use crate::base::source::Span;
use crate::ir::Operator::{self, *};
use crate::ir::Rvalue;
use crate::sema::{Checker, Outcome};
use crate::types::{Number, Type};

/// Takes a lane, its value and the result so far, and gives whether that is replaced, and by what.
type Step<'w, 'a> = &'w mut dyn FnMut(&mut Checker<'a>, [Rvalue; 3]) -> Outcome<[Rvalue; 2]>;

impl<'a> Checker<'a> {
    /// `None` if there is no such function, or no such form of it.
    pub(super) fn wave_intrinsic(&mut self, name: &str, call: &Call) -> Outcome<Option<Term>> {
        let span = call.span;
        Ok(Some(match (name, call.arguments) {
            ("WaveReadLaneAt" | "QuadReadLaneAt", [value, lane]) => {
                let row = if name.starts_with('W') {
                    "subgroup_shuffle"
                } else {
                    "subgroup_quad_broadcast"
                };
                let lane = self.implicit(lane.term, Type::U32, lane.span)?;
                let read = &mut |this: &mut Self, terms: &[Term]| {
                    let value = this.fetch(terms[0], span)?;
                    this.call_row(row, &[value.into(), lane.into()], span)
                };
                match self.by_rows(&[value.term], span, read)? {
                    Some(matrix) => matrix,
                    None => read(self, &[value.term])?,
                }
            }
            ("WaveIsFirstLane", []) => self.call_row("subgroup_elect", &[], span)?,
            ("WaveGetLaneCount", []) => Term::Value(self.system_value("gl_subgroup_size", span)?),
            ("WaveGetLaneIndex", []) => {
                Term::Value(self.system_value("gl_subgroup_invocation_id", span)?)
            }
            ("QuadAny" | "QuadAll", [holds]) => {
                let mut holds = self.implicit(holds.term, Type::BOOL, span)?;
                for row in ["subgroup_quad_swap_horizontal", "subgroup_quad_swap_vertical"] {
                    let other = self.row_value(row, &[holds.into()], span)?;
                    holds = self.builder.binary(
                        if name == "QuadAny" { Or } else { And },
                        holds,
                        other,
                        span,
                    )?;
                }
                Term::Value(holds)
            }
            ("WaveMatch", [value]) if self.type_of(value.term).is_scalar_or_vector() => {
                let (value, nobody) = (
                    self.fetch(value.term, span)?,
                    self.builder.zero(Type::U32.with_rows(4), span)?,
                );
                let own = self.system_value("gl_subgroup_invocation_id", span)?;
                self.over_lanes(value, nobody, span, &mut |this, [lane, other, _]| {
                    let equal = this.builder.binary(Equal, value, other, span)?;
                    let equal = this.row_value("all", &[equal.into()], span)?;
                    let matches = this.row_value("subgroup_ballot", &[equal.into()], span)?;
                    Ok([this.builder.binary(Equal, lane, own, span)?, matches])
                })?
            }
            (_, [value, mask])
                if let Some(operation) = name.strip_prefix("WaveMultiPrefix")
                    && self.type_of(value.term).is_scalar_or_vector() =>
            {
                let (operator, identity) = match operation {
                    "Sum" | "CountBits" => (Add, 0),
                    "Product" => (Multiply, 1),
                    "BitAnd" | "And" => (BitAnd, -1),
                    "BitOr" | "Or" => (BitOr, 0),
                    "BitXor" | "Xor" => (BitXor, 0),
                    _ => return Ok(None),
                };
                let mut value = self.fetch(value.term, span)?;
                if operation == "CountBits" {
                    let holds = self.implicit(Term::Value(value), Type::BOOL, span)?;
                    value = self.builder.convert(holds, Type::U32, span)?;
                }
                let mask = self.implicit(mask.term, Type::U32.with_rows(4), span)?;
                self.masked_prefix(operator, identity, value, mask, span)?
            }
            _ => return Ok(None),
        }))
    }

    /// Combines the values of the lanes in `mask` that come before this one.
    fn masked_prefix(
        &mut self,
        operator: Operator,
        identity: i128,
        value: Rvalue,
        mask: Rvalue,
        span: Span,
    ) -> Outcome<Term> {
        let (start, own) = (
            self.builder.filled(value.ty, Number::Int(identity)),
            self.system_value("gl_subgroup_invocation_id", span)?,
        );
        self.over_lanes(value, start, span, &mut |this, [lane, other, so_far]| {
            let is_before = this.builder.binary(Less, lane, own, span)?;
            let is_member =
                this.row_value("subgroup_ballot_bit_extract", &[mask.into(), lane.into()], span)?;
            Ok([
                this.builder.binary(And, is_before, is_member, span)?,
                this.builder.binary(operator, so_far, other, span)?,
            ])
        })
    }

    /// Takes a `step` for each active lane. All lanes take the same path, so none has to reconverge.
    fn over_lanes(
        &mut self,
        value: Rvalue,
        start: Rvalue,
        span: Span,
        step: Step<'_, 'a>,
    ) -> Outcome<Term> {
        let (yes, first, result) =
            (self.builder.bool(true), self.builder.u32(0), self.builder.local(start, span)?);
        let (active, count) = (
            self.row_value("subgroup_ballot", &[yes.into()], span)?,
            self.system_value("gl_subgroup_size", span)?,
        );
        let lane = self.builder.begin_for(first, count, false, None, span)?;
        let stepped = self
            .row_value("subgroup_shuffle", &[value.into(), lane.into()], span)
            .and_then(|other| {
                let so_far = self.builder.load(result, span)?;
                let [counts, next] = step(self, [lane, other, so_far])?;
                let is_active = self.row_value(
                    "subgroup_ballot_bit_extract",
                    &[active.into(), lane.into()],
                    span,
                )?;
                let counts = self.builder.binary(And, is_active, counts, span)?;
                let next = self.builder.select(counts, next, so_far, span)?;
                Ok(self.builder.store(result, next, span)?)
            });
        self.builder.end_for(span)?;
        stepped?;
        self.settled(Term::Place(result), span)
    }
}
