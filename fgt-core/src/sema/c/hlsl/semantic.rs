//! The built-in variables that HLSL's system values are.

use super::Term;
use super::port::{Port, Side};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::ir::{Flags, Operator};
use crate::sema::{Checker, Outcome};
use crate::types::{Space, Type};

/// The built-in variable of a system value, or `""` if on this side it is an ordinary variable.
pub fn system_variable(semantic: &str, side: Side) -> Option<&'static str> {
    let (is_input, stage) = (side.space == Space::Input, side.stage);
    Some(match semantic.strip_prefix("SV_")? {
        "POSITION" | "CLIPDISTANCE" | "CULLDISTANCE" if is_input && stage == Stage::Vertex => "",
        "POSITION" if stage == Stage::Fragment => "gl_frag_coord",
        "POSITION" => "gl_position",
        "TARGET" if stage == Stage::Fragment && !is_input => "",
        "VERTEXID" => "gl_vertex_index",
        "INSTANCEID" if is_input && stage == Stage::Vertex => "gl_instance_index",
        "INSTANCEID" => "",
        "RENDERTARGETARRAYINDEX" | "VIEWPORTARRAYINDEX"
            if is_input && stage != Stage::Fragment || stage == Stage::TessControl =>
        {
            ""
        }
        "RENDERTARGETARRAYINDEX" => "gl_layer",
        "VIEWPORTARRAYINDEX" => "gl_viewport_index",
        "CLIPDISTANCE" => "gl_clip_distance",
        "CULLDISTANCE" => "gl_cull_distance",
        "DEPTH" | "DEPTHGREATEREQUAL" | "DEPTHLESSEQUAL" => "gl_frag_depth",
        "ISFRONTFACE" => "gl_front_facing",
        "DISPATCHTHREADID" => "gl_global_invocation_id",
        "GROUPID" => "gl_work_group_id",
        "GROUPTHREADID" => "gl_local_invocation_id",
        "GROUPINDEX" => "gl_local_invocation_index",
        "OUTPUTCONTROLPOINTID" | "GSINSTANCEID" => "gl_invocation_id",
        "DOMAINLOCATION" => "gl_tess_coord",
        "PRIMITIVEID" if is_input && stage == Stage::Geometry => "gl_primitive_id_in",
        "PRIMITIVEID" => "gl_primitive_id",
        "TESSFACTOR" => "gl_tess_level_outer",
        "INSIDETESSFACTOR" => "gl_tess_level_inner",
        "SAMPLEINDEX" => "gl_sample_id",
        "STENCILREF" => "gl_frag_stencil_ref",
        "BARYCENTRICS" if side.flags.has(Flags::NOPERSPECTIVE) => "gl_bary_coord_no_persp",
        "BARYCENTRICS" => "gl_bary_coord",
        "COVERAGE" if is_input => "gl_sample_mask_in",
        "COVERAGE" => "gl_sample_mask",
        "INNERCOVERAGE" => "gl_frag_fully_covered",
        "VIEWID" => "gl_view_index",
        "SHADINGRATE" if is_input => "gl_shading_rate",
        "SHADINGRATE" => "gl_primitive_shading_rate",
        "CULLPRIMITIVE" => "gl_cull_primitive",
        "STARTVERTEXLOCATION" => "gl_base_vertex",
        "STARTINSTANCELOCATION" => "gl_base_instance",
        _ => return None,
    })
}

/// The variable of that name on this side.
pub fn variable_on(name: &str, side: Side) -> Option<Variable> {
    let block = match (side.stage, side.space) {
        _ if !side.is_arrayed => "",
        (Stage::Mesh, _) if side.flags.has(Flags::PER_PRIMITIVE) => "gl_mesh_primitives.",
        (Stage::Mesh, _) => "gl_mesh_vertices.",
        (_, Space::Input) => "gl_in.",
        _ => "gl_out.",
    };
    let variable = Variable::find(&[block, name].concat())?;
    if side.space == Space::Input { variable.input_stages() } else { variable.output_stages() }
        .contains(side.stage)
        .then_some(variable)
}

impl Checker<'_> {
    /// The component of a port that the options make differ from the variable's.
    pub(super) fn changed_component(&self, port: usize) -> Option<usize> {
        let (Port { side, semantic, .. }, options) = (&self.hlsl.ports[port], &self.hlsl.options);
        match (side.stage, side.space) {
            _ if semantic.0 != "SV_POSITION" => None,
            (Stage::Fragment, _) => options.hlsl_dx_position_w.then_some(3),
            (Stage::TessControl, _) | (_, Space::Input) => None,
            _ => options.hlsl_invert_y.then_some(1),
        }
    }

    /// The value of a port as its variable has it, or the other way round.
    pub(super) fn reoriented(&mut self, port: usize, term: Term, span: Span) -> Outcome<Term> {
        let Some(position) = self.changed_component(port) else { return Ok(term) };
        let whole = self.implicit(term, Type::VEC4, span)?;
        let (mut parts, one) = (self.scalars_of(whole, span)?, self.builder.f32(1.0));
        parts[position] = match position {
            1 => self.builder.negate(parts[1], span)?,
            _ => self.builder.binary(Operator::Divide, one, parts[3], span)?,
        };
        Ok(Term::Value(self.builder.construct(Type::VEC4, &parts, span)?))
    }
}
