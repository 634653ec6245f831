//! Writes calls of built-in functions from their rows of the table, with what each needs.

use spirv::{Capability, Op as Opcode};

use super::expression::Level;
use super::{Declared, UNDECLARED, Writer};
use crate::base::stage::Stage;
use crate::builtin::{Builtin, Effect, Form, Lowering, Slot};
use crate::config::glsl_feature::*;
use crate::ir::{Inst, Op, Value};
use crate::types::{Dimension, Image, Scalar, Type, TypeKind};

/// The feature of GLSL that goes with a capability of SPIR-V, if just one does.
pub fn feature(capability: Capability) -> Option<&'static Feature> {
    use Capability::*;
    Some(match capability {
        DerivativeControl => &DERIVATIVE_CONTROL,
        InterpolationFunction => &INTERPOLATE_AT,
        DemoteToHelperInvocation => &DEMOTE,
        GeometryStreams => &STREAMS,
        ImageGatherExtended => &GATHER_OFFSETS,
        SparseResidency => &SPARSE,
        MinLod => &MIN_LOD,
        GroupNonUniform => &SUBGROUP,
        GroupNonUniformVote => &SUBGROUP_VOTE,
        GroupNonUniformBallot => &SUBGROUP_BALLOT,
        GroupNonUniformShuffle => &SUBGROUP_SHUFFLE,
        GroupNonUniformShuffleRelative => &SUBGROUP_RELATIVE,
        GroupNonUniformArithmetic => &SUBGROUP_ARITHMETIC,
        GroupNonUniformClustered => &SUBGROUP_CLUSTERED,
        GroupNonUniformQuad => &SUBGROUP_QUAD,
        GroupNonUniformRotateKHR => &SUBGROUP_ROTATE,
        QuadControlKHR => &QUAD_CONTROL,
        RayQueryKHR => &RAY_QUERY,
        RayQueryPositionFetchKHR | RayTracingPositionFetchKHR => &POSITION_FETCH,
        RayCullMaskKHR => &CULL_MASK,
        RayTracingMotionBlurNV => &MOTION_BLUR,
        DotProduct => &DOT_PRODUCT,
        RayTracingClusterAccelerationStructureNV => &CLUSTERS,
        TextureSampleWeightedQCOM | TextureBoxFilterQCOM | TextureBlockMatchQCOM => {
            &IMAGE_PROCESSING
        }
        CooperativeMatrixKHR => &COOPERATIVE,
        DrawParameters => &DRAW_PARAMETERS,
        MultiView => &MULTIVIEW,
        DeviceGroup => &DEVICE_GROUP,
        ClipDistance => &CLIP_DISTANCE,
        CullDistance => &CULL_DISTANCE,
        MultiViewport => &VIEWPORTS,
        ShaderViewportIndexLayerEXT => &EARLY_LAYER,
        GeometryPointSize => &GEOMETRY_POINTS,
        TessellationPointSize => &TESSELLATION_POINTS,
        SampleRateShading => &SAMPLE_VARIABLES,
        FragmentFullyCoveredEXT => &FULLY_COVERED,
        StencilExportEXT => &STENCIL_EXPORT,
        FragmentBarycentricKHR => &BARYCENTRIC,
        FragmentShadingRateKHR => &SHADING_RATE,
        _ => return None,
    })
}

/// What a function needs that its capability does not say.
fn own_feature(name: &str) -> Option<&'static Feature> {
    Some(match name {
        "dfdx" | "dfdy" | "fwidth" => &DERIVATIVES,
        "pack_half2x16" | "unpack_half2x16" => &PACKING,
        "texture_query_lod" => &QUERY_LOD,
        "texture_query_levels" => &QUERY_LEVELS,
        "texture_samples" | "image_samples" => &QUERY_SAMPLES,
        "image_size" => &IMAGE_SIZE,
        "texture_gather" | "texture_gather_offset" => &GATHER,
        "memory_barrier" => &MEMORY_BARRIER,
        "memory_barrier_buffer" | "memory_barrier_image" => &BUFFER_BARRIER,
        "debug_printf" => &PRINTF,
        "subgroupQuadAll" | "subgroupQuadAny" => &SUBGROUP_VOTE,
        "clockARB" | "clock2x32ARB" => &CLOCK,
        "clockRealtimeEXT" | "clockRealtime2x32EXT" => &REALTIME_CLOCK,
        "beginInvocationInterlockARB" | "endInvocationInterlockARB" => &INTERLOCK,
        _ => return None,
    })
}

