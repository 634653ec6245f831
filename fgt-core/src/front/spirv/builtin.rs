//! Instructions that are built-in functions, but for those on images and atomics.

use spirv::{GlslStd450Op, Op as Opcode, Scope};

use super::binary::{self, Instruction};
use super::meaning::{self, Candidate, Meaning};
use super::value::with_sign;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::builtin::{
    Argument, Builtin, Effect, Form, Lowering, MOST_ARGUMENTS, Misfit, Resolved, Slot,
};
use crate::ir::{ConstId, ConstantKind, Op, Value};
use crate::types::{Space, Type, TypeKind};

/// The instructions of early extensions, each with the one that took its place.
const RENAMED: &[(Opcode, Opcode)] = &[
    (Opcode::SubgroupAllKHR, Opcode::GroupNonUniformAll),
    (Opcode::SubgroupAnyKHR, Opcode::GroupNonUniformAny),
    (Opcode::SubgroupAllEqualKHR, Opcode::GroupNonUniformAllEqual),
    (Opcode::SubgroupBallotKHR, Opcode::GroupNonUniformBallot),
    (Opcode::SubgroupFirstInvocationKHR, Opcode::GroupNonUniformBroadcastFirst),
    (Opcode::SubgroupReadInvocationKHR, Opcode::GroupNonUniformShuffle),
    (Opcode::IgnoreIntersectionNV, Opcode::IgnoreIntersectionKHR),
    (Opcode::TerminateRayNV, Opcode::TerminateRayKHR),
];

