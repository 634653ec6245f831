//! The methods and the elements of textures and typed buffers.

use super::call::Call;
use super::types::Class;
use super::{Given, Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::ir::builder::mismatch;
use crate::ir::{Argument, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Dimension, Image, Number, Type, TypeKind};

/// Whether it has levels.
fn has_levels(image: Image) -> bool {
    !image.storage
        && !image.multisampled
        && !matches!(image.dimension, Dimension::Buffer | Dimension::Subpass)
}

impl Checker<'_> {
    /// The IR's value for a texture, a sampler or an acceleration structure.
    pub(super) fn descriptor(&mut self, term: Term, span: Span) -> Outcome<Rvalue> {
        let place = self.resource_place(term, span)?;
        Ok(self.builder.load(place, span)?)
    }

    fn image_of(&self, texture: Term) -> Outcome<(Image, Type)> {
        match self.class_of(self.type_of(texture)) {
            Some((Class::Texture(image), element)) => Ok((image, element)),
            _ => Err(REPORTED),
        }
    }

    pub(super) fn read_texel(&mut self, texture: Term, at: Rvalue, span: Span) -> Outcome<Rvalue> {
        let ((image, element), mut passed) =
            (self.image_of(texture)?, vec![self.descriptor(texture, span)?.into(), at.into()]);
        if has_levels(image) || image.multisampled {
            passed.push(self.builder.i32(0).into());
        }
        let texel =
            self.call_row(if image.storage { "image_load" } else { "texel_fetch" }, &passed, span)?;
        self.implicit(texel, element, span)
    }

    pub(super) fn write_texel(
        &mut self,
        texture: Term,
        at: Rvalue,
        value: Rvalue,
        span: Span,
    ) -> Outcome<()> {
        let image = self.image_of(texture)?.0;
        if !image.storage {
            return fail(
                error!(NotAssignable, span, "cannot write to {}", self.noun(texture))
                    .help("only a type whose name starts with `RW` can be written"),
            );
        }
        let mut parts = vec![value];
        parts.resize(
            5 - value.ty.rows() as usize,
            self.builder.filled(value.ty.component(), Number::Int(0)),
        );
        let (texel, handle) = (
            self.builder.construct(Type::of(image.texel).with_rows(4), &parts, span)?,
            self.descriptor(texture, span)?,
        );
        let mut passed = vec![handle.into(), at.into(), texel.into()];
        if image.multisampled {
            passed.insert(2, self.builder.i32(0).into());
        }
        self.call_row("image_store", &passed, span).map(drop)
    }

    fn argument_as(&mut self, given: &Given, scalar: Type, count: u32) -> Outcome<Argument> {
        self.implicit(given.term, scalar.with_rows(count), given.span).map(Argument::Value)
    }

    /// An offset, unless it is known to be zero.
    fn offset(&mut self, given: Option<&Given>, image: Image) -> Outcome<Option<Argument>> {
        let Some(given) = given else { return Ok(None) };
        let offset = self.implicit(given.term, Type::I32.with_rows(image.axes()), given.span)?;
        let is_zero =
            self.builder.known(offset).is_some_and(|id| self.builder.module.constants.is_zero(id));
        Ok((!is_zero).then_some(offset.into()))
    }

    fn combined(&mut self, texture: Term, image: Image, sampler: &Given) -> Outcome<Argument> {
        let ty = self.type_of(sampler.term);
        let (Some((Class::Sampler { .. }, _)), true) =
            (self.class_of(ty), self.innermost(ty) == ty)
        else {
            return fail(mismatch("a sampler", &self.noun(sampler.term), sampler.span));
        };
        if !image.exists(true) {
            return fail(error!(
                InvalidArgument,
                sampler.span,
                "{} cannot compare depths",
                self.noun(texture)
            ));
        }
        let parts =
            [self.descriptor(texture, sampler.span)?, self.descriptor(sampler.term, sampler.span)?];
        let ty = self.builder.module.types.opaque(TypeKind::SampledImage(image));
        Ok(self.builder.construct(ty, &parts, sampler.span)?.into())
    }

    /// Calls a row, or with a `status` its sparse form. `last` comes after that form's texel.
    fn read_image(
        &mut self,
        row: &str,
        mut passed: Vec<Argument>,
        last: Option<Argument>,
        status: Option<(&Given, Type)>,
        span: Span,
    ) -> Outcome<Term> {
        let Some((status, ty)) = status else {
            passed.extend(last);
            return self.call_row(row, &passed, span);
        };
        let texel = self.builder.variable(ty, span)?;
        passed.push(texel.into());
        passed.extend(last);
        let code = self.call_row(&format!("sparse_{row}"), &passed, span)?;
        self.put(status.target, code, status.span)?;
        self.settled(Term::Place(texel), span)
    }

    /// `None` if there is no such method.
    pub(super) fn texture_method(
        &mut self,
        texture: Term,
        image: Image,
        element: Type,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (name, span) = (self.text(call.name.symbol).to_owned(), call.span);
        let texel = match (&*name, call.arguments) {
            ("SubpassLoad", [] | [_])
                if image.dimension == Dimension::Subpass
                    && call.arguments.len() == usize::from(image.multisampled) =>
            {
                let mut passed = vec![self.descriptor(texture, span)?.into()];
                if let [sample] = call.arguments {
                    passed.push(self.argument_as(sample, Type::I32, 1)?);
                }
                Some(self.call_row("subpass_load", &passed, span)?)
            }
            _ if image.dimension == Dimension::Subpass => None,
            ("GetDimensions", outputs) => return self.dimensions_of(texture, image, outputs, span),
            ("GetSamplePosition", [sample]) if image.multisampled && !image.storage => {
                return self.sample_position(texture, sample.term, span).map(Some);
            }
            ("Load", [at, rest @ ..]) if image.dimension != Dimension::Cube => {
                self.load_texel(texture, image, at, rest, span)?
            }
            _ if !has_levels(image) => None,
            ("CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped", [sampler, at]) => {
                let passed = [
                    self.combined(texture, image, sampler)?,
                    self.argument_as(at, Type::F32, image.axes())?,
                ];
                let both = self.row_value("texture_query_lod", &passed, span)?;
                return Ok(Some(Term::Value(self.builder.extract(
                    both,
                    name.ends_with("clamped").into(),
                    span,
                )?)));
            }
            (_, [_, _, ..]) if let Some(kind) = name.strip_prefix("Gather") => {
                let texels = self.gather(texture, image, kind, call)?;
                return texels
                    .map(|texels| {
                        self.implicit(texels, element.with_rows(4), span).map(Term::Value)
                    })
                    .transpose();
            }
            (_, [_, _, ..]) if let Some(kind) = name.strip_prefix("Sample") => {
                match self.sample_with_offset(texture, image, kind, call)? {
                    depth if kind.starts_with("Cmp") => return Ok(depth),
                    color => color,
                }
            }
            _ => None,
        };
        texel.map(|texel| self.implicit(texel, element, span).map(Term::Value)).transpose()
    }

    fn load_texel(
        &mut self,
        texture: Term,
        image: Image,
        at: &Given,
        mut rest: &[Given],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let count = image.axes() + u32::from(image.arrayed);
        let whole = self.implicit(
            at.term,
            Type::I32.with_rows(count + u32::from(has_levels(image))),
            at.span,
        )?;
        let mut passed = vec![
            self.descriptor(texture, span)?.into(),
            self.implicit(Term::Value(whole), Type::I32.with_rows(count), span)?.into(),
        ];
        let mut offset = None;
        if has_levels(image) {
            passed.push(self.builder.extract(whole, count, span)?.into());
            offset = self.offset(rest.split_off_first(), image)?;
        } else if image.multisampled {
            let Some(sample) = rest.split_off_first() else { return Ok(None) };
            passed.push(self.argument_as(sample, Type::I32, 1)?);
            offset = self.offset(rest.split_off_first(), image)?;
        }
        // Adding the offset lets it be any value, and serves multisampled textures too.
        if let (Some(Argument::Value(offset)), Argument::Value(position)) = (offset, passed[1]) {
            let parts = [offset, self.builder.i32(0)];
            let offset = self.builder.construct(
                position.ty,
                &parts[..1 + usize::from(image.arrayed)],
                span,
            )?;
            passed[1] =
                self.builder.binary(crate::ir::Operator::Add, position, offset, span)?.into();
        }
        if rest.len() > 1 {
            return Ok(None);
        }
        let status = rest.first().zip(Some(Type::of(image.texel).with_rows(4)));
        self.read_image(
            if image.storage { "image_load" } else { "texel_fetch" },
            passed,
            None,
            status,
            span,
        )
        .map(Some)
    }

    /// `kind` is what follows `Sample`.
    pub(super) fn sample(
        &mut self,
        texture: Term,
        mut image: Image,
        kind: &str,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (mut rest, span, count) =
            (&call.arguments[2..], call.span, image.axes() + u32::from(image.arrayed));
        image.shadow = kind.starts_with("Cmp");
        let mut passed = vec![self.combined(texture, image, &call.arguments[0])?];
        let at = self.implicit(
            call.arguments[1].term,
            Type::F32.with_rows(count),
            call.arguments[1].span,
        )?;
        if image.shadow {
            let Some(depth) = rest.split_off_first() else { return Ok(None) };
            let depth = self.implicit(depth.term, Type::F32, depth.span)?;
            match count {
                4 => passed.extend([Argument::Value(at), depth.into()]),
                1 => {
                    passed.push(self.builder.construct(Type::VEC3, &[at, at, depth], span)?.into())
                }
                _ => passed.push(
                    self.builder
                        .construct(Type::F32.with_rows(count + 1), &[at, depth], span)?
                        .into(),
                ),
            }
        } else {
            passed.push(at.into());
        }
        let (mut row, mut bias) = (String::from("texture"), None);
        match (kind.trim_start_matches("Cmp"), rest) {
            ("", _) => {}
            ("LevelZero", _) if image.shadow => {
                row += "_lod";
                passed.push(self.builder.f32(0.0).into());
            }
            ("Level", [level, after @ ..]) => {
                (row, rest) = (row + "_lod", after);
                passed.push(self.argument_as(level, Type::F32, 1)?);
            }
            ("Bias", [amount, after @ ..]) => {
                (bias, rest) = (Some(self.argument_as(amount, Type::F32, 1)?), after)
            }
            ("Grad", [dx, dy, after @ ..]) => {
                (row, rest) = (row + "_grad", after);
                passed.extend([
                    self.argument_as(dx, Type::F32, image.axes())?,
                    self.argument_as(dy, Type::F32, image.axes())?,
                ]);
            }
            _ => return Ok(None),
        }
        let has_level = row.ends_with("lod");
        if image.dimension != Dimension::Cube
            && let Some(offset) = self.offset(rest.split_off_first(), image)?
        {
            row += "_offset";
            passed.push(offset);
        }
        if !has_level && let Some(clamp) = rest.split_off_first() {
            row += "_clamp";
            passed.push(self.argument_as(clamp, Type::F32, 1)?);
        }
        if rest.len() > 1 {
            return Ok(None);
        }
        let ty = if image.shadow { Type::F32 } else { Type::of(image.texel).with_rows(4) };
        self.read_image(&row, passed, bias, rest.first().zip(Some(ty)), span).map(Some)
    }

    /// `kind` is what follows `Gather`.
    fn gather(
        &mut self,
        texture: Term,
        mut image: Image,
        kind: &str,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (mut rest, span) = (&call.arguments[2..], call.span);
        image.shadow = kind.starts_with("Cmp");
        let component = match (kind.trim_start_matches("Cmp"), image.shadow) {
            _ if !matches!(image.dimension, Dimension::D2 | Dimension::Cube) => return Ok(None),
            ("" | "Red", true) => None,
            ("" | "Red", _) => Some(0),
            ("Green" | "Blue" | "Alpha", true) => {
                return fail(
                    unsupported(&format!("`Gather{kind}`"), call.name.span)
                        .note("Vulkan compares only the first component"),
                );
            }
            ("Green", _) => Some(1),
            ("Blue", _) => Some(2),
            ("Alpha", _) => Some(3),
            _ => return Ok(None),
        };
        let mut passed = vec![
            self.combined(texture, image, &call.arguments[0])?,
            self.argument_as(
                &call.arguments[1],
                Type::F32,
                image.axes() + u32::from(image.arrayed),
            )?,
        ];
        if image.shadow {
            let Some(depth) = rest.split_off_first() else { return Ok(None) };
            passed.push(self.argument_as(depth, Type::F32, 1)?);
        }
        let mut row = "texture_gather";
        if let Some((four, after)) = rest.split_at_checked(4) {
            let mut offsets = Vec::new();
            for offset in four {
                offsets.push(self.implicit(offset.term, Type::I32.with_rows(2), offset.span)?);
            }
            if after.is_empty()
                && offsets.iter().any(|&offset| self.builder.known(offset).is_none())
            {
                return self.gather_apart(&passed, &offsets, component, span).map(Some);
            }
            let ty = self.builder.array_type(offsets[0].ty, 4, span)?;
            passed.push(self.builder.construct(ty, &offsets, span)?.into());
            (row, rest) = ("texture_gather_offsets", after);
        } else if image.dimension != Dimension::Cube
            && let Some(offset) = self.offset(rest.split_off_first(), image)?
        {
            row = "texture_gather_offset";
            passed.push(offset);
        }
        if rest.len() > 1 {
            return Ok(None);
        }
        let component = component.map(|component| self.builder.i32(component).into());
        self.read_image(
            row,
            passed,
            component,
            rest.first().zip(Some(Type::of(image.texel).with_rows(4))),
            span,
        )
        .map(Some)
    }

    fn dimensions_of(
        &mut self,
        texture: Term,
        image: Image,
        mut outputs: &[Given],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let count = (image.axes() + u32::from(image.arrayed)
            - u32::from(image.dimension == Dimension::Cube)) as usize;
        let mut passed = vec![self.descriptor(texture, span)?.into()];
        let last = match outputs.split_first() {
            Some((level, rest)) if has_levels(image) && rest.len() == count + 1 => {
                passed.push(self.argument_as(level, Type::I32, 1)?);
                outputs = rest;
                Some("texture_query_levels")
            }
            _ if outputs.len() != count + usize::from(image.multisampled) => return Ok(None),
            _ => {
                passed.extend(has_levels(image).then(|| Argument::Value(self.builder.i32(0))));
                image.multisampled.then_some("texture_samples")
            }
        };
        let size = self.row_value(
            if image.storage { "image_size" } else { "texture_size" },
            &passed,
            span,
        )?;
        let mut values = self.scalars_of(size, span)?;
        if let Some(row) = last {
            values.push(self.row_value(row, &passed[..1], span)?);
        }
        for (output, value) in outputs.iter().zip(values) {
            self.put(output.target, Term::Value(value), output.span)?;
        }
        Ok(Some(Term::Void))
    }
}
