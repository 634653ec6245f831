//! Ray tracing: its intrinsic functions and constants, and the methods of `RayQuery`.

use super::call::Call;
use super::types::Class;
use super::{Given, Term};
use crate::base::source::Span;
use crate::ir::builder::mismatch;
use crate::ir::{self, Argument, Lvalue, Operator, Rvalue};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Space, Type};

const FLAGS: [&str; 10] = [
    "FORCE_OPAQUE",
    "FORCE_NON_OPAQUE",
    "ACCEPT_FIRST_HIT_AND_END_SEARCH",
    "SKIP_CLOSEST_HIT_SHADER",
    "CULL_BACK_FACING_TRIANGLES",
    "CULL_FRONT_FACING_TRIANGLES",
    "CULL_OPAQUE",
    "CULL_NON_OPAQUE",
    "SKIP_TRIANGLES",
    "SKIP_PROCEDURAL_PRIMITIVES",
];

pub fn constant(name: &str) -> Option<u32> {
    Some(match name {
        "RAY_FLAG_NONE" | "COMMITTED_NOTHING" | "CANDIDATE_NON_OPAQUE_TRIANGLE" => 0,
        "COMMITTED_TRIANGLE_HIT" | "CANDIDATE_PROCEDURAL_PRIMITIVE" => 1,
        "COMMITTED_PROCEDURAL_PRIMITIVE_HIT" => 2,
        "HIT_KIND_TRIANGLE_FRONT_FACE" => 0xFE,
        "HIT_KIND_TRIANGLE_BACK_FACE" => 0xFF,
        _ => 1 << FLAGS.iter().position(|&flag| Some(flag) == name.strip_prefix("RAY_FLAG_"))?,
    })
}

