//! Declares buffers and push constants as plain uniforms, and lists each value for the host.

use super::Writer;
use super::plan::NONE;
use crate::analysis::reflect::{GlslKind, GlslUniform, Numeric, Origin};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::{DRAW_PARAMETERS, NESTED_ARRAYS};
use crate::ir::{ConstId, ConstantKind, Global, GlobalId, Value};
use crate::types::{Member, Role, Type, TypeKind};

/// The most values that one buffer can become as plain uniforms, far more than any driver has.
const MOST_UNIFORMS: u64 = 1 << 16;

impl Writer<'_> {
    /// Declares a buffer or push constants as plain uniforms.
    pub(super) fn uniforms(&mut self, id: GlobalId, global: &Global) {
        let (types, spelling) = (&self.module.types, self.globals[id.0 as usize]);
        let Some(block) = types.as_struct(self.innermost(global.ty)) else { return };
        if types.facts(global.ty).scalars > MOST_UNIFORMS || types.facts(global.ty).is_unsized {
            return self.refuse("plain uniforms of this size");
        }
        let (mut found, Origin { base, defaults, .. }) = (Vec::new(), self.origins[id.0 as usize]);
        let is_fallback = base == Some(GlslKind::BaseVertex) && self.prefer_built_in(spelling.name);
        if spelling.members != NONE {
            for (position, member) in block.members.iter().enumerate() {
                let name = Symbol(self.parts[spelling.members as usize + position]);
                self.put("uniform ");
                self.declared_type(member.ty, member.relaxed);
                self.put_name(name);
                self.lengths(member.ty, false);
                self.first_value(defaults, position);
                self.put(";\n");
                let start = (member.offset.unwrap_or(0), 0);
                self.list_uniforms(self.text(name).into(), member.ty, member, start, &mut found);
            }
        } else {
            let first = &block.members[0];
            let element = if block.role == Role::Wrapper { first.ty } else { global.ty };
            self.put("uniform ");
            self.declared_type(element, false);
            self.put_name(spelling.name);
            self.lengths(global.ty, false);
            if element != global.ty && types.as_array(element).is_some() {
                self.need(&NESTED_ARRAYS);
                self.lengths(element, false);
            }
            self.put(";\n");
            self.list_uniforms(
                self.text(spelling.name).into(),
                global.ty,
                first,
                (0, 0),
                &mut found,
            );
        }
        if is_fallback {
            self.put("#endif\n");
        }
        self.reflect(id, spelling.name, base.unwrap_or(GlslKind::Uniforms));
        if let (Some(resource), None) = (self.glsl.resources.last_mut(), base) {
            resource.uniforms = found;
        }
    }

    /// Has `name` stand for the built-in base vertex on drivers that have one, if any of this version can.
    fn prefer_built_in(&mut self, name: Symbol) -> bool {
        let Some(extension) = self.version.way_to(&DRAW_PARAMETERS) else { return false };
        self.wish = Some(extension);
        let name = self.text(name);
        self.put(&format!("#ifdef {extension}\n#define {name} gl_BaseVertexARB\n#else\n"));
        true
    }

    /// Writes the first value of a member, if it has one and the version lets a uniform have it.
    fn first_value(&mut self, defaults: Option<ConstId>, position: usize) {
        let constants = &self.module.constants;
        if let Some(ConstantKind::Composite(parts)) = defaults.map(|id| &constants.get(id).kind)
            && !constants.is_zero(parts[position])
            && !self.version.is_es()
            && self.version.number() >= 120
        {
            self.put(" = ");
            self.assigned(Value::Const(parts[position]));
        }
    }

    /// `member` holds the layout of matrices, and `at` is an offset and which buffer of an array.
    fn list_uniforms(
        &mut self,
        name: String,
        ty: Type,
        member: &Member,
        (offset, element): (u32, u32),
        found: &mut Vec<GlslUniform>,
    ) {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Array(array) => {
                for index in 0..types.default_length(array.length).unwrap_or(0) {
                    let at = array
                        .stride
                        .map_or((0, index), |stride| (offset + index * stride, element));
                    self.list_uniforms(
                        format!("{name}[{index}]"),
                        array.element,
                        member,
                        at,
                        found,
                    );
                }
            }
            TypeKind::Struct(whole) => {
                for (position, member) in whole.members.iter().enumerate() {
                    let own = self.member(ty, position as u32);
                    let name = match whole.role {
                        Role::Wrapper => name.clone(),
                        _ => format!("{name}.{}", self.text(own)),
                    };
                    let at = (offset + member.offset.unwrap_or(0), element);
                    self.list_uniforms(name, member.ty, member, at, found);
                }
            }
            _ => {
                let (&Member { matrix_stride, row_major, .. }, Some(scalar)) =
                    (member, types.logical(ty).scalar())
                else {
                    return;
                };
                let ty = Numeric {
                    scalar,
                    columns: ty.columns(),
                    rows: ty.rows(),
                    matrix_stride,
                    row_major,
                };
                found.push(GlslUniform { name, ty, offset, element });
            }
        }
    }
}
