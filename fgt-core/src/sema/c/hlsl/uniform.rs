//! The uniforms of a `cbuffer`, and those that stand in none.

use super::ast::{Declaration, Declarator, Item, Prefix, word};
use super::resource::Slot;
use super::selection::Part;
use super::{Term, unsupported};
use crate::error;
use crate::ir::Flags;
use crate::sema::ast::Name;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Member, Space, Struct, Type};

impl<'a> Checker<'a> {
    /// The member that holds a uniform, and the uniform's own type.
    pub(super) fn uniform_member(
        &mut self,
        declaration: &'a Declaration,
        declarator: &Declarator,
    ) -> Outcome<(Member, Type)> {
        if let Some(width) = declarator.width {
            return fail(unsupported("a bit-field outside a struct", self.span(width)));
        }
        if let Some(value) = declarator.value {
            let warning = error!(
                InvalidModifier,
                self.span(value),
                "`{}` is a uniform, so only the host gives it a value",
                self.text(declarator.name.symbol)
            );
            self.report.add(
                warning
                    .label("this is ignored")
                    .help("for a constant, write `static const`")
                    .warning(),
            );
        }
        let (member, ty) = self.data_member(declaration, declarator)?;
        self.check_contents(ty, &declaration.prefix, true, member.span).map(|()| (member, ty))
    }

    pub(super) fn uniform_term(&mut self, term: Term, member: &Member, ty: Type) -> Term {
        if member.ty == ty { term } else { self.selection(term, Part::Line, ty) }
    }

    /// The struct of these members in the order of their offsets, and where each has gone.
    fn packed_struct(&mut self, name: Name, members: Vec<Member>) -> Outcome<(Type, Vec<u32>)> {
        let mut order: Vec<(u32, u32)> =
            members.iter().map(|member| member.offset.unwrap_or(u32::MAX)).zip(0..).collect();
        crate::base::sort::sort(&mut order);
        let mut positions = vec![0; members.len()];
        for (position, &(_, written)) in order.iter().enumerate() {
            positions[written as usize] = position as u32;
        }
        let sorted = order.iter().map(|&(_, written)| members[written as usize].clone()).collect();
        Ok((self.builder.add_struct(Struct::new(Some(name.symbol), sorted, name.span))?, positions))
    }

    pub(super) fn constant_buffer(
        &mut self,
        prefix: &'a Prefix,
        head: &Declarator,
        items: &'a [Item],
    ) -> Outcome<()> {
        self.check_attributes(prefix)?;
        let (mut members, mut names, mut follows_empty) = (Vec::new(), Vec::new(), false);
        let first = self.hlsl.resources.len();
        for item in items {
            match item {
                Item::Declaration(fields)
                    if !fields.prefix.has(word::STATIC | word::TYPEDEF | word::SHARED)
                        && !self
                            .written_type(fields.ty)
                            .is_ok_and(|ty| self.holds_resources(ty)) =>
                {
                    for field in &fields.declarators {
                        let member = self.uniform_member(fields, field);
                        match self.recover(member) {
                            Some((_, ty)) if self.is_empty_struct(ty) => {
                                follows_empty = true;
                                let nothing = self.builder.zero(ty, field.name.span)?;
                                self.define_name(field.name, Term::Value(nothing), Origin::Global)?
                            }
                            Some((mut member, ty)) => {
                                member.follows_empty = std::mem::take(&mut follows_empty);
                                members.push(member.clone());
                                names.push((field.name, member, ty));
                            }
                            None => self.define_name(field.name, Term::Poisoned, Origin::Global)?,
                        }
                    }
                }
                _ => self.hlsl_items(std::slice::from_ref(item)),
            }
        }
        if members.is_empty() {
            self.share_register(first, head.register);
            return Ok(());
        }
        let block = self.packed_struct(head.name, members).and_then(|(ty, positions)| {
            let mut declaration = self.laid_out(Space::Uniform, ty, prefix);
            if self.attribute(prefix, "vk::push_constant").is_some()
                || self.attribute(prefix, "vk::shader_record_ext").is_some()
            {
                let space = if self.attribute(prefix, "vk::push_constant").is_some() {
                    Space::PushConstant
                } else {
                    Space::ShaderRecord
                };
                return Ok((
                    self.builder.global_named(
                        head.name.symbol,
                        &self.laid_out(space, ty, prefix),
                        head.name.span,
                    )?,
                    positions,
                ));
            }
            if prefix.has(word::TEXTURE_BUFFER) {
                declaration = self.laid_out(Space::Storage, ty, prefix).flags(Flags::READONLY);
            }
            Ok((
                self.add_resource(
                    prefix,
                    head.name,
                    Slot::Declared(head.register, 0),
                    declaration,
                )?,
                positions,
            ))
        });
        let block = self.recover(block);
        for (at, (name, member, ty)) in names.into_iter().enumerate() {
            let term = block.as_ref().map_or(Term::Poisoned, |(place, positions)| {
                self.uniform_term(Term::Member(*place, positions[at]), &member, ty)
            });
            let defined = self.define_name(name, term, Origin::Global);
            self.recover(defined);
        }
        Ok(())
    }

    /// Declares the buffer of the uniforms that stand in none.
    pub(super) fn gather_globals(&mut self) -> Outcome<()> {
        let members = std::mem::take(&mut self.hlsl.loose);
        let Some(span) = members.first().map(|first| first.span) else { return Ok(()) };
        let symbol = self.builder.module.names.intern("Globals");
        let (ty, positions) = self.packed_struct(Name { symbol, span }, members)?;
        let place = self.builder.global(
            "globals",
            self.laid_out(Space::Uniform, ty, &Prefix::default()),
            span,
        )?;
        self.hlsl.loose_block = Some((place, positions));
        for resource in &mut self.hlsl.resources {
            resource.place.get_or_insert(place);
        }
        Ok(())
    }
}