impl Checker<'_> {
    /// The variable that carries a payload or the like of this type.
    pub(super) fn carrier(&mut self, space: Space, ty: Type, span: Span) -> Outcome<Lvalue> {
        if let Some(known) =
            self.hlsl.payloads.iter().find(|known| known.0 == space && known.1.ty == ty)
        {
            return Ok(known.1);
        }
        let place = self.builder.global(space.keyword(), ir::Declaration::new(space, ty), span)?;
        self.hlsl.payloads.push((space, place));
        Ok(place)
    }

    /// A scene, some integers and a `RayDesc`, as the rows take them.
    fn ray_arguments(
        &mut self,
        scene: &Given,
        numbers: &[Given],
        ray: &Given,
    ) -> Outcome<Vec<Argument>> {
        let (Term::Object(..), Some((Class::Scene, _))) =
            (scene.term, self.class_of(self.type_of(scene.term)))
        else {
            return fail(mismatch(
                "`RaytracingAccelerationStructure`",
                &self.noun(scene.term),
                scene.span,
            ));
        };
        let mut passed = vec![self.descriptor(scene.term, scene.span)?.into()];
        for number in numbers {
            passed.push(self.implicit(number.term, Type::U32, number.span)?.into());
        }
        let value = self.fetch(ray.term, ray.span)?;
        if self.builder.module.type_name(value.ty) != "RayDesc" {
            return fail(mismatch("`RayDesc`", &self.noun(ray.term), ray.span));
        }
        for field in 0..4 {
            passed.push(self.builder.extract(value, field, ray.span)?.into());
        }
        Ok(passed)
    }

    /// Calls a row with a variable that `data` is copied into and out of.
    fn with_carrier(
        &mut self,
        row: &str,
        mut passed: Vec<Argument>,
        space: Space,
        data: &Given,
        span: Span,
    ) -> Outcome<Term> {
        let value = self.fetch(data.target, data.span)?;
        let carrier = self.carrier(space, value.ty, span)?;
        self.builder.store(carrier, value, span)?;
        passed.push(carrier.into());
        self.call_row(row, &passed, span)?;
        self.put(data.target, Term::Place(carrier), data.span).map(|_| Term::Void)
    }

    /// The IR's transform has four columns of three, which in HLSL is `float4x3`.
    fn oriented(&mut self, value: Rvalue, name: &str, span: Span) -> Outcome<Term> {
        if value.ty.is_matrix() && !name.ends_with("4x3") {
            return self.call_row("transpose", &[value.into()], span);
        }
        self.implicit(
            Term::Value(value),
            if value.ty == Type::I32 { Type::U32 } else { value.ty },
            span,
        )
        .map(Term::Value)
    }

    pub(super) fn ray_intrinsic(&mut self, name: &str, call: &Call) -> Outcome<Option<Term>> {
        let span = call.span;
        let variable = match (name.trim_end_matches("3x4").trim_end_matches("4x3"), call.arguments)
        {
            ("TraceRay", [scene, numbers @ .., ray, payload]) if numbers.len() == 5 => {
                let passed = self.ray_arguments(scene, numbers, ray)?;
                return self
                    .with_carrier("trace_ray", passed, Space::RayPayload, payload, span)
                    .map(Some);
            }
            ("CallShader", [index, data]) => {
                let passed = vec![self.implicit(index.term, Type::U32, index.span)?.into()];
                return self
                    .with_carrier("execute_callable", passed, Space::CallableData, data, span)
                    .map(Some);
            }
            ("ReportHit", [distance, kind, attributes]) => {
                let carrier =
                    self.carrier(Space::HitAttribute, self.type_of(attributes.term), span)?;
                self.put(Term::Place(carrier), attributes.term, span)?;
                let passed = [
                    self.implicit(distance.term, Type::F32, span)?.into(),
                    self.implicit(kind.term, Type::U32, span)?.into(),
                ];
                return self.call_row("report_intersection", &passed, span).map(Some);
            }
            (_, [_, ..]) => return Ok(None),
            ("IgnoreHit", _) => return self.call_row("ignore_intersection", &[], span).map(Some),
            ("AcceptHitAndEndSearch", _) => {
                return self.call_row("terminate_ray", &[], span).map(Some);
            }
            ("DispatchRaysIndex", _) => "gl_launch_id",
            ("DispatchRaysDimensions", _) => "gl_launch_size",
            ("WorldRayOrigin", _) => "gl_world_ray_origin",
            ("WorldRayDirection", _) => "gl_world_ray_direction",
            ("ObjectRayOrigin", _) => "gl_object_ray_origin",
            ("ObjectRayDirection", _) => "gl_object_ray_direction",
            ("RayTMin", _) => "gl_ray_tmin",
            ("RayTCurrent", _) => "gl_ray_tmax",
            ("RayFlags", _) => "gl_incoming_ray_flags",
            ("InstanceIndex", _) => "gl_instance_id",
            ("InstanceID", _) => "gl_instance_custom_index",
            ("GeometryIndex", _) => "gl_geometry_index",
            ("PrimitiveIndex", _) => "gl_primitive_id",
            ("ObjectToWorld", _) => "gl_object_to_world",
            ("WorldToObject", _) => "gl_world_to_object",
            ("HitKind", _) => "gl_hit_kind",
            _ => return Ok(None),
        };
        let value = self.system_value(variable, span)?;
        self.oriented(value, name, span).map(Some)
    }

    /// `None` if there is no such method.
    pub(super) fn query_method(
        &mut self,
        query: Term,
        flags: u32,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (name, span) = (self.text(call.name.symbol).to_owned(), call.span);
        let mut passed = vec![self.resource_place(query, span)?.into()];
        let row = match (&*name, call.arguments) {
            ("TraceRayInline", [scene, numbers @ .., ray]) if numbers.len() == 2 => {
                passed.extend(self.ray_arguments(scene, numbers, ray)?);
                let given = self.builder.value_of(passed[2], span)?;
                passed[2] = self
                    .calculate(
                        given,
                        Operator::BitOr,
                        Term::Literal(Number::Int(flags.into())),
                        span,
                    )?
                    .into();
                "initialize".into()
            }
            ("CommitProceduralPrimitiveHit", [distance]) => {
                passed.push(self.implicit(distance.term, Type::F32, span)?.into());
                "generate_intersection".into()
            }
            (_, [_, ..]) => return Ok(None),
            ("Proceed", _) => "proceed".into(),
            ("Abort", _) => "terminate".into(),
            ("CommitNonOpaqueTriangleHit", _) => "confirm_intersection".into(),
            ("RayFlags", _) => "get_ray_flags".into(),
            ("RayTMin", _) => "get_ray_t_min".into(),
            ("WorldRayOrigin", _) => "get_world_ray_origin".into(),
            ("WorldRayDirection", _) => "get_world_ray_direction".into(),
            ("CandidateProceduralPrimitiveNonOpaque", _) => {
                let is_opaque = self.row_value(
                    "ray_query_get_intersection_candidate_aabb_opaque",
                    &passed,
                    span,
                )?;
                return Ok(Some(Term::Value(self.builder.not(is_opaque, span)?)));
            }
            _ => {
                let Some(what) = name.strip_prefix("Committed").or(name.strip_prefix("Candidate"))
                else {
                    return Ok(None);
                };
                passed.push(self.builder.bool(name.starts_with("Committed")).into());
                String::from("get_intersection_")
                    + match what {
                        "Status" | "Type" => "type",
                        "RayT" | "TriangleRayT" => "t",
                        "InstanceIndex" => "instance_id",
                        "InstanceID" => "instance_custom_index",
                        "InstanceContributionToHitGroupIndex" => {
                            "instance_shader_binding_table_record_offset"
                        }
                        "GeometryIndex" => "geometry_index",
                        "PrimitiveIndex" => "primitive_index",
                        "ObjectRayOrigin" => "object_ray_origin",
                        "ObjectRayDirection" => "object_ray_direction",
                        "ObjectToWorld3x4" | "ObjectToWorld4x3" => "object_to_world",
                        "WorldToObject3x4" | "WorldToObject4x3" => "world_to_object",
                        "TriangleBarycentrics" => "barycentrics",
                        "TriangleFrontFace" => "front_face",
                        _ => return Ok(None),
                    }
            }
        };
        Ok(Some(match self.call_row(&format!("ray_query_{row}"), &passed, span)? {
            Term::Value(value) => self.oriented(value, &name, span)?,
            nothing => nothing,
        }))
    }
}
