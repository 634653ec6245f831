//! The rules of a declaration that hold whichever stage uses it, or none.

use super::{Checker, shaders, shaders_of};
use crate::analysis::Usage;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::error;
use crate::ir::{Flags, Global, Qualifiers};
use crate::types::{Dimension, Format, Length, Scalar, Space, Type, TypeKind};

const MEMORY: Flags = Flags::READONLY
    .with(Flags::WRITEONLY)
    .with(Flags::COHERENT)
    .with(Flags::VOLATILE)
    .with(Flags::DEVICE)
    .with(Flags::RESTRICT);
pub(super) const INTERPOLATION: Flags =
    Flags::FLAT.with(Flags::NOPERSPECTIVE).with(Flags::CENTROID).with(Flags::SAMPLE);
const INTERFACE: Flags =
    INTERPOLATION.with(Flags::INVARIANT).with(Flags::PATCH).with(Flags::PER_PRIMITIVE);

/// Qualifiers that contradict each other: any of the first with any of the second.
const CONFLICTS: [(Flags, Flags); 5] = [
    (Flags::FLAT, Flags::NOPERSPECTIVE),
    (Flags::CENTROID, Flags::SAMPLE),
    (Flags::RESTRICT, Flags::ALIASED),
    (Flags::PER_VERTEX, INTERPOLATION.with(Flags::PER_PRIMITIVE)),
    (Flags::PATCH, Flags::PER_PRIMITIVE),
];

/// The modifier of a flag that is in both sets.
pub(super) fn flag_name(flags: Flags, among: Flags) -> &'static str {
    Flags::NAMED.iter().find(|row| flags.has(row.1) && among.has(row.1)).map_or("", |row| row.0)
}

/// The stages that have this variable.
pub(super) fn stages_of(global: &Global) -> Stages {
    use Stage::*;
    match (global.space, global.builtin) {
        (Space::Input, Some(variable)) => variable.input_stages(),
        (_, Some(variable)) => variable.output_stages(),
        (Space::Input, _) => {
            const { Stages::of(&[Vertex, TessControl, TessEvaluation, Geometry, Fragment]) }
        }
        (Space::Output, _) => {
            const { Stages::of(&[Vertex, TessControl, TessEvaluation, Geometry, Mesh, Fragment]) }
        }
        (Space::Workgroup, _) => super::modes::WITH_WORKGROUPS,
        (Space::RayPayload, _) => Stages::of(&[RayGeneration, ClosestHit, Miss]),
        (Space::RayPayloadIn, _) => Stages::of(&[AnyHit, ClosestHit, Miss]),
        (Space::HitAttribute, _) => Stages::of(&[Intersection, AnyHit, ClosestHit]),
        (Space::CallableData, _) => Stages::of(&[RayGeneration, ClosestHit, Miss, Callable]),
        (Space::CallableDataIn, _) => Stages::of(&[Callable]),
        (Space::ShaderRecord, _) => RAY_TRACING,
        (Space::TaskPayload, _) => Stages::of(&[Task, Mesh]),
        _ => Stages::ALL,
    }
}

pub(super) const RAY_TRACING: Stages = {
    use Stage::*;
    Stages::of(&[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable])
};

