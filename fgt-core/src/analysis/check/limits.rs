//! A stage against the resource limits. Locations are checked where they are assigned.
//!
//! A specialization constant counts as its default.

use spirv::BuiltIn;

use super::Checker;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::{Form, Lowering, Slot};
use crate::error;
use crate::ir::{ConstId, ConstantKind, EntryPoint, Function, Global, Inst, Mode, Value};
use crate::types::{Dimension, Length, Space, Type, TypeKind};

/// A field of `Limits`.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub name: &'static str,
    pub value: u32,
}

macro_rules! limit {
    ($($path:ident).+ => $name:ident) => {
        super::limits::Limit { name: stringify!($name), value: $($path).+.$name }
    };
}
pub(super) use limit;

impl Limit {
    /// Fails with "{subject} {amount} {unit}" if that is past the limit.
    #[inline(always)]
    pub fn check(self, amount: u64, span: Span, subject: &str, unit: &str) -> Fallible<()> {
        if amount <= self.value as u64 {
            Ok(())
        } else {
            Err(self.exceeded(amount, span, subject, unit))
        }
    }

    fn exceeded(self, amount: u64, span: Span, subject: &str, unit: &str) -> Box<Diagnostic> {
        let error = error!(LimitExceeded, span, "{subject} {amount} {unit}");
        self.explain(error.label(&format!("the limit is {}", self.value)))
    }

    pub fn explain(self, error: Box<Diagnostic>) -> Box<Diagnostic> {
        error.help(&format!("if your devices allow more, raise the limit `{}`", self.name))
    }
}

// What a stage has a limited amount of, as positions in an array of totals.
const SAMPLERS: usize = 0;
const UNIFORM_BUFFERS: usize = 1;
const STORAGE_BUFFERS: usize = 2;
const SAMPLED_IMAGES: usize = 3;
const STORAGE_IMAGES: usize = 4;
const INPUT_ATTACHMENTS: usize = 5;
const MEMORY: usize = 6;
const DISTANCES_IN: usize = 7;
const DISTANCES_OUT: usize = 8;
const COMPONENTS: usize = 9;

/// An amount, and the variable that adds most to it.
#[derive(Clone, Copy)]
struct Total {
    amount: u64,
    largest: u64,
    span: Span,
}

impl Total {
    fn add(&mut self, amount: u64, global: &Global) {
        self.amount += amount;
        if amount >= self.largest {
            (self.largest, self.span) = (amount, global.span);
        }
    }
}

