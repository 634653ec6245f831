//! The intrinsic functions on bytes that are packed into words, and others that SPIR-V lacks.

use super::Term;
use super::call::Call;
use crate::base::source::Span;
use crate::ir::Operator::*;
use crate::ir::Rvalue;
use crate::sema::{Checker, Outcome};
use crate::types::{Number, Scalar, Type};

impl Checker<'_> {
    fn counts(&mut self, counts: [u32; 4], span: Span) -> Outcome<Term> {
        self.assembled(Type::U32.with_rows(4), counts.map(Term::number).into(), span)
            .map(Term::Value)
    }

    /// The four bytes of a word, the lowest first, as `scalar`s of 32 bits.
    fn bytes(&mut self, word: Term, scalar: Type, span: Span) -> Outcome<Rvalue> {
        let word = Term::Value(self.implicit(word, Type::U32, span)?);
        let (copies, shifts) =
            (self.implicit(word, scalar.with_rows(4), span)?, self.counts([24, 16, 8, 0], span)?);
        let tops = self.calculate(copies, ShiftLeft, shifts, span)?;
        self.calculate(tops, ShiftRight, Term::number(24), span)
    }

    /// The sum of the products of two vectors, and `rest`.
    fn dot_and(&mut self, vectors: [Rvalue; 2], rest: Term, span: Span) -> Outcome<Term> {
        let rest = Term::Value(self.implicit(rest, vectors[0].ty.component(), span)?);
        let dot = self.formula("dot", "dot", &vectors, span)?;
        self.operate(Add, dot, rest, span)
    }

    /// `None` if there is no such function, or no such form of it.
    pub(super) fn packed_intrinsic(&mut self, name: &str, call: &Call) -> Outcome<Option<Term>> {
        let (span, words) = (call.span, Type::U32.with_rows(4));
        Ok(Some(match (name, call.arguments) {
            ("unpack_u8u32" | "unpack_s8s32" | "unpack_u8u16" | "unpack_s8s16", [word]) => {
                let is_signed = name.contains("_s");
                let bytes =
                    self.bytes(word.term, if is_signed { Type::I32 } else { Type::U32 }, span)?;
                let narrow = Scalar::integer(16, is_signed).filter(|_| name.ends_with("16"));
                Term::Value(self.builder.convert(
                    bytes,
                    narrow.map_or(bytes.ty, |scalar| words.with_scalar(scalar)),
                    span,
                )?)
            }
            ("pack_u8" | "pack_s8" | "pack_clamp_u8" | "pack_clamp_s8", [values]) => {
                let mut values = self.implicit(values.term, Type::I32.with_rows(4), span)?;
                if name.contains("clamp") {
                    let least = if name.ends_with("u8") { 0 } else { -128 };
                    let passed = [values, self.builder.i32(least), self.builder.i32(least + 255)];
                    values = self.row_value("clamp", &passed.map(Into::into), span)?;
                }
                let bytes = self.calculate(values, BitAnd, Term::number(255), span)?;
                let (bytes, weights) = (
                    self.builder.convert(bytes, words, span)?,
                    self.counts([1, 1 << 8, 1 << 16, 1 << 24], span)?,
                );
                let weights = self.fetch(weights, span)?;
                self.formula("dot", "dot", &[bytes, weights], span)?
            }
            ("dot4add_u8packed" | "dot4add_i8packed", [first, second, rest]) => {
                let scalar = if name.contains("_i") { Type::I32 } else { Type::U32 };
                let vectors =
                    [self.bytes(first.term, scalar, span)?, self.bytes(second.term, scalar, span)?];
                self.dot_and(vectors, rest.term, span)?
            }
            ("dot2add", [first, second, rest]) => {
                let vectors = [
                    self.implicit(first.term, Type::VEC2, span)?,
                    self.implicit(second.term, Type::VEC2, span)?,
                ];
                self.dot_and(vectors, rest.term, span)?
            }
            ("msad4", [reference, source, sums]) => {
                let (reference, sums) = (
                    self.bytes(reference.term, Type::U32, span)?,
                    self.implicit(sums.term, words, span)?,
                );
                let source = self.implicit(source.term, Type::U32.with_rows(2), span)?;
                self.masked_differences(reference, source, sums, span)?
            }
            ("AddUint64", [first, second])
                if let ty = self.type_of(first.term)
                    && matches!(ty.rows(), 2 | 4) =>
            {
                let ty = words.with_rows(ty.rows());
                let (first, second) =
                    (self.implicit(first.term, ty, span)?, self.implicit(second.term, ty, span)?);
                let sums = self.builder.binary(Add, first, second, span)?;
                let wrapped = self.builder.binary(Less, sums, first, span)?;
                let lows = self.scalars_of(wrapped, span)?;
                let carries = lows
                    .iter()
                    .step_by(2)
                    .flat_map(|&low| [Term::number(0), Term::Value(low)])
                    .collect();
                let carries = self.assembled(ty, carries, span)?;
                Term::Value(self.builder.binary(Add, sums, carries, span)?)
            }
            _ => return Ok(None),
        }))
    }

    /// Adds to each sum how far `reference`, where it is not zero, is from the bytes of `source` that start there.
    fn masked_differences(
        &mut self,
        reference: Rvalue,
        source: Rvalue,
        mut sums: Rvalue,
        span: Span,
    ) -> Outcome<Term> {
        let mut bytes = Vec::new();
        for word in self.scalars_of(source, span)? {
            let four = self.bytes(Term::Value(word), Type::U32, span)?;
            bytes.extend(self.scalars_of(four, span)?.into_iter().map(Term::Value));
        }
        for (position, wanted) in self.scalars_of(reference, span)?.into_iter().enumerate() {
            let found = self.assembled(
                Type::I32.with_rows(4),
                bytes[position..position + 4].to_vec(),
                span,
            )?;
            let wanted = Term::Value(self.builder.convert(wanted, Type::I32, span)?);
            let difference = self.calculate(found, Subtract, wanted, span)?;
            let difference = self.call_row("abs", &[difference.into()], span)?;
            let counted = self.pick(wanted, difference, Term::Literal(Number::Int(0)), span)?;
            sums = self.calculate(sums, Add, counted, span)?;
        }
        Ok(Term::Value(sums))
    }
}
