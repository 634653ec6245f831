//! The offsets of samples that are not constants, and the positions of a pixel's samples.
//!
//! Vulkan needs a constant where HLSL also takes a parameter, or the index of an unrolled loop.

use super::call::Call;
use super::choice::Choice;
use super::{Term, unsupported};
use crate::base::source::Span;
use crate::ir::Operator::*;
use crate::ir::{Argument, Rvalue};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Dimension, Image, Number, Type};

/// The standard patterns in sixteenths of a pixel, x and then y. That of N samples starts at sample N.
const PATTERNS: [i8; 64] = [
    0, 0, 0, 0, 4, 4, -4, -4, -2, -6, 6, -2, -6, 2, 2, 6, 1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7,
    -1, 3, 7, 7, -7, 1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6,
    -6, 4, -8, 0, 7, -4, 6, 7, -7, -8,
];

impl Checker<'_> {
    /// As `sample`, whatever the offset.
    pub(super) fn sample_with_offset(
        &mut self,
        texture: Term,
        image: Image,
        kind: &str,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (span, mode, first) =
            (call.span, kind.trim_start_matches("Cmp"), 2 + usize::from(kind.starts_with("Cmp")));
        let position = first
            + match mode {
                "Level" | "Bias" => 1,
                "Grad" => 2,
                _ => 0,
            };
        let Some(given) =
            call.arguments.get(position).filter(|_| image.dimension != Dimension::Cube)
        else {
            return self.sample(texture, image, kind, call);
        };
        let offset = self.implicit(given.term, Type::I32.with_rows(image.axes()), given.span)?;
        if self.builder.known(offset).is_some() {
            return self.sample(texture, image, kind, call);
        }
        let mut arguments = call.arguments.to_vec();
        let level = self.implicit(arguments[first].term, Type::F32, span)?;
        if mode == "LevelZero"
            || mode == "Level" && self.builder.number(level) == Some(Number::Float(0.0))
        {
            arguments[1].term = self.moved(texture, image, arguments[1].term, offset, span)?;
            arguments[position].term = Term::number(0);
            return self.sample(texture, image, kind, &Call { arguments: &arguments, ..*call });
        }
        if image.axes() == 3 {
            return fail(unsupported(
                "sampling the levels of a 3D texture with an offset that is not a constant",
                given.span,
            ));
        }
        // How far a texel is depends on the level, so each offset from -8 to 7 gets a sample of its own.
        let (digits, mut cases) =
            (self.calculate(offset, BitAnd, Term::number(15), span)?, Vec::new());
        let mut which = self.builder.u32(0);
        for (axis, digit) in self.scalars_of(digits, span)?.into_iter().enumerate() {
            let part =
                self.operate(ShiftLeft, Term::Value(digit), Term::number(4 * axis as u32), span)?;
            which = self.calculate(which, BitOr, part, span)?;
        }
        for number in 0..1u32 << (4 * image.axes()) {
            let signed = |axis: u32| {
                Term::Literal(Number::Int(i128::from((number >> (4 * axis) & 15) ^ 8) - 8))
            };
            cases.push((
                number,
                Term::Value(self.assembled(
                    offset.ty,
                    (0..image.axes()).map(signed).collect(),
                    span,
                )?),
            ));
        }
        let choice = self.add_choice(Choice { which, cases });
        self.with_chosen(choice, span, &mut |this, offset| {
            arguments[position].term = offset;
            let texel =
                this.sample(texture, image, kind, &Call { arguments: &arguments, ..*call })?;
            texel.ok_or_else(|| this.no_such_form(call).into())
        })
        .map(Some)
    }

    /// A gather with four offsets, of which Vulkan takes only one that is not a constant.
    pub(super) fn gather_apart(
        &mut self,
        before: &[Argument],
        offsets: &[Rvalue],
        component: Option<i32>,
        span: Span,
    ) -> Outcome<Term> {
        let mut texels = Vec::new();
        for &offset in offsets {
            let mut passed = [before, &[offset.into()]].concat();
            passed.extend(component.map(|component| Argument::Value(self.builder.i32(component))));
            let four = self.row_value("texture_gather_offset", &passed, span)?;
            texels.push(self.builder.extract(four, 3, span)?);
        }
        Ok(Term::Value(self.builder.construct(texels[0].ty.with_rows(4), &texels, span)?))
    }

    /// Coordinates that are `offset` texels of level 0 further on.
    fn moved(
        &mut self,
        texture: Term,
        image: Image,
        at: Term,
        offset: Rvalue,
        span: Span,
    ) -> Outcome<Term> {
        let passed = [self.descriptor(texture, span)?.into(), self.builder.i32(0).into()];
        let (size, floats) =
            (self.call_row("texture_size", &passed, span)?, Type::F32.with_rows(image.axes()));
        let size = Term::Value(self.implicit(size, floats, span)?);
        let mut parts = vec![Term::Value(self.calculate(offset, Divide, size, span)?)];
        parts.extend(image.arrayed.then_some(Term::number(0)));
        let step =
            self.assembled(floats.with_rows(image.axes() + u32::from(image.arrayed)), parts, span)?;
        let at = self.implicit(at, step.ty, span)?;
        Ok(Term::Value(self.builder.binary(Add, at, step, span)?))
    }

    /// How far a sample is from the centre of its pixel, or zero if there is no such sample.
    pub(super) fn sample_position(
        &mut self,
        texture: Term,
        sample: Term,
        span: Span,
    ) -> Outcome<Term> {
        let (texture, sample) =
            (self.descriptor(texture, span)?, self.implicit(sample, Type::U32, span)?);
        let count = self.call_row("texture_samples", &[texture.into()], span)?;
        let (exists, index) =
            (self.calculate(sample, Less, count, span)?, self.calculate(sample, Add, count, span)?);
        let is_listed = self.calculate(index, Less, Term::number(32), span)?;
        let exists = self.builder.binary(And, exists, is_listed, span)?;
        let index = self.pick(Term::Value(exists), Term::Value(index), Term::number(0), span)?;
        let ty = self.builder.array_type(Type::VEC2, 32, span)?;
        let table = PATTERNS.map(|step| Term::Literal(Number::Float(f64::from(step) / 16.0)));
        let table = self.assembled(ty, table.into(), span)?;
        self.element_of(Term::Value(table), index, span, span)
    }
}
