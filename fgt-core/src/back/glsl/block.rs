//! Declares blocks: buffers, and what addresses point to. Every member stays at its offset.

use std::fmt::Write;

use super::plan::NONE;
use super::{Section, Writer};
use crate::analysis::reflect::{GlslKind, GlslResource};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::*;
use crate::ir::{Flags, Global, GlobalId};
use crate::types::{Layout, Scalar, Space, Struct, Type, TypeKind};

impl Writer<'_> {
    pub(super) fn buffer(&mut self, id: GlobalId, global: &Global) {
        let (ty, spelling) = (self.innermost(global.ty), self.globals[id.0 as usize]);
        let Some(block) = self.module.types.as_struct(ty) else { return };
        let (role, keyword, kind) = match global.space {
            Space::Uniform => (None, "uniform ", GlslKind::UniformBlock),
            Space::Storage => (None, "buffer ", GlslKind::StorageBlock),
            Space::PushConstant => (Some("push_constant"), "uniform ", GlslKind::Vulkan),
            _ => (Some("shaderRecordEXT"), "buffer ", GlslKind::Vulkan),
        };
        if global.space == Space::Storage {
            self.need(&STORAGE);
            // Drivers take two blocks to be apart, and reorder their accesses.
            let is_twin = |other: &GlslResource| {
                other.kind == kind && other.binding == global.qualifiers.binding
            };
            if global.qualifiers.flags.has(Flags::ALIASED)
                && !self.version.is_vulkan()
                && self.glsl.resources.iter().any(is_twin)
            {
                self.refuse("two views of one buffer in a stage");
            }
        } else if spelling.members == NONE {
            self.need(&BLOCK_NAMES);
        }
        let rules = self.rules(block, global.space);
        role.into_iter().chain([rules.name()]).for_each(|word| self.layout_word(word));
        self.binding_layout(global);
        if global.space == Space::Storage {
            self.memory_qualifiers(global.qualifiers.flags);
        }
        self.put(keyword);
        self.put_name(spelling.block);
        self.members(ty, block, rules, spelling.members);
        if spelling.members == NONE {
            self.put(" ");
            self.put_name(spelling.name);
            self.lengths(global.ty, false);
        }
        self.put(";\n\n");
        let before = &mut self.sections[Section::Resources as usize];
        before.push_str(if before.ends_with("\n\n") { "" } else { "\n" });
        self.reflect(id, spelling.block, kind);
    }

    fn rules(&mut self, block: &Struct, space: Space) -> Layout {
        let rules = self.packing.rules(&self.module.types, block, space, self.version);
        match rules {
            Some(Layout::Scalar) => self.need(&SCALAR_LAYOUT),
            Some(Layout::Std430) if space == Space::Uniform => self.need(&SCALAR_LAYOUT),
            Some(_) => {}
            None => self.refuse("a way to describe this layout"),
        }
        rules.unwrap_or(Layout::Std430)
    }

    /// Writes a block's braces and members. `names` is where theirs start in `parts`, if they are global.
    fn members(&mut self, ty: Type, block: &Struct, rules: Layout, names: u32) {
        self.put(" {\n");
        let mut end = 0u32;
        for (position, member) in block.members.iter().enumerate() {
            let (offset, mut is_row_major, mut is_placed) =
                (member.offset.unwrap_or(0), false, false);
            let name = match names {
                NONE => self.member(ty, position as u32),
                _ => Symbol(self.parts[names as usize + position]),
            };
            if let Some(extent) = self.packing.extent(&self.module.types, member, rules) {
                is_row_major = extent.row_major == Some(true);
                // What follows an array of specialized length stays where the default puts it.
                let is_pinned = position > 0
                    && self.module.types.facts(block.members[position - 1].ty).is_uncounted;
                if is_pinned {
                    self.need(&OFFSETS);
                }
                if is_pinned || offset != end.next_multiple_of(extent.alignment) {
                    match self.version.has(&OFFSETS) {
                        true => is_placed = true,
                        false => self.padding(name, end, offset),
                    }
                }
                end = offset + extent.size;
            }
            self.put("    ");
            if is_row_major {
                self.layout_word("row_major");
            }
            if is_placed {
                self.layout_number("offset", offset);
            }
            self.end_layout();
            self.declared_type(member.ty, member.relaxed);
            self.put_name(name);
            self.lengths(member.ty, false);
            self.put(";\n");
        }
        self.put("}");
    }

    /// Fills the bytes before the member called `next`.
    fn padding(&mut self, next: Symbol, mut from: u32, to: u32) {
        let stem = format!("fgt_before_{}", self.text(next).trim_matches('_'));
        while from < to {
            let vectors = if from.is_multiple_of(16) { (to - from) / 16 } else { 0 };
            _ = match vectors {
                0 => writeln!(self.out, "    float {stem}_{from};"),
                _ => writeln!(self.out, "    vec4 {stem}_{from}[{vectors}];"),
            };
            from += (vectors * 16).max(4);
        }
    }

    /// Declares the blocks that addresses point to, which may name more addresses.
    pub(super) fn declare_addresses(&mut self) {
        while let Some(ty) = self.addresses.pop() {
            let types = &self.module.types;
            let TypeKind::Address(address) = types.kind(ty) else { continue };
            let Some(block) = types.as_struct(address.block) else { continue };
            let (rules, facts) = (self.rules(block, Space::Physical), types.facts(address.block));
            // Only what is known is promised. GLSL would take 16 for granted.
            let bytes =
                Scalar::ALL.map(|it| (facts.scalar_set >> it as u16 & 1) as u32 * it.bits() / 8);
            let least = bytes.into_iter().fold(if facts.has_address { 8 } else { 1 }, u32::max);
            let alignment = if address.alignment == 0 { least } else { address.alignment };
            let rules_name = rules.name();
            _ = write!(
                self.out,
                "\nlayout(buffer_reference, {rules_name}, buffer_reference_align = {alignment}) "
            );
            self.put(if address.coherent { "coherent " } else { "" });
            self.put(if address.volatile { "volatile " } else { "" });
            self.put(if address.read_only { "readonly buffer " } else { "buffer " });
            self.put_name(self.types[ty.index()].name);
            self.members(address.block, block, rules, NONE);
            self.put(";\n");
            self.end(Section::Pointees);
        }
    }
}
