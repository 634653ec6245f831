//! Names and declares the globals that are not inputs or outputs: textures, variables and, through
//! `block` and `uniforms`, buffers.

use std::fmt::Write;

use super::names::Scope;
use super::plan::NONE;
use super::{Section, Writer};
use crate::analysis::reflect::{GlslKind, GlslResource};
use crate::analysis::{GlobalUse, Usage};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::*;
use crate::ir::{Flags, Global, GlobalId, Value};
use crate::types::{Length, Role, Space, TypeKind};

const MEMORY: [(Flags, &str); 5] = [
    (Flags::COHERENT, "coherent "),
    (Flags::VOLATILE, "volatile "),
    (Flags::RESTRICT, "restrict "),
    (Flags::READONLY, "readonly "),
    (Flags::WRITEONLY, "writeonly "),
];

const ES_FORMATS: &str = " rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i \
    rgba32ui rgba16ui rgba8ui r32ui ";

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
            let name = match self.origins[at].base.is_some() {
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

            if global.is_shared_block() {
                self.refuse("`shared` blocks");
            }
            match global.space {
                Space::Input | Space::Output => self.varying(id, global),
                Space::Handle => self.handle(id, global, used.usage),
                space if self.is_loose(space) => self.uniforms(id, global),
                space if space.is_laid_out() => self.buffer(id, global),
                _ => self.variable_global(id, global, &mut payloads),
            }
        }
        if globals.iter().any(|used| self.module.global(used.global).builtin.is_some()) {
            self.builtin_blocks(globals);
        }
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

    /// Ends a `layout(...)` with the global's binding, if there is anything to say.
    pub(super) fn binding_layout(&mut self, global: &Global) {
        let qualifiers = &global.qualifiers;
        if qualifiers.flags.has(Flags::HEAP) {
            self.need(&HEAPS);
            self.layout_word("descriptor_heap");
        }
        if let Some(index) = qualifiers.input_attachment_index {
            self.layout_number("input_attachment_index", index);
        }
        if let (Some(binding), true) = (qualifiers.binding, self.version.has(&BINDINGS)) {
            if self.version.is_vulkan() {
                self.layout_number("set", qualifiers.set);
            }
            self.layout_number("binding", binding);
        }
        if self.module.types.as_array(global.ty).is_some_and(|it| it.length == Length::Runtime) {
            self.need(&RUNTIME_ARRAYS);
        }
        self.end_layout();
    }

    pub(super) fn memory_qualifiers(&mut self, flags: Flags) {
        for (flag, word) in MEMORY {
            if flag == Flags::COHERENT
                && flags.has(flag)
                && flags.has(Flags::DEVICE)
                && self.version.is_vulkan()
            {
                self.need(&SCOPES);
                self.put("device");
            }
            if flags.has(flag) {
                self.put(word);
            }
        }
    }

    pub(super) fn reflect(&mut self, id: GlobalId, name: Symbol, kind: GlslKind) {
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
        let mut flags = Flags::NONE;
        let kind = match self.module.types.kind(self.innermost(global.ty)) {
            TypeKind::Image(image) if image.storage => {
                flags = self.image_flags(global, usage);
                if let Some(format) = global.qualifiers.format {
                    self.layout_word(format.name());
                }
                GlslKind::Image
            }
            TypeKind::SampledImage(_) => GlslKind::Sampler,
            _ => GlslKind::Vulkan,
        };
        self.binding_layout(global);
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
}