impl Checker<'_> {
    pub(super) fn declarations(&mut self) {
        for global in &self.module.globals {
            if global.builtin.is_some() {
                continue;
            }
            if let Err(error) = self.declared_type(global) {
                self.add(error);
            } else if let Err(error) = self.qualifiers(global) {
                self.add(error);
            }
            if let Some(entry) = global.entry
                && !stages_of(global).contains(self.entry(entry).stage)
            {
                let (stage, what) = (shaders(self.entry(entry).stage), self.kind_of(global));
                let error = error!(WrongStage, global.span, "{stage} cannot have {what}");
                self.add(error.label(&format!("only for {}", shaders_of(stages_of(global)))));
            }
            if self.report.is_full() {
                return;
            }
        }
    }

    /// "a storage buffer"
    pub(super) fn kind_of(&self, global: &Global) -> String {
        let words = match (global.space, self.module.types.kind(self.element(global.ty))) {
            (Space::Input, _) => "an input",
            (Space::Output, _) => "an output",
            (Space::Uniform, _) => "a uniform buffer",
            (Space::Storage, _) => "a storage buffer",
            (Space::Handle, TypeKind::Image(image)) if image.storage => "a storage image",
            (Space::Handle, TypeKind::Image(image)) if image.dimension == Dimension::Subpass => {
                "a subpass input"
            }
            (Space::Handle, TypeKind::Image(_)) => "a separate texture",
            (Space::Handle, TypeKind::SampledImage(_)) => "a combined sampler",
            (Space::Handle, TypeKind::Sampler { .. }) => "a separate sampler",
            (Space::Handle, _) => "an acceleration structure",
            (space, _) => return format!("a `{}` variable", space.keyword()),
        };
        words.into()
    }

    /// What is left once the builder has seen that the space can hold the type.
    pub(super) fn declared_type(&self, global: &Global) -> Fallible<()> {
        let (types, ty) = (&self.module.types, global.ty);
        if ty.is_float() {
            return Ok(());
        }
        let element = self.element(ty);
        let reason = match (global.space, types.kind(element)) {
            (Space::Handle, TypeKind::Array(_)) => "an array of descriptors has one dimension",
            (Space::Handle, TypeKind::RayQuery) => "a ray query is a local or `private` variable",
            (Space::Uniform | Space::PushConstant | Space::ShaderRecord, _)
                if types.facts(element).is_unsized =>
            {
                "it needs a fixed size: only a `buffer` can end in an array `[T]`"
            }
            (Space::Input | Space::Output, _) => {
                let is_open = types.as_array(ty).is_some_and(|a| a.length == Length::Runtime);
                let facts = types.facts(if is_open { element } else { ty });
                let has = |scalar| facts.scalar_set & 1 << scalar as u16 != 0;
                if facts.is_opaque {
                    "a texture, sampler or image is declared with `uniform`"
                } else if has(Scalar::Bool) {
                    "inputs and outputs cannot hold a `bool`: use a `u32`"
                } else if has(Scalar::I8) || has(Scalar::U8) {
                    "inputs and outputs cannot hold 8-bit integers: use `i32` or `u32`"
                } else if facts.has_address {
                    "inputs and outputs cannot hold an address: use a `u64` or a `uvec2`"
                } else if facts.is_unsized {
                    "it needs a fixed size, apart from having an element for each vertex"
                } else {
                    return Ok(());
                }
            }
            _ => return Ok(()),
        };
        Err(self.unsuitable_type(global, &self.kind_of(global), reason))
    }

    pub(super) fn unsuitable_type(
        &self,
        global: &Global,
        what: &str,
        why: &str,
    ) -> Box<Diagnostic> {
        let ty = self.module.type_name(global.ty);
        error!(InvalidType, global.span, "{what} cannot have the type `{ty}`").note(why)
    }

    fn qualifiers(&self, global: &Global) -> Fallible<()> {
        let Qualifiers { flags, binding, location, format, .. } = global.qualifiers;
        let (given, space) = (&global.qualifiers, global.space);
        let (mut storage, mut subpass, mut combined) = (None, false, false);
        if let Space::Handle = space {
            match self.module.types.kind(self.element(global.ty)) {
                TypeKind::Image(image) if image.storage => storage = Some(image.texel),
                TypeKind::Image(image) => subpass = image.dimension == Dimension::Subpass,
                kind => combined = matches!(kind, TypeKind::SampledImage(_)),
            }
        }
        let is_resource = matches!(space, Space::Handle | Space::Uniform | Space::Storage);
        let is_output = matches!(space, Space::Output);
        let is_interface = is_output || matches!(space, Space::Input);
        let allowed = match space {
            Space::Input => INTERFACE.with(Flags::PER_VERTEX),
            Space::Output => INTERFACE,
            Space::Storage => MEMORY.with(Flags::ALIASED).with(Flags::GRADIENT),
            Space::Handle if storage.is_some() => MEMORY.with(Flags::ALIASED),
            Space::Handle | Space::Uniform => Flags::ALIASED,
            Space::Workgroup if self.module.language != crate::config::Language::Fgt => {
                Flags::ALIASED
            }
            _ => Flags::NONE,
        };
        let is_view = is_resource
            && self
                .module
                .types
                .as_array(global.ty)
                .is_some_and(|array| array.length == Length::Runtime);
        let allowed = allowed
            .with(if is_view && !combined { Flags::HEAP } else { Flags::NONE })
            .with(Flags::RELAXED);
        let misplaced = match *given {
            _ if flags.has(Flags::ALL.without(allowed)) => {
                flag_name(flags, Flags::ALL.without(allowed))
            }
            Qualifiers { binding: Some(_), .. } if !is_resource => "binding",
            Qualifiers { set: 1.., .. } if !is_resource => "set",
            Qualifiers { sampler_binding: Some(_), .. } if !combined => "sampler_binding",
            Qualifiers { input_attachment_index: Some(_), .. } if !subpass => {
                "input_attachment_index"
            }
            Qualifiers { location: Some(_), .. } if !is_interface => "location",
            Qualifiers { component: Some(_), .. } if !is_interface => "component",
            Qualifiers { index: Some(_), .. } if !is_output => "index",
            Qualifiers { stream: Some(_), .. } if !is_output => "stream",
            Qualifiers { xfb_offset: Some(_), .. } if !is_output => "xfb_offset",
            Qualifiers { format: Some(format), .. } if storage.is_none() => format.name(),
            _ => "",
        };
        let (span, name) = (global.span, self.name(global));
        if !misplaced.is_empty() {
            let what = self.kind_of(global);
            return Err(error!(InvalidModifier, span, "`{misplaced}` does not apply to {what}")
                .label(&format!("`{name}` is {what}")));
        }
        let mut conflicts = CONFLICTS.as_slice();
        while let [(one, other), rest @ ..] = conflicts {
            if flags.has(*one) && flags.has(*other) {
                let (one, other) = (flag_name(flags, *one), flag_name(flags, *other));
                let error = error!(InvalidModifier, span, "`{name}` is both `{one}` and `{other}`");
                return Err(error.help("these contradict each other: remove one"));
            }
            conflicts = rest;
        }
        let missing = match (binding, location) {
            (None, _) if is_resource && !flags.has(Flags::HEAP) => "binding",
            (_, None) if is_interface => "location",
            // GLSL has an extension that lets it go, so it checks for itself.
            _ if self.module.language == crate::config::Language::Glsl => "",
            _ if subpass && given.input_attachment_index.is_none() => "input_attachment_index",
            _ => "",
        };
        if !missing.is_empty() {
            let keyword = space.keyword();
            return Err(error!(MissingModifier, span, "`{name}` has no `{missing}`")
                .label(&format!("{} needs one", self.kind_of(global)))
                .help(&format!("write it after the name, as in `{keyword} {name} {missing}(0)`")));
        }
        if let (Some(format), Some(texel)) = (format, storage)
            && format.texel() != texel
        {
            let ty = self.module.type_name(self.element(global.ty));
            let [found, wanted] =
                [format.texel(), texel].map(|s| self.module.type_name(Type::of(s)));
            let format = format.name();
            return Err(error!(
                InvalidModifier,
                span, "the format `{format}` does not suit `{ty}`"
            )
            .note(&format!("`{format}` has `{found}` texels, and `{ty}` has `{wanted}` texels")));
        }
        Ok(())
    }

    /// What is done to each resource, against its qualifiers. An image may come through a parameter,
    /// so a front end cannot see all of this.
    pub(super) fn accesses(&mut self) {
        for (function, uses) in self.module.functions.paired(&self.uses.functions) {
            let mut touches = uses.touches.as_slice();
            while let [touch, rest @ ..] = touches {
                touches = rest;
                let global = self.module.global(touch.global);
                if !matches!(global.space, Space::Handle | Space::Storage) {
                    continue;
                }
                if let Err(error) = self.access(global, touch.usage, function.inst(touch.inst).span)
                {
                    self.add(error.related(global.span, "declared here"));
                    if self.report.is_full() {
                        return;
                    }
                }
            }
        }
    }

    fn access(&self, global: &Global, usage: Usage, span: Span) -> Fallible<()> {
        let flags = global.qualifiers.flags;
        if usage.has(Usage::WRITE) && flags.has(Flags::READONLY) {
            let error = error!(NotAssignable, span, "`{}` is `readonly`", self.name(global));
            return Err(error.label("this writes it"));
        }
        if usage.has(Usage::READ) && flags.has(Flags::WRITEONLY) {
            let error = error!(NotReadable, span, "`{}` is `writeonly`", self.name(global));
            return Err(error.label("this reads it"));
        }
        if usage.has(Usage::ATOMIC)
            && let TypeKind::Image(image) = self.module.types.kind(self.element(global.ty))
        {
            let wanted = match image.texel {
                Scalar::I32 => "r32i",
                Scalar::U32 => "r32ui",
                Scalar::I64 => "r64i",
                Scalar::U64 => "r64ui",
                _ => "r32f",
            };
            if global.qualifiers.format != Format::from_name(wanted) {
                let name = self.name(global);
                return Err(error!(InvalidArgument, span, "`{name}` needs the format `{wanted}`")
                    .label("this is an atomic operation on it")
                    .note("an atomic operation works on texels that have one whole component"));
            }
        }
        Ok(())
    }
}
