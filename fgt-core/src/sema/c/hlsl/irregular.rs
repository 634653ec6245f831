//! The intrinsic functions whose arguments have several types, or that write one.

use super::Term;
use super::call::Call;
use super::operator::promoted;
use crate::base::source::Span;
use crate::ir::{Argument, Rvalue};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Scalar, Space, Type};

impl Checker<'_> {
    /// A term as floats, whatever else it is.
    fn as_floats(&mut self, term: Term, span: Span) -> Outcome<Rvalue> {
        let ty = self.type_of(term);
        self.implicit(term, if ty.is_float() { ty } else { Type::F32.with_rows(ty.rows()) }, span)
    }

    /// `None` if there is no such function, or no such form of it.
    pub(super) fn irregular(&mut self, name: &str, call: &Call) -> Outcome<Option<Term>> {
        let span = call.span;
        Ok(Some(match (name, call.arguments) {
            ("mul", [left, right]) => return self.matrix_product(left.term, right.term, span),
            ("transpose", [matrix]) => return self.transposed(matrix.term, span),
            ("select", [condition, first, second]) => {
                self.pick(condition.term, first.term, second.term, span)?
            }
            ("discard", []) => self.drop_fragment(span)?,
            ("NonUniformResourceIndex", [index]) => {
                let index = self.implicit(
                    index.term,
                    Type::U32.with_rows(self.type_of(index.term).rows()),
                    span,
                )?;
                self.call_row("nonuniform", &[index.into()], span)?
            }
            ("refract", [incident, normal, eta]) => {
                let Some(ty) = self.meeting_type(&[incident.term, normal.term]) else {
                    return Ok(None);
                };
                let ty = if ty.is_float() { ty } else { ty.with_scalar(Scalar::F32) };
                let passed = [
                    self.implicit(incident.term, ty, span)?,
                    self.implicit(normal.term, ty, span)?,
                    self.implicit(eta.term, ty.component(), span)?,
                ];
                self.call_row("refract", &passed.map(Argument::Value), span)?
            }
            ("sincos", [angle, sine, cosine]) => {
                let angle = self.as_floats(angle.term, span)?;
                for (row, output) in [("sin", sine), ("cos", cosine)] {
                    let value = self.call_row(row, &[angle.into()], span)?;
                    self.put(output.target, value, output.span)?;
                }
                Term::Void
            }
            ("modf" | "frexp", [value, output]) => {
                let value = self.as_floats(value.term, span)?;
                let part = self.builder.variable(
                    if name == "modf" { value.ty } else { Type::I32.with_rows(value.ty.rows()) },
                    span,
                )?;
                let result = self.call_row(name, &[value.into(), part.into()], span)?;
                self.put(output.target, Term::Place(part), output.span).map(|_| result)?
            }
            ("asuint", [value, low, high]) => {
                let rows = self.type_of(value.term).rows();
                let (value, mut halves) = (
                    self.implicit(value.term, Type::F64.with_rows(rows), value.span)?,
                    [Vec::new(), Vec::new()],
                );
                for double in self.scalars_of(value, span)? {
                    let words = self.builder.bitcast(double, Type::U32.with_rows(2), span)?;
                    for (half, word) in halves.iter_mut().zip(self.scalars_of(words, span)?) {
                        half.push(word);
                    }
                }
                for (output, half) in [low, high].into_iter().zip(halves) {
                    let half = self.builder.construct(Type::U32.with_rows(rows), &half, span)?;
                    self.put(output.target, Term::Value(half), output.span)?;
                }
                Term::Void
            }
            ("asdouble", [low, high]) => {
                let (ty, mut doubles) =
                    (Type::U32.with_rows(self.type_of(low.term).rows()), Vec::new());
                let (low, high) =
                    (self.implicit(low.term, ty, span)?, self.implicit(high.term, ty, span)?);
                for (low, high) in
                    self.scalars_of(low, span)?.into_iter().zip(self.scalars_of(high, span)?)
                {
                    let words =
                        self.builder.construct(Type::U32.with_rows(2), &[low, high], span)?;
                    doubles.push(self.builder.bitcast(words, Type::F64, span)?);
                }
                Term::Value(self.builder.construct(ty.with_scalar(Scalar::F64), &doubles, span)?)
            }
            ("asfloat" | "asint" | "asuint" | "asfloat16" | "asint16" | "asuint16", [value]) => {
                if self.type_of(value.term).is_scalar_or_vector() {
                    return self.reinterpreted(name, value.term, span).map(Some);
                }
                return self.by_rows(&[value.term], span, &mut |this, row| {
                    this.reinterpreted(name, row[0], span)
                });
            }
            ("_Static_assert" | "static_assert", [holds] | [holds, _]) => {
                let value = self.implicit(holds.term, Type::BOOL, holds.span)?;
                match self.builder.number(value) {
                    Some(Number::Bool(true)) => Term::Void,
                    Some(_) => {
                        return fail(crate::error!(
                            ErrorDirective,
                            span,
                            "this assertion does not hold"
                        ));
                    }
                    None => return fail(crate::ir::builder::not_constant(holds.span)),
                }
            }
            ("IsHelperLane", []) => self.call_row("helper_invocation", &[], span)?,
            ("CheckAccessFullyMapped", [status]) => {
                let code = self.implicit(status.term, Type::I32, span)?;
                self.call_row("sparse_texels_resident", &[code.into()], span)?
            }
            ("printf", [_, ..]) => {
                let passed: Outcome<Vec<Argument>> = call
                    .arguments
                    .iter()
                    .map(|given| self.fetch(given.term, given.span).map(Argument::Value))
                    .collect();
                self.call_row("debug_printf", &passed?, span)?
            }
            ("SetMeshOutputCounts", [vertices, primitives]) => {
                let passed = [
                    self.implicit(vertices.term, Type::U32, span)?.into(),
                    self.implicit(primitives.term, Type::U32, span)?.into(),
                ];
                self.call_row("set_mesh_outputs", &passed, span)?
            }
            ("DispatchMesh", [x, y, z, payload]) => {
                let mut payload = payload.target;
                if !matches!(payload, Term::Place(place) if place.space == Space::TaskPayload) {
                    let carrier = Term::Place(self.carrier(
                        Space::TaskPayload,
                        self.type_of(payload),
                        span,
                    )?);
                    payload = self.put(carrier, payload, span).map(|_| carrier)?;
                }
                let counts = [
                    self.implicit(x.term, Type::U32, span)?,
                    self.implicit(y.term, Type::U32, span)?,
                    self.implicit(z.term, Type::U32, span)?,
                ];
                // Reading it makes the payload part of this stage, even if nothing writes it.
                self.fetch(payload, span)?;
                self.call_row("barrier", &[], span)?;
                self.call_row("emit_mesh_tasks", &counts.map(Argument::Value), span)?
            }
            (_, [target, rest @ ..]) if let Some(operation) = name.strip_prefix("Interlocked") => {
                return self.interlocked(operation, target.target, rest, span);
            }
            (_, [])
                if let Some((memory, wait @ ("" | "WithGroupSync"))) =
                    name.split_once("MemoryBarrier") =>
            {
                // A scope and storage classes, as in SPIR-V, which are acquired and released.
                let (scope, storage) = match memory {
                    "Group" if !wait.is_empty() => {
                        return self.call_row("barrier", &[], span).map(Some);
                    }
                    "Group" => (2, 0x100),
                    "Device" => (1, 0x840),
                    "All" => (1, 0x940),
                    _ => return Ok(None),
                };
                let passed =
                    [2, scope, storage, 8].map(|number| Argument::Value(self.builder.i32(number)));
                if wait.is_empty() {
                    self.call_row("memory_barrier", &passed[1..], span)?
                } else {
                    self.call_row("control_barrier", &passed, span)?
                }
            }
            _ if name.starts_with("Wave") || name.starts_with("Quad") => {
                return self.wave_intrinsic(name, call);
            }
            _ if let Some(result) = self.packed_intrinsic(name, call)? => result,
            _ => return self.ray_intrinsic(name, call),
        }))
    }

    /// `asfloat` and its like, of a scalar or a vector. One of another width is first converted.
    fn reinterpreted(&mut self, name: &str, term: Term, span: Span) -> Outcome<Term> {
        let (ty, bits) = (promoted(self.type_of(term)), if name.ends_with("16") { 16 } else { 32 });
        let of_kind = |is_float: bool, is_signed: bool| {
            let scalar = Scalar::integer(bits, is_signed).filter(|_| !is_float);
            ty.with_scalar(scalar.unwrap_or(if bits == 16 { Scalar::F16 } else { Scalar::F32 }))
        };
        let value = self.implicit(term, of_kind(ty.is_float(), ty.is_signed()), span)?;
        Ok(Term::Value(self.builder.bitcast(
            value,
            of_kind(name.starts_with("asf"), name.starts_with("asi")),
            span,
        )?))
    }
}
