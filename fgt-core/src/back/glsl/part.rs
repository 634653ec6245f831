//! Writes the parts of values and variables: swizzles, members and indices.

use super::Writer;
use super::expression::Level;
use super::plan::NONE;
use crate::base::intern::Symbol;
use crate::config::glsl_feature::*;
use crate::ir::{ConstantKind, Inst, Swizzle, Value};
use crate::types::{Role, Space, Type, TypeKind};

const COMPONENTS: &str = "xyzw";

impl Writer<'_> {
    pub(super) fn components(&mut self, components: &[u8], first: u8) {
        self.put(".");
        for &component in components {
            self.out.push(COMPONENTS.as_bytes()[(component - first) as usize] as char);
        }
    }

    /// Writes components of a vector whose own are numbered from `first`.
    pub(super) fn swizzle(&mut self, vector: Value, components: &[u8], first: u8, outer: Level) {
        let rows = self.type_of(vector).rows() as u8;
        if components.iter().copied().eq(first..first + rows) {
            return self.value(vector, outer);
        }
        self.value(vector, Level::Postfix);
        self.components(components, first);
    }

    pub(super) fn shuffle(&mut self, inst: &Inst, mut swizzle: Swizzle, outer: Level) {
        let vectors = [self.function.operand(inst, 0), self.function.operand(inst, 1)];
        let width = self.type_of(vectors[0]).rows() as u8;
        if vectors[0] == vectors[1] {
            swizzle = swizzle.map(|component| component % width);
        }
        let all = &swizzle[..inst.ty.rows() as usize];
        for (position, run) in all.chunk_by(|a, b| (*a < width) == (*b < width)).enumerate() {
            let (vector, first) =
                if run[0] < width { (vectors[0], 0) } else { (vectors[1], width) };
            if run.len() == all.len() {
                return self.swizzle(vector, run, first, outer);
            }
            if position == 0 {
                self.ty(inst.ty);
            }
            self.put(if position == 0 { "(" } else { ", " });
            self.swizzle(vector, run, first, Level::Argument);
        }
        self.put(")");
    }

    pub(super) fn extract(&mut self, whole: Value, position: u32) {
        if let Value::Inst(id) = whole
            && let Some(first) = self.outputs(id)
        {
            return self.local(self.parts[(first + position) as usize]);
        }
        self.value(whole, Level::Postfix);
        self.part(self.type_of(whole), position);
    }

    /// Writes what follows a value of type `whole` to pick one of its parts.
    pub(super) fn part(&mut self, whole: Type, position: u32) {
        // An index out of range gives any value, but would not compile.
        let last = self.module.types.part_count(whole).map_or(i32::MAX as u32, |count| count - 1);
        let position = position.min(last);
        if whole.is_vector() {
            return self.components(&[position as u8], 0);
        }
        if let TypeKind::Struct(_) = self.module.types.kind(whole) {
            let name = self.member(whole, position);
            self.put(".");
            return self.put_name(name);
        }
        self.put("[");
        self.put_number(position.into());
        self.put("]");
    }

    fn known(&self, value: Value) -> Option<u32> {
        let Value::Const(id) = value else { return None };
        match self.module.constants.get(id).kind {
            ConstantKind::Scalar(bits) => Some(bits as u32),
            _ => None,
        }
    }

    pub(super) fn index(&mut self, whole: Type, index: Value, is_non_uniform: bool) {
        if let Some(position) = self.known(index) {
            return self.part(whole, position);
        }
        self.put(if is_non_uniform { "[nonuniformEXT(" } else { "[" });
        self.value(index, Level::Argument);
        self.put(if is_non_uniform { ")]" } else { "]" });
    }

    pub(super) fn access(&mut self, inst: &Inst, base: Value, index: Value) {
        let whole = self.type_of(base).pointee();
        let Value::Global(id) = base else {
            self.value(base, Level::Postfix);
            // Where it is no block, a wrapper is its member.
            if inst.ty.space().is_some_and(|space| self.is_loose(space))
                && self.module.types.as_struct(whole).is_some_and(|it| it.role == Role::Wrapper)
            {
                return;
            }
            return self.index(whole, index, false);
        };
        let spelling = self.globals.as_slice()[id.0 as usize];
        if spelling.members != NONE {
            let position = spelling.members + self.known(index).unwrap_or(0);
            return self.put_name(Symbol(self.parts[position as usize]));
        }
        let is_picked = matches!(index, Value::Inst(_))
            && matches!(
                self.module.global(id).space,
                Space::Handle | Space::Uniform | Space::Storage
            );
        if is_picked && !self.is_loose(self.module.global(id).space) {
            self.need(if inst.flags.non_uniform { &NON_UNIFORM } else { &DYNAMIC_INDEX });
            let element = self.module.types.kind(inst.ty.pointee());
            if inst.ty.space() == Some(Space::Storage) || matches!(element, TypeKind::Image(_)) {
                self.need(&DYNAMIC_STORAGE);
            }
        }
        self.value(base, Level::Postfix);
        self.index(whole, index, is_picked && inst.flags.non_uniform && self.version.is_vulkan());
        if let Some((suffix, true)) = spelling.suffix {
            self.put_name(suffix);
        }
    }
}