impl Checker<'_> {
    fn within(&mut self, limit: Limit, amount: u64, span: Span, subject: &str, unit: &str) {
        if amount > limit.value as u64 && !self.report.is_full() {
            self.add(self.graded(limit, limit.exceeded(amount, span, subject, unit)));
        }
    }

    /// Whether a shader may go past the limit, with a warning. GLSL that glslang takes must compile
    /// as it is, so that holds for the defaults that glslang does not enforce.
    pub(super) fn is_advisory(&self, limit: Limit) -> bool {
        const ENDINGS: [&str; 10] = [
            "invocations",
            "memory",
            "payload_size",
            "attribute_size",
            "constants_size",
            "samplers",
            "buffers",
            "images",
            "locations",
            "components",
        ];
        self.module.language == crate::config::Language::Glsl
            && ENDINGS.iter().any(|ending| limit.name.ends_with(ending))
            && self.options.limits.is_default(limit.name, limit.value)
    }

    pub(super) fn graded(&self, limit: Limit, error: Box<Diagnostic>) -> Box<Diagnostic> {
        if self.is_advisory(limit) { error.warning() } else { error }
    }

    pub(super) fn stage_limits(&mut self, position: usize) {
        let (entry, limits) = (self.entry(position as u32), &self.options.limits);
        let mut totals = [Total { amount: 0, largest: 0, span: Span::NONE }; 10];
        for used in &self.uses.entries[position].globals {
            self.variable_limits(entry, self.module.global(used.global), &mut totals);
        }
        let memory = match entry.stage {
            Stage::Task => limit!(limits => max_task_memory),
            Stage::Mesh => limit!(limits => max_mesh_memory),
            _ => limit!(limits => max_shared_memory),
        };
        let distances = (limit!(limits => max_clip_and_cull_distances), "clip and cull distances");
        let rows = [
            (limit!(limits => max_samplers), "samplers"),
            (limit!(limits => max_uniform_buffers), "uniform buffers"),
            (limit!(limits => max_storage_buffers), "storage buffers"),
            (limit!(limits => max_sampled_images), "textures"),
            (limit!(limits => max_storage_images), "storage images"),
            (limit!(limits => max_input_attachments), "subpass inputs"),
            (memory, "bytes of workgroup memory"),
            distances,
            distances,
        ];
        let mut row = 0;
        while row < rows.len() {
            let (Total { amount, span, .. }, (limit, unit)) = (totals[row], rows[row]);
            if amount > limit.value as u64 {
                let subject = format!("`{}` uses", self.title(entry));
                let words = format!("the limit is {}, and this takes the most", limit.value);
                self.add(
                    self.graded(limit, limit.exceeded(amount, span, &subject, unit).label(&words)),
                );
            }
            row += 1;
        }
        self.mode_limits(entry, totals[COMPONENTS].amount);
    }

    fn variable_limits(&mut self, entry: &EntryPoint, global: &Global, totals: &mut [Total; 10]) {
        let (limits, span) = (&self.options.limits, global.span);
        let kind = match global.space {
            Space::Input | Space::Output => return self.interface_limits(entry, global, totals),
            Space::Workgroup => {
                let size = self.footprint(global.ty).0;
                if size == 0 {
                    let error = error!(InvalidType, span, "an array needs at least one element");
                    self.add(error.label("the default of its length is 0"));
                }
                // Blocks lie over one another.
                let overlap =
                    if global.is_shared_block() { totals[MEMORY].amount.min(size) } else { 0 };
                totals[MEMORY].amount -= overlap;
                return totals[MEMORY].add(size, global);
            }
            Space::Storage => STORAGE_BUFFERS,
            Space::Uniform => {
                let (limit, size) = (
                    limit!(limits => max_uniform_buffer_size),
                    self.footprint(self.element(global.ty)).0,
                );
                self.within(limit, size, span, "this uniform buffer takes", "bytes");
                UNIFORM_BUFFERS
            }
            Space::Handle => match self.module.types.kind(self.element(global.ty)) {
                TypeKind::Image(image) if image.storage => STORAGE_IMAGES,
                TypeKind::Image(image) if image.dimension == Dimension::Subpass => {
                    INPUT_ATTACHMENTS
                }
                TypeKind::Image(_) => SAMPLED_IMAGES,
                TypeKind::SampledImage(image) => {
                    if image.dimension != Dimension::Buffer {
                        totals[SAMPLERS].add(self.descriptor_count(global).into(), global);
                    }
                    SAMPLED_IMAGES
                }
                TypeKind::Sampler { .. } => SAMPLERS,
                // An acceleration structure, which has no total that is checked.
                _ => COMPONENTS,
            },
            Space::PushConstant | Space::HitAttribute | Space::TaskPayload => {
                let size = self.footprint(global.ty).0;
                let (limit, subject) = match global.space {
                    Space::PushConstant => {
                        (limit!(limits => max_push_constants_size), "these push constants reach")
                    }
                    Space::HitAttribute => {
                        (limit!(limits => max_hit_attribute_size), "these hit attributes take")
                    }
                    _ => {
                        totals[MEMORY].add(size, global);
                        (limit!(limits => max_task_payload_size), "this payload takes")
                    }
                };
                return self.within(limit, size, span, subject, "bytes");
            }
            _ => return,
        };
        if kind != COMPONENTS {
            totals[kind].add(self.descriptor_count(global) as u64, global);
        }
        let sets = global.qualifiers.set as u64 + 1;
        self.within(
            limit!(limits => max_descriptor_sets),
            sets,
            span,
            "this resource needs",
            "descriptor sets",
        );
    }

    fn interface_limits(&mut self, entry: &EntryPoint, global: &Global, totals: &mut [Total; 10]) {
        let (limits, is_output) = (&self.options.limits, matches!(global.space, Space::Output));
        let length = global.implicit_length as u64;
        if is_output && matches!(entry.stage, Stage::Geometry) {
            let facts = self.module.types.facts(global.ty);
            let words = if global.ty.is_numeric() { super::interface::width(global.ty) } else { 1 };
            totals[COMPONENTS].add(length.max(facts.scalars * words as u64), global);
        }
        if length == 0 {
            return;
        }
        let (limit, unit) = match global.spirv_builtin() {
            Some(BuiltIn::ClipDistance) => (limit!(limits => max_clip_distances), "clip distances"),
            Some(BuiltIn::CullDistance) => (limit!(limits => max_cull_distances), "cull distances"),
            _ => return,
        };
        self.within(limit, length, global.span, "the shader uses", unit);
        if length <= limit.value as u64 {
            totals[if is_output { DISTANCES_OUT } else { DISTANCES_IN }].add(length, global);
        }
    }

    fn mode_limits(&mut self, entry: &EntryPoint, components: u64) {
        let limits = &self.options.limits;
        for &(mode, count, span) in &entry.modes {
            let (limit, unit) = match (mode, entry.stage) {
                (Mode::Vertices, Stage::TessControl) => {
                    (limit!(limits => max_patch_size), "vertices")
                }
                (Mode::Invocations, Stage::Geometry) => {
                    (limit!(limits => max_geometry_invocations), "invocations")
                }
                (Mode::MaxVertices, Stage::Mesh) => {
                    (limit!(limits => max_mesh_output_vertices), "vertices")
                }
                (Mode::MaxPrimitives, Stage::Mesh) => {
                    (limit!(limits => max_mesh_output_primitives), "primitives")
                }
                (Mode::MaxVertices, Stage::Geometry) => {
                    if count <= limits.max_geometry_output_vertices {
                        let (limit, total) = (
                            limit!(limits => max_geometry_output_components),
                            components.saturating_mul(count.into()),
                        );
                        self.within(limit, total, span, "these vertices have", "components in all");
                    }
                    (limit!(limits => max_geometry_output_vertices), "vertices")
                }
                _ => continue,
            };
            self.within(limit, count.into(), span, "this stage asks for", unit);
        }
        let Some((size, span)) = entry.workgroup_size else { return };
        let axes = [
            (limit!(limits => max_workgroup_size_x), "invocations along x"),
            (limit!(limits => max_workgroup_size_y), "invocations along y"),
            (limit!(limits => max_workgroup_size_z), "invocations along z"),
        ];
        let (mut total, refused) = (1u64, self.refused);
        for axis in 0..3 {
            let extent = self.default_value(size[axis]).unwrap_or(1) as u64;
            self.within(axes[axis].0, extent, span, "this workgroup has", axes[axis].1);
            total = total.saturating_mul(extent);
        }
        if refused == self.refused {
            let limit = limit!(limits => max_workgroup_invocations);
            self.within(limit, total, span, "this workgroup has", "invocations");
        }
    }

    /// The constant offsets and streams among the arguments of a built-in.
    pub(super) fn argument_limits(
        &self,
        function: &Function,
        inst: &Inst,
        form: Form,
    ) -> Fallible<()> {
        let (limits, mut position) = (&self.options.limits, 1);
        if let [Slot::Stream] = form.slots() {
            let streams = self.module.integer(function.operand(inst, 0)).unwrap_or(0) as u64 + 1;
            let limit = limit!(limits => max_geometry_streams);
            return limit.check(streams, inst.span, "this stage has", "vertex streams");
        }
        while position < inst.operand_count {
            if self.options.target == crate::config::Target::Wgpu
                && matches!(function.operand(inst, position), Value::Const(id) if !self.module.constants.is_known(id))
                && inst.op.keeps_constant(position as usize)
            {
                return Err(error!(
                    UnsupportedByTarget,
                    inst.span, "`wgpu` cannot specialize the constants of this call"
                ));
            }
            if let Value::Const(offset) = function.operand(inst, position)
                && let Slot::Offset | Slot::Offsets | Slot::AnyOffset =
                    form.operand_slot(position as usize)
            {
                use spirv::Op::{ImageGather, ImageSparseGather};
                let limit = match form.lowering() {
                    Lowering::Texture(ImageGather | ImageSparseGather) => {
                        limit!(limits => max_texel_gather_offset)
                    }
                    _ => limit!(limits => max_texel_offset),
                };
                self.offset(offset, limit, inst.span)?;
            }
            position += 1;
        }
        Ok(())
    }

    fn offset(&self, id: ConstId, limit: Limit, span: Span) -> Fallible<()> {
        if let ConstantKind::Composite(parts) = &self.module.constants.get(id).kind {
            return parts.iter().try_for_each(|&part| self.offset(part, limit, span));
        }
        let (least, most) = (-1 - limit.value as i128, limit.value as i128);
        match self.module.integer(Value::Const(id)) {
            Some(offset) if offset < least || offset > most => {
                let error = error!(LimitExceeded, span, "the texel offset {offset} is too far");
                Err(limit.explain(error.label(&format!("offsets go from {least} to {most}"))))
            }
            _ => Ok(()),
        }
    }

    /// A run-time array counts as one.
    pub(super) fn descriptor_count(&self, global: &Global) -> u32 {
        match self.module.types.kind(global.ty) {
            TypeKind::Array(array) => self.least_length(array.length),
            _ => 1,
        }
    }

    fn least_length(&self, length: Length) -> u32 {
        match length {
            Length::Fixed(count) => count,
            Length::Runtime => 1,
            Length::Specialized(id) => self.default_value(ConstId(id)).unwrap_or(1),
        }
    }

    /// The bytes that a type takes, up to the end of its data, and its alignment. One with no
    /// layout counts as in std430, which is how Vulkan counts workgroup memory.
    fn footprint(&mut self, ty: Type) -> (u64, u64) {
        match self.module.types.kind(ty) {
            TypeKind::Array(array) => {
                let count = self.least_length(array.length) as u64;
                let (size, alignment) = self.footprint(array.element);
                let stride = array.stride.map_or(size.next_multiple_of(alignment), u64::from);
                (stride.saturating_mul(count).min(1 << 40), alignment)
            }
            TypeKind::Struct(definition) => {
                if let [.., last] = definition.members.as_slice()
                    && let (Some(offset), Some(_)) = (last.offset, definition.layout)
                {
                    let lines = if last.row_major { last.ty.rows() } else { last.ty.columns() };
                    let size = match last.ty.is_matrix() {
                        true => (last.matrix_stride * lines) as u64,
                        false => self.footprint(last.ty).0,
                    };
                    return (offset as u64 + size, 1);
                }
                // Structs share their parts, so each is measured once.
                self.footprints.resize(self.module.types.index_bound(), (0, 0));
                if self.footprints[ty.index()].1 == 0 {
                    let (mut end, mut widest) = (0u64, 1);
                    for member in &definition.members {
                        let (size, alignment) = self.footprint(member.ty);
                        (end, widest) =
                            (end.next_multiple_of(alignment) + size, alignment.max(widest));
                    }
                    self.footprints[ty.index()] = (end.next_multiple_of(widest), widest);
                }
                self.footprints[ty.index()]
            }
            _ => {
                let bytes =
                    if let Some(scalar) = ty.scalar() { scalar.bits() as u64 / 8 } else { 8 };
                let rows = ty.rows() as u64;
                let column = bytes * if rows == 3 { 4 } else { rows };
                (if ty.is_matrix() { column * ty.columns() as u64 } else { bytes * rows }, column)
            }
        }
    }
}
