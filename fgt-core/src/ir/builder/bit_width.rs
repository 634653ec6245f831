//! The bit functions on 8-, 16- and 64-bit integers, which Vulkan has only for 32 bits.

use spirv::{GlslStd450Op as Std, Op as Opcode};

use super::Operator::{self, *};
use super::{Builder, Rvalue};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::builtin::{Builtin, Form, Lowering};
use crate::ir::Op;
use crate::types::{Number, Scalar, Type};

impl Builder {
    /// `builtin` in terms of its first form, which takes 32 bits.
    pub(super) fn at_other_width(
        &mut self,
        builtin: Builtin,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Rvalue> {
        let (form, ty) = (Form { builtin, signature: 0 }, operands[0].ty);
        let bits = ty.scalar().map_or(32, Scalar::bits);
        if bits == 64 {
            return match operands.len() {
                1 => self.by_halves(form, operands[0], at),
                _ => self.long_field(operands, at),
            };
        }
        let word = ty.with_scalar(if ty.is_signed() { Scalar::I32 } else { Scalar::U32 });
        let mut words = operands.to_vec();
        for operand in &mut words {
            if operand.ty == ty {
                *operand = self.convert(*operand, word, at)?;
            }
        }
        if let Lowering::Spirv(Opcode::BitCount) = form.lowering() {
            words[0] = self.with_constant(BitAnd, words[0], (1 << bits) - 1, at)?;
        }
        let is_reverse = matches!(form.lowering(), Lowering::Spirv(Opcode::BitReverse));
        if operands.len() == 1 && !is_reverse {
            return self.compute(Op::Builtin(form), ty.with_scalar(Scalar::I32), &words, at);
        }
        let mut result = self.compute(Op::Builtin(form), word, &words, at)?;
        if is_reverse {
            result = self.with_constant(ShiftRight, result, 32 - bits as i128, at)?;
        }
        self.convert(result, ty, at)
    }

    /// A function of one 64-bit value, from its results for the two halves.
    fn by_halves(&mut self, form: Form, mut x: Rvalue, at: Span) -> Fallible<Rvalue> {
        let (ty, lowering) = (x.ty, form.lowering());
        if ty.is_signed() && matches!(lowering, Lowering::GlslBy(Std::FindSMsb, ..)) {
            let sign = self.with_constant(ShiftRight, x, 63, at)?;
            x = self.binary(BitXor, x, sign, at)?;
        }
        let is_reverse = matches!(lowering, Lowering::Spirv(Opcode::BitReverse));
        let word = ty.with_scalar(Scalar::U32);
        let result = if is_reverse { word } else { ty.with_scalar(Scalar::I32) };
        let mut halves = [x, self.with_constant(ShiftRight, x, 32, at)?];
        for half in &mut halves {
            *half = self.convert(*half, word, at)?;
            *half = self.compute(Op::Builtin(form), result, &[*half], at)?;
        }
        let [low, high] = halves;
        if is_reverse {
            let (low, high) = (self.convert(low, ty, at)?, self.convert(high, ty, at)?);
            let low = self.with_constant(ShiftLeft, low, 32, at)?;
            return self.binary(BitOr, low, high, at);
        }
        let takes_low = match lowering {
            Lowering::Spirv(_) => return self.binary(Add, low, high, at),
            Lowering::Glsl(_) => self.with_constant(GreaterEqual, low, 0, at)?,
            _ => self.with_constant(Less, high, 0, at)?,
        };
        // This adds 32 to a position, and leaves -1 as it is.
        let high = self.with_constant(BitOr, high, 32, at)?;
        self.select(takes_low, low, high, at)
    }

    /// `bitfield_extract` or `bitfield_insert` on 64 bits. A shift by 64 is undefined, so amounts
    /// wrap, and an empty field is a case of its own.
    fn long_field(&mut self, operands: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        let (x, offset, count) =
            (operands[0], operands[operands.len() - 2], operands[operands.len() - 1]);
        let is_empty = self.with_constant(Equal, count, 0, at)?;
        let spare = self.negate(count, at)?;
        let above = self.binary(Subtract, spare, offset, at)?;
        if operands.len() == 3 {
            let top = self.wrapping_shift(ShiftLeft, x, above, at)?;
            let field = self.wrapping_shift(ShiftRight, top, spare, at)?;
            let zero = self.filled(x.ty, Number::Int(0));
            return self.select(is_empty, zero, field, at);
        }
        let ones = self.filled(Type::U64, Number::Int(-1));
        let mask = self.wrapping_shift(ShiftRight, ones, spare, at)?;
        let mask = self.wrapping_shift(ShiftLeft, mask, offset, at)?;
        let mask = self.convert(mask, x.ty.component(), at)?;
        let field = self.wrapping_shift(ShiftLeft, operands[1], offset, at)?;
        let change = self.binary(BitXor, x, field, at)?;
        let change = self.binary(BitAnd, change, mask, at)?;
        let merged = self.binary(BitXor, x, change, at)?;
        self.select(is_empty, x, merged, at)
    }

    fn wrapping_shift(
        &mut self,
        shift: Operator,
        value: Rvalue,
        amount: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let amount = self.with_constant(BitAnd, amount, 63, at)?;
        self.binary(shift, value, amount, at)
    }

    fn with_constant(
        &mut self,
        operator: Operator,
        left: Rvalue,
        right: i128,
        at: Span,
    ) -> Fallible<Rvalue> {
        let right = self.filled(left.ty, Number::Int(right));
        self.binary(operator, left, right, at)
    }
}
