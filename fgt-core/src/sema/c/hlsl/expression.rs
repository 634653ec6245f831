//! Expressions, other than operators and calls, and the shared checker's ways into them.

use super::ast::HlslExpr;
use super::types::Class;
use super::{Given, Object, Term};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Operator, Rvalue};
use crate::sema::ast::{Expr, ExprId, ExprKind, Name};
use crate::sema::c::ast::{CExpr, Dimension};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Number, Scalar, Type};

/// The positions, row by row, that `xyz`, `_m00_m11` or `_11_22` picks from a `ty`.
fn components(ty: Type, mut letters: &[u8]) -> Option<Vec<u32>> {
    let (mut positions, is_color) =
        (Vec::with_capacity(4), matches!(letters, [b'r' | b'g' | b'b' | b'a', ..]));
    while !letters.is_empty() {
        let (row, column, rest) = match *letters {
            [b'_', b'm', row @ b'0'..=b'3', column @ b'0'..=b'3', ref rest @ ..]
                if ty.is_matrix() =>
            {
                (row - b'0', column - b'0', rest)
            }
            [b'_', row @ b'1'..=b'4', column @ b'1'..=b'4', ref rest @ ..] if ty.is_matrix() => {
                (row - b'1', column - b'1', rest)
            }
            [letter, ref rest @ ..] if !ty.is_matrix() => match (letter, is_color) {
                (b'x', false) | (b'r', true) => (0, 0, rest),
                (b'y', false) | (b'g', true) => (0, 1, rest),
                (b'z', false) | (b'b', true) => (0, 2, rest),
                (b'w', false) | (b'a', true) => (0, 3, rest),
                _ => return None,
            },
            _ => return None,
        };
        if row as u32 >= ty.columns() || column as u32 >= ty.rows() || positions.len() == 4 {
            return None;
        }
        positions.push(row as u32 * ty.rows() + column as u32);
        letters = rest;
    }
    Some(positions)
}

