//! Writes atomics and barriers.

use spirv::{Capability, Op as Opcode, Scope};

use super::Writer;
use super::builtin::kind;
use crate::base::stage::Stage;
use crate::builtin::{Form, Lowering, Slot};
use crate::ir::{Inst, Value};
use crate::types::{Scalar, Space, Type, TypeKind};

const DEVICE: u32 = Scope::Device as u32;
const WORKGROUP: u32 = Scope::Workgroup as u32;
const SUBGROUP: u32 = Scope::Subgroup as u32;
const INVOCATION: u32 = Scope::Invocation as u32;
const QUEUE_FAMILY: u32 = Scope::QueueFamily as u32;

impl Writer<'_> {
    /// `opcodes` are for floats, signed and unsigned integers.
    pub(super) fn atomic(&mut self, form: Form, opcodes: [Opcode; 3], inst: &Inst) -> u32 {
        let operands = self.function.operands(inst);
        let target = self.type_of(operands[0]);
        let (ty, pointer) = if let TypeKind::Image(image) = self.module.types.kind(target) {
            let sample = if image.multisampled { self.value(operands[2]) } else { self.u32(0) };
            let coordinate = self.value(operands[1]);
            (Type::of(image.texel), self.texel_pointer(operands[0], coordinate, sample))
        } else {
            (target.pointee(), self.value(operands[0]))
        };
        let opcode = opcodes[kind(ty)];
        self.require(atomic_capability(opcode, ty));
        self.need_feature(atomic_feature(opcode, ty, target.space()));

        let mut scope =
            if target.space() == Some(Space::Workgroup) { WORKGROUP } else { QUEUE_FAMILY };
        let (mut semantics, mut values) = (Vec::new(), Vec::new());
        for (position, slot) in form.slots().iter().enumerate() {
            match slot {
                // SPIR-V has the value before what it is compared with.
                Slot::T => values.insert(0, self.value(operands[position])),
                Slot::Scope => scope = self.known(operands[position]).unwrap_or(scope),
                Slot::Storage => semantics.push(self.semantics(&operands[position..])),
                _ => {}
            }
        }
        semantics.resize(values.len().max(1), 0);
        let mut ids = vec![pointer, self.scope(scope)];
        for bits in semantics {
            ids.push(self.u32(bits));
        }
        ids.append(&mut values);
        if opcode == Opcode::AtomicStore {
            self.statement(opcode, &ids);
            return 0;
        }
        self.op(opcode, ty, &ids)
    }

    pub(super) fn fence(&mut self, form: Form, inst: &Inst) -> u32 {
        let operands = self.function.operands(inst);
        let (execution, memory, semantics) = match (form.lowering(), operands) {
            // There the barrier itself orders the patch's outputs, and no other memory is shared.
            (Lowering::Fence(2, ..), _) if self.entry.stage == Stage::TessControl => {
                if self.memory_model {
                    (WORKGROUP, WORKGROUP, 0x1008)
                } else {
                    (WORKGROUP, INVOCATION, 0)
                }
            }
            (Lowering::Fence(execution, memory, bits), _) => (
                execution as u32,
                if memory as u32 == DEVICE { QUEUE_FAMILY } else { memory as u32 },
                bits as u32,
            ),
            (_, [execution @ .., memory, _, _]) => (
                execution.first().and_then(|&scope| self.known(scope)).unwrap_or(0),
                self.known(*memory).unwrap_or(DEVICE),
                self.semantics(&operands[operands.len() - 2..]),
            ),
            _ => return 0,
        };
        let (memory, semantics) = (self.scope(memory), self.u32(semantics));
        if execution == 0 {
            self.statement(Opcode::MemoryBarrier, &[memory, semantics]);
        } else {
            let execution = self.scope(execution);
            self.statement(Opcode::ControlBarrier, &[execution, memory, semantics]);
        }
        0
    }

    /// The bits for the storage classes and the order that `operands` starts with. Vulkan wants no
    /// classes where nothing is ordered.
    fn semantics(&mut self, operands: &[Value]) -> u32 {
        let order = self.known(operands[1]).unwrap_or(0);
        let bits =
            if order & 0xF == 0 { order } else { order | self.known(operands[0]).unwrap_or(0) };
        self.needed.memory_model |= bits & 0xF000 != 0;
        bits
    }

    pub(super) fn scope(&mut self, scope: u32) -> u32 {
        if scope == SUBGROUP {
            self.require(Capability::GroupNonUniform);
        }
        if scope == DEVICE && self.memory_model {
            self.require(Capability::VulkanMemoryModelDeviceScope);
        }
        // The queue family needs the Vulkan memory model, and the device includes it.
        self.u32(if scope == QUEUE_FAMILY && !self.memory_model { DEVICE } else { scope })
    }
}

fn atomic_capability(opcode: Opcode, ty: Type) -> Capability {
    use Capability::*;
    let by_width = match opcode {
        Opcode::AtomicFAddEXT => [AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT],
        Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => {
            [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]
        }
        _ if ty.is_integer() => [Shader, Shader, Int64Atomics],
        _ => return Shader,
    };
    by_width[ty.scalar().map_or(32, Scalar::bits) as usize / 32]
}

/// Vulkan has a feature for each kind of memory, type and operation, and none for 32-bit integers.
/// An image has no `space`.
fn atomic_feature(opcode: Opcode, ty: Type, space: Option<Space>) -> &'static str {
    macro_rules! by_memory {
        ($name:literal) => {
            [
                concat!("shaderBuffer", $name),
                concat!("shaderShared", $name),
                concat!("shaderImage", $name),
            ]
        };
    }
    const INT64: [&str; 3] = by_memory!("Int64Atomics");
    const FLOAT: [[[&str; 3]; 3]; 3] = [
        [
            by_memory!("Float16Atomics"),
            by_memory!("Float16AtomicAdd"),
            by_memory!("Float16AtomicMinMax"),
        ],
        [
            by_memory!("Float32Atomics"),
            by_memory!("Float32AtomicAdd"),
            by_memory!("Float32AtomicMinMax"),
        ],
        [
            by_memory!("Float64Atomics"),
            by_memory!("Float64AtomicAdd"),
            by_memory!("Float64AtomicMinMax"),
        ],
    ];
    let memory = match space {
        Some(Space::Workgroup | Space::TaskPayload) => 1,
        Some(_) => 0,
        None => 2,
    };
    let operation = match opcode {
        Opcode::AtomicFAddEXT => 1,
        Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => 2,
        _ => 0,
    };
    match ty.scalar().map_or(32, Scalar::bits) as usize / 32 {
        width if ty.is_float() => FLOAT[width][operation][memory],
        2 => INT64[memory],
        _ => "",
    }
}
