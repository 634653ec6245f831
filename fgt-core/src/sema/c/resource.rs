//! Descriptors, and the uniforms that stand in no block.

use super::Special;
use super::ast::{Declarator, Dimension};
use super::holder::Handle;
use super::layout::Settings;
use super::length::Indexing;
use super::link::Loose;
use crate::error;
use crate::ir::builder::not_constant;
use crate::ir::{Flags, Value, eval};
use crate::sema::ast::Name;
use crate::sema::scope::Meaning;
use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::{Length, Member, Type, TypeKind};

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
        self.c.has_guarded_images |= flags.has(Flags::READONLY.with(Flags::WRITEONLY))
            && self.builder.module.types.is_handle(ty);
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
        if let ([Dimension { length: None, .. }], None, true) =
            (dimensions, settings.qualifiers.binding, self.c.has_heaps)
        {
            settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::HEAP);
        }
        let mut handle = Handle { path: Vec::new(), lengths: Vec::new(), ty, span: name.span };
        for dimension in dimensions {
            handle.lengths.push(
                match (dimension.length, settings.qualifiers.flags.has(Flags::HEAP)) {
                    (Some(length), _) => self.length(length)?,
                    (None, false)
                        if handle.lengths.is_empty()
                            && let Indexing { is_computed: false, length } =
                                self.indexing(name) =>
                    {
                        Length::Fixed(length.max(1))
                    }
                    (None, _) => Length::Runtime,
                },
            );
            if handle.lengths.last() == Some(&Length::Fixed(0)) {
                return fail(error!(
                    InvalidType,
                    dimension.span, "an array needs at least one element"
                ));
            }
        }
        let whole = Operand::Place(self.add_global(
            name.symbol,
            name.span,
            ty,
            settings,
            handle.count()?,
        )?);
        Ok(if dimensions.len() > 1 {
            self.holder(None, vec![(handle, whole)])
        } else {
            Meaning::Operand(whole)
        })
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
                // It is for the host to write, which knows what it has specialized.
                let known = match value.value {
                    Value::Const(id) => eval::default(&mut self.builder.module, id),
                    _ => None,
                };
                (value.ty, Some(known.ok_or_else(|| not_constant(self.span(expr)))?))
            }
            None => (
                self.array_of_dimensions(base, dimensions)
                    .and_then(|ty| self.implicitly_sized(ty, name))?,
                None,
            ),
        };
        self.builder.data_type(ty, "a uniform", name.span)?;
        let mut handles = Vec::new();
        for handle in self.handles_of(ty) {
            let whole =
                handle.path.iter().fold(name.symbol, |outer, &field| self.joined(outer, field));
            let settings = Settings { space: settings.space, ..Settings::default() };
            let place =
                self.add_global(whole, handle.span, handle.ty, settings, handle.count()?)?;
            handles.push((handle, Operand::Place(place)));
        }
        // A struct of samplers alone has a member that stands nowhere in the source.
        let definition = self.builder.module.types.as_struct(base);
        let has_data = definition.is_none_or(|definition| !definition.members[0].span.is_none());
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
        Ok(if handles.is_empty() {
            Meaning::Special(data)
        } else {
            self.holder(Some(data), handles)
        })
    }
}
