//! Writes the instructions that are not control flow.

use spirv::{Decoration, Op as Opcode};

use super::Writer;
use super::words::{ID_BOUND, Section};
use crate::config::SpirvVersion;
use crate::config::capability::Extension;
use crate::error;
use crate::ir::{BinaryOp, Inst, InstId, Op, Value};
use crate::types::{Number, Scalar, Type, TypeKind};

impl Writer<'_> {
    /// The id of an operand. A pointer or an opaque value is written now, if this block lacks it.
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> u32 {
        match value {
            Value::Inst(inst) => match self.ids[inst.0 as usize] {
                0 => self.consumed(inst),
                id => id,
            },
            Value::Const(constant) => self.constant(constant),
            Value::Global(global) => self.global(global),
        }
    }

    #[inline(always)]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    /// Pushes the operands of `inst` onto the stack, and gives the position of the first.
    pub(super) fn push_values(&mut self, inst: &Inst) -> usize {
        let (first, mut position) = (self.stack.len(), 0);
        while position < inst.operand_count {
            let id = self.value(self.function.operand(inst, position));
            self.stack.push(id);
            position += 1;
        }
        first
    }

    pub(super) fn op(&mut self, opcode: Opcode, ty: Type, operands: &[u32]) -> u32 {
        if self.specializing {
            return self.specialized_op(opcode, ty, operands);
        }
        let (ty, id) = (self.type_id(ty), self.words.id());
        self.words.put(Section::Code, opcode, ty, id, operands);
        id
    }

    pub(super) fn op_typed(&mut self, opcode: Opcode, ty: u32, operands: &[u32]) -> u32 {
        let id = self.words.id();
        self.words.put(Section::Code, opcode, ty, id, operands);
        id
    }

    /// Takes the operands off the stack, from position `first` on.
    pub(super) fn op_from_stack(&mut self, opcode: Opcode, ty: u32, first: usize) -> u32 {
        let id = self.words.id();
        self.words.put(Section::Code, opcode, ty, id, self.stack.as_slice().split_at(first).1);
        self.stack.truncate(first);
        id
    }

    /// An instruction without a result.
    pub(super) fn statement(&mut self, opcode: Opcode, operands: &[u32]) {
        self.words.put(Section::Code, opcode, 0, 0, operands);
    }

    /// An instruction of `GLSL.std.450`.
    pub(super) fn glsl(&mut self, number: u32, ty: Type, operands: &[u32]) -> u32 {
        if self.glsl_set == 0 {
            self.glsl_set = self.import("GLSL.std.450");
        }
        self.extended(self.glsl_set, number, ty, operands)
    }

    /// The operands are the format's `OpString`, then the values.
    pub(super) fn debug_printf(&mut self, operands: &[u32]) {
        if self.printf_set == 0 {
            self.extension(Extension::NON_SEMANTIC);
            self.printf_set = self.import("NonSemantic.DebugPrintf");
        }
        self.extended(self.printf_set, 1, Type::VOID, operands);
    }

    fn import(&mut self, name: &str) -> u32 {
        let id = self.words.id();
        self.words.put_text(Section::Preamble, Opcode::ExtInstImport, id, &[], name);
        id
    }

    fn extended(&mut self, set: u32, number: u32, ty: Type, operands: &[u32]) -> u32 {
        let (ty, first) = (self.type_id(ty), self.stack.len());
        self.stack.push(set);
        self.stack.push(number);
        self.stack.extend_from_slice(operands);
        self.op_from_stack(Opcode::ExtInst, ty, first)
    }

    /// Says whether to go on.
    pub(super) fn instruction(&mut self, handle: InstId, inst: &Inst) -> bool {
        if self.is_lazy(inst) {
            return true;
        }
        self.mark_line();
        let (function, fresh) = (self.function, self.words.bound);
        let id = match inst.op {
            Op::Load => match function.operand(inst, 0) {
                Value::Global(global) if inst.ty.0 == Type::I32.0 => self.load_integer(global),
                pointer => self.load(pointer, inst.ty),
            },
            Op::Store => self.store(function.operand(inst, 0), function.operand(inst, 1)),
            Op::ArrayLength => self.array_length(function.operand(inst, 0)),
            Op::Builtin(form) => self.builtin(form, inst),
            Op::Call(callee) => {
                let (callee, first) = (self.function_id(callee), self.stack.len());
                self.stack.push(callee);
                self.push_values(inst);
                let ty = self.type_id(inst.ty);
                self.op_from_stack(Opcode::FunctionCall, ty, first)
            }
            Op::Construct if inst.operand_count > 1 || !inst.ty.is_numeric() => {
                let (ty, first) = (self.type_id(inst.ty), self.push_values(inst));
                self.op_from_stack(Opcode::CompositeConstruct, ty, first)
            }
            op => {
                let left = function.operand(inst, 0);
                let (a, from) = (self.value(left), self.type_of(left));
                let id = if inst.operand_count == 1 {
                    self.operation(op, inst.ty, &[a], from, from)
                } else {
                    let right = function.operand(inst, 1);
                    let (b, right) = (self.value(right), self.type_of(right));
                    let operands: &[u32] = match inst.operand_count {
                        2 => &[a, b],
                        _ => &[a, b, self.value(function.operand(inst, 2))],
                    };
                    self.operation(op, inst.ty, operands, from, right)
                };
                if inst.flags.precise
                    && inst.ty.is_float()
                    && matches!(op, Op::Binary(_) | Op::Negate)
                {
                    self.decorate(id, Decoration::NoContraction, &[]);
                }
                id
            }
        };
        self.ids[handle.0 as usize] = id;
        if self.narrow_declared != 0 {
            self.check_narrow(inst);
        }
        if inst.flags.relaxed && id >= fresh {
            self.relax(id, inst.ty);
        }
        if id >= fresh && inst.name.get().is_some() {
            self.name_value(handle);
        }
        if self.words.bound > ID_BOUND || self.words.has_overlong {
            self.check_size();
            return false;
        }
        self.block != 0
    }

    /// Notes the 8- and 16-bit values of an instruction, unless it only moves them or changes their
    /// width. `convert` looks after conversions.
    fn check_narrow(&mut self, inst: &Inst) {
        let moved = match inst.op {
            Op::Load => inst.ty,
            Op::Store => self.type_of(self.function.operand(inst, 1)),
            Op::Convert | Op::ArrayLength => return,
            _ => Type::VOID,
        };
        if moved.is_numeric() {
            return;
        }
        self.compute_with(inst.ty);
        for &operand in self.function.operands(inst) {
            self.compute_with(self.type_of(operand));
        }
    }

    /// An operation on values alone. `from` and `right` are the types of the first two operands.
    pub(super) fn operation(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[u32],
        from: Type,
        right: Type,
    ) -> u32 {
        let opcode = match op {
            Op::Binary(operator) => binary_opcode(operator, from, right),
            Op::Extract(position) => {
                return self.op(Opcode::CompositeExtract, ty, &[operands[0], position]);
            }
            Op::Insert(position) => {
                return self.op(Opcode::CompositeInsert, ty, &[operands[1], operands[0], position]);
            }
            Op::Shuffle([x, y, z, w]) => {
                let all = [operands[0], operands[1], x as u32, y as u32, z as u32, w as u32];
                return self.op(Opcode::VectorShuffle, ty, all.split_at(2 + ty.rows() as usize).0);
            }
            Op::Convert => return self.convert(operands[0], from, ty),
            Op::NonUniform | Op::Bitcast | Op::Construct | Op::Relayout if from == ty => {
                return operands[0];
            }
            Op::Negate if ty.is_float() => Opcode::FNegate,
            Op::Negate => Opcode::SNegate,
            Op::Not if ty.is_bool() => Opcode::LogicalNot,
            Op::Not => Opcode::Not,
            Op::Bitcast => match (self.module.types.kind(from), self.module.types.kind(ty)) {
                (TypeKind::Address(_), _) if ty.is_scalar() => Opcode::ConvertPtrToU,
                (_, TypeKind::Address(_)) if from.is_scalar() => Opcode::ConvertUToPtr,
                _ if self.specializing && !(from.is_integer() && from.rows() == ty.rows()) => {
                    Opcode::Nop
                }
                _ => Opcode::Bitcast,
            },
            Op::Select => Opcode::Select,
            Op::Construct => Opcode::CompositeConstruct,
            Op::ExtractDynamic => Opcode::VectorExtractDynamic,
            _ => {
                self.fail(error!(InvalidIr, self.span, "SPIR-V has no instruction for this"));
                Opcode::Nop
            }
        };
        self.op(opcode, ty, operands)
    }

    /// A scalar or vector as one of the same length with another scalar.
    pub(super) fn convert(&mut self, value: u32, from: Type, to: Type) -> u32 {
        let stored = |ty: Type| match ty.scalar() {
            Some(Scalar::StoredBool) | None => Scalar::U32,
            Some(scalar) => scalar,
        };
        let (source, result) = (stored(from), stored(to));
        let (from, to) = (from.with_scalar(source), to.with_scalar(result));
        if from == to {
            return value;
        }
        if from.is_bool() {
            let (one, zero) = (self.filled(to, Number::Int(1)), self.filled(to, Number::Int(0)));
            return self.op(Opcode::Select, to, &[value, one, zero]);
        }
        if to.is_bool() {
            let zero = self.filled(from, Number::Int(0));
            return self.op(binary_opcode(BinaryOp::NotEqual, from, from), to, &[value, zero]);
        }
        let opcode = match (source.is_float(), result.is_float()) {
            (true, true) => return self.op(Opcode::FConvert, to, &[value]),
            (true, false) if result.is_signed() => Opcode::ConvertFToS,
            (true, false) => Opcode::ConvertFToU,
            (false, true) if source.is_signed() => Opcode::ConvertSToF,
            (false, true) => Opcode::ConvertUToF,
            _ if source.bits() == result.bits() => Opcode::Bitcast,
            _ if source.is_signed() || source.bits() > result.bits() && result.is_signed() => {
                return self.op(Opcode::SConvert, to, &[value]);
            }
            _ => return self.zero_extend(value, source, to),
        };
        let id = self.op(opcode, to, &[value]);
        self.compute_with(from);
        self.compute_with(to);
        id
    }

    /// `OpUConvert`, whose result must be unsigned.
    fn zero_extend(&mut self, value: u32, source: Scalar, to: Type) -> u32 {
        let bits = to.scalar().map_or(32, Scalar::bits);
        let unsigned = to.with_scalar(Scalar::integer(bits, false).unwrap_or(Scalar::U32));
        let mut id = self.op(Opcode::UConvert, unsigned, &[value]);
        if self.specializing && self.version < SpirvVersion::V1_4 && source.bits() < bits {
            // There it was written as a sign extension.
            let mask = self.filled(unsigned, Number::Int(source.range().1));
            id = self.op(Opcode::BitwiseAnd, unsigned, &[id, mask]);
        }
        self.convert(id, unsigned, to)
    }
}

fn binary_opcode(operator: BinaryOp, left: Type, right: Type) -> Opcode {
    use Opcode::*;
    let opcodes = match operator {
        BinaryOp::Scale if left.is_matrix() => return MatrixTimesScalar,
        BinaryOp::Scale => return VectorTimesScalar,
        BinaryOp::MatrixProduct if !left.is_matrix() => return VectorTimesMatrix,
        BinaryOp::MatrixProduct if !right.is_matrix() => return MatrixTimesVector,
        BinaryOp::MatrixProduct => return MatrixTimesMatrix,
        _ => operator.spirv(),
    };
    if left.is_float() {
        return opcodes[0];
    }
    opcodes[if left.is_bool() { 3 } else { 2 - left.is_signed() as usize }]
}
