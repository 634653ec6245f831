//! Types as users write them.

use super::ast::{ExprId, Name, TypeExpr, TypeExprKind};
use super::scope::{Meaning, Origin, Predefined};
use super::{Checker, Operand, Outcome, REPORTED, fail};
use crate::base::hash::mix;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::types::{Layout, Type};

/// One `Ptr<...>` type.
pub struct Pointer {
    key: (Pointee, Layout, bool),
    ty: Type,
    span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Pointee {
    /// A struct by its binding, since it may not be complete yet.
    Struct(u32),
    Other(Type),
}

/// Smaller structs are searched field by field.
const FIELDS_WORTH_AN_INDEX: usize = 16;

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, ty: &TypeExpr) -> Outcome<Type> {
        match &ty.kind {
            &TypeExprKind::Named(symbol) => self.named_type(Name { symbol, span: ty.span }),
            TypeExprKind::Array(element, None) => {
                let element = self.resolve_type(element)?;
                Ok(self.builder.unsized_array_type(element, ty.span)?)
            }
            TypeExprKind::Array(element, Some(length)) => {
                let (element, length) = (self.resolve_type(element)?, self.size(*length)?);
                Ok(self.builder.array_type_of_length(element, length, ty.span)?)
            }
            TypeExprKind::Pointer(pointee, options) => self.pointer_type(pointee, options, ty.span),
        }
    }

    pub(super) fn named_type(&mut self, name: Name) -> Outcome<Type> {
        if let Predefined::Type(ty) = self.predefined(name.symbol)
            && (ty.is_numeric() || self.find_item(name.symbol).is_none())
        {
            return Ok(ty);
        }
        let Some(binding) = self.find_item(name.symbol).or(self.find(name.symbol)) else {
            return Err(self.unknown_type(name));
        };
        let binding = &self.bindings[binding as usize];
        match binding.meaning {
            Meaning::Type(ty) => Ok(ty),
            _ if binding.origin == Origin::Struct => Err(REPORTED),
            _ => fail(
                error!(
                    WrongKindOfName,
                    name.span,
                    "`{}` is {}, not a type",
                    self.text(name.symbol),
                    binding.origin.noun()
                )
                .related(binding.name.span, "declared here"),
            ),
        }
    }

    /// A constant of any integer type as a `u32`. It may depend on specialization constants.
    pub(super) fn size(&mut self, expr: ExprId) -> Outcome<Rvalue> {
        let span = self.span(expr);
        let size = match self.constant(expr, None)? {
            Operand::Value(size) if size.ty.is_scalar() && size.ty.is_integer() => size,
            other => return self.coerce(other, Type::U32, span),
        };
        if let Some(number) = self.builder.number(size) {
            return Ok(self.builder.constant(Type::U32, number, span)?);
        }
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let converted = self.builder.convert(size, Type::U32, span);
        self.builder.constants_only = before;
        Ok(converted?)
    }

    /// As `size`, where the value must be known now.
    pub(super) fn known_size(&mut self, expr: ExprId) -> Outcome<u32> {
        let size = self.size(expr)?;
        match self.builder.number(size) {
            Some(number) => Ok(number.as_int() as u32),
            None => fail(
                error!(NotConstant, self.span(expr), "a specialization constant cannot stand here")
                    .note("this must be known when the shader is compiled"),
            ),
        }
    }

    fn pointer_type(&mut self, pointee: &TypeExpr, options: &[Name], span: Span) -> Outcome<Type> {
        let (mut layout, mut read_only) = (Layout::Std430, false);
        for option in options {
            match self.text(option.symbol) {
                "readonly" => read_only = true,
                name if let Some(named) = Layout::from_name(name) => layout = named,
                other => {
                    return fail(
                        error!(InvalidModifier, option.span, "`Ptr` has no option `{other}`")
                            .note("it takes `readonly`, `scalar`, `std140` and `std430`"),
                    );
                }
            }
        }
        let named_struct = match pointee.kind {
            TypeExprKind::Named(symbol) => self
                .find_item(symbol)
                .filter(|&at| self.bindings[at as usize].origin == Origin::Struct),
            _ => None,
        };
        let (target, number) = match named_struct {
            Some(binding) => (Pointee::Struct(binding), !(binding as u64)),
            None => self.resolve_type(pointee).map(|ty| (Pointee::Other(ty), ty.index() as u64))?,
        };
        let (key, hash) = ((target, layout, read_only), mix(6, number));
        if let Some(known) =
            self.pointer_index.find(hash, |at| self.pointers[at as usize].key == key)
        {
            return Ok(self.pointers[known as usize].ty);
        }
        let ty = self.builder.address_type(layout, read_only);
        self.pointer_index.insert(hash, self.pointers.len() as u32);
        self.pointers.push(Pointer { key, ty, span });
        self.complete_pointer(self.pointers.len() - 1);
        Ok(ty)
    }

    /// Completes the pointers to structs that were not yet checked when they were named.
    pub(super) fn complete_pointers(&mut self) {
        for position in 0..self.pointers.len() {
            self.complete_pointer(position);
        }
    }

    fn complete_pointer(&mut self, position: usize) {
        let Pointer { key: (target, ..), ty, span } = self.pointers[position];
        let pointee = match target {
            _ if span.is_none() => return,
            Pointee::Other(pointee) => pointee,
            Pointee::Struct(binding) => match self.binding(binding).meaning {
                Meaning::Type(pointee) => pointee,
                _ => return,
            },
        };
        // The span is spent, which marks the pointer as complete.
        self.pointers[position].span = Span::NONE;
        if let Err(error) = self.builder.set_pointee(ty, pointee, span) {
            self.report.add(error);
        }
    }

    pub(super) fn index_fields(&mut self, ty: Type) {
        let Some(definition) = self.builder.module.types.as_struct(ty) else { return };
        if definition.members.len() > FIELDS_WORTH_AN_INDEX {
            for (position, member) in definition.members.iter().enumerate() {
                self.field_index
                    .insert(field_hash(ty, member.name.unwrap_or(Symbol(0))), position as u32);
            }
        }
    }

    pub(super) fn field_position(&self, ty: Type, name: Name) -> Outcome<u32> {
        let members = self
            .builder
            .module
            .types
            .as_struct(ty)
            .map_or(&[][..], |definition| &definition.members);
        let is_it = |at: u32| {
            (at as usize) < members.len()
                && matches!(members[at as usize].name, Some(symbol) if symbol.0 == name.symbol.0)
        };
        if members.len() > FIELDS_WORTH_AN_INDEX {
            if let Some(position) = self.field_index.find(field_hash(ty, name.symbol), is_it) {
                return Ok(position);
            }
        } else {
            let mut position = 0;
            while (position as usize) < members.len() {
                if is_it(position) {
                    return Ok(position);
                }
                position += 1;
            }
        }
        Err(self.unknown_field(ty, name))
    }
}

fn field_hash(ty: Type, name: Symbol) -> u64 {
    mix(mix(7, ty.index() as u64), name.0 as u64)
}
