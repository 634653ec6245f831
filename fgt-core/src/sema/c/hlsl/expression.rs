//! Expressions, other than operators and calls, and the shared checker's ways into them.

use super::ast::HlslExpr;
use super::call::Call;
use super::handle::Heap;
use super::selection::Part;
use super::types::Class;
use super::{Given, Object, Term};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Lvalue, Operator, Rvalue};
use crate::sema::ast::{Expr, ExprId, ExprKind, Name};
use crate::sema::c::ast::{CExpr, Dimension};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Number, Scalar, Space, Type};

impl Checker<'_> {
    pub(in crate::sema) fn hlsl_operand(&mut self, id: ExprId) -> Outcome<Operand> {
        let term = self.term(id)?;
        self.fetch(term, self.span(id)).map(Operand::Value)
    }

    pub(in crate::sema) fn hlsl_typed(&mut self, id: ExprId, ty: Type) -> Outcome<Rvalue> {
        let term = self.term(id)?;
        self.implicit(term, ty, self.span(id))
    }

    /// What a `switch` tests or a label says, where a `bool` or a float is an `int`.
    pub(in crate::sema) fn hlsl_selector(&mut self, value: Rvalue, span: Span) -> Outcome<Rvalue> {
        if value.ty.is_scalar() && !value.ty.is_integer() {
            return self.implicit(Term::Value(value), Type::I32, span);
        }
        Ok(value)
    }

    pub(in crate::sema) fn hlsl_effects(&mut self, id: ExprId) -> Outcome<()> {
        self.term(id).map(drop)
    }

    /// Evaluates an expression, and says whether it has no value.
    pub(in crate::sema) fn hlsl_is_void(&mut self, id: ExprId) -> Outcome<bool> {
        Ok(matches!(self.term(id)?, Term::Void))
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
        let outer = self.hlsl.expr;
        self.hlsl.expr = id.0;
        let term = self.evaluate(id);
        self.hlsl.expr = outer;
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
            ExprKind::C(CExpr::Hlsl(HlslExpr::Base(receiver, base))) => {
                self.named_base(*receiver, *base, span)
            }
            _ => self.leaf(kind, span),
        }
    }

    fn leaf(&mut self, kind: &ExprKind, span: Span) -> Outcome<Term> {
        Ok(Term::Value(match *kind {
            ExprKind::C(CExpr::Hlsl(HlslExpr::Literal(ref number))) => {
                return Ok(Term::Literal(**number));
            }
            ExprKind::C(CExpr::Number(Scalar::F16, digits))
                if !self.hlsl.options.hlsl_16bit_types =>
            {
                self.builder.filled(Type::F32, digits.value(Scalar::F16))
            }
            ExprKind::C(CExpr::Number(scalar, digits)) => {
                self.builder.filled(Type::of(scalar), digits.value(scalar))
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
        if let ExprKind::Negate(_) | ExprKind::C(CExpr::Plus(_)) = self.expr(value).kind
            && let ExprKind::Name(name) = self.expr(ty).kind
            && let Some(Term::Value(_) | Term::Place(_) | Term::Member(..) | Term::Loose(_)) =
                self.declared(name.symbol)
        {
            return fail(
                super::unsupported(
                    "a variable that hides a type, in parentheses before `+` or `-`,",
                    name.span,
                )
                .help("remove the parentheses, or rename it"),
            );
        }
        let (ty, term) = (self.declared_as(ty, dimensions)?, self.term(value)?);
        self.cast_term(term, ty, span)
    }

    /// A cast, which keeps a place or a resource where it can.
    pub(super) fn cast_term(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Term> {
        let term = match term {
            Term::Heap(heap, index) => return self.heap_element(heap, index, ty, span),
            _ => self.as_base(term, ty, span)?,
        };
        match ty {
            Type::VOID => Ok(Term::Void),
            _ if ty == self.type_of(term) && !term.is_literal() => Ok(term),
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
        if let ExprKind::If(..) = self.expr(target).kind {
            return fail(
                super::unsupported("assigning to the result of `?:`", self.span(target))
                    .help("write an `if`"),
            );
        }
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
        Ok(match place {
            _ if is_postfix => before,
            // Memory that others share is not read again.
            Term::Place(Lvalue { space: Space::Function | Space::Private, .. }) => place,
            _ => Term::Value(after),
        })
    }

    /// `base.name`
    fn dotted(&mut self, &base: &Term, name: Name, span: Span) -> Outcome<Term> {
        let ty = self.type_of(base);
        if let Some(shape) = self.shape_of(ty) {
            return self.swizzled(base, shape, name, span);
        }
        if let (Some(_), Some(count), "Length") = (
            self.builder.module.types.as_array(ty),
            self.builder.module.types.part_count(ty),
            self.text(name.symbol),
        ) {
            return Ok(Term::Value(self.builder.u32(count)));
        }
        if self.class_of(ty).is_some() || ty == Type::VOID {
            return fail(error!(UnknownField, name.span, "{} has no fields", self.noun(base)));
        }
        self.named_field(base, name, span)
    }

    fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> Outcome<Term> {
        let base = match self.expr(base).kind {
            ExprKind::Name(name) if let Some(heap) = self.heap_named(name) => {
                return Ok(Term::Heap(heap, self.hlsl_typed(index, Type::U32)?));
            }
            ExprKind::Index(field, level)
                if let ExprKind::Field(owner, name) = self.expr(field).kind
                    && matches!(self.text(name.symbol), "mips" | "sample") =>
            {
                return self.two_subscripts(owner, name, [level, index], span);
            }
            _ => self.term(base)?,
        };
        self.indexed(base, index, span)
    }

    fn heap_named(&self, name: Name) -> Option<Heap> {
        match self.text(name.symbol).as_bytes() {
            b"ResourceDescriptorHeap" => Some(Heap::Resources),
            b"SamplerDescriptorHeap" => Some(Heap::Samplers),
            _ => None,
        }
    }

    /// `owner.mips[level][at]` or `owner.sample[sample][at]`, where `owner` may be just a struct.
    fn two_subscripts(
        &mut self,
        owner: ExprId,
        name: Name,
        [first, second]: [ExprId; 2],
        span: Span,
    ) -> Outcome<Term> {
        let owner = self.term(owner)?;
        let Some((Class::Texture(image), _)) = self.class_of(self.type_of(owner)) else {
            let field = self.dotted(&owner, name, span)?;
            return self
                .indexed(field, first, span)
                .and_then(|part| self.indexed(part, second, span));
        };
        if image.storage || image.multisampled != (self.text(name.symbol) == "sample") {
            return self.dotted(&owner, name, span);
        }
        let (level, ty) = (
            self.hlsl_typed(first, Type::I32)?,
            Type::I32.with_rows(image.axes() + u32::from(image.arrayed)),
        );
        let mut values = vec![self.hlsl_typed(second, ty)?, level];
        if !image.multisampled {
            values = vec![self.builder.construct(ty.with_rows(ty.rows() + 1), &values, span)?];
        }
        let arguments =
            &values.iter().map(|&value| Given::new(Term::Value(value), span)).collect::<Vec<_>>();
        let name = Name { symbol: self.builder.module.names.intern("Load"), ..name };
        self.dispatch_method(&Call { name, receiver: Some(owner), template: &[], arguments, span })
    }

    fn indexed(&mut self, base: Term, index: ExprId, span: Span) -> Outcome<Term> {
        if let Term::Type(element) = base
            && self.innermost(element) == element
        {
            let count = self.known_size(index)?;
            return Ok(Term::Type(self.builder.array_type(element, count, span)?));
        }
        let (given, ty) =
            (Given::new(self.settled_term(index)?, self.span(index)), self.type_of(base));
        if self.description(ty).is_some_and(|described| described.scope.is_some())
            && let Some(result) = self.overloaded("operator[]", base, &[given], span)?
        {
            return Ok(result);
        }
        self.element_of(base, given.term, given.span, span)
    }

    /// `base[index]`, where `index` is written `at`.
    pub(super) fn element_of(
        &mut self,
        base: Term,
        index: Term,
        at: Span,
        span: Span,
    ) -> Outcome<Term> {
        let (base, ty) = (self.opened(base, None, span)?, self.type_of(base));
        if let Term::Choice(choice) = base
            && let Term::Place(_) | Term::Object(..) = self.hlsl.choices[choice as usize].cases[0].1
        {
            return self.map_choice(choice, span, &mut |this, case| {
                this.element_of(case, index, at, span)
            });
        }
        let (is_array, class) =
            (self.builder.module.types.as_array(ty).is_some(), self.class_of(ty));
        if let (Term::Object(object, element), Some((Class::Texture(image), _)), false) =
            (base, class, is_array)
        {
            let count = image.axes() + u32::from(image.arrayed);
            return Ok(Term::Texel(
                object,
                element,
                self.implicit(index, Type::I32.with_rows(count), at)?,
            ));
        }
        let index = self.implicit(
            index,
            if self.type_of(index) == Type::I32 { Type::I32 } else { Type::U32 },
            at,
        )?;
        if let Some(grid) = self.description(ty).and_then(|described| described.grid) {
            let rows = self.member_of(base, 0, span)?;
            return if grid.rows == 1 {
                Ok(rows)
            } else {
                self.element_of(rows, Term::Value(index), at, span)
            };
        }
        let known = self.builder.number(index).map(Number::as_int);
        Ok(match (base, class) {
            (Term::Object(object, None), _) if is_array => Term::Object(object, Some(index)),
            (Term::Object(..), Some((Class::Structured { is_counted: false, .. }, _))) => {
                let buffer = self.resource_place(base, span)?;
                Term::Place(self.builder.element(buffer, index, span)?)
            }
            (Term::Object(..), _) if !ty.is_vector() => {
                return fail(error!(InvalidIndex, span, "cannot index {}", self.noun(base)));
            }
            // A `float1` is a `float`.
            _ if ty.is_scalar() && known.is_none_or(|known| known == 0) => base,
            (Term::Place(place), _) => Term::Place(self.builder.element(place, index, span)?),
            (Term::Texel(..) | Term::Selection(_) | Term::Choice(_), _)
                if let Some(position) = known
                    .filter(|&known| ty.is_vector() && (0..ty.rows().into()).contains(&known)) =>
            {
                self.selection(base, Part::Components(vec![position as u32]), ty.component())
            }
            (Term::Texel(..) | Term::Selection(_) | Term::Object(..), _) if ty.is_vector() => {
                self.selection(base, Part::Element(index), ty.component())
            }
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.index(value, index, span)?)
            }
        })
    }

    /// The variable behind a resource, or its element.
    pub(super) fn resource_place(&mut self, term: Term, span: Span) -> Outcome<Lvalue> {
        let Term::Object(object, index) = term else { return Err(REPORTED) };
        let Object::Resource(place, ..) = self.hlsl.objects[object as usize] else {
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
            let count = self.leaf_count(&parts).div_ceil(self.leaves(ty).max(1));
            ty = self.builder.array_type(ty, count.min(u32::MAX.into()) as u32, span)?;
        }
        if parts.is_empty() {
            Ok(self.builder.zero(ty, span)?)
        } else {
            self.assembled(ty, parts, span)
        }
    }
}
