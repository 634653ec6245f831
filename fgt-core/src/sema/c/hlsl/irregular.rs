//! The intrinsic functions whose arguments have several types, or that write one.

use super::Term;
use super::call::Call;
use super::operator::promoted;
use crate::base::source::Span;
use crate::ir::{Argument, Operator, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED, fail};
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
                let value = self.implicit(value.term, Type::F64, value.span)?;
                let halves = self.builder.bitcast(value, Type::U32.with_rows(2), span)?;
                for (output, half) in [low, high].into_iter().zip(self.scalars_of(halves, span)?) {
                    self.put(output.target, Term::Value(half), output.span)?;
                }
                Term::Void
            }
            ("asdouble", [low, high]) => {
                let halves =
                    self.assembled(Type::U32.with_rows(2), vec![low.term, high.term], span)?;
                Term::Value(self.builder.bitcast(halves, Type::F64, span)?)
            }
            ("asfloat" | "asint" | "asuint" | "asfloat16" | "asint16" | "asuint16", [value]) => {
                let bits = if name.ends_with("16") { 16 } else { 32 };
                let scalar = Scalar::integer(bits, name.starts_with("asi"))
                    .filter(|_| !name.starts_with("asf"))
                    .unwrap_or(if bits == 16 { Scalar::F16 } else { Scalar::F32 });
                let value = self.implicit(value.term, promoted(self.type_of(value.term)), span)?;
                if !value.ty.is_numeric() {
                    return Ok(None);
                }
                Term::Value(self.builder.bitcast(value, value.ty.with_scalar(scalar), span)?)
            }
            ("WaveReadLaneAt" | "QuadReadLaneAt", [value, lane]) => {
                let passed = [
                    self.fetch(value.term, span)?.into(),
                    self.implicit(lane.term, Type::U32, lane.span)?.into(),
                ];
                self.call_row(
                    if name.starts_with('W') {
                        "subgroup_shuffle"
                    } else {
                        "subgroup_quad_broadcast"
                    },
                    &passed,
                    span,
                )?
            }
            ("WaveIsFirstLane", []) => self.call_row("subgroup_elect", &[], span)?,
            ("WaveGetLaneCount", []) => Term::Value(self.system_value("gl_subgroup_size", span)?),
            ("WaveGetLaneIndex", []) => {
                Term::Value(self.system_value("gl_subgroup_invocation_id", span)?)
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
                if !matches!(payload.target, Term::Place(place) if place.space == Space::TaskPayload)
                {
                    return fail(crate::error!(
                        InvalidArgument,
                        payload.span,
                        "the payload must be a whole `groupshared` variable"
                    ));
                }
                let counts = [
                    self.implicit(x.term, Type::U32, span)?,
                    self.implicit(y.term, Type::U32, span)?,
                    self.implicit(z.term, Type::U32, span)?,
                ];
                // Reading it makes the payload part of this stage, even if nothing writes it.
                self.fetch(payload.target, span)?;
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
            ("sizeof", [of]) => {
                let ty = self.as_type(of.term).unwrap_or(self.type_of(of.term));
                let size = self.builder.size_of(ty, crate::types::Layout::Scalar, span)?;
                Term::Value(self.builder.u32(size))
            }
            _ => return self.ray_intrinsic(name, call),
        }))
    }

    /// `mul`. The IR's matrices are the transposes of HLSL's, so the operands change places.
    fn matrix_product(&mut self, left: Term, right: Term, span: Span) -> Outcome<Option<Term>> {
        let (first, second) = (self.type_of(left), self.type_of(right));
        if first.is_scalar() || second.is_scalar() {
            return self.operate(Operator::Multiply, left, right, span).map(Some);
        }
        let (Some(one), Some(other)) = (first.scalar(), second.scalar()) else { return Ok(None) };
        let scalars = [one, other]
            .map(|scalar| Term::Value(self.builder.filled(Type::of(scalar), Number::Int(0))));
        let scalar =
            self.meeting_type(&scalars).and_then(|ty| promoted(ty).scalar()).ok_or(REPORTED)?;
        // The longer side is cut down to the shorter.
        let terms =
            first.rows().min(if second.is_matrix() { second.columns() } else { second.rows() });
        let second = if second.is_matrix() {
            Type::numeric(scalar, terms, second.rows())
        } else {
            Type::numeric(scalar, 1, terms)
        };
        let (left, right) = (
            self.implicit(left, Type::numeric(scalar, first.columns(), terms), span)?,
            self.implicit(right, second, span)?,
        );
        if first.is_vector() && second.is_vector() {
            return self.formula("dot", "dot", &[left, right], span).map(Some);
        }
        Ok(Some(Term::Value(self.builder.binary(Operator::Multiply, right, left, span)?)))
    }
}
