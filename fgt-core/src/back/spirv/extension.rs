//! Writes what only languages other than `.fgt` have: clocks, integer dot products, cooperative
//! matrices, transform feedback, descriptor heaps, `shared` blocks and Vulkan's rectangle textures.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op as Opcode, Scope, StorageClass};

use super::Writer;
use super::builtin::kind;
use super::types::{ANY_16, INT_8};
use super::words::Section;
use crate::base::mapped::Mapped;
use crate::builtin::{Form, Lowering};
use crate::config::capability::Extension;
use crate::config::{Language, Target};
use crate::ir::{Function, Global, GlobalId, Inst, Mode, Op, Value};
use crate::types::{Dimension, Image, Layout, Number, Scalar, Space, Type, TypeKind};

const RECONVERGENCE: Extension = Extension {
    name: "SPV_KHR_maximal_reconvergence",
    core: None,
    device: "VK_KHR_shader_maximal_reconvergence",
};
const UNIFORM_FLOW: Extension = Extension {
    name: "SPV_KHR_subgroup_uniform_control_flow",
    core: None,
    device: "VK_KHR_shader_subgroup_uniform_control_flow",
};

fn mode_capability(mode: Mode) -> Capability {
    use Mode::*;
    match mode {
        PixelInterlockOrdered | PixelInterlockUnordered => {
            Capability::FragmentShaderPixelInterlockEXT
        }
        SampleInterlockOrdered | SampleInterlockUnordered => {
            Capability::FragmentShaderSampleInterlockEXT
        }
        FullQuads | QuadDerivatives => Capability::QuadControlKHR,
        DerivativeQuads => Capability::ComputeDerivativeGroupQuadsKHR,
        DerivativeLinear => Capability::ComputeDerivativeGroupLinearKHR,
        _ => Capability::Shader,
    }
}