impl Checker<'_> {
    pub(in crate::sema) fn hlsl_operand(&mut self, id: ExprId) -> Outcome<Operand> {
        let term = self.term(id)?;
        self.fetch(term, self.span(id)).map(Operand::Value)
    }

    pub(in crate::sema) fn hlsl_typed(&mut self, id: ExprId, ty: Type) -> Outcome<Rvalue> {
        let term = self.term(id)?;
        self.implicit(term, ty, self.span(id))
    }

    pub(in crate::sema) fn hlsl_effects(&mut self, id: ExprId) -> Outcome<()> {
        self.term(id).map(drop)
    }

    pub(super) fn settled_term(&mut self, id: ExprId) -> Outcome<Term> {
        match self.term(id) {
            Ok(term) => self.settled(term, self.span(id)),
            failed => failed,
        }
    }

    pub(super) fn term(&mut self, id: ExprId) -> Outcome<Term> {
        // The parser bounds one expression, but those of templates stand inside one another.
        if self.hlsl.template_depth > 0 && self.hlsl.depth > crate::base::limit::DEPTH_IN_TEMPLATES
        {
            return Err(self.too_deep_in_template(id));
        }
        self.hlsl.depth += 1;
        let term = self.evaluate(id);
        self.hlsl.depth -= 1;
        term
    }

    fn too_deep_in_template(&self, id: ExprId) -> crate::sema::Failed {
        error!(
            NestingTooDeep,
            self.span(id),
            "this is nested too deep, counting the templates around it"
        )
        .into()
    }

    // Every level of nesting pays for this frame, so each arm is one call.
    fn evaluate(&mut self, id: ExprId) -> Outcome<Term> {
        let &Expr { ref kind, span } = self.expr(id);
        match kind {
            ExprKind::Name(name) => self.named_term(*name),
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::Field(base, name) => match self.term(*base) {
                Ok(ref base) => self.dotted(base, *name, span),
                failed => failed,
            },
            ExprKind::Index(base, index) => self.subscript(*base, *index, span),
            ExprKind::Call(name, arguments) => self.call_by_name(*name, arguments, span),
            ExprKind::Method(receiver, name, arguments) => {
                self.call_method(*receiver, *name, &[], arguments, span)
            }
            ExprKind::Negate(operand) => self.prefixed('-', *operand, span),
            ExprKind::If(arms, otherwise) => self.alternatives(arms, *otherwise, span),
            ExprKind::C(CExpr::Plus(operand)) => self.prefixed('+', *operand, span),
            ExprKind::C(CExpr::Not(operand)) => self.prefixed('!', *operand, span),
            ExprKind::C(CExpr::Complement(operand)) => self.prefixed('~', *operand, span),
            ExprKind::C(CExpr::Assign(target, operator, value)) => {
                self.assigned(*target, *operator, *value, span)
            }
            ExprKind::C(CExpr::Step(target, operator, is_postfix)) => {
                self.stepped(*target, *operator, *is_postfix, span)
            }
            ExprKind::C(CExpr::Comma(parts)) => self.last_of(parts),
            ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, is_rooted))) => {
                self.path_term(segments, *is_rooted)
            }
            ExprKind::C(CExpr::Hlsl(HlslExpr::Call(path, arguments))) => {
                self.call_by_path(*path, arguments, span)
            }
            ExprKind::C(CExpr::Hlsl(HlslExpr::Method(receiver, method, arguments))) => self
                .call_method(
                    *receiver,
                    method.name,
                    method.arguments.as_deref().unwrap_or(&[]),
                    arguments,
                    span,
                ),
            ExprKind::C(CExpr::Hlsl(HlslExpr::Cast(ty, dimensions, value))) => {
                self.written_cast(*ty, dimensions, *value, span)
            }
            _ => self.leaf(kind, span),
        }
    }

    fn leaf(&mut self, kind: &ExprKind, span: Span) -> Outcome<Term> {
        Ok(Term::Value(match *kind {
            ExprKind::C(CExpr::Hlsl(HlslExpr::Literal(ref number))) => {
                return Ok(Term::Literal(**number));
            }
            ExprKind::C(CExpr::Number(Scalar::F16, ref number))
                if !self.hlsl.options.hlsl_16bit_types =>
            {
                self.builder.filled(Type::F32, **number)
            }
            ExprKind::C(CExpr::Number(scalar, ref number)) => {
                self.builder.filled(Type::of(scalar), **number)
            }
            ExprKind::Bool(value) => self.builder.bool(value),
            ExprKind::String(text) => {
                let text = self.text(text).to_owned();
                self.builder.text(&text)
            }
            _ => {
                return fail(
                    error!(Syntax, span, "HLSL has no such expression")
                        .help("give an array its elements in braces, where it is declared"),
                );
            }
        }))
    }

    fn last_of(&mut self, parts: &[ExprId]) -> Outcome<Term> {
        parts.iter().try_fold(Term::Void, |_, &part| self.settled_term(part))
    }

    fn written_cast(
        &mut self,
        ty: ExprId,
        dimensions: &[Dimension],
        value: ExprId,
        span: Span,
    ) -> Outcome<Term> {
        let (ty, term) = (self.declared_as(ty, dimensions)?, self.term(value)?);
        match ty {
            Type::VOID => Ok(Term::Void),
            _ if ty == self.type_of(term) && !matches!(term, Term::Literal(_)) => Ok(term),
            _ => self.cast(term, ty, span).map(Term::Value),
        }
    }

    /// As in C++17, the value is evaluated before the target.
    fn assigned(
        &mut self,
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
        span: Span,
    ) -> Outcome<Term> {
        let (mut result, place) = (self.settled_term(value)?, self.term(target)?);
        if let Some(operator) = operator {
            let before = self.settled(place, self.span(target))?;
            result = self.operate(operator, before, result, span)?;
        }
        self.put(place, result, span).map(Term::Value)
    }

    fn stepped(
        &mut self,
        target: ExprId,
        operator: Operator,
        is_postfix: bool,
        span: Span,
    ) -> Outcome<Term> {
        let place = self.term(target)?;
        let before = self.settled(place, span)?;
        let after = self.operate(operator, before, Term::Literal(Number::Int(1)), span)?;
        let after = self.put(place, after, span)?;
        Ok(if is_postfix { before } else { Term::Value(after) })
    }

    /// `base.name`
    fn dotted(&mut self, &base: &Term, name: Name, span: Span) -> Outcome<Term> {
        let ty = self.type_of(base);
        if ty.is_numeric() {
            return self.swizzled(base, ty, name, span);
        }
        if let (Some((Class::Texture(_), _)), text @ ("mips" | "sample")) =
            (self.class_of(ty), self.text(name.symbol))
        {
            return fail(
                super::unsupported(&format!("`.{text}[][]`"), name.span).help("call `Load`"),
            );
        }
        if self.class_of(ty).is_some() || ty == Type::VOID {
            return fail(error!(UnknownField, name.span, "{} has no fields", self.noun(base)));
        }
        let position = self.field_position(ty, name)?;
        Ok(match base {
            Term::Place(place) => Term::Place(self.builder.field(place, position, span)?),
            Term::Object(object, Some(index)) => {
                self.port_member(object, index, ty, position, span)?
            }
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.extract(value, position, span)?)
            }
        })
    }

    fn swizzled(&mut self, base: Term, ty: Type, name: Name, span: Span) -> Outcome<Term> {
        let Some(positions) = components(ty, self.text(name.symbol).as_bytes()) else {
            let [xyzw, rgba] = ["xyzw", "rgba"].map(|set| &set[..ty.rows() as usize]);
            let note = match ty.is_matrix() {
                true => "a swizzle of a matrix is one to four of `_m00` and its like, or of `_11` and its like".into(),
                false => format!("a swizzle of it is one to four letters, all from `{xyzw}` or `{rgba}`"),
            };
            return fail(
                error!(
                    UnknownField,
                    name.span,
                    "{} has no field `{}`",
                    self.builder.quote(ty),
                    self.text(name.symbol)
                )
                .note(&note),
            );
        };
        let (mut letters, count) = ([0; 4], positions.len());
        for at in 0..count {
            letters[at] = positions[at] as u8;
        }
        Ok(match base {
            _ if ty.is_scalar() && count == 1 => base,
            Term::Place(place) if ty.is_vector() => {
                Term::Place(self.builder.components(place, &letters[..count], span)?)
            }
            _ if ty.is_matrix()
                || ty.is_vector() && matches!(base, Term::Texel(..) | Term::Selection(_)) =>
            {
                self.hlsl.selections.push((base, positions));
                Term::Selection(self.hlsl.selections.len() as u32 - 1)
            }
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.swizzle(value, &letters[..count], span)?)
            }
        })
    }

    fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> Outcome<Term> {
        let (base, term) = (self.term(base)?, self.settled_term(index)?);
        self.indexed(base, Given::new(term, self.span(index)), span)
    }

    fn indexed(&mut self, base: Term, given: Given, span: Span) -> Outcome<Term> {
        let ty = self.type_of(base);
        let is_array = self.builder.module.types.as_array(ty).is_some();
        match (base, self.class_of(ty)) {
            (Term::Object(object, index), Some((Class::Texture(image), _))) if !is_array => {
                let count = image.axes() + u32::from(image.arrayed);
                return Ok(Term::Texel(
                    object,
                    index,
                    self.implicit(given.term, Type::I32.with_rows(count), given.span)?,
                ));
            }
            (_, None)
                if !is_array
                    && !ty.is_numeric()
                    && let Some(result) =
                        self.overloaded("operator[]", base, &[given], span)? =>
            {
                return Ok(result);
            }
            _ => {}
        }
        let wanted = if self.type_of(given.term) == Type::I32 { Type::I32 } else { Type::U32 };
        let index = self.implicit(given.term, wanted, given.span)?;
        Ok(match (base, self.class_of(ty)) {
            (Term::Object(object, None), _) if is_array => Term::Object(object, Some(index)),
            (Term::Object(..), Some((Class::Structured { is_counted: false, .. }, _))) => {
                let buffer = self.resource_place(base, span)?;
                Term::Place(self.builder.element(buffer, index, span)?)
            }
            (Term::Object(..), _) => {
                return fail(error!(InvalidIndex, span, "cannot index {}", self.noun(base)));
            }
            // A `float1` is a `float`.
            _ if ty.is_scalar() && self.builder.number(index) == Some(Number::Int(0)) => base,
            (Term::Place(place), _) => Term::Place(self.builder.element(place, index, span)?),
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.index(value, index, span)?)
            }
        })
    }

    /// The variable behind a resource, or its element.
    pub(super) fn resource_place(&mut self, term: Term, span: Span) -> Outcome<crate::ir::Lvalue> {
        let Term::Object(object, index) = term else { return Err(REPORTED) };
        let (Object::Resource(place, _) | Object::Alias(place)) =
            self.hlsl.objects[object as usize]
        else {
            return Err(REPORTED);
        };
        Ok(match index {
            Some(index) => self.builder.element(place, index, span)?,
            None => place,
        })
    }

    /// The initial value of a variable whose type is `base` with these brackets. The first may be empty.
    pub(super) fn initial(
        &mut self,
        id: ExprId,
        base: Type,
        dimensions: &[Dimension],
    ) -> Outcome<Rvalue> {
        let (span, is_open) =
            (self.span(id), matches!(dimensions, [Dimension { length: None, .. }, ..]));
        let mut ty = self.array_of_dimensions(base, &dimensions[usize::from(is_open)..])?;
        if !is_open && !matches!(self.expr(id).kind, ExprKind::C(CExpr::List(_))) {
            return self.hlsl_typed(id, ty);
        }
        let (mut parts, mut pending) = (Vec::new(), vec![id]);
        while let Some(next) = pending.pop() {
            match &self.expr(next).kind {
                ExprKind::C(CExpr::List(inner)) => pending.extend(inner.iter().rev()),
                _ => parts.push(self.settled_term(next)?),
            }
        }
        if is_open {
            let count =
                self.scalar_count(&parts).div_ceil(self.builder.module.types.facts(ty).scalars);
            ty = self.builder.array_type(ty, count.min(u32::MAX.into()) as u32, span)?;
        }
        if parts.is_empty() {
            Ok(self.builder.zero(ty, span)?)
        } else {
            self.assembled(ty, parts, span)
        }
    }
}
