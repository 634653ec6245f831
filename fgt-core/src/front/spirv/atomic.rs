//! Atomics and barriers.

use spirv::{Op as Opcode, Scope};

use super::binary::Instruction;
use super::control::as_values;
use super::meaning::{self, Meaning};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::stage::Stage;
use crate::builtin::{Builtin, Lowering};
use crate::ir::{BinaryOp, Op, Value};
use crate::types::{Type, TypeKind};

/// The memory semantics for buffers, shared memory, images and outputs.
const STORAGE: u32 = 0x940 | OUTPUTS;
const OUTPUTS: u32 = 0x1000;
const BUFFERS: u32 = 0x40;
/// Those for atomic counters, which are in buffers here.
const COUNTERS: u32 = 0x400;
/// Those that make writes available and visible.
const PUBLISHING: u32 = 0x6000;
const VOLATILE: u32 = 0x8000;
const ACQUIRE: u32 = 0x2;
const RELEASE: u32 = 0x4;
const BOTH: u32 = 0x8;
const SEQUENTIAL: u32 = 0x10;

impl Reader<'_> {
    /// The storage classes and the order of some memory semantics. Either is void without the other.
    fn semantics(&mut self, id: u32) -> Fallible<[u32; 2]> {
        let mut bits = self.known_integer(id)?;
        if bits & COUNTERS != 0 {
            bits |= BUFFERS;
        }
        Ok(match (bits & STORAGE, bits & (ACQUIRE | RELEASE | BOTH | SEQUENTIAL)) {
            (0, _) | (_, 0) => [0, bits & VOLATILE],
            (storage, order @ (ACQUIRE | RELEASE)) => {
                [storage, order | bits & (PUBLISHING | VOLATILE)]
            }
            (storage, _) => [storage, BOTH | bits & (PUBLISHING | VOLATILE)],
        })
    }

    /// What a built-in without operands makes of its row's scope.
    fn default_scope(&self, scope: u32) -> u32 {
        if scope == Scope::Device as u32 && self.module.vulkan_memory_model {
            Scope::QueueFamily as u32
        } else {
            scope
        }
    }

    fn constants(&mut self, numbers: &[u32]) -> Vec<Value> {
        numbers.iter().map(|&number| self.filled(Type::I32, number as i128)).collect()
    }

    pub(super) fn barrier(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (execution, operands) = match instruction.operands {
            [execution, rest @ ..] if rest.len() == 2 => (self.known_integer(*execution)?, rest),
            operands => (0, operands),
        };
        let (memory, [mut storage, order]) =
            (self.known_integer(operands[0])?, self.semantics(operands[1])?);
        let mut wanted = [execution, memory, storage, order];
        if self.entry().stage == Stage::TessControl && execution == Scope::Workgroup as u32 {
            // There `barrier` orders the patch's outputs, and nothing else.
            self.call_named(Builtin::find("barrier"), &[])?;
            storage &= !OUTPUTS;
            (wanted[0], wanted[2]) = (0, storage);
        }
        if wanted[0] == 0 && storage == 0 {
            return Ok(());
        }
        for candidate in meaning::of(Opcode::ControlBarrier) {
            if let Meaning::Builtin(form) = candidate.meaning
                && let Lowering::Fence(waits, scope, bits) = form.lowering()
                && [waits as u32, self.default_scope(scope as u32), bits as u32]
                    == [wanted[0], memory, storage | order]
            {
                return self.emit(Op::Builtin(form), Type::VOID, &[]).map(drop);
            }
        }
        let (name, first) =
            if wanted[0] == 0 { ("memory_barrier", 1) } else { ("control_barrier", 0) };
        let values = self.constants(&wanted[first..]);
        self.call_named(Builtin::find(name), &values).map(drop)
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Fallible<Value> {
        use Opcode::*;
        let (mut opcode, operands) = (instruction.opcode, instruction.operands);
        let (target, ty) = self.atomic_target(operands[0])?;
        let first_value = if opcode == AtomicCompareExchange { 4 } else { 3 };
        let mut ordering = vec![self.known_integer(operands[1])?];
        for &id in &operands[2..first_value] {
            ordering.extend(self.semantics(id)?);
        }
        // What is only atomic needs no scope: by default it is the widest that can see the place.
        let is_relaxed = ordering[1..].iter().all(|&bits| bits == 0)
            && self.default_scope(ordering[0]) == ordering[0];
        let ordering = if is_relaxed { Vec::new() } else { self.constants(&ordering) };
        // SPIR-V has the value before what it is compared with.
        let mut values = Vec::new();
        for &id in operands[first_value..].iter().rev() {
            values.push(self.value_as(id, ty)?);
        }
        if let AtomicIIncrement | AtomicIDecrement | AtomicISub = opcode {
            values = vec![match opcode {
                AtomicISub => self.emit(Op::Negate, ty, &values)?,
                _ => self.filled(ty, if opcode == AtomicIIncrement { 1 } else { -1 }),
            }];
            opcode = AtomicIAdd;
        }
        match (meaning::of(opcode).first().and_then(|first| first.signed), &values[..]) {
            (Some(signed), &[value]) if signed != ty.is_signed() => {
                let name = if matches!(opcode, AtomicSMin | AtomicUMin) { "min" } else { "max" };
                self.atomic_by_swaps(name, signed, &target, value, &ordering)
            }
            _ => self.call_atomic(opcode, &[target, values, ordering].concat()),
        }
    }

    /// The operands that say where an atomic operation works, and the type of what is there.
    fn atomic_target(&mut self, id: u32) -> Fallible<(Vec<Value>, Type)> {
        let texel = match self.id(id)? {
            Id::Deferred(at)
                if self.instructions[at as usize].opcode == Opcode::ImageTexelPointer =>
            {
                self.instructions[at as usize].operands
            }
            _ => {
                let place = self.place(id)?;
                if !place.ty.is_scalar() {
                    return Err(self.unsupported("an atomic operation on more than a scalar"));
                }
                return Ok((vec![self.pointer(place)?], place.ty));
            }
        };
        let place = self.place(texel[0])?;
        let mut target = vec![self.resource_at(place, None)?, self.number(texel[1])?];
        let TypeKind::Image(image) = *self.module.types.kind(self.type_of(target[0])) else {
            return Err(self.expected(texel[0], "a pointer to an image"));
        };
        if image.multisampled {
            target.push(self.integer(texel[2])?);
        }
        Ok((target, Type::of(image.texel)))
    }

    fn call_atomic(&mut self, opcode: Opcode, values: &[Value]) -> Fallible<Value> {
        for candidate in meaning::of(opcode) {
            if let Meaning::Builtin(form) = candidate.meaning
                && let Some(value) = self.try_call(form, None, values, Type::VOID)?
            {
                return Ok(value);
            }
        }
        Err(self.unsupported("this atomic operation with these operands"))
    }

    /// An atomic `min` or `max` that reads its place with the other signedness, as a loop.
    fn atomic_by_swaps(
        &mut self,
        name: &str,
        signed: bool,
        target: &[Value],
        value: Value,
        ordering: &[Value],
    ) -> Fallible<Value> {
        let (ty, parent, value) =
            (self.type_of(value), self.body.region, self.with_sign(value, signed)?);
        let first = self.call_atomic(Opcode::AtomicLoad, target)?;
        let control = self.control(Op::Loop, &[first], 2, &[ty])?;
        let mut seen = first;
        for position in [1, 0] {
            let (region, parameters) =
                (self.enter_region(control, position), self.add_parameters(&[ty]));
            seen = as_values(&parameters)[0];
            self.body.function.region_mut(region).parameters = parameters;
            if position == 1 {
                self.end_region(Op::Repeat, &[seen])?;
            }
        }
        let old = self.with_sign(seen, signed)?;
        let new = self.call_named(Builtin::find(name), &[old, value])?;
        let mut operands = [target, &[seen, self.coerce(new, ty)?], ordering].concat();
        if !ordering.is_empty() {
            operands.append(&mut self.constants(&[0, 0]));
        }
        let found = self.call_atomic(Opcode::AtomicCompareExchange, &operands)?;
        let is_swapped = self.binary(BinaryOp::Equal, found, seen)?;
        let body = self.begin_guard(is_swapped, 0)?;
        self.end_region(Op::Break, &[found])?;
        self.body.region = body;
        self.end_region(Op::Continue, &[found])?;
        self.body.region = parent;
        Ok(Value::Inst(self.body.function.control(control).results[0]))
    }
}
