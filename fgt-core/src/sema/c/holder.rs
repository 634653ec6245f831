//! Descriptors that GLSL keeps where Vulkan cannot: in structs, and in arrays of arrays.
//!
//! Each descriptor of a struct becomes a resource or a parameter of its own, which the path of fields
//! finds. All the arrays along that path are laid end to end, row after row.

use super::Special;
use super::ast::CExpr;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Argument, Callee, Lvalue, Operator};
use crate::sema::ast::{Argument as Written, Expr, ExprId, ExprKind};
use crate::sema::scope::Meaning;
use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::{Array, Length, Member, Number, Type};

/// The most that one struct can hold at all depths. Nesting could double them without end.
const MOST_HANDLES: usize = 1024;

/// A texture, sampler or image inside a type.
#[derive(Clone)]
pub struct Handle {
    pub path: Vec<Symbol>,
    /// The arrays on the way to it, outermost first.
    pub lengths: Vec<Length>,
    /// The type of one descriptor.
    pub ty: Type,
    pub span: Span,
}

/// What a variable or parameter with such descriptors stands for.
pub struct Holder {
    /// The special that has the rest of its struct.
    pub data: Option<u32>,
    /// Each with its descriptor, or its one array of them.
    pub handles: Vec<(Handle, Operand)>,
}

impl Handle {
    /// The length of its one array, if it is in any.
    pub fn count(&self) -> Outcome<Option<Length>> {
        let mut product = 1u32;
        for (position, &length) in self.lengths.iter().enumerate() {
            match length {
                Length::Fixed(count) => product = product.saturating_mul(count),
                _ if self.lengths.len() == 1 => return Ok(Some(length)),
                Length::Runtime if position == 0 && self.lengths[1..].iter().all(is_fixed) => {
                    return Ok(Some(length));
                }
                _ => {
                    return fail(error!(
                        InvalidType,
                        self.span, "an array of arrays of descriptors needs plain lengths"
                    ));
                }
            }
        }
        Ok(self.lengths.first().map(|_| Length::Fixed(product)))
    }
}

fn is_fixed(length: &Length) -> bool {
    matches!(length, Length::Fixed(_))
}

