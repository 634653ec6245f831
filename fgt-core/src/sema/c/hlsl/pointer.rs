//! `vk::BufferPointer`, which is the IR's buffer address.
//!
//! Its alignment is only a promise, and the IR asks no more than that of the scalars, so it is dropped.

use super::ast::Prefix;
use super::call::Call;
use super::{Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Layout, Space, Type, TypeKind};

/// What `State::pointers` calls a type, or a struct that is only announced.
fn key(pointee: Term) -> Option<u32> {
    match pointee {
        Term::Type(ty) => Some(ty.index() as u32),
        Term::Announced(position) => Some(!position),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.builder.module.types.kind(ty), TypeKind::Address(_))
    }

    pub(super) fn pointer_to(&mut self, pointee: Term, span: Span) -> Outcome<Type> {
        let pointee = self.as_type(pointee).map_or(pointee, Term::Type);
        let Some(key) = key(pointee) else {
            return fail(error!(
                WrongKindOfName,
                span,
                "expected a type, found {}",
                self.noun(pointee)
            ));
        };
        if let Some(known) = *self.hlsl.pointers.entry(key) {
            return Ok(self.builder.module.types.at(known as usize));
        }
        let layout = self.laid_out(Space::Storage, Type::U32, &Prefix::default()).layout;
        let pointer = self.builder.address_type(layout.unwrap_or(Layout::Std430), false);
        if let Term::Type(ty) = pointee {
            self.point(pointer, ty, span)?;
        }
        *self.hlsl.pointers.entry(key) = Some(pointer.index() as u32);
        Ok(pointer)
    }

    /// Gives any pointer to a struct that was `announced` the `ty` that this has become.
    pub(super) fn complete_pointer_to(
        &mut self,
        announced: Term,
        ty: Type,
        span: Span,
    ) -> Outcome<()> {
        let Some(known) = key(announced).and_then(|key| self.hlsl.pointers.entry(key).take())
        else {
            return Ok(());
        };
        *self.hlsl.pointers.entry(ty.index() as u32) = Some(known);
        self.point(self.builder.module.types.at(known as usize), ty, span)
    }

    fn point(&mut self, pointer: Type, pointee: Type, span: Span) -> Outcome<()> {
        if self.is_any_matrix(self.innermost(pointee)) {
            return fail(
                unsupported("a pointer to a matrix", span).help("make it a field of a struct"),
            );
        }
        self.builder.data_type(pointee, "what a pointer points to", span)?;
        self.check_contents(pointee, &Prefix::default(), true, span)?;
        Ok(self.builder.set_pointee(pointer, pointee, span)?)
    }

    /// `pointer.Get()`
    pub(super) fn pointee_of(&mut self, pointer: Term, span: Span) -> Outcome<Term> {
        let (address, first) = (self.fetch(pointer, span)?, self.builder.u32(0));
        let all = self.builder.dereference(address, span)?;
        Ok(Term::Place(self.builder.element(all, first, span)?))
    }

    /// A cast from a pointer or to one, by way of its 64 bits.
    pub(super) fn cast_pointer(&mut self, mut term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        if self.is_pointer(self.type_of(term)) {
            let pointer = self.fetch(term, span)?;
            term = Term::Value(self.builder.bitcast(pointer, Type::U64, span)?);
        }
        if !self.is_pointer(ty) {
            return self.implicit(term, ty, span);
        }
        let bits = self.implicit(term, Type::U64, span)?;
        Ok(self.builder.bitcast(bits, ty, span)?)
    }

    /// `vk::BufferPointer<T>(x)` or one of the pointer casts. A base starts where its struct does.
    pub(super) fn made_pointer(&mut self, call: &Call) -> Outcome<Option<Term>> {
        let ([pointee] | [pointee, _], [from]) = (call.template, call.arguments) else {
            return Ok(None);
        };
        let ty = self.pointer_to(*pointee, call.name.span)?;
        Ok(Some(Term::Value(self.cast(from.term, ty, from.span)?)))
    }
}