impl Writer<'_> {
    /// Writes a function's name, and asks once for what all its forms need.
    pub(super) fn function_name(&mut self, builtin: Builtin) {
        let at = builtin.0 as usize;
        if self.builtins.len() <= at {
            self.builtins.resize(at + 1, UNDECLARED);
        }
        if self.builtins[at].stage != self.stage {
            let (capability, name) = (Form { builtin, signature: 0 }.capability(), builtin.name());
            let is_vote = name.starts_with("all_invocations") || name == "any_invocation";
            let is_clamped = name.starts_with("sparse_") && name.ends_with("_clamp");
            let features = [
                feature(capability).filter(|_| !is_vote),
                own_feature(name),
                is_clamped.then_some(&MIN_LOD),
            ];
            features.into_iter().flatten().for_each(|feature| self.need(feature));
            let name = self.names.table.intern(&builtin.glsl_name());
            self.builtins[at] = Declared { name, stage: self.stage };
        }
        self.put_name(self.builtins[at].name);
    }

    /// `output` is where the names of the variables for its results start in `parts`, if it has any.
    pub(super) fn builtin(&mut self, form: Form, inst: &Inst, mut output: u32, outer: Level) {
        let operands = self.function.operands(inst);
        let mut after = ")";
        self.need_type(inst.ty);
        if output != super::NONE
            && !matches!(form.lowering(), Lowering::Extension(_))
            && form.has_result()
        {
            self.local(self.parts[output as usize]);
            self.put(" = ");
            output += 1;
        }
        match form.lowering() {
            Lowering::Glsl(_) | Lowering::GlslBy(..) => self.function_name(form.builtin),
            Lowering::Texture(_) => after = self.texture(form, operands),
            Lowering::Extension(opcode) if self.operation(opcode, inst, output, outer) => return,
            Lowering::Spirv(
                Opcode::DemoteToHelperInvocation
                | Opcode::IgnoreIntersectionKHR
                | Opcode::TerminateRayKHR,
            ) => return self.function_name(form.builtin),
            _ => {
                self.need_operands(form, inst, operands);
                self.function_name(form.builtin);
            }
        }
        self.put("(");
        let (takes_scalars, slots) = (self.takes_scalars(form, inst), form.slots());
        let (mut slot, mut position) = (0, 0);
        while slot < slots.len() || position < operands.len() {
            let kind = if slot < slots.len() { slots[slot] } else { Slot::Values };
            if position == operands.len() && !kind.is_out() {
                break;
            }
            self.put(if slot > 0 { ", " } else { "" });
            slot += 1;
            if kind.is_out() {
                self.local(self.parts[output as usize]);
                output += 1;
                continue;
            }
            match (kind, operands[position]) {
                (Slot::Payload | Slot::Callee, Value::Global(payload)) => {
                    self.put_number(self.globals[payload.0 as usize].location.into())
                }
                (Slot::Splat, value) if takes_scalars >> position & 1 != 0 => {
                    self.value(self.splat(value).unwrap_or(value), Level::Argument)
                }
                (Slot::Offsets, value) => self.assigned(value),
                (_, value) => self.value(value, Level::Argument),
            }
            position += 1;
        }
        self.put(after);
    }

    /// A bit for each operand that is written as its scalar, where GLSL has such a form.
    fn takes_scalars(&self, form: Form, inst: &Inst) -> u32 {
        if !inst.ty.is_vector() || inst.operand_count < 2 {
            return 0;
        }
        let positions = match form.builtin.name() {
            "min" | "max" | "mod" => 1..2,
            "clamp" => 1..3,
            "mix" => 2..3,
            "step" => 0..1,
            "smoothstep" => 0..2,
            _ => return 0,
        };
        let is_splat = |at| self.splat(self.function.operand(inst, at)).is_some();
        if positions.clone().all(is_splat) {
            (1 << positions.end) - (1 << positions.start)
        } else {
            0
        }
    }

    fn need_operands(&mut self, form: Form, inst: &Inst, operands: &[Value]) {
        let Some(&first) = operands.first() else { return };
        let mut ty = self.type_of(first).pointee();
        if form.slots().iter().any(|slot| matches!(slot, Slot::Scope)) {
            self.need(&SCOPES);
        }
        if let Lowering::Atomic(opcode, ..) = form.lowering() {
            if let TypeKind::Image(image) = self.module.types.kind(ty) {
                self.need(&IMAGE_ATOMICS);
                ty = Type::of(image.texel);
            }
            let is_ordering = matches!(opcode, Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT);
            match ty {
                Type::I64 | Type::U64 => self.need(&INT64_ATOMICS),
                _ if !ty.is_float() => {}
                _ if is_ordering || ty == Type::F16 => self.need(&FLOAT_ATOMICS_2),
                _ if opcode == Opcode::AtomicExchange && !self.type_of(first).is_pointer() => {}
                _ => self.need(&FLOAT_ATOMICS),
            }
        } else if form.effect() == Effect::Convergent
            && !matches!(form.lowering(), Lowering::Spirv(_))
        {
            match ty.scalar() {
                Some(Scalar::I8 | Scalar::U8) => self.need(&SUBGROUP_INT8),
                Some(Scalar::I16 | Scalar::U16) => self.need(&SUBGROUP_INT16),
                Some(Scalar::I64 | Scalar::U64) => self.need(&SUBGROUP_INT64),
                Some(Scalar::F16) => self.need(&SUBGROUP_FLOAT16),
                _ => self.need_type(inst.ty),
            }
        }
    }

    /// Writes the name of a texture function, and gives what follows its arguments.
    fn texture(&mut self, form: Form, operands: &[Value]) -> &'static str {
        let kind = self.module.types.kind(self.type_of(operands[0]));
        let (&TypeKind::Image(image) | &TypeKind::SampledImage(image)) = kind else { return ")" };
        let (mut lod, mut bias, mut gradient, mut offset) = (false, false, false, false);
        for (position, &operand) in operands.iter().enumerate() {
            match form.operand_slot(position) {
                Slot::Lod => lod = true,
                Slot::Bias => bias = true,
                Slot::Gradient => gradient = true,
                Slot::Offset => offset = true,
                Slot::AnyOffset if matches!(operand, Value::Inst(_)) => self.need(&GATHER_OFFSETS),
                _ => {}
            }
        }
        let is_sampling =
            matches!(form.lowering(), Lowering::Texture(Opcode::ImageSampleImplicitLod));
        if !self.version.has(&MODERN) {
            if !is_sampling || offset {
                let error =
                    self.version.cannot_have(&format!("`{}`", form.builtin.name()), self.span);
                self.fail(error.help("it needs at least GLSL `130` or `300es`"));
            }
            return self.legacy_texture(form, &image, lod, gradient);
        }
        let is_layered = image.arrayed && image.dimension != Dimension::D1;
        let has_offset = !self.version.is_es() && self.version.number() >= 430;
        if image.shadow
            && is_sampling
            && (lod && image.dimension == Dimension::Cube
                || is_layered && (lod || bias || offset && !gradient && !has_offset))
        {
            self.need(&SHADOW_LOD);
        }
        if matches!(kind, TypeKind::Image(_))
            && !image.storage
            && image.dimension != Dimension::Subpass
        {
            self.need(&SAMPLERLESS);
        }
        self.function_name(form.builtin);
        ")"
    }

    /// Before 130, the name says the texture's shape too.
    fn legacy_texture(
        &mut self,
        form: Form,
        image: &Image,
        lod: bool,
        gradient: bool,
    ) -> &'static str {
        let (is_es, is_fragment) = (self.version.is_es(), self.entry.stage == Stage::Fragment);
        let is_extended = gradient || lod && is_fragment;
        if is_extended {
            self.need(&TEXTURE_LOD);
        }
        let has_level = lod || gradient || matches!(form.slots(), [.., Slot::Bias]);
        if is_es
            && (image.shadow && has_level
                || is_extended && (!is_fragment || image.dimension == Dimension::D3))
        {
            self.refuse("this way to sample at a chosen level");
        }
        self.put(if image.shadow { "shadow" } else { "texture" });
        self.put(["1D", "2D", "3D", "Cube", "2DRect", "", ""][image.dimension as usize]);
        self.put(if matches!(form.slots(), [_, Slot::Projected, ..]) { "Proj" } else { "" });
        self.put(if gradient {
            "Grad"
        } else if lod {
            "Lod"
        } else {
            ""
        });
        self.put(match is_es {
            true if is_extended || image.shadow => "EXT",
            false if gradient => "ARB",
            _ => "",
        });
        if image.shadow && !is_es { ").r" } else { ")" }
    }

    /// Writes what GLSL spells as an operator, a constructor or with other arguments, if it is that.
    fn operation(&mut self, opcode: Opcode, inst: &Inst, output: u32, outer: Level) -> bool {
        let operands = self.function.operands(inst);
        let (symbol, level) = match opcode {
            Opcode::FAdd => (" + ", Level::Sum),
            Opcode::FSub => (" - ", Level::Sum),
            Opcode::FMul | Opcode::MatrixTimesScalar => (" * ", Level::Product),
            Opcode::FDiv => (" / ", Level::Product),
            Opcode::FNegate => {
                self.unary("-", operands[0], outer);
                return true;
            }
            Opcode::CompositeConstruct | Opcode::ConvertUToAccelerationStructureKHR => {
                self.ty(inst.ty);
                self.arguments(operands);
                return true;
            }
            Opcode::CooperativeMatrixLengthKHR => {
                self.ty(inst.ty);
                self.put("(");
                self.value(operands[0], Level::Postfix);
                self.put(".length())");
                return true;
            }
            Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR => {
                self.matrix_memory(operands, output);
                return true;
            }
            _ => return false,
        };
        self.infix(operands[0], symbol, level, operands[1], outer);
        true
    }

    /// GLSL takes the matrix, an array and an index in it, and the stride before the layout.
    fn matrix_memory(&mut self, operands: &[Value], output: u32) {
        let &[first, ref stored @ .., layout, stride] = operands else { return };
        let Some(element @ Inst { op: Op::Access, .. }) = self.inlined(first) else {
            return self.refuse("a matrix in memory that is no array");
        };
        if let &[matrix] = stored {
            self.put("coopMatStore(");
            self.value(matrix, Level::Argument);
        } else {
            self.put("coopMatLoad(");
            self.local(self.parts[output as usize]);
        }
        for value in
            [self.function.operand(element, 0), self.function.operand(element, 1), stride, layout]
        {
            self.put(", ");
            self.value(value, Level::Argument);
        }
        self.put(")");
    }
}