impl Checker<'_> {
    /// `ty` without its arrays, and their lengths.
    fn without_arrays(&self, mut ty: Type) -> (Type, Vec<Length>) {
        let mut lengths = Vec::new();
        while let Some(array) = self.builder.module.types.as_array(ty) {
            lengths.push(array.length);
            ty = array.element;
        }
        (ty, lengths)
    }

    /// The descriptors in a struct, or in the structs of an array.
    #[inline(always)]
    pub(super) fn handles_of(&self, ty: Type) -> Vec<Handle> {
        if self.c.handles.is_empty() { Vec::new() } else { self.find_handles(ty) }
    }

    fn find_handles(&self, ty: Type) -> Vec<Handle> {
        let (element, outer) = self.without_arrays(ty);
        let position = self.c.handles.binary_search_by_key(&element.index(), |it| it.0.index());
        let mut handles = position.map_or(Vec::new(), |at| self.c.handles[at].1.clone());
        for handle in &mut handles {
            handle.lengths = [&outer[..], &handle.lengths].concat();
        }
        handles
    }

    /// Takes the descriptors out of a struct's `members`, and returns them with those further in.
    pub(super) fn take_handles(&mut self, members: &mut Vec<Member>) -> Outcome<Vec<Handle>> {
        let mut handles = Vec::new();
        for member in members.iter() {
            let (first, span) = (handles.len(), member.span);
            if self.builder.module.types.facts(member.ty).is_opaque {
                let (ty, lengths) = self.without_arrays(member.ty);
                handles.push(Handle { path: Vec::new(), lengths, ty, span });
            }
            handles.extend(self.handles_of(member.ty));
            for handle in &mut handles[first..] {
                if let Some(name) = member.name {
                    handle.path.insert(0, name);
                }
            }
            if handles.len() > MOST_HANDLES {
                return fail(error!(
                    InputTooLarge,
                    span, "this struct holds more than {MOST_HANDLES} samplers"
                ));
            }
        }
        members.retain(|member| !self.builder.module.types.facts(member.ty).is_opaque);
        if members.is_empty() && !handles.is_empty() {
            let name = self.builder.module.names.intern("unused");
            members.push(Member::new(Some(name), Type::U32, Span::NONE));
        }
        Ok(handles)
    }

    /// The type of the parameter that stands for a handle.
    pub(super) fn handle_type(&mut self, handle: &Handle) -> Outcome<Type> {
        let Some(length) = handle.count()? else { return Ok(handle.ty) };
        let array = Array { element: handle.ty, length, stride: None };
        Ok(self.builder.module.types.array(array, handle.span)?)
    }

    pub(super) fn holder(&mut self, data: Option<u32>, handles: Vec<(Handle, Operand)>) -> Meaning {
        self.c.has_holders = true;
        Meaning::Special(self.add_special(Special::Holder(Holder { data, handles })))
    }

    /// The descriptor that `expr` and then `fields` lead to, or with no indices the array of them.
    #[inline(always)]
    pub(in crate::sema) fn held(
        &mut self,
        expr: &Expr,
        fields: &[Symbol],
    ) -> Option<Outcome<Operand>> {
        if self.c.has_holders { self.find_held(expr, fields) } else { None }
    }

    fn find_held(&mut self, expr: &Expr, fields: &[Symbol]) -> Option<Outcome<Operand>> {
        let (mut path, mut indices, mut base) = (fields.to_vec(), Vec::new(), expr);
        let name = loop {
            base = self.expr(match base.kind {
                ExprKind::Name(name) => break name,
                ExprKind::Field(whole, field) => {
                    path.insert(0, field.symbol);
                    whole
                }
                ExprKind::Index(array, index) => {
                    indices.insert(0, index);
                    array
                }
                _ => return None,
            });
        };
        let Special::Holder(holder) = self.special_named(name)? else { return None };
        let (handle, whole) = holder.handles.iter().find(|it| it.0.path == path)?.clone();
        Some(match (&indices[..], whole) {
            ([], _) => Ok(whole),
            _ if indices.len() > handle.lengths.len() => return None,
            (&[index], _) if handle.lengths.len() == 1 => self.index(Ok(whole), index, expr.span),
            (_, Operand::Place(array)) if indices.len() == handle.lengths.len() => {
                self.flat_element(array, &handle.lengths, &indices)
            }
            _ => fail(lacks_indices(self.text(name.symbol), expr.span)),
        })
    }

    fn flat_element(
        &mut self,
        array: Lvalue,
        lengths: &[Length],
        indices: &[ExprId],
    ) -> Outcome<Operand> {
        let (mut flat, mut span) = (self.builder.u32(0), Span::NONE);
        for (&index, &length) in indices.iter().zip(lengths) {
            let value;
            (value, span) = (self.value(index)?, self.span(index));
            if let Length::Fixed(length) = length {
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

    /// Adds the descriptors of the structs among a call's arguments.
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
            let expr = self.expr(argument.value);
            for handle in self.handles_of(passed[position].ty()) {
                // An index is evaluated again for each.
                let found =
                    self.is_repeatable(argument.value).then(|| self.held(expr, &handle.path));
                passed.push(match found.flatten().transpose()? {
                    Some(Operand::Place(place)) => Argument::Place(place),
                    Some(Operand::Value(value)) => Argument::Value(value),
                    _ => {
                        let error = error!(InvalidArgument, expr.span, "the samplers of this struct cannot be passed");
                        return fail(error.note("it must be all or part of a uniform or a parameter, with plain indices"));
                    }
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

pub fn lacks_indices(name: &str, span: Span) -> Box<crate::Diagnostic> {
    error!(WrongKindOfName, span, "`{name}` needs an index for each of its dimensions")
}
