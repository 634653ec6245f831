//! Expressions, other than calls and `if`.

use super::ast::{Expr, ExprId, ExprKind, Name, Operator};
use super::literal::{Literal, Operation};
use super::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::ir::builder::{mismatch, not_constant};
use crate::ir::{Rvalue, Value};
use crate::types::{Number, Scalar, Type, TypeKind};
use crate::{Code, error};

/// The components that `xyz`, `rgb` or `stp` picks among `rows`, and how many.
#[inline(always)]
pub(super) fn swizzle_components(letters: &[u8], rows: u32) -> Option<([u8; 4], usize)> {
    let (mut components, mut count, mut sets) = ([0; 4], 0, 0u8);
    while count < letters.len() && count < 4 {
        let (set, component) = match letters[count] {
            letter @ b'x'..=b'z' => (1, letter - b'x'),
            b'w' => (1, 3),
            b'r' => (2, 0),
            b'g' => (2, 1),
            b'b' => (2, 2),
            b'a' => (2, 3),
            letter @ b's'..=b't' => (4, letter - b's'),
            letter @ b'p'..=b'q' => (4, letter - b'p' + 2),
            _ => break,
        };
        if component as u32 >= rows {
            break;
        }
        (components[count], sets, count) = (component, sets | set, count + 1);
    }
    if count < letters.len() || !matches!(sets, 1 | 2 | 4) {
        None
    } else {
        Some((components, count))
    }
}

