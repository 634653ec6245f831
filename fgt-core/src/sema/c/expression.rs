//! The expressions that only the C family has, and initialisers.

use super::Special;
use super::ast::{CExpr, Dimension};
use crate::base::intern::Symbol;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::builder::mismatch;
use crate::ir::{ConstId, Lvalue, Operator, Rvalue, Value};
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::scope::Meaning;

use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Array, Length, Number, Type};

impl Checker<'_> {
    pub(in crate::sema) fn c_expression(&mut self, expr: &CExpr, span: Span) -> Outcome<Operand> {
        let value = match expr {
            &CExpr::Number(scalar, digits) => {
                self.builder.filled(Type::of(scalar), digits.value(scalar))
            }
            &CExpr::Assign(target, operator, value) => {
                self.assignment(target, operator, value, span)?
            }
            &CExpr::Step(target, operator, is_postfix) => {
                self.step(target, operator, is_postfix, span)?
            }
            CExpr::Comma(parts) => {
                let Some((last, before)) = parts.split_last() else { return Err(REPORTED) };
                before.iter().try_for_each(|&part| self.effects(part))?;
                self.value(*last)?
            }
            &CExpr::Plus(operand) => {
                self.operand_of(operand, "+", |ty| ty.is_float() || ty.is_integer())?
            }
            &CExpr::Not(operand) => {
                let value = self.operand_of(operand, "!", |ty| ty == Type::BOOL)?;
                self.builder.not(value, span)?
            }
            &CExpr::Xor(left, right) => {
                let left = self.operand_of(left, "^^", |ty| ty == Type::BOOL)?;
                let right = self.operand_of(right, "^^", |ty| ty == Type::BOOL)?;
                self.builder.binary(Operator::NotEqual, left, right, span)?
            }
            &CExpr::Complement(operand) => {
                let value = self.operand_of(operand, "~", Type::is_integer)?;
                self.builder.not(value, span)?
            }
            #[cfg(feature = "hlsl")]
            CExpr::Hlsl(_) => return Err(REPORTED),
            CExpr::List(_) => {
                return fail(error!(
                    InvalidConstructor,
                    span, "a list in braces can only be an initial value"
                ));
            }
            CExpr::Construct(spec, arguments) => {
                let (base, parts) =
                    (self.base_type(spec)?, arguments.mapped(|argument| argument.value));
                if spec.dimensions.is_empty() {
                    self.construct_cooperative(base, &parts, span)?
                } else {
                    self.array_from(&parts, base, &spec.dimensions, span)?
                }
            }
        };
        Ok(Operand::Value(value))
    }

    fn operand_of(
        &mut self,
        operand: ExprId,
        symbol: &str,
        takes: fn(Type) -> bool,
    ) -> Outcome<Rvalue> {
        let value = self.value(operand)?;
        if takes(value.ty) {
            return Ok(value);
        }
        let error = error!(
            InvalidOperands,
            self.span(operand),
            "cannot apply `{symbol}` to {}",
            self.builder.quote(value.ty)
        );
        fail(if symbol == "!" && value.ty.is_bool() {
            error.help("negate a vector with `not(...)`")
        } else {
            error
        })
    }

    fn step(
        &mut self,
        target: ExprId,
        operator: Operator,
        is_postfix: bool,
        span: Span,
    ) -> Outcome<Rvalue> {
        let place = self.target(target)?;
        let before = self.builder.load(place, span)?;
        let one = self.builder.filled(
            if place.ty.is_numeric() { place.ty.component() } else { Type::I32 },
            Number::Int(1),
        );
        let after = self.c_binary(operator, before, one, span)?;
        self.builder.store(place, after, span)?;
        Ok(if is_postfix { before } else { after })
    }

    /// The value of a variable whose type is `base` with these brackets, some of which may be empty.
    pub(super) fn initial_value(
        &mut self,
        expr: ExprId,
        base: Type,
        dimensions: &[Dimension],
    ) -> Outcome<Rvalue> {
        if dimensions.iter().all(|dimension| dimension.length.is_some()) {
            let ty = self.array_of_dimensions(base, dimensions)?;
            return self.initializer(expr, ty);
        }
        if let ExprKind::C(CExpr::List(parts)) = &self.expr(expr).kind {
            return self.array_from(parts, base, dimensions, self.span(expr));
        }
        let value = self.value(expr)?;
        let mut element = value.ty;
        for dimension in dimensions {
            let length = self
                .builder
                .module
                .types
                .as_array(element)
                .and_then(|_| self.builder.module.types.part_count(element));
            let wanted = match dimension.length {
                Some(written) => Some(self.known_size(written)?),
                None => length,
            };
            element = self
                .builder
                .module
                .types
                .part(element, 0)
                .filter(|_| length.is_some() && length == wanted)
                .unwrap_or(Type::VOID);
        }
        if element != base {
            let wanted = format!("an array of {} with these lengths", self.builder.quote(base));
            return fail(mismatch(&wanted, &self.builder.quote(value.ty), self.span(expr)));
        }
        Ok(value)
    }

    /// An array of `base` with these brackets, from its elements.
    fn array_from(
        &mut self,
        parts: &[ExprId],
        base: Type,
        dimensions: &[Dimension],
        span: Span,
    ) -> Outcome<Rvalue> {
        let ([outer, inner @ ..], [first, rest @ ..]) = (dimensions, parts) else {
            return fail(error!(InvalidType, span, "an array needs at least one element"));
        };
        let mut values = vec![self.initial_value(*first, base, inner)?];
        for &part in rest {
            values.push(self.initializer(part, values[0].ty)?);
        }
        let count = match outer.length {
            Some(length) => self.known_size(length)?,
            None => values.len() as u32,
        };
        let ty = self.builder.array_type(values[0].ty, count, span)?;
        self.check_part_count(ty, values.len(), span)?;
        Ok(self.builder.construct(ty, &values, span)?)
    }

    /// A value of type `ty`, from an expression or a list in braces.
    pub(super) fn initializer(&mut self, expr: ExprId, ty: Type) -> Outcome<Rvalue> {
        let (ExprKind::C(CExpr::List(parts)), span) = (&self.expr(expr).kind, self.span(expr))
        else {
            return self.typed(expr, ty);
        };
        if parts.is_empty() {
            return Ok(self.builder.zero(ty, span)?);
        }
        self.check_part_count(ty, parts.len(), span)?;
        let mut values = Vec::with_capacity(parts.len());
        for &part in parts {
            if matches!(&self.expr(part).kind, ExprKind::C(CExpr::List(inner)) if inner.is_empty())
                && self
                    .builder
                    .module
                    .types
                    .part(ty, 0)
                    .is_some_and(|it| self.builder.module.types.as_array(it).is_some())
                && self.builder.module.types.as_array(ty).is_some()
            {
                return fail(
                    error!(
                        InvalidConstructor,
                        self.span(part),
                        "a row of an array cannot be `{{}}`"
                    )
                    .help("write `{}` for the whole array"),
                );
            }
            let part_type = self.builder.module.types.part(ty, values.len() as u32).unwrap_or(ty);
            values.push(self.initializer(part, part_type)?);
        }
        Ok(self.builder.construct(ty, &values, span)?)
    }

    fn check_part_count(&self, ty: Type, given: usize, span: Span) -> Outcome<()> {
        match self.builder.module.types.part_count(ty) {
            Some(count) if count as usize == given => Ok(()),
            None => fail(error!(
                InvalidConstructor,
                span,
                "{} cannot be made from a list",
                self.builder.quote(ty)
            )),
            Some(count) => fail(error!(
                InvalidConstructor,
                span,
                "{} has {count} parts, but {given} are given",
                self.builder.quote(ty)
            )),
        }
    }

    /// `base.member`, if that is a variable of its own: one of a group, or a descriptor in a struct.
    #[inline(always)]
    pub(in crate::sema) fn separate_member(
        &mut self,
        base: ExprId,
        member: Name,
        span: Span,
    ) -> Option<Outcome<Operand>> {
        if self.c.specials.is_empty() {
            return None;
        }
        let (group, index) = match self.expr(base).kind {
            ExprKind::Index(array, index) => (array, Some(index)),
            _ => (base, None),
        };
        let Some((name, parts)) = self.group(group) else {
            return self.held(self.expr(base), &[member.symbol]);
        };
        Some(match (parts.iter().find(|part| part.0 == member.symbol), index) {
            (Some(&(_, part)), Some(index)) => self.index(Ok(part), index, span),
            (Some(&(_, part)), None) => Ok(part),
            (None, _) => {
                let (group, text) = (self.text(name.symbol), self.text(member.symbol));
                fail(error!(UnknownField, member.span, "`{group}` has no member `{text}`"))
            }
        })
    }

    fn group(&self, expr: ExprId) -> Option<(Name, &[(Symbol, Operand)])> {
        let ExprKind::Name(name) = self.expr(expr).kind else { return None };
        let Special::Group(parts) = self.special_named(name)? else { return None };
        Some((name, parts))
    }

    /// The length of an input or output whose type has none, if it is known yet: one with an element for
    /// each vertex, or the clip or cull distances.
    pub(in crate::sema) fn interface_length(&self, place: Lvalue) -> Option<u32> {
        let (Value::Global(id), Some((entry, _))) = (place.root, self.c.entry) else { return None };
        let (module, global) = (&self.builder.module, self.builder.module.global(id));
        module.types.as_array(place.ty).filter(|array| array.length == Length::Runtime)?;
        let length = match self.builder.implicit_array(&place) {
            Some((_, declared)) => declared,
            None if place.ty == global.ty => {
                module.entry_points[entry.position as usize].vertex_count(global)?
            }
            None => return None,
        };
        (1..=256).contains(&length).then_some(length)
    }

    /// Assigns all of such a variable, which has `count` elements.
    pub(in crate::sema) fn assign_elements(
        &mut self,
        place: Lvalue,
        count: u32,
        value: ExprId,
        span: Span,
    ) -> Outcome<Rvalue> {
        let element = self.builder.module.types.part(place.ty, 0).ok_or(REPORTED)?;
        let ty = self.builder.array_type(element, count, span)?;
        let value = self.typed(value, ty)?;
        for position in 0..count {
            let (index, part) =
                (self.builder.u32(position), self.builder.extract(value, position, span)?);
            let element = self.builder.element(place, index, span)?;
            self.builder.store(element, part, span)?;
        }
        Ok(value)
    }

    /// Such a variable as an array of that length.
    pub(in crate::sema) fn load_elements(
        &mut self,
        place: Lvalue,
        count: u32,
        span: Span,
    ) -> Outcome<Rvalue> {
        let mut values = Vec::new();
        for position in 0..count {
            let index = self.builder.u32(position);
            let element = self.builder.element(place, index, span)?;
            values.push(self.builder.load(element, span)?);
        }
        let ty = self.builder.array_type(values[0].ty, count, span)?;
        Ok(self.builder.construct(ty, &values, span)?)
    }

    /// The type of a variable, or of a field or an element of one.
    fn type_of_part(&mut self, expr: ExprId) -> Option<Type> {
        let (whole, position) = match self.expr(expr).kind {
            ExprKind::Name(name) => match self.special_named(name) {
                Some(&Special::Member(block, member)) => (block.ty, member),
                Some(&Special::Loose(member)) => {
                    return Some(self.c.loose[member as usize].member.ty);
                }
                _ => {
                    return match self.bindings[self.find(name.symbol)? as usize].meaning {
                        Meaning::Operand(Operand::Place(place)) => Some(place.ty),
                        _ => None,
                    };
                }
            },
            ExprKind::Field(base, field) => {
                let whole = self.type_of_part(base)?;
                self.builder.module.types.as_struct(whole)?;
                (whole, self.field_position(whole, field).ok()?)
            }
            ExprKind::Index(base, _) => (
                self.type_of_part(base)
                    .filter(|&it| self.builder.module.types.as_struct(it).is_none())?,
                0,
            ),
            _ => return None,
        };
        self.builder.module.types.part(whole, position)
    }

    /// `receiver.length()`, the only method.
    pub(in crate::sema) fn c_method(
        &mut self,
        receiver: ExprId,
        name: Name,
        has_arguments: bool,
        span: Span,
    ) -> Outcome<Operand> {
        // Outside a function, no instruction can select a part of a variable.
        if !self.builder.is_in_function()
            && !has_arguments
            && self.text(name.symbol) == "length"
            && let Some(ty) = self.type_of_part(receiver)
            && self.builder.module.types.as_struct(ty).is_none()
            && let Some(count) = self.builder.module.types.part_count(ty)
        {
            return Ok(Operand::Value(self.builder.i32(count as i32)));
        }
        let array = self.group(receiver).and_then(|group| Some(Ok(group.1.first()?.1)));
        // The length of a variable is a constant, though its value is not.
        let before = self.builder.constants_only;
        self.builder.constants_only &= !self.builder.is_in_function();
        let operand = array
            .or_else(|| self.builtin_block_array(receiver))
            .unwrap_or_else(|| self.operand(receiver));
        self.builder.constants_only = before;
        let (operand, types) = (operand?, &self.builder.module.types);
        let ty = operand.ty().unwrap_or(Type::VOID);
        let is_length =
            self.text(name.symbol) == "length" && !has_arguments && types.as_struct(ty).is_none();
        let length = match (operand, types.part_count(ty)) {
            (_, Some(count)) if is_length => self.builder.u32(count),
            (Operand::Place(place), _)
                if is_length && let Some(count) = self.interface_length(place) =>
            {
                self.builder.u32(count)
            }
            _ if is_length
                && let Some(Array { length: Length::Specialized(id), .. }) = types.as_array(ty) =>
            {
                self.builder.rvalue(Value::Const(ConstId(id)), Type::U32)
            }
            _ if is_length && self.is_cooperative(ty) => {
                let matrix = self.builder.zero(ty, span)?;
                self.extension("cooperative_length", Type::U32, &[matrix], span)?
            }
            (Operand::Place(place), _) if is_length && types.as_array(ty).is_some() => {
                self.builder.length(place, span)?
            }
            _ => {
                return fail(
                    error!(
                        UnknownField,
                        name.span,
                        "{} has no such method",
                        self.builder.quote(ty)
                    )
                    .note("the only method is `length()`"),
                );
            }
        };
        Ok(Operand::Value(self.builder.convert(length, Type::I32, span)?))
    }
}
