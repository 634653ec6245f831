//! Writes built-in functions and variables from their rows of the table.

use spirv::{Capability, Decoration, GlslStd450Op, Op as Opcode, Scope};

use super::Writer;
use crate::builtin::{Effect, Form, Lowering, MOST_ARGUMENTS, Slot, Variable};
use crate::config::{SpirvVersion, Target};
use crate::error;
use crate::ir::{Global, GlobalId, Inst, Value};
use crate::types::{Scalar, Space, Type};

/// The ray flags that skip triangles or boxes.
const PRIMITIVE_CULLING: u32 = 0x300;

impl Writer<'_> {
    /// Gives the id of the result, or 0 if there is none.
    pub(super) fn builtin(&mut self, form: Form, inst: &Inst) -> u32 {
        if !matches!(form.capability(), Capability::Shader) {
            self.require(form.capability());
        }
        let lowering = form.lowering();
        match lowering {
            Lowering::Texture(opcode) => return self.texture(form, opcode, inst),
            Lowering::Atomic(float, signed, unsigned) => {
                return self.atomic(form, [float, signed, unsigned], inst);
            }
            Lowering::Fence(..) | Lowering::ScopedFence => return self.fence(form, inst),
            _ => {}
        }
        let (mut ids, mut count, mut first) = ([0; MOST_ARGUMENTS], 0, Type::VOID);
        while count < inst.operand_count {
            let operand = self.function.operand(inst, count);
            if count == 0 {
                first = self.type_of(operand);
            }
            ids[count as usize] = match form.operand_slot(count as usize) {
                // SPIR-V says which intersection with an integer.
                Slot::Committed => self.u32(self.known(operand).unwrap_or(0)),
                _ => self.value(operand),
            };
            count += 1;
        }
        let operands = ids.split_at(count as usize).0;
        match lowering {
            Lowering::Glsl(function) => {
                let id = self.glsl(function as u32, inst.ty, operands);
                if inst.flags.precise && function == GlslStd450Op::Fma {
                    self.decorate(id, Decoration::NoContraction, &[]);
                }
                id
            }
            Lowering::GlslBy(float, signed, unsigned) => {
                // In HLSL a NaN gives way to the other operand.
                #[cfg(feature = "hlsl")]
                let float = match (float, self.module.language) {
                    (GlslStd450Op::FMin, crate::config::Language::Hlsl) => GlslStd450Op::NMin,
                    (GlslStd450Op::FMax, crate::config::Language::Hlsl) => GlslStd450Op::NMax,
                    (GlslStd450Op::FClamp, crate::config::Language::Hlsl) => GlslStd450Op::NClamp,
                    _ => float,
                };

                self.glsl([float, signed, unsigned][kind(first)] as u32, inst.ty, operands)
            }
            #[cfg(feature = "ir-extensions")]
            Lowering::Extension(opcode) => self.extension_call(form, opcode, inst, operands),
            Lowering::Spirv(opcode) => self.plain(form, opcode, inst, operands),
            Lowering::SpirvBy(signed, unsigned) => {
                self.op(if first.is_signed() { signed } else { unsigned }, inst.ty, operands)
            }
            Lowering::Subgroup(opcode) => self.subgroup(opcode, inst, &[], operands),
            Lowering::Reduce(operation, opcodes) => {
                self.subgroup(opcodes[kind(first)], inst, &[operation as u32], operands)
            }
            Lowering::QuadSwap(direction) => {
                let operands = [operands[0], self.u32(direction as u32)];
                self.subgroup(Opcode::GroupNonUniformQuadSwap, inst, &[], &operands)
            }
            Lowering::DebugPrintf => {
                if matches!(self.options.target, Target::OpenGl45 | Target::Wgpu) {
                    let target = self.options.target;
                    let error = error!(UnsupportedByTarget, self.span, "`{target}` cannot print");
                    self.fail(error.help("the lowest target that has this is `vulkan1.0`"));
                }
                self.debug_printf(operands);
                0
            }
            _ => {
                self.fail(error!(InvalidIr, self.span, "SPIR-V has no instruction for this"));
                self.words.id()
            }
        }
    }

    /// The value of an integer or `bool` operand that is known.
    pub(super) fn known(&self, value: Value) -> Option<u32> {
        let Value::Const(id) = value else { return None };
        Some(self.module.constants.number(id)?.as_int() as u32)
    }

    /// A core instruction, which for nearly all takes the operands as they stand.
    fn plain(&mut self, form: Form, opcode: Opcode, inst: &Inst, operands: &[u32]) -> u32 {
        let (ty, types) = (inst.ty, &self.module.types);
        match opcode {
            // SPIR-V has the low half first.
            Opcode::UMulExtended | Opcode::SMulExtended => {
                let (both, half) = (self.op(opcode, ty, operands), types.part(ty, 0).unwrap_or(ty));
                let high = self.op(Opcode::CompositeExtract, half, &[both, 1]);
                let low = self.op(Opcode::CompositeExtract, half, &[both, 0]);
                return self.op(Opcode::CompositeConstruct, ty, &[high, low]);
            }
            Opcode::RayQueryGetIntersectionTriangleVertexPositionsKHR => {
                let corners = self.op(opcode, types.part(ty, 0).unwrap_or(ty), operands);
                return self.op(Opcode::CompositeConstruct, ty, &[corners]);
            }
            Opcode::EmitMeshTasksEXT if let Some(payload) = self.needed.payload => {
                let operands = [operands[0], operands[1], operands[2], self.global(payload)];
                self.terminate(opcode, &operands);
                return 0;
            }
            Opcode::TraceRayKHR | Opcode::TraceRayMotionNV | Opcode::RayQueryInitializeKHR => {
                let position = if opcode == Opcode::RayQueryInitializeKHR { 2 } else { 1 };
                let flags = self.known(self.function.operand(inst, position));
                if flags.unwrap_or(0) & PRIMITIVE_CULLING != 0 {
                    self.require(Capability::RayTraversalPrimitiveCullingKHR);
                }
            }
            _ => {}
        }
        match form.effect() {
            Effect::Terminates => self.terminate(opcode, operands),
            _ if ty.0 == Type::VOID.0 => self.statement(opcode, operands),
            // Vulkan has derivatives only of 32-bit floats.
            Effect::Convergent if ty.component() == Type::F16 => {
                let wide = ty.with_scalar(Scalar::F32);
                let value = self.convert(operands[0], ty, wide);
                let derivative = self.op(opcode, wide, &[value]);
                return self.convert(derivative, wide, ty);
            }
            _ => {
                let id = self.op(opcode, ty, operands);
                if inst.flags.precise
                    && matches!(opcode, Opcode::Dot | Opcode::FMod | Opcode::OuterProduct)
                {
                    self.decorate(id, Decoration::NoContraction, &[]);
                }
                return id;
            }
        }
        0
    }

    fn subgroup(&mut self, opcode: Opcode, inst: &Inst, literals: &[u32], ids: &[u32]) -> u32 {
        if matches!(opcode, Opcode::GroupNonUniformBroadcast | Opcode::GroupNonUniformQuadBroadcast)
            && !matches!(self.function.operand(inst, 1), Value::Const(_))
        {
            self.need_feature("subgroupBroadcastDynamicId");
            if self.version < SpirvVersion::V1_5 && self.options.spirv.is_some()
                || self.options.target.highest_spirv() < SpirvVersion::V1_5
            {
                let error = error!(
                    UnsupportedByTarget,
                    self.span, "below SPIR-V 1.5, the id to broadcast from must be a constant"
                );
                self.fail(error.help("use `subgroup_shuffle`, or the target `vulkan1.2` or later"));
            } else {
                self.needed.version = self.needed.version.max(SpirvVersion::V1_5);
            }
        }
        let operand = if inst.operand_count > 0 {
            self.type_of(self.function.operand(inst, 0))
        } else {
            Type::BOOL
        };
        if operand.component() != Type::F64 && operand.scalar().map_or(32, Scalar::bits) != 32 {
            self.need_feature("shaderSubgroupExtendedTypes");
        }
        if opcode == Opcode::GroupNonUniformRotateKHR && ids.len() == 3 {
            self.need_feature("shaderSubgroupRotateClustered");
        }
        let scope = self.u32(Scope::Subgroup as u32);
        self.op(opcode, inst.ty, &[&[scope], literals, ids].concat())
    }

    /// The id of a built-in variable, declared with what it needs in this stage.
    pub(super) fn builtin_variable(&mut self, variable: Variable, global: &Global) -> u32 {
        let (stage, is_opengl) =
            (self.entry.stage, matches!(self.options.target, Target::OpenGl45));
        let builtin = variable.spirv(stage, is_opengl);
        for &(declared, space, id) in &self.builtin_ids {
            if declared == builtin && space == global.space {
                return id;
            }
        }
        self.require(variable.capability(stage));
        let id = self.declare_variable(global);
        self.builtin_ids.push((builtin, global.space, id));
        id
    }

    /// Loads an `i32` variable. The number of the instance counts the first instance on one API and
    /// not on the other, so it is adjusted to what its name means.
    pub(super) fn load_integer(&mut self, handle: GlobalId) -> u32 {
        let (global, id) =
            (self.module.global(handle), self.load(Value::Global(handle), Type::I32));
        let (Some(variable), Space::Input) = (global.builtin, global.space) else { return id };
        let is_opengl = matches!(self.options.target, Target::OpenGl45);
        let opcode = match variable.base_instances(self.entry.stage, is_opengl) {
            0 => return id,
            1 => Opcode::IAdd,
            _ => Opcode::ISub,
        };
        let base = Variable::find("gl_base_instance").expect("the table has it");
        let base = self.builtin_variable(base, &Global { builtin: Some(base), ..global.clone() });
        let base = self.op(Opcode::Load, Type::I32, &[base]);
        self.op(opcode, Type::I32, &[id, base])
    }
}

/// The position of an instruction in the table's lists: floats, signed, unsigned, `bool`.
#[inline(always)]
pub(super) fn kind(ty: Type) -> usize {
    match ty {
        _ if ty.is_float() => 0,
        _ if ty.is_signed() => 1,
        _ if ty.is_bool() => 3,
        _ => 2,
    }
}
