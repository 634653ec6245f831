//! Declares the globals that are not inputs or outputs: blocks, uniforms, textures and the rest.

use std::fmt::Write;

use super::names::Scope;
use super::plan::NONE;
use super::{Section, Writer};
use crate::analysis::reflect::{GlslKind, GlslResource, GlslUniform, Numeric};
use crate::analysis::{GlobalUse, Usage};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::*;
use crate::ir::{Flags, Global, GlobalId, Value};
use crate::types::{Layout, Length, Member, Role, Scalar, Space, Struct, Type, TypeKind};

const MEMORY: [(Flags, &str); 5] = [
    (Flags::COHERENT, "coherent "),
    (Flags::VOLATILE, "volatile "),
    (Flags::RESTRICT, "restrict "),
    (Flags::READONLY, "readonly "),
    (Flags::WRITEONLY, "writeonly "),
];

const ES_FORMATS: &str = " rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i \
    rgba32ui rgba16ui rgba8ui r32ui ";

/// The most values that one buffer can become as plain uniforms, far more than any driver has.
const MOST_UNIFORMS: u64 = 1 << 16;

impl Writer<'_> {
    /// Whether what is in this space is plain uniforms, not a block.
    pub(super) fn is_loose(&self, space: Space) -> bool {
        match space {
            Space::PushConstant => !self.version.is_vulkan(),
            Space::Uniform => !self.version.has(&BLOCKS),
            _ => false,
        }
    }

    /// Names the resources of all the stages.
    pub(super) fn name_resources(&mut self) {
        let (module, mut blocks) = (self.module, Vec::new());
        // By the module's symbol: the last global with that name.
        let mut namesakes = vec![NONE; module.names.count()];
        for used in self.uses.entries.iter().flat_map(|entry| &entry.globals) {
            let (id, global) = (used.global.0 as usize, module.global(used.global));
            let is_resource = global.space.is_laid_out() || global.space == Space::Handle;
            if !is_resource || self.globals[id].name.0 != NONE {
                continue;
            }
            // Stages that each declare the same resource share it.
            let namesake = std::mem::replace(&mut namesakes[global.name.0 as usize], id as u32);
            if let Some(other) = module.globals.get(namesake as usize)
                && (other.ty, other.space, other.qualifiers)
                    == (global.ty, global.space, global.qualifiers)
                && other.entry.zip(global.entry).is_some_and(|(first, second)| first != second)
            {
                self.globals[id] = self.globals[namesake as usize];
                blocks.push((id, namesake as usize));
                continue;
            }
            self.name_resource(used.global, global);
            blocks.push((id, id));
        }
        for (id, first) in blocks {
            let global = &module.globals[id];
            let block = self.innermost(global.ty);
            let Some(definition) = module.types.as_struct(block) else { continue };
            if self.is_loose(global.space) {
                self.name_struct(module.types.logical(block));
            } else if id != first {
                self.globals[id].block = self.globals[first].block;
            } else {
                self.types[module.types.logical(block).index()].stage = NONE;
                self.globals[id].block = match definition.name {
                    Some(name) if !module.names.text(name).is_empty() => {
                        self.take(name, Scope::Module)
                    }
                    _ => {
                        let stem = self.text(self.globals[id].name).trim_end_matches('_');
                        self.names.take_text(&format!("{stem}_block"), Scope::Module)
                    }
                };
            }
        }
    }

    fn name_resource(&mut self, id: GlobalId, global: &Global) {
        let (module, at) = (self.module, id.0 as usize);
        let block = module.types.as_struct(global.ty).filter(|block| {
            block.role == Role::Wrapper
                || block.name == Some(global.name)
                || module.names.text(global.name).is_empty()
                || !self.is_loose(global.space) && !self.version.has(&BLOCK_NAMES)
        });
        let Some(block) = block else {
            self.globals[at].name = self.take(global.name, Scope::Module);
            return;
        };
        self.globals[at].members = self.parts.len() as u32;
        for member in &block.members {
            let name = match self.origins[at].is_base_instance {
                true => self.names.table.intern(module.names.text(global.name)),
                false => self.take(member.name.unwrap_or(global.name), Scope::Module),
            };
            self.parts.push(name.0);
        }
        self.globals[at].name = Symbol(self.parts[self.globals[at].members as usize]);
    }

    pub(super) fn declare_globals(&mut self, globals: &[GlobalUse]) {
        let mut payloads = 0;
        for used in globals {
            let (id, global) = (used.global, self.module.global(used.global));
            self.span = if global.span.is_none() { self.entry.span } else { global.span };
            if global.qualifiers.flags.has(Flags::HEAP) {
                self.refuse("descriptor heaps");
            }
            match global.space {
                Space::Input | Space::Output => self.varying(id, global),
                Space::Handle => self.handle(id, global, used.usage),
                space if self.is_loose(space) => self.uniforms(id, global),
                space if space.is_laid_out() => self.buffer(id, global),
                _ => self.variable_global(id, global, &mut payloads),
            }
        }
        self.builtin_blocks(globals);
        self.pixel_local(globals);
    }

    fn variable_global(&mut self, id: GlobalId, global: &Global, payloads: &mut u32) {
        let (keyword, has_location) = match global.space {
            Space::Workgroup => ("shared ", false),
            Space::RayPayload => ("rayPayloadEXT ", true),
            Space::RayPayloadIn => ("rayPayloadInEXT ", true),
            Space::CallableData => ("callableDataEXT ", true),
            Space::CallableDataIn => ("callableDataInEXT ", true),
            Space::HitAttribute => ("hitAttributeEXT ", false),
            Space::TaskPayload => ("taskPayloadSharedEXT ", false),
            _ => ("", false),
        };
        if has_location {
            self.globals[id.0 as usize].location = *payloads;
            _ = write!(self.out, "layout(location = {payloads}) ");
            *payloads += 1;
        }
        self.put(keyword);
        self.globals[id.0 as usize].name = self.take(global.name, Scope::Stage);
        self.global_declarator(id, global);
        match global.initializer {
            Some(_) if global.space == Space::Workgroup => {
                self.need(&NULL_INITIALIZER);
                self.put(" = {}");
            }
            Some(first) => {
                self.put(" = ");
                match self.module.types.as_array(global.ty) {
                    Some(_) => self.composite(first),
                    None => self.assigned(Value::Const(first)),
                }
            }
            None => {}
        }
        self.put(";\n");
        self.end(Section::Variables);
    }

    fn global_declarator(&mut self, id: GlobalId, global: &Global) {
        self.declared_type(global.ty, global.qualifiers.flags.has(Flags::RELAXED));
        self.put_name(self.globals[id.0 as usize].name);
        self.lengths(global.ty, false);
    }

    /// Writes `layout(...)` with `words` and the global's binding, if there is any of these.
    fn layout(&mut self, mut words: Vec<String>, global: &Global) {
        let qualifiers = &global.qualifiers;
        if let Some(index) = qualifiers.input_attachment_index {
            words.push(format!("input_attachment_index = {index}"));
        }
        if let (Some(binding), true) = (qualifiers.binding, self.version.has(&BINDINGS)) {
            words.push(match self.version.is_vulkan() {
                true => format!("set = {}, binding = {binding}", qualifiers.set),
                false => format!("binding = {binding}"),
            });
        }
        if self.module.types.as_array(global.ty).is_some_and(|it| it.length == Length::Runtime) {
            self.need(&RUNTIME_ARRAYS);
        }
        self.put_layout(&words);
    }

    pub(super) fn put_layout(&mut self, words: &[String]) {
        if !words.is_empty() {
            _ = write!(self.out, "layout({}) ", words.join(", "));
        }
    }

    fn memory_qualifiers(&mut self, flags: Flags) {
        for (flag, word) in MEMORY {
            if flag == Flags::COHERENT
                && flags.has(flag)
                && flags.has(Flags::DEVICE)
                && self.version.is_vulkan()
            {
                self.need(&SCOPES);
                self.put("device");
            }
            self.put(if flags.has(flag) { word } else { "" });
        }
    }

    fn reflect(&mut self, id: GlobalId, name: Symbol, kind: GlslKind) {
        let (module, origin) = (self.module, self.origins[id.0 as usize]);
        let global = module.global(id);
        let length = module.types.as_array(global.ty).map(|array| array.length);
        self.glsl.resources.push(GlslResource {
            name: self.text(name).into(),
            kind,
            binding: global.qualifiers.binding.filter(|_| kind != GlslKind::Uniforms),
            count: length.map(|length| module.types.default_length(length).unwrap_or(0)),
            source_name: module.names.text(origin.name.unwrap_or(global.name)).into(),
            source_binding: origin.binding,
            sampler: origin.sampler,
            uniforms: Vec::new(),
        });
        self.end(Section::Resources);
    }

    fn handle(&mut self, id: GlobalId, global: &Global, usage: Usage) {
        let (mut words, mut flags) = (Vec::new(), Flags::NONE);
        let kind = match self.module.types.kind(self.innermost(global.ty)) {
            TypeKind::Image(image) if image.storage => {
                flags = self.image_flags(global, usage);
                words.extend(global.qualifiers.format.map(|format| format.name().to_owned()));
                GlslKind::Image
            }
            TypeKind::SampledImage(_) => GlslKind::Sampler,
            _ => GlslKind::Vulkan,
        };
        self.layout(words, global);
        self.put("uniform ");
        self.memory_qualifiers(flags);
        self.global_declarator(id, global);
        self.put(";\n");
        self.reflect(id, self.globals[id.0 as usize].name, kind);
    }

    /// An image without a format, and on ES most others, must say that it goes only one way.
    fn image_flags(&mut self, global: &Global, usage: Usage) -> Flags {
        let (flags, is_es) = (global.qualifiers.flags, self.version.is_es());
        let format = global.qualifiers.format.map_or("", |format| format.name());
        if is_es && !ES_FORMATS.contains(&format!(" {format} ")) {
            self.refuse(if format.is_empty() {
                "images without a format"
            } else {
                "this image format"
            });
        }
        if flags.has(Flags::WRITEONLY)
            || !format.is_empty() && (!is_es || format.starts_with("r32"))
        {
            return flags;
        }
        if !usage.has(Usage::READ) {
            return flags.with(Flags::WRITEONLY);
        }
        if !is_es {
            self.need(&ANY_FORMAT);
            return flags;
        }
        if usage.has(Usage::WRITE) {
            self.refuse("images of this format that are both read and written");
        }
        flags.with(Flags::READONLY)
    }

    fn buffer(&mut self, id: GlobalId, global: &Global) {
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
        self.layout(role.into_iter().chain([rules.name()]).map(String::from).collect(), global);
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
            let (offset, mut words) = (member.offset.unwrap_or(0), Vec::new());
            let name = match names {
                NONE => self.member(ty, position as u32),
                _ => Symbol(self.parts[names as usize + position]),
            };
            if let Some(extent) = self.packing.extent(&self.module.types, member, rules) {
                if extent.row_major == Some(true) {
                    words.push("row_major".into());
                }
                // What follows an array of specialized length stays where the default puts it.
                let is_pinned = position > 0
                    && self.module.types.facts(block.members[position - 1].ty).is_uncounted;
                if is_pinned {
                    self.need(&OFFSETS);
                }
                if is_pinned || offset != end.next_multiple_of(extent.alignment) {
                    match self.version.has(&OFFSETS) {
                        true => words.push(format!("offset = {offset}")),
                        false => self.padding(name, end, offset),
                    }
                }
                end = offset + extent.size;
            }
            self.put("    ");
            self.put_layout(&words);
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

    /// Declares a buffer or push constants as plain uniforms.
    fn uniforms(&mut self, id: GlobalId, global: &Global) {
        let (types, spelling) = (&self.module.types, self.globals[id.0 as usize]);
        let Some(block) = types.as_struct(self.innermost(global.ty)) else { return };
        if types.facts(global.ty).scalars > MOST_UNIFORMS || types.facts(global.ty).is_unsized {
            return self.refuse("plain uniforms of this size");
        }
        let mut found = Vec::new();
        if spelling.members != NONE {
            for (position, member) in block.members.iter().enumerate() {
                let name = Symbol(self.parts[spelling.members as usize + position]);
                self.put("uniform ");
                self.declared_type(member.ty, member.relaxed);
                self.put_name(name);
                self.lengths(member.ty, false);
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
        let is_base = self.origins[id.0 as usize].is_base_instance;
        self.reflect(
            id,
            spelling.name,
            if is_base { GlslKind::BaseInstance } else { GlslKind::Uniforms },
        );
        if let (Some(resource), false) = (self.glsl.resources.last_mut(), is_base) {
            resource.uniforms = found;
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
