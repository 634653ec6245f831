//! Declares global variables and decorates them.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op as Opcode};

use super::Writer;
use super::types::SMOOTH;
use super::words::Section;
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::config::{SpirvVersion, Target};
use crate::error;
use crate::ir::{Flags, Global, GlobalId, Qualifiers};
use crate::types::Space;

const GLOBAL_VARIABLES: u32 = 65_535;

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn global(&mut self, global: GlobalId) -> u32 {
        let known = self.global_ids[global.0 as usize];
        if known != 0 { known } else { self.declare_global(global) }
    }

    fn declare_global(&mut self, handle: GlobalId) -> u32 {
        let global = self.module.global(handle);
        if matches!((global.space, self.entry.stage), (Space::TaskPayload, Stage::Task)) {
            self.needed.payload.get_or_insert(handle);
        }
        let id = match global.builtin {
            Some(variable) => self.builtin_variable(variable, global),
            None => self.declare_variable(global),
        };
        self.global_ids[handle.0 as usize] = id;
        id
    }

    pub(super) fn declare_variable(&mut self, global: &Global) -> u32 {
        let user = self.span;
        if global.builtin.is_none() && !global.span.is_none() {
            self.span = global.span;
        }
        let pointee = self.type_in(global, global.ty);
        let (ty, class) = (self.pointer_type(global.space, pointee), self.class(global.space));
        self.store_narrow(global.ty, global.space);
        #[cfg(feature = "ir-extensions")]
        if global.is_shared_block() {
            self.enable_shared_block(global.ty);
        }
        let id = self.words.id();
        let operands: &[u32] = match global.initializer {
            Some(_) if matches!(global.space, Space::Uniform) => &[class],
            Some(_) if matches!(global.space, Space::Workgroup) => &[class, self.null(global.ty)],
            Some(value) if self.module.types.facts(global.ty).has_address => {
                self.late_initializers.push((id, value));
                &[class]
            }
            Some(value) => &[class, self.constant(value)],
            None => &[class],
        };
        self.words.put(Section::Declarations, Opcode::Variable, ty, id, operands);
        match global.builtin {
            Some(variable) => self.name_text(id, variable.name()),
            None => self.name(id, global.name),
        }
        self.mark_aliased(id, global.ty.pointer(global.space));
        self.decorate_global(id, global);

        let from_1_4 = self.version as u8 >= SpirvVersion::V1_4 as u8;
        if from_1_4 || matches!(global.space, Space::Input | Space::Output) {
            self.interface.push(id);
        }
        if from_1_4 && !self.storage_class && global.space == Space::Storage {
            let version = self.version;
            let error = error!(InvalidOption, self.span, "`storage_buffer_class` cannot be off");
            self.fail(error.note(&format!("SPIR-V {version} has no other kind of storage buffer")));
        }
        self.global_count += 1;
        if self.global_count > GLOBAL_VARIABLES {
            self.past_limit("global variables in one module", GLOBAL_VARIABLES as usize);
        }
        self.span = user;
        id
    }

    fn decorate_global(&mut self, id: u32, global: &Global) {
        let Qualifiers { set, binding, location, component, index, stream, mut flags, .. } =
            global.qualifiers;
        if binding.is_some() && !matches!(self.options.target, Target::OpenGl45) {
            self.decorate(id, Decoration::DescriptorSet, &[set]);
        }
        let location = if global.builtin.is_some() { None } else { location };
        let mut numbered: &[(Decoration, Option<u32>)] = &[
            (Decoration::Binding, binding),
            (Decoration::InputAttachmentIndex, global.qualifiers.input_attachment_index),
            (Decoration::Location, location),
            (Decoration::Component, component),
            (Decoration::Index, index),
        ];
        while let [(decoration, number), rest @ ..] = numbered {
            if let Some(number) = *number {
                self.decorate(id, *decoration, &[number]);
            }
            numbered = rest;
        }
        if let Some(stream @ 1..) = stream {
            self.require(Capability::GeometryStreams);
            self.decorate(id, Decoration::Stream, &[stream]);
        }
        #[cfg(feature = "ir-extensions")]
        if global.qualifiers.xfb_buffer.is_some() {
            self.capture(id, global);
        }
        if let Some(variable) = global.builtin {
            flags = self.decorate_builtin(id, variable, global);
        }
        if matches!((self.entry.stage, global.space), (Stage::Fragment, Space::Input))
            && !flags.has(Flags::PER_VERTEX)
            && self.module.types.facts(global.ty).scalar_set & !SMOOTH != 0
        {
            flags = flags.with(Flags::FLAT);
        }
        // That model says these at each access.
        if self.memory_model {
            flags = flags.without(Flags::COHERENT.with(Flags::VOLATILE));
        }
        if flags == Flags::NONE {
            return;
        }
        if flags.has(Flags::VOLATILE) {
            flags = flags.with(Flags::COHERENT);
        }
        if flags.has(Flags::RESTRICT) {
            flags = flags.without(Flags::ALIASED);
        }
        for &(flag, decoration, capability) in Flags::DECORATIONS {
            if flags.has(flag) {
                self.require(capability);
                self.decorate(id, decoration, &[]);
            }
        }
    }

    pub(super) fn is_volatile(&self, variable: Variable) -> bool {
        match variable.spirv(self.entry.stage, false) {
            BuiltIn::HelperInvocation => self.version >= SpirvVersion::V1_6,
            _ => variable.is_volatile(self.entry.stage),
        }
    }

    /// Gives the flags that are left to decorate it with.
    fn decorate_builtin(&mut self, id: u32, variable: Variable, global: &Global) -> Flags {
        use BuiltIn::*;
        let (stage, mut flags) = (self.entry.stage, global.qualifiers.flags);
        let builtin = variable.spirv(stage, matches!(self.options.target, Target::OpenGl45));
        if self.is_volatile(variable) && !self.memory_model {
            self.decorate(id, Decoration::Volatile, &[]);
        }
        match builtin {
            FragDepth => self.mode(ExecutionMode::DepthReplacing, &[]),
            FragStencilRefEXT => self.mode(ExecutionMode::StencilRefReplacingEXT, &[]),
            TessLevelOuter | TessLevelInner => flags = flags.with(Flags::PATCH),
            PrimitivePointIndicesEXT | PrimitiveLineIndicesEXT | PrimitiveTriangleIndicesEXT => {
                flags = Flags::NONE;
            }
            _ => {}
        }
        self.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
        flags
    }
}