impl Reader<'_> {
    pub(super) fn builtin(&mut self, instruction: &Instruction) -> Fallible<()> {
        use Opcode::*;
        let (opcode, mut operands) = (instruction.opcode, instruction.operands);
        let value = match (opcode, meaning::of(opcode)) {
            _ if !self.body.is_open => return Err(self.unsupported("this operation on constants")),
            (ExtInst | ExtInstWithForwardRefsKHR, _) => return self.extended(instruction),
            (ControlBarrier | MemoryBarrier, _) => return self.barrier(instruction),
            (TraceNV, _) => {
                return self.call_by_location(instruction, TraceRayKHR, Space::RayPayload);
            }
            (ExecuteCallableNV, _) => {
                return self.call_by_location(instruction, ExecuteCallableKHR, Space::CallableData);
            }
            _ if let Some(&(_, newer)) = RENAMED.iter().find(|row| row.0 == opcode) => {
                self.call_any(meaning::of(newer), 0, operands, instruction)?
            }
            (AtomicIIncrement | AtomicIDecrement | AtomicISub, _) => self.atomic(instruction)?,
            _ if let Some(access) = super::image::Access::of(opcode) => {
                self.image(instruction, access)?
            }
            (_, candidates @ [Candidate { meaning: Meaning::Builtin(form), .. }, ..]) => {
                // The literal or the constant that tells the rows of one instruction apart.
                let mut variant = 0;
                match form.lowering() {
                    Lowering::Atomic(..) => {
                        let value = self.atomic(instruction)?;
                        return self.finish_builtin(instruction, value);
                    }
                    Lowering::Subgroup(_) => operands = self.in_subgroup(operands)?,
                    Lowering::Reduce(..) => {
                        (variant, operands) = (operands[1], &self.in_subgroup(operands)?[1..]);
                    }
                    Lowering::QuadSwap(_) => {
                        let direction = self.known_integer(operands[2])?;
                        (variant, operands) = (direction, &self.in_subgroup(operands)?[..1]);
                    }
                    _ => {}
                }
                let value = self.call_any(candidates, variant, operands, instruction)?;
                self.reorder_results(instruction, value)?
            }
            _ => return Err(self.unsupported("this instruction")),
        };
        self.finish_builtin(instruction, value)
    }

    fn finish_builtin(&mut self, instruction: &Instruction, value: Value) -> Fallible<()> {
        if instruction.id == 0 { Ok(()) } else { self.result(instruction, value) }
    }

    /// The operands after a scope, which must be the subgroup.
    fn in_subgroup<'w>(&mut self, operands: &'w [u32]) -> Fallible<&'w [u32]> {
        match operands {
            [scope, rest @ ..] if self.known_integer(*scope)? == Scope::Subgroup as u32 => Ok(rest),
            _ => Err(self.unsupported("an operation on a group other than the subgroup")),
        }
    }

    /// The few results that SPIR-V arranges otherwise than GLSL does.
    fn reorder_results(&mut self, instruction: &Instruction, value: Value) -> Fallible<Value> {
        match instruction.opcode {
            Opcode::UMulExtended | Opcode::SMulExtended => {
                let halves = [self.extract(value, 1)?, self.extract(value, 0)?];
                self.construct(self.type_of(value), &halves)
            }
            Opcode::RayQueryGetIntersectionTriangleVertexPositionsKHR => self.extract(value, 0),
            _ => Ok(value),
        }
    }

    /// An instruction whose last operand is the location of a variable, where `opcode` has the variable.
    fn call_by_location(
        &mut self,
        instruction: &Instruction,
        opcode: Opcode,
        space: Space,
    ) -> Fallible<()> {
        let (mut operands, last) = (instruction.operands.to_vec(), instruction.operands.len() - 1);
        let location = self.known_integer(operands[last])?;
        self.spend(self.variables.payloads.len())?;
        let Some(payload) =
            self.variables.payloads.iter().find(|it| (it.0, it.1) == (space, location))
        else {
            return Err(
                self.malformed(&format!("no `{}` has the location {location}", space.keyword()))
            );
        };
        operands[last] = payload.2;
        self.builtin(&Instruction { opcode, operands: &operands, ..*instruction })
    }

    /// Whether an extended instruction is from a set whose name starts so.
    fn is_from(&self, instruction: &Instruction, prefix: &str) -> Fallible<bool> {
        let set = self.definition(instruction.operands[0])?;
        if set.opcode != Opcode::ExtInstImport {
            return Err(self.expected(set.id, "a set of instructions"));
        }
        let mut name = set.operands.iter().flat_map(|word| word.to_le_bytes());
        Ok(prefix.bytes().all(|byte| name.next() == Some(byte)))
    }

    /// Whether an extended instruction only describes the module, as debug information does.
    pub(super) fn is_remark(&self, instruction: &Instruction) -> Fallible<bool> {
        Ok(self.is_from(instruction, "NonSemantic.")?
            || self.is_from(instruction, "OpenCL.DebugInfo.")?
            || self.is_from(instruction, "DebugInfo")?)
    }

    fn extended(&mut self, instruction: &Instruction) -> Fallible<()> {
        use GlslStd450Op::*;
        let (number, operands) = (instruction.operands[1], &instruction.operands[2..]);
        let set = instruction.operands[0];
        if (set == 0 || set != self.standard_set) && !self.is_from(instruction, "GLSL.std.450")? {
            if self.is_from(instruction, "NonSemantic.DebugPrintf")? {
                return self.print(operands);
            }
            if self.is_remark(instruction)? {
                return Ok(());
            }
            if self.is_from(instruction, "SPV_AMD_shader_trinary_minmax")? {
                let value = self.pick_of_three(number, operands)?;
                return self.result(instruction, value);
            }
            let set = binary::text(self.definition(instruction.operands[0])?.operands).0;
            return Err(self.unsupported(&format!("the instructions of `{set}`")));
        }
        self.standard_set = set;
        let Some(function) = GlslStd450Op::from_u32(number) else {
            return Err(self.unsupported_value("function", None, number));
        };
        let value = match (function, operands) {
            (PackDouble2x32 | UnpackDouble2x32, [_]) => {
                self.bitcast(&Instruction { operands, ..*instruction })?
            }
            (Modf | Frexp, &[value, pointer]) => {
                let whole =
                    meaning::of_extended(if function == Modf { ModfStruct } else { FrexpStruct });
                let both = self.call_any(whole, 0, &[value], instruction)?;
                let (place, second) = (self.place(pointer)?, self.extract(both, 1)?);
                self.store(place, second)?;
                self.extract(both, 0)?
            }
            (NMin | NMax, &[left, right]) => {
                let left = self.number(left)?;
                self.pick_number(if function == NMin { "min" } else { "max" }, left, right)?
            }
            (NClamp, &[value, low, high]) => {
                let value = self.number(value)?;
                let value = self.pick_number("max", value, low)?;
                self.pick_number("min", value, high)?
            }
            _ => self.call_any(meaning::of_extended(function), 0, operands, instruction)?,
        };
        self.result(instruction, value)
    }

    /// `min` or `max`, which gives the other operand if one is a NaN.
    fn pick_number(&mut self, name: &str, left: Value, right: u32) -> Fallible<Value> {
        let right = self.number(right)?;
        let mut value = self.call_named(Builtin::find(name), &[left, right])?;
        for (tested, other) in [(left, right), (right, left)] {
            let is_nan = self.call_named(Builtin::find("isnan"), &[tested])?;
            value = self.emit(Op::Select, self.type_of(value), &[is_nan, other, value])?;
        }
        Ok(value)
    }

    /// AMD's instructions 1 to 9: the least, the greatest and the median, each of floats, unsigned and
    /// signed integers.
    fn pick_of_three(&mut self, number: u32, operands: &[u32]) -> Fallible<Value> {
        let (1..=9, &[x, y, z]) = (number, operands) else {
            return Err(self.unsupported_value("function", None, number));
        };
        let mut values = [self.number(x)?, self.number(y)?, self.number(z)?];
        for value in &mut values {
            *value = self.with_sign(*value, number.is_multiple_of(3))?;
        }
        let ([x, y, z], [min, max]) = (values, ["min", "max"].map(Builtin::find));
        let first = if (4..=6).contains(&number) { max } else { min };
        let pair = self.call_named(first, &[x, y])?;
        if number <= 6 {
            return self.call_named(first, &[pair, z]);
        }
        let greater = self.call_named(max, &[x, y])?;
        let capped = self.call_named(min, &[greater, z])?;
        self.call_named(max, &[pair, capped])
    }

    fn print(&mut self, operands: &[u32]) -> Fallible<()> {
        let format = self.definition(operands.first().copied().unwrap_or(0))?;
        if format.opcode != Opcode::String {
            return Err(self.expected(format.id, "a string"));
        }
        self.spend(format.operands.len())?;
        let text = ConstantKind::Text(self.module.names.intern(&binary::text(format.operands).0));
        let ty = self.module.types.opaque(TypeKind::Text);
        let mut values = vec![Value::Const(self.module.constants.intern(ty, text))];
        for &id in &operands[1..] {
            values.push(self.value(id)?);
        }
        self.call_named(Builtin::find("debug_printf"), &values).map(drop)
    }

    /// Calls the first of `candidates` that is this `variant` and takes the operands.
    fn call_any(
        &mut self,
        candidates: &[Candidate],
        variant: u32,
        operands: &[u32],
        instruction: &Instruction,
    ) -> Fallible<Value> {
        if let Some(value) = self.call_on_floats(candidates, operands)? {
            return Ok(value);
        }
        let mut values = Vec::with_capacity(operands.len());
        for candidate in candidates {
            let Meaning::Builtin(form) = candidate.meaning else { continue };
            match form.lowering() {
                Lowering::Reduce(operation, _) if operation as u32 != variant => continue,
                Lowering::QuadSwap(direction) if direction as u32 != variant => continue,
                _ => {}
            }
            while let Some(&id) = operands.get(values.len()) {
                values.push(match (form.operand_slot(values.len()), self.id(id)?) {
                    (_, Id::Resource(_)) => self.resource(id, None)?,
                    (Slot::Committed, _) => {
                        let is_committed = self.known_integer(id)? != 0;
                        self.filled(Type::BOOL, is_committed as i128)
                    }
                    (slot, Id::Pointer(place)) if slot.is_pointer() => self.pointer(place)?,
                    _ => self.value(id)?,
                });
            }
            let declared = if instruction.ty == 0 { Type::VOID } else { self.ty(instruction.ty)? };
            if let Some(value) = self.try_call(form, candidate.signed, &values, declared)? {
                return Ok(value);
            }
        }
        Err(self.unsupported("this instruction with these operands"))
    }

    /// Most calls are of a function that takes floats of one type, which need no conversion.
    fn call_on_floats(&mut self, candidates: &[Candidate], ids: &[u32]) -> Fallible<Option<Value>> {
        let (mut values, mut types) = ([Value::Const(ConstId(0)); 3], [Type::VOID; 3]);
        let ([Candidate { meaning: Meaning::Builtin(form), .. }, ..], count @ 1..=3) =
            (candidates, ids.len())
        else {
            return Ok(None);
        };
        for (position, &id) in ids.iter().enumerate() {
            let Id::Value(value) = self.id(id)? else { return Ok(None) };
            (values[position], types[position]) = (value, self.type_of(value));
        }
        let (Some(ty), true, Effect::Pure) =
            (form.result_of_alike(&types[..count]), types[0].is_float(), form.effect())
        else {
            return Ok(None);
        };
        for value in &mut values[..count] {
            *value = self.reach(*value)?;
        }
        self.emit(Op::Builtin(*form), ty, &values[..count]).map(Some)
    }

    /// Calls a built-in that a rewritten instruction needs.
    pub(super) fn call_named(
        &mut self,
        builtin: Option<Builtin>,
        values: &[Value],
    ) -> Fallible<Value> {
        for form in builtin.into_iter().flat_map(Builtin::forms) {
            if let Some(value) = self.try_call(form, None, values, Type::VOID)? {
                return Ok(value);
            }
        }
        Err(self.unsupported("this instruction with these operands"))
    }

    /// Calls `form` if it takes `values`, once their integers have the types that it wants. `signed`
    /// is how the instruction reads those of the form's own type, and `declared` is its result.
    pub(super) fn try_call(
        &mut self,
        form: Form,
        signed: Option<bool>,
        values: &[Value],
        declared: Type,
    ) -> Fallible<Option<Value>> {
        let Some(resolved) = self.resolve(form, signed, values, declared) else { return Ok(None) };
        let (mut operands, mut results) = (Vec::with_capacity(values.len()), Vec::new());
        let slots = form.slots();
        for position in 0..values.len() + slots.iter().filter(|slot| slot.is_out()).count() {
            let wanted = resolved.parameter(position);
            if slots.get(position).is_some_and(|slot| slot.is_out()) {
                results.push(wanted);
                continue;
            }
            let value = values[operands.len()];
            operands.push(match wanted.scalar() {
                Some(scalar) if self.type_of(value).is_integer() => self.convert(value, scalar)?,
                _ => value,
            });
        }
        let mut ty = resolved.result;
        if !results.is_empty() {
            results.splice(..0, form.has_result().then_some(ty));
            ty = self.module.types.tuple(&results)?;
        }
        for (position, operand) in operands.iter_mut().enumerate() {
            if Op::Builtin(form).keeps_constant(position) {
                *operand = self.module.as_constant(&self.body.function, *operand);
            }
        }
        self.emit(Op::Builtin(form), ty, &operands).map(Some)
    }

    fn resolve(
        &self,
        form: Form,
        signed: Option<bool>,
        values: &[Value],
        declared: Type,
    ) -> Option<Resolved> {
        let (slots, mut rest) = (form.slots(), values);
        let (mut arguments, mut count) = ([Argument::Typed(Type::VOID); MOST_ARGUMENTS], 0);
        loop {
            let ty = match (slots.get(count), rest) {
                (Some(Slot::OutCorners), _) => declared,
                (Some(slot), _) if slot.is_out() => Type::VOID,
                (slot, [value, after @ ..]) => {
                    rest = after;
                    match (slot, signed, self.type_of(*value)) {
                        (Some(Slot::T | Slot::Splat), Some(signed), ty) => with_sign(ty, signed),
                        (.., ty) => ty.pointee(),
                    }
                }
                (_, []) => break,
            };
            *arguments.get_mut(count)? = Argument::Typed(ty);
            count += 1;
        }
        // Each round corrects one argument, or once the signedness of the first.
        let mut may_flip = signed.is_none();
        for _ in 0..count + 2 {
            let (position, wanted) = match form.fit(&self.module.types, &arguments[..count]) {
                Ok(resolved) => return Some(resolved),
                Err(Misfit::Argument(position, wanted)) => (position, wanted),
                Err(Misfit::Family) if may_flip && let Argument::Typed(first) = arguments[0] => {
                    may_flip = false;
                    (0, with_sign(first, !first.is_signed()))
                }
                Err(_) => return None,
            };
            let Argument::Typed(given) = arguments[position] else { return None };
            let are_alike =
                given.is_integer() && wanted.is_integer() && given.rows() == wanted.rows();
            if given != Type::VOID && !are_alike {
                return None;
            }
            arguments[position] = Argument::Typed(wanted);
        }
        None
    }
}
