//! Uniforms that Vulkan cannot have as GLSL declares them: loose ones, structs that hold samplers, and
//! arrays of arrays of descriptors.

use super::Special;
use super::ast::{CExpr, Declarator, Dimension};
use super::layout::Settings;
use super::link::Loose;
use super::types::Indexing;
use crate::error;
use crate::ir::builder::not_constant;
use crate::ir::{Argument, Callee, Flags, Lvalue, Operator};
use crate::sema::ast::{Argument as Written, Expr, ExprId, ExprKind, Name};
use crate::sema::scope::Meaning;
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Length, Member, Number, Type, TypeKind};

impl Checker<'_> {
    /// A texture, an image, a sampler or a buffer, or an array of them. That has one dimension in
    /// Vulkan, so several are laid end to end.
    pub(super) fn resource(
        &mut self,
        name: Name,
        ty: Type,
        dimensions: &[Dimension],
        mut settings: Settings,
    ) -> Outcome<Meaning> {
        let flags = &mut settings.qualifiers.flags;
        // `nonprivate` can stand on a texture, which nothing writes.
        if matches!(self.builder.module.types.kind(ty), TypeKind::SampledImage(image) | TypeKind::Image(image) if !image.storage)
        {
            *flags = flags.without(Flags::COHERENT);
        }
        if let TypeKind::Image(image) = self.builder.module.types.kind(ty)
            && image.dimension == crate::types::Dimension::Subpass
            && settings.qualifiers.input_attachment_index.is_none()
            && !(self.c.is_attachment_index_optional && dimensions.is_empty())
        {
            let error = error!(
                MissingModifier,
                name.span,
                "`{}` has no `input_attachment_index`",
                self.text(name.symbol)
            );
            return fail(error.help("add `layout(input_attachment_index = 0)`"));
        }
        let flags = settings.qualifiers.flags;
        let mut count = match dimensions.first() {
            None => None,
            Some(Dimension { length: Some(length), .. }) => Some(self.length(*length)?),
            Some(_) => Some(match self.indexing(name) {
                Indexing { is_computed: false, length, .. } if !flags.has(Flags::HEAP) => {
                    Length::Fixed(length.max(1))
                }
                _ => Length::Runtime,
            }),
        };
        let mut inner = Vec::new();
        for &Dimension { length, span } in dimensions.iter().skip(1) {
            let (Some(length), false) = (length, matches!(count, Some(Length::Specialized(_))))
            else {
                return fail(error!(
                    InvalidType,
                    span, "an array of arrays of descriptors needs plain lengths"
                ));
            };
            let length = self.known_size(length)?;
            if length == 0 {
                return fail(error!(InvalidType, span, "an array needs at least one element"));
            }
            if let Some(Length::Fixed(count)) = &mut count {
                *count = count.saturating_mul(length);
            }
            inner.push(length);
        }
        let place = self.add_global(name.symbol, name.span, ty, settings, count)?;
        self.c.has_nested_descriptors |= !inner.is_empty();
        Ok(if inner.is_empty() {
            Meaning::Operand(Operand::Place(place))
        } else {
            Meaning::Special(self.add_special(Special::Nested(place, inner)))
        })
    }

    /// The descriptor that `expr` picks, if it indexes every dimension of such an array.
    pub(in crate::sema) fn nested_descriptor(&mut self, expr: &Expr) -> Option<Outcome<Operand>> {
        let (mut indices, mut base) = (Vec::new(), expr);
        while let (true, &ExprKind::Index(array, index)) =
            (self.c.has_nested_descriptors, &base.kind)
        {
            indices.push(index);
            base = self.expr(array);
        }
        let ExprKind::Name(name) = base.kind else { return None };
        let Meaning::Special(special) = self.bindings[self.find(name.symbol)? as usize].meaning
        else {
            return None;
        };
        let Special::Nested(place, inner) = &self.c.specials[special as usize] else { return None };
        let (place, inner) = (*place, inner.clone());
        (indices.len() == inner.len() + 1).then(|| self.flat_element(place, &inner, &indices))
    }

    /// `indices` are last first.
    fn flat_element(
        &mut self,
        array: Lvalue,
        inner: &[u32],
        indices: &[ExprId],
    ) -> Outcome<Operand> {
        let (mut flat, mut span) = (self.builder.u32(0), crate::Span::NONE);
        for (position, &index) in indices.iter().rev().enumerate() {
            let value;
            (value, span) = (self.value(index)?, self.span(index));
            if position > 0 {
                let length = inner[position - 1];
                if matches!(self.builder.number(value), Some(Number::Int(known)) if !(0..length.into()).contains(&known))
                {
                    return fail(error!(
                        InvalidIndex,
                        span,
                        "the indices here are 0 to {}",
                        length - 1
                    ));
                }
                let length = self.builder.u32(length);
                flat = self.builder.binary(Operator::Multiply, flat, length, span)?;
            }
            let value = self.coerce(Operand::Value(value), Type::U32, span)?;
            flat = self.builder.binary(Operator::Add, flat, value, span)?;
        }
        Ok(Operand::Place(self.builder.element(array, flat, span)?))
    }

    /// A uniform outside a block. Its data joins the block that gathers all such, and each sampler
    /// in it becomes a resource of its own.
    pub(super) fn loose_uniform(
        &mut self,
        declarator: &Declarator,
        base: Type,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        let name = declarator.name;
        let (ty, default) = match declarator.value {
            Some(expr) => {
                let value = self.initial_value(expr, base, dimensions)?;
                (
                    value.ty,
                    Some(self.builder.known(value).ok_or_else(|| not_constant(self.span(expr)))?),
                )
            }
            None => (
                self.array_of_dimensions(base, dimensions)
                    .and_then(|ty| self.implicitly_sized(ty, name))?,
                None,
            ),
        };
        self.builder.data_type(ty, "a uniform", name.span)?;
        let (mut parts, count) =
            (Vec::new(), self.builder.module.types.as_array(ty).map(|array| array.length));
        for Member { name: field, ty: handle, span, .. } in self.handles_of(base).to_vec() {
            let own = self.builder.module.types.as_array(handle);
            if dimensions.len() + usize::from(own.is_some()) > 1 {
                return fail(error!(
                    InvalidType,
                    span, "the samplers in a struct can have only one dimension in all"
                ));
            }
            let (field, count) =
                (field.unwrap_or(name.symbol), count.or(own.map(|array| array.length)));
            let (whole, handle) =
                (self.joined(name.symbol, field), own.map_or(handle, |array| array.element));
            let settings = Settings { space: settings.space, ..Settings::default() };
            parts.push((
                field,
                Operand::Place(self.add_global(whole, span, handle, settings, count)?),
            ));
        }
        let has_data = self
            .builder
            .module
            .types
            .as_struct(base)
            .is_none_or(|definition| definition.members[0].name.is_some());
        let data = if has_data {
            let (relaxed, row_major) =
                (settings.qualifiers.flags.has(Flags::RELAXED), settings.row_major == Some(true));
            let member =
                Member { relaxed, row_major, ..Member::new(Some(name.symbol), ty, name.span) };
            self.c.loose.push(Loose { member, default });
            Special::Loose(self.c.loose.len() as u32 - 1)
        } else {
            Special::Rest(Operand::Value(self.builder.zero(ty, name.span)?))
        };
        let data = self.add_special(data);
        Ok(Meaning::Special(if parts.is_empty() {
            data
        } else {
            self.add_special(Special::Group(parts, Some(data)))
        }))
    }

    /// Adds the textures and samplers of the structs among a call's arguments.
    pub(in crate::sema) fn pass_handles(
        &mut self,
        callee: Callee,
        written: &[Written],
        passed: &mut Vec<Argument>,
    ) -> Outcome<()> {
        if self.builder.function_type(callee)?.parameters.len() == written.len() {
            return Ok(());
        }
        for (position, argument) in written.iter().enumerate() {
            let span = self.span(argument.value);
            for field in self.handles_of(passed[position].ty()).to_vec() {
                let field = Name { symbol: field.name.ok_or(REPORTED)?, span };
                // An index is evaluated again for each.
                let handle = self
                    .is_repeatable(argument.value)
                    .then(|| self.group_member(argument.value, field, span));
                passed.push(match handle.flatten().transpose()? {
                    Some(Operand::Place(place)) => Argument::Place(place),
                    Some(Operand::Value(value)) => Argument::Value(value),
                    _ => return fail(error!(InvalidArgument, span, "a struct that holds a sampler must be a uniform or a parameter, with a plain index at most")),
                });
            }
        }
        Ok(())
    }

    fn is_repeatable(&self, expr: ExprId) -> bool {
        match self.expr(expr).kind {
            ExprKind::Name(_) | ExprKind::C(CExpr::Number(..)) => true,
            ExprKind::Field(base, _) => self.is_repeatable(base),
            ExprKind::Binary(_, left, _)
                if matches!(self.expr(left).kind, ExprKind::Binary(..)) =>
            {
                false
            }
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
                self.is_repeatable(left) && self.is_repeatable(right)
            }
            _ => false,
        }
    }
}