impl Checker<'_> {
    /// What an expression stands for. A place is not read yet.
    pub(super) fn operand(&mut self, id: ExprId) -> Outcome<Operand> {
        in_hlsl!(self => self.hlsl_operand(id));
        let expr = self.expr(id);
        match &expr.kind {
            ExprKind::Name(name) => self.name(*name),
            ExprKind::Float(value, None) => Ok(Operand::Literal(Literal::Float(*value))),
            ExprKind::Int(value, None) => {
                Ok(Operand::Literal(Literal::Int(*value as i128, Span::NONE)))
            }
            ExprKind::Binary(..) => self.binary_chain(id),
            ExprKind::Field(base, name) => self.field(*base, *name, expr.span),
            ExprKind::Call(..)
            | ExprKind::Method(..)
            | ExprKind::Apply(..)
            | ExprKind::Construct(..) => self.call_value(id),
            #[cfg(feature = "c-family")]
            ExprKind::C(inner) => self.c_expression(inner, expr.span),
            _ => self.rarer_operand(expr),
        }
    }

    // Kept apart so that the frame of `operand`, which every level of nesting pays for, is small.
    fn rarer_operand(&mut self, expr: &Expr) -> Outcome<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(value) => Ok(Operand::Value(self.builder.bool(*value))),
            &ExprKind::Int(value, Some(scalar)) => {
                self.suffixed(scalar, Number::Int(value as i128), span)
            }
            &ExprKind::Float(value, Some(scalar)) => {
                self.suffixed(scalar, Number::Float(value), span)
            }
            ExprKind::String(_) => {
                fail(error!(InvalidType, span, "a string can only be the format of `debug_printf`"))
            }
            ExprKind::Negate(operand) => self.negate(*operand, span),
            ExprKind::Not(operand) => self.not(*operand, span),
            #[cfg(feature = "c-family")]
            ExprKind::Index(..) if let Some(element) = self.held(expr, &[]) => element,
            ExprKind::Index(base, index) => {
                let base = self.operand(*base);
                self.index(base, *index, span)
            }
            ExprKind::Array(elements) => self.array(elements, span),
            ExprKind::Repeat(element, count) => self.repeat(*element, *count, span),
            ExprKind::If(arms, otherwise) => self.if_expression(arms, *otherwise, None, span),
            _ => Err(REPORTED),
        }
    }

    fn suffixed(&mut self, scalar: Scalar, number: Number, span: Span) -> Outcome<Operand> {
        Ok(Operand::Value(self.builder.constant(Type::of(scalar), number, span)?))
    }

    /// As `operand`, where the context would like the type `hint`.
    #[inline(always)]
    pub(super) fn hinted(&mut self, id: ExprId, hint: Option<Type>) -> Outcome<Operand> {
        match self.expr(id) {
            Expr { kind: ExprKind::If(arms, otherwise), span } => {
                self.if_expression(arms, *otherwise, hint, *span)
            }
            _ => self.operand(id),
        }
    }

    /// A value or a literal. A place is read now, before whatever is evaluated next can change it.
    #[inline(always)]
    pub(super) fn loaded(&mut self, id: ExprId) -> Outcome<Operand> {
        let operand = self.operand(id);
        self.read(operand, self.span(id))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, operand: Outcome<Operand>, span: Span) -> Outcome<Operand> {
        match operand {
            Ok(place @ Operand::Place(_)) => self.value_of(place, span).map(Operand::Value),
            other => other,
        }
    }

    /// A value of whatever type the expression has by itself.
    pub(super) fn value(&mut self, id: ExprId) -> Outcome<Rvalue> {
        let operand = self.operand(id)?;
        self.value_of(operand, self.span(id))
    }

    pub(super) fn value_of(&mut self, operand: Operand, span: Span) -> Outcome<Rvalue> {
        match operand {
            Operand::Value(value) => Ok(value),
            #[cfg(feature = "c-family")]
            Operand::Place(place)
                if !place.ty.is_numeric()
                    && let Some(count) = self.interface_length(place) =>
            {
                self.load_elements(place, count, span)
            }
            Operand::Place(place) => Ok(self.builder.load(place, span)?),
            Operand::Literal(literal) => {
                let ty = self.default_type(literal, span)?;
                self.materialize(literal, ty, span)
            }
        }
    }

    /// A value of type `ty`.
    pub(super) fn typed(&mut self, id: ExprId, ty: Type) -> Outcome<Rvalue> {
        in_hlsl!(self => self.hlsl_typed(id, ty));
        let operand = self.hinted(id, Some(ty))?;
        #[cfg(feature = "c-family")]
        let operand = self.widened(operand, id, Some(ty));
        self.coerce(operand, ty, self.span(id))
    }

    pub(super) fn coerce(&mut self, operand: Operand, ty: Type, span: Span) -> Outcome<Rvalue> {
        match operand {
            Operand::Literal(literal) => self.materialize(literal, ty, span),
            Operand::Value(value) if value.ty.0 == ty.0 => Ok(value),
            Operand::Place(place) if place.ty.0 == ty.0 => self.value_of(operand, span),
            #[cfg(feature = "c-family")]
            _ if self.is_c()
                && operand.ty().and_then(|from| super::c::distance(from, ty)).is_some() =>
            {
                let value = self.value_of(operand, span)?;
                Ok(self.builder.convert(value, ty, span)?)
            }
            #[cfg(feature = "c-family")]
            Operand::Place(place) if self.interface_length(place).is_some() => {
                let value = self.value_of(operand, span)?;
                self.coerce(Operand::Value(value), ty, span)
            }
            _ => {
                let error = mismatch(&self.builder.quote(ty), &self.describe(&operand), span);
                fail(self.suggest_conversion(error, operand.ty().unwrap_or(ty), ty, span))
            }
        }
    }

    /// A constant, which may depend on specialization constants. Without `ty` it may be a literal.
    pub(super) fn constant(&mut self, id: ExprId, ty: Option<Type>) -> Outcome<Operand> {
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let operand = match ty {
            Some(ty) => self.typed(id, ty).map(Operand::Value),
            None => self.loaded(id),
        };
        self.builder.constants_only = before;
        match operand? {
            Operand::Value(Rvalue { value: Value::Inst(_), .. }) => {
                fail(not_constant(self.span(id)))
            }
            constant => Ok(constant),
        }
    }

    fn negate(&mut self, operand: ExprId, span: Span) -> Outcome<Operand> {
        // `-128i8` is in range, though `128i8` is not.
        if let ExprKind::Int(value, Some(scalar)) = self.expr(operand).kind {
            return self.suffixed(scalar, Number::Int(-(value as i128)), span);
        }
        Ok(match self.loaded(operand)? {
            Operand::Literal(Literal::Int(value, division)) => {
                Operand::Literal(Literal::Int(-value, division))
            }
            Operand::Literal(Literal::Float(value)) => Operand::Literal(Literal::Float(-value)),
            Operand::Literal(deferred) => self.defer(Operation::Negate(deferred), span)?,
            typed => {
                let value = self.value_of(typed, span)?;
                #[cfg(feature = "c-family")]
                if self.is_cooperative(value.ty) {
                    return self
                        .extension("cooperative_negate", value.ty, &[value], span)
                        .map(Operand::Value);
                }
                Operand::Value(self.builder.negate(value, span)?)
            }
        })
    }

    fn not(&mut self, operand: ExprId, span: Span) -> Outcome<Operand> {
        match self.loaded(operand)? {
            Operand::Literal(literal) if !self.is_float(literal) => {
                self.defer(Operation::Not(literal), span)
            }
            typed => {
                let value = self.value_of(typed, span)?;
                Ok(Operand::Value(self.builder.not(value, span)?))
            }
        }
    }

    /// Walks down the left operands in a loop, since `a + b + c + ...` can be of any length.
    fn binary_chain(&mut self, id: ExprId) -> Outcome<Operand> {
        let (mut outer, mut innermost) = (Vec::new(), id);
        while let ExprKind::Binary(_, left, _) = self.expr(innermost).kind
            && let ExprKind::Binary(..) = self.expr(left).kind
        {
            outer.push(innermost);
            innermost = left;
        }
        let ExprKind::Binary(_, first, _) = self.expr(innermost).kind else { return Err(REPORTED) };
        let (mut result, mut next) = (self.loaded(first), Some(innermost));
        while let Some(node) = next
            && let &Expr { kind: ExprKind::Binary(operator, left, right), span } = self.expr(node)
        {
            result = match result {
                Ok(operand) => self.binary(operator, operand, left, right, span),
                Err(failure) => {
                    self.report(failure);
                    self.operand(right).and(Err(REPORTED))
                }
            };
            next = outer.pop();
        }
        result
    }

    /// `left`, a value or a literal, with an operator and the expression after it.
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Operand,
        left_expr: ExprId,
        right: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        let left_span = self.span(left_expr);
        if let Operator::And | Operator::Or = operator {
            let left = self.coerce(left, Type::BOOL, left_span);
            let Some(left) = self.recover(left) else {
                return self.operand(right).and(Err(REPORTED));
            };
            return self.short_circuit(operator, left, right, span);
        }
        let hint =
            if let Operand::Value(value) = &left { Some(value.ty.component()) } else { None };
        let (operand, right_span) = (self.hinted(right, hint), self.span(right));
        let operand = self.read(operand, right_span)?;
        #[cfg(feature = "c-family")]
        if let Some(folded) = self.folded(operator, (left, left_expr), (operand, right)) {
            return Ok(folded);
        }
        #[cfg(feature = "c-family")]
        let (left, operand) =
            (self.widened(left, left_expr, operand.ty()), self.widened(operand, right, left.ty()));
        self.apply(operator, (left, left_span), (operand, right_span), span)
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        (left, left_span): (Operand, Span),
        (right, right_span): (Operand, Span),
        span: Span,
    ) -> Outcome<Operand> {
        let (first, second) = match (left, right) {
            (Operand::Value(left), Operand::Value(right)) => (left, right),
            (Operand::Literal(left), Operand::Literal(right)) => {
                return self.literal_binary(operator, left, right, span);
            }
            (Operand::Literal(left), Operand::Value(amount))
                if operator.is_shift() && amount.ty.is_scalar() && amount.ty.is_integer() =>
            {
                return self.defer(Operation::Shift(operator, left, amount), span);
            }
            (Operand::Value(left), Operand::Literal(_)) if operator.is_shift() => {
                (left, self.value_of(right, right_span)?)
            }
            (Operand::Value(left), Operand::Literal(right)) => {
                (left, self.beside(right, left.ty, right_span)?)
            }
            (Operand::Literal(left), Operand::Value(right)) => {
                (self.beside(left, right.ty, left_span)?, right)
            }
            _ => return Err(REPORTED),
        };
        let result = match self.is_c() {
            #[cfg(feature = "c-family")]
            true => self.c_binary(operator, first, second, span),
            _ => self.builder.binary(operator, first, second, span).map_err(Failed::from),
        };
        match result {
            Ok(value) => Ok(Operand::Value(value)),
            Err(Failed(Some(error))) if error.code == Code::InvalidOperands => Err(
                self.explain_operands(error, operator, [(left, left_span), (right, right_span)])
            ),
            Err(failure) => Err(failure),
        }
    }

    /// A literal as the operand of an operator whose other operand has the type `other`.
    fn beside(&mut self, literal: Literal, other: Type, span: Span) -> Outcome<Rvalue> {
        let ty = if other.is_numeric() { other.component() } else { other };
        if ty.is_float() && matches!(literal, Literal::Float(_)) || self.suits(literal, ty) {
            return self.materialize(literal, ty, span);
        }
        self.value_of(Operand::Literal(literal), span)
    }

    fn field(&mut self, base: ExprId, name: Name, span: Span) -> Outcome<Operand> {
        if let Some(member) = self.builtin_block_member(base, name, span) {
            return member;
        }
        #[cfg(feature = "c-family")]
        if let Some(member) = self.separate_member(base, name, span) {
            return member;
        }
        let mut operand = self.operand(base)?;
        if let Operand::Literal(_) = operand {
            operand = Operand::Value(self.value_of(operand, span)?);
        }
        let mut ty = operand.ty().unwrap_or(Type::VOID);
        if ty.is_scalar_or_vector() {
            return self.swizzle(operand, ty, name, span);
        }
        if let TypeKind::Address(_) = self.builder.module.types.kind(ty) {
            let address = self.value_of(operand, span)?;
            let mut place = self.dereference(address, span)?;
            if self.builder.module.types.as_array(place.ty).is_some() {
                let first = self.builder.u32(0);
                place = self.builder.element(place, first, span)?;
            }
            (operand, ty) = (Operand::Place(place), place.ty);
            if ty.is_scalar_or_vector() {
                return self.swizzle(operand, ty, name, span);
            }
        }
        let position = self.field_position(ty, name)?;
        Ok(match operand {
            Operand::Place(whole) => {
                let place = self.builder.field(whole, position, span)?;
                #[cfg(feature = "c-family")]
                let place = self.guarded(place, ty, name);
                Operand::Place(place)
            }
            _ => {
                let value = self.value_of(operand, span)?;
                Operand::Value(self.builder.extract(value, position, span)?)
            }
        })
    }

    fn dereference(&mut self, address: Rvalue, span: Span) -> Outcome<crate::ir::Lvalue> {
        // An address has no pointee if that had an error, or was declared and never defined.
        let has_errors = self.report.errors > 0;
        self.builder.dereference(address, span).map_err(|error| {
            Failed((error.code != Code::InvalidIr || !has_errors).then_some(error))
        })
    }

    fn swizzle(&mut self, operand: Operand, ty: Type, name: Name, span: Span) -> Outcome<Operand> {
        let Some((components, count)) =
            swizzle_components(self.text(name.symbol).as_bytes(), ty.rows())
        else {
            return Err(self.unknown_field(ty, name));
        };
        Ok(match operand {
            Operand::Place(place) if ty.is_vector() || count == 1 => {
                Operand::Place(self.builder.components(place, &components[..count], span)?)
            }
            _ => {
                let value = self.value_of(operand, span)?;
                Operand::Value(self.builder.swizzle(value, &components[..count], span)?)
            }
        })
    }

    pub(super) fn index(
        &mut self,
        base: Outcome<Operand>,
        index: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        let base =
            base.and_then(|base| match base.ty().map(|ty| self.builder.module.types.kind(ty)) {
                Some(TypeKind::Address(_)) if !self.is_c() => {
                    let address = self.value_of(base, span)?;
                    self.dereference(address, span).map(Operand::Place)
                }
                _ => Ok(base),
            });
        let (base, at) = (self.recover(base), self.span(index));
        let mut index = match self.loaded(index)? {
            literal @ Operand::Literal(Literal::Int(0x8000_0000.., _)) => {
                self.coerce(literal, Type::U32, at)?
            }
            other => self.value_of(other, at)?,
        };
        #[cfg(feature = "c-family")]
        if let Some(base) = base
            && let Some(TypeKind::Address(_)) =
                base.ty().map(|ty| self.builder.module.types.kind(ty))
        {
            let address = self.value_of(base, span)?;
            return self.offset_address(Operator::Add, address, index, span).map(Operand::Value);
        }
        if self.is_c() && index.ty != Type::U32 && index.ty.is_scalar() && index.ty.is_integer() {
            index = self.builder.convert(index, Type::I32, at)?;
        }
        if index.ty != Type::I32 && index.ty != Type::U32 {
            let error =
                mismatch("an index of type `i32` or `u32`", &self.builder.quote(index.ty), at);
            return fail(self.suggest_conversion(error, index.ty, Type::I32, at));
        }
        match base.ok_or(REPORTED)? {
            Operand::Place(place) => Ok(Operand::Place(self.builder.element(place, index, span)?)),
            Operand::Literal(array) if let Some(element) = self.literal_element(array, index) => {
                Ok(Operand::Literal(element))
            }
            other => {
                let value = self.value_of(other, span)?;
                Ok(Operand::Value(self.builder.index(value, index, span)?))
            }
        }
    }

    fn array(&mut self, elements: &[ExprId], span: Span) -> Outcome<Operand> {
        let (mut operands, mut literals, mut typed) =
            (Vec::with_capacity(elements.len()), Vec::new(), None);
        for &element in elements {
            let (operand, at) = (self.loaded(element), self.span(element));
            let Some(operand) = self.recover(operand) else { continue };
            match operand {
                Operand::Literal(literal) => literals.push((literal, at)),
                _ => typed = typed.or(operand.ty().zip(Some(at))),
            }
            operands.push(operand);
        }
        if elements.is_empty() {
            return fail(error!(InvalidType, span, "an array needs at least one element"));
        }
        if operands.len() < elements.len() {
            return Err(REPORTED);
        }
        let Some((element, reason)) = typed else {
            return self.defer(Operation::Array(literals), span);
        };
        let mut parts = Vec::with_capacity(elements.len());
        for (&operand, &expr) in operands.paired(elements) {
            let part = self.coerce(operand, element, self.span(expr));
            parts.push(part.map_err(|failure| {
                self.because(failure, expr, reason, "the elements must all have this one's type")
            })?);
        }
        let ty = self.builder.array_type(element, parts.len() as u32, span)?;
        Ok(Operand::Value(self.builder.construct(ty, &parts, span)?))
    }

    fn repeat(&mut self, element: ExprId, count: ExprId, span: Span) -> Outcome<Operand> {
        let (operand, count) = (self.loaded(element)?, self.known_size(count)?);
        if let Operand::Literal(literal) = operand {
            let array = self.defer(Operation::Repeat(literal, count), span)?;
            // Its size is checked now, even if nothing ever uses it.
            if let Operand::Literal(array) = array {
                self.default_type(array, span)?;
            }
            return Ok(array);
        }
        let value = self.value_of(operand, span)?;
        Ok(Operand::Value(self.builder.repeat(value, count, span)?))
    }
}