impl Writer<'_> {
    /// Declares what an execution mode needs.
    pub(super) fn enable_mode(&mut self, mode: Mode) {
        let (extension, feature) = match mode {
            Mode::MaximalReconvergence => (&RECONVERGENCE, "shaderMaximalReconvergence"),
            Mode::UniformControlFlow => (&UNIFORM_FLOW, "shaderSubgroupUniformControlFlow"),
            _ => return self.require(mode_capability(mode)),
        };
        // These have no capability of their own, and are for the targets that have subgroups.
        self.require(Capability::GroupNonUniform);
        if let target @ (Target::OpenGl45 | Target::Wgpu) = self.options.target {
            let name = mode.row().spelling;
            self.fail(crate::error!(
                UnsupportedByTarget,
                self.span,
                "`{target}` does not have `{name}`"
            ));
        }
        self.extension(extension);
        self.need_feature(feature);
    }

    /// Declares what a laid-out block in workgroup memory needs.
    pub(super) fn enable_shared_block(&mut self, ty: Type) {
        use Capability::*;
        let types = &self.module.types;
        self.require(WorkgroupMemoryExplicitLayoutKHR);
        if types.facts(ty).scalar_set & INT_8 != 0 {
            self.require(WorkgroupMemoryExplicitLayout8BitAccessKHR);
        }
        if types.facts(ty).scalar_set & ANY_16 != 0 {
            self.require(WorkgroupMemoryExplicitLayout16BitAccessKHR);
        }
        if types.as_struct(ty).is_some_and(|block| block.layout == Some(Layout::Scalar)) {
            self.need_feature("workgroupMemoryExplicitLayoutScalarBlockLayout");
        }
    }

    /// Whether it is a rectangle of GLSL's on Vulkan, which has none. It is then a 2D image.
    pub(super) fn is_plain_rectangle(&self, image: &Image) -> bool {
        matches!(image.dimension, Dimension::Rect)
            && self.module.language == Language::Glsl
            && !matches!(self.options.target, Target::OpenGl45 | Target::Wgpu)
    }

    /// A coordinate or gradient of type `ty` that counts in texels, as a share of the size of `texture`.
    pub(super) fn normalized(&mut self, texels: u32, ty: Type, texture: Value) -> u32 {
        let operands = [self.image(texture), self.filled(Type::I32, Number::Int(0))];
        self.require(Capability::ImageQuery);
        let size = self.op(Opcode::ImageQuerySizeLod, Type::I32.with_rows(2), &operands);
        let mut divisor = self.op(Opcode::ConvertSToF, Type::VEC2, &[size]);
        if ty != Type::VEC2 {
            let one = self.filled(Type::F32, Number::Int(1));
            let parts = &[divisor, one, one][..ty.rows() as usize - 1];
            divisor = self.op(Opcode::CompositeConstruct, ty, parts);
        }
        self.op(Opcode::FDiv, ty, &[texels, divisor])
    }

    /// A row with `Lowering::Extension`. `ids` are its operands.
    pub(super) fn extension_call(
        &mut self,
        form: Form,
        mut opcode: Opcode,
        inst: &Inst,
        ids: &[u32],
    ) -> u32 {
        use Opcode::*;
        use spirv::Capability;
        let (operands, mut ids) = (self.function.operands(inst), ids.to_vec());
        let types: Vec<_> = operands.mapped(|&operand| self.type_of(operand));
        let component = |ty| self.module.types.part(ty, 0).unwrap_or(ty);
        match opcode {
            ReadClockKHR => {
                let is_device = form.builtin.name().starts_with("clockRealtime");
                self.need_feature(if is_device {
                    "shaderDeviceClock"
                } else {
                    "shaderSubgroupClock"
                });
                ids.push(self.u32(if is_device { Scope::Device } else { Scope::Subgroup } as u32));
            }
            SDot | UDot | SDotAccSat | UDotAccSat => {
                let (x, y) = (types[0], types[1]);
                let by_signs = [[UDot, UDotAccSat], [SUDot, SUDotAccSat], [SDot, SDotAccSat]];
                opcode = by_signs[x.is_signed() as usize + y.is_signed() as usize][ids.len() - 2];
                self.require(match (x.scalar().map(Scalar::bits), x.rows()) {
                    (_, 1) => Capability::DotProductInput4x8BitPacked,
                    (Some(8), 4) => Capability::DotProductInput4x8Bit,
                    _ => Capability::DotProductInputAll,
                });
                ids.extend(
                    x.is_scalar()
                        .then_some(spirv::PackedVectorFormat::PackedVectorFormat4x8Bit as u32),
                );
            }
            ImageSampleWeightedQCOM => self.dedicate(operands[2], Decoration::WeightTextureQCOM),
            ImageBlockMatchSADQCOM | ImageBlockMatchSSDQCOM => {
                self.dedicate(operands[0], Decoration::BlockMatchTextureQCOM);
                self.dedicate(operands[2], Decoration::BlockMatchTextureQCOM);
            }
            CooperativeMatrixLoadKHR => ids = self.memory_operands(&ids, operands[0], false),
            CooperativeMatrixStoreKHR => {
                ids = self.memory_operands(&ids, operands[0], true);
                self.statement(opcode, &ids);
                return 0;
            }
            CooperativeMatrixMulAddKHR => {
                // A bit for each signed matrix: the three operands, then the result.
                let signed = |position: usize| component(types[position]).is_signed() as u32;
                let signs = signed(0) | signed(1) << 1 | (signed(2) * 0b1100);
                let saturates = component(inst.ty).is_integer()
                    && self.known(operands[3]).is_some_and(|flags| flags & 16 != 0);
                ids[3] = signs | (saturates as u32) << 4;
            }
            CooperativeMatrixLengthKHR => ids[0] = self.type_id(types[0]),
            CompositeConstruct if !types[0].is_scalar() => {
                return self.convert_matrix(ids[0], component(types[0]), inst.ty);
            }
            FNegate if component(inst.ty).is_integer() => opcode = SNegate,
            FAdd if component(inst.ty).is_integer() => opcode = IAdd,
            FSub if component(inst.ty).is_integer() => opcode = ISub,
            FMul if component(inst.ty).is_integer() => opcode = IMul,
            FDiv => opcode = [FDiv, SDiv, UDiv][kind(component(inst.ty))],
            _ => {}
        }
        self.op(opcode, inst.ty, &ids)
    }

    /// Decorates the texture of a combined sampler as one that serves image processing alone.
    fn dedicate(&mut self, sampler: Value, decoration: Decoration) {
        let texture = |function: &Function, mut value| {
            while let Value::Inst(id) = value
                && let inst @ Inst { op: Op::Construct | Op::Load | Op::Access, .. } =
                    function.inst(id)
            {
                value = function.operand(inst, 0);
            }
            value
        };
        let Value::Global(global) = texture(self.function, sampler) else { return };
        if self.module.types.as_array(self.module.global(global).ty).is_some() {
            self.fail(crate::error!(
                InvalidArgument,
                self.span,
                "a texture for image processing cannot be in an array"
            ));
        }
        let id = self.global(global);
        if self.dedicated.contains(&(id, decoration)) {
            return;
        }
        self.dedicated.push((id, decoration));
        self.decorate(id, decoration, &[]);
        for function in &self.module.functions {
            let is_other = |inst: &&Inst| {
                matches!(inst.op, Op::Builtin(form) if matches!(form.lowering(), Lowering::Texture(_)))
                    && texture(function, function.operand(inst, 0)) == Value::Global(global)
            };
            if let Some(other) = function.insts.iter().find(is_other) {
                let error = crate::error!(
                    InvalidArgument,
                    other.span,
                    "this texture is for image processing alone"
                );
                self.fail(error.related(self.span, "because of this"));
            }
        }
    }

    /// A cooperative matrix of `from` as one of type `ty`.
    fn convert_matrix(&mut self, value: u32, from: Type, ty: Type) -> u32 {
        use Opcode::*;
        let &TypeKind::Cooperative(matrix) = self.module.types.kind(ty) else { return value };
        let (to, bits) = (matrix.component, |ty: Type| ty.scalar().map_or(32, Scalar::bits));
        let opcode = match (kind(from), kind(to)) {
            (0, result) => [FConvert, ConvertFToS, ConvertFToU][result],
            (source, 0) => [FConvert, ConvertSToF, ConvertUToF][source],
            _ if bits(from) == bits(to) => Bitcast,
            (2, 2) => UConvert,
            (2, _) if bits(from) < bits(to) => {
                // Only an unsigned result can be extended with zeros.
                let unsigned = Scalar::integer(bits(to), false).map_or(to, Type::of);
                let [scope, rows, columns, role] =
                    matrix.shape.map(|id| self.constant(crate::ir::ConstId(id)));
                let operands = [self.type_id(unsigned), scope, rows, columns, role];
                let wide = self.words.intern(TypeCooperativeMatrixKHR, 0, &operands);
                let wide = self.op_typed(UConvert, wide, &[value]);
                return self.op(Bitcast, ty, &[wide]);
            }
            _ => SConvert,
        };
        self.op(opcode, ty, &[value])
    }

    /// Decorates an output that belongs to a transform feedback buffer.
    pub(super) fn capture(&mut self, id: u32, global: &Global) {
        if !self.capabilities.contains(&Capability::TransformFeedback) {
            self.require(Capability::TransformFeedback);
            self.mode(ExecutionMode::Xfb, &[]);
        }
        let given = &global.qualifiers;
        let numbers = [
            (Decoration::XfbBuffer, given.xfb_buffer),
            (Decoration::XfbStride, given.xfb_stride),
            (Decoration::Offset, given.xfb_offset),
        ];
        for (decoration, number) in numbers {
            if let Some(number) = number {
                self.decorate(id, decoration, &[number]);
            }
        }
    }

    /// The pointer that `access` gives into a view of a descriptor heap: to a texture, image or
    /// sampler, or to the block of a buffer.
    pub(super) fn heap_element(&mut self, view: GlobalId, access: &Inst) -> u32 {
        self.require(Capability::UntypedPointersKHR);
        self.require(Capability::DescriptorHeapEXT);
        let (global, ty) = (self.module.global(view), access.ty.pointee());
        let untyped = [StorageClass::UniformConstant as u32];
        let untyped = self.words.intern(Opcode::TypeUntypedPointerKHR, 0, &untyped);
        let element = self.type_in(global, ty);
        // A view is no variable, so its id is that of its array type.
        if self.global_ids[view.0 as usize] == 0 {
            let descriptor = match global.space {
                Space::Handle => element,
                space => {
                    self.store_narrow(ty, space);
                    let class = self.class(space);
                    self.words.intern(Opcode::TypeBufferEXT, 0, &[class])
                }
            };
            let size = self.type_id(Type::U32);
            let (size, array) = (
                self.words.intern(Opcode::ConstantSizeOfEXT, size, &[descriptor]),
                self.words.id(),
            );
            self.words.put(
                Section::Declarations,
                Opcode::TypeRuntimeArray,
                0,
                array,
                &[descriptor],
            );
            let stride = [array, Decoration::ArrayStrideIdEXT as u32, size];
            self.words.put(Section::Decorations, Opcode::DecorateId, 0, 0, &stride);
            self.global_ids[view.0 as usize] = array;
        }
        let is_sampler = matches!(self.module.types.kind(ty), TypeKind::Sampler { .. });
        let heap = self.heap(
            if is_sampler { BuiltIn::SamplerHeapEXT } else { BuiltIn::ResourceHeapEXT },
            untyped,
        );
        let operands =
            [self.global_ids[view.0 as usize], heap, self.value(self.function.operand(access, 1))];
        if access.flags.non_uniform {
            self.index_descriptors(global.ty.pointer(global.space), true);
        }
        let descriptor = self.op_typed(Opcode::UntypedAccessChainKHR, untyped, &operands);
        if global.space == Space::Handle {
            return descriptor;
        }
        let pointer = self.pointer_type(global.space, element);
        self.op_typed(Opcode::BufferPointerEXT, pointer, &[descriptor])
    }

    fn heap(&mut self, builtin: BuiltIn, ty: u32) -> u32 {
        if let Some(known) = self.builtin_ids.iter().find(|known| known.0 == builtin) {
            return known.2;
        }
        let (id, class) = (self.words.id(), StorageClass::UniformConstant as u32);
        self.words.put(Section::Declarations, Opcode::UntypedVariableKHR, ty, id, &[class]);
        self.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
        self.interface.push(id);
        self.builtin_ids.push((builtin, Space::Handle, id));
        id
    }
}
